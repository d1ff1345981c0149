//! Which transitions an update makes, and in what order.
//!
//! A cell's *remoteness* is its distance from the nearest viewpoint, in its own edge lengths,
//! squared. Leaves below one threshold refine, and parents above a higher one take over again. At
//! the cap, a parent also takes over to make room for a leaf that is clearly less remote. Each of
//! these lowers the sum, over refined cells, of remoteness less the first threshold, so a still
//! camera must settle.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use h3o::{CellIndex, Resolution};
use hex_terrain::SpherePoint;

use crate::tree::{BASE_CELLS, BLOCK, Block, NONE, NodeId, Tree};
use crate::vector::Vector;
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

/// The transitions of one update. Each is chosen after the one before has been made.
pub(crate) struct Plan {
    lod: LodSettings,
    /// Leaves that want to refine.
    near: BinaryHeap<Reverse<Candidate>>,
    /// Parents of leaves that should, or at the cap could, take over.
    far: BinaryHeap<Candidate>,
    spent: usize,
}

impl Plan {
    pub(crate) fn new(tree: &Tree, lod: LodSettings, viewpoints: &[Viewpoint]) -> Self {
        let gauge = Gauge::new(&lod, viewpoints);
        let near_limit = square(lod.refine_distance);
        let family_limit = square(lod.refine_distance + SPREAD);
        let mut near = Vec::new();
        let mut far = Vec::new();
        let far_limit = square(lod.refine_distance * lod.hysteresis);
        for (index, block) in tree.blocks.iter().enumerate().filter(|(_, block)| block.leaves != 0)
        {
            if block.parent != NONE {
                let distance = gauge.distance_squared(block.centre);
                let remoteness = gauge.scale(distance, block.resolution - 1);
                if remoteness > far_limit && block.is_all_leaves() {
                    far.push(Candidate::new(remoteness, block.parent, tree));
                }
                if gauge.scale(distance, block.resolution) > family_limit {
                    continue;
                }
            }
            for place in hex_core::set_bits(block.leaves) {
                let id = (index * BLOCK + place) as NodeId;
                let remoteness = gauge.remoteness(tree.node(id).centre, block.resolution);
                if remoteness < near_limit {
                    near.push(Reverse(Candidate::new(remoteness, id, tree)));
                }
            }
        }
        let most_new = near.len().min(lod.max_transitions);
        if !fits(tree, &lod, most_new, most_new * (BLOCK - 1)) {
            let could_yield = |block: &&Block| {
                block.len > 0 && block.resolution > lod.min_resolution && block.is_all_leaves()
            };
            let candidate = |block: &Block| {
                let remoteness = gauge.remoteness(block.centre, block.resolution - 1);
                Candidate::new(remoteness, block.parent, tree)
            };
            far = tree.blocks.iter().filter(could_yield).map(candidate).collect();
        }
        Self { lod, near: near.into(), far: far.into(), spent: 0 }
    }

    /// Coarsening goes first, with up to half of the work, and gets what refining leaves over.
    pub(crate) fn next(&mut self, tree: &Tree) -> Option<Move> {
        if self.spent >= self.lod.max_transitions {
            return None;
        }
        let is_early = self.spent < self.lod.max_transitions / 2;
        let next = (is_early.then(|| self.next_coarsening(tree)).flatten())
            .or_else(|| self.next_refinement(tree))
            .or_else(|| self.next_coarsening(tree));
        self.spent += 1;
        next
    }

    fn next_coarsening(&mut self, tree: &Tree) -> Option<Move> {
        let limit = square(self.lod.refine_distance * self.lod.hysteresis);
        let limit = if fits(tree, &self.lod, 0, 0) { limit } else { 0.0 };
        self.coarsen_beyond(limit, |id| tree.can_coarsen(id))
    }

    fn next_refinement(&mut self, tree: &Tree) -> Option<Move> {
        while let Some(&Reverse(leaf)) = self.near.peek() {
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
                return self.coarsen_beyond(limit, |id| tree.can_coarsen(id) && !supports(id));
            } else {
                break;
            }
        }
        None
    }

    fn coarsen_beyond(&mut self, limit: f64, allowed: impl Fn(NodeId) -> bool) -> Option<Move> {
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

/// Measures remoteness, from quantised points and with IEEE arithmetic alone.
struct Gauge {
    viewpoints: Vec<(Vector, f64)>,
    /// By resolution: 0 where cells must refine, and infinite where they must not.
    scales: [f64; 16],
}

impl Gauge {
    fn new(lod: &LodSettings, viewpoints: &[Viewpoint]) -> Self {
        let mut scales = [0.0; 16];
        for resolution in Resolution::range(Resolution::Zero, Resolution::Fifteen) {
            scales[usize::from(resolution)] = match u8::from(resolution) {
                level if level < lod.min_resolution => 0.0,
                level if level >= lod.max_resolution => f64::INFINITY,
                _ => 1.0 / square(resolution.edge_length_rads()),
            };
        }
        Self { viewpoints: viewpoints.iter().map(Viewpoint::in_radii).collect(), scales }
    }

    /// Above zero, and finite even with no viewpoint, so that no scale makes it NaN.
    #[inline]
    fn distance_squared(&self, point: SpherePoint) -> f64 {
        let point = Vector::from(point);
        self.viewpoints.iter().fold(1e30, |least, &(below, altitude_squared)| {
            let distance = (point - below).dot(point - below) + altitude_squared;
            if distance < least { distance } else { least }
        })
    }

    #[inline]
    fn scale(&self, distance_squared: f64, resolution: u8) -> f64 {
        distance_squared * self.scales[usize::from(resolution & 15)]
    }

    #[inline]
    fn remoteness(&self, point: SpherePoint, resolution: u8) -> f64 {
        self.scale(self.distance_squared(point), resolution)
    }
}

#[inline]
fn square(value: f64) -> f64 {
    value * value
}
