//! What a world knows of a chunk without its page, and where that page is.

use hex_core::{Bitboard, Border};
use xxhash_rust::xxh3::xxh3_64;

use crate::ages::UNWRITTEN;

/// Where a copy of a page is, outside memory: nowhere, in the store, or in the spill file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place(pub(crate) u32);

impl Place {
    /// The page has no copy, so it must be written before it leaves memory.
    pub(crate) const NOWHERE: Self = Self(u32::MAX);

    /// The page is in the world's backing store, under its key.
    pub(crate) const STORE: Self = Self(u32::MAX - 1);

    #[inline]
    pub(crate) fn is_spilled(self) -> bool {
        self.0 < Self::STORE.0
    }
}

/// Speaks for a page that is not in memory. While the page is resident, only `border` and `place`
/// are kept up. It is packed, as it is the largest part of what a stored chunk costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed(2))]
pub(crate) struct Record {
    /// The decay step at which the page's ages were true, or [`UNWRITTEN`].
    pub(crate) settled_at: u64,
    /// The filled cells on the chunk's sides, as its neighbours were last told of them.
    pub(crate) border: Border,
    /// A hash of which cells are filled, or 0 if the page was stored without one.
    pub(crate) fingerprint: u32,
    pub(crate) place: Place,
    /// The number of filled cells.
    pub(crate) filled: u16,
}

impl Record {
    /// The record of a page with these `filled` cells, which are `count` in number.
    pub(crate) fn of(filled: &Bitboard, count: u32, settled_at: u64, place: Place) -> Self {
        let (border, fingerprint) = (filled.border(), fingerprint(filled));
        Self { settled_at, border, fingerprint, place, filled: count as u16 }
    }

    /// The record of a chunk that does not exist.
    pub(crate) fn unwritten() -> Self {
        let (border, place) = (Border::default(), Place::NOWHERE);
        Self { settled_at: UNWRITTEN, border, fingerprint: 0, place, filled: 0 }
    }

    #[inline]
    pub(crate) fn exists(&self) -> bool {
        self.settled_at != UNWRITTEN
    }

    /// Whether the page can have had these `filled` cells. Without a fingerprint the border is the
    /// best evidence, and only schemas with an age had it stored.
    pub(crate) fn describes(&self, filled: &Bitboard, count: u32, has_age: bool) -> bool {
        count == self.filled.into()
            && match self.fingerprint {
                0 => !has_age || filled.border() == { self.border },
                stored => fingerprint(filled) == stored,
            }
    }
}

/// A hash of which cells are filled. It is never 0.
fn fingerprint(filled: &Bitboard) -> u32 {
    (xxh3_64(filled.rows.map(u32::to_le_bytes).as_flattened()) as u32).max(1)
}
