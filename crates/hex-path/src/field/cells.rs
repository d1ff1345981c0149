//! Going through the cells of a field.
//!
//! Whether a cell is covered can be as good as random. So each chunk's covered cells are first
//! packed into lists, without a branch, and the user's loop then runs over those.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use hex_core::{Axial, CHUNK_CELLS, CHUNK_SIDE, ChunkKey, set_bits};

use super::costs::{Costs, Found};
use crate::search::join;
use crate::sweep::{NONE, Plane, SIDES, load};

/// The covered cells with their costs, in key order and then slot order.
pub(super) struct Cells<'f> {
    field: &'f Costs,
    /// The chunks that are left, with their numbers, the next one last.
    chunks: Vec<(ChunkKey, usize)>,
    /// The chunk under way, with the slots and costs of its covered cells.
    key: ChunkKey,
    slots: Vec<u16>,
    costs: Vec<u64>,
    /// Those of them that are left.
    left: Range<usize>,
}

impl<'f> Cells<'f> {
    pub(super) fn new(field: &'f Costs) -> Self {
        let mut chunks: Vec<_> = field.chunks().keys().iter().copied().zip(0..).collect();
        chunks.sort_unstable_by(|a, b| b.cmp(a));
        let (slots, costs) = (Vec::with_capacity(CHUNK_CELLS), Vec::with_capacity(CHUNK_CELLS));
        Self { field, chunks, key: ChunkKey::default(), slots, costs, left: 0..0 }
    }

    /// Lists the cells of the next chunk, if there is one.
    fn advance(&mut self) -> Option<()> {
        let (chunk, max_cost);
        ((self.key, chunk), max_cost) = (self.chunks.pop()?, self.field.max_cost);
        self.slots.clear();
        self.costs.clear();
        match &self.field.found {
            Found::CellByCell(labels) => {
                for row in 0..CHUNK_SIDE {
                    for column in set_bits(labels.row_within(chunk, row, max_cost)) {
                        let slot = row * CHUNK_SIDE + column;
                        self.slots.push(slot as u16);
                        self.costs.extend(labels.rank(join(chunk, slot)));
                    }
                }
            }
            Found::Swept { sheets, inward } => {
                let plane = &inward.as_deref().unwrap_or(&sheets.labels)[chunk];
                dispatch!(Level::new(), simd => self.pack(simd, plane, sheets.bases[chunk]));
            }
        }
        self.left = 0..self.slots.len();
        Some(())
    }

    #[inline(always)]
    fn pack<S: Simd>(&mut self, simd: S, plane: &Plane, base: u64) {
        let end =
            self.field.max_cost.saturating_add(1).saturating_sub(base).min(NONE.into()) as u16;
        let (mut slots, mut lanes, mut count) = ([0; CHUNK_CELLS], [0; CHUNK_CELLS], 0);
        for row in 0..CHUNK_SIDE {
            let mut cells =
                [load(simd, &SIDES[0]) + (row * CHUNK_SIDE) as u16, plane.row(simd, row)];
            let is_covered = cells[1].simd_lt(end);
            if !is_covered.all_true() {
                cells = [cells[0].compress(is_covered), cells[1].compress(is_covered)];
            }
            cells[0].store_slice(&mut slots[count..][..CHUNK_SIDE]);
            cells[1].store_slice(&mut lanes[count..][..CHUNK_SIDE]);
            count += is_covered.to_bitmask().count_ones() as usize;
        }
        self.slots.extend_from_slice(&slots[..count]);
        self.costs.resize(count, base);
        for (cost, lane) in self.costs.iter_mut().zip(&lanes) {
            *cost = base + u64::from(*lane);
        }
    }
}

impl Iterator for Cells<'_> {
    type Item = (Axial, u64);

    #[inline]
    fn next(&mut self) -> Option<(Axial, u64)> {
        loop {
            if let Some(place) = self.left.next() {
                return Some((self.key.position(self.slots[place].into()), self.costs[place]));
            }
            self.advance()?;
        }
    }

    #[inline]
    fn fold<T, F: FnMut(T, (Axial, u64)) -> T>(mut self, mut total: T, mut add: F) -> T {
        loop {
            for (&slot, &cost) in
                self.slots[self.left.clone()].iter().zip(&self.costs[self.left.clone()])
            {
                total = add(total, (self.key.position(slot.into()), cost));
            }
            if self.advance().is_none() {
                return total;
            }
        }
    }
}
