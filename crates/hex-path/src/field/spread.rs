//! Working out a field: by sweeps if they suit it, and otherwise cell by cell.

use hex_core::ChunkKey;

use super::FieldRequest;
use super::costs::{Costs, Found};
use crate::error::check_inside;
use crate::search::{Guide, Limits, Search, SearchScratch, Source, Stop};
use crate::sweep::{Ground, Halt, Purpose, Sweep, WorldGround, suits};
use crate::{MissingChunkPolicy, Movement, PathError};

/// A field that reaches fewer steps than this is not swept, as a sweep prices whole chunks.
const MIN_SWEPT_STEPS: u64 = 12;

/// The costs, and the missing chunks that could change them.
pub(super) fn spread<W: Source, G: Guide>(
    mut source: W,
    request: &FieldRequest,
    movement: &(impl Movement<W::Cell> + ?Sized),
    guide: G,
    scratch: &mut SearchScratch,
    sweep: &mut Sweep,
) -> Result<(Costs, Vec<ChunkKey>), PathError> {
    let (shape, FieldRequest { region, max_cost, max_chunks, .. }) = (source.shape(), request);
    request.sources.iter().try_for_each(|&cell| check_inside(&shape, cell))?;
    if request.sources_by_chunk().count() > *max_chunks {
        return Err(PathError::FieldTooLarge { max_chunks: *max_chunks });
    }
    let (region, min_cost) = (*region, movement.min_cost());
    let swept = if suits(movement) && *max_cost >= MIN_SWEPT_STEPS * u64::from(min_cost) {
        let purpose = if G::BACKWARD { Purpose::Inward } else { Purpose::Outward { min_cost } };
        sweep.begin(purpose, shape, source.simd_level());
        let ground = &mut WorldGround { source: &mut source, movement, region };
        by_sweeps(sweep, ground, request, G::BACKWARD)
    } else {
        Err(Halt::Unfit)
    };
    let (found, missing) = match swept {
        Ok(swept) => swept,
        Err(Halt::Failed(error)) => return Err(error),
        Err(Halt::Unfit) => by_cells(Search { region, source, movement, guide, scratch }, request)?,
    };
    if request.policy == MissingChunkPolicy::Indeterminate && !missing.is_empty() {
        return Err(PathError::Indeterminate { missing });
    }
    Ok((Costs { found, max_cost: *max_cost }, missing))
}

fn by_sweeps(
    sweep: &mut Sweep,
    ground: &mut dyn Ground,
    request: &FieldRequest,
    is_inward: bool,
) -> Result<(Found, Vec<ChunkKey>), Halt> {
    request.sources.iter().try_for_each(|&cell| sweep.seed(cell, ground))?;
    while sweep.least_key().is_some_and(|key| key <= request.max_cost) {
        sweep.visit_next(ground, None)?;
        if sweep.entered > request.max_chunks {
            return Err(Halt::Failed(PathError::FieldTooLarge { max_chunks: request.max_chunks }));
        }
    }
    sweep.missing.sort_unstable();
    let missing = sweep.missing.iter().map(|&(_, key)| key).collect();
    let inward = is_inward.then(|| sweep.costs_to(&request.sources));
    Ok((Found::Swept { sheets: sweep.take_sheets(), inward }, missing))
}

fn by_cells<W: Source>(
    mut search: Search<'_, W, impl Movement<W::Cell> + ?Sized, impl Guide>,
    request: &FieldRequest,
) -> Result<(Found, Vec<ChunkKey>), PathError> {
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
    Ok((Found::CellByCell(area.labels.detach()), missing))
}
