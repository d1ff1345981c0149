//! Which chunks and cells are covered, and how they adjoin. None of it depends on the cells.

use hex_core::{Axial, Bitboard, CHUNK_CELLS, ChunkKey, Direction, InChunk, Region, Shape};

use super::Components;
use super::graph::{Chunk, Exit, Graph, NO_CHUNK, Outline};
use super::pieces::Pieces;
use crate::PathError;

/// The graph for a region, or for the whole shape, with no cell in any area yet.
pub(super) fn empty_graph(
    shape: impl Shape,
    region: Option<Region>,
    sees_steps: bool,
) -> Result<Graph, PathError> {
    // A rule that sees steps may let a cell on the edge be entered only from outside. That cell is
    // then in no area, so the rim must take in the cells behind it too.
    let core = region.map(|region| shrink(shape, region, 1 + i32::from(sees_steps)));
    let layout = Layout { shape, region, core, sees_steps };
    let keys =
        layout.keys().ok_or(PathError::RegionTooLarge { max_chunks: Components::MAX_CHUNKS })?;
    let mut graph = Graph {
        chunks: Vec::with_capacity(keys.len()),
        numbers: keys.iter().copied().zip(0..).collect(),
        sees_steps,
        piece_count: 0,
        areas: Default::default(),
        scratch: Default::default(),
    };
    for key in keys {
        let (beside, outline) = ([NO_CHUNK; 6], layout.outline(&graph, key));
        graph.chunks.push(Chunk { key, beside, outline, pieces: Pieces::default() });
        if !sees_steps {
            link_to_earlier_chunks(&mut graph, key);
        }
    }
    Ok(graph)
}

/// Makes the last chunk and those before it know each other.
fn link_to_earlier_chunks(graph: &mut Graph, key: ChunkKey) {
    let last = graph.chunks.len() - 1;
    for way in [Direction::SouthWest, Direction::West, Direction::NorthWest] {
        if let Some(&other) = key.neighbour(way).and_then(|other| graph.numbers.get(&other)) {
            graph.chunks[last].beside[way.index()] = other;
            graph.chunks[other as usize].beside[way.opposite().index()] = last as u32;
        }
    }
}

/// A region less `depth` cells on each side beyond which the shape goes on, if any is left.
fn shrink(shape: impl Shape, region: Region, depth: i32) -> Option<Region> {
    let end = shape.bounds().filter(|_| shape.period().is_none());
    let low = |axis: fn(Axial) -> i32| {
        let is_at_end = end.is_some_and(|end| axis(region.min()) <= axis(end.min()));
        axis(region.min()).checked_add(if is_at_end { 0 } else { depth })
    };
    let high = |axis: fn(Axial) -> i32| {
        let is_at_end = end.is_some_and(|end| axis(region.max()) >= axis(end.max()));
        axis(region.max()).checked_sub(if is_at_end { 0 } else { depth })
    };
    let (min, max) = ((low(|at| at.q)?, low(|at| at.r)?), (high(|at| at.q)?, high(|at| at.r)?));
    (min.0 <= max.0 && min.1 <= max.1).then(|| Region::new(min, max))
}

struct Layout<H> {
    shape: H,
    region: Option<Region>,
    /// The region without its rim, the outermost cells from which a route can leave it. It is
    /// `None` if there is no region, and `Some(None)` if the region is all rim.
    core: Option<Option<Region>>,
    sees_steps: bool,
}

impl<H: Shape> Layout<H> {
    /// The chunks with covered cells, in order, or `None` if there are too many.
    fn keys(&self) -> Option<Vec<ChunkKey>> {
        let region = self.region.or(self.shape.bounds())?;
        let pieces = self.shape.pieces(region).map(Region::cell_count).fold(0, u64::saturating_add);
        let cells = pieces.min(self.shape.cell_count().unwrap_or(u64::MAX));
        if cells > (Components::MAX_CHUNKS * CHUNK_CELLS) as u64 {
            return None;
        }
        let keys = self.shape.chunk_keys(region).filter(|&key| {
            self.region.is_none_or(|region| region.contains(key.origin()))
                || !self.covered(key).is_empty()
        });
        let keys: Vec<_> = keys.take(Components::MAX_CHUNKS + 1).collect();
        (keys.len() <= Components::MAX_CHUNKS).then_some(keys)
    }

    #[inline]
    fn covered(&self, key: ChunkKey) -> Bitboard {
        self.region
            .map_or_else(|| self.shape.mask(key), |region| self.shape.region_mask(region, key))
    }

    #[inline]
    fn outline(&self, graph: &Graph, key: ChunkKey) -> Option<Box<Outline>> {
        let is_deep_inside = |core: Option<Region>| {
            core.and_then(|core| core.intersection(key.region())) == Some(key.region())
        };
        let (covered, rim) = if self.core.is_none_or(is_deep_inside) {
            (self.shape.mask(key), Bitboard::EMPTY)
        } else {
            let covered = self.covered(key);
            let inner = self.core.flatten().map(|core| self.shape.region_mask(core, key));
            (covered, covered & !inner.unwrap_or_default())
        };
        let exits = self.exits(graph, key, &covered);
        let is_plain = (rim | !covered).is_empty() && exits.is_empty();
        (!is_plain).then(|| Box::new(Outline { covered, rim, exits }))
    }

    #[inline]
    fn exits(&self, graph: &Graph, key: ChunkKey, covered: &Bitboard) -> Vec<Exit> {
        let mut exits = Vec::new();
        let mut add = |from: Axial, direction, to: Axial| {
            if covered.get(from.slot())
                && self.region.is_none_or(|region| self.shape.covers(region, to))
                && let Some(&chunk) = graph.numbers.get(&to.chunk_key())
            {
                let (slot, other_slot) = (from.slot() as u16, to.slot() as u16);
                exits.push(Exit { slot, direction, chunk, other_slot });
            }
        };
        self.shape.seam_crossings(key).for_each(|step| add(step.from, step.direction, step.across));
        if self.sees_steps {
            let mut border = Bitboard { rows: [1 | 1 << 31; _] };
            (border.rows[0], border.rows[31]) = (u32::MAX, u32::MAX);
            for from in border.slots().map(|slot| key.position(slot)) {
                for way in Direction::ALL {
                    let leaves = |&to: &Axial| to.chunk_key() != key && self.shape.contains(to);
                    if let Some(to) = from.neighbour(way).filter(leaves) {
                        add(from, way, to);
                    }
                }
            }
            exits.sort_by_key(|exit| exit.chunk);
        }
        exits
    }
}
