//! The local arrays that a schema lends to the loop that steps a rule.
//!
//! Each array is a variable of its own, so the compiler drops those of a field that the rule only
//! passes through. It does not do that for a part of a struct, which is why
//! [`schema!`](crate::schema!) declares them and a [`Local`] holds only references.

use super::{Column, Field, FieldType, FieldValue, Schema};
use crate::CHUNK_CELLS;

/// Work that needs a copy of `N` values, and a plane of results, for each field.
pub trait FieldJob<S: Schema, const N: usize> {
    /// Does the work.
    fn run(self, locals: &mut impl Locals<S, N>);
}

/// A [`Local`] for each field of `S`.
pub trait Locals<S: Schema, const N: usize> {
    /// The cell at an index of the copies.
    fn get(&self, index: usize) -> S;

    /// Keeps the result of a rule that turned `old` into `new`.
    fn put(&mut self, slot: usize, old: S, new: S);

    /// Runs `visitor` for each field, in the order declared.
    fn visit(&mut self, visitor: impl LocalVisitor<S, N>);
}

/// Code to run for the [`Local`] of each field, with the field's own types.
pub trait LocalVisitor<S: Schema, const N: usize> {
    /// Runs for the field `F`.
    fn visit<F: Field<Schema = S>>(&mut self, local: &mut Local<'_, F::Value, N>);
}

/// What a step keeps for one field.
#[derive(Debug)]
pub struct Local<'a, V: FieldType, const N: usize> {
    /// The values that the rule's neighbours are read from.
    pub copy: &'a mut Column<V, N>,
    /// What the rule made of each slot.
    pub results: &'a mut Column<V, CHUNK_CELLS>,
    /// How the present row of those differs from the old one.
    differences: Differences,
    /// Whether a row of the chunk has differed. If the compiler can tell that none ever does, it
    /// drops all that depends on this.
    pub differs: bool,
}

impl<'a, V: FieldType, const N: usize> Local<'a, V, N> {
    /// Lends the two arrays to a step.
    #[inline(always)]
    pub fn new(
        copy: &'a mut Aligned<Column<V, N>>,
        results: &'a mut Aligned<Column<V, CHUNK_CELLS>>,
    ) -> Self {
        Self {
            copy: &mut copy.0,
            results: &mut results.0,
            differences: Differences::NONE,
            differs: false,
        }
    }

    /// Keeps what a rule made of `old`.
    #[inline(always)]
    pub fn put(&mut self, slot: usize, old: V, new: V) {
        V::write::<CHUNK_CELLS>(self.results, slot, new);
        for layer in 0..V::LENGTH {
            self.differences.note(old.elements()[layer], new.elements()[layer]);
        }
    }

    /// Notes whether the row that has been [put](Self::put) differs.
    #[inline(always)]
    pub fn end_row(&mut self) {
        self.differs |= self.differences.any();
        // The words are cleared one by one. If the struct were assigned as a whole, the compiler
        // would pack them into one integer, and could not keep them in vector lanes.
        let Differences(a, b, c, d) = &mut self.differences;
        (*a, *b, *c, *d) = (0, 0, 0, 0);
    }
}

/// A local array that starts on a cache line, so that few vectors of it straddle two.
#[derive(Debug)]
#[repr(C, align(64))]
pub struct Aligned<T>(pub T);

/// The bits in which a field's new values have differed from its old ones. Only the word of the
/// field's own width is used, so that the compiler keeps it in lanes of that width.
#[derive(Debug, Default)]
pub struct Differences(u8, u16, u32, u64);

impl Differences {
    const NONE: Self = Self(0, 0, 0, 0);

    /// Notes the bits in which two values differ.
    #[inline(always)]
    pub fn note<V: FieldValue>(&mut self, old: V, new: V) {
        let bits = old.to_bits() ^ new.to_bits();
        match const { V::KIND.byte_size() } {
            1 => self.0 |= bits as u8,
            2 => self.1 |= bits as u16,
            4 => self.2 |= bits as u32,
            _ => self.3 |= bits,
        }
    }

    /// Whether any value has changed.
    #[inline(always)]
    pub fn any(&self) -> bool {
        self.0 != 0 || self.1 != 0 || self.2 != 0 || self.3 != 0
    }
}

/// The body of [`Schema::run_field_job`].
#[doc(hidden)]
#[macro_export]
macro_rules! __run_field_job {
    ($job:ident, $copied:ident, $name:ident { $($field:ident: $type:ty as $tag:ident),+ }) => {{
        struct __Locals<'a, const __N: usize> {
            $($field: $crate::__private::Local<'a, $type, __N>,)+
        }

        impl<const __N: usize> $crate::__private::Locals<$name, __N> for __Locals<'_, __N> {
            #[inline(always)]
            fn get(&self, index: usize) -> $name {
                $name { $($field: <$type as $crate::FieldType>::read::<__N>(self.$field.copy, index)),+ }
            }

            #[inline(always)]
            fn put(&mut self, slot: usize, old: $name, new: $name) {
                $(self.$field.put(slot, old.$field, new.$field);)+
            }

            #[inline(always)]
            fn visit(&mut self, mut visitor: impl $crate::__private::LocalVisitor<$name, __N>) {
                $(visitor.visit::<$tag>(&mut self.$field);)+
            }
        }

        $job.run(&mut __Locals {$(
            $field: $crate::__private::Local::new(
                &mut $crate::__private::Aligned($crate::__private::Blank::BLANK),
                &mut $crate::__private::Aligned($crate::__private::Blank::BLANK),
            ),
        )+})
    }};
}
