//! Walking a set of slots whose cells are stored one after another.

use hex_core::{Bitboard, CHUNK_CELLS, set_bits};

/// Calls `each` for every slot in `slots`, with its index among them and then the slot itself.
///
/// It takes two rows at a time as one `u64`. The end of each inner loop is a branch that the
/// processor mispredicts, and this halves their number.
#[inline(always)]
pub(crate) fn for_each_packed(slots: &Bitboard, mut each: impl FnMut(usize, usize)) {
    let mut index = 0;
    for (pair, &[low, high]) in slots.rows.as_chunks().0.iter().enumerate() {
        for bit in set_bits(u64::from(high) << 32 | u64::from(low)) {
            each(index % CHUNK_CELLS, (pair * 64 + bit) % CHUNK_CELLS);
            index += 1;
        }
    }
}
