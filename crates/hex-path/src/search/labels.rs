//! The best way found so far to each cell.

use std::hint::select_unpredictable;

use hex_core::{Axial, CHUNK_CELLS, CHUNK_SIDE, ChunkKey, Direction, InChunk};

use super::{ChunkNumbers, row_bits};

/// A cell of a search: its chunk's number times 1024, plus its slot.
pub(crate) type Node = u32;

/// The number of a node's chunk, and its slot.
#[inline(always)]
pub(crate) fn split(node: Node) -> (usize, usize) {
    (node as usize / CHUNK_CELLS, node as usize % CHUNK_CELLS)
}

/// The node in `slot` of the chunk with this number.
#[inline(always)]
pub(crate) fn join(chunk: usize, slot: usize) -> Node {
    (chunk * CHUNK_CELLS + slot) as Node
}

/// The low bits of a word, which hold the direction that the search arrived in.
pub(super) const WAY_BITS: u32 = 3;
pub(super) const WAY_MASK: u32 = (1 << WAY_BITS) - 1;

/// In place of a direction: the search began here.
const ORIGIN: u32 = 6;

/// In place of a rank: it is this or more, and is kept apart.
pub(super) const WIDE: u64 = (u32::MAX >> WAY_BITS) as u64 - 1;

pub(super) const UNSEEN: u32 = u32::MAX;

/// A node with the word that it has, or is offered.
#[derive(Clone, Copy, Default)]
pub(super) struct Label {
    pub(super) word: u32,
    pub(super) node: Node,
}

impl Label {
    /// The rank in the word, which must not be wide.
    #[inline(always)]
    pub(super) fn rank(self) -> u32 {
        self.word >> WAY_BITS
    }

    /// As [`Labels::improve`], without a branch, for a word that is not wide.
    #[inline(always)]
    pub(super) fn take(self, words: &mut [u32]) -> bool {
        let word = &mut words[self.node as usize];
        let is_better = self.word | WAY_MASK < *word;
        *word = select_unpredictable(is_better, self.word, *word);
        is_better
    }
}

/// A rank and a direction for each cell of the chunks that a search has touched.
///
/// A cell's *rank* is its place in the search's order. In a field it is the cell's cost. In a route
/// search it is the cost so far plus the estimate of the rest, less the estimate at the start. Rank
/// and direction share a 32-bit *word*, so that a better way is a lower word:
///
/// ```text
///    31                        3 2       0
///   |           rank            | direction |
/// ```
///
/// The rare rank that does not fit is called *wide*, and goes to a second list.
#[derive(Clone, Debug, Default)]
pub(crate) struct Labels {
    pub(crate) chunks: ChunkNumbers,
    pub(super) words: Vec<[u32; CHUNK_CELLS]>,
    /// The wide ranks, by node. It is empty until there is one.
    wide: Vec<u64>,
}

impl Labels {
    pub(super) fn clear(&mut self) {
        // If the last labels were handed over, the next may well be as many.
        let expected = self.chunks.keys().len();
        self.chunks.clear();
        self.words.clear();
        self.words.reserve(expected);
        self.wide.clear();
    }

    /// Gives a new chunk the next number.
    pub(crate) fn add_chunk(&mut self, key: ChunkKey) {
        self.chunks.add(key);
        self.words.push([UNSEEN; CHUNK_CELLS]);
    }

    #[inline(never)]
    pub(crate) fn node(&self, position: Axial) -> Option<Node> {
        Some(join(self.chunks.get(position.chunk_key())?, position.slot()))
    }

    /// As [`node`](Self::node), but quicker if the position shares the chunk of `near`.
    #[inline(always)]
    pub(crate) fn node_near(&self, near: Node, position: Axial) -> Option<Node> {
        let (chunk, _) = split(near);
        if self.chunks.keys()[chunk] == position.chunk_key() {
            return Some(join(chunk, position.slot()));
        }
        self.node(position)
    }

    #[inline]
    pub(crate) fn position(&self, node: Node) -> Axial {
        let (chunk, slot) = split(node);
        self.chunks.keys()[chunk].position(slot)
    }

    /// `None` if the search has not reached the node.
    #[inline(always)]
    pub(crate) fn rank(&self, node: Node) -> Option<u64> {
        match u64::from(self.word(node) >> WAY_BITS) {
            rank @ ..WIDE => Some(rank),
            WIDE => Some(self.wide[node as usize]),
            _ => None,
        }
    }

    /// A bit for each cell of a chunk's row that has a rank of at most `max_rank`.
    pub(crate) fn row_within(&self, chunk: usize, row: usize, max_rank: u64) -> u32 {
        if !self.wide.is_empty() {
            let rank = |column| self.rank(join(chunk, row * CHUNK_SIDE + column));
            return row_bits(|column| rank(column).is_some_and(|rank| rank <= max_rank));
        }
        let words = &self.words[chunk].as_chunks::<CHUNK_SIDE>().0[row];
        let highest = (max_rank.min(WIDE) as u32) << WAY_BITS | WAY_MASK;
        row_bits(|column| words[column] <= highest)
    }

    #[inline(always)]
    pub(super) fn label(&self, node: Node) -> Label {
        Label { word: self.word(node), node }
    }

    #[inline(always)]
    fn word(&self, node: Node) -> u32 {
        self.words.as_flattened()[node as usize]
    }

    /// The direction that the search arrived in, unless it began at the node.
    #[inline]
    pub(crate) fn way(&self, node: Node) -> Option<Direction> {
        Direction::ALL.get((self.word(node) & WAY_MASK) as usize).copied()
    }

    /// Hands the labels over. Copying a few keeps the memory for the next search.
    pub(crate) fn detach(&mut self) -> Self {
        const FEW_CHUNKS: usize = 64;
        if self.words.len() <= FEW_CHUNKS {
            return self.clone();
        }
        let mut words = std::mem::take(&mut self.words);
        words.shrink_to_fit();
        Self { chunks: self.chunks.clone(), words, wide: std::mem::take(&mut self.wide) }
    }

    /// Labels the node unless it has as low a rank already, and returns whether it did.
    #[inline]
    pub(crate) fn improve(&mut self, node: Node, rank: u64, way: Option<Direction>) -> bool {
        if self.rank(node).is_some_and(|known| known <= rank) {
            return false;
        }
        if rank >= WIDE {
            self.wide.resize(self.words.len() * CHUNK_CELLS, 0);
            self.wide[node as usize] = rank;
        }
        let way = way.map_or(ORIGIN, |direction| direction.index() as u32);
        self.words.as_flattened_mut()[node as usize] = (rank.min(WIDE) as u32) << WAY_BITS | way;
        true
    }
}
