//! The cells through which a sweep enters a chunk, in lines of 32.
//!
//! ```text
//!          FIRST_ROW
//!         +---------+
//!  FIRST_ |    :    | LAST_      Every chunk has a gate on each side. The cells on a
//!  COLUMN |   :     | COLUMN     seam (:) can lie anywhere in it, and make further gates.
//!         +---------+
//!          LAST_ROW
//! ```

use fearless_simd::prelude::*;
use fearless_simd::u16x32;
use hex_core::{Bitboard, CHUNK_SIDE, Crossing};

use super::plane::{FAR, NONE, Row, load};
use crate::search::row_bits;

pub(super) const FIRST_ROW: usize = 0;
pub(super) const LAST_ROW: usize = 1;
pub(super) const FIRST_COLUMN: usize = 2;
pub(super) const LAST_COLUMN: usize = 3;

/// The slots of the cells of the four gates that every chunk has.
pub(crate) static SIDES: [Row; 4] = {
    let (mut sides, mut lane) = ([[0; CHUNK_SIDE]; 4], 0);
    let side = CHUNK_SIDE as u16;
    while lane < side {
        sides[FIRST_ROW][lane as usize] = lane;
        sides[LAST_ROW][lane as usize] = (side - 1) * side + lane;
        sides[FIRST_COLUMN][lane as usize] = lane * side;
        sides[LAST_COLUMN][lane as usize] = lane * side + side - 1;
        lane += 1;
    }
    sides
};

/// The slots of the cells of a chunk's further gates, given the steps across its seams. They
/// ascend, and the last is repeated to fill its gate.
pub(crate) fn gate_cells(crossings: &[Crossing]) -> impl Iterator<Item = Row> + use<> {
    let mut cells = Bitboard::EMPTY;
    crossings.iter().for_each(|step| cells.set(step.from.slot(), true));
    let mut slots = cells.slots();
    std::iter::from_fn(move || {
        let mut row = [slots.next()? as u16; CHUNK_SIDE];
        for lane in 1..CHUNK_SIDE {
            row[lane] = slots.next().map_or(row[lane - 1], |slot| slot as u16);
        }
        Some(row)
    })
}

/// What a sweep keeps for up to 32 cells that touch other chunks.
#[repr(C, align(64))]
pub(super) struct Gate {
    /// For each cell, the best offer so far: the least known label of a neighbour. Only a lower
    /// offer is accepted, so 0 makes a lane refuse them all.
    pub(super) least: Row,
    /// What it costs to enter each cell, once the chunk is read.
    pub(super) costs: Row,
    /// For each cell, a lower bound on the cost of entering it and going on to a goal. It is stored
    /// less `least_bound`, so that it fits 16 bits.
    pub(super) bounds: Row,
    /// The least of the cells' bounds. It is worked out when the gate first accepts an offer in a
    /// sweep that has goals.
    pub(super) least_bound: Option<u32>,
    /// The lanes that have accepted an offer since the last visit.
    pub(super) fresh: u32,
}

impl Gate {
    #[inline]
    pub(super) fn new(least: Row) -> Self {
        let (costs, bounds) = ([NONE; CHUNK_SIDE], [0; CHUNK_SIDE]);
        Self { least, costs, bounds, least_bound: None, fresh: 0 }
    }

    /// Marks every offer that the gate holds as new, so that the next visit takes them again.
    /// Returns the least.
    pub(super) fn reopen(&mut self) -> u16 {
        self.fresh = row_bits(|lane| self.least[lane] < FAR);
        self.least.into_iter().min().unwrap_or(NONE)
    }

    /// Refuses all offers to the cells that cannot be entered.
    #[inline(always)]
    pub(super) fn shut_walls<S: Simd>(&mut self, simd: S) {
        let is_wall = load(simd, &self.costs).simd_eq(NONE);
        is_wall
            .select(u16x32::splat(simd, 0), load(simd, &self.least))
            .store_array(&mut self.least);
    }

    #[inline(always)]
    pub(super) fn set_bounds(&mut self, bounds: &[u32; CHUNK_SIDE]) -> u32 {
        let least = bounds.iter().fold(u32::MAX, |least, &bound| least.min(bound));
        for (kept, bound) in self.bounds.iter_mut().zip(bounds) {
            *kept = (bound - least).min(NONE.into()) as u16;
        }
        *self.least_bound.insert(least)
    }
}
