//! Counting neighbours for whole rows of cells at once.

use std::ops::{BitAnd, BitOr, BitXor};

/// A word, or a vector of words.
pub trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
}

impl<T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T>> Bits for T {}

/// Adds six words bit by bit. Bit `j` of the three results are the ones, twos and fours of how
/// many of the words have bit `j` set.
#[inline(always)]
pub fn count_six<T: Bits>([a, b, c, d, e, f]: [T; 6]) -> [T; 3] {
    let (ones_abc, twos_abc) = add_three(a, b, c);
    let (ones_def, twos_def) = add_three(d, e, f);
    let (twos, fours) = add_three(twos_abc, twos_def, ones_abc & ones_def);
    [ones_abc ^ ones_def, twos, fours]
}

/// The sum and the carry.
#[inline(always)]
fn add_three<T: Bits>(a: T, b: T, c: T) -> (T, T) {
    (a ^ b ^ c, a & b | (a ^ b) & c)
}
