//! Keeping the surroundings of foci in memory.
//!
//! A [`Plan`] ranks the chunks that the foci reach, and queues those that fit the budget and are
//! not in memory. Each is loaded by a [`LoadJob`], which can run on any thread. A job carries a
//! *ticket*, which the world cancels if the chunk changes or arrives another way meanwhile. A
//! result whose ticket was cancelled is dropped.

mod focus;
mod job;
mod plan;

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use ahash::AHashMap;
pub use focus::Focus;
use hex_core::{CHUNK_CELLS, ChunkKey, Region, Schema, Shape};
use job::Source;
pub use job::{LoadJob, LoadedChunk};
use plan::Plan;

use super::bulk::BATCH_PAGES_PER_THREAD;
use crate::parallel::{for_each_batch, thread_count};
use crate::shelf::Shelved;
use crate::{HexWorld, PageId, Residency, StoreError};

/// How far streaming has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StreamStatus {
    /// The chunks that the foci want and that need a page.
    pub wanted: usize,
    /// Those of them that the budget has room for and that are not in memory yet.
    pub pending: usize,
    /// Those of them that the budget has no room for: the farthest. They are not loaded.
    pub shortfall: usize,
}

#[derive(Default)]
pub(super) struct Streaming {
    foci: Vec<Focus>,
    plan: Plan,
    /// Whether the plan must be made again from the start, as after a roll-back.
    stale: bool,
    /// The chunks within reach that were created, removed or replaced on disk, and that the plan
    /// has not caught up with.
    unsettled: BTreeSet<ChunkKey>,
    /// The tickets of the jobs whose results are still wanted. A job that is dropped takes its
    /// ticket with it.
    tickets: AHashMap<ChunkKey, Weak<()>>,
}

impl Streaming {
    /// Notes that a chunk has come into memory, which cancels any job for it. Returns whether to
    /// pin the chunk.
    #[inline]
    pub(super) fn note_resident(&mut self, key: ChunkKey) -> bool {
        self.cancel_job(key);
        self.plan.reaches(key) && self.plan.note(key, true)
    }

    pub(super) fn reaches(&self, key: ChunkKey) -> bool {
        self.plan.reaches(key)
    }

    /// Whether a focus has room for a chunk, and so keeps it in memory.
    pub(super) fn fits(&self, key: ChunkKey) -> bool {
        self.plan.fits(key)
    }

    /// Notes that a chunk was created or removed, or has a new page on disk.
    #[inline]
    pub(super) fn note_changed(&mut self, key: ChunkKey) {
        self.cancel_job(key);
        if self.plan.reaches(key) {
            self.unsettled.insert(key);
        }
    }

    #[inline]
    fn cancel_job(&mut self, key: ChunkKey) {
        if !self.tickets.is_empty() {
            self.tickets.remove(&key);
        }
    }

