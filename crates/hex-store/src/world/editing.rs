//! Changing many chunks where they lie, for a stepper that already knows its outcome.

use hex_core::{Bitboard, ChunkKey, FieldSet, Schema};

use crate::feed::Event;
use crate::page::SharedPage;
use crate::parallel::unlocked;
use crate::write_log::Footprint;
use crate::{ChunkRef, HexWorld, Residency, StoreError};

use super::Engine;

/// What an edit made of a page.
#[derive(Clone, Copy, Debug)]
pub struct Edited {
    /// The fields that it changed.
    pub changed: FieldSet,
    /// The cells that it may have changed.
    pub cells: Footprint,
    /// The cells that are now filled.
    pub filled: Bitboard,
    /// How many those are.
    pub count: u32,
}

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// Does [`Engine::edit_chunks`]. The chunks that could need I/O or more memory are staged in a
    /// batch first. The rest are edited in place only after that, so a failure changes nothing.
    #[inline]
    pub(super) fn run_edits(
        &mut self,
        keys: &[ChunkKey],
        tick: u64,
        mut edit: impl FnMut(usize, &mut SharedPage<S>, &Bitboard) -> Edited,
    ) -> Result<(), StoreError> {
        let mut batch = self.batch(keys)?;
        // A page that a checkpoint may share would be copied, and a budget has to count the copy.
        let is_staged = |world: &mut Self, key| {
            R::EVICTS
                && (world.find(key).is_none()
                    || unlocked(&mut world.history).current(key).is_some())
        };
        for (index, &key) in keys.iter().enumerate() {
            if !is_staged(self, key) {
                continue;
            }
            let mut next = self.spare_page(&mut batch);
            let chunk = self.read_chunk(key).map_err(Into::into)?;
            let before = chunk.as_ref().map_or(Bitboard::EMPTY, ChunkRef::filled);
            next.content.page =
                chunk.map_or_else(|| self.resident.blank.clone(), ChunkRef::into_settled_page);
            let Edited { changed, cells, filled, count } =
                edit(index, &mut next.content.page, &before);
            (next.own, next.changed, next.cells) = (FieldSet::ALL, changed, cells);
            (next.content.filled, next.content.count) = (filled, count);
            self.stage_next(&mut batch, key, next)?;
        }
        for (index, &key) in keys.iter().enumerate() {
            if !is_staged(self, key) {
                self.edit_in_place(key, |page, filled| edit(index, page, filled));
            }
        }
        self.apply(batch, tick);
        Ok(())
    }

    #[inline(always)]
    fn edit_in_place(
        &mut self,
        key: ChunkKey,
        edit: impl FnOnce(&mut SharedPage<S>, &Bitboard) -> Edited,
    ) {
        let (id, now) = (self.page_to_replace(key), self.now());
        let (page, frame) = self.resident.get_mut(id);
        if frame.exists() && frame.lag::<S>(now).is_some() {
            frame.settle(page, now);
        }
        let Edited { changed, cells, filled, count } = edit(page, &frame.filled());
        self.describe(id, &filled, count, now);
        self.feed.record_within(key, Event::Changed(changed), cells);
    }
}
