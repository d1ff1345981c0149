//! Saved planets that change their state.

use std::path::Path;

use hex_db::{Database, Releases};
use hex_globe::{Family, Planet, PlanetConfig, PlanetMigration, Subdivide};
use hex_sim::EcoCell;

use crate::support::*;

hex_core::schema! {
    struct Pond { fish: u64 as FishField, litres: u64 as LitresField }
    filled = |pond| pond.litres != 0;
    release = 2;
}

hex_core::schema! {
    struct Puddle { vapour: u8 as PuddleField }
    filled = |puddle| puddle.vapour != 0;
}

impl Subdivide for Pond {
    fn subdivide(parent: Self, family: &Family, children: &mut [Self]) {
        Self::reconcile(parent, family, children);
    }

    fn aggregate(children: &[Self], _: &Family) -> Self {
        Self {
            fish: children.iter().map(|it| it.fish).sum(),
            litres: children.iter().map(|it| it.litres).sum(),
        }
    }

    fn reconcile(parent: Self, family: &Family, children: &mut [Self]) {
        family.share(parent.fish, children, |pond| &mut pond.fish);
        family.share(parent.litres, children, |pond| &mut pond.litres);
    }
}

fn stored(path: &Path) -> PlanetConfig {
    config().byte_budget(8192).store(Database::open_or_create(path).unwrap())
}

fn discarding<S: hex_core::Schema>(fields: &[&str]) -> PlanetMigration<'static, S> {
    let fields = fields.iter().chain(&["height_mm", "vegetation", "is_ground"]);
    fields.fold(PlanetMigration::new(), |migration, field| migration.discard(field))
}

#[test]
fn leaves_and_kept_detail_take_each_step_once() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["new.hexdb", "version-1.hexdb"].map(|name| folder.path().join(name));
    let migrate = |path: &Path| {
        let first = discarding::<Pond>(&["vapour"]).rename("water", "litres");
        let steps = Releases::new()
            .step(1, first.adjust(|site, pond| pond.fish = site.weight))
            .step(2, PlanetMigration::<Pond>::new().update(|_, pond| pond.litres *= 2));
        Planet::migrate(stored(path), steps).unwrap()
    };
    assert!(!migrate(&paths[0]));
    let mut flown = planet(coarse());
    fly(&mut flown, 0..45);
    flown.save_to(&Database::open(&paths[0]).unwrap()).unwrap();
    std::fs::write(&paths[1], include_bytes!("../files/version-1.hexdb")).unwrap();
    for path in &paths {
        let mut old = Planet::<EcoCell>::new(stored(path)).unwrap().clone();
        assert_eq!([migrate(path), migrate(path)], [true, false]);
        let mut new = Planet::<Pond>::new(stored(path)).unwrap();
        assert_eq!(
            (new.tick(), new.stats().kept_families),
            (old.tick(), old.stats().kept_families)
        );
        assert!(
            old.leaves()
                .zip(new.leaves())
                .all(|(old, new)| new.state.litres == 2 * old.state.water)
        );
        old.settle(&above(PENTAGON, 0.0)).unwrap();
        new.settle(&above(PENTAGON, 0.0)).unwrap();
        for (old, new) in old.leaves().zip(new.leaves()) {
            // Shares of twice the water round differently.
            assert!(
                new.state.fish == new.weight && new.state.litres.abs_diff(2 * old.state.water) < 20
            );
        }
    }
}

#[test]
fn a_migration_that_would_lose_data_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("planet.hexdb");
    let sample = include_bytes!("../files/version-1.hexdb");
    std::fs::write(&path, sample).unwrap();
    for (discarded, cause) in [(&[][..], "no field `water`"), (&["water"], "which is no `u8`")] {
        let error = Planet::migrate(stored(&path), discarding::<Puddle>(discarded)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let other_seed = PlanetConfig::with_seed(8).store(Database::open(&path).unwrap());
    assert!(Planet::migrate(other_seed, discarding::<Puddle>(&["water", "vapour"])).is_err());
    assert!(!Planet::migrate(stored(&path), PlanetMigration::<EcoCell>::new()).unwrap());
    assert!(std::fs::read(&path).unwrap() == sample);
}
