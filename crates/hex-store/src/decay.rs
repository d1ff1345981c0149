//! Finding the cells of a chunk that die in a decay step.
//!
//! A filled cell dies when its age passes a *limit* that depends only on how many filled neighbours
//! it has. So until a neighbour changes, the number of steps that it survives is known. That is its
//! *wait*:
//!
//! ```text
//! wait = limit - stored age          the cell dies once the page's lag exceeds its wait
//! ```
//!
//! A [`Frame`] keeps the least wait of each row. A row is *due* if that is below the lag, or if a
//! change in or beside it has *woken* it. A visit to a chunk counts neighbours only in its due
//! rows, empties the cells that die, and works out the new waits.

use std::ops::{Not, Shl, Shr};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x32, mask16x32, u8x16, u8x32, u16x32, u32x16};
use hex_core::__private::{Bits, count_six};
use hex_core::{Bitboard, Border, CHUNK_SIDE, FieldSet, Schema, set_bits};

use crate::directory::ChunkId;
use crate::frame::{Frame, NEVER_DUE};
use crate::page::SharedPage;
use crate::schedule::NEVER;
use crate::vector::prefetch;

/// With more due rows than this, it is quicker to handle the whole chunk with vectors than to go
/// row by row.
const FEW_ROWS: u32 = 8;

/// A chunk that loses this many cells just after it was written is *churning*: it is likely to be
/// written again, so working out its waits would be wasted.
const CHURNING_DEATHS: u16 = 16;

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

    /// The limits packed into one number. A stored world keeps it, to tell whether its due steps
    /// still hold.
    #[inline]
    pub(crate) fn key(&self) -> u128 {
        self.limits.iter().fold(0, |key, &limit| key << 16 | u128::from(limit))
    }

    /// Kills what is due in each chunk at decay step `now`, and works out when it is next due.
    /// `is_cold` says that the chunks are too many to be in the processor's cache.
    #[inline]
    pub(crate) fn visit<S: Schema>(&self, chunks: &mut [Visit<'_, S>], now: u64, is_cold: bool) {
        dispatch!(self.level, simd => visit_all(simd, &self.limits, chunks, now, is_cold));
    }
}

/// A due chunk, lent to a decay step. The halo in its frame must be up to date.
pub(crate) struct Visit<'w, S: Schema> {
    page: &'w mut SharedPage<S>,
    frame: &'w mut Frame,
    pub(crate) outcome: Outcome,
}

/// What a visit did to a chunk. It has all that the world needs to schedule the chunk and tell its
/// neighbours, as the frame may be in another core's cache by then.
#[derive(Clone, Copy)]
pub(crate) struct Outcome {
    pub(crate) id: ChunkId,
    /// The cells that died on the chunk's sides.
    pub(crate) border_deaths: Border,
    pub(crate) deaths: u16,
    /// The steps that pass before the chunk is due again, or [`NEVER_DUE`].
    wait: u16,
}

impl Outcome {
    /// When a chunk that was visited at step `now` is next due.
    #[inline]
    pub(crate) fn due(&self, now: u64) -> u64 {
        if self.wait == NEVER_DUE { NEVER } else { now + u64::from(self.wait) + 1 }
    }

    /// Whether many cells died, and the chunk is due again in the very next step. Such an
    /// outcome need not list its `border_deaths`.
    #[inline]
    pub(crate) fn is_churning(&self) -> bool {
        self.wait == 0 && self.deaths >= CHURNING_DEATHS
    }
}

impl<'w, S: Schema> Visit<'w, S> {
    #[inline]
    pub(crate) fn new(id: ChunkId, page: &'w mut SharedPage<S>, frame: &'w mut Frame) -> Self {
        let border_deaths = Border::default();
        Self { page, frame, outcome: Outcome { id, border_deaths, deaths: 0, wait: 0 } }
    }

    /// Starts to fetch the frame, which every visit reads, into the processor's cache.
    #[inline(always)]
    fn prefetch(&self) {
        prefetch(&*self.frame);
    }

    /// Whether the chunk was written in or beside every row since the last step, and so may be
    /// churning.
    #[inline(always)]
    fn may_churn(&self, now: u64) -> bool {
        self.frame.lag::<S>(now).0 == 1 && self.frame.woken == u32::MAX
    }

    /// The stored ages, by row.
    #[inline(always)]
    fn rows_of_ages(&self) -> &[[u16; CHUNK_SIDE]] {
        self.page.ages().expect("only a schema with an age decays").as_chunks().0
    }

    /// The stored ages of a row.
    #[inline(always)]
    fn ages(&self, row: usize) -> &[u16; CHUNK_SIDE] {
        &self.rows_of_ages()[row % CHUNK_SIDE]
    }

