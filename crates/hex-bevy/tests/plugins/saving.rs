//! Commits: now and then, on exit, and when a world goes away.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Duration;

use bevy_app::{App, AppExit, Last};
use bevy_ecs::prelude::*;
use hex_bevy::prelude::*;
use hex_world::prelude::*;
use tempfile::TempDir;

use crate::support::*;

/// A database that outlives the app.
struct File(PathBuf, #[expect(dead_code, reason = "it is removed when dropped")] TempDir);

impl File {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self(folder.path().join("world.hexdb"), folder)
    }

    /// An app with this file's world, in which one cell has been written.
    fn edited(&self) -> (App, Entity) {
        let mut app = plane_game();
        let world = app.spawn(sparse(pages(4).store(Database::create(&self.0).unwrap())));
        app.part::<PlaneWorld>(world).save().unwrap();
        app.part::<PlaneWorld>(world).set_cell((1, 2), RED).unwrap();
        (app, world)
    }

    fn committed_cells(&self) -> u64 {
        sparse(pages(4).store(Database::open_read_only(&self.0).unwrap())).cell_count()
    }
}

#[test]
fn an_edit_is_committed_after_ten_seconds_even_while_paused() {
    let file = File::new();
    let (mut app, world) = file.edited();
    app.clock().pause();
    for cells in 1..=2 {
        app.pass_seconds(9);
        assert_eq!(file.committed_cells(), cells - 1);
        app.pass_seconds(1);
        while app.part::<PlaneWorld>(world).is_unsaved() {
            app.update();
        }
        assert_eq!(file.committed_cells(), cells);
        app.part::<PlaneWorld>(world).set_cell((500, 0), RED).unwrap();
    }
}

#[test]
fn an_edit_in_the_last_moment_is_committed_on_exit() {
    let file = File::new();
    let (mut app, _) = file.edited();
    app.add_systems(Last, |mut world: Single<&mut PlaneWorld>, mut exit: MessageWriter<_>| {
        world.set_cell((500, 0), RED).unwrap();
        exit.write(AppExit::Success);
    });
    app.update();
    assert_eq!((file.committed_cells(), app.should_exit()), (2, Some(AppExit::Success)));
}

#[test]
fn a_world_that_goes_away_is_committed_and_closed() {
    let ways: [fn(&mut App, Entity); 4] = [
        |app, world| assert!(app.world_mut().despawn(world)),
        |app, world| _ = app.world_mut().entity_mut(world).remove::<PlaneWorld>(),
        |app, world| app.put(world, endless(4)),
        |app, _| *app = App::new(),
    ];
    for go in ways {
        let file = File::new();
        let (mut app, world) = file.edited();
        let far = Region::new((900, 0), (1100, 0));
        app.part::<PlaneWorld>(world).fill_region(far, |_| RED).unwrap();
        app.spawn(ChunkLoader::new(40));
        app.update();
        go(&mut app, world);
        assert_eq!(file.committed_cells(), 202);
        assert!(Database::open(&file.0).is_ok(), "a load under way must not hold the file");
    }
}

#[test]
fn a_panic_commits_no_half_turn() {
    let file = File::new();
    let (app, _) = file.edited();
    let crash = AssertUnwindSafe(move || {
        let _dropped_while_unwinding = app;
        panic!("the game has a bug");
    });
    assert!(catch_unwind(crash).is_err());
    assert_eq!(file.committed_cells(), 0);
}

#[test]
fn with_autosave_off_only_save_commits() {
    let file = File::new();
    let (mut app, world) = file.edited();
    app.part::<PlaneWorld>(world).set_autosave(None);
    app.part::<PlaneWorld>(world).save().unwrap();
    app.part::<PlaneWorld>(world).set_cell((500, 0), RED).unwrap();
    app.world_mut().write_message(AppExit::Success);
    app.pass_seconds(11);
    drop(app);
    assert_eq!(file.committed_cells(), 1);
}

#[test]
fn a_saver_runs_only_for_a_world_that_changed() {
    let (file, mut app) = (File::new(), plane_game());
    let path = file.0.with_extension("wrld");
    let target = path.clone();
    let mut world = Resident::new(world_empty()).with_saver(move |at| world_save(at, &target));
    world.set_autosave(Some(Duration::from_secs(1)));
    let world = app.spawn(world);
    app.pass_seconds(2);
    assert!(!path.exists());
    app.part::<Resident>(world).set_cell((1, 2), RED);
    app.pass_seconds(1);
    assert_eq!(try_world_load(&mut world_empty(), &path).unwrap(), 1);
}

#[test]
fn frames_go_on_during_a_save_which_holds_the_world_as_it_was() {
    let (mut app, (saved, saves)) = (plane_game(), std::sync::mpsc::sync_channel(0));
    let world = Resident::new(world_empty()).with_background_saver(move |then| saved.send(then));
    let world = app.spawn(world);
    app.part::<Resident>(world).set_cell((1, 2), RED);
    app.pass_seconds(11);
    app.part::<Resident>(world).set_cell((500, 0), RED);
    app.pass_seconds(11);
    assert_eq!(saves.recv().unwrap().cell_count(), 1);
    let last = std::thread::spawn(move || saves.recv().unwrap().cell_count());
    drop(app);
    assert_eq!(last.join().unwrap(), 2);
}

#[test]
fn a_world_with_no_store_says_that_it_cannot_save() {
    let error = Resident::new(world_empty()).save().unwrap_err();
    assert!(matches!(error.downcast_ref(), Some(StoreError::NotDurable)));
}

#[test]
fn a_planet_is_committed_on_exit_and_resumes() {
    let (file, mut app) = (File::new(), planet_game());
    let open = |database| Planet::<Cell>::new(PlanetConfig::with_seed(7).store(database)).unwrap();
    let planet = app.spawn(PlanetWorld::new(open(Database::create(&file.0).unwrap())));
    app.spawn(above(0.0, 0.0, 2e7));
    app.pass_seconds(1);
    let cell = app.part::<PlanetWorld>(planet).leaf_at(0.0, 0.0).unwrap().cell;
    app.part::<PlanetWorld>(planet).set_state(cell, RED).unwrap();
    app.world_mut().write_message(AppExit::Success);
    app.update();
    let resumed = open(Database::open_read_only(&file.0).unwrap());
    assert_eq!(resumed.content_hash(), app.part::<PlanetWorld>(planet).content_hash());
    assert_eq!(resumed.leaf(cell).unwrap().state, RED);
}
