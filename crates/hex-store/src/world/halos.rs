//! Keeping each chunk's view of its neighbours true, and waking it when that view changes.
//!
//! A chunk's record holds its edges as last *published*. A resident chunk's halo is pulled from
//! those records once, and from then on each publication pushes its difference.

use std::num::NonZeroUsize;

use hex_core::{Bitboard, Border, CHUNK_SIDE, ChunkKey, Direction, InChunk, Schema, Shape};
use lru::LruCache;

use crate::edges::Halo;
use crate::frame::{PaddedRows, find_filled};
use crate::{HexWorld, PageId, Residency, StoreError};

/// The edges of recently needed scenery, which spares generating it again. It is made on first use.
#[derive(Default)]
pub(super) struct SceneryEdges(
    Option<LruCache<ChunkKey, Border, ahash::RandomState>>,
    ahash::AHashMap<ChunkKey, Bitboard>,
);

const SCENERY_EDGES_KEPT: NonZeroUsize = NonZeroUsize::new(1 << 14).unwrap();

impl<R: Residency, S: Schema> HexWorld<R, S> {
    #[inline]
    pub(super) fn publish_all(&mut self) {
        self.close_view();
        if self.ageing.unpublished.len() > 0 {
            for id in self.ageing.unpublished.iter().collect::<Vec<_>>() {
                self.publish(id);
            }
        }
    }

    /// If a resident chunk was written, wakes the rows beside the writes, in it and around it.
    pub(super) fn publish(&mut self, id: PageId) {
        if !self.ageing.unpublished.remove(id) {
            return;
        }
        let frame = self.directory.frame_mut(id);
        let edited = std::mem::take(&mut frame.edited);
        frame.woken |= edited | edited << 1 | edited >> 1;
        frame.epoch = 0;
        let edges = frame.filled().border();
        self.wake_across_seam(self.directory.slot(id).key);
        self.wake(id);
        self.toggle_edges(id, edges ^ self.directory.record(id).edges);
    }

    /// Publishes that the `changed` edge cells of a chunk were filled or emptied.
    pub(super) fn toggle_edges(&mut self, id: PageId, changed: Border) {
        let key = self.directory.slot(id).key;
        let record = self.directory.record_mut(id);
        record.edges = record.edges ^ changed;
        if self.ageing.rule.is_none() {
            return;
        }
        for direction in changed.facing() {
            let Some(other) = key.neighbour(direction).and_then(|key| self.find_existing(key))
            else {
                continue;
            };
            let seen = Halo::of(changed, direction);
            let rows = (seen.touches() & self.directory.record(other).edges).rows();
            if let Some(frame) = &mut self.directory.slot_mut(other).frame {
                frame.set_halo(frame.halo() ^ seen);
                frame.woken |= rows;
            }
            if rows != 0 {
                self.wake(other);
            }
        }
    }

    /// Wakes every chunk that touches `key`, and has it pull its halo afresh.
    pub(super) fn wake_around(&mut self, key: ChunkKey) {
        if self.ageing.rule.is_some() {
            key.neighbours().for_each(|other| self.wake_afresh(other));
        }
        self.wake_across_seam(key);
    }

    pub(super) fn wake_across_seam(&mut self, key: ChunkKey) {
        for across in self.shape().chunks_across_seam(key) {
            self.ageing.scenery.1.remove(&key);
            self.wake_afresh(across);
        }
    }

    pub(super) fn read_across_seam(&mut self, key: ChunkKey) -> Result<(), StoreError> {
        for across in self.shape().chunks_across_seam(key) {
            if !self.ageing.scenery.1.contains_key(&across) {
                let chunk = self.read_chunk(across).map_err(Into::into)?;
                let filled = chunk.map_or(Bitboard::EMPTY, |chunk| chunk.filled());
                self.ageing.scenery.1.insert(across, filled);
            }
        }
        Ok(())
    }

    fn wake_afresh(&mut self, key: ChunkKey) {
        if let Some(id) = self.find_existing(key) {
            self.ageing.forget_halo(id);
            self.wake(id);
        }
    }

    #[inline]
    fn wake(&mut self, id: PageId) {
        self.ageing.schedule.set(id, 0);
        if R::EVICTS {
            self.uncommitted.insert(id);
        }
    }

    /// Gives a resident chunk its halo, and wakes all its rows.
    #[inline(never)]
    pub(super) fn pull_halo(&mut self, id: PageId) -> Result<(), StoreError> {
        let (key, shape) = (self.directory.slot(id).key, *self.shape());
        let mut halo = Halo::default();
        for direction in Direction::ALL {
            if let Some(other) = key.neighbour(direction) {
                halo = halo ^ Halo::of(self.edges_of(other)?, direction.opposite());
            }
        }
        let mut ghosts: Option<Box<PaddedRows>> = None;
        for hex_core::Crossing { beyond, across, .. } in shape.seam_crossings(key) {
            if self.ageing.scenery.1[&across.chunk_key()].get(across.slot()) {
                // The row is counted from -1, as in `PaddedRows`.
                let row = (beyond.q - key.origin().q + 1) as usize;
                match beyond.r - key.origin().r {
                    -1 => halo.low |= 1 << (row - 1),
                    32 => halo.high |= 1 << row,
                    column => {
                        ghosts.get_or_insert_with(|| Box::new([0; CHUNK_SIDE + 2]))[row] |=
                            1 << column
                    }
                }
            }
        }
        let frame = self.directory.frame_mut(id);
        frame.set_halo(halo);
        (frame.ghosts, frame.woken) = (ghosts, u32::MAX);
        self.ageing.with_halo.insert(id);
        Ok(())
    }

    /// The published edges of a chunk, or those of its scenery.
    fn edges_of(&mut self, key: ChunkKey) -> Result<Border, StoreError> {
        if let Some(id) = self.find_existing(key) {
            return Ok(self.directory.record(id).edges);
        }
        if self.generator().is_none() {
            return Ok(Border::default());
        }
        if let Some(&edges) = self.ageing.scenery.0.as_mut().and_then(|kept| kept.get(&key)) {
            return Ok(edges);
        }
        let level = self.vector_level.level;
        let (filled, _) = match self.find(key) {
            Some((id, _)) => find_filled::<S>(&self.directory.frame(id).page, level),
            None => find_filled::<S>(&self.read_copy(key)?.page, level),
        };
        let edges = filled.border();
        let new = || LruCache::with_hasher(SCENERY_EDGES_KEPT, ahash::RandomState::new());
        self.ageing.scenery.0.get_or_insert_with(new).put(key, edges);
        Ok(edges)
    }
}
