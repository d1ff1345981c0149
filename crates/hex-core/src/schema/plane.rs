//! One field of a chunk as worlds hold it, and the hooks through which they reach each field.

use triomphe::Arc;

use super::{Field, FieldValue, Schema};
use crate::CHUNK_CELLS;

/// One field of every cell of a chunk. Clones share the values until one of them writes.
///
/// The count is `triomphe`'s, as it has no weak references: to learn that nothing shares the
/// values is then a plain load, which every write can afford.
#[derive(Clone, Debug)]
pub struct Plane<V>(Arc<Values<V>>);

#[derive(Clone, Debug)]
#[repr(C, align(16))]
struct Values<V>([V; CHUNK_CELLS]);

impl<V: FieldValue> Plane<V> {
    /// The values, by slot.
    #[inline(always)]
    pub fn values(&self) -> &[V; CHUNK_CELLS] {
        &self.0.0
    }

    /// The values, for writing. They are copied first if they are shared.
    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut [V; CHUNK_CELLS] {
        if !self.0.is_unique() {
            *self = Self::of(self.values());
        }
        &mut Arc::get_mut(&mut self.0).expect("nothing shares a new copy").0
    }

    /// Replaces all the values, in place unless they are shared.
    #[inline(always)]
    pub fn assign(&mut self, values: &[V; CHUNK_CELLS]) {
        match Arc::get_mut(&mut self.0) {
            Some(own) => own.0 = *values,
            None => *self = Self::of(values),
        }
    }

    /// Whether both are the same values in memory.
    #[inline(always)]
    pub fn shares(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    #[cold]
    #[inline(never)]
    fn of(values: &[V; CHUNK_CELLS]) -> Self {
        Self(Arc::new(Values(*values)))
    }
}

impl<V: FieldValue> Default for Plane<V> {
    fn default() -> Self {
        Self::of(&[V::ZERO; CHUNK_CELLS])
    }
}

/// Code to run for each field of a schema, with the field's own types.
pub trait FieldVisitor<S: Schema> {
    /// Runs for the field `F`.
    fn visit<F: Field<Schema = S>>(&mut self);
}

/// A step of one chunk, which reads rearranged copies of the fields and makes new planes.
///
/// Each field's copy, and each field's result, is a variable of its own. The compiler then drops
/// the copies that a rule never reads and the results that it only passes through, which it does
/// not do for a part of a struct.
pub trait FieldJob<S: Schema, const N: usize> {
    /// Makes the copy of one field.
    fn fill<F: Field<Schema = S>>(&self, copy: &mut [F::Value; N]);

    /// Does the work. `copy` gives the cell at an index of the copies, and `put` takes each slot
    /// with its old cell and its new one.
    fn run(&self, copy: impl Fn(usize) -> S, put: impl FnMut(usize, S, S));

    /// Takes the new plane of a field that changed.
    fn keep<F: Field<Schema = S>>(&mut self, plane: &[F::Value; CHUNK_CELLS]);
}

/// What a step stores when a rule turns `old` into `new`, and whether that is a change.
#[inline(always)]
pub fn stepped<V: FieldValue>(old: V, new: V) -> (V, bool) {
    let stored = if new.to_bits() == old.to_bits() { old } else { new.without_negative_zero() };
    (stored, stored.to_bits() != old.to_bits())
}
