//! Running decay steps over the chunks that are due.
//!
//! A step adds 1 to the count that stored ages lag behind, so survivors are never written. Then:
//!
//! 1. The schedule names the chunks that are due.
//! 2. Each due chunk gets its halo, and those on disk are stepped into a batch. This is all that
//!    can fail, and no cell of the world has changed yet.
//! 3. The due chunks in memory are stepped in place, on any number of threads.
//! 4. Deaths on a border are published to the neighbours, and the batch is put in.
//!
//! No death reaches a halo before stage 4, so every chunk counts its neighbours as they were before
//! the step, in whatever order the chunks are visited. [`crate::decay`] steps one chunk.

mod on_disk;

use fearless_simd::dispatch;
use hex_core::{FieldSet, Schema, Shape};
use on_disk::Streamed;

use super::halos::Outlines;
use crate::batch::Batch;
use crate::decay::{Limits, Outcome, Visit};
use crate::directory::ChunkId;
use crate::feed::Event;
use crate::id_set::IdSet;
use crate::parallel::{for_each_batch, thread_count};
use crate::schedule::{NEVER, Schedule};
use crate::vector::outgrows_cache;
use crate::{HexWorld, PageId, Residency, StoreError};

/// A run of due chunks shorter than this is not worth waking another thread for.
const MIN_CHUNKS_PER_THREAD: usize = 256;

/// How many resident chunks are handed to each thread at one time. It bounds the list of visits.
const WAVE_PER_THREAD: usize = 2048;

/// Up to this many due chunks are visited one by one, with no sorting, list or threads.
const FEW_CHUNKS: usize = 16;

/// Ages saturate long before this many steps, so a longer idle stretch counts as this long. That
/// keeps the count of steps from overflowing.
const MAX_IDLE_STEPS: u64 = 1 << 32;

/// When each chunk next needs a decay step's attention, and what it knows of its neighbours.
#[derive(Default)]
pub(super) struct Ageing {
    /// The [key](Limits::key) of the age limits for which the schedule and the waits were worked
    /// out. While it is `None`, as before the first decay step, writes keep no halo up to date, and
    /// the next step starts afresh.
    pub(super) rule: Option<u128>,
    pub(super) schedule: Schedule,
    /// The resident chunks written since their borders were last published.
    pub(super) unpublished: IdSet<PageId>,
    /// The resident chunks whose frame has a halo that is being kept up to date.
    pub(super) with_halo: IdSet<PageId>,
    pub(super) outlines: Outlines,
    /// Whether the batch that is going in is a decay step's own. That step has worked out when its
    /// chunks are next due, so their new pages must not wake them.
    pub(super) is_stepping: bool,
    buffers: Buffers,
}

/// The lists of one step, kept for the next.
#[derive(Default)]
struct Buffers {
    due: Vec<ChunkId>,
    outcomes: Vec<Outcome>,
}

impl Ageing {
    pub(super) fn fork(&self) -> Self {
        Self {
            rule: self.rule,
            schedule: self.schedule.clone(),
            unpublished: self.unpublished.clone(),
            with_halo: self.with_halo.clone(),
            ..Self::default()
        }
    }

    /// Forgets a page that leaves memory.
    #[inline]
    pub(super) fn forget_page(&mut self, id: PageId) {
        self.with_halo.remove(id);
        self.unpublished.remove(id);
    }

