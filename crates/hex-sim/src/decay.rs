//! The decay rule. The store finds the cells that are due, so that a step costs what dies.

use hex_core::Schema;
use hex_store::engine::Engine;
use hex_store::{HexWorld, Residency};

/// Takes one decay step.
///
/// It adds 1 to the tick and to the age of every filled cell, saturating at 65535. It then empties
/// each filled cell whose new age is at least `base_lifetime + neighbour_lease * n + decay_window`,
/// where `n` counts its filled neighbours before the step. A threshold above 65535 is never
/// reached. The arguments may be negative.
///
/// A step costs what dies, not what exists, and a chunk on disk stays there until something in it
/// is due. A step whose arguments differ from the last one's looks at every cell.
///
/// # Errors
///
/// If a sparse world's store or generator fails. The world is then as it was.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
///
/// let mut world = hex_store::world_empty();
/// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
/// for cells_left in [1, 1, 0] {
///     hex_sim::tick_and_decay(&mut world, 3, 2, 0);
///     assert_eq!(world.cell_count(), cells_left);
/// }
/// ```
pub fn tick_and_decay<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    base_lifetime: i32,
    neighbour_lease: i32,
    decay_window: i32,
) -> Result<(), R::Error> {
    fast_forward_decay(world, base_lifetime, neighbour_lease, decay_window, 1)
}

/// Gives the result of `steps` calls of [`tick_and_decay`], jumping over the steps in which
/// nothing dies.
///
/// # Errors
///
/// As [`tick_and_decay`]. The tick then tells how many steps were completed.
///
/// # Examples
///
/// ```
/// # use {hex_core::*, hex_store::*, hex_sim::*};
/// # let mut world = world_empty();
/// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
/// fast_forward_decay(&mut world, 1000, 0, 0, 999);
/// assert_eq!(world.get_cell((0, 0)).age, 999);
/// fast_forward_decay(&mut world, 1000, 0, 0, 1_000_000);
/// assert_eq!((world.cell_count(), world.tick()), (0, 1_000_999));
/// ```
pub fn fast_forward_decay<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    base_lifetime: i32,
    neighbour_lease: i32,
    decay_window: i32,
    steps: u64,
) -> Result<(), R::Error> {
    world
        .decay(steps, age_limits::<S>(base_lifetime, neighbour_lease, decay_window))
        .map_err(R::error)
}

/// The greatest age that survives, for each count of neighbours.
pub(crate) fn age_limits<S: Schema>(
    base_lifetime: i32,
    neighbour_lease: i32,
    decay_window: i32,
) -> [u16; 7] {
    const { assert!(S::HAS_AGE, "only a schema that marks an age can decay") };
    std::array::from_fn(|neighbours| {
        let lease = i64::from(neighbour_lease) * neighbours as i64;
        let threshold = i64::from(base_lifetime) + lease + i64::from(decay_window);
        (threshold - 1).clamp(0, u16::MAX.into()) as u16
    })
}
