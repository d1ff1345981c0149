//! Random worlds and rules, and a plain Dijkstra.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use hex_core::{Axial, Cell, ChunkKey, Direction, InChunk, OffsetLayout, Rectangle, Region, Shape};
use hex_path::{CostKind, Movement, PathRequest, PathScratch, Route, Step, Walkable, astar_path};
use hex_store::{AlwaysResidentWorld, HexWorld, Residency, ResidencyConfig, SparseResidentWorld};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub(crate) const WALL: Cell = Cell { color: 1, height: 0, age: 0 };

pub(crate) fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Default::default()
    }
}

/// Walks on empty cells, which never end.
pub(crate) fn plain() -> Walkable<fn(Axial, Cell) -> bool> {
    Walkable::new(|_, cell| cell.color == 0)
}

/// An endless plain with walls at these cells.
pub(crate) fn walled(walls: impl IntoIterator<Item = Axial>) -> AlwaysResidentWorld {
    let mut world = hex_store::world_empty();
    for wall in walls {
        let Ok(()) = world.set_cell(wall, WALL);
    }
    world
}

pub(crate) fn route<R: Residency>(
    world: &HexWorld<R>,
    request: PathRequest<'_>,
    movement: &dyn Movement<Cell>,
) -> Route {
    astar_path(world, request, movement, &mut PathScratch::new()).unwrap().clone()
}

pub(crate) fn mix(seed: u64, position: Axial) -> u64 {
    let bits = seed ^ (u64::from(position.q as u32) << 32 | u64::from(position.r as u32));
    let bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits >> 32
}

/// Rules for worlds in which colour 0 is a wall.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rule {
    /// Every step costs this.
    Even(u32),
    /// The colour entered, less 1, times `scale`, plus `min`.
    Entry { min: u32, scale: u32 },
    /// Uphill is dear, and rivers cut some steps in one direction only.
    Slopes,
    /// Mostly 1, and now and then enormous.
    Tolls,
}

impl Movement<Cell> for Rule {
    fn min_cost(&self) -> u32 {
        match *self {
            Self::Even(min) | Self::Entry { min, .. } => min,
            Self::Slopes => 2,
            Self::Tolls => 1,
        }
    }

    fn kind(&self) -> CostKind {
        match self {
            Self::Even(_) => CostKind::Uniform,
            Self::Slopes | Self::Entry { min: 0, .. } => CostKind::PerStep,
            _ => CostKind::PerCell,
        }
    }

    fn cost(&self, step: Step<Cell>) -> Option<u32> {
        let color = u32::from(step.to_cell.color.checked_sub(1)?);
        match *self {
            Self::Even(cost) => Some(cost),
            Self::Entry { min, scale } => Some(min + color * scale),
            Self::Slopes => {
                let river = mix(mix(step.direction as u64, step.from), step.to).is_multiple_of(7);
                let climb = step.to_cell.height.saturating_sub(step.from_cell.height);
                (!river).then_some(2 + u32::from(climb / 32))
            }
            Self::Tolls => Some([1, 1, 1 << 28, u32::MAX][color as usize]),
        }
    }
}

pub(crate) fn rules() -> impl Strategy<Value = Rule> {
    let entry = |min, scale| Rule::Entry { min, scale };
    prop::sample::select(vec![
        Rule::Even(1),
        Rule::Even(1),
        Rule::Even(0),
        Rule::Even(1 << 25),
        entry(1, 1),
        entry(0, 1),
        entry(100, 977),
        entry(250, 100),
        entry(1 << 30, 1 << 29),
        Rule::Slopes,
        Rule::Tolls,
    ])
}

/// A finite random world.
#[derive(Clone, Debug)]
pub(crate) struct Land<H> {
    pub(crate) shape: H,
    region: Region,
    pub(crate) seed: u64,
    wall_percent: u64,
}

/// Lands in the endless plane, around the origin and in the corners of the coordinate range.
pub(crate) fn islands() -> impl Strategy<Value = Land<hex_core::Unbounded>> {
    let centres = vec![(0, 0), (0, 0), (i32::MAX - 20, i32::MIN + 20), (i32::MIN + 9, i32::MIN)];
    (prop::sample::select(centres), 3..45u32).prop_flat_map(|(centre, radius)| {
        lands(hex_core::Unbounded, Region::around(centre, radius))
    })
}

/// Maps of every layout, most of which wrap.
pub(crate) fn maps() -> impl Strategy<Value = Land<Rectangle>> {
    use OffsetLayout::{EvenQ, EvenR, OddQ, OddR};
    let layouts = prop::sample::select(vec![OddR, EvenR, OddQ, EvenQ]);
    let widths = prop_oneof![3..10u32, 10..110u32];
    (widths, 1..70u32, layouts).prop_flat_map(|(width, height, layout)| {
        let map = Rectangle::with_layout(width, height, layout).unwrap();
        let map = map.wrapping().unwrap_or(map);
        lands(map, map.bounds().unwrap())
    })
}

