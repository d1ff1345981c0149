//! What one world works out from a page in memory, and keeps beside it.
//!
//! A page can be shared with forks and checkpoints, but its *frame* belongs to one world. The frame
//! holds the filled cells as bits, the filled cells just outside the chunk (its [`Halo`]), and when
//! each row next loses a cell to decay. So a decay step can count neighbours without reading any
//! other chunk.
//!
//! ```text
//!             halo_low    columns 0 to 31    halo_high
//! row -1                  rows[0]            bit 0         halo
//! row  0      bit 0       rows[1]            bit 1       \
//!  ..          ..          ..                 ..          | the chunk, between two halo columns
//! row 31      bit 31      rows[32]           bit 32      /
//! row 32      bit 32      rows[33]                         halo
//! ```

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
    /// The world's epoch when the chunk was last opened for writing, or 0. While the two are equal,
    /// the ages are settled and the change is on record, so a write can go straight in.
    pub(crate) epoch: u64,
    /// The fields that the change feed has been told of in that epoch. It is [`FieldSet::ALL`] once
    /// the feed needs to hear no more, which lets writes take the fast path.
    pub(crate) written: FieldSet,
    /// Columns -1 and 32 of the [`Halo`]. Its rows -1 and 32 are the first and last of `rows`.
    pub(crate) halo_low: u64,
    pub(crate) halo_high: u64,
    /// For a chunk on a seam: the positions off the map that stand for filled cells on the other
    /// side. They count as neighbours, but are kept out of `rows`, as they are not this chunk's
    /// cells.
    pub(crate) across_seam: Option<Box<PaddedRows>>,
    /// A bit for each row whose entry in `waits` is out of date, as a cell in or beside it changed.
    pub(crate) woken: u32,
    /// The number of filled cells. It is kept only for a chunk that exists.
    pub(crate) count: u32,
    /// The filled cells, between the two rows of the halo. It too is kept only for a chunk that
    /// exists.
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

    /// Makes the frame describe a new page, which has these `filled` cells and whose ages were true
    /// at `settled_at`. Every row is woken, and the next write is recorded afresh.
    #[inline]
    pub(crate) fn describe(&mut self, filled: &Bitboard, count: u32, settled_at: u64) {
        self.rows[1..=CHUNK_SIDE].copy_from_slice(&filled.rows);
        (self.count, self.settled_at, self.woken, self.epoch) = (count, settled_at, u32::MAX, 0);
    }

    /// The chunk as a [`Content`], which can leave the world. It shares the planes of `page`.
    #[inline]
    pub(crate) fn content<S: Schema>(&self, page: &SharedPage<S>) -> Content<S> {
        let Self { count, settled_at, .. } = *self;
        Content { page: page.clone(), filled: self.filled(), count, settled_at }
    }

    /// The [`Record`] to keep for the chunk once its page has been written to `place`.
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

    /// Makes the stored ages of a chunk that exists true at decay step `now`. The waits count from
    /// `settled_at`, so they shrink by as much as the ages grow.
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
