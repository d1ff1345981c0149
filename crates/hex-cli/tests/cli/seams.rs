//! Maps that wrap, one way or both.

use hex_world::Rectangle;
use hex_world::db::{load, save_as};
use hex_world::prelude::*;

use crate::support::{Folder, colored};

fn maps() -> [(&'static str, Rectangle); 2] {
    let map = Rectangle::new(84, 54).unwrap();
    [("--wrap", map.wrapping().unwrap()), ("--torus", map.torus().unwrap())]
}

fn terrain(map: Rectangle) -> Terrain {
    let settings = TerrainSettings { scale: 28, ..Default::default() };
    Terrain::with_settings(7, settings).unwrap().wrapping(map)
}

#[test]
fn a_generated_map_wraps_as_asked() {
    for (option, map) in maps() {
        let (folder, terrain) = (Folder::new(), terrain(map));
        let options = format!("--seed 7 --size 84 --rows 54 {option}");
        folder.ok(&format!("generate a.hexdb {options} --budget 8KiB"));
        let (world, _) = load::<_, Cell>(map, folder.path("a.hexdb")).unwrap();
        assert!(map.positions().all(|at| world.get_cell(at) == terrain.ground(at).to_cell()));
        assert_eq!(folder.json("path a.hexdb --from 0,0 --to 83,0")["cost"], 1);
        let north_to_south = folder.json("path a.hexdb --from 0,0 --to -26,53")["cost"].clone();
        assert_eq!(north_to_south, if map.is_torus() { 1 } else { 53 });
        folder.assert_refuses(&format!("generate a.wrld {options}"), "--lossy");
        folder.ok(&format!("generate a.wrld {options} --lossy"));
    }
    let folder = Folder::new();
    folder.assert_refuses("generate a.hexdb --size 9 --torus", "even");
    folder.assert_refuses("generate a.hexdb --size 2 --wrap", "at least 3");
    folder.assert_refuses("generate a.hexdb --size 65536 --wrap", "past the limit");
}

#[test]
fn a_region_is_copied_across_the_seams_with_each_cell_in_its_place() {
    for (option, map) in maps() {
        let (folder, terrain) = (Folder::new(), terrain(map));
        folder.ok(&format!("generate cells.hexdb --seed 7 --size 84 --rows 54 {option}"));
        let config = ResidencyConfig::with_budget(1 << 20).generator(terrain.clone());
        let mut scenery = SparseResidentWorld::<Rectangle>::with_shape(map, config).unwrap();
        save_as(&mut scenery, folder.path("scenery.hexdb")).unwrap();
        for [q0, r0, q1, r1] in [[-5, -4, 6, 7], [500, 3, 510, 9], [-99, -99, 99, 99]] {
            let mut expected = world_empty();
            for cell in Region::new((q0, r0), (q1, r1)).positions().filter_map(|at| map.wrap(at)) {
                expected.set_cell(cell, terrain.ground(cell).to_cell());
            }
            for file in ["cells.hexdb", "scenery.hexdb"] {
                folder.ok(&format!("convert {file} part.wrld --region {q0},{r0},{q1},{r1}"));
                folder.assert_holds("part.wrld", &expected);
            }
        }
    }
}

#[test]
fn a_picture_across_a_corner_of_a_torus_is_that_of_the_open_plane() {
    let (folder, (_, map)) = (Folder::new(), maps()[1]);
    let (mut torus, mut plane) = (AlwaysResidentWorld::<Rectangle>::with_shape(map), world_empty());
    for at in Region::around((0, 0), 20).positions() {
        let cell = colored(if at.r == 0 { 2 } else { 3 + (at.q + 2 * at.r).rem_euclid(5) as u8 });
        torus.set_cell(map.wrap(at).unwrap(), cell).unwrap();
        plane.set_cell(at, cell);
    }
    save_as(&mut torus, folder.path("torus.hexdb")).unwrap();
    folder.save("plane", &mut plane);
    for overlay in ["--field 0,0 --max-cost 3", "--costs 2=1 --from 3,0 --to WEST,0"] {
        let [wrapped, open] = [("torus", "81"), ("plane", "-3")].map(|(name, west)| {
            let overlay = overlay.replace("WEST", west);
            folder.ok(&format!("render {name}.hexdb -o a.png --region -5,-5,5,5 {overlay}"));
            folder.colors("a.png")
        });
        // Rounding can move a few pixels along the cells' edges to the next shade.
        let differ =
            |(color, &count): (_, &usize)| count.abs_diff(*wrapped.get(color).unwrap_or(&0));
        assert!(open.iter().map(differ).sum::<usize>() < 100, "{overlay}");
    }
}
