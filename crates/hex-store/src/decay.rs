//! Finding the cells of a chunk that die in a decay step.
//!
//! A filled cell dies when its age passes a *limit* that depends only on how many filled
//! neighbours it has. So until a neighbour changes, it is known how long the cell will *wait*: its
//! limit less its stored age. A frame keeps the least wait of each row, and a row is looked at only
//! when that is below the page's lag, or when a change beside it has woken it.

use std::ops::{Not, Shl, Shr};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask16x32, u16x8, u16x32, u32x16};
use hex_core::__private::{Bits, count_six};
use hex_core::{Border, CHUNK_SIDE, Schema, set_bits};

use crate::frame::{Frame, NEVER_DUE};
use crate::page::SharedPage;
use crate::schedule::NEVER;
use crate::vector::prefetch;

/// With this few chunks due, prefetching costs more than it saves.
const CACHED_CHUNKS: usize = 1024;

/// With more rows due than this, it is quicker to count the neighbours of all at once.
const FEW_ROWS: u32 = 8;

/// The rule of a decay step.
pub(crate) struct Limits {
    /// The greatest age that survives, by neighbour count. Entry 7 is for cells that are not filled.
    limits: [u16; 8],
    level: Level,
}

impl Limits {
    #[inline]
    pub(crate) fn new([a, b, c, d, e, f, g]: [u16; 7], level: Level) -> Self {
        Self { limits: [a, b, c, d, e, f, g, NEVER_DUE], level }
    }

    /// Equal only for equal limits. Stored worlds carry it.
    #[inline]
    pub(crate) fn key(&self) -> u128 {
        self.limits.iter().fold(0, |key, &limit| key << 16 | u128::from(limit))
    }

    /// Kills what is due in each chunk at decay step `now`, and works out when it is next due.
    #[inline]
    pub(crate) fn visit<S: Schema>(&self, chunks: &mut [Visit<'_, S>], now: u64) {
        dispatch!(self.level, simd => visit_all(simd, &self.limits, chunks, now));
    }
}

/// A chunk that is due, with a true halo. The outcome is gathered here, so that the world can file
/// it without touching the frame, which may be in another core's cache by then.
pub(crate) struct Visit<'w, S: Schema> {
    page: &'w mut SharedPage<S>,
    frame: &'w mut Frame,
    pub(crate) deaths: u32,
    pub(crate) border_deaths: Border,
    pub(crate) due: u64,
}

impl<'w, S: Schema> Visit<'w, S> {
    #[inline]
    pub(crate) fn new(page: &'w mut SharedPage<S>, frame: &'w mut Frame) -> Self {
        Self { page, frame, deaths: 0, border_deaths: Border::default(), due: 0 }
    }

    /// Starts to fetch into the cache what every visit reads.
    #[inline(always)]
    fn prefetch(&self) {
        prefetch(&*self.frame);
    }

    /// The stored ages of a row.
    #[inline(always)]
    fn ages(&self, row: usize) -> &[u16; CHUNK_SIDE] {
        let ages = self.page.ages().expect("only a schema with an age decays");
        &ages.as_chunks().0[row % CHUNK_SIDE]
    }

    /// Empties the given filled `cells` of a row.
    #[inline(always)]
    fn kill(&mut self, row: usize, cells: u32) {
        let row = row % CHUNK_SIDE;
        self.frame.rows[row + 1] &= !cells;
        self.deaths += cells.count_ones();
        self.border_deaths.add_row(row, cells);
        self.page.empty_in_row(row, cells);
    }

    /// Ends the visit. Every wait must be up to date, and `wait` the least of them.
    #[inline(always)]
    fn sleep(&mut self, wait: u16) {
        self.frame.woken = 0;
        self.frame.count -= self.deaths;
        let due = self.frame.settled_at.saturating_add(u64::from(wait) + 1);
        self.due = if wait == NEVER_DUE { NEVER } else { due };
    }
}

