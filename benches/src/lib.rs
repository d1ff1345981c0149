//! Benchmarks of `hex_world` beside its baselines.
//!
//! Each program in `src/bin` holds the targets of one area, and `cargo xtask bench` runs them.

mod churn;
mod flat_decay;
mod harness;
mod inputs;

pub use churn::Churn;
pub use flat_decay::{DecayLoad, FlatDecay, checksum};
pub use harness::{Bench, Run, peak_resident_bytes, resident_bytes, timed};
pub use inputs::{Rng, soup_cell, with_threads};
