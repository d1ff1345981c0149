//! Making a world from a store's last commit.

use std::sync::{Arc, Mutex};

use hex_core::{ChunkKey, FieldSet, Schema, Shape};

use super::ageing::Ageing;
use super::durable::Durable;
use super::paging::Paging;
use crate::batch::NextPage;
use crate::blobs::{Blob, Blobs};
use crate::checkpoint::Totals;
use crate::commit::Writer;
use crate::content::Content;
use crate::directory::Directory;
use crate::feed::Feed;
use crate::id_set::IdSet;
use crate::parallel::{lock, unlocked};
use crate::resident::Resident;
use crate::shelf::Shelf;
use crate::{
    AlwaysResidentWorld, BackingStore, ChunkSummary, Generator, HexWorld, Residency, StoreError,
    WorldState,
};

/// No world gets this far, and a stored count near the end of `u64` would overflow.
const MAX_DECAY_STEPS: u64 = 1 << 63;

const STRAY: &str = "it is outside the world's shape, or listed twice";

impl<R: Residency, S: Schema> HexWorld<R, S> {
    pub(crate) fn open(
        residency: R,
        generator: Option<Arc<dyn Generator<S>>>,
    ) -> Result<Self, StoreError> {
        let (store, folder) =
            (residency.store().cloned(), R::EVICTS.then(|| residency.spill_folder()));
        let shelf = Shelf::new(S::PAGE_BYTE_SIZE, folder, store.clone());
        let mut world = Self::blank(residency, generator, shelf);
        match store {
            Some(store) => world.attach(store)?,
            None if R::EVICTS => world.shelf().file().prepare()?,
            None => {}
        }
        Ok(world)
    }

    /// Makes an empty world the one in `store`, and ties it to the store if that is durable.
    fn attach(&mut self, store: Arc<dyn BackingStore>) -> Result<(), StoreError> {
        self.read_chunks(&*store)?;
        self.blobs = self.read_blobs(&*store)?;
        if store.is_durable() {
            let (shelf, blobs) = (self.shelf().clone(), Mutex::new(self.blobs.clone()));
            self.durable =
                Some(Durable::new(Writer { store, shelf, blobs, unloads_blobs: R::EVICTS }));
        }
        Ok(())
    }

    /// Goes back to the last commit, at the cost of opening it. Checkpoints stay as they are.
    /// Readers of the change feed are told to resynchronise.
    ///
    /// # Errors
    ///
    /// If the world has no durable store, or the store fails. The world is then as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// let mut world: AlwaysResidentWorld = AlwaysResidentWorld::with_store(Unbounded, store)?;
    /// world.set_cell((0, 0), Cell { color: 3, height: 0, age: 0 });
    /// world.roll_back()?; // Nothing was committed.
    /// assert_eq!(world.chunk_count(), 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "rollback")]
    pub fn roll_back(&mut self) -> Result<(), StoreError> {
        let writer = self.prepare_commit()?;
        writer.store.roll_back()?;
        self.read_chunks(&*writer.store)?;
        self.blobs = lock(&writer.blobs).clone();
        self.take_unsaved();
        (self.feed, self.memos) = (Feed::new(self.feed.capacity), Vec::new());
        Ok(())
    }

    /// Replaces the chunks and the clocks with those of a store's last commit, all or nothing.
    fn read_chunks(&mut self, store: &dyn BackingStore) -> Result<(), StoreError> {
        if R::EVICTS { self.read_summaries(store) } else { self.read_pages(store) }
    }

    /// Opens a store for a sparse world, which reads each chunk's summary and no page.
    fn read_summaries(&mut self, store: &dyn BackingStore) -> Result<(), StoreError> {
        let (mut directory, mut ageing) = (Directory::new(self.shelf().clone()), Ageing::default());
        let (mut totals, mut occupied) = (Totals::default(), IdSet::default());
        let state = self.list(store, |key, ChunkSummary { record, due }| {
            let id = directory.entry(key);
            let is_new = !directory.record(id).exists();
            directory.set_record(id, record);
            occupied.insert(id);
            if S::HAS_AGE {
                ageing.schedule.set(id, due);
            }
            totals.cell_count += u64::from(record.filled);
            totals.chunk_count += 1;
            is_new
        })?;
        let history = unlocked(&mut self.history);
        for id in self.resident.ids() {
            history.note_changed(self.resident.key(id), true);
            if !self.paging.pinned.contains(id) {
                self.residency.withdraw(id);
            }
        }
        history.rebase(None);
        ageing.rule = state.decay_rule;
        self.totals = Totals { tick: state.tick, decay_steps: state.decay_steps, ..totals };
        (self.directory, self.ageing, self.occupied) = (directory, ageing, occupied);
        (self.resident, self.paging) = (Resident::new(), Paging::default());
        *unlocked(&mut self.digests) = None;
        self.streaming.restart();
        Ok(())
    }

