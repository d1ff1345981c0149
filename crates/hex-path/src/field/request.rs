//! What a field is asked to cover.

use hex_core::{Axial, InChunk, Region};

use crate::search::MOST_CHUNKS;
use crate::{DEFAULT_MAX_CHUNKS, MissingChunkPolicy};

/// The cells that a field starts from, and how far it spreads.
///
/// With no limit it covers all that can be reached, which must be finite.
///
/// # Examples
///
/// ```
/// use hex_core::Region;
/// use hex_path::FieldRequest;
///
/// let near = FieldRequest::new([(0, 0), (20, 5)]).max_cost(30);
/// let boxed = FieldRequest::new([(0, 0)]).within(Region::around((0, 0), 100));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct FieldRequest {
    /// In key order, then slot order.
    pub(super) sources: Vec<Axial>,
    pub(super) policy: MissingChunkPolicy,
    pub(super) region: Option<Region>,
    pub(super) max_cost: u64,
    pub(super) max_chunks: usize,
}

impl FieldRequest {
    /// A field that reads 0 at each of `sources`. Their order does not matter.
    pub fn new(sources: impl IntoIterator<Item = impl Into<Axial>>) -> Self {
        let mut sources: Vec<_> = sources.into_iter().map(Into::into).collect();
        sources.sort_unstable_by_key(|source: &Axial| (source.chunk_key(), source.slot()));
        Self {
            sources,
            policy: MissingChunkPolicy::default(),
            region: None,
            max_cost: u64::MAX,
            max_chunks: DEFAULT_MAX_CHUNKS,
        }
    }

    /// Sets what to make of chunks that are not in memory.
    pub fn missing_chunks(self, policy: MissingChunkPolicy) -> Self {
        Self { policy, ..self }
    }

    /// Leaves out the cells that cost more than this.
    pub fn max_cost(self, max_cost: u64) -> Self {
        Self { max_cost, ..self }
    }

    /// Treats everything outside `region` as a wall, sources included. On a map that wraps, the
    /// region goes on across the seam.
    pub fn within(self, region: Region) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Fails rather than spread over more chunks than this. The default is
    /// [`DEFAULT_MAX_CHUNKS`], and more than 524,288 counts as that.
    pub fn max_chunks(self, max_chunks: usize) -> Self {
        Self { max_chunks: max_chunks.min(MOST_CHUNKS), ..self }
    }

    pub(super) fn sources_by_chunk(&self) -> impl Iterator<Item = &[Axial]> {
        self.sources.chunk_by(|a, b| a.chunk_key() == b.chunk_key())
    }
}
