//! Keeping messages until a step has had its turn to read them.
//!
//! Bevy keeps each kind of message in two buffers, and drops the older whenever it swaps them. It
//! swaps at the start of a frame if `FixedUpdate` has run since the last swap, so a message lasts
//! about 31 ms. Here a swap also waits for a step. A whole step then lies between any two swaps,
//! and every message outlives one swap, so no reader in a step can miss one.

use bevy_ecs::message::{MessageRegistry, ShouldUpdateMessages};
use bevy_ecs::prelude::*;
use bevy_time::{Time, Virtual};

use crate::SimulationClock;

/// What has happened since the buffers were last swapped.
#[derive(Default)]
pub(crate) struct SinceSwap {
    fixed_update_ran: bool,
    paused_frames: u32,
    /// Whether the last swap was forced by a long pause, which is worth only one warning.
    was_forced: bool,
}

/// Whether a step has run since the buffers were last swapped. It is kept apart from the clock,
/// which a game may replace.
#[derive(Resource, Default)]
pub(crate) struct Stepped(pub(crate) bool);

/// Decides whether Bevy swaps its message buffers in this frame.
pub(crate) fn hold_messages(
    mut registry: ResMut<MessageRegistry>,
    mut stepped: ResMut<Stepped>,
    clock: Res<SimulationClock>,
    time: Res<Time<Virtual>>,
    mut since: Local<SinceSwap>,
) {
    since.fixed_update_ran |= registry.should_update != ShouldUpdateMessages::Waiting;
    since.paused_frames = since.paused_frames.saturating_add(clock.stands_still(&time).into());
    let all_have_read = since.fixed_update_ran && stepped.0;
    // Only Bevy's own pause stops `FixedUpdate`. During ours, its readers still get their turn.
    let is_overdue = since.paused_frames > clock.max_held_frames()
        && (since.fixed_update_ran || time.effective_speed() == 0.0);
    if !all_have_read && !is_overdue {
        registry.should_update = ShouldUpdateMessages::Waiting;
        return;
    }
    if !stepped.0 && !since.was_forced && clock.max_held_frames() > 0 {
        log::warn!(
            "the simulation has been paused for over {} frames, so older messages now expire; \
             see SimulationClock::set_max_held_frames",
            clock.max_held_frames()
        );
    }
    registry.should_update = ShouldUpdateMessages::Ready;
    *since = SinceSwap { was_forced: !stepped.0, ..SinceSwap::default() };
    stepped.0 = false;
}
