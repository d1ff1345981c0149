//! Distance fields, flow fields and movement range.

mod cells;
mod costs;
mod request;
mod result;
mod saved;
mod spread;
mod territory;

use costs::Costs;
use hex_core::{Axial, ChunkKey, Schema};
use hex_store::{HexWorld, Residency};
pub use request::FieldRequest;
pub use result::DistanceField;
use spread::spread;

use crate::search::{Fetching, Inward, Outward, Resident};
use crate::watch::Watch;
use crate::{Movement, PathError, PathScratch};

/// What it costs to walk from the nearest source to each cell, without I/O.
///
/// # Errors
///
/// If a source is outside the shape, a step costs less than the stated minimum, the field outgrows
/// its limit on chunks, or a chunk that is not in memory could change it.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_path::{FieldRequest, PathScratch, Walkable, distance_field};
///
/// let (world, walk) = (hex_store::world_empty(), Walkable::new(|_, _: Cell| true));
/// let request = FieldRequest::new([(31, 0)]).max_cost(2);
/// let field = distance_field(&world, &request, &walk, &mut PathScratch::new())?;
/// assert_eq!((field.cost((32, 0)), field.cell_count()), (Some(1), 19));
/// # Ok::<(), hex_path::PathError>(())
/// ```
#[doc(alias("dijkstra", "flood"))]
pub fn distance_field<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    request: &FieldRequest,
    movement: &(impl Movement<S> + ?Sized),
    scratch: &mut PathScratch<S>,
) -> Result<DistanceField<R::Shape>, PathError> {
    let PathScratch { source, search, sweep, .. } = scratch;
    let found = spread(Resident::new(world, source), request, movement, Outward, search, sweep)?;
    Ok(finished(world, movement, found))
}

/// What it costs to walk from each cell to the nearest source, and which way to step, without I/O.
///
/// Each cost is that of [`astar_path`](crate::astar_path) from the cell. So a cell that can be left
/// but not entered, such as one that a unit blocks by standing on it, has a way out too.
///
/// # Errors
///
/// As [`distance_field`].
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
/// let well = FieldRequest::new([(0, 0)]).max_cost(9);
/// let field = flow_field(&world, &well, &walk, &mut scratch)?;
/// assert_eq!((field.cost((4, 0)), field.next((4, 0))), (Some(4), Some(Axial::new(3, 0))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn flow_field<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    request: &FieldRequest,
    movement: &(impl Movement<S> + ?Sized),
    scratch: &mut PathScratch<S>,
) -> Result<DistanceField<R::Shape>, PathError> {
    let PathScratch { source, search, sweep, .. } = scratch;
    let found = spread(Resident::new(world, source), request, movement, Inward, search, sweep)?;
    Ok(finished(world, movement, found))
}

/// The cells that a unit at `start` can reach for at most `max_cost`: the [`distance_field`] with
/// that source and limit.
///
/// # Errors
///
/// As [`distance_field`].
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_path::{PathScratch, Walkable, movement_range};
/// # use hex_store::world_empty;
/// # let mut world = world_empty();
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
/// # let mut scratch = PathScratch::new();
/// world.set_cell((1, 0), wall);
/// let range = movement_range(&world, (0, 0), 2, &walk, &mut scratch)?;
/// assert!(range.contains((-2, 0)) && !range.contains((2, 0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("field_of_movement", "reachable"))]
pub fn movement_range<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    start: impl Into<Axial>,
    max_cost: u64,
    movement: &(impl Movement<S> + ?Sized),
    scratch: &mut PathScratch<S>,
) -> Result<DistanceField<R::Shape>, PathError> {
    distance_field(world, &FieldRequest::new([start]).max_cost(max_cost), movement, scratch)
}

