//! Benchmarks of `hex_world` beside its baselines.
//!
//! Each program in `src/bin` holds the targets of one area, and `cargo xtask bench` runs them.

mod harness;
mod inputs;

pub use harness::{Bench, Run, timed};
pub use inputs::{Rng, soup_cell, with_threads};
