//! Committing a world to its durable store, and keeping track of what the store lacks.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use hex_core::{ChunkKey, Schema};

use crate::blobs::Blobs;
use crate::commit::{Commit, Progress, Writer, page_source};
use crate::directory::ChunkId;
use crate::id_set::IdSet;
use crate::parallel::lock;
use crate::record::{Place, Record};
use crate::{BackingStore, ChunkSummary, CommitJob, HexWorld, Residency, StoreError, WorldState};

/// How many chunks are sorted together, which bounds the memory that a commit takes.
const SORTED_RUN: usize = 1 << 16;

/// A world's tie to its durable store.
pub(super) struct Durable {
    pub(super) unsaved: Unsaved,
    /// The progress of the last [`CommitJob`], and the changes that it was given. If it does not
    /// commit them, they go back into `unsaved`.
    job: Option<(Arc<Mutex<Progress>>, Taken)>,
    pub(super) writer: Arc<Writer>,
}

/// What differs from the last commit.
#[derive(Default)]
pub(super) struct Unsaved {
    pages: IdSet<ChunkId>,
    /// The chunks whose summary differs: all of `pages`, and those that only have a new due step.
    summaries: IdSet<ChunkId>,
    removed: BTreeSet<ChunkKey>,
}

/// The changes that a job was given. Unlike [`Unsaved`] it lists keys, as ids can be reused while
/// the job runs.
struct Taken {
    pages: Vec<ChunkKey>,
    summaries: Vec<ChunkKey>,
    removed: Vec<ChunkKey>,
}

impl Durable {
    pub(super) fn new(writer: Writer) -> Self {
        Self { unsaved: Unsaved::default(), job: None, writer: Arc::new(writer) }
    }

    #[inline]
    pub(super) fn note_page(&mut self, id: ChunkId) {
        self.unsaved.pages.insert(id);
        self.note_summary(id);
    }

    #[inline]
    pub(super) fn note_summary(&mut self, id: ChunkId) {
        self.unsaved.summaries.insert(id);
    }

    pub(super) fn note_created(&mut self, key: ChunkKey) {
        self.unsaved.removed.remove(&key);
    }

