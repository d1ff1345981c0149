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

/// What a world remembers of a chunk whose page is not in memory: enough to count its cells, to
/// give its neighbours their halos, and to find and check the page.
///
/// While the page is resident, its frame is the authority, and only `border` and `place` are kept
/// up here. The struct is packed, as it is most of the memory that a chunk on disk costs.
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

    /// Whether these can be the `filled` cells of the page that the record was made for. A record
    /// from the first release has no fingerprint. Then only the count is compared, and the border
    /// if the schema has an age, as no other schema stored one.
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
