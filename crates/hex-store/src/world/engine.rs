//! What steppers in other crates need of a world, beyond its public methods.

use std::any::Any;

use fearless_simd::Level;
use hex_core::{Bitboard, CHUNK_SIDE, ChunkKey, Page, Schema};

use super::Edited;
use crate::batch::{Batch, NextPage};
use crate::chunk_ref::PageRef;
use crate::page::SharedPage;
use crate::write_log::WriteLog;
use crate::{HexWorld, NotResident, Residency, StoreError};

/// The methods of [`HexWorld`] that are for the crates of `hex_world` and not for its users.
pub trait Engine<S: Schema> {
    /// The vector instructions to use.
    fn simd_level(&self) -> Level;

    /// The number of filled cells in a chunk, without I/O. It is 0 unless the chunk exists.
    fn chunk_cell_count(&self, key: ChunkKey) -> u32;

    /// The filled cells of a chunk by row, if it exists and is in memory.
    fn known_filled(&self, key: ChunkKey) -> Option<&[u32; CHUNK_SIDE]>;

    /// The chunks that exist and are not known to hold only empty cells, in order.
    fn occupied_chunk_keys(&self) -> Vec<ChunkKey>;

    /// A chunk's cells without I/O, or `None` if it has no page and is known to be empty.
    fn try_page(&self, key: ChunkKey) -> Result<Option<PageRef<'_, S>>, NotResident>;

    /// A page of empty cells.
    fn blank_page(&self) -> &SharedPage<S>;

    /// A chunk's cells with true ages, read or generated if need be. An absent chunk's are empty.
    fn read_page(&self, key: ChunkKey) -> Result<SharedPage<S>, StoreError>;

    /// Takes `steps` decay steps. A filled cell survives up to the age in `limits` for its count of
    /// filled neighbours, and for ever if that is 65535. The schema must mark an age.
    fn decay(&mut self, steps: u64, limits: [u16; 7]) -> Result<(), StoreError>;

    /// An empty batch. A sparse world first brings in those of `keys`, and the scenery beside
    /// them, that it has room for.
    fn batch(&mut self, keys: &[ChunkKey]) -> Result<Box<Batch<S>>, StoreError>;

    /// Puts a batch in, and sets the tick.
    fn apply(&mut self, batch: Box<Batch<S>>, tick: u64);

    /// Changes all of the chunks `keys`, each named once, and sets the tick; or fails and changes
    /// nothing. `edit` gets an index into `keys`, that chunk's page with true ages, and its filled
    /// cells. It must not panic, as pages are changed where they lie, nor write outside the shape.
    /// The world must have no generator.
    fn edit_chunks(
        &mut self,
        keys: &[ChunkKey],
        tick: u64,
        edit: impl FnMut(usize, &mut SharedPage<S>, &Bitboard) -> Edited,
    ) -> Result<(), StoreError>;

    /// What a stepper keeps from one step to the next, one value of each type. Forks do not have it.
    fn memo<T: Any + Default + Send + Sync>(&mut self) -> &mut T;

    /// The log of which cells were written.
    fn writes(&mut self) -> &mut WriteLog;
}

impl<R: Residency, S: Schema> Engine<S> for HexWorld<R, S> {
    #[inline]
    fn simd_level(&self) -> Level {
        self.vector_level.level
    }

    fn chunk_cell_count(&self, key: ChunkKey) -> u32 {
        self.find_existing(key).map_or(0, |id| self.filled_count(id))
    }

    #[inline]
    fn known_filled(&self, key: ChunkKey) -> Option<&[u32; CHUNK_SIDE]> {
        let frame = self.resident.frame(self.find(key)?.0);
        frame.exists().then(|| frame.filled_rows())
    }

    fn occupied_chunk_keys(&self) -> Vec<ChunkKey> {
        self.sorted_keys(self.occupied.iter())
    }

    #[inline(always)]
    fn try_page(&self, key: ChunkKey) -> Result<Option<PageRef<'_, S>>, NotResident> {
        Ok(self.resident_page(key)?.map(|(id, page)| PageRef { page, lag: self.lag_of(id) }))
    }

    #[inline]
    fn blank_page(&self) -> &SharedPage<S> {
        &self.resident.blank
    }

    fn read_page(&self, key: ChunkKey) -> Result<SharedPage<S>, StoreError> {
        let chunk = self.read_chunk(key).map_err(Into::into)?;
        Ok(chunk.map_or_else(|| self.resident.blank.clone(), |chunk| chunk.into_settled_page()))
    }

    #[inline]
    fn decay(&mut self, steps: u64, limits: [u16; 7]) -> Result<(), StoreError> {
        self.run_decay(steps, limits)
    }

    fn batch(&mut self, keys: &[ChunkKey]) -> Result<Box<Batch<S>>, StoreError> {
        if R::EVICTS {
            let ids: Vec<_> = keys.iter().filter_map(|&key| self.find_existing(key)).collect();
            self.page_in_for_step(ids.into_iter())?;
            self.page_in_scenery(keys)?;
        }
        Ok(self.new_batch())
    }

    fn apply(&mut self, mut batch: Box<Batch<S>>, tick: u64) {
        let tidying = self.put_in(&mut batch);
        self.set_tick(tick);
        self.finish_batch(batch, tidying);
    }

    #[inline]
    fn edit_chunks(
        &mut self,
        keys: &[ChunkKey],
        tick: u64,
        edit: impl FnMut(usize, &mut SharedPage<S>, &Bitboard) -> Edited,
    ) -> Result<(), StoreError> {
        self.run_edits(keys, tick, edit)
    }

    fn memo<T: Any + Default + Send + Sync>(&mut self) -> &mut T {
        if !self.memos.iter().any(|memo| memo.is::<T>()) {
            self.memos.push(Box::new(T::default()));
        }
        self.memos.iter_mut().find_map(|memo| memo.downcast_mut()).expect("it was just added")
    }

    fn writes(&mut self) -> &mut WriteLog {
        self.close_view();
        self.begin_epoch();
        self.feed.writes.catch_up(self.chunk_count(), self.now());
        &mut self.feed.writes
    }
}

impl<S: Schema> Batch<S> {
    /// The pages that each thread of a step may work out before they must be [added](Self::add).
    pub fn wave_len<R: Residency>() -> usize {
        if R::EVICTS { HexWorld::<R, S>::SCRATCH_PAGES } else { 2048 }
    }

    /// A page with no changes, to work on.
    #[inline]
    pub fn next_page<R: Residency>(&mut self, world: &HexWorld<R, S>) -> NextPage<S> {
        self.keeps_spares = true;
        world.spare_page(self)
    }

    /// Adds a sealed page with true ages. It must be complete, unless it was made against the page
    /// that [`Engine::try_page`] gave as settled.
    ///
    /// # Errors
    ///
    /// If it has to go to the spill file, and that fails.
    #[inline]
    pub fn add<R: Residency>(
        &mut self,
        world: &HexWorld<R, S>,
        key: ChunkKey,
        page: NextPage<S>,
    ) -> Result<(), StoreError> {
        world.stage_next(self, key, page)
    }

    /// As [`add`](Self::add), for a plain page. Its cells outside the shape are dropped.
    ///
    /// # Errors
    ///
    /// As [`add`](Self::add).
    pub fn add_page<R: Residency>(
        &mut self,
        world: &HexWorld<R, S>,
        key: ChunkKey,
        page: &Page<S>,
    ) -> Result<(), StoreError> {
        world.stage_page(self, key, page)
    }
}
