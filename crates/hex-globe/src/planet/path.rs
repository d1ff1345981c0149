//! Routes, fields, connected areas and sight on a [`Planet`](crate::Planet).
//!
//! The names are those of the plane, with leaves in place of cells. The prelude has the plane's, so
//! import these by name. Every answer is the same on every platform.
//!
//! ```
//! use hex_globe::path::{PathRequest, PathScratch, Walkable, astar_path};
//! use hex_globe::{Leaf, LodSettings, Planet, PlanetConfig};
//!
//! let planet: Planet = Planet::new(PlanetConfig::with_seed(7).lod(LodSettings::uniform(2)))?;
//! let (fiji, samoa) = (planet.leaf_at(-18.0, 178.0)?.cell, planet.leaf_at(-14.0, -172.0)?.cell);
//! let fly = Walkable::new(|_: Leaf<hex_core::Cell>| true).by_distance();
//! let mut scratch = PathScratch::new();
//! let route = astar_path(&planet, PathRequest::new(fiji, samoa), &fly, &mut scratch)?;
//! assert!((900e3..1600e3).contains(&route.length_m));
//! # Ok::<(), hex_globe::PlanetError>(())
//! ```

mod areas;
mod field;
mod lengths;
mod line;
mod movement;
mod pricing;
mod request;
mod route;
mod search;
mod sight;

pub use hex_path::PathStatus;

pub use self::areas::{Area, Components};
pub use self::field::{DistanceField, FieldRequest, distance_field, flow_field, movement_range};
pub use self::movement::{ByDistance, EntryCost, Movement, Step, StepCost, Walkable};
pub use self::request::{PathRequest, Route};
pub use self::route::astar_path;
pub use self::search::PathScratch;
pub use self::sight::{
    FieldOfView, Heights, field_of_view, field_of_view_over, line_of_sight, line_of_sight_over,
};

/// The place of `cell` among `items`, which are sorted by resolution and then by index.
fn place_of<T>(
    items: &[T],
    cell: h3o::CellIndex,
    cell_of: impl Fn(&T) -> h3o::CellIndex,
) -> Option<usize> {
    items.binary_search_by_key(&u64::from(cell), |item| cell_of(item).into()).ok()
}