    /// Empties the `dying` cells, which are filled and lie in `rows`.
    #[inline(always)]
    fn kill<V: Simd>(&mut self, simd: V, dying: &Bitboard, rows: u32) {
        if rows.count_ones() > FEW_ROWS {
            self.outcome.border_deaths = dying.border();
            return self.kill_all(simd, dying);
        }
        for row in set_bits(rows).map(|row| row % CHUNK_SIDE) {
            let cells = dying.rows[row];
            self.frame.rows[row + 1] &= !cells;
            self.outcome.deaths += cells.count_ones() as u16;
            self.outcome.border_deaths.add_row(row, cells);
            self.page.empty_in_row(row, cells);
        }
        self.frame.count -= u32::from(self.outcome.deaths);
    }

    /// Empties the `dying` cells in one pass over each field. It does not list those on the border.
    #[inline(always)]
    fn kill_all<V: Simd>(&mut self, simd: V, dying: &Bitboard) {
        self.outcome.deaths = dying.count() as u16;
        self.frame.count -= u32::from(self.outcome.deaths);
        self.frame.rows[1..].iter_mut().zip(&dying.rows).for_each(|(row, cells)| *row &= !cells);
        self.page.empty_cells_with(simd, dying);
    }

    /// Ends the visit, and notes how soon the chunk is due again. Every row's wait must be up to
    /// date, and `wait` the least of them.
    #[inline(always)]
    fn sleep(&mut self, wait: u16, lag: u16) {
        self.frame.woken = 0;
        self.outcome.wait = if wait == NEVER_DUE { NEVER_DUE } else { wait.saturating_sub(lag) };
    }
}

/// The limits as two tables for a byte shuffle: one has the first byte of each limit, and one the
/// second. Entry `i` is for `7 - i` neighbours; see [`cell_limits`].
type LimitBytes<V> = [u8x32<V>; 2];

