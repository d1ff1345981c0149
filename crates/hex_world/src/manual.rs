//! The pages of the manual, whose examples run as doctests.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/guide.md")]
mod guide {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/residency.md")]
mod residency {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/simulation.md")]
mod simulation {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/life.md")]
mod life {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/terrain.md")]
mod terrain {}

#[cfg(all(doctest, feature = "csv", feature = "db", feature = "globe", feature = "png"))]
#[doc = include_str!("../../../docs/planet.md")]
mod planet {}

#[cfg(all(doctest, feature = "globe", feature = "png"))]
#[doc = include_str!("../../../docs/planet-paths.md")]
mod planet_paths {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/paths.md")]
mod paths {}

#[cfg(all(doctest, feature = "db"))]
#[doc = include_str!("../../../docs/storage.md")]
mod storage {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/formats/replica.md")]
mod replica_format {}

#[cfg(all(doctest, feature = "csv", feature = "png"))]
#[doc = include_str!("../../../docs/formats.md")]
mod formats {}

#[cfg(all(doctest, feature = "png"))]
#[doc = include_str!("../../../docs/borders.md")]
mod borders {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/turns.md")]
mod turns {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/areas.md")]
mod areas {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/sight.md")]
mod sight {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/crowds.md")]
mod crowds {}

#[cfg(all(doctest, feature = "db"))]
#[doc = include_str!("../../../docs/checkpoints.md")]
mod checkpoints {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/fog.md")]
mod fog {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/formats/fog.md")]
mod fog_format {}
