//! Distance fields, flow fields and movement range.

mod costs;
mod request;

use std::sync::Mutex;

pub use costs::DistanceField;
use hex_core::{Axial, Schema, Shape};
use hex_store::{HexWorld, Residency};
pub use request::FieldRequest;

use crate::error::check_inside;
use crate::search::{Fetching, Guide, Limits, Resident, Search, Source, Stop};
use crate::{MissingChunkPolicy, Movement, PathError, PathScratch};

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
    let field = spread(*world.shape(), &mut Resident(world), request, movement, Outward, scratch)?;
    Ok(watching(field, world))
}

/// What it costs to walk from each cell to the nearest source, and which way to step, without I/O.
///
/// Each cost is that of [`astar_path`](crate::astar_path) from the cell. So a cell that can be left
/// but not entered, such as one that a unit blocks by standing on it, has a way out too.
///
/// # Errors
///
/// As [`distance_field`].
pub fn flow_field<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    request: &FieldRequest,
    movement: &(impl Movement<S> + ?Sized),
    scratch: &mut PathScratch<S>,
) -> Result<DistanceField<R::Shape>, PathError> {
    let field = spread(*world.shape(), &mut Resident(world), request, movement, Inward, scratch)?;
    Ok(watching(field, world))
}

/// The cells that a unit at `start` can reach for at most `max_cost`: the [`distance_field`] with
/// that source and limit.
///
/// # Errors
///
/// As [`distance_field`].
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
pub fn fetch_distance_field<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    request: &FieldRequest,
    movement: &(impl Movement<S> + ?Sized),
    scratch: &mut PathScratch<S>,
) -> Result<DistanceField<R::Shape>, PathError> {
    let field = spread(*world.shape(), &mut Fetching(world), request, movement, Outward, scratch)?;
    Ok(watching(field, world))
}

/// [`flow_field`], loading or generating each chunk as the field comes to it.
///
/// # Errors
///
/// As [`fetch_distance_field`].
pub fn fetch_flow_field<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    request: &FieldRequest,
    movement: &(impl Movement<S> + ?Sized),
    scratch: &mut PathScratch<S>,
) -> Result<DistanceField<R::Shape>, PathError> {
    let field = spread(*world.shape(), &mut Fetching(world), request, movement, Inward, scratch)?;
    Ok(watching(field, world))
}

/// Travel leads away from the sources.
struct Outward;

impl Guide for Outward {
    const BACKWARD: bool = false;
    const DIVES: bool = false;
}

/// Travel leads to the sources.
struct Inward;

impl Guide for Inward {
    const BACKWARD: bool = true;
    const DIVES: bool = false;
}

fn spread<H: Shape, S: Schema>(
    shape: H,
    source: &mut dyn Source<S>,
    request: &FieldRequest,
    movement: &(impl Movement<S> + ?Sized),
    guide: impl Guide,
    scratch: &mut PathScratch<S>,
) -> Result<DistanceField<H>, PathError> {
    let FieldRequest { ref sources, policy, region, max_cost, max_chunks } = *request;
    sources.iter().try_for_each(|&cell| check_inside(&shape, cell))?;
    let scratch = &mut scratch.search;
    scratch.clear();
    let mut search = Search { shape, region, source, movement, guide, scratch };
    sources.iter().try_for_each(|&cell| search.seed(cell))?;
    // No step out of a dearer cell than this can stay within the limit.
    if let Some(rank) = max_cost.checked_sub(movement.min_cost().into())
        && search.run(Limits { rank, expansions: u64::MAX, chunks: max_chunks })?
            == Stop::ChunkLimit
    {
        return Err(PathError::FieldTooLarge { max_chunks });
    }
    let missing: Vec<_> = scratch.area.wanted(max_cost, |_| 0).collect();
    if policy == MissingChunkPolicy::Indeterminate && !missing.is_empty() {
        return Err(PathError::Indeterminate { missing });
    }
    let labels = scratch.area.labels.clone();
    Ok(DistanceField { shape, labels, max_cost, missing, fresh_until: Mutex::new(None) })
}

fn watching<R: Residency, S: Schema>(
    field: DistanceField<R::Shape>,
    world: &HexWorld<R, S>,
) -> DistanceField<R::Shape> {
    DistanceField { fresh_until: Mutex::new(Some(world.change_cursor())), ..field }
}
