//! Heights from a heightmap, and from the state.

use hex_core::Cell;
use hex_globe::{Heightmap, Leaf, Planet};
use hex_terrain::{SpherePoint, SphereTerrain};

use crate::paths::boards;

fn rough_greys() -> Vec<u16> {
    (0..16 * 8_u32).map(|i| (i * i * 7919 % 256 * 257) as u16).collect()
}

fn height_mm(map: &Heightmap, lat: f64, lng: f64) -> i32 {
    let [(z, flat), (y, x)] = [lat, lng].map(|angle| libm::sincos(angle.to_radians()));
    map.ground(SpherePoint::from_unit([x * flat, y * flat, z]), 3).height_mm
}

#[test]
fn a_heightmap_has_its_pixels_at_their_centres_and_no_seam_or_pinch() {
    let map = Heightmap::new([16, 8], rough_greys(), [-1.0, 64.535]).unwrap();
    for (i, grey) in (0..).zip(rough_greys()) {
        let (lat, lng) = (78.75 - 22.5 * f64::from(i / 16), 22.5 * f64::from(i % 16) - 168.75);
        assert_eq!(height_mm(&map, lat, lng), i32::from(grey) - 1000);
    }
    for degrees in (-90..=90).map(f64::from) {
        let near = |a: i32, b: i32| assert!(a.abs_diff(b) <= 2, "{a} and {b} at {degrees}");
        near(height_mm(&map, degrees, 179.9999), height_mm(&map, degrees, -179.9999));
        for pole in [90.0, -90.0] {
            near(height_mm(&map, pole * 0.999_999, 2.0 * degrees), height_mm(&map, pole, 0.0));
        }
    }
}

#[test]
fn a_heightmaps_identity_follows_its_ground_and_a_bad_one_is_named() {
    let identity = |greys, heights| Heightmap::new([16, 8], greys, heights).unwrap().identity();
    assert_eq!(identity(rough_greys(), [0.0, 1.0]), identity(rough_greys(), [-0.0, 1.0]));
    assert_ne!(identity(rough_greys(), [0.0, 1.0]), identity(rough_greys(), [0.0, 2.0]));
    assert_ne!(identity(rough_greys(), [0.0, 1.0]), identity(vec![0; 128], [0.0, 1.0]));
    for (size, heights, cause) in [
        ([8, 16], [0.0, 1.0], "2:1"),
        ([0, 0], [0.0, 1.0], "2:1"),
        ([8, 4], [0.0, 1.0], "128 pixels"),
        ([16, 8], [1.0, 1.0], "no range"),
        ([16, 8], [f64::NAN, 1.0], "black"),
    ] {
        let error = Heightmap::new(size, rough_greys(), heights).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn every_way_to_store_the_same_greys_gives_the_same_terrain() {
    use png::{BitDepth, ColorType};
    let read = |color, depth, pixel: fn(u16) -> Vec<u8>| {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 16, 8);
        encoder.set_color(color);
        encoder.set_depth(depth);
        let samples: Vec<_> = rough_greys().into_iter().flat_map(pixel).collect();
        encoder.write_header().unwrap().write_image_data(&samples).unwrap();
        let map = Heightmap::read_png(std::io::Cursor::new(file), [0.0, 9.0]);
        map.map(|map| map.identity()).unwrap_or_else(|error| error.to_string())
    };
    let of = |greys| Heightmap::new([16, 8], greys, [0.0, 9.0]).unwrap().identity();
    let expected = of(rough_greys());
    assert_eq!(read(ColorType::Grayscale, BitDepth::Eight, |grey| vec![grey as u8]), expected);
    assert_eq!(read(ColorType::Rgb, BitDepth::Sixteen, |grey| vec![grey as u8; 6]), expected);
    assert_eq!(read(ColorType::GrayscaleAlpha, BitDepth::Eight, |g| vec![g as u8, 255]), expected);
    assert_eq!(read(ColorType::Grayscale, BitDepth::Sixteen, |_| vec![1, 2]), of(vec![258; 128]));
    assert!(read(ColorType::Rgb, BitDepth::Eight, |_| vec![200, 0, 0]).contains("not grey"));
    assert!(read(ColorType::Rgba, BitDepth::Eight, |_| vec![0; 4]).contains("transparent"));
}

/// Pits and mounds of up to a fifth of a leaf's width.
fn dug(planet: &Planet) -> impl Fn(Leaf<Cell>) -> i32 + Copy + use<> {
    let radius_mm = planet.radius_m() * 1000.0;
    move |leaf| {
        let edge_mm = leaf.cell.resolution().edge_length_rads() * radius_mm;
        ((f64::from(leaf.state.color) - 2.0) * 0.2 * edge_mm) as i32
    }
}

#[test]
fn rays_meet_the_meshes_at_the_heights_of_the_states() {
    for planet in boards().filter(|planet| planet.radius_m() > 1e6).take(3) {
        for patch in planet.patches().into_iter().step_by(7) {
            let mesh = planet.patch_mesh_with(patch, dug(&planet)).unwrap();
            for (leaf, part) in planet.patch_leaves(patch).zip(&mesh.leaves).step_by(5) {
                let up = leaf.centre.to_unit();
                let eye = up.map(|part| part * 2.0 * planet.radius_m());
                let hit = planet.cast_ray_with(eye, up.map(|part| -part), dug(&planet)).unwrap();
                let expected_m = planet.radius_m() - f64::from(dug(&planet)(leaf)) / 1000.0;
                assert_eq!(hit.leaf.cell, leaf.cell);
                assert!((hit.distance_m - expected_m).abs() < 0.05);
                let centre = mesh.positions[part.vertices.start as usize];
                let gap =
                    |i: usize| (mesh.origin[i] + f64::from(centre[i]) - hit.position[i]).abs();
                assert!((0..3).all(|i| gap(i) < 0.5));
            }
        }
    }
}

#[test]
fn digging_changes_exactly_the_patches_around_it() {
    let planet = boards().nth(4).unwrap();
    let patches = planet.patches();
    let flat: Vec<_> = patches.iter().map(|&id| planet.patch_mesh_with(id, |_| 0)).collect();
    for pit in crate::paths::some_leaves(&planet, 12) {
        let height_mm = |leaf: Leaf<Cell>| -900_000 * i32::from(leaf.cell == pit);
        let changed = patches.iter().zip(&flat);
        let changed = changed.filter(|&(&id, flat)| planet.patch_mesh_with(id, height_mm) != *flat);
        assert_eq!(changed.map(|(&id, _)| id).collect::<Vec<_>>(), planet.patches_around([pit]));
    }
}
