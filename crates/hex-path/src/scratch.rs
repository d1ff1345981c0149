//! The memory that searches reuse.

use std::fmt;

use hex_core::{CHUNK_CELLS, Cell, Schema};

use crate::astar::RouteScratch;
use crate::search::{SearchScratch, SourceScratch};
use crate::sweep::Sweep;
use crate::turns::TurnScratch;

/// The working memory of route and field searches. Keep one for each thread.
///
/// It grows by about 5 KiB for each chunk that a search touches, whatever the size of the world:
/// a page more if the search loads, 8 KiB more once costs pass 2²⁹, and about 40 KiB more by turns.
/// It keeps that memory, so an [`astar_path`](crate::astar_path) over ground that it has searched
/// before allocates nothing. What it was used for before never shows in a result.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_path::{PathRequest, PathScratch, Walkable, astar_path};
/// # use hex_store::world_empty;
/// # let world = world_empty();
/// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
/// let mut scratch = PathScratch::new();
/// let kept =
///     astar_path(&world, PathRequest::new((0, 0), (4, 0)), &walk, &mut scratch)?.clone();
/// let next = astar_path(&world, PathRequest::new((4, 0), (4, 3)), &walk, &mut scratch)?;
/// assert_eq!(kept.cost + next.cost, 7);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct PathScratch<S: Schema = Cell> {
    pub(crate) source: SourceScratch<S>,
    pub(crate) search: SearchScratch,
    pub(crate) sweep: Sweep,
    pub(crate) route: RouteScratch,
    pub(crate) turns: TurnScratch,
}

impl<S: Schema> PathScratch<S> {
    /// An empty scratch.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_path::PathScratch;
    /// let scratch: PathScratch = PathScratch::new();
    /// assert_eq!((scratch.expansions(), scratch.chunks_touched()), (0, 0));
    /// ```
    pub fn new() -> Self {
        Self {
            source: SourceScratch::default(),
            search: SearchScratch::new(),
            sweep: Sweep::new(),
            route: RouteScratch::default(),
            turns: TurnScratch::default(),
        }
    }

    /// How many cells the last route search stepped out of, which is what
    /// [`max_expansions`](crate::PathRequest::max_expansions) limits. A long search takes whole
    /// chunks at once, and each counts for all its cells.
    pub fn expansions(&self) -> u64 {
        self.search.expansions + (self.sweep.entered * CHUNK_CELLS) as u64
    }

    /// How many chunks the last route search looked at.
    pub fn chunks_touched(&self) -> usize {
        let by_cells = self.search.area.labels.chunks.keys();
        self.sweep.chunk_count() + by_cells.iter().filter(|&&key| !self.sweep.has_read(key)).count()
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
