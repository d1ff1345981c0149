//! Points of the sphere, and the trait for any terrain on it.

use std::sync::Arc;

use crate::Ground;

/// Gives a planet its ground, as a [`Generator`](hex_store::Generator) gives a plane its scenery.
///
/// # Examples
///
/// ```
/// use hex_terrain::{Biome, Ground, SpherePoint, SphereTerrain};
///
/// /// One continent, round the equator.
/// struct Belt;
///
/// impl SphereTerrain for Belt {
///     fn ground(&self, point: SpherePoint, _resolution: u8) -> Ground {
///         let metres = 100.0 * (20.0 - point.lat().abs());
///         Ground::from_height((metres * 1000.0) as i32, point)
///     }
///
///     fn identity(&self) -> String {
///         "belt 1".to_owned()
///     }
/// }
///
/// assert_eq!(Belt.ground(SpherePoint::from_unit([0.0, 0.0, 1.0]), 0).biome, Biome::SeaIce);
/// ```
#[doc(alias("generator", "heightmap"))]
pub trait SphereTerrain: Send + Sync + 'static {
    /// The ground at the centre of a cell of an H3 resolution, from 0 to 15. It must depend only on
    /// the arguments and on what [`identity`](Self::identity) names.
    fn ground(&self, point: SpherePoint, resolution: u8) -> Ground;

    /// The terrain's name, version, seed and settings. A stored planet opens only with the identity
    /// that it was made with, so change it whenever the ground would change.
    fn identity(&self) -> String;
}

impl<T: SphereTerrain + ?Sized> SphereTerrain for Arc<T> {
    fn ground(&self, point: SpherePoint, resolution: u8) -> Ground {
        T::ground(self, point, resolution)
    }

    fn identity(&self) -> String {
        T::identity(self)
    }
}

impl std::fmt::Debug for dyn SphereTerrain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.identity())
    }
}

/// A point of the unit sphere, in whole steps of about 6 mm on Earth. The poles are on the z axis.
///
/// # Examples
///
/// ```
/// # use hex_terrain::*;
/// let point = SpherePoint::from_unit([0.0, 1.0, 0.0]);
/// assert_eq!((point.lat(), point.lng()), (0.0, 90.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpherePoint([i32; 3]);

impl SpherePoint {
    /// The steps in one radius.
    pub const RADIUS: i32 = 1 << 30;

    /// The point that is `[x, y, z]` steps from the centre. Each is clamped to one radius.
    #[inline]
    pub fn from_steps(steps: [i32; 3]) -> Self {
        Self(steps.map(|part| part.clamp(-Self::RADIUS, Self::RADIUS)))
    }

    /// The point nearest to a unit vector. Each part is clamped to ±1, and NaN counts as 0.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// let north_pole = SpherePoint::from_unit([0.0, 0.0, 1.0]);
    /// assert_eq!(north_pole.steps(), [0, 0, SpherePoint::RADIUS]);
    /// ```
    #[inline]
    pub fn from_unit(vector: [f64; 3]) -> Self {
        Self::from_steps(vector.map(|part| (part * f64::from(Self::RADIUS)).round() as i32))
    }

    /// Its steps from the centre along x, y and z.
    #[inline]
    pub const fn steps(self) -> [i32; 3] {
        self.0
    }

    /// Its unit vector. The last part is the sine of its latitude, which costs no trigonometry.
    #[inline]
    pub fn to_unit(self) -> [f64; 3] {
        self.0.map(|part| f64::from(part) * (1.0 / f64::from(Self::RADIUS)))
    }

    /// Its latitude in degrees, from -90 to 90, with the same bits on every platform.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// assert_eq!(SpherePoint::from_unit([0.6, 0.0, -0.8]).lat().round(), -53.0);
    /// ```
    #[inline]
    pub fn lat(self) -> f64 {
        let [x, y, z] = self.to_unit();
        libm::atan2(z, (x * x + y * y).sqrt()).to_degrees()
    }

    /// Its longitude in degrees, from -180 to 180, with the same bits on every platform.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_terrain::*;
    /// assert_eq!(SpherePoint::from_unit([0.6, -0.8, 0.0]).lng().round(), -53.0);
    /// ```
    #[inline]
    pub fn lng(self) -> f64 {
        let [x, y, _] = self.to_unit();
        libm::atan2(y, x).to_degrees()
    }
}
