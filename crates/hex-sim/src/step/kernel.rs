//! Running a rule over the rows of a chunk.
//!
//! Each field is copied to a local array with the [`ring`] around it, in which the six
//! neighbours of every cell lie at fixed distances. The rule is then inlined into a loop over a row,
//! compiled once for each set of vector instructions. The compiler vectorises that loop, and drops
//! the copies that the rule does not read and the results that it only passes through.

use std::hint::black_box;

use fearless_simd::{Level, Simd, dispatch};
use hex_core::__private::{FieldJob, Locals};
use hex_core::{Axial, Bitboard, CHUNK_SIDE, Direction, FieldSet, Schema};
use hex_store::engine::NextPage;

use super::neighbourhood::Neighbourhood;
use super::prefetch::Ahead;
use super::ring::{self, RING_LEN};
use super::rows::{CopyIn, CopyOut, EndRow, spanning};
use super::staging::Ending;
use super::{Step, empty_space};
use crate::{Context, Neighbour, Simulation, Steady};

/// A rule, compiled into the loop that steps chunks. The rest of a step sees only `dyn Kernel`, so
/// it is compiled once and not for each rule.
///
/// The compiler puts a method in the same codegen unit as its `Self` type. With the loop in a
/// method of the rule, it can inline a `next` that is not marked `#[inline]`.
pub(crate) trait Kernel<S: Schema>: Sync {
    /// Steps every chunk of a queue, and returns what the rule did in the last.
    fn run(&self, level: Level, step: Step<'_, S>, queue: &mut dyn Queue<S>) -> Stepped;

    /// The rule's [`Simulation::steady`].
    fn as_steady(&self) -> Option<Steady>;
}

/// Chunks to step, one after another.
pub(crate) trait Queue<S: Schema> {
    fn next(&mut self) -> Option<Task<'_, S>>;
}

/// Some cells of a chunk to step.
pub(crate) struct Task<'a, S: Schema> {
    pub(super) cells: Neighbourhood<'a, S>,
    /// A bit for each row to step.
    pub(super) rows: u32,
    /// The cells to step in those rows, unless that is all of them.
    pub(super) columns: Option<&'a Bitboard>,
    /// The pages to prefetch meanwhile.
    pub(super) ahead: Option<Ahead<'a, S>>,
    /// The page for the results. It gets all 1024 values of each field that changes.
    pub(super) next: &'a mut NextPage<S>,
    /// What to do once the rule has run. It is `None` for the extra runs that [`empty_space`]
    /// makes.
    pub(super) ending: Option<Ending<'a, S>>,
}

impl<S: Schema> Queue<S> for Option<Task<'_, S>> {
    fn next(&mut self) -> Option<Task<'_, S>> {
        self.take()
    }
}

/// What a rule did in one chunk.
pub(crate) struct Stepped {
    /// The fields that changed.
    pub(super) fields: FieldSet,
    /// The cells that changed.
    pub(super) changed: Bitboard,
    pub(super) events: [u64; Context::EVENT_KINDS],
    /// A bit for each row in which the rule counted an event.
    pub(super) eventful_rows: u32,
}

impl Stepped {
    const NOTHING: Self =
        Self { fields: FieldSet::NONE, changed: Bitboard::EMPTY, events: [0; _], eventful_rows: 0 };
}

impl<S: Schema, Rule: Simulation<State = S>> Kernel<S> for Rule {
    #[inline(never)]
    fn run(&self, level: Level, step: Step<'_, S>, queue: &mut dyn Queue<S>) -> Stepped {
        let (seed, tick, mut last) = (self.seed() ^ step.salt, step.tick, Stepped::NOTHING);
        let errand = &mut Errand { seed, tick, queue, stepped: &mut last };
        dispatch!(level, simd => run_in_lanes(simd, self, errand));
        last
    }

    fn as_steady(&self) -> Option<Steady> {
        self.steady()
    }
}

/// All that the loop needs besides the rule.
struct Errand<'a, 'q, S: Schema> {
    seed: u64,
    tick: u64,
    queue: &'a mut (dyn Queue<S> + 'q),
    stepped: &'a mut Stepped,
}

/// Runs the loop with one set of vector instructions.
///
/// The closure must hold just these two references, so that they are passed as plain arguments. Only
/// then does the compiler know that the rule's parameters can be read at any time. Otherwise a
/// parameter that the rule reads in a branch keeps the loop to one cell at a time.
#[inline(never)]
fn run_in_lanes<Rule: Simulation<State = S>, S: Schema>(
    simd: impl Simd,
    rule: &Rule,
    errand: &mut Errand<'_, '_, S>,
) {
    simd.vectorize(
        #[inline(always)]
        move || S::run_field_job(Job { simd, rule, errand }),
    );
}

/// The loop over the chunks of a queue, which the schema lends a local array for each field.
struct Job<'a, 'e, 'q, V, Rule, S: Schema> {
    simd: V,
    rule: &'a Rule,
    errand: &'a mut Errand<'e, 'q, S>,
}

