//! Running a rule over one chunk.
//!
//! Each field is copied to a local array in which the six neighbours of every slot lie at fixed
//! distances from it. The rule is then inlined into a flat loop, compiled once for each set of
//! vector instructions. The compiler may read a local array whatever branch the rule takes, so it
//! can vectorise the loop, and it drops the copies that the rule does not read.

use fearless_simd::{Level, dispatch};
use hex_core::__private::{FieldJob, PART_CELLS};
use hex_core::{Axial, CHUNK_CELLS, CHUNK_SIDE, Direction, Field, Schema, Span};
use hex_store::engine::{NextPage, SharedPage};

use super::empty_space;
use super::neighbourhood::{Neighbourhood, RING_SIDE};
use super::prefetch::Ahead;
use crate::{Context, Neighbour, Simulation};

const LAST: usize = CHUNK_SIDE - 1;

/// A *spread* holds three tables of rows of 32. The first is rows -1 to 32. The second is rows -1
/// to 31 from column 1 on, and the third rows 0 to 32 from column -1 on.
///
/// ```text
/// table at   slot 0 is at   gives the neighbours
/// 0          32             west (32 before) and east (32 after)
/// HIGH       HIGH + 32      south-west (32 before) and south-east (there)
/// LOW        LOW            north-west (there) and north-east (32 after)
/// ```
type Spread<V> = [V; SPREAD_LEN];

const HIGH: usize = CHUNK_CELLS + 2 * CHUNK_SIDE;
const LOW: usize = HIGH + CHUNK_CELLS + CHUNK_SIDE;
const SPREAD_LEN: usize = LOW + CHUNK_CELLS + CHUNK_SIDE;

/// Where in a spread the neighbours of slot 0 are, in the order of [`Direction::ALL`].
const NEIGHBOURS: [usize; 6] = [2 * CHUNK_SIDE, HIGH + CHUNK_SIDE, HIGH, 0, LOW, LOW + CHUNK_SIDE];

/// A method is compiled along with its `Self` type. So in a trait, the kernel can inline a rule
/// that is not marked `#[inline]`.
pub(super) trait StepChunk<S: Schema> {
    /// Gives `next` the fields of the chunk that the step changes.
    fn step_chunk(
        &self,
        level: Level,
        tick: u64,
        cells: &Neighbourhood<'_, S>,
        ahead: Option<&Ahead<'_, S>>,
        next: &mut NextPage<S>,
    );

    /// Runs [`empty_space::stays_empty`].
    fn leaves_empty(&self, tick: u64, cells: &Neighbourhood<'_, S>) -> bool;
}

impl<S: Schema, Rule: Simulation<State = S>> StepChunk<S> for Rule {
    #[inline(never)]
    fn step_chunk(
        &self,
        level: Level,
        tick: u64,
        cells: &Neighbourhood<'_, S>,
        ahead: Option<&Ahead<'_, S>>,
        next: &mut NextPage<S>,
    ) {
        dispatch!(level, _ => next.run(Kernel { rule: self, tick, cells, ahead }));
    }

    #[inline(never)]
    fn leaves_empty(&self, tick: u64, cells: &Neighbourhood<'_, S>) -> bool {
        empty_space::stays_empty(self, tick, cells)
    }
}

struct Kernel<'a, Rule, S: Schema> {
    rule: &'a Rule,
    tick: u64,
    cells: &'a Neighbourhood<'a, S>,
    ahead: Option<&'a Ahead<'a, S>>,
}

