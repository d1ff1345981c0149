//! A durable store in memory that fails where it is told to.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use hex_core::ChunkKey;
use hex_store::{BackingStore, ChunkSummary, StoreError, WorldIdentity, WorldState};

/// Clones share one store, so a test keeps a handle on the one that it gives to a world.
#[derive(Clone, Default)]
pub(crate) struct Faulty(Arc<Mutex<Inner>>);

#[derive(Default)]
pub(crate) struct Inner {
    committed: Data,
    open: Data,
    /// The operations so far.
    pub(crate) operations: usize,
    /// The number of the one operation that fails, from 1.
    pub(crate) fail_at: usize,
    /// Whether that failure ends the transaction.
    pub(crate) fatal: bool,
    lost: bool,
    pub(crate) page_reads: usize,
    pub(crate) page_writes: usize,
    pub(crate) summary_writes: usize,
}

#[derive(Clone, Default)]
struct Data {
    state: WorldState,
    pages: BTreeMap<ChunkKey, Arc<[u8]>>,
    summaries: BTreeMap<ChunkKey, ChunkSummary>,
    blobs: BTreeMap<String, Vec<u8>>,
}

impl Faulty {
    pub(crate) fn inner(&self) -> MutexGuard<'_, Inner> {
        self.0.lock().unwrap()
    }

    pub(crate) fn has_failed(&self) -> bool {
        let inner = self.inner();
        (1..=inner.operations).contains(&inner.fail_at)
    }

    /// Makes the `nth` operation from now fail.
    pub(crate) fn fail_in(&self, nth: usize) {
        let mut inner = self.inner();
        inner.fail_at = inner.operations + nth;
    }

    /// What a crash at this moment would leave.
    pub(crate) fn survivor(&self) -> Self {
        let committed = self.inner().committed.clone();
        Self(Arc::new(Mutex::new(Inner { open: committed.clone(), committed, ..Inner::default() })))
    }

    fn operate(&self) -> Result<MutexGuard<'_, Inner>, StoreError> {
        let mut inner = self.inner();
        inner.operations += 1;
        let fails = inner.operations == inner.fail_at;
        inner.lost |= fails && inner.fatal;
        if inner.lost {
            Err(StoreError::TransactionLost { cause: "injected".into() })
        } else if fails {
            Err(StoreError::backend("injected"))
        } else {
            Ok(inner)
        }
    }
}

impl BackingStore for Faulty {
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError> {
        bytes.fill(0xEE);
        let mut inner = self.operate()?;
        inner.page_reads += 1;
        bytes.copy_from_slice(&inner.open.pages[&key]);
        Ok(())
    }

    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
        // A failed write may leave its page in any state.
        self.inner().open.pages.insert(key, vec![0xEE; bytes.len()].into());
        let mut inner = self.operate()?;
        inner.page_writes += 1;
        inner.open.pages.insert(key, bytes.into());
        Ok(())
    }

    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError> {
        let open = &mut self.operate()?.open;
        open.pages.remove(&key);
        open.summaries.remove(&key);
        Ok(())
    }

    fn is_durable(&self) -> bool {
        true
    }

    fn open(
        &self,
        _: &WorldIdentity,
        each: &mut dyn FnMut(ChunkKey, ChunkSummary),
    ) -> Result<WorldState, StoreError> {
        let committed = &self.operate()?.committed;
        committed.summaries.iter().for_each(|(&key, &summary)| each(key, summary));
        Ok(committed.state)
    }

    fn commit(
        &self,
        state: &WorldState,
        changed: &mut dyn Iterator<Item = (ChunkKey, ChunkSummary)>,
    ) -> Result<(), StoreError> {
        let Inner { committed, open, summary_writes, .. } = &mut *self.operate()?;
        open.summaries.extend(changed.inspect(|_| *summary_writes += 1));
        open.state = *state;
        assert!(open.pages.keys().eq(open.summaries.keys()), "every page has a summary");
        *committed = open.clone();
        Ok(())
    }

    fn roll_back(&self) -> Result<(), StoreError> {
        self.inner().lost = false;
        let mut inner = self.operate()?;
        inner.open = inner.committed.clone();
        Ok(())
    }

    fn read_blob(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.operate()?.open.blobs.get(name).cloned())
    }

    fn write_blob(&self, name: &str, bytes: Option<&[u8]>) -> Result<(), StoreError> {
        let blobs = &mut self.operate()?.open.blobs;
        blobs.remove(name);
        blobs.extend(bytes.map(|bytes| (name.to_owned(), bytes.to_vec())));
        Ok(())
    }

    fn blob_names(&self) -> Result<Vec<String>, StoreError> {
        Ok(self.operate()?.open.blobs.keys().cloned().collect())
    }
}
