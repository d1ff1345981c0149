//! A map with its world, its rule and the routes to ask for, made only if a row needs them.

use std::cell::LazyCell;

use hex_benches::{Bench, Rng};
use hex_world::VectorLevel;
use hex_world::prelude::*;

use crate::maps::Map;

pub(crate) type Pair = (Axial, Axial);

/// A map under a rule.
pub(crate) struct Case<M> {
    pub(crate) name: &'static str,
    pub(crate) movement: M,
    pub(crate) scene: LazyCell<Scene, Box<dyn FnOnce() -> Scene>>,
}

pub(crate) struct Scene {
    pub(crate) map: Map,
    pub(crate) world: AlwaysResidentWorld,
    /// The cells of the largest connected part.
    pub(crate) mainland: DistanceField,
    /// One of those.
    pub(crate) centre: Axial,
    /// Random pairs of those.
    pub(crate) far_pairs: Vec<Pair>,
}

impl<M> Case<M> {
    pub(crate) fn new(name: &'static str, routes: usize, movement: M, map: fn() -> Map) -> Self {
        Self { name, movement, scene: LazyCell::new(Box::new(move || Scene::new(map(), routes))) }
    }
}

impl Scene {
    fn new(map: Map, routes: usize) -> Self {
        let (world, mut rng) = (map.fill(world_empty()), Rng(2));
        loop {
            let centre = rng.position(map.side);
            let request = FieldRequest::new([centre]);
            let mainland =
                distance_field(&world, &request, &walk(), &mut PathScratch::new()).unwrap();
            if world.get_cell(centre).color != 0
                && mainland.cell_count() as u64 * 2 > world.cell_count()
            {
                let mut scene = Self { map, world, mainland, centre, far_pairs: Vec::new() };
                scene.far_pairs = scene.pairs(routes, None);
                return scene;
            }
        }
    }

    /// Random pairs that are joined by a route, of at most `max_steps` if that is given.
    pub(crate) fn pairs(&self, count: usize, max_steps: Option<u32>) -> Vec<Pair> {
        let (mut rng, mut scratch, reach) = (Rng(3), PathScratch::new(), max_steps.unwrap_or(1));
        let pairs = std::iter::repeat_with(|| {
            let (from, near) = (rng.position(self.map.side), rng.position(2 * reach + 1));
            let [q, r] = [from.q + near.q, from.r + near.r].map(|v| v - reach as i32);
            (from, if max_steps.is_none() { rng.position(self.map.side) } else { Axial::new(q, r) })
        });
        let joined = pairs.filter(|&(from, to)| {
            let is_near = |steps: u32| {
                let request = PathRequest::new(from, to).max_cost(steps.into());
                astar_path(&self.world, request, &walk(), &mut scratch).unwrap().goal.is_some()
            };
            from != to
                && self.mainland.contains(from)
                && self.mainland.contains(to)
                && max_steps.is_none_or(is_near)
        });
        joined.take(count).collect()
    }

    /// The world, with these vector instructions.
    pub(crate) fn world_at(&self, level: VectorLevel) -> AlwaysResidentWorld {
        let mut world = self.world.clone();
        world.set_vector_level(level);
        world
    }
}

fn walk() -> impl Movement<Cell> {
    Walkable::new(|_, cell: Cell| cell.color != 0)
}

/// Those that are wanted of a row at the best vector level, and its twin at AVX2 if that is another.
pub(crate) fn levels(bench: &Bench, name: &str) -> Vec<(String, VectorLevel)> {
    let avx2 = VectorLevel::all().skip(1).find(|level| level.name() == "AVX2");
    let twin = avx2.map(|level| (format!("{name}_avx2"), level));
    let rows = std::iter::once((name.to_owned(), VectorLevel::best())).chain(twin);
    rows.filter(|(name, _)| bench.wants(name)).collect()
}
