//! The search that routes, fields and ranges share: Dijkstra's, over copies of chunks.
//!
//! A route search is the same with each step's cost adjusted by how much nearer the goal it leads,
//! which makes it A*. Cells are expanded in order of rank (see [`Labels`]). A step into a chunk
//! that is not in memory is noted with the lowest rank that it could give. If the search ends
//! below every such rank, it has done exactly what it would do in the fully loaded world.

mod area;
mod expand;
mod frontier;
mod labels;
mod queue;
mod source;

use area::Area;
use frontier::Frontier;
use hex_core::{Axial, ChunkKey, InChunk, Region, Schema, Shape};
use hex_store::StoreError;
pub(crate) use labels::{Labels, Node, join, split};
pub(crate) use source::{Fetching, Resident, Source};

use crate::{Movement, PathError};

/// How many chunks a search may spread over unless its request says otherwise: a map of
/// 4096×4096 cells.
pub const DEFAULT_MAX_CHUNKS: usize = 1 << 14;

/// The highest limit on chunks. It keeps nodes within 32 bits and every sum of costs within 64.
const MOST_CHUNKS: usize = 1 << 19;

/// What a search without I/O makes of a chunk that is not in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MissingChunkPolicy {
    /// If the chunk could change the answer, say so and name it.
    #[default]
    Indeterminate,
    /// Treat it as a wall. The answer then holds only for the part of the world in memory.
    Blocked,
}

/// What makes a search a route search or one of the two kinds of field.
pub(crate) trait Guide {
    /// Whether the search runs against the direction of travel.
    const BACKWARD: bool;

    /// Whether a step often keeps the rank, and its cell should then be expanded next.
    const DIVES: bool;

    /// For each direction: how many minimum costs the cheapest step adds to the rank, 0 to 2.
    #[inline(always)]
    fn detours(&self, _position: Axial) -> [u8; 6] {
        [1; 6]
    }

    /// Of two steps that keep the rank, whether to follow the first in direction order.
    #[inline(always)]
    fn prefers_first(&self, _position: Axial) -> bool {
        false
    }
}

pub(crate) struct SearchScratch<S: Schema> {
    pub(crate) area: Area<S>,
    pub(crate) frontier: Frontier,
    pub(crate) expansions: u64,
    chunks_counted: usize,
}

impl<S: Schema> SearchScratch<S> {
    pub(crate) fn new() -> Self {
        Self { area: Area::new(), frontier: Frontier::new(), expansions: 0, chunks_counted: 0 }
    }

    pub(crate) fn clear(&mut self) {
        self.area.clear();
        self.frontier.clear();
        (self.expansions, self.chunks_counted) = (0, 0);
    }
}

/// A search under way.
pub(crate) struct Search<'a, H, S: Schema, M: ?Sized, G> {
    pub(crate) shape: H,
    pub(crate) region: Option<Region>,
    pub(crate) source: &'a mut dyn Source<S>,
    pub(crate) movement: &'a M,
    pub(crate) guide: G,
    pub(crate) scratch: &'a mut SearchScratch<S>,
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// The highest rank to expand.
    pub(crate) rank: u64,
    pub(crate) expansions: u64,
    pub(crate) chunks: usize,
}

/// Why a search stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Goal(Node),
    Exhausted,
    RankLimit,
    /// The search can be run on from here.
    ExpansionLimit,
    ChunkLimit,
}

impl<H: Shape, S: Schema, M: Movement<S> + ?Sized, G: Guide> Search<'_, H, S, M, G> {
    /// Makes `position` a place where the search begins, if it may be used.
    pub(crate) fn seed(&mut self, position: Axial) -> Result<(), StoreError> {
        let Some(node) = self.reach(position)? else { return Ok(()) };
        let SearchScratch { area, frontier, .. } = self.scratch;
        if area.is_missing(node) {
            area.want(node, 0);
        } else if area.labels.improve(node, 0, None) {
            frontier.now.push(node);
        }
        Ok(())
    }

    /// Expands cells in order of rank until there is a reason to stop.
    pub(crate) fn run(&mut self, limits: Limits) -> Result<Stop, PathError> {
        loop {
            let SearchScratch { area, frontier, .. } = self.scratch;
            if frontier.now.len == 0 && !frontier.advance(&area.labels) {
                return Ok(Stop::Exhausted);
            }
            if frontier.rank > limits.rank {
                return Ok(Stop::RankLimit);
            }
            if let Some(stop) = self.expand_rank(limits)? {
                return Ok(stop);
            }
        }
    }

    /// The node of a position, unless the search may not use it. Its chunk may be missing.
    pub(crate) fn reach(&mut self, position: Axial) -> Result<Option<Node>, StoreError> {
        let key = position.chunk_key();
        let chunk = match self.scratch.area.labels.chunk_number(key) {
            Some(chunk) => chunk,
            None => self.open(key)?,
        };
        Ok(self.usable(chunk, position))
    }

    /// As [`reach`](Self::reach), but quicker if the position shares the chunk of `near`.
    #[inline]
    pub(crate) fn reach_near(
        &mut self,
        near: Node,
        position: Axial,
    ) -> Result<Option<Node>, StoreError> {
        match self.scratch.area.labels.node_near(near, position) {
            Some(node) => Ok(self.usable(split(node).0, position)),
            None => self.reach(position),
        }
    }

    #[inline]
    fn usable(&self, chunk: usize, position: Axial) -> Option<Node> {
        let slot = position.slot();
        self.scratch.area.blocks[chunk].inside.get(slot).then(|| join(chunk, slot))
    }

    fn open(&mut self, key: ChunkKey) -> Result<usize, StoreError> {
        let mut inside = self.shape.mask(key);
        if let Some(region) = self.region {
            inside = inside & region.mask(key);
        }
        self.scratch.area.open(key, &inside, self.source)
    }
}
