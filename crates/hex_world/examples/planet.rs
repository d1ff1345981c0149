//! Descends from orbit, pours a pond, returns to orbit, and finds the pond again.
//!
//! `cargo run --release --example planet`

use hex_world::Error;
use hex_world::prelude::*;
use hex_world::sim::{EcoCell, Ecosystem};

const LAT: f64 = 46.0;
const LNG: f64 = 40.0;
const ORBIT_M: f64 = 20_000_000.0;

fn main() -> Result<(), Error> {
    let mut planet = Planet::new(PlanetConfig::with_seed(7))?;
    for altitude_m in [ORBIT_M, 100_000.0, 500.0, 2.0] {
        fly_to(&mut planet, altitude_m)?;
    }

    let pond = planet.leaf_at(LAT, LNG)?;
    planet.set_state(pond.cell, EcoCell { water: 2000 * pond.weight, ..pond.state })?;
    report_water(&planet, "poured")?;

    fly_to(&mut planet, ORBIT_M)?;
    for _ in 0..20 {
        planet.step(&Ecosystem::default());
    }
    fly_to(&mut planet, 2.0)?;
    report_water(&planet, "after 20 steps in orbit")
}

/// Updates as a game would, once a frame, until the leaves have settled.
fn fly_to(planet: &mut Planet<EcoCell>, altitude_m: f64) -> Result<(), Error> {
    let (viewpoints, mut frames) = ([Viewpoint::new(LAT, LNG, altitude_m)?], 0);
    while !planet.update(&viewpoints)?.is_empty() {
        frames += 1;
    }
    let (leaves, below) = (planet.leaf_count(), planet.leaf_at(LAT, LNG)?.resolution());
    println!("{altitude_m:>8} m: {frames:>3} frames, {leaves:>6} leaves, resolution {below} below");
    Ok(())
}

fn report_water(planet: &Planet<EcoCell>, when: &str) -> Result<(), Error> {
    let pond = planet.leaf_at(LAT, LNG)?;
    let depth_mm = pond.state.water_depth_mm(pond.weight);
    let total: u128 = planet.leaves().map(|leaf| leaf.state.total_water()).sum();
    println!("{when}: the pond is {depth_mm} mm deep, and the planet's water is {total}");
    Ok(())
}
