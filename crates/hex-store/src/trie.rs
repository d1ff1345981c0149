//! A map from chunks to shared values, whose copies share every part that they have in common.
//!
//! It is a tree over the plane: a branch covers a square of chunks and cuts it into 4×4 smaller
//! ones, and a level with only one child is skipped. A change copies only the branches above it:
//!
//! ```text
//!    old root      new root
//!     /     \      /     \
//!    a       shared       a'        only a chunk under `a` changed
//! ```
//!
//! So two maps are compared without entering the branches that they share.

use std::sync::Arc;

use hex_core::ChunkKey;

/// A map from chunks to shared values. A copy costs nothing, and shares all that stays the same.
pub struct Trie<V>(Option<Node<V>>);

enum Node<V> {
    Leaf(ChunkKey, Arc<V>),
    Branch(Arc<Branch<V>>),
}

struct Branch<V> {
    square: Square,
    children: [Option<Node<V>>; 16],
}

/// The chunks whose coordinates agree with those of `key` but for the lowest `bits`.
#[derive(Clone, Copy)]
struct Square {
    key: ChunkKey,
    bits: u32,
}

impl Square {
    /// The smallest square that has both chunks.
    #[inline]
    fn around(key: ChunkKey, other: ChunkKey) -> Self {
        let differing = (key.q() ^ other.q()) | (key.r() ^ other.r());
        Self { key, bits: differing.cast_unsigned().bit_width().next_multiple_of(2) }
    }

    #[inline]
    fn contains(self, key: ChunkKey) -> bool {
        Self::around(self.key, key).bits <= self.bits
    }

    /// Which of the 16 parts has `key`.
    #[inline]
    fn part(self, key: ChunkKey) -> usize {
        let [q, r] = [key.q(), key.r()].map(|axis| axis >> (self.bits - 2) & 3);
        (q * 4 + r) as usize
    }
}

impl<V> Trie<V> {
    /// An empty map.
    pub fn new() -> Self {
        Self(None)
    }

    /// Whether no copy of the map has the same root.
    pub(crate) fn is_unique(&self) -> bool {
        !matches!(&self.0, Some(Node::Branch(root)) if Arc::strong_count(root) > 1)
    }

    /// The value of a chunk.
    pub fn get(&self, key: ChunkKey) -> Option<&Arc<V>> {
        let mut node = self.0.as_ref()?;
        loop {
            match node {
                Node::Leaf(held, value) => return (*held == key).then_some(value),
                Node::Branch(branch) => node = branch.children[branch.square.part(key)].as_ref()?,
            }
        }
    }

    /// Sets the value of a chunk, or with `None` removes it.
    pub fn set(&mut self, key: ChunkKey, value: Option<Arc<V>>) {
        set(&mut self.0, key, value);
    }

    /// The chunks that do not have the same shared value in both maps, in no stated order.
    pub fn differences(&self, other: &Self) -> Vec<ChunkKey> {
        let mut keys = Vec::new();
        compare(self.0.as_ref(), other.0.as_ref(), &mut keys);
        keys
    }

    /// The part of the map whose chunks agree with `key` but for the lowest `bits` of each axis,
    /// which must be an even number.
    #[must_use]
    pub fn square(&self, key: ChunkKey, bits: u32) -> Self {
        let mut node = self.0.as_ref();
        while let Some(Node::Branch(branch)) = node.filter(|node| node.square().bits > bits) {
            node = branch.children[branch.square.part(key)].as_ref();
        }
        Self(node.filter(|node| Square { key, bits }.contains(node.square().key)).cloned())
    }

    /// Whether no chunk has a value.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }
}

impl<V> Default for Trie<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V> std::fmt::Debug for Trie<V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Trie").finish_non_exhaustive()
    }
}

