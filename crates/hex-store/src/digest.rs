//! The content hash, kept up at the cost of what changes.
//!
//! Each chunk has a *digest*, and the world's hash is made from their wrapping sum. So a chunk that
//! changes is subtracted and added again, and no other is read.
//!
//! Ageing changes every chunk, so ages are not hashed with the other fields. Each is multiplied by
//! a weight that depends on its position:
//!
//! ```text
//! digest = hash(other fields) + sum of age * weight
//!        = base + slope * decay_steps      where slope = the sum of the ageing cells' weights
//! ```
//!
//! The sum of such lines is a line too, so a decay step costs the hash nothing. A chunk's line
//! holds until one of its ages stops at 65535, and the chunk is then hashed again.

use fearless_simd::{Level, dispatch};
use hex_core::{CHUNK_CELLS, CHUNK_SIDE, ChunkKey, Schema};
use xxhash_rust::xxh3::xxh3_64;

use crate::ChunkRef;
use crate::directory::ChunkId;
use crate::id_set::{Id, IdSet};
use crate::schedule::{NEVER, Schedule};

/// A value that is `base + slope * now` at decay step `now`.
#[derive(Clone, Copy, Debug, Default)]
struct Line {
    base: u64,
    slope: u64,
}

/// A chunk's part of the hash, at any decay step from `first` to `last`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Digest {
    line: Line,
    first: u64,
    last: u64,
}

impl Digest {
    pub(crate) fn holds_at(&self, now: u64) -> bool {
        (self.first..=self.last).contains(&now)
    }
}

/// The digests of a world's chunks, from the first time that it is hashed.
#[derive(Clone)]
pub(crate) struct Digests {
    /// Each chunk's line, by [`ChunkId`].
    lines: Vec<Line>,
    /// The sum of `lines`.
    total: Line,
    /// The chunks that exist and have to be hashed again. They add nothing to `total` meanwhile.
    pub(crate) stale: IdSet<ChunkId>,
    /// The first step at which each digest no longer holds.
    expiry: Schedule,
    /// The chunks with an age that has stopped at 65535. Their lines cannot be followed backwards,
    /// so they go stale if a restore undoes decay steps.
    saturated: IdSet<ChunkId>,
    /// The decay step at which the world was last hashed.
    latest: u64,
    /// The hash of a page of empty cells. It is taken off each digest, so that such a chunk hashes
    /// as an absent one does. It is `None` if the two must differ, as they do with scenery.
    blank: Option<u64>,
    bytes: Vec<u8>,
}

impl Digests {
    /// Digests in which all of `chunks` are stale. With `counts_blanks`, a chunk of empty cells
    /// differs from one that does not exist.
    pub(crate) fn new<S: Schema>(
        chunks: impl Iterator<Item = ChunkId>,
        counts_blanks: bool,
    ) -> Self {
        let (bytes, mut stale) = (vec![0; S::PAGE_BYTE_SIZE], IdSet::default());
        chunks.for_each(|id| stale.insert(id));
        Self {
            lines: Vec::new(),
            total: Line::default(),
            stale,
            expiry: Schedule::default(),
            saturated: IdSet::default(),
            latest: 0,
            blank: (!counts_blanks).then(|| hash_but_ages::<S>(&bytes)),
            bytes,
        }
    }

    /// Takes a chunk out of the total, until it is hashed again.
    #[inline]
    pub(crate) fn note_changed(&mut self, id: ChunkId) {
        if !self.stale.contains(id) {
            self.set(id, Digest { line: Line::default(), first: 0, last: NEVER });
            self.stale.insert(id);
        }
    }

    /// Makes the chunks stale whose digests do not hold at decay step `now`.
    pub(crate) fn move_to(&mut self, now: u64) {
        let mut expired = Vec::new();
        if self.expiry.earliest() <= now {
            self.expiry.take_due(now, &mut expired);
        }
        if now < std::mem::replace(&mut self.latest, now) {
            expired.extend(self.saturated.iter());
        }
        expired.into_iter().for_each(|id| self.note_changed(id));
    }

    pub(crate) fn set(&mut self, id: ChunkId, Digest { line, first, last }: Digest) {
        self.lines.resize(self.lines.len().max(id.index() + 1), Line::default());
        let old = std::mem::replace(&mut self.lines[id.index()], line);
        self.total.base = self.total.base.wrapping_sub(old.base).wrapping_add(line.base);
        self.total.slope = self.total.slope.wrapping_sub(old.slope).wrapping_add(line.slope);
        self.expiry.set(id, last.saturating_add(1));
        if first > 0 {
            self.saturated.insert(id);
        } else {
            self.saturated.remove(id);
        }
        self.stale.remove(id);
    }