/// As [`maps`], but about half of those that can wrap both ways do.
pub(crate) fn maps_and_tori() -> impl Strategy<Value = Land<Rectangle>> {
    (maps(), any::<bool>()).prop_map(|(land, is_torus)| {
        let torus = land.shape.torus().ok().filter(|_| is_torus);
        Land { shape: torus.unwrap_or(land.shape), ..land }
    })
}

/// Maps on which most routes are long: plain ones, cylinders and tori.
pub(crate) fn continents() -> impl Strategy<Value = Land<Rectangle>> {
    let layouts = prop::sample::select(OffsetLayout::ALL.to_vec());
    (50..100u32, 30..60u32, layouts, 0..3usize).prop_flat_map(|(width, height, layout, seams)| {
        let map = Rectangle::with_layout(2 * width, 2 * height, layout).unwrap();
        let map = [Ok(map), map.wrapping(), map.torus()][seams].unwrap();
        lands(map, map.bounds().unwrap())
    })
}

pub(crate) fn lands<H: Shape>(shape: H, region: Region) -> impl Strategy<Value = Land<H>> {
    (any::<u64>(), prop::sample::select(vec![0, 5, 20, 35, 48]))
        .prop_map(move |(seed, wall_percent)| Land::new(shape, region, seed, wall_percent))
}

impl<H: Shape> Land<H> {
    pub(crate) fn new(shape: H, region: Region, seed: u64, wall_percent: u64) -> Self {
        Self { shape, region, seed, wall_percent }
    }

    pub(crate) fn cell(&self, position: Axial) -> Cell {
        let bits = mix(self.seed, position);
        if !self.region.contains(position) || bits % 100 < self.wall_percent {
            return Cell::default();
        }
        Cell { color: 1 + (bits >> 8) as u8 % 4, height: (bits >> 16) as u8, age: 0 }
    }

    pub(crate) fn positions(&self) -> Vec<Axial> {
        self.region.positions().filter(|&position| self.shape.contains(position)).collect()
    }

    /// Random positions, walls among them.
    pub(crate) fn pick(&self, count: usize) -> Vec<Axial> {
        let all = self.positions();
        let pick = |i| all[mix(!self.seed, Axial::new(i as i32, 0)) as usize % all.len()];
        (0..count).map(pick).collect()
    }

    pub(crate) fn world(&self) -> AlwaysResidentWorld<H> {
        self.fill(AlwaysResidentWorld::with_shape(self.shape))
    }

    /// A sparse world with a random `pages` of its chunks in memory.
    pub(crate) fn sparse(&self, pages: usize) -> SparseResidentWorld<H> {
        let config = ResidencyConfig::with_budget(pages * 4096);
        let mut world = self.fill(SparseResidentWorld::with_shape(self.shape, config).unwrap());
        let mut keys: Vec<ChunkKey> = world.chunk_keys();
        keys.sort_by_key(|key| mix(self.seed, key.origin()));
        keys.into_iter().for_each(|key| world.ensure_resident(key).unwrap());
        world
    }

    fn fill<R: Residency>(&self, mut world: HexWorld<R>) -> HexWorld<R> {
        for position in self.positions() {
            world.set_cell(position, self.cell(position)).unwrap();
        }
        world
    }

    /// What the step between two neighbours costs.
    pub(crate) fn step(&self, rule: Rule, from: Axial, to: Axial) -> Option<u64> {
        let leads_there = |&way: &Direction| self.shape.neighbour(from, way) == Some(to);
        let way = Direction::ALL.into_iter().find(leads_there).expect("the cells are adjacent");
        rule.cost(Step::new((from, self.cell(from)), way, (to, self.cell(to)))).map(u64::from)
    }

    pub(crate) fn walk(&self, rule: Rule, path: &[Axial]) -> Option<u64> {
        path.windows(2).map(|pair| self.step(rule, pair[0], pair[1])).sum()
    }

    /// The cost from the nearest source to each cell.
    pub(crate) fn costs_from(&self, rule: Rule, sources: &[Axial]) -> BTreeMap<Axial, u64> {
        dijkstra(self.shape, sources, |from, to| self.step(rule, from, to))
    }
}

pub(crate) fn dijkstra(
    shape: impl Shape,
    sources: &[Axial],
    step: impl Fn(Axial, Axial) -> Option<u64>,
) -> BTreeMap<Axial, u64> {
    let mut costs = BTreeMap::new();
    let mut heap: BinaryHeap<_> = sources.iter().map(|&source| Reverse((0, source))).collect();
    while let Some(Reverse((cost, here))) = heap.pop() {
        if *costs.entry(here).or_insert(u64::MAX) == u64::MAX {
            costs.insert(here, cost);
            let around = Direction::ALL.into_iter().filter_map(|way| shape.neighbour(here, way));
            heap.extend(around.filter_map(|next| Some(Reverse((cost + step(here, next)?, next)))));
        }
    }
    costs
}

/// The keys of the chunks that hold these cells.
pub(crate) fn keys<const N: usize>(cells: [(i32, i32); N]) -> [ChunkKey; N] {
    cells.map(InChunk::chunk_key)
}
