//! Users' own rules beside flat arrays and a hash map.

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
    cyclic::budgets(&bench, 1024);
    colony::rows(&bench);
    cyclic::lanes(&bench);
    wildfire::lanes(&bench);
    gray_scott::lanes(&bench);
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
        timed(|| {
            (0..steps).for_each(|_| _ = step_simulation(world, rule).expect("the rule is allowed"))
        })
        .answering(|()| {
            flat::sample(side, |at| bits(world.fetch_cell(at).expect("the store works")))
        })
    })
}

/// A rule that the compiler cannot run in vector lanes.
struct Scalar<'a, Rule>(&'a Rule);

impl<Rule: Simulation> Simulation for Scalar<'_, Rule> {
    type State = Rule::State;

    #[inline(always)]
    fn next(
        &self,
        cell: Rule::State,
        neighbours: &[Neighbour<Rule::State>],
        context: &Context,
    ) -> Rule::State {
        std::hint::black_box(());
        self.0.next(cell, neighbours, context)
    }
}

/// Times a rule against itself one cell at a time, on a world of 256 a side.
///
/// # Panics
///
/// If it is not `least` times as fast, so that a compiler cannot stop vectorising it unseen.
fn require_lanes<R: Residency, S: Schema>(
    bench: &Bench,
    (name, least): (&str, f64),
    rule: &impl Simulation<State = S>,
    world: impl Fn() -> HexWorld<R, S>,
) {
    let name = format!("{name} stays in vector lanes");
    if !bench.wants(&name) {
        return;
    }
    let (size, mut best) = ((256, 1, 16), [std::time::Duration::MAX; 2]);
    for _ in 0..9 {
        best[0] = best[0].min(stepped(&mut world(), rule, size, |_| 0).time);
        best[1] = best[1].min(stepped(&mut world(), &Scalar(rule), size, |_| 0).time);
    }
    let ratio = best[1].div_duration_f64(best[0]);
    bench.report(&name, ratio, least, "against one cell at a time");
    assert!(ratio >= least, "{name}: the kernel is no longer vectorised");
}
