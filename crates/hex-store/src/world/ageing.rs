//! Running decay steps over the chunks that are due.
//!
//! A step adds 1 to a world-wide count that stored ages lag behind, so survivors are never
//! written. It then lends the due chunks to the rule, resident ones first, so that none is read
//! twice. Deaths on a border are published only when the chunks beside them are done, which makes
//! the step synchronous whatever the order.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use fearless_simd::dispatch;
use hex_core::{Border, Schema, Shape};

use super::Engine;
use super::halos::SceneryEdges;
use crate::due_chunk::{DecayRule, DueChunk};
use crate::id_set::IdSet;
use crate::parallel::for_each_batch;
use crate::schedule::{NEVER, Schedule};
use crate::{HexWorld, PageId, Residency, StoreError};

/// A run of due chunks shorter than this is not worth waking another thread for.
const MIN_CHUNKS_PER_THREAD: usize = 256;

/// Ages saturate long before this many steps, so a longer idle stretch counts as this long. That
/// keeps the count of steps from overflowing.
const MAX_IDLE_STEPS: u64 = 1 << 32;

pub(super) struct Ageing<S: Schema> {
    pub(super) steps: u64,
    /// The key of the rule that the schedule and the waits hold for.
    pub(super) rule: Option<u128>,
    pub(super) schedule: Schedule,
    /// The resident chunks written since their edges were last published.
    pub(super) unpublished: IdSet,
    /// The resident chunks whose frame has a true halo.
    pub(super) with_halo: IdSet,
    pub(super) scenery: SceneryEdges,
    /// The buffers of the last step, kept for the next.
    idle: Option<Box<Step<S>>>,
}

/// A step under way.
struct Step<S: Schema> {
    wakes_every_row: bool,
    pending: Vec<PageId>,
    lent: Vec<DueChunk<S>>,
    /// The chunks that lost edge cells, and those cells. That can be every stored chunk, so the
    /// few on a seam have a list of their own.
    lost: Vec<(PageId, Border)>,
    lost_on_seam: Vec<PageId>,
    deaths: u64,
}

impl<S: Schema> Default for Ageing<S> {
    fn default() -> Self {
        let (schedule, unpublished, with_halo, scenery) = Default::default();
        Self { steps: 0, rule: None, schedule, unpublished, with_halo, scenery, idle: None }
    }
}

impl<S: Schema> Ageing<S> {
    pub(super) fn duplicate(&self) -> Self {
        Self {
            schedule: self.schedule.clone(),
            unpublished: self.unpublished.clone(),
            with_halo: self.with_halo.clone(),
            scenery: SceneryEdges::default(),
            idle: None,
            ..*self
        }
    }

    #[inline]
    pub(super) fn forget_halo(&mut self, id: PageId) {
        if S::HAS_AGE {
            self.with_halo.remove(id);
        }
    }

    pub(super) fn forget(&mut self, id: PageId) {
        if S::HAS_AGE {
            self.with_halo.remove(id);
            self.unpublished.remove(id);
            self.schedule.set(id, NEVER);
        }
    }
}

impl<R: Residency, S: Schema> HexWorld<R, S> {
    pub(super) fn run_decay(
        &mut self,
        mut steps: u64,
        rule: &impl DecayRule<S>,
    ) -> Result<(), StoreError> {
        let same_rule = self.ageing.rule == Some(rule.key());
        if steps > 0
            && self.is_halted()
            && let Some(step) = self.resume(|_: &Step<S>| same_rule)?
        {
            self.ageing.steps += 1;
            self.finish_step(step, rule)?;
            steps -= 1;
        }
        self.check_usable()?;
        if steps == 0 {
            return Ok(());
        }
        self.publish_all();
        let mut new_rule = !same_rule;
        if new_rule {
            self.adopt(rule.key());
        }
        while steps > 0 {
            let earliest = self.ageing.schedule.earliest();
            let until_due = earliest.saturating_sub(self.ageing.steps + 1);
            let idle = if earliest == NEVER { steps } else { until_due.min(steps) };
            self.add_decay_steps(idle.min(MAX_IDLE_STEPS));
            self.tick = self.tick.saturating_add(idle);
            steps -= idle;
            if steps > 0 {
                let step = self.begin_step(std::mem::take(&mut new_rule));
                self.finish_step(step, rule)?;
                steps -= 1;
            }
        }
        Ok(())
    }

    pub(super) fn add_decay_steps(&mut self, steps: u64) {
        self.ageing.steps += steps;
        *self.epoch.get_mut() += 1;
    }

    /// Makes every chunk that has cells due. An empty one has no waits to put right.
    fn adopt(&mut self, rule: u128) {
        self.ageing.rule = Some(rule);
        for id in self.directory.existing() {
            let has_cells =
                self.directory.slot(id).frame.is_some() || self.directory.record(id).filled > 0;
            self.ageing.schedule.set(id, if has_cells { 0 } else { NEVER });
        }
    }

