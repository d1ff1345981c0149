//! What every write has to keep up: existence, counts, ages, and the records of change.

use hex_core::{Bitboard, CHUNK_SIDE, ChunkKey, FieldSet, Schema};

use crate::batch::NextPage;
use crate::content::count;
use crate::directory::ChunkId;
use crate::feed::Event;
use crate::frame::Frame;
use crate::parallel::unlocked;
use crate::record::Record;
use crate::write_log::Footprint;
use crate::{HexWorld, PageId, Residency, StoreError};

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Readies a chunk inside the shape for writes: it is then resident, exists, has true ages,
    /// and is on record as changed.
    #[inline(always)]
    pub(super) fn open_for_write(&mut self, key: ChunkKey) -> Result<PageId, StoreError> {
        let epoch = *self.epoch.get_mut();
        if let Some((id, _)) = self.find(key)
            && self.resident.frame(id).epoch == epoch
        {
            self.note_hit(id);
            return Ok(id);
        }
        self.open_for_first_write(key)
    }

    #[cold]
    fn open_for_first_write(&mut self, key: ChunkKey) -> Result<PageId, StoreError> {
        self.close_view();
        let id = match self.page_in(key)? {
            Some(id) => id,
            None => self.make_room(1).map(|()| self.install_blank(key))?,
        };
        self.make_room_to_change(id)?;
        let (now, level) = (self.now(), self.vector_level.level);
        self.note_changed(self.resident.owner(id));
        let (page, frame) = self.resident.get_mut(id);
        let mut written = FieldSet::NONE;
        if frame.exists() {
            frame.settle(page, now);
        } else {
            let filled = page.filled(level);
            self.describe(id, &filled, count(&filled), now);
            written = self.fields_changed_by_existence();
        }
        self.feed.record(key, Event::Changed(written));
        self.note_unpublished(id);
        self.resident.promote(id);
        let frame = self.resident.frame_mut(id);
        (frame.epoch, frame.written) = (*self.epoch.get_mut(), written);
        Ok(id)
    }

    /// Scenery that comes to exist starts to age and to be stepped, which matters to every reader.
    fn fields_changed_by_existence(&self) -> FieldSet {
        if self.generator().is_some() { FieldSet::ALL } else { FieldSet::NONE }
    }

    /// Writes one cell of a chunk that is open for writes.
    #[inline(always)]
    pub(crate) fn put(&mut self, id: PageId, slot: usize, cell: S) {
        let (page, frame) = self.resident.get_mut(id);
        let (row, column) = (slot / CHUNK_SIDE % CHUNK_SIDE, slot % CHUNK_SIDE);
        let (was, is) = (frame.rows[row + 1] >> column & 1, u32::from(cell.is_filled()));
        frame.rows[row + 1] ^= (was ^ is) << column;
        frame.count = frame.count + is - was;
        if S::HAS_AGE {
            frame.woken |= (0b111_u64 << row >> 1) as u32;
        }
        self.totals.cell_count = self.totals.cell_count + u64::from(is) - u64::from(was);
        if frame.written != FieldSet::ALL || !page.try_set(slot, cell) {
            self.put_changed_fields(id, slot, cell);
        }
    }

    /// Writes just the fields that change, as the others' planes are shared or the feed has not
    /// heard of them. The log of writes hears of the cell, or else of all that may follow.
    #[inline(never)]
    fn put_changed_fields(&mut self, id: PageId, slot: usize, cell: S) {
        let (page, frame) = self.resident.get_mut(id);
        let changed = page.set(slot, cell);
        if frame.written == FieldSet::ALL {
            return;
        }
        let news = changed.without(frame.written);
        let every_field = (0..S::FIELDS.len()).map(FieldSet::at).fold(FieldSet::NONE, |a, b| a | b);
        frame.written |= news;
        let cursors_know_all =
            !self.feed.has_cursor() || every_field.without(frame.written).is_empty();
        let is_last_report = cursors_know_all && !self.feed.writes.wants_single_cells();
        if is_last_report {
            frame.written = FieldSet::ALL;
        }
        if !self.feed.is_read() {
            return;
        }
        let key = self.resident.key(id);
        match is_last_report {
            true => self.feed.writes.record(key, FieldSet::ALL, Footprint::ALL),
            false => self.feed.writes.record_cell(key, changed, slot),
        }
        if !news.is_empty() {
            self.feed.tell_cursors(key, Event::Changed(news));
        }
    }

    /// The page of a chunk that is about to change: its resident one, or else a blank.
    #[inline(always)]
    pub(super) fn page_to_replace(&mut self, key: ChunkKey) -> PageId {
        let id = match self.find(key) {
            Some((id, _)) => {
                self.note_hit(id);
                id
            }
            None => self.install_blank(key),
        };
        self.note_changed(self.resident.owner(id));
        id
    }

    /// Trades the fields of `next` for those of a chunk, for which there is room in memory.
    #[inline]
    pub(super) fn swap_in(&mut self, key: ChunkKey, next: &mut NextPage<S>, is_news: bool) {
        let id = self.page_to_replace(key);
        let NextPage { content, own, changed, cells } = next;
        self.resident.get_mut(id).0.swap(&mut content.page, *own);
        if self.describe(id, &content.filled, content.count, content.settled_at) {
            (*changed, *cells) = (*changed | self.fields_changed_by_existence(), Footprint::ALL);
        }
        if is_news {
            self.feed.record_within(key, Event::Changed(*changed), *cells);
        }
    }

    /// Records which cells of a resident page are filled, now that it has been rewritten. Returns
    /// whether that made its chunk exist.
    #[inline]
    pub(super) fn describe(
        &mut self,
        id: PageId,
        filled: &Bitboard,
        count: u32,
        settled_at: u64,
    ) -> bool {
        let frame = self.resident.frame_mut(id);
        let (had_cells, before) = (frame.exists(), frame.count);
        frame.describe(filled, count, settled_at);
        self.note_unpublished(id);
        if had_cells {
            self.totals.cell_count = self.totals.cell_count + u64::from(count) - u64::from(before);
            return false;
        }
        // The page is a blank or scenery. The chunk can still exist, with its old page on disk.
        let chunk = self.resident.owner(id);
        let record = self.directory.record_mut(chunk);
        let is_new = !record.exists();
        self.totals.cell_count =
            self.totals.cell_count + u64::from(count) - u64::from(record.filled);
        record.settled_at = settled_at;
        if is_new {
            self.note_created(chunk);
        }
        is_new
    }

    /// Makes a page on the shelf that of a chunk, which then is not resident.
    pub(super) fn replace_with_stored(
        &mut self,
        key: ChunkKey,
        record: Record,
        changed: Option<FieldSet>,
    ) {
        let id = self.directory.entry(key);
        let (is_new, before) = (!self.directory.record(id).exists(), self.filled_count(id));
        self.note_changed(id);
        let border = self.directory.record(id).border;
        self.directory.set_record(id, Record { border, ..record });
        self.totals.cell_count =
            self.totals.cell_count + u64::from(record.filled) - u64::from(before);
        if let Some(page) = self.directory.page(id) {
            self.discard(page);
        }
        self.streaming.note_changed(key);
        if is_new {
            self.note_created(id);
        }
        self.publish_stored(id, record.border);
        let by_existence = is_new.then(|| self.fields_changed_by_existence());
        if let Some(fields) = changed {
            self.feed.record(key, Event::Changed(fields | by_existence.unwrap_or_default()));
        }
    }

    /// Removes a chunk that exists.
    pub(super) fn remove(&mut self, id: ChunkId) {
        let key = self.directory.key(id);
        self.note_changed(id);
        self.totals.cell_count -= u64::from(self.filled_count(id));
        self.totals.chunk_count -= 1;
        self.occupied.remove(id);
        self.ageing.forget(id, self.directory.page(id));
        unlocked(&mut self.history).note_removed(key);
        if let Some(digests) = unlocked(&mut self.digests) {
            digests.stale.remove(id);
        }
        if let Some(durable) = &mut self.durable {
            durable.note_removed(id, key);
        }
        self.directory.set_record(id, Record::unwritten());
        match self.directory.page(id) {
            Some(page) if Self::GRID.is_some() => {
                let (page, frame) = self.resident.get_mut(page);
                page.empty_cells(&Bitboard::FULL);
                *frame = Frame::UNWRITTEN;
            }
            Some(page) => self.discard(page),
            None => self.directory.remove(id),
        }
        self.wake_around(key);
        self.streaming.note_changed(key);
        self.feed.record(key, Event::Changed(FieldSet::ALL));
    }

    pub(super) fn filled_count(&self, id: ChunkId) -> u32 {
        match self.directory.page(id) {
            Some(page) => self.resident.frame(page).count,
            None => self.directory.record(id).filled.into(),
        }
    }

    fn note_created(&mut self, id: ChunkId) {
        let key = self.directory.key(id);
        self.totals.chunk_count += 1;
        self.streaming.note_changed(key);
        if let Some(durable) = &mut self.durable {
            durable.note_created(key);
        }
        if self.generator().is_some() {
            self.wake_around(key);
        }
    }

    /// Whether anything keeps track of which chunks change.
    #[inline]
    pub(super) fn is_watched(&mut self) -> bool {
        R::EVICTS
            || self.feed.is_read()
            || self.durable.is_some()
            || unlocked(&mut self.history).is_kept()
            || unlocked(&mut self.digests).is_some()
    }

    /// Records that a chunk's page no longer equals its copy on disk, its version in the last
    /// checkpoint, its digest or its last commit. The change feed is told apart.
    #[inline]
    pub(super) fn note_changed(&mut self, id: ChunkId) {
        self.occupied.insert(id);
        if R::EVICTS {
            self.directory.forget_place(id);
        }
        let history = unlocked(&mut self.history);
        if history.is_kept() {
            history.note_changed(self.directory.key(id), R::EVICTS);
        }
        if let Some(digests) = unlocked(&mut self.digests) {
            digests.note_changed(id);
        }
        if let Some(durable) = &mut self.durable {
            durable.note_page(id);
        }
    }
}
