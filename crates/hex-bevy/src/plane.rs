//! Flat worlds as components, and the plugin that runs them.

mod layout;
mod loader;
mod look;
mod meshes;
mod messages;
mod prisms;
mod rules;
mod world;

use std::fmt;
use std::marker::PhantomData;

use bevy_app::{App, Plugin};
use bevy_ecs::prelude::*;
use hex_world::{Cell, Residency, Schema, SparseResident};
pub use layout::PlaneLayout;
pub use loader::ChunkLoader;
pub use look::{PlaneLook, Tile};
pub use meshes::{ChunkMesh, PlaneMeshes};
pub use messages::{ChunkChanged, ChunkEvicted, ChunkLoaded, WorldReset};
pub use world::PlaneWorld;

use crate::{SimulationPlugin, StreamingSystems, StreamingUpdate};

/// Streams, steps, meshes and saves every [`PlaneWorld`] of one residency and schema. Add it once
/// for each pair that the game uses.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use hex_bevy::{PlanePlugin, SimulationClock};
/// # use hex_world::{AlwaysResident, SparseResident};
/// let mut app = App::new();
/// app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// app.add_plugins((
///     PlanePlugin::<AlwaysResident>::default(),
///     PlanePlugin::<SparseResident>::default(),
/// ));
/// assert!(app.world().contains_resource::<SimulationClock>()); // Both share it.
/// ```
pub struct PlanePlugin<R = SparseResident, S = Cell>(PhantomData<fn() -> (R, S)>);

impl<R: Residency, S: Schema> Plugin for PlanePlugin<R, S> {
    fn build(&self, app: &mut App) {
        SimulationPlugin::ensure(app);
        crate::hosting::host::<PlaneWorld<R, S>>(app);
        app.add_message::<ChunkChanged>()
            .add_message::<ChunkEvicted>()
            .add_message::<ChunkLoaded>()
            .add_message::<WorldReset>()
            .add_systems(
                StreamingUpdate,
                (
                    loader::stream::<R, S>.in_set(StreamingSystems::Load),
                    messages::report::<R, S>.in_set(StreamingSystems::Report),
                    meshes::remesh::<R, S>.in_set(StreamingSystems::Mesh),
                ),
            )
            .add_observer(messages::report_discarded::<R, S>)
            .add_observer(meshes::remove_meshes::<R, S>);

        #[cfg(feature = "render")]
        crate::render::add_cell_picking::<R, S>(app);
    }
}

impl<R, S> Default for PlanePlugin<R, S> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<R, S> fmt::Debug for PlanePlugin<R, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PlanePlugin")
    }
}
