//! The choices that shape the plane's terrain, and their limits.

use std::ops::RangeInclusive;

/// What shapes a [`Terrain`](crate::Terrain) besides its seed.
///
/// # Examples
///
/// ```
/// use hex_terrain::{Terrain, TerrainSettings};
///
/// let islands = TerrainSettings { scale: 24, sea_level: 30, ..TerrainSettings::default() };
/// assert!(Terrain::with_settings(7, islands).is_ok());
/// assert!(Terrain::with_settings(7, TerrainSettings { scale: 0, ..islands }).is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TerrainSettings {
    /// About how many cells a continent is across: 4 to 1,048,576. The default is 256.
    pub scale: u32,
    /// The layers of noise, each twice as fine as the last: 1 to 20. Those finer than two cells
    /// are left out. The default is 7.
    pub octaves: u32,
    /// How strong each fine octave is, in percent of the one before: 0 to 90. More gives ragged
    /// coasts. The default is 55.
    pub roughness: u32,
    /// From -100, nearly all land, through 0, half land, to 100, nearly all sea. The default is 5.
    pub sea_level: i32,
}

impl Default for TerrainSettings {
    fn default() -> Self {
        Self { scale: 256, octaves: 7, roughness: 55, sea_level: 5 }
    }
}

impl TerrainSettings {
    pub(crate) fn validate(self) -> Result<(), InvalidTerrain> {
        let check = |setting, value: i64, allowed: RangeInclusive<i64>| {
            if allowed.contains(&value) {
                return Ok(());
            }
            Err(InvalidTerrain::OutOfRange { setting, value, allowed })
        };
        check("scale", self.scale.into(), 4..=1 << 20)?;
        check("octaves", self.octaves.into(), 1..=20)?;
        check("roughness", self.roughness.into(), 0..=90)?;
        check("sea_level", self.sea_level.into(), -100..=100)
    }
}

/// Settings or an identity describe no terrain.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidTerrain {
    /// A setting is past its limits.
    #[error("terrain {setting} is {value}, but must be from {} to {}", allowed.start(), allowed.end())]
    OutOfRange {
        /// The name of the field of [`TerrainSettings`].
        setting: &'static str,
        /// What it was given.
        value: i64,
        /// What it can be.
        allowed: RangeInclusive<i64>,
    },
    /// The identity is that of another generator, or of a later version of this one.
    #[error("the generator {0:?} is not the built-in terrain of this release")]
    OtherGenerator(String),
}
