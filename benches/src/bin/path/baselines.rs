//! What a skilled user would write over a flat array.

use hex_benches::{Run, timed};
use hex_world::prelude::*;
use pathfinding::prelude::astar;

use crate::maps::Map;
use crate::scene::Pair;

/// The costs of routes by the pathfinding crate.
pub(crate) fn crate_routes(map: &Map, min_cost: u32, pairs: &[Pair]) -> Run<Vec<u64>> {
    let cost = |&(from, to): &Pair| {
        let goal = map.index(to);
        let estimate = |&index: &u32| map.position(index).distance(to) as u32 * min_cost;
        let route = astar(&map.index(from), |&at| map.successors(at), estimate, |&at| at == goal);
        u64::from(route.unwrap().1)
    };
    timed(|| pairs.iter().map(cost).collect())
}

/// A* with a ring of buckets for its queue, and arrays that are stamped and never cleared.
pub(crate) struct BucketSearch<'m> {
    map: &'m Map,
    min_cost: u32,
    /// For each cell: its cost plus `floor`. Each search has a lower floor than the last, so that
    /// what that left counts as not reached.
    costs: Vec<u32>,
    floor: u32,
    before: Vec<u32>,
    /// Cells with their costs, by cost plus estimate. One step adds less to that than there are.
    buckets: [Vec<(Axial, u32)>; 16],
    path: Vec<Axial>,
}

impl<'m> BucketSearch<'m> {
    /// More than any route costs.
    const SPAN: u32 = 1 << 16;

    pub(crate) fn new(map: &'m Map, min_cost: u32) -> Self {
        let (costs, before) = (vec![u32::MAX; map.len()], vec![0; map.len()]);
        Self {
            map,
            min_cost,
            costs,
            floor: u32::MAX,
            before,
            buckets: Default::default(),
            path: Vec::new(),
        }
    }

    /// The cost of a route, which it also writes out.
    pub(crate) fn route(&mut self, (from, to): Pair) -> u64 {
        let Self { map, min_cost, costs, floor, before, buckets, path } = self;
        let estimate = |at: Axial| at.distance(to) as u32 * *min_cost;
        *floor -= Self::SPAN;
        buckets.iter_mut().for_each(Vec::clear);
        let mut rank = (*floor + estimate(from)) as usize;
        costs[map.index(from) as usize] = *floor;
        buckets[rank % 16].push((from, *floor));
        loop {
            let Some((at, cost)) = buckets[rank % 16].pop() else {
                rank += 1;
                continue;
            };
            if at == to {
                break;
            }
            let here = map.index(at);
            if cost > costs[here as usize] {
                continue;
            }
            for offset in Direction::ALL.map(Direction::offset) {
                let next = Axial::new(at.q + offset.q, at.r + offset.r);
                let there = map.index(next);
                let total = cost + u32::from(map.cost(there));
                if total > cost && total < costs[there as usize] {
                    (costs[there as usize], before[there as usize]) = (total, here);
                    buckets[(total + estimate(next)) as usize % 16].push((next, total));
                }
            }
        }
        let back = |&at: &u32| (at != map.index(from)).then(|| before[at as usize]);
        path.clear();
        path.extend(std::iter::successors(Some(map.index(to)), back).map(|at| map.position(at)));
        path.reverse();
        u64::from(costs[map.index(to) as usize] - *floor)
    }
}

/// The sum of the steps from `source` to each cell, by a breadth-first search in reused arrays.
pub(crate) fn breadth_first(
    map: &Map,
    source: Axial,
    steps: &mut Vec<u32>,
    queue: &mut Vec<u32>,
) -> u64 {
    steps.clear();
    // Walls count as seen, so that a neighbour takes one test.
    steps.extend((0..map.len() as u32).map(|at| if map.cost(at) == 0 { 0 } else { u32::MAX }));
    queue.resize(map.len() + 1, 0);
    (queue[0], steps[map.index(source) as usize]) = (map.index(source), 0);
    let (mut next, mut end) = (0, 1);
    while next < end {
        let (at, further) = (queue[next], steps[queue[next] as usize] + 1);
        for there in map.around(at) {
            let known = steps[there as usize];
            (queue[end], steps[there as usize]) = (there, known.min(further));
            end += usize::from(known == u32::MAX);
        }
        next += 1;
    }
    steps.iter().map(|&steps| if steps == u32::MAX { 0 } else { u64::from(steps) }).sum()
}
