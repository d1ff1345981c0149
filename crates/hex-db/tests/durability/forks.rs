//! Forks, checkpoints and commits from another thread, on a real file.

use std::fs;

use hex_core::Unbounded;
use hex_db::Database;
use hex_store::AlwaysResidentWorld;

use crate::support::*;

#[test]
fn a_fork_outlives_the_writes_the_commits_and_the_closing_of_its_world() -> Outcome {
    let (folder, path) = place();
    let mut world = writer(&path)?;
    fill(&mut world, 6, 1)?;
    world.set_blob("units", b"3 archers")?;
    world.commit()?;
    let (mut fork, forked) = (world.clone(), content(&world));
    assert!(fork.commit().is_err());

    fill(&mut world, 2, 2)?;
    let closed = content(&world);
    world.close()?;
    // The closed file is whole by itself, and free for the next writer.
    fs::copy(&path, folder.path().join("copy.hexdb"))?;
    assert_eq!(content(&reader(&folder.path().join("copy.hexdb"))?), closed);
    let mut world = writer(&path)?;
    fill(&mut world, 6, 3)?;
    world.remove_blob("units")?;
    let last = content(&world);
    world.close()?;

    assert_eq!(fork.chunks().filter(Result::is_ok).count(), 6);
    assert_eq!(
        (content(&fork.checkpoint().to_world()?), fork.blob("units")?),
        (forked, Some(b"3 archers".into()))
    );
    fill(&mut fork, 6, 4)?;
    drop(fork);
    assert_eq!(files_in(&folder), 2);
    assert_eq!(content(&reader(&path)?), last);
    Ok(())
}

#[test]
fn a_fork_of_a_reader_outlives_it() -> Outcome {
    let (_folder, path) = place();
    let mut world = writer(&path)?;
    fill(&mut world, 4, 1)?;
    world.commit()?;
    let (fork, forked) = (reader(&path)?.clone(), content(&world));
    fill(&mut world, 4, 2)?;
    world.close()?;
    assert_eq!(content(&fork), forked);
    Ok(())
}

#[test]
fn a_commit_on_another_thread_holds_the_world_as_it_was() -> Outcome {
    let (_folder, path) = place();
    let mut world = AlwaysResidentWorld::with_store(Unbounded, Database::create(&path)?)?;
    for seed in 0..4 {
        fill(&mut world, 5, seed)?;
        let (job, begun) = (world.begin_commit()?, content(&world));
        let worker = std::thread::spawn(|| job.run());
        fill(&mut world, 7, 9)?;
        worker.join().unwrap()?;
        assert_eq!(content(&reader(&path)?), begun);
    }
    Ok(())
}

#[test]
fn a_damaged_chunk_can_be_replaced_while_a_checkpoint_has_it() -> Outcome {
    let (_folder, path) = place();
    let mut world = writer(&path)?;
    fill(&mut world, 2, 1)?;
    world.close()?;
    rusqlite::Connection::open(&path)?
        .execute("UPDATE pages SET record = x'00' WHERE key = 0", [])?;
    let mut world = writer(&path)?;
    let before = world.checkpoint();
    fill(&mut world, 2, 2)?;
    world.commit()?;
    assert!(before.read_chunk((0, 0)).is_err() && before.read_chunk((32, 0)).is_ok());
    Ok(())
}
