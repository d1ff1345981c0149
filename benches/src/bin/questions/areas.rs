//! Building and updating `Components`, beside a union-find over a flat array.

use std::cell::{LazyCell, RefCell};

use hex_benches::{Bench, Rng, Run, timed};
use hex_world::path::Components;
use hex_world::prelude::*;
use hex_world::{Rectangle, VectorLevel};

use crate::maps::Map;
use crate::union_find::{label_flat, unite_cells};
use crate::{SIDE, levels};

const EDITS: u64 = 100;

pub(crate) fn run(bench: &Bench) {
    let kinds: [(_, fn() -> Map); 5] = [
        ("terrain", || Map::terrain(SIDE)),
        ("mixed", || Map::mixed(SIDE)),
        ("rooms", || Map::rooms(SIDE)),
        ("scattered", || Map::scattered(SIDE, 30)),
        ("percolation", || Map::scattered(SIDE, 50)),
    ];
    for (kind, make) in kinds {
        let map = LazyCell::new(make);
        textbook(bench, &format!("areas_textbook_{kind}"), &map);
        let target = if kind == "percolation" { 0.0 } else { 1.0 };
        for (level, suffix) in levels() {
            build(bench, &format!("areas_build_{kind}{suffix}"), 10.0 * target, &map, level);
            update(bench, &format!("areas_update_{kind}{suffix}"), 30.0 * target, &map, level);
        }
    }
    let large = LazyCell::<_, fn() -> Map>::new(|| Map::scattered(4 * SIDE, 30));
    update(bench, "areas_update_4096", 0.0, &large, VectorLevel::best());
    wrapping(bench);
    let mixed = LazyCell::<_, fn() -> Map>::new(|| Map::mixed(SIDE));
    other_forms(bench, &mixed);
}

fn on_land() -> impl Movement<Cell> {
    Walkable::new(|_, cell: Cell| cell.color != 0)
}

fn world_of(map: &Map, level: VectorLevel) -> AlwaysResidentWorld {
    let mut world = map.fill(world_empty());
    world.set_vector_level(level);
    world
}

fn built(world: &AlwaysResidentWorld, map: &Map) -> Run<Components> {
    timed(|| Components::within(world, map.region(), &on_land()).unwrap())
}

fn sorted_sizes<H: Shape>(areas: &Components<H>) -> Vec<u64> {
    sorted(areas.iter().map(|area| area.cell_count()).collect())
}

fn sorted(mut sizes: Vec<u64>) -> Vec<u64> {
    sizes.sort_unstable();
    sizes
}

fn build(bench: &Bench, name: &str, target: f64, map: &LazyCell<Map>, level: VectorLevel) {
    if !bench.wants(name) {
        return;
    }
    let (world, mut labels) = (world_of(map, level), Vec::new());
    bench.compare(
        name,
        target,
        (1, "build"),
        || built(&world, map).answering(|areas| sorted_sizes(&areas)),
        || timed(|| label_flat(map, &mut labels)).answering(sorted),
    );
}

fn textbook(bench: &Bench, name: &str, map: &LazyCell<Map>) {
    if !bench.wants(name) {
        return;
    }
    let (world, mut parents) = (map.fill(world_empty()), Vec::new());
    bench.compare(
        name,
        0.0,
        (1, "build"),
        || built(&world, map).answering(|areas| sorted_sizes(&areas)),
        || timed(|| unite_cells(map, &mut parents)).answering(sorted),
    );
}

/// A rule that sees whole steps, and a world with a quarter in memory, each beside the plain build.
fn other_forms(bench: &Bench, map: &LazyCell<Map>) {
    let world = LazyCell::new(|| map.fill(world_empty()));
    let plain = || built(&world, map).answering(|areas| sorted_sizes(&areas));
    let any_rule = StepCost::new(1, |step| on_land().cost(step));
    let by_steps = || {
        timed(|| Components::within(&*world, map.region(), &any_rule).unwrap())
            .answering(|areas| sorted_sizes(&areas))
    };
    bench.compare("areas_any_rule", 0.0, (1, "build"), by_steps, plain);
    if bench.wants("areas_quarter_resident") {
        let config = ResidencyConfig::with_budget(world.resident_byte_size() / 4);
        let mut sparse: SparseResidentWorld = map.fill(SparseResidentWorld::new(config).unwrap());
        let loading = || {
            timed(|| Components::within(&mut sparse, map.region(), &on_land()).unwrap())
                .answering(|areas| sorted_sizes(&areas))
        };
        bench.compare("areas_quarter_resident", 0.0, (1, "build"), loading, plain);
    }
}

/// Random cells turn from land to wall or the reverse, and then turn back. Only updates are timed.
fn update(bench: &Bench, name: &str, target: f64, map: &LazyCell<Map>, level: VectorLevel) {
    if !bench.wants(name) {
        return;
    }
    let (world, mut rng) = (RefCell::new(world_of(map, level)), Rng(6));
    let mut areas = built(&world.borrow(), map).answer;
    let ours = || {
        let mut world = world.borrow_mut();
        // Ten updates make one run, so that a lucky set of edits does not set the time.
        let mut time = std::time::Duration::ZERO;
        for _ in 0..5 {
            let edits: Vec<_> = (0..EDITS).map(|_| rng.position(map.side)).collect();
            for _ in 0..2 {
                for &position in &edits {
                    let color = u8::from(world.get_cell(position).color == 0);
                    world.set_cell(position, Cell { color, height: 0, age: 0 });
                }
                time += timed(|| areas.update(&*world, &on_land()).unwrap()).time / 10;
            }
        }
        Run { answer: sorted_sizes(&areas), time }
    };
    let rebuild = || built(&world.borrow(), map).answering(|areas| sorted_sizes(&areas));
    bench.compare(name, target, (1, "update"), ours, rebuild);
}

/// The same cells on a torus and on a plain rectangle. Their areas differ, but not their sum.
fn wrapping(bench: &Bench) {
    if !bench.wants("areas_on_a_torus") {
        return;
    }
    let (map, plain) = (Map::mixed(SIDE), Rectangle::new(SIDE, SIDE).unwrap());
    let [torus, plain] = [plain.torus().unwrap(), plain].map(|shape| {
        let mut world = AlwaysResidentWorld::with_shape(shape);
        for at in map.region().positions() {
            let cell = Cell { color: map.cost(map.index(at)), height: 0, age: 0 };
            world.set_cell(shape.position(at.q.into(), at.r.into()).unwrap(), cell).unwrap();
        }
        world
    });
    let run = |world: &AlwaysResidentWorld<Rectangle>| {
        timed(|| Components::new(world, &on_land()).unwrap())
            .answering(|areas| sorted_sizes(&areas).iter().sum::<u64>())
    };
    bench.compare("areas_on_a_torus", 0.8, (1, "build"), || run(&torus), || run(&plain));
}
