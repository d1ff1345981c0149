//! Flood fills within one chunk, on a bitboard that stays in vector registers.
//!
//! A cell's neighbours are the two beside it in its row, the same and the next bit in the row
//! before, and the same and the previous bit in the row after:
//!
//! ```text
//!   bit     j-1  j  j+1
//!   before       W  SW
//!   row     NW   .  SE
//!   after   NE   E
//! ```

use std::ops::{BitAnd, BitOr, Not};

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};
use hex_core::{Bitboard, Direction};

/// A bitboard, with a row in each lane.
#[derive(Clone, Copy)]
pub(super) struct Rows<V: Simd>(u32x16<V>, u32x16<V>);

/// The open cells, and those from which a flood can leap 1, 2, 4 and 8 cells in a straight line.
pub(super) struct Runs<V: Simd> {
    open: Rows<V>,
    /// The cells that are open, with so many more after them in their column.
    columns: [Rows<V>; 4],
    /// The same along their row.
    rows: [Rows<V>; 4],
}

impl<V: Simd> Runs<V> {
    #[inline(always)]
    pub(super) fn new(open: Rows<V>) -> Self {
        let (mut columns, mut rows) =
            ([open & open.earlier_row(); 4], [open & open.lower_bit(); 4]);
        columns[1] = columns[0] & columns[0].earlier::<1>();
        columns[2] = columns[1] & columns[1].earlier::<2>();
        columns[3] = columns[2] & columns[2].earlier::<4>();
        for level in 0..3 {
            rows[level + 1] = rows[level] & rows[level].lower_bits(1 << level);
        }
        Self { open, columns, rows }
    }
}

/// Which members are joined, for a rule that sees steps. Each board holds the cells that are
/// joined to their neighbour in one direction.
pub(super) struct Joins<V: Simd> {
    east: Rows<V>,
    south_east: Rows<V>,
    north_east: Rows<V>,
}

impl<V: Simd> Joins<V> {
    #[inline(always)]
    pub(super) fn new(simd: V, members: Rows<V>, entries: &[Bitboard; 6]) -> Self {
        let entered = |from: Direction| Rows::load(simd, &entries[from.index()]);
        use Direction::{East, NorthEast, NorthWest, SouthEast, SouthWest, West};
        Self {
            east: members & members.earlier_row() & (entered(East) | entered(West).earlier_row()),
            south_east: members
                & members.lower_bit()
                & (entered(SouthEast) | entered(NorthWest).lower_bit()),
            north_east: members
                & members.earlier_row().higher_bit()
                & (entered(NorthEast) | entered(SouthWest).earlier_row().higher_bit()),
        }
    }
}

impl<V: Simd> Rows<V> {
    /// All that these cells reach through open ones.
    #[inline(always)]
    pub(super) fn flood(mut self, runs: &Runs<V>) -> Self {
        loop {
            let once = self.spread(runs.open);
            let twice = once.spread(runs.open);
            if (twice & !once).is_empty() {
                return twice;
            }
            self = twice.fill_columns(runs).fill_rows_down(runs);
        }
    }

    /// The neighbours of the cells.
    #[inline(always)]
    pub(super) fn neighbours(self) -> Self {
        let (down, up) = (self.later_row(), self.earlier_row());
        down | up | (self | down).lower_bit() | (self | up).higher_bit()
    }

    /// One step in every direction, and then on to the high end of each run of open cells: adding
    /// a cell to its run sends a carry along the rest of it, which clears those bits.
    #[inline(always)]
    fn spread(self, open: Self) -> Self {
        let near = (self | self.neighbours()) & open;
        near | open & !Self(open.0 + near.0, open.1 + near.1)
    }

    /// Up to 15 cells along each column, both ways, in leaps that double.
    #[inline(always)]
    fn fill_columns(self, runs: &Runs<V>) -> Self {
        let (mut down, mut up) = (self, self);
        macro_rules! leap {
            ($($level:literal $rows:literal $rest:literal),*) => {$(
                down = down | (down & runs.columns[$level]).later::<$rest>();
                up = up | up.earlier::<$rows>() & runs.columns[$level];
            )*};
        }
        leap!(0 1 15, 1 2 14, 2 4 12, 3 8 8);
        down | up
    }

    /// Up to 15 cells towards the low end of each row, where no carry goes.
    #[inline(always)]
    fn fill_rows_down(mut self, runs: &Runs<V>) -> Self {
        for (level, &run) in runs.rows.iter().enumerate() {
            self = self | self.lower_bits(1 << level) & run;
        }
        self
    }

