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

mod backing;
mod directory;
mod due_chunk;
mod edges;
mod error;
mod feed;
mod frame;
mod generator;
mod id_set;
mod identity;
mod parallel;
mod residency;
mod schedule;
mod spill;
mod summary;
mod vector;
mod view;
mod world;

pub use backing::{BackingStore, WorldState};
pub use error::{BoxError, NotResident, StoreError};
pub use feed::{ChangeCursor, Changes, Resync};
pub use frame::Draft;
pub use generator::Generator;
pub use identity::WorldIdentity;
pub use residency::{
    AlwaysResident, AlwaysResidentWorld, PageId, Residency, ResidencyConfig, SparseResident,
    SparseResidentWorld, world_empty,
};
pub use spill::SpillFile;
pub use summary::ChunkSummary;
pub use vector::VectorLevel;
pub use view::{ChunkMut, ChunkRef, FieldMut, SpanMut};
pub use world::{Focus, HexWorld, LoadJob, LoadedChunk, StreamStatus, WorldStats};

/// What the other crates of `hex_world` build their steppers on. The facade does not export it.
pub mod engine {
    pub use crate::due_chunk::{DecayRule, DueChunk, NEVER_DUE};
    pub use crate::frame::aged;
    pub use crate::parallel::{for_each_batch, thread_count};
    pub use crate::view::PageRef;
    pub use crate::world::{BeforeStep, Engine};
}
