//! Turning the planes of a page into the records of its filled cells.

use fearless_simd::prelude::*;
use fearless_simd::{
    Level, dispatch, mask16x32, u8x16, u8x32, u8x64, u16x8, u16x16, u16x32, u32x4,
};
use hex_core::{AgeField, Bitboard, CHUNK_CELLS, CHUNK_SIDE, Cell, ColorField, HeightField};
use hex_store::engine::SharedPage;

use super::RECORD_BYTES;
use crate::packing::for_each_packed;

/// Room for the records of any chunk. Its size lets an offset be kept in bounds with a mask, and a
/// whole vector be stored at that offset.
pub(super) type Records = [u8; MAX_OFFSET + 32];

const MAX_OFFSET: usize = (CHUNK_CELLS * RECORD_BYTES).next_power_of_two();

/// Up to this many filled cells, it is quicker to fetch each one than to pack the whole page.
const FEW_CELLS: u32 = 128;

/// Writes a record for each `filled` cell to the start of `records`, and may overwrite the rest.
/// Returns how many cells are filled, and how many others are not all zero.
pub(super) fn gather(
    level: Level,
    page: &SharedPage<Cell>,
    filled: &Bitboard,
    records: &mut Records,
) -> [u32; 2] {
    dispatch!(level, simd => gather_with(simd, page, filled, records))
}

#[inline(always)]
fn gather_with<V: Simd>(
    simd: V,
    page: &SharedPage<Cell>,
    filled: &Bitboard,
    records: &mut Records,
) -> [u32; 2] {
    let count = filled.count();
    let not_zero = if count <= FEW_CELLS {
        by_cells(page, filled, records)
    } else if size_of::<V::u16s>() >= size_of::<[u16; CHUNK_SIDE]>() {
        // Where a vector holds a row, one instruction packs its lanes.
        by_rows(simd, page, filled, records)
    } else {
        by_fours(simd, page, filled, records)
    };
    [count, not_zero - count]
}

// Each of the three ways below returns how many cells of the page are not all zero.

/// Fetches each filled cell. Only those have a colour, so the count need not read that plane.
#[inline(always)]
fn by_cells(page: &SharedPage<Cell>, filled: &Bitboard, records: &mut Records) -> u32 {
    let (heights, ages) = (page.span::<HeightField>(), page.span::<AgeField>());
    let has_height_or_age = |slot: usize| u16::from(heights[slot]) | ages[slot] != 0;
    let mut not_zero: u16 = (0..CHUNK_CELLS).map(|slot| u16::from(has_height_or_age(slot))).sum();
    for_each_packed(filled, |index, slot| {
        let words = [slot as u16, color_and_height(page, slot), ages[slot]].map(u16::to_le_bytes);
        records[index * RECORD_BYTES..][..RECORD_BYTES].copy_from_slice(words.as_flattened());
        not_zero += u16::from(!has_height_or_age(slot));
    });
    not_zero.into()
}

/// How to turn four cells in a row into the records of those that are filled. For `0b1010`:
///
/// ```text
/// cells     c h a a | c h a a | c h a a | c h a a      colour, height and two bytes of age
/// sources   . . 4 5 6 7 | . . 12 13 14 15              the byte of `cells` that goes here
/// slots     1 0 0 0 0 0 | 3 0  0  0  0  0              added to the slot of the first cell
/// ```
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Recipe {
    sources: [u8; 32],
    slots: [u16; 16],
}

/// A recipe for each set of filled cells among four.
static RECIPES: [Recipe; 16] = {
    let (mut recipes, mut step) = ([Recipe { sources: [0; _], slots: [0; _] }; 16], 0);
    while step < 16 * 16 {
        let (filled, byte) = (step / 16, step % 16);
        let cell = byte / 4;
        if filled >> cell & 1 != 0 {
            let record = (filled & ((1 << cell) - 1_usize)).count_ones() as usize;
            recipes[filled].sources[record * RECORD_BYTES + 2 + byte % 4] = byte as u8;
            recipes[filled].slots[record * RECORD_BYTES / 2] = cell as u16;
        }
        step += 1;
    }
    recipes
};

