//! Keeping each chunk's view of its neighbours true, and waking it when that view changes.
//!
//! A chunk's record holds its edges as last *published*. A resident chunk's halo is pulled from
//! those records once, and from then on each publication pushes its difference.

use std::num::NonZeroUsize;

use hex_core::{Axial, CHUNK_SIDE, ChunkKey, Direction, InChunk, Schema, Shape};
use lru::LruCache;

use crate::edges::{Edges, Halo};
use crate::frame::{PaddedRows, find_filled};
use crate::{HexWorld, PageId, Residency, StoreError};

/// The edges of recently needed scenery, which spares generating it again. It is made on first use.
#[derive(Default)]
pub(super) struct SceneryEdges(Option<LruCache<ChunkKey, Edges, ahash::RandomState>>);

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
        let edges = Edges::of(&frame.filled(), self.directory.slot(id).key, self.residency.shape());
        self.wake(id);
        self.toggle_edges(id, edges ^ self.directory.record(id).edges);
    }

    /// Publishes that the `changed` edge cells of a chunk were filled or emptied.
    pub(super) fn toggle_edges(&mut self, id: PageId, changed: Edges) {
        let key = self.directory.slot(id).key;
        let record = self.directory.record_mut(id);
        record.edges = record.edges ^ changed;
        if self.ageing.rule.is_none() {
            return;
        }
        for direction in changed.border.facing() {
            let Some(other) = key.neighbour(direction).and_then(|key| self.find_existing(key))
            else {
                continue;
            };
            let seen = changed.border.seen_from(direction);
            let rows = (seen.touches() & self.directory.record(other).edges.border).rows();
            if let Some(frame) = &mut self.directory.slot_mut(other).frame {
                frame.set_halo(frame.halo() ^ seen);
                frame.woken |= rows;
            }
            if rows != 0 {
                self.wake(other);
            }
        }
        if changed.seam != 0 {
            self.wake_across_seam(key, changed.seam);
        }
    }

    /// Wakes every chunk that touches `key`, and has it pull its halo afresh.
    pub(super) fn wake_around(&mut self, key: ChunkKey) {
        if self.ageing.rule.is_some() {
            key.neighbours().for_each(|other| self.wake_afresh(other));
            self.wake_across_seam(key, u64::MAX);
        }
    }

    fn wake_across_seam(&mut self, key: ChunkKey, seam: u64) {
        let shape = *self.shape();
        let chosen = |&cell: &Axial| shape.seam_index(cell).is_some_and(|i| seam >> i & 1 != 0);
        for (_, across) in
            shape.seam_cells(key).filter(chosen).flat_map(|cell| shape.crossings(cell))
        {
            self.wake_afresh(across.chunk_key());
        }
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
                halo = halo ^ self.edges_of(other)?.border.seen_from(direction.opposite());
            }
        }
        let mut ghosts: Option<Box<PaddedRows>> = None;
        for (beyond, across) in shape.seam_cells(key).flat_map(|cell| shape.crossings(cell)) {
            let seam = self.edges_of(across.chunk_key())?.seam;
            if shape.seam_index(across).is_some_and(|i| seam >> i & 1 != 0) {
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
    fn edges_of(&mut self, key: ChunkKey) -> Result<Edges, StoreError> {
        if let Some(id) = self.find_existing(key) {
            return Ok(self.directory.record(id).edges);
        }
        if self.generator().is_none() {
            return Ok(Edges::default());
        }
        if let Some(&edges) = self.ageing.scenery.0.as_mut().and_then(|kept| kept.get(&key)) {
            return Ok(edges);
        }
        let level = self.vector_level.level;
        let (filled, _) = match self.find(key) {
            Some((id, _)) => find_filled::<S>(&self.directory.frame(id).page, level),
            None => find_filled::<S>(&self.read_copy(key)?.page, level),
        };
        let edges = Edges::of(&filled, key, self.shape());
        let new = || LruCache::with_hasher(SCENERY_EDGES_KEPT, ahash::RandomState::new());
        self.ageing.scenery.0.get_or_insert_with(new).put(key, edges);
        Ok(edges)
    }
}
