//! The heights around an eye, folded into twelve wedges that lie side by side in vector lanes.
//!
//! Turning and mirroring split the plane around an eye into twelve wedges, two to a sextant, which
//! are all alike. The line to a given depth and column crosses the same depths and columns in
//! each, and projects them to the same fractions of its length. So one walk along the line serves
//! all twelve.
//!
//! ```text
//!    column  0 1 2 3 4 5 6      one ring of a sextant, at depth 6
//!     wedge  0 1 2 3            its columns in the first wedge,
//!  mirrored        3 2 1 0      and in the second
//! ```

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x16, i64x8, mask32x16, u32x16};
use hex_core::{Direction, Shape};

use super::lanes::{self, LANES, Lanes, Scene, Vector, WEDGES};
use super::relief::Relief;
use super::{FieldOfView, Sextant};

/// The cells of the wedges, ring by ring. Lanes 0 to 5 are the first wedges of the sextants, and 6
/// to 11 the mirrored ones.
#[derive(Clone, Default)]
pub(super) struct Wedges {
    narrow: Vec<Lanes<i32>>,
    /// The same, for heights and radii whose products overflow 32 bits.
    wide: Vec<Lanes<i64>>,
}

/// The heights that one view is about.
#[derive(Clone, Copy)]
struct Levels {
    /// The height of the eye itself.
    eye: i64,
    /// How far a target is above its cell.
    target: i64,
    /// A height above every cell and target. It stands for the outside of the shape, which so
    /// blocks every line.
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
        let (eye, target) =
            (i64::from(relief.heights[relief.centre]) + i64::from(eye), i64::from(target));
        let extremes =
            dispatch!(level, simd => gather(simd, &mut self.narrow, relief, view.radius));
        let [down, up] = extremes.map(|height| (i64::from(height) - eye).abs());
        let rise = down.max(up) + target.abs() + 1;
        let levels = Levels { eye, target, wall: eye + rise };
        // A margin is the difference of two products, each of at most that rise and 2 radius².
        if i32::try_from(rise * 4 * i64::from(view.radius).pow(2)).is_ok() {
            dispatch!(level, simd => light::<_, i32x16<_>, _>(simd, &mut self.narrow, shape, levels, view));
        } else {
            self.wide.clear();
            self.wide.extend(self.narrow.iter().map(|heights| Lanes(heights.0.map(i64::from))));
            dispatch!(level, simd => light::<_, i64x8<_>, _>(simd, &mut self.wide, shape, levels, view));
        }
    }
}

/// How far apart the rings are kept. It is odd, so that a line's cells spread over the cache.
#[inline(always)]
fn stride(radius: u32) -> usize {
    ring(0, radius).end | 1
}

/// Where a ring is kept. It has one column more than half the sextant's, as a line down the middle
/// can be moved to either side.
#[inline(always)]
fn ring(stride: usize, depth: u32) -> Range<usize> {
    let start = depth as usize * stride;
    start..start + (depth as usize + 3) / 2
}

/// The wedge of a lane, as a sextant whose columns may run backwards.
#[inline(always)]
fn wedge(lane: usize) -> Sextant {
    let Sextant { out, along } = Sextant::new(Direction::ALL[lane % 6]);
    let mirrored = Sextant { out: (out.0 + along.0, out.1 + along.1), along: (-along.0, -along.1) };
    if lane < 6 { Sextant { out, along } } else { mirrored }
}

/// Puts the heights in their lanes, and returns the lowest and the highest.
#[inline(always)]
fn gather<V: Simd>(simd: V, cells: &mut Vec<Lanes<i32>>, relief: &Relief, radius: u32) -> [i32; 2] {
    let (stride, heights) = (stride(radius), &relief.heights[..]);
    cells.resize(ring(stride, radius).end, Lanes([0; LANES]));
    let step = |(q, r): (i64, i64)| q * relief.stride as i64 + r;
    let [east, south_east, south_west] = [step((1, 0)), step((0, 1)), step((-1, 1))];
    for depth in 1..radius + 1 {
        for (cell, column) in cells[ring(stride, depth)].iter_mut().zip(0..) {
            // A wedge starts at one corner of the ring, and its columns lead towards the next.
            let corners = [east, south_east, south_west, -east];
            for (lane, &[from, to]) in corners.array_windows().enumerate() {
                let along = column * (to - from);
                let (first, mirrored) =
                    (i64::from(depth) * from + along, i64::from(depth) * to - along);
                for (lane, offset) in
                    [(lane, first), (lane + 3, -first), (lane + 6, mirrored), (lane + 9, -mirrored)]
                {
                    cell.0[lane] = heights[(relief.centre as i64 + offset) as usize];
                }
            }
        }
    }
    let at_eye = i32x16::splat(simd, heights[relief.centre]);
    let (is_wedge, mut lowest, mut highest) =
        (mask32x16::from_bitmask(simd, WEDGES), at_eye, at_eye);
    for depth in 1..radius + 1 {
        for cell in &cells[ring(stride, depth)] {
            let cell = i32x16::load_array_ref(simd, &cell.0);
            (lowest, highest) = (lowest.min(cell), highest.max(cell));
        }
    }
    [is_wedge.select(lowest, at_eye).reduce_min(), is_wedge.select(highest, at_eye).reduce_max()]
}

#[inline(always)]
fn light<V: Simd, T: Vector<V>, H: Shape>(
    simd: V,
    heights: &mut [Lanes<T::Element>],
    shape: H,
    Levels { eye, target, wall }: Levels,
    view: &mut FieldOfView<H>,
) {
    if !view.all_corners(|corner| shape.wrap(corner).is_some()) {
        wall_off(heights, shape, view, T::element(wall));
    }
    let scene = Scene { heights, stride: stride(view.radius), eye, target };
    let zero = u32x16::splat(simd, 0);
    for depth in 1..view.radius + 1 {
        let mut first = 0;
        while first <= depth / 2 {
            // A bit for each of up to 32 columns, which run backwards in the mirrored wedges.
            let (count, mut forwards, mut backwards) =
                ((depth / 2 + 1 - first).min(32), zero, zero);
            for index in 0..count {
                let hidden = lanes::hidden::<V, T>(simd, &scene, depth, first + index);
                let seen = mask32x16::from_bitmask(simd, hidden).select(zero, zero + 1);
                (forwards, backwards) = (forwards | seen << index, backwards << 1 | seen);
            }
            // Column 0 of a mirrored wedge belongs to the next sextant.
            backwards &= !(u32::from(first == 0) << (count - 1));
            for (lane, sextant) in Direction::ALL.into_iter().enumerate() {
                let (own, mirrored) = (forwards[lane], backwards[lane + 6]);
                if depth < 32 {
                    view.light_bits(sextant, depth, 0, own | mirrored << (depth + 1 - count));
                } else {
                    view.light_bits(sextant, depth, first, own);
                    view.light_bits(sextant, depth, depth + 1 - first - count, mirrored);
                }
            }
            first += count;
        }
    }
}

/// Raises the cells that are outside the shape to `wall`.
fn wall_off<T: Copy, H: Shape>(cells: &mut [Lanes<T>], shape: H, view: &FieldOfView<H>, wall: T) {
    for (lane, wedge) in (0..12).map(wedge).enumerate() {
        for depth in 1..view.radius + 1 {
            for (heights, column) in cells[ring(stride(view.radius), depth)].iter_mut().zip(0..) {
                if wedge.cell(shape, view.eye, depth.into(), column).is_none() {
                    heights.0[lane] = wall;
                }
            }
        }
    }
}
