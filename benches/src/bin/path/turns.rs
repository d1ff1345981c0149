//! Routes by turns.

use hex_benches::{Bench, timed};
use hex_world::path::{TurnRules, turn_route};
use hex_world::prelude::*;
use pathfinding::prelude::astar;

use crate::maps::Map;
use crate::scene::{Case, Pair};

/// Enough for the dearest cell of the terrain.
const POINTS: u32 = 8;

pub(crate) fn routes(bench: &Bench, case: &Case<impl Movement<Cell>>) {
    if !bench.wants("turns_terrain") {
        return;
    }
    let (Case { movement, scene, .. }, pairs) = (case, &case.scene.far_pairs);
    let (rules, scratch, times) =
        (&TurnRules::new(POINTS), &mut PathScratch::new(), &mut Vec::new());
    let mut time = |&(from, to): &Pair| {
        let route =
            turn_route(&scene.world, PathRequest::new(from, to), movement, rules, scratch).unwrap();
        route.turns() as u32 * POINTS - route.points_left
    };
    let ours = || timed(|| pairs.iter().map(&mut time).collect::<Vec<_>>());
    let theirs =
        || timed(|| pairs.iter().map(|&pair| crate_time(&scene.map, pair, times)).collect());
    bench.compare("turns_terrain", 3.0, (pairs.len() as u64, "route"), ours, theirs);
}

/// The points that a route uses up. The crate does not tell a node's cost to its successors, so they
/// keep it in an array of their own, which spares a node for each count of points.
fn crate_time(map: &Map, (from, to): Pair, times: &mut Vec<u32>) -> u32 {
    times.clear();
    times.resize(map.len(), u32::MAX);
    times[map.index(from) as usize] = 0;
    let times = std::cell::Cell::from_mut(&mut times[..]).as_slice_of_cells();
    let successors = |&at: &u32| {
        let time = times[at as usize].get();
        let left = POINTS - time % POINTS;
        map.successors(at).map(move |(next, cost)| {
            let cost = if cost <= left { cost } else { left + cost };
            times[next as usize].update(|known| known.min(time + cost));
            (next, cost)
        })
    };
    let (goal, estimate) = (map.index(to), |&at: &u32| map.position(at).distance(to) as u32);
    astar(&map.index(from), successors, estimate, |&at| at == goal).unwrap().1
}
