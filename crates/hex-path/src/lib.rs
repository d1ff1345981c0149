//! Routes, distance fields and sight for `hex_world`, which stay truthful in a partly loaded world.
//!
//! Given `&world`, a question does no I/O, and says so when a chunk that is not in memory could
//! change its answer. Given `&mut world`, it loads as it goes. Most take either as a
//! [`WorldAccess`]; plain routes, fields and sight have a `fetch_` form for the second. Every
//! answer, ties included, is the one that an always-resident world gives.
//!
//! ```
//! use hex_core::Cell;
//! use hex_path::{PathRequest, PathScratch, PathStatus, Walkable, astar_path};
//!
//! let mut world = hex_store::world_empty();
//! world.set_cell((1, 0), Cell { color: 1, height: 0, age: 0 });
//! let walk = Walkable::new(|_, cell: Cell| cell.color == 0);
//! let mut scratch = PathScratch::new();
//! let route = astar_path(&world, PathRequest::new((0, 0), (2, 0)), &walk, &mut scratch)?;
//! assert_eq!((route.status, route.cost, route.path.len()), (PathStatus::Found, 3, 4));
//! # Ok::<(), hex_path::PathError>(())
//! ```

mod access;
mod astar;
mod components;
mod crowd;
mod error;
mod field;
mod index;
mod movement;
mod scratch;
mod search;
mod sight;
mod sweep;
mod turns;
mod watch;

pub use access::WorldAccess;
pub use astar::{PathRequest, PathStatus, Route, astar_batch, astar_path, fetch_path};
pub use error::PathError;
pub use field::{
    DistanceField, FieldRequest, distance_field, fetch_distance_field, fetch_flow_field,
    fetch_movement_range, flow_field, movement_range,
};
pub use index::RouteIndex;
pub use movement::{CostKind, EntryCost, Movement, Step, StepCost, Walkable};
pub use scratch::PathScratch;
pub use search::{DEFAULT_MAX_CHUNKS, MissingChunkPolicy};
pub use sight::*;
pub use turns::{Arrival, TurnRange, TurnRoute, TurnRules, turn_range, turn_route};
pub use {components::*, crowd::*};

/// What the planet's searches share with the plane's. It is not for users.
#[doc(hidden)]
pub mod engine {
    pub use crate::search::{Queue, Ranked};
}
