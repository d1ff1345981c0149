//! The work and the memory that fog takes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use hex_core::{Cell, ColorField, FieldSet, Region, Schema};
use hex_fog::{Eye, Fog};
use hex_io::{world_from_bytes, world_to_bytes};
use hex_store::{HexWorld, Residency};

use crate::support::*;

#[test]
fn only_eyes_that_moved_or_are_near_a_new_wall_look_again() -> Outcome {
    let (mut world, asked) = (World::new(), Arc::new(AtomicUsize::new(0)));
    world.fill_region(Region::new((0, 0), (3199, 31)), |_| Cell { color: 5, ..WALL })?;
    let counter = asked.clone();
    let counting =
        move |at, cell| counter.fetch_add(1, Ordering::Relaxed) == usize::MAX || blocks(at, cell);
    let mut fog = Fog::new(&world, counting).reads(FieldSet::of::<ColorField>());
    let eyes = |step| {
        (0..100)
            .map(move |n| (n as u64, Eye::new(0, (32 * n + 16, 16 + step * i32::from(n == 7)), 2)))
    };
    let mut questions = |world: &mut World, step| {
        fog.set_eyes(eyes(step)).and_then(|()| fog.update(world)).unwrap();
        asked.swap(0, Ordering::Relaxed)
    };
    let per_eye = questions(&mut world, 0) / 100;
    assert!(per_eye > 0);
    assert_eq!([questions(&mut world, 0), questions(&mut world, 1)], [0, per_eye]);

    world.set_cell((48, 16), Cell { color: 5, height: 0, age: 0 })?;
    age(&mut world);
    assert_eq!(questions(&mut world, 1), 0, "other fields");
    world.set_cell((48, 16), WALL)?;
    assert_eq!(questions(&mut world, 1), per_eye);
    Ok(())
}

const MAP: (i32, i32) = (511, 511);
const MAP_BYTES: i64 = 256 * Cell::PAGE_BYTE_SIZE as i64;

/// Has 8 players explore the map, one after another. Gives the bytes that this keeps.
fn explore<R: Residency>(world: &mut HexWorld<R>) -> i64 {
    let mut fog = Fog::new(world, blocks);
    let reveal = |player| {
        fog.reveal(player, Region::new((0, 0), MAP)).and_then(|()| fog.update(world)).unwrap()
    };
    allocation_counter::measure(|| (0..8).for_each(reveal)).bytes_current
}

#[test]
fn remembered_maps_share_the_pages_of_the_world_even_after_a_load() -> Outcome {
    let (mut world, mut loaded) = (World::new(), World::new());
    world.fill_region(Region::new((0, 0), MAP), scattered)?;
    assert!(explore(&mut world) < MAP_BYTES / 4);

    world_from_bytes(&mut loaded, &world_to_bytes(&world)?[..])?;
    let decoded = allocation_counter::measure(|| _ = hiding_fog(&loaded).eyes(&loaded).unwrap());
    assert!((1..MAP_BYTES / 4).contains(&decoded.bytes_current));
    Ok(())
}

#[test]
fn players_share_one_copy_of_scenery() -> Outcome {
    assert!(explore(&mut Sparse::new(pages(2).generator(Scatter))?) < MAP_BYTES);
    Ok(())
}
