//! A snapshot or a delta is applied whole or not at all.
//!
//! No fuzzer guesses a hash, so the input is given a true envelope, header and base hash, each
//! made as docs/formats/replica.md says. Bits of its first byte leave each of them out.
#![no_main]

use std::sync::LazyLock;

use hex_core::{Planes, Schema, Unbounded};
use hex_fuzz::{Ground, Tile, content, seal};
use hex_io::{MessageInfo, Replica};
use hex_store::AlwaysResidentWorld;
use xxhash_rust::xxh3::xxh3_64;

type World = AlwaysResidentWorld<Unbounded, Tile>;

const AT: (i32, i32) = (0, 1);
const TILE: Tile = Tile { ground: Ground::Grass, lit: true, age: 65_000 };

/// Two equal chunks, and the bytes of their page.
static START: LazyLock<(World, Vec<u8>)> = LazyLock::new(|| {
    let (mut world, mut page) = (World::new(), vec![0; Tile::PAGE_BYTE_SIZE]);
    world.set_cell(AT, TILE);
    world.set_cell((AT.0, AT.1 + 32), TILE);
    world.chunk(AT).unwrap().page().encode(&mut page);
    (world, page)
});

libfuzzer_sys::fuzz_target!(init: check_reach(), |input: &[u8]| {
    is_applied(input);
});

/// Shows that input gets past every hash: a delta and a snapshot that each write one cell.
fn check_reach() {
    let entries = [2, 0, 0, 0, 1, 5, 9, 1, 7, 0, 0];
    assert!(is_applied(&[&[0, 0b11, 7, 1, 2], &entries[..]].concat()));
    assert!(is_applied(&[&[1, 0, 7, 0, 1], &entries[..]].concat()));
}

fn is_applied(input: &[u8]) -> bool {
    let [mode, patched, rest @ ..] = input else { return false };
    let [is_snapshot, is_compressed, no_header, no_base, no_envelope] =
        std::array::from_fn(|bit| mode >> bit & 1 != 0);
    let mut world = START.0.clone();
    let mut body = if no_header { rest.to_vec() } else { with_header(rest, is_snapshot, &world) };
    if !is_snapshot && !no_base {
        body.extend(base_hash(*patched).to_le_bytes());
    }
    let message =
        if no_envelope { body } else { seal(1, &body, is_compressed.then_some(*patched)) };

    let (mut cursor, mut replica) = (world.change_cursor(), Replica::from_bytes(&[0; 24]).unwrap());
    let outcome = match is_snapshot {
        true => Replica::join(&mut world, &message).map(drop),
        false => replica.apply(&mut world, &message),
    };
    if outcome.is_ok() {
        let (info, (.., keys)) = (MessageInfo::read(&message[..]).unwrap(), content(&world));
        assert_eq!((info.tick, info.chunk_count), (world.tick(), keys.len() as u64));
    } else {
        assert!(world.changes(&mut cursor).unwrap().is_empty());
        assert_eq!((world.get_cell(AT), world.tick(), replica.sequence()), (TILE, 0, 0));
    }
    outcome.is_ok()
}

/// Adds the kind, the stream, the link and the sequence; and for a snapshot, after three bytes of
/// `rest`, the identity.
fn with_header(rest: &[u8], is_snapshot: bool, world: &World) -> Vec<u8> {
    let (numbers, entries) = rest.split_at(rest.len().min(3));
    let mut body = [&[is_snapshot.into()][..], &[0; 16], &[1], numbers].concat();
    let identity = world.identity();
    for text in [identity.shape, identity.schema].iter().filter(|_| is_snapshot) {
        body.push(text.len() as u8);
        body.extend(text.bytes());
    }
    [&body, entries].concat()
}

/// Below its highest one, the bits of `patched` say for each patch whether its chunk exists.
fn base_hash(patched: u8) -> u64 {
    let (world, page) = &*START;
    let identity = world.identity();
    let mut bytes = [identity.shape, identity.schema].concat().into_bytes();
    let numbers = [world.tick(), world.chunk_count() as u64, world.cell_count()];
    bytes.extend(numbers.map(u64::to_le_bytes).as_flattened());
    for exists in (0..patched.max(1).ilog2()).map(|bit| patched >> bit & 1) {
        bytes.push(exists);
        bytes.extend(if exists == 1 { &page[..] } else { &[] });
    }
    xxh3_64(&bytes)
}
