//! One error type that `?` converts every other into.

use hex_core::{InvalidRectangle, Never, OutOfShape};
use hex_store::{NotResident, Resync, StoreError};

/// Any error of this library, for functions that make several kinds of call.
///
/// # Examples
///
/// ```
/// # use hex_world::Error;
/// # use hex_world::prelude::LifeRule;
/// fn set_up(width: u32, rule: &str) -> Result<(), hex_world::Error> {
///     hex_world::Rectangle::new(width, 30)?;
///     rule.parse::<LifeRule>()?;
///     Ok(())
/// }
/// assert!(matches!(set_up(0, "B2/S34H"), Err(Error::Rectangle(_))));
/// assert!(matches!(set_up(40, "nonsense"), Err(Error::Rule(_))));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A world, its store or its generator failed.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A read without I/O met a chunk that is not in memory.
    #[error(transparent)]
    NotResident(#[from] NotResident),
    /// A reader of the change feed fell behind.
    #[error(transparent)]
    Resync(#[from] Resync),
    /// A step was not taken.
    #[error(transparent)]
    Step(#[from] hex_sim::StepError),
    /// Text is no birth and survival rule.
    #[error(transparent)]
    Rule(#[from] hex_sim::InvalidRule),
    /// A map's size is not allowed.
    #[error(transparent)]
    Rectangle(#[from] InvalidRectangle),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] hex_io::FileError),
    /// Settings or an identity describe no terrain.
    #[error(transparent)]
    Terrain(#[from] hex_terrain::InvalidTerrain),
    /// A snapshot or a delta could not be made or applied.
    #[error(transparent)]
    Replica(#[from] hex_io::ReplicaError),
    /// A database could not be opened or checked.
    #[cfg(feature = "db")]
    #[error(transparent)]
    Db(#[from] hex_db::DbError),
    /// A route, a field or a view could not be worked out.
    #[error(transparent)]
    Path(#[from] hex_path::PathError),
    /// A unit could not join a crowd, or be moved in it.
    #[error(transparent)]
    Crowd(#[from] hex_path::CrowdError),
    /// A fog could not be updated or read.
    #[error(transparent)]
    Fog(#[from] hex_fog::FogError),
    /// A call on a planet was refused or failed.
    #[cfg(feature = "globe")]
    #[error(transparent)]
    Planet(#[from] hex_globe::PlanetError),
    /// The system failed to read or write.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl From<OutOfShape> for Error {
    fn from(error: OutOfShape) -> Self {
        Self::Store(error.into())
    }
}

impl From<Never> for Error {
    fn from(never: Never) -> Self {
        match never {}
    }
}
