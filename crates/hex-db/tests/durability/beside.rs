//! A database and the files beside it: backups, logs, locks and links.

use std::fs;
use std::path::{Path, PathBuf};

use hex_db::{Database, DbErrorKind, save_as};
use hex_store::world_empty;
use rusqlite::Connection;
use rusqlite::config::DbConfig;

use crate::support::*;

fn log_of(path: &Path) -> PathBuf {
    path.with_extension("hexdb-wal")
}

/// Commits `chunks` chunks of new soup, and gives the world.
fn play(path: &Path, chunks: i32, seed: u64) -> Outcome<World> {
    let mut world = writer(path)?;
    fill(&mut world, chunks, seed)?;
    world.commit()?;
    Ok(world)
}

/// Leaves the file and its log as they would be if the process died now, with `users` open.
fn crash(users: impl Sized, path: &Path) -> Outcome {
    let (main, log) = (fs::read(path)?, fs::read(log_of(path))?);
    drop(users);
    fs::write(path, main)?;
    Ok(fs::write(log_of(path), log)?)
}

/// Asserts that every way in refuses the log, and touches neither it nor the file.
#[track_caller]
fn assert_stray(path: &Path) -> Outcome {
    let files = || (fs::read(path).unwrap(), fs::read(log_of(path)).unwrap());
    let (before, log) = (files(), log_of(path).canonicalize()?);
    let is_stray = |kind: &DbErrorKind| matches!(kind, DbErrorKind::StrayLog(at) if *at == log);
    assert_fails(Database::open_or_create(path), is_stray);
    assert_fails(Database::open_read_only(path), is_stray);
    assert_fails(save_as(&mut world_empty(), path), is_stray);
    assert!(files() == before);
    Ok(())
}

#[test]
fn a_restored_backup_is_never_mixed_with_the_log_of_a_crash() -> Outcome {
    let makers: [fn(&Path) -> Outcome; 3] = [
        |path| play(path, 3, 1).map(drop),
        |path| Ok(save_as(&mut world_empty(), path)?),
        |path| Ok(fs::write(path, include_bytes!("../files/version-1.hexdb"))?),
    ];
    for (make, has_reader) in makers.into_iter().flat_map(|make| [(make, false), (make, true)]) {
        let (_folder, path) = place();
        make(&path)?;
        let (backup, backed_up) = (fs::read(&path)?, content(&reader(&path)?));
        let onlooker = has_reader.then(|| reader(&path).unwrap());
        let world = play(&path, 5, 2)?;
        let played = content(&world);
        crash((world, onlooker), &path)?;
        let crashed = fs::read(&path)?;

        fs::write(&path, &backup)?;
        assert_stray(&path)?;
        let log = fs::read(log_of(&path))?;
        fs::remove_file(log_of(&path))?;
        assert_eq!(content(&writer(&path)?), backed_up);

        fs::write(&path, crashed)?;
        fs::write(log_of(&path), log)?;
        assert_eq!(content(&writer(&path)?), played);
    }
    Ok(())
}

/// A commit of this size is copied into the main file at once, and the next starts the log again.
#[test]
fn a_copy_of_an_open_file_is_refused_once_the_log_has_moved_on() -> Outcome {
    let (_folder, path) = place();
    let mut world = play(&path, 3, 1)?;
    let early = fs::read(&path)?;
    let noise: Vec<u8> = (0..2 << 20).flat_map(|i| random(1, i).to_le_bytes()).collect();
    for blob in [&noise[..], b"small"] {
        world.set_blob("film", blob)?;
        world.commit()?;
    }
    crash(world, &path)?;
    let crashed = fs::read(&path)?;
    fs::write(&path, early)?;
    assert_stray(&path)?;
    fs::write(&path, crashed)?;
    assert_eq!(reader(&path)?.blob("film")?, Some(b"small".to_vec()));
    Ok(())
}

