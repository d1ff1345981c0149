//! The ecosystem on graphs of unequal cells, and on the plane.

use hex_core::{Axial, Rectangle, Region, Schema, Unbounded};
use hex_store::{AlwaysResidentWorld, HexWorld, Residency, ResidencyConfig, SparseResidentWorld};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::{step_chunks, step_simulation};

const HEAVIEST: u64 = 7_u64.pow(15);

#[derive(Clone, Debug)]
struct Node {
    cell: EcoCell,
    weight: u64,
    frozen: bool,
    edges: Vec<usize>,
}

impl Node {
    fn new(cell: EcoCell, weight: u64) -> Self {
        Self { cell, weight, frozen: false, edges: Vec::new() }
    }
}

/// Joins the pairs, except where a cell would get more neighbours than the rule allows.
fn join(nodes: &mut [Node], pairs: impl IntoIterator<Item = (usize, usize)>) {
    let mut spare: Vec<_> = nodes.iter().map(|node| 8 * node.weight).collect();
    for (a, b) in pairs {
        let area = nodes[a].weight.min(nodes[b].weight);
        if a != b && area <= spare[a].min(spare[b]) {
            for (from, to) in [(a, b), (b, a)] {
                nodes[from].edges.push(to);
                spare[from] -= area;
            }
        }
    }
}

fn step(nodes: &mut [Node], rule: &Ecosystem, tick: u64) {
    let old = nodes.to_vec();
    let neighbour = |&i: &usize| Neighbour {
        frozen: old[i].frozen,
        ..Neighbour::on_planet(old[i].cell, i as u64, old[i].weight)
    };
    for (i, node) in nodes.iter_mut().enumerate().filter(|(_, node)| !node.frozen) {
        let neighbours: Vec<_> = node.edges.iter().map(neighbour).collect();
        node.cell =
            rule.next(node.cell, &neighbours, &Context::on_planet(0, tick, i as u64, node.weight));
    }
}

fn total(nodes: &[Node]) -> u128 {
    nodes.iter().map(|node| node.cell.total_water()).sum()
}

