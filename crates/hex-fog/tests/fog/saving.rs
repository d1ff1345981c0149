//! Fog in databases, saved bytes and the files of earlier releases.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hex_core::{AnyShape, Cell, ChunkKey, Page, schema};
use hex_db::{Database, Migration};
use hex_fog::{Eye, Fog, FogError, FogPublisher, FogReplica, Knowledge, migrate_fog};
use hex_io::{MessageInfo, world_from_bytes, world_to_bytes};
use hex_store::{BoxError, Generator, HexWorld, Residency};

use crate::messages::damaged;
use crate::support::*;

fn everyone<R: Residency>(world: &HexWorld<R>) -> [Knowledge; 3] {
    [0, 1, 2].map(|player| hiding_fog(world).knowledge(world, player).unwrap())
}

fn played(turns: i32) -> World {
    let mut world = scattered_world();
    let mut fog = hiding_fog(&world);
    (0..turns).for_each(|turn| play(&mut world, &mut fog, turn));
    world
}

#[test]
fn a_game_goes_on_from_its_last_commit() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("game.hexdb");
    hex_db::save_as(&mut scattered_world(), &path)?;
    for turn in 0..7 {
        let mut world = Sparse::new(pages(2).store(Database::open(&path)?))?;
        let (mut fog, before) = (hiding_fog(&world), world.checkpoint());
        play(&mut world, &mut fog, turn);
        let job = world.begin_commit()?;
        play(&mut world, &mut fog, 9);
        job.run()?;
        world.roll_back()?;
        assert_eq!(everyone(&world), everyone(&played(turn + 1)));
        world.restore(&before)?;
        assert_eq!(everyone(&world), everyone(&played(turn)));
    }
    Ok(())
}

#[test]
fn damaged_or_missing_blobs_are_named_and_left_alone() -> Outcome {
    let world = played(2);
    let names = world.blob_names()?;
    for name in &names[..2] {
        for bytes in damaged(&world.blob(name)?.unwrap()).step_by(7) {
            let mut copy = World::new();
            names.iter().try_for_each(|name| copy.set_blob(name, &world.blob(name)?.unwrap()))?;
            copy.set_blob(name, &bytes)?;
            assert!(matches!(hiding_fog(&copy).update(&mut copy), Err(FogError::Saved(_))));
            assert_eq!(copy.blob(name)?, Some(bytes));
        }
    }
    let mut copy = World::new();
    copy.set_blob(&names[0], &world.blob(&names[0])?.unwrap())?;
    assert!(hiding_fog(&copy).eyes(&copy).unwrap_err().to_string().contains("missing"));
    Ok(())
}

struct Flaky(Arc<AtomicBool>);

impl Generator<Cell> for Flaky {
    fn generate(&self, key: ChunkKey, page: &mut Page<Cell>) -> Result<(), BoxError> {
        if key.q() > 5 && self.0.load(Ordering::Relaxed) {
            Err("no".into())
        } else {
            Scatter.generate(key, page)
        }
    }

    fn identity(&self) -> String {
        "flaky".into()
    }
}

#[test]
fn an_update_that_fails_changes_nothing_and_can_be_repeated() -> Outcome {
    let fails = Arc::new(AtomicBool::new(true));
    let mut world = Sparse::new(pages(2).generator(Flaky(fails.clone())))?;
    let mut fog = hiding_fog(&world);
    play(&mut world, &mut fog, 1);
    let before = everyone(&world);
    fog.set_eye(1, Eye::new(0, (40, 0), 2))?;
    fog.glance(Eye::new(0, (400, 0), 2))?;
    assert!(matches!(fog.update(&mut world), Err(FogError::Store(_))));
    assert_eq!(everyone(&world), before);

    fails.store(false, Ordering::Relaxed);
    fog.update(&mut world)?;
    let known = fog.knowledge(&world, 0)?;
    assert!(
        known.cell((40, 0)).is_some()
            && known.cell((400, 0)).is_some()
            && known.visible((-3, 1)).is_empty()
    );
    Ok(())
}

schema! {
    struct Tile { color: u8 as TileColor, height: f32 as TileHeight, stock: [u8; 3] as TileStock }
    filled = |tile| tile.color != 0;
}

#[test]
fn remembered_cells_follow_a_migration() -> Outcome {
    let (folder, mut old) = (tempfile::tempdir()?, played(5));
    let path = folder.path().join("game.hexdb");
    hex_db::save_as(&mut old, &path)?;
    Migration::<Tile>::new().discard("age").run(AnyShape::default(), &path)?;
    let (mut new, _) = hex_db::load::<_, Tile>(AnyShape::default(), &path)?;
    let fog = Fog::new(&new, |_, _| false);
    assert!(fog.knowledge(&new, 1).unwrap_err().to_string().contains("schema"));

    let convert = |cell: Cell| Tile {
        color: cell.color,
        height: cell.height.into(),
        stock: [1, cell.color, cell.height],
    };
    migrate_fog(&mut new, convert)?;
    let saved = world_to_bytes(&new)?;
    world_from_bytes(&mut new, &saved[..])?;
    let before = Fog::new(&old, blocks).knowledge(&old, 1)?;
    let converted = before.cells().map(|(at, cell, seen)| (at, convert(cell), seen));
    assert!(fog.knowledge(&new, 1)?.cells().eq(converted));
    Ok(())
}

/// The files hold the game of `played` after five turns, and player 1's delta for the sixth.
#[test]
fn the_files_of_version_3_still_open() -> Outcome {
    let (mut world, mut client) = (World::new(), World::new());
    world_from_bytes(&mut world, &include_bytes!("../files/version-3.world")[..])?;
    assert_eq!(everyone(&world), everyone(&played(5)));
    let (mut fog, fresh) = (hiding_fog(&world), played(5));
    assert!(fog.eyes(&world)? == fog.eyes(&fresh)? && fog.is_shared(&world, 1, 2)?);

    let mut publisher = FogPublisher::new(fog.knowledge(&world, 1)?, "game");
    let mut replica =
        FogReplica::join(&mut client, 1, include_bytes!("../files/version-3.snapshot"))?;
    assert_eq!(*replica.knowledge(), everyone(&world)[1]);
    play(&mut world, &mut fog, 5);
    replica.apply(&mut client, include_bytes!("../files/version-3.delta"))?;
    assert_eq!(*replica.knowledge(), everyone(&played(6))[1]);
    assert_eq!(
        MessageInfo::read(&publisher.delta(fog.knowledge(&world, 1)?)?[..])?.sequence,
        replica.sequence()
    );
    Ok(())
}
