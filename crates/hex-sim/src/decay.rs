//! The decay rule.
//!
//! A filled cell dies when its age passes a *limit* that depends only on how many filled
//! neighbours it has. So until a neighbour changes, it is known how long the cell will wait:
//! its limit less its stored age. The world keeps the least wait of each row and lends out only
//! the chunks with a row that is due or was woken.

use std::ops::{Not, Shl, Shr};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask16x32, u16x8, u16x32, u32x16};
use hex_core::{Schema, set_bits};
use hex_store::engine::{DecayRule, DueChunk, Engine, NEVER_DUE};
use hex_store::{HexWorld, Residency};

use crate::adder::{Bits, count_six};

/// With this few chunks due, prefetching costs more than it saves.
const CACHED_CHUNKS: usize = 1024;

/// With more rows due than this, it is quicker to count the neighbours of all at once.
const FEW_ROWS: u32 = 8;

/// Takes one decay step.
///
/// It adds 1 to the tick and to the age of every filled cell, saturating at 65535. It then empties
/// each filled cell whose new age is at least `base_lifetime + neighbour_lease * n + decay_window`,
/// where `n` counts its filled neighbours before the step. A threshold above 65535 is never
/// reached. The arguments may be negative.
///
/// A step costs what dies, not what exists, and a chunk on disk stays there until something in it
/// is due. A step whose arguments differ from the last one's looks at every cell.
///
/// # Errors
///
/// If a sparse world's store or generator fails. The world then refuses use, so that half a step
/// is never seen, until this call is repeated with the same arguments and finishes the step.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
///
/// let mut world = hex_store::world_empty();
/// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
/// for cells_left in [1, 1, 0] {
///     hex_sim::tick_and_decay(&mut world, 3, 2, 0);
///     assert_eq!(world.cell_count(), cells_left);
/// }
/// ```
pub fn tick_and_decay<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    base_lifetime: i32,
    neighbour_lease: i32,
    decay_window: i32,
) -> Result<(), R::Error> {
    fast_forward_decay(world, base_lifetime, neighbour_lease, decay_window, 1)
}

/// Gives the result of `steps` calls of [`tick_and_decay`], jumping over the steps in which
/// nothing dies.
///
/// # Errors
///
/// As [`tick_and_decay`]. The tick then tells how many steps were completed, and the interrupted
/// one counts as the first of the next call.
pub fn fast_forward_decay<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    base_lifetime: i32,
    neighbour_lease: i32,
    decay_window: i32,
    steps: u64,
) -> Result<(), R::Error> {
    let mut limits = [NEVER_DUE; 8];
    for (neighbours, limit) in (0..=6).zip(&mut limits) {
        let lease = i64::from(neighbour_lease) * neighbours;
        let threshold = i64::from(base_lifetime) + lease + i64::from(decay_window);
        *limit = (threshold - 1).clamp(0, NEVER_DUE.into()) as u16;
    }
    let rule = Decay { limits, level: world.simd_level() };
    world.decay(steps, &rule).map_err(R::error)
}

struct Decay {
    /// The greatest age that survives, by neighbour count. Entry 7 is for cells that are not filled.
    limits: [u16; 8],
    level: Level,
}

impl<S: Schema> DecayRule<S> for Decay {
    fn key(&self) -> u128 {
        self.limits.iter().fold(0, |key, &limit| key << 16 | u128::from(limit))
    }

    #[inline]
    fn run(&self, chunks: &mut [DueChunk<S>], now: u64) {
        dispatch!(self.level, simd => visit_all(simd, &self.limits, chunks, now));
    }
}

#[inline(always)]
fn visit_all<V: Simd, S: Schema>(simd: V, limits: &[u16; 8], chunks: &mut [DueChunk<S>], now: u64) {
    let limits = u16x32::block_splat(u16x8::from_slice(simd, limits));
    // In a large world every chunk is a cache miss, and its due rows are more. So fetch the one far
    // ahead, and the rows of the one whose waits have arrived.
    let prefetches = chunks.len() > CACHED_CHUNKS;
    for index in 0..chunks.len() {
        if prefetches && let Some([near, .., far]) = chunks.get(index + 2..index + 6) {
            far.prefetch();
            let due = due_rows(simd, near, now);
            set_bits(due | due << 1 | due >> 1).for_each(|row| near.prefetch_ages(row));
            set_bits(due & !near.woken()).for_each(|row| near.prefetch_fields(row));
        }
        visit(simd, limits, &mut chunks[index], now);
    }
}

#[inline(always)]
fn due_rows<V: Simd, S: Schema>(simd: V, chunk: &DueChunk<S>, now: u64) -> u32 {
    u16x32::from_slice(simd, chunk.waits()).simd_lt(chunk.lag(now)).to_bitmask() as u32
        | chunk.woken()
}

#[inline(always)]
fn visit<V: Simd, S: Schema>(simd: V, limits: u16x32<V>, chunk: &mut DueChunk<S>, now: u64) {
    let (lag, due) = (chunk.lag(now), due_rows(simd, chunk, now));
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
        chunk.set_wait(row, wait);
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
        chunk.set_wait(row, waits.reduce_min());
    }
    chunk.sleep(u16x32::from_slice(simd, chunk.waits()).reduce_min());
}

#[inline(always)]
fn count_row<S: Schema>(chunk: &DueChunk<S>, row: usize) -> [u32; 3] {
    let (low, high) = chunk.halo_columns();
    count(
        chunk,
        #[inline(always)]
        |rows, i| rows[row + i],
        (low >> row) as u32,
        (high >> row) as u32,
    )
}

#[inline(always)]
fn count_all<V: Simd, S: Schema>(simd: V, chunk: &DueChunk<S>) -> [[u32; 32]; 3] {
    let (mut counts, (low, high)) = ([[0; 32]; 3], chunk.halo_columns());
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
    chunk: &DueChunk<S>,
    load: impl Fn(&[u32; 34], usize) -> T,
    low: T,
    high: T,
) -> [T; 3]
where
    T: Bits + Shl<u32, Output = T> + Shr<u32, Output = T> + Not<Output = T>,
{
    let rows = chunk.filled();
    let (mut before, mut here, mut after) = (load(rows, 0), load(rows, 1), load(rows, 2));
    let unfilled = !here;
    if let Some(ghosts) = chunk.ghosts() {
        before = before | load(ghosts, 0);
        here = here | load(ghosts, 1);
        after = after | load(ghosts, 2);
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
