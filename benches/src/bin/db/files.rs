//! Committing, saving, loading and decaying a `.hexdb` file.

use std::path::Path;
use std::time::Duration;

use hex_benches::{Bench, DecayLoad, FlatDecay, Run, timed, with_threads};
use hex_world::db;
use hex_world::prelude::*;

use crate::{Outcome, edit, must};

pub(crate) fn run(bench: &Bench) -> Outcome {
    commits(bench, "commit 100 edits, terrain 4096", |load| {
        let mut world = world_empty();
        must(world.fill_from(load.region(), &Terrain::new(7)));
        world
    })?;
    // Random heights and ages do not compress, which is a database's worst case.
    commits(bench, "commit 100 edits, soup 4096", |load| load.prepare(world_empty()))?;
    copies(bench)?;
    decay(bench, "slow decay 2048, 1/64 resident", 80.0, DecayLoad::slow(2048))?;
    decay(bench, "busy decay 2048, 1/64 resident", 0.5, DecayLoad::busy(2048))
}

fn open(path: &Path, byte_budget: usize) -> Outcome<SparseResidentWorld> {
    let config = ResidencyConfig::with_budget(byte_budget).store(Database::open_or_create(path)?);
    Ok(SparseResidentWorld::new(config)?)
}

fn load_hexdb(path: &Path) -> AlwaysResidentWorld {
    must(db::load(Unbounded, path)).0
}

fn load_wrld(path: &Path) -> AlwaysResidentWorld {
    let mut world = world_empty();
    must(try_world_load(&mut world, path));
    world
}

/// Ours is the mean of many commits, so that it pays its share of SQLite's checkpoints.
fn commits(bench: &Bench, name: &str, make: fn(DecayLoad) -> AlwaysResidentWorld) -> Outcome {
    const TURNS: u32 = 40;
    if !bench.wants(name) {
        return Ok(());
    }
    let (load, folder) = (DecayLoad::slow(4096), tempfile::tempdir()?);
    let (hexdb, wrld) = (folder.path().join("a.hexdb"), folder.path().join("a.wrld"));
    let mut twin = make(load);
    db::save_as(&mut twin, &hexdb)?;
    let mut world = open(&hexdb, twin.resident_byte_size())?;
    let (mut our_turns, mut their_turns) = (0.., 0..);
    let ours = || {
        let turn = |turn| {
            edit(&mut world, load.side, turn);
            timed(|| must(world.commit())).time
        };
        let time: Duration = our_turns.by_ref().take(TURNS as usize).map(turn).sum();
        Run { answer: load_hexdb(&hexdb).content_hash(), time: time / TURNS }
    };
    let baseline = || {
        their_turns.by_ref().take(TURNS as usize).for_each(|turn| edit(&mut twin, load.side, turn));
        timed(|| must(world_save(&twin, &wrld))).answering(|_| load_wrld(&wrld).content_hash())
    };
    bench.compare(name, 50.0, (100, "edit"), ours, baseline);
    Ok(())
}

fn copies(bench: &Bench) -> Outcome {
    let names = ["save 2048", "load 2048", "open 2048"];
    if !names.iter().any(|name| bench.wants(name)) {
        return Ok(());
    }
    let ([saving, loading, opening], folder) = (names, tempfile::tempdir()?);
    let (hexdb, wrld) = (folder.path().join("a.hexdb"), folder.path().join("a.wrld"));
    let mut world = DecayLoad::slow(2048).prepare(world_empty());
    let (twin, count) = (world.clone(), (world.chunk_count() as u64, "chunk"));
    db::save_as(&mut world, &hexdb)?;
    world_save(&world, &wrld)?;
    let save = || {
        must(std::fs::remove_file(&hexdb));
        timed(|| must(db::save_as(&mut world, &hexdb)))
            .answering(|()| load_hexdb(&hexdb).content_hash())
    };
    bench.compare(saving, 0.0, count, save, || {
        timed(|| must(world_save(&twin, &wrld))).answering(|_| load_wrld(&wrld).content_hash())
    });
    let baseline = || timed(|| load_wrld(&wrld)).answering(|world| must(world.content_hash()));
    let load = || timed(|| load_hexdb(&hexdb)).answering(|world| must(world.content_hash()));
    bench.compare(loading, 0.0, count, load, baseline);
    let open = || timed(|| must(open(&hexdb, 1 << 20))).answering(|w| must(w.content_hash()));
    bench.compare(opening, 0.0, count, open, baseline);
    Ok(())
}

/// The rows of the same names in `decay` run on the spill file.
fn decay(bench: &Bench, name: &str, target: f64, load: DecayLoad) -> Outcome {
    if bench.wants(name) {
        let flat = FlatDecay::prepare(load);
        let ours = || {
            let folder = must(tempfile::tempdir());
            let budget = load.side * load.side * size_of::<Cell>() / 64;
            let mut world = load.prepare(must(open(&folder.path().join("a.hexdb"), budget)));
            must(world.commit());
            load.time(world)
        };
        let on_one_thread = || with_threads(1, ours);
        bench.compare(name, target, load.count(), on_one_thread, || flat.clone().time_on_file());
    }
    Ok(())
}
