//! Vectors in space. The arithmetic is IEEE's and the trigonometry libm's, so every platform agrees.

use std::ops::{Add, Mul, Sub};

use h3o::LatLng;
use hex_terrain::SpherePoint;

/// The radius of a planet that is given no other, which is that of H3's Earth.
pub const PLANET_RADIUS_M: f64 = 6_371_007.180_918_475;

/// x points to latitude and longitude 0, y to 90° east and z to the north pole.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Vector(pub(crate) [f64; 3]);

impl Vector {
    #[inline]
    pub(crate) fn dot(self, other: Self) -> f64 {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline]
    pub(crate) fn cross(self, other: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    #[inline]
    pub(crate) fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    #[inline]
    pub(crate) fn unit(self) -> Self {
        self * (1.0 / self.length())
    }

    pub(crate) fn is_finite(self) -> bool {
        self.0.iter().all(|part| part.is_finite())
    }

    #[inline]
    pub(crate) fn to_f32(self) -> [f32; 3] {
        self.0.map(|part| part as f32)
    }

    /// Latitude and longitude, in degrees.
    pub(crate) fn to_degrees(self) -> (f64, f64) {
        let [x, y, z] = self.0;
        (libm::atan2(z, libm::hypot(x, y)).to_degrees(), libm::atan2(y, x).to_degrees())
    }

    pub(crate) fn to_lat_lng(self) -> LatLng {
        let (lat, lng) = self.to_degrees();
        LatLng::new(lat, lng).expect("the vector is finite")
    }
}

impl From<LatLng> for Vector {
    fn from(place: LatLng) -> Self {
        let (sin_lat, cos_lat) = libm::sincos(place.lat_radians());
        let (sin_lng, cos_lng) = libm::sincos(place.lng_radians());
        Self([cos_lat * cos_lng, cos_lat * sin_lng, sin_lat])
    }
}

impl From<SpherePoint> for Vector {
    #[inline]
    fn from(point: SpherePoint) -> Self {
        Self(point.to_unit())
    }
}

impl Add for Vector {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
    }
}

impl Sub for Vector {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self([self.0[0] - other.0[0], self.0[1] - other.0[1], self.0[2] - other.0[2]])
    }
}

impl Mul<f64> for Vector {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}
