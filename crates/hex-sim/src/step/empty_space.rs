//! The law of a world with no edge: an empty cell among empty neighbours stays empty.
//!
//! Chunks that do not exist cannot be stepped there. Holding the cells of the other chunks to the
//! same law keeps the result from depending on which chunks happen to exist.

use fearless_simd::{Level, dispatch};
use hex_core::{Axial, Bitboard, ChunkKey, Direction, FieldSet, Schema};
use hex_store::engine::{Engine, NextPage};
use hex_store::{HexWorld, Residency, StoreError};

use super::Step;
use super::kernel::{Stepped, Task};
use super::neighbourhood::{Marks, Neighbourhood};
use crate::{Context, Neighbour, Simulation};

/// Whether a rule plainly breaks the law, in which case an error serves the user better than
/// ignoring what the rule says. The rule is tried on an empty chunk (0, 0) at tick 0, so the answer
/// is the same on every step.
pub(super) fn is_filled_by<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    step: Step<'_, S>,
) -> Result<bool, StoreError> {
    let (mut batch, middle) = (world.batch(&[])?, world.blank_page());
    let (key, marks, mut next) = (ChunkKey::default(), &Marks::NONE, batch.next_page(world));
    let cells = Neighbourhood {
        key,
        middle,
        around: [middle; 6],
        marks,
        is_worlds_own: false,
        has_cells_across: false,
    };
    let task =
        Task { cells, rows: u32::MAX, columns: None, ahead: None, next: &mut next, ending: None };
    let stepped = step.rule.run(world.simd_level(), Step { tick: 0, ..step }, &mut Some(task));
    batch.recycle(next);
    // Handing the batch back keeps its spare pages for the step.
    world.apply(batch, world.tick());
    Ok(!stepped.fields.is_empty())
}

/// Whether an absent chunk is sure to stay empty, which spares stepping the whole of it.
///
/// By the law, only a cell that touches something in another chunk can change, so only those are
/// tried. For a rule that leaves empty cells alone, the compiler reduces all this to `true`.
#[inline(always)]
pub(super) fn stays_empty<S: Schema>(
    rule: &impl Simulation<State = S>,
    seed: u64,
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
        // Each cell across the border touches two on this side: the one that it faces, and the next
        // on one side or the other.
        let touched = facing | facing << 1 | facing >> 1;
        for i in 0..len {
            if touched >> i & 1 != 0 && is_born(rule, seed, tick, cells, place(i)) {
                return false;
            }
        }
    }
    true
}

/// Whether the rule makes something of the empty cell in row `q` and column `r` of a chunk, or
/// counts an event there.
#[inline(always)]
fn is_born<S: Schema>(
    rule: &impl Simulation<State = S>,
    seed: u64,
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
    let context = Context::on_plane(seed, tick, Axial { q: origin.q + q, r: origin.r + r });
    let new = rule.next(S::EMPTY, &neighbours!(0 1 2 3 4 5), &context);
    let [a, b, c, d, e, f, g, h] = context.events();
    !new.is_same(&S::EMPTY) || a | b | c | d | e | f | g | h != 0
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

/// The cells of a chunk that have a neighbour in another.
const RIM: Bitboard = {
    let mut rows = [1 << 31 | 1; _];
    (rows[0], rows[31]) = (u32::MAX, u32::MAX);
    Bitboard { rows }
};

/// Enforces the law in a chunk that has been stepped. If the rule changed an empty cell among empty
/// neighbours, or counted an event there, the `rows` are stepped again without those cells.
/// `filled` are the cells known to have been filled before the step.
#[inline(never)]
pub(super) fn keep_law<S: Schema>(
    step: Step<'_, S>,
    level: Level,
    (cells, rows, filled): (&Neighbourhood<'_, S>, u32, &Bitboard),
    next: &mut NextPage<S>,
    stepped: &mut Stepped,
) {
    let is_eventful = |row: usize| stepped.eventful_rows >> row & 1 != 0;
    // A suspect is a cell where something happened. It is cleared if it or a neighbour was not
    // empty. The cheap tests come first, and clear nearly all: the filled cells, then the fields
    // that changed, then the other fields, and last the cells in other chunks.
    let mut suspects = dispatch!(level, _ => {
        let active = |row| if is_eventful(row) { u32::MAX } else { stepped.changed.rows[row] };
        Bitboard { rows: std::array::from_fn(active) } & !filled.grown()
    });
    for fields in [stepped.fields, FieldSet::ALL.without(stepped.fields)] {
        if suspects.is_empty() {
            return;
        }
        let known = cells.middle.not_zero(fields, level);
        suspects = dispatch!(level, _ => suspects & !known.grown());
    }
    for slot in (suspects & RIM).slots() {
        let mut around = ChunkKey::default().position(slot).neighbours();
        suspects.set(slot, around.all(|at| cells.get(at.q, at.r).is_same(&S::EMPTY)));
    }
    if !suspects.is_empty() {
        let lawful = cells.marks.inside.unwrap_or(Bitboard::FULL) & !suspects;
        let task =
            Task { cells: *cells, rows, columns: Some(&lawful), ahead: None, next, ending: None };
        *stepped = step.rule.run(level, step, &mut Some(task));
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
