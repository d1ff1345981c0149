//! What a decay rule is given to work on.

use std::fmt;

use hex_core::{Border, CHUNK_SIDE, Planes, Schema, set_bits};

use crate::PageId;
use crate::frame::Frame;
use crate::schedule::NEVER;
use crate::vector::{prefetch, prefetch_bytes};

/// The wait of a row in which nothing will die.
pub const NEVER_DUE: u16 = u16::MAX;

/// Decides which cells die. The world decides which chunks to ask about.
pub trait DecayRule<S: Schema>: Sync {
    /// Equal only for rules that decide alike. Another key wakes every chunk.
    fn key(&self) -> u128;

    /// Kills what is due in each chunk at decay step `now`, and puts the chunk to sleep.
    fn run(&self, chunks: &mut [DueChunk<S>], now: u64);
}

/// A chunk lent to a [`DecayRule`] for one step.
///
/// Its stored ages are those of [`lag`](Self::lag) steps ago. Each row has a *wait*: how many
/// steps after that moment pass without a death in the row. So a row is due if its wait is below
/// the lag, or if it was woken. Rows are taken modulo 32.
pub struct DueChunk<S: Schema> {
    pub(crate) frame: Box<Frame<S>>,
    pub(crate) id: PageId,
    // The outcome is gathered here so that the world can file it without touching the frame,
    // which is in another core's cache by then.
    pub(crate) deaths: u32,
    pub(crate) border_deaths: Border,
    pub(crate) due: u64,
}

impl<S: Schema> DueChunk<S> {
    #[inline]
    pub(crate) fn new(id: PageId, frame: Box<Frame<S>>) -> Self {
        Self { frame, id, deaths: 0, border_deaths: Border::default(), due: 0 }
    }

    /// Starts to fetch into the cache what every visit reads.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.frame.settled_at);
        prefetch(&self.frame.rows[16]);
        prefetch(&self.frame.rows[CHUNK_SIDE]);
        prefetch(&self.frame.waits);
    }

    /// Starts to fetch the ages of a row into the cache.
    #[inline(always)]
    pub fn prefetch_ages(&self, row: usize) {
        prefetch(self.ages(row));
    }

    /// Starts to fetch the other fields of a row, which a death writes.
    #[inline(always)]
    pub fn prefetch_fields(&self, row: usize) {
        let mut plane = std::ptr::from_ref(&self.frame.page).cast::<i8>();
        for field in S::FIELDS {
            let len = CHUNK_SIDE * field.kind.byte_size();
            if !field.is_age {
                prefetch_bytes(plane.wrapping_add(row * len), len);
            }
            plane = plane.wrapping_add(CHUNK_SIDE * len);
        }
    }

    /// How far the stored ages are behind step `now`: at least 1, and saturating.
    #[inline(always)]
    pub fn lag(&self, now: u64) -> u16 {
        self.frame.lag(now)
    }

    /// The rows whose waits are out of date.
    #[inline(always)]
    pub fn woken(&self) -> u32 {
        self.frame.woken
    }

    /// The wait of each row.
    #[inline(always)]
    pub fn waits(&self) -> &[u16; CHUNK_SIDE] {
        &self.frame.waits
    }

    /// Records the wait of a row.
    #[inline(always)]
    pub fn set_wait(&mut self, row: usize, wait: u16) {
        self.frame.waits[row % CHUNK_SIDE] = wait;
    }

    /// The stored ages of a row.
    #[inline(always)]
    pub fn ages(&self, row: usize) -> &[u16; CHUNK_SIDE] {
        let ages = self.frame.page.ages().expect("only a schema with an age decays");
        &ages.as_chunks().0[row % CHUNK_SIDE]
    }

    /// The filled cells of rows -1 to 32.
    #[inline(always)]
    pub fn filled(&self) -> &[u32; CHUNK_SIDE + 2] {
        &self.frame.rows
    }

    /// As [`filled`](Self::filled), the cells off the map that stand for filled cells across a seam.
    #[inline(always)]
    pub fn ghosts(&self) -> Option<&[u32; CHUNK_SIDE + 2]> {
        self.frame.ghosts.as_deref()
    }

    /// The filled cells of column -1 from row 0 on, and of column 32 from row -1 on.
    #[inline(always)]
    pub fn halo_columns(&self) -> (u64, u64) {
        (self.frame.halo_low, self.frame.halo_high)
    }

    /// Empties the given filled `cells` of a row.
    #[inline(always)]
    pub fn kill(&mut self, row: usize, cells: u32) {
        let row = row % CHUNK_SIDE;
        self.frame.rows[row + 1] &= !cells;
        self.deaths += cells.count_ones();
        self.border_deaths.add_row(row, cells);
        for column in set_bits(cells) {
            self.frame.page.set(row * CHUNK_SIDE + column % CHUNK_SIDE, S::EMPTY);
        }
    }

    /// Ends the visit. Every wait must be up to date, and `wait` the least of them.
    #[inline(always)]
    pub fn sleep(&mut self, wait: u16) {
        self.frame.woken = 0;
        self.frame.count -= self.deaths;
        let due = self.frame.settled_at.saturating_add(u64::from(wait) + 1);
        self.due = if wait == NEVER_DUE { NEVER } else { due };
    }
}

impl<S: Schema> fmt::Debug for DueChunk<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DueChunk").field("deaths", &self.deaths).finish_non_exhaustive()
    }
}
