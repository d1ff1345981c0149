//! Keeping each chunk's [`Halo`] up to date, and waking the chunk when its halo changes.
//!
//! To *publish* a chunk is to tell its neighbours which of its border cells were filled or emptied.
//! A write only marks its chunk as unpublished, and the publishing waits for the next decay step,
//! commit or eviction. So many writes cost one publication.
//!
//! ```text
//! chunk A's record.border ---- pull: read once, when B is first due ----> chunk B's halo
//! the cells that flipped  ---- push: at each publication of A ---------->
//! ```
//!
//! Records stay in memory, so pulling a halo reads no neighbour's page, unless that is scenery or
//! lies across a seam. Chunks do not line up across a seam, so nothing is pushed there: the chunks
//! on the other side are told to pull again.

use std::num::NonZeroUsize;

use ahash::AHashMap;
use hex_core::{
    Bitboard, Border, CHUNK_SIDE, ChunkKey, Crossing, Direction, InChunk, Schema, Shape,
};
use lru::LruCache;

use crate::directory::ChunkId;
use crate::frame::PaddedRows;
use crate::halo::Halo;
use crate::{HexWorld, PageId, Residency, StoreError};

/// A cache of the neighbouring cells that no record has, and that would otherwise cost a page to be
/// read or generated for each halo.
#[derive(Default)]
pub(super) struct Outlines {
    /// The borders of recently needed scenery. It is made on first use.
    scenery: Option<LruCache<ChunkKey, Border, ahash::RandomState>>,
    /// For a chunk on a seam: its cells on the seam, and those of them that are filled.
    seams: AHashMap<ChunkKey, [Bitboard; 2]>,
}

const SCENERY_BORDERS_KEPT: NonZeroUsize = NonZeroUsize::new(1 << 14).unwrap();

