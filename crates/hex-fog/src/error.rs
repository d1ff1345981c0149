//! What can keep a fog from being brought up to date, or read.

use hex_io::ReplicaError;
use hex_path::PathError;
use hex_store::StoreError;

/// Why a call on a [`Fog`](crate::Fog) failed. What the players know is unchanged.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_fog::{Eye, Fog, FogError};
/// # use hex_store::world_empty;
/// # let world = world_empty();
/// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
/// let too_far = fog.set_eye(1, Eye::new(0, (0, 0), 1_000_000));
/// assert!(matches!(too_far, Err(FogError::Sight(_))));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FogError {
    /// An eye is outside the shape or sees too far, or a region to reveal is too large.
    #[error(transparent)]
    Sight(PathError),
    /// The world's store or generator failed, or the world has another shape than the fog.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The blobs that hold the world's fog are damaged, or are of another schema or a later release.
    #[error("the world's saved fog cannot be read: {0}")]
    Saved(ReplicaError),
}

impl From<PathError> for FogError {
    fn from(error: PathError) -> Self {
        match error {
            PathError::Store(error) => Self::Store(error),
            error => Self::Sight(error),
        }
    }
}
