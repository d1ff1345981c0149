//! One line of sight over heights, walked in all wedges at once.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, i64x8};

/// The twelve wedges, padded to fill whole vectors.
pub(super) const LANES: usize = 16;

/// A bit for each lane that holds a wedge.
pub(super) const WEDGES: u64 = 0xFFF;

/// How often a walk looks whether its line is blocked in every wedge already.
const RINGS_PER_LOOK: i64 = 32;

/// A number for each wedge.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Lanes<T>(pub(super) [T; LANES]);

/// A vector in which a view is worked out. Its sums and products wrap, which does no harm as long
/// as each margin fits in the end.
pub(super) trait Vector<V: Simd>: SimdInt<V> {
    /// The low bits of a value.
    fn element(value: i64) -> Self::Element;
}

impl<V: Simd> Vector<V> for i32x16<V> {
    #[inline(always)]
    fn element(value: i64) -> i32 {
        value as i32
    }
}

impl<V: Simd> Vector<V> for i64x8<V> {
    #[inline(always)]
    fn element(value: i64) -> i64 {
        value
    }
}

/// The heights of the wedges, and what is looked for on them.
pub(super) struct Scene<'w, T> {
    pub(super) heights: &'w [Lanes<T>],
    /// How far apart the rings are kept.
    pub(super) stride: usize,
    /// The height of the eye itself.
    pub(super) eye: i64,
    /// How far a target is above its cell.
    pub(super) target: i64,
}

/// A line that passes within this distance of the border between two columns runs exactly between
/// two cells. Distances are in units of 2⁻³² of a column. Rounding the slope errs by less than 2¹⁰
/// units over the longest line, and a line that truly misses the border does so by 2²¹ or more, so
/// this tells them apart.
const HAIR: u32 = 1 << 16;

/// A bit for each wedge in which the target at `depth` and `column` is hidden.
#[inline(always)]
pub(super) fn hidden<V: Simd, T: Vector<V>>(
    simd: V,
    scene: &Scene<'_, T::Element>,
    depth: u32,
    column: u32,
) -> u64 {
    let mut hidden = 0;
    for part in 0..LANES / T::LEN {
        hidden |= walk::<V, T>(simd, scene, part * T::LEN, depth, column) << (part * T::LEN);
    }
    hidden
}

/// [`hidden`] for one vector of lanes, from `first_lane` on.
///
/// A cell's margin is how far the line passes above it, scaled by the denominator of
/// [`Place::fraction`](super::line::Place::fraction) so that nothing is divided. Only signs matter,
/// so OR tells whether any of several margins is negative, and AND whether all are.
#[inline(always)]
fn walk<V: Simd, T: Vector<V>>(
    simd: V,
    scene: &Scene<'_, T::Element>,
    first_lane: usize,
    depth: u32,
    column: u32,
) -> u64 {
    let lanes = |cell: usize| &scene.heights[cell].0[first_lane..][..T::LEN];
    let wedges = WEDGES >> first_lane & ((1 << T::LEN) - 1);
    let step = (scene.stride as u64) << 32 | (u64::from(column) << 32).div_ceil(depth.into());
    let at_target = T::from_slice(simd, lanes(depth as usize * scene.stride + column as usize));
    let climb = at_target + T::element(scene.target - scene.eye);

    let (depth, column) = (i64::from(depth), i64::from(column));
    let (per_ring, per_column) = (2 * depth - column, 2 * column - depth);
    let whole = depth * per_ring + column * per_column;
    let (at_eye, whole) = (T::element(scene.eye * whole), T::element(whole));
    let zero = T::splat(simd, T::element(0));
    let (mut place, mut part, mut rings_left) = (1u64 << 31, 0, depth - 1);
    // Over the cells that the line goes through, and those on each side where it runs between two.
    let (mut margin, mut sides) = (zero, [zero; 2]);
    loop {
        for _ in 0..rings_left.min(RINGS_PER_LOOK) {
            place += step;
            let (cell, fraction) = ((place >> 32) as usize, place as u32);
            part += select_unpredictable(fraction < step as u32, per_ring + per_column, per_ring);
            let own = climb * T::element(part) + at_eye - T::from_slice(simd, lanes(cell)) * whole;
            if fraction >= HAIR {
                margin |= own;
            } else {
                let line = climb * T::element(part - per_column) + at_eye;
                sides = [
                    sides[0] | own,
                    sides[1] | (line - T::from_slice(simd, lanes(cell - 1)) * whole),
                ];
            }
        }
        rings_left -= RINGS_PER_LOOK;
        let blocked = (margin | sides[0] & sides[1]).simd_lt(zero).to_bitmask();
        if rings_left <= 0 || blocked & wedges == wedges {
            return blocked;
        }
    }
}
