//! Routes without an index.

use hex_benches::{Bench, Run, timed, with_threads};
use hex_world::path::RouteIndex;
use hex_world::prelude::*;

use crate::baselines::{BucketSearch, crate_routes};
use crate::scene::{Case, Pair, levels};

pub(crate) fn long(bench: &Bench, case: &Case<impl Movement<Cell>>, target: f64) {
    let Case { name, movement, scene } = case;
    let (name, scratch) = (format!("route_{name}"), &mut PathScratch::new());
    for (name, level) in levels(bench, &name).into_iter().take(if target > 0.0 { 2 } else { 1 }) {
        let (world, pairs) = (scene.world_at(level), &scene.far_pairs);
        let ours = || our_routes(&world, pairs, None, movement, scratch);
        let theirs = || crate_routes(&scene.map, movement.min_cost(), pairs);
        bench.compare(&name, target, (pairs.len() as u64, "route"), ours, theirs);
    }
    if target > 0.0 && bench.wants(&format!("{name}_buckets")) {
        let (mut search, pairs) =
            (BucketSearch::new(&scene.map, movement.min_cost()), &scene.far_pairs);
        let ours = || our_routes(&scene.world, pairs, None, movement, scratch);
        let theirs = || timed(|| pairs.iter().map(|&pair| search.route(pair)).collect());
        bench.compare(&format!("{name}_buckets"), 0.0, (pairs.len() as u64, "route"), ours, theirs);
    }
    if target > 0.0 && bench.wants(&format!("{name}_sparse")) {
        sparse(bench, &format!("{name}_sparse"), case, &scene.far_pairs);
    }
}

pub(crate) fn short(bench: &Bench, case: &Case<impl Movement<Cell>>, target: f64) {
    let Case { name, movement, scene } = case;
    let (name, sparse_name) = (format!("short_{name}"), format!("short_{name}_sparse"));
    if !bench.wants(&name) && !bench.wants(&sparse_name) {
        return;
    }
    let (pairs, scratch) = (&scene.pairs(2000, Some(19)), &mut PathScratch::new());
    let ours = || our_routes(&scene.world, pairs, None, movement, scratch);
    let theirs = || crate_routes(&scene.map, movement.min_cost(), pairs);
    bench.compare(&name, target, (pairs.len() as u64, "route"), ours, theirs);
    if target > 0.0 && bench.wants(&sparse_name) {
        sparse(bench, &sparse_name, case, pairs);
    }
}

/// A sparse world that is all in memory, against an always-resident one.
fn sparse(bench: &Bench, name: &str, case: &Case<impl Movement<Cell>>, pairs: &[Pair]) {
    let config = ResidencyConfig::with_budget(1 << 24);
    let sparse: SparseResidentWorld =
        case.scene.map.fill(SparseResidentWorld::new(config).unwrap());
    let (scratch, other) = (&mut PathScratch::new(), &mut PathScratch::new());
    let ours = || our_routes(&sparse, pairs, None, &case.movement, other);
    let plain = || our_routes(&case.scene.world, pairs, None, &case.movement, scratch);
    bench.compare(name, 0.85, (pairs.len() as u64, "route"), ours, plain);
}

pub(crate) fn batch(bench: &Bench, case: &Case<impl Movement<Cell> + Sync>) {
    if !bench.wants("batch_two_threads") {
        return;
    }
    let (pairs, world, movement) = (case.scene.pairs(128, None), &case.scene.world, &case.movement);
    let requests: Vec<_> = pairs.iter().map(|&(from, to)| PathRequest::new(from, to)).collect();
    let run = |threads| {
        with_threads(threads, || timed(|| astar_batch(world, &requests, movement)))
            .answering(|routes| routes.into_iter().map(Result::unwrap).collect::<Vec<_>>())
    };
    bench.compare("batch_two_threads", 0.0, (128, "route"), || run(2), || run(1));
}

pub(crate) fn our_routes<R: Residency>(
    world: &HexWorld<R>,
    pairs: &[Pair],
    index: Option<&RouteIndex>,
    movement: &impl Movement<Cell>,
    scratch: &mut PathScratch,
) -> Run<Vec<u64>> {
    let cost = |&(from, to): &Pair| {
        let request = PathRequest::new(from, to);
        let request = index.map_or(request, |index| request.index(index));
        astar_path(world, request, movement, scratch).unwrap().cost
    };
    timed(|| pairs.iter().map(cost).collect())
}
