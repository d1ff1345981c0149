//! Files of every released format, which must keep opening. They are never made again.

use std::fs;

use hex_core::{Cell, ChunkKey};
use hex_db::Database;
use hex_io::{Publisher, Replica};
use hex_sim::fast_forward_decay;
use hex_store::{AlwaysResidentWorld, world_empty};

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