fn set<V>(place: &mut Option<Node<V>>, key: ChunkKey, value: Option<Arc<V>>) {
    match (&mut *place, value) {
        (Some(Node::Branch(branch)), value) if branch.square.contains(key) => {
            let (branch, removes) = (Arc::make_mut(branch), value.is_none());
            set(&mut branch.children[branch.square.part(key)], key, value);
            if removes && branch.children.iter().flatten().nth(1).is_none() {
                *place = branch.children.iter_mut().find_map(Option::take);
            }
        }
        (Some(node), Some(value)) if !node.square().contains(key) => {
            let other = node.square().key;
            let mut branch =
                Branch { square: Square::around(key, other), children: [const { None }; _] };
            branch.children[branch.square.part(key)] = Some(Node::Leaf(key, value));
            branch.children[branch.square.part(other)] = place.take();
            *place = Some(Node::Branch(Arc::new(branch)));
        }
        (Some(node), None) if !node.square().contains(key) => {}
        (_, value) => *place = value.map(|value| Node::Leaf(key, value)),
    }
}

/// Adds to `keys` the chunks whose values differ between two subtrees.
fn compare<V>(a: Option<&Node<V>>, b: Option<&Node<V>>, keys: &mut Vec<ChunkKey>) {
    use Node::{Branch, Leaf};
    match (a, b) {
        (None, None) => {}
        (Some(Leaf(key, _)), None) => keys.push(*key),
        (Some(Leaf(key, _)), Some(Leaf(other, _))) if key != other => keys.extend([key, other]),
        (Some(Leaf(key, a)), Some(Leaf(_, b))) => keys.extend((!Arc::ptr_eq(a, b)).then_some(key)),
        (Some(Branch(a)), Some(Branch(b))) if Arc::ptr_eq(a, b) => {}
        (Some(Branch(a)), Some(Branch(b)))
            if a.square.bits == b.square.bits && a.square.contains(b.square.key) =>
        {
            let pairs = a.children.iter().zip(&b.children);
            pairs.for_each(|(a, b)| compare(a.as_ref(), b.as_ref(), keys));
        }
        (Some(Branch(wide)), _) if b.is_none_or(|b| b.square().bits <= wide.square.bits) => {
            // The narrower node lies in one part of the wider, or else wholly outside it.
            let inside = b.map(|b| b.square().key).filter(|&key| wide.square.contains(key));
            let part = inside.map(|key| wide.square.part(key));
            for (index, child) in wide.children.iter().enumerate() {
                compare(child.as_ref(), b.filter(|_| part == Some(index)), keys);
            }
            compare(b.filter(|_| part.is_none()), None, keys);
        }
        _ => compare(b, a, keys),
    }
}

impl<V> Node<V> {
    fn square(&self) -> Square {
        match self {
            Self::Leaf(key, _) => Square { key: *key, bits: 0 },
            Self::Branch(branch) => branch.square,
        }
    }
}

impl<V> Clone for Trie<V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<V> Clone for Node<V> {
    fn clone(&self) -> Self {
        match self {
            Self::Leaf(key, value) => Self::Leaf(*key, value.clone()),
            Self::Branch(branch) => Self::Branch(branch.clone()),
        }
    }
}

impl<V> Clone for Branch<V> {
    fn clone(&self) -> Self {
        Self { square: self.square, children: self.children.clone() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_copy_equals_a_plain_map(
            edits in proptest::collection::vec((-5..5, -5..5, 0..3usize, any::<bool>()), 1..60),
        ) {
            let (mut trie, mut plain, mut copies) = (Trie::new(), BTreeMap::new(), Vec::new());
            for (number, (q, r, scale, is_set)) in edits.into_iter().enumerate() {
                let key = ChunkKey::new(q * [1, 9, 1 << 23][scale], r);
                trie.set(key, is_set.then(|| Arc::new(number)));
                if is_set { plain.insert(key, number) } else { plain.remove(&key) };
                copies.push((trie.clone(), plain.clone()));
            }
            for (copy, was) in copies {
                let keys: BTreeSet<_> = plain.keys().chain(was.keys()).copied().collect();
                prop_assert!(keys.iter().all(|key| copy.get(*key).map(|v| &**v) == was.get(key)));
                let mut found = copy.differences(&trie);
                found.sort();
                prop_assert!(keys.into_iter().filter(|key| plain.get(key) != was.get(key)).eq(found));
            }
        }
    }
}
