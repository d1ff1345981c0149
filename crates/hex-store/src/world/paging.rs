//! Moving pages in and out of memory.

use std::sync::Arc;

use hex_core::{ChunkKey, InChunk, Schema, Shape};

use crate::directory::Record;
use crate::feed::Event;
use crate::frame::Frame;
use crate::id_set::IdSet;
use crate::{BackingStore, Generator, HexWorld, NotResident, PageId, Residency, StoreError};

pub(super) struct Paging<S: Schema> {
    pub(super) resident: usize,
    /// The resident pages that differ from the store's.
    pub(super) dirty: IdSet,
    /// The resident pages that the residency has not been offered.
    pub(super) pinned: IdSet,
    /// The frame last evicted, which the next load reuses.
    pub(super) spare: Option<Box<Frame<S>>>,
    /// The page that a [`ChunkMut`](crate::ChunkMut) has open. It stays if the view is leaked.
    pub(super) viewed: Option<PageId>,
    bytes: Vec<u8>,
}

impl<S: Schema> Paging<S> {
    pub(super) fn new(resident: usize) -> Self {
        let (dirty, pinned) = Default::default();
        Self { resident, dirty, pinned, spare: None, viewed: None, bytes: Vec::new() }
    }
}

/// Where the cells of a chunk that is not in memory come from.
pub(super) enum Source<St, G> {
    Stored { store: St, settled_at: u64, filled: u16 },
    Scenery(G),
}

pub(super) type BorrowedSource<'w, S> =
    Source<&'w Arc<dyn BackingStore>, &'w Arc<dyn Generator<S>>>;

