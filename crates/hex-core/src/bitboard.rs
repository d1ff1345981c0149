//! One bit for each cell of a chunk.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::{CHUNK_CELLS, CHUNK_SIDE};

/// A set of the cells of one chunk. Slots are taken modulo [`CHUNK_CELLS`].
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// let mut fire = Bitboard::EMPTY;
/// fire.set(Axial::new(5, 5).slot(), true);
/// let threatened = fire.grown() & !fire;
/// assert_eq!(threatened.count(), 6);
/// assert!(threatened.get(Axial::new(6, 5).slot()));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bitboard {
    /// Bit `j` of row `i` stands for slot `i * 32 + j`.
    pub rows: [u32; CHUNK_SIDE],
}

impl Bitboard {
    /// No cell.
    pub const EMPTY: Self = Self { rows: [0; CHUNK_SIDE] };

    /// Every cell.
    pub const FULL: Self = Self { rows: [u32::MAX; CHUNK_SIDE] };

    /// The slots for which `test` holds, which it is asked in ascending order.
    #[inline]
    pub fn from_fn(mut test: impl FnMut(usize) -> bool) -> Self {
        // A byte for each slot lets the tests run in vector lanes. The product then gathers the
        // low bits of eight bytes in its top byte.
        let mut lanes = [0; CHUNK_CELLS];
        lanes.iter_mut().enumerate().for_each(|(slot, lane)| *lane = u8::from(test(slot)));
        let gather =
            |lanes| (u64::from_le_bytes(lanes).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        let (eights, _) = lanes.as_chunks();
        let row =
            |row: usize| u32::from_le_bytes(std::array::from_fn(|i| gather(eights[4 * row + i])));
        Self { rows: std::array::from_fn(row) }
    }

    /// Whether `slot` is in the set.
    #[inline]
    pub const fn get(&self, slot: usize) -> bool {
        self.rows[slot / CHUNK_SIDE % CHUNK_SIDE] >> (slot % CHUNK_SIDE) & 1 != 0
    }

    /// Puts `slot` in the set, or takes it out.
    #[inline]
    pub const fn set(&mut self, slot: usize, member: bool) {
        let (row, column) = (&mut self.rows[slot / CHUNK_SIDE % CHUNK_SIDE], slot % CHUNK_SIDE);
        *row = *row & !(1 << column) | (member as u32) << column;
    }

    /// The number of cells in the set.
    #[inline]
    pub fn count(&self) -> u32 {
        self.rows.iter().map(|row| row.count_ones()).sum()
    }

    /// Whether the set has no cell.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rows.iter().fold(0, |any, row| any | row) == 0
    }

    /// A bit for each row that has a member.
    #[inline]
    pub fn occupied_rows(&self) -> u32 {
        let picked = |i: usize| if self.rows[i] != 0 { 1 << i } else { 0 };
        (0..CHUNK_SIDE).fold(0, |bits, i| bits | picked(i))
    }

    /// Bit `column` of every row: bit `i` of the result comes from row `i`.
    #[inline(always)]
    pub fn column(&self, column: usize) -> u32 {
        // A plain loop is inlined whole, and so gets the caller's vector instructions.
        let mut bits = 0;
        for (i, row) in self.rows.iter().enumerate() {
            bits |= if row & (1 << column) != 0 { 1 << i } else { 0 };
        }
        bits
    }

    /// These cells and those beside them, within the chunk.
    #[inline]
    #[must_use]
    pub fn grown(&self) -> Self {
        let mut padded = [0; CHUNK_SIDE + 2];
        padded[1..=CHUNK_SIDE].copy_from_slice(&self.rows);
        let row = |i: usize| {
            let (before, here, after) = (padded[i], padded[i + 1], padded[i + 2]);
            before | before >> 1 | here | here << 1 | here >> 1 | after | after << 1
        };
        Self { rows: std::array::from_fn(row) }
    }

    /// The slots in the set, ascending.
    #[inline]
    pub fn slots(self) -> impl Iterator<Item = usize> {
        (0..CHUNK_SIDE).flat_map(move |row| {
            set_bits(self.rows[row]).map(move |column| row * CHUNK_SIDE + column)
        })
    }

    #[inline]
    fn zip(mut self, other: Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        for (row, other) in self.rows.iter_mut().zip(other.rows) {
            *row = combine(*row, other);
        }
        self
    }
}

/// The places of the one bits of a word, ascending.
#[inline]
pub fn set_bits(word: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut word = word.into();
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(place)
    })
}

impl BitAnd for Bitboard {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, u32::bitand)
    }
}

impl BitOr for Bitboard {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.zip(other, u32::bitor)
    }
}

impl BitXor for Bitboard {
    type Output = Self;
    #[inline]
    fn bitxor(self, other: Self) -> Self {
        self.zip(other, u32::bitxor)
    }
}

impl Not for Bitboard {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        self ^ Self::FULL
    }
}
