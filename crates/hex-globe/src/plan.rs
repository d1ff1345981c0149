//! Which transitions an update makes, and in what order.
//!
//! A cell's *remoteness* is its distance from the nearest viewpoint, in its own edge lengths,
//! squared. A leaf refines if it is near, and its children give way again once it is far. In
//! between nothing changes, so that a camera which wavers does no work:
//!
//! ```text
//!   viewpoint          refine_distance          refine_distance × hysteresis
//!       o--------------------|-----------------------|-------------------->
//!          a leaf refines         all stays as it is    a parent takes over
//! ```
//!
//! At the *cap*, which is `max_leaves`, a parent also takes over to make room for a leaf that is
//! clearly less remote.
//!
//! A still camera always settles. Take the sum, over all refined cells, of remoteness less the
//! threshold for refining. Each kind of change lowers it, so no set of leaves can come back.

mod gauge;
mod watch;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use h3o::CellIndex;

use self::gauge::Gauge;
pub(crate) use self::watch::Watch;
use crate::tree::{BASE_CELLS, BLOCK, Block, NONE, NodeId, Tree};
use crate::{LodSettings, Viewpoint};

/// No child's centre is more than this many of its edge lengths from its parent's.
const SPREAD: f64 = 2.5;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Move {
    Refine(NodeId),
    Coarsen(NodeId),
}

/// Ordered by remoteness, and then by index, so that where a node lies in memory has no say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// Floats that are not negative are ordered as their bits.
    remoteness_bits: u64,
    cell: CellIndex,
    id: NodeId,
}

impl Candidate {
    fn new(remoteness: f64, id: NodeId, tree: &Tree) -> Self {
        Self { remoteness_bits: remoteness.to_bits(), cell: tree.node(id).cell, id }
    }

    fn remoteness(&self) -> f64 {
        f64::from_bits(self.remoteness_bits)
    }
}

/// Leaves of one block, which are measured only when one of them might be the nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Siblings {
    /// As bits, a remoteness that none of them is below.
    least_bits: u64,
    block: u32,
    parent: NodeId,
    /// A bit for each that was a leaf before the update.
    leaves: u8,
}

/// The transitions of one update. Each is chosen after the one before has been made.
pub(crate) struct Plan {
    lod: LodSettings,
    gauge: Gauge,
    /// The leaves that want to refine, the least remote first.
    near: BinaryHeap<Reverse<Candidate>>,
    /// Blocks of leaves that may want to refine, which join `near` when their turn could be next.
    unmeasured: BinaryHeap<Reverse<Siblings>>,
    /// Parents of leaves that should, or at the cap could, take over.
    far: BinaryHeap<Candidate>,
    /// `far` is complete only above this remoteness. See [`widen`](Self::widen).
    far_limit: f64,
    spent: usize,
}

impl Plan {
    pub(crate) fn new(
        tree: &Tree,
        watch: &mut Watch,
        lod: LodSettings,
        viewpoints: &[Viewpoint],
    ) -> Self {
        let gauge = Gauge::new(&lod, viewpoints, tree.radius_m);
        let (near, unmeasured, far) = Default::default();
        let far_limit = square(lod.refine_distance * lod.hysteresis);
        let mut plan = Self { lod, gauge, near, unmeasured, far, far_limit, spent: 0 };
        for index in watch.advance(&plan.gauge, tree) {
            if tree.blocks[index as usize].leaves != 0 {
                watch.file(index, plan.look_at(index, tree));
            }
        }
        plan
    }

    /// Notes what the leaves of a block want, and returns how far the viewpoints can travel before
    /// they want anything.
    #[inline]
    fn look_at(&mut self, index: u32, tree: &Tree) -> f64 {
        let (block, near_edges) = (&tree.blocks[index as usize], self.lod.refine_distance);
        let Block { parent, leaves, resolution, .. } = *block;
        let (mut slack, mut least) = (f64::INFINITY, None);
        if parent != NONE {
            let squared = self.gauge.distance_squared(block.centre);
            if block.is_all_leaves() {
                let remoteness = self.gauge.scale(squared, resolution - 1);
                slack = self.gauge.slack(
                    squared.sqrt(),
                    resolution - 1,
                    near_edges * self.lod.hysteresis,
                );
                if remoteness > self.far_limit {
                    self.far.push(Candidate::new(remoteness, parent, tree));
                    slack = 0.0;
                }
            }
            let middle = self.gauge.scale(squared, resolution);
            if middle > square(near_edges + SPREAD) {
                return slack.min(self.gauge.slack(
                    squared.sqrt(),
                    resolution,
                    near_edges + SPREAD,
                ));
            } else if middle < square(near_edges - SPREAD) {
                least = Some(square((middle.sqrt() - SPREAD).max(0.0)));
            }
        }
        // Only the leaves of a block that straddles the threshold are measured now.
        let least = least.unwrap_or_else(|| {
            let centres = hex_core::set_bits(leaves)
                .map(|place| tree.nodes[index as usize * BLOCK + place].centre);
            let squared =
                centres.map(|centre| self.gauge.distance_squared(centre)).fold(f64::MAX, f64::min);
            slack = slack.min(self.gauge.slack(squared.sqrt(), resolution, near_edges));
            self.gauge.scale(squared, resolution)
        });
        if least >= square(near_edges) {
            return slack;
        }
        self.unmeasured.push(Reverse(Siblings {
            least_bits: least.to_bits(),
            block: index,
            parent,
            leaves,
        }));
        0.0
    }

