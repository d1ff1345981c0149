//! A finished field.

use std::fmt;

use hex_core::{
    Axial, CHUNK_SIDE, ChunkKey, Direction, InChunk, Schema, Shape, Unbounded, set_bits,
};
use hex_store::{HexWorld, Residency};

use super::slices::Slices;
use crate::search::{ChunkNumbers, Labels, join};
use crate::watch::Watch;

/// For each cell that it covers, the cost to or from the nearest source, and the way there.
///
/// It takes 4 KiB or less for each chunk, or 12 KiB if costs pass 2²⁹. It does not borrow the world.
#[derive(Clone)]
#[doc(alias("FlowField", "DijkstraMap"))]
pub struct DistanceField<H: Shape = Unbounded> {
    pub(super) shape: H,
    pub(super) costs: Costs,
    pub(super) missing: Vec<ChunkKey>,
    pub(super) watch: Watch,
}

/// The cells of a field, as the method that found them left them.
#[derive(Clone)]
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

    /// A bit for each cell of a row that is covered.
    #[inline]
    fn covered(&self, chunk: usize, row: usize) -> u32 {
        match self {
            Self::Searched { labels, max_cost } => labels.row_within(chunk, row, *max_cost),
            Self::Flooded { slices, .. } => slices[chunk].covered.rows[row],
        }
    }

    /// The covered cells of a row, by slot, with their costs.
    #[inline]
    fn row(&self, chunk: usize, row: usize) -> impl Iterator<Item = (usize, u64)> {
        let (covered, mut steps) = (self.covered(chunk, row), [0; CHUNK_SIDE]);
        if let (Self::Flooded { slices, .. }, 1..) = (self, covered) {
            steps = slices[chunk].row_steps(row);
        }
        set_bits(covered).map(move |column| {
            let slot = row * CHUNK_SIDE + column;
            let cost = match self {
                Self::Searched { labels, .. } => {
                    labels.rank(join(chunk, slot)).expect("the cell is covered")
                }
                Self::Flooded { step_cost, .. } => u64::from(steps[column]) * u64::from(*step_cost),
            };
            (slot, cost)
        })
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
            let cells = (0..CHUNK_SIDE).flat_map(move |row| self.costs.row(chunk, row));
            cells.map(move |(slot, cost)| (key.position(slot), cost))
        })
    }

    /// The number of cells covered. It counts them.
    pub fn cell_count(&self) -> usize {
        let chunks = 0..self.costs.chunks().keys().len();
        let rows = chunks.flat_map(|chunk| (0..CHUNK_SIDE).map(move |row| (chunk, row)));
        rows.map(|(chunk, row)| self.costs.covered(chunk, row).count_ones() as usize).sum()
    }

    /// The chunks that [`Blocked`](crate::MissingChunkPolicy::Blocked) took for walls, the nearest
    /// first.
    pub fn missing(&self) -> &[ChunkKey] {
        &self.missing
    }

    /// Whether the field may no longer be right: a chunk that it looked at has changed in a field
    /// that its rule [reads](crate::Movement::reads), cells have aged and the rule reads the age, or
    /// a [missing](Self::missing) chunk was loaded. It is stale for any other world than its own.
    ///
    /// It cannot know of what the rule reads outside the world.
    pub fn is_stale<R: Residency<Shape = H>, S: Schema>(&self, world: &HexWorld<R, S>) -> bool {
        if self.missing.iter().any(|&key| world.is_resident(key)) {
            self.watch.spoil();
        }
        self.watch.is_stale(world, |key| self.costs.chunks().get(key).is_some())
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
