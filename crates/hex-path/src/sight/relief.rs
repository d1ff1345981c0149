//! The heights around an eye, copied out of the world into one flat square.

use hex_core::{Axial, CHUNK_SIDE, InChunk, Schema, Shape, hex_idx_32};
use hex_store::Residency;

use super::indeterminate;
use crate::{PathError, WorldAccess};

/// The heights within a radius of an eye, by their offset from it, so that seams no longer show.
/// Places that are further away, or outside the shape, hold anything.
#[derive(Clone, Default)]
pub(super) struct Relief {
    /// Rows of equal `q`, with the eye in the middle.
    pub(super) heights: Vec<i32>,
    /// The length of a row.
    pub(super) side: usize,
    pub(super) lowest: i32,
    pub(super) highest: i32,
}

impl Relief {
    #[inline]
    pub(super) fn read<R: Residency, S: Schema>(
        &mut self,
        world: &mut impl WorldAccess<R, S>,
        eye: Axial,
        radius: u32,
        height: impl Fn(Axial, S) -> i32,
    ) -> Result<(), PathError> {
        let (shape, reach, mut missing) = (*world.world().shape(), i64::from(radius), Vec::new());
        self.side = 2 * radius as usize + 1;
        self.heights.resize(self.side * self.side, 0);
        let (mut lowest, mut highest) = (i32::MAX, i32::MIN);
        for (row, dq) in self.heights.chunks_exact_mut(self.side).zip(-reach..) {
            let (mut dr, last) = (-reach - dq.min(0), reach - dq.max(0));
            while dr <= last {
                let at = Axial::from_wide(i64::from(eye.q) + dq, i64::from(eye.r) + dr);
                let Some(first) = at.and_then(|at| shape.wrap(at)) else {
                    dr += 1;
                    continue;
                };
                let length = run_length(shape, first, (last - dr + 1) as usize);
                let run = &mut row[(dr + reach) as usize..][..length];
                dr += length as i64;
                let Ok(page) = world.page(first.chunk_key())? else {
                    missing.push(first.chunk_key());
                    continue;
                };
                for (index, place) in run.iter_mut().enumerate() {
                    let cell = page.map_or(S::EMPTY, |page| page.get(first.slot() + index));
                    *place = height(Axial::new(first.q, first.r + index as i32), cell);
                    (lowest, highest) = (lowest.min(*place), highest.max(*place));
                }
            }
        }
        (self.lowest, self.highest) = (lowest, highest);
        if missing.is_empty() { Ok(()) } else { Err(indeterminate(shape, eye, missing)) }
    }

    /// The height at the eye.
    pub(super) fn centre(&self) -> i32 {
        self.heights[self.heights.len() / 2]
    }
}

/// How many cells to read at once from `first` on, along `r`: at least one and at most `wanted`,
/// all in one chunk and inside the shape. A row of a shape has no gaps, so its ends tell.
#[inline(always)]
fn run_length(shape: impl Shape, first: Axial, wanted: usize) -> usize {
    let length = wanted.min(CHUNK_SIDE - hex_idx_32(first.r));
    if shape.contains(Axial::new(first.q, first.r + (length - 1) as i32)) { length } else { 1 }
}
