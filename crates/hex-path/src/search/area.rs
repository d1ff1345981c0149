//! The chunks that a search has touched: which cells it may use, and how they join.

use hex_core::{Axial, Bitboard, CHUNK_CELLS, ChunkKey, Direction, InChunk};

use super::labels::split;
use super::{Labels, Node, TURNS};

/// What a search knows of the part of the world that it has touched.
pub(crate) struct Area {
    pub(crate) labels: Labels,
    /// By chunk number. Those past the labels' count are left over from earlier searches.
    pub(super) blocks: Vec<Block>,
    /// Ordered by chunk.
    goals: Vec<Axial>,
    /// The chunks that are not in memory, each with the lowest rank that a cell in it might have.
    missing: Vec<(u64, ChunkKey)>,
}

/// What a search keeps for one chunk, besides its cells and labels.
#[derive(Default)]
pub(super) struct Block {
    pub(super) key: ChunkKey,
    /// For each side in [`CROSSINGS`]: the number of the chunk there, once it is known that all
    /// its cells can be read and used.
    pub(super) links: [u32; 8],
    /// The cells that are no goal, and have no neighbour in this chunk that may not be used.
    pub(super) plain: Bitboard,
    goals: Bitboard,
    /// The cells that the search may use.
    pub(super) inside: Bitboard,
    marked: Bitboard,
    /// Its place in the list of missing chunks.
    missing: Option<usize>,
    is_whole: bool,
    /// Whether it has counted towards the limit on chunks.
    counted: bool,
}

const UNLINKED: u32 = u32::MAX;

/// The side in [`CROSSINGS`] of a step that stays in its chunk.
const STAYS: usize = 6;

/// For each slot and turn: the slot stepped to, plus 1024 times its *side*, which is the index of
/// the direction in which its chunk lies.
pub(super) static CROSSINGS: [[u16; TURNS.len()]; CHUNK_CELLS] = {
    let mut table = [[0; TURNS.len()]; CHUNK_CELLS];
    let mut entry = 0;
    while entry < CHUNK_CELLS * TURNS.len() {
        let (slot, turn) = (entry / TURNS.len(), entry % TURNS.len());
        let (from, offset) = (ChunkKey::new(0, 0).position(slot), TURNS[turn].offset());
        let to = Axial::new(from.q + offset.q, from.r + offset.r);
        let mut side = 0;
        while side < STAYS {
            let offset = Direction::ALL[side].offset();
            if offset.q == to.q >> 5 && offset.r == to.r >> 5 {
                break;
            }
            side += 1;
        }
        table[slot][turn] = (side * CHUNK_CELLS + to.slot()) as u16;
        entry += 1;
    }
    table
};

impl Area {
    pub(super) fn new() -> Self {
        let (labels, blocks, goals, missing) = Default::default();
        Self { labels, blocks, goals, missing }
    }

    pub(super) fn clear(&mut self) {
        self.labels.clear();
        self.goals.clear();
        self.missing.clear();
    }

    /// Takes in a new chunk, of which the cells in `inside` may be used, and returns its number.
    #[inline]
    pub(super) fn open(&mut self, key: ChunkKey, inside: &Bitboard, is_missing: bool) -> usize {
        let number = self.chunk_count();
        if number == self.blocks.len() {
            self.blocks.push(Block::default());
        }
        let block = &mut self.blocks[number];
        block.missing = is_missing.then_some(self.missing.len());
        self.missing.extend(is_missing.then_some((u64::MAX, key)));
        (block.key, block.links, block.counted) = (key, [UNLINKED; 8], false);
        block.links[STAYS] = number as u32;
        (block.inside, block.is_whole) = (*inside, (!*inside).is_empty());
        block.plain = if block.is_whole { Bitboard::FULL } else { interior(inside) };
        (block.goals, block.marked) = (Bitboard::EMPTY, Bitboard::EMPTY);
        block.mark_goals(&self.goals);
        self.labels.add_chunk(key);
        number
    }

    /// Records that the chunks of `from` and of its neighbour `to` adjoin, so that later steps
    /// between them need no look-up. Only a chunk whose cells may all be used is linked to. The
    /// step must not cross a seam, or lead into a missing chunk.
    #[inline]
    pub(super) fn link(&mut self, from: Node, turn: usize, to: Node) {
        let ((chunk, slot), (other, _)) = (split(from), split(to));
        if chunk == other {
            return;
        }
        let side = Direction::ALL[split(CROSSINGS[slot][turn].into()).0];
        for (chunk, side, other) in [(chunk, side, other), (other, side.opposite(), chunk)] {
            if self.blocks[other].is_whole {
                self.blocks[chunk].links[side.index()] = other as u32;
            }
        }
    }

    /// Whether this is the first time that the node's chunk is counted.
    #[inline]
    pub(super) fn count_chunk(&mut self, node: Node) -> bool {
        !std::mem::replace(&mut self.blocks[split(node).0].counted, true)
    }

