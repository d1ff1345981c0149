//! What holds after every update, on any track.

use std::collections::BTreeSet;

use hex_globe::h3o::Resolution;
use hex_globe::{CellIndex, LodSettings, Planet, PlanetConfig, PlanetError, Transition, Viewpoint};
use hex_sim::{EcoCell, Ecosystem};
use proptest::prelude::*;

use crate::support::*;

fn assert_whole(planet: &Planet<EcoCell>) {
    let leaves = cells(planet);
    assert!(planet.leaves().map(|leaf| leaf.cell).eq(leaves.iter().copied()), "out of order");
    assert_eq!(leaves.len(), planet.leaf_count());
    assert!(leaves.iter().all(|&cell| ancestors(cell).skip(1).all(|up| !leaves.contains(&up))));
    assert!(planet.leaves().all(|at| at.weight == at.cell.children_count(Resolution::Fifteen)));
    let covered: u64 = planet.leaves().map(|leaf| leaf.weight).sum();
    assert_eq!(covered, Resolution::Fifteen.cell_count());
    for (cell, expected) in touching(&leaves) {
        let mut found: Vec<_> = planet.neighbours(cell).unwrap().map(|leaf| leaf.cell).collect();
        found.sort_unstable();
        assert!(found.iter().eq(&expected), "the neighbours of {cell}");
        let gap =
            |other: &CellIndex| u8::from(other.resolution()).abs_diff(cell.resolution().into());
        assert!(found.iter().all(|other| gap(other) <= 1), "beside {cell}");
    }
}

/// Only leaves from before the update give way.
fn replay(before: &BTreeSet<CellIndex>, transitions: &[Transition]) -> BTreeSet<CellIndex> {
    let mut leaves = before.clone();
    for &transition in transitions {
        let (parent, children) = (vec![transition.parent()], transition.children().collect());
        let (gone, new) = match transition {
            Transition::Refining(_) => (parent, children),
            Transition::Coarsening(_) => (children, parent),
        };
        assert!(gone.iter().all(|cell| before.contains(cell) && leaves.remove(cell)));
        leaves.extend(new);
    }
    leaves
}

fn viewpoint() -> impl Strategy<Value = Viewpoint> {
    (0..PLACES.len(), -1.0..1.0, -1.0..1.0, 0..8_u32).prop_map(|(place, north, east, digits)| {
        let metres = f64::from(10_u32.pow(digits));
        let (north, east): (f64, f64) = (north * metres / 1e5, east * metres / 1e5);
        let (lat, lng) = (PLACES[place].0 + north, PLACES[place].1 + east);
        Viewpoint::new(
            lat.clamp(-90.0, 90.0),
            (lng + 180.0).rem_euclid(360.0) - 180.0,
            metres / 8.0,
        )
        .unwrap()
    })
}

fn settings() -> impl Strategy<Value = LodSettings> {
    let cap = prop_oneof![122..200_usize, 200..1500_usize, Just(3000)];
    (cap, 1.0..1.5, 2..120_usize).prop_map(|(max_leaves, hysteresis, max_transitions)| {
        LodSettings { max_leaves, hysteresis, max_transitions, ..coarse() }
    })
}

fn track(legs: usize) -> impl Strategy<Value = Vec<Vec<Viewpoint>>> {
    prop::collection::vec(prop::collection::vec(viewpoint(), 1..3), legs)
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn every_update_leaves_the_sphere_covered_symmetric_and_conserved(lod in settings(), track in track(3)) {
        let mut planet = planet::<EcoCell>(lod);
        sprinkle(&mut planet);
        let water = total_water(&planet);
        for viewpoints in track.iter().flat_map(|leg| [leg; 16]) {
            let before = cells(&planet);
            let transitions = planet.update(viewpoints).unwrap().to_vec();
            prop_assert!(transitions.len() <= lod.max_transitions && planet.leaf_count() <= lod.max_leaves);
            prop_assert_eq!(replay(&before, &transitions), cells(&planet));
            if !transitions.is_empty() {
                assert_whole(&planet);
            }
            prop_assert_eq!(total_water(&planet), water);
            planet.step(&Ecosystem::default());
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_still_camera_settles_under_any_settings(track in track(3), lods in [settings(), settings(), settings()]) {
        let mut planet = planet::<hex_core::Cell>(coarse());
        for (viewpoints, mut lod) in track.iter().zip(lods) {
            lod.min_resolution = u8::from(lod.max_leaves >= 842);
            planet.set_lod(lod).unwrap();
            prop_assert!((0..2000).any(|_| planet.update(viewpoints).unwrap().is_empty()));
            prop_assert!(planet.is_settled() && planet.leaf_count() <= lod.max_leaves);
            prop_assert!(planet.leaves().all(|leaf| leaf.resolution() >= lod.min_resolution));
            // This forgets that it had settled.
            planet.set_lod(lod).unwrap();
            prop_assert!(planet.update(viewpoints).unwrap().is_empty());
        }
    }
}

#[test]
fn the_ground_is_reached_at_every_hard_place() {
    let mut planet = planet::<EcoCell>(coarse());
    for place in PLACES {
        planet.settle(&above(place, 0.0)).unwrap();
        assert_eq!(planet.leaf_at(place.0, place.1).unwrap().resolution(), 15);
        assert_whole(&planet);
    }
}

#[test]
fn a_descent_at_default_settings_keeps_to_the_limits() {
    let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7)).unwrap();
    for halvings in (0..25).step_by(4) {
        planet.settle(&above(PLACES[6], f64::from(1 << (24 - halvings)))).unwrap();
    }
    assert_eq!(planet.leaf_at(20.0, 30.0).unwrap().resolution(), 15);
    assert!(planet.leaf_count() < 150_000, "the cap is what stopped it");
    assert!(planet.stats().grid_byte_size <= 128 * planet.leaf_count());
    assert_eq!(planet.stats().leaves_by_resolution.iter().sum::<usize>(), planet.leaf_count());
}

