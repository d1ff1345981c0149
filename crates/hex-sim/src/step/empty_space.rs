//! The law of a world with no edge: an empty cell among empty neighbours stays empty.
//!
//! Chunks that do not exist cannot be stepped there. Holding the cells of the other chunks to the
//! same law keeps the result from depending on which chunks happen to exist.

use fearless_simd::Level;
use hex_core::{Axial, Bitboard, ChunkKey, Direction, Schema};
use hex_store::engine::{Engine, NextPage};
use hex_store::{HexWorld, Residency, StoreError};

use super::kernel::StepChunk;
use super::neighbourhood::{Marks, Neighbourhood};
use crate::{Context, Neighbour, Simulation};

/// Whether a rule plainly breaks the law, so that the user is better told than obeyed. It is tried
/// on empty cells at one fixed place and tick, and so gets the same answer on every step.
pub(super) fn is_filled_by<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &impl Simulation<State = S>,
) -> Result<bool, StoreError> {
    let (mut batch, middle) = (world.batch(&[])?, world.blank_page());
    let (key, marks, mut next) = (ChunkKey::default(), &Marks::NONE, batch.next_page(world));
    let nothing = Neighbourhood {
        key,
        middle,
        around: [middle; 6],
        marks,
        is_worlds_own: false,
        has_cells_across: false,
    };
    rule.step_chunk(world.simd_level(), 0, &nothing, None, &mut next);
    let fills = !next.changed().is_empty();
    batch.recycle(next);
    // Handing the batch back keeps its spare pages for the step.
    world.apply(batch, world.tick());
    Ok(fills)
}

/// Whether an absent chunk is sure to stay empty, which spares stepping the whole of it.
///
/// By the law, only a cell that touches something in another chunk can change, so only those are
/// tried. For a rule that leaves empty cells alone, the compiler reduces all this to `true`.
#[inline(always)]
pub(super) fn stays_empty<S: Schema>(
    rule: &impl Simulation<State = S>,
    tick: u64,
    cells: &Neighbourhood<'_, S>,
) -> bool {
    for (side, &(first, along, len)) in BORDERS.iter().enumerate() {
        let (page, step) = (cells.around[side], Direction::ALL[side].offset());
        if std::ptr::eq(page, cells.middle) {
            continue;
        }
        let place = |i: i32| Axial { q: first[0] + i * along[0], r: first[1] + i * along[1] };
        let mut facing = 0_u32;
        for i in 0..len {
            let slot = Axial { q: place(i).q + step.q, r: place(i).r + step.r }.slot();
            facing |= u32::from(!page.get(slot).is_same(&S::EMPTY)) << i;
        }
        if facing == 0 {
            continue;
        }
        // A cell across the border touches the one that faces it, and one beside that.
        let touched = facing | facing << 1 | facing >> 1;
        for i in 0..len {
            if touched >> i & 1 != 0 && is_born(rule, tick, cells, place(i)) {
                return false;
            }
        }
    }
    true
}

/// Whether the rule makes something of the empty cell in row `q` and column `r` of a chunk.
#[inline(always)]
fn is_born<S: Schema>(
    rule: &impl Simulation<State = S>,
    tick: u64,
    cells: &Neighbourhood<'_, S>,
    Axial { q, r }: Axial,
) -> bool {
    let origin = cells.key.origin();
    // A macro, so that each direction is a constant and no loop stands in the compiler's way.
    macro_rules! neighbours {
        ($($direction:literal)+) => {[$({
            let step = const { Direction::ALL[$direction].offset() };
            let (q, r, way) = (q + step.q, r + step.r, Direction::ALL[$direction]);
            let position = Axial { q: origin.q.wrapping_add(q), r: origin.r.wrapping_add(r) };
            Neighbour::on_plane(cells.get(q, r), position, way, cells.marks.is_frozen(q, r))
        }),+]};
    }
    let context = Context::on_plane(rule.seed(), tick, Axial { q: origin.q + q, r: origin.r + r });
    !rule.next(S::EMPTY, &neighbours!(0 1 2 3 4 5), &context).is_same(&S::EMPTY)
}

/// The cells of a chunk that touch the chunk in each of [`Direction::ALL`]: the row and column of
/// the first, the step to the next, and their number.
const BORDERS: [([i32; 2], [i32; 2], i32); 6] = [
    ([31, 0], [0, 1], 32),
    ([0, 31], [1, 0], 32),
    ([0, 31], [0, 0], 1),
    ([0, 0], [0, 1], 32),
    ([0, 0], [1, 0], 32),
    ([31, 0], [0, 0], 1),
];

/// Empties the cells of `next` that the rule made something of against the law.
#[inline]
pub(super) fn keep_empty<S: Schema>(
    cells: &Neighbourhood<'_, S>,
    next: &mut NextPage<S>,
    level: Level,
) {
    // Looking only at the changed fields, and only within the chunk, clears nearly every cell.
    let known = cells.middle.not_zero(next.changed(), level);
    let lonely = fearless_simd::dispatch!(level, _ => !known.grown());
    if lonely.is_empty() {
        return;
    }
    let mut unlawful = Bitboard::EMPTY;
    for slot in (lonely & next.not_zero(level)).slots() {
        let at = ChunkKey::default().position(slot);
        let is_empty = |at: Axial| cells.get(at.q, at.r).is_same(&S::EMPTY);
        unlawful.set(slot, is_empty(at) && at.neighbours().all(is_empty));
    }
    if !unlawful.is_empty() {
        next.empty_cells(cells.middle, &unlawful);
    }
}

#[cfg(test)]
mod tests {
    use hex_core::{Axial, Cell, Direction, Region};

    use crate::{Context, Neighbour, Simulation, step_simulation};

    /// Every cell takes the state of one neighbour.
    struct Pull(Direction);

    impl Simulation for Pull {
        type State = Cell;

        fn next(&self, _: Cell, neighbours: &[Neighbour<Cell>], _: &Context) -> Cell {
            neighbours[self.0.index()].state
        }
    }

    #[test]
    fn a_lone_cell_crosses_every_border_into_an_absent_chunk() {
        let cell = Cell { color: 1, height: 2, age: 3 };
        let is_on_border = |at: &Axial| at.q % 31 == 0 || at.r % 31 == 0;
        for at in Region::new((0, 0), (31, 31)).positions().filter(is_on_border) {
            for way in Direction::ALL {
                let mut world = hex_store::world_empty();
                world.set_cell(at, cell);
                step_simulation(&mut world, &Pull(way)).unwrap();
                let moved = Axial::new(at.q - way.offset().q, at.r - way.offset().r);
                let cells: Vec<_> = world.filled_cells().map(|Ok(cell)| cell).collect();
                assert_eq!(cells, [(moved, cell)], "from {at:?}, pulling {way:?}");
            }
        }
    }
}
