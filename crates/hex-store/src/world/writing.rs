//! What every write has to keep up: existence, counts, ages, and the records of change.
//!
//! Most of that work is needed once for a chunk, not once for a cell. So the first write to a chunk
//! *opens* it: that loads the page, settles its ages, and tells all that follows changes (the feed,
//! the history, the hash and the next commit). It then stamps the frame with the world's *epoch*.
//! While the stamp matches, a write only stores the cell and updates the counts.
//!
//! When one of those followers catches up, the epoch moves on. That makes every stamp stale at
//! once, so each chunk's next write is reported again.

use std::hint::select_unpredictable;

use hex_core::{Axial, Bitboard, CHUNK_CELLS, CHUNK_SIDE, ChunkKey, FieldSet, Schema, Shape};

use crate::batch::NextPage;
use crate::content::count;
use crate::directory::ChunkId;
use crate::feed::Event;
use crate::frame::Frame;
use crate::parallel::unlocked;
use crate::record::Record;
use crate::vector::outgrows_cache;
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

    /// The slow path of [`open_for_write`](Self::open_for_write), for a chunk's first write in an
    /// epoch.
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
        frame.epoch = *self.epoch.get_mut();
        frame.written = if self.feed.is_read() { written } else { FieldSet::ALL };
        Ok(id)
    }

    /// The fields to report as changed when a chunk comes to exist. Scenery then starts to age and
    /// to be stepped, which matters to every reader. An empty chunk reads as it did before.
    fn fields_changed_by_existence(&self) -> FieldSet {
        if self.generator().is_some() { FieldSet::ALL } else { FieldSet::NONE }
    }

    /// Writes one cell of a chunk that is open for writes.
    #[inline(always)]
    pub(crate) fn put(&mut self, id: PageId, slot: usize, cell: S) {
        let (page, frame) = self.resident.get_mut(id);
        Tally::new(frame, &mut self.totals.cell_count).note(slot, &cell);
        if frame.written == FieldSet::ALL
            && let Some(mut write) = page.writer()
        {
            return write(slot % CHUNK_CELLS, cell);
        }
        self.put_changed_fields(id, slot, cell);
    }

    /// Writes `cells` for as long as they lie in the open chunk `id`, and returns the first that it
    /// has not written. It writes none if a plane is shared or the feed has more to hear, as those
    /// cases need [`put`](Self::put).
    #[inline(always)]
    pub(super) fn put_run(
        &mut self,
        id: PageId,
        cells: &mut impl Iterator<Item = (Axial, S)>,
    ) -> Option<(Axial, S)> {
        let (origin, shape) = (self.resident.key(id).origin(), *self.shape());
        // Scattered writes touch about a byte for each cell: the chunk's frame, and some of its rows.
        let is_cold = outgrows_cache(self.resident.slots.len() * hex_core::CHUNK_CELLS);
        let rows_to_fetch = if is_cold { CHUNK_SIDE } else { 0 };
        let (page, frame, next) = self.resident.get_mut_and_next(id);
        let writer = page.writer().filter(|_| frame.written == FieldSet::ALL);
        let Some(mut write) = writer else { return cells.next() };
        let mut tally = Tally::new(frame, &mut self.totals.cell_count);
        for (turn, (position, cell)) in cells.enumerate() {
            let [row, column] =
                [position.q ^ origin.q, position.r ^ origin.r].map(|it| it as u32 as usize);
            if row >= CHUNK_SIDE || column >= CHUNK_SIDE || !shape.contains(position) {
                return Some((position, cell));
            }
            // Callers tend to go through chunks in the order in which those were made, so each of
            // the first writes prefetches one row of the next page.
            if turn < rows_to_fetch {
                next.prefetch_slots::<CHUNK_SIDE>(FieldSet::ALL, turn * CHUNK_SIDE);
            }
            tally.note(row * CHUNK_SIDE + column, &cell);
            write(row * CHUNK_SIDE + column, cell);
        }
        None
    }

    /// The slow path of [`put`](Self::put). It writes only the fields that change, so that the
    /// other planes stay shared, and tells the feed of those that it has not heard of yet.
    ///
    /// Once the cursors know of every field, and the log of writes wants no more single cells, it
    /// logs the whole chunk as changed. Later writes in this epoch then need no report.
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

    /// Records that a chunk is about to get a new page, and returns its resident one. A chunk that
    /// is not in memory gets a blank page, as its old cells are not needed.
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

    /// Puts a staged page in by trading planes with the chunk, so that `next` is left with the old
    /// ones. There must be room for the chunk in memory. The feed is told only if `is_news`.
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

    /// Gives a chunk a new page that is on the shelf, where `record` says. Any page that it had in
    /// memory is dropped. The feed is told of the `changed` fields, unless that is `None`.
    pub(super) fn replace_with_stored(
        &mut self,
        key: ChunkKey,
        record: Record,
        changed: Option<FieldSet>,
    ) {
        let id = self.directory.entry(key);
        let (is_new, before) = (!self.directory.record(id).exists(), self.filled_count(id));
        self.note_changed(id);
        // The record keeps the old border for now, so that publishing can find the difference.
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
    /// checkpoint, its digest or its last commit. The caller tells the change feed itself.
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

/// Keeps a frame's filled cells up to date through a run of writes. The counts and the woken rows
/// are updated when it is dropped, so they are right even if a user's iterator panics.
struct Tally<'w> {
    frame: &'w mut Frame,
    cell_count: &'w mut u64,
    /// The cells that were filled, less those that were emptied.
    gained: i32,
    /// The rows that were written, as bits.
    rows: u32,
}

impl<'w> Tally<'w> {
    #[inline(always)]
    fn new(frame: &'w mut Frame, cell_count: &'w mut u64) -> Self {
        Self { frame, cell_count, gained: 0, rows: 0 }
    }

    #[inline(always)]
    fn note<S: Schema>(&mut self, slot: usize, cell: &S) {
        let (row, column) = (slot / CHUNK_SIDE % CHUNK_SIDE, slot % CHUNK_SIDE);
        let (cells, is) = (&mut self.frame.rows[row + 1], cell.is_filled());
        self.gained += i32::from(is) - i32::from(*cells & 1 << column != 0);
        *cells = select_unpredictable(is, *cells | 1 << column, *cells & !(1 << column));
        self.rows |= u32::from(S::HAS_AGE) << row;
    }
}

impl Drop for Tally<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.frame.count = self.frame.count.wrapping_add_signed(self.gained);
        self.frame.woken |= self.rows | self.rows << 1 | self.rows >> 1;
        *self.cell_count = self.cell_count.wrapping_add_signed(self.gained.into());
    }
}
