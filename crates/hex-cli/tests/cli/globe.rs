//! `hexworld globe`

use hex_world::globe::h3o::LatLng;
use hex_world::prelude::*;
use hex_world::sim::{EcoCell, Ecosystem};

use crate::support::Folder;

#[test]
fn exports_are_the_librarys_on_any_threads_and_budget() {
    let lod = LodSettings { refine_distance: 6.0, ..LodSettings::default() };
    let mut planet = Planet::<EcoCell>::new(PlanetConfig::with_seed(7).lod(lod)).unwrap();
    planet.settle(&[Viewpoint::new(-33.9, -180.0, 50_000.0).unwrap()]).unwrap();
    (0..3).for_each(|_| _ = planet.step(&Ecosystem::default()));
    let (mut csv, mut geojson) = (Vec::new(), Vec::new());
    planet.write_csv(&mut csv).unwrap();
    planet.write_geojson(&mut geojson).unwrap();

    let folder = Folder::new();
    let line = "globe --seed 7 --at -33.9,-180 --altitude 50000 --steps 3 --refine-distance 6";
    for (name, resources, expected) in
        [("a.csv", "--threads 1", csv), ("a.GeoJSON", "--threads 3 --budget 4096", geojson)]
    {
        let summary = folder.ok(&format!("{line} {resources} -o {name}"));
        assert!(summary.contains(&format!("{:016x}", planet.content_hash())), "{summary}");
        assert!(folder.read(name) == expected, "{name}");
    }
}

#[test]
fn a_picture_from_orbit_has_space_sea_and_land() {
    let folder = Folder::new();
    folder.ok("globe --seed 7 --at 20,30 --altitude 10000000 --size 160 -o a.png");
    let colors = folder.colors("a.png");
    let count = |is: fn(&[u8; 3]) -> bool| -> usize {
        colors.iter().filter(|(color, _)| is(color)).map(|(_, count)| count).sum()
    };
    assert_eq!(count(|_| true), 160 * 120);
    assert!((9_000..11_000).contains(&count(|color| color.iter().all(|&part| part < 20))));
    assert!(count(|&[red, _, blue]| blue > 60 && blue / 2 > red) > 3_000);
    assert!(count(|&[red, green, blue]| green > red && green > blue) > 300);
}

#[test]
fn no_sky_shows_through_the_ground() {
    let folder = Folder::new();
    for altitude in [0, 40, 5000] {
        let view = "--seed 7 --at 46,40 --tilt 40 --refine-distance 4 --size 160";
        folder.ok(&format!("globe {view} --altitude {altitude} -o a.png"));
        let colors = folder.colors("a.png");
        assert!(colors.keys().all(|&[_, green, blue]| green / 4 * 3 > blue), "{colors:?}");
    }
}

#[test]
fn bad_input_is_named_and_the_old_file_stays() {
    let folder = Folder::new();
    folder.write("a.csv", "old");
    for (arguments, reason) in [
        ("--at 91,0", "latitude must be from -90 to 90, not 91"),
        ("--at 0,nan", "longitude"),
        ("--at 12", "a latitude and a longitude"),
        ("--altitude -5", "altitude"),
        ("--altitude inf", "altitude"),
        ("--refine-distance 1", "must be from 4"),
        ("--max-leaves 121", "122"),
        ("--max-leaves 2000001", "2000000"),
        ("--size 5000", "4096"),
        ("--heading nan", "--heading"),
        ("--tilt 91", "--tilt"),
    ] {
        folder.assert_refuses(&format!("globe {arguments} -o a.csv"), reason);
    }
    folder.assert_refuses("globe -o a.txt", ".png, .geojson, .csv");
    folder.assert_refuses("globe -o missing/a.csv", "no such folder");
}

/// A sea with a wall of land along the prime meridian, from the north pole to 50° south.
pub(crate) fn write_wall(folder: &Folder, name: &str, width: u32) {
    let is_land = |i: u32| (32..40).contains(&(i % width)) && i / width < 28;
    let pixels: Vec<_> = (0..width * 36).map(|i| if is_land(i) { 255 } else { 0 }).collect();
    let mut file = Vec::new();
    let mut writer = png::Encoder::new(&mut file, width, 36).write_header().unwrap();
    writer.write_image_data(&pixels).unwrap();
    drop(writer);
    folder.write(name, file);
}