    /// The hash of the world, once no chunk is stale.
    pub(crate) fn finish(&self, tick: u64, now: u64) -> u64 {
        let cells = self.total.base.wrapping_add(self.total.slope.wrapping_mul(now));
        xxh3_64([tick, cells].map(u64::to_le_bytes).as_flattened())
    }

    /// Hashes a chunk that is seen at decay step `now`.
    pub(crate) fn digest<S: Schema>(&mut self, chunk: &ChunkRef<'_, S>, now: u64) -> Digest {
        let (key, page) = (chunk.key(), chunk.stored_page());
        let at_key = |hash| xxh3_64([key.to_bits(), hash].map(u64::to_le_bytes).as_flattened());
        let others = at_key(hash_but_ages::<S>(page.encode(&mut self.bytes)));
        let others = others.wrapping_sub(self.blank.map_or(0, at_key));
        let Some(stored) = page.ages() else {
            return Digest { line: Line { base: others, slope: 0 }, first: 0, last: NEVER };
        };
        let (mut ages, filled) = (*stored, chunk.filled().rows);
        chunk.lag().add_to_ages(&mut ages, &filled, Level::new());
        let sums = dispatch!(Level::new(), _ => weigh(&ages, &filled));
        let [value, slope] =
            [sums.value, sums.slope].map(|sum| sum.wrapping_mul(chunk_weight(key)));
        let base = others.wrapping_add(value).wrapping_sub(slope.wrapping_mul(now));
        let last = sums.oldest.map_or(NEVER, |age| now + u64::from(u16::MAX - age));
        Digest { line: Line { base, slope }, first: if sums.is_saturated { now } else { 0 }, last }
    }
}

/// Hashes an encoded page, leaving out the plane of ages.
fn hash_but_ages<S: Schema>(bytes: &[u8]) -> u64 {
    let before = S::FIELDS.iter().take_while(|field| !field.is_age);
    let start = before.map(|field| field.byte_size() * CHUNK_CELLS).sum();
    let after = bytes.get(start + size_of::<u16>() * CHUNK_CELLS..).unwrap_or_default();
    xxh3_64([&bytes[..start], after].map(|part| xxh3_64(part).to_le_bytes()).as_flattened())
}

struct AgeSums {
    /// The sum of every age times its slot's weight.
    value: u64,
    /// The sum of the weights of the cells that still age, and the greatest of their ages.
    slope: u64,
    oldest: Option<u16>,
    /// Whether a filled cell has stopped ageing.
    is_saturated: bool,
}

#[inline(always)]
fn weigh(ages: &[u16; CHUNK_CELLS], filled: &[u32; CHUNK_SIDE]) -> AgeSums {
    // One more than the age of each filled cell, which is 0 if it has saturated or is not filled.
    let (mut next, mut is_saturated) = ([0u16; CHUNK_CELLS], false);
    for (slot, next) in next.iter_mut().enumerate() {
        let is_filled = filled[slot / CHUNK_SIDE] & 1 << (slot % CHUNK_SIDE) != 0;
        *next = if is_filled { ages[slot].wrapping_add(1) } else { 0 };
        is_saturated |= is_filled & (ages[slot] == u16::MAX);
    }
    let (mut value, mut slope) = (0u64, 0u64);
    for ((&age, &next), &weight) in ages.iter().zip(&next).zip(&SLOT_WEIGHTS) {
        value = value.wrapping_add(weight.wrapping_mul(age.into()));
        slope = slope.wrapping_add(if next > 0 { weight } else { 0 });
    }
    let oldest = next.iter().fold(0, |most, &next| most.max(next)).checked_sub(1);
    AgeSums { value, slope, oldest, is_saturated }
}

/// A chunk's factor in the weights of its cells; the other factor is from [`SLOT_WEIGHTS`]. Both
/// are odd, so that different ages give different products, even modulo 2⁶⁴.
fn chunk_weight(key: ChunkKey) -> u64 {
    xxh3_64(&key.to_bits().to_le_bytes()) | 1
}

static SLOT_WEIGHTS: [u64; CHUNK_CELLS] = {
    let (mut weights, mut slot) = ([0; CHUNK_CELLS], 0);
    while slot < CHUNK_CELLS {
        weights[slot] = xxhash_rust::const_xxh3::xxh3_64(&(slot as u16).to_le_bytes()) | 1;
        slot += 1;
    }
    weights
};
