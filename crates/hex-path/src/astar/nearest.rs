//! Where a partial route ends.

use hex_core::{Axial, CHUNK_CELLS, CHUNK_SIDE, ChunkKey, Shape};

use super::compass::Compass;

/// The most steps between two cells of one chunk.
const CHUNK_DIAMETER: u64 = 2 * (CHUNK_SIDE as u64 - 1);

/// The end of a partial route, and the cost of getting there. `cost` takes a chunk's place in
/// `keys` and a slot, and gives `None` for a cell that was not reached. Of the reached cells, the
/// one fewest steps from a goal wins, then the cheapest, then the lowest position.
pub(crate) fn nearest<H: Shape>(
    (shape, guide): (H, &Compass<'_, H>),
    goals: &[Axial],
    keys: &[ChunkKey],
    cost: impl Fn(usize, usize) -> Option<u64>,
) -> Option<(u64, Axial)> {
    let cost = &cost;
    let settled = |chunk: usize| {
        (0..CHUNK_CELLS)
            .filter_map(move |slot| Some((cost(chunk, slot)?, keys[chunk].position(slot))))
    };
    // One cell of each chunk shows which chunks can hold the answer, and for which goals.
    let samples = || {
        let cells = (0..keys.len()).filter_map(|chunk| Some((settled(chunk).next()?.1, chunk)));
        cells.map(|(cell, chunk)| (guide.steps_left(cell), cell, chunk))
    };
    let gap = |cell| goals.iter().map(|&goal| shape.distance(cell, goal)).min().unwrap_or(0);
    let least_gap = samples().fold(gap(samples().min()?.1), |least, (estimate, cell, _)| {
        if estimate < least { least.min(gap(cell)) } else { least }
    });
    let bound = least_gap + CHUNK_DIAMETER;
    let near = samples().filter(|&(estimate, ..)| estimate <= bound);
    let candidates = near.flat_map(|(_, sample, chunk)| {
        let goals = goals.iter().filter(move |&&goal| shape.distance(sample, goal) <= bound);
        goals.flat_map(move |&goal| {
            settled(chunk).map(move |end| (shape.distance(end.1, goal), end))
        })
    });
    candidates.min().map(|(_, end)| end)
}
