//! Reading, writing, creating and removing whole chunks.

use std::borrow::Cow;

use hex_core::{Axial, ChunkKey, Field, InChunk, Planes, Schema, Shape, Span};
use xxhash_rust::xxh3::Xxh3Default;

use super::Engine;
use crate::frame::Frame;
use crate::view::span;
use crate::{ChunkMut, ChunkRef, Draft, HexWorld, NotResident, Residency, SpanMut, StoreError};

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Whether a chunk exists, given its key or any position in it. Scenery does not.
    #[inline]
    pub fn has_chunk(&self, chunk: impl InChunk) -> bool {
        let key = chunk.chunk_key();
        self.find_existing(key).is_some() && self.hidden_chunks().binary_search(&key).is_err()
    }

    /// A chunk's cells, without I/O: `None` if it is absent and there is no scenery.
    ///
    /// A sparse world answers `Result<_, NotResident>`.
    #[inline]
    pub fn chunk(&self, chunk: impl InChunk) -> R::Answer<Option<ChunkRef<'_, S>>> {
        R::answer(self.try_chunk(chunk))
    }

    /// [`chunk`](Self::chunk) for code that serves every residency.
    ///
    /// # Errors
    ///
    /// If the chunk is not in memory.
    #[inline]
    pub fn try_chunk(&self, chunk: impl InChunk) -> Result<Option<ChunkRef<'_, S>>, NotResident> {
        let key = chunk.chunk_key();
        let frame = self.resident_frame(key)?.filter(|frame| R::EVICTS || frame.exists());
        Ok(frame.map(|frame| ChunkRef::new(key, Cow::Borrowed(frame), self.ageing.steps)))
    }

    /// As [`chunk`](Self::chunk), but a chunk that is not in memory is read or generated into a
    /// copy of its own. What is resident does not change.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails.
    #[inline]
    pub fn read_chunk(&self, chunk: impl InChunk) -> Result<Option<ChunkRef<'_, S>>, R::Error> {
        let key = chunk.chunk_key();
        self.try_chunk(key).or_else(|_| {
            let frame = self.read_copy(key).map_err(R::error)?;
            Ok(Some(ChunkRef::new(key, Cow::Owned(frame), self.ageing.steps)))
        })
    }

    /// One field of every cell of a chunk. It answers as [`chunk`](Self::chunk) does.
    ///
    /// The age has no shared span, because stored ages lag:
    ///
    /// ```compile_fail
    /// hex_store::world_empty().field_span::<hex_core::AgeField>((0, 0));
    /// ```
    #[inline]
    pub fn field_span<F: Field<Schema = S>>(
        &self,
        chunk: impl InChunk,
    ) -> R::Answer<Option<&Span<F>>> {
        R::answer(self.resident_frame(chunk.chunk_key()).map(|frame| {
            frame.filter(|frame| R::EVICTS || frame.exists()).map(|frame| span::<F>(frame))
        }))
    }

    /// A chunk's cells, for writing. The chunk comes to exist.
    ///
    /// # Errors
    ///
    /// If the chunk is wholly outside the shape, or the store or the generator fails.
    pub fn chunk_mut(&mut self, chunk: impl InChunk) -> Result<ChunkMut<'_, R, S>, R::Error> {
        self.open_chunk(chunk.chunk_key()).map_err(R::error)
    }

    /// One field of every cell of a chunk, for writing. The chunk comes to exist.
    ///
    /// # Errors
    ///
    /// As [`chunk_mut`](Self::chunk_mut).
    pub fn field_span_mut<F: Field<Schema = S>>(
        &mut self,
        chunk: impl InChunk,
    ) -> Result<SpanMut<'_, R, F>, R::Error> {
        self.chunk_mut(chunk).map(SpanMut)
    }

    /// Makes a chunk exist, as empty cells or as its scenery. One that exists is left alone.
    ///
    /// # Errors
    ///
    /// As [`chunk_mut`](Self::chunk_mut).
    pub fn ensure_chunk(&mut self, chunk: impl InChunk) -> Result<(), R::Error> {
        let key = chunk.chunk_key();
        if self.has_chunk(key) { self.ensure_resident(key) } else { self.chunk_mut(key).map(drop) }
    }

    /// Makes `draft` the cells of a chunk, without reading or copying a page. The draft is left
    /// with cells of no meaning, ready to be overwritten and used again.
    ///
    /// # Errors
    ///
    /// If the chunk is wholly outside the shape, or the store fails. The draft keeps its cells.
    pub fn replace_chunk(
        &mut self,
        chunk: impl InChunk,
        draft: &mut Draft<S>,
    ) -> Result<(), R::Error> {
        self.swap_in(chunk.chunk_key(), draft).map_err(R::error)
    }

    /// Removes a chunk, so that it reads as empty, or as scenery, again. Returns whether it existed.
    ///
    /// # Errors
    ///
    /// If the store fails. The chunk stays.
    pub fn remove_chunk(&mut self, chunk: impl InChunk) -> Result<bool, R::Error> {
        self.check_usable().map_err(R::error)?;
        let Some(id) = self.find_existing(chunk.chunk_key()) else { return Ok(false) };
        self.remove(id).map(|()| true).map_err(R::error)
    }

    /// Removes the chunks that are all zero and would read the same if absent, and returns how
    /// many. So scenery that was dug away stays away.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails.
    pub fn drop_empty_chunks(&mut self) -> Result<usize, R::Error> {
        self.check_usable().map_err(R::error)?;
        let before = self.chunk_count;
        let mut scenery = Frame::new();
        for key in self.chunk_keys() {
            if self.chunk_cell_count(key) > 0
                || self.read_chunk(key)?.is_some_and(|chunk| !chunk.is_blank())
            {
                continue;
            }
            if let Some(generator) = self.generator() {
                scenery.generate(key, generator, self.shape()).map_err(R::error)?;
            }
            if scenery.page.is_same(&Planes::EMPTY) {
                self.remove_chunk(key)?;
            }
        }
        Ok(before - self.chunk_count)
    }

    /// The keys of the chunks that exist, in order, without I/O.
    pub fn chunk_keys(&self) -> Vec<ChunkKey> {
        let mut keys = Vec::with_capacity(self.chunk_count);
        keys.extend(self.directory.existing().map(|id| self.directory.slot(id).key));
        keys.retain(|key| self.hidden_chunks().binary_search(key).is_err());
        keys.sort_unstable();
        keys
    }

    /// The chunks that exist, in key order. Those not in memory are streamed from the store one
    /// at a time, and what is resident does not change.
    pub fn chunks(&self) -> impl Iterator<Item = Result<ChunkRef<'_, S>, R::Error>> {
        let refusal = self.check_usable().err().map(|error| Err(R::error(error)));
        let keys = if refusal.is_some() { Vec::new() } else { self.chunk_keys() };
        refusal
            .into_iter()
            .chain(keys.into_iter().filter_map(|key| self.read_chunk(key).transpose()))
    }

    /// The filled cells of the chunks that exist, in key order and then slot order. They are
    /// streamed as by [`chunks`](Self::chunks).
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Axial, Cell};
    ///
    /// let mut world = hex_store::world_empty();
    /// world.set_cell((-1, 5), Cell { color: 3, height: 0, age: 0 });
    /// for Ok((position, cell)) in world.filled_cells() {
    ///     assert_eq!((position, cell.color), (Axial::new(-1, 5), 3));
    /// }
    /// ```
    #[doc(alias = "iter")]
    pub fn filled_cells(&self) -> impl Iterator<Item = Result<(Axial, S), R::Error>> {
        self.chunks().flat_map(|chunk| {
            let (chunk, error) =
                chunk.map_or_else(|error| (None, Some(error)), |chunk| (Some(chunk), None));
            let cells = chunk.into_iter().flat_map(|chunk| {
                chunk
                    .filled()
                    .slots()
                    .map(move |slot| Ok((chunk.key().position(slot), chunk.get(slot))))
            });
            cells.chain(error.map(Err))
        })
    }

    /// A hash of the tick and of every non-zero cell, with its position, in the chunks that exist.
    /// It is the same on every machine and in every release.
    ///
    /// # Errors
    ///
    /// If the store fails.
    pub fn content_hash(&self) -> Result<u64, R::Error> {
        let mut hasher = Xxh3Default::new();
        hasher.update(&self.tick.to_le_bytes());
        let mut bytes = vec![0; S::PAGE_BYTE_SIZE];
        for chunk in self.chunks() {
            let chunk = chunk?;
            if !chunk.filled().is_empty() || !chunk.is_blank() {
                chunk.page().encode(&mut bytes);
                hasher.update(&chunk.key().to_bits().to_le_bytes());
                hasher.update(&bytes);
            }
        }
        Ok(hasher.digest())
    }

    pub(super) fn open_chunk(&mut self, key: ChunkKey) -> Result<ChunkMut<'_, R, S>, StoreError> {
        self.check_inside(key)?;
        self.close_view();
        let id = self.open_for_write(key)?;
        self.paging.viewed = Some(id);
        Ok(ChunkMut::new(self, id))
    }

    pub(super) fn check_inside(&self, key: ChunkKey) -> Result<(), StoreError> {
        if !self.shape().touches(key) {
            self.shape().check(key.origin())?;
        }
        Ok(())
    }
}