#[test]
fn a_step_gives_back_the_memory_of_leaves_that_are_gone() {
    let mut planet = seen_from(PENTAGON, 0.0);
    let before = planet.stats();
    planet.settle(&[]).unwrap();
    planet.step(&Ecosystem::default());
    assert!(planet.stats().grid_byte_size < before.grid_byte_size / 8);
    assert_whole(&planet);
}

#[test]
fn a_crowd_of_viewpoints_refines_what_each_would_alone() {
    let place = |i| (f64::from(i) * 4.0 - 80.0, f64::from(i) * 137.5 % 360.0 - 180.0);
    let crowd: Vec<_> = (0..40).flat_map(|i| above(place(i), 5e4 * f64::from(i + 1))).collect();
    let refined = |viewpoints: &[Viewpoint]| {
        let transitions = planet::<EcoCell>(coarse()).settle(viewpoints).unwrap();
        transitions.into_iter().map(Transition::parent).collect::<BTreeSet<_>>()
    };
    assert_eq!(refined(&crowd), crowd.chunks(1).flat_map(refined).collect());
}

#[test]
fn a_camera_that_wobbles_makes_no_transitions_after_its_first_swing() {
    let swing = |hysteresis| {
        let mut planet = planet::<EcoCell>(LodSettings { hysteresis, ..coarse() });
        let mut go = |altitude_m| planet.settle(&above(PLACES[6], altitude_m)).unwrap().len();
        [1000.0, 1150.0, 1000.0, 1150.0].map(&mut go)[1..].iter().sum::<usize>()
    };
    assert_eq!(swing(1.2), 0);
    assert!(swing(1.0) > 0);
}

#[test]
fn the_nearest_leaves_refine_first() {
    let mut planet = planet::<EcoCell>(LodSettings { max_transitions: 5, ..coarse() });
    let refined: Vec<_> = planet.update(&above(PLACES[6], 0.0)).unwrap().to_vec();
    let mut by_distance: Vec<_> = CellIndex::base_cells().collect();
    by_distance.sort_by_key(|&cell| distance_m(degrees(cell), PLACES[6]) as u64);
    assert!(refined.into_iter().eq(by_distance[..5].iter().copied().map(Transition::Refining)));
}

#[test]
fn at_the_cap_detail_follows_the_camera() {
    let lod = LodSettings { max_leaves: 5000, ..LodSettings::default() };
    let mut planet = planet::<EcoCell>(lod);
    for place in PLACES {
        planet.settle(&above(place, 0.0)).unwrap();
        assert_eq!(planet.leaf_at(place.0, place.1).unwrap().resolution(), 15);
        assert!((4800..=5000).contains(&planet.leaf_count()), "{}", planet.leaf_count());
    }
}

#[test]
fn resolutions_stay_between_the_floor_and_the_ceiling() {
    assert_eq!(planet::<EcoCell>(LodSettings::uniform(2)).leaf_count(), 5882);
    let mut planet = seen_from(PENTAGON, 0.0);
    planet.set_lod(LodSettings { min_resolution: 1, max_resolution: 4, ..coarse() }).unwrap();
    planet.settle(&above(PENTAGON, 0.0)).unwrap();
    let found: BTreeSet<_> = planet.leaves().map(|leaf| leaf.resolution()).collect();
    assert!(found.into_iter().eq(1..=4));
}

