//! What every write has to keep up: existence, counts, ages, and the records of change.

use hex_core::{CHUNK_SIDE, ChunkKey, Planes, Schema};

use super::Engine;
use crate::directory::Record;
use crate::feed::Event;
use crate::frame::Frame;
use crate::{Draft, HexWorld, PageId, Residency, StoreError};

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Readies a chunk inside the shape for writes: it is then resident, exists, has true ages,
    /// and is on record as changed.
    #[inline(always)]
    pub(super) fn open_for_write(&mut self, key: ChunkKey) -> Result<PageId, StoreError> {
        let epoch = *self.epoch.get_mut();
        if let Some((id, slot)) = self.find(key)
            && slot.frame.as_ref().is_some_and(|frame| frame.epoch == epoch)
            && !self.is_halted()
        {
            self.note_hit(id);
            return Ok(id);
        }
        self.open_for_first_write(key)
    }

    #[cold]
    fn open_for_first_write(&mut self, key: ChunkKey) -> Result<PageId, StoreError> {
        let id = match self.page_in(key)? {
            Some(id) => id,
            None => {
                self.make_room()?;
                let frame = self.paging.spare.take().map_or_else(Frame::new, |mut frame| {
                    frame.make_blank();
                    frame
                });
                self.install(key, frame)
            }
        };
        let now = self.ageing.steps;
        let frame = self.directory.frame_mut(id);
        if frame.exists() {
            frame.settle(now);
        } else {
            frame.derive_filled();
            self.note_rewritten(id, 0);
        }
        self.note_written(id);
        Ok(id)
    }

    /// Writes one cell of a chunk that is open for writes.
    #[inline(always)]
    pub(crate) fn put(&mut self, id: PageId, slot: usize, cell: S) {
        let frame = self.directory.frame_mut(id);
        let (row, column) = (slot / CHUNK_SIDE % CHUNK_SIDE, slot % CHUNK_SIDE);
        frame.page.set(row * CHUNK_SIDE + column, cell);
        let (was, is) = (frame.rows[row + 1] >> column & 1, u32::from(cell.is_filled()));
        frame.rows[row + 1] ^= (was ^ is) << column;
        frame.count = frame.count + is - was;
        if S::HAS_AGE {
            frame.edited |= 1 << row;
        }
        self.cell_count = self.cell_count + u64::from(is) - u64::from(was);
    }

    /// Catches up with the writes through a view, if one is open. A view that was leaked never
    /// calls this, so whatever stores a page or ages it does too.
    #[inline]
    pub(crate) fn close_view(&mut self) {
        if let Some(id) = self.paging.viewed.take() {
            self.recount(id);
        }
    }

    fn recount(&mut self, id: PageId) {
        let (key, shape, before) =
            (self.directory.slot(id).key, *self.shape(), self.filled_count(id));
        let frame = self.directory.frame_mut(id);
        frame.derive_filled();
        frame.clip(key, &shape);
        self.note_rewritten(id, before);
    }

    pub(super) fn swap_in(
        &mut self,
        key: ChunkKey,
        draft: &mut Draft<S>,
    ) -> Result<(), StoreError> {
        self.check_usable()?;
        self.check_inside(key)?;
        let before = self.chunk_cell_count(key);
        let id = match self.find(key) {
            Some((id, slot)) if slot.frame.is_some() => {
                self.note_hit(id);
                id
            }
            _ => {
                self.make_room()?;
                let frame = self.paging.spare.take().unwrap_or_else(Frame::new);
                self.install(key, frame)
            }
        };
        draft.seal();
        draft.frame.clip(key, self.shape());
        let old = self.directory.slot_mut(id).frame.take().expect("the chunk is resident");
        let new = std::mem::replace(draft, Draft::recycled(old)).frame;
        self.directory.slot_mut(id).frame = Some(new);
        self.ageing.forget_halo(id);
        self.note_rewritten(id, before);
        self.note_written(id);
        Ok(())
    }

    pub(super) fn remove(&mut self, id: PageId) -> Result<(), StoreError> {
        self.close_view();
        let key = self.directory.slot(id).key;
        if let Some(store) = self.residency.store() {
            let removed = store.remove_page(key);
            self.watch(removed)?;
        }
        self.cell_count -= u64::from(self.filled_count(id));
        self.chunk_count -= 1;
        self.ageing.forget(id);
        self.uncommitted.remove(id);
        *self.directory.record_mut(id) = Record::unwritten();
        if Self::GRID.is_some() {
            self.directory.slot_mut(id).frame = Some(Frame::new());
        } else {
            self.discard(id);
        }
        self.wake_around(key);
        self.streaming.note_existence(key);
        self.feed.record(key, Event::Changed);
        Ok(())
    }

    pub(super) fn filled_count(&self, id: PageId) -> u32 {
        match &self.directory.slot(id).frame {
            Some(frame) => frame.count,
            None => self.directory.record(id).filled.into(),
        }
    }

    /// Takes a resident page with true ages and a true bitboard as the whole of a chunk, which had
    /// `before` filled cells and may not have existed.
    fn note_rewritten(&mut self, id: PageId, before: u32) {
        let now = self.ageing.steps;
        let frame = self.directory.frame_mut(id);
        (frame.settled_at, frame.edited) = (now, u32::MAX);
        self.cell_count = self.cell_count + u64::from(frame.count) - u64::from(before);
        if !self.directory.record(id).exists() {
            let key = self.directory.slot(id).key;
            self.directory.record_mut(id).settled_at = now;
            self.chunk_count += 1;
            self.streaming.note_existence(key);
            if self.generator().is_some() {
                self.wake_around(key);
            }
        }
    }

    /// Records a write from outside. Further writes in this epoch need no record.
    fn note_written(&mut self, id: PageId) {
        self.directory.frame_mut(id).epoch = *self.epoch.get_mut();
        self.directory.promote(id);
        if S::HAS_AGE {
            self.ageing.unpublished.insert(id);
        }
        self.note_changed(id);
    }

    /// Records that the page of a chunk differs from what the store and the feed's readers have.
    #[inline]
    pub(super) fn note_changed(&mut self, id: PageId) {
        if R::EVICTS {
            self.paging.dirty.insert(id);
            self.uncommitted.insert(id);
        }
        self.feed.record(self.directory.slot(id).key, Event::Changed);
    }
}
