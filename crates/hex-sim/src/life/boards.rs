//! The awake part of a world as bitboards, which grows as activity spreads.
//!
//! Each tile holds two generations, and a step overwrites the older. If nothing around a tile
//! differs from two steps ago, the older one is already the answer, so the tile is skipped. A
//! chunk gets a tile only when a change reaches it, or when its cells are beside one that is stepped.

use ahash::AHashMap;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use hex_core::{Bitboard, Border, ChunkKey, Direction, Schema, Shape};
use hex_store::engine::Engine;
use hex_store::{HexWorld, Residency, StoreError};

use super::kernel::{Table, load, next_board, store};

/// The tile that stands for everything outside the shape. It is empty, and never stepped.
const OUTSIDE: u32 = 0;

/// The empty tile that stands for a chunk with no live cells, until a change reaches that chunk.
const UNMADE: u32 = 1;

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Tile {
    generations: [Bitboard; 2],
    /// The cells that have been born or have died.
    touched: Bitboard,
    inside: Bitboard,
}

#[derive(Clone, Copy, Default)]
struct Links {
    key: ChunkKey,
    /// Looked up when the tile is first stepped.
    neighbours: Option<[u32; 6]>,
}

pub(super) struct Boards<'w, R: Residency, S: Schema> {
    world: &'w HexWorld<R, S>,
    index: AHashMap<ChunkKey, u32>,
    tiles: Vec<Tile>,
    links: Vec<Links>,
    /// The tiles to step next.
    awake: Vec<u32>,
    /// Which generation is the present one.
    present: usize,
}

impl<'w, R: Residency, S: Schema> Boards<'w, R, S> {
    /// Wakes the given chunks, and those that their live cells touch.
    pub(super) fn new(world: &'w HexWorld<R, S>, awake: &[ChunkKey]) -> Result<Self, StoreError> {
        let index = AHashMap::with_capacity(awake.len());
        let (tiles, links) = (vec![Tile::default(); 2], vec![Links::default(); 2]);
        let mut boards = Self { world, index, tiles, links, awake: Vec::new(), present: 0 };
        for &key in awake {
            boards.tile(Some(key))?;
        }
        for tile in 2..boards.tiles.len() {
            boards.make_tiles_beside(tile, boards.tiles[tile].generations[0], |_| {})?;
        }
        boards.awake.extend(2..boards.tiles.len() as u32);
        Ok(boards)
    }

    /// Takes `steps` steps, or stops early once there are more than `max_tiles`. Returns how many
    /// it took, which is at least one.
    pub(super) fn run(
        &mut self,
        level: Level,
        table: [[bool; 2]; 7],
        steps: u64,
        max_tiles: usize,
    ) -> Result<u64, StoreError> {
        let (table, mut next) = (Table::new(table), Wakes::default());
        for taken in 1..=steps {
            for i in 0..self.awake.len() {
                self.link(self.awake[i] as usize)?;
            }
            next.prepare(self.tiles.len());
            let Self { tiles, links, awake, present, .. } = self;
            dispatch!(level, simd => step(simd, &table, tiles, links, awake, *present, &mut next));
            if next.has(UNMADE) {
                for i in 0..self.awake.len() {
                    let tile = self.awake[i] as usize;
                    if self.links[tile].neighbours.is_some_and(|links| links.contains(&UNMADE)) {
                        self.make_tiles_beside(tile, self.tiles[tile].touched, |new| {
                            next.prepare(new as usize + 1);
                            next.add(new, true);
                        })?;
                    }
                }
            }
            next.move_into(&mut self.awake);
            self.present ^= 1;
            if self.awake.is_empty() {
                self.present ^= ((steps - taken) % 2) as usize;
                break;
            }
            if self.tiles.len() > max_tiles {
                return Ok(taken);
            }
        }
        Ok(steps)
    }

    /// For each chunk in which a cell was born or died, in order: the live cells, and those cells.
    pub(super) fn outcomes(&self) -> impl Iterator<Item = (ChunkKey, Bitboard, Bitboard)> {
        self.sorted(|tile| !tile.touched.is_empty())
            .map(|(key, tile)| (key, tile.generations[self.present], tile.touched))
    }

    /// The chunks that the last step changed, in order.
    pub(super) fn still_changing(&self) -> Vec<ChunkKey> {
        self.sorted(|tile| tile.generations[0] != tile.generations[1]).map(|(key, _)| key).collect()
    }

    fn sorted(&self, keep: impl Fn(&Tile) -> bool) -> impl Iterator<Item = (ChunkKey, &Tile)> {
        let keys = self.links.iter().map(|links| links.key);
        let mut kept: Vec<_> = keys.zip(&self.tiles).filter(|(_, tile)| keep(tile)).collect();
        kept.sort_by_key(|&(key, _)| key);
        kept.into_iter()
    }

    #[inline]
    fn link(&mut self, tile: usize) -> Result<(), StoreError> {
        if let Links { key, neighbours: None } = self.links[tile] {
            let mut neighbours = [OUTSIDE; 6];
            for (neighbour, direction) in neighbours.iter_mut().zip(Direction::ALL) {
                let other = key.neighbour(direction);
                *neighbour = match other.and_then(|other| self.index.get(&other)) {
                    Some(&known) => known,
                    None if other.is_some_and(|other| self.is_unmade(other)) => UNMADE,
                    None => self.tile(other)?,
                };
            }
            self.links[tile].neighbours = Some(neighbours);
        }
        Ok(())
    }

