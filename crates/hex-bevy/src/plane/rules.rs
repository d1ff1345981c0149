//! The rules that a flat world runs in each simulation step.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hex_world::sim::{Simulation, StepOptions, StepReport, Systems};
use hex_world::{Residency, Schema};

use super::PlaneWorld;

/// Shared between a [`PlaneWorld`] and its step.
pub(super) type SharedRules<S> = Arc<Mutex<Rules<S>>>;

pub(super) struct Rules<S: Schema> {
    systems: Systems<S>,
    options: StepOptions,
    reports: Vec<Option<StepReport>>,
}

impl<S: Schema> Default for Rules<S> {
    fn default() -> Self {
        Self { systems: Systems::new(), options: StepOptions::new(), reports: Vec::new() }
    }
}

/// Locks the rules. A rule that panics leaves them as they were, so a poisoned lock is no obstacle.
fn lock<S: Schema>(rules: &SharedRules<S>) -> MutexGuard<'_, Rules<S>> {
    rules.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<R: Residency, S: Schema> PlaneWorld<R, S> {
    /// Adds a rule that every simulation step applies. Several rules share one tick, as
    /// [`Systems`] do, and replace any [step](Self::with_step) of your own.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_bevy::PlaneWorld;
    /// use hex_world::prelude::*;
    ///
    /// let [grow, prune]: [LifeRule; 2] = ["B2/S0123456H".parse()?, "B/S3456H".parse()?];
    /// let mut world = PlaneWorld::new(world_empty()).with_rule(grow).with_rule_every(10, prune);
    /// world.set_step_options(StepOptions::new().around([Focus::new((0, 0), 200)]));
    /// assert!(world.step_reports().is_empty());
    /// # Ok::<(), hex_world::Error>(())
    /// ```
    #[must_use]
    pub fn with_rule(self, rule: impl Simulation<State = S> + Send + 'static) -> Self {
        self.with_rule_every(1, rule)
    }

    /// As [`with_rule`](Self::with_rule), for the steps whose tick is a multiple of `ticks`.
    ///
    /// # Panics
    ///
    /// If `ticks` is 0.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{PlanePlugin, PlaneWorld, SimulationClock};
    /// # use hex_world::AlwaysResident;
    /// # use hex_world::prelude::{Cell, LifeRule, world_empty};
    /// # let mut world = world_empty();
    /// # world.set_cell((0, 0), Cell { color: 3, height: 2, age: 0 });
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
    /// # let die: LifeRule = "B/SH".parse()?;
    /// // Under the rule `die`, every cell dies. `world` has one, at the origin.
    /// let map = app.world_mut().spawn(PlaneWorld::new(world).with_rule_every(10, die)).id();
    /// app.world_mut().resource_mut::<SimulationClock>().step(2);
    /// app.update();
    /// let reports = app.world().get::<PlaneWorld<AlwaysResident>>(map).unwrap().step_reports();
    /// assert!(reports[0].is_none()); // The rule sat the second step out.
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    #[must_use]
    pub fn with_rule_every(
        self,
        ticks: u64,
        rule: impl Simulation<State = S> + Send + 'static,
    ) -> Self {
        let systems = std::mem::take(&mut lock(&self.rules).systems);
        let systems = if self.hosted.runs_rules { systems } else { Systems::new() };
        self.with_systems(systems.with_every(ticks, rule))
    }

    /// Has every simulation step run `systems`, in place of the rules or the step so far.
    #[must_use]
    pub fn with_systems(mut self, systems: Systems<S>) -> Self {
        lock(&self.rules).systems = systems;
        let rules = self.rules.clone();
        self = self.with_step(move |world| {
            let Rules { systems, options, reports } = &mut *lock(&rules);
            reports.clear();
            systems.step_with(world, options).map(|latest| *reports = latest)
        });
        self.hosted.runs_rules = true;
        self
    }

    /// Sets which cells the rules step from now on. Set it from the game's state and not from a
    /// camera, if the game must replay.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{PlanePlugin, PlaneWorld, SimulationClock};
    /// # use hex_world::AlwaysResident;
    /// # use hex_world::prelude::{Cell, Focus, LifeRule, StepOptions, world_empty};
    /// # let mut world = world_empty();
    /// # world.set_cell((0, 0), Cell { color: 3, height: 2, age: 0 });
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
    /// # let die: LifeRule = "B/SH".parse()?;
    /// // Under the rule `die`, every cell dies. `world` has one, at the origin.
    /// let mut plane = PlaneWorld::new(world).with_rule(die);
    /// plane.set_step_options(StepOptions::new().around([Focus::new((500, 0), 20)]));
    /// let map = app.world_mut().spawn(plane).id();
    /// app.world_mut().resource_mut::<SimulationClock>().step(1);
    /// app.update();
    /// assert_eq!(app.world().get::<PlaneWorld<AlwaysResident>>(map).unwrap().cell_count(), 1);
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    pub fn set_step_options(&mut self, options: StepOptions) {
        lock(&self.rules).options = options;
    }

    /// What each rule did in the latest step, as [`Systems::step`] returns it. It is empty before
    /// the first step, and after one that failed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{PlanePlugin, PlaneWorld, SimulationClock};
    /// # use hex_world::AlwaysResident;
    /// # use hex_world::prelude::{Cell, LifeRule, world_empty};
    /// # let mut world = world_empty();
    /// # world.set_cell((0, 0), Cell { color: 3, height: 2, age: 0 });
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
    /// # let die: LifeRule = "B/SH".parse()?;
    /// // Under the rule `die`, every cell dies. `world` has one, at the origin.
    /// let map = app.world_mut().spawn(PlaneWorld::new(world).with_rule(die)).id();
    /// app.world_mut().resource_mut::<SimulationClock>().step(1);
    /// app.update();
    /// let reports = app.world().get::<PlaneWorld<AlwaysResident>>(map).unwrap().step_reports();
    /// assert_eq!(reports[0].as_ref().map(|report| report.changed), Some(1));
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    pub fn step_reports(&self) -> Vec<Option<StepReport>> {
        lock(&self.rules).reports.clone()
    }
}
