//! A 16-bit number for each cell of a chunk: its label, or what it costs to enter.

use std::ops::{Index, IndexMut};

use fearless_simd::prelude::*;
use fearless_simd::u16x32;
use hex_core::{CHUNK_CELLS, CHUNK_SIDE};

use crate::{CostKind, Movement};

/// The cost of a wall, and the label of a cell that is not reached. Sums saturate at it, so
/// neither needs a case of its own.
pub(crate) const NONE: u16 = u16::MAX;

/// The highest cost of a cell that a sweep can handle.
pub(crate) const MAX_COST: u16 = 4095;

/// Labels stay below this, so that one more step can never saturate and pass for a wall.
pub(crate) const FAR: u16 = NONE - MAX_COST - 1;

/// With a higher minimum cost, labels would soon outgrow their lanes.
const HIGHEST_MIN_COST: u32 = 255;

/// Whether sweeps can serve a rule. They cannot trace a route over free steps.
pub(crate) fn suits<S>(movement: &(impl Movement<S> + ?Sized)) -> bool {
    movement.kind() != CostKind::PerStep && (1..=HIGHEST_MIN_COST).contains(&movement.min_cost())
}

/// A number for each of 32 cells.
pub(crate) type Row = [u16; CHUNK_SIDE];

/// A number for each cell of a chunk. It is indexed by slot.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub(crate) struct Plane {
    pub(crate) rows: [Row; CHUNK_SIDE],
}

impl Plane {
    /// All walls, or no labels.
    pub(crate) const BLANK: Self = Self { rows: [[NONE; CHUNK_SIDE]; CHUNK_SIDE] };

    #[inline(always)]
    pub(crate) fn cells(&self) -> &[u16] {
        self.rows.as_flattened()
    }

    #[inline(always)]
    pub(crate) fn cells_mut(&mut self) -> &mut [u16] {
        self.rows.as_flattened_mut()
    }

    #[inline(always)]
    pub(crate) fn row<S: Simd>(&self, simd: S, row: usize) -> u16x32<S> {
        load(simd, &self.rows[row % CHUNK_SIDE])
    }

    /// The numbers on its sides, in the order of [`SIDES`](super::SIDES).
    #[inline(always)]
    pub(super) fn sides(&self) -> [Row; 4] {
        let (mut first, mut last) = ([0; CHUNK_SIDE], [0; CHUNK_SIDE]);
        for (row, cells) in self.rows.iter().enumerate() {
            (first[row], last[row]) = (cells[0], cells[CHUNK_SIDE - 1]);
        }
        [self.rows[0], self.rows[CHUNK_SIDE - 1], first, last]
    }

    /// The numbers in these slots.
    #[inline(always)]
    pub(crate) fn gather(&self, slots: &Row) -> Row {
        let mut row = [0; CHUNK_SIDE];
        for (value, &slot) in row.iter_mut().zip(slots) {
            *value = self[slot.into()];
        }
        row
    }
}

impl Index<usize> for Plane {
    type Output = u16;

    #[inline(always)]
    fn index(&self, slot: usize) -> &u16 {
        &self.cells()[slot % CHUNK_CELLS]
    }
}

impl IndexMut<usize> for Plane {
    #[inline(always)]
    fn index_mut(&mut self, slot: usize) -> &mut u16 {
        &mut self.cells_mut()[slot % CHUNK_CELLS]
    }
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, row: &Row) -> u16x32<S> {
    u16x32::load_array_ref(simd, row)
}

/// Each lane takes the value of the lane `BY` above it.
#[inline(always)]
pub(super) fn from_higher<const BY: usize, S: Simd>(row: u16x32<S>) -> u16x32<S> {
    row.slide::<BY>(NONE)
}

/// Each lane takes the value of the lane 32 less `REST` below it. The library's shifts would take
/// the distance itself, but expand to a case for every distance, which is slow to compile.
#[inline(always)]
pub(super) fn from_lower<const REST: usize, S: Simd>(row: u16x32<S>) -> u16x32<S> {
    u16x32::splat(row.simd, NONE).slide::<REST>(row)
}

/// For each cell of the next row, the lesser label of the two cells that touch it in this row.
/// Columns touch in the same way, so it serves them too.
///
/// ```text
///   this row    0   1   2   3
///                \ / \ / \ /
///   next row      0   1   2
/// ```
#[inline(always)]
pub(super) fn to_next<S: Simd>(line: u16x32<S>) -> u16x32<S> {
    line.min(from_higher::<1, S>(line))
}

/// As [`to_next`], for the line before.
#[inline(always)]
pub(super) fn to_previous<S: Simd>(line: u16x32<S>) -> u16x32<S> {
    line.min(from_lower::<31, S>(line))
}
