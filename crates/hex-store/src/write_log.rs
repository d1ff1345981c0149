//! Which cells were written, in order, so that a sleeping rule wakes only beside them.
//!
//! The change feed names each chunk once, for readers who redo a whole chunk. This log is finer
//! and cheaper to add to, but names a chunk as often as it was written.

use std::collections::VecDeque;

use hex_core::{Bitboard, CHUNK_SIDE, ChunkKey, FieldSet};

/// The writes to single cells that are logged one by one between two steps. Later ones are logged
/// as whole chunks, which lets further writes to those chunks take the fast path.
const SINGLE_CELLS: u32 = 4096;

/// The log holds two entries for each chunk, and this many more. A reader that is further behind
/// loses little by looking at the whole world.
const SPARE_ENTRIES: usize = 1 << 16;

/// A cheap bound on some cells of a chunk: each of them is in one of `rows` and in one of
/// `columns`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint {
    /// A bit for each row.
    pub rows: u32,
    /// A bit for each column.
    pub columns: u32,
}

impl Footprint {
    /// The whole chunk.
    pub const ALL: Self = Self { rows: u32::MAX, columns: u32::MAX };

    /// The smallest footprint that covers `cells`.
    #[inline(always)]
    pub fn of(cells: &Bitboard) -> Self {
        let columns = cells.rows.iter().fold(0, |columns, row| columns | row);
        Self { rows: cells.occupied_rows(), columns }
    }

    /// Whether it covers the cell in `slot`.
    #[inline]
    pub fn covers(self, slot: usize) -> bool {
        self.rows >> (slot / CHUNK_SIDE) & self.columns >> (slot % CHUNK_SIDE) & 1 != 0
    }
}

/// An entry of the log.
#[derive(Clone, Copy, Debug)]
pub struct Write {
    /// The chunk.
    pub key: ChunkKey,
    /// The fields that may have changed. A chunk that came or went has [`FieldSet::ALL`].
    pub fields: FieldSet,
    /// The cells that may have changed.
    pub cells: Footprint,
}

/// A place in a [`WriteLog`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bookmark {
    entry: u64,
    decay_steps: u64,
}

/// The writes since the oldest [`Bookmark`] in use. It is off until the first one is made, and
/// again once the last is too far behind.
#[derive(Debug, Default)]
pub struct WriteLog {
    entries: VecDeque<Write>,
    /// The number of the first of `entries`.
    first: u64,
    /// The number of the entry at the latest bookmark, while the log is on.
    latest_bookmark: Option<u64>,
    limit: usize,
    single_cells_left: u32,
    decay_steps: u64,
}

impl WriteLog {
    /// Tells the log the world's size and count of decay steps, and renews its allowance of single
    /// cells. It is called before each reading.
    pub(crate) fn catch_up(&mut self, chunk_count: usize, decay_steps: u64) {
        self.limit = 2 * chunk_count + SPARE_ENTRIES;
        (self.single_cells_left, self.decay_steps) = (SINGLE_CELLS, decay_steps);
    }

    /// A bookmark at the end of the log. Making one turns the log on.
    pub fn bookmark(&mut self) -> Bookmark {
        Bookmark { entry: *self.latest_bookmark.insert(self.end()), decay_steps: self.decay_steps }
    }

    /// The writes since a bookmark, unless some are forgotten.
    pub fn since(&self, bookmark: Bookmark) -> Option<impl ExactSizeIterator<Item = &Write>> {
        Some(self.entries.range(bookmark.entry.checked_sub(self.first)? as usize..))
    }

    /// Whether the ages of all filled cells have moved since a bookmark.
    pub fn has_aged(&self, bookmark: Bookmark) -> bool {
        bookmark.decay_steps != self.decay_steps
    }

    /// Forgets the writes before a bookmark.
    pub fn forget_before(&mut self, bookmark: Bookmark) {
        self.forget(bookmark.entry.saturating_sub(self.first) as usize);
    }

    #[inline]
    pub(crate) fn is_on(&self) -> bool {
        self.latest_bookmark.is_some()
    }

    /// Whether writes to single cells are to come here one by one.
    #[inline]
    pub(crate) fn wants_single_cells(&self) -> bool {
        self.is_on() && self.single_cells_left > 0
    }

    #[inline]
    pub(crate) fn record_cell(&mut self, key: ChunkKey, fields: FieldSet, slot: usize) {
        self.single_cells_left = self.single_cells_left.saturating_sub(1);
        let (rows, columns) = (1 << (slot / CHUNK_SIDE % CHUNK_SIDE), 1 << (slot % CHUNK_SIDE));
        self.record(key, fields, Footprint { rows, columns });
    }

    #[inline]
    pub(crate) fn record(&mut self, key: ChunkKey, fields: FieldSet, cells: Footprint) {
        let Some(latest_bookmark) = self.latest_bookmark.filter(|_| !fields.is_empty()) else {
            return;
        };
        // Writes to one chunk in a row share an entry, unless a bookmark lies between them.
        let is_last_unread = latest_bookmark < self.end();
        match self.entries.back_mut().filter(|last| is_last_unread && last.key == key) {
            Some(last) => {
                last.fields |= fields;
                last.cells.rows |= cells.rows;
                last.cells.columns |= cells.columns;
            }
            None => self.entries.push_back(Write { key, fields, cells }),
        }
        if self.entries.len() > self.limit {
            self.overflow(latest_bookmark);
        }
    }

    /// Forgets the oldest quarter of a full log, and turns it off if that leaves every bookmark
    /// behind.
    #[cold]
    fn overflow(&mut self, latest_bookmark: u64) {
        self.forget(self.entries.len() / 4);
        if latest_bookmark < self.first {
            *self = Self { first: self.end(), ..Self::default() };
        }
    }

    fn forget(&mut self, count: usize) {
        self.entries.drain(..count);
        self.first += count as u64;
    }

    fn end(&self) -> u64 {
        self.first + self.entries.len() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_that_falls_behind_is_told_so_and_then_costs_nothing() {
        let mut log = WriteLog::default();
        log.catch_up(0, 0);
        let write = |log: &mut WriteLog, count: usize| {
            (0..count).for_each(|q| log.record_cell(ChunkKey::new(q as i32, 0), FieldSet::ALL, 0));
        };
        let early = log.bookmark();
        write(&mut log, SPARE_ENTRIES);
        assert_eq!(log.since(early).unwrap().len(), SPARE_ENTRIES);
        let late = log.bookmark();
        write(&mut log, 5);
        assert!(log.since(early).is_none() && log.since(late).unwrap().len() == 5);
        write(&mut log, 2 * SPARE_ENTRIES);
        assert!(log.since(late).is_none() && !log.is_on() && log.entries.capacity() == 0);
    }
}
