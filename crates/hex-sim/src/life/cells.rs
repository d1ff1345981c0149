//! Turning a chunk's cells into a tile's bits, and those back into cells.

use std::any::Any;
use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{mask8x32, u8x32};
use hex_core::__private::{Differences, FieldVisitor};
use hex_core::{
    Bitboard, CHUNK_CELLS, CHUNK_SIDE, Field, FieldSet, FieldType, FieldValue, Schema, set_bits,
};
use hex_store::ChunkRef;
use hex_store::engine::{Edited, SharedPage};

use super::LifeRule;
use super::kernel::{Board, Rows};
use super::ring::Ring;

/// Gives a tile the states of a chunk's cells.
pub(super) fn read<S: Schema>(
    rule: &LifeRule<S>,
    chunk: Option<&ChunkRef<'_, S>>,
    ring: &mut Ring,
    tile: usize,
) {
    let mut alive = chunk.map_or(Bitboard::EMPTY, ChunkRef::filled);
    let counters = &mut [Board::default(); 8][..ring.counter_bits()];
    if let Some(chunk) = chunk.filter(|_| !counters.is_empty()) {
        let counts: [u8; CHUNK_CELLS] =
            std::array::from_fn(|slot| rule.state(chunk.get(slot)).saturating_sub(1));
        for (place, Board(bit)) in counters.iter_mut().enumerate() {
            *bit = Bitboard::from_fn(|slot| counts[slot] >> place & 1 != 0);
            alive = alive & !*bit;
        }
    }
    ring.set(tile, alive, counters);
}

/// Writes a tile to its chunk's page, whose filled cells were `before`.
///
/// A cell that was never touched has survived all along, and keeps its fields. A touched cell has
/// died or been born, so it becomes empty, or the newborn in its present state.
///
/// Unless the tile `has_new_cells`, every touched cell is already one of those two in the page.
/// Then the fields that are 0 in the newborn are skipped, and without dying states so are the cells
/// that are filled as they were.
#[inline(always)]
pub(super) fn write<V: Simd, S: Schema>(
    simd: V,
    rule: &LifeRule<S>,
    (ring, tile, has_new_cells): (&Ring, usize, bool),
    (page, before): (&mut SharedPage<S>, &Bitboard),
) -> Edited {
    let bits = ring.counter_bits();
    let counters = &ring.present().counters[tile * bits..][..bits];
    let mut filled = ring.present().alive[tile].0;
    if let Some(inside) = &ring.links[tile].inside {
        filled = filled & inside.0;
    }
    for Board(bit) in counters {
        filled = filled | *bit;
    }
    let chosen = if has_new_cells || bits > 0 { ring.touched[tile].0 } else { filled ^ *before };
    let footprint = Rows::load(simd, &Board(chosen)).footprint();
    let cells = Cells { simd, chosen: &chosen, rows: footprint.rows, filled: &filled, counters };
    let mut changed = FieldSet::NONE;
    S::visit_fields(Fields { rule, cells, has_new_cells, page, changed: &mut changed });
    Edited { changed, cells: footprint, filled, count: filled.count() }
}

/// Writes each field of one page.
struct Fields<'a, V, S: Schema> {
    rule: &'a LifeRule<S>,
    cells: Cells<'a, V>,
    has_new_cells: bool,
    page: &'a mut SharedPage<S>,
    changed: &'a mut FieldSet,
}

impl<V: Simd, S: Schema> FieldVisitor<S> for Fields<'_, V, S> {
    #[inline(always)]
    fn visit<F: Field<Schema = S>>(&mut self) {
        let is_state = self.rule.state_field == F::INDEX;
        let cells =
            Cells { counters: if is_state { self.cells.counters } else { &[] }, ..self.cells };
        let values = *F::of(&mut { self.rule.newborn });
        for (layer, value) in values.elements().iter().enumerate() {
            let value = value.without_negative_zero();
            if value.to_bits() == 0 && !self.has_new_cells {
                continue;
            }
            // A plane in which nothing changes is not written, so it stays shared.
            let old = &F::Value::layers(self.page.span::<F>())[layer];
            let rows = cells.rows_from_first_change(old, value);
            if rows != 0 {
                let plane =
                    F::Value::layers_mut(self.page.span_mut::<F>())[layer].as_chunks_mut().0;
                for row in set_bits(rows).map(|row| row % CHUNK_SIDE) {
                    plane[row] = cells.row(row, &plane[row], value);
                }
                *self.changed |= FieldSet::of::<F>();
            }
        }
    }
}

/// The bits of one tile that decide the values of one field.
#[derive(Clone, Copy)]
struct Cells<'a, V> {
    simd: V,
    /// The cells to write, and the rows that have any.
    chosen: &'a Bitboard,
    rows: u32,
    filled: &'a Bitboard,
    /// What to add to the newborn's value.
    counters: &'a [Board],
}

impl<V: Simd> Cells<'_, V> {
    /// The rows to write, from the first in which a value would change. It is 0 if none would.
    #[inline(always)]
    fn rows_from_first_change<T: FieldValue>(&self, plane: &[T; CHUNK_CELLS], value: T) -> u32 {
        for row in set_bits(self.rows).map(|row| row % CHUNK_SIDE) {
            let old = &plane.as_chunks().0[row];
            let (new, mut bits) = (self.row(row, old, value), Differences::default());
            for column in 0..CHUNK_SIDE {
                bits.note(old[column], new[column]);
            }
            if bits.any() {
                return self.rows & u32::MAX << row;
            }
        }
        0
    }

    /// The new values of a row, where the newborn has `value`.
    #[inline(always)]
    fn row<T: FieldValue>(&self, row: usize, old: &[T; CHUNK_SIDE], value: T) -> [T; CHUNK_SIDE] {
        let (chosen, filled, mut new) = (self.chosen.rows[row], self.filled.rows[row], *old);
        if let Some(bytes) = (&mut new as &mut dyn Any).downcast_mut::<[u8; CHUNK_SIDE]>() {
            // A field of bytes is done by hand. The compiler would test the bits in 32-bit lanes,
            // which is four times the work.
            let zero = u8x32::splat(self.simd, 0);
            let mut values = self.choose(filled, zero + value.to_bits() as u8, zero);
            for (place, Board(bit)) in self.counters.iter().enumerate() {
                values += self.choose(bit.rows[row], zero + (1 << place), zero);
            }
            self.choose(chosen, values, u8x32::from_slice(self.simd, bytes)).store_slice(bytes);
            return new;
        }
        for (column, new) in new.iter_mut().enumerate() {
            let value = select_unpredictable(filled & 1 << column != 0, value, T::ZERO);
            *new = select_unpredictable(chosen & 1 << column != 0, value, *new);
        }
        new
    }

    #[inline(always)]
    fn choose(&self, bits: u32, if_set: u8x32<V>, if_clear: u8x32<V>) -> u8x32<V> {
        mask8x32::from_bitmask(self.simd, bits.into()).select(if_set, if_clear)
    }
}
