//! Decay beside flat arrays, a hash map and a sweep over a file.

use ahash::AHashMap;
use hex_benches::{Bench, Churn, DecayLoad, FlatDecay, Run, checksum, timed, with_threads};
use hex_world::prelude::*;
use hexx::Hex;

fn main() {
    let bench = Bench::from_args("decay");
    for side in [256, 1024, 4096] {
        let busy = if side == 4096 { 1.3 } else { 1.0 };
        in_memory(&bench, &format!("busy {side}"), busy, DecayLoad::busy(side), 1);
        in_memory(&bench, &format!("slow {side}"), 40.0, DecayLoad::slow(side), 1);
        in_memory(&bench, &format!("worst case {side}"), 0.5, DecayLoad::worst(side), 1);
        churn(&bench, &format!("5% dying and rewritten {side}"), side);
    }
    in_memory(&bench, "busy 4096, two threads", 2.0, DecayLoad::busy(4096), 2);
    against_hash_map(&bench, "busy 1024 against a hash map");
    spilled(&bench, "slow 2048, 1/64 resident", 15.0, DecayLoad::slow(2048));
    spilled(&bench, "busy 2048, 1/64 resident", 0.5, DecayLoad::busy(2048));
}

fn in_memory(bench: &Bench, name: &str, target: f64, load: DecayLoad, threads: usize) {
    if bench.wants(name) {
        with_threads(threads, || {
            let flat = FlatDecay::prepare(load);
            bench.compare(
                name,
                target,
                load.count(),
                || load.time(load.prepare(world_empty())),
                || flat.clone().time(),
            );
        });
    }
}

fn churn(bench: &Bench, name: &str, side: usize) {
    if bench.wants(name) {
        let churn = Churn::new(side);
        with_threads(1, || {
            bench.compare(name, 0.7, churn.count(), || churn.time_world(), || churn.time_flat());
        });
    }
}

fn spilled(bench: &Bench, name: &str, target: f64, load: DecayLoad) {
    if bench.wants(name) {
        let config =
            || ResidencyConfig::with_budget(load.side * load.side * size_of::<Cell>() / 64);
        let world = || SparseResidentWorld::<Unbounded>::new(config()).expect("a spill file");
        let flat = FlatDecay::prepare(load);
        let ours = || with_threads(1, || load.time(load.prepare(world())));
        bench.compare(name, target, load.count(), ours, || flat.clone().time_on_file());
    }
}

fn against_hash_map(bench: &Bench, name: &str) {
    if bench.wants(name) {
        let load = DecayLoad::busy(1024);
        let flat = FlatDecay::prepare(load);
        let filled = flat.cells().filter(|(_, cell)| cell.color != 0);
        let map: AHashMap<_, _> = filled.map(|(at, cell)| (Hex::new(at.q, at.r), cell)).collect();
        let ours = || with_threads(1, || load.time(load.prepare(world_empty())));
        bench.compare(name, 300.0, load.count(), ours, || time_hash_map(load, map.clone()));
    }
}

fn time_hash_map(load: DecayLoad, mut map: AHashMap<Hex, Cell>) -> Run<u64> {
    let mut dead = Vec::new();
    let run = timed(|| {
        for [base, lease, window] in DecayLoad::TIMED.map(|step| load.arguments(step)) {
            map.values_mut().for_each(|cell| cell.age = cell.age.saturating_add(1));
            for (hex, cell) in &map {
                let count = hex.all_neighbors().iter().filter(|hex| map.contains_key(hex)).count();
                if i32::from(cell.age) >= base + lease * count as i32 + window {
                    dead.push(*hex);
                }
            }
            for hex in dead.drain(..) {
                map.remove(&hex);
            }
        }
    });
    run.answering(|()| {
        checksum(map.into_iter().map(|(hex, cell)| (Axial::new(hex.x, hex.y), cell)))
    })
}
