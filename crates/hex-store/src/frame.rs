//! A page in memory, with what the world derives from it.

use std::fmt;
use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask16x32, u8x32, u16x32};
use hex_core::{Bitboard, CHUNK_SIDE, ChunkKey, Page, Planes, Schema, Shape};

use crate::due_chunk::NEVER_DUE;
use crate::edges::Halo;
use crate::{BackingStore, Generator, StoreError};

/// The `settled_at` of a chunk that does not exist. Its lag comes out as 0, so it never ages.
pub(crate) const UNWRITTEN: u64 = u64::MAX;

/// The rows of a chunk with one more on each side: row `i` is at index `i + 1`.
pub(crate) type PaddedRows = [u32; CHUNK_SIDE + 2];

/// A resident chunk. The fields before the page fill four cache lines, most used first.
#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct Frame<S: Schema> {
    /// The decay step at which the page's ages were true. Filled cells have aged since.
    pub(crate) settled_at: u64,
    /// While this equals the world's epoch, a write has nothing to settle or to record.
    pub(crate) epoch: u64,
    /// The columns of the [`Halo`]. Its rows are the ends of `rows`.
    pub(crate) halo_low: u64,
    pub(crate) halo_high: u64,
    /// Cells outside the shape that stand for filled cells across a seam.
    pub(crate) ghosts: Option<Box<PaddedRows>>,
    /// The rows written since the edges were last published.
    pub(crate) edited: u32,
    /// The rows whose `waits` are out of date.
    pub(crate) woken: u32,
    /// The number of filled cells, and the cells. Kept only for chunks that exist.
    pub(crate) count: u32,
    pub(crate) rows: PaddedRows,
    _to_line_end: [u8; 4],
    /// For each row, how many decay steps after `settled_at` pass without a death.
    pub(crate) waits: [u16; CHUNK_SIDE],
    pub(crate) page: Page<S>,
}

impl<S: Schema> Frame<S> {
    pub(crate) fn new() -> Box<Self> {
        Box::new(Self {
            settled_at: UNWRITTEN,
            epoch: 0,
            halo_low: 0,
            halo_high: 0,
            ghosts: None,
            edited: 0,
            woken: 0,
            count: 0,
            rows: [0; _],
            _to_line_end: [0; _],
            waits: [NEVER_DUE; _],
            page: Planes::EMPTY,
        })
    }

    #[inline]
    pub(crate) fn exists(&self) -> bool {
        self.settled_at != UNWRITTEN
    }

    /// What to add to the stored age of a filled cell at decay step `now`.
    #[inline]
    pub(crate) fn lag(&self, now: u64) -> u16 {
        if S::HAS_AGE { now.saturating_sub(self.settled_at).min(u16::MAX.into()) as u16 } else { 0 }
    }

    #[inline]
    pub(crate) fn cell(&self, slot: usize, now: u64) -> S {
        aged(self.page.get(slot), self.lag(now))
    }

    /// The filled cells of a chunk that exists.
    #[inline]
    pub(crate) fn filled(&self) -> Bitboard {
        Bitboard { rows: std::array::from_fn(|row| self.rows[row + 1]) }
    }

    pub(crate) fn derive_filled(&mut self) {
        let filled;
        (filled, self.count) = find_filled::<S>(&self.page, Level::new());
        self.rows[1..=CHUNK_SIDE].copy_from_slice(&filled.rows);
    }

    #[inline]
    pub(crate) fn halo(&self) -> Halo {
        let [before, .., after] = self.rows;
        Halo { before, after, low: self.halo_low, high: self.halo_high }
    }

    #[inline]
    pub(crate) fn set_halo(&mut self, halo: Halo) {
        (self.rows[0], self.rows[CHUNK_SIDE + 1]) = (halo.before, halo.after);
        (self.halo_low, self.halo_high) = (halo.low, halo.high);
    }

