//! Where a temporary world keeps the pages that its budget cannot hold.

use std::env;
use std::path::{Path, PathBuf};

use hex_world::{BackingStore, ChunkKey, SpillFile, StoreError};

/// A byte that is not zero is packed as its offset and its value.
const ENTRY_BYTES: usize = 3;

/// Room for a few cells, and for a line across a chunk.
const PACKED_BYTES: [usize; 2] = [21 * ENTRY_BYTES, 170 * ENTRY_BYTES];

/// Many systems keep `/tmp` in memory, where spilling would defeat the budget.
pub(crate) fn folder() -> PathBuf {
    let on_disk = PathBuf::from("/var/tmp");
    let is_usable = env::var_os("TMPDIR").is_none() && tempfile::tempfile_in(&on_disk).is_ok();
    if is_usable { on_disk } else { env::temp_dir() }
}

/// Spill files that pack nearly empty pages, so that scattered cells do not take 4 KiB each.
pub(crate) struct Spill {
    packed: [SpillFile; PACKED_BYTES.len()],
    whole: SpillFile,
}

impl Spill {
    pub(crate) fn new(folder: &Path) -> Result<Self, StoreError> {
        let file = || SpillFile::new(folder);
        Ok(Self { packed: [file()?, file()?], whole: file()? })
    }

    fn tiers(&self) -> impl Iterator<Item = (&SpillFile, usize)> {
        self.packed.iter().zip(PACKED_BYTES)
    }
}

impl BackingStore for Spill {
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError> {
        let Some((file, size)) = self.tiers().find(|(file, _)| file.contains(key)) else {
            return self.whole.read_page(key, bytes);
        };
        let mut entries = vec![0; size];
        file.read_page(key, &mut entries)?;
        bytes.fill(0);
        for &[low, high, value] in entries.as_chunks().0 {
            bytes[usize::from(u16::from_le_bytes([low, high]))] |= value;
        }
        Ok(())
    }

    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
        self.remove_page(key)?;
        let count: u16 = bytes.iter().map(|&byte| u16::from(byte != 0)).sum();
        let needed = usize::from(count) * ENTRY_BYTES;
        let Some((file, size)) = self.tiers().find(|&(_, size)| needed <= size) else {
            return self.whole.write_page(key, bytes);
        };
        let mut entries = Vec::with_capacity(size);
        let blocks = (0..).step_by(16).zip(bytes.as_chunks::<16>().0);
        for (start, block) in blocks.filter(|(_, block)| **block != [0; 16]) {
            for (offset, &value) in (start..).zip(block).filter(|(_, value)| **value != 0) {
                let [low, high] = u16::to_le_bytes(offset);
                entries.extend([low, high, value]);
            }
        }
        entries.resize(size, 0);
        file.write_page(key, &entries)
    }

    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError> {
        self.packed.iter().chain([&self.whole]).try_for_each(|file| file.remove_page(key))
    }
}
