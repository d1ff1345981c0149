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
/// # use hex_core::{Axial, Cell};
/// # use hex_path::{PathRequest, PathScratch, Walkable, astar_path};
/// # use hex_store::world_empty;
/// # let world = world_empty();
/// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
/// # let mut scratch = PathScratch::new();
/// let request = PathRequest::new((0, 0), (9, 0)).max_expansions(10_000).partial(true);
/// assert_eq!(astar_path(&world, request, &walk, &mut scratch)?.cost, 9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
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

/// The index and the components that a request borrows. Two sets are equal if they borrow the very
/// same ones.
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{PathRequest, PathScratch, Walkable, astar_path};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// let route = astar_path(&world, PathRequest::new((0, 0), (2, 0)), &walk, &mut scratch)?;
    /// assert_eq!(route.path, [(0, 0), (1, 0), (2, 0)].map(Axial::from));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(start: impl Into<Axial>, goal: impl Into<Axial>) -> Self {
        Self { goals: Goals::One(goal.into()), ..Self::to_any(start, &[]) }
    }

    /// A route from `start` to whichever of `goals` is cheapest to reach.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{PathRequest, PathScratch, Walkable, astar_path};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// let wells = [Axial::new(9, 0), Axial::new(-4, 0)];
    /// let route = astar_path(&world, PathRequest::to_any((0, 0), &wells), &walk, &mut scratch)?;
    /// assert_eq!((route.goal, route.cost), (Some(wells[1]), 4));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{MissingChunkPolicy, PathRequest, PathScratch, PathStatus, Walkable};
    /// # use hex_path::astar_path;
    /// # use hex_store::{ResidencyConfig, SparseResidentWorld};
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let one_chunk = ResidencyConfig::with_budget(4096);
    /// # let mut sparse: SparseResidentWorld = SparseResidentWorld::new(one_chunk)?;
    /// # sparse.set_cell((40, 0), wall)?;
    /// # sparse.set_cell((0, 9), wall)?;
    /// // `sparse` has a wall at (40, 0), in a chunk that is not in memory.
    /// let request = PathRequest::new((5, 5), (45, 5)).missing_chunks(MissingChunkPolicy::Blocked);
    /// let route = astar_path(&sparse, request, &walk, &mut scratch)?;
    /// assert_eq!(route.status, PathStatus::NoPath); // The goal's chunk counts as a wall.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn missing_chunks(self, policy: MissingChunkPolicy) -> Self {
        Self { policy, ..self }
    }

    /// If no goal is reached, gives the cheapest route to the searched cell that is fewest steps
    /// from one. Without this the path is then empty.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{PathRequest, PathScratch, PathStatus, Walkable, astar_path};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// world.set_cell((5, 0), wall);
    /// let up_to_wall = PathRequest::new((0, 0), (5, 0)).partial(true);
    /// let route = astar_path(&world, up_to_wall, &walk, &mut scratch)?;
    /// assert_eq!(
    ///     (route.status, route.path.last()),
    ///     (PathStatus::NoPath, Some(&Axial::new(4, 0)))
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn partial(self, partial: bool) -> Self {
        Self { partial, ..self }
    }

    /// Gives up as soon as it is clear that every route would cost more than this.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{PathRequest, PathScratch, PathStatus, Walkable, astar_path};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// let too_far = PathRequest::new((0, 0), (9, 0)).max_cost(8);
    /// assert_eq!(
    ///     astar_path(&world, too_far, &walk, &mut scratch)?.status,
    ///     PathStatus::LimitReached
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn max_cost(self, max_cost: u64) -> Self {
        Self { max_cost: Some(max_cost), ..self }
    }

    /// Gives up after stepping out of this many cells, which bounds the time.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{PathRequest, PathScratch, PathStatus, Walkable, astar_path};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// let request = PathRequest::new((0, 0), (500, 0)).max_expansions(100);
    /// assert_eq!(
    ///     astar_path(&world, request, &walk, &mut scratch)?.status,
    ///     PathStatus::LimitReached
    /// );
    /// assert!(scratch.expansions() <= 100);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn max_expansions(self, max_expansions: u64) -> Self {
        Self { max_expansions, ..self }
    }

    /// Gives up rather than spread over more chunks than this, which bounds the memory. The
    /// default is [`DEFAULT_MAX_CHUNKS`], and more than 524,288 counts as that.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{PathRequest, PathScratch, PathStatus, Walkable, astar_path};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// // A chunk is 32 cells wide, so this route crosses 16.
    /// let request = PathRequest::new((0, 0), (500, 0)).max_chunks(4);
    /// assert_eq!(
    ///     astar_path(&world, request, &walk, &mut scratch)?.status,
    ///     PathStatus::LimitReached
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn max_chunks(self, max_chunks: usize) -> Self {
        Self { max_chunks: max_chunks.min(MOST_CHUNKS), ..self }
    }

    /// Speeds up a long search with an index. No cell may cost more under the index's rule than
    /// under the search's. The index changes no route, but a search that would have given up may
    /// now finish.
    ///
    /// The index is ignored while it is [stale](RouteIndex::is_stale), under a rule that looks at
    /// more than the cell entered, with a limit on expansions or more than 32 goals, and where
    /// missing chunks count as [walls](MissingChunkPolicy::Blocked).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{PathRequest, PathScratch, RouteIndex, Walkable, astar_path};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// let index = RouteIndex::within(&world, Region::around((0, 0), 40), &walk)?;
    /// let request = PathRequest::new((-30, 0), (30, 0)).index(&index);
    /// assert_eq!(astar_path(&world, request, &walk, &mut scratch)?.cost, 60);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn index(self, index: &'g RouteIndex) -> Self {
        Self { aids: Aids { index: Some(index), ..self.aids }, ..self }
    }

    /// Answers [`NoPath`](PathStatus::NoPath) at once if these components
    /// [rule out](Components::rules_out) every goal, unless a partial route is wanted. Their rule
    /// must allow every step that the search's does.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{Components, PathRequest, PathScratch, PathStatus, Walkable, astar_path};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// for cell in Axial::ORIGIN.ring(5) {
    ///     world.set_cell(cell, wall);
    /// }
    /// let areas = Components::within(&world, Region::around((0, 0), 9), &walk)?;
    /// let request = PathRequest::new((500, 0), (0, 0)).components(&areas);
    /// assert_eq!(astar_path(&world, request, &walk, &mut scratch)?.status, PathStatus::NoPath);
    /// assert_eq!(scratch.expansions(), 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn components<H: Shape>(self, components: &'g Components<H>) -> Self {
        Self { aids: Aids { components: Some(components), ..self.aids }, ..self }
    }

    #[inline]
    pub(crate) fn check_inside(&self, shape: impl Shape) -> Result<(), PathError> {
        std::iter::once(&self.start)
            .chain(self.goals())
            .try_for_each(|&cell| check_inside(&shape, cell))
    }

    /// The request's limits in a search's terms. A search ranks routes by how far they exceed the
    /// `estimate` made at the start, so the limit on cost, `most`, becomes a limit on rank.
    #[inline]
    pub(crate) fn limits(&self, most: Option<u64>, estimate: u64) -> Limits {
        let max_rank = most.map_or(Some(u64::MAX), |most| most.checked_sub(estimate));
        Limits {
            rank: max_rank.unwrap_or(0),
            expansions: max_rank.map_or(0, |_| self.max_expansions),
            chunks: self.max_chunks,
        }
    }

    /// Whether "no route" can be answered without a search: there is no goal, or the components
    /// rule them all out and no partial route is wanted.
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
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell, InChunk};
/// # use hex_path::{PathRequest, PathScratch, PathStatus, Walkable, astar_path};
/// # use hex_store::{ResidencyConfig, SparseResidentWorld};
/// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
/// # let mut scratch = PathScratch::new();
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let one_chunk = ResidencyConfig::with_budget(4096);
/// # let mut sparse: SparseResidentWorld = SparseResidentWorld::new(one_chunk)?;
/// # sparse.set_cell((40, 0), wall)?;
/// # sparse.set_cell((0, 9), wall)?;
/// // `sparse` has a wall at (40, 0), in a chunk that is not in memory.
/// let request = PathRequest::new((25, 5), (35, 5)).max_cost(15);
/// let route = astar_path(&sparse, request, &walk, &mut scratch)?;
/// assert_eq!(route.status, PathStatus::Indeterminate);
/// assert_eq!(route.missing, [(40, 0).chunk_key()]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_path::{PathRequest, PathScratch, Walkable, astar_path};
/// # use hex_store::world_empty;
/// # let world = world_empty();
/// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
/// # let mut scratch = PathScratch::new();
/// let route = astar_path(&world, PathRequest::new((0, 0), (0, 3)), &walk, &mut scratch)?;
/// let steps = &route.path[1..]; // The path begins with the start.
/// assert_eq!((steps.len(), route.cost, route.goal), (3, 3, Some(Axial::new(0, 3))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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

    /// Lists the missing chunks that the search `wanted`, and the one that left an enclosure in
    /// `doubt`. If there are any, the status becomes `Indeterminate`, unless they count as walls.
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
