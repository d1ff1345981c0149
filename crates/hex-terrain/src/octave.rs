//! The lattice of one layer of noise: turned, shifted, and exact over the whole range of points.

use crate::perlin::{Lanes, Place};
use crate::random::{Random, dot};

/// Places integer points of `D` dimensions on a lattice.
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

    #[inline(always)]
    pub(crate) fn place(&self, point: [i32; D]) -> [Place; D] {
        std::array::from_fn(|i| self.axes[i].split(self.axes[i].along(point)))
    }

    /// The places of `N` points from `first` on, counting up in the last coordinate.
    #[inline(always)]
    pub(crate) fn row<const N: usize>(&self, first: [i32; D]) -> Lanes<D, N> {
        let mut lanes = Lanes::EMPTY;
        for (i, axis) in self.axes.iter().enumerate() {
            let mut distance = axis.along(first);
            for lane in 0..N {
                lanes.set(lane, i, axis.split(distance));
                distance = distance.wrapping_add(axis.steps[D - 1]);
            }
        }
        lanes
    }
}

impl<const D: usize> Axis<D> {
    /// The bits of a fixed-point distance that are its fraction. The rest number the lattice line,
    /// for which the plane needs 32 bits. The sphere needs only 26, and its points lie closer
    /// together.
    const FRACTION_BITS: u32 = if D == 2 { 32 } else { 38 };

    #[inline(always)]
    fn along(&self, point: [i32; D]) -> i64 {
        let part = |i: usize| self.steps[i].wrapping_mul(point[i].into());
        (0..D).fold(self.offset, |sum, i| sum.wrapping_add(part(i)))
    }

    #[inline(always)]
    fn split(&self, distance: i64) -> Place {
        Place {
            line: ((distance >> Self::FRACTION_BITS) as u32).wrapping_add(self.key),
            fraction: (distance >> (Self::FRACTION_BITS - 31)) as i32 & i32::MAX | 1,
        }
    }
}
