//! Routes, fields and areas against plain models.

use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::panic::{AssertUnwindSafe, catch_unwind};

use hex_core::Cell;
use hex_globe::h3o::LatLng;
use hex_globe::path::*;
use hex_globe::{CellIndex, Leaf, LodSettings, Planet, PlanetError};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::support::{PLACES, above, cells, coarse, config, planet, touching};

pub(crate) fn noise(cell: CellIndex, seed: u64) -> u64 {
    xxh3_64_with_seed(&u64::from(cell).to_le_bytes(), seed)
}

/// A uniform planet, and one with every resolution over each hard place. Colours are from 0 to 3.
pub(crate) fn boards() -> impl Iterator<Item = Planet> {
    let mixed =
        PLACES.into_iter().zip([1e-3, 1e3, 5e6].into_iter().cycle()).map(|(place, radius_m)| {
            let mut planet = Planet::new(config().radius_m(1e3 + radius_m * 1.3)).unwrap();
            planet.settle(&above(place, 0.0)).unwrap();
            planet
        });
    [planet(LodSettings::uniform(2)), planet(coarse())].into_iter().chain(mixed).map(
        |mut planet| {
            planet.fill(|leaf| Cell { color: noise(leaf.cell, 0) as u8 % 4, height: 0, age: 0 });
            planet
        },
    )
}

pub(crate) fn some_leaves(planet: &Planet, count: usize) -> Vec<CellIndex> {
    let mut leaves: Vec<_> = cells(planet).into_iter().collect();
    leaves.sort_by_key(|&cell| noise(cell, 1));
    leaves[..count].to_vec()
}

/// Depends on both ends, so that the way back differs.
fn toll(from: Leaf<Cell>, to: Leaf<Cell>) -> Option<u32> {
    (to.state.color != 0).then_some(2 + u32::from(to.state.color * from.state.color))
}

/// Every allowed step with its cost.
type Edges = BTreeMap<CellIndex, BTreeMap<CellIndex, u64>>;

fn edges(planet: &Planet, rule: &impl Movement<Cell>) -> Edges {
    let mut edges = Edges::new();
    for (from, beside) in touching(&cells(planet)) {
        let costs = beside.into_iter().filter_map(|to| {
            let step = planet.step_between(from, to).unwrap();
            let factor = if rule.is_by_distance() { step.length_mm() } else { 1 };
            Some((to, u64::from(rule.cost(step)?) * factor))
        });
        edges.insert(from, costs.collect());
    }
    edges
}

fn reversed(edges: &Edges) -> Edges {
    let mut back: Edges = edges.keys().map(|&cell| (cell, BTreeMap::new())).collect();
    for (&from, costs) in edges {
        costs.iter().for_each(|(to, &cost)| _ = back.get_mut(to).unwrap().insert(from, cost));
    }
    back
}

fn dijkstra(edges: &Edges, sources: &[CellIndex]) -> BTreeMap<CellIndex, u64> {
    let mut queue: BinaryHeap<_> = sources.iter().map(|&cell| Reverse((0, cell))).collect();
    let mut costs = BTreeMap::new();
    while let Some(Reverse((cost, cell))) = queue.pop() {
        if let Entry::Vacant(entry) = costs.entry(cell) {
            entry.insert(cost);
            queue.extend(edges[&cell].iter().map(|(&to, step)| Reverse((cost + step, to))));
        }
    }
    costs
}

fn walked(edges: &Edges, path: &[CellIndex]) -> u64 {
    path.array_windows().map(|[from, to]| edges[from][to]).sum()
}

