//! What a write outside a shape gives.

use std::io;

use crate::Axial;

/// A write was aimed outside the world's shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cell {position} is outside the world's shape")]
pub struct OutOfShape {
    /// Where the write was aimed.
    pub position: Axial,
}

impl From<OutOfShape> for io::Error {
    fn from(error: OutOfShape) -> Self {
        Self::new(io::ErrorKind::InvalidInput, error)
    }
}

/// The error of a call that cannot fail. It has no values.
///
/// An unused `Result<(), Never>` raises no warning, `?` works on it, and `let Ok(value) = result;`
/// takes a value out without a panic path.
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// let checked: Result<(), Never> = Unbounded.check(Axial::new(-5, 9));
/// let Ok(()) = checked; // No other case is needed.
/// assert_eq!(size_of_val(&checked), 0);
/// ```
#[doc(alias = "Infallible")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Never {}

impl From<Never> for io::Error {
    fn from(never: Never) -> Self {
        match never {}
    }
}

impl From<Never> for OutOfShape {
    fn from(never: Never) -> Self {
        match never {}
    }
}

impl TryFrom<OutOfShape> for Never {
    type Error = OutOfShape;

    fn try_from(error: OutOfShape) -> Result<Self, OutOfShape> {
        Err(error)
    }
}
