//! The chunks of a message: which cells of each were emptied, and which were written with what.

use std::iter::repeat_n;

use hex_core::__private::FieldVisitor;
use hex_core::{Bitboard, CHUNK_CELLS, ChunkKey, Field, FieldType, Page, Planes, Schema};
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
pub enum Entry {
    /// The chunk does not exist afterwards.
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
#[derive(Debug)]
pub struct Patch<S: Schema> {
    emptied: Bitboard,
    written: Bitboard,
    /// The written cells, packed at the front.
    cells: Draft<S>,
    bytes: Vec<u8>,
    previous: Option<ChunkKey>,
}

impl<S: Schema> Patch<S> {
    /// A patch that changes nothing, before the first entry.
    #[expect(clippy::new_without_default, reason = "it is not for users")]
    pub fn new() -> Self {
        let (emptied, written, bytes) = (Bitboard::EMPTY, Bitboard::EMPTY, Vec::new());
        Self { emptied, written, cells: Draft::new(), bytes, previous: None }
    }

    /// Sets the patch to the changes that turn the cells of `old` into those of `new`. Returns
    /// whether there are any.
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

    /// As [`compare`](Self::compare), where only the cells in `slots` can differ. `cells` gives
    /// the old and the new one.
    #[inline]
    pub fn compare_among(&mut self, slots: &Bitboard, cells: impl Fn(usize) -> (S, S)) -> bool {
        (self.emptied, self.written) = (Bitboard::EMPTY, Bitboard::EMPTY);
        let (page, mut count, mut any) = (self.cells.page_mut(), 0, false);
        for_each_packed(slots, |_, slot| match cells(slot) {
            (old, new) if old.is_same(&new) => {}
            (_, new) if new.is_same(&S::EMPTY) => {
                self.emptied.set(slot, true);
                any = true;
            }
            (_, new) => {
                self.written.set(slot, true);
                page.set(count, new);
                count += 1;
            }
        });
        any || count > 0
    }

    /// The cells that it empties or writes.
    pub fn slots(&self) -> Bitboard {
        self.emptied | self.written
    }

    /// Makes the changes to `page`.
    pub fn apply(&self, page: &mut Page<S>) {
        let cells = self.cells.page();
        if self.written == Bitboard::FULL {
            return page.clone_from(cells);
        }
        for_each_packed(&self.emptied, |_, slot| page.set(slot, S::EMPTY));
        for_each_packed(&self.written, |index, slot| page.set(slot, cells.get(index)));
    }

    /// Writes an entry, or with `None` the end of them.
    pub fn write(&mut self, entry: Option<Entry>, writer: &mut BlockWriter<'_>) {
        let Some(entry) = entry else { return writer.number(END) };
        let (key, is_patch) = (entry.key(), matches!(entry, Entry::Patch(_)));
        let previous = self.previous.replace(key).unwrap_or_default();
        writer.number(if is_patch { PATCH } else { REMOVE });
        writer.step(key.q() - previous.q());
        writer.step(key.r() - previous.r());
        if is_patch {
            write_slots(self.emptied, writer);
            write_slots(self.written, writer);
        }
        if is_patch && !self.written.is_empty() {
            S::visit_fields(Values(self.cells.page(), self.written.count() as usize, writer));
        }
    }

    /// Reads the next entry, if there is one.
    pub fn read(&mut self, reader: &mut BlockReader<'_>) -> Result<Option<Entry>, ReplicaError> {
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
        let from = self.previous.unwrap_or_default();
        let axes = from.q().checked_add(reader.step()?).zip(from.r().checked_add(reader.step()?));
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

/// Writes the first cells of a page, field by field. The number is how many cells.
struct Values<'a, 'w, S: Schema>(&'a Page<S>, usize, &'a mut BlockWriter<'w>);

impl<S: Schema> FieldVisitor<S> for Values<'_, '_, S> {
    #[inline]
    fn visit<F: Field<Schema = S>>(&mut self) {
        let Self(page, count, writer) = self;
        F::Value::layers(F::span(page)).iter().for_each(|layer| writer.values(&layer[..*count]));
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

/// Writes a set of cells: as a list, as a bitmap or, if it is full, as its count alone.
pub fn write_slots(slots: Bitboard, writer: &mut BlockWriter<'_>) {
    if slots.is_empty() {
        return writer.number(0);
    }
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

/// Reads what [`write_slots`] wrote.
pub fn read_slots(reader: &mut BlockReader<'_>) -> Result<Bitboard, ReplicaError> {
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