fn check_routes(planet: &Planet, rule: &impl Movement<Cell>, scratch: &mut PathScratch) {
    let (edges, ends) = (edges(planet, rule), some_leaves(planet, 24));
    let (start, costs) = (ends[0], dijkstra(&edges, &ends[..1]));
    for &goal in &ends {
        let request = PathRequest::new(start, goal);
        let route = astar_path(planet, request, rule, scratch).unwrap().clone();
        let Some(&cost) = costs.get(&goal) else {
            assert_eq!((route.status, route.path.len()), (PathStatus::NoPath, 0));
            continue;
        };
        assert_eq!((route.status, route.cost), (PathStatus::Found, cost));
        assert_eq!((route.path[0], route.path.last()), (start, Some(&goal)));
        assert_eq!(walked(&edges, &route.path), cost);
        assert_eq!(*astar_path(planet, request.max_cost(cost), rule, scratch).unwrap(), route);
        if cost > 0 {
            let short = request.max_cost(cost - 1).partial(true);
            let short = astar_path(planet, short, rule, scratch).unwrap();
            assert_eq!((short.status, short.goal), (PathStatus::LimitReached, None));
            assert!(short.cost < cost && short.cost == walked(&edges, &short.path));
        }
    }
    for goals in [&ends[1..5], &ends[1..]] {
        let best = goals.iter().filter_map(|goal| Some((costs.get(goal)?, *goal))).min();
        let route = astar_path(planet, PathRequest::to_any(start, goals), rule, scratch).unwrap();
        assert_eq!(route.goal, best.map(|best| best.1));
    }
}

fn check_fields(planet: &Planet, rule: &impl Movement<Cell>, scratch: &mut PathScratch) {
    let (outward, sources) = (edges(planet, rule), some_leaves(planet, 3));
    for (is_flow, edges) in [(true, reversed(&outward)), (false, outward)] {
        let costs = dijkstra(&edges, &sources);
        for max_cost in [u64::MAX, *costs.values().nth(costs.len() / 2).unwrap()] {
            let request = FieldRequest::new(sources.iter().copied()).max_cost(max_cost);
            let spread = if is_flow { flow_field } else { distance_field };
            let field = spread(planet, &request, rule, scratch).unwrap();
            let within: Vec<_> = costs.clone().into_iter().filter(|c| c.1 <= max_cost).collect();
            assert_eq!(field.cell_count(), within.len());
            for (cell, cost) in within {
                let leads_here = |from: &CellIndex| {
                    edges[from].get(&cell).zip(costs.get(from)).is_some_and(|(a, b)| a + b == cost)
                };
                let beside = planet.neighbours(cell).unwrap().map(|leaf| leaf.cell);
                let next = beside.filter(leads_here).min_by_key(|&cell| u64::from(cell));
                assert_eq!((field.cost(cell), field.next(cell)), (Some(cost), next));
                assert_eq!(field.source(cell), next.map_or(Some(cell), |next| field.source(next)));
            }
        }
    }
}

#[test]
fn routes_and_fields_are_those_of_dijkstra() {
    // One scratch serves every planet, whatever its leaves and radius.
    let scratch = &mut PathScratch::new();
    let tolls = StepCost::new(2, |step: Step<Cell>| toll(step.from, step.to));
    let open = Walkable::new(|_: Leaf<Cell>| true).by_distance();
    for planet in boards() {
        check_routes(&planet, &tolls, scratch);
        check_routes(&planet, &tolls.by_distance(), scratch);
        check_routes(&planet, &open, scratch);
        check_fields(&planet, &tolls, scratch);
        check_fields(&planet, &tolls.by_distance(), scratch);
    }
}

#[test]
fn a_pentagon_has_five_neighbours_at_one_step() {
    let (planet, pentagon) = (planet(LodSettings::uniform(1)), "81083ffffffffff".parse().unwrap());
    let fly = Walkable::new(|_: Leaf<Cell>| true);
    let range = movement_range(&planet, pentagon, 1, &fly, &mut PathScratch::new()).unwrap();
    assert_eq!(range.iter().filter(|&(_, cost)| cost == 1).count(), 5);
}