#[inline(always)]
fn visit_all<V: Simd, S: Schema>(
    simd: V,
    limits: &[u16; 8],
    chunks: &mut [Visit<'_, S>],
    now: u64,
) {
    let limits = u16x32::block_splat(u16x8::from_slice(simd, limits));
    // In a large world every chunk is a cache miss, and its due rows are more. So fetch the one far
    // ahead, and the rows of the one whose waits have arrived.
    let prefetches = chunks.len() > CACHED_CHUNKS;
    for index in 0..chunks.len() {
        if prefetches && let Some([near, .., far]) = chunks.get(index + 2..index + 6) {
            far.prefetch();
            let due = due_rows(simd, near, now);
            set_bits(due | due << 1 | due >> 1).for_each(|row| prefetch(near.ages(row)));
            set_bits(due & !near.frame.woken).for_each(|row| near.page.prefetch_row(row));
        }
        visit(simd, limits, &mut chunks[index], now);
    }
}

#[inline(always)]
fn due_rows<V: Simd, S: Schema>(simd: V, chunk: &Visit<'_, S>, now: u64) -> u32 {
    u16x32::from_slice(simd, &chunk.frame.waits).simd_lt(chunk.frame.lag::<S>(now).0).to_bitmask()
        as u32
        | chunk.frame.woken
}

#[inline(always)]
fn visit<V: Simd, S: Schema>(simd: V, limits: u16x32<V>, chunk: &mut Visit<'_, S>, now: u64) {
    let (lag, due) = (chunk.frame.lag::<S>(now).0, due_rows(simd, chunk, now));
    // Find every death before making any, as neighbours are counted before the step.
    let (mut dying, mut dying_rows) = ([0; 32], 0u32);
    let all = if due.count_ones() > FEW_ROWS { Some(count_all(simd, chunk)) } else { None };
    for row in set_bits(due).map(|row| row % 32) {
        let counts = match &all {
            Some([ones, twos, fours]) => [ones[row], twos[row], fours[row]],
            None => count_row(chunk, row),
        };
        let waits = cell_waits(simd, limits, counts, chunk.ages(row));
        let wait = waits.reduce_min();
        chunk.frame.waits[row] = wait;
        if wait < lag {
            dying[row] = waits.simd_lt(lag).to_bitmask() as u32;
            dying_rows |= 1 << row;
        }
    }
    for row in set_bits(dying_rows) {
        chunk.kill(row, dying[row % 32]);
    }
    for row in set_bits(dying_rows | dying_rows << 1 | dying_rows >> 1).map(|row| row % 32) {
        let waits = cell_waits(simd, limits, count_row(chunk, row), chunk.ages(row));
        chunk.frame.waits[row] = waits.reduce_min();
    }
    chunk.sleep(u16x32::from_slice(simd, &chunk.frame.waits).reduce_min());
}

#[inline(always)]
fn count_row<S: Schema>(chunk: &Visit<'_, S>, row: usize) -> [u32; 3] {
    let (low, high) = (chunk.frame.halo_low, chunk.frame.halo_high);
    count(
        chunk,
        #[inline(always)]
        |rows, i| rows[row + i],
        (low >> row) as u32,
        (high >> row) as u32,
    )
}

#[inline(always)]
fn count_all<V: Simd, S: Schema>(simd: V, chunk: &Visit<'_, S>) -> [[u32; 32]; 3] {
    let (mut counts, (low, high)) = ([[0; 32]; 3], (chunk.frame.halo_low, chunk.frame.halo_high));
    let lanes = u32x16::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
    for first in [0, 16] {
        let bits = count(
            chunk,
            #[inline(always)]
            |rows, i| u32x16::from_slice(simd, &rows[first + i..][..16]),
            u32x16::splat(simd, (low >> first) as u32) >> lanes,
            u32x16::splat(simd, (high >> first) as u32) >> lanes,
        );
        for (counts, bit) in counts.iter_mut().zip(bits) {
            bit.store_slice(&mut counts[first..][..16]);
        }
    }
    counts
}

/// The three bits of each cell's neighbour count, for one row or a vector of rows. A cell that is
/// not filled counts 7. `load` takes the row before, the row itself or the row after, and `low` and
/// `high` are the halo columns from that row on.
#[inline(always)]
fn count<T, S: Schema>(
    chunk: &Visit<'_, S>,
    load: impl Fn(&[u32; 34], usize) -> T,
    low: T,
    high: T,
) -> [T; 3]
where
    T: Bits + Shl<u32, Output = T> + Shr<u32, Output = T> + Not<Output = T>,
{
    let rows = &chunk.frame.rows;
    let (mut before, mut here, mut after) = (load(rows, 0), load(rows, 1), load(rows, 2));
    let unfilled = !here;
    if let Some(across) = &chunk.frame.across_seam {
        before = before | load(across, 0);
        here = here | load(across, 1);
        after = after | load(across, 2);
    }
    let [ones, twos, fours] = count_six([
        after,
        here >> 1 | (high >> 1) << 31,
        before >> 1 | high << 31,
        before,
        here << 1 | (low << 31) >> 31,
        after << 1 | (low << 30) >> 31,
    ]);
    [ones | unfilled, twos | unfilled, fours | unfilled]
}

/// How many steps each cell of a row survives from when its stored age was true.
#[inline(always)]
fn cell_waits<V: Simd>(
    simd: V,
    limits: u16x32<V>,
    counts: [u32; 3],
    ages: &[u16; 32],
) -> u16x32<V> {
    // Each lane gets the places of the two bytes of its limit, for a byte shuffle to look up.
    let mut places = u16x32::splat(simd, u16::from_ne_bytes([0, 1]));
    for (bit, cells) in counts.into_iter().enumerate() {
        let step = u16x32::splat(simd, 0x0202 << bit);
        let has_bit = mask16x32::from_bitmask(simd, cells.into());
        places |= has_bit.to_vector().bitcast::<u16x32<V>>() & step;
    }
    let limit = limits.swizzle_dyn_within_blocks(places.to_bytes());
    let immortal = limit.simd_eq(NEVER_DUE).to_vector().bitcast::<u16x32<V>>();
    limit.saturating_sub(u16x32::from_slice(simd, ages)) | immortal
}
