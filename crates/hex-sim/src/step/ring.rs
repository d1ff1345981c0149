//! The layout of a chunk with the ring of cells around it.
//!
//! ```text
//! column:  -1 |  0  1 .. 31 | 32
//! row -1:     | west        | south-west
//! row  0:  n- |             | s-
//!    ..    w  | the chunk   | e         the neighbours of (row, column) are at
//! row 31:     |             |           (+1, 0) (0, +1) (-1, +1) (-1, 0) (0, -1) (+1, -1)
//! row 32:  n-e| east        |
//! ```

use hex_core::CHUNK_SIDE;

/// The places from one row to the next. Six are unused, so that each row starts a vector.
pub(super) const STRIDE: usize = 40;

/// The place of row -1, column 0.
const START: usize = 8;

/// The places in all.
pub(super) const RING_LEN: usize = START + (CHUNK_SIDE + 2) * STRIDE;

/// The place of a row and a column, each from -1 to 32.
#[inline(always)]
pub(super) const fn index(row: i32, column: i32) -> usize {
    (row + 1) as usize * STRIDE + (START as i32 + column) as usize
}
