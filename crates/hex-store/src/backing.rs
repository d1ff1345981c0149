//! Where pages go when they leave memory.

use hex_core::{CHUNK_CELLS, ChunkKey};

use crate::StoreError;
use crate::edges::Edges;

/// Holds the pages of a sparse world that are not in memory.
///
/// The first three methods make a store that lasts as long as its world. A *durable* store
/// implements the rest as well. It treats everything since the last [`commit`](Self::commit) as
/// one transaction, which it abandons if dropped.
///
/// A store serves one world at a time. Loading threads may read while that world writes; a read
/// that overlaps a write of the same page may return anything, and is discarded.
///
/// Any method may fail. A failed write may leave that one page in any state, as the world still
/// has it and will write it again. A failed removal or commit must change nothing. A store that
/// has lost more than that answers [`StoreError::TransactionLost`] from then on.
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
}

/// What a stored world must be opened with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorldIdentity {
    /// From [`Shape::identity`](hex_core::Shape::identity).
    pub shape: String,
    /// From [`Schema::identity`](hex_core::Schema::identity).
    pub schema: String,
    /// From [`Generator::identity`](crate::Generator::identity), if there is a generator.
    pub generator: Option<String>,
}

impl WorldIdentity {
    /// Passes if a world stored with this identity may be opened with `given`.
    ///
    /// # Errors
    ///
    /// [`StoreError::Mismatch`], naming the first part that differs.
    pub fn check(&self, given: &Self) -> Result<(), StoreError> {
        let parts = [
            ("shape", Some(&self.shape), Some(&given.shape)),
            ("schema", Some(&self.schema), Some(&given.schema)),
            ("generator", self.generator.as_ref(), given.generator.as_ref()),
        ];
        let text = |part: Option<&String>| part.map_or("none", String::as_str).to_owned();
        match parts.into_iter().find(|(_, stored, given)| stored != given) {
            Some((part, stored, given)) => {
                Err(StoreError::Mismatch { part, stored: text(stored), given: text(given) })
            }
            None => Ok(()),
        }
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

/// What a world knows of a chunk without its page: its filled count, how far its ages lag, the
/// step at which it is due, and which of its border cells are filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkSummary {
    pub(crate) filled: u16,
    pub(crate) settled_at: u64,
    pub(crate) due: u64,
    pub(crate) edges: Edges,
}

impl ChunkSummary {
    /// The length of [`to_bytes`](Self::to_bytes).
    pub const BYTE_SIZE: usize = 42;

    /// The number of filled cells.
    pub fn cell_count(&self) -> u32 {
        self.filled.into()
    }

    /// What to add to the stored age of each filled cell once the world has taken `decay_steps`.
    pub fn lag(&self, decay_steps: u64) -> u16 {
        decay_steps.saturating_sub(self.settled_at).try_into().unwrap_or(u16::MAX)
    }

    /// The summary as bytes that every later release can read: little-endian, the filled count
    /// (u16), the decay step at which the page's ages were true (u64), the due step (u64), the
    /// first row, last row, first column and last column (u32 each), and the seam (u64).
    pub fn to_bytes(&self) -> [u8; Self::BYTE_SIZE] {
        let mut bytes = [0; Self::BYTE_SIZE];
        bytes[..2].copy_from_slice(&self.filled.to_le_bytes());
        bytes[2..10].copy_from_slice(&self.settled_at.to_le_bytes());
        bytes[10..18].copy_from_slice(&self.due.to_le_bytes());
        for (word, bytes) in self.edges.to_words().iter().zip(bytes[18..].chunks_exact_mut(4)) {
            bytes.copy_from_slice(&word.to_le_bytes());
        }
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, or gives `None` if it cannot be that.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (filled, rest) = bytes.split_first_chunk()?;
        let (settled_at, rest) = rest.split_first_chunk()?;
        let (due, rest) = rest.split_first_chunk()?;
        let (words, []) = rest.as_chunks() else { return None };
        let summary = Self {
            filled: u16::from_le_bytes(*filled),
            settled_at: u64::from_le_bytes(*settled_at),
            due: u64::from_le_bytes(*due),
            edges: Edges::from_words(<[_; 6]>::try_from(words).ok()?.map(u32::from_le_bytes)),
        };
        (usize::from(summary.filled) <= CHUNK_CELLS).then_some(summary)
    }
}
