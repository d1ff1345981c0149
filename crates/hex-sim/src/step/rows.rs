//! Moving each field between a chunk's planes and the kernel's local arrays.

use fearless_simd::Simd;
use hex_core::__private::{Local, LocalVisitor};
use hex_core::{CHUNK_CELLS, CHUNK_SIDE, Field, FieldSet, FieldType, FieldValue, Schema, set_bits};
use hex_store::engine::{NextPage, SharedPage, row_where};

use super::neighbourhood::Neighbourhood;
use super::ring::{RING_LEN, index};

const LAST: usize = CHUNK_SIDE - 1;

/// Copies the cells that some `rows` of a chunk can see.
pub(super) struct CopyIn<'a, S: Schema> {
    pub(super) cells: &'a Neighbourhood<'a, S>,
    pub(super) rows: u32,
}

impl<S: Schema> LocalVisitor<S, RING_LEN> for CopyIn<'_, S> {
    #[inline(always)]
    fn visit<F: Field<Schema = S>>(&mut self, local: &mut Local<'_, F::Value, RING_LEN>) {
        for layer in 0..F::Value::LENGTH {
            self.copy_layer::<F>(layer, &mut F::Value::layers_mut(local.copy)[layer]);
        }
    }
}

impl<'a, S: Schema> CopyIn<'a, S> {
    #[inline(always)]
    fn copy_layer<F: Field<Schema = S>>(
        &self,
        layer: usize,
        copy: &mut [<F::Value as FieldType>::Element; RING_LEN],
    ) {
        let Self { cells: &Neighbourhood { middle, around: [e, se, sw, w, nw, ne], .. }, rows } =
            *self;
        let field = |page: &'a SharedPage<S>| &page.layers::<F>()[layer];
        let (middle, se, nw) = (field(middle), field(se), field(nw));
        let seen = rows | rows << 1 | rows >> 1;
        // A counted loop, so that the compiler can drop it for a field that is not read.
        for row in 0..CHUNK_SIDE {
            if seen & 1 << row != 0 {
                copy[index(row as i32, 0)..][..CHUNK_SIDE].copy_from_slice(row_of(middle, row));
                copy[index(row as i32, -1)] = row_of(nw, row)[LAST];
                copy[index(row as i32, 32)] = row_of(se, row)[0];
            }
        }
        if rows & 1 != 0 {
            copy[index(-1, 0)..][..CHUNK_SIDE].copy_from_slice(row_of(field(w), LAST));
            copy[index(-1, 32)] = row_of(field(sw), LAST)[0];
        }
        if rows >> LAST != 0 {
            copy[index(32, 0)..][..CHUNK_SIDE].copy_from_slice(row_of(field(e), 0));
            copy[index(32, -1)] = row_of(field(ne), 0)[LAST];
        }
    }
}

/// Writes the results of a row to the next page where they differ, and notes the `changed` columns.
pub(super) struct StoreRow<'a, V, S: Schema> {
    pub(super) simd: V,
    pub(super) old: &'a SharedPage<S>,
    pub(super) next: &'a mut NextPage<S>,
    pub(super) row: usize,
    pub(super) changed: &'a mut u32,
}

impl<V: Simd, S: Schema> LocalVisitor<S, RING_LEN> for StoreRow<'_, V, S> {
    #[inline(always)]
    fn visit<F: Field<Schema = S>>(&mut self, local: &mut Local<'_, F::Value, RING_LEN>) {
        if std::mem::take(&mut local.differences).any() {
            for layer in 0..F::Value::LENGTH {
                let old = row_of(&self.old.layers::<F>()[layer], self.row);
                let new = &F::Value::layers::<CHUNK_SIDE>(local.row)[layer];
                *self.changed |= row_where(
                    self.simd,
                    #[inline(always)]
                    |at| old[at].to_bits() != new[at].to_bits(),
                );
                let next = F::Value::layers_mut(self.next.overwrite::<F>());
                next[layer].as_chunks_mut().0[self.row] = *new;
            }
            local.changed_rows |= 1 << self.row;
        }
    }
}

/// Gives each changed field of the next page its unchanged rows, and notes those `fields`.
pub(super) struct CompletePlanes<'a, S: Schema> {
    pub(super) old: &'a SharedPage<S>,
    pub(super) next: &'a mut NextPage<S>,
    pub(super) fields: &'a mut FieldSet,
}

impl<S: Schema> LocalVisitor<S, RING_LEN> for CompletePlanes<'_, S> {
    #[inline(always)]
    fn visit<F: Field<Schema = S>>(&mut self, local: &mut Local<'_, F::Value, RING_LEN>) {
        let changed_rows = std::mem::take(&mut local.changed_rows);
        if changed_rows != 0 {
            *self.fields |= FieldSet::of::<F>();
        }
        // The last fields of a very wide cell go by one name, so all must be there.
        if changed_rows != 0 || const { F::INDEX >= FieldSet::DISTINCT } {
            let next = F::Value::layers_mut(self.next.overwrite::<F>());
            for (old, next) in self.old.layers::<F>().iter().zip(next) {
                for row in set_bits(!changed_rows) {
                    next.as_chunks_mut().0[row % CHUNK_SIDE] = *row_of(old, row);
                }
            }
        }
    }
}

#[inline(always)]
fn row_of<V>(span: &[V; CHUNK_CELLS], row: usize) -> &[V; CHUNK_SIDE] {
    &span.as_chunks().0[row % CHUNK_SIDE]
}
