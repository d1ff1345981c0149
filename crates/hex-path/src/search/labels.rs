//! The best way found so far to each cell.

use ahash::AHashMap;
use hex_core::{Axial, CHUNK_CELLS, ChunkKey, Direction, InChunk};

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

/// A rank and a direction for each cell of the chunks that a search has touched.
///
/// A cell's *rank* is its place in the search's order: in a field its cost, and in a route search
/// how much dearer than the first estimate the best route through it must be. Rank and direction
/// share a 32-bit word, so that a better way is a lower word. The rare rank that does not fit
/// goes to a map.
#[derive(Clone, Debug, Default)]
pub(crate) struct Labels {
    keys: Vec<ChunkKey>,
    numbers: AHashMap<ChunkKey, u32>,
    pub(super) words: Vec<u32>,
    wide: AHashMap<Node, u64>,
}

impl Labels {
    pub(super) fn clear(&mut self) {
        self.keys.clear();
        self.numbers.clear();
        self.words.clear();
        self.wide.clear();
    }

    /// Gives a new chunk the next number.
    pub(super) fn add_chunk(&mut self, key: ChunkKey) {
        self.numbers.insert(key, self.keys.len() as u32);
        self.keys.push(key);
        self.words.resize(self.words.len() + CHUNK_CELLS, UNSEEN);
    }

    /// By number.
    #[inline]
    pub(crate) fn chunk_keys(&self) -> &[ChunkKey] {
        &self.keys
    }

    #[inline]
    pub(crate) fn chunk_number(&self, key: ChunkKey) -> Option<usize> {
        self.numbers.get(&key).map(|&number| number as usize)
    }

    #[inline]
    pub(crate) fn node(&self, position: Axial) -> Option<Node> {
        Some(join(self.chunk_number(position.chunk_key())?, position.slot()))
    }

    /// As [`node`](Self::node), but quicker if the position shares the chunk of `near`.
    #[inline]
    pub(crate) fn node_near(&self, near: Node, position: Axial) -> Option<Node> {
        let (chunk, _) = split(near);
        if self.keys[chunk] == position.chunk_key() {
            return Some(join(chunk, position.slot()));
        }
        self.node(position)
    }

    #[inline]
    pub(crate) fn position(&self, node: Node) -> Axial {
        let (chunk, slot) = split(node);
        self.keys[chunk].position(slot)
    }

    /// `None` if the search has not reached the node.
    #[inline(always)]
    pub(crate) fn rank(&self, node: Node) -> Option<u64> {
        match u64::from(self.words[node as usize] >> WAY_BITS) {
            rank @ ..WIDE => Some(rank),
            WIDE => self.wide.get(&node).copied(),
            _ => None,
        }
    }

    /// The direction that the search arrived in, unless it began at the node.
    #[inline]
    pub(crate) fn way(&self, node: Node) -> Option<Direction> {
        Direction::ALL.get((self.words[node as usize] & WAY_MASK) as usize).copied()
    }

    /// Labels the node unless it has as low a rank already, and returns whether it did.
    pub(super) fn improve(&mut self, node: Node, rank: u64, way: Option<Direction>) -> bool {
        if self.rank(node).is_some_and(|known| known <= rank) {
            return false;
        }
        if rank >= WIDE {
            self.wide.insert(node, rank);
        }
        let way = way.map_or(ORIGIN, |direction| direction.index() as u32);
        self.words[node as usize] = (rank.min(WIDE) as u32) << WAY_BITS | way;
        true
    }
}
