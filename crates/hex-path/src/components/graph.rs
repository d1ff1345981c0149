//! The graph whose nodes are the pieces of all chunks, and whose edges join pieces that touch.
//!
//! Edges are not stored. They follow from the cells that each piece has on its chunk's border.

use std::ops::Range;

use ahash::AHashMap;
use fearless_simd::{Level, dispatch};
use hex_core::{Axial, Bitboard, ChunkKey, Direction, InChunk};

use super::ground::Ground;
use super::grouping::{AreaId, Areas};
use super::mending::MendingScratch;
use super::pieces::{Piece, Pieces};

/// The number of a chunk that is not covered.
pub(super) const NO_CHUNK: u32 = u32::MAX;

/// The pieces of every covered chunk, and the areas that they make up.
#[derive(Clone)]
pub(super) struct Graph {
    /// The covered chunks in key order. A chunk's number is its place here.
    pub(super) chunks: Vec<Chunk>,
    pub(super) numbers: AHashMap<ChunkKey, u32>,
    /// Whether the rule *sees steps*: it may look at more than the cell entered, as a `StepCost`
    /// does. Two members side by side are then not always connected.
    pub(super) sees_steps: bool,
    pub(super) piece_count: usize,
    pub(super) areas: Areas,
    pub(super) scratch: MendingScratch,
}

#[derive(Clone)]
pub(super) struct Chunk {
    pub(super) key: ChunkKey,
    /// The numbers of the chunks beside it, by direction. If the rule sees steps there are none,
    /// and every step out of the chunk is among the [`Outline::exits`].
    pub(super) beside: [u32; 6],
    /// `None` for a chunk that is wholly covered, with no rim and no exits.
    pub(super) outline: Option<Box<Outline>>,
    pub(super) pieces: Pieces,
}

/// Which cells of a chunk count, and which irregular steps leave it. Only a chunk at an edge or a
/// seam needs one, unless the rule sees steps. It depends on no cell, so it never changes.
#[derive(Clone)]
pub(super) struct Outline {
    /// The cells in both the shape and the region.
    pub(super) covered: Bitboard,
    /// The covered cells through which a route might leave the region, or come into it.
    pub(super) rim: Bitboard,
    /// The steps out of the chunk that comparing two borders would not find: those across a seam,
    /// and all of them if the rule sees steps. They are ordered by the chunk that they enter.
    pub(super) exits: Vec<Exit>,
}

/// A step from a slot of one chunk to a slot of another, or across a seam.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub(super) slot: u16,
    pub(super) direction: Direction,
    pub(super) chunk: u32,
    pub(super) other_slot: u16,
}

/// A piece of a chunk.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Node {
    pub(super) chunk: u32,
    pub(super) piece: usize,
}

impl Chunk {
    #[inline]
    pub(super) fn covered(&self) -> &Bitboard {
        self.outline.as_ref().map_or(&Bitboard::FULL, |outline| &outline.covered)
    }

    #[inline]
    pub(super) fn exits(&self) -> &[Exit] {
        self.outline.as_ref().map_or(&[], |outline| &outline.exits)
    }
}

impl Graph {
    /// The numbers of all chunks.
    pub(super) fn numbers(&self) -> Range<u32> {
        0..self.chunks.len() as u32
    }

    /// Gives a chunk new ground, and pieces that are in no area yet.
    #[inline]
    pub(super) fn find_pieces(&mut self, level: Level, chunk: u32, ground: Ground) {
        let chunk = &mut self.chunks[chunk as usize];
        let rim = chunk.outline.as_ref().map(|outline| &outline.rim);
        self.piece_count -= chunk.pieces.list.len();
        dispatch!(level, simd => chunk.pieces.find(simd, ground, rim));
        self.piece_count += chunk.pieces.list.len();
    }

    /// The chunks to read again after the cells of the `changed` ones were written, in order.
    pub(super) fn affected_by(&self, changed: &[ChunkKey]) -> Vec<u32> {
        let mut affected = Vec::with_capacity(changed.len());
        affected.extend(changed.iter().filter_map(|key| self.numbers.get(key).copied()));
        if self.sees_steps {
            for index in 0..affected.len() {
                let exits = self.chunks[affected[index] as usize].exits();
                affected.extend(exits.chunk_by(|a, b| a.chunk == b.chunk).map(|run| run[0].chunk));
            }
            affected.sort_unstable();
            affected.dedup();
        }
        affected
    }

    #[inline]
    pub(super) fn node_at(&self, position: Axial) -> Option<Node> {
        let chunk = *self.numbers.get(&position.chunk_key())?;
        Some(Node { chunk, piece: self.chunks[chunk as usize].pieces.at(position.slot())? })
    }

    #[inline]
    pub(super) fn area_at(&self, position: Axial) -> Option<AreaId> {
        self.node_at(position).map(|node| self.piece(node).area)
    }

    /// Whether a cell is not covered, or a route might lead between it and one that is not.
    pub(super) fn is_open_to_outside(&self, position: Axial) -> bool {
        let Some(&chunk) = self.numbers.get(&position.chunk_key()) else { return true };
        let slot = position.slot();
        // Where the rule sees only the cell entered, a cell in no area is entered from nowhere.
        let outline = self.chunks[chunk as usize].outline.as_ref();
        outline.is_some_and(|edge| !edge.covered.get(slot) || self.sees_steps && edge.rim.get(slot))
            || self.area_at(position).is_some_and(|area| self.areas[area].rim_pieces > 0)
    }

    #[inline]
    pub(super) fn piece(&self, node: Node) -> &Piece {
        &self.chunks[node.chunk as usize].pieces.list[node.piece]
    }

    #[inline]
    pub(super) fn piece_mut(&mut self, node: Node) -> &mut Piece {
        &mut self.chunks[node.chunk as usize].pieces.list[node.piece]
    }

    /// Visits each piece that touches `node`, perhaps more than once.
    #[inline]
    pub(super) fn for_each_neighbour(&self, node: Node, mut visit: impl FnMut(Node)) {
        self.for_each_edge::<6>(node.chunk, node.piece..node.piece + 1, |_, other| visit(other));
    }

    /// Visits the edges of some `pieces` of a chunk, perhaps more than once. Looking only in the
    /// first three `DIRECTIONS` finds each edge from at least one of its ends.
    #[inline]
    pub(super) fn for_each_edge<const DIRECTIONS: usize>(
        &self,
        chunk: u32,
        pieces: Range<usize>,
        mut visit: impl FnMut(usize, Node),
    ) {
        let here = &self.chunks[chunk as usize];
        for own in pieces.clone() {
            let sides = here.pieces.list[own].sides;
            for (way, &chunk) in here.beside[..DIRECTIONS].iter().enumerate() {
                let Some(beside) = self.chunks.get(chunk as usize).filter(|_| sides[way] != 0)
                else {
                    continue;
                };
                for (piece, other) in beside.pieces.list.iter().enumerate() {
                    if other.touches(way, sides[way]) {
                        visit(own, Node { chunk, piece });
                    }
                }
            }
        }
        for exit in here.exits() {
            let (slot, other_slot) = (exit.slot.into(), exit.other_slot.into());
            let there = &self.chunks[exit.chunk as usize].pieces;
            if let Some(own) = here.pieces.at(slot).filter(|own| pieces.contains(own))
                && let Some(piece) = there.at(other_slot)
                && (here.pieces.ground.admits(slot, exit.direction)
                    || there.ground.admits(other_slot, exit.direction.opposite()))
            {
                visit(own, Node { chunk: exit.chunk, piece });
            }
        }
    }
}
