//! The state after N steps depends on nothing but the steps.

use std::time::Duration;

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{
    LogLevel, MultiThreadedExecutor, ScheduleBuildSettings, ScheduleLabel, SingleThreadedExecutor,
};
use bevy_transform::components::Transform;
use hex_bevy::prelude::*;
use hex_world::prelude::*;
use hex_world::sim::{EcoCell, Ecosystem};

use crate::support::*;

const STEPS: u64 = 24;

type Globe = PlanetWorld<EcoCell>;

/// Cells copy a neighbour at random, so any difference spreads.
struct Voter;

impl Simulation for Voter {
    type State = Cell;

    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], context: &Context) -> Cell {
        let chosen = neighbours[context.random(0) as usize % neighbours.len()].state;
        if chosen.color == 0 { cell } else { chosen }
    }
}

/// The edit that the players make before a step.
fn edit(step: u64) -> (Axial, Cell) {
    let at = Axial::new((step * 37 % 90) as i32, (step * 53 % 90) as i32);
    (at, Cell { color: 1 + (step % 7) as u8, height: step as u8, age: 0 })
}

/// Where each of two players is during a step.
fn place(player: usize, step: u64) -> Viewpoint {
    let altitude_m = 2e5 + 4e5 * step.abs_diff(14) as f64;
    Viewpoint::new([30.0, -50.0][player], 4.0 * step as f64, altitude_m).unwrap()
}

/// The hashes of the plane and the planet, with no Bevy.
fn plain_loop() -> [u64; 2] {
    let (mut plane, mut planet) = (world_empty(), small_planet::<EcoCell>());
    for step in 1..=STEPS {
        let (at, cell) = edit(step);
        plane.set_cell(at, cell);
        step_simulation(&mut plane, &Voter).unwrap();
        planet.update(&[place(1, step), place(0, step)]).unwrap();
        planet.step(&Ecosystem::default());
    }
    [plane.content_hash().unwrap(), planet.content_hash()]
}

#[derive(Component)]
struct Player(usize);

/// Puts an entity in another table, which moves it within queries.
#[derive(Component)]
struct Apart;

#[derive(Resource, Default)]
struct Outcome(Vec<[u64; 2]>);

fn play(
    clock: Res<SimulationClock>,
    mut planes: Query<&mut PlaneWorld>,
    mut players: Query<(&Player, &mut PlanetViewpoint)>,
) {
    let (at, cell) = edit(clock.steps());
    planes.iter_mut().for_each(|mut plane| plane.set_cell(at, cell).unwrap());
    for (Player(player), mut viewpoint) in &mut players {
        viewpoint.place = Some(place(*player, clock.steps()));
    }
}

fn finish(
    clock: Res<SimulationClock>,
    worlds: Query<(&PlaneWorld, &Globe)>,
    mut outcome: ResMut<Outcome>,
) {
    if clock.steps() == STEPS {
        let hashes = |(plane, planet): (&PlaneWorld, &Globe)| {
            [plane.content_hash().unwrap(), planet.content_hash()]
        };
        outcome.0 = worlds.iter().map(hashes).collect();
    }
}

/// The camera moves once a frame, so what is resident differs from run to run.
fn fly(mut camera: Single<&mut Transform, With<ChunkLoader>>) {
    camera.translation.x = (camera.translation.x + 31.0) % 200.0;
}

fn whole_game() -> App {
    let mut app = plane_game();
    app.add_plugins((PlanetPlugin::<EcoCell>::default(), PlanetPlugin::<Cell>::default()))
        .init_resource::<Outcome>()
        .add_systems(SimulationUpdate, play.in_set(SimulationSystems::Prepare))
        .add_systems(SimulationUpdate, finish.in_set(SimulationSystems::React))
        .add_systems(Update, fly);
    app
}

/// Runs two copies of each world, and checks all against the plain loop.
fn check(mut app: App, players: [usize; 2], frames_ms: &[u64]) {
    let worlds = || {
        let planet = Globe::new(small_planet()).with_rule(Ecosystem::default());
        (sparse(pages(4)).with_rule(Voter), planet)
    };
    app.spawn((worlds(), Apart));
    app.spawn((worlds(), LeafEntities::default()));
    app.spawn((Player(players[0]), PlanetViewpoint::default(), ChunkLoader::new(20)));
    app.spawn((Player(players[1]), PlanetViewpoint::default(), Apart));
    for &length in frames_ms.iter().cycle() {
        app.frame(Duration::from_millis(length));
        if app.clock().steps() >= STEPS {
            break;
        }
    }
    assert_eq!(app.world().resource::<Outcome>().0, [plain_loop(); 2]);
}

#[test]
fn any_frame_rate_gives_the_same_state() {
    for frames_ms in [&[4][..], &[16], &[50], &[250], &[1, 170, 0, 33, 900, 7]] {
        check(whole_game(), [0, 1], frames_ms);
    }
}

#[test]
fn either_executor_gives_the_same_state() {
    let choices: [fn(&mut Schedule) -> &mut Schedule; 2] = [
        |schedule| schedule.set_executor(SingleThreadedExecutor::new()),
        |schedule| schedule.set_executor(MultiThreadedExecutor::new()),
    ];
    for choose in choices {
        let mut app = whole_game();
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            choose(schedule);
        }
        check(app, [0, 1], &[30]);
    }
}

#[test]
fn query_order_reaches_no_result() {
    check(whole_game(), [1, 0], &[50]);
}

fn is_ambiguous(app: &mut App, label: impl ScheduleLabel) -> bool {
    app.world_mut().schedule_scope(label, |world, schedule| {
        let strict = ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            ..schedule.get_build_settings()
        };
        // A schedule is checked only when it has changed.
        schedule.add_systems((|| ()).ambiguous_with_all());
        schedule.set_build_settings(strict).initialize(world).is_err()
    })
}

#[test]
fn no_order_in_the_simulation_is_ambiguous() {
    let mut app = whole_game();
    assert!(!is_ambiguous(&mut app, SimulationUpdate));
    assert!(!is_ambiguous(&mut app, DetailUpdate));

    app.add_systems(SimulationUpdate, |_: Query<&mut PlaneWorld>| ());
    assert!(is_ambiguous(&mut app, SimulationUpdate), "the check finds a system left unordered");
}

#[test]
fn a_server_steps_each_of_many_worlds_by_its_own_rule() {
    let mut app = plane_game();
    let worlds: Vec<_> = (1..=200)
        .map(|lifetime| {
            let step = move |world: &mut _| tick_and_decay(world, lifetime, 0, 0);
            let mut world = Resident::new(world_empty()).with_step(step);
            world.set_cell((lifetime, 0), RED);
            app.spawn(world)
        })
        .collect();
    let still = app.spawn(Resident::new(world_empty()));
    let entities = app.world().entities().len();
    app.pass_seconds(5);
    let alive: Vec<_> = worlds.iter().map(|&at| app.part::<Resident>(at).cell_count()).collect();
    assert_eq!(alive, [[0; 100], [1; 100]].concat());
    assert_eq!(app.part::<Resident>(still).tick(), 0);
    assert_eq!(app.world().entities().len(), entities, "cells have no entities");
}
