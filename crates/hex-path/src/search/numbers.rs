//! Small numbers for the chunks that a search touches.

use ahash::AHashMap;
use hex_core::ChunkKey;

/// Numbers chunks from 0, in the order that they are added.
#[derive(Clone, Debug, Default)]
pub(crate) struct ChunkNumbers {
    keys: Vec<ChunkKey>,
    numbers: AHashMap<ChunkKey, u32>,
}

impl ChunkNumbers {
    pub(crate) fn clear(&mut self) {
        self.keys.clear();
        self.numbers.clear();
    }

    /// The key must be new.
    #[inline]
    pub(crate) fn add(&mut self, key: ChunkKey) -> usize {
        self.numbers.insert(key, self.keys.len() as u32);
        self.keys.push(key);
        self.keys.len() - 1
    }

    #[inline]
    pub(crate) fn get(&self, key: ChunkKey) -> Option<usize> {
        self.numbers.get(&key).map(|&number| number as usize)
    }

    /// By number.
    #[inline]
    pub(crate) fn keys(&self) -> &[ChunkKey] {
        &self.keys
    }
}
