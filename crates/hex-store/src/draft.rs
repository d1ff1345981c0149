//! A page that is built outside any world.

use std::fmt;

use fearless_simd::{Level, dispatch};
use hex_core::{Bitboard, Page, Planes, Schema};

use crate::page::cells_where;

/// A page outside any world: build one on any thread, then hand it to
/// [`replace_chunk`](crate::HexWorld::replace_chunk).
#[derive(Clone)]
pub struct Draft<S: Schema> {
    page: Box<Page<S>>,
    /// The filled cells, if they are known.
    filled: Option<Bitboard>,
}

impl<S: Schema> Draft<S> {
    /// A draft whose cells are all empty.
    pub fn new() -> Self {
        Self { page: Box::new(Planes::EMPTY), filled: Some(Bitboard::EMPTY) }
    }

    /// The cells.
    #[inline]
    pub fn page(&self) -> &Page<S> {
        &self.page
    }

    /// The cells, for writing.
    #[inline]
    pub fn page_mut(&mut self) -> &mut Page<S> {
        self.filled = None;
        &mut self.page
    }

    /// Works out which cells are filled. The world does so itself if need be; calling this on a
    /// worker thread takes that work off the thread that owns the world.
    pub fn seal(&mut self) {
        self.filled();
    }

    pub(crate) fn filled(&mut self) -> Bitboard {
        *self.filled.get_or_insert_with(|| filled_cells::<S>(&self.page))
    }
}

/// The filled cells of a plain page.
pub(crate) fn filled_cells<S: Schema>(page: &Page<S>) -> Bitboard {
    dispatch!(Level::new(), simd => cells_where(simd, #[inline(always)] |at| page.get(at).is_filled()))
}

impl<S: Schema> Default for Draft<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Schema> fmt::Debug for Draft<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Draft").finish_non_exhaustive()
    }
}
