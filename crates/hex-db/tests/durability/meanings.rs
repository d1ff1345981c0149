//! Stored values keep their meaning: earned gold, the names of variants and flags, and ages.

use std::fs;
use std::path::Path;

use hex_core::{Cell, Schema, Unbounded, field_enum, field_flags, schema};
use hex_db::{Database, Migration, load, save_as};
use hex_sim::fast_forward_decay;
use hex_store::{BackingStore, ChunkSummary, StoreError, world_empty};

use crate::support::*;

/// Declares a schema whose cells are filled unless their field `t` is zero.
macro_rules! tile {
    ($name:ident { $($field:ident: $type:ty as $tag:ident),+ }) => {
        schema! {
            struct $name { $($field: $type as $tag),+ }
            filled = |tile| tile.t != Default::default();
        }
    };
}

tile!(V1 { t: u8 as V1T });
tile!(V2 { t: u8 as V2T, gold: u8 as V2Gold });
tile!(V3 { t: u8 as V3T, gold: u16 as V3Gold });
tile!(Wooded { t: u8 as WoodedT, gold: u8 as WoodedGold, wood: u8 as WoodedWood });

#[test]
fn migrations_that_run_at_every_launch_keep_earned_gold() -> Outcome {
    let (_folder, path) = place();
    let to_v2 = || Migration::<V2>::new().adjust(|_, tile| tile.gold = 5);
    let launch = || -> Outcome<u16> {
        to_v2().run(Unbounded, &path)?;
        Migration::<V3>::new().run(Unbounded, &path)?;
        Ok(stored::<V3>(&path)?.gold)
    };
    store(V1 { t: 1 }, &path)?;
    assert_eq!(launch()?, 5);
    store(V3 { t: 1, gold: 99 }, &path)?;
    assert_eq!([launch()?, launch()?], [99, 99]);
    store(V3 { t: 1, gold: 300 }, &path)?;
    assert_refused(to_v2(), &path, "`gold` holds 300");

    store(V2 { t: 1, gold: 99 }, &path)?;
    let adjust = |_, tile: &mut Wooded| (tile.gold, tile.wood) = (5, tile.gold / 9);
    Migration::new().adjust(adjust).run(Unbounded, &path)?;
    assert_eq!(stored::<Wooded>(&path)?, Wooded { t: 1, gold: 99, wood: 11 });

    store(V1 { t: 99 }, &path)?;
    Migration::<V2>::new()
        .rename("t", "gold")
        .adjust(|_, v| *v = V2 { t: 1, gold: 5 })
        .run(Unbounded, &path)?;
    assert_eq!(stored::<V2>(&path)?, V2 { t: 1, gold: 99 });
    Ok(())
}

field_enum! { enum Old: u8 { Void, Water, Lava } }
field_enum! { enum Appended: u8 { Void, Sea, Lava, Ice } }
field_enum! { enum Inserted: u16 { Void, Grass, Water = 300 } }
field_enum! { enum Shifted: u8 { Unknown, Void, Water, Lava } }
tile!(OldTile { t: Old as OldT });
tile!(AppendedTile { t: Appended as AppendedT });
tile!(InsertedTile { t: Inserted as InsertedT });
tile!(ShiftedTile { t: Shifted as ShiftedT });

#[test]
fn variants_are_read_by_name_or_refused() -> Outcome {
    let (_folder, path) = place();
    store(OldTile { t: Old::Water }, &path)?;
    assert_eq!(stored::<AppendedTile>(&path)?.t, Appended::Sea);
    assert!(!Migration::<AppendedTile>::new().run(Unbounded, &path)?);
    let message = stored::<ShiftedTile>(&path).unwrap_err().to_string();
    assert!(message.contains("t: Void = 1") && message.contains("Migration"), "{message}");
    assert_refused(Migration::<ShiftedTile>::new(), &path, "has to stay the first variant");
    Migration::<InsertedTile>::new().run(Unbounded, &path)?;
    assert_eq!(stored::<InsertedTile>(&path)?.t, Inserted::Water);

    store(OldTile { t: Old::Lava }, &path)?;
    let cooled = |into| Migration::<InsertedTile>::new().rename_value("t", "Lava", into);
    assert_refused(Migration::<InsertedTile>::new(), &path, "holds `Lava`");
    assert_refused(cooled("Gras"), &path, "no value `Gras`");
    cooled("Grass").run(Unbounded, &path)?;
    assert_eq!(stored::<InsertedTile>(&path)?.t, Inserted::Grass);

    store(OldTile { t: Old::Water }, &path)?;
    let freeze = || Migration::<AppendedTile>::new().rename_value("t", "Water", "Ice");
    assert_eq!([freeze().run(Unbounded, &path)?, freeze().run(Unbounded, &path)?], [true, false]);
    assert_eq!(stored::<AppendedTile>(&path)?.t, Appended::Ice);
    Ok(())
}

#[test]
fn a_commit_records_the_newest_names() -> Outcome {
    let (_folder, path) = place();
    store(V1 { t: 3 }, &path)?;
    let config = pages::<AppendedTile>(1).store(Database::open(&path)?);
    hex_store::SparseResidentWorld::<Unbounded, _>::new(config)?.close()?;
    assert!(stored::<OldTile>(&path).unwrap_err().to_string().contains("no Ice"));
    Ok(())
}

field_flags! { struct OldFlags: u8 { ROAD = 1, RIVER = 2, FORT = 4, ALL = 7 } }
field_flags! { struct NewFlags: u8 { RAIL = 1, ROAD = 2, RIVER = 8, PORT = 16 } }
tile!(OldFlagged { t: OldFlags as OldFlagsT });
tile!(NewFlagged { t: NewFlags as NewFlagsT });

