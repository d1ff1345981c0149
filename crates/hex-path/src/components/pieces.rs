//! The pieces of one chunk: the parts of it that are connected without leaving it.

use fearless_simd::Simd;
use hex_core::{Bitboard, Border, CHUNK_CELLS, CHUNK_SIDE, set_bits};

use super::flood::{Joins, Rows, Runs};
use super::ground::Ground;
use super::grouping::AreaId;

#[derive(Clone, Default)]
pub(super) struct Pieces {
    pub(super) ground: Ground,
    /// The pieces. Their order depends on past edits, so it must never reach a result.
    pub(super) list: Vec<Piece>,
    /// Which piece each member is in, stored a bit at a time: board `i` has bit `i` of the piece's
    /// place in `list`. So 8 pieces take 3 boards, and a single piece takes none.
    number_bits: Vec<Bitboard>,
}

#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// Its cells that touch the chunk in each direction, as [`Border::towards`] gives them.
    pub(super) sides: [u32; 6],
    pub(super) area: AreaId,
    /// During a search of the graph, which of the search's groups has found it, counted from 1.
    pub(super) mark: u32,
    pub(super) size: u16,
    pub(super) first_slot: u16,
    pub(super) is_on_rim: bool,
}

impl Piece {
    /// Whether this piece touches some border `cells` of a neighbouring chunk. `way` is the
    /// direction from that chunk to this piece's. Each cell on a side touches two across it: the
    /// one opposite, and one beside that.
    #[inline(always)]
    pub(super) fn touches(&self, way: usize, cells: u32) -> bool {
        let reach = cells | if way < 3 { cells >> 1 } else { cells << 1 };
        self.sides[(way + 3) % 6] & reach != 0
    }
}

impl Pieces {
    /// The place in the list of the piece that holds a slot.
    #[inline]
    pub(super) fn at(&self, slot: usize) -> Option<usize> {
        let number = || {
            self.number_bits.iter().rfold(0, |number, bit| 2 * number + usize::from(bit.get(slot)))
        };
        self.ground.members.get(slot).then(number)
    }

    pub(super) fn cells(&self, piece: usize) -> Bitboard {
        let bits = self.number_bits.iter().enumerate();
        bits.fold(self.ground.members, |cells, (i, &bit)| {
            cells & if piece >> i & 1 == 1 { bit } else { !bit }
        })
    }

    /// Puts a slot in a piece, or takes it out of it, when no other piece is affected. `border`
    /// holds the slot if it is on one.
    #[inline]
    pub(super) fn flip(&mut self, slot: usize, piece: usize, border: Border) {
        let joins = !self.ground.members.get(slot);
        self.ground.members.set(slot, joins);
        self.set_number(slot, piece);
        let piece = &mut self.list[piece];
        piece.size = if joins { piece.size + 1 } else { piece.size - 1 };
        piece.sides.iter_mut().zip(border.towards()).for_each(|(side, cell)| *side ^= cell);
    }

    /// Finds the pieces of new ground. They are in no area yet.
    #[inline(always)]
    pub(super) fn find<V: Simd>(&mut self, simd: V, ground: Ground, rim: Option<&Bitboard>) {
        self.list.clear();
        self.number_bits.clear();
        let mut left = Rows::load(simd, &ground.members);
        self.ground = ground;
        let rim_rows = Rows::load(simd, rim.unwrap_or(&Bitboard::EMPTY));
        if let Some(entries) = &self.ground.entries {
            let joins = Joins::new(simd, left, entries);
            while let Some(seed) = left.seed() {
                left = left & !self.add(seed.flood_along(&joins), rim_rows);
            }
        } else if (!left).is_empty() {
            let whole = Bitboard::FULL.border();
            self.list.push(piece(whole, CHUNK_CELLS as u32, 0, !rim_rows.is_empty()));
        } else {
            let (runs, lone) = (Runs::new(left), left & !left.neighbours());
            left = left & !lone;
            while let Some(seed) = left.seed() {
                left = left & !self.add(seed.flood(&runs), rim_rows);
            }
            let board = lone.store();
            for row in set_bits(lone.occupied_rows()) {
                for slot in set_bits(board.rows[row]).map(|column| row * CHUNK_SIDE + column) {
                    self.add_lone(slot, rim.is_some_and(|rim| rim.get(slot)));
                }
            }
        }
    }

    /// Adds a piece of one cell, which is in no area yet.
    #[inline]
    pub(super) fn add_lone(&mut self, slot: usize, is_on_rim: bool) -> &mut Piece {
        self.ground.members.set(slot, true);
        if self.list.len() == 1 << self.number_bits.len() {
            self.number_bits.push(Bitboard::EMPTY);
        }
        self.set_number(slot, self.list.len());
        let mut border = Border::default();
        border.add_row(slot / CHUNK_SIDE, 1 << (slot % CHUNK_SIDE));
        self.list.push_mut(piece(border, 1, slot, is_on_rim))
    }

    /// Removes a piece of one cell. The last piece takes its number.
    pub(super) fn remove_lone(&mut self, piece: usize) -> Piece {
        let (last, moved) = (self.list.len() - 1, self.cells(self.list.len() - 1));
        for i in set_bits((piece ^ last) as u32) {
            self.number_bits[i] = self.number_bits[i] ^ moved;
        }
        self.ground.members.set(self.list[piece].first_slot.into(), false);
        self.list.swap_remove(piece)
    }

    #[inline]
    fn set_number(&mut self, slot: usize, number: usize) {
        for (i, bit) in self.number_bits.iter_mut().enumerate() {
            bit.set(slot, number >> i & 1 == 1);
        }
    }

    /// Adds a piece, and returns its cells.
    #[inline(always)]
    fn add<V: Simd>(&mut self, cells: Rows<V>, rim: Rows<V>) -> Rows<V> {
        let (board, number) = (cells.store(), self.list.len());
        if number.is_power_of_two() {
            self.number_bits.push(board);
        } else {
            for i in set_bits(number as u32) {
                self.number_bits[i] = self.number_bits[i] | board;
            }
        }
        let first_row = cells.occupied_rows().trailing_zeros() as usize % CHUNK_SIDE;
        let first_slot = first_row * CHUNK_SIDE + board.rows[first_row].trailing_zeros() as usize;
        let [first_column, last_column] = cells.outer_columns();
        let border = Border {
            first_row: board.rows[0],
            last_row: board.rows[CHUNK_SIDE - 1],
            first_column,
            last_column,
        };
        self.list.push(piece(border, cells.count(), first_slot, !(cells & rim).is_empty()));
        cells
    }
}

#[inline(always)]
fn piece(border: Border, size: u32, first_slot: usize, is_on_rim: bool) -> Piece {
    let (size, first_slot) = (size as u16, first_slot as u16);
    Piece { sides: border.towards(), area: 0, mark: 0, size, first_slot, is_on_rim }
}
