//! What can go wrong on a planet.

use h3o::CellIndex;
use hex_store::StoreError;

/// Why a call on a [`Planet`](crate::Planet) was refused or failed. No state is lost.
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{CellIndex, Planet, PlanetConfig, PlanetError};
/// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let city = Cell { color: 3, height: 0, age: 0 };
/// let garden = CellIndex::try_from(0x8a1fb46622dffff)?; // Far finer than any leaf.
/// assert!(matches!(planet.set_state(garden, city), Err(PlanetError::NotALeaf(_))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlanetError {
    /// A coordinate or a setting is not a number, or is outside its range.
    #[error("{name} must be from {min} to {max}, not {value}")]
    OutOfRange {
        /// What it is.
        name: &'static str,
        /// What was given.
        value: f64,
        /// The least that is allowed.
        min: f64,
        /// The most that is allowed.
        max: f64,
    },
    /// A number is no H3 cell index.
    #[error(transparent)]
    InvalidCell(#[from] h3o::error::InvalidCellIndex),
    /// A cell has no state of its own at the present level of detail.
    #[error("cell {0} is not a leaf: it has given way to its children, or lies in a coarser leaf")]
    NotALeaf(CellIndex),
    /// The call would change the leaves of a [`fixed`](crate::Planet::fixed) planet.
    #[error("the leaves of a fixed planet never change; make it with `Planet::new` for that")]
    Fixed,
    /// A table cannot be read, or its rows do not fit together.
    #[cfg(feature = "csv")]
    #[error(transparent)]
    Table(#[from] hex_io::FileError),
    /// A migration would lose data, or its steps are misnumbered.
    #[error("the planet cannot be migrated: {0}")]
    Migration(String),
    /// A heightmap cannot be read, or cannot cover a planet, for the reason given.
    #[error("{0}")]
    Heightmap(String),
    /// A movement rule priced a step below its own stated minimum, or at 0.
    #[error("the step from {from} to {to} costs {cost}, below the minimum of {min_cost}")]
    StepBelowMinimum {
        /// The leaf left.
        from: CellIndex,
        /// The leaf entered.
        to: CellIndex,
        /// What the rule asked for the step.
        cost: u32,
        /// The rule's minimum, or 1 if that is 0.
        min_cost: u32,
    },
    /// The costs of a route or a field passed 2⁶².
    #[error("the costs add up to more than 2^62; by distance, they are for each millimetre")]
    CostTooLarge,
    /// A view's radius holds more than [`MAX_LEAVES`](crate::path::FieldOfView::MAX_LEAVES).
    #[error("a view's radius can hold at most {} leaves", crate::path::FieldOfView::MAX_LEAVES)]
    ViewTooLarge,
    /// The stored planet is not what this library writes.
    #[error("the stored planet is damaged: {0}")]
    Damaged(String),
    /// The stored planet was written by a later release.
    #[error("the stored planet has format version {0}, which needs a later release")]
    UnknownVersion(u64),
    /// The backing store failed, or holds something else.
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Passes if `value` is from `min` to `max`, which NaN is not.
pub(crate) fn check_range(
    name: &'static str,
    value: f64,
    min: f64,
    max: f64,
) -> Result<(), PlanetError> {
    if (min..=max).contains(&value) {
        Ok(())
    } else {
        Err(PlanetError::OutOfRange { name, value, min, max })
    }
}
