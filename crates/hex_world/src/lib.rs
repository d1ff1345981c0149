//! Hex worlds that have no edge, outgrow memory, never lose an edit and replay bit for bit.
//!
//! ```
//! use hex_world::prelude::*;
//!
//! let mut world = world_empty();
//! world.set_cell((-1, 5), Cell { color: 3, height: 0, age: 0 });
//! assert_eq!((world.cell_count(), neighbour_count(&world, (0, 5))), (1, 1));
//! tick_and_decay(&mut world, 3, 2, 0);
//! assert_eq!(world.get_cell((-1, 5)).age, 1);
//! ```
//!
//! There is one world type, [`HexWorld`]. It is all in memory as an [`AlwaysResidentWorld`], or
//! keeps to a byte budget as a [`SparseResidentWorld`]. Its outline is a [`Shape`], and its cells
//! are [`Cell`]s or a [`schema!`] of your own.
//!
//! | module | holds |
//! | --- | --- |
//! | [`sim`] | decay, your own rules, life rules and an ecosystem |
//! | [`path`] | routes, distance fields, connected areas, sight and crowds |
//! | [`fog`] | what each player sees, remembers and is sent |
//! | [`terrain`] | seeded continents |
//! | [`io`] | files, pictures and replicas |
//! | `db` | the durable `.hexdb` file |
//! | `globe` | the planet |
//!
//! The manual is in the repository's `docs` folder; start with `guide.md`.

mod error;
mod manual;
pub mod prelude;

pub use error::Error;

pub use hex_core::*;

#[cfg(feature = "db")]
pub use hex_db as db;

pub use hex_fog as fog;

#[cfg(feature = "globe")]
pub use hex_globe as globe;

pub use hex_io as io;

pub use hex_path as path;

pub use hex_sim as sim;

pub use hex_store::{
    AlwaysResident, AlwaysResidentWorld, BackingStore, BoxError, CellChange, ChangeCursor, Changes,
    Checkpoint, ChunkMut, ChunkRef, ChunkSummary, CommitJob, Draft, Eviction, FieldMut, Focus,
    Generator, HexWorld, LeastRecentlyUsed, LoadJob, LoadedChunk, MAX_BLOB_BYTE_SIZE, NotResident,
    PageId, Residency, ResidencyConfig, Resync, SpanMut, SparseResident, SparseResidentWorld,
    SpillFile, StoreError, StreamStatus, Summand, Survey, VectorLevel, WorldIdentity, WorldState,
    WorldStats, world_empty,
};

pub use hex_terrain as terrain;
