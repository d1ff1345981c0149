//! Outlines, meshes and picking.

use std::collections::BTreeMap;

use hex_globe::h3o::{LatLng, Resolution};
use hex_globe::{CellIndex, LodSettings, PatchId, PatchMesh, Planet};
use hex_sim::EcoCell;

use crate::support::*;

type Point = [f64; 3];

fn minus(a: Point, b: Point) -> Point {
    [0, 1, 2].map(|i| a[i] - b[i])
}

fn dot(a: Point, b: Point) -> f64 {
    (0..3).map(|i| a[i] * b[i]).sum()
}

fn length(a: Point) -> f64 {
    dot(a, a).sqrt()
}

fn cross(a: Point, b: Point) -> Point {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i])
}

fn meshes(planet: &Planet<EcoCell>) -> BTreeMap<PatchId, PatchMesh> {
    planet.patches().into_iter().map(|patch| (patch, planet.patch_mesh(patch).unwrap())).collect()
}

/// The centre and then the outline of each leaf, as its mesh has them.
fn fans(planet: &Planet<EcoCell>) -> BTreeMap<CellIndex, Vec<Point>> {
    let mut fans = BTreeMap::new();
    for (patch, mesh) in meshes(planet) {
        assert!(
            planet.patch_leaves(patch).map(|at| at.cell).eq(mesh.leaves.iter().map(|at| at.cell))
        );
        assert_eq!(mesh.outline_indices().len(), 2 * (mesh.positions.len() - mesh.leaves.len()));
        let point = |vertex: u32| {
            [0, 1, 2].map(|i| mesh.origin[i] + f64::from(mesh.positions[vertex as usize][i]))
        };
        for triangle in mesh.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(point);
            assert!(dot(cross(minus(b, a), minus(c, a)), a) > 0.0, "a triangle faces inwards");
            assert!(dot(mesh.normals[triangle[0] as usize].map(f64::from), a) > 0.0);
        }
        for leaf in &mesh.leaves {
            assert_eq!(PatchId::of(leaf.cell), patch);
            assert!(fans.insert(leaf.cell, leaf.vertices.clone().map(point).collect()).is_none());
        }
    }
    fans
}

fn sides(fan: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    fan[1..].iter().copied().zip(fan[1..].iter().copied().cycle().skip(1))
}

#[test]
fn known_answers_of_h3_hold() {
    let lod = LodSettings { max_resolution: 5, ..coarse() };
    let mut fine = planet::<EcoCell>(lod);
    fine.settle(&above((0.0, 180.0), 0.0)).unwrap();
    for lng in [180.0, -180.0] {
        assert_eq!(fine.leaf_at(0.0, lng).unwrap().cell.to_string(), "857eb573fffffff");
    }
    let pentagon = "81083ffffffffff".parse().unwrap();
    let uniform = planet::<EcoCell>(LodSettings::uniform(1));
    assert_eq!(uniform.neighbours(pentagon).unwrap().count(), 5);
    assert_eq!(hex_globe::Transition::Refining(pentagon).children().count(), 6);
    assert_eq!(uniform.outline(pentagon).unwrap().len(), 10);
}

#[test]
fn a_uniform_planet_is_drawn_and_picked_as_h3_has_it() {
    for resolution in Resolution::range(Resolution::Zero, Resolution::Two) {
        let planet = planet::<EcoCell>(LodSettings::uniform(resolution.into()));
        for leaf in planet.leaves() {
            let (outline, boundary) = (planet.outline(leaf.cell).unwrap(), leaf.cell.boundary());
            let is_drawn =
                |&at: &LatLng| outline.iter().any(|&ours| distance_m(ours, degrees(at)) < 1e-4);
            assert!(
                outline.len() == boundary.len() && boundary.iter().all(is_drawn),
                "{}",
                leaf.cell
            );
        }
        for i in 0..3000 {
            let (lat, lng) = (f64::from(i) * 0.06 - 90.0, f64::from(i) * 137.5 % 360.0 - 180.0);
            let expected = LatLng::new(lat, lng).unwrap().to_cell(resolution);
            assert_eq!(planet.leaf_at(lat, lng).unwrap().cell, expected);
        }
    }
}

