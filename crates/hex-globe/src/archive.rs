//! The *archive*: all that a planet stores besides its present leaves.
//!
//! | part | is |
//! | --- | --- |
//! | kept detail | the states of children that were coarsened away, for when they return |
//! | snapshot | the leaves and the settings as bytes, written for each commit |
//!
//! Both lie in the pages of a sparse world, which brings the byte budget, the spill file,
//! checkpoints and atomic commits. A *record* holds the children of one cell. Records are packed
//! into pages in the order of [`CellIndex`], as in the leaves of a B-tree. A page's chunk key is
//! made from its *bound*: the least cell key that belongs in it.
//!
//! ```text
//!   bound 0                       bound 700
//!   | 12 | 95 | 340 | zeros |     | 700 | 911 | zeros |      a record for 500 belongs in the first
//! ```
//!
//! `docs/formats/planet.md` has the layout.

mod convert;
mod record;
mod rewrite;

use std::collections::BTreeSet;
use std::sync::Arc;

use h3o::CellIndex;
use hex_core::{CHUNK_CELLS, ChunkKey, Planes, Schema, Unbounded};
use hex_store::engine::{PlanetWord as Word, PlanetWordField as WordField};
use hex_store::{Checkpoint, ResidencyConfig, SparseResidentWorld, StoreError};

#[cfg(feature = "db")]
pub(crate) use self::convert::RawRecord;
use self::record::{Record, find, record_hash, record_words};
pub(crate) use self::record::{cell_byte_size, decode, encode, key_of};
pub(crate) use self::rewrite::Rewrite;
use crate::PlanetError;

type World = SparseResidentWorld<Unbounded, Word>;

#[derive(Clone, Debug)]
pub(crate) struct Archive {
    pub(crate) world: World,
    pub(crate) totals: Totals,
    /// The bound of each page of records.
    bounds: Arc<BTreeSet<u64>>,
}

/// What is known of the records without reading one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Totals {
    /// How many cells have their children kept.
    pub(crate) count: u64,
    /// The wrapping sum of the records' hashes.
    pub(crate) hash: u64,
}

impl Totals {
    fn add(&mut self, record: &[u64]) {
        (self.count, self.hash) = (self.count + 1, self.hash.wrapping_add(record_hash(record)));
    }

    fn remove(&mut self, record: &[u64]) {
        self.count = self.count.saturating_sub(1);
        self.hash = self.hash.wrapping_sub(record_hash(record));
    }
}

/// An archive as it was at one time.
#[derive(Clone)]
pub(crate) struct ArchiveCheckpoint {
    world: Checkpoint<Unbounded, Word>,
    totals: Totals,
    bounds: Arc<BTreeSet<u64>>,
}

impl ArchiveCheckpoint {
    pub(crate) fn to_archive(&self) -> Result<Archive, StoreError> {
        Ok(Archive {
            world: self.world.to_world()?,
            totals: self.totals,
            bounds: self.bounds.clone(),
        })
    }
}

impl Archive {
    pub(crate) fn open(config: ResidencyConfig<Word>) -> Result<Self, StoreError> {
        let world = World::new(config)?;
        let bounds = world.chunk_keys().into_iter().filter_map(bound_of).collect();
        Ok(Self { world, totals: Totals::default(), bounds: Arc::new(bounds) })
    }

    pub(crate) fn fork(&self, byte_budget: usize) -> Result<Self, StoreError> {
        Ok(Self {
            world: self.world.fork(byte_budget)?,
            totals: self.totals,
            bounds: self.bounds.clone(),
        })
    }

    pub(crate) fn checkpoint(&self) -> ArchiveCheckpoint {
        ArchiveCheckpoint {
            world: self.world.checkpoint(),
            totals: self.totals,
            bounds: self.bounds.clone(),
        }
    }

    pub(crate) fn restore(&mut self, checkpoint: &ArchiveCheckpoint) -> Result<(), StoreError> {
        self.world.restore(&checkpoint.world)?;
        (self.totals, self.bounds) = (checkpoint.totals, checkpoint.bounds.clone());
        Ok(())
    }

    /// Keeps the children of `cell`, which has none kept, all or nothing.
    pub(crate) fn put<S: Schema>(
        &mut self,
        cell: CellIndex,
        children: &[S],
    ) -> Result<(), StoreError> {
        self.insert(Record::default().of_states(cell, children))
    }

    fn insert(&mut self, record: &[u64]) -> Result<(), StoreError> {
        let (key, width) = (key_of(record[0]), record.len());
        if let Some(bound) = self.bound_for(key) {
            let mut page = self.world.field_span_mut::<WordField>(chunk_key(bound))?;
            let page = &mut page[..CHUNK_CELLS / width * width];
            if page[page.len() - width] == 0 {
                let (Ok(at) | Err(at)) = find(page, width, key);
                page.copy_within(at..page.len() - width, at + width);
                page[at..][..width].copy_from_slice(record);
                self.totals.add(record);
                return Ok(());
            }
        }
        let mut rewrite = Rewrite::begin(self, width)?;
        rewrite.replace(key, Some(record))?;
        rewrite.finish()
    }

