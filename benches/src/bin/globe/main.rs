//! The planet beside plain programs on h3o, on one thread.

mod plain;

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::Duration;

use hex_benches::{Bench, Run, timed, with_threads};
use hex_world::prelude::*;

const PLACE: (f64, f64) = (20.0, 30.0);

/// The cells of resolution 4.
const CELLS: usize = 288_122;

schema! {
    struct Heat { amount: u64 as AmountField }
    filled = |heat| heat.amount > 0;
}

impl Subdivide for Heat {
    fn subdivide(parent: Self, family: &Family, children: &mut [Self]) {
        Self::reconcile(parent, family, children);
    }

    fn aggregate(children: &[Self], _: &Family) -> Self {
        Self { amount: children.iter().map(|child| child.amount).sum() }
    }

    fn reconcile(parent: Self, family: &Family, children: &mut [Self]) {
        family.share(parent.amount, children, |child| &mut child.amount);
    }
}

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

fn main() {
    let bench = Bench::from_args("globe");
    let capped = LodSettings { refine_distance: 64.0, max_leaves: CELLS, ..LodSettings::default() };
    with_threads(1, || {
        diffusion(&bench, "diffusion/uniform", LodSettings::uniform(4), 0);
        diffusion(&bench, "diffusion/mixed", capped, 0);
        diffusion(&bench, "diffusion/mixed-after-a-flight", capped, 12);
        updates(&bench);
        descent(&bench);
    });
}

fn above(degrees_north: f64, altitude_m: f64) -> [Viewpoint; 1] {
    [Viewpoint::new(PLACE.0 + degrees_north, PLACE.1, altitude_m).expect("the place is on the map")]
}

fn settled(lod: LodSettings, viewpoints: &[Viewpoint]) -> Planet<Heat> {
    let mut planet =
        Planet::new(PlanetConfig::with_seed(7).lod(lod)).expect("the settings are valid");
    planet.settle(viewpoints).expect("the disk works");
    planet
}

fn warm(planet: &mut Planet<Heat>) {
    planet.fill(|leaf| Heat { amount: u64::from(leaf.ground.height_mm.unsigned_abs()) << 8 });
}

fn amounts(planet: &Planet<Heat>) -> BTreeMap<CellIndex, u64> {
    planet.leaves().map(|leaf| (leaf.cell, leaf.state.amount)).collect()
}

/// Each leg of a flight is three times as long as the last, and scatters more leaves in memory.
fn diffusion(bench: &Bench, name: &str, lod: LodSettings, legs: u32) {
    const STEPS: u32 = 8;
    if !bench.wants(name) {
        return;
    }
    let mut planet = settled(lod, &above(0.0, 2.0));
    for leg in 0..legs {
        planet.settle(&above(f64::from(3_u32.pow(leg)) * 1e-4, 2.0)).expect("the disk works");
    }
    warm(&mut planet);
    let (start, count) = (amounts(&planet), planet.leaf_count() as u64);
    let ours = || {
        let steps = timed(|| (0..STEPS).for_each(|_| planet.step(&Diffusion)));
        warm(&mut planet);
        planet.step(&Diffusion);
        Run { answer: amounts(&planet), time: steps.time / STEPS }
    };
    bench.compare(name, 80.0, (count, "cell"), ours, || timed(|| plain::diffuse(&start)));
}

/// With no hysteresis the leaves depend only on the viewpoint, so a rebuild must find the same.
fn updates(bench: &Bench) {
    const STILL_UPDATES: u32 = 1000;
    const MOVES: u32 = 16;
    const MOVE_DEGREES: f64 = 8e-5;
    if !bench.wants("update/1%") && !bench.wants("update/still") {
        return;
    }
    let lod = LodSettings {
        refine_distance: 50.0,
        hysteresis: 1.0,
        max_leaves: 2 * CELLS,
        max_transitions: usize::MAX,
        ..LodSettings::default()
    };
    let (from, to) = (above(0.0, 2.0), above(MOVE_DEGREES, 2.0));
    let mut planet = settled(lod, &from);
    warm(&mut planet);
    let count = (planet.leaf_count() as u64, "leaf");
    let rebuild =
        || timed(|| plain::Grid::new(to[0], lod.refine_distance)).answering(|grid| grid.pairs());

    // A step's set-up is what it takes beyond the step after it. Only some steps have any, so this
    // is the mean of many moves back and forth.
    let moving = || {
        planet.settle(&to).expect("the disk works");
        planet.step(&Diffusion);
        let mut time = Duration::ZERO;
        for viewpoints in [from, to].iter().cycle().take(MOVES as usize) {
            let update = timed(|| planet.update(viewpoints).expect("the disk works").len());
            // A transition makes seven leaves or one, and there are as many of each kind.
            let percent = 100.0 * 4.0 * update.answer as f64 / count.0 as f64;
            assert!((1.0..1.2).contains(&percent), "{percent}% of the leaves are new");
            let [first, second] = [(); 2].map(|()| timed(|| planet.step(&Diffusion)).time);
            time += update.time + first.saturating_sub(second);
        }
        Run { answer: pairs(&planet), time: time / MOVES }
    };
    bench.compare("update/1%", 20.0, count, moving, rebuild);

    planet.settle(&to).expect("the disk works");
    let still = || {
        let mut update = || planet.update(black_box(&to)).expect("the disk works").len();
        let run = timed(|| (0..STILL_UPDATES).map(|_| update()).sum::<usize>());
        assert_eq!(run.answer, 0);
        let time = (run.time / STILL_UPDATES).max(Duration::from_nanos(1));
        Run { answer: pairs(&planet), time }
    };
    bench.compare("update/still", 1000.0, count, still, rebuild);
}

/// Each leaf with each of its neighbours, ascending.
fn pairs(planet: &Planet<Heat>) -> Vec<(CellIndex, CellIndex)> {
    let beside = |cell| {
        let others = planet.neighbours(cell).expect("it is a leaf");
        others.map(move |other| (cell, other.cell))
    };
    plain::sorted(planet.leaves().flat_map(|leaf| beside(leaf.cell)))
}

/// From orbit to the ground, a frame at a time. The worst frame counts.
fn descent(bench: &Bench) {
    if !bench.wants("descent/leaves") && !bench.wants("descent/memory") {
        return;
    }
    let mut altitude_m = 20_000_000.0;
    let mut planet = settled(LodSettings::default(), &above(0.0, altitude_m));
    let (mut most_leaves, mut most_bytes) = (0, 0);
    while altitude_m > 1.0 || !planet.is_settled() {
        altitude_m = (altitude_m * 0.97_f64).max(1.0);
        planet.update(&above(0.0, altitude_m)).expect("the disk works");
        let stats = planet.stats();
        most_leaves = most_leaves.max(planet.leaf_count());
        most_bytes = most_bytes.max(stats.grid_byte_size + stats.kept_byte_size);
    }
    assert_eq!(planet.leaf_at(PLACE.0, PLACE.1).expect("it is on the map").resolution(), 15);
    bench.limit("descent/leaves", most_leaves as f64, 200_000.0, "leaves");
    bench.limit("descent/memory", most_bytes as f64 / most_leaves as f64, 128.0, "bytes a leaf");
}
