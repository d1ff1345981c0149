//! Tests of the grid maths, the shapes and the schemas.

mod borders;
mod maths;
mod schemas;
#[cfg(feature = "serde")]
mod serialising;
mod shapes;

use proptest::test_runner::{Config, RngSeed};

fn config() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