    /// Forgets a chunk that is removed.
    pub(super) fn forget(&mut self, id: ChunkId, page: Option<PageId>) {
        page.into_iter().for_each(|page| self.forget_page(page));
        if self.schedule.get(id) != NEVER {
            self.schedule.set(id, NEVER);
        }
    }
}

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Takes `steps` decay steps. A stretch of steps in which no chunk is due is taken in one jump.
    pub(super) fn run_decay(&mut self, mut steps: u64, limits: [u16; 7]) -> Result<(), StoreError> {
        if steps == 0 {
            return Ok(());
        }
        self.publish_all();
        let limits = Limits::new(limits, self.vector_level.level);
        if self.ageing.rule != Some(limits.key()) {
            self.adopt(limits.key());
        }
        while steps > 0 {
            let earliest = self.ageing.schedule.earliest();
            let until_due = earliest.saturating_sub(self.now() + 1);
            let idle = if earliest == NEVER { steps } else { until_due.min(steps) };
            self.totals.decay_steps += idle.min(MAX_IDLE_STEPS);
            self.totals.tick = self.totals.tick.saturating_add(idle);
            *self.epoch.get_mut() += 1;
            steps -= idle;
            if steps > 0 {
                self.decay_step(&limits)?;
                steps -= 1;
                if steps > 0 {
                    self.publish_all();
                }
            }
        }
        Ok(())
    }

    /// Switches to other age limits. No wait holds any more, so every row of every chunk is made
    /// due, but for the chunks on disk that have no filled cell.
    fn adopt(&mut self, rule: u128) {
        if self.ageing.rule.replace(rule).is_none() {
            (self.ageing.with_halo, self.ageing.outlines) = Default::default();
        }
        self.resident.frames.iter_mut().for_each(|frame| frame.woken = u32::MAX);
        for id in self.directory.existing() {
            let has_cells =
                self.directory.page(id).is_some() || self.directory.record(id).filled > 0;
            self.ageing.schedule.set(id, if has_cells { 0 } else { NEVER });
        }
    }

    /// Takes one step in which some chunk may be due.
    fn decay_step(&mut self, limits: &Limits) -> Result<(), StoreError> {
        let (now, mut buffers) = (self.now() + 1, std::mem::take(&mut self.ageing.buffers));
        let schedule = &mut self.ageing.schedule;
        dispatch!(self.vector_level.level, _ => schedule.take_due(now, &mut buffers.due));
        // The due chunks are off the schedule now. With the rule taken out until all that can fail
        // is done, a failure or a panic makes the next step rebuild the schedule.
        let rule = self.ageing.rule.take();
        if R::EVICTS {
            self.page_in_for_step(buffers.due.iter().copied())?;
        }
        let mut batch = self.gather(&mut buffers.due, limits)?;
        self.ageing.rule = rule;

        self.totals.decay_steps = now;
        self.totals.tick = self.totals.tick.saturating_add(1);
        self.visit_resident(&mut buffers, limits);
        self.ageing.is_stepping = true;
        let tidying = batch.as_mut().map(|batch| self.put_in(batch));
        self.ageing.is_stepping = false;
        self.ageing.buffers = buffers;
        match batch.zip(tidying) {
            Some((batch, tidying)) => self.finish_batch(batch, tidying),
            // As after any batch, a page that cannot be spilled now is left for a later call.
            None => _ = self.make_room(0),
        }
        Ok(())
    }

    /// The part of a step that can fail. It gives the `due` chunks in memory their halos, and steps
    /// those on disk into a batch, which takes them off the list.
    #[inline]
    fn gather(
        &mut self,
        due: &mut Vec<ChunkId>,
        limits: &Limits,
    ) -> Result<Option<Box<Batch<S>>>, StoreError> {
        let (mut batch, mut wave) = (None, Vec::new());
        for &id in &*due {
            if let Some(page) = self.directory.page(id) {
                if !self.ageing.with_halo.contains(page) {
                    self.pull_halo(page)?;
                }
            } else if R::EVICTS {
                wave.push(Streamed::new(id, self.surroundings(id)?));
                if wave.len() == on_disk::WAVE {
                    self.stream_wave(&mut wave, &mut batch, limits)?;
                }
            }
        }
        if R::EVICTS && !wave.is_empty() {
            self.stream_wave(&mut wave, &mut batch, limits)?;
        }
        if R::EVICTS {
            due.retain(|&id| self.directory.page(id).is_some());
        }
        Ok(batch)
    }

    /// Steps the due chunks that are in memory, in place.
    #[inline]
    fn visit_resident(&mut self, Buffers { due, outcomes }: &mut Buffers, limits: &Limits) {
        let (now, directory) = (self.now(), &self.directory);
        let page_of = |id: &ChunkId| directory.page(*id).expect("the chunk is resident");
        self.stats.decay_visits += due.len() as u64;
        if due.len() <= FEW_CHUNKS {
            for id in due.drain(..) {
                let (page, frame) = self.resident.get_mut(page_of(&id));
                let mut visit = [Visit::new(id, page, frame)];
                limits.visit(&mut visit, now, false);
                outcomes.push(visit[0].outcome);
            }
        } else {
            due.sort_unstable_by_key(page_of);
            outcomes.reserve(due.len());
            // A visit touches about a byte for each cell: the chunk's frame, and some of its rows.
            let is_cold = outgrows_cache(due.len() * hex_core::CHUNK_CELLS);
            for wave in due.chunks(WAVE_PER_THREAD * thread_count()) {
                let pages = self.resident.each_mut(wave.iter().map(page_of)).zip(wave);
                let mut visits: Vec<_> =
                    pages.map(|((page, frame), &id)| Visit::new(id, page, frame)).collect();
                for_each_batch(&mut visits, MIN_CHUNKS_PER_THREAD, |run| {
                    limits.visit(run, now, is_cold)
                });
                outcomes.extend(visits.iter().map(|visit| visit.outcome));
            }
            due.clear();
        }
        self.file(outcomes);
        outcomes.clear();
    }

    /// Schedules the visited chunks, and then tells their neighbours of the deaths. In the other
    /// order, a chunk's new due step would overwrite a neighbour's call to wake it.
    #[inline]
    fn file(&mut self, outcomes: &[Outcome]) {
        let (is_watched, wraps) = (self.is_watched(), self.shape().period().is_some());
        for outcome @ &Outcome { id, deaths, .. } in outcomes {
            self.set_due(id, outcome.due(self.now()));
            self.totals.cell_count -= u64::from(deaths);
            if is_watched && deaths > 0 {
                self.note_changed(id);
                self.feed.record(self.directory.key(id), Event::Changed(FieldSet::ALL));
            }
        }
        for outcome @ &Outcome { id, deaths, border_deaths, .. } in outcomes {
            if outcome.is_churning()
                && let Some(page) = self.directory.page(id)
            {
                // Its deaths are published together with the writes that are likely to follow.
                self.note_unpublished(page);
                continue;
            }
            if !border_deaths.is_empty() {
                self.toggle_border(id, border_deaths);
            }
            if wraps && deaths > 0 {
                self.publish_seam(self.directory.key(id));
            }
        }
    }
}
