//! Moving pages in and out of memory.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use hex_core::{ChunkKey, InChunk, Schema, Shape};

use crate::content::{Buffers, Content};
use crate::directory::ChunkId;
use crate::feed::Event;
use crate::frame::Frame;
use crate::id_set::IdSet;
use crate::page::SharedPage;
use crate::parallel::{lock, unlocked};
use crate::record::Place;
use crate::shelf::Shelved;
use crate::{BackingStore, HexWorld, NotResident, PageId, Residency, StoreError};

/// Pages that only checkpoints hold may take one part in this many of the budget, at the expense of
/// resident pages. Past that, the oldest of them go to the spill file.
const CHECKPOINTS_SHARE: usize = 4;

pub(super) struct Paging<S: Schema> {
    /// The pages that must stay in memory. They are withheld from the residency, so that it cannot
    /// name one for eviction.
    pub(super) pinned: IdSet<PageId>,
    /// The planes last evicted, which the next load reuses.
    spare: Option<SharedPage<S>>,
    pub(super) buffers: Buffers<S>,
}

impl<S: Schema> Default for Paging<S> {
    fn default() -> Self {
        Self { pinned: IdSet::default(), spare: None, buffers: Buffers::default() }
    }
}

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Brings a chunk into memory, so that reads without I/O can answer. It never makes one exist.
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
    /// world.ensure_resident((0, 0))?;
    /// let shared = &world; // Reads now need no `&mut`.
    /// assert_eq!(shared.get_cell((0, 0))?.color, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn ensure_resident(&mut self, chunk: impl InChunk) -> Result<(), R::Error> {
        self.page_in(chunk.chunk_key()).map(drop).map_err(R::error)
    }

    /// Whether a chunk can be read without I/O. That includes one known to be empty.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// let one_page = ResidencyConfig::with_budget(Cell::PAGE_BYTE_SIZE);
    /// let mut world: SparseResidentWorld = SparseResidentWorld::new(one_page)?;
    /// world.set_cells([(0, 0), (100, 0)].map(|at| (at, Cell { color: 1, height: 0, age: 0 })))?;
    /// assert!(!world.is_resident((0, 0)) && world.is_resident((100, 0)));
    /// assert!(world.is_resident((5000, 0))); // Never written, so known to be empty.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn is_resident(&self, chunk: impl InChunk) -> bool {
        self.resident_page(chunk.chunk_key()).is_ok()
    }

    /// The keys of the pages in memory, scenery included, in order.
    pub fn resident_chunk_keys(&self) -> Vec<ChunkKey> {
        let pages = self.resident.ids().filter(|&id| R::EVICTS || self.resident.frame(id).exists());
        let mut keys: Vec<_> = pages.map(|id| self.resident.key(id)).collect();
        keys.sort_unstable();
        keys
    }

    /// The size of the pages in memory. In a sparse world, that includes the pages that only its
    /// checkpoints still hold.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// let four_pages = ResidencyConfig::with_budget(16_384);
    /// let mut world: SparseResidentWorld = SparseResidentWorld::new(four_pages)?;
    /// world.fill_region(Region::new((0, 0), (95, 95)), |_| Cell { color: 1, height: 0, age: 0 })?;
    /// assert_eq!((world.chunk_count(), world.resident_byte_size()), (9, 16_384));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn resident_byte_size(&self) -> usize {
        (self.resident.len() + lock(&self.history).held_count()) * S::PAGE_BYTE_SIZE
    }

    /// The pages that the budget has room for without evicting.
    pub(super) fn unused_pages(&mut self) -> usize {
        let taken = self.resident.len() + unlocked(&mut self.history).held_count();
        self.residency.page_capacity().saturating_sub(taken)
    }

    /// The page of a chunk, or `None` if the chunk is known to be empty.
    #[inline(always)]
    pub(super) fn resident_page(
        &self,
        key: ChunkKey,
    ) -> Result<Option<(PageId, &SharedPage<S>)>, NotResident> {
        match self.find(key) {
            None if R::EVICTS && self.needs_page(key) => Err(NotResident { key }),
            found => Ok(found.map(|(id, slot)| (id, &slot.page))),
        }
    }

    /// Whether a chunk has cells to read: its own, or scenery.
    #[inline]
    pub(super) fn needs_page(&self, key: ChunkKey) -> bool {
        if self.generator().is_some() { self.shape().touches(key) } else { self.has_chunk(key) }
    }

    /// Reads or generates a chunk that is not in memory and [needs a page](Self::needs_page).
    pub(super) fn read_into(
        &self,
        key: ChunkKey,
        content: &mut Content<S>,
        buffers: &mut Buffers<S>,
    ) -> Result<(), StoreError> {
        match (self.directory.find(key), self.generator()) {
            (Some(id), _) => self.read_stored(id, content, &mut buffers.bytes),
            (None, Some(generator)) => {
                content.generate(key, generator, (self.shape(), &self.resident.blank), buffers)
            }
            (None, None) => unreachable!("chunk {key} needs no page"),
        }
    }

    /// Reads a chunk that exists and is not in memory.
    pub(super) fn read_stored(
        &self,
        id: ChunkId,
        content: &mut Content<S>,
        bytes: &mut Vec<u8>,
    ) -> Result<(), StoreError> {
        let (key, record) = (self.directory.key(id), self.directory.record(id));
        content.decode(key, record, self.shape(), self.shelf().read(key, record.place, bytes)?)
    }

    /// Makes a chunk resident and counts it as used, unless it is known to be empty.
    #[inline(always)]
    pub(super) fn page_in(&mut self, key: ChunkKey) -> Result<Option<PageId>, StoreError> {
        match self.find(key) {
            Some((id, _)) => {
                self.note_hit(id);
                Ok(Some(id))
            }
            None if R::EVICTS => self.load(key),
            None => Ok(None),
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

    /// Loads or generates a chunk that is not in memory. It reads before it evicts, so that a
    /// failed read pushes nothing out.
    #[inline(never)]
    fn load(&mut self, key: ChunkKey) -> Result<Option<PageId>, StoreError> {
        if !self.needs_page(key) {
            return Ok(None);
        }
        let page = self.paging.spare.take().unwrap_or_else(|| self.resident.blank.clone());
        let (mut content, mut buffers) =
            (Content::unwritten(page), std::mem::take(&mut self.paging.buffers));
        let read = self.read_into(key, &mut content, &mut buffers);
        self.paging.buffers = buffers;
        read?;
        self.make_room(1)?;
        self.stats.misses += 1;
        Ok(Some(self.install(key, content)))
    }

    /// Brings in those of a step's chunks that are on disk: all of them if they fit the budget, and
    /// otherwise as many as need no eviction. The step streams the others.
    pub(super) fn page_in_for_step(
        &mut self,
        chunks: impl Iterator<Item = ChunkId> + Clone,
    ) -> Result<(), StoreError> {
        let (available, pinned) = (self.residency.page_capacity(), &self.paging.pinned);
        let available = available - pinned.len();
        let is_pinned =
            |&id: &ChunkId| self.directory.page(id).is_some_and(|it| pinned.contains(it));
        let fits = chunks.clone().filter(|id| !is_pinned(id)).nth(available).is_none();
        let most = if fits { available } else { self.unused_pages() };
        let missing = chunks.clone().filter(|&id| self.directory.page(id).is_none()).take(most);
        let missing: Vec<_> = missing.map(|id| self.directory.key(id)).collect();
        // Mark the step's resident chunks as just used, so that loading the others does not evict
        // them.
        for id in chunks.take_while(|_| fits && !missing.is_empty()) {
            self.directory.page(id).into_iter().for_each(|page| self.note_hit(page));
        }
        missing.into_iter().try_for_each(|key| self.page_in(key).map(drop))
    }

    /// Brings in the scenery in and beside a step's chunks, which each step would otherwise
    /// generate again. It stops while half of the budget is still unused.
    pub(super) fn page_in_scenery(&mut self, keys: &[ChunkKey]) -> Result<(), StoreError> {
        let (spared, has_scenery) =
            (self.residency.page_capacity() / 2, self.generator().is_some());
        for key in
            keys.iter().take_while(|_| has_scenery).flat_map(|&key| key.neighbours().chain([key]))
        {
            if self.unused_pages() <= spared + 1 {
                break;
            }
            if self.directory.find(key).is_none() {
                self.page_in(key)?;
            }
        }
        Ok(())
    }

    /// Frees memory until `pages` more would fit the budget.
    pub(crate) fn make_room(&mut self, pages: usize) -> Result<(), StoreError> {
        let capacity = self.residency.page_capacity();
        loop {
            let history = unlocked(&mut self.history);
            let (resident, held) = (self.resident.len(), history.held_count());
            if !R::EVICTS || resident + held + pages <= capacity {
                return Ok(());
            }
            let has_choice = resident > self.paging.pinned.len() + 1;
            if held > 0 && (held > capacity / CHECKPOINTS_SHARE || !has_choice) {
                history.spill_one(&self.directory.shelf, &mut self.paging.buffers.bytes)?;
            } else {
                self.close_view();
                self.evict(self.residency.victim().expect("one page is always left unpinned"))?;
            }
        }
    }

    /// Makes room for a resident chunk to change. If a checkpoint shares its page, the old page
    /// stays in memory beside the new one, and both count against the budget.
    #[inline]
    pub(super) fn make_room_to_change(&mut self, id: PageId) -> Result<(), StoreError> {
        let history = unlocked(&mut self.history);
        if !R::EVICTS || !history.is_kept() {
            return Ok(());
        }
        history.note_changed(self.resident.key(id), true);
        if self.unused_pages() > 0 {
            Ok(())
        } else {
            self.keeping(&[id], |world| world.make_room(0))
        }
    }

    /// Runs `work` without letting it evict some resident pages.
    pub(super) fn keeping<T>(&mut self, ids: &[PageId], work: impl FnOnce(&mut Self) -> T) -> T {
        self.with_pins(|world, held| {
            held.extend(ids.iter().filter(|&&id| world.set_pinned(id, true)));
            work(world)
        })
    }

    /// Runs `work`, which lists the pages that it pins. Those are unpinned afterwards, even if a
    /// user's store panics.
    pub(super) fn with_pins<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Vec<PageId>) -> T,
    ) -> T {
        let mut held = Vec::new();
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self, &mut held)));
        held.into_iter().for_each(|id| _ = self.set_pinned(id, false));
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Pins or unpins a resident page, and returns whether that changed anything.
    pub(super) fn set_pinned(&mut self, id: PageId, pinned: bool) -> bool {
        let changes = self.paging.pinned.contains(id) != pinned;
        if changes && pinned {
            self.paging.pinned.insert(id);
            self.residency.withdraw(id);
        } else if changes {
            self.paging.pinned.remove(id);
            self.residency.admit(id);
        }
        changes
    }

    /// The store, if it lasts only as long as the world. Such a store takes each evicted page.
    pub(super) fn temporary_store(&self) -> Option<&Arc<dyn BackingStore>> {
        self.residency.store().filter(|_| R::EVICTS && self.durable.is_none())
    }

    /// Takes a page out of memory. If it has no copy elsewhere it is written first, and stays if
    /// that fails.
    fn evict(&mut self, id: PageId) -> Result<(), StoreError> {
        let (key, chunk) = (self.resident.key(id), self.resident.owner(id));
        if self.resident.frame(id).exists() {
            self.publish(id);
            if { self.directory.record(chunk).place } == Place::NOWHERE {
                let store =
                    self.temporary_store().filter(|_| !self.shelf().has_stand_in(key)).cloned();
                let (page, frame) = self.resident.get(id);
                let bytes = page.encode(&mut self.paging.buffers.bytes);
                let place = match store {
                    Some(store) => store.write_page(key, bytes).map(|()| Place::STORE)?,
                    None => self.directory.shelf.file().write(bytes)?,
                };
                self.directory.set_record(chunk, frame.record(place));
                self.stats.page_writes += 1;
            }
            let (shelf, record) = (&self.directory.shelf, *self.directory.record(chunk));
            unlocked(&mut self.history).note_evicted(key, || Shelved::share(shelf, key, record));
        }
        self.discard(id);
        self.stats.evictions += 1;
        Ok(())
    }

    /// Gives a chunk that is not in memory a page of empty cells, for which there is room.
    pub(super) fn install_blank(&mut self, key: ChunkKey) -> PageId {
        self.install(key, Content::unwritten(self.resident.blank.clone()))
    }

    /// Makes `content` the resident page of `key`, for which there is room.
    pub(super) fn install(&mut self, key: ChunkKey, content: Content<S>) -> PageId {
        let chunk = self.directory.entry(key);
        let (id, spare) = self.resident.insert(chunk, key, content.page);
        self.paging.spare = spare;
        self.directory.set_page(chunk, Some(id));
        if content.settled_at != Frame::UNWRITTEN.settled_at {
            self.resident.frame_mut(id).describe(
                &content.filled,
                content.count,
                content.settled_at,
            );
        }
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

    /// Drops a resident page without saving it. If its chunk does not exist, the directory entry
    /// goes too.
    pub(super) fn discard(&mut self, id: PageId) {
        let (key, chunk) = (self.resident.key(id), self.resident.owner(id));
        self.resident.remove(id);
        self.directory.set_page(chunk, None);
        self.ageing.forget_page(id);
        if R::EVICTS {
            if !self.paging.pinned.remove(id) {
                self.residency.withdraw(id);
            }
            self.feed.record(key, Event::Evicted);
        }
        if !self.directory.record(chunk).exists() {
            self.directory.remove(chunk);
        }
    }
}
