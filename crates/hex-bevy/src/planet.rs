//! Planets as components, and the plugin that runs them.

mod detail;
mod heights;
mod leaves;
mod look;
mod meshes;
mod world;

use std::fmt;
use std::marker::PhantomData;

use bevy_app::{App, Plugin};
use bevy_ecs::lifecycle::Discard;
use bevy_ecs::prelude::*;
pub use detail::{Coarsening, PlanetViewpoint, Refining};
use hex_world::{Cell, Schema};
pub use leaves::{LeafEntities, PlanetLeaf};
pub use look::PlanetLook;
pub use meshes::{PlanetMeshes, PlanetPatch};
pub use world::PlanetWorld;

use crate::{DetailSystems, DetailUpdate, SimulationPlugin, StreamingSystems, StreamingUpdate};

/// Refines, steps, meshes and saves every [`PlanetWorld`] of one state. Add it once for each state
/// that the game uses.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use hex_bevy::{PlanetPlugin, PlanetViewpoint, PlanetWorld, SimulationClock};
/// # use hex_world::prelude::{Cell, Planet, PlanetConfig, Viewpoint};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let orbit = Viewpoint::new(48.9, 2.3, 30_000_000.0)?;
/// let mut app = App::new();
/// app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// app.add_plugins(PlanetPlugin::<Cell>::default());
/// app.world_mut().spawn(PlanetViewpoint::at(orbit));
/// let globe = app.world_mut().spawn(PlanetWorld::new(planet)).id();
/// app.world_mut().resource_mut::<SimulationClock>().step(1);
/// app.update();
/// assert!(app.world().get::<PlanetWorld>(globe).unwrap().leaf_count() > 122);
/// # Ok::<(), hex_world::BoxError>(())
/// ```
pub struct PlanetPlugin<S = Cell>(PhantomData<fn() -> S>);

/// The updates of all kinds of planet. Each writes only to its own planets' entities, and the
/// shared systems that follow put the outcomes in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct EveryKind;

impl<S: Schema> Plugin for PlanetPlugin<S> {
    fn build(&self, app: &mut App) {
        SimulationPlugin::ensure(app);
        if !app.is_plugin_added::<SharedPlugin>() {
            app.add_plugins(SharedPlugin);
        }
        crate::hosting::host::<PlanetWorld<S>>(app);
        app.add_systems(
            DetailUpdate,
            detail::refine::<S>.in_set(EveryKind).ambiguous_with(EveryKind),
        )
        .add_systems(StreamingUpdate, meshes::remesh::<S>.in_set(StreamingSystems::Mesh))
        .add_observer(meshes::remove_meshes::<Discard<PlanetWorld<S>>>)
        .add_observer(meshes::remove_meshes::<Remove<PlanetLook<S>>>);

        #[cfg(feature = "render")]
        crate::render::add_leaf_picking::<S>(app);
    }
}

/// What all kinds of planet share.
struct SharedPlugin;

impl Plugin for SharedPlugin {
    fn build(&self, app: &mut App) {
        let publish = (detail::announce, leaves::spawn_leaves).chain().after(EveryKind);
        app.add_message::<Refining>()
            .add_message::<Coarsening>()
            .configure_sets(DetailUpdate, EveryKind.in_set(DetailSystems::Update))
            .add_systems(DetailUpdate, publish.in_set(DetailSystems::Update))
            .add_systems(DetailUpdate, leaves::retire_leaves.in_set(DetailSystems::Retire))
            .add_observer(leaves::remove_leaves);
    }
}

impl<S> Default for PlanetPlugin<S> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<S> fmt::Debug for PlanetPlugin<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PlanetPlugin")
    }
}
