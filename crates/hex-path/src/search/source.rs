//! Where a search gets its chunks, with or without I/O.

use hex_core::{ChunkKey, Page, Planes, Schema};
use hex_store::{HexWorld, Residency, StoreError};

/// Hands a search a copy of each chunk, once. The copy outlives any eviction, so no budget makes
/// a search load a chunk twice.
pub(crate) trait Source<S: Schema> {
    /// Fills `page`, and returns whether it could.
    fn copy(&mut self, key: ChunkKey, page: &mut Page<S>) -> Result<bool, StoreError>;
}

/// Gives the chunks that are in memory.
pub(crate) struct Resident<'w, R: Residency, S: Schema>(pub(crate) &'w HexWorld<R, S>);

impl<R: Residency, S: Schema> Source<S> for Resident<'_, R, S> {
    fn copy(&mut self, key: ChunkKey, page: &mut Page<S>) -> Result<bool, StoreError> {
        match self.0.try_chunk(key) {
            Ok(Some(chunk)) => chunk.copy_to(page),
            Ok(None) => page.clear(),
            Err(_) => return Ok(false),
        }
        Ok(true)
    }
}

/// Gives every chunk, loading or generating it if need be.
pub(crate) struct Fetching<'w, R: Residency, S: Schema>(pub(crate) &'w mut HexWorld<R, S>);

impl<R: Residency, S: Schema> Source<S> for Fetching<'_, R, S> {
    fn copy(&mut self, key: ChunkKey, page: &mut Page<S>) -> Result<bool, StoreError> {
        self.0.ensure_resident(key).map_err(Into::into)?;
        Resident(self.0).copy(key, page)
    }
}
