//! Terrain beside `noise::Fbm` sampled at each cell.
//!
//! `Fbm` draws other gradients, so it makes another map of the same octaves, and its rows compare
//! only how many cells were made. The row `per-cell` checks every cell against the noise crate's
//! own Perlin function on our gradients, with no tolerance.

use hex_benches::{Bench, Rng, Run, timed, with_threads};
use hex_world::Rectangle;
use hex_world::prelude::*;
use hex_world::terrain::{PlanetTerrain, SpherePoint};
use noise::{Fbm, MultiFractal, NoiseFn, Perlin};

const SEED: u32 = 7;

fn main() {
    let bench = Bench::from_args("terrain");
    let default = TerrainSettings::default();
    let vast = TerrainSettings { scale: 1 << 15, octaves: 14, ..default };
    against_fbm(&bench, "fbm/512", 512, default);
    against_fbm(&bench, "fbm/64", 64, default);
    against_fbm(&bench, "fbm/3-octaves", 512, TerrainSettings { octaves: 3, ..default });
    against_fbm(&bench, "fbm/14-octaves", 512, vast);
    let torus = Rectangle::new(512, 512).and_then(Rectangle::torus).expect("the sides are even");
    against_per_cell(&bench, "per-cell", &Terrain::new(SEED.into()));
    against_per_cell(&bench, "per-cell/torus", &Terrain::new(SEED.into()).wrapping(torus));
    two_threads(&bench);
    planet(&bench);
}

fn square(side: i32) -> Region {
    Region::new((0, 0), (side - 1, side - 1))
}

fn fill(terrain: &Terrain, region: Region, threads: usize) -> Run<AlwaysResidentWorld> {
    with_threads(threads, || {
        timed(|| {
            let mut world = world_empty();
            world.fill_from(region, terrain).expect("terrain never fails");
            world
        })
    })
}

fn fbm(octaves: u32, frequency: f64) -> Fbm<Perlin> {
    Fbm::new(SEED).set_octaves(octaves as usize).set_frequency(frequency).set_lacunarity(2.0)
}

/// The baseline fills a flat array and picks colours by height alone, which is less work than ours.
fn against_fbm(bench: &Bench, name: &str, side: i32, settings: TerrainSettings) {
    let terrain = Terrain::with_settings(SEED.into(), settings).expect("the settings are valid");
    let (region, noise) = (square(side), fbm(settings.octaves, 1.0 / f64::from(settings.scale)));
    let cell = |q: i32, r: i32| {
        let value = noise.get([f64::from(q) + f64::from(r) / 2.0, f64::from(r) * 0.75_f64.sqrt()]);
        let height = (128.0 + 127.0 * value) as u8;
        Cell { color: 1 + height / 32, height, age: 0 }
    };
    let baseline = || {
        let mut cells = Vec::with_capacity(region.cell_count() as usize);
        (0..side).for_each(|q| cells.extend((0..side).map(|r| cell(q, r))));
        cells
    };
    bench.compare(
        name,
        3.0,
        (region.cell_count(), "cell"),
        || fill(&terrain, region, 1).answering(|world| world.cell_count()),
        || timed(baseline).answering(|cells| cells.len() as u64),
    );
}

fn against_per_cell(bench: &Bench, name: &str, terrain: &Terrain) {
    let region = square(512);
    let per_cell = || {
        let mut world = world_empty();
        world.fill_region(region, |position| terrain.ground(position).to_cell());
        world
    };
    bench.compare(
        name,
        0.0,
        (region.cell_count(), "cell"),
        || fill(terrain, region, 1).answering(|world| world.content_hash()),
        || timed(per_cell).answering(|world| world.content_hash()),
    );
}

fn two_threads(bench: &Bench) {
    let (terrain, region) = (Terrain::new(SEED.into()), square(2048));
    let on = |threads| fill(&terrain, region, threads).answering(|world| world.content_hash());
    bench.compare("two-threads", 1.5, (region.cell_count(), "cell"), || on(2), || on(1));
}

/// Points a few metres apart, as a descent to resolution 15 asks for, which takes 23 octaves.
fn planet(bench: &Bench) {
    let (terrain, noise, mut rng) = (PlanetTerrain::new(SEED.into()), fbm(23, 1.6), Rng(1));
    let points: Vec<[f64; 3]> = (0..50_000)
        .map(|_| [0.6, 0.0, 0.8].map(|part| part + f64::from(rng.below(4000)) / 1e9))
        .collect();
    let height = |&point: &[f64; 3]| terrain.ground(SpherePoint::from_unit(point), 15).height_mm;
    let fbm_height = |&point: &[f64; 3]| (noise.get(point) * 1e7) as i32;
    bench.compare(
        "planet/fbm",
        0.0,
        (points.len() as u64, "point"),
        || timed(|| points.iter().map(height).collect::<Vec<_>>()).answering(|all| all.len()),
        || timed(|| points.iter().map(fbm_height).collect::<Vec<_>>()).answering(|all| all.len()),
    );
}
