//! Small planets, places that are hard, and the plain model of adjacency.

use std::collections::{BTreeMap, BTreeSet};

use hex_globe::h3o::{LatLng, Resolution};
use hex_globe::{CellIndex, LodSettings, Planet, PlanetConfig, Subdivide, Viewpoint};
use hex_sim::{EcoCell, Ecosystem};
use hex_terrain::{Ground, SpherePoint, SphereTerrain};
use proptest::test_runner::{Config, RngSeed};

pub(crate) const PENTAGON: (f64, f64) = (64.700_000_127_9, 10.536_199_075_5);

/// A pentagon, both poles, the antimeridian, an edge of the icosahedron, and open country.
pub(crate) const PLACES: [(f64, f64); 7] = [
    PENTAGON,
    (90.0, 0.0),
    (-90.0, 0.0),
    (0.0, 180.0),
    (-16.5, -180.0),
    (79.220_986_356_3, -107.429_202_243_0),
    (20.0, 30.0),
];

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// About 2,000 leaves from the ground.
pub(crate) fn coarse() -> LodSettings {
    LodSettings { refine_distance: 4.0, ..LodSettings::default() }
}

pub(crate) fn config() -> PlanetConfig {
    PlanetConfig::with_seed(7).lod(coarse())
}

pub(crate) fn planet<S: Subdivide>(lod: LodSettings) -> Planet<S> {
    Planet::new(config().lod(lod)).unwrap()
}

pub(crate) fn above((lat, lng): (f64, f64), altitude_m: f64) -> [Viewpoint; 1] {
    [Viewpoint::new(lat, lng, altitude_m).unwrap()]
}

pub(crate) fn seen_from(place: (f64, f64), altitude_m: f64) -> Planet<EcoCell> {
    let mut planet = planet(coarse());
    planet.settle(&above(place, altitude_m)).unwrap();
    planet
}

/// Gives every leaf water of its own, as the sea would otherwise have no detail to keep.
pub(crate) fn sprinkle(planet: &mut Planet<EcoCell>) {
    planet.fill(|leaf| {
        let depth_mm = u64::from(leaf.cell) % 1009;
        EcoCell { water: leaf.state.water + depth_mm * leaf.weight, ..leaf.state }
    });
}

/// Flies part of a fixed track over [`PLACES`], with a step after each update.
pub(crate) fn fly(planet: &mut Planet<EcoCell>, frames: std::ops::Range<usize>) {
    for frame in frames {
        let altitude_m = [1.0, 2_000.0, 900_000.0][frame / 10 % 3];
        planet.update(&above(PLACES[frame / 20 % 3], altitude_m)).unwrap();
        if frame % 9 == 0 {
            sprinkle(planet);
        }
        planet.step(&Ecosystem::default());
    }
}

pub(crate) fn total_water(planet: &Planet<EcoCell>) -> u128 {
    planet.leaves().map(|leaf| leaf.state.total_water()).sum()
}

pub(crate) fn cells<S: Subdivide>(planet: &Planet<S>) -> BTreeSet<CellIndex> {
    planet.leaves().map(|leaf| leaf.cell).collect()
}

pub(crate) fn ancestors(cell: CellIndex) -> impl Iterator<Item = CellIndex> {
    Resolution::range(Resolution::Zero, cell.resolution())
        .rev()
        .filter_map(move |at| cell.parent(at))
}

/// Two leaves touch if a neighbour of one, at its own resolution, lies in the other.
pub(crate) fn touching(leaves: &BTreeSet<CellIndex>) -> BTreeMap<CellIndex, BTreeSet<CellIndex>> {
    let mut touching = BTreeMap::<_, BTreeSet<_>>::new();
    for &cell in leaves {
        for beside in cell.grid_disk::<Vec<_>>(1).into_iter().filter(|&other| other != cell) {
            if let Some(other) = ancestors(beside).find(|other| leaves.contains(other)) {
                touching.entry(cell).or_default().insert(other);
                touching.entry(other).or_default().insert(cell);
            }
        }
    }
    touching
}

pub(crate) fn degrees(place: impl Into<LatLng>) -> (f64, f64) {
    let place = place.into();
    (place.lat(), place.lng())
}

pub(crate) fn distance_m(a: (f64, f64), b: (f64, f64)) -> f64 {
    LatLng::new(a.0, a.1).unwrap().distance_m(LatLng::new(b.0, b.1).unwrap())
}

/// Rises evenly from the south pole to a north pole of this height in millimetres.
pub(crate) struct Cone(pub(crate) i32);

impl SphereTerrain for Cone {
    fn ground(&self, point: SpherePoint, _: u8) -> Ground {
        Ground::from_height((point.lat() / 90.0 * f64::from(self.0)) as i32, point)
    }

    fn identity(&self) -> String {
        format!("cone {}", self.0)
    }
}

/// A number that looks random, and depends only on `seed`.
pub(crate) fn random(seed: u64) -> u64 {
    hex_sim::Context::on_planet(seed, 0, 0, 1).random(0)
}

/// A cell of any resolution up to `finest`, near one of [`PLACES`].
pub(crate) fn any_cell(seed: u64, finest: u8) -> CellIndex {
    let bits = random(seed);
    let resolution = Resolution::try_from((bits % (u64::from(finest) + 1)) as u8).unwrap();
    let (lat, lng) = PLACES[(bits >> 8) as usize % PLACES.len()];
    let near: Vec<_> = LatLng::new(lat, lng).unwrap().to_cell(resolution).grid_disk(3);
    near[(bits >> 16) as usize % near.len()]
}
