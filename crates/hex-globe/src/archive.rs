//! What a planet keeps off its leaves: the detail of coarsened cells, and its last snapshot.
//!
//! Both lie in a sparse world of 64-bit words, which brings the byte budget, the spill file and
//! atomic commits. `docs/planet.md` has the layout.

use h3o::CellIndex;
use hex_core::{CHUNK_CELLS, ChunkKey, Planes, Schema, Unbounded};
use hex_store::{ResidencyConfig, SparseResidentWorld, StoreError};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::PlanetError;
use crate::tree::{BASE_CELLS, BLOCK, digit};

hex_core::schema! {
    pub(crate) struct Word { planet: u64 as WordField }
    filled = |word| word.planet != 0;
}

const WORD: usize = size_of::<u64>();

#[derive(Debug)]
pub(crate) struct Archive {
    pub(crate) world: SparseResidentWorld<Unbounded, Word>,
    /// How many cells have their children kept.
    pub(crate) count: u64,
    /// The wrapping sum of the records' hashes, so that it needs no page to be read.
    pub(crate) hash: u64,
}

/// Where the children of one cell are kept: a word that is 1 if they are, and then their states.
struct Place {
    key: ChunkKey,
    slot: usize,
    words: usize,
}

impl Place {
    /// Cells are numbered by resolution and then by digits, so that near cells share a page.
    fn of<S: Schema>(cell: CellIndex) -> Self {
        let words = const {
            let words = 1 + (BLOCK * cell_byte_size::<S>()).div_ceil(WORD);
            assert!(words <= CHUNK_CELLS, "a planet's state can have at most 1169 bytes");
            words
        };
        let resolution = u8::from(cell.resolution());
        let coarser = BASE_CELLS as u64 * (7_u64.pow(resolution.into()) - 1) / 6;
        let base = u64::from(u8::from(cell.base_cell()));
        let number = coarser + (1..=resolution).fold(base, |n, at| n * 7 + digit(cell, at) as u64);
        let per_page = (CHUNK_CELLS / words) as u64;
        let (page, slot) = (number / per_page, (number % per_page) as usize * words);
        Self { key: ChunkKey::new((page >> 24) as i32, (page & 0xFF_FFFF) as i32), slot, words }
    }
}

impl Archive {
    pub(crate) fn open(config: ResidencyConfig<Word>) -> Result<Self, StoreError> {
        Ok(Self { world: SparseResidentWorld::new(config)?, count: 0, hash: 0 })
    }

    /// Keeps the children of `cell`, all or nothing.
    pub(crate) fn put<S: Schema>(
        &mut self,
        cell: CellIndex,
        children: &[S],
    ) -> Result<(), StoreError> {
        let place = Place::of::<S>(cell);
        let mut record = Vec::with_capacity(place.words * WORD);
        record.extend(1_u64.to_le_bytes());
        children.iter().for_each(|child| encode(child, &mut record));
        record.resize(place.words * WORD, 0);
        self.write(place.key, place.slot, &record)?;
        self.count += 1;
        self.hash = self.hash.wrapping_add(xxh3_64_with_seed(&record, cell.into()));
        Ok(())
    }

    /// Moves the children of `cell` out, all or nothing, and returns whether they were kept.
    pub(crate) fn take<S: Schema>(
        &mut self,
        cell: CellIndex,
        children: &mut [S],
    ) -> Result<bool, PlanetError> {
        let Place { key, slot, words } = Place::of::<S>(cell);
        if !self.world.has_chunk(key) || self.world.fetch_cell(key.position(slot))?.planet == 0 {
            return Ok(false);
        }
        let page = self.page(key)?;
        let mut record: Vec<_> =
            page[slot..][..words].iter().flat_map(|w| w.to_le_bytes()).collect();
        let is_last = page.chunks_exact(words).filter(|record| record[0] != 0).count() == 1;
        for (child, bytes) in children.iter_mut().zip(record[WORD..].chunks(cell_byte_size::<S>()))
        {
            *child = decode(bytes)?;
        }
        let hash = xxh3_64_with_seed(&record, cell.into());
        if is_last {
            self.world.remove_chunk(key)?;
        } else {
            record.fill(0);
            self.write(key, slot, &record)?;
        }
        (self.count, self.hash) = (self.count.saturating_sub(1), self.hash.wrapping_sub(hash));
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
        // Last first, so that a failure leaves no gap to hide the others behind.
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

    /// The words of a page that has just been fetched.
    fn page(&self, key: ChunkKey) -> Result<&[u64], StoreError> {
        let page = self.world.field_span::<WordField>(key).map_err(StoreError::backend)?;
        Ok(page.map_or(&[], |page| page))
    }

    /// Only the first word can fail, as it brings the page into memory.
    fn write(&mut self, key: ChunkKey, slot: usize, bytes: &[u8]) -> Result<(), StoreError> {
        (slot..).zip(bytes.as_chunks().0).try_for_each(|(slot, &word)| {
            self.world.set_cell(key.position(slot), Word { planet: u64::from_le_bytes(word) })
        })
    }
}

fn snapshot_key(page: usize) -> ChunkKey {
    ChunkKey::new(-1 - (page >> 24) as i32, (page & 0xFF_FFFF) as i32)
}

pub(crate) const fn cell_byte_size<S: Schema>() -> usize {
    S::PAGE_BYTE_SIZE / CHUNK_CELLS
}

/// Appends the fields of `state`, little-endian, in the order declared.
pub(crate) fn encode<S: Schema>(state: &S, bytes: &mut Vec<u8>) {
    let (mut planes, start) = (<S::Planes<1>>::EMPTY, bytes.len());
    planes.set(0, *state);
    bytes.resize(start + cell_byte_size::<S>(), 0);
    planes.encode(&mut bytes[start..]);
}

/// Reads what [`encode`] wrote.
pub(crate) fn decode<S: Schema>(bytes: &[u8]) -> Result<S, PlanetError> {
    let mut planes = <S::Planes<1>>::EMPTY;
    planes.decode(bytes).map_err(|invalid| PlanetError::Damaged(invalid.to_string()))?;
    Ok(planes.get(0))
}
