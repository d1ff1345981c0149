//! A game that changes its saves again and again, and migrates them whenever it starts.

use std::fs;
use std::path::Path;

use hex_core::{Cell, Schema, Unbounded};
use hex_db::{Database, DbErrorKind, Migration, Releases, load, save_as};
use hex_sim::fast_forward_decay;
use hex_store::{SparseResidentWorld, StoreError, world_empty};

use crate::support::*;

hex_core::schema! {
    struct Poor { color: u8 as PoorColor, turns: u16 as PoorTurns, gold: u8 as PoorGold }
    filled = |tile| tile.color != 0;
    age = turns;
    release = 1;
}

hex_core::schema! {
    struct Rich { color: u8 as RichColor, turns: u16 as RichTurns, coins: u16 as RichCoins }
    filled = |tile| tile.color != 0;
    age = turns;
    release = 5;
}

fn first_step() -> Migration<'static, Poor> {
    Migration::<Poor>::new()
        .rename("age", "turns")
        .discard("height")
        .adjust(|_, t| t.gold = t.color)
}

/// Step 2 changes a field, and steps 3 and 5 change only values, in a way that shows their order.
fn launch(path: &Path) -> Result<bool, StoreError> {
    Releases::new()
        .step(1, first_step())
        .step(2, Migration::<Rich>::new().rename("gold", "coins"))
        .step(3, Migration::<Rich>::new().update(|_, tile| tile.coins += u16::from(tile.color)))
        .step(5, Migration::<Rich>::new().update(|_, tile| tile.coins *= 100))
        .run(Unbounded, path)
}

#[test]
fn each_step_runs_once_and_in_order_from_any_release() -> Outcome {
    let (_folder, path) = place();
    let mut first = world_empty();
    first.set_cell(HOME, Cell { color: 3, height: 9, age: 0 });
    fast_forward_decay(&mut first, 100, 0, 0, 4);
    save_as(&mut first, &path)?;
    assert_eq!([launch(&path)?, launch(&path)?], [true, false]);
    assert_eq!(stored::<Rich>(&path)?, Rich { color: 3, turns: 4, coins: 600 });

    store(Poor { color: 3, turns: 1, gold: 200 }, &path)?;
    assert_eq!([launch(&path)?, launch(&path)?], [true, false]);
    assert_eq!(stored::<Rich>(&path)?, Rich { color: 3, turns: 1, coins: 20300 });
    Ok(())
}

#[test]
fn a_new_world_and_its_copies_take_no_step() -> Outcome {
    let (folder, path) = place();
    let (copy, tile) = (folder.path().join("copy.hexdb"), Rich { color: 1, turns: 0, coins: 999 });
    assert!(!launch(&path)? && files_in(&folder) == 0);
    let config = pages(1).store(Database::open_or_create(&path)?);
    let mut world = SparseResidentWorld::<Unbounded, Rich>::new(config)?;
    world.set_cell(HOME, tile)?;
    save_as(&mut world, &copy)?;
    world.close()?;
    assert!(!launch(&path)? && !launch(&copy)?);
    save_as(&mut load::<_, Rich>(Unbounded, &path)?.0.clone(), &copy)?;
    assert!(!launch(&copy)?);
    assert_eq!([stored::<Rich>(&path)?, stored(&copy)?], [tile; 2]);
    Ok(())
}

#[test]
fn a_save_from_a_later_release_is_refused() -> Outcome {
    let (_folder, path) = place();
    store(Rich { color: 1, turns: 0, coins: 7 }, &path)?;
    let before = fs::read(&path)?;
    let is_later = |error| matches!(error, StoreError::Mismatch { part: "release", .. });
    assert!(Releases::new().step(1, first_step()).run(Unbounded, &path).is_err_and(is_later));
    assert!(!first_step().run(Unbounded, &path)?);
    assert!(load::<_, Poor>(Unbounded, &path).is_err_and(is_later));
    assert!(fs::read(&path)? == before);
    Ok(())
}

#[test]
fn a_late_step_that_fails_undoes_the_earlier_ones() -> Outcome {
    let (_folder, path) = place();
    store(Cell { color: 3, height: 0, age: 0 }, &path)?;
    let before = fs::read(&path)?;
    hex_core::schema! {
        struct Narrow { color: u8 as NarrowColor, gold: i8 as NarrowGold }
        filled = |tile| tile.color != 0;
        release = 2;
    }
    let outcome = Releases::new()
        .step(1, first_step().update(|_, tile| tile.gold *= 50))
        .step(2, Migration::<Narrow>::new().discard("turns"))
        .run(Unbounded, &path);
    assert_fails(outcome, |kind| kind.to_string().contains("`gold` holds 150"));
    assert!(fs::read(&path)? == before);
    Ok(())
}

#[test]
fn steps_that_could_run_twice_or_never_are_refused() -> Outcome {
    let (_folder, path) = place();
    let is_refused = |kind: &DbErrorKind| matches!(kind, DbErrorKind::Migration(_));
    for numbers in [[1, 4], [1, 6], [5, 5], [0, 5]] {
        let steps = Releases::new().step(numbers[0], first_step());
        assert_fails(
            steps.step(numbers[1], Migration::<Rich>::new()).run(Unbounded, &path),
            is_refused,
        );
    }
    assert_fails(Migration::<Cell>::new().update(|_, _| ()).run(Unbounded, &path), is_refused);

    store(Poor::EMPTY, &path)?;
    hex_core::schema! {
        struct Unnumbered { color: u8 as UnnumberedColor }
        filled = |tile| tile.color != 0;
        release = 1;
    }
    let outcome = Releases::new().step(1, Migration::<Unnumbered>::new()).run(Unbounded, &path);
    assert!(matches!(outcome, Err(StoreError::Mismatch { part: "schema", .. })));
    Ok(())
}

#[test]
fn a_lone_migration_updates_values_once() -> Outcome {
    let (_folder, path) = place();
    store(Poor { color: 1, turns: 0, gold: 7 }, &path)?;
    for _ in 0..2 {
        let migration = Migration::<Rich>::new().rename("gold", "coins");
        migration.update(|_, tile| tile.coins *= 2).run(Unbounded, &path)?;
    }
    assert_eq!(stored::<Rich>(&path)?.coins, 14);
    Ok(())
}
