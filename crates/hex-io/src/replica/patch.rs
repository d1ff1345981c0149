//! The chunks of a message: which cells of each were emptied, and which were written with what.

use std::iter::repeat_n;

use hex_core::{Bitboard, CHUNK_CELLS, ChunkKey, Page, Planes, Schema};
use hex_store::Draft;

use super::ReplicaError::{self, Damaged};
use super::blocks::{BlockReader, BlockWriter};
use crate::packing::for_each_packed;

const END: u64 = 0;
const REMOVE: u64 = 1;
const PATCH: u64 = 2;

/// From this many slots on, a bitmap is no longer than a list.
const BITMAP_SLOTS: usize = CHUNK_CELLS / 8;

/// What a message does to a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entry {
    Remove(ChunkKey),
    /// The chunk exists afterwards, with the changes that the [`Patch`] now holds.
    Patch(ChunkKey),
}

impl Entry {
    pub(super) fn key(self) -> ChunkKey {
        let (Self::Remove(key) | Self::Patch(key)) = self;
        key
    }
}

/// The changes to one chunk at a time, as a message is written or read in key order.
pub(super) struct Patch<S: Schema> {
    emptied: Bitboard,
    written: Bitboard,
    /// The written cells, packed at the front.
    cells: Draft<S>,
    bytes: Vec<u8>,
    previous: Option<ChunkKey>,
}

impl<S: Schema> Patch<S> {
    pub(super) fn new() -> Self {
        let (emptied, written, bytes) = (Bitboard::EMPTY, Bitboard::EMPTY, Vec::new());
        Self { emptied, written, cells: Draft::new(), bytes, previous: None }
    }

    /// Becomes what turns the cells that `old` gives into `new`. Returns whether any differ.
    #[inline]
    pub(super) fn compare(&mut self, old: impl Fn(usize) -> S, new: &Page<S>) -> bool {
        let differ = Bitboard::from_fn(|slot| !old(slot).is_same(&new.get(slot)));
        self.emptied = differ & Bitboard::from_fn(|slot| new.get(slot).is_same(&S::EMPTY));
        self.written = differ & !self.emptied;
        let cells = self.cells.page_mut();
        if self.written == Bitboard::FULL {
            cells.clone_from(new);
        } else {
            for_each_packed(&self.written, |index, slot| cells.set(index, new.get(slot)));
        }
        !differ.is_empty()
    }

    pub(super) fn apply(&self, page: &mut Page<S>) {
        let cells = self.cells.page();
        if self.written == Bitboard::FULL {
            return page.clone_from(cells);
        }
        for_each_packed(&self.emptied, |_, slot| page.set(slot, S::EMPTY));
        for_each_packed(&self.written, |index, slot| page.set(slot, cells.get(index)));
    }

    /// Writes an entry, or with `None` the end of them.
    pub(super) fn write(&mut self, entry: Option<Entry>, writer: &mut BlockWriter<'_>) {
        let Some(entry) = entry else { return writer.number(END) };
        let (key, is_patch) = (entry.key(), matches!(entry, Entry::Patch(_)));
        let previous = self.previous.replace(key).unwrap_or_default();
        writer.number(if is_patch { PATCH } else { REMOVE });
        for step in [key.q() - previous.q(), key.r() - previous.r()] {
            writer.number((step << 1 ^ step >> 31).cast_unsigned().into());
        }
        if is_patch {
            write_slots(self.emptied, writer);
            write_slots(self.written, writer);
        }
        if is_patch && !self.written.is_empty() {
            self.bytes.resize(S::PAGE_BYTE_SIZE, 0);
            self.cells.page().encode(&mut self.bytes);
            planes::<S>(self.written).for_each(|plane| writer.bytes(&self.bytes[plane]));
        }
    }

    /// Reads the next entry, if there is one.
    pub(super) fn read(
        &mut self,
        reader: &mut BlockReader<'_>,
    ) -> Result<Option<Entry>, ReplicaError> {
        match reader.number()? {
            END => Ok(None),
            REMOVE => Ok(Some(Entry::Remove(self.read_key(reader)?))),
            PATCH => {
                let key = self.read_key(reader)?;
                self.read_cells(reader).map(|()| Some(Entry::Patch(key)))
            }
            _ => Err(Damaged("an entry is of no known kind")),
        }
    }

    fn read_key(&mut self, reader: &mut BlockReader<'_>) -> Result<ChunkKey, ReplicaError> {
        let advance = |from: i32, step: u64| {
            let step = u32::try_from(step).ok()?;
            from.checked_add((step >> 1).cast_signed() ^ -(step & 1).cast_signed())
        };
        let from = self.previous.unwrap_or_default();
        let axes = advance(from.q(), reader.number()?).zip(advance(from.r(), reader.number()?));
        let key = axes.and_then(|(q, r)| ChunkKey::try_new(q, r));
        self.previous = key.filter(|_| key > self.previous);
        self.previous.ok_or(Damaged("a chunk is out of range or out of order"))
    }

    fn read_cells(&mut self, reader: &mut BlockReader<'_>) -> Result<(), ReplicaError> {
        (self.emptied, self.written) = (read_slots(reader)?, read_slots(reader)?);
        if self.written.is_empty() {
            return Ok(());
        }
        // Values left from earlier entries were sound, so decoding them again does no harm.
        self.bytes.resize(S::PAGE_BYTE_SIZE, 0);
        planes::<S>(self.written).try_for_each(|plane| reader.bytes(&mut self.bytes[plane]))?;
        let decoded = self.cells.page_mut().decode(&self.bytes);
        decoded.or(Err(Damaged("a field holds a value that its type does not have")))
    }
}

/// Where the packed cells are in each plane of an encoded page.
fn planes<S: Schema>(written: Bitboard) -> impl Iterator<Item = std::ops::Range<usize>> {
    let count = written.count() as usize;
    let sizes = S::FIELDS.iter().flat_map(|field| repeat_n(field.kind.byte_size(), field.length));
    sizes.scan(0, move |next, size| {
        let start = *next;
        *next += size * CHUNK_CELLS;
        Some(start..start + size * count)
    })
}

fn write_slots(slots: Bitboard, writer: &mut BlockWriter<'_>) {
    let count = slots.count() as usize;
    writer.number(count as u64);
    if count < BITMAP_SLOTS {
        let mut next = 0;
        for_each_packed(&slots, |_, slot| {
            writer.number((slot - next) as u64);
            next = slot + 1;
        });
    } else if count < CHUNK_CELLS {
        writer.bytes(slots.rows.map(u32::to_le_bytes).as_flattened());
    }
}

fn read_slots(reader: &mut BlockReader<'_>) -> Result<Bitboard, ReplicaError> {
    const BAD_SLOTS: ReplicaError = Damaged("a set of cells is malformed");
    let (count, mut slots) = (reader.number()?, Bitboard::EMPTY);
    if count < BITMAP_SLOTS as u64 {
        let mut next = 0;
        for _ in 0..count {
            next = reader.number()?.saturating_add(next).saturating_add(1);
            if next > CHUNK_CELLS as u64 {
                return Err(BAD_SLOTS);
            }
            slots.set(next as usize - 1, true);
        }
        return Ok(slots);
    } else if count < CHUNK_CELLS as u64 {
        let mut rows = slots.rows.map(u32::to_le_bytes);
        reader.bytes(rows.as_flattened_mut())?;
        slots.rows = rows.map(u32::from_le_bytes);
    } else {
        slots = Bitboard::FULL;
    }
    if u64::from(slots.count()) == count { Ok(slots) } else { Err(BAD_SLOTS) }
}
