//! Temporary files of pages, which vanish when they are dropped, even after a crash.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use ahash::AHashMap;
use hex_core::ChunkKey;

use crate::parallel::lock;
use crate::record::Place;
use crate::scratch::{Scratch, temp_folder};
use crate::{BackingStore, StoreError};

/// A nearly empty page is stored as a list of its bytes that are not zero, so that scattered cells
/// do not take a page each. An entry is such a byte's offset, in three bytes, and its value.
type Entry = [u8; 4];

/// The entries that each size of list has room for: a few cells, and a line across a chunk.
const LIST_LENS: [usize; 2] = [16, 128];

/// Each size has a file of its own, and whole pages have the last.
const WHOLE: usize = LIST_LENS.len();

/// A [`Place`] is the number of a file, above this many bits of an index in it.
const INDEX_BITS: u32 = 30;

/// Pages at numbered places. Any thread may read or write a place that it holds.
#[derive(Debug)]
pub(crate) struct PageFile {
    /// With `None`, the system's folder for temporary files.
    pub(crate) folder: Option<PathBuf>,
    /// Each is made when it is first written.
    files: [OnceLock<Scratch>; WHOLE + 1],
    rooms: Mutex<[Room; WHOLE + 1]>,
}

/// The places of one file that are not taken: some below `end`, and all from there on.
#[derive(Debug, Default)]
struct Room {
    /// The free places, as they were given back, and those of them that have been sorted, highest
    /// first.
    freed: Vec<u32>,
    sorted: Vec<u32>,
    end: u32,
}

impl Room {
    /// The place that was given back last, which is the likeliest to be in a cache.
    fn take_latest(&mut self) -> u32 {
        self.freed.pop().unwrap_or_else(|| self.take_next())
    }

    /// The next place of a pass through the file, so that places taken in turn tend to adjoin.
    fn take_next(&mut self) -> u32 {
        if self.sorted.is_empty() && !self.freed.is_empty() {
            self.sorted = std::mem::take(&mut self.freed);
            self.sorted.sort_unstable_by(|a, b| b.cmp(a));
        }
        self.sorted.pop().unwrap_or_else(|| {
            self.end += 1;
            self.end - 1
        })
    }
}

impl PageFile {
    pub(crate) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, files: Default::default(), rooms: Mutex::default() }
    }

    /// Makes the main file now, so that a bad folder shows before any page depends on it.
    pub(crate) fn prepare(&self) -> Result<(), StoreError> {
        self.file(WHOLE).map(drop).map_err(|cause| self.failed(cause))
    }

    /// Stores a page at a new place.
    pub(crate) fn write(&self, page: &[u8]) -> Result<Place, StoreError> {
        let place = self.take(size_for(page));
        self.write_at(place, page).map(|()| place).inspect_err(|_| self.free([place]))
    }

    /// Stores pages that lie one after another, each at a new place. Those whose places adjoin take
    /// one system call together.
    pub(crate) fn write_all(
        &self,
        pages: &[u8],
        page_size: usize,
    ) -> Result<Vec<Place>, StoreError> {
        let sizes: Vec<_> = pages.chunks(page_size).map(size_for).collect();
        let places: Vec<_> = {
            let rooms = &mut lock(&self.rooms);
            sizes.into_iter().map(|size| join(size, rooms[size].take_next())).collect()
        };
        let mut rest = pages;
        let mut runs = places.chunk_by(|&a, &b| split(a).0 == WHOLE && b.0 == a.0 + 1);
        let written = runs.try_for_each(|run| {
            let bytes = rest.split_off(..run.len() * page_size).expect("each place has a page");
            self.write_from(run[0], bytes, page_size)
        });
        written.inspect_err(|_| self.free(places.iter().copied())).map(|()| places)
    }

    /// A place for a whole page that [`write_at`](Self::write_at) may fill later.
    pub(crate) fn reserve(&self) -> Place {
        self.take(WHOLE)
    }

    pub(crate) fn write_at(&self, place: Place, page: &[u8]) -> Result<(), StoreError> {
        self.write_from(place, page, page.len())
    }

    /// Writes one page as a list, or any number of whole pages from `first` on.
    fn write_from(&self, first: Place, pages: &[u8], page_size: usize) -> Result<(), StoreError> {
        let (size, index) = split(first);
        let write = |bytes: &[u8], unit: usize| {
            let offset = u64::from(index) * unit as u64;
            let written = self.file(size).and_then(|file| file.write_at(bytes, offset));
            written.map_err(|cause| self.failed(cause))
        };
        match LIST_LENS.get(size) {
            Some(&len) => write(pack(pages)[..len].as_flattened(), len * size_of::<Entry>()),
            None => write(pages, page_size),
        }
    }

    pub(crate) fn read(&self, place: Place, page: &mut [u8]) -> Result<(), StoreError> {
        let (size, index) = split(place);
        let read = |bytes: &mut [u8]| {
            let offset = u64::from(index) * bytes.len() as u64;
            let read = self.file(size).and_then(|file| file.read_at(bytes, offset));
            read.map_err(|cause| self.failed(cause))
        };
        let Some(&len) = LIST_LENS.get(size) else { return read(page) };
        let list = &mut [[0; 4]; LIST_LENS[WHOLE - 1]][..len];
        read(list.as_flattened_mut())?;
        page.fill(0);
        for &mut [low, middle, high, value] in list {
            if let Some(byte) = page.get_mut(u32::from_le_bytes([low, middle, high, 0]) as usize) {
                *byte |= value;
            }
        }
        Ok(())
    }

    pub(crate) fn free(&self, places: impl IntoIterator<Item = Place>) {
        let mut rooms = lock(&self.rooms);
        places.into_iter().map(split).for_each(|(size, index)| rooms[size].freed.push(index));
    }

    fn take(&self, size: usize) -> Place {
        join(size, lock(&self.rooms)[size].take_latest())
    }

    fn file(&self, size: usize) -> io::Result<&Scratch> {
        if let Some(file) = self.files[size].get() {
            return Ok(file);
        }
        let file = Scratch::new(&self.path())?;
        Ok(self.files[size].get_or_init(|| file))
    }

    fn path(&self) -> PathBuf {
        self.folder.clone().unwrap_or_else(temp_folder)
    }

    fn failed(&self, cause: io::Error) -> StoreError {
        StoreError::Spill { folder: self.path(), cause }
    }
}