impl<V: Simd, Rule: Simulation<State = S>, S: Schema> FieldJob<S, RING_LEN>
    for Job<'_, '_, '_, V, Rule, S>
{
    #[inline(always)]
    fn run(self, locals: &mut impl Locals<S, RING_LEN>) {
        let Self { simd, rule, errand } = self;
        let (seed, tick) = (errand.seed, errand.tick);
        let (queue, stepped) = (&mut *errand.queue, &mut *errand.stepped);
        let mut fence = [0; CHUNK_SIDE];
        while let Some(mut task) = queue.next() {
            *stepped = Stepped::NOTHING;
            if task.is_in_empty_space() && empty_space::stays_empty(rule, seed, tick, &task.cells) {
                continue;
            }
            let Task { cells, rows, columns, ahead, .. } = &task;
            let (cells, rows, columns, ahead) = (*cells, *rows, *columns, *ahead);
            locals.visit(CopyIn { cells: &cells, rows });
            for row in spanning(rows).map(|row| row % CHUNK_SIDE) {
                let mut run =
                    Row { rule, seed, tick, cells: &cells, row, ahead, fence: &mut fence };
                match columns.map_or(u32::MAX, |columns| columns.rows[row]) {
                    u32::MAX => run.step::<false>(locals, u32::MAX, stepped),
                    columns => run.step::<true>(locals, columns, stepped),
                }
            }
            locals.visit(CopyOut { simd, rows, old: cells.middle, next: &mut *task.next, stepped });
            task.finish(stepped);
        }
        // Reading the fence keeps the compiler from dropping the writes to it. See `Row::fence`.
        black_box(fence[black_box(0) % CHUNK_SIDE]);
    }
}

/// Repeats a statement for each kind of event. In a loop, the counts would not stay in registers.
macro_rules! each_kind {
    ($kind:ident => $body:expr) => { each_kind!($kind => $body; 0 1 2 3 4 5 6 7) };
    ($kind:ident => $body:expr; $($number:literal)+) => {$({
        let $kind: usize = $number;
        $body;
    })+};
}

/// The step of one row.
struct Row<'a, Rule, S: Schema> {
    rule: &'a Rule,
    seed: u64,
    tick: u64,
    cells: &'a Neighbourhood<'a, S>,
    row: usize,
    ahead: Option<Ahead<'a, S>>,
    /// A dummy array, written between reading a cell's neighbours and running the rule. Without
    /// that write, the compiler moves each read into the branch of the rule that needs it, and then
    /// cannot vectorise the loop.
    fence: &'a mut [u8; CHUNK_SIDE],
}

impl<Rule: Simulation<State = S>, S: Schema> Row<'_, Rule, S> {
    /// Steps all cells of the row or, if `SOME`, those in `columns`.
    #[inline(always)]
    fn step<const SOME: bool>(
        &mut self,
        locals: &mut impl Locals<S, RING_LEN>,
        columns: u32,
        stepped: &mut Stepped,
    ) {
        let (Neighbourhood { key, middle, marks, .. }, row) = (*self.cells, self.row % CHUNK_SIDE);
        let mut tally = [const { Count { low: 0, high: 0 } }; Context::EVENT_KINDS];
        for column in 0..CHUNK_SIDE {
            let position =
                Axial { q: key.origin().q + row as i32, r: key.origin().r + column as i32 };
            // A macro, so that each direction is a constant and no loop stands in the compiler's way.
            macro_rules! neighbours {
                ($($direction:literal)+) => {[$({
                    let step = const { Direction::ALL[$direction].offset() };
                    let at = (row * ring::STRIDE + column) + ring::index(step.q, step.r);
                    // This wraps only beyond the coordinate range, where a neighbour is frozen and
                    // needs just an id.
                    let position = Axial {
                        q: position.q.wrapping_add(step.q + marks.laps[0][at]),
                        r: position.r.wrapping_add(step.r + marks.laps[1][at]),
                    };
                    Neighbour::on_plane(locals.get(at), position, Direction::ALL[$direction], marks.frozen[at])
                }),+]};
            }
            let (old, neighbours) =
                (middle.get(row * CHUNK_SIDE + column), neighbours!(0 1 2 3 4 5));
            self.fence[column] = column as u8;
            let context = Context::on_plane(self.seed, self.tick, position);
            let is_stepped = !SOME || columns & 1 << column != 0;
            let new = if is_stepped { self.rule.next(old, &neighbours, &context) } else { old };
            locals.put(row * CHUNK_SIDE + column, old, new);
            let events = context.events();
            each_kind!(kind => tally[kind].add(events[kind]));
        }
        locals.visit(EndRow { row, ahead: self.ahead });
        each_kind!(kind => {
            stepped.events[kind] = stepped.events[kind].wrapping_add(tally[kind].sum());
            stepped.eventful_rows |= u32::from(tally[kind].sum() != 0) << row;
        });
    }
}

/// The sum of the events of one kind in one row.
///
/// Each cell's count is split into its three lowest bits and the rest. The low parts of 32 cells
/// sum to at most 224, which fits a byte, so they take the narrowest vector lanes. Most rules count
/// 0 or 1, and the compiler then sees that the high parts are 0 and drops them.
struct Count {
    low: u8,
    high: u64,
}

impl Count {
    #[inline(always)]
    fn add(&mut self, count: u64) {
        self.low = self.low.wrapping_add(count as u8 & 7);
        self.high = self.high.wrapping_add(count & !7);
    }

    #[inline(always)]
    fn sum(&self) -> u64 {
        self.high.wrapping_add(self.low.into())
    }
}
