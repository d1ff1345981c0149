//! One field of a chunk as worlds hold it, and the hooks through which they reach each field.

use triomphe::Arc;

use super::field_type::Blank;
use super::{Column, Field, FieldType, Schema};
use crate::CHUNK_CELLS;

/// One field of every cell of a chunk. Clones share the values until one of them writes.
///
/// It uses `triomphe`'s `Arc`, which has no weak references. Checking that nothing shares the
/// values is then a plain load, which every write can afford.
#[derive(Clone, Debug)]
pub struct Plane<V: FieldType>(Arc<Values<V>>);

#[derive(Clone, Debug)]
#[repr(C, align(16))]
struct Values<V: FieldType>(Column<V, CHUNK_CELLS>);

impl<V: FieldType> Plane<V> {
    /// The values, by slot.
    #[inline(always)]
    pub fn values(&self) -> &Column<V, CHUNK_CELLS> {
        &self.0.0
    }

    /// The values, for writing. They are copied first if they are shared.
    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut Column<V, CHUNK_CELLS> {
        if self.is_shared() {
            *self = Self::of(self.values());
        }
        self.own_values().expect("nothing shares a new copy")
    }

    /// Values to write over: the plane's own, or new ones if those are shared.
    #[inline(always)]
    pub fn overwrite(&mut self) -> &mut Column<V, CHUNK_CELLS> {
        if self.is_shared() {
            *self = Self::default();
        }
        self.own_values().expect("nothing shares a new plane")
    }

    /// Whether a write would have to copy the values first.
    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        !self.0.is_unique()
    }

    /// The values, for writing, unless they are shared.
    #[inline(always)]
    pub fn own_values(&mut self) -> Option<&mut Column<V, CHUNK_CELLS>> {
        Some(&mut Arc::get_mut(&mut self.0)?.0)
    }

    /// Whether both are the same values in memory.
    #[inline(always)]
    pub fn shares(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    #[cold]
    #[inline(never)]
    fn of(values: &Column<V, CHUNK_CELLS>) -> Self {
        Self(Arc::new(Values(*values)))
    }
}

impl<V: FieldType> Default for Plane<V> {
    #[cold]
    #[inline(never)]
    fn default() -> Self {
        Self(Arc::new(Values(Blank::BLANK)))
    }
}

/// Code to run for each field of a schema, with the field's own types.
pub trait FieldVisitor<S: Schema> {
    /// Runs for the field `F`.
    fn visit<F: Field<Schema = S>>(&mut self);
}
