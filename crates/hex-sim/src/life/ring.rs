//! The latest generations of some chunks as bitboards, and a step that skips whatever repeats.
//!
//! Each chunk is a *tile*, with a board in each *phase* of a ring. A step reads the present phase
//! and overwrites the next. In a ring of twelve, that one holds the generation from twelve steps
//! before the new one:
//!
//! ```text
//! phase      0     1     2    ..    11
//! tile 2    [ ] > [ ] > [ ] > .. > [ ] > back to phase 0
//! tile 3    [ ] > [ ] > [ ] > .. > [ ]
//! ```
//!
//! If a tile and the cells beside it are as they were the last time round, its next board will be
//! too, and the next phase already holds that. So a tile is stepped only if it is *due*: a board
//! that it reads in this phase has changed since it was last stepped from here. Whatever repeats
//! with a period that divides the ring's length then costs nothing. The length never changes a
//! result.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use hex_core::{Bitboard, set_bits};

use super::kernel::{Board, Rows, Table, count_on, next_board};
use super::tile_set::TileSet;

/// The tile that stands for everything outside the shape. It is empty, and never stepped.
pub(super) const OUTSIDE: usize = 0;

/// The empty tile that stands for a chunk with no live cells, until a change reaches that chunk.
pub(super) const UNMADE: usize = 1;

/// One generation of every tile.
#[derive(Clone, Default)]
pub(super) struct Phase {
    /// The live cells of each tile.
    pub(super) alive: Vec<Board>,
    /// The counters of dying cells, with [`Ring::counter_bits`] boards for each tile.
    pub(super) counters: Vec<Board>,
    /// Whether each tile is due in this phase. It has a byte for each and not a bit, so that
    /// marking one is a plain store.
    due: Vec<[u8; 64]>,
    /// The tiles that the step from this phase changes.
    moving: TileSet,
}

impl Phase {
    #[inline(always)]
    pub(super) fn wake(&mut self, tile: usize) {
        self.due.as_flattened_mut()[tile] = 1;
    }
}

/// What a step needs to know of a tile's surroundings.
#[derive(Default)]
pub(super) struct Links {
    /// In the order of `Direction::ALL`.
    pub(super) neighbours: [u32; 6],
    /// The cells that are inside the shape, unless all are. A step leaves the others alone.
    pub(super) inside: Option<Box<Board>>,
}

/// The boards of every tile in every phase. Tiles are numbered in the order in which they were
/// made.
pub(super) struct Ring {
    pub(super) phases: Vec<Phase>,
    /// The phase that holds the latest generation.
    present: usize,
    pub(super) links: Vec<Links>,
    /// For each tile, the cells that have changed since it was read from the world.
    pub(super) touched: Vec<Board>,
    table: Table,
    /// The highest value of a dying cell's counter, which is one less than its state.
    last_count: u8,
}

impl Ring {
    pub(super) fn new(length: usize, table: Table, last_state: u8) -> Self {
        let (phases, last_count) = (vec![Phase::default(); length], last_state - 1);
        Self { phases, present: 0, links: Vec::new(), touched: Vec::new(), table, last_count }
    }

    /// The memory that a tile takes in a ring of some length.
    pub(super) fn tile_bytes(length: usize, last_state: u8) -> usize {
        (length * (1 + (last_state - 1).bit_width() as usize) + 2) * size_of::<Board>()
    }

    #[inline(always)]
    pub(super) fn counter_bits(&self) -> usize {
        self.last_count.bit_width() as usize
    }

    pub(super) fn reserve(&mut self, tiles: usize) {
        let bits = self.counter_bits();
        for phase in &mut self.phases {
            phase.alive.reserve(tiles);
            phase.counters.reserve(tiles * bits);
        }
    }

    /// Adds an empty tile that is not due, and returns its number.
    pub(super) fn push(&mut self, inside: Bitboard) -> usize {
        let (tiles, bits) = (self.links.len() + 1, self.counter_bits());
        for phase in &mut self.phases {
            phase.alive.push(Board::default());
            phase.counters.resize(tiles * bits, Board::default());
            phase.due.resize(tiles.div_ceil(64), [0; _]);
            phase.moving.0.resize(tiles.div_ceil(64), 0);
        }
        let inside = (inside != Bitboard::FULL).then(|| Box::new(Board(inside)));
        self.links.push(Links { inside, ..Links::default() });
        self.touched.push(Board::default());
        tiles - 1
    }

    /// Gives a tile the same cells in every phase, as if it had always been still.
    pub(super) fn set(&mut self, tile: usize, alive: Bitboard, counters: &[Board]) {
        let outside = self.links[tile].inside.as_ref().map_or(Bitboard::EMPTY, |inside| !inside.0);
        for phase in &mut self.phases {
            phase.alive[tile].0 = alive | phase.alive[tile].0 & outside;
            phase.counters[tile * counters.len()..][..counters.len()].copy_from_slice(counters);
        }
        self.touched[tile] = Board::default();
    }

