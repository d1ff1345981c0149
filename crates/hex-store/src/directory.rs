//! Finds what the world knows about a chunk from its key.

use hashbrown::HashTable;
use hex_core::{Border, ChunkKey, Schema};

use crate::PageId;
use crate::frame::{Frame, UNWRITTEN};

/// An entry for every chunk that exists or is resident.
///
/// Lookups try the *front* first: a table indexed by `q * stride + r`, in which chunks near each
/// other never collide and sit in the same cache lines. Whatever it misses, a seeded hash table
/// finds, so no pattern of keys is slow.
#[derive(Clone)]
pub(crate) struct Directory<S: Schema> {
    slots: Vec<Slot<S>>,
    records: Vec<Record>,
    vacant: Vec<PageId>,
    front: Vec<PageId>,
    stride: u32,
    table: HashTable<PageId>,
    hasher: ahash::RandomState,
}

/// The part of an entry that every read touches.
#[derive(Clone)]
pub(crate) struct Slot<S: Schema> {
    pub(crate) key: ChunkKey,
    pub(crate) frame: Option<Box<Frame<S>>>,
}

/// The part of an entry that speaks for a page that is not in memory. It is packed, as it is the
/// largest part of what a stored chunk costs.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(2))]
pub(crate) struct Record {
    /// As last published, which is what the neighbours' halos hold.
    pub(crate) edges: Border,
    pub(crate) fingerprint: u32,
    /// That of the stored page, or [`UNWRITTEN`] if the chunk does not exist.
    pub(crate) settled_at: u64,
    /// That of the stored page.
    pub(crate) filled: u16,
}

impl Record {
    pub(crate) fn unwritten() -> Self {
        Self { edges: Border::default(), fingerprint: 0, settled_at: UNWRITTEN, filled: 0 }
    }

    #[inline]
    pub(crate) fn exists(&self) -> bool {
        self.settled_at != UNWRITTEN
    }
}

const FRONT_PLACES_PER_ENTRY: usize = 4;
const MAX_FRONT_PLACES: usize = 1 << 19;

impl<S: Schema> Directory<S> {
    pub(crate) fn new() -> Self {
        Self {
            slots: Vec::new(),
            records: Vec::new(),
            vacant: Vec::new(),
            front: vec![PageId::NONE; 64],
            stride: 9,
            table: HashTable::new(),
            hasher: ahash::RandomState::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn find(&self, key: ChunkKey) -> Option<(PageId, &Slot<S>)> {
        self.find_in_front(key).or_else(|| self.find_in_table(key))
    }

    #[inline(always)]
    fn find_in_front(&self, key: ChunkKey) -> Option<(PageId, &Slot<S>)> {
        self.slot_if(*self.front.get(self.front_place(key))?, key)
    }

    /// It cannot panic and every caller has its own copy, so the compiler sees that it only reads,
    /// and lifts the loads of a caller's loop over it.
    #[cold]
    #[inline]
    fn find_in_table(&self, key: ChunkKey) -> Option<(PageId, &Slot<S>)> {
        let id =
            *self.table.find(self.hasher.hash_one(key), |&id| self.slot_if(id, key).is_some())?;
        self.slot_if(id, key)
    }

    #[inline(always)]
    fn slot_if(&self, id: PageId, key: ChunkKey) -> Option<(PageId, &Slot<S>)> {
        self.slots.get(id.index()).filter(|slot| slot.key == key).map(|slot| (id, slot))
    }

    #[inline(always)]
    fn front_place(&self, key: ChunkKey) -> usize {
        let place = (key.q() as u32).wrapping_mul(self.stride).wrapping_add(key.r() as u32);
        place as usize & self.front.len().wrapping_sub(1)
    }

    /// Gives an entry its place in the front, in case another has taken it.
    #[inline]
    pub(crate) fn promote(&mut self, id: PageId) {
        let place = self.front_place(self.slot(id).key);
        self.front[place] = id;
    }

    /// Adds an entry, with no frame, for a key that has none.
    pub(crate) fn insert(&mut self, key: ChunkKey, record: Record) -> PageId {
        let slot = Slot { key, frame: None };
        let id = if let Some(id) = self.vacant.pop() {
            (self.slots[id.index()], self.records[id.index()]) = (slot, record);
            id
        } else {
            self.slots.push(slot);
            self.records.push(record);
            PageId::new(self.slots.len() - 1)
        };
        let Self { table, hasher, slots, .. } = self;
        table.insert_unique(hasher.hash_one(key), id, |id| hasher.hash_one(slots[id.index()].key));
        if self.front.len() < MAX_FRONT_PLACES.min(self.table.len() * FRONT_PLACES_PER_ENTRY) {
            self.grow_front();
        }
        self.promote(id);
        id
    }

    fn grow_front(&mut self) {
        let places = self.front.len() * 2;
        (self.front, self.stride) = (vec![PageId::NONE; places], places.isqrt() as u32 | 1);
        for &id in &self.table {
            let place = self.front_place(self.slots[id.index()].key);
            self.front[place] = id;
        }
    }

    /// Drops an entry that has no frame.
    pub(crate) fn remove(&mut self, id: PageId) {
        let key = self.slot(id).key;
        if let Ok(entry) = self.table.find_entry(self.hasher.hash_one(key), |&other| other == id) {
            entry.remove();
        }
        let place = self.front_place(key);
        if self.front[place] == id {
            self.front[place] = PageId::NONE;
        }
        self.records[id.index()] = Record::unwritten();
        self.vacant.push(id);
    }

    #[inline(always)]
    pub(crate) fn slot(&self, id: PageId) -> &Slot<S> {
        &self.slots[id.index()]
    }

    #[inline(always)]
    pub(crate) fn slot_mut(&mut self, id: PageId) -> &mut Slot<S> {
        &mut self.slots[id.index()]
    }

    /// The frame of an entry that the caller knows to be resident.
    #[inline(always)]
    pub(crate) fn frame(&self, id: PageId) -> &Frame<S> {
        self.slot(id).frame.as_deref().expect("the chunk is resident")
    }

    #[inline(always)]
    pub(crate) fn frame_mut(&mut self, id: PageId) -> &mut Frame<S> {
        self.slot_mut(id).frame.as_deref_mut().expect("the chunk is resident")
    }

    #[inline]
    pub(crate) fn record(&self, id: PageId) -> &Record {
        &self.records[id.index()]
    }

    #[inline]
    pub(crate) fn record_mut(&mut self, id: PageId) -> &mut Record {
        &mut self.records[id.index()]
    }

    /// The chunks that exist, in an order that must not reach a result.
    pub(crate) fn existing(&self) -> impl Iterator<Item = PageId> {
        (0..self.records.len()).map(PageId::new).filter(|&id| self.record(id).exists())
    }

    /// Every entry's key and frame, in an order that must not reach a result.
    pub(crate) fn slots(&self) -> &[Slot<S>] {
        &self.slots
    }
}
