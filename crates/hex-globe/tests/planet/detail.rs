//! Subdividing, aggregating, and the detail that coarsening keeps.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};

use hex_core::{Cell, ChunkKey};
use hex_globe::{LodSettings, Planet, Transition};
use hex_sim::EcoCell;
use hex_store::{BackingStore, SpillFile, StoreError};
use proptest::prelude::*;

use crate::support::*;

fn any_eco_cell() -> impl Strategy<Value = EcoCell> {
    let amount = || prop_oneof![0..20_u64, 0..u64::MAX / 8];
    let height = prop_oneof![any::<i32>(), Just(i32::MIN), Just(i32::MAX), -9999..9999];
    let vegetation = prop_oneof![any::<u16>(), Just(0), Just(u16::MAX)];
    (amount(), amount(), height, vegetation, any::<bool>()).prop_map(
        |(water, vapour, height_mm, vegetation, is_ground)| EcoCell {
            water,
            vapour,
            height_mm,
            vegetation,
            is_ground,
        },
    )
}

fn make_uniform(planet: &mut Planet<EcoCell>, resolution: u8) {
    planet.set_lod(LodSettings::uniform(resolution)).unwrap();
    planet.settle(&[]).unwrap();
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn aggregating_undoes_subdividing_and_reconciling(states in prop::collection::vec(any_eco_cell(), 97)) {
        let mut states = states.into_iter().cycle();
        let mut planet = planet::<EcoCell>(LodSettings::uniform(0));
        for has_detail in [false, true] {
            planet.fill(|_| states.next().unwrap());
            let parents: Vec<_> = planet.leaves().collect();
            make_uniform(&mut planet, 1);
            make_uniform(&mut planet, 0);
            prop_assert!(planet.leaves().eq(parents));
            prop_assert_eq!(planet.stats().kept_families > 0, has_detail);
            make_uniform(&mut planet, 1);
            planet.fill(|_| states.next().unwrap());
            make_uniform(&mut planet, 0);
        }
    }
}

#[test]
fn zooming_out_and_in_restores_every_leaf_under_any_budget() {
    for budget in [8192, 1 << 24] {
        let mut planet = Planet::<EcoCell>::new(config().byte_budget(budget)).unwrap();
        planet.settle(&above(PENTAGON, 0.0)).unwrap();
        sprinkle(&mut planet);
        let (leaves, hash) = (planet.leaves().collect::<Vec<_>>(), planet.content_hash());
        planet.settle(&[]).unwrap();
        let stats = planet.stats();
        assert!(planet.leaf_count() == 122 && stats.kept_families > 100);
        assert!((1..=budget).contains(&stats.kept_byte_size));
        planet.settle(&above(PENTAGON, 0.0)).unwrap();
        assert!(planet.leaves().eq(leaves) && planet.content_hash() == hash);
        assert_eq!((planet.stats().kept_families, planet.stats().kept_byte_size), (0, 0));
    }
}

#[test]
fn restored_detail_takes_in_what_happened_to_the_parent() {
    let mut planet = seen_from(PLACES[6], 0.0);
    let pond = planet.leaf_at(20.0, 30.0).unwrap();
    let dug = EcoCell { water: 4000, height_mm: pond.state.height_mm - 3000, ..pond.state };
    planet.set_state(pond.cell, dug).unwrap();
    for (change, expected) in [
        ((|_, water| water / 2) as fn(u64, u64) -> u64, 2000),
        (|area, water| water + 5 * area, 2005),
    ] {
        planet.settle(&[]).unwrap();
        let base = planet.leaf_holding(pond.cell).unwrap();
        let water = change(base.weight, base.state.water);
        planet.set_state(base.cell, EcoCell { water, ..base.state }).unwrap();
        planet.settle(&above(PLACES[6], 0.0)).unwrap();
        assert_eq!(planet.leaf(pond.cell).unwrap().state, EcoCell { water: expected, ..dug });
    }
}

