//! The cells of a chunk as a world holds them: one shared plane for each field.
//!
//! ```text
//! the world's page    a checkpoint's page
//!    color  ----------> [..] <---------- color
//!    height ----------> [..] <---------- height
//!    gold   --> [..]             [..] <- gold       only this field was written
//! ```

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};
use hex_core::__private::{FieldVisitor, decode_plane, encode_plane};
use hex_core::{
    Bitboard, CHUNK_CELLS, CHUNK_SIDE, Field, FieldSet, FieldValue, InvalidPage, Page, Schema,
    Span, set_bits,
};

use crate::vector::prefetch;

/// Runs a block for each field `F` of the schema `S`. A closure cannot be generic, so the block's
/// variables are listed with their types, and it sees each through a `&mut`.
macro_rules! each_field {
    (<$F:ident> $($name:ident: $type:ty = $value:expr),+ => $body:block) => {{
        struct Visitor<'a, 'b, S: Schema> {
            $($name: $type,)+
            schema: std::marker::PhantomData<&'a &'b S>,
        }
        impl<S: Schema> FieldVisitor<S> for Visitor<'_, '_, S> {
            #[inline(always)]
            fn visit<$F: Field<Schema = S>>(&mut self) {
                let Self { $($name,)+ .. } = self;
                $body
            }
        }
        S::visit_fields(Visitor::<S> { $($name: $value,)+ schema: std::marker::PhantomData })
    }};
}

/// The cells of one chunk. A clone shares each field's plane until one side writes to that field.
#[derive(Clone, Debug)]
pub struct SharedPage<S: Schema>(S::Shared);

impl<S: Schema> SharedPage<S> {
    /// Empty cells, in planes of their own.
    pub fn blank() -> Self {
        Self(S::Shared::default())
    }

    /// One field of every cell.
    #[inline(always)]
    pub fn span<F: Field<Schema = S>>(&self) -> &Span<F> {
        F::plane(&self.0).values()
    }

    /// The cell in `slot`, which is taken modulo [`CHUNK_CELLS`].
    #[inline(always)]
    pub fn get(&self, slot: usize) -> S {
        self.get_over(self, FieldSet::ALL, slot)
    }

