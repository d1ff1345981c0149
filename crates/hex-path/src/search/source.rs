//! Where a search gets its chunks, with or without I/O.

use hex_core::{ChunkKey, Schema};
use hex_store::{ChunkRef, HexWorld, NotResident, Residency, StoreError};

/// A chunk as [`HexWorld::try_chunk`] gives it.
pub(crate) type Lookup<'w, S> = Result<Option<ChunkRef<'w, S>>, NotResident>;

/// Shows a search each chunk, once. What the search keeps of it outlives any eviction, so no
/// budget makes a search load a chunk twice.
pub(crate) trait Source<S: Schema> {
    fn chunk(&mut self, key: ChunkKey) -> Result<Lookup<'_, S>, StoreError>;
}

/// Gives the chunks that are in memory.
pub(crate) struct Resident<'w, R: Residency, S: Schema>(pub(crate) &'w HexWorld<R, S>);

impl<R: Residency, S: Schema> Source<S> for Resident<'_, R, S> {
    fn chunk(&mut self, key: ChunkKey) -> Result<Lookup<'_, S>, StoreError> {
        Ok(self.0.try_chunk(key))
    }
}

/// Gives every chunk, loading or generating it if need be.
pub(crate) struct Fetching<'w, R: Residency, S: Schema>(pub(crate) &'w mut HexWorld<R, S>);

impl<R: Residency, S: Schema> Source<S> for Fetching<'_, R, S> {
    fn chunk(&mut self, key: ChunkKey) -> Result<Lookup<'_, S>, StoreError> {
        self.0.ensure_resident(key).map_err(Into::into)?;
        Ok(self.0.try_chunk(key))
    }
}
