//! Planets of the user's own terrain, radius and resolution.

use hex_core::Cell;
use hex_db::Database;
use hex_globe::{
    Family, LodSettings, PLANET_RADIUS_M, Planet, PlanetConfig, PlanetError, Subdivide,
};
use hex_terrain::SphereTerrain;

use crate::support::*;

hex_core::schema! {
    struct Tile { owner: u8 as OwnerField }
    filled = |tile| tile.owner != 0;
}

#[test]
fn any_terrain_and_radius_are_drawn_and_picked() {
    for (radius_m, peak_mm) in [(3_389_500.0, 25_000_000), (50.0, 2_000), (7e8, 1)] {
        let config = PlanetConfig::with_terrain(Cone(peak_mm)).radius_m(radius_m).lod(coarse());
        let mut planet: Planet = Planet::new(config).unwrap();
        let [viewpoint] = above((81.0, 20.0), radius_m / 100.0);
        planet.settle(&[viewpoint]).unwrap();
        assert!(planet.leaves().all(|at| at.ground == Cone(peak_mm).ground(at.centre, 0)));
        let eye = planet.position_of(viewpoint);
        let distance = eye.iter().map(|part| part * part).sum::<f64>().sqrt();
        assert!((distance / (1.01 * radius_m + 0.0009 * f64::from(peak_mm)) - 1.0).abs() < 1e-4);
        let hit = planet.cast_ray(eye, eye.map(|part| -part)).unwrap();
        assert!((hit.distance_m / viewpoint.altitude_m() - 1.0).abs() < 0.01, "{hit:?}");
        // Detail goes by the altitude in radii.
        assert_eq!(cells(&planet), cells(&seen_from((81.0, 20.0), PLANET_RADIUS_M / 100.0)));
    }
}

#[test]
fn a_radius_that_is_not_positive_is_refused() {
    for radius_m in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let error = Planet::<Cell>::new(config().radius_m(radius_m)).unwrap_err();
        assert!(error.to_string().contains("the radius"), "{error}");
    }
}

#[test]
fn a_fixed_planet_needs_no_subdivide_and_reopens_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("planet.hexdb");
    let with = |peak| {
        PlanetConfig::with_terrain(Cone(peak)).store(Database::open_or_create(&path).unwrap())
    };
    let mut planet = Planet::<Tile>::fixed(with(9).resolution(2).radius_m(1e3)).unwrap();
    planet.set_state(planet.leaf_at(1.0, 2.0).unwrap().cell, Tile { owner: 4 }).unwrap();
    assert!(matches!(planet.set_lod(coarse()), Err(PlanetError::Fixed)));
    let hash = planet.content_hash();
    planet.close().unwrap();
    for (config, cause) in [
        (&(|| with(9).resolution(1)) as &dyn Fn() -> PlanetConfig, "resolution is `2`"),
        (&|| with(9).radius_m(5.0), "radius is `1000 m`"),
        (&|| with(9).lod(coarse()), "fixed"),
        (&|| with(8), "cone 9"),
    ] {
        let error = Planet::<Tile>::fixed(config()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let mut planet = Planet::<Tile>::fixed(with(9)).unwrap();
    assert!(planet.settle(&above(PENTAGON, 0.0)).unwrap().is_empty());
    assert_eq!((planet.leaf_count(), planet.radius_m(), planet.content_hash()), (5882, 1e3, hash));
}

#[test]
fn settings_are_stored_and_given_ones_win() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("planet.hexdb");
    let stored = || PlanetConfig::with_seed(7).store(Database::open_or_create(&path).unwrap());
    Planet::<Cell>::new(stored().lod(LodSettings::uniform(1))).unwrap().close().unwrap();
    for (lod, leaves) in [(None, 842), (Some(coarse()), 122)] {
        let config = lod.into_iter().fold(stored(), PlanetConfig::lod);
        let mut planet = Planet::<Cell>::new(config).unwrap();
        planet.settle(&[]).unwrap();
        assert_eq!(planet.leaf_count(), leaves);
    }
}

hex_core::schema! {
    struct Leaky { gold: u32 as GoldField }
    filled = |state| state.gold != 0;
}

impl Subdivide for Leaky {
    fn subdivide(parent: Self, _: &Family, children: &mut [Self]) {
        children.fill(Self { gold: parent.gold / 7 });
    }

    fn aggregate(children: &[Self], _: &Family) -> Self {
        Self { gold: children.iter().map(|child| child.gold).sum() }
    }

    fn reconcile(parent: Self, family: &Family, children: &mut [Self]) {
        Self::subdivide(parent, family, children);
    }
}

#[test]
#[cfg(debug_assertions)]
#[should_panic = "after `subdivide` of Leaky { gold: 10 }, `aggregate` gives Leaky { gold: 7 }"]
fn a_subdivide_that_breaks_its_law_is_caught() {
    let mut planet = planet::<Leaky>(coarse());
    planet.fill(|_| Leaky { gold: 10 });
    planet.settle(&above(PLACES[6], 0.0)).unwrap();
}
