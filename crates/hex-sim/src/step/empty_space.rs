//! The law of a world with no edge: an empty cell among empty neighbours stays empty.
//!
//! Chunks that do not exist cannot be stepped there. Holding the cells of the other chunks to the
//! same law keeps the result from depending on which chunks happen to exist.

use fearless_simd::Level;
use hex_core::{Axial, Bitboard, ChunkKey, Direction, InChunk, Schema};
use hex_store::engine::{Engine, NextPage};
use hex_store::{HexWorld, Residency, StoreError};

use super::kernel::StepChunk;
use super::neighbourhood::{Marks, Neighbourhood};
use crate::Simulation;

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
    rule.step_chunk(world.simd_level(), 0, &nothing, &mut next);
    let fills = !next.changed().is_empty();
    batch.recycle(next);
    // Handing the batch back keeps its spare pages for the step.
    world.apply(batch, world.tick());
    Ok(fills)
}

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
        let is_empty = |at: Axial| {
            let mut ways = Direction::ALL.into_iter().zip(cells.around);
            let beside =
                ways.find(|(way, _)| ChunkKey::default().neighbour(*way) == Some(at.chunk_key()));
            beside.map_or(cells.middle, |(_, page)| page).get(at.slot()).is_same(&S::EMPTY)
        };
        unlawful.set(slot, is_empty(at) && at.neighbours().all(is_empty));
    }
    if !unlawful.is_empty() {
        next.empty_cells(cells.middle, &unlawful);
    }
}
