use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use hex_core::ChunkKey;
use hex_store::{BackingStore, ChunkSummary, StoreError, WorldIdentity, WorldState};

/// A durable store in memory. Cloning it stands for opening the same file again.
#[derive(Clone, Default)]
pub struct MemoryStore {
    committed: Arc<Mutex<Contents>>,
    /// The last commit, with every write since.
    pending: Arc<Mutex<Contents>>,
}

#[derive(Clone, Default)]
struct Contents {
    identity: Option<WorldIdentity>,
    state: WorldState,
    pages: BTreeMap<ChunkKey, Vec<u8>>,
    summaries: BTreeMap<ChunkKey, ChunkSummary>,
    blobs: BTreeMap<String, Vec<u8>>,
}

impl MemoryStore {
    fn pending(&self) -> MutexGuard<'_, Contents> {
        self.pending.lock().unwrap()
    }
}

impl BackingStore for MemoryStore {
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError> {
        bytes.copy_from_slice(&self.pending().pages[&key]);
        Ok(())
    }

    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
        self.pending().pages.insert(key, bytes.to_vec());
        Ok(())
    }

    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError> {
        self.pending().pages.remove(&key);
        self.pending().summaries.remove(&key);
        Ok(())
    }

    fn is_durable(&self) -> bool {
        true
    }

    fn open(
        &self,
        identity: &WorldIdentity,
        each: &mut dyn FnMut(ChunkKey, ChunkSummary),
    ) -> Result<WorldState, StoreError> {
        let mut committed = self.committed.lock().unwrap();
        committed.identity.get_or_insert_with(|| identity.clone()).check(identity)?;
        committed.summaries.iter().for_each(|(&key, &summary)| each(key, summary));
        *self.pending() = Contents { identity: Some(identity.clone()), ..committed.clone() };
        Ok(committed.state)
    }

    fn commit(
        &self,
        state: &WorldState,
        changed: &mut dyn Iterator<Item = (ChunkKey, ChunkSummary)>,
    ) -> Result<(), StoreError> {
        self.pending().state = *state;
        self.pending().summaries.extend(changed);
        let contents = self.pending().clone();
        *self.committed.lock().unwrap() = contents;
        Ok(())
    }

    fn roll_back(&self) -> Result<(), StoreError> {
        let contents = self.committed.lock().unwrap().clone();
        *self.pending() = contents;
        Ok(())
    }

    fn read_blob(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.pending().blobs.get(name).cloned())
    }

    fn write_blob(&self, name: &str, bytes: Option<&[u8]>) -> Result<(), StoreError> {
        match bytes {
            Some(bytes) => self.pending().blobs.insert(name.to_owned(), bytes.to_vec()),
            None => self.pending().blobs.remove(name),
        };
        Ok(())
    }

    fn blob_names(&self) -> Result<Vec<String>, StoreError> {
        Ok(self.pending().blobs.keys().cloned().collect())
    }
}
