//! Counting neighbours for a whole row of cells at once.

/// Adds six words bit by bit. Bit `j` of the three results are the ones, twos and fours of how
/// many of the words have bit `j` set.
#[inline(always)]
pub(crate) fn count_six([a, b, c, d, e, f]: [u32; 6]) -> [u32; 3] {
    let (ones_abc, twos_abc) = add_three(a, b, c);
    let (ones_def, twos_def) = add_three(d, e, f);
    let (twos, fours) = add_three(twos_abc, twos_def, ones_abc & ones_def);
    [ones_abc ^ ones_def, twos, fours]
}

/// The sum and the carry.
#[inline(always)]
fn add_three(a: u32, b: u32, c: u32) -> (u32, u32) {
    (a ^ b ^ c, a & b | (a ^ b) & c)
}
