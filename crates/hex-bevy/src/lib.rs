//! Bevy plugins for `hex_world`: add a plugin, put a component on the camera, and the world
//! streams, steps and saves itself.
//!
//! The crate is headless. The `render` feature draws what it meshes, and turns the cursor into a
//! cell.
//!
//! ```
//! use bevy_app::{App, TaskPoolPlugin};
//! use hex_bevy::prelude::*;
//! use hex_world::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
//! app.add_plugins(PlanePlugin::<AlwaysResident>::default());
//! let world = PlaneWorld::new(world_empty()).with_step(|world| tick_and_decay(world, 3, 2, 0));
//! let world = app.world_mut().spawn(world).id();
//!
//! app.world_mut().resource_mut::<SimulationClock>().step(2);
//! app.update();
//! assert_eq!(app.world().get::<PlaneWorld<AlwaysResident>>(world).unwrap().tick(), 2);
//! ```

mod clock;
mod delivery;
mod error;
mod hosting;
mod mesh;
mod origin;
mod plane;
mod planet;
pub mod prelude;
#[cfg(feature = "render")]
mod render;
mod schedule;

pub use clock::SimulationClock;
pub use error::{Activity, WorldError};
pub use mesh::{MeshData, MeshOrigin};
pub use origin::{Anchor, FloatingOrigin, OriginShifted};
pub use plane::{
    ChunkChanged, ChunkEvicted, ChunkLoaded, ChunkLoader, ChunkMesh, PlaneLayout, PlaneLook,
    PlaneMeshes, PlanePlugin, PlaneWorld, Tile, WorldReset,
};
pub use planet::{
    Coarsening, LeafEntities, PlanetLeaf, PlanetLook, PlanetMeshes, PlanetPatch, PlanetPlugin,
    PlanetViewpoint, PlanetWorld, Refining,
};
#[cfg(feature = "render")]
pub use render::{HoveredCell, HoveredLeaf, WorldMaterial};
pub use schedule::{
    DetailSystems, DetailUpdate, SaveUpdate, SimulationPlugin, SimulationSystems, SimulationUpdate,
    StreamingSystems, StreamingUpdate,
};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
mod manual {}
