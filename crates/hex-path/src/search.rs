//! The search by cells, for all that [sweeps](crate::sweep) do not suit: Dijkstra's, with labels
//! kept by chunk.
//!
//! A route search is the same with each step's cost adjusted by how much nearer the goal it leads,
//! which makes it A*. Cells are expanded in order of rank (see [`Labels`]). A step into a chunk
//! that is not in memory is noted with the lowest rank that it could give. If the search ends
//! below every such rank, it has done exactly what it would do in the fully loaded world.
//!
//! The words of this module:
//!
//! | word | means |
//! | --- | --- |
//! | node | a cell, as its chunk's number in this search and its slot |
//! | label | a node's rank so far, and the direction that the search arrived in |
//! | expand | to try the steps out of a cell |
//! | turn | an index into [`TURNS`], which stands for a direction |
//! | wave | expanding all cells of the present rank, as breadth-first search does |
//! | dive | expanding only the newest of them again and again, as depth-first search does |

mod area;
mod expand;
mod frontier;
mod guide;
mod labels;
mod numbers;
mod plain;
mod queue;
mod source;
mod turns;

use area::Area;
use frontier::Frontier;
pub(crate) use guide::{Guide, Inward, Outward};
use hex_core::{Axial, Bitboard, CHUNK_SIDE, ChunkKey, InChunk, Region, Shape};
use hex_store::StoreError;
pub(crate) use labels::{Labels, Node, join, split};
pub(crate) use numbers::ChunkNumbers;
pub use queue::{Queue, Ranked};
pub(crate) use source::{Fetching, Resident, Source, SourceScratch};
pub(crate) use turns::{STRIDES, TURNS, behind, beside, is_inner};

use crate::{CostKind, Movement, PathError};

/// How many chunks a search may spread over unless its request says otherwise: a map of
/// 4096×4096 cells.
pub const DEFAULT_MAX_CHUNKS: usize = 1 << 14;

/// The highest limit on chunks. It keeps nodes within 32 bits and every sum of costs within 64.
pub(crate) const MOST_CHUNKS: usize = 1 << 19;

/// Under a rule in which all steps cost the same, a search dives from the start until it has made
/// this many expansions. Most such short searches end within one dive.
const SHORT_SEARCH: u64 = 128;

/// What a search without I/O makes of a chunk that is not in memory.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_path::{MissingChunkPolicy, PathRequest, PathScratch, PathStatus, Walkable};
/// # use hex_path::astar_path;
/// # use hex_store::{ResidencyConfig, SparseResidentWorld};
/// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
/// # let mut scratch = PathScratch::new();
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let one_chunk = ResidencyConfig::with_budget(4096);
/// # let mut sparse: SparseResidentWorld = SparseResidentWorld::new(one_chunk)?;
/// # sparse.set_cell((40, 0), wall)?;
/// # sparse.set_cell((0, 9), wall)?;
/// // `sparse` has a wall at (40, 0), in a chunk that is not in memory.
/// let request = PathRequest::new((25, 5), (35, 5)).max_cost(15);
/// let mut status = |policy| {
///     astar_path(&sparse, request.missing_chunks(policy), &walk, &mut scratch)
///         .map(|route| route.status)
/// };
/// assert_eq!(status(MissingChunkPolicy::Indeterminate)?, PathStatus::Indeterminate);
/// assert_eq!(status(MissingChunkPolicy::Blocked)?, PathStatus::NoPath);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MissingChunkPolicy {
    /// If the chunk could change the answer, say so and name it.
    #[default]
    Indeterminate,
    /// Treat it as a wall. The answer then holds only for the part of the world in memory.
    Blocked,
}

pub(crate) struct SearchScratch {
    pub(crate) area: Area,
    pub(crate) frontier: Frontier,
    pub(crate) expansions: u64,
    chunks_counted: usize,
    /// The count of expansions up to which the present rank goes in waves.
    waves_until: u64,
}

impl SearchScratch {
    pub(crate) fn new() -> Self {
        let (area, frontier) = (Area::new(), Frontier::new());
        Self { area, frontier, expansions: 0, chunks_counted: 0, waves_until: 0 }
    }

    pub(crate) fn clear(&mut self) {
        self.area.clear();
        self.frontier.clear();
        (self.expansions, self.chunks_counted, self.waves_until) = (0, 0, 0);
    }

    /// Whether every cell so far was expanded in a dive, which keeps to its guide's course.
    #[inline]
    pub(crate) fn only_dived(&self) -> bool {
        self.waves_until == 0
    }
}

/// A search under way.
pub(crate) struct Search<'a, W, M: ?Sized, G> {
    pub(crate) region: Option<Region>,
    pub(crate) source: W,
    pub(crate) movement: &'a M,
    pub(crate) guide: G,
    pub(crate) scratch: &'a mut SearchScratch,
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

