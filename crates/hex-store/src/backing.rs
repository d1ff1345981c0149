//! Where pages go when they leave memory.

use std::path::PathBuf;
use std::sync::Arc;

use hex_core::ChunkKey;

use crate::{ChunkSummary, StoreError, WorldIdentity};

/// Holds the pages of a sparse world that are not in memory.
///
/// The first three methods make a store that lasts as long as its world, which is given each page
/// that is evicted. A *durable* store implements the rest as well, and is written only as its world
/// commits. It treats everything since the last [`commit`](Self::commit) as one transaction, which
/// it abandons if dropped.
///
/// A store serves one world at a time, but from any thread. A read that overlaps a write of the
/// same page may return anything, and is discarded.
///
/// Any method may fail. A failed write may leave that one page in any state, as the world still
/// has it and will write it again. A failed removal or commit must change nothing. A store that
/// has lost more than that answers [`StoreError::TransactionLost`] until it is rolled back.
pub trait BackingStore: Send + Sync + 'static {
    /// Fills `bytes` with what was last written for `key`. Only written pages are asked for.
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError>;

    /// Keeps `bytes` as the page of `key`. All pages of a world have the same size.
    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError>;

    /// Forgets the page and the summary of `key`, if it has them.
    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError>;

    /// Whether the store outlives its world, and implements the methods below.
    fn is_durable(&self) -> bool {
        false
    }

    /// Lists the last commit's chunks to `each`, in any order, and returns its state. A new store
    /// adopts `identity`; any other refuses one that fails [`WorldIdentity::check`].
    fn open(
        &self,
        identity: &WorldIdentity,
        each: &mut dyn FnMut(ChunkKey, ChunkSummary),
    ) -> Result<WorldState, StoreError> {
        let _ = (identity, each);
        Ok(WorldState::default())
    }

    /// Records `state` and the summaries that `changed`, and makes them and every write since the
    /// last commit permanent, all or nothing.
    fn commit(
        &self,
        state: &WorldState,
        changed: &mut dyn Iterator<Item = (ChunkKey, ChunkSummary)>,
    ) -> Result<(), StoreError> {
        let _ = (state, changed);
        Err(StoreError::NotDurable)
    }

    /// Forgets every write since the last commit.
    fn roll_back(&self) -> Result<(), StoreError> {
        Err(StoreError::NotDurable)
    }

    /// The blob of this name, if there is one.
    fn read_blob(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let _ = name;
        Err(StoreError::NotDurable)
    }

    /// Keeps `bytes` under `name`, or with `None` forgets the blob.
    fn write_blob(&self, name: &str, bytes: Option<&[u8]>) -> Result<(), StoreError> {
        let _ = (name, bytes);
        Err(StoreError::NotDurable)
    }

    /// The names of all blobs, ascending.
    fn blob_names(&self) -> Result<Vec<String>, StoreError> {
        Ok(Vec::new())
    }

    /// A good folder for the changed pages that wait for the next commit, unless the world names
    /// one. Without either, they go to the system's folder for temporary files.
    fn spill_folder(&self) -> Option<PathBuf> {
        None
    }

    /// A store that goes on reading the last commit after this one is dropped, whatever is
    /// committed later. Forks and checkpoints that outlive their world read from it. Without one,
    /// the pages that they need are copied to a temporary file as the world is dropped.
    fn snapshot(&self) -> Option<Arc<dyn BackingStore>> {
        None
    }
}

/// What a commit records about the world as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WorldState {
    /// The tick.
    pub tick: u64,
    /// The count of decay steps, which stored ages lag behind.
    pub decay_steps: u64,
    /// Names the decay arguments that the summaries' due steps hold for. `None` wakes every chunk
    /// on the next step.
    pub decay_rule: Option<u128>,
}