    /// The neighbours of a node in `FAN` turns from `first`, if it is known that they may be used.
    #[inline(always)]
    pub(crate) fn neighbours<const FAN: usize>(
        &self,
        node: Node,
        first: usize,
    ) -> Option<[Node; FAN]> {
        let (chunk, slot) = split(node);
        let block = &self.blocks[chunk];
        let (mut nodes, mut are_known) = ([0; FAN], block.plain.get(slot));
        for (node, turn) in nodes.iter_mut().zip(first..) {
            let (side, slot) = split(CROSSINGS[slot][turn % TURNS.len()].into());
            are_known &= block.links[side % 8] != UNLINKED;
            *node = block.links[side % 8].wrapping_mul(CHUNK_CELLS as u32) | slot as u32;
        }
        are_known.then_some(nodes)
    }

    #[inline]
    pub(crate) fn is_goal(&self, node: Node) -> bool {
        let (chunk, slot) = split(node);
        self.blocks[chunk].goals.get(slot)
    }

    /// Adds cells at which the search stops.
    pub(crate) fn add_goals(&mut self, goals: impl IntoIterator<Item = Axial>) {
        self.goals.extend(goals);
        self.goals.sort_unstable_by_key(|goal| goal.chunk_key());
        for block in &mut self.blocks[..self.labels.chunks.keys().len()] {
            block.mark_goals(&self.goals);
        }
    }

    /// Lets the search run on past its goals.
    pub(crate) fn clear_goals(&mut self) {
        self.goals.clear();
        self.blocks.iter_mut().for_each(|block| block.goals = Bitboard::EMPTY);
    }

    pub(crate) fn goals(&self) -> &[Axial] {
        &self.goals
    }

    #[inline]
    pub(crate) fn goals_in(&self, key: ChunkKey) -> &[Axial] {
        in_chunk(&self.goals, key)
    }

    /// Sets a node's mark, which the search itself does not use, and returns whether it was clear.
    #[inline]
    pub(crate) fn mark(&mut self, node: Node) -> bool {
        let (chunk, slot) = split(node);
        let marked = &mut self.blocks[chunk].marked;
        let was_clear = !marked.get(slot);
        marked.set(slot, true);
        was_clear
    }

    #[inline(always)]
    pub(crate) fn is_marked(&self, node: Node) -> bool {
        let (chunk, slot) = split(node);
        self.blocks[chunk].marked.get(slot)
    }

    pub(crate) fn clear_marks(&mut self) {
        let count = self.chunk_count();
        self.blocks[..count].iter_mut().for_each(|block| block.marked = Bitboard::EMPTY);
    }

    #[inline]
    pub(crate) fn chunk_count(&self) -> usize {
        self.labels.chunks.keys().len()
    }

    #[inline]
    pub(crate) fn is_missing(&self, node: Node) -> bool {
        self.blocks[split(node).0].missing.is_some()
    }

    /// Notes that a node in a missing chunk might have this rank.
    pub(crate) fn want(&mut self, node: Node, rank: u64) {
        if let Some(place) = self.blocks[split(node).0].missing {
            self.missing[place].0 = self.missing[place].0.min(rank);
        }
    }

    /// The missing chunks in which a cell might have at most this rank, the lowest first and then
    /// by `tie_break`. Nothing more can be wanted afterwards.
    pub(crate) fn wanted(
        &mut self,
        max_rank: u64,
        tie_break: impl Fn(ChunkKey) -> u64,
    ) -> impl Iterator<Item = ChunkKey> {
        self.missing.retain(|&(rank, _)| rank <= max_rank && rank != u64::MAX);
        self.missing.sort_unstable_by_key(|&(rank, key)| (rank, tie_break(key), key));
        self.missing.iter().map(|&(_, key)| key)
    }

    /// Whether the search has tried a step into a missing chunk.
    pub(crate) fn wants_any(&self) -> bool {
        self.missing.iter().any(|&(rank, _)| rank != u64::MAX)
    }

    pub(crate) fn has_missing(&self) -> bool {
        !self.missing.is_empty()
    }
}

impl Block {
    fn mark_goals(&mut self, goals: &[Axial]) {
        for goal in in_chunk(goals, self.key) {
            self.goals.set(goal.slot(), true);
            self.plain.set(goal.slot(), false);
        }
    }
}

/// Those of some cells, ordered by chunk, that are in this one.
#[inline]
fn in_chunk(cells: &[Axial], key: ChunkKey) -> &[Axial] {
    let from_first = &cells[cells.partition_point(|cell| cell.chunk_key() < key)..];
    &from_first[..from_first.iter().take_while(|cell| cell.chunk_key() == key).count()]
}

/// The cells of `cells` whose six neighbours are in it too.
fn interior(cells: &Bitboard) -> Bitboard {
    let mut interior = Bitboard::EMPTY;
    for (row, &[before, here, after]) in
        interior.rows[1..].iter_mut().zip(cells.rows.array_windows())
    {
        *row = before & before >> 1 & here & here >> 1 & here << 1 & after & after << 1;
    }
    interior
}
