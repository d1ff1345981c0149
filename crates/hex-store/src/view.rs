//! Views of one chunk, one plane or one field.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, DerefMut};

use fearless_simd::Level;
use hex_core::{Axial, Bitboard, CHUNK_CELLS, ChunkKey, Field, Page, Planes, Schema, Span};

use crate::frame::{Frame, add_lag, aged, find_filled};
use crate::{HexWorld, PageId, Residency};

/// The cells of one chunk, for reading. It borrows a resident page, or owns a copy of one that
/// was read from the backing store. Slots are taken modulo [`CHUNK_CELLS`].
#[derive(Clone)]
pub struct ChunkRef<'w, S: Schema> {
    frame: Cow<'w, Box<Frame<S>>>,
    key: ChunkKey,
    lag: u16,
}

impl<'w, S: Schema> ChunkRef<'w, S> {
    #[inline]
    pub(crate) fn new(key: ChunkKey, frame: Cow<'w, Box<Frame<S>>>, now: u64) -> Self {
        Self { lag: frame.lag(now), frame, key }
    }

    /// Which chunk this is.
    #[inline]
    pub fn key(&self) -> ChunkKey {
        self.key
    }

    /// Whether the chunk exists. If not, it is scenery.
    #[inline]
    pub fn exists(&self) -> bool {
        self.frame.exists()
    }

    /// The cell in `slot`.
    #[inline(always)]
    pub fn get(&self, slot: usize) -> S {
        aged(self.frame.page.get(slot % CHUNK_CELLS), self.lag)
    }

    /// The cells that are filled.
    #[inline]
    pub fn filled(&self) -> Bitboard {
        if self.exists() {
            self.frame.filled()
        } else {
            find_filled::<S>(&self.frame.page, Level::new()).0
        }
    }

    /// The filled cells with their positions, in slot order.
    #[inline]
    pub fn filled_cells(&self) -> impl Iterator<Item = (Axial, S)> {
        self.filled().slots().map(|slot| (self.key.position(slot), self.get(slot)))
    }

    /// Whether every field of every cell is zero.
    pub fn is_blank(&self) -> bool {
        self.frame.page.is_same(&Planes::EMPTY)
    }

    /// One field of every cell.
    ///
    /// The age has no shared span, because stored ages lag; asking for it fails to compile. Read
    /// it through [`get`](Self::get), [`page`](Self::page) or a mutable view.
    #[inline]
    pub fn field_span<F: Field<Schema = S>>(&self) -> &Span<F> {
        span::<F>(&self.frame)
    }

    /// All the cells. This is a copy only if ages have to be brought up to date.
    #[inline]
    pub fn page(&self) -> Cow<'_, Page<S>> {
        let mut page = Cow::Borrowed(&self.frame.page);
        if self.lag > 0 {
            add_lag::<S>(page.to_mut(), &self.frame.filled(), self.lag, Level::new());
        }
        page
    }

    /// Copies all the cells into `page`.
    #[inline]
    pub fn copy_to(&self, page: &mut Page<S>) {
        page.clone_from(&self.frame.page);
        if self.lag > 0 {
            add_lag::<S>(page, &self.frame.filled(), self.lag, Level::new());
        }
    }

    /// A copy that does not borrow the world, and does not follow it.
    pub fn into_owned(self) -> ChunkRef<'static, S> {
        ChunkRef { frame: Cow::Owned(self.frame.into_owned()), key: self.key, lag: self.lag }
    }
}

/// The cells of a page in memory, in two words that can be copied and read without a branch.
#[derive(Clone, Copy, Debug)]
pub struct PageRef<'w, S: Schema> {
    pub(crate) page: &'w Page<S>,
    pub(crate) lag: u16,
}

impl<'w, S: Schema> PageRef<'w, S> {
    /// For a page whose ages are true.
    #[inline]
    pub fn new(page: &'w Page<S>) -> Self {
        Self { page, lag: 0 }
    }

    /// Starts to fetch the page into the cache.
    #[inline(always)]
    pub fn prefetch(self) {
        crate::vector::prefetch(self.page);
    }

    /// The page, if its ages are true.
    #[inline(always)]
    pub fn settled(self) -> Option<&'w Page<S>> {
        (self.lag == 0).then_some(self.page)
    }

    /// The cell in `slot`, which is taken modulo [`CHUNK_CELLS`].
    #[inline(always)]
    pub fn get(self, slot: usize) -> S {
        aged(self.page.get(slot % CHUNK_CELLS), self.lag)
    }
}

#[inline]
pub(crate) fn span<F: Field>(frame: &Frame<F::Schema>) -> &Span<F> {
    const { assert!(!F::IS_AGE, "the age has no shared span: read cells, or take a mutable view") };
    F::span(&frame.page)
}

/// The cells of one chunk, for writing. It dereferences to the chunk's [`Page`], with true ages.
///
/// When it is dropped, the world empties any cell outside its shape, counts the chunk again and
/// wakes it. If it is leaked, that waits for the next view, decay step, eviction or commit.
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
        self.world.directory.slot(self.id).key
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
        &self.world.directory.frame(self.id).page
    }
}

impl<R: Residency, S: Schema> DerefMut for ChunkMut<'_, R, S> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Page<S> {
        &mut self.world.directory.frame_mut(self.id).page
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
        let value = F::span(&world.directory.frame(id).page)[slot];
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
        let mut cell = self.world.directory.frame(self.id).page.get(self.slot);
        *F::of(&mut cell) = self.value;
        self.world.put(self.id, self.slot, cell);
    }
}

impl<S: Schema> fmt::Debug for ChunkRef<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ChunkRef").field(&self.key).finish()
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
