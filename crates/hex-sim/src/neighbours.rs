//! Counting the filled neighbours of one cell.

use hex_core::{Axial, Schema};
use hex_store::{HexWorld, Residency};

/// How many of the six neighbours of `position` are filled, scenery included, without I/O or
/// allocation. On a wrapping map it counts across the seam.
///
/// A sparse world answers `Result<u8, NotResident>`.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
///
/// let mut world = hex_store::world_empty();
/// for position in [(1, 0), (0, 1), (-1, 1), (1, 1)] {
///     world.set_cell(position, Cell { color: 1, height: 0, age: 0 });
/// }
/// assert_eq!(hex_sim::neighbour_count(&world, (0, 0)), 3);
/// ```
#[doc(alias = "neighbor_count")]
#[inline]
pub fn neighbour_count<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    position: impl Into<Axial>,
) -> R::Answer<u8> {
    let cells = R::into_result(world.neighbour_cells(position));
    R::answer(cells.map(|cells| cells.iter().map(|cell| u8::from(cell.is_filled())).sum()))
}
