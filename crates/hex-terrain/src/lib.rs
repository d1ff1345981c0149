//! Seeded terrain for the plane and the sphere of `hex_world`.
//!
//! [`Terrain`] covers the plane and is a world's generator. [`PlanetTerrain`] covers the sphere.
//! Both sum octaves of Perlin noise into the [`Ground`] at a place: a height and a [`Biome`].
//! The answers are the same on every platform.
//!
//! ```
//! use hex_core::Region;
//! use hex_terrain::Terrain;
//!
//! let terrain = Terrain::new(7);
//! let mut world = hex_store::world_empty();
//! world.fill_from(Region::new((0, 0), (63, 63)), &terrain)?;
//! assert_eq!(world.get_cell((5, 9)), terrain.ground((5, 9)).to_cell());
//! # Ok::<(), hex_store::StoreError>(())
//! ```

mod ground;
mod octave;
mod plane;
mod planet;
mod relief;
mod settings;

pub use ground::{Biome, Ground};
pub use plane::Terrain;
pub use planet::{PlanetTerrain, SpherePoint};
pub use settings::{InvalidTerrain, TerrainSettings};