#[test]
fn meshes_have_no_hole_at_any_border() {
    for place in PLACES {
        let planet = seen_from(place, 0.0);
        let fans = fans(&planet);
        assert!(fans.keys().eq(&cells(&planet)));
        for (&cell, fan) in &fans {
            let others: Vec<_> =
                planet.neighbours(cell).unwrap().map(|at| &fans[&at.cell]).collect();
            // Patches overlap by a two-thousandth of the coarser cell.
            let slack = cell.resolution().edge_length_m() / 400.0;
            for (from, to) in sides(fan) {
                let mirrors = |(a, b)| length(minus(a, to)).max(length(minus(b, from))) < slack;
                assert!(
                    others.iter().any(|other| sides(other).any(mirrors)),
                    "a gap beside {cell}"
                );
            }
        }
    }
}

#[test]
fn only_reported_patches_change() {
    let mut planet = seen_from(PENTAGON, 100.0);
    planet.set_lod(LodSettings { max_transitions: 3, ..coarse() }).unwrap();
    let mut drawn = meshes(&planet);
    for frame in 0..24 {
        let viewpoints = above((PENTAGON.0 + 0.01 * f64::from(frame), PENTAGON.1), 100.0);
        let transitions = match frame % 8 {
            7 => planet.settle(&viewpoints).unwrap(),
            _ => planet.update(&viewpoints).unwrap().to_vec(),
        };
        let changed = planet.patches_changed_by(&transitions);
        assert!(changed.len() <= 6 * transitions.len());
        for patch in changed {
            drawn.remove(&patch);
            drawn.extend(planet.patch_mesh(patch).map(|mesh| (patch, mesh)));
        }
        assert!(drawn == meshes(&planet), "frame {frame}");
    }
}

#[test]
fn picking_finds_the_leaf_that_is_drawn() {
    for place in [PENTAGON, PLACES[1], PLACES[5], PLACES[6]] {
        let planet = seen_from(place, 0.0);
        for (i, (&cell, fan)) in fans(&planet).iter().enumerate() {
            // Just inside a corner, where H3's own hierarchy most often names another leaf.
            let corner = fan[1 + i % (fan.len() - 1)];
            let point @ [x, y, z] = [0, 1, 2].map(|i| 0.05 * fan[0][i] + 0.95 * corner[i]);
            let (lat, lng) = (libm::atan2(z, libm::hypot(x, y)), libm::atan2(y, x));
            assert_eq!(planet.leaf_at(lat.to_degrees(), lng.to_degrees()).unwrap().cell, cell);
            let hit =
                planet.cast_ray(point.map(|part| 2.0 * part), point.map(|part| -part)).unwrap();
            assert_eq!(hit.leaf.cell, cell);
            assert!(length(minus(hit.position, point)) < cell.resolution().edge_length_m() / 100.0);
        }
    }
}

#[test]
fn a_slanting_ray_meets_the_nearest_triangle() {
    for (place, altitude_m) in [(PENTAGON, 2.0), (PLACES[6], 2.0), (PLACES[3], 3e5)] {
        let planet = seen_from(place, altitude_m);
        let (fans, eye) = (fans(&planet), planet.position_of(above(place, altitude_m)[0]));
        for target in fans.values().step_by(23) {
            let ray =
                minus([0, 1, 2].map(|i| (target[0][i] + target[1][i] + target[2][i]) / 3.0), eye);
            let part_to = |centre, (a, b)| {
                let [p, q, r] = [centre, a, b].map(|corner| minus(corner, eye));
                let is_inside =
                    [(p, q), (q, r), (r, p)].iter().all(|&(u, v)| dot(cross(u, v), ray) <= 0.0);
                let normal = cross(minus(q, p), minus(r, p));
                Some(dot(normal, p) / dot(normal, ray)).filter(|&part| is_inside && part > 0.0)
            };
            let parts =
                fans.values().flat_map(|fan| sides(fan).filter_map(|side| part_to(fan[0], side)));
            let nearest_m = parts.fold(f64::INFINITY, f64::min) * length(ray);
            let hit = planet.cast_ray(eye, ray).unwrap();
            assert!(
                (hit.distance_m / nearest_m - 1.0).abs() < 0.01,
                "{} for {nearest_m}",
                hit.distance_m
            );
        }
        assert!(planet.cast_ray(eye, eye).is_none());
    }
}

#[test]
fn there_is_relief_at_ground_level() {
    let land =
        planet::<EcoCell>(LodSettings::uniform(1)).leaves().max_by_key(|at| at.ground.height_mm);
    let planet = seen_from(degrees(land.unwrap().cell), 0.0);
    let heights =
        || planet.leaves().filter(|at| at.resolution() == 15).map(|at| at.ground.height_mm);
    assert!(heights().max().unwrap() - heights().min().unwrap() > 200);
    assert!(
        planet.leaves().all(|at| at.ground == planet.terrain().ground(at.centre, at.resolution()))
    );
}
