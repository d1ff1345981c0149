//! What each command does with sound input.

use hex_world::prelude::*;
use serde_json::json;

use crate::support::{Folder, colored, soup};

const FILES: [&str; 2] = ["a.wrld", "a.hexdb"];

/// Under B245/S3H it moves by (1, -1) in five steps.
const GLIDER: [(i32, i32); 9] =
    [(-2, 3), (-1, 4), (0, 0), (0, 2), (0, 5), (1, 3), (2, 0), (3, 1), (3, 3)];

#[test]
fn the_demo_agrees_with_itself_and_leaves_a_world_and_a_picture() {
    let folder = Folder::new();
    let printed = folder.ok("demo --size 256 --out shown");
    let hash = folder.json("info shown/demo.wrld")["hash"].clone();
    assert_eq!(printed.matches(hash.as_str().unwrap()).count(), 3, "{printed}");
    assert!(printed.contains("cells per second") && printed.contains("budget of 16.00 KiB"));
    assert!(folder.colors("shown/demo.png").len() > 1000);
}

#[test]
fn info_and_verify_read_each_format_and_change_nothing() {
    let (folder, mut world) = (Folder::new(), world_empty());
    world.fill_region(Region::new((-2, 5), (-1, 5)), |_| colored(3));
    world.set_tick(7);
    folder.save("a", &mut world);
    let before = folder.files();
    for file in FILES {
        let info = folder.json(&format!("info {file}"));
        assert_eq!([&info["tick"], &info["chunks"], &info["cells"]], [7, 1, 2]);
        folder.assert_holds(file, &world);
        assert_eq!(folder.ok(&format!("verify {file}")), format!("{file}: ok, 1 chunks\n"));
    }
    assert!(folder.files() == before, "{:?}", folder.files().keys());
}

#[test]
fn steps_equal_the_library_under_every_budget_and_thread_count() {
    let (folder, [mut decayed, mut lived]) = (Folder::new(), [soup(), soup()]);
    let rule: LifeRule = "B245/S3H".parse().unwrap();
    for _ in 0..40 {
        tick_and_decay(&mut decayed, 30, 8, -2);
        step_simulation(&mut lived, &rule).unwrap();
    }
    assert!(decayed.cell_count() > 100 && lived.cell_count() > 100);
    for (command, expected) in
        [("tick --base 30 --lease 8 --window -2", &decayed), ("life --rule B245/S3H", &lived)]
    {
        for resources in ["", "--budget 4096 --threads 1", "--budget 24KiB --threads 3"] {
            folder.save("a", &mut soup());
            for (file, other) in FILES.into_iter().zip(["b.hexdb", "b.wrld"]) {
                let (line, before) =
                    (format!("{command} {file} --steps 40 {resources}"), folder.read(file));
                folder.ok(&format!("{line} -o {other}"));
                assert!(folder.read(file) == before, "{line}");
                folder.ok(&line);
                [file, other].into_iter().for_each(|file| folder.assert_holds(file, expected));
            }
        }
    }
}

#[test]
fn pages_of_every_fullness_come_back_from_disk() {
    let (folder, mut world) = (Folder::new(), world_empty());
    // Chunk n has n cells, and every other one dies.
    world.fill_region(Region::new((0, 0), (200 * 32 - 1, 31)), |at| {
        let cell = Cell { age: at.slot() as u16 % 2 * 7, ..colored(9) };
        if at.slot() < at.q as usize / 32 { cell } else { Cell::EMPTY }
    });
    folder.save("a", &mut world);
    fast_forward_decay(&mut world, 9, 0, 0, 5).unwrap();
    folder.ok("tick a.wrld --steps 5 --base 9 --budget 4096");
    folder.assert_holds("a.wrld --budget 4096", &world);
}

#[test]
fn idle_steps_are_jumped_over() {
    let folder = Folder::new();
    folder.save("a", &mut soup());
    let printed = folder.ok("tick a.hexdb --base 50000 --steps 1000000000000000");
    assert_eq!(printed, "tick 1000000000000100: 0 cells\n");
}

#[test]
fn a_glider_flies_through_a_pattern_file_under_its_own_rule() {
    let (folder, [mut start, mut end]) = (Folder::new(), [world_empty(), world_empty()]);
    for (q, r) in GLIDER {
        start.set_cell((q, r), colored(1));
        end.set_cell((q + 200, r - 200), colored(1));
    }
    end.set_tick(1000);
    folder.save("a", &mut start);
    folder.ok("convert a.wrld a.rle --rule b245/s3h");
    folder.ok("life a.rle --steps 500 -o b.rle");
    folder.ok("life b.rle --steps 500 -o c.wrld --budget 4096");
    folder.assert_holds("c.wrld", &end);
}

#[test]
fn life_stores_none_of_the_chunks_that_it_made_and_emptied() {
    let (folder, mut world) = (Folder::new(), world_empty());
    for (q, r) in GLIDER {
        world.set_cell((q + 10, r + 10), colored(1));
    }
    world.ensure_chunk((-500, -500));
    for options in ["", "-o b.hexdb", "--budget 4096"] {
        folder.save("a", &mut world);
        folder.ok(&format!("life a.hexdb --rule B245/S3H --steps 48000 {options}"));
        let info =
            folder.json(if options.contains("-o") { "info b.hexdb" } else { "info a.hexdb" });
        // The two that the file had, and the one that the glider has reached.
        assert_eq!([&info["chunks"], &info["cells"]], [3, 9], "{options}");
    }
}