fn any_node() -> impl Strategy<Value = Node> {
    let weight =
        prop_oneof![Just(1), Just(HEAVIEST), 1..=HEAVIEST, (0..=15_u32).prop_map(|n| 7_u64.pow(n))];
    weight.prop_flat_map(|weight| {
        let full = u64::from(EcoCell::MAX_DEPTH_MM) * weight;
        let amount =
            || prop_oneof![0..20 * weight, 0..full, Just(full), Just(u64::MAX), any::<u64>()];
        let height = prop_oneof![-99..99, -9_000_000..9_000_000, any::<i32>()];
        (amount(), amount(), height, any::<u16>(), 0..12).prop_map(
            move |(water, vapour, height_mm, vegetation, kind)| {
                let cell = EcoCell { water, vapour, height_mm, vegetation, is_ground: kind != 0 };
                Node { frozen: kind == 1, ..Node::new(cell, weight) }
            },
        )
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// An amount that wrapped past either end would move the total by 2⁶⁴.
    #[test]
    fn water_is_conserved_on_any_weighted_graph(
        mut nodes in vec(any_node(), 20),
        pairs in vec((0..20_usize, 0..20_usize), 0..200),
        (rain, evaporation, growth, year) in any::<(u8, u8, u8, u16)>(),
        first_tick in 0..u64::MAX - 30,
    ) {
        join(&mut nodes, pairs);
        let before = nodes.clone();
        for tick in first_tick..first_tick + 30 {
            step(&mut nodes, &Ecosystem { rain, evaporation, growth, year }, tick);
            prop_assert_eq!(total(&nodes), total(&before));
            for (new, old) in nodes.iter().zip(&before) {
                let brim = u64::from(EcoCell::MAX_DEPTH_MM + 1) * old.weight;
                prop_assert!(new.cell.water <= brim.max(old.cell.water));
                prop_assert!(new.cell.vapour <= brim.max(old.cell.vapour));
                prop_assert!(old.cell.is_ground || new.cell == old.cell);
            }
        }
    }

    #[test]
    fn any_cell_has_a_colour(node in any_node()) {
        prop_assert_eq!(node.cell.rgb(node.weight) != [0; 3], node.cell.is_ground);
    }
}

#[test]
fn a_peak_and_a_pit_with_the_most_neighbours_stay_in_range() {
    let full = u64::from(EcoCell::MAX_DEPTH_MM) * HEAVIEST;
    for (hub_height, hub_amount, rim_amount) in [(9_000_000, full, 0), (0, 0, full)] {
        let node = |height_mm, amount| {
            Node::new(
                EcoCell { water: amount, vapour: amount, ..EcoCell::new(height_mm, 1) },
                HEAVIEST,
            )
        };
        let mut nodes = vec![node(4_000_000, rim_amount); 9];
        nodes[0] = node(hub_height, hub_amount);
        join(&mut nodes, (1..9).map(|rim| (0, rim)));
        step(&mut nodes, &Ecosystem::default(), 0);
        assert_eq!((nodes[0].cell.water, nodes[0].cell.vapour), (rim_amount, rim_amount));
    }
}

/// A valley across a strip of cells, with its floor in the middle, after a year.
fn valley(weight: u64) -> Vec<EcoCell> {
    let side = |i: i32| Node::new(EcoCell::new(1000 + (i - 10).abs() * 50_000, weight), weight);
    let mut nodes: Vec<_> = (0..=20).map(side).collect();
    join(&mut nodes, (0..20).flat_map(|i| [(i, i + 1); 3]));
    (0..240).for_each(|tick| step(&mut nodes, &Ecosystem::default(), tick));
    nodes.iter().map(|node| node.cell).collect()
}

#[test]
fn water_gathers_in_the_valley_and_plants_follow_it() {
    let cells = valley(1);
    assert!(cells[..=10].is_sorted_by_key(|cell| cell.water));
    let (ridge, bank, lake) = (cells[0], cells[9], cells[10]);
    assert!(lake.water > 50 * ridge.water);
    assert!(ridge.vegetation < 10_000 && bank.vegetation > 50_000 && lake.vegetation < 1000);
}

#[test]
fn the_size_of_equal_cells_changes_nothing_per_area() {
    for (small, large) in valley(1).into_iter().zip(valley(HEAVIEST)) {
        assert_eq!((small.water * HEAVIEST, small.vegetation), (large.water, large.vegetation));
    }
}

/// Hills, pits and some sea.
fn hilly(at: Axial) -> EcoCell {
    EcoCell::new((at.q * at.q + 7 * at.r + at.q * at.r).rem_euclid(23) * 2000 - 5000, 1)
}

/// Steps a patch of hills, now whole and now one chunk of it, and returns its hash.
fn run<R: Residency>(world: &mut HexWorld<R, EcoCell>) -> u64 {
    let total = |world: &HexWorld<R, EcoCell>| -> u128 {
        world.filled_cells().map(|cell| cell.unwrap().1.total_water()).sum()
    };
    world.fill_region(Region::new((-20, -5), (44, 40)), hilly).unwrap();
    let before = (total(world), world.chunk_count());
    for _ in 0..15 {
        step_simulation(world, &Ecosystem::default()).unwrap();
        step_chunks(world, &Ecosystem::default(), [(0, 0)]).unwrap();
        assert_eq!((total(world), world.chunk_count()), before);
    }
    world.content_hash().unwrap()
}

#[test]
fn water_is_conserved_on_the_plane_with_a_pinned_hash_under_any_budget() {
    let config = ResidencyConfig::with_budget(EcoCell::PAGE_BYTE_SIZE);
    let sparse = run(&mut SparseResidentWorld::<Unbounded, EcoCell>::new(config).unwrap());
    let resident = run(&mut AlwaysResidentWorld::<Unbounded, EcoCell>::new());
    assert_eq!([sparse, resident], [16049017212541724906; 2]);
}

#[test]
fn water_is_conserved_across_the_seam_of_a_wrapping_map() {
    let map = Rectangle::new(40, 20).unwrap();
    let hash = |map| run(&mut AlwaysResidentWorld::with_shape(map));
    assert_ne!(hash(map.wrapping().unwrap()), hash(map));
}
