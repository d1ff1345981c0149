//! Where the planet is seen from.

use h3o::LatLng;
use hex_terrain::SpherePoint;

use crate::PlanetError;
use crate::error::check_range;
use crate::tree::{Kind, Tree};
use crate::vector::Vector;

/// A place that wants detail: a point of the ground, to about 6 mm, and a height above it, to 1 mm.
///
/// # Examples
///
/// ```
/// use hex_globe::Viewpoint;
///
/// assert_eq!(Viewpoint::new(0.0, 180.0, 50.0)?, Viewpoint::new(0.0, -180.0, 50.0)?);
/// assert!(Viewpoint::new(91.0, 0.0, 50.0).is_err());
/// # Ok::<(), hex_globe::PlanetError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "camera")]
pub struct Viewpoint {
    below: SpherePoint,
    altitude_mm: u64,
}

impl Viewpoint {
    /// The highest altitude, which is several times the Earth's distance from the Sun.
    pub const MAX_ALTITUDE_M: f64 = 1e12;

    /// The point `altitude_m` above the ground or the sea, at a latitude and longitude in degrees.
    /// For a position in space, see [`Planet::viewpoint_at`](crate::Planet::viewpoint_at).
    ///
    /// # Errors
    ///
    /// If the latitude is outside ±90, the longitude outside ±180, or the altitude negative or above
    /// [`MAX_ALTITUDE_M`](Self::MAX_ALTITUDE_M), or any is NaN.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::Viewpoint;
    /// let balloon = Viewpoint::new(48.9, 2.3, 1500.0)?;
    /// assert_eq!(balloon.altitude_m(), 1500.0);
    /// assert!(Viewpoint::new(48.9, 2.3, -1.0).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(lat: f64, lng: f64, altitude_m: f64) -> Result<Self, PlanetError> {
        let below = SpherePoint::from_unit(Vector::from(lat_lng(lat, lng)?).0);
        check_range("the altitude in metres", altitude_m, 0.0, Self::MAX_ALTITUDE_M)?;
        Ok(Self::above(below, altitude_m))
    }

    /// The latitude and longitude below it, in degrees.
    pub fn lat_lng(&self) -> (f64, f64) {
        Vector::from(self.below).to_degrees()
    }

    /// Its height above the ground or the sea.
    pub fn altitude_m(&self) -> f64 {
        self.altitude_mm as f64 / 1000.0
    }

    fn above(below: SpherePoint, altitude_m: f64) -> Self {
        Self { below, altitude_mm: (altitude_m.max(0.0) * 1000.0).round() as u64 }
    }

    pub(crate) fn at(position: Vector, tree: &Tree) -> Result<Self, PlanetError> {
        let distance = position.length();
        let name = "the distance in metres from the planet's centre";
        check_range(name, distance, 0.001, Self::MAX_ALTITUDE_M)?;
        let below = SpherePoint::from_unit(position.unit().0);
        Ok(Self::above(below, distance - surface_m(below, tree)))
    }

    pub(crate) fn position(&self, tree: &Tree) -> Vector {
        Vector::from(self.below).unit() * (surface_m(self.below, tree) + self.altitude_m())
    }

    /// The point below it, and then its altitude, in radii. The altitude is never quite zero.
    pub(crate) fn in_radii(&self, radius_m: f64) -> [f64; 4] {
        let [x, y, z] = Vector::from(self.below).0;
        [x, y, z, self.altitude_m().max(0.001) / radius_m]
    }
}

fn surface_m(point: SpherePoint, tree: &Tree) -> f64 {
    tree.surface_m(tree.terrain.ground(point, Kind::FINEST).height_mm.into())
}

/// Checks a latitude and a longitude in degrees.
pub(crate) fn lat_lng(lat: f64, lng: f64) -> Result<LatLng, PlanetError> {
    check_range("the latitude", lat, -90.0, 90.0)?;
    check_range("the longitude", lng, -180.0, 180.0)?;
    Ok(LatLng::new(lat, lng).expect("both are finite"))
}
