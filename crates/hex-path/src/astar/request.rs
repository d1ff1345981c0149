//! What a route search is asked, and what it answers.

use hex_core::{Axial, ChunkKey};

use crate::search::MOST_CHUNKS;
use crate::{DEFAULT_MAX_CHUNKS, MissingChunkPolicy};

/// Where a route starts and may end, and how far the search may go.
///
/// # Examples
///
/// ```
/// use hex_core::Axial;
/// use hex_path::PathRequest;
///
/// let wells = [Axial::new(9, 0), Axial::new(-4, 7)];
/// let request = PathRequest::to_any((0, 0), &wells).max_expansions(10_000).partial(true);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct PathRequest<'g> {
    pub(super) start: Axial,
    goals: Goals<'g>,
    pub(super) policy: MissingChunkPolicy,
    pub(super) partial: bool,
    pub(super) max_cost: Option<u64>,
    pub(super) max_expansions: u64,
    pub(super) max_chunks: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Goals<'g> {
    One(Axial),
    Any(&'g [Axial]),
}

impl<'g> PathRequest<'g> {
    /// A route from `start` to `goal`.
    pub fn new(start: impl Into<Axial>, goal: impl Into<Axial>) -> Self {
        Self { goals: Goals::One(goal.into()), ..Self::to_any(start, &[]) }
    }

    /// A route from `start` to whichever of `goals` is cheapest to reach.
    pub fn to_any(start: impl Into<Axial>, goals: &'g [Axial]) -> Self {
        Self {
            start: start.into(),
            goals: Goals::Any(goals),
            policy: MissingChunkPolicy::default(),
            partial: false,
            max_cost: None,
            max_expansions: u64::MAX,
            max_chunks: DEFAULT_MAX_CHUNKS,
        }
    }

    /// Sets what to make of chunks that are not in memory.
    pub fn missing_chunks(self, policy: MissingChunkPolicy) -> Self {
        Self { policy, ..self }
    }

    /// If no goal is reached, gives the cheapest route to the searched cell that is fewest steps
    /// from one. Without this the path is then empty.
    pub fn partial(self, partial: bool) -> Self {
        Self { partial, ..self }
    }

    /// Gives up as soon as it is clear that every route would cost more than this.
    pub fn max_cost(self, max_cost: u64) -> Self {
        Self { max_cost: Some(max_cost), ..self }
    }

    /// Gives up after stepping out of this many cells, which bounds the time.
    pub fn max_expansions(self, max_expansions: u64) -> Self {
        Self { max_expansions, ..self }
    }

    /// Gives up rather than spread over more chunks than this, which bounds the memory. The
    /// default is [`DEFAULT_MAX_CHUNKS`], and more than 524,288 counts as that.
    pub fn max_chunks(self, max_chunks: usize) -> Self {
        Self { max_chunks: max_chunks.min(MOST_CHUNKS), ..self }
    }

    pub(super) fn goals(&self) -> &[Axial] {
        match &self.goals {
            Goals::One(goal) => std::slice::from_ref(goal),
            Goals::Any(goals) => goals,
        }
    }
}

/// How a route search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PathStatus {
    /// The route is a cheapest one.
    Found,
    /// It is proven that no goal can be reached.
    NoPath,
    /// A chunk that is not in memory could change the answer. [`Route::missing`] says which.
    Indeterminate,
    /// The search reached one of its request's limits. There may be a route or not.
    LimitReached,
}

/// The answer of a route search.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// How the search ended.
    pub status: PathStatus,
    /// The cells walked, the start first and the end last. Unless the status is
    /// [`Found`](PathStatus::Found), it is a route to a goal that a missing chunk might better, a
    /// [partial](PathRequest::partial) route, or empty.
    pub path: Vec<Axial>,
    /// What the steps of `path` cost together.
    pub cost: u64,
    /// The goal at which `path` ends, if it ends at one.
    pub goal: Option<Axial>,
    /// The chunks that could change the answer, most useful first: by how cheap a route through
    /// each might be. Under [`MissingChunkPolicy::Blocked`] they were taken for walls.
    pub missing: Vec<ChunkKey>,
}

impl Route {
    pub(super) fn none() -> Self {
        let (path, missing) = Default::default();
        Self { status: PathStatus::NoPath, path, cost: 0, goal: None, missing }
    }

    pub(super) fn clear(&mut self) {
        (self.status, self.cost, self.goal) = (PathStatus::NoPath, 0, None);
        self.path.clear();
        self.missing.clear();
    }
}
