//! Committing, reopening, rolling back and copying.

use std::fs;

use hex_core::{Axial, Bounded, Cell, ChunkKey, InChunk, Rectangle, Schema, Shape, Unbounded};
use hex_db::{Blobs, Database, DbErrorKind, load, save_as, save_with_blobs};
use hex_sim::{fast_forward_decay, tick_and_decay};
use hex_store::{AlwaysResidentWorld, SparseResidentWorld, world_empty};
use hex_terrain::Terrain;

use crate::faulty::Faulty;
use crate::script::{Call, script};
use crate::support::*;

/// Runs a script on a world in memory, and on a database that is reopened at every commit. Now and
/// then the database is replaced by a copy of the world in memory.
fn check_against_memory(shape: impl Shape, seed: u64) -> Outcome {
    let (_folder, path) = place();
    let open = || {
        let config = pages(1 + seed as usize % 3).store(Database::open_or_create(&path)?);
        SparseResidentWorld::with_shape(shape, config)
    };
    let (mut world, mut model) = (open()?, AlwaysResidentWorld::with_shape(shape));
    let mut committed = model.clone();
    for (index, call) in script(seed, 120).into_iter().enumerate() {
        call.make(&mut world)?;
        call.make(&mut model)?;
        if call == Call::Commit {
            drop(world);
            assert_eq!(content(&load::<_, Cell>(shape, &path)?.0), content(&model));
            if index % 4 == 0 {
                save_as(&mut model, &path)?;
            }
            (world, committed) = (open()?, model.clone());
        } else if call == Call::RollBack {
            model = committed.clone();
        }
        assert_eq!(content(&world), content(&model), "seed {seed}, call {index}: {call:?}");
    }
    Ok(())
}

#[test]
fn a_reopened_world_goes_on_as_one_that_never_left_memory() -> Outcome {
    for seed in 0..3 {
        check_against_memory(Unbounded, seed)?;
        check_against_memory(Rectangle::new(50, 40)?.wrapping()?, 100 + seed)?;
    }
    check_against_memory(Bounded::<64, 64>::new(), 200)
}

#[test]
fn only_commit_and_close_commit() -> Outcome {
    let (folder, path) = place();
    let mut world = writer(&path)?;
    fill(&mut world, 3, 1)?;
    world.set_tick(u64::MAX);
    world.set_blob("units", b"3 archers")?;
    world.set_blob("'; DROP TABLE blobs; --\0", b"")?;
    let committed = (content(&world), world.blob_names()?);
    world.close()?;
    assert_eq!(files_in(&folder), 1);

    for rolls_back in [true, false] {
        let mut world = writer(&path)?;
        fill(&mut world, 5, 2)?;
        world.remove_chunk((0, 0))?;
        world.remove_blob("units")?;
        world.set_blob("cities", b"Ur")?;
        assert_eq!((world.blob("units")?, world.blob("cities")?), (None, Some(b"Ur".to_vec())));
        if rolls_back {
            world.roll_back()?;
        } else {
            drop(world);
            world = writer(&path)?;
        }
        assert_eq!((content(&world), world.blob_names()?), committed);
        assert_eq!((world.tick(), world.blob("units")?), (u64::MAX, Some(b"3 archers".to_vec())));
    }
    Ok(())
}

#[test]
fn edits_at_the_ends_of_the_range_survive() -> Outcome {
    let (_folder, path) = place();
    let axis = [0, 1 << 20, 1 << 21, i32::MIN, i32::MAX, -1];
    let edits = || axis.into_iter().flat_map(|q| axis.map(|r| Axial::new(q, r))).zip(1..);
    let mut world = writer(&path)?;
    edits().try_for_each(|(at, color)| world.set_cell(at, cell(color)))?;
    for _ in 0..2 {
        assert!(edits().all(|(at, color)| world.fetch_cell(at).unwrap() == cell(color)));
        assert_eq!((world.cell_count(), world.chunk_count()), (36, 36));
        world.close()?;
        world = writer(&path)?;
    }
    Ok(())
}

#[test]
fn terrain_that_was_dug_away_stays_away() -> Outcome {
    let (_folder, path) = place();
    let open =
        || World::new(pages(1).store(Database::open_or_create(&path)?).generator(Terrain::new(7)));
    let (mut world, pit) = (open()?, ChunkKey::new(2, -3));
    let scenery = world.fetch_cell(pit.origin())?;
    assert!(scenery.is_filled());
    pit.region().positions().try_for_each(|at| world.set_cell(at, Cell::default()))?;
    for _ in 0..2 {
        world.ensure_resident((9999, 0))?;
        assert_eq!(world.drop_empty_chunks()?, 0);
        assert!(world.read_chunk(pit)?.is_some_and(|chunk| chunk.is_blank()));
        world.close()?;
        world = open()?;
    }
    world.remove_chunk(pit)?;
    world.close()?;
    assert_eq!(open()?.fetch_cell(pit.origin())?, scenery);
    Ok(())
}

