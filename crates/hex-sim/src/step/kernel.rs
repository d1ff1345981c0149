//! Running a rule over one chunk.
//!
//! The rule is inlined into a loop over a row, compiled once for each set of vector instructions.
//! Whatever the rule does not read of its neighbours and context is then never computed, and the
//! rest is loads at fixed offsets, which the compiler vectorises.

use fearless_simd::{Level, dispatch};
use hex_core::{Axial, CHUNK_SIDE, ChunkKey, Direction, Page, Planes, Schema, set_bits};
use hex_store::Draft;

use super::neighbourhood::{Neighbourhood, place};
use crate::{Context, Neighbour, Simulation};

/// Writes the chunk's next cells to `draft`, and returns whether any differs.
pub(super) fn step_chunk<S: Schema>(
    level: Level,
    rule: &impl Simulation<State = S>,
    tick: u64,
    key: ChunkKey,
    block: &Neighbourhood<S>,
    draft: &mut Draft<S>,
) -> bool {
    let changed =
        dispatch!(level, _ => step_rows(rule, tick, key.origin(), block, draft.page_mut()));
    if changed {
        draft.seal();
    }
    changed
}

#[inline(always)]
fn step_rows<S: Schema>(
    rule: &impl Simulation<State = S>,
    tick: u64,
    origin: Axial,
    block: &Neighbourhood<S>,
    page: &mut Page<S>,
) -> bool {
    let (seed, mut changed) = (rule.seed(), false);
    for row in 0..CHUNK_SIDE {
        let mut cells = <S::Planes<CHUNK_SIDE>>::EMPTY;
        let inside = block.inside.rows[row];
        if inside == u32::MAX {
            for column in 0..CHUNK_SIDE {
                cells.set(column, next(rule, (seed, tick, origin), block, row, column));
            }
        } else {
            for column in set_bits(inside).map(|column| column % CHUNK_SIDE) {
                cells.set(column, next(rule, (seed, tick, origin), block, row, column));
            }
        }
        S::copy_run::<CHUNK_SIDE, _>(&cells, 0, page, row * CHUNK_SIDE, CHUNK_SIDE);
        if !changed {
            let differs =
                |j: usize| !cells.get(j).is_same(&block.cells.get(place(row as i32, j as i32)));
            changed = set_bits(inside).any(|column| differs(column % CHUNK_SIDE));
        }
    }
    changed
}

#[inline(always)]
fn next<S: Schema>(
    rule: &impl Simulation<State = S>,
    (seed, tick, origin): (u64, u64, Axial),
    block: &Neighbourhood<S>,
    row: usize,
    column: usize,
) -> S {
    let (row, column) = (row as i32, column as i32);
    let neighbours = [
        neighbour(block, origin, row, column, Direction::East),
        neighbour(block, origin, row, column, Direction::SouthEast),
        neighbour(block, origin, row, column, Direction::SouthWest),
        neighbour(block, origin, row, column, Direction::West),
        neighbour(block, origin, row, column, Direction::NorthWest),
        neighbour(block, origin, row, column, Direction::NorthEast),
    ];
    let context = Context::on_plane(seed, tick, moved(origin, row, column));
    rule.next(block.cells.get(place(row, column)), &neighbours, &context)
}

#[inline(always)]
fn neighbour<S: Schema>(
    block: &Neighbourhood<S>,
    origin: Axial,
    row: i32,
    column: i32,
    direction: Direction,
) -> Neighbour<S> {
    let (row, column) = (row + direction.offset().q, column + direction.offset().r);
    let place = place(row, column);
    let laps = i32::from(block.laps[place]);
    let lapped =
        moved(origin, laps.wrapping_mul(block.period.q), laps.wrapping_mul(block.period.r));
    Neighbour::on_plane(
        block.cells.get(place),
        moved(lapped, row, column),
        direction,
        block.frozen[place],
    )
}

/// This wraps only for a neighbour beyond the coordinate range, which is frozen and needs just an id.
#[inline(always)]
fn moved(from: Axial, q: i32, r: i32) -> Axial {
    Axial::new(from.q.wrapping_add(q), from.r.wrapping_add(r))
}
