//! Perlin noise at places on a lattice that never repeats.
//!
//! `noise::Perlin` repeats every 256 lattice cells, and a float loses its fraction far from the
//! origin. So the noise crate is given only the fraction, and gradients come from a hash of the
//! whole corner. Its functions branch on each gradient, so [`Lanes`] does the same operations in
//! the same order without branches, for many places at once. Floats meet only operations that
//! IEEE 754 rounds one way, so every platform and vector width gives the same bits.

use std::array::from_fn;
use std::f64::consts::SQRT_2;

use noise::core::perlin::perlin_2d;
use noise::permutationtable::NoiseHasher;

/// A place along one axis of a lattice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    /// The lattice line before it.
    pub(crate) line: u32,
    /// How far it is past that line, in 2³¹ths. Never 0, which the noise crate rounds down a line.
    pub(crate) fraction: i32,
}

/// The noise at one place of the plane, between -1 and 1.
#[inline]
pub(crate) fn at(place: [Place; 2]) -> f64 {
    let corners = Corners::new(place.map(|axis| axis.line));
    perlin_2d(place.map(|axis| unit(axis.fraction)).into(), &corners)
}

/// `N` places of 2 or 3 dimensions, laid out so that loops over them become vector code.
#[repr(align(64))]
pub(crate) struct Lanes<const D: usize, const N: usize> {
    lines: [[u32; N]; D],
    fractions: [[i32; N]; D],
}

impl<const D: usize, const N: usize> Lanes<D, N> {
    pub(crate) const EMPTY: Self = Self { lines: [[0; N]; D], fractions: [[0; N]; D] };

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, axis: usize, place: Place) {
        (self.lines[axis][lane], self.fractions[axis][lane]) = (place.line, place.fraction);
    }

    /// The noise at each place.
    #[inline(always)]
    pub(crate) fn noise(&self) -> [f64; N] {
        let (gradients, mut noise) = (self.gradients(), [0.0; N]);
        for (lane, noise) in noise.iter_mut().enumerate() {
            let fraction = |axis: usize| unit(self.fractions[axis][lane]);
            let value = match D {
                2 => in_square(gradients[lane].into(), fraction(0), fraction(1)),
                _ => in_cube(gradients[lane].into(), fraction(0), fraction(1), fraction(2)),
            };
            *noise = value.clamp(-1.0, 1.0);
        }
        noise
    }

    /// A slow octave often has every place in one lattice cell, which is then hashed once.
    #[inline(always)]
    fn gradients(&self) -> [u32; N] {
        let spread = |lines: &[u32; N]| lines.iter().fold(0, |bits, line| bits | line ^ lines[0]);
        if self.lines.iter().all(|lines| spread(lines) == 0) {
            return [self.corners(0).gradients(); N];
        }
        let mut gradients = [0; N];
        for (lane, gradients) in gradients.iter_mut().enumerate() {
            *gradients = self.corners(lane).gradients();
        }
        gradients
    }

    #[inline(always)]
    fn corners(&self, lane: usize) -> Corners<D> {
        Corners::new(from_fn(|axis| self.lines[axis][lane]))
    }
}

#[inline(always)]
fn in_square(gradients: u64, x: f64, y: f64) -> f64 {
    let near = blend(slope(gradients, x, y), slope(gradients >> 8, x, y - 1.0), y);
    let far = blend(slope(gradients >> 4, x - 1.0, y), slope(gradients >> 12, x - 1.0, y - 1.0), y);
    blend(near, far, x) * (2.0 / SQRT_2)
}

#[inline(always)]
fn in_cube(gradients: u64, x: f64, y: f64, z: f64) -> f64 {
    const TWO_OVER_SQRT_3: f64 = 1.154_700_538_379_251_5;
    let near = blend(edge(gradients, x, y, z), edge(gradients >> 8, x, y - 1.0, z), y);
    let far =
        blend(edge(gradients >> 4, x - 1.0, y, z), edge(gradients >> 12, x - 1.0, y - 1.0, z), y);
    blend(near, far, x) * TWO_OVER_SQRT_3
}

/// The noise along the cube's edge that runs in z from the first of `gradients`.
#[inline(always)]
fn edge(gradients: u64, x: f64, y: f64, z: f64) -> f64 {
    blend(slope_3d(gradients, x, y, z), slope_3d(gradients >> 16, x, y, z - 1.0), z)
}

