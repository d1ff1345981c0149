//! The short cut for most edits: a cell joins or leaves a piece, and the graph stays as it is.
//!
//! That is so if the members around the cell are connected without it, and the piece goes on
//! touching the same pieces of other chunks. The first is tested in a window of 8×8 cells, which is
//! one `u64` with a byte for each row.

use hex_core::{Bitboard, Border, CHUNK_SIDE, set_bits};

use super::graph::{Graph, NO_CHUNK};
use super::ground::Ground;

/// With more changed cells than this, finding the chunk's pieces again is quicker.
const MOST_FLIPS: usize = 8;

const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
const LAST_COLUMN: u64 = FIRST_COLUMN << 7;

impl Graph {
    /// Gives a chunk new ground cell by cell, and returns whether that worked for all of them.
    /// The areas are right in either case, for the cells done.
    #[inline]
    pub(super) fn flip_cells(&mut self, chunk: u32, ground: &Ground) -> bool {
        if self.sees_steps {
            return false;
        }
        let flips = ground.members ^ self.chunks[chunk as usize].pieces.ground.members;
        let rows = (0..CHUNK_SIDE)
            .fold(0u32, |rows, row| rows | if flips.rows[row] != 0 { 1 << row } else { 0 });
        let mut done = 0;
        set_bits(rows).all(|row| {
            set_bits(flips.rows[row]).all(|column| {
                done += 1;
                done <= MOST_FLIPS && self.flip(chunk, row, column).is_some()
            })
        })
    }

    fn flip(&mut self, number: u32, row: usize, column: usize) -> Option<()> {
        let (chunk, slot) = (&self.chunks[number as usize], row * CHUNK_SIDE + column);
        let is_special = chunk.outline.as_ref().is_some_and(|outline| {
            outline.rim.get(slot) || outline.exits.iter().any(|exit| usize::from(exit.slot) == slot)
        });
        let index =
            chunk.pieces.at(neighbour_if_bypassed(&chunk.pieces.ground.members, row, column)?)?;
        let piece = &chunk.pieces.list[index];
        if is_special || slot <= piece.first_slot.into() {
            return None;
        }
        let (mut border, mut sides) = (Border::default(), piece.sides);
        border.add_row(row, 1 << column);
        for way in border.facing().map(|way| way.index()) {
            sides[way] ^= border.towards()[way];
            let is_same = |other: &super::pieces::Piece| {
                other.touches(way, sides[way]) == other.touches(way, piece.sides[way])
            };
            let beside = chunk.beside[way];
            if beside != NO_CHUNK && !self.chunks[beside as usize].pieces.list.iter().all(is_same) {
                return None;
            }
        }
        let size = &mut self.areas[piece.area].size;
        *size = if chunk.pieces.ground.members.get(slot) { *size - 1 } else { *size + 1 };
        self.chunks[number as usize].pieces.flip(slot, index, sides);
        Some(())
    }
}

/// The slot of a member beside a cell, if there is one and all of them are connected close by
/// without the cell.
#[inline]
fn neighbour_if_bypassed(members: &Bitboard, row: usize, column: usize) -> Option<usize> {
    let [top, left] = [row, column].map(|at| at.saturating_sub(3).min(CHUNK_SIDE - 8));
    let cell = 1 << (8 * (row - top) + column - left);
    let open =
        u64::from_le_bytes(std::array::from_fn(|i| (members.rows[top + i] >> left) as u8)) & !cell;
    let around = spread(cell) & open;
    let first = set_bits(around).next()?;
    let mut reached = 1 << first;
    // Three steps go round most rings, and are quicker to take than to test for.
    while around & !reached != 0 {
        let before = reached;
        (0..3).for_each(|_| reached = spread(reached) & open);
        if reached == before {
            return None;
        }
    }
    Some((top + first / 8) * CHUNK_SIDE + left + first % 8)
}

/// The cells of a window with their neighbours.
#[inline(always)]
fn spread(cells: u64) -> u64 {
    let (down, up) = (cells | cells << 8, cells | cells >> 8);
    down | up | (down & !FIRST_COLUMN) >> 1 | (up & !LAST_COLUMN) << 1
}
