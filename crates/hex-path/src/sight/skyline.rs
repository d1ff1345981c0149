//! A view over heights: the line to every cell, twelve lines at a time.
//!
//! Turning and mirroring split the plane around an eye into twelve wedges, two to a sextant, which
//! are all alike. The line to a given depth and column crosses the same depths and columns in
//! each, and projects them to the same fractions of its length. So one walk along the line serves
//! all twelve, with each wedge's heights in a vector lane of their own.
//!
//! ```text
//!    column  0 1 2 3 4 5 6      one ring of a sextant, at depth 6
//!     wedge  0 1 2 3            its columns in the first wedge,
//!  mirrored        3 2 1 0      and in the second
//! ```

use std::ops::{BitAnd, BitOr, Mul, Sub};

use fearless_simd::{Level, dispatch};
use hex_core::{Direction, Shape};

use super::line::has_ties;
use super::relief::Relief;
use super::{FieldOfView, Sextant};

const WEDGES: usize = 12;
/// The wedges, padded to fill whole vectors.
const LANES: usize = 16;

/// How far one cell of each wedge is above the eye. Lanes 0 to 5 are the first wedges of the
/// sextants, and 6 to 11 the mirrored ones.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Rises<T>([T; LANES]);

/// The cells of the wedges, ring by ring from depth 1. Only one list is in use at a time.
#[derive(Clone, Default)]
pub(super) struct Wedges {
    narrow: Vec<Rises<i32>>,
    /// For heights and radii whose products overflow 32 bits.
    wide: Vec<Rises<i64>>,
}

/// An integer in which a view is worked out.
trait Lane:
    Copy
    + Default
    + Ord
    + Mul<Output = Self>
    + Sub<Output = Self>
    + BitOr<Output = Self>
    + BitAnd<Output = Self>
{
    /// From a value that is known to fit.
    fn of(value: i64) -> Self;
}

impl Lane for i32 {
    #[inline(always)]
    fn of(value: i64) -> Self {
        value as Self
    }
}

impl Lane for i64 {
    #[inline(always)]
    fn of(value: i64) -> Self {
        value
    }
}

/// The heights that one view is about.
#[derive(Clone, Copy)]
struct Levels {
    /// The height of the eye itself.
    eye: i64,
    /// How far a target is above its cell.
    target: i64,
    /// A rise beyond that of any cell or target, up or down. It stands for the outside of the
    /// shape, which so blocks every line.
    wall: i64,
}

impl Wedges {
    /// Lights what the eye of a view that was just reset can see.
    pub(super) fn light<H: Shape>(
        &mut self,
        level: Level,
        shape: H,
        relief: &Relief,
        (eye, target): (i32, i32),
        view: &mut FieldOfView<H>,
    ) {
        let (eye, target) = (i64::from(relief.centre()) + i64::from(eye), i64::from(target));
        let [down, up] = [relief.lowest, relief.highest].map(|end| (i64::from(end) - eye).abs());
        let levels = Levels { eye, target, wall: down.max(up) + target.abs() + 1 };
        // A line's test is the difference of two products, each of a rise and at most 2 radius².
        let largest = (levels.wall + target.abs()) * 4 * i64::from(view.radius.max(1)).pow(2);
        if i32::try_from(largest).is_ok() {
            dispatch!(level, _ => light(&mut self.narrow, shape, relief, levels, view));
        } else {
            dispatch!(level, _ => light(&mut self.wide, shape, relief, levels, view));
        }
    }
}

#[inline(always)]
fn light<T: Lane, H: Shape>(
    cells: &mut Vec<Rises<T>>,
    shape: H,
    relief: &Relief,
    levels: Levels,
    view: &mut FieldOfView<H>,
) {
    gather(cells, relief, levels, view.radius);
    if !view.is_clear_of_edges(shape) {
        wall_off(cells, shape, view, T::of(levels.wall));
    }
    let mut ring = 0;
    for depth in 1..=view.radius {
        for first in (0..=depth / 2).step_by(32) {
            let count = (depth / 2 + 1 - first).min(32);
            let mut seen = [0u32; LANES];
            for index in 0..count {
                let column = first + index;
                let target =
                    cells[ring + column as usize].0.map(|rise| rise - T::of(-levels.target));
                let margin = sight_margin(cells, &target, depth.into(), column.into());
                for lane in 0..LANES {
                    seen[lane] |= u32::from(margin[lane] >= T::default()) << index;
                }
            }
            for (lane, sextant) in Direction::ALL.into_iter().enumerate() {
                view.light_bits(sextant, depth, first, seen[lane]);
                // Column 0 of a mirrored wedge belongs to the next sextant.
                let mirrored = (seen[lane + 6] & !u32::from(first == 0)).reverse_bits();
                view.light_bits(
                    sextant,
                    depth,
                    depth + 1 - first - count,
                    mirrored >> (32 - count),
                );
            }
        }
        ring += ring_width(depth.into());
    }
}