impl<S: Schema> BorrowedSource<'_, S> {
    pub(super) fn load(
        &self,
        key: ChunkKey,
        shape: &impl Shape,
        frame: &mut Frame<S>,
        bytes: &mut Vec<u8>,
    ) -> Result<(), StoreError> {
        match *self {
            Self::Stored { store, settled_at, filled } => {
                frame.read(key, settled_at, &**store, bytes)?;
                frame.check_stored(key, filled, shape)
            }
            Self::Scenery(generator) => frame.generate(key, &**generator, shape),
        }
    }
}

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Brings a chunk into memory, so that reads without I/O can answer. It never makes one exist.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails.
    #[inline]
    pub fn ensure_resident(&mut self, chunk: impl InChunk) -> Result<(), R::Error> {
        self.page_in(chunk.chunk_key()).map(drop).map_err(R::error)
    }

    /// Whether a chunk can be read without I/O. That includes one known to be empty.
    #[inline]
    pub fn is_resident(&self, chunk: impl InChunk) -> bool {
        self.resident_frame(chunk.chunk_key()).is_ok()
    }

    /// The keys of the pages in memory, scenery included, in order.
    pub fn resident_chunk_keys(&self) -> Vec<ChunkKey> {
        let resident =
            self.directory.slots().iter().filter(|slot| {
                slot.frame.as_ref().is_some_and(|frame| R::EVICTS || frame.exists())
            });
        let mut keys: Vec<_> = resident.map(|slot| slot.key).collect();
        keys.sort_unstable();
        keys
    }

    /// The size of the pages in memory.
    pub fn resident_byte_size(&self) -> usize {
        self.paging.resident * S::PAGE_BYTE_SIZE
    }

    /// The frame of a chunk, or `None` if the chunk is known to be empty.
    #[expect(clippy::borrowed_box, reason = "`ChunkRef` borrows or owns the box")]
    #[inline(always)]
    pub(super) fn resident_frame(
        &self,
        key: ChunkKey,
    ) -> Result<Option<&Box<Frame<S>>>, NotResident> {
        if self.is_halted() {
            return Err(NotResident { key });
        }
        match self.find(key).and_then(|(_, slot)| slot.frame.as_ref()) {
            None if R::EVICTS && self.source(key).is_some() => Err(NotResident { key }),
            frame => Ok(frame),
        }
    }

    /// For a chunk that is not in memory: where it comes from, unless it is known to be empty.
    pub(super) fn source(&self, key: ChunkKey) -> Option<BorrowedSource<'_, S>> {
        match self.find(key) {
            Some((id, _)) => Some(Source::Stored {
                store: self.residency.store().expect("a residency that evicts has a store"),
                settled_at: self.directory.record(id).settled_at,
                filled: self.directory.record(id).filled,
            }),
            None => self.generator().filter(|_| self.shape().touches(key)).map(Source::Scenery),
        }
    }

    /// A frame of its own for a chunk that is not in memory.
    pub(super) fn read_copy(&self, key: ChunkKey) -> Result<Box<Frame<S>>, StoreError> {
        self.check_usable()?;
        let mut frame = Frame::new();
        if let Some(source) = self.source(key) {
            source.load(key, self.shape(), &mut frame, &mut Vec::new())?;
        }
        Ok(frame)
    }

    /// Makes a chunk resident and counts it as used, unless it is known to be empty.
    #[inline(always)]
    pub(super) fn page_in(&mut self, key: ChunkKey) -> Result<Option<PageId>, StoreError> {
        self.check_usable()?;
        match self.find(key) {
            Some((id, slot)) if slot.frame.is_some() => {
                self.note_hit(id);
                Ok(Some(id))
            }
            _ if R::EVICTS => self.load(key),
            _ => Ok(None),
        }
    }

    #[inline(always)]
    pub(super) fn note_hit(&mut self, id: PageId) {
        if R::EVICTS {
            self.stats.hits += 1;
            if !self.paging.pinned.contains(id) {
                self.residency.touch(id);
            }
        }
    }

    /// Loads into the spare frame before evicting, so that a failure changes nothing.
    #[inline(never)]
    fn load(&mut self, key: ChunkKey) -> Result<Option<PageId>, StoreError> {
        let (mut spare, mut bytes) =
            (self.paging.spare.take(), std::mem::take(&mut self.paging.bytes));
        let loaded = self.source(key).map(|source| {
            source.load(key, self.shape(), spare.get_or_insert_with(Frame::new), &mut bytes)
        });
        self.paging.bytes = bytes;
        let Some(frame) = self.watch(loaded.transpose())?.and_then(|()| spare.take()) else {
            self.paging.spare = spare;
            return Ok(None);
        };
        self.make_room()?;
        self.stats.misses += 1;
        Ok(Some(self.install(key, frame)))
    }

    /// Evicts a page if no other would fit.
    pub(super) fn make_room(&mut self) -> Result<(), StoreError> {
        if R::EVICTS && self.paging.resident >= self.residency.page_capacity() {
            let victim = self.residency.victim().expect("one page is always left unpinned");
            self.write_back(victim)?;
            self.discard(victim);
            self.stats.evictions += 1;
        }
        Ok(())
    }

    /// Makes `frame` the resident page of `key`, for which there is room.
    pub(super) fn install(&mut self, key: ChunkKey, mut frame: Box<Frame<S>>) -> PageId {
        let id = match self.find(key) {
            Some((id, _)) => id,
            None => self.directory.insert(key, Record::unwritten()),
        };
        (frame.epoch, frame.edited) = (0, 0);
        self.directory.slot_mut(id).frame = Some(frame);
        self.directory.promote(id);
        self.paging.resident += 1;
        if R::EVICTS {
            if self.streaming.note_resident(key) {
                self.paging.pinned.insert(id);
            } else {
                self.residency.admit(id);
            }
            self.feed.record(key, Event::Loaded);
        }
        id
    }

    /// Brings the store's page of a resident chunk, and its record, up to date.
    pub(super) fn write_back(&mut self, id: PageId) -> Result<(), StoreError> {
        if !self.paging.dirty.contains(id) {
            return Ok(());
        }
        self.close_view();
        let store = self.residency.store().expect("a residency that evicts has a store");
        let (key, frame) = (self.directory.slot(id).key, self.directory.frame(id));
        let (settled_at, filled) = (frame.settled_at, frame.count as u16);
        let written = frame.write(key, &**store, &mut self.paging.bytes);
        self.watch(written)?;
        self.stats.page_writes += 1;
        self.paging.dirty.remove(id);
        self.publish(id);
        self.directory.frame_mut(id).epoch = 0;
        let fingerprint = crate::summary::fingerprint(&self.directory.frame(id).filled());
        let record = self.directory.record_mut(id);
        record.fingerprint = fingerprint;
        (record.settled_at, record.filled) = (settled_at, filled);
        Ok(())
    }

    /// Drops a chunk's frame, if it has one, unsaved; and its entry too, unless it exists.
    pub(super) fn discard(&mut self, id: PageId) {
        let slot = self.directory.slot_mut(id);
        let key = slot.key;
        if let Some(frame) = slot.frame.take() {
            self.paging.spare = Some(frame);
            self.paging.resident -= 1;
            self.ageing.forget_halo(id);
            if R::EVICTS {
                self.paging.dirty.remove(id);
                if !self.paging.pinned.remove(id) {
                    self.residency.withdraw(id);
                }
                self.feed.record(key, Event::Evicted);
            }
        }
        if !self.directory.record(id).exists() {
            self.directory.remove(id);
        }
    }
}
