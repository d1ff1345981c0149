//! Loaders, and the messages about chunks.

use std::sync::{Arc, Mutex};

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use hex_bevy::prelude::*;
use hex_world::prelude::*;
use hex_world::{BoxError, Generator};

use crate::support::*;

fn standing_on(cell: (i32, i32)) -> Transform {
    Transform::from_translation(PlaneLayout::default().centre(cell).as_vec3())
}

fn holds(world: &PlaneWorld, keys: &[ChunkKey]) -> bool {
    let size = keys.len() * Cell::PAGE_BYTE_SIZE;
    keys.iter().all(|&key| world.is_resident(key)) && world.resident_byte_size() == size
}

#[test]
fn messages_tell_exactly_what_is_resident_as_a_loader_travels() {
    let mut app = plane_game();
    app.record::<ChunkLoaded>();
    app.record::<ChunkEvicted>();
    app.record::<ChunkChanged>();
    let (world, camera) = (app.spawn(endless(40)), app.spawn(ChunkLoader::new(50)));
    let mut known = std::collections::BTreeSet::new();
    for cell in [(0, 0), (30, 0), (900, -400), (-5000, 77), (0, 0)] {
        app.put(camera, standing_on(cell));
        app.until(|app| {
            known.extend(app.take::<ChunkLoaded>().iter().map(|loaded| loaded.key));
            app.take::<ChunkEvicted>().iter().for_each(|gone| assert!(known.remove(&gone.key)));
            app.part::<PlaneWorld>(world).stream_status().pending == 0
        });
        assert!(chunks_around(cell, 50).iter().all(|key| known.contains(key)));
        assert!(holds(&app.part(world), &Vec::from_iter(known.iter().copied())));
        assert!(known.len() <= 40);
    }
    assert_eq!(app.take::<ChunkChanged>(), []);
    assert!(!app.part::<PlaneWorld>(world).is_unsaved());
}

#[test]
fn a_loader_is_placed_through_its_parents_and_the_worlds_transform() {
    let mut app = plane_game();
    let moved = Transform::from_xyz(1000.0, 5.0, 0.0).with_scale([2.0; 3].into());
    let far = (2_000_000_000, -2_000_000_000);
    let world = app.spawn((endless(64), moved, Anchor(PlaneLayout::default().centre(far))));
    let ship = app.spawn(moved);
    app.spawn((ChunkLoader::new(10), standing_on((100, 200)), ChildOf(ship)));
    app.load(world);
    assert!(holds(&app.part(world), &chunks_around((far.0 + 100, far.1 + 200), 10)));
}

#[test]
fn a_loader_serves_every_world_or_the_one_it_names() {
    let mut app = plane_game();
    let [first, second] = [(); 2].map(|()| app.spawn(endless(64)));
    app.spawn(ChunkLoader::new(0).at((5, 5)));
    app.spawn(ChunkLoader::new(0).at((100, 5)).in_world(second));
    app.spawn((ChunkLoader::new(9), Transform::from_xyz(f32::NAN, 0.0, 0.0)));
    app.load(first);
    app.load(second);
    assert!(holds(&app.part(first), &[ChunkKey::new(0, 0)]));
    assert!(holds(&app.part(second), &[ChunkKey::new(0, 0), ChunkKey::new(3, 0)]));
}

#[test]
fn a_loader_that_goes_releases_its_chunks() {
    let mut app = plane_game();
    let (world, camera) = (app.spawn(endless(8)), app.spawn(ChunkLoader::new(500)));
    app.load(world);
    assert!(app.part::<PlaneWorld>(world).stream_status().shortfall > 0);
    app.world_mut().despawn(camera);
    app.update();
    assert_eq!(app.part::<PlaneWorld>(world).stream_status().wanted, 0);
}

/// Makes each chunk once it can take the lock, and notes which thread did.
struct Gated(Arc<Mutex<Vec<std::thread::ThreadId>>>);

impl Generator<Cell> for Gated {
    fn generate(&self, _: ChunkKey, _: &mut Page<Cell>) -> Result<(), BoxError> {
        self.0.lock().unwrap().push(std::thread::current().id());
        Ok(())
    }

    fn identity(&self) -> String {
        "gated".to_owned()
    }
}

#[test]
fn a_slow_load_holds_up_no_frame() {
    let (mut app, gate) = (plane_game(), Arc::new(Mutex::new(Vec::new())));
    let world = app.spawn(sparse(pages(8).generator(Gated(gate.clone()))));
    app.spawn(ChunkLoader::new(0));
    let closed = gate.lock().unwrap();
    (0..20).for_each(|_| app.update());
    assert_eq!(app.part::<PlaneWorld>(world).stream_status().pending, 1);
    drop(closed);
    app.load(world);
    let threads = gate.lock().unwrap();
    assert!(threads.len() == 1 && threads[0] != std::thread::current().id());
}

#[test]
fn changes_are_told_once_a_frame_in_order_of_world_and_key() {
    let mut app = plane_game();
    app.record::<ChunkChanged>();
    let decaying = || Resident::new(world_empty()).with_step(|at| tick_and_decay(at, 3, 0, 0));
    let mut worlds = [(); 2].map(|()| app.spawn(decaying()));
    worlds.sort();
    for world in worlds {
        for at in [(40, 0), (-1, 0), (41, 0)] {
            app.part::<Resident>(world).set_cell(at, RED);
        }
    }
    let both = |world| [-1, 1].map(|q| ChunkChanged { world, key: ChunkKey::new(q, 0) });
    let all = worlds.map(both).concat();
    for expected in [&all[..], &[], &all, &[]] {
        app.clock().step(1);
        app.update();
        assert_eq!(app.take::<ChunkChanged>(), expected, "written, aged, dead, and then empty");
    }
}

#[test]
fn a_world_that_is_swapped_for_another_is_reset() {
    let mut app = plane_game();
    app.record::<WorldReset>();
    let world = app.spawn(Resident::new(world_empty()));
    app.update();
    assert_eq!(app.take::<WorldReset>(), []);
    **app.part::<Resident>(world) = world_empty();
    (0..2).for_each(|_| app.update());
    assert_eq!(app.take::<WorldReset>(), [WorldReset { world }]);
    app.put(world, Resident::new(world_empty()));
    (0..2).for_each(|_| app.update());
    assert_eq!(app.take::<WorldReset>(), [WorldReset { world }]);
}

schema! {
    struct Mark { on: bool as OnField }
    filled = |mark| mark.on;
}

#[test]
fn a_games_own_schema_and_shape_stream_from_the_spill_file() {
    type Sparse = SparseResident<Bounded<128, 128>>;
    let mut app = game(PlanePlugin::<Sparse, Mark>::default());
    let config = ResidencyConfig::with_budget(3 * Mark::PAGE_BYTE_SIZE);
    let mut marks = SparseResidentWorld::<Bounded<128, 128>, Mark>::new(config).unwrap();
    marks.fill_region(Region::new((0, 0), (127, 127)), |_| Mark { on: true }).unwrap();
    assert!(marks.get_cell((0, 0)).is_err());
    let world = app.spawn(PlaneWorld::new(marks));
    app.spawn(ChunkLoader::new(20));
    app.until(|app| app.part::<PlaneWorld<Sparse, Mark>>(world).get_cell((0, 0)).is_ok());
}
