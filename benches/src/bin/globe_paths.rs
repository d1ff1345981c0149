//! Routes and fields on the planet, beside the pathfinding crate over flat arrays.

use ahash::AHashMap;
use hex_benches::{Bench, Rng, timed};
use hex_world::globe::path::{
    EntryCost, FieldRequest, Movement, PathRequest, PathScratch, Walkable, astar_path,
    distance_field,
};
use hex_world::prelude::*;
use pathfinding::prelude::{astar, dijkstra_all};

/// The cells of resolution 4.
const CELLS: usize = 288_122;

const ROUTES: usize = 8;

fn main() {
    let bench = Bench::from_args("globe_paths");
    let mixed = LodSettings { refine_distance: 64.0, max_leaves: CELLS, ..LodSettings::default() };
    let sea = Walkable::new(|leaf: Leaf<Cell>| leaf.ground.height_mm < 0);
    let anywhere = EntryCost::new(1, |leaf: Leaf<Cell>| Some(leaf.state.color.into()));
    for (name, lod) in [("uniform", LodSettings::uniform(4)), ("mixed", mixed)] {
        let config = PlanetConfig::with_seed(7).lod(lod);
        let mut planet: Planet = Planet::new(config).expect("the settings are valid");
        let viewpoint = Viewpoint::new(20.0, 30.0, 100.0).expect("the place is on the map");
        planet.settle(&[viewpoint]).expect("the disk works");
        planet.fill(|leaf| {
            let color =
                [1, 1, 2, 3, 2, 3, 4, 6, 8, 3, 4][usize::from(leaf.ground.biome.color()) - 1];
            Cell { color, height: 0, age: 0 }
        });
        routes(&bench, &format!("routes/{name}/sea-by-distance"), &planet, &sea.by_distance());
        routes(
            &bench,
            &format!("routes/{name}/costs-by-distance"),
            &planet,
            &anywhere.by_distance(),
        );
        routes(&bench, &format!("routes/{name}/costs-by-steps"), &planet, &anywhere);
        field(&bench, &format!("field/{name}/costs-by-distance"), &planet, &anywhere.by_distance());
        field(&bench, &format!("field/{name}/costs-by-steps"), &planet, &anywhere);
    }
}

/// The planet as flat arrays. Each leaf's allowed steps are listed with their whole costs.
struct Flat {
    cells: Vec<CellIndex>,
    centres: Vec<[f64; 3]>,
    starts: Vec<u32>,
    steps: Vec<(u32, u32)>,
    /// The least that any step costs for its angle.
    cost_per_radian: f64,
}

impl Flat {
    fn new(planet: &Planet, rule: &impl Movement<Cell>) -> Self {
        let cells: Vec<_> = planet.leaves().map(|leaf| leaf.cell).collect();
        let numbers: AHashMap<_, u32> = cells.iter().copied().zip(0..).collect();
        let centres = planet.leaves().map(|leaf| leaf.centre.to_unit()).collect();
        let (mut starts, mut steps, mut cost_per_radian) = (vec![0], Vec::new(), f64::MAX);
        for &from in &cells {
            for to in planet.neighbours(from).expect("it is a leaf") {
                let step = planet.step_between(from, to.cell).expect("they touch");
                let Some(cost) = rule.cost(step) else { continue };
                let length_mm = step.length_mm();
                let cost = u64::from(cost) * if rule.is_by_distance() { length_mm } else { 1 };
                let radians = length_mm as f64 / 1000.0 / planet.radius_m();
                cost_per_radian = cost_per_radian.min(cost as f64 / radians);
                steps.push((numbers[&to.cell], cost.try_into().expect("a step fits 32 bits")));
            }
            starts.push(steps.len() as u32);
        }
        Self { cells, centres, starts, steps, cost_per_radian }
    }

    fn successors(&self, at: u32) -> impl Iterator<Item = (u32, u64)> + use<'_> {
        let [start, end] = [at, at + 1].map(|at| self.starts[at as usize] as usize);
        self.steps[start..end].iter().map(|&(to, cost)| (to, cost.into()))
    }

    #[expect(clippy::disallowed_methods, reason = "the baseline gets the quickest trigonometry")]
    fn estimate(&self, from: u32, to: u32) -> u64 {
        let [[a, b, c], [x, y, z]] = [from, to].map(|at| self.centres[at as usize]);
        let chord = ((a - x) * (a - x) + (b - y) * (b - y) + (c - z) * (c - z)).sqrt();
        (((0.5 * chord).min(1.0).asin() * 1.9999 - 4e-9) * self.cost_per_radian) as u64
    }

    fn route_cost(&self, [from, to]: [u32; 2]) -> Option<u64> {
        let estimate = |&at: &u32| self.estimate(at, to);
        Some(astar(&from, |&at| self.successors(at), estimate, |&at| at == to)?.1)
    }
}

/// Routes between random leaves that are at least 100 steps apart.
fn routes(bench: &Bench, name: &str, planet: &Planet, rule: &impl Movement<Cell>) {
    if !bench.wants(name) {
        return;
    }
    let (flat, mut scratch, mut rng) = (Flat::new(planet, rule), PathScratch::new(), Rng(1));
    let mut route = |ends: [u32; 2]| {
        let [from, to] = ends.map(|end| flat.cells[end as usize]);
        let route = astar_path(planet, PathRequest::new(from, to), rule, &mut scratch);
        route.map(|route| (route.cost, route.path.len())).expect("the rule is sound")
    };
    let ends = std::iter::repeat_with(|| [(); 2].map(|()| rng.below(flat.cells.len() as u32)));
    let pairs: Vec<_> = ends.filter(|&ends| route(ends).1 > 100).take(ROUTES).collect();
    bench.compare(
        name,
        5.0,
        (ROUTES as u64, "route"),
        || timed(|| pairs.iter().map(|&ends| Some(route(ends).0)).collect::<Vec<_>>()),
        || timed(|| pairs.iter().map(|&ends| flat.route_cost(ends)).collect()),
    );
}

/// The cost and the way to every leaf. The answers compared are the count and the sum of the costs.
fn field(bench: &Bench, name: &str, planet: &Planet, rule: &impl Movement<Cell>) {
    if !bench.wants(name) {
        return;
    }
    let (flat, mut scratch, source) = (Flat::new(planet, rule), PathScratch::new(), 1000);
    let request = FieldRequest::new([flat.cells[source as usize]]);
    let ours = || {
        timed(|| distance_field(planet, &request, rule, &mut scratch).expect("the rule is sound"))
            .answering(|field| (field.cell_count(), field.iter().map(|leaf| leaf.1).sum::<u64>()))
    };
    let baseline = || {
        timed(|| dijkstra_all(&source, |&at| flat.successors(at)))
            .answering(|field| (field.len() + 1, field.values().map(|leaf| leaf.1).sum()))
    };
    bench.compare(name, 10.0, (flat.cells.len() as u64, "leaf"), ours, baseline);
}
