//! The pages that a step has worked out and not yet put in, and what it keeps for the next step.

use std::any::type_name_of_val;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;

use hex_core::{ChunkKey, Page, Planes, Schema};
use hex_store::engine::{BeforeStep, Engine};
use hex_store::{BackingStore, ChangeCursor, Draft, HexWorld, Residency, SpillFile, StoreError};

use crate::{Simulation, Steady};

/// What a sparse world's step may hold in memory beyond the unused budget, and again for each
/// thread. The rest goes to a temporary file.
const SCRATCH_BYTES: usize = 1 << 20;

/// The chunks that each thread works out between two rounds of staging, in a world that is all in
/// memory.
const LONG_WAVE: usize = 2048;

pub(crate) struct Staging<S: Schema> {
    /// The changed chunks in order, each with its page unless that is in `spill`.
    staged: Vec<(ChunkKey, Option<Draft<S>>)>,
    /// How many of them the world has taken.
    applied: usize,
    /// What the world was like before it took any.
    before: BeforeStep,
    /// The steps that they stand for.
    ticks: u64,
    /// The type of the rule that made them, as no other may claim an interrupted step for its own.
    rule: &'static str,
    /// How many more pages may stay in memory.
    room: usize,
    /// For a sparse world: how many pages count as scratch.
    scratch_pages: Option<usize>,
    spill: Option<SpillFile>,
    spill_folder: PathBuf,
    bytes: Vec<u8>,
    spares: Vec<Draft<S>>,
    empty: Draft<S>,
    /// The steady rule of the last step, and the chunks that it changed.
    settling: Option<(Steady, Vec<ChunkKey>)>,
    /// The feed's position and the count of decay steps when that step ended.
    ended: Option<(ChangeCursor, u64)>,
}

impl<S: Schema> Staging<S> {
    pub(crate) fn begin<R: Residency>(
        world: &mut HexWorld<R, S>,
        rule: &impl Simulation,
    ) -> Box<Self> {
        let scratch_pages = R::EVICTS.then(|| (SCRATCH_BYTES / S::PAGE_BYTE_SIZE).max(1));
        let mut staging: Box<Self> = world.take_memo().unwrap_or_else(|| {
            let (staged, spill, bytes, spares, empty, settling, ended) = Default::default();
            let spill_folder = world.residency().spill_folder();
            let (applied, before, ticks, rule, room) = Default::default();
            Box::new(Self {
                staged,
                applied,
                before,
                ticks,
                rule,
                room,
                scratch_pages,
                spill,
                spill_folder,
                bytes,
                spares,
                empty,
                settling,
                ended,
            })
        });
        let unused =
            world.residency().page_capacity() - world.resident_byte_size() / S::PAGE_BYTE_SIZE;
        staging.room = unused.saturating_add(scratch_pages.unwrap_or(0));
        staging.rule = type_name_of_val(rule);
        staging
    }

    /// Finishes an interrupted step of `rule` for at most `max_ticks`, and returns for how many.
    pub(crate) fn finish_interrupted<R: Residency>(
        world: &mut HexWorld<R, S>,
        rule: &impl Simulation,
        max_ticks: u64,
    ) -> Result<u64, StoreError> {
        let is_mine = |step: &Self| step.rule == type_name_of_val(rule) && step.ticks <= max_ticks;
        let Some(staging) = world.resume(is_mine)? else {
            return Ok(0);
        };
        let ticks = staging.ticks;
        staging.apply(world, ticks).map(|()| ticks)
    }

    /// Whether the last step was under this same steady rule.
    pub(crate) fn continues(&self, rule: Option<&Steady>) -> bool {
        self.settling.as_ref().is_some_and(|(last, _)| Some(last) == rule)
    }

    /// The chunks that changed in or since the last step, in order, if all others are known to
    /// have settled under `rule`.
    pub(crate) fn stirred<R: Residency>(
        &mut self,
        world: &HexWorld<R, S>,
        rule: Option<&Steady>,
    ) -> Option<Vec<ChunkKey>> {
        let continues = self.continues(rule);
        let ((_, mut keys), (mut cursor, decay_steps)) =
            self.settling.take().zip(self.ended.take())?;
        if !continues || decay_steps != world.decay_steps() {
            return None;
        }
        keys.extend(world.changes(&mut cursor).ok()?.changed);
        keys.sort();
        keys.dedup();
        Some(keys)
    }

