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

/// A rule that panics leaves the rules as they were.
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
    pub fn set_step_options(&mut self, options: StepOptions) {
        lock(&self.rules).options = options;
    }

    /// What each rule did in the latest step, as [`Systems::step`] returns it. It is empty before
    /// the first step, and after one that failed.
    pub fn step_reports(&self) -> Vec<Option<StepReport>> {
        lock(&self.rules).reports.clone()
    }
}
