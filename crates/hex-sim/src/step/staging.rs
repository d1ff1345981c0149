//! The first phase of a step: working out the next pages, on any number of threads.

use std::sync::Mutex;

use fearless_simd::Level;
use hex_core::{Bitboard, CHUNK_SIDE, ChunkKey, FieldSet, Schema};
use hex_store::engine::{
    Batch, Engine, Footprint, NextPage, for_each_batch, outgrows_cache, thread_count,
};
use hex_store::{HexWorld, Residency, StoreError};

use super::awake::Awake;
use super::kernel::{Queue, Stepped, Task};
use super::neighbourhood::{Gatherer, Neighbourhood};
use super::prefetch::Ahead;
use super::{Step, copies, empty_space};
use crate::StepReport;

/// A run of chunks shorter than this is not worth waking another thread for.
const MIN_CHUNKS_PER_THREAD: usize = 64;

/// A step that is ready to be put in.
pub(super) struct Staged<S: Schema> {
    pub(super) batch: Box<Batch<S>>,
    pub(super) report: StepReport,
    /// The rows in which the rule counted events.
    pub(super) eventful: Vec<Awake>,
}

/// A chunk to step, a page to work in, and what came of it.
pub(super) struct Work<S: Schema> {
    pub(super) key: ChunkKey,
    pub(super) rows: u32,
    pub(super) next: NextPage<S>,
    outcome: Outcome,
    eventful_rows: u32,
    /// Why the chunk could not be read. The rest of its run is then not stepped.
    failure: Option<Box<StoreError>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Changed,
    Unchanged,
    /// It is unchanged, and holds only empty cells.
    Blank,
}

/// Stages the next page of each chunk that changes. It starts by prefetching the `likely` fields.
pub(super) fn stage<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    step: Step<'_, S>,
    likely: FieldSet,
    mut awake: Vec<Awake>,
) -> Result<Staged<S>, StoreError> {
    let keys: Vec<_> = awake.iter().take_while(|_| R::EVICTS).map(|&(key, _)| key).collect();
    let (mut batch, world) = (world.batch(&keys)?, &*world);
    if !keys.iter().all(|&key| world.is_resident(key)) {
        copies::sort_into_bands(&mut awake);
    }
    let rows: usize = awake.iter().map(|(_, rows)| rows.count_ones() as usize).sum();
    // A chunk with few awake rows is less work, so a thread then needs up to four times as many.
    let min_run = MIN_CHUNKS_PER_THREAD * (32 * awake.len() / rows.max(1)).min(4);
    let threads = if awake.len() < 2 * min_run.max(1) { 1 } else { thread_count() };
    let prefetches = outgrows_cache(world.chunk_count() * S::PAGE_BYTE_SIZE);
    let (mut wave, mut eventful, report) =
        (Vec::new(), Vec::new(), Mutex::new(StepReport::default()));
    // Each chunk of a wave has a page to work in, so the size of a wave bounds the memory.
    for awake in awake.chunks(Batch::<S>::wave_len::<R>() * threads) {
        wave.extend(awake.iter().map(|&(key, rows)| Work {
            key,
            rows,
            next: batch.next_page(world),
            outcome: Outcome::Unchanged,
            eventful_rows: 0,
            failure: None,
        }));
        for_each_batch(&mut wave, min_run, |works| {
            let mut run = Run::new(world, step, prefetches.then_some(likely), works);
            step.rule.run(world.simd_level(), step, &mut run);
            report.lock().expect("adding cannot panic").add(run.report.changed, &run.report.events);
        });
        for Work { key, next, outcome, eventful_rows, failure, .. } in wave.drain(..) {
            if let Some(error) = failure {
                return Err(*error);
            }
            eventful.extend((eventful_rows != 0).then_some((key, eventful_rows)));
            match outcome {
                Outcome::Changed => batch.add(world, key, next)?,
                Outcome::Unchanged => batch.recycle(next),
                Outcome::Blank => {
                    batch.recycle(next);
                    batch.note_blank(key);
                }
            }
        }
    }
    Ok(Staged { batch, report: report.into_inner().expect("adding cannot panic"), eventful })
}

/// A run of chunks that one thread steps, one after another.
struct Run<'a, R: Residency, S: Schema> {
    world: &'a HexWorld<R, S>,
    step: Step<'a, S>,
    gatherer: Gatherer<'a, R, S>,
    works: &'a mut [Work<S>],
    /// How many of `works` have been handed out.
    taken: usize,
    report: StepReport,
    /// The fields to prefetch, if the world is large enough for that: a first guess, and then also
    /// those that the rule has been seen to change.
    touched: Option<FieldSet>,
}

