//! Fog as most games keep it: for each player and cell, a count of the units that see it and the
//! cell as last seen.

use hex_world::prelude::*;
use hexx::Hex;
use hexx::algorithms::range_fov;

use crate::{Load, PLAYERS, UNITS, hide};

#[derive(Clone, Copy, Default)]
struct Known {
    seers: u16,
    is_explored: bool,
    cell: Cell,
}

pub(crate) struct FlatFog {
    load: Load,
    cells: Vec<Cell>,
    players: Vec<Vec<Known>>,
    /// The cells that each unit sees, so that a move needs only one view.
    seen: Vec<Vec<u32>>,
    /// For each player, the cells that came into sight or left it, as bytes.
    deltas: Vec<Vec<u8>>,
}

impl FlatFog {
    pub(crate) fn new(load: Load) -> Self {
        let mut cells = vec![Cell::default(); load.side.pow(2) as usize];
        load.map()
            .positions()
            .for_each(|at| cells[index(load, Hex::new(at.q, at.r))] = load.cell(at));
        let players = vec![vec![Known::default(); cells.len()]; PLAYERS];
        Self {
            load,
            cells,
            players,
            seen: vec![Vec::new(); UNITS],
            deltas: vec![Vec::new(); PLAYERS],
        }
    }

    /// Returns the length of all deltas, which are neither compressed nor checksummed.
    pub(crate) fn turn(&mut self, moves: &[(usize, Axial)]) -> usize {
        self.deltas.iter_mut().for_each(Vec::clear);
        for &(unit, to) in moves {
            let (known, delta) =
                (&mut self.players[unit % PLAYERS], &mut self.deltas[unit % PLAYERS]);
            let blocks = |hex| self.cells[index(self.load, hex)].color == 0;
            let view = range_fov(Hex::new(to.q, to.r), self.load.radius, blocks);
            let seen = &mut self.seen[unit];
            let old_count = seen.len();
            seen.extend(view.into_iter().map(|hex| index(self.load, hex) as u32));
            for &at in &seen[old_count..] {
                let known = &mut known[at as usize];
                known.seers += 1;
                if known.seers == 1 {
                    (known.is_explored, known.cell) = (true, hide(self.cells[at as usize]));
                    let [low, high] = known.cell.age.to_le_bytes();
                    delta.extend(
                        [at.to_le_bytes(), [known.cell.color, known.cell.height, low, high]]
                            .as_flattened(),
                    );
                }
            }
            for at in seen.drain(..old_count) {
                known[at as usize].seers -= 1;
                if known[at as usize].seers == 0 {
                    delta.extend((at | 1 << 31).to_le_bytes());
                }
            }
        }
        self.deltas.iter().map(Vec::len).sum()
    }

    /// The numbers of cells that the players see and know.
    pub(crate) fn counts(&self) -> (usize, usize) {
        self.players.iter().flatten().fold((0, 0), |(visible, all), known| {
            (visible + usize::from(known.seers > 0), all + usize::from(known.is_explored))
        })
    }
}

/// The place of a cell among the map's rows, of which the odd ones are shifted.
fn index(load: Load, hex: Hex) -> usize {
    (hex.y * load.side as i32 + hex.x + (hex.y >> 1)) as usize
}
