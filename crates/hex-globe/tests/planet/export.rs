//! GeoJSON and CSV.

use hex_globe::{Family, LodSettings, Planet, Subdivide};
use serde_json::{Value, json};

use crate::support::*;

type Position = [f64; 2];

fn geojson<S: Subdivide>(planet: &Planet<S>) -> Vec<Value> {
    let mut bytes = Vec::new();
    planet.write_geojson(&mut bytes).unwrap();
    let mut collection: Value = serde_json::from_slice(&bytes).unwrap();
    assert_eq!(collection["type"], "FeatureCollection");
    serde_json::from_value(collection["features"].take()).unwrap()
}

fn rings(feature: &Value) -> Vec<Vec<Position>> {
    let Value::Object(geometry) = &feature["geometry"] else { panic!("no geometry") };
    let polygons = match geometry["type"].as_str() {
        Some("Polygon") => json!([geometry["coordinates"]]),
        Some("MultiPolygon") => geometry["coordinates"].clone(),
        other => panic!("{other:?}"),
    };
    let polygons: Vec<[Vec<Position>; 1]> = serde_json::from_value(polygons).unwrap();
    polygons.into_iter().flatten().collect()
}

fn turn(a: Position, b: Position, c: Position) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// Checks that a ring is closed, on the map, simple and anticlockwise, and returns its area.
fn checked_area(ring: &[Position]) -> f64 {
    assert!(ring.len() >= 4 && ring.first() == ring.last());
    assert!(ring.iter().all(|[lng, lat]| lng.abs() <= 180.0 && lat.abs() <= 90.0));
    for a in ring.windows(2) {
        assert!((a[0][0] - a[1][0]).abs() < 180.0 || a[0][1].abs() == 90.0, "{ring:?}");
        let splits = |a: &[_], b: &[_]| turn(a[0], a[1], b[0]) * turn(a[0], a[1], b[1]) < 0.0;
        assert!(!ring.windows(2).any(|b| splits(a, b) && splits(b, a)), "{ring:?}");
    }
    let area: f64 = ring.windows(2).map(|side| turn(ring[0], side[0], side[1]) / 2.0).sum();
    assert!(area > 0.0, "{ring:?}");
    area
}

fn assert_tiles_the_map<S: Subdivide>(planet: &Planet<S>) {
    let features = geojson(planet);
    assert_eq!(features.len(), planet.leaf_count());
    let area: f64 = features.iter().flat_map(rings).map(|ring| checked_area(&ring)).sum();
    assert!((area - 360.0 * 180.0).abs() < 1e-5, "{area}");
}

#[test]
fn geojson_is_valid_and_tiles_the_map_at_the_antimeridian_and_the_poles() {
    for place in &PLACES[..5] {
        assert_tiles_the_map(&seen_from(*place, 0.0));
    }
}

#[test]
fn geojson_is_valid_when_a_pole_is_in_a_leaf_beside_finer_ones() {
    for (lat, lng) in
        [(70.0, 180.0), (83.0, 170.0), (-86.0, -175.0), (88.5, -120.0), (-89.4, 150.0)]
    {
        assert_tiles_the_map(&seen_from((lat, lng), 20_000.0));
    }
}

hex_core::schema! {
    struct Odd { lat: i8 as LatField, heat: f32 as HeatField, wet: bool as WetField }
    filled = |odd| odd.wet;
}

impl Subdivide for Odd {
    fn subdivide(_: Self, _: &Family, _: &mut [Self]) {}

    fn aggregate(children: &[Self], _: &Family) -> Self {
        children[0]
    }

    fn reconcile(_: Self, _: &Family, _: &mut [Self]) {}
}

#[test]
fn both_formats_carry_every_field() {
    let mut planet = planet::<Odd>(LodSettings::uniform(0));
    planet.fill(|leaf| Odd {
        lat: -3,
        heat: if leaf.cell.is_pentagon() { f32::NAN } else { 0.5 },
        wet: true,
    });
    let mut csv = Vec::new();
    planet.write_csv(&mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    let lines: Vec<_> = csv.lines().collect();
    assert_eq!(lines.len(), 123);
    assert_eq!(lines[0], "h3,resolution,lat,lng,ground_mm,biome,weight,state_lat,heat,wet");
    assert!(lines[1].starts_with("8001fffffffffff,0,79.242398"), "{}", lines[1]);
    assert!(lines[1].ends_with(",4747561509943,-3,0.5,true"));

    let features = geojson(&planet);
    let (hexagon, pentagon) = (&features[0]["properties"], &features[4]["properties"]);
    let found = json!([hexagon["h3"], hexagon["state_lat"], hexagon["heat"], pentagon["heat"]]);
    assert_eq!(found, json!(["8001fffffffffff", -3, 0.5, "NaN"]));
}

hex_core::schema! {
    struct Winds { wind: [i16; 2] as WindField, wet: bool as WindsWet }
    filled = |winds| winds.wet;
}

impl Subdivide for Winds {
    fn subdivide(parent: Self, _: &Family, children: &mut [Self]) {
        children.fill(parent);
    }

    fn aggregate(children: &[Self], _: &Family) -> Self {
        children[0]
    }

    fn reconcile(_: Self, _: &Family, _: &mut [Self]) {}
}

#[test]
fn an_array_comes_back_from_the_archive_and_has_a_column_for_each_element() {
    let csv = |planet: &Planet<Winds>| {
        let mut bytes = Vec::new();
        planet.write_csv(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    };
    let mut planet = planet::<Winds>(LodSettings::uniform(1));
    planet.fill(|leaf| Winds { wind: [-300, (u64::from(leaf.cell) >> 42 & 7) as i16], wet: true });
    let before = csv(&planet);
    assert!(before.contains(",weight,wind[0],wind[1],wet\n") && before.contains(",-300,6,true\n"));
    for resolution in [0, 1] {
        planet.set_lod(LodSettings::uniform(resolution)).unwrap();
        planet.settle(&[]).unwrap();
    }
    assert_eq!(csv(&planet), before);
}