    /// Gives a tile to each chunk that touches some `cells` of `tile`, and reports the new ones.
    fn make_tiles_beside(
        &mut self,
        tile: usize,
        cells: Bitboard,
        mut report: impl FnMut(u32),
    ) -> Result<(), StoreError> {
        let columns = cells.rows.iter().fold(0, |all, row| all | row);
        let reached = reached(cells.rows[0], cells.rows[31], columns);
        for direction in Direction::ALL.into_iter().filter(|way| reached[way.index()] != 0) {
            let count = self.tiles.len() as u32;
            if self.tile(self.links[tile].key.neighbour(direction))? == count {
                report(count);
            }
        }
        Ok(())
    }

    fn is_unmade(&self, key: ChunkKey) -> bool {
        self.world.chunk_cell_count(key) == 0 && self.world.shape().touches(key)
    }

    /// The tile of a chunk, which is read from the world if it is new.
    fn tile(&mut self, key: Option<ChunkKey>) -> Result<u32, StoreError> {
        let shape = self.world.shape();
        let Some(key) = key.filter(|&key| shape.touches(key)) else { return Ok(OUTSIDE) };
        if let Some(&tile) = self.index.get(&key) {
            return Ok(tile);
        }
        let mut alive = Bitboard::EMPTY;
        let tile = self.tiles.len() as u32;
        if self.world.chunk_cell_count(key) > 0 {
            let chunk = self.world.read_chunk(key).map_err(Into::into)?;
            alive = chunk.map_or(alive, |chunk| chunk.filled());
        } else {
            for direction in Direction::ALL {
                if let Some(&other) = key.neighbour(direction).and_then(|key| self.index.get(&key))
                    && let Some(neighbours) = &mut self.links[other as usize].neighbours
                {
                    neighbours[direction.opposite().index()] = tile;
                }
            }
        }
        self.tiles.push(Tile {
            generations: [alive; 2],
            touched: Bitboard::EMPTY,
            inside: shape.mask(key),
        });
        self.links.push(Links { key, neighbours: None });
        self.index.insert(key, tile);
        Ok(tile)
    }
}

#[inline(always)]
fn step<V: Simd>(
    simd: V,
    table: &Table,
    tiles: &mut [Tile],
    links: &[Links],
    awake: &[u32],
    present: usize,
    wakes: &mut Wakes,
) {
    let (present, older) = (present & 1, !present & 1);
    for &index in awake {
        let neighbours = links[index as usize].neighbours.unwrap_or_default();
        let board = |index: u32| &tiles[index as usize].generations[present];
        let [a, b, c, d, e, f] = neighbours;
        let around = [board(a), board(b), board(c), board(d), board(e), board(f)];
        let next = next_board(simd, table, board(index), around);

        let tile = &mut tiles[index as usize];
        let (inside, touched) = (load(simd, &tile.inside), load(simd, &tile.touched));
        let (next, old) =
            ([next[0] & inside[0], next[1] & inside[1]], load(simd, &tile.generations[older]));
        let differ = [next[0] ^ old[0], next[1] ^ old[1]];
        store(next, &mut tile.generations[older]);
        // Both generations start alike, so a cell's first change is also a difference from the older.
        store([touched[0] | differ[0], touched[1] | differ[1]], &mut tile.touched);

        let columns = (differ[0] | differ[1]).as_slice().iter().fold(0, |all, row| all | row);
        let reached = reached(differ[0][0], differ[1][15], columns);
        wakes.add(index, columns != 0);
        for (neighbour, cells) in neighbours.into_iter().zip(reached) {
            wakes.add(neighbour, cells != 0);
        }
    }
}

/// For each direction, a word that is 0 unless the chunk there touches any of some cells. They are
/// given by their first row, their last row, and the columns that hold any.
#[inline(always)]
fn reached(first_row: u32, last_row: u32, columns: u32) -> [u32; 6] {
    Border { first_row, last_row, first_column: columns & 1, last_column: columns >> 31 }.towards()
}

/// The tiles to step next, as bytes that are set without a branch and gathered in order.
#[derive(Default)]
struct Wakes {
    woken: Vec<[bool; Self::GROUP]>,
    /// Whether each group has any.
    groups: Vec<bool>,
}

impl Wakes {
    const GROUP: usize = 64;

    fn prepare(&mut self, tiles: usize) {
        self.woken.resize(tiles.div_ceil(Self::GROUP), [false; _]);
        self.groups.resize(self.woken.len(), false);
    }

    #[inline(always)]
    fn add(&mut self, tile: u32, wake: bool) {
        // Sending the others to a tile that is never stepped makes this a plain store.
        let tile = (tile * u32::from(wake)) as usize;
        self.woken[tile / Self::GROUP][tile % Self::GROUP] = true;
        self.groups[tile / Self::GROUP] = true;
    }

    fn has(&self, tile: u32) -> bool {
        self.woken[tile as usize / Self::GROUP][tile as usize % Self::GROUP]
    }

    fn move_into(&mut self, awake: &mut Vec<u32>) {
        awake.clear();
        (self.woken[0][OUTSIDE as usize], self.woken[0][UNMADE as usize]) = (false, false);
        for (group, (any, woken)) in self.groups.iter_mut().zip(&mut self.woken).enumerate() {
            if std::mem::take(any) {
                let bits =
                    woken.iter().rev().fold(0u64, |bits, &woken| bits << 1 | u64::from(woken));
                awake.extend(hex_core::set_bits(bits).map(|i| (group * Self::GROUP + i) as u32));
                *woken = [false; _];
            }
        }
    }
}