#[test]
fn open_routes_follow_the_great_circle_over_poles_and_the_antimeridian() {
    let (planet, scratch) = (planet(LodSettings::uniform(3)), &mut PathScratch::new());
    let asked = std::cell::Cell::new(0);
    let fly = Walkable::new(|_: Leaf<Cell>| asked.replace(asked.get() + 1) >= 0);
    for places in [[(70.0, 0.0), (70.0, 180.0)], [(-5.0, 160.0), (5.0, -160.0)]] {
        let [start, goal] = places.map(|(lat, lng)| planet.leaf_at(lat, lng).unwrap().cell);
        let (request, direct_m) =
            (PathRequest::new(start, goal), LatLng::from(start).distance_m(goal.into()));
        asked.set(0);
        let route = astar_path(&planet, request, &fly.by_distance(), scratch).unwrap();
        assert!((direct_m..direct_m * 1.16).contains(&route.length_m), "{}", route.length_m);
        assert!((route.cost as f64 / 1000.0 - route.length_m).abs() < 0.1);
        assert!(asked.get() < 6 * 1000, "{} steps were priced", asked.get());

        // Of the many routes of fewest steps, it is the straight one.
        for &cell in &astar_path(&planet, request, &fly, scratch).unwrap().path {
            let via_m = [start, goal].map(|end| LatLng::from(end).distance_m(cell.into()));
            assert!(via_m[0] + via_m[1] < direct_m + 120e3);
        }
    }
}

#[test]
fn answers_do_not_depend_on_how_the_leaves_came_to_be() {
    let [direct, roundabout] = [&[][..], &PLACES[1..4]].map(|detours| {
        let mut planet: Planet = planet(LodSettings { hysteresis: 1.0, ..coarse() });
        for &place in detours.iter().chain(&PLACES[..1]) {
            planet.settle(&[]).unwrap();
            planet.settle(&above(place, 10.0)).unwrap();
        }
        let (ends, scratch) = (some_leaves(&planet, 2), &mut PathScratch::new());
        let rule = EntryCost::new(1, |leaf: Leaf<Cell>| Some(1 + noise(leaf.cell, 2) as u32 % 2));
        let field = flow_field(&planet, &FieldRequest::new([ends[0]]), &rule, scratch).unwrap();
        let request = PathRequest::new(ends[0], ends[1]).partial(true);
        let routes = [request, request.max_expansions(40)].map(|request| {
            astar_path(&planet, request, &rule.by_distance(), scratch).unwrap().clone()
        });
        assert_eq!(routes[1].status, PathStatus::LimitReached);
        (
            field.iter().map(|(cell, cost)| (cell, cost, field.next(cell))).collect::<Vec<_>>(),
            routes,
        )
    });
    assert_eq!(direct, roundabout);
    // The same on every platform.
    assert_eq!((direct.1[0].cost, direct.1[0].path.len()), (2_832_835_075, 73));
}

#[test]
fn a_failed_search_says_why_and_leaves_the_scratch_fit_for_use() {
    let (planet, scratch) = (boards().next().unwrap(), &mut PathScratch::new());
    let ends = some_leaves(&planet, 2);
    let (request, field) = (PathRequest::new(ends[0], ends[1]), FieldRequest::new([ends[0]]));
    let fly = Walkable::new(|_: Leaf<Cell>| true);
    let before = astar_path(&planet, request, &fly, scratch).unwrap().clone();

    let free = EntryCost::new(0, |leaf: Leaf<Cell>| Some(u32::from(leaf.cell != ends[1])));
    let error = distance_field(&planet, &field, &free, scratch).unwrap_err();
    assert!(matches!(error, PlanetError::StepBelowMinimum { cost: 0, min_cost: 1, .. }), "{error}");
    assert_eq!(*astar_path(&planet, request, &fly, scratch).unwrap(), before);

    let panics = Walkable::new(|leaf: Leaf<Cell>| leaf.cell != ends[1] || panic!("a rule's own"));
    let spread = AssertUnwindSafe(|| distance_field(&planet, &field, &panics, scratch));
    assert!(catch_unwind(spread).is_err());
    assert_eq!(*astar_path(&planet, request, &fly, scratch).unwrap(), before);

    let dear = EntryCost::new(u32::MAX, |_: Leaf<Cell>| Some(u32::MAX)).by_distance();
    let error = distance_field(&planet, &field, &dear, scratch).unwrap_err();
    assert!(matches!(error, PlanetError::CostTooLarge), "{error}");
    let refined = PathRequest::new(ends[0], CellIndex::base_cells().next().unwrap());
    assert!(matches!(astar_path(&planet, refined, &fly, scratch), Err(PlanetError::NotALeaf(_))));
}

