//! Life rules beside Golly's QuickLife, and on a torus beside the open plane.

use std::process::Command;
use std::time::Duration;

use hex_benches::{Bench, Run, soup_cell, timed};
use hex_world::Rectangle;
use hex_world::prelude::*;

const SIDE: i32 = 1024;
const STEPS: u64 = 1000;

fn main() {
    let bench = Bench::from_args("life");
    for (rule, target) in [("B245/S3H", 6.0), ("B2/S34H", 2.0)] {
        against_golly(&bench, &format!("{rule} against QuickLife"), target, rule, STEPS);
        against_golly(&bench, &format!("{rule} one step a call"), 1.0, rule, 1);
        on_a_torus(&bench, rule);
    }
    against_golly(&bench, "34/2/3H against Generations", 0.0, "34/2/3H", STEPS);
}

/// A cell of a soup that is half alive.
fn soup(at: Axial) -> Cell {
    Cell { color: soup_cell(at, 50, 1).color.min(1), ..cell_empty() }
}

/// Times [`STEPS`] steps, `per_call` at a time, and answers with the population.
fn ours<R: Residency>(mut world: HexWorld<R>, rule: &LifeRule, per_call: u64) -> Run<u64> {
    timed(|| (0..STEPS / per_call).try_for_each(|_| step_life(&mut world, rule, per_call)))
        .answering(|outcome| outcome.map(|()| world.cell_count()).expect("the rule is allowed"))
}

fn against_golly(bench: &Bench, name: &str, target: f64, rule: &str, per_call: u64) {
    if !bench.wants(name) {
        return;
    }
    let folder = tempfile::tempdir().expect("a temporary folder");
    let (file, parsed) =
        (folder.path().join("soup.rle"), rule.parse::<LifeRule>().expect("a rule"));
    let start = || {
        let mut world = world_empty();
        world.fill_region(Region::new((0, 0), (SIDE - 1, SIDE - 1)), soup);
        world
    };
    hex_world::io::rle_write(&start(), std::fs::File::create(&file).expect("a new file"), rule)
        .expect("the file works");
    // It prints one line for the last generation, which ends in the population.
    let golly = |steps: u64| {
        let algorithm = if parsed.states() > 2 { "Generations" } else { "QuickLife" };
        let (steps, mut command) = (steps.to_string(), Command::new("bgolly"));
        command.args(["-a", algorithm, "-r", rule, "-m", &steps, "-i", &steps]).arg(&file);
        timed(|| command.output()).answering(|output| {
            let text = String::from_utf8(output.ok()?.stdout).ok()?;
            text.rsplit(':').next()?.trim().replace(',', "").parse::<u64>().ok()
        })
    };
    if golly(1).answer.is_none() {
        return eprintln!("life/{name}: skipped, as `bgolly` from Golly is not installed");
    }
    let start_up = (0..5).map(|_| golly(0).time).min().unwrap_or(Duration::ZERO);
    let theirs = || {
        let Run { answer, time } = golly(STEPS);
        Run { answer, time: time - start_up }
    };
    let ours = || ours(start(), &parsed, per_call).answering(Some);
    bench.compare(name, target, (STEPS, "step"), ours, theirs);
}

/// The same soup on the same map, with its edges joined and not. The two end differently, so the
/// start of each is checked against the general stepper.
fn on_a_torus(bench: &Bench, rule: &str) {
    const CHECKED_STEPS: u64 = 50;
    let name = format!("{rule} on a torus");
    if !bench.wants(&name) {
        return;
    }
    let rule: &LifeRule = &rule.parse().expect("a rule");
    let contender = |map: Rectangle| {
        let start = move || {
            let mut world: AlwaysResidentWorld<_> = AlwaysResidentWorld::with_shape(map);
            map.positions().try_for_each(|at| world.set_cell(at, soup(at))).expect("on the map");
            world
        };
        let mut general = start();
        (0..CHECKED_STEPS).for_each(|_| _ = step_simulation(&mut general, rule).expect("allowed"));
        let mut fast = start();
        step_life(&mut fast, rule, CHECKED_STEPS).expect("allowed");
        assert_eq!(fast.content_hash(), general.content_hash());
        move || ours(start(), rule, STEPS).answering(drop)
    };
    let plain = Rectangle::new(SIDE as u32, SIDE as u32).expect("a map");
    let torus = plain.torus().expect("an even height");
    bench.compare(&name, 0.8, (STEPS, "step"), contender(torus), contender(plain));
}
