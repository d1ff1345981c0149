//! Sets of tiles.

use hex_core::set_bits;

/// A set of tiles, with a bit for each, 64 to a word.
#[derive(Clone, Default)]
pub(super) struct TileSet(pub(super) Vec<u64>);

impl TileSet {
    pub(super) fn insert(&mut self, tile: usize) {
        self.0.resize(self.0.len().max(tile / 64 + 1), 0);
        self.0[tile / 64] |= 1 << (tile % 64);
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(word, more)| *word |= more);
    }

    /// Calls `visit` with each tile of the set, in order.
    #[inline]
    pub(super) fn for_each(&self, visit: impl FnMut(usize)) {
        self.for_each_in(self, visit);
    }

    /// Calls `visit` with each tile that is in both sets, in order.
    #[inline(always)]
    pub(super) fn for_each_in(&self, other: &Self, mut visit: impl FnMut(usize)) {
        for (group, (word, other)) in self.0.iter().zip(&other.0).enumerate() {
            for bit in set_bits(word & other) {
                visit(group * 64 + bit);
            }
        }
    }

    pub(super) fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn remove(&mut self, tile: usize) {
        self.0[tile / 64] &= !(1 << (tile % 64));
    }
}
