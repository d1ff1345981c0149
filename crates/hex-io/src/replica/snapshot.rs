//! A whole world as bytes: the snapshot that a replica joins with, and a saved world.

use std::io::{Read, Write};

use hex_core::{ChunkKey, Planes, Schema, Shape};
use hex_store::engine::Engine;
use hex_store::{ChunkRef, Draft, HexWorld, Residency, StoreError};

use super::ReplicaError::{self, Damaged};
use super::blocks::{BlockReader, BlockWriter};
use super::header::Purpose;
use super::patch::{Entry, Patch};
use super::{MessageInfo, Replica};

/// A message has another number of chunks than its header says.
pub const WRONG_COUNT: ReplicaError = Damaged("its count of chunks is wrong");

/// Any world as bytes: its cells, which chunks exist, its tick and its blobs, compressed and
/// checksummed. It needs no file system. Equal worlds give equal bytes under every residency.
///
/// # Errors
///
/// If a sparse world's store fails.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
///
/// let mut world = hex_store::world_empty();
/// world.set_cell((-1, 5), Cell { color: 0, height: 9, age: 0 });
/// world.set_blob("units", b"3 archers")?;
/// let bytes = hex_io::world_to_bytes(&world)?;
///
/// let mut loaded = hex_store::world_empty();
/// hex_io::world_from_bytes(&mut loaded, &bytes[..])?;
/// assert_eq!((loaded.content_hash(), loaded.blob("units")?), (world.content_hash(), world.blob("units")?));
/// # Ok::<(), hex_io::ReplicaError>(())
/// ```
#[doc(alias("serialize", "save"))]
pub fn world_to_bytes<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
) -> Result<Vec<u8>, ReplicaError> {
    let mut bytes = Vec::new();
    write_world_bytes(world, &mut bytes).map(|()| bytes)
}

/// As [`world_to_bytes`], streamed, for a world too large for memory.
///
/// # Errors
///
/// If a sparse world's store fails, or `output` does.
pub fn write_world_bytes<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    mut output: impl Write,
) -> Result<(), ReplicaError> {
    let (place, identity) = (Replica::NOWHERE, Some(world.identity()));
    let info = MessageInfo::new(Purpose::Save, &place, identity, world.chunk_count());
    let info = MessageInfo { tick: world.tick(), ..info };
    let (mut writer, names) = (info.write(&mut output)?, world.blob_names()?);
    write_chunks(world.chunks().map(|chunk| chunk.map_err(Into::into)), &mut writer)?;
    writer.number(names.len() as u64);
    for name in names {
        writer.counted(name.as_bytes())?;
        writer.counted(&world.blob(&name)?.unwrap_or_default())?;
    }
    Ok(writer.finish().map(drop)?)
}

/// Makes `world` equal to what [`world_to_bytes`] saved. Whatever it held before is gone.
/// [`MessageInfo::read`] tells the shape, schema and generator that it must have.
///
/// # Errors
///
/// If the bytes are damaged, or are of another shape, schema or generator, or if reading them or
/// the world's store fails. The world is then as it was.
///
/// # Examples
///
/// ```
/// let (mut world, mut loaded) = (hex_store::world_empty(), hex_store::world_empty());
/// world.set_tick(7);
/// hex_io::world_from_bytes(&mut loaded, &hex_io::world_to_bytes(&world)?[..])?;
/// assert_eq!(loaded.tick(), 7);
/// # Ok::<(), hex_io::ReplicaError>(())
/// ```
#[doc(alias("deserialize", "load"))]
pub fn world_from_bytes<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    mut bytes: impl Read,
) -> Result<(), ReplicaError> {
    read_world(world, &mut bytes, Purpose::Save).map(drop)
}

/// Writes an entry for each chunk, and the end of them.
pub(super) fn write_chunks<'w, S: Schema>(
    chunks: impl Iterator<Item = Result<ChunkRef<'w, S>, StoreError>>,
    writer: &mut BlockWriter<'_>,
) -> Result<(), ReplicaError> {
    let (mut patch, mut cells) = (Patch::new(), Draft::<S>::new());
    for chunk in chunks {
        let chunk = chunk?;
        chunk.copy_to(cells.page_mut());
        patch.compare(|_| S::EMPTY, cells.page());
        patch.write(Some(Entry::Patch(chunk.key())), writer);
        writer.drain()?;
    }
    patch.write(None, writer);
    Ok(())
}

/// Makes `world` equal to a saved world or else to a snapshot, all or nothing.
pub(super) fn read_world<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    input: &mut dyn Read,
    purpose: Purpose,
) -> Result<MessageInfo, ReplicaError> {
    let mut reader = BlockReader::new(input)?;
    let info = MessageInfo::parse(&mut reader)?;
    info.check_whole(purpose, &world.identity())?;
    let is_save = purpose == Purpose::Save;

    let (mut batch, mut old) = (world.batch(&[])?, world.chunk_keys().into_iter().peekable());
    let (mut patch, mut cells, mut count) = (Patch::<S>::new(), Draft::<S>::new(), 0);
    while let Some(entry) = patch.read(&mut reader)? {
        let key = checked_key(entry, world.shape())?;
        count += 1;
        if count > info.chunk_count || entry == Entry::Remove(key) {
            return Err(WRONG_COUNT);
        }
        while let Some(before) = old.next_if(|&before| before <= key) {
            (before < key).then(|| batch.remove(before));
        }
        cells.page_mut().clear();
        patch.apply(cells.page_mut());
        batch.add_page(world, key, cells.page())?;
    }
    old.for_each(|key| batch.remove(key));
    let blob_count = if is_save { reader.number()? } else { 0 };
    let blobs = (0..blob_count).map(|_| Ok((reader.text()?, reader.counted()?)));
    let blobs = blobs.collect::<Result<Vec<_>, ReplicaError>>()?;
    reader.finish()?;
    if count != info.chunk_count {
        return Err(WRONG_COUNT);
    }
    world.apply(batch, info.tick);
    // Neither call can fail, as the reader keeps blobs within the world's limit.
    for name in world.blob_names()?.into_iter().filter(|_| is_save) {
        world.remove_blob(&name)?;
    }
    blobs.into_iter().try_for_each(|(name, bytes)| world.set_blob(&name, &bytes))?;
    Ok(info)
}

/// The chunk of an entry, if it is on the map.
pub fn checked_key(entry: Entry, shape: &impl Shape) -> Result<ChunkKey, ReplicaError> {
    Some(entry.key())
        .filter(|&key| shape.touches(key))
        .ok_or(Damaged("a chunk is outside the world's shape"))
}
