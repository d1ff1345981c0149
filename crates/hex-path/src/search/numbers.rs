//! Small numbers for the chunks that a search touches.

use ahash::AHashMap;
use hex_core::ChunkKey;

/// Up to this many keys are quicker to scan than to hash, and are not in the map.
const FEW: usize = 4;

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

    /// Adds a key, which must be new, and returns its number.
    #[inline]
    pub(crate) fn add(&mut self, key: ChunkKey) -> usize {
        self.keys.push(key);
        if self.keys.len() > FEW {
            let new = self.numbers.len()..self.keys.len();
            self.numbers.extend(new.map(|number| (self.keys[number], number as u32)));
        }
        self.keys.len() - 1
    }

    #[inline]
    pub(crate) fn get(&self, key: ChunkKey) -> Option<usize> {
        if self.keys.len() <= FEW {
            return self.keys.iter().position(|&known| known == key);
        }
        self.numbers.get(&key).map(|&number| number as usize)
    }

    /// The keys, by number.
    #[inline]
    pub(crate) fn keys(&self) -> &[ChunkKey] {
        &self.keys
    }
}
