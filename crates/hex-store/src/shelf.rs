//! The pages that are not in memory, shared by a world, its forks and its checkpoints.
//!
//! A page in the spill file is never overwritten: its place is counted, and is free again once the
//! last holder lets go. A page in the backing store has only one place, under its key. So when it is
//! shared, the sharers are given a *stand-in*: an empty place in the spill file, which reads from
//! the store until the store's page is about to change, and is filled just before that.

use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use ahash::{AHashMap, AHashSet};
use hex_core::{ChunkKey, Schema, Shape};

use crate::content::Content;
use crate::page::SharedPage;
use crate::parallel::lock;
use crate::record::{Place, Record};
use crate::spill::PageFile;
use crate::{BackingStore, StoreError};

pub(crate) struct Shelf {
    page_size: usize,
    file: PageFile,
    shares: Mutex<Shares>,
    /// Held while a commit writes. It is true from then until the store commits or rolls back.
    transaction: Mutex<bool>,
}

#[derive(Default)]
struct Shares {
    store: Option<Arc<dyn BackingStore>>,
    /// How many holders a place has besides one. Most have none, and no entry.
    others: AHashMap<Place, u32>,
    stand_ins: AHashMap<ChunkKey, Place>,
    /// The stand-ins of pages that turned out to be damaged.
    lost: AHashSet<Place>,
}

impl Shelf {
    pub(crate) fn new(
        page_size: usize,
        folder: Option<PathBuf>,
        store: Option<Arc<dyn BackingStore>>,
    ) -> Arc<Self> {
        let shares = Mutex::new(Shares { store, ..Shares::default() });
        Arc::new(Self { page_size, file: PageFile::new(folder), shares, transaction: false.into() })
    }

    pub(crate) fn file(&self) -> &PageFile {
        &self.file
    }

    pub(crate) fn folder(&self) -> Option<PathBuf> {
        self.file.folder.clone()
    }

    /// Whether anything but the store's own world needs this chunk's page in the store.
    pub(crate) fn has_stand_in(&self, key: ChunkKey) -> bool {
        lock(&self.shares).stand_ins.contains_key(&key)
    }

    /// The chunks that have a stand-in, in order.
    pub(crate) fn stand_ins(&self) -> Vec<ChunkKey> {
        let mut keys: Vec<_> = lock(&self.shares).stand_ins.keys().copied().collect();
        keys.sort_unstable();
        keys
    }

    /// Changes what stand-ins read from.
    pub(crate) fn set_store(&self, store: Option<Arc<dyn BackingStore>>) {
        let _old = std::mem::replace(&mut lock(&self.shares).store, store);
    }

