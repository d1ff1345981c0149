//! Saving and resuming.

use std::path::Path;

use hex_core::{Cell, ChunkKey, Planes, Schema, Unbounded};
use hex_db::{Database, Migration};
use hex_globe::{Family, Planet, PlanetConfig, PlanetError, SavedPlanet, Site, Subdivide};
use hex_sim::EcoCell;
use hex_store::engine::PlanetWord as Word;
use hex_store::{ResidencyConfig, SparseResidentWorld, StoreError};

use crate::support::*;

fn open(path: &Path) -> Result<Planet<EcoCell>, PlanetError> {
    Planet::new(config().byte_budget(3 * 8192).store(Database::open_or_create(path).unwrap()))
}

fn flown(frames: usize) -> Planet<EcoCell> {
    let mut planet = planet(coarse());
    fly(&mut planet, 0..frames);
    planet
}

#[test]
fn a_resumed_run_equals_an_unbroken_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("planet.hexdb");
    for frames in [0..13, 13..27, 27..59, 59..80] {
        let mut planet = open(&path).unwrap();
        fly(&mut planet, frames.clone());
        planet.commit().unwrap();
        // This is dropped without a commit, though it has spilled to the store.
        fly(&mut planet, frames.end + 20..frames.end + 30);
    }
    let (mut resumed, mut unbroken) = (open(&path).unwrap(), flown(80));
    assert_eq!((resumed.tick(), resumed.content_hash()), (80, unbroken.content_hash()));
    let near = above(PLACES[1], 0.0);
    assert_eq!(resumed.settle(&near).unwrap(), unbroken.settle(&near).unwrap());
    assert!(resumed.leaves().eq(unbroken.leaves()));
}

#[test]
fn a_copy_replaces_whatever_planet_the_store_held() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("planet.hexdb");
    for frames in [45, 3] {
        let mut planet = flown(frames);
        assert!(matches!(planet.commit(), Err(PlanetError::Store(StoreError::NotDurable))));
        planet.save_to(&Database::open_or_create(&path).unwrap()).unwrap();
        let mut copy = open(&path).unwrap();
        [&mut planet, &mut copy].into_iter().for_each(|planet| fly(planet, 0..10));
        assert_eq!(copy.content_hash(), planet.content_hash());
    }
}

#[test]
fn another_seed_state_or_kind_of_world_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (path, flat) = (folder.path().join("planet.hexdb"), folder.path().join("flat.hexdb"));
    open(&path).unwrap().close().unwrap();
    let store = || Database::open(&path).unwrap();
    let seed = Planet::<EcoCell>::new(PlanetConfig::with_seed(8).store(store())).unwrap_err();
    assert!(seed.to_string().contains("seed=7"), "{seed}");
    let state = Planet::<Cell>::new(config().store(store())).unwrap_err();
    assert!(state.to_string().contains("water:u64"), "{state}");
    hex_db::save_as(&mut hex_store::world_empty(), &flat).unwrap();
    let over_plane = flown(0).save_to(&Database::open(&flat).unwrap());
    for error in [open(&flat).unwrap_err(), over_plane.unwrap_err()] {
        assert!(error.to_string().contains("kind is `plane`"), "{error}");
    }
}

#[test]
fn no_call_for_a_plane_touches_a_planet() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("planet.hexdb");
    let sample = include_bytes!("../files/version-1.hexdb");
    std::fs::write(&path, sample).unwrap();
    for outcome in [
        Migration::<Cell>::new().run(Unbounded, &path).map(drop),
        Migration::<Cell>::new().discard("planet").run(Unbounded, &path).map(drop),
        hex_db::load::<_, Cell>(Unbounded, &path).map(drop),
        hex_db::save_as(&mut hex_store::world_empty(), &path),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains("a planet") || message.contains("is `planet`"), "{message}");
    }
    assert!(Database::open_read_only(&path).unwrap().verify().unwrap().is_sound());
    assert!(std::fs::read(&path).unwrap() == sample);
}

/// Declares a planet's state whose one field starts as `$initial`.
macro_rules! state {
    ($name:ident, $tag:ident, $type:ty, $initial:expr) => {
        hex_core::schema! {
            struct $name { ground: $type as $tag }
            filled = |state| state.ground == $initial;
        }

        impl Subdivide for $name {
            fn initial(_: &Site) -> Self {
                Self { ground: $initial }
            }

            fn subdivide(parent: Self, _: &Family, children: &mut [Self]) {
                children.fill(parent);
            }

            fn aggregate(children: &[Self], _: &Family) -> Self {
                children[0]
            }

            fn reconcile(parent: Self, _: &Family, children: &mut [Self]) {
                children.fill(parent);
            }
        }
    };
}

hex_core::field_enum! { enum Old: u8 { Void, Water } }
hex_core::field_enum! { enum Appended: u8 { Void, Water, Grass } }
hex_core::field_enum! { enum Inserted: u8 { Void, Grass, Water } }
state!(OldState, OldField, Old, Old::Water);
state!(AppendedState, AppendedField, Appended, Appended::Grass);
state!(InsertedState, InsertedField, Inserted, Inserted::Water);

#[test]
fn a_state_opens_with_variants_added_but_not_renumbered() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("planet.hexdb");
    let stored = || config().store(Database::open_or_create(&path).unwrap());
    let old = Planet::<OldState>::new(stored()).unwrap();
    let hash = old.content_hash();
    old.close().unwrap();
    assert_eq!(Planet::<AppendedState>::new(stored()).unwrap().content_hash(), hash);
    let error = Planet::<InsertedState>::new(stored()).unwrap_err();
    assert!(error.to_string().contains("ground: Water = 2"), "{error}");
}

hex_core::schema! {
    struct Lookalike { planet: u64 as LookalikeField }
    filled = |cell| cell.planet != 0;
}