#[test]
fn a_backup_copied_over_an_open_file_stays_whole() -> Outcome {
    let (_folder, path) = place();
    let backed_up = content(&play(&path, 3, 1)?);
    let backup = fs::read(&path)?;
    let (world, onlooker) = (play(&path, 5, 2)?, reader(&path)?);
    fs::write(&path, &backup)?;
    assert_fails(world.close(), |kind| matches!(kind, DbErrorKind::Moved));
    drop(onlooker);
    assert_stray(&path)?;
    fs::remove_file(log_of(&path))?;
    assert_eq!(content(&reader(&path)?), backed_up);
    Ok(())
}

/// SQLite stands in for the writer of version 1, which numbered no commits.
#[test]
fn a_version_1_file_keeps_the_log_of_its_crash() -> Outcome {
    let (_folder, path) = place();
    fs::write(&path, include_bytes!("../files/version-1.hexdb"))?;
    let old_writer = Connection::open(&path)?;
    old_writer.execute_batch("DELETE FROM pages WHERE key = 0")?;
    crash(old_writer, &path)?;
    assert_eq!(Database::open(&path)?.verify()?.to_string(), "chunk (0, 0) is damaged");
    Ok(())
}

#[test]
fn the_log_of_a_file_that_is_gone_is_kept_but_not_played_into_a_new_one() -> Outcome {
    let (_folder, path) = place();
    let makers: [fn(&Path) -> Outcome; 2] =
        [|path| Ok(writer(path)?.close()?), |path| Ok(save_as(&mut world_empty(), path)?)];
    for (make, kept) in makers.into_iter().zip(["hexdb-wal.1", "hexdb-wal.2"]) {
        crash(play(&path, 4, 1)?, &path)?;
        let log = fs::read(log_of(&path))?;
        fs::remove_file(&path)?;
        make(&path)?;
        assert_eq!(reader(&path)?.chunk_count(), 0);
        assert!(fs::read(path.with_extension(kept))? == log);
    }
    Ok(())
}

#[test]
fn another_programs_log_is_left_alone() -> Outcome {
    for sql in ["CREATE TABLE a (b); PRAGMA journal_mode = WAL", "PRAGMA journal_mode = WAL"] {
        let (folder, path) = place();
        let other = Connection::open(&path)?;
        other.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        other.execute_batch(&format!("{sql}; CREATE TABLE letters (text)"))?;
        drop(other);
        let files = || (fs::read(&path).unwrap(), fs::read(log_of(&path)).unwrap());
        let before = (files(), files_in(&folder));
        assert_fails(Database::open_read_only(&path), |kind| matches!(kind, DbErrorKind::Foreign));
        assert_fails(Database::open_or_create(&path), |kind| matches!(kind, DbErrorKind::Foreign));
        assert!((files(), files_in(&folder)) == before);
    }
    Ok(())
}

#[test]
fn no_sql_in_a_file_is_run() -> Outcome {
    let (_folder, path) = place();
    for (sql, name) in [
        ("ALTER TABLE pages ADD COLUMN twice AS (key * 2)", "`pages`"),
        ("ALTER TABLE head ADD COLUMN more CHECK (more > 0)", "`head`"),
        ("CREATE TABLE notes (text CHECK (length(text) > 0))", "`notes`"),
        ("CREATE INDEX sizes ON pages (length(record))", "`sizes`"),
        ("CREATE TRIGGER echo AFTER INSERT ON pages BEGIN SELECT 1; END", "`echo`"),
    ] {
        drop(play(&path, 1, 1)?);
        Connection::open(&path)?.execute_batch("ANALYZE; VACUUM")?;
        assert_eq!(reader(&path)?.chunk_count(), 1);
        Connection::open(&path)?.execute_batch(sql)?;
        let names_it = |kind: &DbErrorKind| kind.to_string().contains(name);
        assert_fails(Database::open_read_only(&path), names_it);
        assert_fails(Database::open(&path), names_it);
        fs::remove_file(&path)?;
    }
    Ok(())
}