    /// All that these cells are joined to.
    #[inline(always)]
    pub(super) fn flood_along(mut self, joins: &Joins<V>) -> Self {
        loop {
            let near = (self & joins.east).later_row()
                | self.earlier_row() & joins.east
                | (self & joins.south_east).higher_bit()
                | self.lower_bit() & joins.south_east
                | (self & joins.north_east).later_row().lower_bit()
                | self.earlier_row().higher_bit() & joins.north_east;
            if (near & !self).is_empty() {
                return self;
            }
            self = self | near;
        }
    }

    /// One of the cells, if there are any. A flood ends soonest from the low end of a middle row.
    #[inline(always)]
    pub(super) fn seed(self) -> Option<Self> {
        let (simd, rows) = (self.0.simd, self.occupied_rows());
        let row = (rows.rotate_right(16).trailing_zeros() + 16) % 32;
        let (zero, lanes) = (u32x16::splat(simd, 0), u32x16::from_fn(simd, |lane| lane as u32));
        let low = lanes.simd_eq(row).select(self.0 & (zero - self.0), zero);
        let high = (lanes + 16).simd_eq(row).select(self.1 & (zero - self.1), zero);
        (rows != 0).then_some(Self(low, high))
    }

    /// The cells moved on by 16 - `REST` rows.
    #[inline(always)]
    fn later<const REST: usize>(self) -> Self {
        Self(u32x16::splat(self.0.simd, 0).slide::<REST>(self.0), self.0.slide::<REST>(self.1))
    }

    /// The cells moved back by `ROWS` rows.
    #[inline(always)]
    fn earlier<const ROWS: usize>(self) -> Self {
        Self(self.0.slide::<ROWS>(self.1), self.1.slide::<ROWS>(u32x16::splat(self.0.simd, 0)))
    }

    #[inline(always)]
    fn later_row(self) -> Self {
        self.later::<15>()
    }

    #[inline(always)]
    fn earlier_row(self) -> Self {
        self.earlier::<1>()
    }

    #[inline(always)]
    fn lower_bits(self, count: u32) -> Self {
        Self(self.0 >> count, self.1 >> count)
    }

    #[inline(always)]
    fn higher_bit(self) -> Self {
        Self(self.0 << 1, self.1 << 1)
    }

    #[inline(always)]
    fn lower_bit(self) -> Self {
        self.lower_bits(1)
    }

    #[inline(always)]
    pub(super) fn load(simd: V, board: &Bitboard) -> Self {
        Self(
            u32x16::from_slice(simd, &board.rows[..16]),
            u32x16::from_slice(simd, &board.rows[16..]),
        )
    }

    #[inline(always)]
    pub(super) fn store(self) -> Bitboard {
        let mut board = Bitboard::EMPTY;
        self.0.store_slice(&mut board.rows[..16]);
        self.1.store_slice(&mut board.rows[16..]);
        board
    }

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        (self.0 | self.1).simd_eq(0).all_true()
    }

    #[inline(always)]
    pub(super) fn count(self) -> u32 {
        (self.0.count_ones() + self.1.count_ones()).reduce_sum()
    }

    /// A bit for each row that has a cell.
    #[inline(always)]
    pub(super) fn occupied_rows(self) -> u32 {
        !(self.0.simd_eq(0).to_bitmask() | self.1.simd_eq(0).to_bitmask() << 16) as u32
    }

    /// The first and the last column, each with a bit for each row.
    #[inline(always)]
    pub(super) fn outer_columns(self) -> [u32; 2] {
        [Self(self.0 << 31, self.1 << 31).last_column(), self.last_column()]
    }

    #[inline(always)]
    fn last_column(self) -> u32 {
        let (low, high): (i32x16<V>, i32x16<V>) = (self.0.bitcast(), self.1.bitcast());
        (low.simd_lt(0).to_bitmask() | high.simd_lt(0).to_bitmask() << 16) as u32
    }
}

impl<V: Simd> BitAnd for Rows<V> {
    type Output = Self;
    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0, self.1 & other.1)
    }
}

impl<V: Simd> BitOr for Rows<V> {
    type Output = Self;
    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0, self.1 | other.1)
    }
}

impl<V: Simd> Not for Rows<V> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0, !self.1)
    }
}
