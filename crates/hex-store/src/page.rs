//! The cells of a chunk as a world holds them: one shared plane for each field.
//!
//! ```text
//! the world's page    a checkpoint's page
//!    color  ----------> [..] <---------- color
//!    height ----------> [..] <---------- height
//!    gold   --> [..]             [..] <- gold       only this field was written
//! ```

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x32, u8x32};
use hex_core::__private::{
    Aligned, Blank, Differences, FieldVisitor, decode_plane, encode_plane, is_same_plane,
};
use hex_core::{
    Bitboard, CHUNK_CELLS, CHUNK_SIDE, Field, FieldSet, FieldType, FieldValue, InvalidPage, Page,
    Schema, Span, set_bits,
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

// Declared after the macro, which they use.
mod blend;
mod prefetch;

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

    /// One field of the cell in `slot`, which is taken modulo [`CHUNK_CELLS`].
    #[inline(always)]
    pub fn value<F: Field<Schema = S>>(&self, slot: usize) -> F::Value {
        F::Value::read(self.span::<F>(), slot % CHUNK_CELLS)
    }

    /// One field of every cell, as a plane for each of its elements.
    #[inline(always)]
    pub fn layers<F: Field<Schema = S>>(
        &self,
    ) -> &[[<F::Value as FieldType>::Element; CHUNK_CELLS]] {
        F::Value::layers(self.span::<F>())
    }

    /// The cell in `slot`, which is taken modulo [`CHUNK_CELLS`].
    #[inline(always)]
    pub fn get(&self, slot: usize) -> S {
        self.get_over(self, FieldSet::ALL, slot)
    }

    /// The cells in some `columns` of a row, each with its column. No slot is wrapped, so a loop over
    /// them can use vectors.
    #[inline(always)]
    pub(crate) fn row(
        &self,
        row: usize,
        columns: Range<usize>,
    ) -> impl Iterator<Item = (usize, S)> {
        let columns = columns.start..columns.end.min(CHUNK_SIDE);
        columns.map(
            #[inline(always)]
            move |column| {
                let mut cell = S::EMPTY;
                each_field!(<F>
                    cell: &'a mut S = &mut cell, own: &'a SharedPage<S> = self,
                    at: [usize; 2] = [row % CHUNK_SIDE, column]
                => {
                    for (element, layer) in F::of(cell).elements_mut().iter_mut().zip(own.layers::<F>()) {
                    *element = layer.as_chunks::<CHUNK_SIDE>().0[at[0]][at[1]];
                }
                });
                (column, cell)
            },
        )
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
            *F::of(cell) = page.value::<F>(*slot);
        });
        cell
    }

    /// A function that writes the cell in a slot, unless a plane is shared.
    #[inline(always)]
    pub(crate) fn writer(&mut self) -> Option<impl FnMut(usize, S)> {
        S::cell_writer(&mut self.0)
    }

    /// Writes a cell, and returns the fields that changed. The planes of the others stay shared.
    #[inline]
    pub fn set(&mut self, slot: usize, cell: S) -> FieldSet {
        let (slot, mut changed) = (slot % CHUNK_CELLS, FieldSet::NONE);
        // The planes to be copied are asked for together, so that their cache misses overlap.
        each_field!(<F>
            own: &'a S::Shared = &self.0, changed: &'a mut FieldSet = &mut changed,
            cell: S = cell, slot: usize = slot
        => {
            if !F::Value::read(F::plane(own).values(), *slot).has_bits_of(*F::of(cell)) {
                **changed |= FieldSet::of::<F>();
                if F::plane(own).is_shared() {
                    prefetch(F::plane(own).values());
                }
            }
        });
        each_field!(<F>
            own: &'a mut S::Shared = &mut self.0, changed: FieldSet = changed,
            cell: S = cell, slot: usize = slot
        => {
            if has::<F>(*changed) {
                F::Value::write(F::plane_mut(own).values_mut(), *slot, *F::of(cell));
            }
        });
        changed
    }

    /// One field of every cell, for writing. A shared plane is copied first.
    #[inline(always)]
    pub fn span_mut<F: Field<Schema = S>>(&mut self) -> &mut Span<F> {
        F::plane_mut(&mut self.0).values_mut()
    }

    /// Replaces one field of every cell.
    #[inline(always)]
    pub(crate) fn set_span<F: Field<Schema = S>>(&mut self, span: &Span<F>) {
        *self.overwrite::<F>() = *span;
    }

    /// One field of every cell, to write over. What it holds has no meaning.
    #[inline(always)]
    pub(crate) fn overwrite<F: Field<Schema = S>>(&mut self) -> &mut Span<F> {
        F::plane_mut(&mut self.0).overwrite()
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
    pub fn copy_to(&self, page: &mut Page<S>, fields: FieldSet) {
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

    /// Copies in all of `page`, and returns the fields that are not all zero. The others share the
    /// planes of `blank`, and so take no memory.
    #[inline]
    pub(crate) fn fill(&mut self, page: &Page<S>, blank: &Self) -> FieldSet {
        let mut used = FieldSet::NONE;
        dispatch!(Level::new(), _ => each_field!(<F>
            page: &'a Page<S> = page, used: &'a mut FieldSet = &mut used
        => {
            if !is_zero(F::Value::layers(F::span(page))) {
                **used |= FieldSet::of::<F>();
            }
        }));
        self.copy_from(page, used);
        self.share(blank, FieldSet::ALL.without(used));
        used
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

    /// Those of `fields` in which a cell differs from `other`. Shared planes are not read.
    #[inline(always)]
    pub(crate) fn differences(&self, other: &Self, fields: FieldSet) -> FieldSet {
        let mut found = FieldSet::NONE;
        each_field!(<F>
            pages: [&'a SharedPage<S>; 2] = [self, other], fields: FieldSet = fields,
            found: &'a mut FieldSet = &mut found
        => {
            let [a, b] = pages.map(|page| F::plane(&page.0));
            if has::<F>(*fields) && !a.shares(b) && !is_same::<F>(a.values(), b.values()) {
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
            if has::<F>(*fields) && !is_same::<F>(own.span::<F>(), F::span(page)) {
                **found |= FieldSet::of::<F>();
            }
        });
        found
    }

    /// Whether every field of every cell is zero.
    pub fn is_blank(&self) -> bool {
        let mut blank = true;
        each_field!(<F> own: &'a SharedPage<S> = self, blank: &'a mut bool = &mut blank => {
            **blank = **blank && is_zero(own.layers::<F>());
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
            if has::<F>(*fields) && !(!**found).is_empty() {
                for layer in own.layers::<F>() {
                    **found = **found | not_zero(layer, *level);
                }
            }
        });
        found
    }

    /// Empties a few `cells` of one row.
    #[inline(always)]
    pub(crate) fn empty_in_row(&mut self, row: usize, cells: u32) {
        each_field!(<F> own: &'a mut S::Shared = &mut self.0, row: usize = row, cells: u32 = cells => {
            for layer in F::Value::layers_mut(F::plane_mut(own).values_mut()) {
                let row = &mut layer.as_chunks_mut::<CHUNK_SIDE>().0[*row % CHUNK_SIDE];
                set_bits(*cells).for_each(|column| row[column % CHUNK_SIDE] = Blank::BLANK);
            }
        });
    }

    /// Empties any number of cells. A plane in which they are zero already stays shared.
    pub fn empty_cells(&mut self, cells: &Bitboard) {
        dispatch!(Level::new(), simd => self.empty_cells_with(simd, cells));
    }

    /// [`empty_cells`](Self::empty_cells) for code that has chosen its vector instructions.
    #[inline(always)]
    pub(crate) fn empty_cells_with<V: Simd>(&mut self, simd: V, cells: &Bitboard) {
        let mut marks = Aligned([0; CHUNK_CELLS]);
        for (marks, &cells) in marks.0.as_chunks_mut::<CHUNK_SIDE>().0.iter_mut().zip(&cells.rows) {
            mask8x32::from_bitmask(simd, cells.into()).to_vector().store_slice(marks);
        }
        each_field!(<F> own: &'a mut S::Shared = &mut self.0, marks: &'a Marks = &marks.0 => {
            let plane = F::plane_mut(own);
            if !plane.is_shared() || !is_zero_at(F::Value::layers(plane.values()), marks) {
                zero_at(F::Value::layers_mut(plane.values_mut()), marks);
            }
        });
    }

    /// Writes the planes one after another, as [`Planes::encode`](hex_core::Planes::encode) does.
    pub(crate) fn encode<'b>(&self, bytes: &'b mut Vec<u8>) -> &'b [u8] {
        bytes.resize(S::PAGE_BYTE_SIZE, 0);
        dispatch!(Level::new(), _ => each_field!(<F>
            own: &'a SharedPage<S> = self, rest: &'a mut [u8] = bytes
        => {
            *rest = encode_plane::<F::Value, CHUNK_CELLS>(own.span::<F>(), std::mem::take(rest));
        }));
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
            **rest = rest.and_then(|bytes| decode_plane::<F::Value, CHUNK_CELLS>(name, plane.overwrite(), bytes));
        });
        rest.map(drop)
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
        *bits = row_where(
            simd,
            #[inline(always)]
            |column| test(row * CHUNK_SIDE + column),
        );
    }
    found
}

