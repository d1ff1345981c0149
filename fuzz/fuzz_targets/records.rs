//! A saved crowd or a list of rows is refused, or works and survives being saved again.
//!
//! The input is given a true envelope and header. Its first byte chooses between the two.
#![no_main]

use std::collections::BTreeSet;

use hex_core::{Cell, Rectangle, Shape, Unbounded};
use hex_fuzz::{Tile, message};
use hex_io::{load_rows, save_rows};
use hex_path::{Crowd, Walkable};
use hex_store::{AlwaysResidentWorld, WorldIdentity};

libfuzzer_sys::fuzz_target!(init: check_reach(), |input: &[u8]| {
    match input {
        [0, rest @ ..] => _ = is_crowd(rest),
        [1, rest @ ..] => _ = is_rows(rest),
        _ => {}
    }
});

/// Shows that input gets past every check: a unit on a route of one step, and one row.
fn check_reach() {
    assert!(is_crowd(&[0, 1, 0, 2, 2, 0, 0, 1, 0, 0, 1, 2, 0]));
    assert!(is_rows(&[1, 2, 0, 0, 0, 1, 0, 9, 1, 7, 0]));
}

fn is_crowd(content: &[u8]) -> bool {
    let map = Rectangle::new(9, 8).and_then(Rectangle::wrapping).unwrap();
    let bytes = message(9, Some([&map.identity(), "crowd"]), 0, content);
    let Ok(mut crowd) = Crowd::from_bytes(map, &bytes) else { return false };
    let mut copy = Crowd::from_bytes(map, &crowd.to_bytes()).unwrap();
    let (world, walk) =
        (AlwaysResidentWorld::with_shape(map), Walkable::new(|at, _: Cell| at.r != 4));
    assert_eq!(crowd.join((1, 3)), copy.join((1, 3)));
    for _ in 0..4 {
        assert_eq!(crowd.step(&world, &walk).unwrap(), copy.step(&world, &walk).unwrap());
        assert_eq!(crowd.iter().map(|(_, at)| at).collect::<BTreeSet<_>>().len(), crowd.len());
    }
    true
}

fn is_rows(content: &[u8]) -> bool {
    let (mut world, identity) =
        (hex_store::world_empty(), WorldIdentity::of::<Tile>(&Unbounded, None));
    world
        .set_blob("rows", &message(8, Some([&identity.shape, &identity.schema]), 0, content))
        .unwrap();
    let Ok(rows) = load_rows::<Tile>(&world, "rows") else { return false };
    save_rows(&mut world, "rows", &rows).unwrap();
    assert_eq!(load_rows::<Tile>(&world, "rows").unwrap(), rows);
    true
}
