//! Where the edits of a world on a read-only database go.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hex_core::ChunkKey;
use hex_store::{BackingStore, SpillFile, StoreError};

/// Writes that lie over a snapshot and never reach its file.
#[derive(Debug)]
pub(crate) struct Scratch {
    pub(crate) folder: PathBuf,
    /// Made on the first write.
    pages: Option<SpillFile>,
    /// `None` hides a stored blob.
    pub(crate) blobs: BTreeMap<String, Option<Vec<u8>>>,
}

impl Scratch {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder, pages: None, blobs: BTreeMap::new() }
    }

    /// The file with the page of `key`, if that was written.
    pub(crate) fn holder(&self, key: ChunkKey) -> Option<&SpillFile> {
        self.pages.as_ref().filter(|pages| pages.contains(key))
    }

    pub(crate) fn write_page(&mut self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
        let pages = match &mut self.pages {
            Some(pages) => pages,
            none => none.insert(SpillFile::new(&self.folder)?),
        };
        pages.write_page(key, bytes)
    }

    pub(crate) fn clear(&mut self) {
        self.pages = None;
        self.blobs.clear();
    }
}
