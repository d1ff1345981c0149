//! Ordinary messages reach the steps once each, and a pause holds a bounded number.

use std::time::Duration;

use bevy_app::{App, FixedUpdate, Update};
use bevy_ecs::prelude::*;
use bevy_time::{Time, Virtual};
use hex_bevy::prelude::*;

use crate::support::*;

const FRAME: Duration = Duration::from_micros(16_667);

/// Orders are numbered from 0 as they are written.
#[derive(Message)]
struct Order(usize);

#[derive(Resource, Default)]
struct Post {
    written: usize,
    closed: bool,
    /// What the readers in `Prepare`, `FixedUpdate` and `Update` got.
    read: [Vec<usize>; 3],
}

fn write(mut orders: MessageWriter<Order>, mut post: ResMut<Post>) {
    if !post.closed {
        orders.write(Order(post.written));
        post.written += 1;
    }
}

fn read<const READER: usize>(mut orders: MessageReader<Order>, mut post: ResMut<Post>) {
    post.read[READER].extend(orders.read().map(|order| order.0));
}

/// A game that writes an order in each frame and after each step.
fn busy_game() -> App {
    let mut app = game(SimulationPlugin);
    app.add_message::<Order>()
        .init_resource::<Post>()
        .add_systems(SimulationUpdate, read::<0>.in_set(SimulationSystems::Prepare))
        .add_systems(SimulationUpdate, write.in_set(SimulationSystems::React))
        .add_systems(FixedUpdate, read::<1>)
        .add_systems(Update, (read::<2>, write).chain());
    app
}

fn held(app: &App) -> usize {
    app.world().resource::<Messages<Order>>().len()
}

/// Stops the writers, lets every reader run, and gives what each got and how many were written.
fn finish(mut app: App) -> Post {
    app.world_mut().resource_mut::<Post>().closed = true;
    app.clock().step(1);
    app.frame(FRAME);
    app.world_mut().remove_resource().unwrap()
}

#[track_caller]
fn assert_all_arrive(app: App) {
    let Post { written, read, .. } = finish(app);
    for got in read {
        assert!(got.iter().copied().eq(0..written), "{} of {written}", got.len());
    }
}

const PAUSES: [fn(&mut App, bool); 2] = [
    |app, pause| if pause { app.clock().pause() } else { app.clock().resume() },
    |app, pause| {
        let mut time = app.world_mut().resource_mut::<Time<Virtual>>();
        if pause { time.pause() } else { time.unpause() }
    },
];

#[test]
fn every_order_arrives_once_at_any_frame_rate_and_step_rate() {
    for fps in [5.0, 60.0, 144.0, 1000.0] {
        for hz in [0.5, 20.0, 64.0, 500.0] {
            let mut app = busy_game();
            app.clock().set_hz(hz);
            app.clock().set_max_held_frames(0);
            // Two swaps' worth, each waiting for the slowest of a step, a fixed update and a frame.
            let most = 2.0 * (fps + hz) * (1.0 / hz + 1.0 / 64.0 + 2.0 / fps);
            for _ in 0..400 {
                app.frame(Duration::from_secs_f64(1.0 / fps));
                assert!(held(&app) as f64 <= most, "{fps} fps, {hz} Hz: {}", held(&app));
            }
            assert_all_arrive(app);
        }
    }
}

#[test]
fn orders_wait_through_a_pause_and_between_turns() {
    for set_paused in PAUSES {
        for frames_before in 0..7 {
            let mut app = busy_game();
            app.clock().set_max_held_frames(100);
            for (pause, frames) in [(false, frames_before), (true, 100), (false, 9), (true, 99)] {
                set_paused(&mut app, pause);
                (0..frames).for_each(|_| app.frame(FRAME));
            }
            set_paused(&mut app, false);
            assert_all_arrive(app);
        }
    }
    let mut app = busy_game();
    for _turn in 0..5 {
        app.clock().step(1);
        (0..200).for_each(|_| app.frame(FRAME));
    }
    assert_all_arrive(app);
}

#[test]
fn a_long_pause_keeps_only_the_latest_orders() {
    for set_paused in PAUSES {
        let mut app = busy_game();
        app.clock().set_max_held_frames(50);
        set_paused(&mut app, true);
        for _ in 0..500 {
            app.frame(FRAME);
            assert!(held(&app) <= 102);
        }
        set_paused(&mut app, false);
        let Post { read: [stepped, _, updated], .. } = finish(app);
        assert!(stepped.ends_with(&Vec::from_iter(450..500)));
        assert!(updated.into_iter().eq(0..500));
    }
}
