//! Changing any number of records, all or nothing, in one pass over the pages that hold them.

use std::sync::Arc;

use h3o::CellIndex;
use hex_core::{CHUNK_CELLS, Field, Page, Planes, Schema};
use hex_store::StoreError;
use hex_store::engine::{Batch, Engine};

use super::record::{Record, cell_byte_size, find, key_of, record_words};
use super::{Archive, Cursor, Totals, Word, WordField, chunk_key};

/// Changes to an archive, which come in the order of [`CellIndex`]. The new pages wait in a batch,
/// within the budget, and dropping it changes nothing.
pub(crate) struct Rewrite<'a> {
    archive: &'a mut Archive,
    /// The words of a record.
    width: usize,
    batch: Box<Batch<Word>>,
    totals: Totals,
    /// The old page that is being rewritten, and how many of its words have been passed.
    old: Cursor,
    passed: usize,
    /// The new records that are in no page yet, and the bound of the next page.
    waiting: Vec<u64>,
    bound: u64,
    /// The bounds of the pages that were made, and with `false` of those that were emptied.
    outcomes: Vec<(u64, bool)>,
    record: Record,
}

impl<'a> Rewrite<'a> {
    pub(crate) fn of_states<S: Schema>(archive: &'a mut Archive) -> Result<Self, StoreError> {
        Self::begin(archive, record_words(cell_byte_size::<S>()))
    }

    pub(super) fn begin(archive: &'a mut Archive, width: usize) -> Result<Self, StoreError> {
        Ok(Self {
            batch: archive.world.batch(&[])?,
            totals: archive.totals,
            archive,
            width,
            old: Cursor::default(),
            passed: 0,
            waiting: Vec::new(),
            bound: 0,
            outcomes: Vec::new(),
            record: Record::default(),
        })
    }

    /// The archive, as it was before any change.
    pub(crate) fn before(&self) -> &Archive {
        self.archive
    }

    /// Keeps the children of `cell`, or with `None` forgets them.
    pub(crate) fn set<S: Schema>(
        &mut self,
        cell: CellIndex,
        children: Option<&[S]>,
    ) -> Result<(), StoreError> {
        let mut record = std::mem::take(&mut self.record);
        let outcome = self.replace(
            key_of(cell.into()),
            children.map(|children| record.of_states(cell, children)),
        );
        self.record = record;
        outcome
    }

    pub(super) fn replace(&mut self, key: u64, record: Option<&[u64]>) -> Result<(), StoreError> {
        if !self.old.keys.contains(&key) {
            self.close_page()?;
            self.old.load(self.archive, key, self.width)?;
            (self.passed, self.bound) = (0, self.old.keys.start);
        }
        let rest = &self.old.words[self.passed..];
        let found = find(rest, self.width, key);
        let (Ok(before) | Err(before)) = found;
        self.waiting.extend(&rest[..before]);
        self.passed += before;
        if found.is_ok() {
            self.totals.remove(&rest[before..][..self.width]);
            self.passed += self.width;
        }
        if let Some(record) = record {
            self.totals.add(record);
            self.waiting.extend(record);
        }
        self.write_full_pages()
    }

    /// Makes the changes.
    pub(crate) fn finish(mut self) -> Result<(), StoreError> {
        self.close_page()?;
        let Self { archive, batch, totals, outcomes, .. } = self;
        archive.world.apply(batch, archive.world.tick());
        archive.totals = totals;
        for (bound, exists) in outcomes {
            if archive.bounds.contains(&bound) != exists {
                let bounds = Arc::make_mut(&mut archive.bounds);
                _ = if exists { bounds.insert(bound) } else { bounds.remove(&bound) };
            }
        }
        Ok(())
    }

    fn page_words(&self) -> usize {
        CHUNK_CELLS / self.width * self.width
    }

    /// Writes full pages while more than two pages' worth of records wait. The rest stays behind,
    /// so that the last two pages can share it evenly and both have room to grow.
    fn write_full_pages(&mut self) -> Result<(), StoreError> {
        while self.waiting.len() > 2 * self.page_words() {
            self.write_page(self.page_words())?;
        }
        Ok(())
    }

    fn close_page(&mut self) -> Result<(), StoreError> {
        if self.old.keys.is_empty() {
            return Ok(());
        }
        self.waiting.extend(&self.old.words[self.passed..]);
        if self.waiting.is_empty() {
            self.batch.remove(chunk_key(self.bound));
            self.outcomes.push((self.bound, false));
            return Ok(());
        }
        self.write_full_pages()?;
        if self.waiting.len() > self.page_words() {
            self.write_page(self.waiting.len() / self.width / 2 * self.width)?;
        }
        self.write_page(self.waiting.len())
    }

    /// Makes a page of the first `len` words that wait.
    fn write_page(&mut self, len: usize) -> Result<(), StoreError> {
        let mut page = <Page<Word>>::EMPTY;
        WordField::span_mut(&mut page)[..len].copy_from_slice(&self.waiting[..len]);
        self.batch.add_page(&self.archive.world, chunk_key(self.bound), &page)?;
        self.outcomes.push((self.bound, true));
        self.waiting.drain(..len);
        self.bound = self.waiting.first().map_or(self.bound, |&index| key_of(index));
        Ok(())
    }
}
