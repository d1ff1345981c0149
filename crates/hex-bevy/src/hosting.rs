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

/// Worlds share nothing, so the order in which they step cannot show.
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
        #[must_use]
        pub fn with_step<T, E: Into<hex_world::BoxError>>(
            mut self,
            step: impl FnMut(&mut $world) -> Result<T, E> + Send + Sync + 'static,
        ) -> Self {
            (self.hosted.step, self.hosted.runs_rules) = (crate::hosting::action(step), false);
            self
        }

        /// Sets what saving does, such as writing a file. It runs within the frame.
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
        pub fn set_autosave(&mut self, period: Option<std::time::Duration>) {
            self.hosted.autosave = period;
        }

        /// Saves now, on this thread.
        ///
        /// # Errors
        ///
        /// If there is no way to save this world, or saving fails.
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
