//! What planes and planets share: the systems that step and save them.

mod hosted;

use bevy_app::{App, AppExit};
use bevy_ecs::component::Mutable;
use bevy_ecs::lifecycle::Discard;
use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
pub(crate) use hosted::{Hosted, action, job_maker};

use crate::{Activity, SaveUpdate, SimulationSystems, SimulationUpdate, WorldError};

/// A component that holds a [`Hosted`] world.
pub(crate) trait Host: Component<Mutability = Mutable> {
    type World;

    fn hosted(&mut self) -> &mut Hosted<Self::World>;
}

pub(crate) fn host<H: Host>(app: &mut App) {
    app.add_systems(SimulationUpdate, step::<H>.in_set(SimulationSystems::Step))
        .add_systems(SaveUpdate, save_and_report::<H>)
        .add_observer(save_discarded::<H>);
}

/// Steps every world of one kind, in parallel if there are several. Worlds share nothing, so the
/// order in which they step cannot show.
fn step<H: Host>(mut hosts: Query<&mut H>) {
    let step_one = |mut host: Mut<H>| {
        if host.bypass_change_detection().hosted().step.is_some()
            && let Err(error) = host.hosted().take_step()
        {
            host.hosted().failures.push((Activity::Stepping, error));
        }
    };
    match hosts.single_mut() {
        Ok(only) => step_one(only),
        Err(_) => hosts.par_iter_mut().for_each(step_one),
    }
}

fn save_and_report<H: Host>(
    mut hosts: Query<(Entity, &mut H)>,
    time: Res<Time<Real>>,
    mut exits: ResMut<Messages<AppExit>>,
    mut errors: MessageWriter<WorldError>,
) {
    let exiting = !exits.is_empty();
    for (entity, mut host) in hosts.iter_mut().sort::<Entity>() {
        let hosted = host.bypass_change_detection().hosted();
        if let Err(error) =
            if exiting { hosted.save_at_end() } else { hosted.autosave(time.delta()) }
        {
            hosted.failures.push((Activity::Saving, error));
            if exiting {
                exits.write(AppExit::error());
            }
        }
        for (activity, error) in hosted.failures.drain(..) {
            errors.write(WorldError::logged(entity, activity, error));
        }
    }
}

fn save_discarded<H: Host>(
    discard: On<Discard<H>>,
    mut hosts: Query<&mut H>,
    mut errors: MessageWriter<WorldError>,
) {
    if let Ok(mut host) = hosts.get_mut(discard.entity)
        && let Err(error) = host.hosted().save_at_end()
    {
        errors.write(WorldError::logged(discard.entity, Activity::Saving, error));
    }
}

/// The methods that `PlaneWorld` and `PlanetWorld` have alike, for a `hosted` field of `$world`.
macro_rules! hosting_methods {
    ($world:ty) => {
        /// Has every simulation step call `step`. A failure arrives as a
        /// [`WorldError`](crate::WorldError). Several worlds step at once, on Bevy's task pool.
        ///
        /// # Examples
        ///
        /// ```
        /// # use bevy_app::{App, TaskPoolPlugin};
        /// # use hex_bevy::{PlanePlugin, PlaneWorld, SimulationClock};
        /// # use hex_world::AlwaysResident;
        /// # use hex_world::prelude::{tick_and_decay, world_empty};
        /// # let mut app = App::new();
        /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
        /// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
        /// let world =
        ///     PlaneWorld::new(world_empty()).with_step(|world| tick_and_decay(world, 3, 2, 0));
        /// let map = app.world_mut().spawn(world).id();
        /// app.world_mut().resource_mut::<SimulationClock>().step(2);
        /// app.update();
        /// assert_eq!(app.world().get::<PlaneWorld<AlwaysResident>>(map).unwrap().tick(), 2);
        /// ```
        #[must_use]
        pub fn with_step<T, E: Into<hex_world::BoxError>>(
            mut self,
            step: impl FnMut(&mut $world) -> Result<T, E> + Send + Sync + 'static,
        ) -> Self {
            (self.hosted.step, self.hosted.runs_rules) = (crate::hosting::action(step), false);
            self
        }

        /// Sets what saving does, such as writing a file. It runs within the frame.
        ///
        /// # Examples
        ///
        /// ```
        /// # use hex_bevy::PlaneWorld;
        /// # use hex_world::prelude::{Cell, world_empty, world_save};
        /// # let city = Cell { color: 3, height: 2, age: 0 };
        /// # let folder = tempfile::tempdir()?;
        /// # let path = folder.path().join("game.wrld");
        /// let file = path.clone();
        /// let mut world = PlaneWorld::new(world_empty());
        /// world = world.with_saver(move |world| world_save(world, &file));
        /// world.set_cell((0, 0), city);
        /// drop(world);
        /// assert!(path.exists());
        /// # Ok::<(), hex_world::BoxError>(())
        /// ```
        #[must_use]
        pub fn with_saver<T, E: Into<hex_world::BoxError>>(
            mut self,
            saver: impl FnMut(&mut $world) -> Result<T, E> + Send + Sync + 'static,
        ) -> Self {
            (self.hosted.saver, self.hosted.job_maker) = (crate::hosting::action(saver), None);
            self
        }

        /// Sets how long a change may stay unsaved. The default is ten seconds. Changes are also
        /// saved on `AppExit`, and when the component is removed or dropped.
        ///
        /// `None` turns all of that off, which leaves saving to [`save`](Self::save).
        ///
        /// # Examples
        ///
        /// ```
        /// # use hex_bevy::PlaneWorld;
        /// # use hex_world::prelude::{Cell, world_empty, world_save};
        /// # let city = Cell { color: 3, height: 2, age: 0 };
        /// # let folder = tempfile::tempdir()?;
        /// # let path = folder.path().join("game.wrld");
        /// # let file = path.clone();
        /// let mut world = PlaneWorld::new(world_empty());
        /// world = world.with_saver(move |world| world_save(world, &file));
        /// world.set_autosave(None);
        /// world.set_cell((0, 0), city);
        /// drop(world);
        /// assert!(!path.exists());
        /// # Ok::<(), hex_world::BoxError>(())
        /// ```
        pub fn set_autosave(&mut self, period: Option<std::time::Duration>) {
            self.hosted.autosave = period;
        }

        /// Saves now, on this thread.
        ///
        /// # Errors
        ///
        /// If there is no way to save this world, or saving fails.
        ///
        /// # Examples
        ///
        /// ```
        /// # use hex_bevy::PlaneWorld;
        /// # use hex_world::prelude::{Cell, world_empty, world_save};
        /// # let city = Cell { color: 3, height: 2, age: 0 };
        /// # let folder = tempfile::tempdir()?;
        /// # let path = folder.path().join("game.wrld");
        /// # let file = path.clone();
        /// let mut world = PlaneWorld::new(world_empty());
        /// world = world.with_saver(move |world| world_save(world, &file));
        /// world.set_cell((0, 0), city);
        /// world.save()?;
        /// assert!(path.exists() && !world.is_unsaved());
        /// # Ok::<(), hex_world::BoxError>(())
        /// ```
        pub fn save(&mut self) -> Result<(), hex_world::BoxError> {
            self.hosted.save()
        }

        /// Whether the world was stepped or borrowed for writing since the last save that has ended.
        pub fn is_unsaved(&self) -> bool {
            self.hosted.is_unsaved()
        }
    };
}
pub(crate) use hosting_methods;
