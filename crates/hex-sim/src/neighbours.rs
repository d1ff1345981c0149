//! Counting the filled neighbours of one cell.

use hex_core::{Axial, CHUNK_SIDE, Direction, Schema, Shape, hex_idx_32};
use hex_store::{HexWorld, NotResident, Residency};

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
    R::answer(count(world, position.into()))
}

#[inline]
fn count<R: Residency, S: Schema>(world: &HexWorld<R, S>, at: Axial) -> Result<u8, NotResident> {
    let shape = world.shape();
    let inner = |v| (1..CHUNK_SIDE - 1).contains(&hex_idx_32(v));
    if inner(at.q)
        && inner(at.r)
        && (shape.period().is_none() || at.neighbours().all(|other| shape.contains(other)))
        && shape.contains(at)
    {
        let Some(chunk) = world.try_chunk(at)? else { return Ok(0) };
        let slot = |Axial { q, r }| Axial::new(at.q + q, at.r + r).slot();
        return Ok(Direction::ALL
            .iter()
            .map(|way| u8::from(chunk.get(slot(way.offset())).is_filled()))
            .sum());
    }
    (Direction::ALL.into_iter().filter_map(|direction| shape.neighbour(at, direction)))
        .map(|neighbour| Ok(u8::from(world.try_get_cell(neighbour)?.is_filled())))
        .sum()
}
