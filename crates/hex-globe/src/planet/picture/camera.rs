//! A perspective camera above the planet.

use hex_core::Schema;

use crate::error::check_range;
use crate::vector::Vector;
use crate::{Planet, PlanetError, Viewpoint};

/// Half of the angle from the picture's top to its bottom, in radians.
const HALF_VIEW: f64 = 0.45;

/// The cotangent of [`HALF_VIEW`].
const ZOOM: f64 = 2.07;

/// Where a [view](crate::PlanetPicture::view) is taken from.
///
/// # Examples
///
/// ```
/// # use hex_globe::{Camera, Planet, PlanetConfig, PlanetPicture, Viewpoint};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// let camera = Camera::new(Viewpoint::new(48.9, 2.3, 400_000.0)?).heading(90.0).tilt(60.0);
/// let view = PlanetPicture::view(&planet, camera, 32, |leaf| leaf.ground.biome.rgb())?;
/// assert_eq!(view.size(), [32, 24]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Camera {
    viewpoint: Viewpoint,
    heading: f64,
    tilt: Option<f64>,
}

impl Camera {
    /// It faces north. It looks down if the whole planet then fits the picture, and otherwise has
    /// the horizon near the top.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Camera, Planet, PlanetConfig, PlanetPicture, Viewpoint};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let far = Camera::new(Viewpoint::new(0.0, 0.0, 30_000_000.0)?);
    /// let view = PlanetPicture::view(&planet, far, 32, |_| [255; 3])?;
    /// let (corner, middle) = (view.pixels()[0], view.pixels()[12 * 32 + 16]);
    /// assert!(corner[0] < 20 && middle[0] > 150); // The whole planet, in black space.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(viewpoint: Viewpoint) -> Self {
        Self { viewpoint, heading: 0.0, tilt: None }
    }

    /// The way that it faces, in degrees clockwise from north.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Camera, Planet, PlanetConfig, PlanetPicture, Viewpoint};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let north = Camera::new(Viewpoint::new(48.9, 2.3, 2_000_000.0)?);
    /// # let photo = |camera| PlanetPicture::view(&planet, camera, 32, |it| it.ground.biome.rgb());
    /// assert_ne!(photo(north)?.pixels(), photo(north.heading(180.0))?.pixels());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn heading(self, heading: f64) -> Self {
        Self { heading, ..self }
    }

    /// Its tilt in degrees, from 0, straight down, to 90, level.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Camera, Planet, PlanetConfig, PlanetPicture, Viewpoint};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let level = Camera::new(Viewpoint::new(48.9, 2.3, 2_000_000.0)?).tilt(90.0);
    /// let view = PlanetPicture::view(&planet, level, 32, |_| [255; 3])?;
    /// assert!(view.pixels()[0][0] < 20); // The top of the picture shows space.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tilt(self, tilt: f64) -> Self {
        Self { tilt: Some(tilt), ..self }
    }
}

/// A camera in the space of one planet.
#[derive(Clone)]
pub(super) struct Lens {
    pub(super) position: Vector,
    /// Right, down and forward.
    axes: [Vector; 3],
    /// Towards the sun, which stands to the camera's left and a little behind it.
    pub(super) sun: Vector,
    pub(super) planet_radius_m: f64,
}

impl Lens {
    pub(super) fn new<S: Schema>(planet: &Planet<S>, camera: Camera) -> Result<Self, PlanetError> {
        let Camera { viewpoint, heading, tilt } = camera;
        check_range("the heading", heading % 360.0, -360.0, 360.0)?;
        check_range("the tilt", tilt.unwrap_or(0.0), 0.0, 90.0)?;
        let (position, (lat, lng)) = (Vector(planet.position_of(viewpoint)), viewpoint.lat_lng());
        let [(sin_lat, cos_lat), (sin_lng, cos_lng), (sin_heading, cos_heading)] =
            [lat, lng, heading].map(|angle| libm::sincos(angle.to_radians()));
        let up = Vector([cos_lat * cos_lng, cos_lat * sin_lng, sin_lat]);
        let north = Vector([-sin_lat * cos_lng, -sin_lat * sin_lng, cos_lat]);
        let east = Vector([-sin_lng, cos_lng, 0.0]);
        let ahead = north * cos_heading + east * sin_heading;
        let right = east * cos_heading - north * sin_heading;
        let horizon = libm::asin((planet.radius_m() / position.length()).min(1.0));
        let to_horizon = if horizon < HALF_VIEW { 0.0 } else { horizon - 0.5 * HALF_VIEW };
        let (sin, cos) = libm::sincos(tilt.map_or(to_horizon, f64::to_radians));
        let axes = [right, ahead * -cos - up * sin, ahead * sin - up * cos];
        let sun = up * 0.72 - right * 0.67 - ahead * 0.18;
        Ok(Self { position, axes, sun, planet_radius_m: planet.radius_m() })
    }

    /// A point as the camera has it: x and y are in half heights of the picture, times the depth z.
    pub(super) fn view(&self, point: Vector) -> Vector {
        let [x, y, z] = self.axes.map(|axis| axis.dot(point - self.position));
        Vector([x * ZOOM, y * ZOOM, z])
    }

    /// The unit vector through a place in the picture, given in half heights from its middle, and
    /// how much depth a metre along it adds.
    pub(super) fn ray(&self, x: f64, y: f64) -> (Vector, f64) {
        let ray = (self.axes[0] * (x / ZOOM) + self.axes[1] * (y / ZOOM) + self.axes[2]).unit();
        (ray, ray.dot(self.axes[2]))
    }
}