#[test]
fn a_camera_under_the_surface_is_on_it() {
    let planet = planet::<EcoCell>(coarse());
    let [viewpoint] = above(PLACES[6], 250.0);
    let position = planet.position_of(viewpoint);
    let again = planet.viewpoint_at(position).unwrap();
    assert!(
        distance_m(again.lat_lng(), PLACES[6]) < 0.02 && (again.altitude_m() - 250.0).abs() < 0.02
    );
    assert_eq!(planet.viewpoint_at(position.map(|part| part / 2.0)).unwrap().altitude_m(), 0.0);
}

#[test]
fn bad_input_is_named() {
    fn assert_names<T: std::fmt::Debug>(result: Result<T, PlanetError>, cause: &str) {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let mut planet = seen_from(PLACES[6], 1e6);
    for bad in [f64::NAN, f64::INFINITY, -1e300] {
        assert_names(Viewpoint::new(bad, 0.0, 0.0), "latitude");
        assert_names(Viewpoint::new(0.0, bad, 0.0), "longitude");
        assert_names(Viewpoint::new(0.0, 0.0, bad), "altitude");
        assert_names(planet.viewpoint_at([bad, 0.0, 0.0]), "distance");
        assert_names(planet.leaf_at(0.0, bad), "longitude");
        assert_names(planet.set_lod(LodSettings { hysteresis: bad, ..coarse() }), "hysteresis");
        assert_names(planet.set_lod(LodSettings { refine_distance: bad, ..coarse() }), "refine_");
        assert!(planet.cast_ray([bad, 0.0, 0.0], [-1.0, 0.0, 0.0]).is_none());
        assert!(planet.cast_ray([1e7, 0.0, 0.0], [bad, 0.0, 0.0]).is_none());
    }
    assert!(planet.cast_ray([1e7, 0.0, 0.0], [0.0; 3]).is_none());
    assert_names(planet.viewpoint_at([0.0; 3]), "distance");
    let new = |lod| Planet::<EcoCell>::new(config().lod(lod));
    assert_names(new(LodSettings { max_leaves: 121, ..coarse() }), "max_leaves must be from 122");
    assert_names(new(LodSettings { max_transitions: 1, ..coarse() }), "max_transitions");
    assert_names(new(LodSettings::uniform(16)), "max_resolution");
    assert_names(new(LodSettings::uniform(15)), "min_resolution");
    assert_names(Planet::<EcoCell>::new(config().byte_budget(100)), "budget");
    assert_names(CellIndex::try_from(12345).map_err(PlanetError::from), "invalid cell index");
    let refined = planet.leaf_at(20.0, 30.0).unwrap().cell.parent(Resolution::Zero).unwrap();
    assert_names(planet.set_state(refined, EcoCell::default()), "not a leaf");
    assert!(planet.leaf(refined).is_none() && planet.leaf_holding(refined).is_none());
}

/// A clone has no memory of where the viewpoints were, so it looks at every family.
#[test]
fn an_update_that_looks_only_near_the_thresholds_misses_nothing() {
    for (case, max_leaves) in (0..).zip([200_000, 200_000, 200_000, 2500]) {
        let (hysteresis, max_transitions) = [(1.0, 1000), (1.2, 6)][case as usize % 2];
        let mut planet = planet::<hex_core::Cell>(LodSettings {
            max_leaves,
            hysteresis,
            max_transitions,
            min_resolution: case % 2,
            ..coarse()
        });
        let (mut eyes, mut made) = (vec![[20.0, 30.0, 5.0]; 1 + usize::from(case / 2)], 0);
        planet.settle(&above((20.0, 30.0), 5.0)).unwrap();
        for seed in 0..250 {
            let bits = random(seed);
            let (eye, axis) = ((bits >> 8) as usize % eyes.len(), (bits >> 16) as usize % 3);
            let stride_m =
                libm::exp2((bits % 19) as f64 - 6.0) * [1.0, -1.0][(bits >> 24) as usize % 2];
            eyes[eye][axis] = (eyes[eye][axis] + stride_m / [1e5, 1e5, 100.0][axis]).abs();
            let present = eyes.iter().skip(usize::from(seed % 100 == 99));
            let viewpoints: Vec<_> =
                present.flat_map(|&[lat, lng, up]| above((lat, lng), up)).collect();
            let mut forgetful = planet.clone();
            assert_eq!(planet.update(&viewpoints).unwrap(), forgetful.update(&viewpoints).unwrap());
            made += planet.transitions().len();
        }
        assert!(made > 200, "{made}");
    }
}
