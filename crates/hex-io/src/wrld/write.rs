//! Saving a world as WRLD.

use std::io::{Read, Write};
use std::path::Path;

use hex_core::{AgeField, Bitboard, Cell, ChunkKey, HeightField};
use hex_store::engine::{Engine, SharedPage, prefetch};
use hex_store::{HexWorld, Residency};

use super::records::{Records, gather};
use super::{BUFFER_BYTES, CHUNK_HEADER_BYTES, MAGIC, RECORD_BYTES, VERSION, check_plain};
use crate::replace::open_to_replace;
use crate::{FileError, replace_file};

const MAX_CHUNK_BYTES: usize = CHUNK_HEADER_BYTES + size_of::<Records>();

/// What went into a WRLD file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saved {
    /// The filled cells, which were all written.
    pub cells: u64,
    /// The cells of colour 0 that have a height or an age. The format skips them.
    pub left_out: u64,
}

/// Saves the tick and the filled cells as a WRLD file, which is replaced atomically and durably.
///
/// # Errors
///
/// As [`world_write`], and if `path` holds something other than an empty file or WRLD version 1.
/// The old file is then left whole.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
///
/// let folder = tempfile::tempdir()?;
/// let mut world = hex_store::world_empty();
/// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
/// world.set_cell((0, 1), Cell { color: 0, height: 9, age: 0 });
/// let saved = hex_io::world_save(&world, folder.path().join("a.wrld"))?;
/// assert_eq!((saved.cells, saved.left_out), (1, 1));
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn world_save<R: Residency>(
    world: &HexWorld<R>,
    path: impl AsRef<Path>,
) -> Result<Saved, FileError> {
    check_replaceable(path.as_ref())?;
    replace_file(path, |file| world_write(world, file))
}

/// As [`world_save`], but leaves the old file rather than leave a cell out.
///
/// # Errors
///
/// As [`world_save`], and [`FileError::Lossy`].
pub fn world_save_lossless<R: Residency>(
    world: &HexWorld<R>,
    path: impl AsRef<Path>,
) -> Result<Saved, FileError> {
    check_replaceable(path.as_ref())?;
    replace_file(path, |file| {
        let saved = world_write(world, file)?;
        if saved.left_out == 0 { Ok(saved) } else { Err(FileError::Lossy(saved.left_out)) }
    })
}

/// Writes what [`world_save`] would put in a file. The writer needs no buffer.
///
/// # Errors
///
/// If the world has a generator or a tick above `i32::MAX`, or the writer or the store fails.
pub fn world_write<R: Residency>(
    world: &HexWorld<R>,
    mut writer: impl Write,
) -> Result<Saved, FileError> {
    check_plain(world)?;
    let tick = i32::try_from(world.tick()).map_err(|_| FileError::TickTooLarge(world.tick()))?;
    let keys = world.chunk_keys();
    let chunk_count = keys.iter().filter(|&&key| world.chunk_cell_count(key) > 0).count() as u32;
    let header = [MAGIC, VERSION.to_le_bytes(), tick.to_le_bytes(), chunk_count.to_le_bytes()];
    writer.write_all(header.as_flattened())?;

    let mut buffer = vec![0; BUFFER_BYTES.min(keys.len() * MAX_CHUNK_BYTES)];
    let (mut len, mut saved) = (0, Saved::default());
    for (nth, &key) in keys.iter().enumerate() {
        if let Some(&next) = keys.get(nth + 1) {
            prefetch_page(world, next);
        }
        if buffer.len() - len < MAX_CHUNK_BYTES {
            writer.write_all(&buffer[..std::mem::take(&mut len)])?;
        }
        len += encode_chunk(world, key, &mut buffer[len..], &mut saved)?;
    }
    writer.write_all(&buffer[..len])?;
    writer.flush()?;
    Ok(saved)
}

fn check_replaceable(path: &Path) -> Result<(), FileError> {
    let (ours, mut start) = ([MAGIC, VERSION.to_le_bytes()], Vec::new());
    if let Some(old) = open_to_replace(path)? {
        old.take(size_of_val(&ours) as u64).read_to_end(&mut start)?;
    }
    if start.is_empty() || start == ours.as_flattened() {
        Ok(())
    } else {
        Err(FileError::ForeignFile)
    }
}

/// Writes a chunk to the start of `bytes`, unless it has no filled cell, and returns its length.
fn encode_chunk<R: Residency>(
    world: &HexWorld<R>,
    key: ChunkKey,
    bytes: &mut [u8],
    saved: &mut Saved,
) -> Result<usize, FileError> {
    let page = match page_at_hand(world, key) {
        Some(page) => page,
        None => &world.read_page(key).map_err(FileError::store)?,
    };
    let level = world.simd_level();
    let filled =
        world.known_filled(key).map_or_else(|| page.filled(level), |&rows| Bitboard { rows });
    let (header, records) = bytes.split_at_mut(CHUNK_HEADER_BYTES);
    let records = records.first_chunk_mut().expect("there is room for a chunk");
    let [count, left_out] = gather(level, page, &filled, records);
    header.copy_from_slice([key.q(), key.r(), count as i32].map(i32::to_le_bytes).as_flattened());
    saved.cells += u64::from(count);
    saved.left_out += u64::from(left_out);
    Ok(if count == 0 { 0 } else { CHUNK_HEADER_BYTES + count as usize * RECORD_BYTES })
}

/// A chunk's page, if it is in memory and its ages are true.
fn page_at_hand<R: Residency>(world: &HexWorld<R>, key: ChunkKey) -> Option<&SharedPage<Cell>> {
    world.try_page(key).ok()??.settled()
}

/// Starts to fetch what a resident chunk's records need. Colours are read only at filled cells.
fn prefetch_page<R: Residency>(world: &HexWorld<R>, key: ChunkKey) {
    if let Some(page) = page_at_hand(world, key) {
        prefetch(page.span::<HeightField>());
        prefetch(page.span::<AgeField>());
    }
}
