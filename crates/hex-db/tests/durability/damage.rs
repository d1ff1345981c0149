//! Files whose bytes have changed.

use std::fs;
use std::path::Path;

use hex_core::{Cell, ChunkKey, Schema, Unbounded};
use hex_db::{Database, DbErrorKind};
use hex_store::{BackingStore, StoreError};
use rusqlite::Connection;

use crate::support::*;

fn make(path: &Path, chunks: i32) -> Outcome {
    let mut world = writer(path)?;
    fill(&mut world, chunks, 1)?;
    world.set_blob("units", b"3 archers")?;
    Ok(world.close()?)
}

fn edit(path: &Path, sql: &str) -> Outcome {
    Ok(Connection::open(path)?.execute_batch(sql)?)
}

/// Flips one bit in the middle of the record that `select` finds, in the file itself.
fn flip(path: &Path, select: &str) -> Outcome {
    let record: Vec<u8> = Connection::open(path)?.query_row(select, [], |row| row.get(0))?;
    let mut file = fs::read(path)?;
    let starts: Vec<_> =
        (0..file.len()).filter(|&i| file[i..].starts_with(&record[..12])).collect();
    starts.into_iter().for_each(|start| file[start + 14] ^= 1);
    Ok(fs::write(path, file)?)
}

fn select_chunk(table: &str, q: i64) -> String {
    format!("SELECT record FROM {table} WHERE key = {}", q << 32)
}

fn damaged_chunks(path: &Path) -> Outcome<Vec<i32>> {
    let found = Database::open_read_only(path)?.verify()?;
    Ok(found.damaged_chunks.iter().map(|key| key.q()).collect())
}

#[test]
fn a_flipped_byte_in_a_page_names_its_chunk() -> Outcome {
    let (_folder, path) = place();
    make(&path, 6)?;
    [1, 4].into_iter().try_for_each(|q| flip(&path, &select_chunk("pages", q)))?;
    assert_eq!(damaged_chunks(&path)?, [1, 4]);

    let mut world = writer(&path)?;
    let error = world.fetch_cell((4 * 32, 0)).unwrap_err();
    assert!(matches!(error, StoreError::DamagedPage { key, .. } if key == ChunkKey::new(4, 0)));
    assert_eq!(error.to_string(), "chunk (4, 0) is damaged: its checksum does not match");
    assert_eq!(world.fetch_cell((70, 1))?, soup(1)((70, 1).into()));

    world.remove_chunk(ChunkKey::new(1, 0))?;
    world.fill_region(ChunkKey::new(4, 0).region(), soup(2))?;
    world.close()?;
    assert!(Database::open(&path)?.verify()?.is_sound());
    Ok(())
}

#[test]
fn a_page_that_is_missing_or_in_the_wrong_place_is_damaged() -> Outcome {
    let (_folder, path) = place();
    make(&path, 4)?;
    edit(
        &path,
        &format!("UPDATE pages SET record = ({}) WHERE key = 0", select_chunk("pages", 1)),
    )?;
    edit(&path, "DELETE FROM pages WHERE key = 2 << 32")?;
    edit(&path, "UPDATE pages SET record = 7 WHERE key = 3 << 32")?;
    assert_eq!(damaged_chunks(&path)?, [0, 2, 3]);
    Ok(())
}

#[test]
fn damage_to_any_other_record_is_found() -> Outcome {
    let is_damaged = |kind: &DbErrorKind| matches!(kind, DbErrorKind::Damaged(_));
    let (folder, sound) = place();
    make(&sound, 3)?;
    let path = folder.path().join("damaged.hexdb");

    fs::copy(&sound, &path)?;
    flip(&path, &select_chunk("summaries", 2))?;
    assert!(matches!(reader(&path), Err(StoreError::DamagedPage { key, .. }) if key.q() == 2));
    assert_eq!(damaged_chunks(&path)?, [2]);

    fs::copy(&sound, &path)?;
    flip(&path, "SELECT record FROM blobs")?;
    assert_fails(reader(&path)?.blob("units"), is_damaged);
    assert_eq!(Database::open(&path)?.verify()?.to_string(), "blob `units` is damaged");

    fs::copy(&sound, &path)?;
    flip(&path, "SELECT record FROM head")?;
    assert_fails(reader(&path), is_damaged);

    for table in ["summaries", "blobs", "head"] {
        fs::copy(&sound, &path)?;
        edit(
            &path,
            &format!("DELETE FROM {table} WHERE rowid = (SELECT max(rowid) FROM {table})"),
        )?;
        assert_fails(writer(&path), is_damaged);
    }

    let bytes = fs::read(&sound)?;
    fs::write(&path, &bytes[..bytes.len() / 2])?;
    assert_fails(reader(&path), is_damaged);
    Ok(())
}

