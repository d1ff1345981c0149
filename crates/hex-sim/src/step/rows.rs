//! Moving each field between a chunk's planes and the kernel's local arrays.
//!
//! A release build inlines the copying, as only then can the compiler drop the fields that a rule
//! does not use. With debug assertions it is not inlined, so that fields of one type share the code
//! and compile much sooner.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::Simd;
use hex_core::__private::{Local, LocalVisitor};
use hex_core::{Bitboard, CHUNK_CELLS, CHUNK_SIDE, Field, FieldSet, FieldType, FieldValue, Schema};
use hex_store::engine::{NextPage, SharedPage, row_where};

use super::kernel::Stepped;
use super::neighbourhood::Neighbourhood;
use super::prefetch::Ahead;
use super::ring::{RING_LEN, index};

const LAST: usize = CHUNK_SIDE - 1;

/// The rows from the lowest set bit of `rows` to the highest. Stepping a sleeping row in between
/// changes nothing, and a plain range spares every loop a test.
#[inline(always)]
pub(super) fn spanning(rows: u32) -> Range<usize> {
    rows.trailing_zeros() as usize..rows.bit_width() as usize
}

/// Copies some `rows` of a chunk, and every cell beside them, into the local arrays.
pub(super) struct CopyIn<'a, S: Schema> {
    pub(super) cells: &'a Neighbourhood<'a, S>,
    pub(super) rows: u32,
}

impl<S: Schema> LocalVisitor<S, RING_LEN> for CopyIn<'_, S> {
    #[inline(always)]
    fn visit<F: Field<Schema = S>>(&mut self, local: &mut Local<'_, F::Value, RING_LEN>) {
        let Self { cells: &Neighbourhood { middle, around: [e, se, sw, w, nw, ne], .. }, rows } =
            *self;
        for layer in 0..F::Value::LENGTH {
            let copy = &mut F::Value::layers_mut::<RING_LEN>(local.copy)[layer];
            let plane = |page| &SharedPage::layers::<F>(page)[layer];
            copy_in(
                plane(middle),
                [plane(e), plane(se), plane(sw), plane(w), plane(nw), plane(ne)],
                rows,
                copy,
            );
        }
    }
}

#[cfg_attr(debug_assertions, inline(never))]
#[cfg_attr(not(debug_assertions), inline(always))]
fn copy_in<V: Copy>(
    middle: &[V; CHUNK_CELLS],
    [e, se, sw, w, nw, ne]: [&[V; CHUNK_CELLS]; 6],
    rows: u32,
    copy: &mut [V; RING_LEN],
) {
    for row in spanning(rows | rows << 1 | rows >> 1).map(|row| row % CHUNK_SIDE) {
        copy[index(row as i32, 0)..][..CHUNK_SIDE].copy_from_slice(row_of(middle, row));
        copy[index(row as i32, -1)] = row_of(nw, row)[LAST];
        copy[index(row as i32, 32)] = row_of(se, row)[0];
    }
    if rows & 1 != 0 {
        copy[index(-1, 0)..][..CHUNK_SIDE].copy_from_slice(row_of(w, LAST));
        copy[index(-1, 32)] = row_of(sw, LAST)[0];
    }
    if rows >> LAST != 0 {
        copy[index(32, 0)..][..CHUNK_SIDE].copy_from_slice(row_of(e, 0));
        copy[index(32, -1)] = row_of(ne, 0)[LAST];
    }
}

/// Ends a row. For each field that the rule is changing, it asks for the same row of a later chunk.
pub(super) struct EndRow<'a, S: Schema> {
    pub(super) row: usize,
    pub(super) ahead: Option<Ahead<'a, S>>,
}

impl<S: Schema> LocalVisitor<S, RING_LEN> for EndRow<'_, S> {
    #[inline(always)]
    fn visit<F: Field<Schema = S>>(&mut self, local: &mut Local<'_, F::Value, RING_LEN>) {
        local.end_row();
        if let Some(ahead) = self.ahead.filter(|_| local.differs) {
            ahead.fetch::<F>(self.row);
        }
    }
}

/// Gives the next page the whole of each field that changed in the stepped `rows`, and notes the
/// fields and the cells.
pub(super) struct CopyOut<'a, V, S: Schema> {
    pub(super) simd: V,
    pub(super) rows: u32,
    pub(super) old: &'a SharedPage<S>,
    pub(super) next: &'a mut NextPage<S>,
    pub(super) stepped: &'a mut Stepped,
}

impl<V: Simd, S: Schema> LocalVisitor<S, RING_LEN> for CopyOut<'_, V, S> {
    #[inline(always)]
    fn visit<F: Field<Schema = S>>(&mut self, local: &mut Local<'_, F::Value, RING_LEN>) {
        // A field that did not change is skipped. But a `FieldSet` has one bit for all the fields
        // past the 63rd, so if one of those is taken from the next page, all are. They are always
        // written.
        if !std::mem::take(&mut local.differs) && const { F::INDEX < FieldSet::DISTINCT } {
            return;
        }
        let next = F::Value::layers_mut::<CHUNK_CELLS>(self.next.overwrite::<F>());
        let results = F::Value::layers::<CHUNK_CELLS>(local.results);
        for ((old, results), next) in self.old.layers::<F>().iter().zip(results).zip(next) {
            if copy_out(self.simd, old, results, self.rows, next, &mut self.stepped.changed) {
                self.stepped.fields |= FieldSet::of::<F>();
            }
        }
    }
}

/// Makes `next` the `results` in the stepped `rows`, and the `old` values in the others. It adds the
/// cells that differ to `changed`, and returns whether there are any.
#[cfg_attr(debug_assertions, inline(never))]
#[cfg_attr(not(debug_assertions), inline(always))]
fn copy_out<V: FieldValue>(
    simd: impl Simd,
    old: &[V; CHUNK_CELLS],
    results: &[V; CHUNK_CELLS],
    rows: u32,
    next: &mut [V; CHUNK_CELLS],
    changed: &mut Bitboard,
) -> bool {
    if spanning(rows).len() < CHUNK_SIDE {
        *next = *old;
    }
    let mut any = 0;
    for row in spanning(rows).map(|row| row % CHUNK_SIDE) {
        let (old, mut new) = (row_of(old, row), *row_of(results, row));
        for (new, &old) in new.iter_mut().zip(old) {
            // A computed -0.0 is stored as 0.0, but one that is passed through stays.
            *new = select_unpredictable(
                new.to_bits() == old.to_bits(),
                old,
                new.without_negative_zero(),
            );
        }
        let columns = row_where(
            simd,
            #[inline(always)]
            |at| old[at].to_bits() != new[at].to_bits(),
        );
        next.as_chunks_mut().0[row] = new;
        (changed.rows[row], any) = (changed.rows[row] | columns, any | columns);
    }
    any != 0
}

#[inline(always)]
fn row_of<V>(plane: &[V; CHUNK_CELLS], row: usize) -> &[V; CHUNK_SIDE] {
    &plane.as_chunks().0[row % CHUNK_SIDE]
}
