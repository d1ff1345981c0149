//! What a route search is asked, and what it answers.

use h3o::CellIndex;

use super::{Components, PathStatus};

/// Where a route starts and ends, and when to give up.
///
/// # Examples
///
/// ```
/// use hex_globe::{CellIndex, path::PathRequest};
///
/// let ports: Vec<_> = CellIndex::base_cells().take(4).collect();
/// let nearest = PathRequest::to_any(ports[0], &ports[1..]).max_cost(10).partial(true);
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct PathRequest<'a> {
    pub(super) start: CellIndex,
    goal: Option<CellIndex>,
    goals: &'a [CellIndex],
    pub(super) partial: bool,
    pub(super) max_cost: u64,
    pub(super) max_expansions: u64,
    pub(super) components: Option<&'a Components>,
}

impl<'a> PathRequest<'a> {
    /// A route from one leaf to another.
    pub fn new(start: CellIndex, goal: CellIndex) -> Self {
        Self { goal: Some(goal), ..Self::to_any(start, &[]) }
    }

    /// A route to whichever of `goals` is cheapest to reach. Of equals, the lowest index wins.
    pub fn to_any(start: CellIndex, goals: &'a [CellIndex]) -> Self {
        let (max_cost, max_expansions) = (u64::MAX, u64::MAX);
        Self {
            start,
            goal: None,
            goals,
            partial: false,
            max_cost,
            max_expansions,
            components: None,
        }
    }

    /// If no goal is reached, gives the way to the searched leaf that is nearest to one.
    pub fn partial(self, partial: bool) -> Self {
        Self { partial, ..self }
    }

    /// Gives up once every route would cost more than this.
    pub fn max_cost(self, max_cost: u64) -> Self {
        Self { max_cost, ..self }
    }

    /// Gives up after stepping out of this many leaves, which bounds the time.
    pub fn max_expansions(self, max_expansions: u64) -> Self {
        Self { max_expansions, ..self }
    }

    /// Answers [`NoPath`](PathStatus::NoPath) at once if these [rule out](Components::rules_out)
    /// every goal. A partial route ignores them.
    pub fn components(self, components: &'a Components) -> Self {
        Self { components: Some(components), ..self }
    }

    pub(super) fn goals(&self) -> impl Iterator<Item = CellIndex> {
        self.goal.iter().chain(self.goals).copied()
    }
}

/// The answer of a route search.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// How the search ended. All leaves are in memory, so it is never `Indeterminate`.
    pub status: PathStatus,
    /// The leaves walked, the start first and the end last. Unless the status is
    /// [`Found`](PathStatus::Found), it is a [partial](PathRequest::partial) route, or empty.
    pub path: Vec<CellIndex>,
    /// What the steps of `path` cost together.
    pub cost: u64,
    /// How long `path` is, from centre to centre at sea level.
    pub length_m: f64,
    /// The goal that was found.
    pub goal: Option<CellIndex>,
}

impl Route {
    pub(super) fn none() -> Self {
        Self { status: PathStatus::NoPath, path: Vec::new(), cost: 0, length_m: 0.0, goal: None }
    }

    pub(super) fn clear(&mut self) {
        self.path.clear();
        *self = Self { path: std::mem::take(&mut self.path), ..Self::none() };
    }
}
