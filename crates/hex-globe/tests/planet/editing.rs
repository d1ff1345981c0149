//! Cells of any resolution, read and written without a viewpoint.

use hex_core::Cell;
use hex_globe::{LodSettings, Planet, PlanetError};
use hex_sim::EcoCell;

use crate::support::*;

#[test]
fn a_cell_reads_back_as_set_and_only_its_own_water_changes() {
    let mut hashes = Vec::new();
    for budget in [8192, 1 << 24] {
        let mut planet = Planet::<EcoCell>::new(config().byte_budget(budget)).unwrap();
        for seed in 0..200 {
            if seed % 50 == 0 {
                planet.settle(&above(PLACES[seed as usize % 7], 50_000.0)).unwrap();
            }
            let (cell, before, revision) =
                (any_cell(seed, 15), total_water(&planet), planet.revision());
            let old = planet.fetch_cell(cell).unwrap();
            let new = EcoCell { water: random(seed) >> 30, height_mm: seed as i32, ..old };
            planet.set_cell(cell, new).unwrap();
            assert_eq!((planet.fetch_cell(cell).unwrap(), planet.revision()), (new, revision));
            assert_eq!(total_water(&planet) + old.total_water(), before + new.total_water());
        }
        assert!(planet.stats().kept_byte_size <= budget);
        hashes.push(planet.content_hash());
    }
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn fetching_a_cell_gives_what_making_it_a_leaf_does() {
    let mut planet = planet::<EcoCell>(coarse());
    fly(&mut planet, 0..30);
    for (seed, place) in (0..).step_by(40).zip(PLACES) {
        for seed in seed..seed + 40 {
            let cell = any_cell(seed, 15);
            let state = EcoCell { water: random(seed) >> 40, ..planet.fetch_cell(cell).unwrap() };
            planet.set_cell(cell, state).unwrap();
        }
        let before = planet.clone();
        planet.settle(&above(place, 0.0)).unwrap();
        assert!(
            planet
                .leaves()
                .step_by(19)
                .all(|leaf| before.fetch_cell(leaf.cell).unwrap() == leaf.state)
        );
    }
}

#[test]
fn setting_a_cell_equals_visiting_it_and_undoing_it_keeps_nothing() {
    let (mut visited, mut set) = (planet::<Cell>(coarse()), planet::<Cell>(coarse()));
    let (blank, paint) = (set.content_hash(), Cell { color: 3, height: 0, age: 0 });
    visited.settle(&above(PLACES[6], 0.0)).unwrap();
    let cell = visited.leaf_at(20.0, 30.0).unwrap().cell;
    visited.set_state(cell, paint).unwrap();
    visited.settle(&[]).unwrap();
    set.set_cell(cell, paint).unwrap();
    assert_eq!(set.content_hash(), visited.content_hash());
    set.set_cell(cell, Cell::default()).unwrap();
    assert_eq!((set.content_hash(), set.stats().kept_byte_size), (blank, 0));
}

#[test]
fn a_fixed_planet_has_only_its_leaves() {
    let mut planet = Planet::<Cell>::fixed(config().lod(LodSettings::uniform(1))).unwrap();
    for cell in (0..30).map(|seed| any_cell(seed, 2)) {
        let outcomes = [planet.set_cell(cell, Cell::default()), planet.fetch_cell(cell).map(drop)];
        let refused =
            outcomes.map(|outcome| matches!(outcome, Err(PlanetError::NotALeaf(at)) if at == cell));
        assert_eq!(refused, [planet.leaf(cell).is_none(); 2]);
    }
}
