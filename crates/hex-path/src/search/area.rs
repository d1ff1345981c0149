//! The chunks that a search has touched: their cells, and how they join.

use hex_core::{
    Axial, Bitboard, CHUNK_CELLS, CHUNK_SIDE, ChunkKey, Direction, InChunk, Page, Planes, Schema,
};
use hex_store::StoreError;

use super::labels::{join, split};
use super::{Labels, Node, Source};

/// A search's own copy of the part of the world that it has touched.
pub(crate) struct Area<S: Schema> {
    pub(crate) labels: Labels,
    /// By chunk number. Those past the labels' count are left over from earlier searches.
    pub(super) blocks: Vec<Block<S>>,
    /// Ordered by chunk.
    goals: Vec<Axial>,
    /// The chunks that are not in memory, each with the lowest rank that a cell in it might have.
    missing: Vec<(u64, ChunkKey)>,
}

/// What a search keeps for one chunk, besides labels.
pub(super) struct Block<S: Schema> {
    pub(super) key: ChunkKey,
    /// For each of [`CROSSINGS`]' values: the first node of the chunk there, once it is known
    /// that both chunks are in memory and wholly inside.
    pub(super) links: [Node; 8],
    /// The cells that are no goal, and whose six neighbours are inside this chunk.
    pub(super) plain: Bitboard,
    pub(super) page: Page<S>,
    pub(super) goals: Bitboard,
    /// The cells that the search may use.
    pub(super) inside: Bitboard,
    marked: Bitboard,
    /// Its place in the list of missing chunks.
    missing: Option<usize>,
    /// Whether it has counted towards the limit on chunks.
    pub(super) counted: bool,
}

pub(super) const UNLINKED: Node = Node::MAX;

/// The value in [`CROSSINGS`] of a step that stays in its chunk.
const STAYS: usize = 6;

/// For each slot and direction: the slot stepped to, plus 1024 times the index of the direction
/// in which its chunk lies.
pub(super) static CROSSINGS: [[u16; 6]; CHUNK_CELLS] = {
    let mut table = [[0; 6]; CHUNK_CELLS];
    let mut entry = 0;
    while entry < CHUNK_CELLS * 6 {
        let (slot, way) = (entry / 6, entry % 6);
        let (from, offset) = (ChunkKey::new(0, 0).position(slot), Direction::ALL[way].offset());
        let to = Axial::new(from.q + offset.q, from.r + offset.r);
        let mut side = 0;
        while side < STAYS {
            let offset = Direction::ALL[side].offset();
            if offset.q == to.q >> 5 && offset.r == to.r >> 5 {
                break;
            }
            side += 1;
        }
        table[slot][way] = (side * CHUNK_CELLS + to.slot()) as u16;
        entry += 1;
    }
    table
};

impl<S: Schema> Area<S> {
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
    pub(super) fn open(
        &mut self,
        key: ChunkKey,
        inside: &Bitboard,
        source: &mut dyn Source<S>,
    ) -> Result<usize, StoreError> {
        let number = self.labels.chunk_keys().len();
        if number == self.blocks.len() {
            self.blocks.push(Block::blank());
        }
        let block = &mut self.blocks[number];
        let is_missing = !inside.is_empty() && !source.copy(key, &mut block.page)?;
        block.missing = is_missing.then_some(self.missing.len());
        self.missing.extend(is_missing.then_some((u64::MAX, key)));
        (block.key, block.links, block.counted) = (key, [UNLINKED; 8], false);
        (block.inside, block.plain) = (*inside, interior(inside));
        (block.goals, block.marked) = (Bitboard::EMPTY, Bitboard::EMPTY);
        if !is_missing && *inside == Bitboard::FULL {
            block.links[STAYS] = join(number, 0);
        }
        block.mark_goals(&self.goals);
        self.labels.add_chunk(key);
        Ok(number)
    }

    /// Makes later steps between the chunks of `from` and its neighbour `to` quick, if they can be.
    /// The step must not cross a seam.
    pub(super) fn link(&mut self, from: Node, direction: Direction, to: Node) {
        let ((chunk, slot), (other, _)) = (split(from), split(to));
        let side = usize::from(CROSSINGS[slot][direction.index()]) / CHUNK_CELLS;
        if self.blocks[chunk].links[STAYS] != UNLINKED {
            self.blocks[chunk].links[side] = self.blocks[other].links[STAYS];
        }
    }

    /// Adds cells at which the search stops.
    pub(crate) fn add_goals(&mut self, goals: impl IntoIterator<Item = Axial>) {
        self.goals.extend(goals);
        self.goals.sort_unstable_by_key(|goal| goal.chunk_key());
        for block in &mut self.blocks[..self.labels.chunk_keys().len()] {
            block.mark_goals(&self.goals);
        }
    }

    #[inline(always)]
    pub(crate) fn cell(&self, node: Node) -> S {
        let (chunk, slot) = split(node);
        self.blocks[chunk].page.get(slot)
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

    pub(crate) fn has_missing(&self) -> bool {
        !self.missing.is_empty()
    }
}

impl<S: Schema> Block<S> {
    fn blank() -> Self {
        let [plain, goals, inside, marked] = [Bitboard::EMPTY; 4];
        let (key, links, page) = (ChunkKey::default(), [UNLINKED; 8], Planes::EMPTY);
        Self { key, links, plain, page, goals, inside, marked, missing: None, counted: false }
    }

    fn mark_goals(&mut self, goals: &[Axial]) {
        let first = goals.partition_point(|goal| goal.chunk_key() < self.key);
        for goal in goals[first..].iter().take_while(|goal| goal.chunk_key() == self.key) {
            self.goals.set(goal.slot(), true);
            self.plain.set(goal.slot(), false);
        }
    }
}

/// The cells of `cells` whose six neighbours are in it too.
fn interior(cells: &Bitboard) -> Bitboard {
    let mut interior = Bitboard::EMPTY;
    for row in 1..CHUNK_SIDE - 1 {
        let [before, here, after] = [row - 1, row, row + 1].map(|row| cells.rows[row]);
        interior.rows[row] =
            before & before >> 1 & here & here >> 1 & here << 1 & after & after << 1;
    }
    interior
}