/// Makes the records of four cells with one shuffle.
#[inline(always)]
fn by_fours<V: Simd>(
    simd: V,
    page: &SharedPage<Cell>,
    filled: &Bitboard,
    records: &mut Records,
) -> u32 {
    let is_slot = u16x16::from_fn(simd, |word| if word % 3 == 0 { u16::MAX } else { 0 });
    let (mut first_slot, mut zeros) = (u16x16::splat(simd, 0), u32x4::splat(simd, 0));
    let mut len = 0;
    for half_row in 0..2 * CHUNK_SIDE {
        let columns = filled.rows[half_row / 2] >> (half_row % 2 * 16);
        for (nth, four) in sixteen_cells(simd, page, 16 * half_row).into_iter().enumerate() {
            zeros -= four.simd_eq(0).to_vector().bitcast::<u32x4<V>>();
            let among_four = columns >> (4 * nth) & 0b1111;
            let Recipe { sources, slots } = &RECIPES[among_four as usize];
            let values = u8x32::block_splat(four.to_bytes())
                .swizzle_dyn_within_blocks(u8x32::from_slice(simd, sources));
            let slots = (first_slot | u16x16::from_slice(simd, slots)).to_bytes();
            let made = values & !is_slot.to_bytes() | slots;
            made.store_slice(&mut records[len % MAX_OFFSET..][..32]);
            len += among_four.count_ones() as usize * RECORD_BYTES;
            first_slot += is_slot & 4;
        }
    }
    CHUNK_CELLS as u32 - zeros.as_slice().iter().sum::<u32>()
}

/// The cells from the slot `first` on, each as its colour, its height and its age in one lane.
#[inline(always)]
fn sixteen_cells<V: Simd>(simd: V, page: &SharedPage<Cell>, first: usize) -> [u32x4<V>; 4] {
    let colors = u8x16::from_slice(simd, &page.span::<ColorField>()[first..][..16]);
    let heights = u8x16::from_slice(simd, &page.span::<HeightField>()[first..][..16]);
    let ages = &page.span::<AgeField>()[first..][..16];
    let (low, high) = colors.interleave(heights);
    let (a, b) = low.bitcast::<u16x8<V>>().interleave(u16x8::from_slice(simd, &ages[..8]));
    let (c, d) = high.bitcast::<u16x8<V>>().interleave(u16x8::from_slice(simd, &ages[8..]));
    [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()]
}

/// A record is three words. For a row, each word is packed into a vector of its own, and the three
/// are dealt out in turn.
#[inline(always)]
fn by_rows<V: Simd>(
    simd: V,
    page: &SharedPage<Cell>,
    filled: &Bitboard,
    records: &mut Records,
) -> u32 {
    let (mut count, mut zeros) = (0, 0);
    for (row, &cells) in filled.rows.iter().enumerate() {
        let first = row * CHUNK_SIDE;
        let slots = u16x32::from_fn(simd, |column| column as u16) + first as u16;
        let middles = u16x32::from_fn(simd, |column| color_and_height(page, first + column));
        let ages = u16x32::from_slice(simd, &page.span::<AgeField>()[first..][..CHUNK_SIDE]);
        zeros += (middles | ages).simd_eq(0).to_bitmask().count_ones();
        if cells != 0 {
            let mask = mask16x32::from_bitmask(simd, cells.into());
            let words = [slots.compress(mask), middles.compress(mask), ages.compress(mask)];
            let bytes = &mut records[count * RECORD_BYTES..][..CHUNK_SIDE * RECORD_BYTES];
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

#[inline(always)]
fn color_and_height(page: &SharedPage<Cell>, slot: usize) -> u16 {
    u16::from_le_bytes([page.span::<ColorField>()[slot], page.span::<HeightField>()[slot]])
}
