//! Which chunks a step has to look at.

use hex_core::{ChunkKey, Schema, Shape};
use hex_store::engine::Engine;
use hex_store::{HexWorld, Residency};

/// Where a rule can make something happen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// In every cell of a shape that has an edge.
    WholeShape,
    /// Only in and beside cells that are not empty.
    BesideCells,
}

/// The chunks to step, in order: those in and around `stirred`, or with `None` all there are.
pub(crate) fn awake_chunks<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    stirred: Option<Vec<ChunkKey>>,
    reach: Reach,
) -> Vec<ChunkKey> {
    let shape = *world.shape();
    let stirred = match (stirred, shape.bounds()) {
        (Some(stirred), _) => stirred,
        (None, _) if world.generator().is_some() => return world.chunk_keys(),
        (None, Some(bounds)) if reach == Reach::WholeShape => {
            return shape.chunk_keys(bounds).collect();
        }
        (None, _) => world.occupied_chunk_keys(),
    };
    let mut keys = with_neighbours(&stirred);
    if shape.bounds().is_some() {
        keys.extend(stirred.iter().flat_map(|&key| shape.chunks_across_seam(key)));
    }
    steppable(world, keys)
}

/// Those of `keys` that have cells to step, in order and each once.
pub(super) fn steppable<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    mut keys: Vec<ChunkKey>,
) -> Vec<ChunkKey> {
    keys.sort();
    keys.dedup();
    match world.generator() {
        Some(_) => keys.retain(|&key| world.has_chunk(key)),
        None => keys.retain(|&key| world.shape().touches(key)),
    }
    keys
}

/// The union of sorted `keys` and their neighbours, in order.
///
/// It works on runs of keys that share a `q`, of which a solid area has few. The neighbours of a
/// run are three runs: its own made longer, and one on either side.
fn with_neighbours(keys: &[ChunkKey]) -> Vec<ChunkKey> {
    let runs = keys.chunk_by(|a, b| a.q() == b.q() && a.r() + 1 == b.r());
    let runs: Vec<_> = runs.map(|run| (run[0].q(), run[0].r(), run[run.len() - 1].r())).collect();
    let mut grown = Vec::with_capacity(3 * runs.len());
    for (side, before, after) in [(-1, 0, 1), (0, 1, 1), (1, 1, 0)] {
        grown.extend(runs.iter().map(|&(q, first, last)| (q + side, first - before, last + after)));
    }
    grown.sort();
    let mut union = Vec::<ChunkKey>::with_capacity(keys.len() + 2 * grown.len());
    for (q, first, last) in grown {
        let done = union.last().filter(|key| key.q() == q);
        let first = done.map_or(first, |key| first.max(key.r() + 1));
        union.extend((first..last + 1).filter_map(|r| ChunkKey::try_new(q, r)));
    }
    union
}