fn join(size: usize, index: u32) -> Place {
    assert!(index >> INDEX_BITS == 0, "a spill file holds at most 2^30 pages");
    Place((size as u32) << INDEX_BITS | index)
}

fn split(place: Place) -> (usize, u32) {
    ((place.0 >> INDEX_BITS) as usize, place.0 & ((1 << INDEX_BITS) - 1))
}

/// The smallest size of list that a page fits, or else [`WHOLE`].
fn size_for(page: &[u8]) -> usize {
    if page.len() >> 24 != 0 || !page.len().is_multiple_of(16) {
        return WHOLE;
    }
    // Counting is vectorised, and turns a full page away after its first few hundred bytes.
    let count = |run: &[u8]| usize::from(run.iter().map(|&byte| u8::from(byte != 0)).sum::<u8>());
    let add = |len, run| Some(len + count(run)).filter(|&len| len <= LIST_LENS[WHOLE - 1]);
    let len = page.chunks(128).try_fold(0, add);
    len.map_or(WHOLE, |len| LIST_LENS.partition_point(|&room| room < len))
}

/// Lists the bytes that are not zero, of a page that fits a list.
fn pack(page: &[u8]) -> [Entry; LIST_LENS[WHOLE - 1]] {
    let (mut list, mut len) = ([[0; 4]; _], 0);
    let runs = (0u32..).step_by(16).zip(page.as_chunks::<16>().0);
    for (start, run) in runs.filter(|(_, run)| **run != [0; 16]) {
        for (offset, &value) in (start..).zip(run).filter(|(_, value)| **value != 0) {
            list[len] = (offset | u32::from(value) << 24).to_le_bytes();
            len += 1;
        }
    }
    list
}

/// A [`BackingStore`] in nameless temporary files, for a store of your own to build on. A world
/// that is given no store has the same by itself. On the web, the pages are compressed in memory.
///
/// # Examples
///
/// ```
/// use hex_core::{Axial, InChunk};
/// use hex_store::{BackingStore, SpillFile};
///
/// let (store, key) = (SpillFile::new(std::env::temp_dir())?, Axial::ORIGIN.chunk_key());
/// store.write_page(key, &[7; 4096])?;
/// let mut page = [0; 4096];
/// store.read_page(key, &mut page)?;
/// assert!(store.contains(key) && page == [7; 4096]);
/// # Ok::<(), hex_store::StoreError>(())
/// ```
#[derive(Debug)]
pub struct SpillFile {
    file: PageFile,
    places: Mutex<AHashMap<ChunkKey, Place>>,
}

impl SpillFile {
    /// An empty store in `folder`.
    ///
    /// # Errors
    ///
    /// If no file can be made there.
    pub fn new(folder: impl AsRef<Path>) -> Result<Self, StoreError> {
        let file = PageFile::new(Some(folder.as_ref().to_owned()));
        file.prepare().map(|()| Self { file, places: Mutex::default() })
    }

    /// Whether it has a page for `key`.
    pub fn contains(&self, key: ChunkKey) -> bool {
        lock(&self.places).contains_key(&key)
    }
}

impl BackingStore for SpillFile {
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError> {
        let places = lock(&self.places);
        let place =
            places.get(&key).ok_or_else(|| StoreError::damaged(key, "it was never written"));
        self.file.read(*place?, bytes)
    }

    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
        let place = self.file.write(bytes)?;
        self.file.free(lock(&self.places).insert(key, place));
        Ok(())
    }

    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError> {
        self.file.free(lock(&self.places).remove(&key));
        Ok(())
    }

    fn spill_folder(&self) -> Option<PathBuf> {
        self.file.folder.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_written_together_read_back_and_reuse_the_free_places() {
        let page = |seed: usize| {
            let len = [1024, 16, 1024, 1024, 17, 128, 129, 0][seed % 8];
            (0..1024).map(move |at| if at < len { 1 + (seed + at) as u8 % 200 } else { 0 })
        };
        let (file, mut held) = (PageFile::new(None), Vec::new());
        for round in 0..20 {
            let seeds = round * 13..round * 13 + 13;
            let pages: Vec<_> = seeds.clone().flat_map(page).collect();
            held.extend(file.write_all(&pages, 1024).unwrap().into_iter().zip(seeds));
            let freed = held.extract_if(.., |(_, seed)| *seed % 5 + 1 < round - *seed / 13);
            file.free(freed.map(|(place, _)| place));
            for &(place, seed) in &held {
                let mut bytes = [9; 1024];
                file.read(place, &mut bytes).unwrap();
                assert!(bytes.into_iter().eq(page(seed)));
            }
        }
        assert!(lock(&file.rooms).iter().map(|room| room.end).sum::<u32>() < 6 * 13);
    }
}
