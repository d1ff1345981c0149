//! Routes and fields beside the pathfinding crate over a flat array, and sight beside hexx.

mod maps;

use std::cell::LazyCell;

use hex_benches::{Bench, Rng, Run, timed, with_threads};
use hex_world::prelude::*;
use hexx::Hex;
use maps::Map;
use pathfinding::prelude::{astar, dijkstra_all};

const SIDE: u32 = 1024;

fn main() {
    let bench = Bench::from_args("path");
    let unit = Walkable::new(|_, cell: Cell| cell.color != 0);
    let weighted =
        EntryCost::new(1, |_, cell: Cell| (cell.color != 0).then_some(cell.color.into()));
    let any_rule = StepCost::new(1, |step| weighted.cost(step));
    let scattered = LazyCell::new(|| Scene::new(Map::scattered(SIDE, 30)));
    let terrain = LazyCell::new(|| Scene::new(Map::terrain(SIDE)));
    let rooms = LazyCell::new(|| Scene::new(Map::rooms(SIDE)));
    let small = LazyCell::new(|| Scene::new(Map::scattered(64, 30)));

    routes(&bench, "scattered", [4.0, 3.0], 48, &|| &scattered, &unit);
    routes(&bench, "terrain", [7.0, 3.0], 12, &|| &terrain, &weighted);
    routes(&bench, "rooms", [8.0, 3.0], 24, &|| &rooms, &unit);
    routes(&bench, "small_map", [0.0, 0.0], 500, &|| &small, &unit);
    routes(&bench, "terrain_any_rule", [0.0, 0.0], 6, &|| &terrain, &any_rule);
    fields(&bench, "terrain", 10.0, &|| &terrain, &weighted);
    fields(&bench, "unit_scattered", 30.0, &|| &scattered, &unit);
    fields(&bench, "unit_rooms", 30.0, &|| &rooms, &unit);
    for (radius, eyes) in [(8, 2000), (64, 60)] {
        for percent in [0, 2, 10] {
            sight(&bench, radius, percent, eyes);
        }
    }
    if bench.wants("batch_two_threads") {
        let pairs = terrain.pairs(32, SIDE);
        let requests: Vec<_> = pairs.iter().map(|&(from, to)| PathRequest::new(from, to)).collect();
        let world = &terrain.world;
        let run = |threads| {
            with_threads(threads, || timed(|| astar_batch(world, &requests, &weighted)))
                .answering(|routes| routes.into_iter().map(Result::unwrap).collect::<Vec<_>>())
        };
        bench.compare("batch_two_threads", 0.0, (32, "route"), || run(2), || run(1));
    }
}

struct Scene {
    map: Map,
    world: AlwaysResidentWorld,
    /// The cells of the largest connected part.
    mainland: DistanceField,
    centre: Axial,
}

impl Scene {
    fn new(map: Map) -> Self {
        let (world, mut rng) = (map.fill(world_empty()), Rng(2));
        let walk = Walkable::new(|_, cell: Cell| cell.color != 0);
        loop {
            let centre = rng.position(map.side);
            let request = FieldRequest::new([centre]);
            let mainland =
                distance_field(&world, &request, &walk, &mut PathScratch::new()).unwrap();
            if world.get_cell(centre).color != 0
                && mainland.cell_count() as u64 * 2 > world.cell_count()
            {
                return Self { map, world, mainland, centre };
            }
        }
    }

    /// Random pairs that are joined by a route, of at most `max_steps` unless that is the side.
    fn pairs(&self, count: usize, max_steps: u32) -> Vec<(Axial, Axial)> {
        let (mut rng, mut scratch) = (Rng(3), PathScratch::new());
        let walk = Walkable::new(|_, cell: Cell| cell.color != 0);
        let is_far = max_steps == SIDE;
        let pairs = std::iter::repeat_with(|| {
            let (from, near) = (rng.position(self.map.side), rng.position(2 * max_steps + 1));
            let [q, r] = [from.q + near.q, from.r + near.r].map(|v| v - max_steps as i32);
            (from, if is_far { rng.position(self.map.side) } else { Axial::new(q, r) })
        });
        let joined = pairs.filter(|&(from, to)| {
            let request = PathRequest::new(from, to).max_cost(max_steps.into());
            from != to
                && self.mainland.contains(from)
                && self.mainland.contains(to)
                && (is_far
                    || astar_path(&self.world, request, &walk, &mut scratch)
                        .unwrap()
                        .goal
                        .is_some())
        });
        joined.take(count).collect()
    }
}

