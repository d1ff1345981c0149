//! The cells on the sides of a chunk, and the chunks that they touch.

use std::ops::{BitAnd, BitXor};

use crate::{Bitboard, CHUNK_SIDE, Direction, set_bits};

const LAST: usize = CHUNK_SIDE - 1;

/// A set of the cells on the four sides of a chunk. A corner cell is on two.
///
/// The diagram shows the chunk as it lies in memory, and the direction of each chunk that it
/// touches.
///
/// ```text
///               first_column    ..    last_column
///                              West                 SouthWest
/// first_row              +---------------+
///    ..       NorthWest  |   the chunk   |  SouthEast
/// last_row               +---------------+
///             NorthEast        East
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Border {
    /// Row 0: bit `j` is column `j`.
    pub first_row: u32,
    /// Row 31.
    pub last_row: u32,
    /// Column 0: bit `i` is row `i`.
    pub first_column: u32,
    /// Column 31.
    pub last_column: u32,
}

impl Bitboard {
    /// Those of the cells that are on the sides of the chunk.
    #[inline(always)]
    pub fn border(&self) -> Border {
        Border {
            first_row: self.rows[0],
            last_row: self.rows[LAST],
            first_column: self.column(0),
            last_column: self.column(LAST),
        }
    }
}

impl Border {
    /// Whether the set has no cell.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.first_row | self.last_row | self.first_column | self.last_column == 0
    }

    /// Adds those of the `cells` of `row` that are on the border.
    #[inline(always)]
    pub fn add_row(&mut self, row: usize, cells: u32) {
        self.first_row |= if row == 0 { cells } else { 0 };
        self.last_row |= if row == LAST { cells } else { 0 };
        self.first_column |= (cells & 1) << row;
        self.last_column |= (cells >> LAST) << row;
    }

    /// The rows that hold any of the cells, as bits.
    #[inline]
    pub fn rows(self) -> u32 {
        let ends = u32::from(self.first_row != 0) | u32::from(self.last_row != 0) << LAST;
        ends | self.first_column | self.last_column
    }

    /// For each of [`Direction::ALL`], those of the cells that touch the chunk there: a whole
    /// side, or one corner cell as bit 0.
    #[inline(always)]
    pub fn towards(self) -> [u32; 6] {
        let Self { first_row, last_row, first_column, last_column } = self;
        [last_row, last_column, first_row >> LAST, first_row, first_column, last_row & 1]
    }

    /// The directions of the chunks that touch any of the cells.
    #[inline]
    pub fn facing(self) -> impl Iterator<Item = Direction> {
        let towards = self.towards();
        let directions = (0..6).fold(0u32, |all, i| all | u32::from(towards[i] != 0) << i);
        set_bits(directions).map(|index| Direction::ALL[index])
    }

    #[inline]
    fn zip(self, other: Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        Self {
            first_row: combine(self.first_row, other.first_row),
            last_row: combine(self.last_row, other.last_row),
            first_column: combine(self.first_column, other.first_column),
            last_column: combine(self.last_column, other.last_column),
        }
    }
}

impl BitAnd for Border {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, u32::bitand)
    }
}

impl BitXor for Border {
    type Output = Self;
    #[inline]
    fn bitxor(self, other: Self) -> Self {
        self.zip(other, u32::bitxor)
    }
}
