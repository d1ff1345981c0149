//! A store in memory that can be durable, and can be made to fail at a chosen call.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use hex_world::prelude::*;
use hex_world::{BackingStore, ChunkSummary, WorldIdentity, WorldState};

#[derive(Clone, Default)]
struct Contents {
    pages: BTreeMap<ChunkKey, Arc<[u8]>>,
    summaries: BTreeMap<ChunkKey, [u8; ChunkSummary::BYTE_SIZE]>,
    blobs: BTreeMap<String, Vec<u8>>,
    state: WorldState,
}

#[derive(Default)]
struct Inner {
    committed: Contents,
    open: Contents,
    /// The calls that still succeed before one fails.
    fuse: Option<usize>,
    writes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Temporary,
    Durable,
    DurableWithSnapshots,
}

/// Clones are the same store.
#[derive(Clone)]
pub(crate) struct Memory(Arc<Mutex<Inner>>, pub(crate) Kind);

impl Memory {
    pub(crate) fn new(kind: Kind) -> Self {
        Self(Arc::default(), kind)
    }

    /// Another store that has this one's last commit.
    pub(crate) fn last_commit(&self) -> Self {
        let committed = self.0.lock().unwrap().committed.clone();
        let inner = Inner { open: committed.clone(), committed, ..Inner::default() };
        Self(Arc::new(inner.into()), self.1)
    }

    /// Sets how many calls succeed before one fails.
    pub(crate) fn fail_after(&self, calls: Option<usize>) {
        self.0.lock().unwrap().fuse = calls;
    }

    /// Stops the count towards a failure, and returns where it stood.
    pub(crate) fn take_fuse(&self) -> Option<usize> {
        self.0.lock().unwrap().fuse.take()
    }

    /// The pages written since the last call.
    pub(crate) fn take_writes(&self) -> usize {
        std::mem::take(&mut self.0.lock().unwrap().writes)
    }

    /// Whether a world, a fork or a checkpoint still holds the store.
    pub(crate) fn is_open(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    fn call(&self) -> Result<MutexGuard<'_, Inner>, StoreError> {
        let mut inner = self.0.lock().unwrap();
        let fails = inner.fuse == Some(0);
        inner.fuse = inner.fuse.and_then(|calls| calls.checked_sub(1));
        if fails { Err(StoreError::backend("the store failed")) } else { Ok(inner) }
    }
}

impl BackingStore for Memory {
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError> {
        bytes.copy_from_slice(&self.call()?.open.pages[&key]);
        Ok(())
    }

    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
        // A write that fails may leave its page in any state.
        self.0.lock().unwrap().open.pages.insert(key, vec![0xEE; bytes.len()].into());
        let mut inner = self.call()?;
        inner.open.pages.insert(key, bytes.into());
        inner.writes += 1;
        Ok(())
    }

    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError> {
        let open = &mut self.call()?.open;
        open.pages.remove(&key);
        open.summaries.remove(&key);
        Ok(())
    }

    fn is_durable(&self) -> bool {
        self.1 != Kind::Temporary
    }

    fn open(
        &self,
        _: &WorldIdentity,
        each: &mut dyn FnMut(ChunkKey, ChunkSummary),
    ) -> Result<WorldState, StoreError> {
        let committed = &self.call()?.committed;
        assert!(committed.pages.keys().eq(committed.summaries.keys()));
        for (&key, bytes) in &committed.summaries {
            each(key, ChunkSummary::from_bytes(bytes).unwrap());
        }
        Ok(committed.state)
    }

    fn commit(
        &self,
        state: &WorldState,
        changed: &mut dyn Iterator<Item = (ChunkKey, ChunkSummary)>,
    ) -> Result<(), StoreError> {
        let inner = &mut *self.call()?;
        inner.open.summaries.extend(changed.map(|(key, summary)| (key, summary.to_bytes())));
        inner.open.state = *state;
        inner.committed = inner.open.clone();
        Ok(())
    }

    fn roll_back(&self) -> Result<(), StoreError> {
        let inner = &mut *self.call()?;
        inner.open = inner.committed.clone();
        Ok(())
    }

    fn read_blob(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.call()?.open.blobs.get(name).cloned())
    }

    fn write_blob(&self, name: &str, bytes: Option<&[u8]>) -> Result<(), StoreError> {
        let blobs = &mut self.call()?.open.blobs;
        blobs.remove(name);
        blobs.extend(bytes.map(|bytes| (name.to_owned(), bytes.to_vec())));
        Ok(())
    }

    fn blob_names(&self) -> Result<Vec<String>, StoreError> {
        Ok(self.call()?.open.blobs.keys().cloned().collect())
    }

    fn snapshot(&self) -> Option<Arc<dyn BackingStore>> {
        (self.1 == Kind::DurableWithSnapshots).then(|| Arc::new(self.last_commit()) as _)
    }
}