/// Bits 2 and 3 of a gradient choose two of the three axes.
#[inline(always)]
fn slope_3d(gradient: u64, x: f64, y: f64, z: f64) -> f64 {
    slope(gradient, if gradient & 8 == 0 { x } else { y }, if gradient & 12 == 0 { y } else { z })
}

/// Bits 0 and 1 of a gradient are the signs of its two parts.
#[inline(always)]
fn slope(gradient: u64, u: f64, v: f64) -> f64 {
    f64::from_bits(u.to_bits() ^ gradient << 63) + f64::from_bits(v.to_bits() ^ gradient >> 1 << 63)
}

#[inline(always)]
fn blend(from: f64, to: f64, t: f64) -> f64 {
    let fade = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    to * fade + from * (1.0 - fade)
}

#[inline(always)]
fn unit(fraction: i32) -> f64 {
    f64::from(fraction) / 2_147_483_648.0
}

/// The hashes of the two lines that bound a lattice cell on each axis.
struct Corners<const D: usize>([[u32; 2]; D]);

impl<const D: usize> Corners<D> {
    #[inline(always)]
    fn new(lines: [u32; D]) -> Self {
        let mut hashes = [[0; 2]; D];
        for (hashes, line) in hashes.iter_mut().zip(lines) {
            *hashes = [scramble(line), scramble(line.wrapping_add(1))];
        }
        Self(hashes)
    }

    /// One of the square's 4 gradients or the cube's 12. Bit `i` of `corner` is its side on axis `i`.
    #[inline(always)]
    fn gradient(&self, corner: usize) -> u32 {
        let lines = (0..D).fold(0, |lines, i| lines ^ self.0[i][corner >> i & 1]);
        let hash = lines.wrapping_mul(0x9E37_79B1);
        if D == 2 { hash >> 28 & 3 } else { ((hash >> 16) * 12) >> 16 }
    }

    /// Every corner's gradient, in four bits each.
    #[inline(always)]
    fn gradients(&self) -> u32 {
        let mut all = 0;
        for corner in 0..1 << D {
            all |= self.gradient(corner) << (4 * corner);
        }
        all
    }
}

impl<const D: usize> NoiseHasher for Corners<D> {
    #[inline(always)]
    fn hash(&self, sides: &[isize]) -> usize {
        self.gradient((0..D).map(|i| (sides[i] as usize & 1) << i).sum()) as usize
    }
}

/// A one-to-one hash, so no two lattice lines of an axis are alike.
#[inline(always)]
fn scramble(mut bits: u32) -> u32 {
    bits = (bits ^ bits >> 16).wrapping_mul(0x85EB_CA6B);
    bits = (bits ^ bits >> 13).wrapping_mul(0xC2B2_AE35);
    bits ^ bits >> 16
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use noise::core::perlin::perlin_3d;

    use super::*;
    use crate::random::Random;

    fn check<const D: usize>(reference: impl Fn([Place; D]) -> f64) {
        let mut random = Random::new(1);
        for _ in 0..500 {
            let mut places: [[Place; D]; 8] = from_fn(|_| {
                from_fn(|_| Place {
                    line: random.bits() as u32,
                    fraction: (random.bits() >> 33) as i32 | 1,
                })
            });
            places[0][0] = Place { line: u32::MAX, fraction: i32::MAX };
            places[1][1] = Place { line: 0, fraction: 1 };
            let mut lanes = Lanes::<D, 8>::EMPTY;
            for (lane, place) in places.iter().enumerate() {
                (0..D).for_each(|axis| lanes.set(lane, axis, place[axis]));
            }
            for level in crate::vector_levels() {
                let noise = dispatch!(level, _ => lanes.noise());
                assert_eq!(noise.map(f64::to_bits), places.map(|place| reference(place).to_bits()));
            }
        }
    }

    #[test]
    fn lanes_equal_the_noise_crate_at_every_vector_level() {
        check(at);
        check::<3>(|place| {
            let corners = Corners::new(place.map(|axis| axis.line));
            perlin_3d(place.map(|axis| unit(axis.fraction)).into(), &corners)
        });
    }
}