    pub(super) fn note_removed(&mut self, id: ChunkId, key: ChunkKey) {
        self.unsaved.pages.remove(id);
        self.unsaved.summaries.remove(id);
        self.unsaved.removed.insert(key);
    }
}

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Whether the world has a store that outlives it, so that it can [`commit`](Self::commit).
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// assert!(!world_empty().is_durable());
    /// assert!(AlwaysResidentWorld::<_, Cell>::with_store(Unbounded, store)?.is_durable());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn is_durable(&self) -> bool {
        self.durable.is_some()
    }

    /// Makes everything since the last commit permanent, all or nothing. Only what changed is
    /// written. If a [`CommitJob`] is running, it waits for that first.
    ///
    /// A world that is dropped goes back to its last commit, so an early `?` cannot save half a turn.
    ///
    /// # Errors
    ///
    /// If the world has no durable store, or the store fails. The world keeps its changes, and can
    /// be used and committed again.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// # let open_game = || AlwaysResidentWorld::<_, Cell>::with_store(Unbounded, store.clone());
    /// let mut world = open_game()?; // With a durable store, such as a `Database`.
    /// world.set_cell((0, 0), Cell { color: 3, height: 0, age: 0 });
    /// world.commit()?;
    /// world.set_cell((0, 0), Cell { color: 4, height: 0, age: 0 });
    /// drop(world);
    /// assert_eq!(open_game()?.get_cell((0, 0)).color, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias("save", "flush"))]
    pub fn commit(&mut self) -> Result<(), StoreError> {
        self.prepare_commit()?;
        self.write_unsaved()?;
        self.take_unsaved().pages.iter().for_each(|id| self.note_stored(id));
        Ok(())
    }

    fn write_unsaved(&self) -> Result<(), StoreError> {
        let Durable { unsaved, writer, .. } =
            self.durable.as_ref().ok_or(StoreError::NotDurable)?;
        let commit = Commit {
            removed: &mut unsaved.removed.iter().copied(),
            pages: &mut self.in_key_order(unsaved.pages.iter()).map(|id| self.directory.key(id)),
            page: &|key, bytes| self.encode_stored(key, bytes),
            summaries: &mut self.in_key_order(unsaved.summaries.iter()).map(|id| self.summary(id)),
            state: self.state(),
        };
        writer.commit(commit, &self.blobs)
    }

    /// Starts a commit of the world exactly as it is now, for another thread to
    /// [`run`](CommitJob::run) while play goes on. It does no I/O and copies no page.
    ///
    /// There is one commit at a time. This waits for an earlier job that is running, and takes over
    /// the changes of one that has not started.
    ///
    /// # Errors
    ///
    /// If the world has no durable store.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// # let mut world = AlwaysResidentWorld::<_, Cell>::with_store(Unbounded, store)?;
    /// world.set_cell((0, 0), Cell { color: 3, height: 0, age: 0 });
    /// let job = world.begin_commit()?;
    /// let saver = std::thread::spawn(|| job.run());
    /// world.set_cell((0, 0), Cell { color: 4, height: 0, age: 0 }); // Not in that commit.
    /// saver.join().unwrap()?;
    /// world.roll_back()?;
    /// assert_eq!(world.get_cell((0, 0)).color, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias("autosave", "background"))]
    pub fn begin_commit(&mut self) -> Result<CommitJob, StoreError> {
        let writer = self.prepare_commit()?;
        self.begin_epoch();
        let unsaved = self.take_unsaved();
        let mut pages: Vec<_> = unsaved
            .pages
            .iter()
            .map(|id| (self.directory.key(id), self.shared_cells(id)))
            .collect();
        pages.sort_by_cached_key(|&(key, _)| key);
        let job = CommitJob {
            keys: pages.iter().map(|&(key, _)| key).collect(),
            page: page_source(pages),
            removed: unsaved.removed.into_iter().collect(),
            summaries: self
                .in_key_order(unsaved.summaries.iter())
                .map(|id| self.summary(id))
                .collect(),
            blobs: self.blobs.clone(),
            state: self.state(),
            progress: Arc::new(Mutex::new(Progress::Pending)),
            writer,
        };
        let taken = Taken {
            pages: job.keys.clone(),
            summaries: job.summaries.iter().map(|&(key, _)| key).collect(),
            removed: job.removed.clone(),
        };
        if let Some(durable) = &mut self.durable {
            durable.job = Some((job.progress.clone(), taken));
        }
        Ok(job)
    }

    /// Commits, then lets go of the store.
    ///
    /// # Errors
    ///
    /// As [`commit`](Self::commit). The world is gone then too, so to be able to try again, commit
    /// first.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// # let open_game = || AlwaysResidentWorld::<_, Cell>::with_store(Unbounded, store.clone());
    /// let mut world = open_game()?;
    /// world.set_tick(7);
    /// world.close()?;
    /// assert_eq!(open_game()?.tick(), 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn close(mut self) -> Result<(), StoreError> {
        self.commit()
    }

    /// Commits a whole copy of the world as it is now to another durable store, in place of the
    /// chunks that it held. The world's blobs are added to the store's. The world's own store is
    /// not committed, and stays its store.
    ///
    /// # Errors
    ///
    /// If either store fails, or `store` holds a world of another shape, schema or generator. It
    /// then keeps its last commit.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_store::*;
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// let mut world = world_empty(); // It needs no store of its own.
    /// world.set_blob("cities", b"Ur")?;
    /// world.save_to(&store)?;
    /// assert_eq!(store.blob_names()?, ["cities"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "save_as")]
    pub fn save_to(&mut self, store: &dyn BackingStore) -> Result<(), StoreError> {
        if !store.is_durable() {
            return Err(StoreError::NotDurable);
        }
        self.publish_all();
        self.copy_into(store, &self.blobs).inspect_err(|_| {
            // The first error is the one to report, and without a commit nothing is kept anyway.
            let _ = store.roll_back();
        })
    }

    fn copy_into(&self, store: &dyn BackingStore, blobs: &Blobs) -> Result<(), StoreError> {
        let mut gone = Vec::new();
        store.open(&self.identity(), &mut |key, _| {
            gone.extend((!self.has_chunk(key)).then_some(key))
        })?;
        blobs
            .iter()
            .try_for_each(|(name, blob)| store.write_blob(name, Some(&blob.read(name)?)))?;
        // A page that is damaged, or is not of this schema, must not be copied as a sound one.
        let checked = |key, bytes: &mut Vec<u8>| {
            let chunk = self.read_chunk(key).map_err(Into::into)?.expect("the chunk exists");
            Ok(_ = chunk.stored_page().encode(bytes))
        };
        let commit = Commit {
            removed: &mut gone.into_iter(),
            pages: &mut self.chunk_keys().into_iter(),
            page: &checked,
            summaries: &mut self.in_key_order(self.directory.existing()).map(|id| self.summary(id)),
            state: self.state(),
        };
        commit.write(store, |_| Ok(()))
    }

    /// Prepares for a commit or a roll-back. It waits for the last job, or withdraws it if it has
    /// not started, and publishes every written chunk so that the summaries are up to date.
    pub(super) fn prepare_commit(&mut self) -> Result<Arc<Writer>, StoreError> {
        let durable = self.durable.as_mut().ok_or(StoreError::NotDurable)?;
        let writer = durable.writer.clone();
        if let Some((progress, taken)) = durable.job.take() {
            let progress = std::mem::replace(&mut *lock(&progress), Progress::Withdrawn);
            self.take_back(taken, progress == Progress::Committed);
        }
        self.publish_all();
        Ok(writer)
    }

    /// Accounts for a job that has ended. If it committed, the pages that have not changed since
    /// are now in the store. If not, all its changes are unsaved again.
    fn take_back(&mut self, taken: Taken, is_committed: bool) {
        let mut unsaved = self.take_unsaved();
        let ids = |world: &Self, keys: Vec<_>| -> Vec<_> {
            keys.into_iter().filter_map(|key| world.find_existing(key)).collect()
        };
        if is_committed {
            let unchanged =
                ids(self, taken.pages).into_iter().filter(|&id| !unsaved.pages.contains(id));
            unchanged.for_each(|id| self.note_stored(id));
        } else {
            ids(self, taken.pages).into_iter().for_each(|id| unsaved.pages.insert(id));
            ids(self, taken.summaries).into_iter().for_each(|id| unsaved.summaries.insert(id));
            unsaved.removed.extend(taken.removed.into_iter().filter(|&key| !self.has_chunk(key)));
        }
        if let Some(durable) = &mut self.durable {
            durable.unsaved = unsaved;
        }
    }

    /// Empties the list of unsaved changes, and starts an epoch so that later writes join it again.
    pub(super) fn take_unsaved(&mut self) -> Unsaved {
        self.begin_epoch();
        self.durable.as_mut().map(|it| std::mem::take(&mut it.unsaved)).unwrap_or_default()
    }

    /// Notes that the store has a chunk's page, which frees its place in the spill file.
    fn note_stored(&mut self, id: ChunkId) {
        if R::EVICTS {
            self.directory.set_record(id, self.summary(id).1.record);
        }
    }

    /// Puts the page of a chunk that exists in `bytes`, as it is stored.
    fn encode_stored(&self, key: ChunkKey, bytes: &mut Vec<u8>) -> Result<(), StoreError> {
        if let Some((_, slot)) = self.find(key) {
            return Ok(_ = slot.page.encode(bytes));
        }
        let id = self.find_existing(key).expect("the chunk exists");
        self.shelf().read(key, self.directory.record(id).place, bytes).map(drop)
    }

    /// Sorts chunks by key, [`SORTED_RUN`] at a time, so that a store does not jump about in its
    /// file.
    fn in_key_order(
        &self,
        mut ids: impl Iterator<Item = ChunkId>,
    ) -> impl Iterator<Item = ChunkId> {
        let runs = std::iter::repeat_with(move || {
            let mut run: Vec<_> = ids.by_ref().take(SORTED_RUN).collect();
            run.sort_unstable_by_key(|&id| self.directory.key(id));
            run
        });
        runs.take_while(|run| !run.is_empty()).flatten()
    }

    fn state(&self) -> WorldState {
        WorldState { tick: self.tick(), decay_steps: self.now(), decay_rule: self.ageing.rule }
    }

    /// The summary of a chunk that exists.
    fn summary(&self, id: ChunkId) -> (ChunkKey, ChunkSummary) {
        let record = match self.directory.page(id) {
            Some(page) => self.resident.frame(page).record(Place::STORE),
            None => Record { place: Place::STORE, ..*self.directory.record(id) },
        };
        (self.directory.key(id), ChunkSummary { record, due: self.ageing.schedule.get(id) })
    }
}
