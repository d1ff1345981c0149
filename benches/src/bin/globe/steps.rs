//! Rules on 288,122 leaves.

use hex_benches::{Bench, Rng, Run, timed, with_threads};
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
    with_threads(1, || {
        embers(bench, "steady/uniform, 100 edits", LodSettings::uniform(4));
        embers(bench, "steady/mixed, 100 edits", capped);
        sunshine(bench);
    });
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

/// A leaf takes half of the greatest heat in it or beside it, rounded down.
#[derive(Clone, PartialEq)]
struct Embers;

impl Simulation for Embers {
    type State = Heat;

    #[inline]
    fn next(&self, cell: Heat, neighbours: &[Neighbour<Heat>], _: &Context) -> Heat {
        Heat {
            amount: neighbours.iter().fold(cell.amount, |most, other| most.max(other.state.amount))
                / 2,
        }
    }

    fn steady(&self) -> Option<Steady> {
        Some(Steady::of(self))
    }
}

/// A cold planet on which 100 sparks, anywhere, go out in each step. The edits are timed too.
fn embers(bench: &Bench, name: &str, lod: LodSettings) {
    if !bench.wants(name) {
        return;
    }
    let mut planet = settled(lod, &above(0.0, 2.0));
    let (links, cells) =
        (Links::of(&planet), planet.leaves().map(|leaf| leaf.cell).collect::<Vec<_>>());
    let mut rng = Rng(1);
    let mut spark = || {
        let at = rng.below(cells.len() as u32) as usize;
        (at, cells[at])
    };
    let turns: Vec<[_; 100]> = (0..STEPS).map(|_| std::array::from_fn(|_| spark())).collect();
    planet.step(&Embers);
    let ours = || {
        let turn = |sparks: &[(usize, CellIndex); 100]| {
            sparks
                .iter()
                .for_each(|&(_, cell)| planet.set_state(cell, Heat { amount: 1 }).expect("a leaf"));
            planet.step(&Embers).changed
        };
        let run = timed(|| turns.iter().map(turn).collect::<Vec<_>>());
        Run { answer: (run.answer, amounts(&planet)), time: run.time / STEPS }
    };
    let flat = || {
        let (mut now, mut next) = (vec![1; cells.len()], vec![1; cells.len()]);
        now.fill(0);
        let turn = |sparks: &[(usize, CellIndex); 100]| {
            sparks.iter().for_each(|&(at, _)| now[at] = 1);
            links.smoulder(&now, &mut next);
            std::mem::swap(&mut now, &mut next);
            // Each spark goes out, so counting them spares the baseline a comparison for each leaf.
            sparks.iter().filter(|&&(at, _)| std::mem::take(&mut next[at]) != now[at]).count()
                as u64
        };
        let run = timed(|| turns.iter().map(turn).collect::<Vec<_>>());
        Run { answer: (run.answer, now), time: run.time / STEPS }
    };
    bench.compare(name, 30.0, (1, "step"), ours, flat);
}

schema! {
    struct Placed { amount: u64 as PlacedAmount, lat: f64 as PlacedLat, area_m2: f64 as PlacedArea, height_mm: i32 as PlacedHeight }
    filled = |placed| placed.amount > 0;
}

/// Diffusion, with sunshine on the land by its latitude and area.
struct Sunshine;

/// The same rule, for a state that holds its own place.
struct SunshineByFields;

#[inline]
fn sunlit(
    amounts: (u64, impl ExactSizeIterator<Item = u64>),
    lat: f64,
    area_m2: f64,
    height_mm: i32,
) -> u64 {
    let ((own, others), sun) = (amounts, ((90.0 - lat.abs()) * area_m2 * 1e-9) as i32);
    own - others.len() as u64 * (own / 16)
        + others.map(|other| other / 16).sum::<u64>()
        + (sun & !(height_mm >> 31)) as u64
}

impl Simulation for Sunshine {
    type State = Heat;

    #[inline]
    fn next(&self, cell: Heat, neighbours: &[Neighbour<Heat>], context: &Context) -> Heat {
        let Some(place) = context.place else { return cell };
        let amounts = (cell.amount, neighbours.iter().map(|other| other.state.amount));
        Heat { amount: sunlit(amounts, place.lat, place.area_m2, place.ground.height_mm) }
    }
}

impl Simulation for SunshineByFields {
    type State = Placed;

    #[inline]
    fn next(&self, cell: Placed, neighbours: &[Neighbour<Placed>], _: &Context) -> Placed {
        let amounts = (cell.amount, neighbours.iter().map(|other| other.state.amount));
        Placed { amount: sunlit(amounts, cell.lat, cell.area_m2, cell.height_mm), ..cell }
    }
}

/// Copies a leaf's place into its fields.
struct Survey;

impl Simulation for Survey {
    type State = Placed;

    fn next(&self, cell: Placed, _: &[Neighbour<Placed>], context: &Context) -> Placed {
        let place = context.place.expect("it is on the planet");
        Placed { lat: place.lat, area_m2: place.area_m2, height_mm: place.ground.height_mm, ..cell }
    }
}

/// A rule that reads its place, against the same rule with the place in fields of its state.
fn sunshine(bench: &Bench) {
    const NAME: &str = "place/against fields";
    if !bench.wants(NAME) {
        return;
    }
    let mut planet = settled(LodSettings::uniform(4), &[]);
    let mut placed =
        Planet::fixed(PlanetConfig::with_seed(7).resolution(4)).expect("the settings are valid");
    placed.step(&Survey);
    warm(&mut planet);
    let start = amounts(&planet);
    let with_fields = || {
        let mut start = start.iter();
        placed.fill(|leaf| Placed {
            amount: *start.next().expect("the leaves are alike"),
            ..leaf.state
        });
        let steps = timed(|| (0..STEPS).for_each(|_| _ = placed.step(&SunshineByFields)));
        Run {
            answer: placed.leaves().map(|leaf| leaf.state.amount).collect(),
            time: steps.time / STEPS,
        }
    };
    bench.compare(
        NAME,
        1.0,
        (CELLS as u64, "leaf"),
        || stepped(&mut planet, &Sunshine),
        with_fields,
    );
}
