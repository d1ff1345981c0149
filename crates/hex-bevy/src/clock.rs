//! When simulation steps are taken.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::{Time, Virtual};

use crate::delivery::Stepped;
use crate::{DetailUpdate, SimulationUpdate};

/// Sets the pace of [`SimulationUpdate`], and pauses it. The default is 20 steps a second.
///
/// It follows Bevy's virtual time, so slowing or pausing that does the same here.
///
/// # Examples
///
/// ```
/// let mut clock = hex_bevy::SimulationClock::from_hz(60.0);
/// clock.step(1);
/// assert!(clock.is_paused());
/// assert_eq!((clock.steps(), clock.pending_steps()), (0, 1));
/// ```
#[derive(Resource, Clone, Debug)]
pub struct SimulationClock {
    period: Duration,
    max_steps_per_frame: u32,
    max_held_frames: u32,
    paused: bool,
    /// The steps asked for by [`Self::step`] and not yet taken.
    pending: u64,
    /// Time that has passed and that no step has used yet.
    unspent: Duration,
    steps: u64,
    /// What `Res<Time>` reads during a step.
    time: Time,
}

impl SimulationClock {
    /// A running clock that takes this many steps a second.
    ///
    /// # Panics
    ///
    /// As [`set_hz`](Self::set_hz).
    pub fn from_hz(steps_per_second: f64) -> Self {
        let mut clock = Self::default();
        clock.set_hz(steps_per_second);
        clock
    }

    /// Sets the number of steps a second.
    ///
    /// # Panics
    ///
    /// Unless it is between 10⁻⁶ and 10⁶.
    pub fn set_hz(&mut self, steps_per_second: f64) {
        assert!(
            (1e-6..=1e6).contains(&steps_per_second),
            "{steps_per_second} steps a second is not between 0.000001 and 1000000"
        );
        self.period = Duration::from_secs_f64(steps_per_second.recip());
    }

    /// The time between steps.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_bevy::SimulationClock;
    /// # use std::time::Duration;
    /// assert_eq!(SimulationClock::from_hz(4.0).period(), Duration::from_millis(250));
    /// ```
    pub fn period(&self) -> Duration {
        self.period
    }

    /// Sets the most steps that one frame takes: at least 1, and by default 16. A simulation that
    /// cannot keep up runs slower; it never skips a step.
    pub fn set_max_steps_per_frame(&mut self, steps: u32) {
        self.max_steps_per_frame = steps.max(1);
    }

    /// Sets how many frames of a pause a message is sure to outlast, to be read by the next step.
    /// The default is 36,000, which is ten minutes at 60 frames a second.
    ///
    /// It bounds what a pause holds in memory: the messages, of every kind, of at most twice as
    /// many frames. With 0, messages expire during a pause as they do in plain Bevy.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut clock = hex_bevy::SimulationClock::default();
    /// clock.set_max_held_frames(60 * 3600);
    /// assert_eq!(clock.max_held_frames(), 216_000);
    /// ```
    pub fn set_max_held_frames(&mut self, frames: u32) {
        self.max_held_frames = frames;
    }

    /// How many frames of a pause a message is sure to outlast.
    pub fn max_held_frames(&self) -> u32 {
        self.max_held_frames
    }

    /// Stops the simulation after the step in progress. Streaming, meshing, saving and level of
    /// detail go on, and messages [wait](Self::set_max_held_frames) for the next step.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{PlanePlugin, SimulationClock};
    /// # use hex_world::AlwaysResident;
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
    /// app.world_mut().resource_mut::<SimulationClock>().pause();
    /// app.update();
    /// assert_eq!(app.world().resource::<SimulationClock>().steps(), 0);
    /// ```
    pub fn pause(&mut self) {
        self.paused = true;
    }

    /// Lets the simulation run.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_bevy::SimulationClock;
    /// let mut clock = SimulationClock::default();
    /// clock.pause();
    /// clock.resume();
    /// assert!(!clock.is_paused());
    /// ```
    pub fn resume(&mut self) {
        self.paused = false;
    }

    /// Whether the simulation is paused.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Pauses, and asks for exactly `steps` more steps, which are taken as fast as the limit for
    /// each frame allows.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{PlanePlugin, SimulationClock};
    /// # use hex_world::AlwaysResident;
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
    /// app.world_mut().resource_mut::<SimulationClock>().step(20);
    /// app.update(); // A frame takes at most 16 steps.
    /// assert_eq!(app.world().resource::<SimulationClock>().pending_steps(), 4);
    /// ```
    pub fn step(&mut self, steps: u64) {
        self.paused = true;
        self.pending = self.pending.saturating_add(steps);
    }

    /// The steps asked for by [`step`](Self::step) that have not been taken yet.
    pub fn pending_steps(&self) -> u64 {
        self.pending
    }

    /// The number of steps begun. During the first step it is 1.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{PlanePlugin, SimulationClock};
    /// # use hex_world::AlwaysResident;
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
    /// app.world_mut().resource_mut::<SimulationClock>().step(3);
    /// app.update();
    /// assert_eq!(app.world().resource::<SimulationClock>().steps(), 3);
    /// ```
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Whether this clock or Bevy's is paused, with no step asked for.
    pub(crate) fn stands_still(&self, time: &Time<Virtual>) -> bool {
        self.pending == 0 && (self.paused || time.effective_speed() == 0.0)
    }

    /// Begins a step if one is due, and gives its time.
    fn begin_step(&mut self) -> Option<Time> {
        if self.pending > 0 {
            self.pending -= 1;
        } else {
            self.unspent = self.unspent.checked_sub(self.period).filter(|_| !self.paused)?;
        }
        self.steps += 1;
        self.time.advance_by(self.period);
        Some(self.time)
    }
}

impl Default for SimulationClock {
    fn default() -> Self {
        Self {
            period: Duration::from_millis(50),
            max_steps_per_frame: 16,
            max_held_frames: 36_000,
            paused: false,
            pending: 0,
            unspent: Duration::ZERO,
            steps: 0,
            time: Time::default(),
        }
    }
}

/// Takes the steps that are due in this frame. While paused it updates only the level of detail.
pub(crate) fn run_due_steps(world: &mut World) {
    let (frame, frame_time) = (*world.resource::<Time<Virtual>>(), *world.resource::<Time>());
    let mut clock = world.resource_mut::<SimulationClock>();
    let (before, most) = (clock.steps, clock.max_steps_per_frame);
    if !clock.paused {
        clock.unspent = (clock.unspent + frame.delta()).min(clock.period * most.saturating_add(1));
    }
    for _ in 0..most {
        let Some(time) = world.resource_mut::<SimulationClock>().begin_step() else { break };
        *world.resource_mut::<Time>() = time;
        world.run_schedule(SimulationUpdate);
        world.resource_mut::<Stepped>().0 = true;
    }
    *world.resource_mut::<Time>() = frame_time;

    let clock = world.resource::<SimulationClock>();
    if clock.steps == before && clock.stands_still(&frame) {
        world.run_schedule(DetailUpdate);
    }
}