    pub(super) fn restart(&mut self) {
        *self = Self { foci: std::mem::take(&mut self.foci), stale: true, ..Self::default() };
    }
}

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Replaces the foci. Their chunks are pinned as [`stream`](Self::stream) brings them in,
    /// nearest first, as far as the budget goes.
    ///
    /// One page is never pinned, so that every other call still works when the foci fill the
    /// budget. If they want more than fits, the chunk that loses that page joins the shortfall.
    /// A world that is all in memory has nothing to stream.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, Region};
    /// # use hex_store::{Focus, ResidencyConfig, SparseResidentWorld};
    /// # let mut world: SparseResidentWorld = SparseResidentWorld::new(ResidencyConfig::with_budget(1 << 17))?;
    /// # world.fill_region(Region::new((-200, -200), (400, 400)), |_| Cell::default())?;
    /// world.set_foci([Focus::new((16, 16), 50)]);
    /// while world.stream(4)?.pending > 0 {
    ///     // Draw a frame.
    /// }
    /// assert!(world.get_cell((60, 16)).is_ok());
    /// # Ok::<(), hex_store::StoreError>(())
    /// ```
    pub fn set_foci(&mut self, foci: impl IntoIterator<Item = Focus>) {
        let foci: Vec<_> = foci.into_iter().collect();
        if R::EVICTS && foci != self.streaming.foci {
            self.streaming.foci = foci;
            self.plan_pins();
        }
    }

    /// Loads up to `max_loads` of the chunks that the foci want, nearest first, using every core.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails. That chunk is tried again after all the others.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let config = ResidencyConfig::with_budget(1 << 14);
    /// # let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    /// # world.set_cells((0..5).map(|i| ((100 * i, 0), Cell { color: 3, height: 0, age: 0 })))?;
    /// // In this sparse world, the chunk of (0, 0) has been evicted.
    /// world.set_foci([Focus::new((0, 0), 10)]);
    /// assert_eq!(world.stream(0)?.pending, 1);
    /// assert_eq!(world.stream(8)?.pending, 0);
    /// assert_eq!(world.get_cell((0, 0))?.color, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn stream(&mut self, max_loads: usize) -> Result<StreamStatus, R::Error> {
        let mut jobs = self.plan_loads(max_loads).into_iter().peekable();
        while jobs.peek().is_some() {
            let batch = jobs.by_ref().take(BATCH_PAGES_PER_THREAD * thread_count());
            let mut batch: Vec<_> = batch.map(|job| (Some(job), None)).collect();
            for_each_batch(&mut batch, 4, |batch| {
                batch.iter_mut().for_each(|(job, loaded)| *loaded = job.take().map(LoadJob::run));
            });
            // One chunk that cannot be loaded must not keep the others out.
            let outcomes = batch.into_iter().filter_map(|(_, loaded)| loaded);
            outcomes.map(|loaded| self.finish_load(loaded).map(drop)).fold(Ok(()), Result::and)?;
        }
        Ok(self.stream_status())
    }

    /// How far streaming has got, as of the last call that planned or loaded.
    pub fn stream_status(&self) -> StreamStatus {
        let plan = &self.streaming.plan;
        let displaced = plan.displaced().is_some_and(|key| self.in_memory(key).is_none());
        let (wanted, pending) = (plan.wanted_count(), plan.queue().len());
        let shortfall =
            wanted.saturating_sub(self.residency.page_capacity()) + usize::from(displaced);
        StreamStatus { wanted, pending, shortfall }
    }

    /// The first half of [`stream`](Self::stream), for those who have their own threads: up to
    /// `max_loads` jobs, nearest first, for chunks that no job is loading yet.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let config = ResidencyConfig::with_budget(1 << 14);
    /// # let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    /// # world.set_cells((0..5).map(|i| ((100 * i, 0), Cell { color: 3, height: 0, age: 0 })))?;
    /// // In this sparse world, the chunk of (0, 0) has been evicted.
    /// world.set_foci([Focus::new((0, 0), 10)]);
    /// let jobs = world.plan_loads(8);
    /// assert_eq!((jobs.len(), jobs[0].key()), (1, ChunkKey::new(0, 0)));
    /// assert!(world.plan_loads(8).is_empty()); // That job has claimed the chunk.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn plan_loads(&mut self, max_loads: usize) -> Vec<LoadJob<R::Shape, S>> {
        self.keep_up_plan();
        self.streaming.tickets.retain(|_, ticket| ticket.strong_count() > 0);
        let Streaming { plan, tickets, .. } = &self.streaming;
        let unclaimed = plan.queue().filter(|key| !tickets.contains_key(key));
        let jobs: Vec<_> = unclaimed.take(max_loads).filter_map(|key| self.job(key)).collect();
        self.streaming
            .tickets
            .extend(jobs.iter().map(|job| (job.key, Arc::downgrade(&job.ticket))));
        jobs
    }

    /// The second half of [`stream`](Self::stream): takes in a job's result, and returns whether it
    /// was used. It is not if the chunk is no longer wanted, or was loaded, written or removed in
    /// the meantime, so a late result never overwrites a newer edit.
    ///
    /// # Errors
    ///
    /// If the job failed, or the store fails as room is made. The chunk will be planned again.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let config = ResidencyConfig::with_budget(1 << 14);
    /// # let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    /// # world.set_cells((0..5).map(|i| ((100 * i, 0), Cell { color: 3, height: 0, age: 0 })))?;
    /// // In this sparse world, the chunk of (0, 0) has been evicted.
    /// world.set_foci([Focus::new((0, 0), 10)]);
    /// let loaded = world.plan_loads(1).remove(0).run();
    /// world.set_cell((0, 0), Cell { color: 20, height: 0, age: 0 })?;
    /// assert!(!world.finish_load(loaded)?); // It came too late.
    /// assert_eq!(world.get_cell((0, 0))?.color, 20);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn finish_load(&mut self, loaded: LoadedChunk<S>) -> Result<bool, R::Error> {
        let LoadedChunk { key, content, ticket } = loaded;
        let held = self.streaming.tickets.get(&key);
        if !held.is_some_and(|held| held.ptr_eq(&Arc::downgrade(&ticket))) {
            return Ok(false);
        }
        let content = content.inspect_err(|_| self.streaming.plan.note_failed(key));
        let content = content.map_err(R::error)?;
        // The last chunk that fits is not pinned. Hold it while room is made, so that the evicted
        // page is one that no focus has room for.
        let last = self.streaming.plan.last_fitting().and_then(|key| self.in_memory(key));
        self.keeping(last.as_slice(), |world| world.make_room(1)).map_err(R::error)?;
        self.stats.misses += 1;
        self.install(key, content);
        Ok(true)
    }

    /// Brings every chunk of a region into memory before it returns, for game logic that cannot
    /// wait. They stay until later use of the world pushes them out.
    ///
    /// # Errors
    ///
    /// If they do not fit beside the pinned pages, or the store or the generator fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let config = ResidencyConfig::with_budget(1 << 14);
    /// # let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    /// # world.set_cells((0..5).map(|i| ((100 * i, 0), Cell { color: 3, height: 0, age: 0 })))?;
    /// // In this sparse world, the chunk of (0, 0) has been evicted.
    /// world.ensure_region(Region::around((0, 0), 10))?;
    /// assert_eq!(world.neighbour_cells((1, 0))?[Direction::West.index()].color, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn ensure_region(&mut self, region: Region) -> Result<(), R::Error> {
        if R::EVICTS { self.load_region(region).map_err(R::error) } else { Ok(()) }
    }

    fn load_region(&mut self, region: Region) -> Result<(), StoreError> {
        let pieces: Vec<_> = self.shape().pieces(region).collect();
        let cells = pieces.iter().map(|piece| piece.cell_count()).fold(0, u64::saturating_add);
        let sparser = cells / CHUNK_CELLS as u64 > self.chunk_count() as u64;
        let keys: Box<dyn Iterator<Item = ChunkKey>> = if sparser && self.generator().is_none() {
            let inside = |key: &ChunkKey| {
                pieces.iter().any(|piece| key.region().intersection(*piece).is_some())
            };
            Box::new(self.chunk_keys().into_iter().filter(inside))
        } else {
            Box::new(self.shape().chunk_keys(region).filter(|&key| self.needs_page(key)))
        };
        let available = self.residency.page_capacity() - self.paging.pinned.len();
        let is_pinned = |key| self.find(key).is_some_and(|(id, _)| self.paging.pinned.contains(id));
        let mut keys: Vec<_> =
            keys.filter(|&key| !is_pinned(key)).take(available.saturating_add(1)).collect();
        if keys.len() > available {
            return Err(StoreError::OverBudget { available });
        }
        // Each page is pinned until all are in, so that no policy can evict one for the next. Those
        // that are resident already come first.
        keys.sort_by_key(|&key| !self.is_resident(key));
        self.with_pins(|world, held| {
            keys.into_iter().try_for_each(|key| {
                held.extend(world.page_in(key)?.filter(|&id| world.set_pinned(id, true)));
                Ok(())
            })
        })
    }

    fn in_memory(&self, key: ChunkKey) -> Option<PageId> {
        self.find(key).map(|(id, _)| id)
    }

    fn job(&self, key: ChunkKey) -> Option<LoadJob<R::Shape, S>> {
        let source = match self.find_existing(key) {
            Some(id) => {
                Source::Stored(Shelved::share(self.shelf(), key, *self.directory.record(id)))
            }
            None => Source::Scenery(self.generator()?.clone(), self.resident.blank.clone()),
        };
        Some(LoadJob { key, shape: *self.shape(), source, ticket: Arc::new(()) })
    }

    /// Catches up with the chunks that came, went or left memory, at a cost that follows them.
    fn keep_up_plan(&mut self) {
        if self.streaming.stale {
            return self.plan_pins();
        }
        for key in std::mem::take(&mut self.streaming.unsettled) {
            let (needs_page, before) = (self.needs_page(key), self.streaming.plan.last_fitting());
            self.streaming.plan.set_wanted(key, needs_page);
            // Adding or removing a wanted chunk moves the last one that fits. The chunk that loses
            // its pin is handled before the one that gains it.
            let after = self.streaming.plan.last_fitting();
            [after, before, Some(key)].into_iter().flatten().for_each(|key| self.reconsider(key));
        }
        self.streaming.plan.last_fitting().into_iter().for_each(|key| self.reconsider(key));
    }

    /// Pins or unpins a chunk, and queues it or not, as its rank now asks.
    fn reconsider(&mut self, key: ChunkKey) {
        let id = self.in_memory(key);
        let pinned = self.streaming.plan.note(key, id.is_some());
        id.into_iter().for_each(|id| _ = self.set_pinned(id, pinned));
        if !self.streaming.plan.fits(key) {
            self.streaming.cancel_job(key);
        }
    }

    /// Makes a new plan for the foci, and pins and unpins the resident pages to match it.
    fn plan_pins(&mut self) {
        let (shape, old) = (*self.shape(), std::mem::take(&mut self.streaming.plan));
        let reached = self.streaming.foci.iter().flat_map(|focus| focus.chunks(shape));
        let mut plan =
            old.next(reached, |key| self.needs_page(key), self.residency.page_capacity());
        // Chunks are let go farthest first, which is the order to evict them in.
        for (_, key) in old.fitting().rev().filter(|&(_, key)| !plan.fits(key)) {
            if let Some(id) = self.in_memory(key) {
                self.set_pinned(id, false);
            }
        }
        for (rank, key) in plan.fitting().collect::<Vec<_>>() {
            let id = self.in_memory(key);
            let pinned = plan.note_rank(rank, id.is_some());
            if let Some(id) = id {
                self.set_pinned(id, pinned);
            }
        }
        self.streaming.tickets.retain(|&key, _| plan.fits(key));
        (self.streaming.plan, self.streaming.stale) = (plan, false);
        self.streaming.unsettled.clear();
    }
}
