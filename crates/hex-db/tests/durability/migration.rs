//! Giving a stored world a new schema.

use std::path::Path;

use hex_core::{Axial, Cell, Rectangle, Region, Schema, Shape, Unbounded, schema};
use hex_db::{Blobs, Database, Migration, load, save_as, save_with_blobs};
use hex_sim::{fast_forward_decay, tick_and_decay};
use hex_store::{AlwaysResidentWorld, SparseResidentWorld, StoreError};
use hex_terrain::Terrain;

use crate::script::Soup;
use crate::support::*;

schema! {
    /// `Cell` with its fields reordered, one renamed and widened, and one added.
    struct Grown {
        age: u16 as GrownAge,
        gold: i32 as GrownGold,
        altitude: f32 as GrownAltitude,
        color: u8 as GrownColor,
    }
    filled = |cell| cell.color != 0;
    age = age;
}

schema! {
    /// `Cell` with another idea of what is filled.
    struct Hills {
        color: u8 as HillsColor,
        height: u8 as HillsHeight,
        age: u32 as HillsAge,
    }
    filled = |cell| cell.height > 100;
}

schema! {
    struct Narrow {
        ground: Ground as NarrowGround,
        depth: i8 as NarrowDepth,
        rain: u8 as NarrowRain,
        gold: f32 as NarrowGold,
    }
    filled = |tile| tile.ground != Ground::Void;
}

/// Stores a world whose stored ages lag, and returns it.
fn store_aged<H: Shape>(shape: H, path: &Path) -> Outcome<AlwaysResidentWorld<H>> {
    let mut world = AlwaysResidentWorld::with_shape(shape);
    world.fill_region(area(), soup(1)).unwrap();
    fast_forward_decay(&mut world, 9, 1, 0, 3).unwrap();
    save_with_blobs(&mut world, path, &Blobs::from([("units".to_owned(), vec![3])]))?;
    Ok(world)
}

fn area() -> Region {
    Region::new((-32, 0), (63, 63))
}

#[test]
fn a_migrated_world_goes_on_as_the_old_one_would() -> Outcome {
    let ((_folder, path), shape) = (place(), Rectangle::new(50, 40)?.wrapping()?);
    let mut old = store_aged(shape, &path)?;
    let migration = || {
        let pay = |at: Axial, cell: &mut Grown| cell.gold += at.q * i32::from(cell.is_filled());
        Migration::new().rename("height", "altitude").discard("absent").adjust(pay)
    };
    assert!(matches!(migration().run(Unbounded, &path), Err(StoreError::Mismatch { .. })));
    assert!(migration().run(shape, &path)?);
    assert!(!migration().run(shape, &path)?);

    let mut new =
        SparseResidentWorld::with_shape(shape, pages::<Grown>(2).store(Database::open(&path)?))?;
    assert_eq!(new.blob("units")?, Some(vec![3]));
    for _ in 0..5 {
        assert_eq!((new.tick(), new.cell_count()), (old.tick(), old.cell_count()));
        for at in area().positions() {
            let Cell { color, height, age } = old.get_cell(at);
            let gold = if color == 0 { 0 } else { at.q };
            assert_eq!(new.fetch_cell(at)?, Grown { age, gold, altitude: height.into(), color });
        }
        tick_and_decay(&mut old, 9, 1, 0)?;
        tick_and_decay(&mut new, 9, 1, 0)?;
    }
    Ok(())
}

#[test]
fn no_field_is_dropped_or_overwritten_unasked() -> Outcome {
    let (_folder, path) = place();
    store_aged(Unbounded, &path)?;
    assert_refused(Migration::<Grown>::new(), &path, "no field `height`");
    assert_refused(
        Migration::<Grown>::new().rename("height", "hieght"),
        &path,
        "no field `hieght`",
    );
    assert_refused(Migration::<Grown>::new().rename("height", "color"), &path, "both `color` and");
    let as_ground =
        Migration::<Tile>::new().rename("color", "ground").discard("height").discard("age");
    assert_refused(as_ground, &path, "for which its type has no value");
    Ok(())
}

#[test]
fn a_field_changes_type_only_if_every_value_fits() -> Outcome {
    let (_folder, path) = place();
    let fits = Tile { ground: Ground::Water, depth: -128, rain: 255.0, gold: 1 << 63 };
    let store = |tile| {
        let mut world = AlwaysResidentWorld::<Unbounded, Tile>::default();
        world.set_cell((0, 0), fits);
        world.set_cell((99, 0), tile);
        save_as(&mut world, &path)
    };
    for (tile, cause) in [
        (Tile { depth: 128, ..fits }, "in chunk (3, 0), field `depth` holds 128, which is no `i8`"),
        (Tile { rain: 0.5, ..fits }, "`rain` holds 0.5"),
        (Tile { rain: -1.0, ..fits }, "`rain` holds -1"),
        (Tile { rain: f32::NAN, ..fits }, "`rain` holds NaN"),
        (Tile { gold: u64::MAX, ..fits }, "`gold` holds"),
    ] {
        store(tile)?;
        assert_refused(Migration::<Narrow>::new(), &path, cause);
    }
    store(fits)?;
    Migration::<Narrow>::new().run(Unbounded, &path)?;
    let narrow =
        Narrow { ground: Ground::Water, depth: -128, rain: 255, gold: (1u64 << 63) as f32 };
    assert_eq!(load::<_, Narrow>(Unbounded, &path)?.0.get_cell((99, 0)), narrow);
    Ok(())
}

#[test]
fn ages_stay_true_when_other_cells_become_filled() -> Outcome {
    let (_folder, path) = place();
    let old = store_aged(Unbounded, &path)?;
    assert_refused(Migration::<Hills>::new(), &path, "was_filled");
    Migration::<Hills>::new().was_filled(|cell| cell.color != 0).run(Unbounded, &path)?;
    let mut new =
        SparseResidentWorld::<Unbounded, Hills>::new(pages(1).store(Database::open(&path)?))?;
    let hills = area().positions().filter(|&at| old.get_cell(at).height > 100);
    assert_eq!(new.cell_count(), hills.count() as u64);
    for at in area().positions() {
        assert_eq!(new.fetch_cell(at)?.age, old.get_cell(at).age.into());
    }
    Ok(())
}

#[test]
fn the_generator_is_kept_unless_it_is_replaced() -> Outcome {
    let (_folder, path) = place();
    let mut world = World::new(pages(1).generator(Soup))?;
    world.set_cell((0, 0), cell(1))?;
    save_as(&mut world, &path)?;
    Migration::<Cell>::new().generator(&Terrain::new(1)).run(Unbounded, &path)?;
    let mut world = World::new(pages(1).generator(Terrain::new(1)).store(Database::open(&path)?))?;
    assert_eq!(world.fetch_cell((0, 1))?, soup(99)((0, 1).into()));
    let generator = world.identity().generator;
    drop(world);

    Migration::<Grown>::new().discard("height").run(Unbounded, &path)?;
    assert_eq!(Database::open(&path)?.identity().unwrap().generator, generator);
    Ok(())
}