/// Stretches of zeros, which are most of a small file, are passed over.
#[test]
fn no_flipped_byte_anywhere_changes_what_is_read() -> Outcome {
    let (_folder, path) = place();
    let mut world = writer(&path)?;
    [0, 40, -1].into_iter().try_for_each(|q| world.set_cell((q, 3), cell(5)))?;
    world.set_blob("units", b"3 archers")?;
    world.close()?;
    let read = || -> Result<_, StoreError> {
        let world = reader(&path)?;
        let blobs = (world.blob_names()?, world.blob("units")?);
        Ok((world.content_hash()?, world.cell_count(), world.chunk_keys(), blobs))
    };
    let (sound, expected, mut refused) = (fs::read(&path)?, read()?, 0);
    for at in (0..sound.len()).filter(|&at| sound[at..].iter().take(4).any(|&byte| byte != 0)) {
        let mut bytes = sound.clone();
        bytes[at] ^= 1 << (at % 8);
        fs::write(&path, bytes)?;
        match read() {
            Ok(found) => assert_eq!(found, expected, "byte {at}"),
            Err(_) => {
                let found = Database::open_read_only(&path).and_then(|file| file.verify());
                assert!(!found.is_ok_and(|found| found.is_sound()), "byte {at}");
                refused += 1;
            }
        }
    }
    assert!(refused > 500, "{refused}");
    Ok(())
}

/// Such a page would put the world's count of cells wrong, and in the end below zero.
#[test]
fn a_sound_page_that_its_summary_does_not_describe_is_damaged() -> Outcome {
    let (folder, path) = place();
    let other = folder.path().join("other.hexdb");
    make(&other, 1)?;
    let mut world = writer(&path)?;
    world.set_cell((0, 0), cell(1))?;
    world.close()?;
    let swap = "UPDATE pages SET record = (SELECT record FROM other.pages)";
    edit(&path, &format!("ATTACH '{}' AS other; {swap}", other.display()))?;
    let is_damaged = |error| matches!(error, StoreError::DamagedPage { .. });
    assert!(writer(&path)?.set_cell((0, 0), cell(2)).is_err_and(is_damaged));
    assert!(hex_db::load::<_, Cell>(Unbounded, &path).is_err_and(is_damaged));
    assert_eq!(damaged_chunks(&path)?, [0]);
    Ok(())
}

#[test]
fn a_page_with_other_filled_cells_is_found_without_its_schema() -> Outcome {
    let (folder, path) = place();
    let other = folder.path().join("other.hexdb");
    store(Tile { ground: Ground::Water, gold: 1, ..Tile::default() }, &path)?;
    store(Tile { ground: Ground::Void, gold: 1, ..Tile::default() }, &other)?;
    let swap = "UPDATE pages SET record = (SELECT record FROM other.pages)";
    edit(&path, &format!("ATTACH '{}' AS other; {swap}", other.display()))?;
    assert_eq!(damaged_chunks(&path)?, [0]);
    Ok(())
}

/// Commits a page whose first plane is all `byte` in place of chunk (0, 0), with no new summary.
fn overwrite_page(path: &Path, page_size: usize, byte: u8) -> Outcome {
    let database = Database::open(path)?;
    let state = BackingStore::open(&database, &database.identity().unwrap(), &mut |_, _| ())?;
    let page: Vec<_> = (0..page_size).map(|index| if index < 1024 { byte } else { 0 }).collect();
    database.write_page(ChunkKey::new(0, 0), &page)?;
    Ok(database.commit(&state, &mut std::iter::empty())?)
}

#[test]
fn verify_passes_no_page_that_a_world_refuses() -> Outcome {
    let (_folder, path) = place();
    for byte in [0, 7] {
        store(cell(1), &path)?;
        overwrite_page(&path, Cell::PAGE_BYTE_SIZE, byte)?;
        assert!(stored::<Cell>(&path).is_err() && damaged_chunks(&path)? == [0]);

        store(Tile { ground: Ground::Water, ..Tile::default() }, &path)?;
        overwrite_page(&path, Tile::PAGE_BYTE_SIZE, byte)?;
        assert!(stored::<Tile>(&path).is_err() && damaged_chunks(&path)? == [0]);
    }
    Ok(())
}
