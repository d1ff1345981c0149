//! The memory that searches reuse.

use std::fmt;

use hex_core::{Cell, Schema};

use crate::astar::RouteScratch;
use crate::field::FloodScratch;
use crate::search::{SearchScratch, SourceScratch};

/// The working memory of route and field searches. Keep one for each thread.
///
/// It grows by about 5 KiB for each chunk that a search touches, whatever the size of
/// the world: a page more if the search fetches, and 8 KiB more once costs pass 2²⁹. It keeps that
/// memory, so a route search no larger than earlier ones allocates nothing. What it was used for
/// before never shows in a result.
pub struct PathScratch<S: Schema = Cell> {
    pub(crate) source: SourceScratch<S>,
    pub(crate) search: SearchScratch,
    pub(crate) flood: FloodScratch,
    pub(crate) route: RouteScratch,
}

impl<S: Schema> PathScratch<S> {
    /// An empty scratch.
    pub fn new() -> Self {
        let (source, flood, route) = Default::default();
        Self { source, search: SearchScratch::new(), flood, route }
    }

    /// How many cells the last route search stepped out of, which is what
    /// [`max_expansions`](crate::PathRequest::max_expansions) limits.
    pub fn expansions(&self) -> u64 {
        self.search.expansions
    }

    /// How many chunks the last route search looked at.
    pub fn chunks_touched(&self) -> usize {
        self.search.area.chunk_count()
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