#[test]
fn flags_are_carried_by_name_or_refused() -> Outcome {
    let (_folder, path) = place();
    store(OldFlagged { t: OldFlags(1 | 2 | 128) }, &path)?;
    assert!(stored::<NewFlagged>(&path).unwrap_err().to_string().contains("ROAD = 2"));
    Migration::<NewFlagged>::new().run(Unbounded, &path)?;
    assert_eq!(stored::<NewFlagged>(&path)?.t, NewFlags(2 | 8 | 128));
    for (bits, cause) in [(4, "holds `FORT`"), (16, "holds 16, which had no name")] {
        store(OldFlagged { t: OldFlags(bits) }, &path)?;
        assert_refused(Migration::<NewFlagged>::new(), &path, cause);
    }
    Ok(())
}

schema! {
    /// `Cell` with nothing but another idea of what is filled.
    struct High { color: u8 as HighColor, height: u8 as HighHeight, age: u16 as HighAge }
    filled = |cell| cell.height != 0;
    age = age;
}

schema! {
    struct HighAndWide { color: u8 as WideColor, height: u16 as WideHeight, age: u16 as WideAge }
    filled = |cell| cell.height != 0;
    age = age;
}

schema! {
    /// `Cell` with a wider field.
    struct Tall { color: u8 as TallColor, height: u16 as TallHeight, age: u16 as TallAge }
    filled = |cell| cell.color != 0;
    age = age;
}

/// Stores a coloured cell that has aged by 7, and a raised one that has not, both off the border.
fn store_two_cells(path: &Path, as_version_1: bool) -> Outcome {
    let mut world = world_empty();
    world.set_cell(HOME, cell(1));
    world.set_cell((9, 9), Cell { color: 0, height: 1, age: 0 });
    fast_forward_decay(&mut world, 100, 0, 0, 7);
    save_as(&mut world, path)?;
    if as_version_1 {
        let (database, mut summaries) = (Database::open(path)?, Vec::new());
        let state = BackingStore::open(&database, &world.identity(), &mut |key, summary| {
            let mut bytes = summary.to_bytes();
            bytes[1] &= 0x7F;
            summaries.push((key, ChunkSummary::from_bytes(&bytes).unwrap()));
        })?;
        database.commit(&state, &mut summaries.into_iter())?;
    }
    Ok(())
}

fn ages<S: Schema>(path: &Path) -> Result<[u16; 2], StoreError> {
    let (world, _) = load::<_, S>(Unbounded, path)?;
    Ok([HOME, (9, 9)].map(|at| *world.get_cell(at).age_mut().unwrap()))
}

#[test]
fn ages_never_move_to_other_cells_though_the_count_matches() -> Outcome {
    let (_folder, path) = place();
    for as_version_1 in [false, true] {
        store_two_cells(&path, as_version_1)?;
        assert_refused(Migration::<HighAndWide>::new(), &path, "was_filled");
        Migration::<HighAndWide>::new().was_filled(|cell| cell.color != 0).run(Unbounded, &path)?;
        assert_eq!(ages::<HighAndWide>(&path)?, [7, 0]);

        store_two_cells(&path, as_version_1)?;
        let refill = || Migration::<High>::new().was_filled(|cell| cell.color != 0);
        assert_eq!(
            [refill().run(Unbounded, &path)?, refill().run(Unbounded, &path)?],
            [true, false]
        );
        assert_eq!(ages::<High>(&path)?, [7, 0]);
    }
    Ok(())
}

#[test]
fn a_rule_that_has_not_changed_needs_no_was_filled_if_the_file_shows_that() -> Outcome {
    let (_folder, path) = place();
    store_two_cells(&path, false)?;
    Migration::<Tall>::new().run(Unbounded, &path)?;
    assert_eq!(ages::<Tall>(&path)?, [7, 0]);

    fs::write(&path, include_bytes!("../files/version-1.hexdb"))?;
    let (old, _) = load::<_, Cell>(Unbounded, &path)?;
    Migration::<Tall>::new().run(Unbounded, &path)?;
    let (new, _) = load::<_, Tall>(Unbounded, &path)?;
    let mut cells = old.chunk_keys().into_iter().flat_map(|key| key.region().positions());
    assert!(cells.all(|at| new.get_cell(at).age == old.get_cell(at).age));
    Ok(())
}

#[test]
fn verify_as_finds_a_changed_filled_and_verify_assumes_none() -> Outcome {
    let (_folder, path) = place();
    store_two_cells(&path, false)?;
    let database = Database::open_read_only(&path)?;
    assert!(database.verify_as::<Cell>()?.is_sound());
    assert_eq!(database.verify_as::<High>()?.to_string(), "chunk (0, 0) is damaged");
    assert!(matches!(database.verify_as::<Tall>(), Err(StoreError::Mismatch { .. })));
    store(High { color: 0, height: 1, age: 0 }, &path)?;
    assert!(Database::open_read_only(&path)?.verify()?.is_sound());
    Ok(())
}

#[test]
fn a_replica_with_a_variant_added_follows_its_original() -> Outcome {
    let mut server = hex_store::AlwaysResidentWorld::<Unbounded, OldTile>::default();
    let mut client = hex_store::AlwaysResidentWorld::<Unbounded, AppendedTile>::default();
    let mut publisher = hex_io::Publisher::new(&server, "room")?;
    let mut replica = hex_io::Replica::join(&mut client, &publisher.snapshot()?)?;
    server.set_cell(HOME, OldTile { t: Old::Lava });
    replica.apply(&mut client, &publisher.delta(&server)?)?;
    assert_eq!(client.get_cell(HOME).t, Appended::Lava);
    Ok(())
}
