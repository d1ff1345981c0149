//! Keeps the areas right while chunks change, one chunk at a time.

use fearless_simd::Level;

use super::graph::{Graph, Node};
use super::ground::Ground;
use super::grouping::AreaId;
use super::splitting::SplitSearch;

/// Roughly how many pieces can be regrouped in the time that a search takes to visit one, or
/// mending takes for each piece of a chunk.
const REGROUPED_PER_VISIT: usize = 4;

/// The memory that mending reuses.
#[derive(Clone, Default)]
pub(super) struct MendingScratch {
    /// The chunk's new pieces, and the pieces of other chunks that its old ones touched. If an area
    /// has come apart at this chunk, each of its parts holds one of these, so searches start from
    /// them.
    ends: Vec<Node>,
    edges: Vec<(usize, Node)>,
    unvisited: Vec<Node>,
    search: SplitSearch,
    /// The number of pieces that this change has visited.
    visits: usize,
}

impl Graph {
    /// Gives chunks new ground. Once mending has taken as long as regrouping all pieces would, it
    /// regroups, so no change costs much more than starting again.
    pub(super) fn change(&mut self, level: Level, grounds: Vec<(u32, Ground)>) {
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.visits = 0;
        let mut must_regroup = false;
        for (chunk, ground) in grounds {
            if must_regroup {
                self.find_pieces(level, chunk, ground);
            } else if !self.flip_cells(chunk, &ground) {
                self.mend(level, chunk, ground, &mut scratch);
                // A small graph is mended all the same: it costs little either way.
                must_regroup = scratch.visits * REGROUPED_PER_VISIT > self.piece_count.max(4096);
            }
        }
        if must_regroup {
            self.regroup();
        }
        self.scratch = scratch;
    }

    /// Swaps a chunk's pieces for those of new ground, joins the areas that they connect, and
    /// splits those that only the old ones held together.
    fn mend(&mut self, level: Level, chunk: u32, ground: Ground, scratch: &mut MendingScratch) {
        scratch.ends.clear();
        let old = &self.chunks[chunk as usize].pieces.list;
        self.for_each_edge::<6>(chunk, 0..old.len(), |_, other| {
            scratch.ends.extend(Some(other).filter(|other| other.chunk != chunk));
        });
        old.iter().for_each(|piece| self.areas.subtract(piece));

        self.find_pieces(level, chunk, ground);
        let new = &mut self.chunks[chunk as usize].pieces.list;
        for (index, piece) in new.iter_mut().enumerate() {
            self.areas.create_for(chunk, piece);
            scratch.ends.push(Node { chunk, piece: index });
        }
        let pieces = 0..new.len();
        scratch.visits += pieces.len();
        scratch.edges.clear();
        self.for_each_edge::<6>(chunk, pieces, |own, other| scratch.edges.push((own, other)));
        for index in 0..scratch.edges.len() {
            let (piece, other) = scratch.edges[index];
            self.join(Node { chunk, piece }, other, scratch);
        }
        self.split_areas(chunk, scratch);
    }

    /// Splits each area that has come apart at a chunk.
    fn split_areas(&mut self, chunk: u32, scratch: &mut MendingScratch) {
        let MendingScratch { ends, search, visits, .. } = scratch;
        // The chunk's own pieces go first, as they most often connect all the rest.
        ends.sort_unstable_by_key(|&node| (self.piece(node).area, node.chunk != chunk, node));
        ends.dedup();
        let mut rest = &ends[..];
        while let Some(&node) = rest.first() {
            let area = self.piece(node).area;
            let count = rest.partition_point(|&other| self.piece(other).area == area);
            let before = self.areas[area];
            *visits += search.split(self, &rest[..count]);
            if before.first.0 == chunk || before.size != self.areas[area].size {
                self.find_first_cell(area);
            }
            rest = &rest[count..];
        }
    }

    /// Merges the areas of two pieces that touch, by moving the smaller area's pieces to the
    /// larger.
    fn join(&mut self, a: Node, b: Node, scratch: &mut MendingScratch) {
        let size = |node| self.areas[self.piece(node).area].size;
        let (moved, kept) = if size(a) <= size(b) { (a, b) } else { (b, a) };
        let (small, large) = (self.piece(moved).area, self.piece(kept).area);
        if small == large {
            return;
        }
        // The smaller area may be in several parts just now, so the walk starts in all of them.
        let MendingScratch { unvisited, ends, visits, .. } = scratch;
        unvisited.push(moved);
        let mut ends = ends.iter().copied();
        while let Some(node) = unvisited.pop().or_else(|| ends.next()) {
            if self.piece(node).area == small {
                self.move_piece(node, large);
                if self.areas[small].size == 0 {
                    break;
                }
                *visits += 1;
                self.for_each_neighbour(node, |other| unvisited.push(other));
            }
        }
        unvisited.clear();
    }

    /// Puts a piece in another area.
    #[inline]
    pub(super) fn move_piece(&mut self, node: Node, area: AreaId) {
        let piece = &mut self.chunks[node.chunk as usize].pieces.list[node.piece];
        self.areas.subtract(piece);
        self.areas[area].add(node.chunk, piece);
        piece.area = area;
    }

    /// Finds an area's first cell again, going on from where it was.
    fn find_first_cell(&mut self, area: AreaId) {
        let first = (self.areas[area].first.0..self.numbers().end).find_map(|number| {
            let pieces = self.chunks[number as usize].pieces.list.iter();
            let slots = pieces.filter(|piece| piece.area == area).map(|piece| piece.first_slot);
            Some((number, slots.min()?))
        });
        self.areas[area].first = first.expect("an area has a piece");
    }
}