impl<Rule: Simulation<State = S>, S: Schema> FieldJob<S, SPREAD_LEN> for Kernel<'_, Rule, S> {
    #[inline(always)]
    fn fill<F: Field<Schema = S>>(&self, spread: &mut Spread<F::Value>) {
        let field = SharedPage::span::<F>;
        let (middle, [e, se, sw, w, nw, ne]) = (field(self.cells.middle), self.cells.around);
        let (se, nw) = (field(se), field(nw));
        let (above, below) = (&field(w)[LAST * CHUNK_SIDE..], &field(e)[..CHUNK_SIDE]);
        let mut put = |at: usize, run: &[F::Value]| spread[at..at + run.len()].copy_from_slice(run);
        put(0, above);
        put(CHUNK_SIDE, middle);
        put(CHUNK_SIDE + CHUNK_CELLS, below);
        put(HIGH, &above[1..]);
        put(HIGH + CHUNK_SIDE, &middle[1..]);
        put(LOW + 1, &middle[..CHUNK_CELLS - 1]);
        put(LOW + CHUNK_CELLS + 1, &below[..LAST]);
        spread[HIGH + LAST] = field(sw)[LAST * CHUNK_SIDE];
        spread[LOW + CHUNK_CELLS] = field(ne)[LAST];
        for row in 0..CHUNK_SIDE {
            let start = row * CHUNK_SIDE;
            spread[HIGH + CHUNK_SIDE + start + LAST] = se[start];
            spread[LOW + start] = nw[start + LAST];
        }
    }

    #[inline(always)]
    fn old<F: Field<Schema = S>>(&self) -> &Span<F> {
        self.cells.middle.span::<F>()
    }

    #[inline(always)]
    fn run<T>(
        &self,
        own: impl Fn(usize) -> S,
        spread: impl Fn(usize) -> S,
        results: (&mut T, impl FnMut(&mut T, usize, usize, S, S), impl FnMut(&T, usize)),
    ) {
        step_slots(self, own, spread, results);
    }
}

#[inline(always)]
fn step_slots<S: Schema, T>(
    &Kernel { rule, tick, cells, ahead }: &Kernel<'_, impl Simulation<State = S>, S>,
    own: impl Fn(usize) -> S,
    states: impl Fn(usize) -> S,
    (part, mut put, mut end_part): (
        &mut T,
        impl FnMut(&mut T, usize, usize, S, S),
        impl FnMut(&T, usize),
    ),
) {
    let Neighbourhood { key, marks, .. } = *cells;
    let (mut frozen, mut laps_q, mut laps_r) =
        ([false; SPREAD_LEN], [0; SPREAD_LEN], [0; SPREAD_LEN]);
    spread_ring(&marks.frozen, &mut frozen);
    spread_ring(&marks.laps[0], &mut laps_q);
    spread_ring(&marks.laps[1], &mut laps_r);
    let (seed, origin) = (rule.seed(), key.origin());
    // A macro, because a closure would be too large for the compiler to inline.
    macro_rules! next_state {
        ($slot:ident, $cell:ident, $($direction:literal)+) => {{
            let (row, column) = (($slot / CHUNK_SIDE) as i32, ($slot % CHUNK_SIDE) as i32);
            let position = Axial { q: origin.q + row, r: origin.r + column };
            let neighbours = [$({
                let (at, step) = (NEIGHBOURS[$direction] + $slot, const { Direction::ALL[$direction].offset() });
                // This wraps only beyond the coordinate range, where a neighbour is frozen and
                // needs just an id.
                let position = Axial {
                    q: position.q.wrapping_add(step.q + laps_q[at]),
                    r: position.r.wrapping_add(step.r + laps_r[at]),
                };
                Neighbour::on_plane(states(at), position, Direction::ALL[$direction], frozen[at])
            }),+];
            rule.next($cell, &neighbours, &Context::on_plane(seed, tick, position))
        }};
    }
    // The compiler inlines twice as much into a loop within a loop, so keep this one a loop.
    for index in 0..std::hint::black_box(CHUNK_CELLS / PART_CELLS) {
        let first = index * PART_CELLS % CHUNK_CELLS;
        if let Some(ahead) = ahead {
            ahead.fetch(first);
        }
        if let Some(stepped) = &marks.stepped {
            for offset in 0..PART_CELLS {
                let (slot, cell) = (first + offset, own(first + offset));
                let new = if stepped[slot] { next_state!(slot, cell, 0 1 2 3 4 5) } else { cell };
                put(part, first, offset, cell, new);
            }
        } else {
            for offset in 0..PART_CELLS {
                let (slot, cell) = (first + offset, own(first + offset));
                put(part, first, offset, cell, next_state!(slot, cell, 0 1 2 3 4 5));
            }
        }
        end_part(part, first);
    }
}

/// Spreads out the values of a chunk and the ring around it.
#[inline(always)]
fn spread_ring<V: Copy>(ring: &[[V; RING_SIDE]; RING_SIDE], spread: &mut Spread<V>) {
    for (start, rows, column) in
        [(0, 0..RING_SIDE, 1), (HIGH, 0..RING_SIDE - 1, 2), (LOW, 1..RING_SIDE, 0)]
    {
        for (row, out) in ring[rows].iter().zip(spread[start..].as_chunks_mut::<CHUNK_SIDE>().0) {
            out.copy_from_slice(&row[column..column + CHUNK_SIDE]);
        }
    }
}
