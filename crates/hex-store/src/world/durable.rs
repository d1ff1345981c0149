//! Opening, committing and copying stored worlds.

use std::sync::Arc;

use hex_core::{ChunkKey, Schema, Shape};

use super::Halt;
use super::ageing::Ageing;
use super::paging::Paging;
use crate::directory::{Directory, Record};
use crate::feed::Feed;
use crate::{
    AlwaysResidentWorld, BackingStore, ChunkSummary, Draft, Generator, HexWorld, PageId, Residency,
    StoreError, WorldState,
};

/// No world gets this far, and a stored count near the end of `u64` would overflow.
const MAX_DECAY_STEPS: u64 = 1 << 63;

/// How many summaries are sorted together, which bounds the memory that a commit takes.
const SORTED_RUN: usize = 1 << 16;

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Whether the world has a store that outlives it, so that it can [`commit`](Self::commit).
    pub fn is_durable(&self) -> bool {
        self.residency.store().is_some_and(|store| store.is_durable())
    }

    /// Makes everything since the last commit permanent, all or nothing. Only what changed is
    /// written.
    ///
    /// A world that is dropped goes back to its last commit, so an early `?` cannot save half a turn.
    ///
    /// # Errors
    ///
    /// If the world has no durable store, or the store fails.
    #[doc(alias("save", "flush"))]
    pub fn commit(&mut self) -> Result<(), StoreError> {
        let store = self.durable_store()?.clone();
        for id in self.in_key_order(self.paging.dirty.iter()) {
            self.write_back(id)?;
        }
        let committed = self.commit_summaries(&*store, self.uncommitted.iter());
        self.watch(committed)?;
        self.uncommitted.clear();
        Ok(())
    }

    /// Commits, then lets go of the store.
    ///
    /// # Errors
    ///
    /// As [`commit`](Self::commit). The world is gone then too, so to be able to try again, commit
    /// first.
    pub fn close(mut self) -> Result<(), StoreError> {
        self.commit()
    }

    /// Goes back to the last commit, at the cost of opening it. That also ends an interrupted
    /// step. Readers of the change feed are told to resynchronise.
    ///
    /// # Errors
    ///
    /// As [`commit`](Self::commit). If the store failed, the world refuses use until a later
    /// roll-back succeeds.
    #[doc(alias = "rollback")]
    pub fn roll_back(&mut self) -> Result<(), StoreError> {
        let store = self.residency.store().filter(|store| store.is_durable());
        let store = store.ok_or(StoreError::NotDurable)?.clone();
        for id in (0..self.directory.slots().len()).map(PageId::new) {
            if self.directory.slot(id).frame.is_some() && !self.paging.pinned.contains(id) {
                self.residency.withdraw(id);
            }
        }
        (self.directory, self.paging, self.ageing) =
            (Directory::new(), Paging::new(0), Ageing::default());
        (self.cell_count, self.chunk_count, self.memo, self.halt) = (0, 0, None, None);
        self.before_step = None;
        self.feed = Feed::new(self.feed.capacity);
        self.uncommitted.clear();
        self.streaming.restart();
        let restored = store.roll_back().and_then(|()| self.restore(&*store));
        restored.inspect_err(|error| self.halt = Some(Halt::Lost(error.to_string())))
    }

    /// A game's own bytes, stored with the world under `name`.
    ///
    /// # Errors
    ///
    /// As [`commit`](Self::commit).
    pub fn blob(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        self.durable_store()?.read_blob(name)
    }

    /// The names of all blobs, ascending.
    ///
    /// # Errors
    ///
    /// As [`commit`](Self::commit).
    pub fn blob_names(&self) -> Result<Vec<String>, StoreError> {
        self.durable_store()?.blob_names()
    }

    /// Stores a game's own bytes, such as its units, as part of the next commit.
    ///
    /// # Errors
    ///
    /// As [`commit`](Self::commit).
    pub fn set_blob(&mut self, name: &str, bytes: &[u8]) -> Result<(), StoreError> {
        let written = self.durable_store()?.write_blob(name, Some(bytes));
        self.watch(written)
    }

    /// Removes a blob, as part of the next commit.
    ///
    /// # Errors
    ///
    /// As [`commit`](Self::commit).
    pub fn remove_blob(&mut self, name: &str) -> Result<(), StoreError> {
        let removed = self.durable_store()?.write_blob(name, None);
        self.watch(removed)
    }

    /// Commits a whole copy of the world as it is now to another durable store, in place of the
    /// chunks that it held. The world's blobs are added to the store's. The world's own store is
    /// not committed, and stays its store.
    ///
    /// # Errors
    ///
    /// If either store fails, or `store` holds a world of another shape, schema or generator. It
    /// then keeps its last commit.
    #[doc(alias = "save_as")]
    pub fn save_to(&mut self, store: &dyn BackingStore) -> Result<(), StoreError> {
        self.check_usable()?;
        if !store.is_durable() {
            return Err(StoreError::NotDurable);
        }
        self.publish_all();
        self.copy_into(store).inspect_err(|_| {
            // The first error is the one to report, and without a commit nothing is kept anyway.
            let _ = store.roll_back();
        })
    }

    fn copy_into(&self, store: &dyn BackingStore) -> Result<(), StoreError> {
        let mut gone = Vec::new();
        store.open(&self.identity(), &mut |key, _| {
            gone.extend((!self.has_chunk(key)).then_some(key))
        })?;
        gone.into_iter().try_for_each(|key| store.remove_page(key))?;
        let mut bytes = vec![0; S::PAGE_BYTE_SIZE];
        for key in self.chunk_keys() {
            match self.resident_frame(key) {
                Ok(Some(frame)) => frame.write(key, store, &mut bytes)?,
                _ => self.read_copy(key)?.write(key, store, &mut bytes)?,
            }
        }
        if let Ok(own) = self.durable_store() {
            for name in own.blob_names()? {
                store.write_blob(&name, own.read_blob(&name)?.as_deref())?;
            }
        }
        self.commit_summaries(store, self.directory.existing())
    }

    fn commit_summaries(
        &self,
        store: &dyn BackingStore,
        mut ids: impl Iterator<Item = PageId>,
    ) -> Result<(), StoreError> {
        let runs = std::iter::repeat_with(|| self.in_key_order(ids.by_ref().take(SORTED_RUN)));
        let changed = runs.take_while(|run| !run.is_empty()).flatten();
        store.commit(&self.state(), &mut changed.map(|id| self.summary(id)))
    }

    /// A store that sorts by key then does not jump about in its file.
    fn in_key_order(&self, ids: impl Iterator<Item = PageId>) -> Vec<PageId> {
        let mut ids: Vec<_> = ids.collect();
        ids.sort_unstable_by_key(|&id| self.directory.slot(id).key);
        ids
    }

    pub(crate) fn open(
        residency: R,
        generator: Option<Arc<dyn Generator<S>>>,
    ) -> Result<Self, StoreError> {
        let mut world = Self::blank(residency, generator);
        if let Some(store) = world.residency.store().cloned() {
            world.restore(&*store)?;
        }
        Ok(world)
    }

    /// Fills the directory of an empty world from the store's last commit.
    fn restore(&mut self, store: &dyn BackingStore) -> Result<(), StoreError> {
        let state = self.list(
            store,
            |world, key, ChunkSummary { filled, settled_at, due, border: edges, fingerprint }| {
                let id =
                    world.directory.insert(key, Record { edges, fingerprint, settled_at, filled });
                if S::HAS_AGE {
                    world.ageing.schedule.set(id, due);
                }
                world.cell_count += u64::from(filled);
                world.chunk_count += 1;
            },
        )?;
        self.ageing.rule = state.decay_rule;
        Ok(())
    }

    /// Passes on the chunks of a store's last commit, checking what can be checked without a
    /// page, and takes the commit's clocks.
    fn list(
        &mut self,
        store: &dyn BackingStore,
        mut each: impl FnMut(&mut Self, ChunkKey, ChunkSummary),
    ) -> Result<WorldState, StoreError> {
        let (mut stray, mut latest) = (None, None);
        let state = store.open(&self.identity(), &mut |key, summary| {
            latest = latest.max(Some((summary.settled_at, key)));
            if self.shape().touches(key) && !self.has_chunk(key) {
                each(self, key, summary);
            } else {
                stray = Some(key);
            }
        })?;
        let damaged = |key, cause: &str| Err(StoreError::DamagedPage { key, cause: cause.into() });
        if let Some(key) = stray {
            return damaged(key, "it is outside the world's shape, or listed twice");
        }
        if let Some((_, key)) = latest.filter(|&(settled_at, _)| settled_at > state.decay_steps) {
            return damaged(key, "its ages are ahead of the world's");
        }
        if state.decay_steps > MAX_DECAY_STEPS {
            return Err(StoreError::Backend(
                "the stored count of decay steps is impossible".into(),
            ));
        }
        (self.tick, self.ageing.steps) = (state.tick, state.decay_steps);
        Ok(state)
    }

    fn durable_store(&self) -> Result<&Arc<dyn BackingStore>, StoreError> {
        self.check_usable()?;
        self.residency.store().filter(|store| store.is_durable()).ok_or(StoreError::NotDurable)
    }

    fn state(&self) -> WorldState {
        WorldState { tick: self.tick, decay_steps: self.ageing.steps, decay_rule: self.ageing.rule }
    }

    /// The summary of a chunk whose edges are published.
    fn summary(&self, id: PageId) -> (ChunkKey, ChunkSummary) {
        let (slot, record) = (self.directory.slot(id), self.directory.record(id));
        let summary = ChunkSummary {
            filled: self.filled_count(id) as u16,
            settled_at: slot.frame.as_ref().map_or(record.settled_at, |frame| frame.settled_at),
            due: self.ageing.schedule.get(id),
            border: record.edges,
            fingerprint: slot
                .frame
                .as_ref()
                .map_or(record.fingerprint, |frame| crate::summary::fingerprint(&frame.filled())),
        };
        (slot.key, summary)
    }
}

impl<H: Shape, S: Schema> AlwaysResidentWorld<H, S> {
    /// Reads the whole of a store's last commit into memory. The world keeps no tie to the store;
    /// [`save_to`](Self::save_to) writes it back.
    ///
    /// # Errors
    ///
    /// If the store fails, or holds a world of another shape or schema, or one with a generator.
    pub fn load_from(shape: H, store: &dyn BackingStore) -> Result<Self, StoreError> {
        let (mut world, mut chunks) = (Self::with_shape(shape), Vec::new());
        let state = world.list(store, |_, key, ChunkSummary { settled_at, filled, .. }| {
            chunks.push((key, settled_at, filled));
        })?;
        chunks.sort_unstable();
        let (mut draft, mut bytes) = (Draft::new(), Vec::new());
        for (key, settled_at, filled) in chunks {
            draft.frame_mut().read(key, settled_at, store, &mut bytes)?;
            draft.frame.check_stored(key, filled, &shape)?;
            draft.frame.settle(state.decay_steps);
            world.swap_in(key, &mut draft)?;
        }
        Ok(world)
    }
}
