//! One step of one bitboard, on whole vectors of rows.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use hex_core::__private::count_six;
use hex_core::{Bitboard, Border};
use hex_store::engine::Footprint;

/// A bitboard that starts on a cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Board(pub(super) Bitboard);

/// A board in registers: its upper and its lower sixteen rows.
#[derive(Clone, Copy)]
pub(super) struct Rows<V: Simd>([u32x16<V>; 2]);

macro_rules! operator {
    ($trait:ident, $method:ident) => {
        impl<V: Simd> $trait for Rows<V> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self([self.0[0].$method(other.0[0]), self.0[1].$method(other.0[1])])
            }
        }
    };
}
operator!(BitAnd, bitand);
operator!(BitOr, bitor);
operator!(BitXor, bitxor);

impl<V: Simd> Not for Rows<V> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self([!self.0[0], !self.0[1]])
    }
}

impl<V: Simd> Rows<V> {
    #[inline(always)]
    pub(super) fn load(simd: V, Board(board): &Board) -> Self {
        let (upper, lower) = board.rows.split_at(16);
        Self([u32x16::from_slice(simd, upper), u32x16::from_slice(simd, lower)])
    }

    /// Every cell, or none.
    #[inline(always)]
    pub(super) fn all(simd: V, is_set: bool) -> Self {
        Self([u32x16::splat(simd, u32::from(is_set).wrapping_neg()); 2])
    }

    #[inline(always)]
    pub(super) fn store(self, Board(board): &mut Board) {
        self.0[0].store_slice(&mut board.rows[..16]);
        self.0[1].store_slice(&mut board.rows[16..]);
    }

    /// The rows and the columns that hold any of the cells.
    #[inline(always)]
    pub(super) fn footprint(self) -> Footprint {
        let empty = self.0[0].simd_eq(0).to_bitmask() | self.0[1].simd_eq(0).to_bitmask() << 16;
        Footprint { rows: !empty as u32, columns: self.columns() }
    }

    /// The columns that hold any of the cells, as bits.
    #[inline(always)]
    pub(super) fn columns(self) -> u32 {
        (self.0[0] | self.0[1]).as_slice().iter().fold(0, |all, row| all | row)
    }

    /// For each direction, a word that is 0 unless the chunk there touches one of the cells.
    #[inline(always)]
    pub(super) fn reach(self) -> [u32; 6] {
        let (first_row, last_row, columns) = (self.0[0][0], self.0[1][15], self.columns());
        Border { first_row, last_row, first_column: columns & 1, last_column: columns >> 31 }
            .towards()
    }
}

/// A rule as a formula of bits, so that it runs on whole boards. Its inputs are `alive` and the
/// three bits of the count of neighbours: `ones`, `twos` and `fours`.
///
/// ```text
/// next = t0 ^ twos & t1 ^ fours & (t2 ^ twos & t3)
/// ```
///
/// Each of `t0` to `t3` is one of the sixteen functions of `alive` and `ones`, kept as a truth
/// table of four bits. [`term`] branches to the one or two instructions of that function. The rule
/// never changes, so the branch is predicted, and this does a third of the work of one formula that
/// would serve every rule.
#[derive(Clone, Copy)]
pub(super) struct Table([u8; 4]);

impl Table {
    /// Bit `n` of each argument is set if `n` neighbours lead to life.
    pub(super) fn new(birth: u8, survival: u8) -> Self {
        // These are the truth tables for counts of 0 or 1, 2 or 3, 4 or 5, and 6. The terms are
        // their differences, so the formula's XORs cancel down to the table that applies.
        let [a, b, c, d] = [0, 2, 4, 6].map(|n| (birth >> n & 3) | (survival >> n & 3) << 2);
        Self([a, a ^ b, a ^ c, a ^ b ^ c ^ d])
    }

    #[inline(always)]
    fn next<V: Simd>(self, simd: V, alive: Rows<V>, [ones, twos, fours]: [Rows<V>; 3]) -> Rows<V> {
        let [t0, t1, t2, t3] = self.0;
        let high = twos & term(simd, t3, alive, ones);
        let high = fours & (high ^ term(simd, t2, alive, ones));
        high ^ twos & term(simd, t1, alive, ones) ^ term(simd, t0, alive, ones)
    }
}

