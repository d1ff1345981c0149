//! Turning the planes of a page into the records of its filled cells.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask16x32, u8x64, u16x32};
use hex_core::{
    AgeField, Bitboard, CHUNK_CELLS, CHUNK_SIDE, Cell, ColorField, Field, HeightField, Page,
};

use super::{RECORD_BYTES, Record};
use crate::packing::for_each_packed;

/// Writes a record for each `filled` cell to the start of `records`, and may overwrite the others.
/// Returns how many cells of the page are not all zero.
pub(super) fn gather(
    level: Level,
    page: &Page<Cell>,
    filled: &Bitboard,
    records: &mut [Record; CHUNK_CELLS],
) -> u32 {
    dispatch!(level, simd => gather_with(simd, page, filled, records))
}

#[inline(always)]
fn gather_with<V: Simd>(
    simd: V,
    page: &Page<Cell>,
    filled: &Bitboard,
    records: &mut [Record; CHUNK_CELLS],
) -> u32 {
    // Packing lanes is one instruction where a vector holds a row, and slower than a loop elsewhere.
    if size_of::<V::u16s>() >= size_of::<[u16; CHUNK_SIDE]>() {
        by_rows(simd, page, filled, records)
    } else {
        by_cells(page, filled, records)
    }
}

/// A record is three words. For a row, each word is packed into a vector of its own, and the three
/// are dealt out in turn.
#[inline(always)]
fn by_rows<V: Simd>(
    simd: V,
    page: &Page<Cell>,
    filled: &Bitboard,
    records: &mut [Record; CHUNK_CELLS],
) -> u32 {
    let (mut count, mut zeros) = (0, 0);
    for (row, &cells) in filled.rows.iter().enumerate() {
        let first = row * CHUNK_SIDE;
        let slots = u16x32::from_fn(simd, |column| column as u16) + first as u16;
        let middles = u16x32::from_fn(simd, |column| color_and_height(page, first + column));
        let ages = u16x32::from_slice(simd, &AgeField::span(page)[first..][..CHUNK_SIDE]);
        zeros += (middles | ages).simd_eq(0).to_bitmask().count_ones();
        if cells != 0 {
            let mask = mask16x32::from_bitmask(simd, cells.into());
            let words = [slots.compress(mask), middles.compress(mask), ages.compress(mask)];
            let bytes = records[count..][..CHUNK_SIDE].as_flattened_mut();
            deal::<V, 0>(simd, words, bytes);
            deal::<V, 1>(simd, words, bytes);
            deal::<V, 2>(simd, words, bytes);
            count += cells.count_ones() as usize;
        }
    }
    CHUNK_CELLS as u32 - zeros
}

/// Writes one third of the 32 records whose first, second and third words are `words`.
#[inline(always)]
fn deal<V: Simd, const THIRD: usize>(simd: V, words: [u16x32<V>; 3], records: &mut [u8]) {
    let (first_byte, first_word) = (64 * THIRD, 32 * THIRD);
    let sources = u8x64::from_fn(simd, |i| ((first_byte + i) / RECORD_BYTES * 2 + i % 2) as u8);
    let turns = u16x32::from_fn(simd, |i| ((first_word + i) % 3) as u16);
    let later =
        turns.simd_eq(1).select(words[1].swizzle_dyn(sources), words[2].swizzle_dyn(sources));
    let dealt = turns.simd_eq(0).select(words[0].swizzle_dyn(sources), later);
    dealt.to_bytes().store_slice(&mut records[first_byte..][..64]);
}

/// The planes are first interleaved in one vectorised pass, so that a record is a single load.
#[inline(always)]
fn by_cells(page: &Page<Cell>, filled: &Bitboard, records: &mut [Record; CHUNK_CELLS]) -> u32 {
    let (mut words, mut non_zero) = ([[0; 2]; CHUNK_CELLS], 0);
    for (slot, &age) in AgeField::span(page).iter().enumerate() {
        words[slot] = [color_and_height(page, slot), age];
        non_zero += u16::from(words[slot][0] | age != 0);
    }
    for_each_packed(filled, |index, slot| {
        records[index][..2].copy_from_slice(&(slot as u16).to_le_bytes());
        records[index][2..].copy_from_slice(words[slot].map(u16::to_le_bytes).as_flattened());
    });
    non_zero.into()
}

#[inline(always)]
fn color_and_height(page: &Page<Cell>, slot: usize) -> u16 {
    u16::from_le_bytes([ColorField::span(page)[slot], HeightField::span(page)[slot]])
}
