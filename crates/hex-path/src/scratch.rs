//! The memory that searches reuse.

use std::fmt;

use hex_core::{Cell, Schema};

use crate::astar::RouteScratch;
use crate::search::SearchScratch;

/// The working memory of route and field searches. Keep one for each thread.
///
/// It grows by about 5 KiB plus a page for each chunk that a search touches, whatever the size of
/// the world, and keeps that memory: a route search no larger than earlier ones allocates
/// nothing. What it was used for before never shows in a result.
pub struct PathScratch<S: Schema = Cell> {
    pub(crate) search: SearchScratch<S>,
    pub(crate) route: RouteScratch,
}

impl<S: Schema> PathScratch<S> {
    /// An empty scratch.
    pub fn new() -> Self {
        Self { search: SearchScratch::new(), route: RouteScratch::default() }
    }

    /// How many cells the last route search stepped out of, which is what
    /// [`max_expansions`](crate::PathRequest::max_expansions) limits.
    pub fn expansions(&self) -> u64 {
        self.search.expansions
    }

    /// How many chunks the last route search looked at.
    pub fn chunks_touched(&self) -> usize {
        self.search.area.labels.chunks.keys().len()
    }
}

impl<S: Schema> Default for PathScratch<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Schema> fmt::Debug for PathScratch<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PathScratch")
            .field("expansions", &self.expansions())
            .field("chunks_touched", &self.chunks_touched())
            .finish_non_exhaustive()
    }
}
