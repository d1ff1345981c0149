//! The planet of `hex_world`: an H3 globe that refines around its viewers and loses nothing.
//!
//! A [`Planet`] is a set of leaves, from H3's 122 base cells down to cells a metre wide. It runs the
//! same [`Simulation`](hex_sim::Simulation) rules as the plane, and hands any renderer a
//! [`PatchMesh`] at a time. Its state implements [`Subdivide`], unless it is [`Planet::fixed`].
//!
//! ```
//! use hex_core::Cell;
//! use hex_globe::{Planet, PlanetConfig, Viewpoint};
//!
//! let mut planet = Planet::new(PlanetConfig::with_seed(7))?;
//! let near = [Viewpoint::new(35.0, 139.0, 4_000_000.0)?];
//! planet.settle(&near)?;
//! let cell = planet.leaf_at(35.0, 139.0)?.cell;
//! planet.set_state(cell, Cell { color: 3, height: 0, age: 0 })?;
//!
//! planet.settle(&[])?;
//! assert_eq!(planet.leaf_count(), 122);
//! planet.settle(&near)?;
//! assert_eq!(planet.leaf_at(35.0, 139.0)?.state.color, 3);
//! # Ok::<(), hex_globe::PlanetError>(())
//! ```

mod archive;
mod changes;
mod config;
mod ecosystem;
mod error;
mod family;
mod heightmap;
mod lattice;
mod map_polygon;
mod plan;
mod planet;
mod sides;
mod snapshot;
mod subdivide;
mod tree;
mod vector;
mod viewpoint;

pub use config::{LodSettings, PlanetConfig};
pub use error::PlanetError;
pub use family::{Family, Float, Site};
pub use h3o::{self, CellIndex};
pub use heightmap::Heightmap;
#[cfg(feature = "csv")]
pub use planet::CsvImport;
#[cfg(feature = "db")]
pub use planet::PlanetMigration;
pub use planet::path;
#[cfg(feature = "png")]
pub use planet::picture::{Camera, PlanetPicture};
pub use planet::{
    Leaf, MeshLeaf, PatchId, PatchMesh, Planet, PlanetStats, RayHit, Revision, Transition,
};
pub use planet::{PlanetCheckpoint, SavedPlanet};
pub use subdivide::Subdivide;
pub use vector::PLANET_RADIUS_M;
pub use viewpoint::Viewpoint;
