//! The entries of a message: what turns one [`Knowledge`] into another, chunk by chunk.
//!
//! They are made only from which cells are known and visible, and from those cells after hiding. So
//! how the pages happen to be shared, and what their unknown slots hold, never shows in the bytes.

use std::io;

use hex_core::{Bitboard, ChunkKey, Schema, Shape};
use hex_io::ReplicaError::{self, Damaged};
use hex_io::wire::{
    BlockReader, BlockWriter, Entry, Patch, WRONG_COUNT, checked_key, read_slots, write_slots,
};
use hex_store::Draft;
use hex_store::engine::{SharedPage, prefetch};

use crate::Knowledge;
use crate::chart::{Chart, Marks, Memory};

/// Writes the entries that turn `old` into `new`, and the end of them.
pub(crate) fn write<S: Schema>(
    old: &Knowledge<S>,
    new: &Knowledge<S>,
    writer: &mut BlockWriter<'_>,
) -> io::Result<()> {
    let (mut patch, hides_alike) = (Patch::new(), new.hides_as(old));
    // Looking them all up first lets the cache misses overlap.
    let chunks = new
        .changed_chunks(old)
        .into_iter()
        .map(|key| (key, old.chart.get(key), new.chart.get(key)));
    let chunks: Vec<_> = chunks.collect();
    for (index, &(key, then, now)) in chunks.iter().enumerate() {
        if let Some(&(_, then, now)) = chunks.get(index + 2) {
            then.into_iter().chain(now).for_each(|memory| prefetch(memory.marks()));
        }
        let Some(now) = now else {
            patch.write(Some(Entry::Remove(key)), writer);
            continue;
        };
        let (before, after) = (then.map_or(&Marks::UNKNOWN, Memory::marks), now.marks());
        let flipped = before.visible ^ after.visible;
        let suspects = then.filter(|_| hides_alike).map_or(after.known, |then| {
            // The cells that the client may have wrong: those that are newly known, those that
            // changed, and those that came into or went out of sight if the hiding rule depends on
            // that.
            let varying = new.hide.as_ref().map_or(Bitboard::EMPTY, |hide| {
                hide.varying(new.player, key, &now.page, &(flipped & before.known))
            });
            after.known & (!before.known | then.page.differing_cells(&now.page) | varying)
        });
        let differs = patch.compare_among(&suspects, |slot| {
            let then = then.filter(|_| before.known.get(slot));
            (then.map_or(S::EMPTY, |then| old.shown(key, then, slot)), new.shown(key, now, slot))
        });
        if differs || before != after {
            patch.write(Some(Entry::Patch(key)), writer);
            write_slots(flipped, writer);
            write_slots((before.known | after.visible) ^ after.known, writer);
            writer.drain()?;
        }
    }
    patch.write(None, writer);
    Ok(())
}

/// Applies a message's entries to a chart, which must then have `count` chunks. The chart's unknown
/// cells must be empty, and are left so.
pub(crate) fn read<S: Schema>(
    chart: &mut Chart<S>,
    count: u64,
    (shape, blank): (&impl Shape, &SharedPage<S>),
    reader: &mut BlockReader<'_>,
) -> Result<(), ReplicaError> {
    let (mut patch, mut scratch) = (Patch::<S>::new(), Draft::<S>::new());
    let mut room = count.saturating_add(chart.count() as u64);
    while let Some(entry) = patch.read(reader)? {
        let key = checked_key(entry, shape)?;
        room = room.checked_sub(1).ok_or(WRONG_COUNT)?;
        if entry == Entry::Remove(key) {
            chart.set(key, None);
            continue;
        }
        let before = chart.marks(key);
        let after = read_marks(key, before, shape, reader)?;
        if !(patch.slots() & !after.known).is_empty() {
            return Err(Damaged("it writes a cell that is unknown"));
        }
        let page = chart.get(key).map_or(blank, |memory| &memory.page);
        let mut page = page.edited(scratch.page_mut(), |cells| patch.apply(cells));
        page.empty_cells(&(before.known & !after.known));
        chart.set(key, Some(Memory::new(page, &after)));
    }
    if chart.count() as u64 == count { Ok(()) } else { Err(WRONG_COUNT) }
}

fn read_marks(
    key: ChunkKey,
    before: &Marks,
    shape: &impl Shape,
    reader: &mut BlockReader<'_>,
) -> Result<Marks, ReplicaError> {
    let visible = before.visible ^ read_slots(reader)?;
    let known = (before.known | visible) ^ read_slots(reader)?;
    if known.is_empty() || !(visible & !known | known & !shape.mask(key)).is_empty() {
        return Err(Damaged(
            "a chunk has no known cell, one outside the shape, or an unknown one in sight",
        ));
    }
    Ok(Marks { known, visible })
}
