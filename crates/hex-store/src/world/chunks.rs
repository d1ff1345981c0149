//! Reading, writing, creating and removing whole chunks.

use hex_core::{Axial, ChunkKey, Field, FieldSet, InChunk, Schema, Shape, Span};

use super::Engine;
use crate::chunk_ref::span;
use crate::content::{Buffers, Content};
use crate::directory::ChunkId;
use crate::{ChunkMut, ChunkRef, Draft, HexWorld, NotResident, Residency, SpanMut, StoreError};

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Whether a chunk exists, given its key or any position in it. Scenery does not.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_cell((40, 0), Cell { color: 1, height: 0, age: 0 });
    /// assert!(world.has_chunk((63, 31)) && world.has_chunk(ChunkKey::new(1, 0)));
    /// assert!(!world.has_chunk((1, 0))); // A pair is a cell, and this one is in chunk (0, 0).
    /// ```
    #[inline]
    pub fn has_chunk(&self, chunk: impl InChunk) -> bool {
        self.find_existing(chunk.chunk_key()).is_some()
    }

    /// A chunk's cells, without I/O: `None` if it is absent and there is no scenery.
    ///
    /// A sparse world answers `Result<_, NotResident>`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_cell((3, 4), Cell { color: 1, height: 0, age: 0 });
    /// assert_eq!(world.chunk((0, 0)).unwrap().filled().count(), 1);
    /// assert!(world.chunk((32, 0)).is_none());
    /// ```
    #[inline]
    pub fn chunk(&self, chunk: impl InChunk) -> R::Answer<Option<ChunkRef<'_, S>>> {
        R::answer(self.try_chunk(chunk))
    }

    /// [`chunk`](Self::chunk) for code that serves every residency.
    ///
    /// # Errors
    ///
    /// If the chunk is not in memory.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let config = ResidencyConfig::with_budget(1 << 14);
    /// # let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    /// # world.set_cells((0..5).map(|i| ((100 * i, 0), Cell { color: 3, height: 0, age: 0 })))?;
    /// // In this sparse world, the chunk of (0, 0) has been evicted.
    /// assert_eq!(world.try_chunk((0, 0)).unwrap_err().key, ChunkKey::new(0, 0));
    /// assert!(world.try_chunk((-900, 0))?.is_none()); // Never written, so known to be empty.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn try_chunk(&self, chunk: impl InChunk) -> Result<Option<ChunkRef<'_, S>>, NotResident> {
        let key = chunk.chunk_key();
        let found = self.resident_page(key)?.map(|(id, page)| (page, self.resident.frame(id)));
        let found = found.filter(|(_, frame)| R::EVICTS || frame.exists());
        Ok(found.map(|(page, frame)| ChunkRef::new(key, page, frame, self.now())))
    }

    /// As [`chunk`](Self::chunk), but a chunk that is not in memory is read or generated into a
    /// copy of its own. What is resident does not change.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let config = ResidencyConfig::with_budget(1 << 14);
    /// # let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    /// # world.set_cells((0..5).map(|i| ((100 * i, 0), Cell { color: 3, height: 0, age: 0 })))?;
    /// // In this sparse world, the chunk of (0, 0) has been evicted.
    /// assert_eq!(world.read_chunk((0, 0))?.unwrap().get(0).color, 3);
    /// assert!(!world.is_resident((0, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn read_chunk(&self, chunk: impl InChunk) -> Result<Option<ChunkRef<'_, S>>, R::Error> {
        let key = chunk.chunk_key();
        self.try_chunk(key).or_else(|_| {
            let mut content = Content::unwritten(self.resident.blank.clone());
            self.read_into(key, &mut content, &mut Buffers::default()).map_err(R::error)?;
            Ok(Some(ChunkRef::owning(key, content, self.now())))
        })
    }

    /// One field of every cell of a chunk. It answers as [`chunk`](Self::chunk) does.
    ///
    /// The age has no shared span, because stored ages lag:
    ///
    /// ```compile_fail
    /// hex_store::world_empty().field_span::<hex_core::AgeField>((0, 0));
    /// ```
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_cell((3, 4), Cell { color: 1, height: 9, age: 0 });
    /// let heights: &[u8; 1024] = world.field_span::<HeightField>((0, 0)).unwrap();
    /// assert_eq!(heights.iter().max(), Some(&9));
    /// ```
    #[inline]
    pub fn field_span<F: Field<Schema = S>>(
        &self,
        chunk: impl InChunk,
    ) -> R::Answer<Option<&Span<F>>> {
        R::answer(self.resident_page(chunk.chunk_key()).map(|page| {
            let page = page.filter(|&(id, _)| R::EVICTS || self.resident.frame(id).exists());
            page.map(|(_, page)| span::<F>(page))
        }))
    }

    /// A chunk's cells, for writing. The chunk comes to exist.
    ///
    /// # Errors
    ///
    /// If the chunk is wholly outside the shape, or the store or the generator fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// let mut chunk = world.chunk_mut((0, 0))?;
    /// chunk.field_span_mut::<HeightField>().fill(5);
    /// chunk.set(Axial::new(3, 4).slot(), Cell { color: 1, height: 9, age: 0 });
    /// drop(chunk); // The world takes the changes here.
    /// assert_eq!((world.get_cell((0, 0)).height, world.cell_count()), (5, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn chunk_mut(&mut self, chunk: impl InChunk) -> Result<ChunkMut<'_, R, S>, R::Error> {
        self.open_view(chunk.chunk_key(), FieldSet::ALL).map_err(R::error)
    }

    /// One field of every cell of a chunk, for writing. The chunk comes to exist.
    ///
    /// # Errors
    ///
    /// As [`chunk_mut`](Self::chunk_mut).
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.field_span_mut::<ColorField>((0, 0))?.fill(2);
    /// assert_eq!((world.get_cell((31, 31)).color, world.cell_count()), (2, 1024));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn field_span_mut<F: Field<Schema = S>>(
        &mut self,
        chunk: impl InChunk,
    ) -> Result<SpanMut<'_, R, F>, R::Error> {
        self.open_view(chunk.chunk_key(), FieldSet::of::<F>()).map(SpanMut).map_err(R::error)
    }

    /// Makes a chunk exist, as empty cells or as its scenery. One that exists is left alone.
    ///
    /// # Errors
    ///
    /// As [`chunk_mut`](Self::chunk_mut).
    pub fn ensure_chunk(&mut self, chunk: impl InChunk) -> Result<(), R::Error> {
        let key = chunk.chunk_key();
        if self.has_chunk(key) {
            return self.ensure_resident(key);
        }
        self.check_inside(key).and_then(|()| self.open_for_write(key)).map(drop).map_err(R::error)
    }

    /// Makes `draft` the cells of a chunk, without reading the old page from disk. The draft can
    /// then be overwritten and used again.
    ///
    /// # Errors
    ///
    /// If the chunk is wholly outside the shape, or the store fails. The draft keeps its cells.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// let mut forest = Draft::<Cell>::new();
    /// ColorField::span_mut(forest.page_mut()).fill(6);
    /// for q in 0..3 {
    ///     world.replace_chunk(ChunkKey::new(q, 0), &mut forest);
    /// }
    /// assert_eq!(world.cell_count(), 3 * 1024);
    /// ```
    pub fn replace_chunk(
        &mut self,
        chunk: impl InChunk,
        draft: &mut Draft<S>,
    ) -> Result<(), R::Error> {
        self.replace_with_draft(chunk.chunk_key(), draft).map_err(R::error)
    }

    /// Removes a chunk, so that it reads as empty, or as scenery, again. Returns whether it existed.
    ///
    /// # Errors
    ///
    /// If the store fails. The chunk stays.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_cell((3, 4), Cell { color: 1, height: 0, age: 0 });
    /// assert!(world.remove_chunk((0, 0))?);
    /// assert_eq!((world.get_cell((3, 4)), world.chunk_count()), (cell_empty(), 0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn remove_chunk(&mut self, chunk: impl InChunk) -> Result<bool, R::Error> {
        let key = chunk.chunk_key();
        let Some(id) = self.find_existing(key) else { return Ok(false) };
        self.close_view();
        if let Some(store) = self.temporary_store() {
            self.shelf().vacate(key).and_then(|()| store.remove_page(key)).map_err(R::error)?;
        }
        self.remove(id);
        Ok(true)
    }

    /// Removes the chunks that are all zero and would read the same if absent, and returns how
    /// many. So scenery that was dug away stays away.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_cell((0, 0), cell_empty());
    /// world.set_cell((40, 0), Cell { color: 0, height: 9, age: 0 }); // Not filled, but not zero.
    /// assert_eq!((world.drop_empty_chunks()?, world.chunk_count()), (1, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn drop_empty_chunks(&mut self) -> Result<usize, R::Error> {
        self.close_view();
        let (before, blank) = (self.chunk_count(), self.resident.blank.clone());
        let (mut scenery, mut buffers) = (Content::unwritten(blank.clone()), Buffers::default());
        for key in self.chunk_keys() {
            if self.chunk_cell_count(key) > 0
                || self.read_chunk(key)?.is_some_and(|chunk| !chunk.is_blank())
            {
                continue;
            }
            if let Some(generator) = self.generator() {
                scenery
                    .generate(key, generator, (self.shape(), &blank), &mut buffers)
                    .map_err(R::error)?;
            }
            if scenery.page.is_blank() {
                self.remove_chunk(key)?;
            }
        }
        Ok(before - self.chunk_count())
    }

    /// The keys of the chunks that exist, in order, without I/O.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_cells([(40, 0), (-1, 0)].map(|at| (at, Cell { color: 1, height: 0, age: 0 })));
    /// assert_eq!(world.chunk_keys(), [ChunkKey::new(-1, 0), ChunkKey::new(1, 0)]);
    /// ```
    pub fn chunk_keys(&self) -> Vec<ChunkKey> {
        self.sorted_keys(self.directory.existing())
    }

    pub(super) fn sorted_keys(&self, ids: impl Iterator<Item = ChunkId>) -> Vec<ChunkKey> {
        let mut keys: Vec<_> = ids.map(|id| self.directory.key(id)).collect();
        keys.sort_unstable();
        keys
    }

    /// The chunks that exist, in key order. Those not in memory are streamed from the store one
    /// at a time, and what is resident does not change.
    ///
    /// # Errors
    ///
    /// An item is an error if the store fails for that chunk.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.fill_region(Region::new((30, 0), (34, 0)), |_| Cell { color: 1, height: 0, age: 0 });
    /// let mut counts = Vec::new();
    /// for Ok(chunk) in world.chunks() {
    ///     counts.push((chunk.key().q(), chunk.filled().count()));
    /// }
    /// assert_eq!(counts, [(0, 2), (1, 3)]);
    /// ```
    pub fn chunks(&self) -> impl Iterator<Item = Result<ChunkRef<'_, S>, R::Error>> {
        self.chunk_keys().into_iter().filter_map(|key| self.read_chunk(key).transpose())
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

    pub(super) fn check_inside(&self, key: ChunkKey) -> Result<(), StoreError> {
        if !self.shape().touches(key) {
            self.shape().check(key.origin())?;
        }
        Ok(())
    }
}
