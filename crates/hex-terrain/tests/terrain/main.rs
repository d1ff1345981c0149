//! Terrain as its users see it.

mod landscape;
mod pinned;
mod plane;
mod planet;
mod seams;

use hex_terrain::SpherePoint;
use proptest::test_runner::{Config, RngSeed};

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The point of the sphere in the direction of any vector.
fn towards([x, y, z]: [f64; 3]) -> SpherePoint {
    let length = (x * x + y * y + z * z).sqrt();
    SpherePoint::from_unit([x / length, y / length, z / length])
}

/// About 7,000 points spread evenly over the sphere.
fn sphere() -> impl Iterator<Item = SpherePoint> {
    (0..24 * 24 * 24)
        .map(|i| [i / 576, i / 24 % 24, i % 24].map(|part| f64::from(part) - 11.5))
        .filter(|[x, y, z]| x * x + y * y + z * z <= 144.0)
        .map(towards)
}