    #[inline(always)]
    pub(super) fn present(&self) -> &Phase {
        &self.phases[self.present]
    }

    pub(super) fn present_mut(&mut self) -> &mut Phase {
        &mut self.phases[self.present]
    }

    /// The tiles that the last step changed.
    pub(super) fn moved(&self) -> &TileSet {
        &self.phases[self.present.checked_sub(1).unwrap_or(self.phases.len() - 1)].moving
    }

    /// Sets `awake` to the tiles of `among` that are due in the present phase, and clears that
    /// phase's marks. Returns whether there are any.
    pub(super) fn take_due(&mut self, level: Level, among: &TileSet, awake: &mut TileSet) -> bool {
        let due = &mut self.present_mut().due;
        awake.0.clear();
        awake.0.resize(due.len(), 0);
        dispatch!(level, simd => {
            for ((due, among), awake) in due.iter_mut().zip(&among.0).zip(&mut awake.0) {
                *awake = among & !u8x64::from_slice(simd, due).simd_eq(0).to_bitmask();
                *due = [0; _];
            }
        });
        awake.0.iter().any(|&word| word != 0)
    }

    /// Steps the `awake` tiles, and lists those whose changes reach an [`UNMADE`] neighbour.
    pub(super) fn step(&mut self, level: Level, awake: &TileSet, spreading: &mut Vec<usize>) {
        match self.last_count {
            0 => dispatch!(level, simd => self.step_tiles::<_, false>(simd, awake, spreading)),
            _ => dispatch!(level, simd => self.step_tiles::<_, true>(simd, awake, spreading)),
        }
    }

    #[inline(always)]
    fn step_tiles<V: Simd, const HAS_DYING: bool>(
        &mut self,
        simd: V,
        awake: &TileSet,
        spreading: &mut Vec<usize>,
    ) {
        let (bits, tiles) = (self.counter_bits(), self.links.len());
        let pair = [self.present, (self.present + 1) % self.phases.len()];
        let [now, next] = self.phases.get_disjoint_mut(pair).expect("a ring has two phases");
        let (boards, next_boards) = (&now.alive[..tiles], &mut next.alive[..tiles]);
        let (touched, due) =
            (&mut self.touched[..tiles], &mut next.due.as_flattened_mut()[..tiles]);
        let (links, table) = (&self.links[..], self.table);
        for (group, (&awake, moving)) in awake.0.iter().zip(&mut now.moving.0).enumerate() {
            *moving &= !awake;
            for bit in set_bits(awake) {
                let tile = group * 64 + bit;
                let Links { neighbours, inside } = &links[tile];
                let [a, b, c, d, e, f] = neighbours.map(|tile| &boards[tile as usize]);
                let here = Rows::load(simd, &boards[tile]);
                let mut alive = next_board(simd, table, here, [a, b, c, d, e, f]);
                // `changes` compares with the last generation, and tells which cells to write to
                // the world. `older` is the board that is overwritten, and comparing with it tells
                // which tiles become due.
                let older = Rows::load(simd, &next_boards[tile]);
                let mut changes = alive ^ here;
                if let Some(inside) = inside {
                    let inside = Rows::load(simd, inside);
                    (alive, changes) = (alive & inside | older & !inside, changes & inside);
                }
                let mut is_news = false;
                if HAS_DYING {
                    let counters = (&now.counters[tile * bits..][..bits], self.last_count);
                    let next = &mut next.counters[tile * bits..][..bits];
                    let [dying, news] = count_on(simd, counters, here & changes, next);
                    (alive, changes, is_news) =
                        (alive & !dying, changes | dying, news.columns() != 0);
                }
                alive.store(&mut next_boards[tile]);
                (Rows::load(simd, &touched[tile]) | changes).store(&mut touched[tile]);
                *moving |= u64::from(changes.columns() != 0) << bit;
                if wake_readers(due, tile, neighbours, alive ^ older, is_news) {
                    spreading.push(tile);
                }
            }
        }
        self.present = pair[1];
    }
}

/// Makes due each tile that reads a cell of `news`, the cells of `tile` that differ from the last
/// time round. Returns whether one of those tiles is [`UNMADE`].
#[inline(always)]
fn wake_readers<V: Simd>(
    due: &mut [u8],
    tile: usize,
    neighbours: &[u32; 6],
    news: Rows<V>,
    wakes_itself: bool,
) -> bool {
    // To avoid a branch, a tile that is not to be woken is replaced by `OUTSIDE`, which is never
    // stepped.
    let mut wake = |tile, wakes| due[std::hint::select_unpredictable(wakes, tile, OUTSIDE)] = 1;
    wake(tile, wakes_itself | (news.columns() != 0));
    for (&neighbour, cells) in neighbours.iter().zip(news.reach()) {
        wake(neighbour as usize, cells != 0);
    }
    std::mem::take(&mut due[UNMADE]) != 0
}
