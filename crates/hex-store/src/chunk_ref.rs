//! One chunk, for reading.

use std::borrow::Cow;
use std::fmt;

use fearless_simd::Level;
use hex_core::{
    Axial, Bitboard, CHUNK_SIDE, ChunkKey, Field, FieldSet, Page, Planes, Schema, Span,
};

use crate::ages::{Lag, UNWRITTEN};
use crate::content::Content;
use crate::frame::Frame;
use crate::page::SharedPage;

/// The cells of one chunk, for reading. It borrows a resident page, or has a share of its own in
/// one. Slots are taken modulo [`CHUNK_CELLS`](hex_core::CHUNK_CELLS).
///
/// # Examples
///
/// ```
/// # use {hex_core::*, hex_store::*};
/// # let mut world = world_empty();
/// world.set_cell((33, 2), Cell { color: 1, height: 9, age: 0 });
/// let (chunk, slot) = (world.chunk((33, 2)).unwrap(), Axial::new(33, 2).slot());
/// assert_eq!((chunk.get(slot).height, chunk.field_span::<HeightField>()[slot]), (9, 9));
/// assert!(chunk.filled_cells().map(|(position, _)| position).eq([Axial::new(33, 2)]));
/// ```
#[derive(Clone)]
pub struct ChunkRef<'w, S: Schema> {
    cells: Held<'w, S>,
    key: ChunkKey,
    lag: Lag,
}

#[derive(Clone)]
enum Held<'w, S: Schema> {
    Borrowed(&'w SharedPage<S>, &'w Frame),
    Owned(Box<Content<S>>),
}

impl<'w, S: Schema> ChunkRef<'w, S> {
    #[inline]
    pub(crate) fn new(key: ChunkKey, page: &'w SharedPage<S>, frame: &'w Frame, now: u64) -> Self {
        Self { cells: Held::Borrowed(page, frame), key, lag: frame.lag::<S>(now) }
    }

    pub(crate) fn owning(key: ChunkKey, content: Content<S>, now: u64) -> Self {
        let lag = Lag::of::<S>(content.settled_at, now);
        Self { cells: Held::Owned(Box::new(content)), key, lag }
    }

    /// The page, whose ages are behind by the [`lag`](Self::lag).
    #[inline(always)]
    pub(crate) fn stored_page(&self) -> &SharedPage<S> {
        match &self.cells {
            Held::Borrowed(page, _) => page,
            Held::Owned(content) => &content.page,
        }
    }

    pub(crate) fn lag(&self) -> Lag {
        self.lag
    }

    /// The filled cells of a chunk that exists, by row.
    #[inline]
    fn filled_rows(&self) -> &[u32; CHUNK_SIDE] {
        match &self.cells {
            Held::Borrowed(_, frame) => frame.filled_rows(),
            Held::Owned(content) => &content.filled.rows,
        }
    }

    /// Which chunk this is.
    #[inline]
    pub fn key(&self) -> ChunkKey {
        self.key
    }

    /// Whether the chunk exists. If not, it is scenery.
    #[inline]
    pub fn exists(&self) -> bool {
        match &self.cells {
            Held::Borrowed(_, frame) => frame.exists(),
            Held::Owned(content) => content.settled_at != UNWRITTEN,
        }
    }

    /// The cell in `slot`.
    #[inline(always)]
    pub fn get(&self, slot: usize) -> S {
        self.lag.add_to_cell(self.stored_page().get(slot))
    }

    /// The cells that are filled.
    #[inline]
    pub fn filled(&self) -> Bitboard {
        if self.exists() {
            Bitboard { rows: *self.filled_rows() }
        } else {
            self.stored_page().filled(Level::new())
        }
    }

    /// The filled cells with their positions, in slot order.
    #[inline]
    pub fn filled_cells(&self) -> impl Iterator<Item = (Axial, S)> {
        self.filled().slots().map(|slot| (self.key.position(slot), self.get(slot)))
    }

