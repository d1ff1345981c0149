//! The message that carries a failure to the game.

use std::fmt;

use bevy_ecs::prelude::*;
use hex_world::BoxError;

/// Something failed in a world. The game goes on, and the work is tried again later. The error is
/// also logged.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_ecs::prelude::Messages;
/// # use hex_bevy::{PlanePlugin, PlaneWorld, SimulationClock, WorldError};
/// # use hex_world::AlwaysResident;
/// # use hex_world::prelude::world_empty;
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
/// app.world_mut()
///     .spawn(PlaneWorld::new(world_empty()).with_step(|_| Err::<(), _>("no fuel")));
/// app.world_mut().resource_mut::<SimulationClock>().step(1);
/// app.update();
/// let error = app.world_mut().resource_mut::<Messages<WorldError>>().drain().next().unwrap();
/// assert_eq!(error.to_string(), "cannot take a step: no fuel");
/// ```
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct WorldError {
    /// The entity of the world.
    pub world: Entity,
    /// What was being done.
    pub activity: Activity,
    /// The cause, often a [`StoreError`](hex_world::StoreError).
    pub error: BoxError,
}

/// What a world was doing when it failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// Bringing a chunk into memory. It is tried again after a second.
    Loading,
    /// Taking a step. The world's next step is another try at this one.
    Stepping,
    /// Updating a planet's level of detail.
    Refining,
    /// Saving. It is tried again at the next autosave.
    Saving,
}

impl WorldError {
    pub(crate) fn logged(world: Entity, activity: Activity, error: impl Into<BoxError>) -> Self {
        let message = Self { world, activity, error: error.into() };
        log::error!("{message}");
        message
    }
}

impl fmt::Display for WorldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.activity {
            Activity::Loading => "load a chunk",
            Activity::Stepping => "take a step",
            Activity::Refining => "update the level of detail",
            Activity::Saving => "save",
        };
        write!(f, "cannot {what}: {}", self.error)
    }
}
