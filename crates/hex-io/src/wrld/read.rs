//! Loading a WRLD file: one pass to check it, and one to apply it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, Write};
use std::path::Path;

use hex_core::{Bitboard, CHUNK_CELLS, Cell, ChunkKey, Page, Planes, Shape};
use hex_store::{HexWorld, Residency};

use super::{
    BUFFER_BYTES, CHUNK_HEADER_BYTES, HEADER_BYTES, MAGIC, RECORD_BYTES, Record, VERSION,
    check_plain,
};
use crate::stage::spool;
use crate::{FileError, WrldFault};

/// As [`try_world_load`], but with the format's established contract: a missing file, a wrong
/// magic number and an unknown version each load 0 cells.
///
/// # Errors
///
/// Every other failure of [`try_world_load`].
pub fn world_load<R: Residency>(
    world: &mut HexWorld<R>,
    path: impl AsRef<Path>,
) -> Result<u64, FileError> {
    check_plain(world)?;
    let loaded = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(0),
        file => load_file(world, file?),
    };
    match loaded {
        Err(FileError::Wrld {
            fault: WrldFault::WrongMagic | WrldFault::UnknownVersion(_),
            ..
        }) => Ok(0),
        other => other,
    }
}

/// Adds the cells of a WRLD file to the world, sets its tick, and returns the number of cells
/// read. Chunks may come in any order, and of two records for one cell the later wins.
///
/// # Errors
///
/// If the file is missing or damaged, has a cell outside the world's shape, or the world has a
/// generator: the world is then as it was. If the system or the store fails midway, the world has
/// some of the cells, and loading again adds the rest.
///
/// # Examples
///
/// ```
/// let (folder, mut world) = (tempfile::tempdir()?, hex_store::world_empty());
/// let path = folder.path().join("missing.wrld");
/// assert!(hex_io::try_world_load(&mut world, &path).is_err());
/// assert_eq!(hex_io::world_load(&mut world, &path)?, 0);
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn try_world_load<R: Residency>(
    world: &mut HexWorld<R>,
    path: impl AsRef<Path>,
) -> Result<u64, FileError> {
    load_file(world, File::open(path)?)
}

/// As [`try_world_load`], from a reader, which needs no buffer and is read to its end.
///
/// The bytes are kept until all are checked: in memory for an always-resident world, and in the
/// spill folder for a sparse one.
///
/// # Errors
///
/// As [`try_world_load`].
pub fn world_read<R: Residency>(
    world: &mut HexWorld<R>,
    reader: impl Read,
) -> Result<u64, FileError> {
    let mut copy = spool(world);
    check(world, &mut buffered(Tee { reader, copy: &mut copy }))?;
    copy.rewind()?;
    apply(world, &mut buffered(copy))
}

/// As [`try_world_load`], from the bytes of a file, which are not copied.
///
/// # Errors
///
/// As [`try_world_load`].
pub fn world_decode<R: Residency>(world: &mut HexWorld<R>, bytes: &[u8]) -> Result<u64, FileError> {
    check(world, &mut &*bytes)?;
    apply(world, &mut &*bytes)
}

/// What a sound WRLD file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WrldSummary {
    /// The tick.
    pub tick: u64,
    /// The chunk records.
    pub chunks: u64,
    /// The cell records.
    pub cells: u64,
}

/// Checks every record of a WRLD file, without a world to hold it.
///
/// # Errors
///
/// If the reader fails or the file is damaged.
pub fn wrld_verify(reader: impl Read) -> Result<WrldSummary, FileError> {
    Parser { input: &mut buffered(reader), offset: 0 }
        .parse(&mut |key, offset, records| check_records(key, &Bitboard::FULL, offset, records))
}

fn load_file<R: Residency>(world: &mut HexWorld<R>, mut file: File) -> Result<u64, FileError> {
    if !file.metadata()?.is_file() {
        return world_read(world, file);
    }
    check(world, &mut buffered(&file))?;
    file.rewind()?;
    apply(world, &mut buffered(&file))
}

fn buffered<T: Read>(reader: T) -> BufReader<T> {
    BufReader::with_capacity(BUFFER_BYTES, reader)
}

/// A reader that keeps a copy of what it passes on.
struct Tee<T, W> {
    reader: T,
    copy: W,
}

impl<T: Read, W: Write> Read for Tee<T, W> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let len = self.reader.read(bytes)?;
        self.copy.write_all(&bytes[..len])?;
        Ok(len)
    }
}

fn check<R: Residency>(world: &HexWorld<R>, input: &mut dyn BufRead) -> Result<(), FileError> {
    check_plain(world)?;
    let mut each = |key, offset, records: &[Record]| {
        check_records(key, &world.shape().mask(key), offset, records)
    };
    Parser { input, offset: 0 }.parse(&mut each).map(drop)
}

fn apply<R: Residency>(world: &mut HexWorld<R>, input: &mut dyn BufRead) -> Result<u64, FileError> {
    let summary = Parser { input, offset: 0 }.parse(&mut |key, _, records| {
        scatter(records, &mut *world.chunk_mut(key).map_err(FileError::store)?);
        Ok(())
    })?;
    world.set_tick(summary.tick);
    Ok(summary.cells)
}

fn slot_of(record: &Record) -> u16 {
    u16::from_le_bytes([record[0], record[1]])
}

