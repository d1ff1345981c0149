//! A backing store of your own: one file for each page.
//!
//! `cargo run --example own_store`

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::PathBuf;

use hex_world::BackingStore;
use hex_world::prelude::*;

/// These three methods make a store that lasts as long as its world. For one that outlives it, see
/// "Your own store" in docs/storage.md.
struct PageFiles {
    folder: PathBuf,
}

impl PageFiles {
    fn path(&self, key: ChunkKey) -> PathBuf {
        self.folder.join(format!("{}_{}.page", key.q(), key.r()))
    }
}

impl BackingStore for PageFiles {
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError> {
        let read = File::open(self.path(key)).and_then(|mut file| file.read_exact(bytes));
        read.map_err(StoreError::backend)
    }

    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
        fs::write(self.path(key), bytes).map_err(StoreError::backend)
    }

    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError> {
        match fs::remove_file(self.path(key)) {
            // A chunk that was never evicted has no file.
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.map_err(StoreError::backend),
        }
    }
}

fn main() -> Result<(), hex_world::Error> {
    type World = SparseResidentWorld;

    let folder = tempfile::tempdir()?;
    let store = PageFiles { folder: folder.path().to_owned() };
    let mut world =
        World::new(ResidencyConfig::with_budget(4 * World::PAGE_BYTE_SIZE).store(store))?;
    let mut in_memory = world_empty();

    let island = Region::new((-80, -80), (79, 79));
    world.fill_from(island, &Terrain::new(7))?;
    in_memory.fill_from(island, &Terrain::new(7))?;
    for _ in 0..5 {
        tick_and_decay(&mut world, 0, 1, 0)?;
        tick_and_decay(&mut in_memory, 0, 1, 0)?;
    }
    assert_eq!(world.content_hash()?, in_memory.content_hash()?);

    println!(
        "{} chunks in a budget of 4 pages: {} files, written {} times",
        world.chunk_count(),
        folder.path().read_dir()?.count(),
        world.stats().page_writes,
    );
    Ok(())
}
