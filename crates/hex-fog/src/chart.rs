//! A *chart*: one player's map, before anything is hidden.
//!
//! A chart has a [`Memory`] for each chunk in which the player knows a cell. That holds a whole
//! page, but only its known cells have a meaning. So it can share the world's planes for as long as
//! those agree with it on the known cells, and then costs no copy.

use std::sync::Arc;

use hex_core::{Bitboard, ChunkKey, Schema};
use hex_store::engine::{Engine, SharedPage, Trie};
use hex_store::{HexWorld, Residency};

use crate::Visibility;

/// Which cells of a chunk a player knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Marks {
    /// The cells that are visible or remembered.
    pub(crate) known: Bitboard,
    pub(crate) visible: Bitboard,
}

impl Marks {
    pub(crate) const UNKNOWN: Self = Self { known: Bitboard::EMPTY, visible: Bitboard::EMPTY };
    const REMEMBERED: Self = Self { known: Bitboard::FULL, visible: Bitboard::EMPTY };

    #[inline]
    pub(crate) fn visibility(&self, slot: usize) -> Visibility {
        match (self.visible.get(slot), self.known.get(slot)) {
            (true, _) => Visibility::Visible,
            (_, true) => Visibility::Remembered,
            _ => Visibility::Unknown,
        }
    }
}

/// What a player knows of one chunk: at least one cell.
#[derive(Debug)]
pub(crate) struct Memory<S: Schema> {
    /// The known cells as they were last seen, with true ages. The other slots hold anything.
    pub(crate) page: SharedPage<S>,
    /// `None` if all cells are remembered, as in most chunks of an explored map.
    marks: Option<Box<Marks>>,
}

impl<S: Schema> Memory<S> {
    #[inline]
    pub(crate) fn new(page: SharedPage<S>, marks: &Marks) -> Self {
        Self { page, marks: (*marks != Marks::REMEMBERED).then(|| Box::new(*marks)) }
    }

    #[inline]
    pub(crate) fn marks(&self) -> &Marks {
        self.marks.as_deref().unwrap_or(&Marks::REMEMBERED)
    }
}

/// The chunks that a player knows. A clone shares them, and two are compared at the cost of their
/// differences.
#[derive(Clone, Debug)]
pub(crate) struct Chart<S: Schema> {
    pub(crate) chunks: Trie<Memory<S>>,
    count: usize,
}

impl<S: Schema> Default for Chart<S> {
    fn default() -> Self {
        Self { chunks: Trie::new(), count: 0 }
    }
}

impl<S: Schema> Chart<S> {
    /// Lists the chunks, to count them.
    pub(crate) fn of(chunks: Trie<Memory<S>>) -> Self {
        Self { count: chunks.differences(&Trie::new()).len(), chunks }
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub(crate) fn get(&self, key: ChunkKey) -> Option<&Memory<S>> {
        self.chunks.get(key).map(|memory| &**memory)
    }

    #[inline]
    pub(crate) fn marks(&self, key: ChunkKey) -> &Marks {
        self.get(key).map_or(&Marks::UNKNOWN, Memory::marks)
    }

    pub(crate) fn set(&mut self, key: ChunkKey, memory: Option<Memory<S>>) {
        self.count += usize::from(memory.is_some());
        self.count -= usize::from(self.get(key).is_some());
        self.chunks.set(key, memory.map(Arc::new));
    }

    /// The chunks, in order.
    pub(crate) fn keys(&self) -> Vec<ChunkKey> {
        self.differences(&Self::default())
    }

    /// The chunks that the two do not share, in order.
    pub(crate) fn differences(&self, other: &Self) -> Vec<ChunkKey> {
        let mut keys = self.chunks.differences(&other.chunks);
        keys.sort_unstable();
        keys
    }
}

/// The world's own page of a chunk, if it is in memory with true ages, so that it can be shared.
#[inline]
pub(crate) fn resident<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    key: ChunkKey,
) -> Option<&SharedPage<S>> {
    world.try_page(key).ok()??.settled()
}