/// The columns of a wedge that are kept for a ring: one more than half, as a line down the middle
/// of the sextant can be moved to either side.
#[inline(always)]
fn ring_width(depth: i64) -> usize {
    (depth as usize + 3) / 2
}

/// The depth and column of each cell of a wedge, in the order that they are kept in.
#[inline(always)]
fn places(radius: u32) -> impl Iterator<Item = (i64, i64)> {
    (1..=radius.into())
        .flat_map(|depth| (0..ring_width(depth) as i64).map(move |column| (depth, column)))
}

/// The wedge of a lane, as a sextant whose columns may run backwards.
#[inline(always)]
fn wedge(lane: usize) -> Sextant {
    let Sextant { out, along } = Sextant::new(Direction::ALL[lane % 6]);
    let mirrored = Sextant { out: (out.0 + along.0, out.1 + along.1), along: (-along.0, -along.1) };
    if lane < 6 { Sextant { out, along } } else { mirrored }
}

#[inline(always)]
fn gather<T: Lane>(cells: &mut Vec<Rises<T>>, relief: &Relief, levels: Levels, radius: u32) {
    let stride = |(q, r): (i64, i64)| q * relief.side as i64 + r;
    let strides: [_; WEDGES] =
        std::array::from_fn(|lane| (stride(wedge(lane).out), stride(wedge(lane).along)));
    let centre = relief.heights.len() as i64 / 2;
    cells.resize((1..=radius.into()).map(ring_width).sum(), Rises::default());
    let mut rest = &mut cells[..];
    for depth in 1..=i64::from(radius) {
        let ring;
        (ring, rest) = rest.split_at_mut(ring_width(depth));
        for (rises, column) in ring.iter_mut().zip(0..) {
            for (rise, (out, along)) in rises.0.iter_mut().zip(strides) {
                let height = relief.heights[(centre + depth * out + column * along) as usize];
                *rise = T::of(i64::from(height) - levels.eye);
            }
        }
    }
}

/// Raises every cell that is outside the shape to `wall`.
fn wall_off<T: Lane, H: Shape>(cells: &mut [Rises<T>], shape: H, view: &FieldOfView<H>, wall: T) {
    for lane in 0..WEDGES {
        let wedge = wedge(lane);
        for (rises, (depth, column)) in cells.iter_mut().zip(places(view.radius)) {
            if wedge.cell(shape, view.eye, depth, column).is_none() {
                rises.0[lane] = wall;
            }
        }
    }
}

/// For each wedge, a number that is negative if the target at `depth` and `column` is hidden.
#[inline(always)]
fn sight_margin<T: Lane>(
    cells: &[Rises<T>],
    target: &[T; LANES],
    depth: i64,
    column: i64,
) -> [T; LANES] {
    // Columns are counted in 2³²ths. Rounding the slope up errs by less than 2¹⁰ of those over the
    // longest line, while a line that misses a tie does so by 2²¹ or more. A hair lies in between.
    const HALF: i64 = 1 << 31;
    const HAIR: i64 = 1 << 16;
    let mut margin = line_margin(cells, target, depth, column, HALF);
    if has_ties(depth, column) {
        let other_side = line_margin(cells, target, depth, column, HALF - HAIR);
        (0..LANES).for_each(|lane| margin[lane] = margin[lane] & other_side[lane]);
    }
    margin
}

/// Walks one line, whose columns are rounded by adding `rounding`. It does the sums of
/// [`Place::fraction`](super::line::Place::fraction), and keeps the sign bit of any that block.
#[inline(always)]
fn line_margin<T: Lane>(
    cells: &[Rises<T>],
    target: &[T; LANES],
    depth: i64,
    column: i64,
    rounding: i64,
) -> [T; LANES] {
    let slope = ((column << 32) as u64).div_ceil(depth as u64) as i64;
    let (per_ring, per_column) = (2 * depth - column, 2 * column - depth);
    let whole = T::of(depth * per_ring + column * per_column);
    let (mut margin, mut ring_start) = ([T::default(); LANES], 0);
    for ring in 1..depth {
        let nearest = (ring * slope + rounding) >> 32;
        let part = T::of(ring * per_ring + nearest * per_column);
        let rises = &cells[ring_start + nearest as usize].0;
        for lane in 0..LANES {
            margin[lane] = margin[lane] | (target[lane] * part - rises[lane] * whole);
        }
        ring_start += ring_width(ring);
    }
    margin
}
