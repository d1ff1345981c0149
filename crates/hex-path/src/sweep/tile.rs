//! What a sweep keeps for each chunk that has had an offer, and how it comes by that.

use std::ops::Range;

use fearless_simd::dispatch;
use hex_core::{Axial, Bitboard, CHUNK_SIDE, ChunkKey, Direction, InChunk};

use super::gate::{Gate, SIDES, gate_cells};
use super::plane::{FAR, Plane, Row};
use super::{Ground, Halt, Priced, Purpose, Sweep};

/// A chunk in a sweep.
pub(super) struct Tile {
    pub(super) key: ChunkKey,
    /// What its labels and offers are counted from. The first offer settles it.
    pub(super) base: Option<u64>,
    /// Its key in the queue, or `u64::MAX` if it is not in it.
    pub(super) waiting: u64,
    pub(super) contents: Contents,
    /// Its part of the sweep's gates: the four sides, then those on a seam.
    pub(super) gates: Range<usize>,
    /// Where the cells of its gates on a seam start, in the sweep's list.
    pub(super) seam_gates: usize,
    pub(super) seam_steps: Range<usize>,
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

/// A step across a seam.
#[derive(Clone, Copy)]
pub(super) struct SeamStep {
    pub(super) from_slot: u16,
    across: Axial,
    /// The tile, gate and lane of `across`, once the chunk that the step leaves has been read.
    pub(super) to: (u32, u8, u8),
}

impl Sweep {
    /// The tile of a chunk, which is added if it is new.
    #[inline(never)]
    pub(super) fn tile_at(&mut self, key: ChunkKey, ground: &dyn Ground) -> usize {
        if let Some(tile) = self.numbers.get(key) {
            return tile;
        }
        let (first_gate, first_step) = (self.gates.len(), self.seam_steps.len());
        let (usable, seam_gates) = (ground.usable(key), self.seam_gates.len());
        self.crossings.clear();
        ground.crossings(key, &mut self.crossings);
        if !self.crossings.is_empty() {
            self.seam_gates.extend(gate_cells(&self.crossings));
            self.seam_steps.extend(self.crossings.iter().map(|step| SeamStep {
                from_slot: step.from.slot() as u16,
                across: step.across,
                to: (0, 0, 0),
            }));
        }
        let is_whole = (!usable).is_empty();
        for (gate, slots) in SIDES.iter().chain(&self.seam_gates[seam_gates..]).enumerate() {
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
            seam_gates,
            seam_steps: first_step..self.seam_steps.len(),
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

    /// The number of a tile's planes, or `None` if its chunk is missing. The first call prices the
    /// chunk, or notes that it was missed at this `key`.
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
                    None => costs.gather(tile.slots(number, &self.seam_gates)),
                };
                if shuts_walls {
                    gate.shut_walls(simd);
                }
            }
        });
        self.link_seam(index, ground);
        Ok(Contents::Sheet(sheet))
    }

    /// Finds where each of a tile's steps across a seam arrives, and orders them by that.
    fn link_seam(&mut self, tile: usize, ground: &dyn Ground) {
        let steps = self.tiles[tile].seam_steps.clone();
        for step in steps.clone() {
            let across = self.seam_steps[step].across;
            let index = self.tile_at(across.chunk_key(), ground);
            let other = &self.tiles[index];
            let gates = &self.seam_gates[other.seam_gates..][..other.gates.len() - SIDES.len()];
            let place = gates.as_flattened().partition_point(|&slot| slot < across.slot() as u16);
            let (gate, lane) = (SIDES.len() + place / CHUNK_SIDE, place % CHUNK_SIDE);
            self.seam_steps[step].to = (index as u32, gate as u8, lane as u8);
        }
        self.seam_steps[steps].sort_unstable_by_key(|step| (step.to.0, step.to.1));
    }
}

impl Tile {
    /// The slots of the cells of one of its gates.
    #[inline(always)]
    pub(super) fn slots<'a>(&self, gate: usize, seam_gates: &'a [Row]) -> &'a Row {
        SIDES.get(gate).unwrap_or_else(|| &seam_gates[self.seam_gates + gate - SIDES.len()])
    }
}