/// The function whose value for `a` and `b` is bit `2 * a + b` of `truth`.
#[inline(always)]
fn term<V: Simd>(simd: V, truth: u8, a: Rows<V>, b: Rows<V>) -> Rows<V> {
    match truth & 15 {
        0b0000 => Rows::all(simd, false),
        0b0001 => !(a | b),
        0b0010 => !a & b,
        0b0011 => !a,
        0b0100 => a & !b,
        0b0101 => !b,
        0b0110 => a ^ b,
        0b0111 => !(a & b),
        0b1000 => a & b,
        0b1001 => !(a ^ b),
        0b1010 => b,
        0b1011 => !a | b,
        0b1100 => a,
        0b1101 => a | !b,
        0b1110 => a | b,
        _ => Rows::all(simd, true),
    }
}

/// The cells of a board that are alive next. Its neighbours are in the order of `Direction::ALL`.
#[inline(always)]
pub(super) fn next_board<V: Simd>(
    simd: V,
    table: Table,
    here: Rows<V>,
    [east, south_east, south_west, west, north_west, north_east]: [&Board; 6],
) -> Rows<V> {
    let (Rows(own), Rows(low), Rows(high)) =
        (here, Rows::load(simd, north_west), Rows::load(simd, south_east));
    let (last, first) = (west.0.rows[31], east.0.rows[0]);
    // Each cell's neighbour at `r - 1` and at `r + 1`, and then the same from the adjacent rows.
    let lower = Rows([own[0] << 1 | low[0] >> 31, own[1] << 1 | low[1] >> 31]);
    let higher = Rows([own[0] >> 1 | high[0] << 31, own[1] >> 1 | high[1] << 31]);
    let before_higher = rows_before(higher, last >> 1 | south_west.0.rows[31] << 31);
    let after_lower = rows_after(lower, first << 1 | north_east.0.rows[0] >> 31);
    let (before, after) = (rows_before(here, last), rows_after(here, first));
    table.next(simd, here, count_six([higher, before, before_higher, lower, after, after_lower]))
}

/// The board moved by one row, so that each row holds the one before it. Row 0 gets `first`.
#[inline(always)]
fn rows_before<V: Simd>(Rows([upper, lower]): Rows<V>, first: u32) -> Rows<V> {
    Rows([upper.shift_elements_right::<1>(first), upper.slide::<15>(lower)])
}

/// The board moved by one row, so that each row holds the one after it. Row 31 gets `last`.
#[inline(always)]
fn rows_after<V: Simd>(Rows([upper, lower]): Rows<V>, last: u32) -> Rows<V> {
    Rows([upper.slide::<1>(lower), lower.shift_elements_left::<1>(last)])
}

/// Moves the dying cells of a Generations rule on by a state, and returns those cells and the ones
/// whose counter now differs from what `next` held.
///
/// A dying cell counts the steps since it failed to survive, from 1 to `last`, and then is 0 again.
/// The counters have one board for each of their bits, lowest first.
#[inline(always)]
pub(super) fn count_on<V: Simd>(
    simd: V,
    (counters, last): (&[Board], u8),
    failing: Rows<V>,
    next: &mut [Board],
) -> [Rows<V>; 2] {
    let (mut dying, mut goes_on) = (Rows::all(simd, false), Rows::all(simd, false));
    for (place, bit) in counters.iter().enumerate() {
        let bit = Rows::load(simd, bit);
        dying = dying | bit;
        goes_on = goes_on | bit ^ Rows::all(simd, last >> place & 1 != 0);
    }
    let (mut carry, mut news) = (dying | failing, Rows::all(simd, false));
    for (bit, next) in counters.iter().zip(next) {
        let bit = Rows::load(simd, bit);
        let new = (bit ^ carry) & goes_on;
        (carry, news) = (carry & bit, news | new ^ Rows::load(simd, next));
        new.store(next);
    }
    [dying, news]
}
