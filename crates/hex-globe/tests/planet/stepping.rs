//! Rules on the planet, and the hashes that pin them.

use std::collections::{BTreeMap, BTreeSet};

use hex_core::Cell;
use hex_globe::{LodSettings, Planet};
use hex_sim::{Context, EcoCell, Ecosystem, Neighbour, Simulation};

use crate::support::*;

/// Reads everything that a rule is told, in order.
struct Stir;

impl Simulation for Stir {
    type State = Cell;

    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], context: &Context) -> Cell {
        let start = context.random(0) ^ context.weight ^ u64::from(cell.age);
        let bits = neighbours.iter().fold(start, |bits, other| {
            assert!(!other.frozen && other.direction.is_none());
            let seen = context.edge_random(other, 0) ^ other.weight ^ u64::from(other.state.age);
            bits.wrapping_mul(31).wrapping_add(seen)
        });
        Cell { age: (bits % 65521) as u16, ..cell }
    }

    fn seed(&self) -> u64 {
        5
    }
}

#[test]
fn a_step_equals_the_rule_applied_leaf_by_leaf() {
    let mut planet: Planet = planet(coarse());
    // A long way reorders the leaves in memory, and a short one leaves them scattered.
    let track = PLACES.into_iter().flat_map(|place| [above(place, 10.0), above(place, 14.0)]);
    for (tick, viewpoints) in (0..).zip(track) {
        planet.settle(&viewpoints).unwrap();
        let next = |leaf: hex_globe::Leaf<Cell>| {
            let neighbours: Vec<_> = (planet.neighbours(leaf.cell).unwrap())
                .map(|other| Neighbour::on_planet(other.state, other.cell.into(), other.weight))
                .collect();
            let context = Context::on_planet(5, tick, leaf.cell.into(), leaf.weight);
            (leaf.cell, Stir.next(leaf.state, &neighbours, &context))
        };
        let expected: BTreeMap<_, _> = planet.leaves().map(next).collect();
        planet.step(&Stir);
        assert!(planet.leaves().map(|leaf| (leaf.cell, leaf.state)).eq(expected));
        assert_eq!(planet.tick(), tick + 1);
    }
}

#[test]
fn the_pinned_hash_of_a_flight_holds_under_any_budget() {
    for budget in [8192, 1 << 24] {
        let mut planet = Planet::<EcoCell>::new(config().byte_budget(budget)).unwrap();
        fly(&mut planet, 0..100);
        assert_eq!(planet.content_hash(), 0x6cd2_cec7_82f0_2cf3);
    }
}

#[test]
fn the_pinned_hash_of_many_leaves_holds_on_any_number_of_threads() {
    for threads in [1, 2, 5] {
        let mut planet: Planet = planet(LodSettings { refine_distance: 16.0, ..coarse() });
        planet.settle(&above(PENTAGON, 0.0)).unwrap();
        assert!(planet.leaf_count() > 20_000);
        planet.fill(|leaf| {
            let [x, y, z] = leaf.centre.steps();
            Cell { age: (x ^ y ^ z ^ leaf.ground.height_mm) as u16, ..leaf.ground.to_cell() }
        });
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| (0..3).for_each(|_| _ = planet.step(&Stir)));
        assert_eq!(planet.content_hash(), 0x7917_ac2b_4989_10f5);
    }
}

#[test]
fn the_ecosystem_grows_plants_on_land_only() {
    let mut planet = planet::<EcoCell>(LodSettings::uniform(1));
    (0..200).for_each(|_| _ = planet.step(&Ecosystem::default()));
    let green: Vec<_> = planet.leaves().filter(|leaf| leaf.state.vegetation > 0).collect();
    assert!(green.len() > 100 && green.iter().all(|leaf| !leaf.ground.biome.is_sea()));
}

/// Dry, brimming and overfull cells side by side, on cliffs, make every flow as large as it can be.
#[test]
fn the_ecosystem_conserves_water_across_resolution_borders_and_pentagons() {
    let full = u64::from(EcoCell::MAX_DEPTH_MM);
    let rule = Ecosystem { rain: u8::MAX, evaporation: u8::MAX, ..Ecosystem::default() };
    let mut kinds_seen = BTreeSet::new();
    // Each miss puts the pentagon on a border at another resolution.
    let misses = (0..16).map(|power| (PENTAGON.0 - 20.0 / f64::from(3_u32.pow(power)), PENTAGON.1));
    for (seed, place) in (0..).zip(misses.chain(PLACES)) {
        let mut planet = seen_from(place, 0.0);
        for leaf in planet.leaves() {
            let weights: Vec<_> =
                planet.neighbours(leaf.cell).unwrap().map(|at| at.weight).collect();
            let shared: u64 = weights.iter().map(|&weight| weight.min(leaf.weight)).sum();
            assert!(shared <= 8 * leaf.weight, "the rule's premise fails at {}", leaf.cell);
            kinds_seen.insert((leaf.cell.is_pentagon(), weights.len()));
        }
        planet.fill(|leaf| {
            let context = Context::on_planet(seed, 0, leaf.cell.into(), leaf.weight);
            let pick = |stream| context.random(stream) as usize % 4;
            let amounts = [0, leaf.weight - 1, full * leaf.weight, (full + 9) * leaf.weight + 1];
            let height_mm = [-5, 0, 2_000_000, i32::MAX][pick(2)];
            EcoCell { water: amounts[pick(0)], vapour: amounts[pick(1)], height_mm, ..leaf.state }
        });
        let water = total_water(&planet);
        for _ in 0..4 {
            planet.step(&rule);
            assert_eq!(total_water(&planet), water);
        }
        planet.settle(&[]).unwrap();
        assert_eq!(total_water(&planet), water);
    }
    // Pentagons among equals and beside finer leaves, and hexagons with many finer neighbours.
    assert!(kinds_seen.contains(&(true, 5)) && kinds_seen.contains(&(false, 9)), "{kinds_seen:?}");
    assert!(kinds_seen.iter().any(|&(is_pentagon, count)| is_pentagon && count > 5));
}
