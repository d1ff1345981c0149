//! The short cut for most edits: a cell joins or leaves a piece, and the graph's edges stay as they are.
//!
//! To *flip* a cell is to make it a member, or to make it one no longer. That changes no connection
//! if the members around the cell are connected without it, and its piece goes on touching the same
//! pieces of other chunks. The first is tested in a window of 8×8 cells, which is one `u64` with a
//! byte for each row.

use hex_core::{Bitboard, Border, CHUNK_SIDE, Direction, set_bits};

use super::graph::{Chunk, Graph};
use super::ground::Ground;

/// With more changed cells than this, finding the chunk's pieces again is quicker.
const MOST_FLIPS: usize = 8;

const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
const LAST_COLUMN: u64 = FIRST_COLUMN << 7;

impl Graph {
    /// Flips each cell in which a chunk differs from `ground`, and returns whether the short cut
    /// held for all of them. If it did not, the areas are still right for the cells flipped so far.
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
                done <= MOST_FLIPS && self.flip(chunk, row, column)
            })
        })
    }

    /// Flips one cell if the short cut holds for it, and returns whether it did.
    fn flip(&mut self, number: u32, row: usize, column: usize) -> bool {
        let (chunk, slot) = (&self.chunks[number as usize], row * CHUNK_SIDE + column);
        let is_special = chunk.outline.as_ref().is_some_and(|outline| {
            outline.rim.get(slot) || outline.exits.iter().any(|exit| usize::from(exit.slot) == slot)
        });
        let mut border = Border::default();
        border.add_row(row, 1 << column);
        let leaves = chunk.pieces.ground.members.get(slot);
        match surroundings(&chunk.pieces.ground.members, row, column) {
            Around::Nothing if !is_special && self.keeps_edges(chunk, [0; 6], border) => {
                self.flip_lone(number, slot);
            }
            Around::OnePiece { slot: neighbour } if !is_special => {
                let index = chunk.pieces.at(neighbour).expect("the neighbour is a member");
                let piece = &chunk.pieces.list[index];
                if slot <= piece.first_slot.into() || !self.keeps_edges(chunk, piece.sides, border)
                {
                    return false;
                }
                let size = &mut self.areas[piece.area].size;
                *size = if leaves { *size - 1 } else { *size + 1 };
                self.chunks[number as usize].pieces.flip(slot, index, border);
            }
            _ => return false,
        }
        true
    }

    /// Flips a cell that has no member beside it, which creates or removes an area of one cell.
    fn flip_lone(&mut self, chunk: u32, slot: usize) {
        let pieces = &mut self.chunks[chunk as usize].pieces;
        if let Some(index) = pieces.at(slot) {
            self.areas.subtract(&pieces.remove_lone(index));
            self.piece_count -= 1;
        } else {
            self.areas.create_for(chunk, pieces.add_lone(slot, false));
            self.piece_count += 1;
        }
    }

    /// Whether a piece with these `sides` still touches the same pieces of other chunks after the
    /// `flipped` border cells have changed.
    #[inline]
    fn keeps_edges(&self, chunk: &Chunk, sides: [u32; 6], flipped: Border) -> bool {
        flipped.is_empty()
            || flipped.facing().map(Direction::index).all(|way| {
                let (before, after) = (sides[way], sides[way] ^ flipped.towards()[way]);
                let beside = self.chunks.get(chunk.beside[way] as usize);
                let mut others = beside.iter().flat_map(|beside| &beside.pieces.list);
                others.all(|other| other.touches(way, before) == other.touches(way, after))
            })
    }
}

/// The members of a chunk that are beside a cell.
enum Around {
    Nothing,
    /// They are connected close by without the cell, and this is one of them.
    OnePiece {
        slot: usize,
    },
    /// The cell may be all that connects them.
    Unknown,
}

#[inline]
fn surroundings(members: &Bitboard, row: usize, column: usize) -> Around {
    let [top, left] = [row, column].map(|at| at.saturating_sub(3).min(CHUNK_SIDE - 8));
    let cell = 1 << (8 * (row - top) + column - left);
    let window = u64::from_le_bytes(std::array::from_fn(|i| (members.rows[top + i] >> left) as u8));
    let open = window & !cell;
    let around = spread(cell) & open;
    let Some(first) = set_bits(around).next() else { return Around::Nothing };
    let mut reached = 1 << first;
    loop {
        // Four steps go round most rings, and are quicker to take than to test for.
        let before = reached;
        (0..4).for_each(|_| reached = spread(reached) & open);
        if around & !reached == 0 {
            return Around::OnePiece { slot: (top + first / 8) * CHUNK_SIDE + left + first % 8 };
        } else if reached == before {
            return Around::Unknown;
        }
    }
}

/// The cells of a window with their neighbours.
#[inline(always)]
fn spread(cells: u64) -> u64 {
    let (down, up) = (cells | cells << 8, cells | cells >> 8);
    down | up | (down & !FIRST_COLUMN) >> 1 | (up & !LAST_COLUMN) << 1
}