    /// Brings the stored ages of a chunk that exists up to decay step `now`.
    pub(crate) fn settle(&mut self, now: u64) {
        let lag = self.lag(now);
        self.settled_at = now;
        if lag > 0 {
            let filled = self.filled();
            add_lag::<S>(&mut self.page, &filled, lag, Level::new());
            for wait in &mut self.waits {
                *wait = if *wait == NEVER_DUE { NEVER_DUE } else { wait.saturating_sub(lag) };
            }
        }
    }

    /// Empties the cells outside the shape.
    pub(crate) fn clip(&mut self, key: ChunkKey, shape: &impl Shape) {
        let outside = !shape.mask(key);
        if !outside.is_empty() {
            dispatch!(Level::new(), _ => self.empty_cells(&outside));
        }
    }

    #[inline(always)]
    fn empty_cells(&mut self, cells: &Bitboard) {
        for (row, &cells) in cells.rows.iter().enumerate().filter(|(_, cells)| **cells != 0) {
            for column in 0..CHUNK_SIDE {
                let (slot, goes) = (row * CHUNK_SIDE + column, cells & 1 << column != 0);
                self.page.set(slot, select_unpredictable(goes, S::EMPTY, self.page.get(slot)));
            }
            self.count -= (self.rows[row + 1] & cells).count_ones();
            self.rows[row + 1] &= !cells;
        }
    }

    /// Becomes the scenery of `key`.
    pub(crate) fn generate(
        &mut self,
        key: ChunkKey,
        generator: &(impl Generator<S> + ?Sized),
        shape: &impl Shape,
    ) -> Result<(), StoreError> {
        self.make_blank();
        generator
            .generate(key, &mut self.page)
            .map_err(|cause| StoreError::Generator { key, cause })?;
        self.clip(key, shape);
        Ok(())
    }

    /// Becomes an absent chunk.
    pub(crate) fn make_blank(&mut self) {
        self.page.clear();
        self.settled_at = UNWRITTEN;
    }

    /// Becomes the stored chunk `key`. `bytes` is scratch.
    pub(crate) fn read(
        &mut self,
        key: ChunkKey,
        settled_at: u64,
        store: &dyn BackingStore,
        bytes: &mut Vec<u8>,
    ) -> Result<(), StoreError> {
        bytes.resize(S::PAGE_BYTE_SIZE, 0);
        store.read_page(key, bytes)?;
        self.page
            .decode(bytes)
            .map_err(|cause| StoreError::DamagedPage { key, cause: cause.into() })?;
        self.settled_at = settled_at;
        self.derive_filled();
        Ok(())
    }

    /// Checks a page that was read against the count of `filled` cells in its summary, which the
    /// world's own counts are built on.
    pub(crate) fn check_stored(
        &mut self,
        key: ChunkKey,
        filled: u16,
        shape: &impl Shape,
    ) -> Result<(), StoreError> {
        self.clip(key, shape);
        let found = self.count;
        if found == u32::from(filled) {
            return Ok(());
        }
        let cause = format!(
            "it has {found} filled cells but was stored with {filled}; has the schema's `filled` changed?"
        );
        Err(StoreError::DamagedPage { key, cause: cause.into() })
    }

    /// Stores the page as it is, lagging ages included. `bytes` is scratch.
    pub(crate) fn write(
        &self,
        key: ChunkKey,
        store: &dyn BackingStore,
        bytes: &mut Vec<u8>,
    ) -> Result<(), StoreError> {
        bytes.resize(S::PAGE_BYTE_SIZE, 0);
        self.page.encode(bytes);
        store.write_page(key, bytes)
    }
}

/// A cell after `lag` decay steps that it survives. For a stored cell, that is what users see.
#[inline(always)]
pub fn aged<S: Schema>(mut cell: S, lag: u16) -> S {
    let lag = select_unpredictable(S::HAS_AGE && cell.is_filled(), lag, 0);
    if let Some(age) = cell.age_mut() {
        *age = age.saturating_add(lag);
    }
    cell
}

