//! What is known of a chunk without its page.

use hex_core::{Bitboard, Border, CHUNK_CELLS};

use crate::ages::Lag;
use crate::record::{Place, Record};

/// The bit of the stored count that says that the summary has a fingerprint.
const HAS_FINGERPRINT: u16 = 1 << 15;

/// What a world knows of a chunk without its page: its filled count, how far its ages lag, the
/// step at which it is due, which of its border cells are filled, and a fingerprint of them all.
///
/// # Examples
///
/// ```
/// # use {hex_core::*, hex_store::*};
/// # mod doc { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/memory_store.rs")); }
/// # let store = doc::MemoryStore::default();
/// # let mut world = world_empty();
/// world.set_cell((40, 0), Cell { color: 1, height: 0, age: 0 });
/// world.save_to(&store)?;
///
/// // A store keeps each summary as bytes, and hands it back when it is opened.
/// let mut kept = Vec::new();
/// store.open(&world.identity(), &mut |_key, summary| kept.push(summary.to_bytes()))?;
/// assert_eq!(ChunkSummary::from_bytes(&kept[0]).unwrap().cell_count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkSummary {
    /// The chunk's record, whose place is always the store.
    pub(crate) record: Record,
    /// The decay step at which the chunk next needs a visit.
    pub(crate) due: u64,
}

impl ChunkSummary {
    /// The length of [`to_bytes`](Self::to_bytes).
    pub const BYTE_SIZE: usize = 42;

    /// The number of filled cells.
    pub fn cell_count(&self) -> u32 {
        self.record.filled.into()
    }

    /// What to add to the stored age of each filled cell once the world has taken `decay_steps`.
    pub fn lag(&self, decay_steps: u64) -> u16 {
        Lag::between(self.record.settled_at, decay_steps).0
    }

    /// Whether it knows exactly which cells were filled. One from the first release knows only
    /// their number and, under a schema with an age, those on the border.
    pub fn is_exact(&self) -> bool {
        self.record.fingerprint != 0
    }

    /// Whether these can be the filled cells that the chunk was stored with. `has_age` tells
    /// whether its schema had an age.
    pub fn describes(&self, filled: &Bitboard, has_age: bool) -> bool {
        self.record.describes(filled, filled.count(), has_age)
    }

    /// Checks what can be checked without the schema's `filled`. A filled cell is never all zero,
    /// so `not_zero` must have at least as many cells as were filled, and all the filled border
    /// cells. And the ages must not be ahead of a world that has taken `decay_steps`.
    pub fn fits(&self, not_zero: &Bitboard, decay_steps: u64) -> bool {
        let Record { border, settled_at, .. } = self.record;
        not_zero.count() >= self.cell_count()
            && not_zero.border() & border == border
            && settled_at <= decay_steps
    }

    /// The summary as bytes that every later release can read. `docs/formats/hexdb.md` has them.
    pub fn to_bytes(&self) -> [u8; Self::BYTE_SIZE] {
        let Record { border, settled_at, fingerprint, filled, .. } = self.record;
        let Border { first_row, last_row, first_column, last_column } = border;
        let words = [first_row, last_row, first_column, last_column, fingerprint];
        let filled = filled | if self.is_exact() { HAS_FINGERPRINT } else { 0 };
        let mut bytes = [0; Self::BYTE_SIZE];
        bytes[..2].copy_from_slice(&filled.to_le_bytes());
        bytes[2..10].copy_from_slice(&settled_at.to_le_bytes());
        bytes[10..18].copy_from_slice(&self.due.to_le_bytes());
        bytes[18..38].copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, or gives `None` if it cannot be that.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (filled, rest) = bytes.split_first_chunk()?;
        let (settled_at, rest) = rest.split_first_chunk()?;
        let (due, rest) = rest.split_first_chunk()?;
        let (words, []) = rest.as_chunks() else { return None };
        let [first_row, last_row, first_column, last_column, fingerprint, _] =
            <[_; 6]>::try_from(words).ok()?.map(u32::from_le_bytes);
        let filled = u16::from_le_bytes(*filled);
        let record = Record {
            filled: filled & !HAS_FINGERPRINT,
            settled_at: u64::from_le_bytes(*settled_at),
            place: Place::STORE,
            border: Border { first_row, last_row, first_column, last_column },
            fingerprint: if filled & HAS_FINGERPRINT == 0 { 0 } else { fingerprint },
        };
        let due = u64::from_le_bytes(*due);
        (usize::from(record.filled) <= CHUNK_CELLS).then_some(Self { record, due })
    }
}
