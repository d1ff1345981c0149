//! Databases that programs have written: with shapes, scenery, blobs and their own cells.

use hex_world::Rectangle;
use hex_world::db::{Blobs, save_as, save_with_blobs};
use hex_world::prelude::*;
use serde_json::json;

use crate::support::{Folder, fill_soup, soup};

fn check_steps<H: Shape>(shape: H) {
    let (folder, mut world) = (Folder::new(), AlwaysResidentWorld::<H>::with_shape(shape));
    fill_soup(&mut world);
    let blobs = Blobs::from([("units".to_owned(), b"3 archers".to_vec())]);
    save_with_blobs(&mut world, folder.path("a.hexdb"), &blobs).unwrap();
    step_life(&mut world, &"B24/S134H".parse().unwrap(), 35).unwrap();
    fast_forward_decay(&mut world, 0, 2, 0, 6).unwrap();
    assert!(world.cell_count() > 0);

    folder.ok("life a.hexdb --rule B24/S134H --steps 35");
    folder.ok("tick a.hexdb --steps 6 --base 0 --lease 2 -o b.hexdb");
    let (found, kept) = hex_world::db::load::<H, Cell>(shape, folder.path("b.hexdb")).unwrap();
    assert_eq!((found.content_hash(), kept), (world.content_hash(), blobs));
}

#[test]
fn a_world_keeps_its_shape_and_blobs_through_steps() {
    check_steps(Bounded::<64, 32>::new());
    check_steps(Rectangle::new(40, 30).unwrap().wrapping().unwrap());
}

#[test]
fn scenery_is_walked_drawn_and_baked() {
    let (folder, mut baked) = (Folder::new(), world_empty());
    folder.ok("generate a.hexdb --seed 7 --endless");
    assert_eq!(folder.json("path a.hexdb --from -90,0 --to 90,0")["cost"], 180);
    folder.ok("render a.hexdb -o a.png --size 200");
    assert!(folder.colors("a.png").len() > 1000);
    folder.assert_refuses("render a.hexdb -o a.png --region 0,0,900000,9", "smaller region");

    folder.assert_refuses("convert a.hexdb a.wrld", "--region");
    folder.assert_refuses("convert a.hexdb a.wrld --region 0,0,900000,900000", "past the limit");
    folder.ok("convert a.hexdb a.wrld --region -50,-9,20,40");
    baked.fill_from(Region::new((-50, -9), (20, 40)), &Terrain::new(7)).unwrap();
    folder.assert_holds("a.wrld", &baked);
}

#[test]
fn a_program_s_own_cells_are_listed_and_checked_but_not_changed() {
    schema! {
        struct Tile {
            land: bool as LandField,
        }
        filled = |tile| tile.land;
    }
    let (folder, mut world) = (Folder::new(), AlwaysResidentWorld::<Unbounded, Tile>::new());
    world.set_cell((1, 2), Tile { land: true });
    save_as(&mut world, folder.path("a.hexdb")).unwrap();
    let info = folder.json("info a.hexdb");
    assert_eq!((&info["cells"], &info["hash"]), (&json!(1), &json!(null)));
    folder.ok("verify a.hexdb");
    folder.assert_refuses("tick a.hexdb --base 1", "a program's own");
}

#[test]
fn verify_lists_every_damaged_chunk_and_steps_leave_the_file_alone() {
    let (folder, mut world) = (Folder::new(), world_empty());
    // Heights that do not repeat are stored as they are, so they can be found in the file.
    let height =
        |chunk: i32, slot: usize| ((slot * slot + slot) / 2 * (2 * chunk as usize + 3)) as u8;
    world.fill_region(Region::new((0, 0), (127, 31)), |at| Cell {
        color: 1,
        height: height(at.q / 32, at.slot()),
        age: 0,
    });
    folder.save("a", &mut world);
    let mut bytes = folder.read("a.hexdb");
    for chunk in [1, 3] {
        let heights: Vec<_> = (40..56).map(|slot| height(chunk, slot)).collect();
        let start = bytes.windows(16).position(|found| found == heights).unwrap();
        bytes[start] ^= 1;
    }
    folder.write("a.hexdb", bytes);
    folder.assert_refuses("verify a.hexdb", "\nchunk (1, 0) is damaged\nchunk (3, 0) is damaged\n");
    for line in ["info a.hexdb", "tick a.hexdb --base 0 --budget 4096", "convert a.hexdb a.wrld"] {
        folder.assert_refuses(line, "chunk (1, 0) is damaged");
    }
}

#[test]
fn a_database_that_a_game_has_open_is_read_but_not_written() {
    let folder = Folder::new();
    folder.save("a", &mut soup());
    let _game = Database::open(folder.path("a.hexdb")).unwrap();
    folder.assert_holds("a.hexdb", &soup());
    for line in ["tick a.hexdb --base 0", "generate a.hexdb --size 9"] {
        let output = folder.run(line);
        assert!(String::from_utf8_lossy(&output.stderr).contains("writer"), "{output:?}");
    }
    folder.assert_holds("a.hexdb", &soup());
}
