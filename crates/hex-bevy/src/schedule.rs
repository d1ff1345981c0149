//! The schedules and system sets, and their order within a frame.

use bevy_app::{App, First, Last, MainScheduleOrder, Plugin, PostUpdate, Update};
use bevy_ecs::message::MessageUpdateSystems;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel, SingleThreadedExecutor};
use bevy_time::TimeSystems;

use crate::clock::run_due_steps;
use crate::delivery::{Stepped, hold_messages};
use crate::mesh::place_meshes;
use crate::origin::shift_origin;
use crate::{OriginShifted, SimulationClock, WorldError};

/// Adds the schedules and the [`SimulationClock`]. The plane's and the planet's plugins add it if
/// it is missing.
///
/// It needs Bevy's `TimePlugin` and `TaskPoolPlugin`, which are in `MinimalPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct SimulationPlugin;

/// One step of the simulation. It runs before `Update`, as often as the [`SimulationClock`] says,
/// and not at all while that is paused.
///
/// `Res<Time>` here advances by exactly one period a step. Bevy warns of systems here whose order
/// is ambiguous, as they would make runs differ. A `MessageReader` here gets every message once,
/// at any frame rate and step rate.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_ecs::prelude::{IntoScheduleConfigs, Res, Single};
/// # use hex_bevy::{PlanePlugin, PlaneWorld, SimulationClock, SimulationSystems};
/// # use hex_bevy::SimulationUpdate;
/// # use hex_world::AlwaysResident;
/// # use hex_world::prelude::{Cell, world_empty};
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
/// # let map = app.world_mut().spawn(PlaneWorld::new(world_empty())).id();
/// fn build(mut map: Single<&mut PlaneWorld<AlwaysResident>>, clock: Res<SimulationClock>) {
///     map.set_cell((clock.steps() as i32, 0), Cell { color: 1, height: 0, age: 0 });
/// }
/// app.add_systems(SimulationUpdate, build.in_set(SimulationSystems::Prepare));
/// app.world_mut().resource_mut::<SimulationClock>().step(3);
/// app.update();
/// assert_eq!(app.world().get::<PlaneWorld<AlwaysResident>>(map).unwrap().cell_count(), 3);
/// ```
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SimulationUpdate;

/// The parts of [`SimulationUpdate`], which run in this order.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_ecs::prelude::{IntoScheduleConfigs, Res, Single};
/// # use hex_bevy::{PlanePlugin, PlaneWorld, SimulationClock, SimulationSystems};
/// # use hex_bevy::SimulationUpdate;
/// # use hex_world::AlwaysResident;
/// # use hex_world::prelude::{tick_and_decay, world_empty};
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
/// fn after_step(map: Single<&PlaneWorld<AlwaysResident>>, clock: Res<SimulationClock>) {
///     assert_eq!(map.tick(), clock.steps());
/// }
/// app.add_systems(SimulationUpdate, after_step.in_set(SimulationSystems::React));
/// app.world_mut()
///     .spawn(PlaneWorld::new(world_empty()).with_step(|it| tick_and_decay(it, 3, 2, 0)));
/// app.world_mut().resource_mut::<SimulationClock>().step(3);
/// app.update();
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SimulationSystems {
    /// For your systems that apply orders and move viewpoints.
    Prepare,
    /// Runs [`DetailUpdate`].
    Detail,
    /// Steps every world by its rule.
    Step,
    /// For your systems that read the outcome.
    React,
}

/// The level of detail of planets. It is part of every [`SimulationUpdate`], and while the
/// simulation is paused it runs alone, once a frame.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use hex_bevy::{DetailUpdate, PlanetPlugin, PlanetViewpoint, PlanetWorld};
/// # use hex_bevy::SimulationClock;
/// # use hex_world::prelude::{Cell, Planet, PlanetConfig, Viewpoint};
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanetPlugin::<Cell>::default());
/// # app.world_mut().resource_mut::<SimulationClock>().pause();
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let orbit = Viewpoint::new(48.9, 2.3, 30_000_000.0)?;
/// app.world_mut().spawn(PlanetViewpoint::at(orbit));
/// let globe = app.world_mut().spawn(PlanetWorld::new(planet)).id();
/// app.world_mut().run_schedule(DetailUpdate);
/// assert!(app.world().get::<PlanetWorld>(globe).unwrap().leaf_count() > 122);
/// # Ok::<(), hex_world::BoxError>(())
/// ```
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DetailUpdate;

/// The parts of [`DetailUpdate`], which run in this order.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_ecs::prelude::{IntoScheduleConfigs, Query, Single};
/// # use hex_bevy::{DetailSystems, DetailUpdate, LeafEntities, PlanetPlugin, PlanetViewpoint};
/// # use hex_bevy::{PlanetWorld, Refining, SimulationClock};
/// # use hex_world::prelude::{Cell, Planet, PlanetConfig, Viewpoint};
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanetPlugin::<Cell>::default());
/// # app.world_mut().resource_mut::<SimulationClock>().pause();
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let orbit = Viewpoint::new(48.9, 2.3, 30_000_000.0)?;
/// fn hand_over(old: Query<&Refining>, leaves: Single<&LeafEntities>) {
///     assert!(old.iter().flat_map(|old| old.children()).all(|new| leaves.get(new).is_some()));
/// }
/// app.add_systems(DetailUpdate, hand_over.in_set(DetailSystems::React));
/// app.world_mut().spawn((PlanetWorld::new(planet), LeafEntities::default()));
/// app.world_mut().spawn(PlanetViewpoint::at(orbit));
/// app.update();
/// # Ok::<(), hex_world::BoxError>(())
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DetailSystems {
    /// Refines and coarsens, reports that, and spawns the entities of new leaves.
    Update,
    /// For your systems. The entities of both the old and the new leaves exist.
    React,
    /// Despawns the entities of the old leaves.
    Retire,
}