impl<'a, R: Residency, S: Schema> Run<'a, R, S> {
    fn new(
        world: &'a HexWorld<R, S>,
        step: Step<'a, S>,
        touched: Option<FieldSet>,
        works: &'a mut [Work<S>],
    ) -> Self {
        let (gatherer, report) = (Gatherer::new(world, step.scope), StepReport::default());
        Self { world, step, gatherer, works, taken: 0, report, touched }
    }
}

impl<R: Residency, S: Schema> Queue<S> for Run<'_, R, S> {
    fn next(&mut self) -> Option<Task<'_, S>> {
        let (done, [work, later @ ..]) = self.works.split_at_mut(self.taken) else { return None };
        self.taken += 1;
        match done.last_mut() {
            Some(last) if last.outcome == Outcome::Changed => {
                self.touched = self.touched.map(|fields| fields | last.next.changed());
            }
            // The last chunk did not change, so its page is free and still in the cache. Use it
            // again.
            Some(last) => std::mem::swap(&mut last.next, &mut work.next),
            None => {}
        }
        let ahead = self.touched.and_then(|fields| Ahead::of(self.world, later, fields));
        let cells = match self.gatherer.gather(work.key, work.rows) {
            Ok(cells) => cells,
            Err(error) => {
                work.failure = Some(Box::new(error));
                return None;
            }
        };
        let is_absent = std::ptr::eq(cells.middle, self.world.blank_page());
        let ending = Ending {
            step: self.step,
            level: self.world.simd_level(),
            filled: if is_absent {
                Some(&Bitboard::EMPTY.rows)
            } else {
                self.world.known_filled(work.key)
            },
            is_absent,
            outcome: &mut work.outcome,
            eventful_rows: &mut work.eventful_rows,
            report: &mut self.report,
        };
        let inside = cells.marks.inside.as_ref();
        Some(Task {
            cells,
            rows: work.rows,
            columns: inside,
            ahead,
            next: &mut work.next,
            ending: Some(ending),
        })
    }
}

/// What remains to be done for a chunk once the rule has run.
pub(super) struct Ending<'a, S: Schema> {
    step: Step<'a, S>,
    level: Level,
    /// The cells that were filled before the step, if the world knows.
    filled: Option<&'a [u32; CHUNK_SIDE]>,
    is_absent: bool,
    outcome: &'a mut Outcome,
    eventful_rows: &'a mut u32,
    report: &'a mut StepReport,
}

impl<S: Schema> Task<'_, S> {
    /// Whether the chunk is absent from endless space, where only its border can change.
    #[inline(always)]
    pub(super) fn is_in_empty_space(&self) -> bool {
        self.ending.as_ref().is_some_and(|ending| ending.is_absent && ending.step.scope.is_endless)
    }

    /// Turns the rule's results into a sealed page that the world can take, and adds them to the
    /// report.
    #[inline(never)]
    pub(super) fn finish(&mut self, stepped: &mut Stepped) {
        if let Self { cells, rows, next, ending: Some(ending), .. } = self {
            fearless_simd::dispatch!(ending.level, _ => ending.finish(cells, *rows, next, stepped));
        }
    }
}

impl<S: Schema> Ending<'_, S> {
    #[inline(always)]
    fn finish(
        &mut self,
        cells: &Neighbourhood<'_, S>,
        rows: u32,
        next: &mut NextPage<S>,
        stepped: &mut Stepped,
    ) {
        let Self { step, level, is_absent, .. } = *self;
        let filled = Bitboard { rows: self.filled.copied().unwrap_or_default() };
        let is_active = !stepped.fields.is_empty() || stepped.eventful_rows != 0;
        if step.scope.is_endless && is_active && !(!filled).is_empty() {
            empty_space::keep_law(step, level, (cells, rows, &filled), next, stepped);
        }
        *self.eventful_rows = stepped.eventful_rows;
        if stepped.eventful_rows != 0 {
            self.report.add(0, &stepped.events);
        }
        if stepped.fields.is_empty() {
            if step.scope.is_endless && !is_absent && filled.is_empty() && cells.middle.is_blank() {
                *self.outcome = Outcome::Blank;
            }
            return;
        }
        let footprint = Footprint::of(&stepped.changed);
        self.report.changed += u64::from(stepped.changed.count());
        next.note_stepped(stepped.fields, footprint);
        if !cells.is_worlds_own {
            next.complete(cells.middle);
        }
        // Cells from across a seam were lent to slots off the map, which must be stored empty.
        if let Some(inside) = cells.marks.inside.as_ref().filter(|_| cells.has_cells_across) {
            next.empty_cells(cells.middle, &!*inside);
        }
        let unknown_rows = if self.filled.is_some() { footprint.rows } else { u32::MAX };
        next.seal(cells.middle, &filled, unknown_rows, level);
        *self.outcome = Outcome::Changed;
    }
}
