//! What a delta stands on, which both sides hash to show that they agree.

use hex_core::{ChunkKey, Page, Planes, Schema};
use hex_store::{Draft, HexWorld, Residency, WorldIdentity};
use xxhash_rust::xxh3::Xxh3Default;

use super::ReplicaError;
use super::error::store;
use super::header::parts;

/// The world's identity, tick and counts, and the cells of each chunk that a delta patches.
pub(super) struct Base<S: Schema> {
    hasher: Xxh3Default,
    /// The chunk last read, whether it exists, and whether it has cells: its own, or scenery.
    cells: Draft<S>,
    exists: bool,
    has_cells: bool,
    bytes: Vec<u8>,
}

impl<S: Schema> Base<S> {
    pub(super) fn new<R: Residency>(world: &HexWorld<R, S>) -> Self {
        let mut hasher = Xxh3Default::new();
        // Without the names of variants, which the two sides need not share and version 1 lacked.
        let identity = WorldIdentity { schema: S::identity(), ..world.identity() };
        parts(&identity).for_each(|text| hasher.update(text.as_bytes()));
        let numbers = [world.tick(), world.chunk_count() as u64, world.cell_count()];
        hasher.update(numbers.map(u64::to_le_bytes).as_flattened());
        let bytes = vec![0; S::PAGE_BYTE_SIZE];
        Self { hasher, cells: Draft::new(), exists: false, has_cells: false, bytes }
    }

    /// Reads a chunk, and gives its cells with true ages.
    pub(super) fn read<R: Residency>(
        &mut self,
        world: &HexWorld<R, S>,
        key: ChunkKey,
    ) -> Result<&Page<S>, ReplicaError> {
        let chunk = world.read_chunk(key).map_err(store)?;
        (self.exists, self.has_cells) = (world.has_chunk(key), chunk.is_some());
        match chunk {
            Some(chunk) => chunk.copy_to(self.cells.page_mut()),
            None => Page::<S>::clear(self.cells.page_mut()),
        }
        Ok(self.cells.page())
    }

    /// Adds the chunk last read to the hash.
    pub(super) fn add(&mut self) {
        self.hasher.update(&[self.exists.into()]);
        if self.has_cells {
            self.cells.page().encode(&mut self.bytes);
            self.hasher.update(&self.bytes);
        }
    }

    pub(super) fn hash(&self) -> u64 {
        self.hasher.digest()
    }
}