    /// Whether every field of every cell is zero.
    pub fn is_blank(&self) -> bool {
        self.stored_page().is_blank()
    }

    /// One field of every cell.
    ///
    /// The age has no shared span, because stored ages lag; asking for it fails to compile. Read
    /// it through [`get`](Self::get), [`page`](Self::page) or a mutable view.
    #[inline]
    pub fn field_span<F: Field<Schema = S>>(&self) -> &Span<F> {
        span::<F>(self.stored_page())
    }

    /// A copy of all the cells.
    #[inline]
    pub fn page(&self) -> Cow<'_, Page<S>> {
        let mut page = Planes::EMPTY;
        self.copy_to(&mut page);
        Cow::Owned(page)
    }

    /// Copies all the cells into `page`.
    #[inline]
    pub fn copy_to(&self, page: &mut Page<S>) {
        self.stored_page().copy_to(page, FieldSet::ALL);
        if let Some(ages) = page.ages_mut().filter(|_| self.lag.is_some()) {
            self.lag.add_to_ages(ages, self.filled_rows(), Level::new());
        }
    }

    /// The page with its lag added to the ages. Every other field stays shared with the world's
    /// page.
    pub(crate) fn into_settled_page(self) -> SharedPage<S> {
        let (lag, filled) = (self.lag, *self.filled_rows());
        let mut page = match self.cells {
            Held::Borrowed(page, _) => page.clone(),
            Held::Owned(content) => content.page,
        };
        if lag.is_some()
            && let Some(ages) = page.ages_mut()
        {
            lag.add_to_ages(ages, &filled, Level::new());
        }
        page
    }

    /// The chunk as it would be after so many more decay steps in which nothing dies. Scenery
    /// stays as it is.
    #[must_use]
    pub fn older_by(self, steps: u64) -> Self {
        let steps = if self.exists() { steps } else { 0 };
        Self { lag: Lag::of::<S>(0, steps.saturating_add(self.lag.0.into())), ..self }
    }

    /// A chunk that does not borrow the world, and does not follow it. No cell is copied.
    pub fn into_owned(self) -> ChunkRef<'static, S> {
        let content = match self.cells {
            Held::Borrowed(page, frame) => Box::new(frame.content(page)),
            Held::Owned(content) => content,
        };
        ChunkRef { cells: Held::Owned(content), key: self.key, lag: self.lag }
    }
}

impl<S: Schema> fmt::Debug for ChunkRef<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ChunkRef").field(&self.key).finish()
    }
}

/// The cells of a page in memory, in two words that can be copied and read without a branch.
#[derive(Clone, Copy, Debug)]
pub struct PageRef<'w, S: Schema> {
    pub(crate) page: &'w SharedPage<S>,
    pub(crate) lag: Lag,
}

impl<'w, S: Schema> PageRef<'w, S> {
    /// A reference to a page whose stored ages are true.
    #[inline]
    pub fn new(page: &'w SharedPage<S>) -> Self {
        Self { page, lag: Lag(0) }
    }

    /// Starts to fetch the page into the cache.
    #[inline(always)]
    pub fn prefetch(self) {
        self.page.prefetch_slots::<{ hex_core::CHUNK_CELLS }>(FieldSet::ALL, 0);
    }

    /// The page, if its ages are true.
    #[inline(always)]
    pub fn settled(self) -> Option<&'w SharedPage<S>> {
        (!self.lag.is_some()).then_some(self.page)
    }

    /// The cell in `slot`, which is taken modulo [`CHUNK_CELLS`](hex_core::CHUNK_CELLS).
    #[inline(always)]
    pub fn get(self, slot: usize) -> S {
        self.lag.add_to_cell(self.page.get(slot))
    }
}

#[inline]
pub(crate) fn span<F: Field>(page: &SharedPage<F::Schema>) -> &Span<F> {
    const { assert!(!F::IS_AGE, "the age has no shared span: read cells, or take a mutable view") };
    page.span::<F>()
}
