//! How long steps are, and bounds on that.

use hex_terrain::SpherePoint;

use crate::vector::Vector;

/// More than rounding to a [`SpherePoint`] can add to an angle, in radians.
const ROUNDING: f64 = 4.0 / SpherePoint::RADIUS as f64;

/// The angle between two points, in radians.
pub(super) fn angle(from: SpherePoint, to: SpherePoint) -> f64 {
    let (from, to) = (Vector::from(from), Vector::from(to));
    2.0 * libm::atan2((from - to).length(), (from + to).length())
}

/// The length of a step: the great circle between the centres of touching leaves, rounded up.
///
/// It sums the series for an arc from its chord. Even between base cells, the terms that are left
/// out come to under two billionths.
#[inline(always)]
pub(super) fn length_mm(from: SpherePoint, to: SpherePoint, radius_m: f64) -> u64 {
    const STEP: f64 = 1.0 / SpherePoint::RADIUS as f64;
    let (from, to) = (from.steps(), to.steps());
    let [x, y, z] = [0, 1, 2].map(|axis| i64::from(from[axis].wrapping_sub(to[axis])));
    let square = (x * x + y * y + z * z) as f64 * (STEP * STEP);
    let tail = 3.0 / 640.0 + square * (5.0 / 7168.0 + square * (35.0 / 294_912.0));
    let arc = square.sqrt() * (1.0 + square * (1.0 / 24.0 + square * tail));
    truncated(arc * (radius_m * 1000.0)) + 1
}

/// Rounds down a number from 0 to 2⁵¹, more cheaply than `as u64`. A float as large as `BIG` has no
/// bits for a fraction, so adding it rounds, and leaves the answer in the low bits. A whole number
/// may come out one too low.
#[inline(always)]
fn truncated(value: f64) -> u64 {
    const BIG: f64 = (3_u64 << 51) as f64;
    (value - 0.5 + BIG).to_bits().wrapping_sub(BIG.to_bits())
}

/// A little less than [`angle`], with no trigonometry: Newton's bound on an arc from its sine and
/// cosine. It is 1% short for opposite points, and 0.01% for a quarter turn.
#[inline(always)]
pub(super) fn angle_at_least(from: Vector, to: Vector) -> f64 {
    let (chord, rest) = ((from - to).length(), (from + to).length());
    chord * (14.0 + 0.5 * rest) / (9.0 + 3.0 * rest) * (1.0 - 1e-6) - ROUNDING
}

/// No step from a leaf of this resolution or a finer one spans a larger angle. It is the spacing of
/// H3's lattice in the middle of a face, as projecting the face onto the sphere only shrinks it.
pub(super) fn longest_step(resolution: u8) -> f64 {
    0.381_966_012 / (7_u64.pow(resolution.into()) as f64).sqrt() + ROUNDING
}

/// No step into a leaf of this resolution spans a smaller angle. The lattice shrinks to 0.63 at a
/// face's corner, and a step from a finer leaf is 0.65 of that.
pub(super) fn shortest_step(resolution: u8) -> f64 {
    0.35 * longest_step(resolution)
}
