//! What a delta stands on, which both sides hash to show that they agree.

use hex_core::{Page, Planes, Schema};
use hex_store::{ChunkRef, Draft, WorldIdentity};
use xxhash_rust::xxh3::Xxh3Default;

use super::header::parts;

/// A hash of what a delta starts from: the world's identity, tick and counts, and the old cells of
/// each chunk that the delta patches. Both sides work it out, so a replica that has diverged is caught.
pub(super) struct Base<S: Schema> {
    hasher: Xxh3Default,
    cells: Draft<S>,
    bytes: Vec<u8>,
}

impl<S: Schema> Base<S> {
    pub(super) fn new(
        identity: WorldIdentity,
        tick: u64,
        chunk_count: usize,
        cell_count: u64,
    ) -> Self {
        let mut hasher = Xxh3Default::new();
        // The names of variants stay out, so that a replica which knows more of them can follow.
        let identity = WorldIdentity { schema: S::identity(), ..identity };
        parts(&identity).for_each(|text| hasher.update(text.as_bytes()));
        hasher.update([tick, chunk_count as u64, cell_count].map(u64::to_le_bytes).as_flattened());
        Self { hasher, cells: Draft::new(), bytes: vec![0; S::PAGE_BYTE_SIZE] }
    }

    /// Adds a chunk as it was before the delta: its own cells, its scenery, or nothing.
    pub(super) fn add(&mut self, chunk: Option<&ChunkRef<'_, S>>) {
        self.hasher.update(&[chunk.is_some_and(ChunkRef::exists).into()]);
        if let Some(chunk) = chunk {
            chunk.copy_to(self.cells.page_mut());
            self.cells.page().encode(&mut self.bytes);
            self.hasher.update(&self.bytes);
        }
    }

    pub(super) fn hash(&self) -> u64 {
        self.hasher.digest()
    }
}

/// Copies into `page` the cells that a patch applies to: those of a chunk, once they have aged.
pub(super) fn copy_aged<S: Schema>(chunk: Option<ChunkRef<'_, S>>, steps: u16, page: &mut Page<S>) {
    match chunk {
        Some(chunk) => chunk.older_by(steps.into()).copy_to(page),
        None => page.clear(),
    }
}