    /// Notes that this step of the whole world is under a steady rule, if it is, and which chunks
    /// its last tick changed: `None` stands for all that are staged.
    pub(crate) fn remember(&mut self, rule: Option<Steady>, changed: Option<Vec<ChunkKey>>) {
        let staged = || self.staged.iter().map(|&(key, _)| key).collect();
        self.settling = rule.map(|rule| (rule, changed.unwrap_or_else(staged)));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.staged.is_empty()
    }

    pub(super) fn wave_len(&self) -> usize {
        self.scratch_pages.unwrap_or(LONG_WAVE)
    }

    pub(super) fn empty_page(&self) -> &Page<S> {
        self.empty.page()
    }

    /// A draft whose cells have no meaning.
    pub(crate) fn draft(&mut self) -> Draft<S> {
        self.spares.pop().unwrap_or_default()
    }

    pub(super) fn recycle(&mut self, draft: Draft<S>) {
        self.spares.push(draft);
    }

    pub(crate) fn push(&mut self, key: ChunkKey, draft: Draft<S>) -> Result<(), StoreError> {
        if self.room > 0 {
            self.room -= 1;
            self.staged.push((key, Some(draft)));
            return Ok(());
        }
        let spill = match &mut self.spill {
            Some(spill) => spill,
            none => none.insert(SpillFile::new(&self.spill_folder)?),
        };
        self.bytes.resize(S::PAGE_BYTE_SIZE, 0);
        draft.page().encode(&mut self.bytes);
        spill.write_page(key, &self.bytes)?;
        self.staged.push((key, None));
        self.recycle(draft);
        Ok(())
    }

    /// The second phase: puts the pages in and adds `ticks` to the tick.
    pub(crate) fn apply<R: Residency>(
        mut self: Box<Self>,
        world: &mut HexWorld<R, S>,
        ticks: u64,
    ) -> Result<(), StoreError> {
        self.ticks = ticks;
        if self.applied == 0 {
            self.before = BeforeStep { cell_count: world.cell_count(), created: Vec::new() };
        }
        // A store that panics interrupts the step as one that fails does.
        let applied = catch_unwind(AssertUnwindSafe(|| {
            (self.applied..self.staged.len()).try_for_each(|_| self.apply_next(world))
        }));
        if !matches!(applied, Ok(Ok(()))) {
            let before = self.before.clone();
            world.suspend(self);
            world.hide_step(before);
            return applied.unwrap_or_else(|panic| resume_unwind(panic));
        }
        world.set_tick(world.tick().saturating_add(ticks));
        self.staged.clear();
        self.applied = 0;
        self.spares.truncate(self.scratch_pages.unwrap_or(usize::MAX));
        // Pages that lie in memory in key order are then taken in that order again.
        self.spares.reverse();
        if self.settling.is_some() && self.ended.is_none() {
            self.ended = Some((world.change_cursor(), world.decay_steps()));
        }
        world.keep_memo(self);
        Ok(())
    }

    fn apply_next<R: Residency>(&mut self, world: &mut HexWorld<R, S>) -> Result<(), StoreError> {
        let (key, held) = &mut self.staged[self.applied];
        if let (None, Some(spill)) = (&held, &self.spill) {
            let mut draft = self.spares.pop().unwrap_or_default();
            spill.read_page(*key, &mut self.bytes)?;
            draft.page_mut().decode(&self.bytes).map_err(StoreError::backend)?;
            spill.remove_page(*key)?;
            *held = Some(draft);
        }
        if let Some(draft) = held {
            let chunks = world.chunk_count();
            world.replace_chunk(*key, draft).map_err(Into::into)?;
            self.before.created.extend((world.chunk_count() > chunks).then_some(*key));
        }
        // A sparse world's pages take over the unused budget as they go in.
        let keep = self.spares.len() < self.scratch_pages.unwrap_or(usize::MAX);
        self.spares.extend(held.take().filter(|_| keep));
        self.applied += 1;
        Ok(())
    }
}
