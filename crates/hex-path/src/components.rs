//! Connected areas, kept up through the change feed.
//!
//! The work is done on two levels. Within a chunk, flood fills on bitboards find the *pieces*: the
//! parts that are connected without leaving the chunk. Pieces that touch across a border form a
//! small graph, whose connected parts are the areas.
//!
//! ```text
//!    chunk 0     chunk 1
//!   a a a a a | c c c c c      `#` is a wall. The pieces a and b are apart within
//!   # # # # # | # # # c c      chunk 0, but both touch c. So the graph is a - c - b,
//!   b b b b b | c c c c c      and all three are one area.
//! ```
//!
//! A *member* is a cell that belongs to some area. An edit takes the first of these ways that will
//! do:
//!
//! 1. `flipping` adds one member to a piece or takes one out, if no connection changes.
//! 2. `mending` finds the chunk's pieces again and joins the areas that they connect. `splitting`
//!    then searches the graph just far enough to tell whether an area has come apart.
//! 3. `grouping` works out all areas from the pieces, once mending has taken as long as that would.

mod area;
mod flipping;
mod flood;
mod graph;
mod ground;
mod grouping;
mod layout;
mod mending;
mod pieces;
mod splitting;

use std::fmt;

pub use area::Area;
use graph::Graph;
use hex_core::{Axial, Direction, Region, Schema, Shape, Unbounded};
use hex_store::engine::Engine;
use hex_store::{HexWorld, Residency};

use crate::watch::Watch;
use crate::{CostKind, Movement, PathError, WorldAccess};

/// The connected areas of a world under a movement rule: continents, rooms, clusters.
///
/// A cell belongs to an area if the rule lets some step enter it. Two such cells side by side are
/// in the same area if the rule allows the step between them, in either direction. For the areas
/// in which a predicate holds, use [`Walkable`](crate::Walkable).
///
/// It does not borrow the world, and answers for the world as it was at the last
/// [`update`](Self::update). No answer depends on the edits that led there.
///
/// # Examples
///
/// ```
/// use hex_core::{Cell, Region};
/// use hex_path::{Components, Walkable};
///
/// let mut world = hex_store::world_empty();
/// let (land, is_land) = (Cell { color: 1, height: 0, age: 0 }, |_, cell: Cell| cell.color != 0);
/// world.set_cell((0, 0), land);
/// world.set_cell((2, 0), land);
/// let mut islands = Components::within(&world, Region::around((0, 0), 50), &Walkable::new(is_land))?;
/// assert_eq!(islands.area_count(), 2);
///
/// world.set_cell((1, 0), land);
/// islands.update(&world, &Walkable::new(is_land))?;
/// assert!(islands.are_connected((0, 0), (2, 0)));
/// # Ok::<(), hex_path::PathError>(())
/// ```
#[doc(alias("islands", "clusters", "labelling", "union_find", "connected_components"))]
#[derive(Clone)]
pub struct Components<H: Shape = Unbounded> {
    shape: H,
    /// `None` for the whole shape.
    region: Option<Region>,
    graph: Graph,
    watch: Watch,
}

impl Components {
    /// The most chunks that components can cover: a map of 32,768×32,768.
    pub const MAX_CHUNKS: usize = 1 << 20;
}

