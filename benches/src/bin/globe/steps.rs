//! Rules on 288,122 leaves.

use hex_benches::{Bench, Run, timed, with_threads};
use hex_world::prelude::*;

use crate::flat::Links;
use crate::{CELLS, Heat, above, settled, warm};

const STEPS: u32 = 32;

/// A cell gives each neighbour a sixteenth of what it holds.
struct Diffusion;

impl Simulation for Diffusion {
    type State = Heat;

    #[inline]
    fn next(&self, cell: Heat, neighbours: &[Neighbour<Heat>], _: &Context) -> Heat {
        let taken: u64 = neighbours.iter().map(|other| other.state.amount / 16).sum();
        Heat { amount: cell.amount - neighbours.len() as u64 * (cell.amount / 16) + taken }
    }
}

pub(super) fn run(bench: &Bench) {
    let capped = LodSettings { refine_distance: 64.0, max_leaves: CELLS, ..LodSettings::default() };
    diffusion(bench, "diffusion/uniform", LodSettings::uniform(4), 0);
    diffusion(bench, "diffusion/mixed", capped, 0);
    diffusion(bench, "diffusion/after-a-flight", capped, 12);
}

fn amounts(planet: &Planet<Heat>) -> Vec<u64> {
    planet.leaves().map(|leaf| leaf.state.amount).collect()
}

/// The mean time of a step, from the same start every time.
fn stepped(planet: &mut Planet<Heat>, rule: &impl Simulation<State = Heat>) -> Run<Vec<u64>> {
    warm(planet);
    let steps = timed(|| (0..STEPS).for_each(|_| _ = planet.step(rule)));
    Run { answer: amounts(planet), time: steps.time / STEPS }
}

/// Each leg of a flight is three times as long as the last, and scatters more leaves in memory.
fn diffusion(bench: &Bench, name: &str, lod: LodSettings, legs: u32) {
    let threaded = format!("{name}: two threads against one");
    if !bench.wants(name) && !bench.wants(&threaded) {
        return;
    }
    let mut planet = settled(lod, &above(0.0, 2.0));
    for leg in 0..legs {
        planet.settle(&above(f64::from(3_u32.pow(leg)) * 1e-4, 2.0)).expect("the disk works");
    }
    warm(&mut planet);
    let (links, start) = (Links::of(&planet), amounts(&planet));
    let (count, planet) = ((start.len() as u64, "leaf"), std::sync::Mutex::new(planet));
    let ours = |threads| {
        with_threads(threads, || stepped(&mut planet.lock().expect("no panic"), &Diffusion))
    };
    let flat = || {
        let (mut now, mut next) = (start.clone(), start.clone());
        let steps = timed(|| {
            for _ in 0..STEPS {
                links.diffuse(&now, &mut next);
                std::mem::swap(&mut now, &mut next);
            }
        });
        Run { answer: now, time: steps.time / STEPS }
    };
    bench.compare(name, 1.3, count, || ours(1), flat);
    if legs == 0 {
        bench.compare(&threaded, 1.7, count, || ours(2), || ours(1));
    }
}
