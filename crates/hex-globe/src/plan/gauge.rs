//! How remote a cell is, from quantised points and with IEEE arithmetic alone.

use hex_terrain::SpherePoint;

use super::square;
use crate::sides::EDGE_LENGTHS;
use crate::vector::Vector;
use crate::{LodSettings, Viewpoint};

/// Far more than the part of a distance that rounding can change.
const ROUNDING: f64 = 1e-12;

#[derive(Clone)]
pub(super) struct Gauge {
    eyes: Vec<Eye>,
    viewpoints: Crowd,
    /// By resolution, what turns a squared distance into a remoteness. It is 0 where cells must
    /// refine, and infinite where they must not.
    scales: [f64; 16],
}

impl Gauge {
    pub(super) fn new(lod: &LodSettings, viewpoints: &[Viewpoint], radius_m: f64) -> Self {
        let scales = std::array::from_fn(|resolution| match resolution as u8 {
            level if level < lod.min_resolution => 0.0,
            level if level >= lod.max_resolution => f64::INFINITY,
            _ => 1.0 / square(EDGE_LENGTHS[resolution]),
        });
        let mut eyes: Vec<_> = viewpoints.iter().map(|eye| eye.in_radii(radius_m)).collect();
        Self { viewpoints: Crowd::new(&mut eyes), eyes, scales }
    }

    /// The most, in radii, by which any point's distance can differ from that in `earlier`.
    pub(super) fn travel_from(&self, earlier: &Self) -> f64 {
        let furthest = |from: &Self, to: &Self| {
            from.eyes
                .iter()
                .map(|&eye| to.viewpoints.nearest(eye, f64::INFINITY))
                .fold(0.0, f64::max)
        };
        furthest(self, earlier).max(furthest(earlier, self)).sqrt() * (1.0 + ROUNDING)
    }

    /// How far the viewpoints can travel, in radii, before a cell that is at `distance` comes to be
    /// at `edges` of its edge lengths.
    #[inline]
    pub(super) fn slack(&self, distance: f64, resolution: u8, edges: f64) -> f64 {
        let scale = self.scales[usize::from(resolution & 15)];
        if scale == 0.0 || scale == f64::INFINITY {
            return f64::INFINITY;
        }
        let limit = edges * EDGE_LENGTHS[usize::from(resolution & 15)];
        (distance - limit).abs() - (distance + limit) * ROUNDING
    }

    /// The squared distance to the nearest viewpoint, in radii. It is above zero, and finite even
    /// with no viewpoint, so that multiplying by a scale never gives NaN.
    #[inline]
    pub(super) fn distance_squared(&self, point: SpherePoint) -> f64 {
        let [x, y, z] = Vector::from(point).0;
        self.viewpoints.nearest([x, y, z, 0.0], 1e30)
    }

    #[inline]
    pub(super) fn scale(&self, distance_squared: f64, resolution: u8) -> f64 {
        distance_squared * self.scales[usize::from(resolution & 15)]
    }

    #[inline]
    pub(super) fn remoteness(&self, point: SpherePoint, resolution: u8) -> f64 {
        self.scale(self.distance_squared(point), resolution)
    }
}

/// A point of the unit sphere, and an altitude as a fourth axis.
type Eye = [f64; 4];

/// The viewpoints in a k-d tree, so that finding the nearest of thousands tries only a few.
#[derive(Clone)]
enum Crowd {
    Few(Vec<Eye>),
    Halves(Box<[(Bounds, Self); 2]>),
}

impl Crowd {
    const FEW: usize = 8;

    fn new(eyes: &mut [Eye]) -> Self {
        if eyes.len() <= Self::FEW {
            return Self::Few(eyes.to_vec());
        }
        let (axis, middle) = (Bounds::of(eyes).widest_axis(), eyes.len() / 2);
        eyes.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis]));
        let halves: [_; 2] = eyes.split_at_mut(middle).into();
        Self::Halves(Box::new(halves.map(|half| (Bounds::of(half), Self::new(half)))))
    }

    /// The squared distance to the nearest eye, if that is below `least`. Rounding never makes a box
    /// seem further than an eye in it, so the answer has the bits that trying every eye would give.
    #[inline]
    fn nearest(&self, point: Eye, least: f64) -> f64 {
        match self {
            Self::Few(eyes) => {
                eyes.iter().fold(least, |least, &eye| lesser(distance_squared(point, eye), least))
            }
            Self::Halves(halves) => Self::nearest_in(halves, point, least),
        }
    }

    fn nearest_in(halves: &[(Bounds, Self); 2], point: Eye, mut least: f64) -> f64 {
        let gaps = [0, 1].map(|half| distance_squared(point, halves[half].0.clamp(point)));
        let nearer = usize::from(gaps[1] < gaps[0]);
        for half in [nearer, 1 - nearer] {
            if gaps[half] < least {
                least = halves[half].1.nearest(point, least);
            }
        }
        least
    }
}

#[derive(Clone)]
struct Bounds {
    low: Eye,
    high: Eye,
}

impl Bounds {
    fn of(eyes: &[Eye]) -> Self {
        let end = |pick: fn(f64, f64) -> f64| {
            std::array::from_fn(|axis| eyes.iter().map(|eye| eye[axis]).fold(eyes[0][axis], pick))
        };
        Self { low: end(f64::min), high: end(f64::max) }
    }

    fn widest_axis(&self) -> usize {
        let width = |axis: usize| self.high[axis] - self.low[axis];
        (1..4).fold(0, |widest, axis| if width(axis) > width(widest) { axis } else { widest })
    }

    #[inline]
    fn clamp(&self, point: Eye) -> Eye {
        std::array::from_fn(|axis| -lesser(-lesser(point[axis], self.high[axis]), -self.low[axis]))
    }
}

#[inline]
fn distance_squared(a: Eye, b: Eye) -> f64 {
    square(a[0] - b[0]) + square(a[1] - b[1]) + square(a[2] - b[2]) + square(a[3] - b[3])
}

/// The lesser of two numbers, in one instruction. `f64::min` takes several, as it looks for NaN.
#[inline]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_find_the_distance_that_trying_every_eye_does() {
        for (count, spread) in [(0, 1.0), (9, 1.0), (500, 1.0), (500, 1e-7), (40, 0.0)] {
            let eye = |i: u32| [1.0, 2.3, 3.7, 5.1].map(|k| spread * libm::sin(k * f64::from(i)));
            let mut eyes: Vec<_> = (0..count).map(eye).collect();
            let (crowd, plain) = (Crowd::new(&mut eyes), Crowd::Few(eyes));
            for point in (400..900).map(eye) {
                assert_eq!(crowd.nearest(point, 1e30), plain.nearest(point, 1e30));
            }
        }
    }
}
