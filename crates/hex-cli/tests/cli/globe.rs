//! `hexworld globe`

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
