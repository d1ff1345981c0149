//! What planes and planets share: a step, a way to save, and the systems that call them.

use std::time::Duration;

use bevy_app::{App, AppExit};
use bevy_ecs::component::Mutable;
use bevy_ecs::lifecycle::Discard;
use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use hex_world::{BoxError, StoreError};

use crate::{Activity, SaveUpdate, SimulationSystems, SimulationUpdate, WorldError};

type Action<W> = Box<dyn FnMut(&mut W) -> Result<(), BoxError> + Send + Sync>;

/// A world, with how it is stepped and saved. Dropping it saves it, if autosave is on.
pub(crate) struct Hosted<W> {
    /// Whoever changes what a save would hold goes through [`Self::edit`].
    pub(crate) world: W,
    pub(crate) step: Option<Action<W>>,
    pub(crate) saver: Option<Action<W>>,
    pub(crate) autosave: Option<Duration>,
    pub(crate) unsaved: bool,
    /// Whether the latest step failed, which can leave the world in the middle of it.
    step_failed: bool,
    /// How long it has been unsaved, or how long ago saving last failed.
    waited: Duration,
    /// Failures not yet reported. Holding them here keeps the steps of different kinds of world
    /// from sharing anything.
    pub(crate) failures: Vec<(Activity, BoxError)>,
}

/// Boxes a step or a saver, whatever it returns.
pub(crate) fn action<W, T, E: Into<BoxError>>(
    mut action: impl FnMut(&mut W) -> Result<T, E> + Send + Sync + 'static,
) -> Option<Action<W>> {
    Some(Box::new(move |world| action(world).map(drop).map_err(Into::into)))
}

impl<W> Hosted<W> {
    /// A world that can commit may have been written before it got here, so it starts unsaved.
    pub(crate) fn new(world: W, commit: Option<Action<W>>) -> Self {
        Self {
            world,
            step: None,
            unsaved: commit.is_some(),
            saver: commit,
            autosave: Some(Duration::from_secs(10)),
            step_failed: false,
            waited: Duration::ZERO,
            failures: Vec::new(),
        }
    }

    pub(crate) fn edit(&mut self) -> &mut W {
        self.unsaved = true;
        &mut self.world
    }

    fn take_step(&mut self) -> Result<(), BoxError> {
        let Some(step) = &mut self.step else { return Ok(()) };
        let outcome = step(&mut self.world);
        (self.unsaved, self.step_failed) = (true, outcome.is_err());
        outcome
    }

    pub(crate) fn save(&mut self) -> Result<(), BoxError> {
        let saver = self.saver.as_mut().ok_or(StoreError::NotDurable)?;
        self.waited = Duration::ZERO;
        match saver(&mut self.world) {
            // Half a step cannot be saved, and would take every edit before it down too.
            Err(_) if self.step_failed => self.take_step().and_then(|()| self.save()),
            outcome => outcome.inspect(|()| self.unsaved = false),
        }
    }

    /// Counts `passed` as waited, and saves if that makes it time to.
    fn autosave(&mut self, passed: Duration) -> Result<(), BoxError> {
        let Some(period) = self.autosave.filter(|_| self.unsaved && self.saver.is_some()) else {
            return Ok(());
        };
        self.waited = self.waited.saturating_add(passed);
        if self.waited >= period { self.save() } else { Ok(()) }
    }
}

/// Some platforms end an app without an `AppExit`. A panic may have left half a turn, so it saves
/// nothing.
impl<W> Drop for Hosted<W> {
    fn drop(&mut self) {
        if !std::thread::panicking()
            && let Err(error) = self.autosave(Duration::MAX)
        {
            log::error!("cannot save a world that is being dropped: {error}");
        }
    }
}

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
        if let Err(error) = hosted.autosave(if exiting { Duration::MAX } else { time.delta() }) {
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
    discard: On<Discard, H>,
    mut hosts: Query<&mut H>,
    mut errors: MessageWriter<WorldError>,
) {
    if let Ok(mut host) = hosts.get_mut(discard.entity)
        && let Err(error) = host.hosted().autosave(Duration::MAX)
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
            self.hosted.step = crate::hosting::action(step);
            self
        }

        /// Sets what saving does, such as writing a file.
        #[must_use]
        pub fn with_saver<T, E: Into<hex_world::BoxError>>(
            mut self,
            saver: impl FnMut(&mut $world) -> Result<T, E> + Send + Sync + 'static,
        ) -> Self {
            self.hosted.saver = crate::hosting::action(saver);
            self
        }

        /// Sets how long a change may stay unsaved. The default is ten seconds. Changes are also
        /// saved on `AppExit`, and when the component is removed or dropped.
        ///
        /// `None` turns all of that off, which leaves saving to [`save`](Self::save).
        pub fn set_autosave(&mut self, period: Option<std::time::Duration>) {
            self.hosted.autosave = period;
        }

        /// Saves now.
        ///
        /// # Errors
        ///
        /// If there is no way to save this world, or saving fails. A world that cannot be saved
        /// because a step failed midway first tries that step again.
        pub fn save(&mut self) -> Result<(), hex_world::BoxError> {
            self.hosted.save()
        }

        /// Whether the world was stepped or borrowed for writing since it was last saved.
        pub fn is_unsaved(&self) -> bool {
            self.hosted.unsaved
        }
    };
}
pub(crate) use hosting_methods;
