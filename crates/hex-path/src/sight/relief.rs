//! The heights around an eye, copied out of the world into one flat array.

use hex_core::{Axial, CHUNK_SIDE, InChunk, Schema, Shape, hex_idx_32};
use hex_store::Residency;

use super::indeterminate;
use crate::{PathError, WorldAccess};

/// Room before and after each row, so that a chunk's row can be copied whole wherever it falls.
const PADDING: usize = CHUNK_SIDE;

/// The heights within a radius of an eye, by their offset from it, so that seams no longer show.
/// Places that are further away, or outside the shape, hold anything.
#[derive(Clone, Default)]
pub(super) struct Relief {
    /// Rows of equal `q`.
    pub(super) heights: Vec<i32>,
    /// How far apart the rows are.
    pub(super) stride: usize,
    /// The place of the eye.
    pub(super) centre: usize,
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
        let side = 2 * radius as usize + 1;
        self.stride = side + PADDING;
        self.centre = PADDING + radius as usize * (self.stride + 1);
        self.heights.resize(PADDING + side * self.stride, 0);
        for dq in -reach..reach + 1 {
            let (mut dr, last) = (-reach - dq.min(0), reach - dq.max(0));
            while dr <= last {
                let place = (self.centre as i64 + dq * self.stride as i64 + dr) as usize;
                let at = Axial::from_wide(i64::from(eye.q) + dq, i64::from(eye.r) + dr);
                let Some(cell) = at.and_then(|at| shape.wrap(at)) else {
                    dr += 1;
                    continue;
                };
                let is_whole = row_is_inside(shape, cell);
                dr += if is_whole { (CHUNK_SIDE - hex_idx_32(cell.r)) as i64 } else { 1 };
                match world.page(cell.chunk_key())? {
                    Ok(Some(page)) => {
                        self.copy(place, cell, is_whole, |at, slot| height(at, page.get(slot)))
                    }
                    Ok(None) => self.copy(place, cell, is_whole, |at, _| height(at, S::EMPTY)),
                    Err(absent) => missing.push(absent.key),
                }
            }
        }
        if missing.is_empty() { Ok(()) } else { Err(indeterminate(shape, eye, missing)) }
    }

    /// Stores the height of a cell at `place`, alone or with its whole row of the chunk. A row runs
    /// in vector lanes, so it is quicker than just the part that is needed.
    #[inline(always)]
    fn copy(
        &mut self,
        place: usize,
        cell: Axial,
        whole_row: bool,
        height: impl Fn(Axial, usize) -> i32,
    ) {
        if whole_row {
            let (key, first) = (cell.chunk_key(), hex_idx_32(cell.q) * CHUNK_SIDE);
            let mut row = [0; CHUNK_SIDE];
            for (column, place) in row.iter_mut().enumerate() {
                *place = height(key.position(first + column), first + column);
            }
            self.heights[place - hex_idx_32(cell.r)..][..CHUNK_SIDE].copy_from_slice(&row);
        } else {
            self.heights[place] = height(cell, cell.slot());
        }
    }
}

/// Whether all of a cell's row of its chunk is inside. A shape's rows have no gaps, so the ends tell.
#[inline(always)]
fn row_is_inside(shape: impl Shape, cell: Axial) -> bool {
    let first = cell.r - hex_idx_32(cell.r) as i32;
    shape.contains(Axial::new(cell.q, first))
        && shape.contains(Axial::new(cell.q, first + (CHUNK_SIDE - 1) as i32))
}