/// The columns of a row for which `test` holds. The tests run in vector lanes.
#[inline(always)]
pub fn row_where<V: Simd>(simd: V, test: impl Fn(usize) -> bool) -> u32 {
    let mut lanes = [0; CHUNK_SIDE];
    for (column, lane) in lanes.iter_mut().enumerate() {
        *lane = u8::from(test(column));
    }
    !u8x32::from_slice(simd, &lanes).simd_eq(0).to_bitmask() as u32
}

/// For each slot, -1 if it is in a set and otherwise 0.
type Marks = [i8; CHUNK_CELLS];

// The next three functions are generic over a field's type, not over the field. Where they are not
// inlined, all fields of one type share their code. For a wide cell, that saves minutes of
// compiling with debug assertions.

#[inline(never)]
fn not_zero<V: FieldValue>(layer: &[V; CHUNK_CELLS], level: Level) -> Bitboard {
    dispatch!(level, simd => cells_where(simd, #[inline(always)] |at| layer[at].to_bits() != 0))
}

#[cfg_attr(debug_assertions, inline(never))]
#[cfg_attr(not(debug_assertions), inline(always))]
fn zero_at<V: FieldValue>(layers: &mut [[V; CHUNK_CELLS]], marks: &Marks) {
    for layer in layers {
        for (value, &mark) in layer.iter_mut().zip(marks) {
            *value = select_unpredictable(mark < 0, V::ZERO, *value);
        }
    }
}

#[cfg_attr(debug_assertions, inline(never))]
#[cfg_attr(not(debug_assertions), inline(always))]
fn is_zero_at<V: FieldValue>(layers: &[[V; CHUNK_CELLS]], marks: &Marks) -> bool {
    let mut bits = Differences::default();
    for layer in layers {
        for (&value, &mark) in layer.iter().zip(marks) {
            bits.note(V::ZERO, select_unpredictable(mark < 0, value, V::ZERO));
        }
    }
    !bits.any()
}

#[inline(always)]
fn has<F: Field>(fields: FieldSet) -> bool {
    fields.intersects(FieldSet::of::<F>())
}

#[inline(always)]
fn is_zero<V: FieldValue>(layers: &[[V; CHUNK_CELLS]]) -> bool {
    let mut runs = layers.as_flattened().as_chunks::<256>().0.iter();
    runs.all(|run| {
        let mut bits = Differences::default();
        run.iter().for_each(|&value| bits.note(V::ZERO, value));
        !bits.any()
    })
}

#[inline(always)]
fn is_same<F: Field>(a: &Span<F>, b: &Span<F>) -> bool {
    is_same_plane::<F::Value, CHUNK_CELLS>(a, b)
}
