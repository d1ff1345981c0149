//! What one world derives from a page in memory. Pages are shared, but frames never are.

use hex_core::{Bitboard, CHUNK_SIDE, FieldSet, Schema};

use crate::ages::{Lag, UNWRITTEN};
use crate::content::Content;
use crate::halo::Halo;
use crate::page::SharedPage;
use crate::record::{Place, Record};

/// The wait of a row in which nothing will die.
pub(crate) const NEVER_DUE: u16 = u16::MAX;

/// The rows of a chunk with one more on each side: row `i` is at index `i + 1`.
pub(crate) type PaddedRows = [u32; CHUNK_SIDE + 2];

/// The bookkeeping of a resident chunk. It fills four cache lines, most used first.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Frame {
    /// The decay step at which the page's ages were true, or [`UNWRITTEN`].
    pub(crate) settled_at: u64,
    /// While this equals the world's epoch, a write has nothing to settle or to record.
    pub(crate) epoch: u64,
    /// The fields that the change feed knows to have been written in that epoch.
    pub(crate) written: FieldSet,
    /// The columns of the [`Halo`]. Its rows are the ends of `rows`.
    pub(crate) halo_low: u64,
    pub(crate) halo_high: u64,
    /// The positions outside the shape that stand for filled cells across a seam.
    pub(crate) across_seam: Option<Box<PaddedRows>>,
    /// The rows whose `waits` are out of date.
    pub(crate) woken: u32,
    /// The number of filled cells, and the cells. Kept only for chunks that exist.
    pub(crate) count: u32,
    pub(crate) rows: PaddedRows,
    /// For each row, how many decay steps after `settled_at` pass without a death.
    pub(crate) waits: [u16; CHUNK_SIDE],
}

impl Frame {
    /// The frame of a chunk that does not exist.
    pub(crate) const UNWRITTEN: Self = Self {
        settled_at: UNWRITTEN,
        epoch: 0,
        written: FieldSet::NONE,
        halo_low: 0,
        halo_high: 0,
        across_seam: None,
        woken: 0,
        count: 0,
        rows: [0; _],
        waits: [NEVER_DUE; _],
    };

    #[inline]
    pub(crate) fn exists(&self) -> bool {
        self.settled_at != UNWRITTEN
    }

    #[inline(always)]
    pub(crate) fn lag<S: Schema>(&self, now: u64) -> Lag {
        Lag::of::<S>(self.settled_at, now)
    }

    /// The filled cells of a chunk that exists, by row.
    #[inline]
    pub(crate) fn filled_rows(&self) -> &[u32; CHUNK_SIDE] {
        let [_, rows @ .., _] = &self.rows;
        rows
    }

    #[inline]
    pub(crate) fn filled(&self) -> Bitboard {
        Bitboard { rows: *self.filled_rows() }
    }

    /// Takes on the filled cells of a new page, whose ages were true at `settled_at`.
    #[inline]
    pub(crate) fn describe(&mut self, filled: &Bitboard, count: u32, settled_at: u64) {
        self.rows[1..=CHUNK_SIDE].copy_from_slice(&filled.rows);
        (self.count, self.settled_at, self.woken, self.epoch) = (count, settled_at, u32::MAX, 0);
    }

    /// The frame's `page`, shared, in a form that can leave the world.
    #[inline]
    pub(crate) fn content<S: Schema>(&self, page: &SharedPage<S>) -> Content<S> {
        let Self { count, settled_at, .. } = *self;
        Content { page: page.clone(), filled: self.filled(), count, settled_at }
    }

    /// The record of the frame's page once it is at `place`.
    pub(crate) fn record(&self, place: Place) -> Record {
        Record::of(&self.filled(), self.count, self.settled_at, place)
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

    /// Makes the stored ages of a chunk that exists true at decay step `now`.
    #[inline(always)]
    pub(crate) fn settle<S: Schema>(&mut self, page: &mut SharedPage<S>, now: u64) {
        let lag = self.lag::<S>(now);
        self.settled_at = now;
        if lag.is_some()
            && self.count > 0
            && let Some(ages) = page.ages_mut()
        {
            lag.add_to_ages(ages, self.filled_rows(), fearless_simd::Level::new());
            for wait in &mut self.waits {
                *wait = if *wait == NEVER_DUE { NEVER_DUE } else { wait.saturating_sub(lag.0) };
            }
        }
    }
}