#[test]
fn routes_keep_to_the_sea_or_the_land_of_a_heightmap() {
    let folder = Folder::new();
    write_wall(&folder, "wall.png", 72);
    let globe = "globe --heightmap wall.png --heights -100,100 --resolution 2 --from -20,-30";
    let route = folder.json(&format!("{globe} --to -20,30 --by sea"));
    let cell = |cell: &serde_json::Value| cell.as_str().unwrap().parse::<CellIndex>().unwrap();
    let path: Vec<_> =
        route["path"].as_array().unwrap().iter().map(cell).map(LatLng::from).collect();
    let km: f64 = path.array_windows().map(|[from, to]| from.distance_km(*to)).sum();
    assert!(route["status"] == "found" && (route["km"].as_f64().unwrap() - km).abs() < 0.01);
    assert!(path.iter().any(|place| place.lat() < -50.0), "it goes round the cape");

    let small = folder.json(&format!("{globe} --to -20,30 --by sea --radius 6371.007181"));
    assert!((small["km"].as_f64().unwrap() - km / 1000.0).abs() < 0.001);
    let none = folder.ok(&format!("{globe} --to -20,30 --by land --json"));
    assert_eq!(none, "{\"status\":\"no_path\",\"km\":null,\"path\":[]}\n");
    let notes = folder.notes(&format!("{globe} --to -20,0 --by SEA"));
    assert!(notes.contains("--to is in cell") && notes.contains("land"), "{notes}");

    for (camera, height) in [("", 100), ("--at -40,0", 150)] {
        folder.json(&format!("{globe} --to -20,30 --by sea --size 200 {camera} -o a.png"));
        let colors = folder.colors("a.png");
        assert_eq!(colors.values().sum::<usize>(), 200 * height);
        assert!(colors[&[255, 40, 110]] > 40);
    }
}

#[test]
fn a_bad_heightmap_radius_or_route_is_named() {
    let folder = Folder::new();
    write_wall(&folder, "wall.png", 72);
    write_wall(&folder, "square.png", 36);
    folder.write("text.png", "no picture at all");
    for (arguments, reason) in [
        ("--heightmap square.png --heights 0,9", "square.png: a planet's heightmap must be 2:1"),
        ("--heightmap wall.png --heights 5,5", "no range"),
        ("--heightmap wall.png", "no range"),
        ("--heightmap wall.png --heights 0,nan", "white"),
        ("--heightmap text.png --heights 0,9", "no sound PNG"),
        ("--heightmap missing.png --heights 0,9", "missing.png"),
        ("--heights 0,9", "--heightmap"),
        ("--radius 0", "radius"),
        ("--radius -5", "radius"),
        ("--resolution 6", "0..=5"),
        ("--from 0,0 --to 1,1", "--by"),
        ("--resolution 0 --from 0,0 --to 95,1 --by sea", "--to: the latitude"),
    ] {
        folder.assert_refuses(&format!("globe {arguments} -o a.csv"), reason);
    }
    folder.assert_refuses("globe", "--out");
}

#[test]
fn a_saved_planet_is_described_verified_and_drawn_without_its_heightmap() {
    let folder = Folder::new();
    write_wall(&folder, "wall.png", 72);
    let globe =
        "globe --heightmap wall.png --heights -100,100 --resolution 1 --radius 5e5 --steps 2";
    let summary = folder.ok(&format!("{globe} -o a.hexdb"));
    folder.ok(&format!("{globe} --map --size 200 -o direct.png"));
    std::fs::remove_file(folder.path("wall.png")).unwrap();

    let info = folder.json("info a.hexdb");
    assert!(summary.contains(info["hash"].as_str().unwrap()), "{summary} {info}");
    assert!(info["cells"] == 842 && info["tick"] == 2 && info["radius_m"] == 5e5, "{info}");
    assert!(folder.ok("verify a.hexdb").contains("842 cells"));
    folder.ok("render a.hexdb --size 200 -o saved.png");
    assert!(folder.read("saved.png") == folder.read("direct.png"));
    folder.assert_refuses("render a.hexdb --field 0,0 -o b.png", "this is a planet");

    folder.ok("generate plane.hexdb --seed 1 --size 8");
    folder.assert_refuses("globe --resolution 0 -o plane.hexdb", "plane");
}
