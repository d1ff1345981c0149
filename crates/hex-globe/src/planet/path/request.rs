//! What a route search is asked, and what it answers.

use h3o::CellIndex;

use super::{Components, PathStatus};

/// Where a route starts and ends, and when to give up.
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::{PathRequest, PathScratch, Walkable, astar_path};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let mut scratch = PathScratch::new();
/// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
/// # let walk = Walkable::new(is_open);
/// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
/// let request = PathRequest::new(paris, pole).max_cost(20).partial(true);
/// assert_eq!(astar_path(&planet, request, &walk, &mut scratch)?.goal, Some(pole));
/// # Ok::<(), Box<dyn std::error::Error>>(())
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{PathRequest, PathScratch, Walkable, astar_path};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let mut scratch = PathScratch::new();
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
    /// let route = astar_path(&planet, PathRequest::new(paris, beside), &walk, &mut scratch)?;
    /// assert_eq!(route.path, [paris, beside]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(start: CellIndex, goal: CellIndex) -> Self {
        Self { goal: Some(goal), ..Self::to_any(start, &[]) }
    }

    /// A route to whichever of `goals` is cheapest to reach. Of equals, the lowest index wins.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{PathRequest, PathScratch, Walkable, astar_path};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let mut scratch = PathScratch::new();
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
    /// let ports = [pole, beside];
    /// let route = astar_path(&planet, PathRequest::to_any(paris, &ports), &walk, &mut scratch)?;
    /// assert_eq!(route.goal, Some(beside));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{PathRequest, PathScratch, PathStatus, Walkable, astar_path};
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let mut scratch = PathScratch::new();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// planet.set_state(pole, wall)?;
    /// let request = PathRequest::new(paris, pole).partial(true);
    /// let route = astar_path(&planet, request, &walk, &mut scratch)?;
    /// assert_eq!(route.status, PathStatus::NoPath);
    /// assert!(planet.step_between(*route.path.last().unwrap(), pole).is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn partial(self, partial: bool) -> Self {
        Self { partial, ..self }
    }

    /// Gives up once every route would cost more than this.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{PathRequest, PathScratch, PathStatus, Walkable, astar_path};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let mut scratch = PathScratch::new();
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// let too_far = PathRequest::new(paris, pole).max_cost(3);
    /// assert_eq!(
    ///     astar_path(&planet, too_far, &walk, &mut scratch)?.status,
    ///     PathStatus::LimitReached
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn max_cost(self, max_cost: u64) -> Self {
        Self { max_cost, ..self }
    }

    /// Gives up after stepping out of this many leaves, which bounds the time.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{PathRequest, PathScratch, PathStatus, Walkable, astar_path};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let mut scratch = PathScratch::new();
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// let hasty = PathRequest::new(paris, pole).max_expansions(2);
    /// assert_eq!(
    ///     astar_path(&planet, hasty, &walk, &mut scratch)?.status,
    ///     PathStatus::LimitReached
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn max_expansions(self, max_expansions: u64) -> Self {
        Self { max_expansions, ..self }
    }

    /// Answers [`NoPath`](PathStatus::NoPath) at once if these [rule out](Components::rules_out)
    /// every goal. A partial route ignores them.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Components, PathRequest, PathScratch, PathStatus, Walkable};
    /// # use hex_globe::path::astar_path;
    /// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let mut scratch = PathScratch::new();
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let ring: Vec<_> = planet.neighbours(paris)?.map(|leaf| leaf.cell).collect();
    /// # ring.into_iter().try_for_each(|cell| planet.set_state(cell, wall))?;
    /// # let areas = Components::new(&planet, &walk);
    /// // In `areas`, a ring of walls cuts the leaf `paris` off from the rest of the planet.
    /// let request = PathRequest::new(pole, paris).components(&areas).max_expansions(0);
    /// assert_eq!(astar_path(&planet, request, &walk, &mut scratch)?.status, PathStatus::NoPath);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn components(self, components: &'a Components) -> Self {
        Self { components: Some(components), ..self }
    }

    pub(super) fn goals(&self) -> impl Iterator<Item = CellIndex> {
        self.goal.iter().chain(self.goals).copied()
    }
}

/// The answer of a route search.
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::{PathRequest, PathScratch, Walkable, astar_path};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let mut scratch = PathScratch::new();
/// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
/// # let walk = Walkable::new(is_open);
/// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
/// let route = astar_path(&planet, PathRequest::new(paris, pole), &walk, &mut scratch)?;
/// assert_eq!(route.path.len() as u64, route.cost + 1); // The path includes both ends.
/// assert!(route.length_m > 14_000_000.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
