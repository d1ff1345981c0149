//! Users' own rules beside flat arrays and a hash map.
//!
//! A row whose kernel stops vectorising falls to a small part of its target, and so fails.

mod colony;
mod cyclic;
mod flat;
mod gray_scott;
mod wildfire;

use hex_benches::{Bench, Run, timed, with_threads};
use hex_world::prelude::*;

fn main() {
    let bench = Bench::from_args("rules");
    for side in [256, 1024, 4096] {
        cyclic::rows(&bench, side);
        wildfire::rows(&bench, side);
    }
    gray_scott::rows::<256>(&bench);
    gray_scott::rows::<1024>(&bench);
    gray_scott::rows::<4096>(&bench);
    colony::rows(&bench);
}

/// The target against an array for each field.
fn flat_target(side: usize) -> f64 {
    if side < 4096 { 0.85 } else { 1.0 }
}

/// The steps of a round, and the cells that they come to.
fn round(side: usize) -> (usize, (u64, &'static str)) {
    let steps = ((1 << 24) / (side * side)).max(2);
    (steps, ((side * side * steps) as u64, "cell"))
}

/// Times some steps of a world, and answers with a [sample](flat::sample) of it.
fn stepped<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &impl Simulation<State = S>,
    (side, threads, steps): (usize, usize, usize),
    bits: fn(S) -> u64,
) -> Run<u64> {
    with_threads(threads, || {
        timed(|| (0..steps).for_each(|_| _ = step_simulation(world, rule).expect("the rule is allowed")))
            .answering(|()| flat::sample(side, |at| bits(world.try_get_cell(at).expect("it is resident"))))
    })
}
