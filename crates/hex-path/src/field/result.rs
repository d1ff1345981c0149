//! A finished field.

use std::fmt;

use hex_core::{Axial, ChunkKey, Direction, InChunk, Schema, Shape, Unbounded};
use hex_store::{HexWorld, Residency};

use super::cells::Cells;
use super::costs::Costs;
use super::territory::Territories;
use crate::watch::Watch;

/// For each cell that it covers, the cost to or from the nearest source, and the way there.
///
/// It takes 4 KiB or less for each chunk, or 12 KiB if costs pass 2²⁹. It does not borrow the world.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_path::{DistanceField, FieldRequest, PathScratch, Walkable, flow_field};
/// # use hex_store::world_empty;
/// # let world = world_empty();
/// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
/// # let mut scratch = PathScratch::new();
/// let well = FieldRequest::new([(0, 0)]).max_cost(9);
/// let field: DistanceField = flow_field(&world, &well, &walk, &mut scratch)?;
/// let units = [(3, 0), (0, -5)].map(|unit| field.next(unit).unwrap());
/// assert_eq!(units, [Axial::new(2, 0), Axial::new(0, -4)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[doc(alias("FlowField", "DijkstraMap"))]
pub struct DistanceField<H: Shape = Unbounded> {
    pub(super) shape: H,
    pub(super) costs: Costs,
    pub(super) missing: Vec<ChunkKey>,
    pub(super) watch: Watch,
    pub(super) territories: Territories,
}

impl<H: Shape> DistanceField<H> {
    /// The cost at a cell, or `None` if the field does not cover it.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{FieldRequest, PathScratch, Walkable, flow_field};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// # let request = FieldRequest::new([(0, 0)]).max_cost(3);
    /// # let field = flow_field(&world, &request, &walk, &mut scratch)?;
    /// // `field` leads to the origin over open ground, from up to 3 steps away.
    /// assert_eq!([(0, 0), (1, 1), (4, 0)].map(|cell| field.cost(cell)), [Some(0), Some(2), None]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "distance")]
    #[inline]
    pub fn cost(&self, position: impl Into<Axial>) -> Option<u64> {
        let position = position.into();
        self.costs.cost(self.costs.chunks().get(position.chunk_key())?, position.slot())
    }

