//! The change feed.

use hex_world::Resync;
use hex_world::prelude::*;

use crate::support::*;

fn keys<const N: usize>(indices: [i32; N]) -> Vec<ChunkKey> {
    indices.map(|index| ChunkKey::new(index, 0)).to_vec()
}

#[test]
fn each_reader_sees_each_change_once_and_in_order() {
    let mut world = world_empty();
    world.set_cell((64, 0), colored(1));
    let (mut eager, mut lazy) = (world.change_cursor(), world.change_cursor());
    for q in [64, 0, 64] {
        world.set_cell((q, 0), colored(2));
        assert_eq!(world.changes(&mut eager).unwrap().changed, keys([q / 32]));
    }
    assert_eq!(world.changes(&mut lazy).unwrap().changed, keys([0, 2]));
    assert!(world.changes(&mut lazy).unwrap().is_empty());
}

#[test]
fn ageing_is_no_change_but_death_and_removal_are() {
    let mut world = world_empty();
    world.set_cell((0, 0), Cell { color: 1, height: 0, age: 8 });
    world.set_cell((40, 0), colored(1));
    let mut cursor = world.change_cursor();
    for expected in [vec![], keys([0]), vec![]] {
        tick_and_decay(&mut world, 10, 0, 0);
        assert_eq!(world.changes(&mut cursor).unwrap().changed, expected);
    }
    assert_eq!(world.remove_chunk((40, 0)), Ok(true));
    assert_eq!(world.changes(&mut cursor).unwrap().changed, keys([1]));
}

#[test]
fn loads_and_evictions_tell_where_a_chunk_is_now() {
    let mut world = sparse(1);
    (0..2).for_each(|index| world.set_cell((index * 32, 0), colored(1)).unwrap());
    let mut cursor = world.change_cursor();
    [0, 32, 0].into_iter().for_each(|q| world.ensure_resident((q, 0)).unwrap());
    let changes = world.changes(&mut cursor).unwrap();
    assert_eq!((changes.changed, changes.loaded, changes.evicted), (vec![], keys([0]), keys([1])));
}

#[test]
fn a_reader_left_behind_or_from_elsewhere_resynchronises() {
    let mut world = world_empty();
    world.set_feed_capacity(3);
    let (mut eager, mut lazy) = (world.change_cursor(), world.change_cursor());
    for index in 0..4 {
        world.set_cell((index * 32, 0), colored(1));
        assert!(world.changes(&mut eager).is_ok());
    }
    assert_eq!(world.changes(&mut lazy), Err(Resync));
    assert!(world.changes(&mut lazy).unwrap().is_empty());
    assert_eq!(world.clone().changes(&mut eager), Err(Resync));
}
