//! Hex worlds that have no edge, outgrow memory, never lose an edit and replay bit for bit.

mod error;
mod manual;
pub mod prelude;

pub use error::Error;

pub use hex_core::*;

#[cfg(feature = "db")]
pub use hex_db as db;

#[cfg(feature = "globe")]
pub use hex_globe as globe;

pub use hex_io as io;

pub use hex_path as path;

pub use hex_sim as sim;

pub use hex_store::{
    AlwaysResident, AlwaysResidentWorld, BackingStore, BoxError, ChangeCursor, Changes, ChunkMut,
    ChunkRef, ChunkSummary, Draft, FieldMut, Focus, Generator, HexWorld, LoadJob, LoadedChunk,
    NotResident, PageId, Residency, ResidencyConfig, Resync, SpanMut, SparseResident,
    SparseResidentWorld, SpillFile, StoreError, StreamStatus, VectorLevel, WorldIdentity,
    WorldState, WorldStats, world_empty,
};

pub use hex_terrain as terrain;