    /// Moves the children of `cell` out, all or nothing, and returns whether they were kept.
    pub(crate) fn take<S: Schema>(
        &mut self,
        cell: CellIndex,
        children: &mut [S],
    ) -> Result<bool, PlanetError> {
        let (key, width) = (key_of(cell.into()), record_words(cell_byte_size::<S>()));
        let Some(bound) = self.bound_for(key) else { return Ok(false) };
        self.world.ensure_resident(chunk_key(bound))?;
        let page =
            self.world.field_span::<WordField>(chunk_key(bound)).map_err(StoreError::backend)?;
        let page = page.map_or(&[][..], |page| page);
        let Ok(at) = find(page, width, key) else { return Ok(false) };
        Record::default().read_states(&page[at..][..width], children)?;
        let mut totals = self.totals;
        totals.remove(&page[at..][..width]);
        if page[width] == 0 {
            self.world.remove_chunk(chunk_key(bound))?;
            Arc::make_mut(&mut self.bounds).remove(&bound);
        } else {
            let mut page = self.world.field_span_mut::<WordField>(chunk_key(bound))?;
            page.copy_within(at + width.., at);
            page[CHUNK_CELLS - width..].fill(0);
        }
        self.totals = totals;
        Ok(true)
    }

    /// Replaces the snapshot. It is padded with zeros to whole pages.
    pub(crate) fn write_snapshot(&mut self, mut bytes: Vec<u8>) -> Result<(), StoreError> {
        let page_count = bytes.len().div_ceil(Word::PAGE_BYTE_SIZE);
        bytes.resize(page_count * Word::PAGE_BYTE_SIZE, 0);
        for (page, bytes) in bytes.chunks(Word::PAGE_BYTE_SIZE).enumerate() {
            let mut chunk = self.world.chunk_mut(snapshot_key(page))?;
            chunk.decode(bytes).expect("a word can hold any bits");
        }
        // Remove the pages that are left over, the last first. Pages are counted up to the first
        // gap, so a failure must not leave one with more pages behind it.
        for page in (page_count..self.snapshot_page_count()).rev() {
            self.world.remove_chunk(snapshot_key(page))?;
        }
        Ok(())
    }

    /// The snapshot, which is empty in a new store.
    pub(crate) fn read_snapshot(&self) -> Result<Vec<u8>, StoreError> {
        let mut bytes = vec![0; self.snapshot_page_count() * Word::PAGE_BYTE_SIZE];
        for (page, bytes) in bytes.chunks_mut(Word::PAGE_BYTE_SIZE).enumerate() {
            if let Some(chunk) = self.world.read_chunk(snapshot_key(page))? {
                chunk.page().encode(bytes);
            }
        }
        Ok(bytes)
    }

    fn snapshot_page_count(&self) -> usize {
        (0..).take_while(|&page| self.world.has_chunk(snapshot_key(page))).count()
    }

    /// The bound of the page that a cell's record belongs in, if there is such a page.
    fn bound_for(&self, key: u64) -> Option<u64> {
        self.bounds.range(..=key).next_back().copied()
    }
}

/// A copy of one page of records, which serves a run of keys without another look-up.
#[derive(Default)]
pub(crate) struct Cursor {
    keys: std::ops::Range<u64>,
    /// Its records, without the padding.
    words: Vec<u64>,
    record: Record,
}

impl Cursor {
    /// Reads the children of `cell`, and returns whether they were kept.
    pub(crate) fn get<S: Schema>(
        &mut self,
        archive: &Archive,
        cell: CellIndex,
        children: &mut [S],
    ) -> Result<bool, PlanetError> {
        let (key, width) = (key_of(cell.into()), record_words(cell_byte_size::<S>()));
        if !self.keys.contains(&key) {
            self.load(archive, key, width)?;
        }
        let Ok(at) = find(&self.words, width, key) else { return Ok(false) };
        self.record.read_states(&self.words[at..][..width], children).map(|()| true)
    }

    /// Moves to the page for `key`. Below the first bound, that is an empty one with the bound 0.
    fn load(&mut self, archive: &Archive, key: u64, width: usize) -> Result<(), StoreError> {
        let bound = archive.bound_for(key).unwrap_or(0);
        let chunk = archive.world.read_chunk(chunk_key(bound))?;
        let page = chunk.as_ref().map_or(&[][..], |chunk| chunk.field_span::<WordField>());
        let count = page.chunks_exact(width).take_while(|record| record[0] != 0).count();
        self.words.clear();
        self.words.extend(&page[..count * width]);
        self.keys = bound..archive.bounds.range(key + 1..).next().copied().unwrap_or(u64::MAX);
        Ok(())
    }
}

/// Each axis of a chunk key takes this many bits of a bound.
const AXIS_BITS: u32 = 26;

fn chunk_key(bound: u64) -> ChunkKey {
    ChunkKey::new((bound >> AXIS_BITS) as i32, (bound % (1 << AXIS_BITS)) as i32)
}

/// `None` for a page of the snapshot.
fn bound_of(key: ChunkKey) -> Option<u64> {
    Some(u64::try_from(key.q()).ok()? << AXIS_BITS | u64::try_from(key.r()).ok()?)
}

fn snapshot_key(page: usize) -> ChunkKey {
    ChunkKey::new(-1 - (page >> 24) as i32, (page & 0xFF_FFFF) as i32)
}
