//! A perspective camera above the planet.

use hex_world::globe::PLANET_RADIUS_M;

pub(super) type Vector = [f64; 3];

/// Half of the angle from the picture's top to its bottom, in radians.
const HALF_VIEW: f64 = 0.45;

/// The cotangent of [`HALF_VIEW`].
const ZOOM: f64 = 2.07;

pub(super) struct Camera {
    pub(super) position: Vector,
    /// Right, down and forward.
    axes: [Vector; 3],
    /// Towards the sun, which stands to the camera's left and a little behind it.
    pub(super) sun: Vector,
}

impl Camera {
    /// Angles are in degrees. With no `tilt`, it looks down if the whole planet then fits the picture,
    /// and otherwise has the horizon near the top.
    pub(super) fn new(position: Vector, at: [f64; 2], heading: f64, tilt: Option<f64>) -> Self {
        let [(sin_lat, cos_lat), (sin_lng, cos_lng), (sin_heading, cos_heading)] =
            [at[0], at[1], heading].map(|angle| libm::sincos(angle.to_radians()));
        let up = [cos_lat * cos_lng, cos_lat * sin_lng, sin_lat];
        let north = [-sin_lat * cos_lng, -sin_lat * sin_lng, cos_lat];
        let east = [-sin_lng, cos_lng, 0.0];
        let ahead = combine([north, east], [cos_heading, sin_heading]);
        let right = combine([north, east], [-sin_heading, cos_heading]);
        let horizon = libm::asin((PLANET_RADIUS_M / dot(position, position).sqrt()).min(1.0));
        let to_horizon = if horizon < HALF_VIEW { 0.0 } else { horizon - 0.5 * HALF_VIEW };
        let (sin, cos) = libm::sincos(tilt.map_or(to_horizon, f64::to_radians));
        let axes = [right, combine([ahead, up], [-cos, -sin]), combine([ahead, up], [sin, -cos])];
        Self { position, axes, sun: combine([up, right, ahead], [0.72, -0.67, -0.18]) }
    }

    /// A point as the camera has it: x and y are in half heights of the picture, times the depth z.
    pub(super) fn view(&self, point: Vector) -> Vector {
        let [x, y, z] =
            self.axes.map(|axis| dot(axis, combine([point, self.position], [1.0, -1.0])));
        [x * ZOOM, y * ZOOM, z]
    }

    /// The unit vector through a place in the picture, given in half heights from its middle.
    pub(super) fn ray(&self, x: f64, y: f64) -> Vector {
        let ray = combine(self.axes, [x / ZOOM, y / ZOOM, 1.0]);
        combine([ray], [1.0 / dot(ray, ray).sqrt()])
    }
}

pub(super) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The sum of each vector times its factor.
pub(super) fn combine<const N: usize>(vectors: [Vector; N], factors: [f64; N]) -> Vector {
    [0, 1, 2].map(|i| vectors.iter().zip(factors).map(|(vector, factor)| vector[i] * factor).sum())
}