/// [`distance_field`], loading or generating each chunk as the field comes to it.
///
/// # Errors
///
/// As [`distance_field`], but no chunk is missing; or if the store or the generator fails.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_path::{FieldRequest, PathScratch, Walkable, fetch_distance_field};
/// # use hex_store::{ResidencyConfig, SparseResidentWorld};
/// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
/// # let mut scratch = PathScratch::new();
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let one_chunk = ResidencyConfig::with_budget(4096);
/// # let mut sparse: SparseResidentWorld = SparseResidentWorld::new(one_chunk)?;
/// # sparse.set_cell((40, 0), wall)?;
/// # sparse.set_cell((0, 9), wall)?;
/// // `sparse` has a wall at (40, 0), in a chunk that is not in memory.
/// let camp = FieldRequest::new([(39, 0)]).max_cost(5);
/// let field = fetch_distance_field(&mut sparse, &camp, &walk, &mut scratch)?;
/// assert_eq!((field.cost((40, 0)), field.cost((41, 0))), (None, Some(3)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn fetch_distance_field<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    request: &FieldRequest,
    movement: &(impl Movement<S> + ?Sized),
    scratch: &mut PathScratch<S>,
) -> Result<DistanceField<R::Shape>, PathError> {
    let PathScratch { source, search, sweep, .. } = scratch;
    let found = spread(Fetching::new(world, source), request, movement, Outward, search, sweep)?;
    Ok(finished(world, movement, found))
}

/// [`flow_field`], loading or generating each chunk as the field comes to it.
///
/// # Errors
///
/// As [`fetch_distance_field`].
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_path::{FieldRequest, PathScratch, Walkable, fetch_flow_field};
/// # use hex_store::{ResidencyConfig, SparseResidentWorld};
/// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
/// # let mut scratch = PathScratch::new();
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let one_chunk = ResidencyConfig::with_budget(4096);
/// # let mut sparse: SparseResidentWorld = SparseResidentWorld::new(one_chunk)?;
/// # sparse.set_cell((40, 0), wall)?;
/// # sparse.set_cell((0, 9), wall)?;
/// // `sparse` has a wall at (40, 0), in a chunk that is not in memory.
/// let well = FieldRequest::new([(39, 0)]).max_cost(5);
/// let field = fetch_flow_field(&mut sparse, &well, &walk, &mut scratch)?;
/// assert!(field.descend((42, 0)).all(|cell| cell != Axial::new(40, 0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn fetch_flow_field<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    request: &FieldRequest,
    movement: &(impl Movement<S> + ?Sized),
    scratch: &mut PathScratch<S>,
) -> Result<DistanceField<R::Shape>, PathError> {
    let PathScratch { source, search, sweep, .. } = scratch;
    let found = spread(Fetching::new(world, source), request, movement, Inward, search, sweep)?;
    Ok(finished(world, movement, found))
}

/// [`movement_range`], loading or generating each chunk as the range comes to it.
///
/// # Errors
///
/// As [`fetch_distance_field`].
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_path::{PathScratch, Walkable, fetch_movement_range};
/// # use hex_store::{ResidencyConfig, SparseResidentWorld};
/// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
/// # let mut scratch = PathScratch::new();
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let one_chunk = ResidencyConfig::with_budget(4096);
/// # let mut sparse: SparseResidentWorld = SparseResidentWorld::new(one_chunk)?;
/// # sparse.set_cell((40, 0), wall)?;
/// # sparse.set_cell((0, 9), wall)?;
/// // `sparse` has a wall at (40, 0), in a chunk that is not in memory.
/// let range = fetch_movement_range(&mut sparse, (39, 0), 1, &walk, &mut scratch)?;
/// assert_eq!(range.cell_count(), 1 + 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn fetch_movement_range<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    start: impl Into<Axial>,
    max_cost: u64,
    movement: &(impl Movement<S> + ?Sized),
    scratch: &mut PathScratch<S>,
) -> Result<DistanceField<R::Shape>, PathError> {
    fetch_distance_field(world, &FieldRequest::new([start]).max_cost(max_cost), movement, scratch)
}

fn finished<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    movement: &(impl Movement<S> + ?Sized),
    (costs, missing): (Costs, Vec<ChunkKey>),
) -> DistanceField<R::Shape> {
    let watch = Watch::new(world, movement.reads());
    DistanceField { shape: *world.shape(), costs, missing, watch, territories: Default::default() }
}