impl<H: Shape> Components<H> {
    /// The areas of a whole world that has an edge.
    ///
    /// # Errors
    ///
    /// If the world is endless or has more than [`MAX_CHUNKS`](Components::MAX_CHUNKS) chunks, or a
    /// chunk is not in memory or cannot be loaded.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Rectangle};
    /// # use hex_path::{Components, Walkable};
    /// # use hex_store::{AlwaysResidentWorld, world_empty};
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let map = AlwaysResidentWorld::<Rectangle>::with_shape(Rectangle::new(40, 30)?);
    /// // `map` is an empty rectangle of 40×30 cells.
    /// let areas = Components::new(&map, &walk)?;
    /// assert!(areas.iter().map(|area| area.cell_count()).eq([1200]));
    /// assert!(Components::new(&world_empty(), &walk).is_err()); // It has no edge.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new<R: Residency<Shape = H>, S: Schema>(
        mut world: impl WorldAccess<R, S>,
        movement: &(impl Movement<S> + ?Sized),
    ) -> Result<Self, PathError> {
        Self::build(&mut world, None, movement)
    }

    /// The areas in `region`, which follows a seam. Everything outside it counts as a wall.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new), for the chunks of the region.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{Components, Walkable};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// let areas = Components::within(&world, Region::new((0, 0), (9, 9)), &walk)?;
    /// assert!(areas.area((9, 9)).is_some() && areas.area((10, 9)).is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn within<R: Residency<Shape = H>, S: Schema>(
        mut world: impl WorldAccess<R, S>,
        region: Region,
        movement: &(impl Movement<S> + ?Sized),
    ) -> Result<Self, PathError> {
        Self::build(&mut world, Some(region), movement)
    }

    /// Catches up with the world, by reading only the chunks that changed. So `movement` must be
    /// the rule that the components were made with; for another rule, make new ones.
    ///
    /// # Errors
    ///
    /// If a chunk that changed is not in memory or cannot be loaded. The components then stay as
    /// they were.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{Components, Walkable};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// let mut areas = Components::within(&world, Region::around((0, 0), 9), &walk)?;
    /// for cell in Axial::ORIGIN.ring(3) {
    ///     world.set_cell(cell, wall);
    /// }
    /// assert_eq!(areas.area_count(), 1);
    /// areas.update(&world, &walk)?;
    /// assert_eq!(areas.area_count(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn update<R: Residency<Shape = H>, S: Schema>(
        &mut self,
        mut world: impl WorldAccess<R, S>,
        movement: &(impl Movement<S> + ?Sized),
    ) -> Result<(), PathError> {
        if *world.world().shape() != self.shape || sees_steps(movement) != self.graph.sees_steps {
            return Self::build(&mut world, self.region, movement).map(|built| *self = built);
        }
        let outdated = match self.watch.changed(world.world()) {
            Some(changed) => self.graph.affected_by(&changed),
            None => self.graph.numbers().collect(),
        };
        // All is read before anything changes, as reading can fail.
        let mut grounds = Vec::with_capacity(outdated.len());
        ground::read(&mut world, &mut self.graph, outdated, movement, |graph, chunk, ground| {
            if ground.differs_from(&graph.chunks[chunk as usize].pieces.ground) {
                grounds.push((chunk, ground));
            }
        })?;
        self.graph.change(world.world().simd_level(), grounds);
        self.watch = Watch::new(world.world(), movement.reads());
        Ok(())
    }

    /// Whether an [`update`](Self::update) has anything to read. That includes ageing, if the rule
    /// may read ages. It cannot know of what the rule reads outside the world.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{Components, Walkable};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// let areas = Components::within(&world, Region::around((0, 0), 9), &walk)?;
    /// world.set_cell((500, 0), wall);
    /// assert!(!areas.is_stale(&world));
    /// world.set_cell((5, 0), wall);
    /// assert!(areas.is_stale(&world));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn is_stale<R: Residency<Shape = H>, S: Schema>(&self, world: &HexWorld<R, S>) -> bool {
        self.watch.is_stale(world, |key| self.graph.numbers.contains_key(&key))
    }

    /// The area that a cell belongs to, if any.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{Components, Walkable};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # for cell in Axial::ORIGIN.ring(2) { world.set_cell(cell, wall); }
    /// # let areas = Components::within(&world, Region::around((0, 0), 9), &walk)?;
    /// // In `areas`, a ring of walls shuts in the 7 cells around the origin.
    /// assert_eq!(areas.area((0, 0)), areas.area((1, 0)));
    /// assert_eq!(areas.area((2, 0)), None); // A wall is in no area.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn area(&self, position: impl Into<Axial>) -> Option<Area<'_>> {
        Some(Area::new(&self.graph, self.graph.area_at(position.into())?))
    }

    /// Whether two cells belong to one area. Unless the rule has one-way steps, there is then a
    /// route from each to the other.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{Components, Walkable};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # for cell in Axial::ORIGIN.ring(2) { world.set_cell(cell, wall); }
    /// # let areas = Components::within(&world, Region::around((0, 0), 9), &walk)?;
    /// // In `areas`, a ring of walls shuts in the 7 cells around the origin.
    /// assert!(areas.are_connected((5, 0), (-5, 0)));
    /// assert!(!areas.are_connected((5, 0), (0, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn are_connected(&self, a: impl Into<Axial>, b: impl Into<Axial>) -> bool {
        self.area(a).is_some_and(|area| area.contains(b))
    }

    /// The areas, by their [labels](Area::label) in key order and then slot order.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{Components, Walkable};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # for cell in Axial::ORIGIN.ring(2) { world.set_cell(cell, wall); }
    /// # let areas = Components::within(&world, Region::around((0, 0), 9), &walk)?;
    /// // In `areas`, a ring of walls shuts in the 7 cells around the origin.
    /// let smallest = areas.iter().min_by_key(|area| area.cell_count()).unwrap();
    /// assert!(smallest.contains((0, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Area<'_>> {
        self.graph.areas.in_order().into_iter().map(|id| Area::new(&self.graph, id))
    }

    /// The number of areas.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{Components, Walkable};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # for cell in Axial::ORIGIN.ring(2) { world.set_cell(cell, wall); }
    /// # let areas = Components::within(&world, Region::around((0, 0), 9), &walk)?;
    /// // In `areas`, a ring of walls shuts in the 7 cells around the origin.
    /// assert_eq!(areas.area_count(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn area_count(&self) -> usize {
        self.graph.areas.count()
    }

    /// Whether it is certain that `world` has no route from `start` to `goal`, under the
    /// components' rule or any that forbids more.
    ///
    /// It allows for a start that can be left but not entered, and for ways round outside the
    /// region. While the components are [stale](Self::is_stale), nothing is certain.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Axial, Cell, Region};
    /// use hex_path::{Components, Walkable};
    ///
    /// let mut world = hex_store::world_empty();
    /// for wall in Axial::ORIGIN.ring(3) {
    ///     world.set_cell(wall, Cell { color: 1, height: 0, age: 0 });
    /// }
    /// let walk = Walkable::new(|_, cell: Cell| cell.color == 0);
    /// let areas = Components::within(&world, Region::around((0, 0), 9), &walk)?;
    /// assert!(areas.rules_out(&world, (500, 0), (0, 0)) && !areas.rules_out(&world, (3, 0), (0, 0)));
    /// # Ok::<(), hex_path::PathError>(())
    /// ```
    #[doc(alias = "unreachable")]
    pub fn rules_out<R: Residency<Shape = H>, S: Schema>(
        &self,
        world: &HexWorld<R, S>,
        start: impl Into<Axial>,
        goal: impl Into<Axial>,
    ) -> bool {
        let (start, goal) = (start.into(), goal.into());
        let area_of_goal = self.graph.area_at(goal);
        let may_lead_there = |cell: Axial| {
            area_of_goal.is_some() && self.graph.area_at(cell) == area_of_goal
                || self.graph.is_open_to_outside(cell) && self.graph.is_open_to_outside(goal)
        };
        // A start that is in no area can still be left, for any of its neighbours.
        let mut exits =
            Direction::ALL.into_iter().filter_map(|way| self.shape.neighbour(start, way));
        let may_arrive = start == goal
            || may_lead_there(start)
            || self.graph.area_at(start).is_none() && exits.any(may_lead_there);
        !may_arrive && !self.is_stale(world)
    }

    fn build<R: Residency<Shape = H>, S: Schema>(
        world: &mut impl WorldAccess<R, S>,
        region: Option<Region>,
        movement: &(impl Movement<S> + ?Sized),
    ) -> Result<Self, PathError> {
        let shape = *world.world().shape();
        let mut graph = layout::empty_graph(shape, region, sees_steps(movement))?;
        let (level, all) = (world.world().simd_level(), graph.numbers());
        ground::read(world, &mut graph, all, movement, |graph, chunk, ground| {
            graph.find_pieces(level, chunk, ground);
        })?;
        graph.regroup();
        Ok(Self { shape, region, graph, watch: Watch::new(world.world(), movement.reads()) })
    }
}

/// Whether a rule may look at more than the cell entered.
fn sees_steps<S>(movement: &(impl Movement<S> + ?Sized)) -> bool {
    !matches!(movement.kind(), CostKind::Uniform | CostKind::PerCell)
}

impl<H: Shape> fmt::Debug for Components<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Components")
            .field("region", &self.region)
            .field("areas", &self.area_count())
            .finish_non_exhaustive()
    }
}
