//! A store that fails reaches the game as a message, and loses nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use bevy_app::{App, AppExit};
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use hex_bevy::Activity;
use hex_bevy::prelude::*;
use hex_world::prelude::*;
use hex_world::{BackingStore, SpillFile};

use crate::support::*;

/// A disk that works unless a test has unplugged it.
#[derive(Clone, Default)]
struct Plug(Arc<AtomicBool>);

impl Plug {
    fn set_unplugged(&self, unplugged: bool) {
        self.0.store(unplugged, SeqCst);
    }

    fn check(&self) -> Result<(), StoreError> {
        if self.0.load(SeqCst) { Err(StoreError::backend("unplugged")) } else { Ok(()) }
    }
}

struct Disk(Plug, SpillFile);

impl BackingStore for Disk {
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError> {
        self.0.check().and_then(|()| self.1.read_page(key, bytes))
    }

    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
        self.0.check().and_then(|()| self.1.write_page(key, bytes))
    }

    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError> {
        self.0.check().and_then(|()| self.1.remove_page(key))
    }
}

/// Ten chunks in a row, which age. Saving succeeds if every one can be read.
fn on_disk() -> (App, Entity, Plug) {
    let (mut app, plug) = (plane_game(), Plug::default());
    app.record::<WorldError>();
    app.clock().pause();
    let disk = Disk(plug.clone(), SpillFile::new(std::env::temp_dir()).unwrap());
    let mut world = sparse(pages(3).store(disk))
        .with_step(|world| tick_and_decay(world, 1, 1, 0))
        .with_saver(|world| world_write(world, &mut std::io::Cursor::new(Vec::new())));
    world.fill_region(Region::new((0, 0), (319, 0)), |_| RED).unwrap();
    let world = app.spawn(world);
    plug.set_unplugged(true);
    (app, world, plug)
}

fn errors(app: &mut App) -> Vec<(Entity, Activity)> {
    app.take::<WorldError>().iter().map(|error| (error.world, error.activity)).collect()
}

#[test]
fn a_failed_load_is_told_once_and_tried_again_a_second_later() {
    let (mut app, world, plug) = on_disk();
    app.spawn(ChunkLoader::new(0));
    let mut told = Vec::new();
    app.until(|app| {
        told = app.take::<WorldError>();
        !told.is_empty()
    });
    assert_eq!((told.len(), told[0].world), (1, world));
    assert_eq!(told[0].to_string(), "cannot load a chunk: unplugged");
    (0..50).for_each(|_| app.update());
    assert_eq!(errors(&mut app), []);

    plug.set_unplugged(false);
    app.pass_seconds(1);
    app.load(world);
    assert_eq!(app.part::<PlaneWorld>(world).get_cell((0, 0)), Ok(RED));
}

#[test]
fn a_failed_step_is_told_and_tried_again() {
    let (mut app, world, plug) = on_disk();
    app.clock().step(1);
    app.update();
    assert_eq!(errors(&mut app), [(world, Activity::Stepping)]);
    plug.set_unplugged(false);
    app.clock().step(2);
    app.update();
    let world = app.part::<PlaneWorld>(world);
    assert_eq!((world.tick(), world.cell_count()), (2, 318));
}

#[test]
fn a_failed_step_does_not_keep_the_world_from_being_saved() {
    let (mut app, world, plug) = on_disk();
    app.clock().step(1);
    app.update();
    plug.set_unplugged(false);
    app.part::<PlaneWorld>(world).save().unwrap();
    let world = app.part::<PlaneWorld>(world);
    assert_eq!((world.tick(), world.is_unsaved()), (0, false));
}

#[test]
fn a_failed_save_is_told_and_tried_again() {
    let (mut app, world, plug) = on_disk();
    app.pass_seconds(15);
    assert_eq!(errors(&mut app), [(world, Activity::Saving)]);
    assert!(app.part::<PlaneWorld>(world).is_unsaved());
    plug.set_unplugged(false);
    app.pass_seconds(5);
    assert!(!app.part::<PlaneWorld>(world).is_unsaved());
}

#[test]
fn a_failed_save_on_exit_makes_the_exit_a_failure() {
    let (mut app, world, _) = on_disk();
    app.world_mut().write_message(AppExit::Success);
    app.update();
    assert_eq!(errors(&mut app), [(world, Activity::Saving)]);
    assert!(app.should_exit().is_some_and(|exit| exit.is_error()));
}

#[test]
fn a_failed_save_on_despawning_is_told() {
    let (mut app, world, _) = on_disk();
    app.world_mut().despawn(world);
    assert_eq!(errors(&mut app), [(world, Activity::Saving)]);
}

#[test]
fn a_viewpoint_that_is_nowhere_is_told_once() {
    let mut app = planet_game();
    app.record::<WorldError>();
    let planet = app.spawn(PlanetWorld::new(small_planet::<Cell>()));
    let camera = app.spawn((PlanetViewpoint::default(), Transform::from_xyz(f32::NAN, 0.0, 0.0)));
    app.pass_seconds(1);
    assert_eq!(errors(&mut app), [(planet, Activity::Refining)]);
    app.put(camera, Transform::from_xyz(8e6, 0.0, 0.0));
    app.pass_seconds(1);
    assert!(app.part::<PlanetWorld>(planet).leaf_at(0.0, 0.0).unwrap().resolution() > 0);
}