/// The filled cells of a page, and how many they are.
pub(crate) fn find_filled<S: Schema>(page: &Page<S>, level: Level) -> (Bitboard, u32) {
    #[inline(always)]
    fn kernel<S: Schema, V: Simd>(simd: V, page: &Page<S>) -> (Bitboard, u32) {
        let mut filled = Bitboard::EMPTY;
        for (row, bits) in filled.rows.iter_mut().enumerate() {
            let mut lanes = [0; CHUNK_SIDE];
            for (j, lane) in lanes.iter_mut().enumerate() {
                *lane = u8::from(page.get(row * CHUNK_SIDE + j).is_filled());
            }
            *bits = !u8x32::from_slice(simd, &lanes).simd_eq(0).to_bitmask() as u32;
        }
        (filled, filled.count())
    }
    dispatch!(level, simd => kernel::<S, _>(simd, page))
}

pub(crate) fn add_lag<S: Schema>(page: &mut Page<S>, filled: &Bitboard, lag: u16, level: Level) {
    #[inline(always)]
    fn kernel<V: Simd>(simd: V, ages: &mut [u16], filled: &Bitboard, lag: u16) {
        let (lag, zero) = (u16x32::splat(simd, lag), u16x32::splat(simd, 0));
        for (ages, &cells) in ages.chunks_exact_mut(CHUNK_SIDE).zip(&filled.rows) {
            let lags = mask16x32::from_bitmask(simd, cells.into()).select(lag, zero);
            u16x32::from_slice(simd, ages).saturating_add(lags).store_slice(ages);
        }
    }
    if let Some(ages) = page.ages_mut() {
        dispatch!(level, simd => kernel(simd, ages, filled, lag));
    }
}

/// A page outside any world: build one on any thread, then hand it to
/// [`replace_chunk`](crate::HexWorld::replace_chunk), which takes it without copying.
#[derive(Clone)]
pub struct Draft<S: Schema> {
    pub(crate) frame: Box<Frame<S>>,
    sealed: bool,
}

impl<S: Schema> Draft<S> {
    /// A draft whose cells are all empty.
    pub fn new() -> Self {
        Self { frame: Frame::new(), sealed: true }
    }

    pub(crate) fn recycled(frame: Box<Frame<S>>) -> Self {
        Self { frame, sealed: false }
    }

    /// The cells.
    #[inline]
    pub fn page(&self) -> &Page<S> {
        &self.frame.page
    }

    /// The cells, for writing.
    #[inline]
    pub fn page_mut(&mut self) -> &mut Page<S> {
        &mut self.frame_mut().page
    }

    #[inline]
    pub(crate) fn frame_mut(&mut self) -> &mut Frame<S> {
        self.sealed = false;
        &mut self.frame
    }

    /// Works out which cells are filled. The world does so itself if need be; calling this on a
    /// worker thread takes that work off the thread that owns the world.
    pub fn seal(&mut self) {
        if !std::mem::replace(&mut self.sealed, true) {
            self.frame.derive_filled();
        }
    }
}

impl<S: Schema> Default for Draft<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Schema> fmt::Debug for Draft<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Draft").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use hex_core::{CHUNK_CELLS, Cell};

    use super::*;
    use crate::VectorLevel;

    #[test]
    fn every_vector_level_agrees_with_plain_loops() {
        let cell = |slot: usize| Cell {
            color: (slot * slot / 7 % 3 * 127) as u8,
            height: slot as u8,
            age: (slot * 64) as u16,
        };
        for VectorLevel { level, .. } in VectorLevel::all() {
            let mut page = Page::<Cell>::EMPTY;
            (0..CHUNK_CELLS).for_each(|slot| page.set(slot, cell(slot)));
            let (filled, count) = find_filled::<Cell>(&page, level);
            assert_eq!(count, filled.count());
            assert_eq!(filled, Bitboard::from_fn(|slot| cell(slot).color != 0));
            add_lag::<Cell>(&mut page, &filled, 5000, level);
            assert!((0..CHUNK_CELLS).all(|slot| page.get(slot) == aged(cell(slot), 5000)));
        }
    }
}
