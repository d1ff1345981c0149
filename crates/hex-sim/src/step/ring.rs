//! The layout of the kernel's copy of one field: a chunk, with the ring of cells around it.
//!
//! The ring comes from six other chunks, named here by their direction:
//!
//! ```text
//!            column -1    columns 0 to 31    column 32
//! row -1                  West               SouthWest
//!                       +-----------------+
//! rows 0     NorthWest  | the chunk       |  SouthEast
//! to 31                 +-----------------+
//! row 32     NorthEast    East
//! ```
//!
//! The rows lie one after another in a flat array, [`STRIDE`] apart. So each of a cell's six
//! neighbours is at a fixed distance from it, even on the border, and a loop over a row needs no
//! branch.

use hex_core::CHUNK_SIDE;

/// The distance in the array from one row to the next. A row needs 34 places, and six more keep the
/// rows aligned for vector loads.
pub(super) const STRIDE: usize = 40;

/// The index of row -1, column 0.
const START: usize = 8;

/// The length of the array.
pub(super) const RING_LEN: usize = START + (CHUNK_SIDE + 2) * STRIDE;

/// The index of a row and a column, each from -1 to 32.
#[inline(always)]
pub(super) const fn index(row: i32, column: i32) -> usize {
    (row + 1) as usize * STRIDE + (START as i32 + column) as usize
}
