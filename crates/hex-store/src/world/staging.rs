//! Filling a [`Batch`] within the budget, and putting it into the world.

use hex_core::{Bitboard, ChunkKey, FieldSet, Page, Schema};

use crate::batch::{Batch, NextPage};
use crate::content::Content;
use crate::record::{Place, Record};
use crate::write_log::Footprint;
use crate::{HexWorld, Residency, StoreError};

/// What a sparse world's batch may hold in memory beyond the unused budget.
const SCRATCH_BYTES: usize = 1 << 20;

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// How many pages fit in [`SCRATCH_BYTES`].
    pub(super) const SCRATCH_PAGES: usize = SCRATCH_BYTES.div_ceil(S::PAGE_BYTE_SIZE);

    /// An empty batch, with as much room as the budget has now. The last batch's buffers are
    /// reused.
    pub(super) fn new_batch(&mut self) -> Box<Batch<S>> {
        self.close_view();
        let mut batch =
            self.idle_batch.take().unwrap_or_else(|| Box::new(Batch::new(self.shelf().clone())));
        batch.unused = self.unused_pages();
        batch.room = batch.unused.saturating_add(Self::SCRATCH_PAGES);
        (batch.decay_steps, batch.keeps_spares) = (self.now(), false);
        batch
    }

    #[inline]
    pub(super) fn spare_page(&self, batch: &mut Batch<S>) -> NextPage<S> {
        batch.spares.pop().unwrap_or_else(|| {
            let content = Box::new(Content::unwritten(self.resident.blank.clone()));
            NextPage {
                content,
                own: FieldSet::NONE,
                changed: FieldSet::NONE,
                cells: Footprint::ALL,
            }
        })
    }

    /// Adds a sealed page with true ages to the batch: in memory if there is room, and otherwise in
    /// the spill file. Unless the page is complete, its chunk must be resident.
    #[inline]
    pub(super) fn stage_next(
        &self,
        batch: &mut Batch<S>,
        key: ChunkKey,
        mut next: NextPage<S>,
    ) -> Result<(), StoreError> {
        next.content.settled_at = batch.decay_steps;
        if !R::EVICTS || batch.take_room(self.find(key).is_some(), false) {
            batch.pages.push((key, next, true));
            return Ok(());
        }
        if let Some((_, slot)) = self.find(key) {
            next.complete(&slot.page);
        }
        if self.feed.is_read() {
            batch.spilled_changes.insert(key, Some(next.changed));
        }
        batch.spill(key, &next.content).map(|()| batch.recycle(next))
    }

    /// Adds a whole page with true ages.
    pub(super) fn stage_page(
        &self,
        batch: &mut Batch<S>,
        key: ChunkKey,
        page: &Page<S>,
    ) -> Result<(), StoreError> {
        let (mut next, resident) = (self.spare_page(batch), self.find(key));
        let old = resident.map_or(&self.resident.blank, |(_, slot)| &slot.page);
        next.set_page(old, page);
        if resident.is_none() {
            next.complete(old);
        }
        let outside = !hex_core::Shape::mask(self.shape(), key);
        if !outside.is_empty() {
            next.empty_cells(old, &outside);
        }
        match resident.map(|(id, _)| self.resident.frame(id).lag::<S>(batch.decay_steps)) {
            // The new ages were compared with stored ones that lag, which proves nothing about the
            // true ages. So they count as changed.
            Some(lag) if lag.is_some() => next.changed |= FieldSet::age::<S>(),
            Some(_) => {}
            None => next.changed = FieldSet::ALL,
        }
        next.seal(old, &Bitboard::EMPTY, u32::MAX, self.vector_level.level);
        self.stage_next(batch, key, next)
    }

    /// Puts a batch in. Nothing in it can fail.
    pub(super) fn put_in(&mut self, batch: &mut Batch<S>) -> Tidying {
        self.totals.decay_steps = batch.decay_steps;
        self.begin_epoch();
        let mut tidying = Tidying::default();
        let has_own_store = self.temporary_store().is_some();
        for key in batch.removed.drain(..) {
            if let Some(id) = self.find_existing(key) {
                self.remove(id);
                tidying.removed.extend(has_own_store.then_some(key));
            }
        }
        for id in batch.blank.drain(..).filter_map(|key| self.directory.find(key)) {
            self.occupied.remove(id);
        }
        let most_spares = if R::EVICTS { Self::SCRATCH_PAGES } else { usize::MAX };
        let mut pages = std::mem::take(&mut batch.pages);
        // Spares are taken from the end of their list. Going backwards here hands them to the next
        // step in key order again, so it goes through memory in the same order.
        for (key, mut next, is_news) in pages.drain(..).rev() {
            self.swap_in(key, &mut next, is_news);
            if batch.keeps_spares && batch.spares.len() < most_spares {
                batch.recycle(next);
            }
        }
        batch.pages = pages;
        for (key, record) in std::mem::take(&mut batch.spilled).iter() {
            if self.find(key).is_some() || self.streaming.reaches(key) {
                tidying.to_load.push(key);
            }
            tidying.to_store.extend(has_own_store.then_some(key));
            let changed = batch.spilled_changes.remove(&key).unwrap_or(Some(FieldSet::ALL));
            self.replace_with_stored(key, record, changed);
        }
        tidying
    }

    /// Tidies up after a batch that has been put in, and keeps the batch for reuse.
    ///
    /// Tidying changes no cell, and the step is complete without it. So a failure here is not the
    /// step's: it leaves a page where it is, and the next call that needs the page reports it.
    pub(super) fn finish_batch(&mut self, batch: Box<Batch<S>>, tidying: Tidying) {
        self.idle_batch = Some(batch);
        if R::EVICTS {
            let _ = self.tidy(tidying);
            let _ = self.make_room(0);
        }
    }

    /// Passes removals and spilled pages on to a temporary store. Then it reloads the replaced
    /// pages: all that a focus keeps, and as many others as fit without evicting.
    fn tidy(&mut self, Tidying { removed, to_store, to_load }: Tidying) -> Result<(), StoreError> {
        if let Some(store) = self.temporary_store().cloned() {
            for key in removed.into_iter().filter(|&key| !self.shelf().has_stand_in(key)) {
                store.remove_page(key)?;
            }
            for key in to_store {
                let Some(id) = self.directory.find(key) else { continue };
                let (shelf, record) = (&self.directory.shelf, *self.directory.record(id));
                if !shelf.has_stand_in(key) {
                    store.write_page(
                        key,
                        shelf.read(key, record.place, &mut self.paging.buffers.bytes)?,
                    )?;
                    self.directory.set_record(id, Record { place: Place::STORE, ..record });
                }
            }
        }
        self.make_room(0)?;
        let (focused, others): (Vec<_>, Vec<_>) =
            to_load.into_iter().partition(|&key| self.streaming.fits(key));
        focused.into_iter().try_for_each(|key| self.page_in(key).map(drop))?;
        let fitting = self.unused_pages();
        others.into_iter().take(fitting).try_for_each(|key| self.page_in(key).map(drop))
    }
}

/// What is left to do for a sparse world once a batch is in.
#[derive(Default)]
pub(super) struct Tidying {
    /// The removed chunks, whose pages a temporary store is to forget.
    removed: Vec<ChunkKey>,
    /// The chunks whose new pages a temporary store is to take over from the spill file.
    to_store: Vec<ChunkKey>,
    /// The chunks that were in memory, or that a focus reaches, and whose new page is not.
    to_load: Vec<ChunkKey>,
}