#[test]
fn a_plane_with_the_field_of_format_1_is_no_planet() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plane.hexdb");
    for at in [None, Some((0, 0)), Some((-32, 0))] {
        let mut world = hex_store::AlwaysResidentWorld::<Unbounded, Lookalike>::new();
        at.into_iter().for_each(|at| _ = world.set_cell(at, Lookalike { planet: 3 }));
        hex_db::save_as(&mut world, &path).unwrap();
        let over_plane = flown(0).save_to(&Database::open(&path).unwrap());
        for error in [open(&path).unwrap_err(), over_plane.unwrap_err()] {
            assert!(error.to_string().contains("kind is `plane`"), "{error}");
        }
        assert!(Migration::<Cell>::new().rename("planet", "color").run(Unbounded, &path).unwrap());
    }
}

#[test]
fn a_saved_planet_is_read_without_its_state_or_terrain() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("planet.hexdb");
    for config in
        [config(), PlanetConfig::with_terrain(Cone(9_000_000)).radius_m(2e6).lod(coarse())]
    {
        let mut planet = Planet::new(config).unwrap();
        fly(&mut planet, 0..45);
        planet.save_to(&Database::open_or_create(&path).unwrap()).unwrap();
        let saved = SavedPlanet::open(Database::open_read_only(&path).unwrap()).unwrap();
        saved.verify().unwrap();
        assert_eq!(
            (saved.terrain(), saved.radius_m()),
            (&*planet.terrain().identity(), planet.radius_m())
        );
        assert_eq!(saved.leaves_by_resolution(), planet.stats().leaves_by_resolution);
        assert_eq!((saved.tick(), saved.content_hash()), (45, planet.content_hash()));
        let site = |leaf: hex_globe::Leaf<_>| (leaf.cell, leaf.ground);
        assert!(
            saved
                .to_bare_planet()
                .unwrap()
                .leaves()
                .map(|at| (at.cell, at.ground))
                .eq(planet.leaves().map(site))
        );
        assert!(saved.to_planet::<EcoCell>().unwrap().leaves().eq(planet.leaves()));
        assert!(saved.to_planet::<Cell>().unwrap_err().to_string().contains("water:u64"));
    }
}

#[test]
fn a_damaged_or_later_snapshot_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("planet.hexdb");
    flown(25).save_to(&Database::create(&path).unwrap()).unwrap();
    let flip = |key: ChunkKey, offset: usize| {
        let config = ResidencyConfig::with_budget(1 << 20).store(Database::open(&path).unwrap());
        let mut world = SparseResidentWorld::<Unbounded, Word>::new(config).unwrap();
        let mut bytes = vec![0; Word::PAGE_BYTE_SIZE];
        let mut page = world.chunk_mut(key).unwrap();
        page.encode(&mut bytes);
        bytes[offset] ^= 5;
        page.decode(&bytes).unwrap();
        drop(page);
        world.close().unwrap();
    };
    for (offset, cause) in
        [(0, "start"), (8, "version 7"), (23, "ends too soon"), (2000, "damaged")]
    {
        flip(ChunkKey::new(-1, 0), offset);
        let message = open(&path).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
        flip(ChunkKey::new(-1, 0), offset);
    }
    assert_eq!(open(&path).unwrap().content_hash(), flown(25).content_hash());
    flip(ChunkKey::new(0, 0), 20);
    let saved = SavedPlanet::open(Database::open_read_only(&path).unwrap()).unwrap();
    assert!(saved.verify().unwrap_err().to_string().contains("kept detail"));
}

#[test]
fn a_planet_of_version_1_opens_with_its_pinned_hashes_and_is_committed_as_version_2() {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("planet.hexdb");
    std::fs::write(&copy, include_bytes!("../files/version-1.hexdb")).unwrap();
    for version in [1, 2] {
        let saved = SavedPlanet::open(Database::open_read_only(&copy).unwrap()).unwrap();
        saved.verify().unwrap();
        assert_eq!(saved.format_version(), version);
        let mut planet = open(&copy).unwrap();
        planet.commit().unwrap();
        let saved = (planet.tick(), planet.stats().kept_families, planet.content_hash());
        planet.settle(&above(PENTAGON, 3e6)).unwrap();
        assert_eq!(
            (saved, planet.content_hash()),
            ((5, 5, 0x80c4_da9d_a7cd_2a04), 0x2f66_1225_5dd7_167b)
        );
    }
}

#[test]
fn a_planet_of_version_2_opens_whole() {
    let with_cone = || PlanetConfig::with_terrain(Cone(9_000_000));
    let mut twin = Planet::new(with_cone().radius_m(2e6).lod(coarse())).unwrap();
    twin.settle(&above(PENTAGON, 2e6)).unwrap();
    (0..12)
        .for_each(|seed| twin.set_cell(any_cell(seed, 15), EcoCell::new(seed as i32, 9)).unwrap());
    twin.step(&hex_sim::Ecosystem::default());
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/version-2.hexdb");
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("planet.hexdb");
    std::fs::copy(sample, &copy).unwrap();
    let saved = SavedPlanet::open(Database::open_read_only(&copy).unwrap()).unwrap();
    assert!(saved.verify().is_ok() && saved.to_planet().unwrap().leaves().eq(twin.leaves()));
    let mut planet =
        Planet::<EcoCell>::new(with_cone().store(Database::open(&copy).unwrap())).unwrap();
    assert_eq!((planet.radius_m(), planet.lod(), planet.tick()), (2e6, coarse(), 1));
    let near = above(PENTAGON, 0.0);
    assert_eq!(planet.settle(&near).unwrap(), twin.settle(&near).unwrap());
    assert_eq!(planet.content_hash(), twin.content_hash());
}