    /// Opens a store for a world that is all in memory, which reads every page.
    fn read_pages(&mut self, store: &dyn BackingStore) -> Result<(), StoreError> {
        let mut chunks = std::collections::BTreeMap::new();
        let state =
            self.list(store, |key, summary| chunks.insert(key, summary.record).is_none())?;
        let (mut batch, mut bytes) = (self.new_batch(), vec![0; S::PAGE_BYTE_SIZE]);
        batch.decay_steps = state.decay_steps;
        batch.removed = self.chunk_keys();
        batch.removed.retain(|key| !chunks.contains_key(key));
        for (key, record) in chunks {
            let mut content = Content::unwritten(self.resident.blank.clone());
            store.read_page(key, &mut bytes)?;
            content.decode(key, &record, self.shape(), &bytes)?;
            batch.pages.push((key, NextPage::whole(content, FieldSet::ALL), true));
        }
        self.put_in(&mut batch);
        (self.totals.tick, self.ageing.rule) = (state.tick, None);
        Ok(())
    }

    /// The blobs of a store. A sparse world reads each when it is asked for.
    fn read_blobs(&self, store: &dyn BackingStore) -> Result<Blobs, StoreError> {
        let blob = |name: String| {
            let blob = match R::EVICTS {
                true => Blob::stored(self.shelf()),
                false => Blob::new(&store.read_blob(&name)?.unwrap_or_default()),
            };
            Ok((name.into(), blob))
        };
        store.blob_names()?.into_iter().map(blob).collect::<Result<_, _>>().map(Arc::new)
    }

    /// Passes on the chunks of a store's last commit, checking what can be checked without a page.
    /// `add` returns whether a chunk is new to it.
    fn list(
        &self,
        store: &dyn BackingStore,
        mut add: impl FnMut(ChunkKey, ChunkSummary) -> bool,
    ) -> Result<WorldState, StoreError> {
        let (mut stray, mut latest) = (None, None);
        let state = store.open(&self.identity(), &mut |key, summary| {
            latest = latest.max(Some((summary.record.settled_at, key)));
            if !(self.shape().touches(key) && add(key, summary)) {
                stray = Some(key);
            }
        })?;
        if let Some(key) = stray {
            return Err(StoreError::damaged(key, STRAY));
        }
        if let Some((_, key)) = latest.filter(|&(settled_at, _)| settled_at > state.decay_steps) {
            return Err(StoreError::damaged(key, "its ages are ahead of the world's"));
        }
        if state.decay_steps > MAX_DECAY_STEPS {
            return Err(StoreError::backend("the stored count of decay steps is impossible"));
        }
        Ok(state)
    }
}

impl<H: Shape, S: Schema> AlwaysResidentWorld<H, S> {
    /// The world that `store` holds, or else an empty one, all in memory. It keeps the store, so
    /// that [`commit`](Self::commit) writes only what changed, and its reads still cannot fail.
    ///
    /// # Errors
    ///
    /// If the store fails or is not durable, or holds a world of another shape or schema, or one
    /// with a generator.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// # let mut saved = world_empty();
    /// # saved.set_tick(7);
    /// # saved.save_to(&store)?;
    /// // `store`, such as a `Database`, holds a game that was saved at tick 7.
    /// let world: AlwaysResidentWorld = AlwaysResidentWorld::with_store(Unbounded, store)?;
    /// assert!(world.tick() == 7 && world.is_durable());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_store(shape: H, store: impl BackingStore) -> Result<Self, StoreError> {
        if !store.is_durable() {
            return Err(StoreError::NotDurable);
        }
        let mut world = Self::with_shape(shape);
        world.attach(Arc::new(store)).map(|()| world)
    }

    /// Reads the whole of a store's last commit into memory, blobs included. The world keeps no tie
    /// to the store; [`save_to`](Self::save_to) writes it back.
    ///
    /// # Errors
    ///
    /// If the store fails, or holds a world of another shape or schema, or one with a generator.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
    /// # let store = doc::MemoryStore::default();
    /// # let mut world = world_empty();
    /// world.set_cell((0, 0), Cell { color: 3, height: 0, age: 0 });
    /// world.save_to(&store)?;
    /// let copy: AlwaysResidentWorld = AlwaysResidentWorld::load_from(Unbounded, &store)?;
    /// assert!(copy.content_hash() == world.content_hash() && !copy.is_durable());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load_from(shape: H, store: &dyn BackingStore) -> Result<Self, StoreError> {
        let mut world = Self::with_shape(shape);
        world.read_chunks(store)?;
        world.blobs = world.read_blobs(store)?;
        Ok(world)
    }
}
