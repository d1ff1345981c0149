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
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SimulationUpdate;

/// The parts of [`SimulationUpdate`], which run in this order.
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
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DetailUpdate;

/// The parts of [`DetailUpdate`], which run in this order.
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
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StreamingUpdate;

/// The parts of [`StreamingUpdate`], which run in this order.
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
        // These are chains, in which handing each system to another thread would only add waiting.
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
