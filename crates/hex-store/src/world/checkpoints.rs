//! Taking checkpoints and going back to them, and the hash that tells whether two worlds agree.

use std::sync::Arc;

use hex_core::{ChunkKey, FieldSet, Schema};

use crate::batch::{Batch, NextPage};
use crate::content::Content;
use crate::digest::Digests;
use crate::directory::ChunkId;
use crate::history::Cells;
use crate::parallel::{lock, unlocked};
use crate::shelf::Shelved;
use crate::{Checkpoint, Generator, HexWorld, Residency, StoreError};

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// The world as it is now, to [`restore`](Self::restore) later. It does no I/O and copies no
    /// page. A world's first checkpoint lists its chunks; each later one costs only the chunks that
    /// changed since the last. [`Checkpoint`] has an example.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
    /// let turn_one = world.checkpoint();
    /// world.set_cell((1, 0), Cell { color: 1, height: 0, age: 0 });
    /// assert_eq!((turn_one.cell_count(), world.cell_count()), (1, 2));
    /// ```
    #[doc(alias("snapshot", "savepoint"))]
    pub fn checkpoint(&self) -> Checkpoint<R::Shape, S> {
        self.begin_epoch();
        let cells = |key| self.find_existing(key).map(|id| self.shared_cells(id));
        Checkpoint {
            chunks: lock(&self.history).catch_up(|| self.chunk_keys(), cells),
            blobs: self.blobs.clone(),
            totals: self.totals,
            shape: *self.shape(),
            generator: self.generator().cloned(),
            shelf: self.shelf().clone(),
            page_capacity: self.residency.page_capacity(),
        }
    }

    /// A share in the cells of a chunk that exists, wherever they are.
    pub(super) fn shared_cells(&self, id: ChunkId) -> Cells<S> {
        match self.directory.page(id).map(|page| self.resident.get(page)) {
            Some((page, frame)) => Cells::InMemory(frame.content(page)),
            None => {
                let (key, record) = (self.directory.key(id), *self.directory.record(id));
                Cells::Shelved(Shelved::share(self.shelf(), key, record))
            }
        }
    }

    /// Makes the world what it was at a checkpoint: its cells, which chunks exist, its tick, its
    /// ages and its blobs. It costs the chunks that differ, and the change feed names just those.
    ///
    /// Checkpoints can be restored any number of times, in any order, and into any world of the
    /// same shape and generator. A restore is a change like any other, which the next commit stores.
    ///
    /// # Errors
    ///
    /// If the checkpoint is of another shape or generator, or a page on disk cannot be read or
    /// spilled. The world is then as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// // Try a move on a clone, and then adopt it.
    /// let mut guess = world.clone();
    /// guess.set_cell((3, 4), Cell { color: 7, height: 0, age: 0 });
    /// world.restore(&guess.checkpoint())?;
    /// assert_eq!(world.get_cell((3, 4)).color, 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias("undo", "redo", "rewind"))]
    pub fn restore(&mut self, checkpoint: &Checkpoint<R::Shape, S>) -> Result<(), StoreError> {
        self.check_fits(checkpoint)?;
        let mut batch = self.new_batch();
        batch.decay_steps = checkpoint.totals.decay_steps;
        let keys = lock(&self.history).differences(&checkpoint.chunks, || self.chunk_keys());
        for &key in &keys {
            match checkpoint.chunks.get(key) {
                Some(version) => self.stage_version(&mut batch, key, version.cells())?,
                None => batch.remove(key),
            }
        }
        let tidying = self.put_in(&mut batch);
        (self.totals.tick, self.blobs) = (checkpoint.tick(), checkpoint.blobs.clone());
        unlocked(&mut self.history).rebase(Some(checkpoint.chunks.clone()));
        for key in keys.into_iter().filter(|_| R::EVICTS) {
            if self.find(key).is_some() {
                unlocked(&mut self.history).note_restored(key);
            }
        }
        self.finish_batch(batch, tidying);
        Ok(())
    }

    /// Passes a checkpoint of a world with this one's shape and generator.
    pub(crate) fn check_fits(
        &self,
        checkpoint: &Checkpoint<R::Shape, S>,
    ) -> Result<(), StoreError> {
        let is_own = |generator: &Arc<dyn Generator<S>>| Arc::as_ptr(generator).cast::<()>();
        if checkpoint.shape == *self.shape()
            && checkpoint.generator.as_ref().map(is_own) == self.generator().map(is_own)
        {
            return Ok(());
        }
        checkpoint.identity().check(&self.identity())
    }

    /// Adds a checkpoint's version of a chunk to the batch of a restore.
    ///
    /// The page waits in memory if it may and there is room. Otherwise one that is already on this
    /// world's shelf is only pointed at, and any other is written to the spill file. It is compared
    /// with the present page only if the feed has a reader, who is told which fields differ.
    fn stage_version(
        &self,
        batch: &mut Batch<S>,
        key: ChunkKey,
        cells: Cells<S>,
    ) -> Result<(), StoreError> {
        let (is_resident, is_shared) =
            (self.find(key).is_some(), matches!(cells, Cells::InMemory(_)));
        let in_memory =
            !R::EVICTS || (is_resident || is_shared) && batch.take_room(is_resident, is_shared);
        let compares = self.feed.is_read() && self.has_chunk(key);
        let (content, shelved) = match cells {
            Cells::InMemory(content) => (Some(content), None),
            Cells::Shelved(page) => {
                let is_ours = !in_memory && Arc::ptr_eq(&page.shelf, self.shelf());
                let read = || page.read(self.shape(), &mut batch.bytes);
                ((compares || !is_ours).then(read).transpose()?, is_ours.then_some(page))
            }
        };
        let changed = match content.as_ref().filter(|_| compares) {
            Some(content) => Some(self.differences(key, content)?).filter(|it| !it.is_empty()),
            None => Some(FieldSet::ALL),
        };
        match (content, shelved) {
            (_, Some(page)) => batch.spilled.push(key, page.into_record()),
            (Some(content), _) if !in_memory => batch.spill(key, &content)?,
            (content, _) => {
                let next = content.map(|it| NextPage::whole(it, changed.unwrap_or_default()));
                batch.pages.extend(next.map(|next| (key, next, changed.is_some())));
            }
        }
        if compares && !in_memory {
            batch.spilled_changes.insert(key, changed);
        }
        Ok(())
    }

    /// The fields in which a chunk that exists differs from `other`, mere ageing aside. A page that
    /// is damaged differs in all.
    fn differences(&self, key: ChunkKey, other: &Content<S>) -> Result<FieldSet, StoreError> {
        let mut own = match self
            .shared_cells(self.find_existing(key).expect("it exists"))
            .load(self.shape(), &mut Vec::new())
        {
            Err(StoreError::DamagedPage { .. }) => return Ok(FieldSet::ALL),
            own => own?,
        };
        let (later, mut other) = (own.settled_at.max(other.settled_at), other.clone());
        own.settle(later);
        other.settle(later);
        Ok(own.page.differences(&other.page, FieldSet::ALL))
    }

    /// A hash of the tick and of every non-zero cell, with its position. With a generator it also
    /// covers which chunks exist. Blobs stay out.
    ///
    /// Equal content has an equal hash however it was reached, on every machine. The first call
    /// reads every page; each later one costs only the chunks that changed, and ageing costs
    /// nothing. It catches accidents, not forgery.
    ///
    /// # Errors
    ///
    /// If the store fails.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::Cell;
    ///
    /// let (mut world, untouched) = (hex_store::world_empty(), hex_store::world_empty());
    /// world.set_cell((3, 4), Cell { color: 1, height: 0, age: 0 });
    /// assert_ne!(world.content_hash(), untouched.content_hash());
    /// world.set_cell((3, 4), Cell::default());
    /// assert_eq!(world.content_hash(), untouched.content_hash());
    /// ```
    #[doc(alias = "checksum")]
    pub fn content_hash(&self) -> Result<u64, R::Error> {
        self.begin_epoch();
        let (now, mut digests, history) = (self.now(), lock(&self.digests), lock(&self.history));
        let first =
            || Box::new(Digests::new::<S>(self.directory.existing(), self.generator().is_some()));
        let digests = digests.get_or_insert_with(first);
        digests.move_to(now);
        for id in digests.stale.iter().collect::<Vec<_>>() {
            // A version remembers its digest, so a chunk that is restored is not hashed again.
            let key = self.directory.key(id);
            let kept = history.current(key).map(|version| &version.digest);
            let digest = match kept.and_then(|kept| kept.get()).filter(|it| it.holds_at(now)) {
                Some(&digest) => digest,
                None => digests.digest(&self.read_chunk(key)?.expect("the chunk exists"), now),
            };
            kept.into_iter().for_each(|kept| _ = kept.set(digest));
            digests.set(id, digest);
        }
        Ok(digests.finish(self.tick(), now))
    }
}
