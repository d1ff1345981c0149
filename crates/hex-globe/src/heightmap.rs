//! Terrain from a picture of the whole sphere.

use std::fmt;
use std::sync::Arc;

use hex_terrain::{Ground, SpherePoint, SphereTerrain};
use xxhash_rust::xxh3::Xxh3;

use crate::PlanetError;
use crate::error::check_range;

/// Terrain that samples an equirectangular heightmap: 180° west at the left edge, north at the top.
///
/// Heights are blended between the centres of pixels, across the antimeridian too. Each pole has
/// the mean height of the row beside it. So the ground has no seam and no pinch. Biomes follow
/// height and latitude. Clones share the pixels, which take 2 bytes each.
///
/// # Examples
///
/// ```
/// use hex_globe::{Heightmap, Planet, PlanetConfig};
///
/// // Land in the north, and sea in the south.
/// let terrain = Heightmap::new([4, 2], [[65_535; 4], [0; 4]].concat(), [-500.0, 800.0])?;
/// let planet: Planet = Planet::new(PlanetConfig::with_terrain(terrain))?;
/// assert_eq!(planet.leaf_at(80.0, 0.0)?.ground.height_mm, 800_000);
/// # Ok::<(), hex_globe::PlanetError>(())
/// ```
#[doc(alias("dem", "elevation", "equirectangular"))]
#[derive(Clone)]
pub struct Heightmap {
    size: [usize; 2],
    greys: Arc<Vec<u16>>,
    /// The greys of the north pole and the south pole.
    poles: [f64; 2],
    heights_m: [f64; 2],
    hash: u64,
}

impl Heightmap {
    /// From the width and height, the pixels row by row from the top, and the metres above sea
    /// level of black, which is 0, and of white, which is 65,535.
    ///
    /// # Errors
    ///
    /// If the map is not twice as wide as it is high or has another number of pixels, or white is
    /// not higher than black, or either is beyond ±2,000,000 m.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::Heightmap;
    /// let greys = vec![0, 65_535];
    /// assert!(Heightmap::new([2, 1], greys.clone(), [-500.0, 800.0]).is_ok());
    /// assert!(Heightmap::new([1, 2], greys, [-500.0, 800.0]).is_err()); // It must be 2:1.
    /// ```
    pub fn new(
        size: [usize; 2],
        greys: Vec<u16>,
        heights_m: [f64; 2],
    ) -> Result<Self, PlanetError> {
        check_heights(heights_m)?;
        let [width, height] = size;
        if height == 0 || height.checked_mul(2) != Some(width) {
            return Err(PlanetError::Heightmap(format!(
                "a planet's heightmap must be 2:1, twice as wide as it is high, not {width}×{height}"
            )));
        } else if width.checked_mul(height) != Some(greys.len()) {
            let cause =
                format!("a heightmap of {width}×{height} cannot have {} pixels", greys.len());
            return Err(PlanetError::Heightmap(cause));
        }
        let mean =
            |row: &[u16]| row.iter().map(|&grey| f64::from(grey)).sum::<f64>() / width as f64;
        let poles = [mean(&greys[..width]), mean(&greys[greys.len() - width..])];
        let (mut hasher, mut bytes) = (Xxh3::new(), Vec::new());
        for row in greys.chunks(width) {
            bytes.clear();
            bytes.extend(row.iter().flat_map(|grey| grey.to_le_bytes()));
            hasher.update(&bytes);
        }
        // Adding 0 turns -0 into 0, so that both give one identity.
        let heights_m = heights_m.map(|height| height + 0.0);
        Ok(Self { size, greys: Arc::new(greys), poles, heights_m, hash: hasher.digest() })
    }

    /// Reads a greyscale PNG of 8 or 16 bits, or fewer. It needs the `png` feature.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new) and [`Greys::read_png`](hex_io::Greys::read_png).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Heightmap, Planet, PlanetConfig};
    /// # let mut bytes = Vec::new();
    /// # png::Encoder::new(&mut bytes, 2, 1).write_header()?.write_image_data(&[255, 255])?;
    /// // `bytes` is a PNG that is white all over.
    /// let terrain = Heightmap::read_png(std::io::Cursor::new(bytes), [-11_000.0, 9_000.0])?;
    /// let planet: Planet = Planet::new(PlanetConfig::with_terrain(terrain))?;
    /// assert_eq!(planet.leaf_at(0.0, 0.0)?.ground.height_mm, 9_000_000);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(feature = "png")]
    pub fn read_png(
        reader: impl std::io::BufRead + std::io::Seek,
        heights_m: [f64; 2],
    ) -> Result<Self, PlanetError> {
        check_heights(heights_m)?;
        let greys = hex_io::Greys::read_png(reader);
        let greys = greys.map_err(|error| PlanetError::Heightmap(error.to_string()))?;
        Self::new(greys.size, greys.pixels, heights_m)
    }

    /// The grey of a row at `x` pixels from the centre of its first. Rows outside the map are poles.
    fn grey_in_row(&self, row: f64, x: f64) -> f64 {
        let [width, height] = self.size;
        if row < 0.0 || row >= height as f64 {
            return self.poles[usize::from(row > 0.0)];
        }
        let (greys, left) = (&self.greys[row as usize * width..][..width], x.floor());
        let grey = |column: f64| f64::from(greys[(column + width as f64) as usize % width]);
        blend(grey(left), grey(left + 1.0), x - left)
    }
}

impl SphereTerrain for Heightmap {
    fn ground(&self, point: SpherePoint, _: u8) -> Ground {
        let [width, height] = self.size.map(|side| side as f64);
        let x = (point.lng() + 180.0) / 360.0 * width - 0.5;
        let y = (90.0 - point.lat()) / 180.0 * height - 0.5;
        // A pole is only half a row from the row beside it.
        let (above, below) = (y.floor().max(-0.5), (y.floor() + 1.0).min(height - 0.5));
        let greys = [y.floor(), y.floor() + 1.0].map(|row| self.grey_in_row(row, x));
        let grey = blend(greys[0], greys[1], (y - above) / (below - above));
        let metres = blend(self.heights_m[0], self.heights_m[1], grey / f64::from(u16::MAX));
        Ground::from_height((metres * 1000.0).round() as i32, point)
    }

    fn identity(&self) -> String {
        let Self { size: [width, height], heights_m: [low, high], hash, .. } = self;
        format!("hex-globe heightmap 1 size={width}x{height} heights={low},{high} hash={hash:016x}")
    }
}

impl fmt::Debug for Heightmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.identity())
    }
}

fn check_heights([low, high]: [f64; 2]) -> Result<(), PlanetError> {
    check_range("the height in metres of black", low, -2e6, 2e6)?;
    check_range("the height in metres of white", high, -2e6, 2e6)?;
    if low < high {
        return Ok(());
    }
    Err(PlanetError::Heightmap(format!(
        "the heightmap has no range: white, at {high} m, must be higher than black, at {low} m"
    )))
}

fn blend(from: f64, to: f64, part: f64) -> f64 {
    from + (to - from) * part
}