/// A chunk's halo, and what its frame keeps as `across_seam`.
pub(super) type Surroundings = (Halo, Option<Box<PaddedRows>>);

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Records that a resident chunk was written, and that its neighbours have not been told.
    #[inline]
    pub(super) fn note_unpublished(&mut self, id: PageId) {
        if S::HAS_AGE {
            self.ageing.unpublished.insert(id);
        }
    }

    /// Publishes every chunk that has been written since it was last published.
    #[inline]
    pub(super) fn publish_all(&mut self) {
        self.close_view();
        if self.ageing.unpublished.len() > 0 {
            self.ageing.unpublished.clone().iter().for_each(|id| self.publish(id));
        }
    }

    /// Publishes a resident chunk, if it has been written since it was last published.
    pub(super) fn publish(&mut self, id: PageId) {
        if self.ageing.unpublished.remove(id) {
            let frame = self.resident.frame_mut(id);
            // The next write must take the slow path, which marks the chunk as unpublished again.
            frame.epoch = 0;
            let filled = frame.filled();
            let border = fearless_simd::dispatch!(self.vector_level.level, _ => filled.border());
            self.publish_stored(self.resident.owner(id), border);
        }
    }

    /// Wakes a chunk that has a new page with this `border`, and tells its neighbours.
    pub(super) fn publish_stored(&mut self, id: ChunkId, border: Border) {
        if !S::HAS_AGE {
            self.directory.record_mut(id).border = border;
            return;
        }
        if !self.ageing.is_stepping {
            self.wake(id);
        }
        self.toggle_border(id, border ^ self.directory.record(id).border);
        self.publish_seam(self.directory.key(id));
    }

    /// Flips the `changed` cells in a chunk's recorded border and in its neighbours' halos. A
    /// neighbour is woken only if it has a filled cell beside one of them.
    pub(super) fn toggle_border(&mut self, id: ChunkId, changed: Border) {
        let record = self.directory.record_mut(id);
        record.border = record.border ^ changed;
        if self.ageing.rule.is_none() {
            return;
        }
        for direction in changed.facing() {
            let Some(other) = self.directory.neighbour(id, direction) else { continue };
            let seen = Halo::of(changed, direction);
            let rows = (seen.touches() & self.directory.record(other).border).rows();
            if let Some(page) = self.directory.page(other) {
                let frame = self.resident.frame_mut(page);
                frame.set_halo(frame.halo() ^ seen);
                frame.woken |= rows;
            }
            if rows != 0 {
                self.wake(other);
            }
        }
    }

    /// Has the chunks across a seam from `key` pull their halos again, unless its cells on the seam
    /// are known to be as they last saw them.
    #[inline]
    pub(super) fn publish_seam(&mut self, key: ChunkKey) {
        if self.shape().period().is_none() || self.ageing.rule.is_none() {
            return;
        }
        let frame = self.find(key).map(|(id, _)| self.resident.frame(id)).filter(|it| it.exists());
        let seen = self.ageing.outlines.seams.get(&key).zip(frame);
        if !seen.is_some_and(|(&[seam, seen], frame)| frame.filled() & seam == seen) {
            self.ageing.outlines.seams.remove(&key);
            self.shape().chunks_across_seam(key).into_iter().for_each(|it| self.wake_afresh(it));
        }
    }

    /// Wakes every chunk that touches `key`, and has it pull its halo afresh.
    pub(super) fn wake_around(&mut self, key: ChunkKey) {
        if self.ageing.rule.is_some() {
            self.ageing.outlines.seams.remove(&key);
            self.shape().adjacent_chunks(key).for_each(|other| self.wake_afresh(other));
        }
    }

    /// Wakes a chunk, if it exists, and has it pull its halo again.
    fn wake_afresh(&mut self, key: ChunkKey) {
        if let Some(id) = self.find_existing(key) {
            self.directory
                .page(id)
                .into_iter()
                .for_each(|page| _ = self.ageing.with_halo.remove(page));
            self.wake(id);
        }
    }

    /// Makes a chunk due in the next decay step.
    #[inline]
    fn wake(&mut self, id: ChunkId) {
        self.set_due(id, 0);
    }

    #[inline]
    pub(super) fn set_due(&mut self, id: ChunkId, due: u64) {
        self.ageing.schedule.set(id, due);
        if let Some(durable) = &mut self.durable {
            durable.note_summary(id);
        }
    }

    /// Gives a resident chunk its halo, and wakes all its rows.
    #[inline(never)]
    pub(super) fn pull_halo(&mut self, id: PageId) -> Result<(), StoreError> {
        let (halo, across_seam) = self.surroundings(self.resident.owner(id))?;
        let frame = self.resident.frame_mut(id);
        frame.set_halo(halo);
        (frame.across_seam, frame.woken) = (across_seam, u32::MAX);
        self.ageing.with_halo.insert(id);
        Ok(())
    }

    /// Collects the filled cells around a chunk: from its neighbours' records, from scenery, and
    /// from across a seam.
    pub(super) fn surroundings(&mut self, id: ChunkId) -> Result<Surroundings, StoreError> {
        let key = self.directory.key(id);
        let (mut halo, mut within) = (Halo::default(), None::<Box<PaddedRows>>);
        for direction in Direction::ALL {
            let border = match (self.directory.neighbour(id, direction), key.neighbour(direction)) {
                (Some(other), _) => self.directory.record(other).border,
                (None, Some(other)) if self.generator().is_some() => self.scenery_border(other)?,
                (None, _) => continue,
            };
            halo = halo ^ Halo::of(border, direction.opposite());
        }
        for Crossing { beyond, across, .. } in self.shape().seam_crossings(key) {
            if self.is_filled_on_seam(across)? {
                // The row is counted from -1, as in `PaddedRows`.
                let row = (beyond.q - key.origin().q + 1) as usize;
                match beyond.r - key.origin().r {
                    -1 => halo.low |= 1 << (row - 1),
                    32 => halo.high |= 1 << row,
                    column => {
                        within.get_or_insert_with(|| Box::new([0; CHUNK_SIDE + 2]))[row] |=
                            1 << column
                    }
                }
            }
        }
        Ok((halo, within))
    }

    /// Whether a cell that lies on a seam is filled. Its chunk is read once, and then cached.
    fn is_filled_on_seam(&mut self, cell: hex_core::Axial) -> Result<bool, StoreError> {
        let key = cell.chunk_key();
        if let Some([_, filled]) = self.ageing.outlines.seams.get(&key) {
            return Ok(filled.get(cell.slot()));
        }
        let mut seam = Bitboard::EMPTY;
        self.shape().seam_crossings(key).for_each(|step| seam.set(step.from.slot(), true));
        let filled = self.filled_cells_of(key)? & seam;
        self.ageing.outlines.seams.insert(key, [seam, filled]);
        Ok(filled.get(cell.slot()))
    }

    /// The border of a chunk that does not exist.
    fn scenery_border(&mut self, key: ChunkKey) -> Result<Border, StoreError> {
        if let Some(&border) = self.ageing.outlines.scenery.as_mut().and_then(|kept| kept.get(&key))
        {
            return Ok(border);
        }
        let border = self.filled_cells_of(key)?.border();
        let new = || LruCache::with_hasher(SCENERY_BORDERS_KEPT, ahash::RandomState::new());
        self.ageing.outlines.scenery.get_or_insert_with(new).put(key, border);
        Ok(border)
    }

    fn filled_cells_of(&self, key: ChunkKey) -> Result<Bitboard, StoreError> {
        Ok(self.read_chunk(key).map_err(Into::into)?.map_or(Bitboard::EMPTY, |it| it.filled()))
    }
}
