//! The component that holds a planet.

use std::fmt;
use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use hex_world::globe::{Planet, Revision};
use hex_world::sim::Simulation;
use hex_world::{Cell, Schema};

use super::detail::Detail;
use crate::Anchor;
use crate::hosting::{Host, Hosted, action, hosting_methods, job_maker};

/// A planet on an entity. It dereferences to its [`Planet`], and needs the
/// [`PlanetPlugin`](crate::PlanetPlugin) of the same state.
///
/// Its points are in metres from its centre, with the north pole along Z; turn or scale the entity
/// to suit. A planet with a durable store is committed ten seconds after a change, and on exit.
/// To load another planet, insert another `PlanetWorld`.
///
/// # Examples
///
/// ```
/// use hex_bevy::PlanetWorld;
/// use hex_world::globe::{Planet, PlanetConfig};
/// use hex_world::sim::Ecosystem;
///
/// let planet = PlanetWorld::new(Planet::new(PlanetConfig::with_seed(7))?);
/// assert_eq!(planet.with_rule(Ecosystem::default()).leaf_count(), 122);
/// # Ok::<(), hex_world::globe::PlanetError>(())
/// ```
#[derive(Component)]
#[require(Anchor, Detail)]
pub struct PlanetWorld<S: Schema = Cell> {
    pub(super) hosted: Hosted<Planet<S>>,
    /// The revision after our last update, or `None` before the first.
    pub(super) seen: Option<Revision>,
}

impl<S: Schema> PlanetWorld<S> {
    /// Hosts a planet. It stands still until it is given a rule or a step.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_bevy::PlanetWorld;
    /// # use hex_world::prelude::{Cell, Planet, PlanetConfig};
    /// let planet = PlanetWorld::<Cell>::new(Planet::new(PlanetConfig::with_seed(7))?);
    /// assert_eq!(planet.leaf_count(), 122); // It dereferences to its `Planet`.
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    pub fn new(planet: Planet<S>) -> Self {
        let commit = action(Planet::commit).filter(|_| planet.is_durable());
        Self {
            hosted: Hosted::new(
                planet,
                commit,
                job_maker(Planet::begin_commit, hex_world::CommitJob::run),
            ),
            seen: None,
        }
    }

    /// Adds a rule that every simulation step applies to every leaf. Several run in the order added,
    /// each in a tick of its own, and replace any [step](Self::with_step) of your own.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{PlanetPlugin, PlanetWorld, SimulationClock};
    /// # use hex_world::prelude::{Cell, LifeRule, Planet, PlanetConfig};
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanetPlugin::<Cell>::default());
    /// # app.world_mut().resource_mut::<SimulationClock>().pause();
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let rule: LifeRule = "B2/S34H".parse()?;
    /// let globe = app.world_mut().spawn(PlanetWorld::new(planet).with_rule(rule)).id();
    /// app.world_mut().resource_mut::<SimulationClock>().step(2);
    /// app.update();
    /// assert_eq!(app.world().get::<PlanetWorld>(globe).unwrap().tick(), 2);
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    #[must_use]
    pub fn with_rule(mut self, rule: impl Simulation<State = S> + Send + 'static) -> Self {
        let mut earlier = self.hosted.step.take().filter(|_| self.hosted.runs_rules);
        self = self.with_step(move |planet| {
            earlier.iter_mut().try_for_each(|step| step(planet)).map(|()| planet.step(&rule))
        });
        self.hosted.runs_rules = true;
        self
    }

    hosting_methods!(Planet<S>);

    /// Whether the leaves are as our last update left them.
    pub(super) fn is_tracked(&self) -> bool {
        self.seen == Some(self.revision())
    }
}

impl<S: Schema> Host for PlanetWorld<S> {
    type World = Planet<S>;

    fn hosted(&mut self) -> &mut Hosted<Self::World> {
        &mut self.hosted
    }
}

impl<S: Schema> Deref for PlanetWorld<S> {
    type Target = Planet<S>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.hosted.world
    }
}

impl<S: Schema> DerefMut for PlanetWorld<S> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.hosted.edit()
    }
}

impl<S: Schema> fmt::Debug for PlanetWorld<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PlanetWorld").field(&self.hosted.world).finish()
    }
}
