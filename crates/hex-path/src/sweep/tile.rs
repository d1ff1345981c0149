//! A sweep's record of each chunk that has had an offer, and the pricing of a chunk on its first
//! visit.

use std::ops::Range;

use fearless_simd::dispatch;
use hex_core::{Bitboard, CHUNK_SIDE, ChunkKey, Direction};

use super::gate::{Gate, SIDES};
use super::plane::{FAR, Plane, Row};
use super::seams::{Seam, Seams};
use super::{Ground, Halt, Priced, Purpose, Sweep};

/// A chunk in a sweep.
pub(super) struct Tile {
    pub(super) key: ChunkKey,
    /// The cost that is added to the chunk's labels and offers. The first offer decides it.
    pub(super) base: Option<u64>,
    /// Its key in the queue, or `u64::MAX` if it is not in it.
    pub(super) waiting: u64,
    pub(super) contents: Contents,
    /// Its part of the sweep's gates: the four sides, then those on a seam.
    pub(super) gates: Range<usize>,
    pub(super) seam: Seam,
    /// The tiles around it, by direction, once they have been looked up.
    links: [Option<u32>; 6],
    /// The rows that hold a source which has yet to be relaxed.
    pub(super) seeded: u32,
    pub(super) is_entered: bool,
    pub(super) usable: Bitboard,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Contents {
    Unread,
    Missing,
    /// It has been priced, and its planes have this number.
    Sheet(usize),
}

impl Sweep {
    /// The tile of a chunk, which is added if it is new.
    #[inline(never)]
    pub(super) fn tile_at(&mut self, key: ChunkKey, ground: &dyn Ground) -> usize {
        if let Some(tile) = self.numbers.get(key) {
            return tile;
        }
        let (first_gate, usable) = (self.gates.len(), ground.usable(key));
        let seam = self.seams.of(key, ground);
        let is_whole = (!usable).is_empty();
        for (gate, slots) in SIDES.iter().chain(&self.seams.gates[seam.gates.clone()]).enumerate() {
            let mut least = ground.known(key, gate).unwrap_or([FAR; CHUNK_SIDE]);
            if !is_whole {
                for (least, &slot) in least.iter_mut().zip(slots) {
                    *least = if usable.get(slot.into()) { *least } else { 0 };
                }
            }
            self.gates.push(Gate::new(least));
        }
        self.tiles.push(Tile {
            key,
            base: None,
            waiting: u64::MAX,
            contents: Contents::Unread,
            gates: first_gate..self.gates.len(),
            seam,
            links: [None; 6],
            seeded: 0,
            is_entered: false,
            usable,
        });
        self.numbers.add(key)
    }

    /// The tile beside another, unless that is beyond the coordinate range.
    #[inline(always)]
    pub(super) fn tile_beside(
        &mut self,
        tile: usize,
        direction: Direction,
        ground: &dyn Ground,
    ) -> Option<usize> {
        if let Some(other) = self.tiles[tile].links[direction.index()] {
            return Some(other as usize);
        }
        let other = self.tile_at(self.tiles[tile].key.neighbour(direction)?, ground);
        self.tiles[tile].links[direction.index()] = Some(other as u32);
        self.tiles[other].links[direction.opposite().index()] = Some(tile as u32);
        Some(other)
    }

    /// The number of a tile's sheet, or `None` if its chunk is not in memory. The first call prices
    /// the chunk, or lists it as missing with `key`, its key in the queue.
    #[inline]
    pub(super) fn read(
        &mut self,
        tile: usize,
        key: u64,
        ground: &mut dyn Ground,
    ) -> Result<Option<usize>, Halt> {
        if self.tiles[tile].contents == Contents::Unread {
            self.tiles[tile].contents = self.price(tile, key, ground)?;
        }
        Ok(if let Contents::Sheet(sheet) = self.tiles[tile].contents { Some(sheet) } else { None })
    }

    fn price(&mut self, index: usize, key: u64, ground: &mut dyn Ground) -> Result<Contents, Halt> {
        let (tile, sheet) = (&self.tiles[index], self.sheets.len());
        self.costs.resize(sheet + 1, Plane::BLANK);
        let costs = &mut self.costs[sheet];
        match ground.price(tile.key, &tile.usable, costs).map_err(Halt::Failed)? {
            Priced::Exactly => self.sheets.add(tile.key, tile.base.unwrap_or(0)),
            Priced::Unfit => return Err(Halt::Unfit),
            Priced::Missing => {
                self.missing.push((key, tile.key));
                return Ok(Contents::Missing);
            }
        }
        let shuts_walls = matches!(self.purpose, Purpose::Outward { .. });
        dispatch!(self.level, simd => {
            let sides = costs.sides();
            for (number, gate) in self.gates[tile.gates.clone()].iter_mut().enumerate() {
                gate.costs = match sides.get(number) {
                    Some(&side) => side,
                    None => costs.gather(tile.slots(number, &self.seams)),
                };
                if shuts_walls {
                    gate.shut_walls(simd);
                }
            }
        });
        Ok(Contents::Sheet(sheet))
    }
}

impl Tile {
    /// The slots of the cells of one of its gates.
    #[inline(always)]
    pub(super) fn slots<'a>(&self, gate: usize, seams: &'a Seams) -> &'a Row {
        SIDES.get(gate).unwrap_or_else(|| &seams.gates[self.seam.gates.start + gate - SIDES.len()])
    }
}
