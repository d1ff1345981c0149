//! A list of records that is small enough to name every chunk of a world.
//!
//! A record is much like the one before it: the keys and places are close, and the rest is often
//! equal. So each is kept as the bytes in which it differs, with a bit for each byte to say which.

use hex_core::{Border, ChunkKey, set_bits};

use crate::record::{Place, Record};

/// The list grows by blocks, so that it never needs room for a copy of itself.
const BLOCK_BYTES: usize = 1 << 14;

/// A key and its record, as little-endian words.
type Words = [[u8; 4]; 11];

/// The bytes that have a bit for each byte of [`Words`].
const MASK_BYTES: usize = size_of::<Words>().div_ceil(8);

/// Keys with their records, in the order in which they were added.
#[derive(Default)]
pub(crate) struct RecordList {
    blocks: Vec<Vec<u8>>,
    last: Words,
}

impl RecordList {
    pub(crate) fn push(&mut self, key: ChunkKey, record: Record) {
        let words = to_words(key, record);
        let (mut changed, mut len, mut mask) = ([0; size_of::<Words>()], 0, 0u64);
        let pairs = words.as_flattened().iter().zip(self.last.as_flattened());
        for (index, (&byte, &before)) in pairs.enumerate() {
            changed[len] = byte;
            len += usize::from(byte != before);
            mask |= u64::from(byte != before) << index;
        }
        self.last = words;
        let block = match self.blocks.last_mut() {
            Some(block) if block.len() + MASK_BYTES + len <= BLOCK_BYTES => block,
            _ => self.blocks.push_mut(Vec::with_capacity(BLOCK_BYTES)),
        };
        block.extend_from_slice(&mask.to_le_bytes()[..MASK_BYTES]);
        block.extend_from_slice(&changed[..len]);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (ChunkKey, Record)> {
        let (mut bytes, mut words) = (self.blocks.iter().flatten().copied(), Words::default());
        std::iter::from_fn(move || {
            let mut mask = [0; 8];
            for byte in &mut mask[..MASK_BYTES] {
                *byte = bytes.next()?;
            }
            for index in set_bits(u64::from_le_bytes(mask)) {
                words.as_flattened_mut()[index] = bytes.next()?;
            }
            Some(from_words(words))
        })
    }
}

fn to_words(key: ChunkKey, record: Record) -> Words {
    let Record { settled_at, border, fingerprint, place, filled } = record;
    let Border { first_row: a, last_row: b, first_column: c, last_column: d } = border;
    let [q, r] = [key.q(), key.r()].map(i32::cast_unsigned);
    let (low, high) = (settled_at as u32, (settled_at >> 32) as u32);
    [q, r, low, high, a, b, c, d, fingerprint, place.0, filled.into()].map(u32::to_le_bytes)
}

fn from_words(words: Words) -> (ChunkKey, Record) {
    let [q, r, low, high, a, b, c, d, fingerprint, place, filled] = words.map(u32::from_le_bytes);
    let record = Record {
        settled_at: u64::from(high) << 32 | u64::from(low),
        border: Border { first_row: a, last_row: b, first_column: c, last_column: d },
        fingerprint,
        place: Place(place),
        filled: filled as u16,
    };
    (ChunkKey::new(q.cast_signed(), r.cast_signed()), record)
}

#[cfg(test)]
mod tests {
    use hex_core::Bitboard;

    use super::*;

    #[test]
    fn a_list_gives_back_what_it_took_in_half_the_room() {
        let entry = |index: u32| {
            let filled = Bitboard::from_fn(|slot| !(slot as u32 * 7 + index).is_multiple_of(53));
            let record =
                Record::of(&filled, filled.count(), u64::from(index / 999) << 31, Place(index));
            (ChunkKey::new(index as i32 / 100 - 20, index as i32 % 100 - 50), record)
        };
        let mut list = RecordList::default();
        (0..5000).map(entry).for_each(|(key, record)| list.push(key, record));
        assert!(list.iter().eq((0..5000).map(entry)));
        assert!(list.blocks.len() * BLOCK_BYTES <= 5000 * size_of::<(ChunkKey, Record)>() / 2);
    }
}
