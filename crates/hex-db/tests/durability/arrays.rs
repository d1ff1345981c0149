//! Array fields in a file, and changes to their length and type.

use hex_core::{Unbounded, schema};
use hex_db::{Database, Migration, load, save_as};
use hex_store::AlwaysResidentWorld;

schema! {
    struct Two { gold: [u8; 2] as TwoGold, owner: u8 as TwoOwner }
    filled = |tile| tile.owner != 0;
}

schema! {
    struct Four { owner: [u8; 2] as FourOwner, gold: [f32; 4] as FourGold }
    filled = |tile| tile.owner[0] != 0;
}

#[test]
fn an_array_grows_freely_and_shrinks_only_if_nothing_is_lost() -> std::io::Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("game.hexdb");
    let mut world = AlwaysResidentWorld::<Unbounded, Two>::new();
    let two = Two { gold: [3, 250], owner: 7 };
    world.set_cell((40, -2), two);
    save_as(&mut world, &path)?;
    assert!(load::<_, Four>(Unbounded, &path).is_err());

    // Of what `adjust` writes, only the new elements are kept.
    let grow = |gold| Migration::<Four>::new().adjust(move |_, tile| tile.gold = gold);
    grow([9.0, 9.0, 0.0, 0.0]).run(Unbounded, &path)?;
    assert!(Migration::<Two>::new().run(Unbounded, &path)?);
    grow([9.0, 9.0, 0.0, 0.5]).run(Unbounded, &path)?;
    let four = Four { owner: [7, 0], gold: [3.0, 250.0, 0.0, 0.5] };
    assert_eq!(load::<_, Four>(Unbounded, &path)?.0.get_cell((40, -2)), four);
    assert!(Database::open_read_only(&path)?.verify_as::<Four>()?.is_sound());

    let refusal = Migration::<Two>::new().run(Unbounded, &path).unwrap_err().to_string();
    assert!(refusal.contains("`gold` holds a value at index 3"), "{refusal}");
    assert_eq!(load::<_, Four>(Unbounded, &path)?.0.get_cell((40, -2)), four);
    Migration::<Two>::new().truncate("gold").run(Unbounded, &path)?;
    assert_eq!(load::<_, Two>(Unbounded, &path)?.0.content_hash(), world.content_hash());
    Ok(())
}
