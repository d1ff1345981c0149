//! The chunks that a world knows of: every one that exists or is in memory.

use std::sync::Arc;

use hashbrown::HashTable;
use hex_core::{ChunkKey, Direction};

use crate::PageId;
use crate::id_set::Id;
use crate::record::{Place, Record};
use crate::shelf::Shelf;

/// A chunk's entry in the [`Directory`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ChunkId(u32);

impl ChunkId {
    pub(crate) const NONE: Self = Self(u32::MAX);
}

impl Id for ChunkId {
    #[inline(always)]
    fn new(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline(always)]
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// Finds a chunk's record from its key, through a seeded hash table, so no pattern of keys is slow.
///
/// Each record that names a place in the spill file holds one share of it, until the place is
/// replaced or the directory is dropped.
pub(crate) struct Directory {
    /// The key of each entry. It and the next two lists are indexed by [`ChunkId`].
    keys: Vec<ChunkKey>,
    records: Vec<Record>,
    /// Each chunk's page in memory, or [`PageId::NONE`].
    pages: Vec<PageId>,
    /// The entries that are free to be used again.
    vacant: Vec<ChunkId>,
    table: HashTable<ChunkId>,
    hasher: ahash::RandomState,
    /// For each direction, the difference in ids between the last chunk and neighbour that were
    /// looked up. [`neighbour`](Self::neighbour) guesses with it.
    strides: [u32; 6],
    pub(crate) shelf: Arc<Shelf>,
}

impl Directory {
    pub(crate) fn new(shelf: Arc<Shelf>) -> Self {
        Self {
            keys: Vec::new(),
            records: Vec::new(),
            pages: Vec::new(),
            vacant: Vec::new(),
            table: HashTable::new(),
            hasher: ahash::RandomState::new(),
            strides: [0; 6],
            shelf,
        }
    }

    /// A copy that has its own share of every stored page.
    pub(crate) fn fork(&self) -> Self {
        let mut records = self.records.clone();
        self.shelf.share_all(self.keys.iter().copied().zip(&mut records));
        Self {
            keys: self.keys.clone(),
            records,
            pages: self.pages.clone(),
            vacant: self.vacant.clone(),
            table: self.table.clone(),
            hasher: self.hasher.clone(),
            strides: self.strides,
            shelf: self.shelf.clone(),
        }
    }

    /// The entry of a chunk, if it has one.
    ///
    /// It is written so that it cannot panic. The compiler then sees that it only reads, and can
    /// hoist a caller's loads out of a loop that calls it.
    #[inline]
    pub(crate) fn find(&self, key: ChunkKey) -> Option<ChunkId> {
        let is_key = |id: &ChunkId| self.keys.get(id.index()) == Some(&key);
        self.table.find(self.hasher.hash_one(key), is_key).copied()
    }

    /// The chunk that lies in `direction` from another, if it exists. Chunks are mostly made row by
    /// row, so it first tries the entry that is as far away as the last such neighbour was.
    #[inline(always)]
    pub(crate) fn neighbour(&mut self, id: ChunkId, direction: Direction) -> Option<ChunkId> {
        let key = self.key(id).neighbour(direction)?;
        let guess = ChunkId(id.0.wrapping_add(self.strides[direction.index()]));
        if self.keys.get(guess.index()) == Some(&key) && self.record(guess).exists() {
            return Some(guess);
        }
        let found = self.find(key).filter(|&found| self.record(found).exists())?;
        self.strides[direction.index()] = found.0.wrapping_sub(id.0);
        Some(found)
    }

    /// The entry of `key`, which is added as that of a chunk that does not exist if there is none.
    pub(crate) fn entry(&mut self, key: ChunkKey) -> ChunkId {
        let Self { keys, records, pages, vacant, table, hasher, .. } = self;
        let hash = hasher.hash_one(key);
        if let Some(&id) = table.find(hash, |id| keys[id.index()] == key) {
            return id;
        }
        let id = vacant.pop().unwrap_or_else(|| {
            keys.push(key);
            records.push(Record::unwritten());
            pages.push(PageId::NONE);
            ChunkId::new(keys.len() - 1)
        });
        keys[id.index()] = key;
        table.insert_unique(hash, id, |id| hasher.hash_one(keys[id.index()]));
        id
    }

    /// Drops the entry of a chunk that neither exists nor is in memory.
    pub(crate) fn remove(&mut self, id: ChunkId) {
        let hash = self.hasher.hash_one(self.key(id));
        if let Ok(entry) = self.table.find_entry(hash, |&other| other == id) {
            entry.remove();
        }
        self.vacant.push(id);
    }

    #[inline]
    pub(crate) fn key(&self, id: ChunkId) -> ChunkKey {
        self.keys[id.index()]
    }

    #[inline]
    pub(crate) fn record(&self, id: ChunkId) -> &Record {
        &self.records[id.index()]
    }

    /// The record, for changing anything but its place.
    #[inline]
    pub(crate) fn record_mut(&mut self, id: ChunkId) -> &mut Record {
        &mut self.records[id.index()]
    }

    /// Replaces a record, and gives up the old one's place.
    #[inline]
    pub(crate) fn set_record(&mut self, id: ChunkId, record: Record) {
        self.forget_place(id);
        self.records[id.index()] = record;
    }

    /// Notes that a chunk's copy outside memory, if it has one, is no longer the chunk's page.
    #[inline]
    pub(crate) fn forget_place(&mut self, id: ChunkId) {
        let place = self.records[id.index()].place;
        self.records[id.index()].place = Place::NOWHERE;
        if place.is_spilled() {
            self.shelf.release([(self.key(id), place)]);
        }
    }

    /// The chunk's page, if it is in memory.
    #[inline]
    pub(crate) fn page(&self, id: ChunkId) -> Option<PageId> {
        self.pages.get(id.index()).copied().filter(|&page| page != PageId::NONE)
    }

    #[inline]
    pub(crate) fn set_page(&mut self, id: ChunkId, page: Option<PageId>) {
        self.pages[id.index()] = page.unwrap_or(PageId::NONE);
    }

    /// The chunks that exist, in an order that must not reach a result.
    pub(crate) fn existing(&self) -> impl Iterator<Item = ChunkId> {
        (0..self.records.len()).map(ChunkId::new).filter(|&id| self.record(id).exists())
    }
}

impl Drop for Directory {
    fn drop(&mut self) {
        let places = self.keys.iter().zip(&self.records).map(|(&key, record)| (key, record.place));
        self.shelf.release(places);
    }
}
