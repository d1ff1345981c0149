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
mod perlin;
mod plane;
mod planet;
mod random;
mod relief;
mod river;
mod seam;
mod settings;
mod sphere;

pub use ground::{Biome, Ground};
pub use plane::Terrain;
pub use planet::PlanetTerrain;
pub use river::river_course;
pub use settings::{InvalidTerrain, TerrainSettings};
pub use sphere::{SpherePoint, SphereTerrain};

/// Every set of vector instructions that this processor has.
#[cfg(test)]
fn vector_levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let narrower = [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let narrower: [Option<Level>; 0] = [];
    narrower.into_iter().flatten().chain([best, Level::baseline()]).collect()
}
