//! One chunk, one plane or one field, for writing.

use std::fmt;
use std::ops::{Deref, DerefMut};

use hex_core::{ChunkKey, Field, FieldSet, Page, Planes, Schema, Span};

use crate::{HexWorld, PageId, Residency};

/// The buffer behind [`ChunkMut`] and [`SpanMut`], the *views* of a chunk.
///
/// A world's own planes may be shared, so a view edits a plain copy. When it closes, only the
/// fields that differ are written back, and the others stay shared.
pub(crate) struct View<S: Schema> {
    /// The copy, which is allocated on first use.
    page: Option<Box<Page<S>>>,
    /// The chunk that is open, and the fields of it that `page` holds.
    pub(crate) open: Option<(PageId, FieldSet)>,
}

impl<S: Schema> View<S> {
    pub(crate) fn new() -> Self {
        Self { page: None, open: None }
    }

    #[inline]
    pub(crate) fn page(&self) -> &Page<S> {
        self.page.as_ref().expect("a view is open")
    }

    #[inline]
    pub(crate) fn page_mut(&mut self) -> &mut Page<S> {
        self.page.get_or_insert_with(|| Box::new(Planes::EMPTY))
    }
}

/// The cells of one chunk, for writing. It dereferences to the chunk's [`Page`], with true ages.
///
/// The world takes the fields that changed when it is dropped, and empties any cell outside its
/// shape. If it is leaked, that waits for the next view, step, eviction or commit.
pub struct ChunkMut<'w, R: Residency, S: Schema> {
    world: &'w mut HexWorld<R, S>,
    id: PageId,
}

impl<'w, R: Residency, S: Schema> ChunkMut<'w, R, S> {
    pub(crate) fn new(world: &'w mut HexWorld<R, S>, id: PageId) -> Self {
        Self { world, id }
    }

    /// Which chunk this is.
    #[inline]
    pub fn key(&self) -> ChunkKey {
        self.world.resident.key(self.id)
    }

    /// One field of every cell.
    #[inline]
    pub fn field_span<F: Field<Schema = S>>(&self) -> &Span<F> {
        F::span(self)
    }

    /// One field of every cell, for writing.
    #[inline]
    pub fn field_span_mut<F: Field<Schema = S>>(&mut self) -> &mut Span<F> {
        F::span_mut(self)
    }
}

impl<R: Residency, S: Schema> Deref for ChunkMut<'_, R, S> {
    type Target = Page<S>;

    #[inline]
    fn deref(&self) -> &Page<S> {
        self.world.view.page()
    }
}

impl<R: Residency, S: Schema> DerefMut for ChunkMut<'_, R, S> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Page<S> {
        self.world.view.page_mut()
    }
}

impl<R: Residency, S: Schema> Drop for ChunkMut<'_, R, S> {
    fn drop(&mut self) {
        self.world.close_view();
    }
}

/// One field of every cell of a chunk, for writing. It behaves as a [`ChunkMut`] does.
pub struct SpanMut<'w, R: Residency, F: Field>(pub(crate) ChunkMut<'w, R, F::Schema>);

impl<R: Residency, F: Field> Deref for SpanMut<'_, R, F> {
    type Target = Span<F>;

    #[inline]
    fn deref(&self) -> &Span<F> {
        self.0.field_span::<F>()
    }
}

impl<R: Residency, F: Field> DerefMut for SpanMut<'_, R, F> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Span<F> {
        self.0.field_span_mut::<F>()
    }
}

/// One field of one cell, for writing. The world takes the value when this is dropped.
pub struct FieldMut<'w, R: Residency, F: Field> {
    world: &'w mut HexWorld<R, F::Schema>,
    id: PageId,
    slot: usize,
    value: F::Value,
}

impl<'w, R: Residency, F: Field> FieldMut<'w, R, F> {
    #[inline]
    pub(crate) fn new(world: &'w mut HexWorld<R, F::Schema>, id: PageId, slot: usize) -> Self {
        let value = world.resident.get(id).0.value::<F>(slot);
        Self { world, id, slot, value }
    }
}

impl<R: Residency, F: Field> Deref for FieldMut<'_, R, F> {
    type Target = F::Value;

    #[inline]
    fn deref(&self) -> &F::Value {
        &self.value
    }
}

impl<R: Residency, F: Field> DerefMut for FieldMut<'_, R, F> {
    #[inline]
    fn deref_mut(&mut self) -> &mut F::Value {
        &mut self.value
    }
}

impl<R: Residency, F: Field> Drop for FieldMut<'_, R, F> {
    #[inline]
    fn drop(&mut self) {
        let mut cell = self.world.resident.get(self.id).0.get(self.slot);
        *F::of(&mut cell) = self.value;
        self.world.put(self.id, self.slot, cell);
    }
}

impl<R: Residency, S: Schema> fmt::Debug for ChunkMut<'_, R, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ChunkMut").field(&self.key()).finish()
    }
}

impl<R: Residency, F: Field> fmt::Debug for SpanMut<'_, R, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SpanMut").field(&self.0.key()).finish()
    }
}

impl<R: Residency, F: Field> fmt::Debug for FieldMut<'_, R, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
