//! Reading every record of a stored archive, of either format, and storing them anew.

use std::sync::Arc;

use h3o::CellIndex;
use hex_core::{CHUNK_CELLS, ChunkKey, Schema};

use super::record::{WORD, record_words};
use super::{Archive, Totals, WordField};
use crate::PlanetError;
use crate::snapshot::{Snapshot, damaged};
use crate::tree::{BASE_CELLS, Kind};

/// A cell, and the states of its kept children as bytes.
pub(crate) type RawRecord = (CellIndex, Vec<u8>);

impl Archive {
    /// Passes on the records that belong to `snapshot`, a page at a time, and then checks that
    /// they are all there and unchanged.
    pub(crate) fn read_all(
        &self,
        snapshot: &Snapshot,
        mut each: impl FnMut(&[RawRecord]) -> Result<(), PlanetError>,
    ) -> Result<(), PlanetError> {
        let (width, mut totals) = (record_words(snapshot.state_byte_size), Totals::default());
        for key in self.record_pages() {
            let Some(chunk) = self.world.read_chunk(key)? else { continue };
            let (mut page, mut records) = (*chunk.field_span::<WordField>(), Vec::new());
            for (nth, record) in
                page.chunks_exact_mut(width).enumerate().filter(|(_, record)| record[0] != 0)
            {
                if snapshot.version == 1 {
                    record[0] = index_in_format_1(key, nth, width);
                }
                let cell = CellIndex::try_from(record[0])
                    .map_err(|_| damaged("it keeps detail for no cell"))?;
                totals.add(record);
                let bytes = record[1..].iter().flat_map(|word| word.to_le_bytes());
                let len = (1 + Kind::of_leaf(cell).side_count()) * snapshot.state_byte_size;
                records.push((cell, bytes.take(len).collect()));
            }
            each(&records)?;
        }
        if totals == snapshot.kept {
            Ok(())
        } else {
            Err(damaged("its kept detail is not what was saved"))
        }
    }

    /// Stores the records of `snapshot` in today's format, as `convert` makes them into states of
    /// `S`. A failure leaves the archive fit only to be dropped.
    pub(crate) fn convert<S: Schema>(
        &mut self,
        snapshot: &Snapshot,
        mut convert: impl FnMut(&[RawRecord]) -> Result<Vec<RawRecord>, PlanetError>,
    ) -> Result<(), PlanetError> {
        let old = self.fork(CHUNK_CELLS * WORD)?;
        old.record_pages().try_for_each(|key| self.world.remove_chunk(key).map(drop))?;
        (self.totals, self.bounds) = (Totals::default(), Arc::default());
        let width = record_words(super::cell_byte_size::<S>());
        old.read_all(snapshot, |records| {
            for (cell, mut bytes) in convert(records)? {
                bytes.resize((width - 1) * WORD, 0);
                let words = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
                self.insert(&std::iter::once(cell.into()).chain(words).collect::<Vec<_>>())?;
            }
            Ok(())
        })
    }

    fn record_pages(&self) -> impl Iterator<Item = ChunkKey> + use<> {
        self.world.chunk_keys().into_iter().filter(|key| key.q() >= 0)
    }
}

/// The H3 index of a page's `nth` record in format 1, where a record's place names its cell: cells
/// are numbered by resolution and then by digits. A place past the last cell gives 0.
fn index_in_format_1(key: ChunkKey, nth: usize, width: usize) -> u64 {
    let page = u64::from(key.q().cast_unsigned()) << 24 | u64::from(key.r().cast_unsigned());
    let mut number = page * (CHUNK_CELLS / width) as u64 + nth as u64;
    for resolution in 0..u32::from(Kind::FINEST) {
        let per_base_cell = 7_u64.pow(resolution);
        if let Some(later) = number.checked_sub(BASE_CELLS as u64 * per_base_cell) {
            number = later;
            continue;
        }
        let digit = |at| if at <= resolution { number / 7_u64.pow(resolution - at) % 7 } else { 7 };
        let path = (1..=Kind::FINEST.into())
            .fold(number / per_base_cell, |path, at| path << 3 | digit(at));
        return 1 << 59 | u64::from(resolution) << 52 | path;
    }
    0
}