/// Visits each chunk in turn.
#[inline(always)]
fn visit_all<V: Simd, S: Schema>(
    simd: V,
    limits: &[u16; 8],
    mut chunks: &mut [Visit<'_, S>],
    now: u64,
    is_cold: bool,
) {
    let (mut first, mut second) = ([0; 16], [0; 16]);
    for (index, limit) in limits.iter().rev().enumerate() {
        [first[index], second[index]] = limit.to_ne_bytes();
    }
    let limits = [
        u8x32::block_splat(u8x16::from_slice(simd, &first)),
        u8x32::block_splat(u8x16::from_slice(simd, &second)),
    ];
    // In a large world, each frame is a cache miss, and so is each due row, which only the frame
    // can name. So prefetch in two stages: the frame of the chunk `far` ahead, and the due rows of
    // the `near` one, whose frame has arrived by now.
    while let Some(chunk) = chunks.split_off_first_mut() {
        if is_cold && let Some([near, .., far]) = chunks.get(1..5) {
            far.prefetch();
            if !(chunk.may_churn(now) && near.may_churn(now)) {
                let due = due_rows(simd, near, now);
                set_bits(due | due << 1 | due >> 1).for_each(|row| prefetch(near.ages(row)));
                set_bits(due & !near.frame.woken).for_each(|row| near.page.prefetch_row(row));
            }
        }
        let later = chunks.get(1).filter(|_| is_cold);
        if !(chunk.may_churn(now) && churn(simd, limits, chunk, later, now)) {
            visit(simd, limits, chunk, now);
        }
    }
}

/// A bit for each row that is due or woken at decay step `now`.
#[inline(always)]
fn due_rows<V: Simd, S: Schema>(simd: V, chunk: &Visit<'_, S>, now: u64) -> u32 {
    let waits = u16x32::from_slice(simd, &chunk.frame.waits);
    bits(waits.simd_lt(chunk.frame.lag::<S>(now).0)) | chunk.frame.woken
}

/// Kills the cells of one chunk that die at step `now`, and brings its waits up to date.
#[inline(always)]
fn visit<V: Simd, S: Schema>(simd: V, limits: LimitBytes<V>, chunk: &mut Visit<'_, S>, now: u64) {
    let (lag, due) = (chunk.frame.lag::<S>(now).0, due_rows(simd, chunk, now));
    let all = if due.count_ones() > FEW_ROWS { Some(count_all(simd, chunk)) } else { None };
    // Find every death before making any, as neighbours are counted before the step.
    let (mut dying, mut dying_rows) = (Bitboard::EMPTY, 0u32);
    for row in set_bits(due).map(|row| row % 32) {
        let counts = match &all {
            Some([ones, twos, fours]) => [ones[row], twos[row], fours[row]],
            None => count_row(chunk, row),
        };
        let waits = cell_waits(simd, limits, counts, chunk.ages(row));
        let wait = waits.reduce_min();
        chunk.frame.waits[row] = wait;
        dying.rows[row] = bits(waits.simd_lt(lag));
        dying_rows |= u32::from(wait < lag) << row;
    }
    chunk.kill(simd, &dying, dying_rows);
    // The cells beside the dead have lost a neighbour, so their rows need new waits.
    for row in set_bits(dying_rows | dying_rows << 1 | dying_rows >> 1).map(|row| row % 32) {
        let waits = cell_waits(simd, limits, count_row(chunk, row), chunk.ages(row));
        chunk.frame.waits[row] = waits.reduce_min();
    }
    chunk.sleep(u16x32::from_slice(simd, &chunk.frame.waits).reduce_min(), lag);
}

/// Steps a chunk that has just been written all over, if many of its cells die, and returns whether it
/// did. Such a chunk is likely to be written again, so it is left awake and with true ages, as a
/// write would leave it, and no waits are worked out. Meanwhile a `later` chunk is fetched into the
/// cache.
#[inline(always)]
fn churn<V: Simd, S: Schema>(
    simd: V,
    limits: LimitBytes<V>,
    chunk: &mut Visit<'_, S>,
    later: Option<&Visit<'_, S>>,
    now: u64,
) -> bool {
    let (mut dying, ages) = (Bitboard::EMPTY, chunk.rows_of_ages());
    let [ones, twos, fours] = count_all(simd, chunk);
    for row in 0..CHUNK_SIDE {
        if let Some(later) = later {
            later.page.prefetch_slots::<CHUNK_SIDE>(FieldSet::ALL, row * CHUNK_SIDE);
        }
        let limits = cell_limits(simd, limits, [ones[row], twos[row], fours[row]]);
        let older = u16x32::from_slice(simd, &ages[row]).saturating_add(u16x32::splat(simd, 1));
        dying.rows[row] = !bits(older.simd_le(limits));
    }
    let is_churning = dying.count() >= CHURNING_DEATHS.into();
    if is_churning {
        chunk.kill_all(simd, &dying);
        chunk.frame.woken = u32::MAX;
        chunk.frame.settle(chunk.page, now);
    }
    is_churning
}

/// Packs a mask into a bit for each lane. Without AVX-512, narrowing the lanes first is the quicker
/// way.
#[inline(always)]
fn bits<V: Simd>(mask: mask16x32<V>) -> u32 {
    let (low, high) = mask.to_vector().split();
    low.saturating_narrow(high).simd_lt(0).to_bitmask() as u32
}

/// The neighbour counts of one row, as [`count`] gives them.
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

/// The neighbour counts of every row, sixteen rows to a vector: `[ones, twos, fours]`, each by row.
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

/// Counts the filled neighbours of each cell, in one row or a vector of rows. The counts come as
/// three words, which hold the ones, twos and fours. A cell that is not filled counts 7, whose
/// limit is never reached.
///
/// `load(rows, i)` gives the row before for `i = 0`, the row itself for 1, and the row after for 2.
/// `low` and `high` are the halo's columns, shifted so that this row's bits come first.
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
    // Each word has one neighbour of every cell, in the order of `Direction::ALL`. A shift by a
    // column leaves a gap at one end, which a bit of the halo fills.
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

/// The limit of each cell of a row, from the three bits of its neighbour count.
#[inline(always)]
fn cell_limits<V: Simd>(simd: V, [first, second]: LimitBytes<V>, counts: [u32; 3]) -> u16x32<V> {
    // A lane of a mask is -1 where its bit is set, so doubling and adding leaves minus the count in
    // each lane. Adding 7 then gives the index into the tables.
    let mut sum = u8x32::splat(simd, 0);
    for cells in counts.into_iter().rev() {
        sum = sum
            + sum
            + mask8x32::from_bitmask(simd, cells.into()).to_vector().bitcast::<u8x32<V>>();
    }
    let first = first.swizzle_dyn_within_blocks(sum + 7);
    let (low, high) = first.interleave(second.swizzle_dyn_within_blocks(sum + 7));
    low.combine(high).bitcast()
}

/// The wait of each cell of a row: the steps that it survives, counted from when its stored age was
/// true.
#[inline(always)]
fn cell_waits<V: Simd>(
    simd: V,
    limits: LimitBytes<V>,
    counts: [u32; 3],
    ages: &[u16; 32],
) -> u16x32<V> {
    let limit = cell_limits(simd, limits, counts);
    let immortal = limit.simd_eq(NEVER_DUE).to_vector().bitcast::<u16x32<V>>();
    limit.saturating_sub(u16x32::from_slice(simd, ages)) | immortal
}
