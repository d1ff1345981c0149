//! A set of directory entries, at one bit each.

use hex_core::set_bits;

use crate::PageId;

#[derive(Clone, Debug, Default)]
pub(crate) struct IdSet {
    words: Vec<u64>,
    len: usize,
}

impl IdSet {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn contains(&self, id: PageId) -> bool {
        self.words.get(id.index() / 64).is_some_and(|word| word & bit(id) != 0)
    }

    #[inline]
    pub(crate) fn insert(&mut self, id: PageId) {
        if self.words.len() <= id.index() / 64 {
            self.words.resize(id.index() / 64 + 1, 0);
        }
        let word = &mut self.words[id.index() / 64];
        self.len += usize::from(*word & bit(id) == 0);
        *word |= bit(id);
    }

    /// Returns whether `id` was in the set.
    #[inline]
    pub(crate) fn remove(&mut self, id: PageId) -> bool {
        let present = self.contains(id);
        if present {
            self.words[id.index() / 64] &= !bit(id);
            self.len -= 1;
        }
        present
    }

    pub(crate) fn clear(&mut self) {
        self.words.clear();
        self.len = 0;
    }

    /// The members, ascending.
    pub(crate) fn iter(&self) -> impl Iterator<Item = PageId> {
        let members = |(i, &word)| set_bits(word).map(move |bit| PageId::new(i * 64 + bit));
        self.words.iter().enumerate().flat_map(members).take(self.len)
    }
}

#[inline]
fn bit(id: PageId) -> u64 {
    1 << (id.index() % 64)
}