    /// Whether the field covers a cell.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{FieldRequest, PathScratch, Walkable, flow_field};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// # let request = FieldRequest::new([(0, 0)]).max_cost(3);
    /// # let field = flow_field(&world, &request, &walk, &mut scratch)?;
    /// // `field` leads to the origin over open ground, from up to 3 steps away.
    /// assert!(field.contains((3, 0)) && !field.contains((3, 1)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn contains(&self, position: impl Into<Axial>) -> bool {
        self.cost(position).is_some()
    }

    /// The way from a cell towards its source. `None` at a source and outside the field.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Direction};
    /// # use hex_path::{FieldRequest, PathScratch, Walkable, flow_field};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// # let request = FieldRequest::new([(0, 0)]).max_cost(3);
    /// # let field = flow_field(&world, &request, &walk, &mut scratch)?;
    /// // `field` leads to the origin over open ground, from up to 3 steps away.
    /// assert_eq!(
    ///     (field.direction((2, 0)), field.direction((0, 0))),
    ///     (Some(Direction::West), None)
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn direction(&self, position: impl Into<Axial>) -> Option<Direction> {
        let position = position.into();
        let chunk = self.costs.chunks().get(position.chunk_key())?;
        self.costs.way(self.shape, chunk, position)
    }

    /// The neighbour in [`direction`](Self::direction), across the seam if need be.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{FieldRequest, PathScratch, Walkable, flow_field};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// # let request = FieldRequest::new([(0, 0)]).max_cost(3);
    /// # let field = flow_field(&world, &request, &walk, &mut scratch)?;
    /// // `field` leads to the origin over open ground, from up to 3 steps away.
    /// assert_eq!(field.next((0, 3)), Some(Axial::new(0, 2)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn next(&self, position: impl Into<Axial>) -> Option<Axial> {
        let position = position.into();
        self.shape.neighbour(position, self.direction(position)?)
    }

    /// The cells from `position` to its source, both included, or none if the field does not
    /// cover it. In a flow field that is a cheapest route; in a distance field, one in reverse.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{FieldRequest, PathScratch, Walkable, flow_field};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// # let request = FieldRequest::new([(0, 0)]).max_cost(3);
    /// # let field = flow_field(&world, &request, &walk, &mut scratch)?;
    /// // `field` leads to the origin over open ground, from up to 3 steps away.
    /// assert!(field.descend((2, 0)).eq([(2, 0), (1, 0), (0, 0)].map(Axial::from)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn descend(&self, position: impl Into<Axial>) -> impl Iterator<Item = Axial> {
        let first = Some(position.into()).filter(|&position| self.contains(position));
        std::iter::successors(first, |&position| self.next(position))
    }

    /// The source that won a cell, or `None` if the field does not cover it. Of equally near
    /// sources it is the one that [`descend`](Self::descend) ends at, so each source's cells are
    /// joined to it. The first few calls each take a descent. After those, every cell's source is
    /// worked out at once, which takes 4 KiB for each chunk.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Axial, Cell};
    /// use hex_path::{FieldRequest, PathScratch, Walkable, distance_field};
    ///
    /// let (world, walk) = (hex_store::world_empty(), Walkable::new(|_, _: Cell| true));
    /// let cities = FieldRequest::new([(0, 0), (9, 0)]).max_cost(6);
    /// let field = distance_field(&world, &cities, &walk, &mut PathScratch::new())?;
    /// assert_eq!(field.source((5, 0)), Some(Axial::new(9, 0)));
    /// # Ok::<(), hex_path::PathError>(())
    /// ```
    #[doc(alias("territory", "voronoi", "owner"))]
    pub fn source(&self, position: impl Into<Axial>) -> Option<Axial> {
        let position = position.into();
        let chunk = self.costs.chunks().get(position.chunk_key())?;
        match self.territories.table(self.shape, &self.costs) {
            Some(table) => table.source(chunk, position.slot()),
            None => self.territories.end_of(self.descend(position)),
        }
    }

    /// The cells covered with their costs, in key order and then slot order.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{FieldRequest, PathScratch, Walkable, flow_field};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// # let request = FieldRequest::new([(0, 0)]).max_cost(3);
    /// # let field = flow_field(&world, &request, &walk, &mut scratch)?;
    /// // `field` leads to the origin over open ground, from up to 3 steps away.
    /// let outermost = field.iter().filter(|&(_, cost)| cost == 3);
    /// assert_eq!(outermost.count(), 18);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn iter(&self) -> impl Iterator<Item = (Axial, u64)> {
        Cells::new(&self.costs)
    }

    /// The number of cells covered. It counts them.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{FieldRequest, PathScratch, Walkable, flow_field};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// # let request = FieldRequest::new([(0, 0)]).max_cost(3);
    /// # let field = flow_field(&world, &request, &walk, &mut scratch)?;
    /// // `field` leads to the origin over open ground, from up to 3 steps away.
    /// assert_eq!(field.cell_count(), 1 + 6 + 12 + 18);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cell_count(&self) -> usize {
        self.iter().count()
    }

    /// The chunks that [`Blocked`](crate::MissingChunkPolicy::Blocked) took for walls, the nearest
    /// first.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, InChunk};
    /// # use hex_path::{FieldRequest, MissingChunkPolicy, PathScratch, Walkable, distance_field};
    /// # use hex_store::{ResidencyConfig, SparseResidentWorld};
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let one_chunk = ResidencyConfig::with_budget(4096);
    /// # let mut sparse: SparseResidentWorld = SparseResidentWorld::new(one_chunk)?;
    /// # sparse.set_cell((40, 0), wall)?;
    /// # sparse.set_cell((0, 9), wall)?;
    /// // `sparse` has a wall at (40, 0), in a chunk that is not in memory.
    /// let request = FieldRequest::new([(30, 5)]).max_cost(4);
    /// let request = request.missing_chunks(MissingChunkPolicy::Blocked);
    /// let field = distance_field(&sparse, &request, &walk, &mut scratch)?;
    /// assert_eq!(field.missing(), [(40, 0).chunk_key()]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn missing(&self) -> &[ChunkKey] {
        &self.missing
    }

    /// Whether the field may no longer be right: a chunk that it looked at has changed in a field
    /// that its rule [reads](crate::Movement::reads), cells have aged and the rule reads the age, or
    /// a [missing](Self::missing) chunk was loaded. It is stale for any other world than its own.
    ///
    /// It cannot know of what the rule reads outside the world.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{FieldRequest, PathScratch, Walkable, flow_field};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// # let request = FieldRequest::new([(0, 0)]).max_cost(3);
    /// # let field = flow_field(&world, &request, &walk, &mut scratch)?;
    /// // `field` leads to the origin over open ground, from up to 3 steps away.
    /// world.set_cell((500, 0), wall);
    /// assert!(!field.is_stale(&world));
    /// world.set_cell((1, 0), wall);
    /// assert!(field.is_stale(&world));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn is_stale<R: Residency<Shape = H>, S: Schema>(&self, world: &HexWorld<R, S>) -> bool {
        if self.missing.iter().any(|&key| world.is_resident(key)) {
            self.watch.spoil();
        }
        self.watch.is_stale(world, |key| self.costs.chunks().get(key).is_some())
    }
}

impl<H: Shape> fmt::Debug for DistanceField<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DistanceField")
            .field("chunks", &self.costs.chunks().keys().len())
            .field("missing", &self.missing)
            .finish_non_exhaustive()
    }
}
