//! Looking at saves whose cells are a program's own.

use hex_world::prelude::*;
use hex_world::{Rectangle, db, io};

use crate::support::Folder;

field_enum! { enum Ground: u8 { Void, Grass, Water = 40 } }

/// Saves a wrapping map whose ages lag, under one idea of what is filled, and gives its table.
macro_rules! save {
    ($folder:expr, $filled:expr) => {{
        schema! {
            struct Tile {
                ground: Ground as GroundField,
                flow: [f32; 2] as FlowField,
                turns: u16 as TurnsField,
            }
            filled = $filled;
            age = turns;
        }
        let map = Rectangle::new(40, 12).unwrap().wrapping().unwrap();
        let mut world = AlwaysResidentWorld::<_, Tile>::with_shape(map);
        let tile = |at: Axial| Tile {
            ground: [Ground::Void, Ground::Grass, Ground::Water][at.r as usize % 3],
            flow: [0.5, (at.q % 5) as f32],
            turns: 2,
        };
        world.fill_region(map.bounds().unwrap(), tile).unwrap();
        fast_forward_decay(&mut world, 100, 0, 0, 7).unwrap();
        db::save_as(&mut world, $folder.path("a.hexdb")).unwrap();
        assert_eq!(db::stored_shape($folder.path("a.hexdb")).unwrap().rectangle(), Some(&map));
        let mut table = Vec::new();
        io::csv_write(&world, &mut table).unwrap();
        table
    }};
}

#[test]
fn a_table_has_every_field_with_its_true_age() {
    let folder = Folder::new();
    let check = |expected: Vec<u8>| {
        assert_eq!(folder.ok("convert a.hexdb a.csv"), "a.csv: 480 cells\n");
        assert_eq!(folder.read("a.csv"), expected);
    };
    check(save!(folder, |tile| tile.flow[1] > 2.0));
    check(save!(folder, |tile| tile.ground == Ground::Grass));

    let notes = folder.notes("convert a.hexdb a.csv --region -1,1,0,1");
    assert!(notes.contains("the shape (rectangle 40x12 odd-r wrapping) and the tick"), "{notes}");
    let table = "q,r,ground,flow[0],flow[1],turns\n0,1,Grass,0.5,0,9\n39,1,Grass,0.5,4,9\n";
    assert_eq!(folder.read("a.csv"), table.as_bytes());
    folder.assert_refuses("convert a.hexdb a.wrld", "`convert` to a .csv");
}

#[test]
fn a_picture_shows_one_field_and_ages_that_cannot_be_known_are_not_made_up() {
    let folder = Folder::new();
    save!(folder, |tile| tile.ground == Ground::Grass && tile.flow[1] == 1.0);
    let notes = folder.notes("render a.hexdb -o a.png");
    assert!(notes.contains("Grass is #ece2c6 and Water is #56aaec"), "{notes}");
    assert!(notes.contains("--show can draw flow[0], flow[1], turns"), "{notes}");
    let colors = folder.colors("a.png");
    let [grass, water] = [[0xec, 0xe2, 0xc6], [0x56, 0xaa, 0xec]].map(|color| colors[&color]);
    assert!(grass > 100_000 && grass.abs_diff(water) < grass / 20);

    let notes = folder.notes("render a.hexdb -o a.png --show Flow[1]");
    assert!(notes.contains("flow[1]: from -4, dark, to 4, white"), "{notes}");
    assert!(folder.colors("a.png")[&[255; 3]] > 10_000);
    folder.assert_refuses("render a.hexdb -o a.png --show flow", "it has ground, flow[0], flow[1]");
    folder.assert_refuses("render a.hexdb -o a.png --field 0,0", "need the built-in cells");
    folder.assert_refuses("render a.hexdb -o a.png --show turns", "only its own program knows");
    assert!(folder.notes("convert a.hexdb a.csv --region 0,0,1,1").contains("the ages of 4 cells"));
    assert!(folder.read("a.csv").ends_with(b"\n1,1,Grass,0.5,1,\n"));
}
