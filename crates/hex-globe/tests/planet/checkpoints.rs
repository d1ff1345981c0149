//! Checkpoints and clones.

use hex_db::Database;
use hex_globe::{LodSettings, Planet, PlanetError};
use hex_sim::{EcoCell, Ecosystem};

use crate::support::*;

/// One of the things that can change a planet.
fn act(planet: &mut Planet<EcoCell>, seed: u64) {
    let place = PLACES[seed as usize / 16 % 3];
    match random(seed) % 8 {
        0 => _ = planet.step(&Ecosystem::default()),
        1 => drop(planet.settle(&above(place, 300_000.0)).unwrap()),
        2 | 3 => _ = planet.update(&above(place, 300_000.0 / (seed % 3 + 1) as f64)).unwrap(),
        _ => planet.set_cell(any_cell(seed, 7), EcoCell::new(seed as i32, 1)).unwrap(),
    }
}

#[test]
fn any_checkpoint_restores_in_any_order_and_play_goes_on_alike() {
    for budget in [8192, 1 << 24] {
        let mut planet = Planet::<EcoCell>::new(config().byte_budget(budget)).unwrap();
        let mut saved = Vec::new();
        for seed in 0..150 {
            act(&mut planet, seed);
            saved.push((planet.checkpoint(), planet.clone()));
            if seed % 3 == 2 {
                act(&mut planet, seed + 1000);
                let (checkpoint, clone) = &saved[random(seed) as usize % saved.len()];
                planet.restore(checkpoint).unwrap();
                let mut clone = clone.fork(8192).unwrap();
                assert_eq!(planet.content_hash(), clone.content_hash());
                [&mut planet, &mut clone].into_iter().for_each(|planet| act(planet, seed + 2000));
                assert_eq!(planet.content_hash(), clone.content_hash());
            }
        }
        let near = above(PENTAGON, 1e5);
        for (checkpoint, mut clone) in saved.into_iter().step_by(30) {
            let mut copy = checkpoint.to_planet().unwrap();
            assert_eq!(copy.settle(&near).unwrap(), clone.settle(&near).unwrap());
            assert!(copy.leaves().eq(clone.leaves()));
        }
    }
}

#[test]
fn checkpoints_and_clones_outlive_commits_and_the_planet() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("planet.hexdb");
    let open = || {
        Planet::<EcoCell>::new(
            config().byte_budget(8192).store(Database::open_or_create(&path).unwrap()),
        )
        .unwrap()
    };
    let (mut stored, mut plain) = (open(), planet(coarse()));
    [&mut stored, &mut plain].into_iter().for_each(|planet| fly(planet, 0..45));
    stored.commit().unwrap();
    let (checkpoint, mut clone) = (stored.checkpoint(), stored.clone());
    fly(&mut stored, 0..15);
    stored.close().unwrap();
    let mut reopened = open();
    reopened.restore(&checkpoint).unwrap();
    reopened.close().unwrap();
    assert!(clone.commit().is_err());
    let hashes = [&mut open(), &mut clone, &mut plain].map(|planet| {
        fly(planet, 0..15);
        planet.content_hash()
    });
    assert_eq!(hashes, [hashes[2]; 3]);
}

#[test]
fn a_checkpoint_of_another_planet_is_refused() {
    let mut fixed = Planet::<EcoCell>::fixed(config().lod(LodSettings::uniform(1))).unwrap();
    let (revision, own) = (fixed.revision(), fixed.checkpoint());
    assert!(matches!(fixed.restore(&planet(coarse()).checkpoint()), Err(PlanetError::Fixed)));
    let small = Planet::new(config().radius_m(1.0)).unwrap().checkpoint();
    assert!(fixed.restore(&small).unwrap_err().to_string().contains("radius"));
    sprinkle(&mut fixed);
    fixed.restore(&own).unwrap();
    assert!(fixed.revision() == revision && total_water(&fixed) == 0);
}