    /// The cell that has `fields` from this page and the rest from `under`.
    #[inline(always)]
    pub(crate) fn get_over(&self, under: &Self, fields: FieldSet, slot: usize) -> S {
        let mut cell = S::EMPTY;
        each_field!(<F>
            cell: &'a mut S = &mut cell, pages: [&'a SharedPage<S>; 2] = [self, under],
            fields: FieldSet = fields, slot: usize = slot
        => {
            let page = if has::<F>(*fields) { pages[0] } else { pages[1] };
            *F::of(cell) = page.span::<F>()[*slot % CHUNK_CELLS];
        });
        cell
    }

    /// Writes a cell, and returns the fields that changed, but for those in `open`. Fields that are
    /// not open are compared first, so that a plane which does not change stays shared.
    #[inline(always)]
    pub fn set(&mut self, slot: usize, cell: S, open: FieldSet) -> FieldSet {
        let mut changed = FieldSet::NONE;
        each_field!(<F>
            own: &'a mut S::Shared = &mut self.0, changed: &'a mut FieldSet = &mut changed,
            cell: S = cell, slot: usize = slot % CHUNK_CELLS, open: FieldSet = open
        => {
            let (plane, value) = (F::plane_mut(own), *F::of(cell));
            if !has::<F>(*open) {
                if plane.values()[*slot].to_bits() == value.to_bits() {
                    return;
                }
                **changed |= FieldSet::of::<F>();
            }
            plane.values_mut()[*slot] = value;
        });
        changed
    }

    /// Replaces one field of every cell.
    #[inline(always)]
    pub(crate) fn set_span<F: Field<Schema = S>>(&mut self, span: &Span<F>) {
        F::plane_mut(&mut self.0).assign(span);
    }

    #[inline(always)]
    pub(crate) fn ages(&self) -> Option<&[u16; CHUNK_CELLS]> {
        Some(S::age_plane(&self.0)?.values())
    }

    #[inline(always)]
    pub(crate) fn ages_mut(&mut self) -> Option<&mut [u16; CHUNK_CELLS]> {
        Some(S::age_plane_mut(&mut self.0)?.values_mut())
    }

    /// Copies some fields into a plain page.
    #[inline]
    pub(crate) fn copy_to(&self, page: &mut Page<S>, fields: FieldSet) {
        each_field!(<F>
            own: &'a SharedPage<S> = self, page: &'a mut Page<S> = page, fields: FieldSet = fields
        => {
            if has::<F>(*fields) {
                *F::span_mut(page) = *own.span::<F>();
            }
        });
    }

    /// Copies some fields from a plain page.
    #[inline]
    pub(crate) fn copy_from(&mut self, page: &Page<S>, fields: FieldSet) {
        each_field!(<F>
            own: &'a mut SharedPage<S> = self, page: &'a Page<S> = page, fields: FieldSet = fields
        => {
            if has::<F>(*fields) {
                own.set_span::<F>(F::span(page));
            }
        });
    }

    /// Becomes `page`. A field that is all zero takes no memory, as it shares the plane of `blank`.
    #[inline]
    pub(crate) fn fill(&mut self, page: &Page<S>, blank: &Self) {
        let used = blank.differences_from(page, FieldSet::ALL);
        self.copy_from(page, used);
        self.share(blank, FieldSet::ALL.without(used));
    }

    /// Shares some fields of `other`, in place of its own.
    #[inline]
    pub(crate) fn share(&mut self, other: &Self, fields: FieldSet) {
        each_field!(<F>
            own: &'a mut S::Shared = &mut self.0, other: &'a S::Shared = &other.0,
            fields: FieldSet = fields
        => {
            if has::<F>(*fields) && !F::plane(own).shares(F::plane(other)) {
                F::plane_mut(own).clone_from(F::plane(other));
            }
        });
    }

    /// Trades some fields with `other`, without copying.
    #[inline]
    pub(crate) fn swap(&mut self, other: &mut Self, fields: FieldSet) {
        each_field!(<F>
            own: &'a mut S::Shared = &mut self.0, other: &'a mut S::Shared = &mut other.0,
            fields: FieldSet = fields
        => {
            if has::<F>(*fields) {
                std::mem::swap(F::plane_mut(own), F::plane_mut(other));
            }
        });
    }

    /// The fields in which a cell differs from `other`. Shared planes are not read.
    #[inline]
    pub(crate) fn differences(&self, other: &Self) -> FieldSet {
        let mut found = FieldSet::NONE;
        each_field!(<F>
            pages: [&'a SharedPage<S>; 2] = [self, other], found: &'a mut FieldSet = &mut found
        => {
            let [a, b] = pages.map(|page| F::plane(&page.0));
            if !a.shares(b) && !is_same(a.values(), b.values()) {
                **found |= FieldSet::of::<F>();
            }
        });
        found
    }

    /// Those of `fields` in which a cell differs from a plain page.
    #[inline]
    pub(crate) fn differences_from(&self, page: &Page<S>, fields: FieldSet) -> FieldSet {
        let mut found = FieldSet::NONE;
        each_field!(<F>
            own: &'a SharedPage<S> = self, page: &'a Page<S> = page, fields: FieldSet = fields,
            found: &'a mut FieldSet = &mut found
        => {
            if has::<F>(*fields) && !is_same(own.span::<F>(), F::span(page)) {
                **found |= FieldSet::of::<F>();
            }
        });
        found
    }

    /// Whether every field of every cell is zero.
    pub fn is_blank(&self) -> bool {
        let mut blank = true;
        each_field!(<F> own: &'a SharedPage<S> = self, blank: &'a mut bool = &mut blank => {
            let is_zero = |run: &[F::Value]| run.iter().fold(true, |all, it| all & (it.to_bits() == 0));
            **blank = **blank && own.span::<F>().chunks(256).all(is_zero);
        });
        blank
    }

    /// The cells in which one of `fields` is not zero.
    #[inline]
    pub fn not_zero(&self, fields: FieldSet, level: Level) -> Bitboard {
        let mut found = Bitboard::EMPTY;
        each_field!(<F>
            own: &'a SharedPage<S> = self, fields: FieldSet = fields, level: Level = level,
            found: &'a mut Bitboard = &mut found
        => {
            if has::<F>(*fields) && **found != Bitboard::FULL {
                let span = own.span::<F>();
                **found = **found | dispatch!(*level, simd => cells_where(simd, #[inline(always)] |at| span[at].to_bits() != 0));
            }
        });
        found
    }

    /// Empties a few `cells` of one row.
    #[inline(always)]
    pub(crate) fn empty_in_row(&mut self, row: usize, cells: u32) {
        each_field!(<F> own: &'a mut S::Shared = &mut self.0, row: usize = row, cells: u32 = cells => {
            let row = &mut F::plane_mut(own).values_mut().as_chunks_mut::<CHUNK_SIDE>().0[*row % CHUNK_SIDE];
            set_bits(*cells).for_each(|column| row[column % CHUNK_SIDE] = F::Value::ZERO);
        });
    }

    /// Empties any number of cells. A plane in which they are zero already stays shared.
    #[inline(always)]
    pub fn empty_cells(&mut self, cells: &Bitboard) {
        each_field!(<F> own: &'a mut S::Shared = &mut self.0, cells: &'a Bitboard = cells => {
            for (row, &cells) in cells.rows.iter().enumerate().filter(|(_, cells)| **cells != 0) {
                let old = &F::plane(own).values().as_chunks::<CHUNK_SIDE>().0[row];
                let new = std::array::from_fn(|column| {
                    select_unpredictable(cells & 1 << column != 0, F::Value::ZERO, old[column])
                });
                if !is_same(old, &new) {
                    F::plane_mut(own).values_mut().as_chunks_mut().0[row] = new;
                }
            }
        });
    }

    /// Writes the planes one after another, as [`Planes::encode`](hex_core::Planes::encode) does.
    pub(crate) fn encode<'b>(&self, bytes: &'b mut Vec<u8>) -> &'b [u8] {
        bytes.resize(S::PAGE_BYTE_SIZE, 0);
        each_field!(<F> own: &'a SharedPage<S> = self, rest: &'a mut [u8] = bytes => {
            *rest = encode_plane(own.span::<F>(), std::mem::take(rest));
        });
        bytes
    }

    /// Reads what [`encode`](Self::encode) wrote.
    pub(crate) fn decode(&mut self, bytes: &[u8]) -> Result<(), InvalidPage> {
        let mut rest = Ok(bytes);
        each_field!(<F>
            own: &'a mut S::Shared = &mut self.0,
            rest: &'a mut Result<&'b [u8], InvalidPage> = &mut rest
        => {
            let (name, plane) = (S::FIELDS[F::INDEX].name, F::plane_mut(own));
            **rest = rest.and_then(|bytes| decode_plane(name, plane.values_mut(), bytes));
        });
        rest.map(drop)
    }

    /// Starts to fetch some fields into the cache.
    #[inline(always)]
    pub fn prefetch(&self, fields: FieldSet) {
        each_field!(<F> own: &'a SharedPage<S> = self, fields: FieldSet = fields => {
            if has::<F>(*fields) {
                prefetch(own.span::<F>());
            }
        });
    }

    /// Starts to fetch what [`empty_in_row`](Self::empty_in_row) touches, but for the ages.
    #[inline(always)]
    pub(crate) fn prefetch_row(&self, row: usize) {
        each_field!(<F> own: &'a SharedPage<S> = self, row: usize = row => {
            let rows = own.span::<F>().as_chunks::<CHUNK_SIDE>().0;
            // The count of a plane's sharers lies just before its values.
            crate::vector::prefetch_bytes(rows.as_ptr().cast::<i8>().wrapping_sub(16), 1);
            if !F::IS_AGE {
                prefetch(&rows[*row % CHUNK_SIDE]);
            }
        });
    }

    /// The filled cells.
    #[inline]
    pub fn filled(&self, level: Level) -> Bitboard {
        dispatch!(level, simd => cells_where(simd, #[inline(always)] |slot| self.get(slot).is_filled()))
    }
}

/// The slots for which `test` holds. The tests run in vector lanes.
#[inline(always)]
pub(crate) fn cells_where<V: Simd>(simd: V, test: impl Fn(usize) -> bool) -> Bitboard {
    let mut found = Bitboard::EMPTY;
    for (row, bits) in found.rows.iter_mut().enumerate() {
        let mut lanes = [0; CHUNK_SIDE];
        for (column, lane) in lanes.iter_mut().enumerate() {
            *lane = u8::from(test(row * CHUNK_SIDE + column));
        }
        *bits = !u8x32::from_slice(simd, &lanes).simd_eq(0).to_bitmask() as u32;
    }
    found
}

#[inline(always)]
fn has<F: Field>(fields: FieldSet) -> bool {
    fields.intersects(FieldSet::of::<F>())
}

/// Whether both hold the same bits. It compares in runs, so that it is vectorised and can stop early.
#[inline(always)]
fn is_same<V: FieldValue, const N: usize>(a: &[V; N], b: &[V; N]) -> bool {
    let run = |(a, b): (&[V], &[V])| {
        a.iter().zip(b).fold(true, |same, (a, b)| same & (a.to_bits() == b.to_bits()))
    };
    a.chunks(256).zip(b.chunks(256)).all(run)
}
