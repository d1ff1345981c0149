//! Routes with an index, and what it takes to build and keep one.

use fast_paths::InputGraph;
use hex_benches::{Bench, Rng, Run, timed};
use hex_world::path::RouteIndex;
use hex_world::prelude::*;

use crate::baselines::crate_routes;
use crate::routes::our_routes;
use crate::scene::{Case, Pair, levels};

pub(crate) fn routes(bench: &Bench, case: &Case<impl Movement<Cell>>, target: f64) {
    let (Case { name, movement, scene }, scratch) = (case, &mut PathScratch::new());
    for (name, level) in levels(bench, &format!("indexed_{name}")) {
        let (world, pairs) = (scene.world_at(level), &scene.far_pairs);
        let index = RouteIndex::within(&world, scene.map.region(), movement).unwrap();
        let ours = || our_routes(&world, pairs, Some(&index), movement, scratch);
        let theirs = || crate_routes(&scene.map, movement.min_cost(), pairs);
        bench.compare(&name, target, (pairs.len() as u64, "route"), ours, theirs);
    }
}

/// The index's size, and the time that it takes after 100 scattered edits, in long unindexed routes.
pub(crate) fn upkeep(bench: &Bench, case: &Case<impl Movement<Cell>>) {
    let (Case { movement, scene, .. }, scratch) = (case, &mut PathScratch::new());
    if bench.wants("index_size") {
        let index = RouteIndex::within(&scene.world, scene.map.region(), movement).unwrap();
        let per_cell = index.byte_size() as f64 / scene.map.region().cell_count() as f64;
        bench.limit("index_size", per_cell, 8.0, "bytes a cell");
    }
    for (name, target, to_full_speed) in
        [("index_update", 1.0, false), ("index_full_speed", 0.0, true)]
    {
        for (name, level) in levels(bench, name) {
            let (mut world, pairs, mut rng) = (scene.world_at(level), &scene.far_pairs, Rng(6));
            let mut index = RouteIndex::within(&world, scene.map.region(), movement).unwrap();
            let ours = || {
                for _ in 0..100 {
                    let cell = Cell { color: rng.below(9) as u8, height: 0, age: 0 };
                    world.set_cell(rng.position(scene.map.side), cell);
                }
                let mut update =
                    || index.update(&world, movement).map(|()| index.has_work_left()).unwrap();
                let run = timed(|| while update() && to_full_speed {});
                while update() {}
                let mut costs = |index| our_routes(&world, pairs, index, movement, scratch).answer;
                run.answering(|()| costs(Some(&index)) == costs(None))
            };
            let (plain, other) = (scene.world_at(level), &mut PathScratch::new());
            let one_route = || {
                let time =
                    our_routes(&plain, pairs, None, movement, other).time / pairs.len() as u32;
                Run { answer: true, time }
            };
            bench.compare(&name, target, (1, "update"), ours, one_route);
        }
    }
}

/// Against a contraction hierarchy, which takes minutes to build and so must be asked for by name.
pub(crate) fn against_hierarchy(bench: &Bench, case: &Case<impl Movement<Cell>>) {
    if !bench.asked_for("hierarchy") {
        return;
    }
    let (Case { movement, scene, .. }, scratch) = (case, &mut PathScratch::new());
    let (map, pairs, mut graph) = (&scene.map, &scene.far_pairs, InputGraph::new());
    for from in map.region().positions().map(|at| map.index(at)).filter(|&at| map.cost(at) != 0) {
        for (to, cost) in map.successors(from) {
            graph.add_edge(from as usize, to as usize, cost as usize);
        }
    }
    graph.freeze();
    let Run { answer: hierarchy, time } = timed(|| fast_paths::prepare(&graph));
    let mut calculator = fast_paths::create_calculator(&hierarchy);
    for (name, level) in levels(bench, "hierarchy_build") {
        let world = scene.world_at(level);
        let ours = || {
            timed(|| RouteIndex::within(&world, map.region(), movement).unwrap()).answering(drop)
        };
        bench.compare(&name, 1000.0, (1, "build"), ours, || Run { answer: (), time });
    }
    for (name, level) in levels(bench, "hierarchy_query") {
        let world = scene.world_at(level);
        let index = RouteIndex::within(&world, map.region(), movement).unwrap();
        let ours = || our_routes(&world, pairs, Some(&index), movement, scratch);
        let mut cost = |&(from, to): &Pair| {
            let route =
                calculator.calc_path(&hierarchy, map.index(from) as usize, map.index(to) as usize);
            route.unwrap().get_weight() as u64
        };
        let theirs = || timed(|| pairs.iter().map(&mut cost).collect());
        bench.compare(&name, 2.0, (pairs.len() as u64, "route"), ours, theirs);
    }
}
