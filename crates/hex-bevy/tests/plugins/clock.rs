//! The pace of steps, pausing, and the order of the sets.

use std::time::Duration;

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_time::{Time, Virtual};
use hex_bevy::prelude::*;
use hex_world::prelude::*;
use hex_world::sim::{EcoCell, Ecosystem};

use crate::support::*;

#[derive(Resource, Default)]
struct Log(Vec<String>);

fn ticking(app: &mut App) -> Entity {
    app.spawn(Resident::new(world_empty()).with_step(|world| tick_and_decay(world, 9, 0, 0)))
}

#[test]
fn several_rules_share_a_step_and_keep_to_their_foci() {
    struct Raise(u8);
    impl Simulation for Raise {
        type State = Cell;
        fn next(&self, cell: Cell, _: &[Neighbour<Cell>], _: &Context) -> Cell {
            Cell { height: cell.height + cell.color * self.0, ..cell }
        }
    }
    let replaced = Resident::new(world_empty())
        .with_rule(Raise(100))
        .with_step(|world| tick_and_decay(world, 1, 0, 0));
    let mut world = replaced.with_rule(Raise(1)).with_rule_every(4, Raise(10));
    world.set_step_options(StepOptions::new().around([Focus::new((0, 0), 9)]));
    for position in [(0, 0), (500, 0)] {
        world.set_cell(position, Cell { color: 1, height: 0, age: 0 });
    }
    let planet = PlanetWorld::<EcoCell>::new(small_planet())
        .with_rule(Ecosystem::default())
        .with_rule(Ecosystem::default());
    let mut app = plane_game();
    app.add_plugins(PlanetPlugin::<EcoCell>::default());
    let (world, planet) = (app.spawn(world), app.spawn(planet));
    (0..6).for_each(|_| app.frame(Duration::from_millis(50)));
    assert_eq!(app.part::<PlanetWorld<EcoCell>>(planet).tick(), 12);
    let world = app.part::<Resident>(world);
    let heights = [(0, 0), (500, 0)].map(|at| world.get_cell(at).height);
    let changed: Vec<_> =
        world.step_reports().iter().map(|report| report.map(|it| it.changed)).collect();
    assert_eq!((world.tick(), heights, changed), (6, [26, 0], vec![Some(1), None]));
}

#[test]
fn steps_follow_time_and_not_frames() {
    for (hz, frame_ms, frames, steps) in
        [(20.0, 1, 1000, 20), (20.0, 200, 5, 20), (20.0, 49, 1, 0), (125.0, 30, 10, 37)]
    {
        let mut app = plane_game();
        let world = ticking(&mut app);
        app.insert_resource(SimulationClock::from_hz(hz));
        (0..frames).for_each(|_| app.frame(Duration::from_millis(frame_ms)));
        assert_eq!((app.clock().steps(), app.part::<Resident>(world).tick()), (steps, steps));
    }
}

#[test]
fn a_simulation_that_falls_behind_slows_down_and_owes_nothing() {
    let mut app = game(SimulationPlugin);
    app.clock().set_hz(1000.0);
    app.clock().set_max_steps_per_frame(4);
    app.pass_seconds(1);
    assert_eq!(app.clock().steps(), 16);
    (0..9).for_each(|_| app.update());
    assert!(app.clock().steps() <= 17);
}

#[test]
fn a_paused_clock_takes_exactly_the_steps_asked_for() {
    let mut app = plane_game();
    let world = ticking(&mut app);
    app.clock().pause();
    app.pass_seconds(1);
    assert_eq!(app.part::<Resident>(world).tick(), 0);
    app.clock().step(20);
    app.update();
    assert_eq!((app.clock().steps(), app.clock().pending_steps()), (16, 4));
    app.pass_seconds(1);
    assert_eq!(app.part::<Resident>(world).tick(), 20);
    app.clock().resume();
    app.frame(Duration::from_millis(50));
    assert_eq!(app.part::<Resident>(world).tick(), 21);
}

#[test]
fn a_system_can_pause_in_the_middle_of_a_frame() {
    let mut app = game(SimulationPlugin);
    app.add_systems(SimulationUpdate, {
        (|mut clock: ResMut<SimulationClock>| clock.pause()).in_set(SimulationSystems::React)
    });
    app.pass_seconds(1);
    assert_eq!(app.clock().steps(), 1);
}

#[test]
fn pausing_stops_neither_streaming_nor_detail() {
    let pauses: [fn(&mut App); 2] =
        [|app| app.clock().pause(), |app| app.world_mut().resource_mut::<Time<Virtual>>().pause()];
    for pause in pauses {
        let mut app = plane_game();
        app.add_plugins(PlanetPlugin::<Cell>::default());
        let plane = app.spawn(endless(64).with_step(|world| tick_and_decay(world, 9, 0, 0)));
        let planet = app.spawn(PlanetWorld::new(small_planet::<Cell>()));
        app.spawn((ChunkLoader::new(40), above(10.0, 20.0, 2e6)));
        pause(&mut app);
        app.pass_seconds(1);
        app.load(plane);
        assert!(app.part::<PlaneWorld>(plane).get_cell((40, 0)).is_ok());
        assert!(app.part::<PlanetWorld>(planet).leaf_count() > 122);
        assert_eq!(app.part::<PlaneWorld>(plane).tick(), 0);
    }
}

#[test]
fn the_sets_run_in_order_and_time_is_the_steps() {
    fn note(name: &'static str) -> impl Fn(Single<&Resident>, Res<Time>, ResMut<Log>) {
        move |world, time, mut log| {
            log.0.push(format!("{name} {} {:?}", world.tick(), time.delta()));
        }
    }
    let mut app = plane_game();
    ticking(&mut app);
    app.init_resource::<Log>()
        .add_systems(Update, note("update"))
        .add_systems(SimulationUpdate, note("react").in_set(SimulationSystems::React))
        .add_systems(DetailUpdate, note("detail").in_set(DetailSystems::React))
        .add_systems(SimulationUpdate, note("prepare").in_set(SimulationSystems::Prepare));
    app.frame(Duration::from_millis(70));
    let log = &app.world().resource::<Log>().0;
    assert_eq!(log, &["prepare 0 50ms", "detail 0 50ms", "react 1 50ms", "update 1 70ms"]);
}

#[test]
#[should_panic(expected = "NaN steps a second")]
fn a_rate_that_is_no_number_is_refused() {
    SimulationClock::from_hz(f64::NAN);
}
