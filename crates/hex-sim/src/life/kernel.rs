//! One step of one bitboard, on whole vectors of rows.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use hex_core::Bitboard;

use hex_core::__private::{Bits, count_six};

/// The upper and the lower sixteen rows of a board.
pub(super) type Halves<V> = [u32x16<V>; 2];

#[inline(always)]
pub(super) fn load<V: Simd>(simd: V, board: &Bitboard) -> Halves<V> {
    [u32x16::from_slice(simd, &board.rows[..16]), u32x16::from_slice(simd, &board.rows[16..])]
}

#[inline(always)]
pub(super) fn store<V: Simd>([upper, lower]: Halves<V>, board: &mut Bitboard) {
    upper.store_slice(&mut board.rows[..16]);
    lower.store_slice(&mut board.rows[16..]);
}

/// A rule as words of all zeros or all ones: by neighbour count, the next state of a dead cell,
/// and whether that of a live cell is the opposite.
pub(super) struct Table([[u32; 2]; 7]);

impl Table {
    pub(super) fn new(lives: [[bool; 2]; 7]) -> Self {
        Self(
            lives.map(|[dead, live]| [dead, dead != live].map(|bit| u32::from(bit).wrapping_neg())),
        )
    }

    /// Looks up every cell at once, by choosing on each bit of its count in turn.
    #[inline(always)]
    fn next<V: Simd>(&self, alive: u32x16<V>, [ones, twos, fours]: [u32x16<V>; 3]) -> u32x16<V> {
        let [n0, n1, n2, n3, n4, n5, n6] = self.0;
        let low = choose(
            twos,
            choose(ones, entry(alive, n0), entry(alive, n1)),
            choose(ones, entry(alive, n2), entry(alive, n3)),
        );
        let high = choose(twos, choose(ones, entry(alive, n4), entry(alive, n5)), entry(alive, n6));
        choose(fours, low, high)
    }
}

#[inline(always)]
fn entry<V: Simd>(alive: u32x16<V>, [dead, flip]: [u32; 2]) -> u32x16<V> {
    alive & flip ^ dead
}

#[inline(always)]
fn choose<T: Bits>(bit: T, if_clear: T, if_set: T) -> T {
    if_clear ^ (if_clear ^ if_set) & bit
}

/// The next state of `board`, whose neighbours are in the order of `Direction::ALL`.
#[inline(always)]
pub(super) fn next_board<V: Simd>(
    simd: V,
    table: &Table,
    board: &Bitboard,
    [east, south_east, south_west, west, north_west, north_east]: [&Bitboard; 6],
) -> Halves<V> {
    let (here, low, high) = (load(simd, board), load(simd, north_west), load(simd, south_east));
    // Each cell's neighbour at `r - 1` and at `r + 1`, and then the same from the adjacent rows.
    let lower = [here[0] << 1 | low[0] >> 31, here[1] << 1 | low[1] >> 31];
    let higher = [here[0] >> 1 | high[0] << 31, here[1] >> 1 | high[1] << 31];
    let before = rows_before(here, west.rows[31]);
    let before_higher = rows_before(higher, west.rows[31] >> 1 | south_west.rows[31] << 31);
    let after = rows_after(here, east.rows[0]);
    let after_lower = rows_after(lower, east.rows[0] << 1 | north_east.rows[0] >> 31);
    let mut next = here;
    for i in 0..2 {
        let six = [lower[i], higher[i], before[i], before_higher[i], after[i], after_lower[i]];
        next[i] = table.next(here[i], count_six(six));
    }
    next
}

#[inline(always)]
fn rows_before<V: Simd>([upper, lower]: Halves<V>, first: u32) -> Halves<V> {
    [upper.shift_elements_right::<1>(first), upper.slide::<15>(lower)]
}

#[inline(always)]
fn rows_after<V: Simd>([upper, lower]: Halves<V>, last: u32) -> Halves<V> {
    [upper.slide::<1>(lower), lower.shift_elements_left::<1>(last)]
}
