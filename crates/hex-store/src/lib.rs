//! The chunked world of `hex_world`, in memory or under a byte budget.
//!
//! There is one world type, [`HexWorld`]. Its [`Residency`] decides which pages are in memory,
//! and never shows in a result: [`AlwaysResidentWorld`] keeps them all, and
//! [`SparseResidentWorld`] keeps to a budget by paging out to a [`BackingStore`].
//!
//! ```
//! use hex_core::Cell;
//! use hex_store::{ResidencyConfig, SparseResidentWorld};
//!
//! type World = SparseResidentWorld;
//! let mut world = World::new(ResidencyConfig::with_budget(World::PAGE_BYTE_SIZE))?;
//! world.set_cell((0, 0), Cell { color: 3, height: 0, age: 0 })?;
//! world.set_cell((1000, 0), Cell { color: 4, height: 0, age: 0 })?;
//! assert!(world.get_cell((0, 0)).is_err());
//! assert_eq!(world.fetch_cell((0, 0))?.color, 3);
//! # Ok::<(), hex_store::StoreError>(())
//! ```

mod ages;
mod backing;
mod batch;
mod blobs;
mod checkpoint;
mod chunk_ref;
mod commit;
mod content;
mod decay;
mod digest;
mod directory;
mod draft;
mod error;
mod feed;
mod frame;
mod generator;
mod halo;
mod history;
mod id_set;
mod identity;
mod page;
mod parallel;
mod record;
mod record_list;
mod rename;
mod residency;
mod resident;
mod schedule;
mod scratch;
mod shelf;
mod spill;
mod summary;
mod trie;
mod vector;
mod view;
mod world;
mod write_log;

pub use backing::{BackingStore, WorldState};
pub use blobs::MAX_BLOB_BYTE_SIZE;
pub use checkpoint::{CellChange, Checkpoint};
pub use chunk_ref::ChunkRef;
pub use commit::CommitJob;
pub use draft::Draft;
pub use error::{BoxError, NotResident, StoreError};
pub use feed::{ChangeCursor, Changes, Resync};
pub use generator::Generator;
pub use identity::WorldIdentity;
pub use residency::{
    AlwaysResident, AlwaysResidentWorld, Eviction, LeastRecentlyUsed, PageId, Residency,
    ResidencyConfig, SparseResident, SparseResidentWorld, world_empty,
};
pub use spill::SpillFile;
pub use summary::ChunkSummary;
pub use vector::VectorLevel;
pub use view::{ChunkMut, FieldMut, SpanMut};
pub use world::{Focus, HexWorld, LoadJob, LoadedChunk, StreamStatus, Summand, Survey, WorldStats};

/// What the other crates of `hex_world` build their steppers on. The facade does not export it.
pub mod engine {
    pub use crate::batch::{Batch, NextPage};
    pub use crate::blobs::BlobValue;
    pub use crate::chunk_ref::PageRef;
    pub use crate::identity::{PlanetWord, PlanetWordField};
    pub use crate::page::{SharedPage, row_where};
    pub use crate::parallel::{for_each_batch, thread_count};
    pub use crate::rename::{put_in_place, sync_name};
    pub use crate::scratch::{HAS_FILES, Scratch};
    pub use crate::trie::Trie;
    pub use crate::vector::{outgrows_cache, prefetch};
    pub use crate::world::{Edited, Engine, blob_value, set_blob_value};
    pub use crate::write_log::{Bookmark, Footprint, Write, WriteLog};
}
