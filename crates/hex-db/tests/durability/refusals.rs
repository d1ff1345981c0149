//! Files that must not be opened, or not written.

use std::fs;

use hex_core::{Bounded, Cell, Unbounded};
use hex_db::{Database, DbErrorKind, load, save_as};
use hex_store::{SparseResidentWorld, StoreError, world_empty};
use hex_terrain::Terrain;
use rusqlite::Connection;

use crate::support::*;

#[test]
fn a_second_writer_is_refused_for_the_life_of_the_first() -> Outcome {
    let is_locked = |kind: &DbErrorKind| matches!(kind, DbErrorKind::Locked);
    let (folder, path) = place();
    let mut world = writer(&path)?;
    for step in [World::commit, World::roll_back, World::commit] {
        assert_fails(Database::open(&path), is_locked);
        assert_fails(Database::open(folder.path().join(".").join("world.hexdb")), is_locked);
        assert_fails(save_as(&mut world, &path), is_locked);
        step(&mut world)?;
    }
    #[cfg(unix)]
    {
        let link = folder.path().join("link.hexdb");
        std::os::unix::fs::symlink(&path, &link)?;
        assert_fails(Database::open(link), is_locked);
    }
    drop(world);
    Ok(Database::open(&path).map(drop)?)
}

#[test]
fn writers_that_race_never_overlap() -> Outcome {
    let (_folder, path) = place();
    let count_up = || {
        let mut wins = 0;
        while wins < 10 {
            match Database::open_or_create(&path) {
                Ok(database) => {
                    let mut world = on(database).unwrap();
                    world.commit().unwrap();
                    world.set_tick(world.tick() + 1);
                    world.close().unwrap();
                    wins += 1;
                }
                Err(error) => assert!(matches!(error.kind(), DbErrorKind::Locked), "{error}"),
            }
        }
    };
    std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(count_up))));
    assert_eq!(Database::open_read_only(&path)?.tick(), 30);
    Ok(())
}

#[test]
fn each_wrong_file_has_its_own_error_and_is_left_alone() -> Outcome {
    let (folder, path) = place();
    let check = |is_expected: fn(&DbErrorKind) -> bool| -> Outcome {
        let before = fs::read(&path)?;
        assert_fails(Database::open(&path), is_expected);
        assert_fails(Database::open_or_create(&path), is_expected);
        assert_fails(Database::open_read_only(&path), is_expected);
        assert_fails(save_as(&mut world_empty(), &path), is_expected);
        assert_fails(Database::create(&path), |kind| matches!(kind, DbErrorKind::AlreadyExists));
        assert!(fs::read(&path)? == before && files_in(&folder) == 1);
        Ok(fs::remove_file(&path)?)
    };
    for text in ["x", "a letter", &"a long letter".repeat(999)] {
        fs::write(&path, text)?;
        check(|kind| matches!(kind, DbErrorKind::NotADatabase))?;
    }

    Connection::open(&path)?.execute_batch("CREATE TABLE pages (text)")?;
    check(|kind| matches!(kind, DbErrorKind::Foreign))?;

    writer(&path)?.close()?;
    Connection::open(&path)?.execute_batch("PRAGMA user_version = 3")?;
    check(|kind| matches!(kind, DbErrorKind::NewerFormat { version: 3 }))
}

#[test]
fn a_missing_or_blank_file_is_no_world() -> Outcome {
    let is_missing = |kind: &DbErrorKind| matches!(kind, DbErrorKind::NotFound);
    let is_blank = |kind: &DbErrorKind| matches!(kind, DbErrorKind::NoWorld);
    let (folder, path) = place();
    assert_fails(Database::open(&path), is_missing);
    assert_fails(Database::open_read_only(&path), is_missing);
    assert_fails(Database::create(folder.path().join("no/such.hexdb")), is_missing);
    assert_eq!(files_in(&folder), 0);

    fs::write(&path, "")?;
    assert_fails(Database::open(&path), is_blank);
    assert_fails(Database::open_read_only(&path), is_blank);
    on(Database::create(&path)?)?.set_cell((0, 0), cell(1))?;
    assert_eq!(Database::open(&path)?.identity(), None);
    assert_fails(load::<_, Cell>(Unbounded, &path), is_blank);
    Ok(())
}

#[test]
fn another_shape_schema_or_generator_is_refused() -> Outcome {
    fn differs<T>(outcome: Result<T, StoreError>) -> &'static str {
        if let Err(StoreError::Mismatch { part, .. }) = outcome { part } else { "nothing" }
    }
    let (_folder, path) = place();
    let open = || Database::open_or_create(&path).unwrap();
    let seeded = |seed| World::new(pages(1).store(open()).generator(Terrain::new(seed)));
    let world = seeded(1)?;
    let identity = world.identity();
    world.close()?;
    assert_eq!(open().identity(), Some(identity));

    assert_eq!(differs(seeded(1)), "nothing");
    assert_eq!(differs(seeded(2)), "generator");
    assert_eq!(differs(on(open())), "generator");
    assert_eq!(differs(load::<_, Cell>(Unbounded, &path)), "generator");
    assert_eq!(differs(load::<_, Tile>(Unbounded, &path)), "schema");
    assert_eq!(
        differs(SparseResidentWorld::<Bounded<32, 32>>::new(pages(1).store(open()))),
        "shape"
    );
    Ok(())
}

#[test]
fn an_oversized_blob_is_refused_and_nothing_is_lost() -> Outcome {
    let (_folder, path) = place();
    let mut world = writer(&path)?;
    fill(&mut world, 2, 1)?;
    let outcome = world.set_blob("film", &vec![0; Database::MAX_BLOB_BYTE_SIZE + 1]);
    assert!(matches!(outcome, Err(StoreError::BlobTooLarge(_))));
    world.commit()?;
    assert_eq!(content(&reader(&path)?), content(&world));
    Ok(())
}