/// The work that follows the camera. It runs once a frame, between `Update` and `PostUpdate`.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_ecs::prelude::{IntoScheduleConfigs, Single, With};
/// # use bevy_transform::prelude::Transform;
/// # use hex_bevy::{ChunkLoader, PlanePlugin, SimulationClock, StreamingSystems};
/// # use hex_bevy::StreamingUpdate;
/// # use hex_world::AlwaysResident;
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
/// fn follow(mut camera: Single<&mut Transform, With<ChunkLoader>>) {
///     camera.translation.x += 1.0;
/// }
/// app.add_systems(StreamingUpdate, follow.before(StreamingSystems::Origin));
/// let camera = app.world_mut().spawn(ChunkLoader::new(50)).id();
/// app.world_mut().resource_mut::<SimulationClock>().pause(); // That stops only steps.
/// app.update();
/// assert_eq!(app.world().get::<Transform>(camera).unwrap().translation.x, 1.0);
/// ```
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StreamingUpdate;

/// The parts of [`StreamingUpdate`], which run in this order.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_ecs::prelude::{IntoScheduleConfigs, Single, With};
/// # use bevy_transform::prelude::Transform;
/// # use hex_bevy::{ChunkLoader, PlanePlugin, StreamingSystems, StreamingUpdate};
/// # use hex_world::AlwaysResident;
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
/// fn keep_above_ground(mut camera: Single<&mut Transform, With<ChunkLoader>>) {
///     camera.translation.y = camera.translation.y.max(1.0);
/// }
/// app.add_systems(StreamingUpdate, keep_above_ground.before(StreamingSystems::Origin));
/// let camera = app.world_mut().spawn(ChunkLoader::new(50)).id();
/// app.update();
/// assert_eq!(app.world().get::<Transform>(camera).unwrap().translation.y, 1.0);
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StreamingSystems {
    /// Follows the [`FloatingOrigin`](crate::FloatingOrigin).
    Origin,
    /// Takes in the chunks that have loaded, and starts more loads.
    Load,
    /// Writes the messages about chunks.
    Report,
    /// Builds [`MeshData`](crate::MeshData) for what changed.
    Mesh,
    /// Places the meshes and, with the `render` feature, hands them to the renderer.
    Draw,
}

/// Saves the worlds that are due, and all of them on `AppExit`. It runs once a frame, after `Last`.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, AppExit, TaskPoolPlugin};
/// # use hex_bevy::{PlanePlugin, PlaneWorld, SaveUpdate};
/// # use hex_world::AlwaysResident;
/// # use hex_world::prelude::{Cell, world_empty, world_save};
/// # let city = Cell { color: 3, height: 2, age: 0 };
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("game.wrld");
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
/// # let file = path.clone();
/// let mut world = PlaneWorld::new(world_empty());
/// world = world.with_saver(move |world| world_save(world, &file));
/// world.set_cell((0, 0), city);
/// app.world_mut().spawn(world);
/// app.world_mut().write_message(AppExit::Success);
/// app.world_mut().run_schedule(SaveUpdate);
/// assert!(path.exists());
/// # Ok::<(), hex_world::BoxError>(())
/// ```
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SaveUpdate;

/// Holds the loop that runs [`SimulationUpdate`].
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct RunSimulation;

impl Plugin for SimulationPlugin {
    fn build(&self, app: &mut App) {
        let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
        order.insert_before(Update, RunSimulation);
        order.insert_before(PostUpdate, StreamingUpdate);
        order.insert_after(Last, SaveUpdate);

        for label in [SimulationUpdate.intern(), DetailUpdate.intern()] {
            app.edit_schedule(label, |schedule| {
                schedule.set_build_settings(ScheduleBuildSettings {
                    ambiguity_detection: LogLevel::Warn,
                    ..schedule.get_build_settings()
                });
            });
        }
        // The systems of these schedules run one after another, so handing each to another thread
        // would only add waiting.
        for label in [
            RunSimulation.intern(),
            DetailUpdate.intern(),
            StreamingUpdate.intern(),
            SaveUpdate.intern(),
        ] {
            app.edit_schedule(label, |schedule| {
                _ = schedule.set_executor(SingleThreadedExecutor::new())
            });
        }
        {
            use SimulationSystems::*;
            app.configure_sets(SimulationUpdate, (Prepare, Detail, Step, React).chain());
            app.add_systems(SimulationUpdate, run_detail.in_set(Detail));
        }
        {
            use DetailSystems::{React, Retire};
            app.configure_sets(DetailUpdate, (DetailSystems::Update, React, Retire).chain());
        }
        {
            use StreamingSystems::*;
            app.configure_sets(StreamingUpdate, (Origin, Load, Report, Mesh, Draw).chain());
            app.add_systems(StreamingUpdate, shift_origin.in_set(Origin));
            app.add_systems(StreamingUpdate, place_meshes.in_set(Draw));
        }
        app.init_resource::<SimulationClock>()
            .init_resource::<Stepped>()
            .add_message::<OriginShifted>()
            .add_message::<WorldError>()
            .add_systems(First, hold_messages.before(MessageUpdateSystems).before(TimeSystems))
            .add_systems(RunSimulation, run_due_steps);

        #[cfg(feature = "render")]
        crate::render::add_drawing(app);
    }
}

impl SimulationPlugin {
    pub(crate) fn ensure(app: &mut App) {
        if !app.is_plugin_added::<Self>() {
            app.add_plugins(Self);
        }
    }
}

fn run_detail(world: &mut World) {
    world.run_schedule(DetailUpdate);
}
