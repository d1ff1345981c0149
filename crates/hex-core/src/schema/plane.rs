//! One field of a chunk as worlds hold it, and the hooks through which they reach each field.

use triomphe::Arc;

use super::{Field, FieldValue, Schema};
use crate::{CHUNK_CELLS, FieldSet};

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
        if self.is_shared() {
            *self = Self::of(self.values());
        }
        self.own_values().expect("nothing shares a new copy")
    }

    /// Values to write over: the plane's own, or new ones if those are shared.
    #[inline(always)]
    pub fn overwrite(&mut self) -> &mut [V; CHUNK_CELLS] {
        if self.is_shared() {
            *self = Self::default();
        }
        self.own_values().expect("nothing shares a new plane")
    }

    /// Takes the part of a step's results that starts at slot `first`. Parts come in order, and
    /// nothing is written until one differs from `old`, which adds the field to `changed`.
    #[inline(always)]
    pub fn put_part<F: Field>(
        &mut self,
        first: usize,
        part: &[V; PART_CELLS],
        old: &[V; CHUNK_CELLS],
        changed: &mut FieldSet,
    ) {
        if !changed.intersects(FieldSet::of::<F>()) {
            let (mut bits, before) = (Differences::default(), &old[first..][..PART_CELLS]);
            for offset in 0..PART_CELLS {
                bits.note(before[offset], part[offset]);
            }
            if !bits.any() {
                return;
            }
            *changed |= FieldSet::of::<F>();
            if first > 0 {
                self.overwrite()[..first].copy_from_slice(&old[..first]);
            }
        }
        self.overwrite()[first..][..PART_CELLS].copy_from_slice(part);
    }

    /// Whether a write would have to copy the values first.
    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        !self.0.is_unique()
    }

    /// The values, for writing, unless they are shared.
    #[inline(always)]
    pub fn own_values(&mut self) -> Option<&mut [V; CHUNK_CELLS]> {
        Some(&mut Arc::get_mut(&mut self.0)?.0)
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
    #[cold]
    #[inline(never)]
    fn default() -> Self {
        Self(Arc::new(Values([V::ZERO; CHUNK_CELLS])))
    }
}

/// Code to run for each field of a schema, with the field's own types.
pub trait FieldVisitor<S: Schema> {
    /// Runs for the field `F`.
    fn visit<F: Field<Schema = S>>(&mut self);
}

/// A step of one chunk, which reads rearranged copies of the fields and makes new planes.
///
/// Each field's copy is a variable of its own, so the compiler drops those that a rule never reads,
/// which it does not do for a part of a struct. The results of a wide cell are such variables too,
/// which drops the fields that a rule only passes through. Those of a narrow cell go to their
/// planes after each part. Written there directly, they would need checks for overlap at run time.
pub trait FieldJob<S: Schema, const N: usize> {
    /// Makes the copy of one field.
    fn fill<F: Field<Schema = S>>(&self, copy: &mut [F::Value; N]);

    /// One field of the chunk itself.
    fn old<F: Field<Schema = S>>(&self) -> &[F::Value; CHUNK_CELLS];

    /// Does the work, [`PART_CELLS`] slots at a time. `old` gives the cell in a slot, and `copy` that
    /// at an index of the copies.
    ///
    /// `results` is a place for those of one part, and two functions that are handed it. The first
    /// takes the part's first slot, an offset from that, and the old and new cell there. The second
    /// ends the part that starts at a slot.
    fn run<T>(
        &self,
        old: impl Fn(usize) -> S,
        copy: impl Fn(usize) -> S,
        results: (&mut T, impl FnMut(&mut T, usize, usize, S, S), impl FnMut(&T, usize)),
    );
}

/// The cells in each part of a [`FieldJob`].
pub const PART_CELLS: usize = 256;

/// The most bytes in a cell that a [`FieldJob`] counts as narrow.
pub const NARROW_CELL_BYTES: usize = 8;

/// What a step stores when a rule turns `old` into `new`.
#[inline(always)]
pub fn stepped<V: FieldValue>(old: V, new: V) -> V {
    if new.to_bits() == old.to_bits() { old } else { new.without_negative_zero() }
}

/// A local array that starts on a cache line, so that no vector of it straddles two.
#[derive(Debug)]
#[repr(C, align(64))]
pub struct Aligned<T>(pub T);

/// The bits in which a field's new values have differed from its old ones. Only the word of the
/// field's own width is used, so that the compiler keeps it in lanes of that width.
#[derive(Debug, Default)]
pub struct Differences(u8, u16, u32, u64);

impl Differences {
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
