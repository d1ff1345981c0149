//! Distance fields, flow fields and movement range.

mod costs;
mod flood;
mod request;
mod slices;

use costs::Costs;
pub use costs::DistanceField;
pub(crate) use flood::FloodScratch;
use hex_core::{Axial, ChunkKey, Schema, Shape};
use hex_store::{HexWorld, Residency};
pub use request::FieldRequest;

use crate::error::check_inside;
use crate::search::{Fetching, Guide, Limits, Resident, Search, SearchScratch, Source, Stop};
use crate::watch::Watch;
use crate::{CostKind, MissingChunkPolicy, Movement, PathError, PathScratch};

/// A field that reaches fewer steps than this is not flooded, as a flood prices whole chunks.
const MIN_FLOOD_STEPS: u64 = 12;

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
    let PathScratch { source, search, flood, .. } = scratch;
    let found = spread(Resident::new(world, source), request, movement, Outward, search, flood)?;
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
pub fn flow_field<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    request: &FieldRequest,
    movement: &(impl Movement<S> + ?Sized),
    scratch: &mut PathScratch<S>,
) -> Result<DistanceField<R::Shape>, PathError> {
    let PathScratch { source, search, flood, .. } = scratch;
    let found = spread(Resident::new(world, source), request, movement, Inward, search, flood)?;
    Ok(finished(world, movement, found))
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
    let PathScratch { source, search, flood, .. } = scratch;
    let found = spread(Fetching::new(world, source), request, movement, Outward, search, flood)?;
    Ok(finished(world, movement, found))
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
    let PathScratch { source, search, flood, .. } = scratch;
    let found = spread(Fetching::new(world, source), request, movement, Inward, search, flood)?;
    Ok(finished(world, movement, found))
}

/// [`movement_range`], loading or generating each chunk as the range comes to it.
///
/// # Errors
///
/// As [`fetch_distance_field`].
pub fn fetch_movement_range<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    start: impl Into<Axial>,
    max_cost: u64,
    movement: &(impl Movement<S> + ?Sized),
    scratch: &mut PathScratch<S>,
) -> Result<DistanceField<R::Shape>, PathError> {
    fetch_distance_field(world, &FieldRequest::new([start]).max_cost(max_cost), movement, scratch)
}

/// Travel leads away from the sources.
struct Outward;

impl Guide for Outward {
    const BACKWARD: bool = false;
    const HAS_GOAL: bool = false;
}

/// Travel leads to the sources.
struct Inward;

impl Guide for Inward {
    const BACKWARD: bool = true;
    const HAS_GOAL: bool = false;
}

fn spread<W: Source, G: Guide>(
    source: W,
    request: &FieldRequest,
    movement: &(impl Movement<W::Cell> + ?Sized),
    guide: G,
    scratch: &mut SearchScratch,
    flood_scratch: &mut FloodScratch,
) -> Result<(Costs, Vec<ChunkKey>), PathError> {
    let shape = source.shape();
    request.sources.iter().try_for_each(|&cell| check_inside(&shape, cell))?;
    if request.sources_by_chunk().count() > request.max_chunks {
        return Err(PathError::FieldTooLarge { max_chunks: request.max_chunks });
    }
    let max_steps = request.max_cost.checked_div(movement.min_cost().into()).unwrap_or(0);
    let floods = movement.kind() == CostKind::Uniform && shape.period().is_none();
    let (costs, missing) = if floods && max_steps >= MIN_FLOOD_STEPS {
        flood::flood(source, request, movement, G::BACKWARD, max_steps, flood_scratch)?
    } else {
        search(Search { region: request.region, source, movement, guide, scratch }, request)?
    };
    if request.policy == MissingChunkPolicy::Indeterminate && !missing.is_empty() {
        return Err(PathError::Indeterminate { missing });
    }
    Ok((costs, missing))
}

fn finished<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    movement: &(impl Movement<S> + ?Sized),
    (costs, missing): (Costs, Vec<ChunkKey>),
) -> DistanceField<R::Shape> {
    let watch = Watch::new(world, movement.reads());
    DistanceField { shape: *world.shape(), costs, missing, watch }
}

/// The costs, and the missing chunks that could change them.
fn search<W: Source>(
    mut search: Search<'_, W, impl Movement<W::Cell> + ?Sized, impl Guide>,
    request: &FieldRequest,
) -> Result<(Costs, Vec<ChunkKey>), PathError> {
    let FieldRequest { max_cost, max_chunks, .. } = *request;
    search.scratch.clear();
    request.sources.iter().try_for_each(|&cell| search.seed(cell))?;
    // No step out of a dearer cell than this can stay within the limit.
    if let Some(rank) = max_cost.checked_sub(search.movement.min_cost().into())
        && search.run(Limits { rank, expansions: u64::MAX, chunks: max_chunks })?
            == Stop::ChunkLimit
    {
        return Err(PathError::FieldTooLarge { max_chunks });
    }
    let area = &mut search.scratch.area;
    let missing = area.wanted(max_cost, |_| 0).collect();
    Ok((Costs::Searched { labels: area.labels.detach(), max_cost }, missing))
}
