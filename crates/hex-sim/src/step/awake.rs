//! Which chunks a step has to look at.

use hex_core::{ChunkKey, Direction, Schema, Shape};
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
    // Moving sorted keys keeps them sorted, and a chunk's six neighbours and itself are the sums
    // of three moves taken or not. So three merges do the work of sorting seven times the keys.
    let mut keys = stirred.clone();
    for direction in [Direction::East, Direction::SouthWest, Direction::NorthWest] {
        keys = with_moved(&keys, direction);
    }
    // At the ends of the coordinate range a sum can be inside although a part of it is not.
    let at_the_ends = stirred.iter().filter(|key| key.neighbours().count() < 6);
    keys.extend(at_the_ends.flat_map(|key| key.neighbours()));
    keys.extend(stirred.iter().flat_map(|&key| shape.chunks_across_seam(key)));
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

/// The union of sorted `keys` and their neighbours in one direction.
fn with_moved(keys: &[ChunkKey], direction: Direction) -> Vec<ChunkKey> {
    let mut union = Vec::with_capacity(keys.len() * 2);
    let mut rest = keys;
    for moved in keys.iter().filter_map(|key| key.neighbour(direction)) {
        while let Some((&key, later)) = rest.split_first().filter(|(key, _)| **key <= moved) {
            union.extend((key < moved).then_some(key));
            rest = later;
        }
        union.push(moved);
    }
    union.extend(rest);
    union
}