#[test]
fn every_bit_of_every_field_is_kept() -> Outcome {
    let (_folder, path) = place();
    let tile = |at: Axial| {
        let bits = random(1, at.slot() as u64);
        let ground = [Ground::Void, Ground::Water][at.slot() % 2];
        Tile {
            ground,
            depth: bits as i16,
            rain: f32::from_bits(bits as u32 | 0x7F80_0000),
            gold: bits,
        }
    };
    let (mut world, region) =
        (AlwaysResidentWorld::<Unbounded, Tile>::default(), (5, 5).chunk_key().region());
    world.fill_region(region, tile);
    let blobs = Blobs::from([("units".to_owned(), vec![7; 100_000])]);
    save_with_blobs(&mut world, &path, &blobs)?;
    let (loaded, loaded_blobs) = load::<_, Tile>(Unbounded, &path)?;
    assert!(region.positions().all(|at| loaded.get_cell(at).is_same(&tile(at))));
    assert!(loaded_blobs == blobs);
    Ok(())
}

#[test]
fn opening_reads_no_page_and_sleeping_chunks_stay_asleep() -> Outcome {
    let (_folder, path) = place();
    let mut world = writer(&path)?;
    (0..20)
        .try_for_each(|q| world.set_cell((q * 64, 0), Cell { age: q as u16 * 10, ..cell(1) }))?;
    tick_and_decay(&mut world, 500, 0, 0)?;
    world.close()?;

    let mut world = writer(&path)?;
    fast_forward_decay(&mut world, 500, 0, 0, 300)?;
    world.commit()?;
    assert_eq!((world.stats().misses, world.stats().page_writes, world.cell_count()), (0, 0, 20));
    fast_forward_decay(&mut world, 500, 0, 0, 20)?;
    assert_eq!((world.stats().misses, world.cell_count()), (2, 18));
    assert_eq!(world.fetch_cell((0, 0))?.age, 321);
    Ok(())
}

#[test]
fn a_commit_writes_only_what_changed() -> Outcome {
    let store = Faulty::default();
    let mut world = on(store.clone())?;
    fill(&mut world, 50, 1)?;
    world.close()?;
    let store = store.survivor();
    let mut world = on(store.clone())?;
    world.set_cell((100, 9), cell(1))?;
    world.commit()?;
    world.commit()?;
    let inner = store.inner();
    assert_eq!((inner.page_reads, inner.page_writes, inner.summary_writes), (1, 1, 1));
    Ok(())
}

#[test]
fn a_reader_keeps_its_snapshot_while_a_writer_commits() -> Outcome {
    let (folder, path) = place();
    let mut world = writer(&path)?;
    fill(&mut world, 4, 1)?;
    let first = content(&world);
    world.close()?;

    let early = reader(&path)?;
    let mut world = writer(&path)?;
    fill(&mut world, 6, 2)?;
    let during = reader(&path)?;
    world.commit()?;
    let (late, second) = (reader(&path)?, content(&world));
    drop(world);
    save_as(&mut world_empty(), &path)?;
    assert_eq!([&early, &during, &late].map(content), [first.clone(), first, second]);
    drop((early, during, late));
    assert_eq!((files_in(&folder), reader(&path)?.chunk_count()), (1, 0));
    Ok(())
}

#[test]
fn a_read_only_world_can_be_changed_and_saved_but_not_committed() -> Outcome {
    let (folder, path) = place();
    let mut model = world_empty();
    fill(&mut model, 4, 1)?;
    let blobs = Blobs::from(["a", "b"].map(|name| (name.to_owned(), vec![1])));
    save_with_blobs(&mut model, &path, &blobs)?;
    let (file, stored) = (fs::read(&path)?, content(&model));

    let mut world = reader(&path)?;
    for call in
        script(3, 30).into_iter().filter(|call| ![Call::Commit, Call::RollBack].contains(call))
    {
        call.make(&mut world)?;
        call.make(&mut model)?;
    }
    world.remove_blob("a")?;
    world.set_blob("units", b"3 archers")?;
    assert_fails(world.commit(), |kind| matches!(kind, DbErrorKind::ReadOnly));
    let copy = folder.path().join("copy.hexdb");
    save_as(&mut world, &copy)?;
    assert_eq!([content(&world), content(&reader(&copy)?)], [content(&model), content(&model)]);
    assert_eq!(reader(&copy)?.blob_names()?, ["b", "units"]);

    world.roll_back()?;
    assert_eq!((content(&world), world.blob_names()?.len()), (stored, 2));
    drop(world);
    assert!(fs::read(&path)? == file && files_in(&folder) == 2);
    Ok(())
}

#[test]
fn saving_replaces_any_world_and_its_blobs_or_nothing() -> Outcome {
    let (folder, path) = place();
    let blobs = Blobs::from([("old".to_owned(), vec![1])]);
    save_with_blobs(&mut AlwaysResidentWorld::<Unbounded, Tile>::default(), &path, &blobs)?;
    let (store, file) = (Faulty::default(), fs::read(&path)?);
    let mut world = on(store.clone())?;
    fill(&mut world, 4, 1)?;
    world.commit()?;
    for target in [&path, &folder.path().join("new.hexdb")] {
        store.fail_in(2);
        assert!(save_as(&mut world, target).is_err());
        assert!(fs::read(&path)? == file && files_in(&folder) == 1);
    }
    save_as(&mut world, &path)?;
    let copy = reader(&path)?;
    assert_eq!((content(&copy), copy.blob_names()?), (content(&world), vec![]));
    Ok(())
}
