//! The sphere at every resolution.

use hex_terrain::{Biome, Ground, PlanetTerrain, SpherePoint};
use proptest::prelude::*;

use crate::{sphere, towards};

/// A metre on Earth, in radii.
const METRE: f64 = 1.0 / 6_371_000.0;

#[test]
fn every_seed_has_about_a_third_land_and_two_polar_caps() {
    for seed in (0..12).chain([u64::MAX]) {
        let planet = PlanetTerrain::new(seed);
        let land = sphere().filter(|&point| !planet.ground(point, 4).biome.is_sea()).count();
        assert!((26..39).contains(&(land * 100 / sphere().count())), "seed {seed}");
        for z in [-1.0, 1.0] {
            let pole = planet.ground(towards([0.0, 0.0, z]), 15).biome;
            assert!(matches!(pole, Biome::Snow | Biome::SeaIce), "seed {seed}");
        }
    }
}

#[test]
fn finer_resolutions_only_fray_the_coast() {
    let planet = PlanetTerrain::new(7);
    // Where the finest ground disagrees, the coarse one is at most this near to sea level.
    for (resolution, margin_mm) in [(2, 700_000), (4, 70_000), (6, 15_000), (9, 2000), (12, 200)] {
        for point in sphere() {
            let (coarse, fine) = (planet.ground(point, resolution), planet.ground(point, 15));
            let agree = coarse.biome.is_sea() == fine.biome.is_sea();
            assert!(agree || coarse.height_mm.abs() < margin_mm, "{resolution}: {coarse:?}");
        }
    }
}

#[test]
fn each_resolution_adds_detail() {
    let planet = PlanetTerrain::new(7);
    for resolution in 1..=15 {
        let differs =
            |&point: &_| planet.ground(point, resolution) != planet.ground(point, resolution - 1);
        assert!(sphere().step_by(70).filter(differs).count() > 80, "{resolution}");
    }
}

#[test]
fn there_is_relief_but_no_cliff_at_ground_level() {
    let planet = PlanetTerrain::new(7);
    let equator = |metres: f64| planet.ground(towards([-1.0, metres * METRE, 0.0]), 15).height_mm;
    let meridian = |metres: f64| planet.ground(towards([metres * METRE, 0.0, 1.0]), 15).height_mm;
    // The first walk crosses the antimeridian, and the second a pole.
    for walk in [&equator as &dyn Fn(f64) -> i32, &meridian] {
        let steps: Vec<_> =
            (-200..200).map(f64::from).map(|at| walk(at + 1.0) - walk(at)).collect();
        let turns = steps.windows(2).filter(|pair| (pair[0] > 0) != (pair[1] > 0)).count();
        let steepest = steps.iter().map(|step| step.abs()).max().unwrap();
        assert!(turns > 50 && (20..3000).contains(&steepest), "{turns} turns, {steepest} mm");
    }
}

#[test]
fn points_off_the_sphere_are_clamped() {
    let point = SpherePoint::from_unit([f64::NAN, f64::INFINITY, -2.0]);
    assert_eq!(point.steps(), [0, SpherePoint::RADIUS, -SpherePoint::RADIUS]);
}

proptest! {
    #![proptest_config(crate::config(64))]

    #[test]
    fn any_point_and_resolution_has_ground(seed: u64, steps: [i32; 3], resolution: u8) {
        let (planet, point) = (PlanetTerrain::new(seed), SpherePoint::from_steps(steps));
        let ground = planet.ground(point, resolution);
        prop_assert_eq!(ground, planet.ground(point, resolution.min(15)));
        prop_assert!(ground.height_mm.abs() <= Ground::MAX_HEIGHT_MM);
        prop_assert_eq!(ground.biome.is_sea(), ground.height_mm < 0);
    }
}