impl<W: Source, M: Movement<W::Cell> + ?Sized, G: Guide> Search<'_, W, M, G> {
    /// Makes `position` a place where the search begins, if it may be used.
    pub(crate) fn seed(&mut self, position: Axial) -> Result<(), StoreError> {
        let Some(node) = self.reach(position)? else { return Ok(()) };
        let SearchScratch { area, frontier, .. } = self.scratch;
        if area.is_missing(node) {
            area.want(node, 0);
        } else if area.labels.improve(node, 0, None) {
            frontier.now.push(area.labels.label(node));
        }
        Ok(())
    }

    /// Expands cells in order of rank until there is a reason to stop.
    ///
    /// The cells of one rank can go in any order, and a wave over all of them is quickest for each
    /// cell. But on open ground a wide band of cells shares the goal's rank, and the search should
    /// cross that band, not fill it. So once a rank has added half as many expansions again, the
    /// search dives instead. If steps may be free it never dives, as it could wander without
    /// getting nearer.
    pub(crate) fn run(&mut self, limits: Limits) -> Result<Stop, PathError> {
        // In an outward field under entry costs, every step into a cell costs the same, and cells
        // are expanded cheapest first. So a cell's first label is final, and the queue holds no
        // outdated entry.
        let first_offers_win = !G::HAS_GOAL && !G::BACKWARD && self.looks_only_ahead();
        let first_wave = if self.movement.kind() == CostKind::Uniform { SHORT_SEARCH } else { 0 };
        let may_dive = G::HAS_GOAL && self.movement.min_cost() > 0;
        loop {
            let SearchScratch { area, frontier, expansions, waves_until, .. } = self.scratch;
            if frontier.now.len == 0 {
                if !frontier.advance(&area.labels, first_offers_win) {
                    return Ok(Stop::Exhausted);
                }
                if frontier.rank > limits.rank {
                    return Ok(Stop::RankLimit);
                }
                *waves_until =
                    if *expansions < first_wave { 0 } else { *expansions + *expansions / 2 };
            }
            let (waiting, allowed) = (frontier.now.len as u64, limits.expansions - *expansions);
            let stop = if let Some(top) = frontier.now.top().filter(|_| allowed == 0) {
                Some(if area.is_goal(top.node) {
                    Stop::Goal(top.node)
                } else {
                    Stop::ExpansionLimit
                })
            } else if may_dive && *expansions + waiting > *waves_until {
                self.dive(&limits)?
            } else {
                self.wave(waiting.min(allowed) as usize, &limits)?
            };
            if let Some(stop) = stop {
                return Ok(stop);
            }
        }
    }

    /// The node of a position, unless the search may not use it. Its chunk may be missing.
    pub(crate) fn reach(&mut self, position: Axial) -> Result<Option<Node>, StoreError> {
        let key = position.chunk_key();
        let chunk = match self.scratch.area.labels.chunks.get(key) {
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

    /// The node and position one step from a node, in the direction of one of [`TURNS`], unless the
    /// search may not use that cell. Its chunk may be missing.
    #[inline(always)]
    pub(crate) fn step_from(
        &mut self,
        (node, position): (Node, Axial),
        turn: usize,
    ) -> Result<Option<(Node, Axial)>, StoreError> {
        let Some(to) = self.source.shape().neighbour(position, TURNS[turn]) else {
            return Ok(None);
        };
        let Some(next) = self.reach_near(node, to)? else { return Ok(None) };
        if to == beside(position, turn) && !self.scratch.area.is_missing(next) {
            self.scratch.area.link(node, turn, next);
        }
        Ok(Some((next, to)))
    }

    /// Counts a step out of a node, unless that would pass a limit.
    #[inline(always)]
    pub(crate) fn count_expansion(&mut self, node: Node, limits: &Limits) -> Option<Stop> {
        let SearchScratch { area, expansions, chunks_counted, .. } = self.scratch;
        if *expansions >= limits.expansions {
            return Some(Stop::ExpansionLimit);
        }
        *chunks_counted += usize::from(area.count_chunk(node));
        if *chunks_counted > limits.chunks {
            return Some(Stop::ChunkLimit);
        }
        *expansions += 1;
        None
    }

    #[inline]
    fn usable(&self, chunk: usize, position: Axial) -> Option<Node> {
        let slot = position.slot();
        self.scratch.area.blocks[chunk].inside.get(slot).then(|| join(chunk, slot))
    }

    fn open(&mut self, key: ChunkKey) -> Result<usize, StoreError> {
        let usable = usable_cells(self.source.shape(), self.region, key);
        let is_missing = self.source.keep((!usable.is_empty()).then_some(key))?;
        Ok(self.scratch.area.open(key, &usable, is_missing))
    }
}

/// The cells of a chunk that are inside both the shape and the region.
#[inline]
pub(crate) fn usable_cells(shape: impl Shape, region: Option<Region>, key: ChunkKey) -> Bitboard {
    region.map_or_else(|| shape.mask(key), |region| shape.region_mask(region, key))
}

/// A bit for each column of a row for which `test` holds, in a form that runs in vector lanes.
#[inline(always)]
pub(crate) fn row_bits(test: impl Fn(usize) -> bool) -> u32 {
    let mut bits = 0;
    for column in 0..CHUNK_SIDE {
        bits |= if test(column) { 1 << column } else { 0 };
    }
    bits
}