    /// Takes one more share of each record's place, and changes the record to name that share.
    pub(crate) fn share_all<'r>(&self, records: impl Iterator<Item = (ChunkKey, &'r mut Record)>) {
        let Shares { others, stand_ins, .. } = &mut *lock(&self.shares);
        for (key, record) in records.filter(|(_, record)| ({ record.place }) != Place::NOWHERE) {
            if { record.place } == Place::STORE {
                match stand_ins.entry(key) {
                    Entry::Occupied(entry) => record.place = *entry.get(),
                    Entry::Vacant(entry) => {
                        record.place = *entry.insert(self.file.reserve());
                        continue;
                    }
                }
            }
            *others.entry(record.place).or_default() += 1;
        }
    }

    /// Gives up one share of each place that is in the spill file.
    pub(crate) fn release(&self, places: impl IntoIterator<Item = (ChunkKey, Place)>) {
        let Shares { others, stand_ins, lost, .. } = &mut *lock(&self.shares);
        let was_last = |&(key, place): &(ChunkKey, Place)| {
            match others.get_mut(&place) {
                Some(1) => _ = others.remove(&place),
                Some(count) => *count -= 1,
                None => {
                    if stand_ins.get(&key) == Some(&place) {
                        stand_ins.remove(&key);
                    }
                    lost.remove(&place);
                    return true;
                }
            }
            false
        };
        let spilled = places.into_iter().filter(|(_, place)| place.is_spilled());
        self.file.free(spilled.filter(was_last).map(|(_, place)| place));
    }

    /// Reads the page of `key` at a place that the caller holds.
    pub(crate) fn read<'b>(
        &self,
        key: ChunkKey,
        place: Place,
        bytes: &'b mut Vec<u8>,
    ) -> Result<&'b [u8], StoreError> {
        bytes.resize(self.page_size, 0);
        let in_store =
            || place == Place::STORE || lock(&self.shares).stand_ins.get(&key) == Some(&place);
        if in_store() {
            let read = self.ask_store(|store| store.read_page(key, bytes));
            // Another thread may have filled the stand-in and changed the store's page meanwhile.
            if in_store() {
                return read.map(|()| &bytes[..]);
            }
        }
        if lock(&self.shares).lost.contains(&place) {
            return Err(StoreError::damaged(key, "it was damaged in the store"));
        }
        self.file.read(place, bytes).map(|()| &bytes[..])
    }

    /// Reads from the store, and once more after a roll-back if its transaction was lost.
    pub(crate) fn ask_store<T>(
        &self,
        mut read: impl FnMut(&dyn BackingStore) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let store = lock(&self.shares).store.clone().ok_or(StoreError::NotDurable)?;
        match read(&*store) {
            // A commit that is under way rolls back by itself.
            Err(StoreError::TransactionLost { .. })
                if let Ok(_held) = self.transaction.try_lock() =>
            {
                store.roll_back().and_then(|()| read(&*store))
            }
            outcome => outcome,
        }
    }

    /// Takes the right to write a durable store. See the field for the value.
    pub(crate) fn transaction(&self) -> MutexGuard<'_, bool> {
        lock(&self.transaction)
    }

    /// Fills the stand-in of `key`, if it has one, so that the store's page can change.
    pub(crate) fn vacate(&self, key: ChunkKey) -> Result<(), StoreError> {
        let place = {
            let Shares { others, stand_ins, .. } = &mut *lock(&self.shares);
            let Some(&place) = stand_ins.get(&key) else { return Ok(()) };
            // This share keeps the place from being reused while it is filled.
            *others.entry(place).or_default() += 1;
            place
        };
        let mut bytes = Vec::new();
        let filled = match self.read(key, Place::STORE, &mut bytes) {
            // A damaged page must not keep its chunk from being replaced.
            Err(StoreError::DamagedPage { .. }) => Ok(_ = lock(&self.shares).lost.insert(place)),
            page => page.and_then(|page| self.file.write_at(place, page)),
        };
        if filled.is_ok() {
            lock(&self.shares).stand_ins.remove(&key);
        }
        self.release([(key, place)]);
        filled
    }
}

/// One share of a page on a shelf, which any thread can load, and which is given up on drop.
pub(crate) struct Shelved {
    pub(crate) shelf: Arc<Shelf>,
    pub(crate) key: ChunkKey,
    pub(crate) record: Record,
}

impl Shelved {
    /// Takes one more share of the page that `record` names.
    pub(crate) fn share(shelf: &Arc<Shelf>, key: ChunkKey, mut record: Record) -> Self {
        shelf.share_all([(key, &mut record)].into_iter());
        Self { shelf: shelf.clone(), key, record }
    }

    /// Writes a page to the spill file.
    pub(crate) fn write<S: Schema>(
        shelf: &Arc<Shelf>,
        key: ChunkKey,
        content: &Content<S>,
        bytes: &mut Vec<u8>,
    ) -> Result<Self, StoreError> {
        let place = shelf.file.write(content.page.encode(bytes))?;
        Ok(Self { shelf: shelf.clone(), key, record: content.record(place) })
    }

    pub(crate) fn read<S: Schema>(
        &self,
        shape: &impl Shape,
        bytes: &mut Vec<u8>,
    ) -> Result<Content<S>, StoreError> {
        let page = self.shelf.read(self.key, self.record.place, bytes)?;
        let mut content = Content::unwritten(SharedPage::blank());
        content.decode(self.key, &self.record, shape, page).map(|()| content)
    }

    /// Hands the share over to whoever takes the record.
    pub(crate) fn into_record(mut self) -> Record {
        std::mem::replace(&mut self.record, Record::unwritten())
    }
}

impl Clone for Shelved {
    fn clone(&self) -> Self {
        Self::share(&self.shelf, self.key, self.record)
    }
}

impl Drop for Shelved {
    fn drop(&mut self) {
        if self.record.place.is_spilled() {
            self.shelf.release([(self.key, self.record.place)]);
        }
    }
}
