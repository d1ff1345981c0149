//! A player's snapshot or delta is applied whole or not at all, and saved fog is refused or works.
//!
//! The input is given a true envelope and header, as docs/formats/fog.md says. Its first byte chooses
//! among a delta, a snapshot, the head of a saved fog and one of its sectors.
#![no_main]

use hex_core::{Rectangle, Schema, Shape};
use hex_fog::{Eye, Fog, FogPublisher, FogReplica, Knowledge};
use hex_fuzz::{Tile, content};
use hex_store::AlwaysResidentWorld;

type World = AlwaysResidentWorld<Rectangle, Tile>;

const DELTA: u8 = 5;
const SNAPSHOT: u8 = 6;
const SAVED: u8 = 7;

/// The entries of one chunk, in whose slot 5 a cell is in sight.
const ENTRIES: [u8; 14] = [2, 0, 0, 0, 1, 5, 9, 1, 7, 0, 1, 5, 0, 0];

/// A head with one eye, one pair that shares and one sector.
const HEAD: [u8; 13] = [1, 0, 0, 2, 0, 10, 0, 1, 0, 1, 1, 0, 0];

libfuzzer_sys::fuzz_target!(init: check_reach(), |input: &[u8]| {
    is_accepted(input);
});

/// Shows that input of each kind gets past every check.
fn check_reach() {
    assert!(is_accepted(&[0, 1, 0, 2, 0, 0, 0, 0, 1, 5, 0, 0]));
    assert!(is_accepted(&[&[1, 1, 0], &ENTRIES[..]].concat()));
    assert!(is_accepted(&[&[2], &HEAD[..]].concat()));
    assert!(is_accepted(&[&[3], &sector()[..]].concat()));
}

fn sector() -> Vec<u8> {
    [&[1, 0, 1], &ENTRIES[..]].concat()
}

fn new_world() -> World {
    World::with_shape(Rectangle::new(50, 40).and_then(Rectangle::torus).unwrap())
}

fn message(kind: u8, chunk_count: u8, rest: &[u8]) -> Vec<u8> {
    let identity = new_world().identity();
    hex_fuzz::message(
        kind,
        (kind != DELTA).then_some([&identity.shape, &identity.schema]),
        chunk_count,
        rest,
    )
}

fn is_accepted(input: &[u8]) -> bool {
    match input {
        [mode @ (0 | 1), count, rest @ ..] => is_applied(DELTA + mode, *count, rest),
        [2, head @ ..] => is_loaded(head, &sector()),
        [3, sector @ ..] => is_loaded(&HEAD, sector),
        _ => false,
    }
}

fn is_applied(kind: u8, chunk_count: u8, rest: &[u8]) -> bool {
    let (mut world, first) = (new_world(), message(SNAPSHOT, 1, &[&[0], &ENTRIES[..]].concat()));
    let mut replica = FogReplica::join(&mut world, 0, &first).unwrap();
    let before = (replica.knowledge().clone(), replica.sequence(), content(&world));
    let outcome = match kind {
        DELTA => replica.apply(&mut world, &message(kind, chunk_count, rest)),
        _ => replica.rejoin(&mut world, &message(kind, chunk_count, rest)),
    };
    if outcome.is_ok() {
        assert_eq!(
            (world.chunk_count(), content(&world)),
            (chunk_count.into(), resent(replica.knowledge()))
        );
    } else {
        assert_eq!((replica.knowledge().clone(), replica.sequence(), content(&world)), before);
    }
    outcome.is_ok()
}

fn is_loaded(head: &[u8], sector: &[u8]) -> bool {
    let mut world = new_world();
    world.set_blob("hex_world.fog", &message(SAVED, 0, head)).unwrap();
    world.set_blob("hex_world.fog/0,0", &message(SAVED, 0, sector)).unwrap();
    let mut fog = Fog::new(&world, |_, _| true);
    let Ok(known) = fog.knowledge(&world, 0) else { return false };
    resent(&known);

    fog.set_eye(1, Eye::new(0, (3, 3), 2)).and_then(|()| fog.update(&mut world)).unwrap();
    let mut loaded = new_world();
    hex_io::world_from_bytes(&mut loaded, &hex_io::world_to_bytes(&world).unwrap()[..]).unwrap();
    assert_eq!(fog.knowledge(&loaded, 0).unwrap(), fog.knowledge(&world, 0).unwrap());
    true
}

/// Checks that knowledge survives being sent on, and gives the content of the world that it makes.
fn resent(known: &Knowledge<Tile>) -> hex_fuzz::Content {
    let (mut world, snapshot) = (new_world(), FogPublisher::new(known.clone(), "").snapshot());
    assert_eq!(FogReplica::join(&mut world, 0, &snapshot).unwrap().knowledge(), known);
    for (position, cell, _) in known.cells() {
        assert!(world.shape().contains(position) && world.get_cell(position).is_same(&cell));
    }
    content(&world)
}
