//! Files of every released format, which must keep opening. They are never made again.

use std::fs;

use hex_core::{Cell, ChunkKey, Rectangle, Region, field_flags, schema};
use hex_db::{Blobs, Database};
use hex_io::{Publisher, Replica};
use hex_sim::fast_forward_decay;
use hex_store::{AlwaysResidentWorld, SparseResidentWorld, world_empty};

use crate::support::*;

/// The world in the database and in the snapshot.
fn stored_world() -> AlwaysResidentWorld {
    let mut world = world_empty();
    world.fill_region(ChunkKey::new(-1, 0).region(), soup(1));
    world.fill_region(ChunkKey::new(0, 0).region(), |_| cell(2));
    world.set_cell((i32::MAX, i32::MIN), Cell { color: 1, height: 2, age: 3 });
    world.ensure_chunk((99, 99));
    world.set_tick(1 << 40);
    fast_forward_decay(&mut world, 9, 1, 0, 3);
    world
}

/// What happens in the delta.
fn go_on(world: &mut AlwaysResidentWorld) {
    fast_forward_decay(world, 9, 1, 0, 4);
    assert_eq!(world.remove_chunk((99, 99)), Ok(true));
    world.set_cell((-70, 5), cell(4));
}

#[test]
fn a_version_1_database_opens_and_goes_on() -> Outcome {
    let ((_folder, path), mut expected) = (place(), stored_world());
    fs::write(&path, include_bytes!("../files/version-1.hexdb"))?;
    assert!(Database::open_read_only(&path)?.verify()?.is_sound());
    let mut world = writer(&path)?;
    assert_eq!(content(&world), content(&expected));
    assert_eq!(world.blob("units")?, Some(b"3 archers".to_vec()));
    fast_forward_decay(&mut world, 9, 1, 0, 6)?;
    fast_forward_decay(&mut expected, 9, 1, 0, 6);
    world.close()?;
    assert_eq!(content(&reader(&path)?), content(&expected));
    Ok(())
}

#[test]
fn a_version_1_database_changes_only_with_a_commit_that_changes_the_world() -> Outcome {
    let ((_folder, path), sample) = (place(), include_bytes!("../files/version-1.hexdb"));
    fs::write(&path, sample)?;
    assert_eq!(content(&reader(&path)?), content(&stored_world()));
    writer(&path)?.close()?;
    assert!(fs::read(&path)? == sample);
    let mut world = writer(&path)?;
    world.set_tick(1);
    world.close()?;
    assert_eq!(fs::read(&path)?[60..64], hex_db::FORMAT_VERSION.to_be_bytes());
    Ok(())
}

field_flags! { struct Works: u8 { ROAD = 1, FORT = 4 } }

schema! {
    /// A schema with all that version 2 records.
    struct Plot { ground: Ground as PlotGround, works: Works as PlotWorks, age: u16 as PlotAge }
    filled = |plot| plot.ground != Ground::Void;
    age = age;
    release = 3;
}

/// The world in the database of version 2.
fn stored_plots() -> Outcome<AlwaysResidentWorld<Rectangle, Plot>> {
    let mut world = AlwaysResidentWorld::with_shape(Rectangle::new(40, 20)?.wrapping()?);
    world.fill_region(Region::new((0, 0), (39, 19)), |at| {
        let Cell { color, height, age } = soup(2)(at);
        let ground = [Ground::Void, Ground::Grass, Ground::Water][usize::from(color % 3)];
        Plot { ground, works: Works(height & 5), age }
    })?;
    fast_forward_decay(&mut world, 9, 1, 0, 3)?;
    Ok(world)
}

#[test]
#[ignore = "makes the sample, which is done once, before its version is released"]
fn write_the_version_2_database() -> Outcome {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/version-2.hexdb");
    assert!(hex_db::FORMAT_VERSION == 2 && !fs::exists(path)?);
    let blobs = Blobs::from([("units".to_owned(), b"3 archers".to_vec())]);
    Ok(hex_db::save_with_blobs(&mut stored_plots()?, path, &blobs)?)
}

#[test]
fn a_version_2_database_opens_and_goes_on() -> Outcome {
    let ((_folder, path), mut expected) = (place(), stored_plots()?);
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/version-2.hexdb"), &path)?;
    let database = Database::open(&path)?;
    assert!(database.verify()?.is_sound() && database.verify_as::<Plot>()?.is_sound());
    let shape = Rectangle::new(40, 20)?.wrapping()?;
    let mut world = SparseResidentWorld::with_shape(shape, pages::<Plot>(1).store(database))?;
    assert_eq!(world.blob("units")?, Some(b"3 archers".to_vec()));
    for _ in 0..2 {
        assert_eq!(content(&world), content(&expected));
        fast_forward_decay(&mut world, 9, 1, 0, 4)?;
        fast_forward_decay(&mut expected, 9, 1, 0, 4)?;
    }
    Ok(())
}

#[test]
fn a_version_1_snapshot_and_delta_apply() -> Outcome {
    let (mut world, mut expected) = (world_empty(), stored_world());
    let mut replica = Replica::join(&mut world, include_bytes!("../files/version-1.snapshot"))?;
    assert_eq!(content(&world), content(&expected));
    replica.apply(&mut world, include_bytes!("../files/version-1.delta"))?;
    go_on(&mut expected);
    assert_eq!(content(&world), content(&expected));
    Ok(())
}

#[test]
fn a_version_2_saved_world_loads() -> Outcome {
    let mut world = world_empty();
    hex_io::world_from_bytes(&mut world, &include_bytes!("../files/version-2.world")[..])?;
    assert_eq!(content(&world), content(&stored_world()));
    assert_eq!(world.blob("units")?, Some(b"3 archers".to_vec()));
    Ok(())
}

#[test]
fn messages_are_the_same_bytes_under_any_residency() -> Outcome {
    let ((_folder, path), mut in_memory) = (place(), stored_world());
    hex_db::save_as(&mut in_memory, &path)?;
    let mut sparse = writer(&path)?;
    let mut publishers = [Publisher::new(&in_memory, "a")?, Publisher::new(&sparse, "a")?];
    assert!(publishers[0].snapshot()? == publishers[1].snapshot()?);
    fast_forward_decay(&mut in_memory, 9, 1, 0, 4);
    fast_forward_decay(&mut sparse, 9, 1, 0, 4)?;
    assert!(publishers[0].delta(&in_memory)? == publishers[1].delta(&sparse)?);
    Ok(())
}
