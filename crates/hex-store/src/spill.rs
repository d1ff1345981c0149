//! The temporary file that holds pages when no other store is given.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use ahash::AHashMap;
use hex_core::ChunkKey;

use crate::{BackingStore, StoreError};

/// A [`BackingStore`] in a nameless temporary file, which vanishes with it, even after a crash.
#[derive(Debug)]
pub struct SpillFile {
    file: File,
    folder: PathBuf,
    places: Mutex<Places>,
}

/// Which page-sized place in the file each chunk has.
#[derive(Debug, Default)]
struct Places {
    taken: AHashMap<ChunkKey, u32>,
    free: Vec<u32>,
}

impl SpillFile {
    /// An empty file in `folder`.
    ///
    /// # Errors
    ///
    /// If no file can be made there.
    pub fn new(folder: impl AsRef<Path>) -> Result<Self, StoreError> {
        let folder = folder.as_ref().to_owned();
        match tempfile::tempfile_in(&folder) {
            Ok(file) => Ok(Self { file, folder, places: Mutex::default() }),
            Err(cause) => Err(StoreError::Spill { folder, cause }),
        }
    }

    /// Whether the file has a page for `key`.
    pub fn contains(&self, key: ChunkKey) -> bool {
        self.places().taken.contains_key(&key)
    }

    fn places(&self) -> MutexGuard<'_, Places> {
        self.places.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn failed(&self, cause: io::Error) -> StoreError {
        StoreError::Spill { folder: self.folder.clone(), cause }
    }
}

impl BackingStore for SpillFile {
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError> {
        let places = self.places();
        let Some(&place) = places.taken.get(&key) else {
            return Err(StoreError::DamagedPage { key, cause: "it was never written".into() });
        };
        read_at(&self.file, bytes, u64::from(place) * bytes.len() as u64)
            .map_err(|cause| self.failed(cause))
    }

    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
        let Places { taken, free } = &mut *self.places();
        let end = taken.len() as u32;
        let place = *taken.entry(key).or_insert_with(|| free.pop().unwrap_or(end));
        write_at(&self.file, bytes, u64::from(place) * bytes.len() as u64)
            .map_err(|cause| self.failed(cause))
    }

    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError> {
        let Places { taken, free } = &mut *self.places();
        free.extend(taken.remove(&key));
        Ok(())
    }
}

#[cfg(unix)]
use std::os::unix::fs::FileExt;

#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(bytes, offset)
}

#[cfg(unix)]
fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

// Callers hold the lock on the places, so nothing moves the cursor between seek and transfer.
#[cfg(not(unix))]
fn read_at(mut file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    io::Seek::seek(&mut file, io::SeekFrom::Start(offset))?;
    io::Read::read_exact(&mut file, bytes)
}

#[cfg(not(unix))]
fn write_at(mut file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    io::Seek::seek(&mut file, io::SeekFrom::Start(offset))?;
    io::Write::write_all(&mut file, bytes)
}
