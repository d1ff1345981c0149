//! A finished field.

use std::fmt;
use std::sync::Mutex;

use hex_core::{Axial, CHUNK_CELLS, ChunkKey, Direction, InChunk, Schema, Shape, Unbounded};
use hex_store::{ChangeCursor, HexWorld, Residency};

use super::flood::Slices;
use crate::search::{ChunkNumbers, Labels, join};

/// For each cell that it covers, the cost to or from the nearest source, and the way there.
///
/// It takes up to 4 KiB for each chunk, and does not borrow the world.
#[doc(alias("FlowField", "DijkstraMap"))]
pub struct DistanceField<H: Shape = Unbounded> {
    pub(super) shape: H,
    pub(super) costs: Costs,
    pub(super) missing: Vec<ChunkKey>,
    /// How far the world's changes are known not to matter. `None` once one has.
    pub(super) fresh_until: Mutex<Option<ChangeCursor>>,
}

/// The cells of a field, as the method that found them left them.
pub(super) enum Costs {
    Searched { labels: Labels, max_cost: u64 },
    Flooded { numbers: ChunkNumbers, slices: Vec<Slices>, step_cost: u32 },
}

impl Costs {
    #[inline]
    fn chunks(&self) -> &ChunkNumbers {
        match self {
            Self::Searched { labels, .. } => &labels.chunks,
            Self::Flooded { numbers, .. } => numbers,
        }
    }

    #[inline]
    fn cost(&self, chunk: usize, slot: usize) -> Option<u64> {
        match self {
            Self::Searched { labels, max_cost } => {
                labels.rank(join(chunk, slot)).filter(|cost| cost <= max_cost)
            }
            Self::Flooded { slices, step_cost, .. } => {
                Some(u64::from(slices[chunk].steps(slot)?) * u64::from(*step_cost))
            }
        }
    }

    /// The direction that the search arrived in.
    #[inline]
    fn way(&self, chunk: usize, slot: usize) -> Option<Direction> {
        match self {
            Self::Searched { labels, .. } => {
                self.cost(chunk, slot).and(labels.way(join(chunk, slot)))
            }
            Self::Flooded { slices, .. } => slices[chunk].way(slot),
        }
    }
}

impl<H: Shape> DistanceField<H> {
    /// The cost at a cell, or `None` if the field does not cover it.
    #[doc(alias = "distance")]
    #[inline]
    pub fn cost(&self, position: impl Into<Axial>) -> Option<u64> {
        let position = position.into();
        self.costs.cost(self.costs.chunks().get(position.chunk_key())?, position.slot())
    }

    /// Whether the field covers a cell.
    #[inline]
    pub fn contains(&self, position: impl Into<Axial>) -> bool {
        self.cost(position).is_some()
    }

    /// The way from a cell towards its source. `None` at a source and outside the field.
    #[inline]
    pub fn direction(&self, position: impl Into<Axial>) -> Option<Direction> {
        let position = position.into();
        let chunk = self.costs.chunks().get(position.chunk_key())?;
        self.costs.way(chunk, position.slot()).map(Direction::opposite)
    }

    /// The neighbour in [`direction`](Self::direction), across the seam if need be.
    #[inline]
    pub fn next(&self, position: impl Into<Axial>) -> Option<Axial> {
        let position = position.into();
        self.shape.neighbour(position, self.direction(position)?)
    }

    /// The cells from `position` to its source, both included, or none if the field does not
    /// cover it. In a flow field that is a cheapest route; in a distance field, one in reverse.
    pub fn descend(&self, position: impl Into<Axial>) -> impl Iterator<Item = Axial> {
        let first = Some(position.into()).filter(|&position| self.contains(position));
        std::iter::successors(first, |&position| self.next(position))
    }

    /// The cells covered with their costs, in key order and then slot order.
    pub fn iter(&self) -> impl Iterator<Item = (Axial, u64)> {
        let mut chunks: Vec<_> = self.costs.chunks().keys().iter().copied().zip(0..).collect();
        chunks.sort_unstable();
        chunks.into_iter().flat_map(move |(key, chunk)| {
            (0..CHUNK_CELLS)
                .filter_map(move |slot| Some((key.position(slot), self.costs.cost(chunk, slot)?)))
        })
    }

    /// The number of cells covered. It counts them.
    pub fn cell_count(&self) -> usize {
        self.iter().count()
    }

    /// The chunks that [`Blocked`](crate::MissingChunkPolicy::Blocked) took for walls, the nearest
    /// first.
    pub fn missing(&self) -> &[ChunkKey] {
        &self.missing
    }

    /// Whether a chunk that the field looked at has changed since, or a [missing](Self::missing)
    /// one was loaded. Any other world than the field's own makes it stale too.
    ///
    /// It cannot know of mere ageing, or of what the movement rule reads outside the world.
    pub fn is_stale<R: Residency<Shape = H>, S: Schema>(&self, world: &HexWorld<R, S>) -> bool {
        let mut cursor = self.fresh_until.lock().expect("nothing panics while the cursor is held");
        let is_fresh =
            cursor.as_mut().and_then(|cursor| world.changes(cursor).ok()).is_some_and(|changes| {
                changes.changed.iter().all(|&key| self.costs.chunks().get(key).is_none())
                    && self.missing.iter().all(|&key| !world.is_resident(key))
            });
        cursor.take_if(|_| !is_fresh);
        !is_fresh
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
