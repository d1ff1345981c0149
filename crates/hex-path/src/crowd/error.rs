//! Why a crowd refuses an order.

use hex_core::{Axial, OutOfShape};

use super::UnitId;

/// Why a [`Crowd`](crate::Crowd) refused to add a unit or to give one an order. Nothing changed.
///
/// # Examples
///
/// ```
/// # use hex_core::Unbounded;
/// # use hex_path::{Crowd, CrowdError};
/// # let mut crowd = Crowd::new(Unbounded);
/// let guard = crowd.join((2, 0))?;
/// assert!(
///     matches!(crowd.join((2, 0)), Err(CrowdError::Occupied { unit, .. }) if unit == guard)
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CrowdError {
    /// A unit was to join outside the world's shape.
    #[error(transparent)]
    OutOfShape(OutOfShape),
    /// A unit was to join where another stands.
    #[error("{unit} already stands on {position}")]
    Occupied {
        /// The cell.
        position: Axial,
        /// The unit that stands there.
        unit: UnitId,
    },
    /// The unit has left, or was never in this crowd.
    #[error("{0} is not in the crowd")]
    NoSuchUnit(UnitId),
    /// A path has no cells, as that of a search that found no route.
    #[error("the path is empty; a search that finds no route gives none")]
    EmptyPath,
    /// A path does not start where the unit stands.
    #[error("the path starts at {start}, but the unit stands on {position}")]
    PathStartsElsewhere {
        /// The first cell of the path.
        start: Axial,
        /// Where the unit stands.
        position: Axial,
    },
    /// Two cells in a row of a path are not neighbours inside the shape.
    #[error("the path jumps from {from} to {to}, which is no neighbour of it")]
    PathHasGap {
        /// The cell before the gap.
        from: Axial,
        /// The cell after it.
        to: Axial,
    },
}
