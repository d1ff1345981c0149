//! A game's own lists as blobs.

use hex_core::{Axial, Cell, Schema, schema};
use hex_io::{load_rows, save_rows};
use hex_store::world_empty;

schema! {
    struct Unit { at: Axial as UnitAt, is_ship: bool as UnitIsShip, cargo: [i16; 2] as UnitCargo }
    filled = |unit| unit.is_ship;
}

/// Every fifth is all zero.
fn units(count: i32) -> Vec<Unit> {
    let unit = |n: i32| Unit {
        at: Axial::new(-n, i32::MAX - n),
        is_ship: n % 2 == 0,
        cargo: [1, -n as i16],
    };
    (1..=count).map(|n| if n % 5 == 0 { Unit::EMPTY } else { unit(n) }).collect()
}

#[test]
fn lists_of_any_length_come_back() {
    let mut world = world_empty();
    assert_eq!(load_rows::<Unit>(&world, "units").unwrap(), []);
    for rows in
        [0, 1, 5, 1023, 1024, 1025, 3000].map(units).into_iter().chain([vec![units(1)[0]; 2048]])
    {
        save_rows(&mut world, "units", &rows).unwrap();
        assert_eq!(load_rows::<Unit>(&world, "units").unwrap(), rows);
    }
}

#[test]
fn the_file_of_version_3_opens_only_whole_and_with_its_own_schema() {
    let (mut world, bytes) = (world_empty(), include_bytes!("../files/version-3.rows"));
    world.set_blob("units", bytes).unwrap();
    assert_eq!(load_rows::<Unit>(&world, "units").unwrap(), units(7));
    assert!(load_rows::<Cell>(&world, "units").unwrap_err().to_string().contains("schema"));
    for length in 0..bytes.len() {
        world.set_blob("units", &bytes[..length]).unwrap();
        assert!(load_rows::<Unit>(&world, "units").is_err());
    }
}