/// Writes records to a page. Eight are read before any is written, because some processors hold
/// back every read until they know where each earlier write goes.
fn scatter(records: &[Record], page: &mut Page<Cell>) {
    let word = |&[a, b, c, d, e, f]: &Record| u64::from_le_bytes([a, b, c, d, e, f, 0, 0]);
    let mut write = |word: u64| {
        let (color, height, age) = ((word >> 16) as u8, (word >> 24) as u8, (word >> 32) as u16);
        page.set(word as usize % CHUNK_CELLS, Cell { color, height, age });
    };
    let (blocks, rest) = records.as_chunks::<8>();
    for block in blocks {
        block.each_ref().map(word).into_iter().for_each(&mut write);
    }
    rest.iter().map(word).for_each(write);
}

/// Passes records whose slots are all `inside`. The first of them is at `offset`.
fn check_records(
    key: ChunkKey,
    inside: &Bitboard,
    offset: u64,
    records: &[Record],
) -> Result<(), FileError> {
    // Eight records fill whole vectors, and ORing those keeps every slot's high bits.
    let (blocks, rest) = records.as_chunks::<8>();
    let mut union = [[0; RECORD_BYTES]; 8];
    for block in blocks {
        union.as_flattened_mut().iter_mut().zip(block.as_flattened()).for_each(|(a, b)| *a |= b);
    }
    let in_range = |record| usize::from(slot_of(record)) < CHUNK_CELLS;
    if *inside == Bitboard::FULL && union.iter().chain(rest).all(in_range) {
        return Ok(());
    }
    for (record, offset) in records.iter().zip((offset..).step_by(RECORD_BYTES)) {
        let slot = slot_of(record);
        if !in_range(record) {
            return fail(offset, WrldFault::SlotOutOfRange(slot));
        } else if !inside.get(slot.into()) {
            return fail(offset, WrldFault::OutOfShape(key.position(slot.into())));
        }
    }
    Ok(())
}

fn fail<T>(offset: u64, fault: WrldFault) -> Result<T, FileError> {
    Err(FileError::Wrld { offset, fault })
}

/// Takes some of a chunk's records, with the offset of the first.
type Visitor<'a> = dyn FnMut(ChunkKey, u64, &[Record]) -> Result<(), FileError> + 'a;

/// Walks the frame of a file, lending out records straight from the reader's buffer.
struct Parser<'a> {
    input: &'a mut dyn BufRead,
    offset: u64,
}

impl Parser<'_> {
    /// Shows every record to `each`.
    fn parse(mut self, each: &mut Visitor<'_>) -> Result<WrldSummary, FileError> {
        let (tick, count) = self.header()?;
        let mut summary = WrldSummary { tick, chunks: count.into(), cells: 0 };
        for found in 0..count {
            let (start, mut fields) = (self.offset, [[0; 4]; 3]);
            if self.fill(fields.as_flattened_mut())? < CHUNK_HEADER_BYTES {
                return fail(start, WrldFault::MissingChunks { count, found });
            }
            let [q, r, cells] = fields.map(i32::from_le_bytes);
            let Some(key) = ChunkKey::try_new(q, r) else {
                return fail(start, WrldFault::ChunkOutOfRange(q, r));
            };
            self.records(key, cells as u32, each)?;
            summary.cells += u64::from(cells as u32);
        }
        let end = self.offset;
        if self.fill(&mut [0])? > 0 { fail(end, WrldFault::TrailingBytes) } else { Ok(summary) }
    }

    /// The tick and the chunk count.
    fn header(&mut self) -> Result<(u64, u32), FileError> {
        let mut fields = [MAGIC, VERSION.to_le_bytes(), [0; 4], [0; 4]];
        let len = self.fill(fields.as_flattened_mut())?;
        let [_, version, tick, count] = fields.map(u32::from_le_bytes);
        if fields[0] != MAGIC {
            fail(0, WrldFault::WrongMagic)
        } else if version != VERSION {
            fail(4, WrldFault::UnknownVersion(version))
        } else if len < HEADER_BYTES {
            fail(self.offset, WrldFault::ShortHeader)
        } else if (tick as i32) < 0 {
            fail(8, WrldFault::NegativeTick(tick as i32))
        } else {
            Ok((tick.into(), count))
        }
    }

    fn records(
        &mut self,
        key: ChunkKey,
        count: u32,
        each: &mut Visitor<'_>,
    ) -> Result<(), FileError> {
        let (count_offset, mut found) = (self.offset - 4, 0);
        while found < count {
            let start = self.offset;
            let records: &[Record] = match self.input.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                buffer => buffer?.as_chunks().0,
            };
            let len = records.len().min((count - found) as usize);
            if len > 0 {
                each(key, start, &records[..len])?;
                self.input.consume(len * RECORD_BYTES);
                self.offset += (len * RECORD_BYTES) as u64;
                found += len as u32;
            } else {
                // The record lies across the end of the buffer, or of the file.
                let mut record = [0; RECORD_BYTES];
                if self.fill(&mut record)? < RECORD_BYTES {
                    return fail(count_offset, WrldFault::MissingCells { count, found });
                }
                each(key, start, &[record])?;
                found += 1;
            }
        }
        Ok(())
    }

    /// Overwrites as much of `bytes` as the input has, and returns how much that is.
    fn fill(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < bytes.len() {
            match self.input.read(&mut bytes[filled..]) {
                Ok(0) => break,
                Ok(len) => filled += len,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        self.offset += filled as u64;
        Ok(filled)
    }
}
