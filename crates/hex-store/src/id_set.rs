//! A set of chunks or pages, at one bit each.

use std::marker::PhantomData;

use hex_core::set_bits;

/// A small, dense number that stands for a chunk or a page. Numbers are reused.
pub(crate) trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

#[derive(Clone, Debug)]
pub(crate) struct IdSet<I> {
    words: Vec<u64>,
    len: usize,
    members: PhantomData<I>,
}

impl<I> Default for IdSet<I> {
    fn default() -> Self {
        Self { words: Vec::new(), len: 0, members: PhantomData }
    }
}

impl<I: Id> IdSet<I> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn contains(&self, id: I) -> bool {
        self.words.get(id.index() / 64).is_some_and(|word| word & bit(id) != 0)
    }

    #[inline]
    pub(crate) fn insert(&mut self, id: I) {
        if self.words.len() <= id.index() / 64 {
            self.words.resize(id.index() / 64 + 1, 0);
        }
        let word = &mut self.words[id.index() / 64];
        self.len += usize::from(*word & bit(id) == 0);
        *word |= bit(id);
    }

    /// Returns whether `id` was in the set.
    #[inline]
    pub(crate) fn remove(&mut self, id: I) -> bool {
        let present = self.contains(id);
        if present {
            self.words[id.index() / 64] &= !bit(id);
            self.len -= 1;
        }
        present
    }

    /// The members, ascending.
    pub(crate) fn iter(&self) -> impl Iterator<Item = I> {
        let members = |(i, &word)| set_bits(word).map(move |bit| I::new(i * 64 + bit));
        self.words.iter().enumerate().flat_map(members).take(self.len)
    }
}

#[inline]
fn bit(id: impl Id) -> u64 {
    1 << (id.index() % 64)
}