#[test]
fn a_lock_file_with_content_locks_only_while_it_is_held() -> Outcome {
    let (_folder, path) = place();
    fs::write(path.with_extension("hexdb-lock"), "x")?;
    for _ in 0..2 {
        let _world = writer(&path)?;
        assert_fails(Database::open(&path), |kind| matches!(kind, DbErrorKind::Locked));
    }
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_file_with_two_names_is_read_but_not_written() -> Outcome {
    let (folder, path) = place();
    let (link, stored) = (folder.path().join("link.hexdb"), content(&play(&path, 3, 1)?));
    fs::hard_link(&path, &link)?;
    let is_linked = |kind: &DbErrorKind| matches!(kind, DbErrorKind::HardLinked);
    assert_fails(save_as(&mut reader(&path)?, &link), is_linked);
    assert_fails(Database::open(&path), is_linked);
    assert_eq!([content(&reader(&path)?), content(&reader(&link)?)], [stored.clone(), stored]);
    assert_eq!(files_in(&folder), 2);
    fs::remove_file(link)?;
    play(&path, 1, 2).map(drop)
}

#[cfg(unix)]
#[test]
fn a_file_renamed_while_open_refuses_to_commit_and_keeps_its_last_commit() -> Outcome {
    let (folder, path) = place();
    let [moved, rescued] = ["moved.hexdb", "rescued.hexdb"].map(|name| folder.path().join(name));
    let mut world = play(&path, 3, 1)?;
    let committed = content(&world);
    fs::rename(&path, &moved)?;
    assert_fails(Database::open(&moved), |kind| matches!(kind, DbErrorKind::Locked));
    fill(&mut world, 4, 2)?;
    assert_fails(world.commit(), |kind| matches!(kind, DbErrorKind::Moved));
    save_as(&mut world, &rescued)?;
    assert_eq!(content(&reader(&rescued)?), content(&world));
    drop(world);
    assert_eq!(content(&reader(&moved)?), committed);
    Ok(())
}

/// A second name makes a reader go without the log, just as a lack of write access does.
#[cfg(target_os = "linux")]
#[test]
fn a_reader_that_cannot_share_the_log_keeps_its_commit() -> Outcome {
    let (folder, path) = place();
    let (link, stored) = (folder.path().join("link.hexdb"), content(&play(&path, 40, 1)?));
    fs::hard_link(&path, &link)?;
    let lone = Database::open_read_only(&path)?;
    fs::remove_file(link)?;
    drop(play(&path, 60, 2)?);
    let latest = content(&play(&path, 50, 3)?);
    assert!(lone.verify()?.is_sound());
    assert_eq!(content(&on(lone)?), stored);
    assert_eq!(content(&reader(&path)?), latest);
    assert_eq!(files_in(&folder), 1);
    Ok(())
}

/// Another program's lock on the file keeps the reader from holding writers back.
#[cfg(target_os = "linux")]
#[test]
fn a_reader_that_loses_its_commit_says_so_and_reports_no_damage() -> Outcome {
    let (folder, path) = place();
    let link = folder.path().join("link.hexdb");
    drop(play(&path, 40, 1)?);
    fs::hard_link(&path, &link)?;
    let other = fs::File::open(&path)?;
    other.set_modified(std::time::UNIX_EPOCH)?;
    other.lock()?;
    let lone = Database::open_read_only(&path)?;
    other.unlock()?;
    fs::remove_file(link)?;
    drop(play(&path, 60, 2)?);
    assert_fails(lone.verify(), |kind| matches!(kind, DbErrorKind::Changed));
    assert_fails(on(lone), |kind| matches!(kind, DbErrorKind::Changed));
    Ok(())
}

#[cfg(unix)]
#[test]
fn saving_follows_a_dangling_link_and_replaces_no_special_file() -> Outcome {
    let (folder, path) = place();
    let [link, socket] = ["link.hexdb", "socket.hexdb"].map(|name| folder.path().join(name));
    std::os::unix::fs::symlink("world.hexdb", &link)?;
    save_as(&mut world_empty(), &link)?;
    assert!(link.is_symlink() && path.is_file());

    let _listener = std::os::unix::net::UnixListener::bind(&socket)?;
    let is_special = |kind: &DbErrorKind| kind.to_string().contains("not a regular file");
    assert_fails(save_as(&mut world_empty(), &socket), is_special);
    assert_fails(Database::open_read_only(&socket), is_special);
    Ok(())
}
