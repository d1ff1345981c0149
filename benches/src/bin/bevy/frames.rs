//! The main thread's time and the process's memory while a camera travels at 60 frames a second.
//!
//! A frame is the whole of `App::update`, which holds our systems and a stand-in for the renderer.
//! The rest of each sixtieth of a second is not waited out: the next frame begins once the task
//! pool has caught up, so every frame has the most results to take in.

use std::time::Duration;

use bevy_app::{App, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_tasks::{AsyncComputeTaskPool, block_on};
use bevy_time::TimeUpdateStrategy;
use hex_benches::{Bench, resident_bytes, soup_cell, timed};
use hex_bevy::prelude::*;
use hex_bevy::{MeshData, PlaneMeshes};
use hex_world::prelude::*;
use hex_world::sim::{EcoCell, Ecosystem};

const ALLOWED_MS: f64 = 4.0;

/// A run of this many frames has its memory checked too.
const LONG: u32 = 10_000;

/// The frames from orbit to the ground.
const DESCENT: u32 = 1250;

pub(crate) fn run(bench: &Bench) {
    row(bench, "flight", LONG, || flight(200));
    row(bench, "descent", LONG, || descent(|planet| (planet,)));
    let living = |planet: PlanetWorld<EcoCell>| planet.with_rule(Ecosystem::default());
    row(bench, "descent with the ecosystem", DESCENT, || descent(living));
    row(bench, "descent with leaf entities", DESCENT, || {
        descent(|planet| (planet, LeafEntities::default()))
    });
    row(bench, "flight with ten times the view", 600, || flight(640));
    row(bench, "1000 worlds", 600, many_worlds);
    row(bench, "1000 loaders", 600, many_loaders);
}

/// An app, and what the game does before each frame.
type Scene = (App, Box<dyn FnMut(&mut World, u32)>);

fn row(bench: &Bench, name: &str, frames: u32, scene: impl FnOnce() -> Scene) {
    let [time, memory] = ["frame time", "memory"].map(|part| format!("{name}: {part}"));
    if !(bench.wants(&time) || frames == LONG && bench.wants(&memory)) {
        return;
    }
    let (mut app, mut play) = scene();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));
    app.add_systems(PostUpdate, take_meshes);
    let (mut times, mut sizes) = (Vec::with_capacity(frames as usize), Vec::new());
    for frame in 0..frames {
        play(app.world_mut(), frame);
        times.push(timed(|| app.update()).time);
        block_on(AsyncComputeTaskPool::get().spawn(async {}));
        if frames == LONG && frame % 10 == 0 {
            sizes.extend(resident_bytes());
        }
    }
    assert!(app.world().resource::<Messages<WorldError>>().is_empty());
    times.sort_unstable();
    let slow = times[times.len() * 99 / 100].as_secs_f64() * 1e3;
    bench.limit(&time, slow, ALLOWED_MS, "ms, 99th percentile");
    if !sizes.is_empty() {
        // The first quarter fills the budget. The size of meshes follows the terrain, so it wavers.
        let quarter = sizes.len() / 4;
        let [early, late] = [1, 3].map(|nth| {
            let sizes = &mut sizes[nth * quarter..][..quarter];
            *sizes.select_nth_unstable(quarter / 2).1 as f64 / f64::from(1 << 20)
        });
        bench.limit(&memory, late, 1.05 * early, "MiB: last quarter's median, second's plus 5%");
    }
}

fn take_meshes(built: Query<Entity, With<MeshData>>, mut commands: Commands) {
    built.iter().for_each(|entity| _ = commands.entity(entity).remove::<MeshData>());
}

fn endless(mebibytes: usize) -> PlaneWorld {
    let config = ResidencyConfig::with_budget(mebibytes << 20).generator(Terrain::new(7));
    PlaneWorld::new(SparseResidentWorld::new(config).expect("the spill file can be made"))
}

/// 300 cells a second, in a straight line.
fn flight(radius: u32) -> Scene {
    let mut app = crate::app(PlanePlugin::<SparseResident>::default());
    let look = PlaneLook::new(|_, cell: Cell| {
        let height = f32::from(cell.height.saturating_sub(127)) * 0.3;
        Some(Tile { color: Biome::from_color(cell.color)?.rgb(), height })
    });
    let world = app.world_mut().spawn((endless(16), look)).id();
    let camera = app.world_mut().spawn_empty().id();
    let play = move |game: &mut World, frame: u32| {
        let cell = (3 * frame as i32, 2 * frame as i32);
        game.entity_mut(camera).insert(ChunkLoader::new(radius).at(cell));
        let meshes = game.get::<PlaneMeshes>(world).expect("it came with the look");
        assert!(frame < 200 || meshes.pending() * 4 < meshes.count(), "meshing must keep up");
    };
    (app, Box::new(play))
}

/// From 20,000 km to 2 m over a pentagon and back, again and again, drifting east as it goes.
fn descent<B: Bundle>(equip: impl FnOnce(PlanetWorld<EcoCell>) -> B) -> Scene {
    let mut app = crate::app(PlanetPlugin::<EcoCell>::default());
    let planet = Planet::new(PlanetConfig::with_seed(7)).expect("the defaults are valid");
    let look = PlanetLook::<EcoCell>::new(|leaf| leaf.state.rgb(leaf.weight));
    app.world_mut().spawn((equip(PlanetWorld::new(planet)), look));
    let camera = app.world_mut().spawn_empty().id();
    let play = move |game: &mut World, frame: u32| {
        let height = f64::from((frame % (2 * DESCENT)).abs_diff(DESCENT)) / f64::from(DESCENT);
        let altitude_m = 2.0 * libm::pow(1e7, height);
        let place = Viewpoint::new(2.301, -5.245 - altitude_m / 3e5, altitude_m).expect("in range");
        game.entity_mut(camera).insert(PlanetViewpoint::at(place));
    };
    (app, Box::new(play))
}

/// A server's small worlds, which decay, with an edit to every tenth in each frame.
fn many_worlds() -> Scene {
    let mut app = crate::app(PlanePlugin::<AlwaysResident>::default());
    let worlds = (0..1000).map(|_| {
        let mut world = PlaneWorld::new(world_empty());
        world.fill_region(Region::new((0, 0), (63, 63)), |at| soup_cell(at, 50, 1000));
        world.with_step(|world| tick_and_decay(world, 1000, 100, 0))
    });
    let worlds: Vec<_> = app.world_mut().spawn_batch(worlds).collect();
    let play = move |game: &mut World, frame: u32| {
        for &world in worlds.iter().skip(frame as usize % 10).step_by(10) {
            let mut world = game.get_mut::<PlaneWorld<AlwaysResident>>(world).expect("spawned");
            world.set_cell((frame as i32 % 64, 9), Cell { color: 1, height: 0, age: 0 });
        }
    };
    (app, Box::new(play))
}

/// A server's players, far apart at a power-of-two stride, who each walk six cells a second.
fn many_loaders() -> Scene {
    let mut app = crate::app(PlanePlugin::<SparseResident>::default());
    app.world_mut().spawn(endless(64));
    let players: Vec<_> = (0..1000).map(|_| app.world_mut().spawn_empty().id()).collect();
    let play = move |game: &mut World, frame: u32| {
        for (number, &player) in (0..).zip(&players) {
            let cell = (number << 20, (frame as i32 + 7 * number) / 10);
            game.entity_mut(player).insert(ChunkLoader::new(32).at(cell));
        }
    };
    (app, Box::new(play))
}