    /// Adds the parents that are more remote than `limit`, and had only leaves before the update.
    /// Only the cap makes that necessary, and it takes a look at every block.
    fn widen(&mut self, limit: f64, tree: &Tree, watch: &Watch) {
        let is_family =
            |block: &Block| block.leaves != 0 && block.is_all_leaves() && block.parent != NONE;
        let families = (0..)
            .zip(&tree.blocks)
            .filter(|&(index, block)| is_family(block) && !watch.is_touched(index));
        self.far.extend(families.filter_map(|(_, block)| {
            let remoteness = self.gauge.remoteness(block.centre, block.resolution - 1);
            (remoteness > limit && remoteness <= self.far_limit)
                .then(|| Candidate::new(remoteness, block.parent, tree))
        }));
        self.far_limit = limit;
    }

    /// The next transition, or `None` if there is none or the update has made its most. Coarsening
    /// goes first, with up to half of the work, and gets what refining leaves over.
    pub(crate) fn next(&mut self, tree: &Tree, watch: &Watch) -> Option<Move> {
        if self.spent >= self.lod.max_transitions {
            return None;
        }
        let is_early = self.spent < self.lod.max_transitions / 2;
        let next = (is_early.then(|| self.next_coarsening(tree, watch)).flatten())
            .or_else(|| self.next_refinement(tree, watch))
            .or_else(|| self.next_coarsening(tree, watch));
        self.spent += 1;
        next
    }

    fn next_coarsening(&mut self, tree: &Tree, watch: &Watch) -> Option<Move> {
        let limit = square(self.lod.refine_distance * self.lod.hysteresis);
        let limit = if fits(tree, &self.lod, 0, 0) { limit } else { 0.0 };
        self.coarsen_beyond(limit, tree, watch, |id| tree.can_coarsen(id))
    }

    fn next_refinement(&mut self, tree: &Tree, watch: &Watch) -> Option<Move> {
        while let Some(leaf) = self.nearest(tree) {
            if !tree.holds(leaf.id, leaf.cell) || !tree.can_refine(leaf.id) {
                self.near.pop();
            } else if fits(tree, &self.lod, 1, tree.kind(leaf.id).side_count()) {
                self.near.pop();
                return Some(Move::Refine(leaf.id));
            } else if self.spent + 2 <= self.lod.max_transitions {
                // The leaf stays first in line, for the room that this makes.
                let supports =
                    |id| tree.ring(leaf.id).iter().any(|&other| tree.parent(other) == id);
                let limit = leaf.remoteness() * square(self.lod.hysteresis);
                return self.coarsen_beyond(limit, tree, watch, |id| {
                    tree.can_coarsen(id) && !supports(id)
                });
            } else {
                break;
            }
        }
        None
    }

    /// The least remote leaf that wants to refine, which is left first in `near`.
    fn nearest(&mut self, tree: &Tree) -> Option<Candidate> {
        loop {
            let nearest = self.near.peek().map(|first| first.0);
            let bits = nearest.map_or(u64::MAX, |leaf| leaf.remoteness_bits);
            match self.unmeasured.peek() {
                Some(&Reverse(siblings)) if siblings.least_bits <= bits => {
                    self.unmeasured.pop();
                    self.measure(siblings, tree);
                }
                _ => return nearest,
            }
        }
    }

    fn measure(&mut self, siblings: Siblings, tree: &Tree) {
        let block = &tree.blocks[siblings.block as usize];
        // They may have given way since, and left their block to others.
        if block.parent != siblings.parent {
            return;
        }
        for place in hex_core::set_bits(siblings.leaves & block.leaves) {
            let id = (siblings.block as usize * BLOCK + place) as NodeId;
            let remoteness = self.gauge.remoteness(tree.node(id).centre, block.resolution);
            if remoteness < square(self.lod.refine_distance) {
                self.near.push(Reverse(Candidate::new(remoteness, id, tree)));
            }
        }
    }

    fn coarsen_beyond(
        &mut self,
        limit: f64,
        tree: &Tree,
        watch: &Watch,
        allowed: impl Fn(NodeId) -> bool,
    ) -> Option<Move> {
        if limit < self.far_limit {
            self.widen(limit, tree, watch);
        }
        while self.far.peek()?.remoteness() > limit {
            let id = self.far.pop()?.id;
            if allowed(id) {
                return Some(Move::Coarsen(id));
            }
        }
        None
    }
}

/// Whether the cap has room for more refined cells, which add `leaves`. A pentagon that need not be
/// refined is charged as a hexagon, so that any refined cell can be traded for any other.
fn fits(tree: &Tree, lod: &LodSettings, refined: usize, leaves: usize) -> bool {
    let needed_pentagons = 12 * usize::from(lod.min_resolution);
    let charged = BASE_CELLS + (BLOCK - 1) * (tree.refined_count() + refined);
    charged <= lod.max_leaves + needed_pentagons && tree.leaf_count + leaves <= lod.max_leaves
}

#[inline]
fn square(value: f64) -> f64 {
    value * value
}