#[test]
fn painting_a_parent_keeps_the_children_that_stood_out() {
    let paint = |color| Cell { color, height: 0, age: 0 };
    let mut planet: Planet = planet(coarse());
    let Transition::Refining(parent) = planet.update(&above(PLACES[6], 0.0)).unwrap()[0] else {
        panic!("there is nothing to coarsen")
    };
    let children: Vec<_> = Transition::Refining(parent).children().collect();
    planet.set_state(children[3], paint(9)).unwrap();
    planet.settle(&[]).unwrap();
    planet.set_state(parent, paint(2)).unwrap();
    planet.update(&above(PLACES[6], 0.0)).unwrap();
    let colors = children.iter().map(|&child| planet.leaf(child).unwrap().state.color);
    assert!(colors.eq([2, 2, 2, 9, 2, 2, 2]));
}

#[test]
fn flying_over_an_untouched_planet_keeps_nothing() {
    let mut planet = planet::<EcoCell>(coarse());
    PLACES.iter().for_each(|&place| drop(planet.settle(&above(place, 0.0)).unwrap()));
    assert_eq!(planet.stats().kept_families, 0);
}

/// Fails every seventh call.
struct Flaky(SpillFile, AtomicU32);

impl Flaky {
    fn file(&self) -> Result<&SpillFile, StoreError> {
        let fails = self.1.fetch_add(1, Ordering::Relaxed) % 7 == 6;
        if fails { Err(StoreError::backend("the disk is full")) } else { Ok(&self.0) }
    }
}

impl BackingStore for Flaky {
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError> {
        self.file()?.read_page(key, bytes)
    }

    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
        self.file()?.write_page(key, bytes)
    }

    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError> {
        self.file()?.remove_page(key)
    }
}

#[test]
fn a_failing_store_loses_nothing_and_hides_no_transition() {
    let store = Flaky(SpillFile::new(std::env::temp_dir()).unwrap(), AtomicU32::new(0));
    let mut planet = Planet::<EcoCell>::new(config().byte_budget(8192).store(store)).unwrap();
    let near = above(PENTAGON, 0.0);
    planet.settle(&near).unwrap();
    sprinkle(&mut planet);
    let (hash, mut failures, mut balance) = (planet.content_hash(), 0, BTreeMap::<_, i32>::new());
    for viewpoints in [&[][..], &near] {
        loop {
            failures += u32::from(planet.update(viewpoints).is_err());
            for transition in planet.transitions() {
                let change = if matches!(transition, Transition::Refining(_)) { 1 } else { -1 };
                *balance.entry(transition.parent()).or_default() += change;
            }
            if planet.is_settled() {
                break;
            }
        }
    }
    assert!(failures > 10 && balance.values().all(|&sum| sum == 0));
    assert_eq!(planet.content_hash(), hash);
}

#[test]
fn setting_a_cell_on_a_failing_store_is_all_or_nothing() {
    let store = Flaky(SpillFile::new(std::env::temp_dir()).unwrap(), AtomicU32::new(0));
    let mut flaky = Planet::<EcoCell>::new(config().byte_budget(8192).store(store)).unwrap();
    let (mut sound, mut failures) = (planet::<EcoCell>(coarse()), 0);
    for seed in 0..150 {
        let (cell, state) = (any_cell(seed, 15), EcoCell::new(seed as i32, 1));
        match flaky.set_cell(cell, state) {
            Ok(()) => sound.set_cell(cell, state).unwrap(),
            Err(_) => failures += 1,
        }
        if seed % 30 == 29 {
            // Updates write pages to the store, from which the edits after them have to read.
            for viewpoints in [&above(PENTAGON, 1e4)[..], &[]] {
                while flaky.settle(viewpoints).is_err() {}
                sound.settle(viewpoints).unwrap();
            }
        }
        assert_eq!(flaky.content_hash(), sound.content_hash());
    }
    assert!(failures > 0);
}
