//! States as bytes, and the kept children of one cell as words.

use h3o::CellIndex;
use hex_core::{CHUNK_CELLS, Planes, Schema};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::PlanetError;
use crate::tree::BLOCK;

pub(super) const WORD: usize = size_of::<u64>();

/// Room to turn states into a record and back. A record is the index of a cell, and then the states
/// of its children, padded with zeros to the whole words that seven need.
#[derive(Default)]
pub(super) struct Record {
    bytes: Vec<u8>,
    words: Vec<u64>,
}

impl Record {
    pub(super) fn of_states<S: Schema>(&mut self, cell: CellIndex, children: &[S]) -> &[u64] {
        let mut bytes = std::mem::take(&mut self.bytes);
        bytes.clear();
        children.iter().for_each(|child| encode(child, &mut bytes));
        bytes.resize((record_words(cell_byte_size::<S>()) - 1) * WORD, 0);
        self.words.clear();
        self.words.push(cell.into());
        self.words.extend(bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)));
        self.bytes = bytes;
        &self.words
    }

    pub(super) fn read_states<S: Schema>(
        &mut self,
        record: &[u64],
        children: &mut [S],
    ) -> Result<(), PlanetError> {
        self.bytes.clear();
        self.bytes.extend(record[1..].iter().flat_map(|word| word.to_le_bytes()));
        for (child, bytes) in children.iter_mut().zip(self.bytes.chunks(cell_byte_size::<S>())) {
            *child = decode(bytes)?;
        }
        Ok(())
    }
}

/// The length of a record, for states of this many bytes.
pub(super) const fn record_words(state_byte_size: usize) -> usize {
    1 + (BLOCK * state_byte_size).div_ceil(WORD)
}

/// The base cell and the digits of an H3 index, which are ordered as [`CellIndex`] is.
#[inline]
pub(crate) fn key_of(index: u64) -> u64 {
    index % (1 << 52)
}

/// The word at which the record of `key` starts in a page, or else at which it would.
#[inline]
pub(super) fn find(page: &[u64], width: usize, key: u64) -> Result<usize, usize> {
    let key_at =
        |nth: usize| page.get(nth * width).filter(|&&index| index != 0).map(|&index| key_of(index));
    let (mut low, mut high) = (0, page.len() / width);
    while low < high {
        let middle = low.midpoint(high);
        match key_at(middle) {
            Some(found) if found == key => return Ok(middle * width),
            Some(found) if found < key => low = middle + 1,
            _ => high = middle,
        }
    }
    Err(low * width)
}

/// The hash of a record with 1 in place of its index, seeded with that index.
pub(super) fn record_hash(record: &[u64]) -> u64 {
    /// Most records fit this many words, and need no allocation.
    const SHORT: usize = 32;
    let (mut short, mut long) = ([[0; WORD]; SHORT], Vec::new());
    let bytes = short.get_mut(..record.len()).unwrap_or_else(|| {
        long.resize(record.len(), [0; WORD]);
        &mut long
    });
    bytes.iter_mut().zip(record).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
    bytes[0] = 1_u64.to_le_bytes();
    xxh3_64_with_seed(bytes.as_flattened(), record[0])
}

pub(crate) const fn cell_byte_size<S: Schema>() -> usize {
    S::PAGE_BYTE_SIZE / CHUNK_CELLS
}

/// Appends the fields of `state`, little-endian, in the order declared.
#[inline]
pub(crate) fn encode<S: Schema>(state: &S, bytes: &mut Vec<u8>) {
    let (mut planes, start) = (<S::Planes<1>>::EMPTY, bytes.len());
    planes.set(0, *state);
    bytes.resize(start + cell_byte_size::<S>(), 0);
    planes.encode(&mut bytes[start..]);
}

/// Reads what [`encode`] wrote.
#[inline]
pub(crate) fn decode<S: Schema>(bytes: &[u8]) -> Result<S, PlanetError> {
    let mut planes = <S::Planes<1>>::EMPTY;
    planes.decode(bytes).map_err(|invalid| PlanetError::Damaged(invalid.to_string()))?;
    Ok(planes.get(0))
}