fn routes<'s>(
    bench: &Bench,
    name: &str,
    [far_target, short_target]: [f64; 2],
    count: usize,
    scene: &dyn Fn() -> &'s Scene,
    movement: &impl Movement<Cell>,
) {
    let mut scratch = PathScratch::new();
    for (kind, target, count, max_steps) in
        [("route", far_target, count, SIDE), ("short", short_target, 2000, 19)]
    {
        let (name, sparse_name) = (format!("{kind}_{name}"), format!("{kind}_{name}_sparse"));
        if !bench.wants(&name) && !bench.wants(&sparse_name) {
            continue;
        }
        let (Scene { map, world, .. }, pairs) = (scene(), scene().pairs(count, max_steps));
        let per_route = (count as u64, "route");
        bench.compare(
            &name,
            target,
            per_route,
            || our_routes(world, &pairs, movement, &mut scratch),
            || their_routes(map, &pairs),
        );
        if target > 0.0 && bench.wants(&sparse_name) {
            let config = ResidencyConfig::with_budget(1 << 24);
            let sparse: SparseResidentWorld = map.fill(SparseResidentWorld::new(config).unwrap());
            let mut other = PathScratch::new();
            bench.compare(
                &sparse_name,
                0.85,
                per_route,
                || our_routes(&sparse, &pairs, movement, &mut other),
                || our_routes(world, &pairs, movement, &mut scratch),
            );
        }
    }
}

fn our_routes<R: Residency>(
    world: &HexWorld<R>,
    pairs: &[(Axial, Axial)],
    movement: &impl Movement<Cell>,
    scratch: &mut PathScratch,
) -> Run<Vec<u64>> {
    let cost = |&(from, to): &(Axial, Axial)| {
        astar_path(world, PathRequest::new(from, to), movement, scratch).unwrap().cost
    };
    timed(|| pairs.iter().map(cost).collect())
}

fn their_routes(map: &Map, pairs: &[(Axial, Axial)]) -> Run<Vec<u64>> {
    let cost = |&(from, to): &(Axial, Axial)| {
        let goal = map.index(to);
        let estimate = |&index: &u32| map.position(index).distance(to) as u32;
        let route = astar(&map.index(from), |&at| map.successors(at), estimate, |&at| at == goal);
        u64::from(route.unwrap().1)
    };
    timed(|| pairs.iter().map(cost).collect())
}

fn fields<'s>(
    bench: &Bench,
    name: &str,
    target: f64,
    scene: &dyn Fn() -> &'s Scene,
    movement: &impl Movement<Cell>,
) {
    let name = format!("field_{name}");
    if !bench.wants(&name) {
        return;
    }
    let Scene { map, world, mainland, centre } = scene();
    let (request, mut scratch) = (FieldRequest::new([*centre]), PathScratch::new());
    let ours = || {
        timed(|| distance_field(world, &request, movement, &mut scratch).unwrap())
            .answering(|field| field.iter().map(|(_, cost)| cost).sum::<u64>())
    };
    let theirs = || {
        timed(|| dijkstra_all(&map.index(*centre), |&at| map.successors(at)))
            .answering(|field| field.into_values().map(|(_, cost)| u64::from(cost)).sum::<u64>())
    };
    bench.compare(&name, target, (mainland.cell_count() as u64, "cell"), ours, theirs);
}

/// hexx draws rounded lines to the rim, and so sees other cells than we do once anything blocks.
/// Only on open ground can the counts be compared.
fn sight(bench: &Bench, radius: u32, percent: u32, count: u64) {
    let name = format!("sight_{radius}_blocked_{percent}%");
    if !bench.wants(&name) {
        return;
    }
    let map = Map::scattered(SIDE, percent);
    let (world, mut rng, mut view) = (map.fill(world_empty()), Rng(4), FieldOfView::new());
    let margin = Axial::new(radius as i32, radius as i32);
    let eyes: Vec<_> = std::iter::from_fn(|| rng.position(SIDE - 2 * radius).checked_add(margin))
        .filter(|&eye| map.cost(map.index(eye)) != 0)
        .take(count as usize)
        .collect();
    let mut ours = |&eye: &Axial| {
        field_of_view(&world, eye, radius, |_, cell| cell.color == 0, &mut view).unwrap();
        view.cell_count()
    };
    let theirs = |eye: &Axial| {
        let blocks = |hex: Hex| map.cost(map.index(Axial::new(hex.x, hex.y))) == 0;
        hexx::algorithms::range_fov(Hex::new(eye.q, eye.r), radius, blocks).len()
    };
    let comparable = |seen: usize| (percent == 0).then_some(seen);
    bench.compare(
        &name,
        10.0,
        (count, "view"),
        || timed(|| eyes.iter().map(&mut ours).sum()).answering(comparable),
        || timed(|| eyes.iter().map(theirs).sum()).answering(comparable),
    );
}
