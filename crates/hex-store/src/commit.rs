//! Writing a commit, on the world's thread or another, without spoiling what forks and checkpoints
//! still read from the store.

use std::fmt;
use std::sync::{Arc, Mutex};

use hex_core::{ChunkKey, Schema};

use crate::blobs::Blobs;
use crate::history::Cells;
use crate::parallel::lock;
use crate::shelf::Shelf;
use crate::{BackingStore, ChunkSummary, StoreError, WorldState};

/// The right to write a durable store, which a world shares with its commits that are under way.
/// When the last of them is dropped, so is the store.
pub(crate) struct Writer {
    pub(crate) store: Arc<dyn BackingStore>,
    pub(crate) shelf: Arc<Shelf>,
    /// The blobs of the last commit, against which the next one finds those that changed.
    pub(crate) blobs: Mutex<Blobs>,
    /// Whether blobs leave memory once they are committed.
    pub(crate) unloads_blobs: bool,
}

/// What differs from a store's last commit.
pub(crate) struct Commit<'c> {
    pub(crate) removed: &'c mut dyn Iterator<Item = ChunkKey>,
    pub(crate) pages: &'c mut dyn Iterator<Item = ChunkKey>,
    pub(crate) page: &'c PageSource<'c>,
    pub(crate) summaries: &'c mut dyn Iterator<Item = (ChunkKey, ChunkSummary)>,
    pub(crate) state: WorldState,
}

impl Commit<'_> {
    /// Writes the removals and the pages, and commits. `vacate` is called before a chunk's stored
    /// page changes, to copy it aside if a fork or a checkpoint still needs it.
    pub(crate) fn write(
        self,
        store: &dyn BackingStore,
        vacate: impl Fn(ChunkKey) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        for key in self.removed {
            vacate(key)?;
            store.remove_page(key)?;
        }
        let mut bytes = Vec::new();
        for key in self.pages {
            (self.page)(key, &mut bytes)?;
            vacate(key)?;
            store.write_page(key, &bytes)?;
        }
        store.commit(&self.state, self.summaries)
    }
}

impl Writer {
    /// Makes a commit, or else leaves the store with its last one.
    pub(crate) fn commit(&self, commit: Commit<'_>, blobs: &Blobs) -> Result<(), StoreError> {
        let (mut is_open, mut committed) = (self.shelf.transaction(), lock(&self.blobs));
        // A transaction is still open if the last commit panicked, or failed and could not roll
        // back.
        if std::mem::replace(&mut *is_open, true) {
            self.store.roll_back()?;
        }
        let written = (self.write_blobs(&committed, blobs))
            .and_then(|()| commit.write(&*self.store, |key| self.shelf.vacate(key)));
        *is_open = written.is_err() && self.store.roll_back().is_err();
        written?;
        *committed = blobs.clone();
        blobs.values().filter(|_| self.unloads_blobs).for_each(|blob| blob.unload(&self.shelf));
        Ok(())
    }

    /// Writes the blobs that differ between two commits. One that is about to be replaced is first
    /// read into memory, if a fork or a checkpoint may still want its old bytes.
    fn write_blobs(&self, old: &Blobs, new: &Blobs) -> Result<(), StoreError> {
        let has =
            |blobs: &Blobs, name, blob| blobs.get(name).is_some_and(|it| Arc::ptr_eq(it, blob));
        for (name, blob) in old.iter().filter(|&(name, blob)| !has(new, name, blob)) {
            if Arc::strong_count(old) > 1 || Arc::strong_count(blob) > 1 {
                blob.load(name)?;
            }
            if !new.contains_key(name) {
                self.store.write_blob(name, None)?;
            }
        }
        let mut changed = new.iter().filter(|&(name, blob)| !has(old, name, blob));
        changed.try_for_each(|(name, blob)| self.store.write_blob(name, Some(&blob.read(name)?)))
    }