#[test]
fn a_generated_map_of_any_size_has_land_and_sea() {
    let folder = Folder::new();
    for (seed, size) in [(0, 64), (7, 64), (-1, 64), (7, 20), (7, 200)] {
        let mut world = world_empty();
        folder.ok(&format!("generate a.wrld --seed {seed} --size {size}"));
        assert_eq!(try_world_load(&mut world, folder.path("a.wrld")).unwrap(), size * size);
        let land = world.filled_cells().flatten().filter(|(_, cell)| cell.height >= 128).count();
        assert!((25..75).contains(&(land as u64 * 100 / (size * size))), "{seed} {size}");
    }
    let mut world = world_empty();
    world.fill_from(Region::new((0, 0), (299, 299)), &Terrain::new(7)).unwrap();
    folder.ok("generate a.hexdb --seed 7 --size 300 --scale 256 --budget 8KiB");
    folder.assert_holds("a.hexdb", &world);
}

#[test]
fn conversions_keep_what_the_formats_can_hold() {
    let (folder, mut world) = (Folder::new(), soup());
    folder.save("a", &mut world);
    folder.ok("convert a.wrld b.HEXDB");
    folder.ok("convert b.HEXDB b.wrld --budget 4096");
    assert!(folder.read("a.wrld") == folder.read("b.wrld"));

    world.set_tick(0);
    folder.ok("convert a.hexdb a.csv");
    folder.assert_holds("a.csv", &world);

    let (region, mut part) = (Region::new((-40, -3), (5, 35)), world_empty());
    let height = |cell: Cell| Cell { height: cell.height, ..colored(cell.color.min(1)) };
    part.fill_region(region, |at| height(world.get_cell(at)));
    folder.ok("convert a.csv a.png --region -40,-3,5,35 --layout even-q --budget 4096");
    folder.assert_holds("a.png", &part);
}

#[test]
fn a_tiled_map_is_read_whole_or_by_layer() {
    let layer = |name, ids| {
        format!(
            r#"<layer name="{name}" width="2" height="1"><data encoding="csv">{ids}</data></layer>"#
        )
    };
    let (folder, layers) = (Folder::new(), layer("Ground", "1,2") + &layer("Top", "0,9"));
    let sizes = r#"width="2" height="1" tilewidth="8" tileheight="8""#;
    folder.write(
        "a.tmx",
        format!(r#"<map version="1" orientation="hexagonal" {sizes}>{layers}</map>"#),
    );
    for (option, last_row) in [("", "1,0,9,0,0\n"), ("--layer Ground", "1,0,2,0,0\n")] {
        folder.ok(&format!("convert a.tmx a.csv {option}"));
        assert!(folder.read("a.csv").ends_with(format!("0,0,1,0,0\n{last_row}").as_bytes()));
    }
}

fn road() -> Folder {
    let (folder, mut world) = (Folder::new(), world_empty());
    world.fill_region(Region::new((-5, -5), (12, 5)), |at| colored(1 + u8::from(at.r == -2)));
    folder.save("a", &mut world);
    folder
}

#[test]
fn a_route_costs_what_its_cells_cost() {
    let folder = road();
    for file in FILES {
        let path = |options: &str| folder.json(&format!("path {file} --budget 4096 {options}"));
        let found = path("--from 0,0 --to 8,0 --costs 1=4,2=1");
        assert_eq!((&found["status"], &found["cost"]), (&json!("found"), &json!(19)));
        let cells = found["path"].as_array().unwrap();
        assert_eq!((cells.first(), cells.last()), (Some(&json!([0, 0])), Some(&json!([8, 0]))));
        assert_eq!(path("--from -3,5 --to -3,-5")["cost"], 10);
        assert_eq!(path("--from 0,0 --to 3,0 --costs 1=2147483648")["cost"], 6_442_450_944_u64);
        let none = json!({ "status": "no_path", "cost": null, "path": [] });
        assert_eq!(path("--from -3,5 --to -3,-5 --costs 1=1"), none);
        assert_eq!(path("--from 0,0 --to 900,0"), none);
    }
    let endless = "path a.wrld --from 0,0 --to 90000,0 --costs 0=1,1=1 --max-chunks 50";
    folder.assert_refuses(endless, "--max-chunks");
}

#[test]
fn a_picture_shows_cells_routes_and_fields() {
    let (folder, route_color) = (road(), [255, 40, 110]);
    let render = |options: &str| {
        folder.ok(&format!("render -o a.png --size 500 {options}"));
        folder.colors("a.png")
    };
    let plain = render("a.wrld");
    assert!(plain == render("a.hexdb --budget 4096") && !plain.contains_key(&route_color));
    assert!(plain[&[236, 226, 198]] > 5 * plain[&[86, 170, 236]]);
    assert!(render("a.wrld --from 0,0 --to 8,0")[&route_color] > 500);
    let field = render("a.wrld --field 0,0 --max-cost 3");
    assert!((1..plain[&[236, 226, 198]]).contains(&field[&[236, 226, 198]]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_small_file_that_describes_a_huge_world_stays_within_the_default_budget() {
    let (folder, count) = (Folder::new(), 90_000);
    let mut bytes = [0x5752_4C44, 1, 0, count].map(i32::to_le_bytes).concat();
    for q in 0..count {
        bytes.extend([q * 500, -q, 1].map(i32::to_le_bytes).concat());
        bytes.extend([0, 0, 1, 0, 0, 0]);
    }
    folder.write("a.wrld", bytes);
    // Its pages would take 350 MiB.
    let output = folder.run_limited("-d 340000", "tick a.wrld --base 9 --threads 2");
    assert_eq!(output.stdout, b"tick 1: 90000 cells\n", "{output:?}");
}
