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
///
/// # Examples
///
/// ```
/// # use {hex_core::*, hex_store::*};
/// # use std::{collections::BTreeMap, sync::Mutex};
/// #[derive(Default)]
/// struct Pages(Mutex<BTreeMap<ChunkKey, Vec<u8>>>);
///
/// impl BackingStore for Pages {
///     fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError> {
///         Ok(bytes.copy_from_slice(&self.0.lock().unwrap()[&key]))
///     }
///     fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
///         Ok(_ = self.0.lock().unwrap().insert(key, bytes.to_vec()))
///     }
///     fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError> {
///         Ok(_ = self.0.lock().unwrap().remove(&key))
///     }
/// }
///
/// let config = ResidencyConfig::with_budget(Cell::PAGE_BYTE_SIZE).store(Pages::default());
/// let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
/// world.set_cells([(0, 0), (100, 0)].map(|at| (at, Cell { color: 3, height: 0, age: 0 })))?;
/// assert_eq!(world.fetch_cell((0, 0))?.color, 3); // Read back from the store.
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`is_durable`](Self::is_durable) has an example of a durable store.
pub trait BackingStore: Send + Sync + 'static {
    /// Fills `bytes` with what was last written for `key`. Only written pages are asked for.
    ///
    /// # Errors
    ///
    /// If the page cannot be read. Answer [`StoreError::DamagedPage`] if it is missing or garbled.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// # let mut world = world_empty();
    /// world.set_cell((0, 1), Cell { color: 3, height: 0, age: 0 });
    /// world.save_to(&store)?;
    /// let mut bytes = [0; Cell::PAGE_BYTE_SIZE];
    /// store.read_page(ChunkKey::new(0, 0), &mut bytes)?;
    /// assert_eq!(bytes[..3], [0, 3, 0]); // The page starts with the colour of each slot.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError>;

    /// Keeps `bytes` as the page of `key`. All pages of a world have the same size.
    ///
    /// # Errors
    ///
    /// If the page cannot be written. The world keeps it in memory.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// let (key, mut bytes) = (ChunkKey::new(0, 0), [0; 4096]);
    /// store.write_page(key, &[1; 4096])?;
    /// store.write_page(key, &[2; 4096])?;
    /// store.read_page(key, &mut bytes)?; // A read sees the last write, even before a commit.
    /// assert_eq!(bytes, [2; 4096]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError>;

    /// Forgets the page and the summary of `key`, if it has them.
    ///
    /// # Errors
    ///
    /// If the store fails. It must then still have the page.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// // A world also removes chunks that it never had to write, so this is no error.
    /// assert!(store.remove_page(ChunkKey::new(7, 7)).is_ok());
    /// ```
    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError>;

    /// Whether the store outlives its world, and implements the methods below.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    #[doc = include_str!("../doctests/memory_store.rs")]
    /// let (mut world, store) = (world_empty(), MemoryStore::default());
    /// world.set_cell((0, 0), Cell { color: 3, height: 0, age: 0 });
    /// world.save_to(&store)?;
    /// assert_eq!(AlwaysResidentWorld::<_, Cell>::load_from(Unbounded, &store)?.cell_count(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn is_durable(&self) -> bool {
        false
    }

    /// Lists the last commit's chunks to `each`, in any order, and returns its state. A new store
    /// adopts `identity`; any other refuses one that fails [`WorldIdentity::check`].
    ///
    /// # Errors
    ///
    /// If the store cannot be read, or with the error of [`WorldIdentity::check`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// # let mut world = world_empty();
    /// world.set_cell((40, 0), Cell { color: 1, height: 0, age: 0 });
    /// world.save_to(&store)?;
    /// let mut keys = Vec::new();
    /// store.open(&world.identity(), &mut |key, _summary| keys.push(key))?;
    /// assert_eq!(keys, [ChunkKey::new(1, 0)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// # Errors
    ///
    /// If the store fails, which must leave the last commit whole. By default,
    /// [`StoreError::NotDurable`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// store.commit(&WorldState { tick: 7, ..WorldState::default() }, &mut std::iter::empty())?;
    /// assert_eq!(AlwaysResidentWorld::<_, Cell>::load_from(Unbounded, &store)?.tick(), 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn commit(
        &self,
        state: &WorldState,
        changed: &mut dyn Iterator<Item = (ChunkKey, ChunkSummary)>,
    ) -> Result<(), StoreError> {
        let _ = (state, changed);
        Err(StoreError::NotDurable)
    }

    /// Forgets every write since the last commit.
    ///
    /// # Errors
    ///
    /// If the store fails. By default, [`StoreError::NotDurable`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_store::*;
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// store.write_blob("half a turn", Some(b"..."))?;
    /// store.roll_back()?;
    /// assert!(store.blob_names()?.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn roll_back(&self) -> Result<(), StoreError> {
        Err(StoreError::NotDurable)
    }

    /// The blob of this name, if there is one.
    ///
    /// # Errors
    ///
    /// If the blob cannot be read. By default, [`StoreError::NotDurable`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_store::*;
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// # let mut world = world_empty();
    /// world.set_blob("gold", &[25])?;
    /// world.save_to(&store)?;
    /// assert_eq!((store.read_blob("gold")?, store.read_blob("silver")?), (Some(vec![25]), None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn read_blob(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let _ = name;
        Err(StoreError::NotDurable)
    }

    /// Keeps `bytes` under `name`, or with `None` forgets the blob.
    ///
    /// # Errors
    ///
    /// If the blob cannot be written. By default, [`StoreError::NotDurable`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_store::*;
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// store.write_blob("quest", Some(b"find the ford"))?;
    /// store.write_blob("quest", None)?;
    /// assert_eq!(store.read_blob("quest")?, None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn write_blob(&self, name: &str, bytes: Option<&[u8]>) -> Result<(), StoreError> {
        let _ = (name, bytes);
        Err(StoreError::NotDurable)
    }

    /// The names of all blobs, ascending.
    ///
    /// # Errors
    ///
    /// If the store cannot be read.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_store::*;
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// store.write_blob("units", Some(b"3 archers"))?;
    /// store.write_blob("cities", Some(b""))?; // An empty blob is still a blob.
    /// assert_eq!(store.blob_names()?, ["cities", "units"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
///
/// # Examples
///
/// ```
/// # use hex_store::*;
/// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
/// # let store = doc::MemoryStore::default();
/// # let mut world = world_empty();
/// world.set_tick(7);
/// world.save_to(&store)?;
/// let state: WorldState = store.open(&world.identity(), &mut |_key, _summary| {})?;
/// assert_eq!((state.tick, state.decay_steps), (7, 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
