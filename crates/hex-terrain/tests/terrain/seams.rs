//! Terrain on maps that wrap.

use hex_core::{Axial, Direction, InChunk, OffsetLayout, Rectangle, Shape};
use hex_store::{AlwaysResidentWorld, Generator};
use hex_terrain::{Terrain, TerrainSettings};

fn maps() -> impl Iterator<Item = Rectangle> {
    let plain = OffsetLayout::ALL.map(|layout| Rectangle::with_layout(96, 64, layout).unwrap());
    plain.into_iter().flat_map(|map| [map.wrapping().unwrap(), map.torus().unwrap()])
}

fn terrain(seed: u64) -> Terrain {
    Terrain::with_settings(seed, TerrainSettings { scale: 32, ..Default::default() }).unwrap()
}

/// The mean slope of the steps that cross a seam, over that of the steps that do not.
fn steepness_of_seams(map: Rectangle, terrains: impl Iterator<Item = Terrain>) -> f64 {
    let mut sums = [[0.0; 2]; 2];
    for terrain in terrains {
        for (from, way) in map.positions().zip(Direction::ALL.into_iter().cycle()) {
            let is_edge = from.neighbours().any(|beside| !map.contains(beside));
            for way in Direction::ALL.into_iter().filter(|&other| is_edge || other == way) {
                let Some(to) = map.neighbour(from, way) else { continue };
                let [a, b] = [from, to].map(|at| terrain.ground(at).height_mm);
                let [slope, count] = &mut sums[usize::from(from.distance(to) > 1)];
                (*slope, *count) = (*slope + f64::from(a.abs_diff(b)), *count + 1.0);
            }
        }
    }
    let [within, across] = sums.map(|[slope, count]| slope / count);
    across / within
}

#[test]
fn the_ground_is_no_steeper_across_a_seam_than_elsewhere() {
    for map in maps() {
        let joined = steepness_of_seams(map, (0..4).map(|seed| terrain(seed).wrapping(map)));
        assert!((0.7..1.4).contains(&joined), "{map:?}: {joined}");
    }
    assert!(steepness_of_seams(maps().next().unwrap(), (0..4).map(terrain)) > 2.5);
}

#[test]
fn chunks_cells_and_the_identity_agree_on_either_side_of_a_seam() {
    for map in maps() {
        let terrain = Terrain::from_identity(&terrain(7).wrapping(map).identity()).unwrap();
        for corner in [(0, 0), (-1, -1), (70, 40), (i32::MIN, i32::MAX)] {
            let key = Axial::from(corner).chunk_key();
            for (slot, ground) in terrain.chunk(key).into_iter().enumerate() {
                let position = key.position(slot);
                assert_eq!(ground, terrain.ground(position));
                assert!(map.wrap(position).is_none_or(|cell| terrain.ground(cell) == ground));
            }
        }
    }
}

#[test]
fn only_the_band_before_a_seam_changes() {
    let (map, plain) = (Rectangle::new(96, 64).unwrap(), terrain(7));
    assert_eq!(terrain(7).wrapping(map).identity(), plain.identity());
    let joined = terrain(7).wrapping(map.torus().unwrap());
    let corner = Rectangle::new(64, 32).unwrap();
    assert!(corner.positions().all(|at| joined.ground(at) == plain.ground(at)));
}

#[test]
fn a_torus_keeps_its_cells_in_every_release() {
    let map = Rectangle::new(96, 64).unwrap().torus().unwrap();
    let mut world = AlwaysResidentWorld::<Rectangle>::with_shape(map);
    world.fill_from(map.bounds().unwrap(), &terrain(7).wrapping(map)).unwrap();
    assert_eq!(world.content_hash().unwrap(), 16_378_356_728_575_720_947);
}