    /// Prepares for the store to close while forks or checkpoints still need its pages or blobs.
    /// They get a snapshot of its last commit to read from, or copies if it offers none.
    fn hand_over(&self) -> Result<(), StoreError> {
        let (keys, blobs) = (self.shelf.stand_ins(), lock(&self.blobs));
        let is_shared =
            |blob: &Arc<_>| Arc::strong_count(&blobs) > 1 || Arc::strong_count(blob) > 1;
        let needed: Vec<_> =
            blobs.iter().filter(|(_, blob)| self.unloads_blobs && is_shared(blob)).collect();
        let snapshot =
            (!keys.is_empty() || !needed.is_empty()).then(|| self.store.snapshot()).flatten();
        if snapshot.is_none() {
            keys.into_iter().try_for_each(|key| self.shelf.vacate(key))?;
            needed.into_iter().try_for_each(|(name, blob)| blob.load(name))?;
        }
        self.shelf.set_store(snapshot);
        Ok(())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // If the hand-over fails, the shelf keeps the store itself open while anything needs it.
        if !std::thread::panicking() {
            let _ = self.hand_over();
        }
    }
}

/// Puts the bytes of a chunk's page in a buffer.
pub(crate) type PageSource<'c> =
    dyn Fn(ChunkKey, &mut Vec<u8>) -> Result<(), StoreError> + Send + Sync + 'c;

/// A [`PageSource`] for these pages, which must be in key order.
pub(crate) fn page_source<S: Schema>(pages: Vec<(ChunkKey, Cells<S>)>) -> Box<PageSource<'static>> {
    Box::new(move |key, bytes| match &pages[pages.partition_point(|(other, _)| *other < key)].1 {
        Cells::InMemory(content) => Ok(_ = content.page.encode(bytes)),
        Cells::Shelved(page) => page.shelf.read(key, page.record.place, bytes).map(drop),
    })
}

/// How a [`CommitJob`] has fared. Its lock is held while the job runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    Pending,
    Committed,
    /// The world has committed again or rolled back, so the job must not run.
    Withdrawn,
}

/// A commit of a world as it was at [`begin_commit`](crate::HexWorld::begin_commit), which any
/// thread can [`run`](Self::run) while the world goes on changing.
///
/// If it fails or is dropped, nothing is lost: its changes go into the world's next commit. It
/// keeps the store open while it lives, so it can finish after the world is dropped.
#[must_use = "nothing is committed until the job is run"]
pub struct CommitJob {
    /// The chunks whose pages it writes, in key order.
    pub(crate) keys: Vec<ChunkKey>,
    pub(crate) page: Box<PageSource<'static>>,
    pub(crate) removed: Vec<ChunkKey>,
    pub(crate) summaries: Vec<(ChunkKey, ChunkSummary)>,
    pub(crate) blobs: Blobs,
    pub(crate) state: WorldState,
    pub(crate) progress: Arc<Mutex<Progress>>,
    /// Declared last, so that it is dropped last. Otherwise the job's own pages and blobs would
    /// look like those of a fork, and be copied as the store closes.
    pub(crate) writer: Arc<Writer>,
}

impl CommitJob {
    /// The tick that it commits.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// Makes the commit, all or nothing.
    ///
    /// # Errors
    ///
    /// If the store fails, or the world has committed again or rolled back since the job was made.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// let mut world: AlwaysResidentWorld = AlwaysResidentWorld::with_store(Unbounded, store)?;
    /// let (first, second) = (world.begin_commit()?, world.begin_commit()?);
    /// assert!(matches!(first.run(), Err(StoreError::CommitOvertaken)));
    /// second.run()?; // It has taken over the changes of the first.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(self) -> Result<(), StoreError> {
        let mut progress = lock(&self.progress);
        if *progress == Progress::Withdrawn {
            return Err(StoreError::CommitOvertaken);
        }
        let commit = Commit {
            removed: &mut self.removed.iter().copied(),
            pages: &mut self.keys.iter().copied(),
            page: &self.page,
            summaries: &mut self.summaries.iter().copied(),
            state: self.state,
        };
        self.writer.commit(commit, &self.blobs).map(|()| *progress = Progress::Committed)
    }
}

impl fmt::Debug for CommitJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CommitJob").field("tick", &self.tick()).finish_non_exhaustive()
    }
}
