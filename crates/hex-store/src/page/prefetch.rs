//! Asking for parts of a page before they are needed.

use hex_core::__private::FieldVisitor;
use hex_core::{CHUNK_CELLS, CHUNK_SIDE, Field, FieldSet, Schema};

use super::{SharedPage, has};
use crate::vector::{prefetch, prefetch_bytes};

impl<S: Schema> SharedPage<S> {
    /// Starts to fetch `N` slots of some fields into the cache, from `first` on. Slot 0 brings the
    /// plane's count of sharers, which lies just before it.
    #[inline(always)]
    pub fn prefetch_slots<const N: usize>(&self, fields: FieldSet, first: usize) {
        struct Slots<'a, S: Schema, const N: usize>(&'a SharedPage<S>, FieldSet, usize);
        impl<S: Schema, const N: usize> FieldVisitor<S> for Slots<'_, S, N> {
            #[inline(always)]
            fn visit<F: Field<Schema = S>>(&mut self) {
                let Self(page, fields, first) = *self;
                if has::<F>(fields) {
                    page.prefetch_field::<F, N>(first);
                }
            }
        }
        S::visit_fields(Slots::<S, N>(self, fields, first));
    }

    /// As [`prefetch_slots`](Self::prefetch_slots), for one field.
    #[inline(always)]
    pub fn prefetch_field<F: Field<Schema = S>, const N: usize>(&self, first: usize) {
        prefetch_layers::<_, N>(self.layers::<F>(), first);
    }

    /// Starts to fetch what [`empty_in_row`](Self::empty_in_row) touches, but for the ages.
    #[inline(always)]
    pub(crate) fn prefetch_row(&self, row: usize) {
        each_field!(<F> own: &'a SharedPage<S> = self, row: usize = row => {
            // The count of a plane's sharers lies just before its values.
            prefetch_bytes(own.layers::<F>().as_ptr().cast::<i8>().wrapping_sub(1), 1);
            if !F::IS_AGE {
                for layer in own.layers::<F>() {
                    prefetch(&layer.as_chunks::<CHUNK_SIDE>().0[*row % CHUNK_SIDE]);
                }
            }
        });
    }
}

/// With debug assertions, the fields of one type share this code, and compile sooner.
#[cfg_attr(debug_assertions, inline(never))]
#[cfg_attr(not(debug_assertions), inline(always))]
fn prefetch_layers<V, const N: usize>(layers: &[[V; CHUNK_CELLS]], first: usize) {
    if first == 0 {
        prefetch_bytes(layers.as_ptr().cast::<i8>().wrapping_sub(16), 1);
    }
    for layer in layers {
        let start = layer.as_ptr().wrapping_add(first).cast::<i8>();
        // The run may start in the middle of a cache line. Asking for the last byte of each 64, and
        // not the first, still reaches the line in which it ends.
        let len = size_of::<[V; N]>();
        prefetch_bytes(start.wrapping_add(len.min(64) - 1), len);
    }
}
