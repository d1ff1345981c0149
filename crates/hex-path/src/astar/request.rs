//! What a route search is asked, and what it answers.

use std::any::Any;
use std::{fmt, ptr};

use hex_core::{Axial, ChunkKey, Schema, Shape};
use hex_store::{HexWorld, Residency};

use crate::error::check_inside;
use crate::search::{Limits, MOST_CHUNKS};
use crate::{Components, DEFAULT_MAX_CHUNKS, MissingChunkPolicy, PathError, RouteIndex};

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
    pub(crate) start: Axial,
    goals: Goals<'g>,
    pub(crate) policy: MissingChunkPolicy,
    pub(crate) partial: bool,
    pub(crate) max_cost: Option<u64>,
    pub(crate) max_expansions: u64,
    pub(crate) max_chunks: usize,
    pub(crate) aids: Aids<'g>,
}

/// What is known of the world beforehand. Two are equal if they borrow the same things.
#[derive(Clone, Copy, Default)]
pub(crate) struct Aids<'g> {
    pub(crate) index: Option<&'g RouteIndex>,
    /// [`Components`] of any shape.
    components: Option<&'g (dyn Any + Sync)>,
}

impl Aids<'_> {
    fn addresses(self) -> [Option<*const ()>; 2] {
        [
            self.index.map(|index| ptr::from_ref(index).cast()),
            self.components.map(|components| ptr::from_ref(components).cast()),
        ]
    }
}

impl PartialEq for Aids<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.addresses() == other.addresses()
    }
}

impl Eq for Aids<'_> {}

impl fmt::Debug for Aids<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [index, components] = self.addresses().map(|address| address.is_some());
        f.debug_struct("Aids").field("index", &index).field("components", &components).finish()
    }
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
            aids: Aids::default(),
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

    /// Speeds up a long search by an index, whose rule must never be dearer than the search's. It
    /// changes no route, and no answer but for turning one that is unfinished into a proof.
    ///
    /// The index is ignored while it is [stale](RouteIndex::is_stale), under a rule that looks at
    /// more than the cell entered, with a limit on expansions or more than 32 goals, and where
    /// missing chunks count as [walls](MissingChunkPolicy::Blocked).
    pub fn index(self, index: &'g RouteIndex) -> Self {
        Self { aids: Aids { index: Some(index), ..self.aids }, ..self }
    }

    /// Answers [`NoPath`](PathStatus::NoPath) at once if these components
    /// [rule out](Components::rules_out) every goal, unless a partial route is wanted. Their rule
    /// must allow every step that the search's does.
    pub fn components<H: Shape>(self, components: &'g Components<H>) -> Self {
        Self { aids: Aids { components: Some(components), ..self.aids }, ..self }
    }

    #[inline]
    pub(crate) fn check_inside(&self, shape: impl Shape) -> Result<(), PathError> {
        std::iter::once(&self.start)
            .chain(self.goals())
            .try_for_each(|&cell| check_inside(&shape, cell))
    }

    /// The limits of a search in which a route's rank is what it takes beyond the first `estimate`,
    /// and which may take at `most` so much.
    #[inline]
    pub(crate) fn limits(&self, most: Option<u64>, estimate: u64) -> Limits {
        let max_rank = most.map_or(Some(u64::MAX), |most| most.checked_sub(estimate));
        Limits {
            rank: max_rank.unwrap_or(0),
            expansions: max_rank.map_or(0, |_| self.max_expansions),
            chunks: self.max_chunks,
        }
    }

    /// Whether the answer is plain without a search: that there is no route, and no more.
    #[inline]
    pub(crate) fn is_ruled_out<R: Residency, S: Schema>(&self, world: &HexWorld<R, S>) -> bool {
        let components = self.aids.components.and_then(|any| (any as &dyn Any).downcast_ref());
        let components: Option<&Components<R::Shape>> = components.filter(|_| !self.partial);
        let rules_out =
            |&goal| components.is_some_and(|areas| areas.rules_out(world, self.start, goal));
        self.goals().iter().all(rules_out)
    }

    pub(crate) fn goals(&self) -> &[Axial] {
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
    pub(crate) fn none() -> Self {
        let (path, missing) = Default::default();
        Self { status: PathStatus::NoPath, path, cost: 0, goal: None, missing }
    }

    /// Lists the chunks that could change the answer, and lets them have their say on the status.
    #[inline]
    pub(crate) fn note_missing(
        &mut self,
        wanted: impl Iterator<Item = ChunkKey>,
        doubt: Option<ChunkKey>,
        policy: MissingChunkPolicy,
    ) {
        self.missing.extend(wanted);
        self.missing.extend(doubt.filter(|key| !self.missing.contains(key)));
        if !self.missing.is_empty() && policy == MissingChunkPolicy::Indeterminate {
            self.status = PathStatus::Indeterminate;
        }
    }

    pub(crate) fn clear(&mut self) {
        (self.status, self.cost, self.goal) = (PathStatus::NoPath, 0, None);
        self.path.clear();
        self.missing.clear();
    }
}
