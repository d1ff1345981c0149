//! Fog of war for `hex_world`: what each player sees now, remembers, and is sent.
//!
//! A [`Fog`] turns the [`Eye`]s of many units into each player's [`Knowledge`], which the world
//! keeps. A [`FogPublisher`] sends one player's knowledge, and nothing else, to a [`FogReplica`].
//!
//! ```
//! use hex_core::Cell;
//! use hex_fog::{Eye, Fog, Visibility};
//!
//! let mut world = hex_store::world_empty();
//! let mut fog = Fog::new(&world, |_, cell: Cell| cell.height > 100);
//! for q in [0, 10] {
//!     fog.set_eye(1, Eye::new(0, (q, 0), 3))?;
//!     fog.update(&mut world)?;
//! }
//! let known = fog.knowledge(&world, 0)?;
//! assert_eq!(known.visibility((10, 0)), Visibility::Visible);
//! assert_eq!(known.visibility((0, 0)), Visibility::Remembered);
//! assert_eq!(known.visibility((5, 0)), Visibility::Unknown);
//! # Ok::<(), hex_fog::FogError>(())
//! ```

mod chart;
mod entries;
mod error;
mod eye;
mod fog;
mod hiding;
mod knowledge;
mod publisher;
mod replica;
mod saved;
mod state;
mod update;
mod views;

pub use error::FogError;
pub use eye::Eye;
pub use fog::Fog;
pub use hiding::Sighting;
pub use knowledge::{Knowledge, Visibility};
pub use publisher::FogPublisher;
pub use replica::FogReplica;
pub use saved::migrate_fog;