#[test]
fn areas_are_what_fields_reach_and_never_rule_out_a_route() {
    let (walk, scratch) =
        (Walkable::new(|leaf: Leaf<Cell>| leaf.state.color > 1), &mut PathScratch::new());
    for planet in boards().take(4) {
        let (areas, edges) = (Components::new(&planet, &walk), edges(&planet, &walk));
        let members = planet.leaves().filter(|leaf| leaf.state.color > 1).count();
        assert_eq!(areas.iter().map(Area::cell_count).sum::<usize>(), members);
        for area in areas.iter() {
            let reached = dijkstra(&edges, &[area.label()]).into_keys();
            assert_eq!(area.cells().collect::<BTreeSet<_>>(), reached.collect());
        }
        let ends = some_leaves(&planet, 12);
        for (&start, &goal) in ends.iter().flat_map(|a| ends.iter().map(move |b| (a, b))) {
            let route = astar_path(&planet, PathRequest::new(start, goal), &walk, scratch).unwrap();
            assert_eq!(areas.rules_out(&planet, start, goal), route.status == PathStatus::NoPath);
        }
    }
}

#[test]
fn stale_areas_rule_out_nothing() {
    let (mut planet, scratch) = (boards().next().unwrap(), &mut PathScratch::new());
    let walk = Walkable::new(|leaf: Leaf<Cell>| leaf.state.color > 2);
    let mut areas = Components::new(&planet, &walk);
    let [start, goal] = [0, areas.area_count() - 1].map(|i| areas.iter().nth(i).unwrap().label());
    let request = PathRequest::new(start, goal).max_expansions(0).components(&areas);
    assert_eq!(astar_path(&planet, request, &walk, scratch).unwrap().status, PathStatus::NoPath);

    planet.fill(|_| Cell { color: 3, height: 0, age: 0 });
    let request = request.max_expansions(u64::MAX);
    assert_eq!(astar_path(&planet, request, &walk, scratch).unwrap().status, PathStatus::Found);
    areas.update(&planet, &walk);
    assert_eq!((areas.area_count(), areas.is_stale(&planet)), (1, false));
    assert!(areas.is_stale(&boards().next().unwrap()));
}

#[test]
fn a_field_is_stale_after_any_kind_of_change() {
    let mut planet: Planet<hex_sim::EcoCell> = planet(coarse());
    let (cell, before) = (planet.leaf_at(0.0, 0.0).unwrap().cell, planet.checkpoint());
    let fly = Walkable::new(|_: Leaf<hex_sim::EcoCell>| true);
    for change in 0..4 {
        let start = planet.leaf_at(0.0, 0.0).unwrap().cell;
        let range = movement_range(&planet, start, 1, &fly, &mut PathScratch::new()).unwrap();
        assert!(!range.is_stale(&planet));
        match change {
            0 => planet.set_state(cell, hex_sim::EcoCell::new(5, 1)).unwrap(),
            1 => _ = planet.step(&hex_sim::Ecosystem::default()),
            2 => planet.restore(&before).unwrap(),
            _ => _ = planet.update(&above(PLACES[0], 10.0)).unwrap(),
        }
        assert!(range.is_stale(&planet), "change {change}");
    }
}
