//! Which rows of which chunks a step has to look at.

use hex_core::{CHUNK_SIDE, ChunkKey, Direction, InChunk, Shape};
use hex_store::engine::Footprint;

/// A chunk, and a bit for each of its rows that is to be stepped.
pub(super) type Awake = (ChunkKey, u32);

/// Every row of each chunk.
pub(crate) fn all(keys: Vec<ChunkKey>) -> Vec<Awake> {
    keys.into_iter().map(|key| (key, u32::MAX)).collect()
}

/// The rows that have a cell in or beside the `changes`, and `more` rows, in order.
pub(super) fn around(
    shape: impl Shape,
    mut changes: Vec<(ChunkKey, Footprint)>,
    mut more: Vec<Awake>,
) -> Vec<Awake> {
    changes.sort_by_key(|&(key, _)| key);
    let own = |&(key, Footprint { rows, .. })| (key, rows | rows << 1 | rows >> 1);
    let mut awake = merged(changes.iter().map(own).collect());
    for direction in Direction::ALL {
        // The neighbours in one direction of sorted chunks are sorted too, so one pass over `awake`
        // finds them all.
        let mut known = awake.iter_mut().peekable();
        for &(key, cells) in &changes {
            let rows = rows_seeing(cells, direction);
            let Some(other) = key.neighbour(direction).filter(|_| rows != 0) else { continue };
            while known.next_if(|(key, _)| *key < other).is_some() {}
            match known.peek_mut().filter(|(key, _)| *key == other) {
                Some((_, known)) => *known |= rows,
                None => more.push((other, rows)),
            }
        }
    }
    for &(key, cells) in changes.iter().take_while(|_| shape.period().is_some()) {
        let crossings = shape.seam_crossings(key).filter(|step| cells.covers(step.from.slot()));
        more.extend(
            crossings.map(|step| (step.across.chunk_key(), 1 << (step.across.slot() / CHUNK_SIDE))),
        );
    }
    awake.append(&mut more);
    awake.sort_by_key(|&(key, _)| key);
    merged(awake)
}

/// The rows of the chunk in `direction` that have a cell beside one of `cells`.
#[inline]
fn rows_seeing(Footprint { rows, columns }: Footprint, direction: Direction) -> u32 {
    let (first_row, last_row) = (rows & 1, rows >> 31);
    let (first_column, last_column) = (columns & 1, columns >> 31);
    match direction {
        Direction::East => last_row,
        Direction::SouthEast => (rows | rows >> 1) * last_column,
        Direction::SouthWest => (first_row & last_column) << 31,
        Direction::West => first_row << 31,
        Direction::NorthWest => (rows | rows << 1) * first_column,
        Direction::NorthEast => last_row & first_column,
    }
}

/// Joins the entries that a sorted list has for one chunk.
fn merged(mut awake: Vec<Awake>) -> Vec<Awake> {
    awake.dedup_by(|(key, rows), (kept_key, kept)| {
        if key == kept_key {
            *kept |= *rows;
        }
        key == kept_key
    });
    awake
}

/// Sorted `keys` and the chunks of the shape beside them, in order.
///
/// It works on runs of keys that share a `q`, of which a solid area has few. The neighbours of a
/// run are three runs: its own made longer, and one on either side.
pub(crate) fn with_neighbours(shape: impl Shape, keys: &[ChunkKey]) -> Vec<ChunkKey> {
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
    if shape.period().is_some() {
        union.extend(keys.iter().flat_map(|&key| shape.chunks_across_seam(key)));
        union.sort();
        union.dedup();
    }
    union.retain(|&key| shape.touches(key));
    union
}
