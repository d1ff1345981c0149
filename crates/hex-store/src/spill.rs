//! Temporary files of pages, which vanish when they are dropped, even after a crash.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use ahash::AHashMap;
use hex_core::ChunkKey;

use crate::parallel::lock;
use crate::record::Place;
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
    files: [OnceLock<File>; WHOLE + 1],
    rooms: Mutex<[Room; WHOLE + 1]>,
}

/// The places of one file that are not taken: some below `end`, and all from there on.
#[derive(Debug, Default)]
struct Room {
    free: Vec<u32>,
    end: u32,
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
        let mut list = [[0; 4]; LIST_LENS[WHOLE - 1]];
        let size = pack(page, &mut list).and_then(|len| LIST_LENS.iter().position(|&n| len <= n));
        let bytes = size.map_or(page, |size| list[..LIST_LENS[size]].as_flattened());
        let place = self.take(size.unwrap_or(WHOLE));
        self.write_at(place, bytes).map(|()| place).inspect_err(|_| self.free([place]))
    }

    /// A place for a whole page that [`write_at`](Self::write_at) may fill later.
    pub(crate) fn reserve(&self) -> Place {
        self.take(WHOLE)
    }

    pub(crate) fn write_at(&self, place: Place, bytes: &[u8]) -> Result<(), StoreError> {
        let (size, index) = split(place);
        let written = self.file(size).and_then(|file| write_at(file, bytes, index));
        written.map_err(|cause| self.failed(cause))
    }

    pub(crate) fn read(&self, place: Place, page: &mut [u8]) -> Result<(), StoreError> {
        let (size, index) = split(place);
        let read = |bytes: &mut [u8]| {
            let read = self.file(size).and_then(|file| read_at(file, bytes, index));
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
        places.into_iter().map(split).for_each(|(size, index)| rooms[size].free.push(index));
    }

    fn take(&self, size: usize) -> Place {
        let Room { free, end } = &mut lock(&self.rooms)[size];
        let index = free.pop().unwrap_or_else(|| std::mem::replace(end, *end + 1));
        assert!(index >> INDEX_BITS == 0, "a spill file holds at most 2^30 pages");
        Place((size as u32) << INDEX_BITS | index)
    }

    fn file(&self, size: usize) -> io::Result<&File> {
        if let Some(file) = self.files[size].get() {
            return Ok(file);
        }
        let file = tempfile::tempfile_in(self.path())?;
        Ok(self.files[size].get_or_init(|| file))
    }

    fn path(&self) -> PathBuf {
        self.folder.clone().unwrap_or_else(std::env::temp_dir)
    }

    fn failed(&self, cause: io::Error) -> StoreError {
        StoreError::Spill { folder: self.path(), cause }
    }
}

fn split(place: Place) -> (usize, u32) {
    ((place.0 >> INDEX_BITS) as usize, place.0 & ((1 << INDEX_BITS) - 1))
}

/// Lists the bytes of a page that are not zero, and returns how many, if they fit.
fn pack(page: &[u8], list: &mut [Entry]) -> Option<usize> {
    let (mut len, (runs, [])) = (0, page.as_chunks::<16>()) else { return None };
    // Counting is vectorised, and turns a full page away after its first few hundred bytes.
    let count = |run: &[u8]| usize::from(run.iter().map(|&byte| u8::from(byte != 0)).sum::<u8>());
    page.chunks(128).try_fold(list.len(), |room, run| room.checked_sub(count(run)))?;
    if page.len() >> 24 != 0 {
        return None;
    }
    for (start, run) in (0u32..).step_by(16).zip(runs).filter(|(_, run)| **run != [0; 16]) {
        for (offset, &value) in (start..).zip(run).filter(|(_, value)| **value != 0) {
            *list.get_mut(len)? = (offset | u32::from(value) << 24).to_le_bytes();
            len += 1;
        }
    }
    Some(len)
}

/// A [`BackingStore`] in nameless temporary files, for a store of your own to build on. A world
/// that is given no store has the same by itself.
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

#[cfg(unix)]
use std::os::unix::fs::FileExt;

#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], index: u32) -> io::Result<()> {
    file.read_exact_at(bytes, u64::from(index) * bytes.len() as u64)
}

#[cfg(unix)]
fn write_at(file: &File, bytes: &[u8], index: u32) -> io::Result<()> {
    file.write_all_at(bytes, u64::from(index) * bytes.len() as u64)
}

/// Held from a seek until the transfer that follows it.
#[cfg(not(unix))]
static CURSORS: Mutex<()> = Mutex::new(());

#[cfg(not(unix))]
fn read_at(mut file: &File, bytes: &mut [u8], index: u32) -> io::Result<()> {
    let _held = lock(&CURSORS);
    io::Seek::seek(&mut file, io::SeekFrom::Start(u64::from(index) * bytes.len() as u64))?;
    io::Read::read_exact(&mut file, bytes)
}

#[cfg(not(unix))]
fn write_at(mut file: &File, bytes: &[u8], index: u32) -> io::Result<()> {
    let _held = lock(&CURSORS);
    io::Seek::seek(&mut file, io::SeekFrom::Start(u64::from(index) * bytes.len() as u64))?;
    io::Write::write_all(&mut file, bytes)
}