    fn begin_step(&mut self, wakes_every_row: bool) -> Box<Step<S>> {
        self.add_decay_steps(1);
        let mut step = self.ageing.idle.take().unwrap_or_else(|| {
            let (pending, lent, lost, lost_on_seam) = Default::default();
            Box::new(Step { wakes_every_row, pending, lent, lost, lost_on_seam, deaths: 0 })
        });
        step.wakes_every_row = wakes_every_row;
        let (schedule, now) = (&mut self.ageing.schedule, self.ageing.steps);
        dispatch!(self.vector_level.level, _ => schedule.take_due(now, &mut step.pending));
        step
    }

    fn finish_step(
        &mut self,
        mut step: Box<Step<S>>,
        rule: &impl DecayRule<S>,
    ) -> Result<(), StoreError> {
        // A store or generator that panics interrupts the step as one that fails does.
        let mut visit = || self.visit_pending(&mut step, rule);
        let visited = if R::EVICTS { catch_unwind(AssertUnwindSafe(visit)) } else { Ok(visit()) };
        if !matches!(visited, Ok(Ok(()))) {
            for DueChunk { frame, id, .. } in step.lent.drain(..) {
                self.directory.slot_mut(id).frame = Some(frame);
                step.pending.push(id);
            }
            self.ageing.steps -= 1;
            self.suspend(step);
            return visited.unwrap_or_else(|panic| resume_unwind(panic));
        }
        for (id, border) in step.lost.drain(..) {
            self.toggle_edges(id, border);
        }
        for id in step.lost_on_seam.drain(..) {
            self.wake_across_seam(self.directory.slot(id).key);
        }
        self.cell_count -= std::mem::take(&mut step.deaths);
        self.tick = self.tick.saturating_add(1);
        self.ageing.idle = Some(step);
        Ok(())
    }

    /// On failure, the chunks that have not been visited are still pending.
    fn visit_pending(
        &mut self,
        step: &mut Step<S>,
        rule: &impl DecayRule<S>,
    ) -> Result<(), StoreError> {
        let Step { pending, lent, wakes_every_row, .. } = step;
        // Cells across a seam are read as they are, so that comes before any of them dies.
        let shape = *self.shape();
        for &id in pending.iter().filter(|_| shape.period().is_some()) {
            self.read_across_seam(self.directory.slot(id).key)?;
        }
        // A chunk whose halo cannot be made stays pending, and reports its error below.
        pending.retain(|&id| {
            let resident = !R::EVICTS || self.directory.slot(id).frame.is_some();
            !(resident && self.lend(id, *wakes_every_row, lent).is_ok())
        });
        self.visit_lent(step, rule);
        step.pending.sort_unstable_by(|a, b| b.cmp(a));
        let mut most_lost = self.residency.page_capacity();
        while let Some(&id) = step.pending.last() {
            if step.lost.len() > most_lost {
                self.publish_behind(id, &mut step.lost);
                most_lost = most_lost.max(2 * step.lost.len());
            }
            self.page_in(self.directory.slot(id).key)?;
            self.lend(id, step.wakes_every_row, &mut step.lent)?;
            step.pending.pop();
            self.visit_lent(step, rule);
        }
        Ok(())
    }

    /// Publishes the deaths that no chunk from `next` on can see, so that those of a world far
    /// larger than its budget are not all held until the step ends.
    fn publish_behind(&mut self, next: PageId, lost: &mut Vec<(PageId, Border)>) {
        lost.retain(|&(id, border)| {
            let key = self.directory.slot(id).key;
            let mut facing = border.facing().filter_map(|direction| key.neighbour(direction));
            let is_seen = facing.any(|key| self.find_existing(key) >= Some(next));
            if !is_seen {
                self.toggle_edges(id, border);
            }
            is_seen
        });
    }

    #[inline(always)]
    fn lend(
        &mut self,
        id: PageId,
        wake_every_row: bool,
        lent: &mut Vec<DueChunk<S>>,
    ) -> Result<(), StoreError> {
        if !self.ageing.with_halo.contains(id) {
            self.pull_halo(id)?;
        }
        let mut frame = self.directory.slot_mut(id).frame.take().expect("the chunk is resident");
        if wake_every_row {
            frame.woken = u32::MAX;
        }
        lent.push(DueChunk::new(id, frame));
        Ok(())
    }

    #[inline]
    fn visit_lent(&mut self, step: &mut Step<S>, rule: &impl DecayRule<S>) {
        let now = self.ageing.steps;
        for_each_batch(&mut step.lent, MIN_CHUNKS_PER_THREAD, |chunks| rule.run(chunks, now));
        self.stats.decay_visits += step.lent.len() as u64;
        for DueChunk { frame, id, deaths, border_deaths, due } in step.lent.drain(..) {
            if self.shape().period().is_some() && deaths > 0 {
                step.lost_on_seam.push(id);
            }
            if !border_deaths.is_empty() {
                step.lost.push((id, border_deaths));
            }
            self.directory.slot_mut(id).frame = Some(frame);
            self.ageing.schedule.set(id, due);
            step.deaths += u64::from(deaths);
            if R::EVICTS {
                self.uncommitted.insert(id);
            }
            if (R::EVICTS || self.feed.is_read()) && deaths > 0 {
                self.note_changed(id);
            }
        }
    }
}
