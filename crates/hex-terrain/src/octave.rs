//! One layer of Perlin noise, on a lattice that is turned, shifted and never repeats.
//!
//! `noise::Perlin` repeats every 256 lattice cells, and a float loses its fraction far from the
//! origin. So a place is found on the lattice in fixed point, the noise crate is given only the
//! fraction, and gradients come from a hash of the whole corner. Floats meet only operations that
//! IEEE 754 rounds one way: `+`, `-`, `*`, `/` and the square root.

use std::array::from_fn;
use std::f64::consts::SQRT_2;

use noise::core::perlin::{perlin_2d, perlin_3d};
use noise::permutationtable::NoiseHasher;

/// Noise between -1 and 1 over integer points of `D` dimensions.
#[derive(Clone, Debug)]
pub(crate) struct Octave<const D: usize> {
    axes: [Axis<D>; D],
}

/// One axis of an octave's lattice.
#[derive(Clone, Debug)]
struct Axis<const D: usize> {
    /// How far a step in each coordinate goes along it, in fixed point.
    steps: [i64; D],
    offset: i64,
    key: u32,
}

impl<const D: usize> Octave<D> {
    /// A lattice turned at random. `basis[i]` is a step in coordinate `i`, in lattice cells.
    pub(crate) fn new(random: &mut Random, basis: [[f64; D]; D]) -> Self {
        let one = (1_u64 << Axis::<D>::FRACTION_BITS) as f64;
        let axes = random.rotation().map(|direction| Axis {
            steps: basis.map(|step| (dot(step, direction) * one) as i64),
            offset: (random.bits() >> (64 - Axis::<D>::FRACTION_BITS)).cast_signed(),
            key: random.bits() as u32,
        });
        Self { axes }
    }

    /// The lattice cell that holds a point, and where in it the point is.
    #[inline(always)]
    fn locate(&self, point: [i32; D]) -> (Corners<D>, [f64; D]) {
        let (mut corners, mut fractions) = (Corners([[0; 2]; D]), [0.0; D]);
        for (i, axis) in self.axes.iter().enumerate() {
            (corners.0[i], fractions[i]) = axis.split(axis.place(point));
        }
        (corners, fractions)
    }
}

impl<const D: usize> Axis<D> {
    /// The plane needs 32 bits for the lattice cell. The sphere needs 26, and has finer points.
    const FRACTION_BITS: u32 = if D == 2 { 32 } else { 38 };

    #[inline(always)]
    fn place(&self, point: [i32; D]) -> i64 {
        let along = |i: usize| self.steps[i].wrapping_mul(point[i].into());
        (0..D).fold(self.offset, |sum, i| sum.wrapping_add(along(i)))
    }

    /// The hashes of the lattice lines on either side of a place, and how far it is past the
    /// first: strictly between 0 and 1.
    #[inline(always)]
    fn split(&self, place: i64) -> ([u32; 2], f64) {
        let line = ((place >> Self::FRACTION_BITS) as u32).wrapping_add(self.key);
        let fraction = (place >> (Self::FRACTION_BITS - 31)) as i32 & i32::MAX | 1;
        ([scramble(line), scramble(line.wrapping_add(1))], f64::from(fraction) / 2_147_483_648.0)
    }
}

impl Octave<3> {
    #[inline]
    pub(crate) fn at(&self, point: [i32; 3]) -> f64 {
        let (corners, fractions) = self.locate(point);
        perlin_3d(fractions.into(), &corners)
    }
}

impl Octave<2> {
    #[inline]
    pub(crate) fn at(&self, point: [i32; 2]) -> f64 {
        let (corners, fractions) = self.locate(point);
        perlin_2d(fractions.into(), &corners)
    }

    /// Gives the same bits as [`at`](Self::at). It has none of the branches of `perlin_2d`, so a
    /// loop over it becomes vector code.
    #[inline(always)]
    pub(crate) fn at_in_lanes(&self, point: [i32; 2]) -> f64 {
        let (corners, [x, y]) = self.locate(point);
        let slope = |i: usize, j: usize| {
            let gradient = corners.gradient([i, j]);
            let (x, y) = (x - i as f64, y - j as f64);
            (if gradient & 1 == 0 { x } else { -x }) + (if gradient & 2 == 0 { y } else { -y })
        };
        let fade = |t: f64| t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
        let blend = |a: f64, b: f64, t: f64| b * t + a * (1.0 - t);
        let near = blend(slope(0, 0), slope(0, 1), fade(y));
        let far = blend(slope(1, 0), slope(1, 1), fade(y));
        (blend(near, far, fade(x)) * (2.0 / SQRT_2)).clamp(-1.0, 1.0)
    }
}

/// The hashes of the two lattice lines that bound a lattice cell on each axis.
struct Corners<const D: usize>([[u32; 2]; D]);

impl<const D: usize> Corners<D> {
    /// Four random bits for a corner, which is 0 or 1 on each axis.
    #[inline(always)]
    fn gradient(&self, corner: [usize; D]) -> u32 {
        let lines = (0..D).fold(0, |lines, i| lines ^ self.0[i][corner[i]]);
        lines.wrapping_mul(0x9E37_79B1) >> 28
    }
}

impl<const D: usize> NoiseHasher for Corners<D> {
    #[inline(always)]
    fn hash(&self, corner: &[isize]) -> usize {
        self.gradient(from_fn(|i| corner[i] as usize & 1)) as usize
    }
}

/// A one-to-one hash, so no two lattice lines of an axis are alike.
#[inline(always)]
fn scramble(mut bits: u32) -> u32 {
    bits = (bits ^ bits >> 16).wrapping_mul(0x85EB_CA6B);
    bits = (bits ^ bits >> 13).wrapping_mul(0xC2B2_AE35);
    bits ^ bits >> 16
}

/// The random choices that a seed stands for.
pub(crate) struct Random {
    seed: u64,
    drawn: u64,
}

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self { seed, drawn: 0 }
    }

    fn bits(&mut self) -> u64 {
        self.drawn += 1;
        xxhash_rust::xxh3::xxh3_64_with_seed(&self.drawn.to_le_bytes(), self.seed)
    }

    /// A unit vector, with every direction as likely.
    pub(crate) fn direction<const D: usize>(&mut self) -> [f64; D] {
        self.direction_across(&[])
    }

    /// Unit vectors at right angles to each other.
    fn rotation<const D: usize>(&mut self) -> [[f64; D]; D] {
        let mut axes = [[0.0; D]; D];
        for i in 0..D {
            axes[i] = self.direction_across(&axes[..i]);
        }
        axes
    }

    /// A unit vector at right angles to each of `others`.
    fn direction_across<const D: usize>(&mut self, others: &[[f64; D]]) -> [f64; D] {
        loop {
            let in_cube: [f64; D] = from_fn(|_| f64::from(self.bits() as i32) / 2_147_483_648.0);
            let across = others.iter().fold(in_cube, |rest, &other| {
                from_fn(|i| rest[i] - other[i] * dot(in_cube, other))
            });
            let length = dot(across, across).sqrt();
            if dot(in_cube, in_cube) <= 1.0 && length > 0.1 {
                return across.map(|part| part / length);
            }
        }
    }
}

fn dot<const D: usize>(a: [f64; D], b: [f64; D]) -> f64 {
    (0..D).fold(0.0, |sum, i| sum + a[i] * b[i])
}
