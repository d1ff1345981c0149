//! Killing a process that is writing.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use hex_core::ChunkKey;
use hex_db::{Database, DbErrorKind};
use hex_sim::tick_and_decay;
use hex_store::{HexWorld, Residency, world_empty};

use crate::support::*;

/// Rewrites every chunk, so that what follows a turn depends only on its number.
fn play<R: Residency>(world: &mut HexWorld<R>, chunks: i32, turn: u64) -> Result<(), R::Error> {
    fill(world, chunks, turn)?;
    world.remove_chunk(ChunkKey::new(turn as i32 % chunks, 0))?;
    tick_and_decay(world, 6, 1, 0)?;
    world.set_tick(turn);
    Ok(())
}

/// Plays and commits turns until it is killed, or no one is listening.
#[test]
#[ignore = "is the process that the other tests start"]
fn victim() -> Outcome {
    let Some(path) = std::env::var_os("HEXDB_VICTIM_PATH") else { return Ok(()) };
    let chunks = std::env::var("HEXDB_VICTIM_CHUNKS")?.parse()?;
    println!("\nstarted");
    let mut world = writer(path.as_ref())?;
    loop {
        let turn = world.tick() + 1;
        play(&mut world, chunks, turn)?;
        world.set_blob("turn", &turn.to_le_bytes())?;
        println!("committing");
        world.commit()?;
        println!("committed {turn}");
        if turn % 3 == 0 {
            world.close()?;
            world = writer(path.as_ref())?;
        }
    }
}

/// Starts a victim, waits for it to say `cue`, runs `meanwhile` and kills it. Returns the last turn
/// that it acknowledged.
fn kill(path: &Path, chunks: i32, cue: &str, meanwhile: impl FnOnce()) -> Outcome<Option<u64>> {
    // A test built for another processor can start itself only through its emulator.
    let emulator = std::env::var_os("HEX_TEST_EMULATOR");
    let mut words = emulator.into_iter().chain([std::env::current_exe()?.into()]);
    let mut victim = Command::new(words.next().unwrap())
        .args(words)
        .args(["--exact", "crashes::victim", "--ignored", "--nocapture"])
        .env("HEXDB_VICTIM_PATH", path)
        .env("HEXDB_VICTIM_CHUNKS", chunks.to_string())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut lines = BufReader::new(victim.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line == cue), "the victim failed");
    meanwhile();
    assert!(victim.try_wait()?.is_none(), "the victim failed");
    victim.kill()?;
    victim.wait()?;
    Ok(lines.filter_map(|line| line.strip_prefix("committed ")?.parse().ok()).last())
}

/// Checks that the file shows one whole turn, the `acknowledged` one or the next, and returns it.
fn check(path: &Path, chunks: i32, acknowledged: u64) -> Outcome<u64> {
    let database = Database::open_or_create(path)?;
    assert!(database.verify()?.is_sound());
    let (world, mut expected) = (on(database)?, world_empty());
    let turn = world.tick();
    assert!((acknowledged..=acknowledged + 1).contains(&turn), "{turn} after {acknowledged}");
    if turn > 0 {
        play(&mut expected, chunks, turn)?;
    }
    assert_eq!(content(&world), content(&expected));
    assert_eq!(world.blob("turn")?, (turn > 0).then(|| turn.to_le_bytes().to_vec()));
    Ok(turn)
}

#[test]
fn each_of_200_kills_leaves_exactly_one_commit() -> Outcome {
    let ((mut folder, mut path), mut turn, mut turns) = (place(), 0, 0);
    let mut micros = 500;
    for round in 0..200 {
        if round % 20 == 0 {
            // A slow machine, or an emulator, needs longer to get as far as a commit.
            micros *= if round > 0 && turn == 0 { 2 } else { 1 };
            ((folder, path), turn, turns) = (place(), 0, turns + turn);
        }
        let cue = if round % 2 == 0 { "started" } else { "committing" };
        let delay = Duration::from_micros(random(7, round) % (micros << (round / 2 % 6)));
        let acknowledged = kill(&path, 6, cue, || std::thread::sleep(delay))?;
        turn = check(&path, 6, acknowledged.unwrap_or(turn))?;
        assert_eq!(files_in(&folder), 1);
    }
    assert!(turns > 0);
    Ok(())
}

/// These turns are larger than SQLite's cache, so uncommitted pages are on disk at the kill.
#[test]
fn a_kill_discards_uncommitted_pages_that_reached_the_disk() -> Outcome {
    let ((_folder, path), mut turn) = (place(), 0);
    for milliseconds in [0, 10, 200, 0] {
        let acknowledged = kill(&path, 3000, "committing", || {
            while path.with_extension("hexdb-wal").metadata().unwrap().len() <= 1 << 20 {
                std::thread::yield_now();
            }
            std::thread::sleep(Duration::from_millis(milliseconds));
        })?;
        turn = check(&path, 3000, acknowledged.unwrap_or(turn))?;
    }
    Ok(())
}

#[test]
fn a_writer_in_another_process_keeps_us_out_but_lets_us_read() -> Outcome {
    let (_folder, path) = place();
    let mut world = writer(&path)?;
    play(&mut world, 3000, 3)?;
    world.close()?;
    let snapshot = reader(&path)?;
    let before = content(&snapshot);
    kill(&path, 3000, "committed 4", || {
        assert_fails(Database::open(&path), |kind| matches!(kind, DbErrorKind::Locked));
    })?;
    assert_eq!(content(&snapshot), before);
    assert!(reader(&path)?.tick() >= 4);
    Ok(())
}
