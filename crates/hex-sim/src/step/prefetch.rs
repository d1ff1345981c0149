//! Asking for memory some chunks before a step needs it, in a world too large for the cache.

use std::hint::black_box;

use hex_core::{CHUNK_SIDE, ChunkKey, Direction, FieldSet, Schema};
use hex_store::engine::{Engine, SharedPage};
use hex_store::{HexWorld, Residency};

use super::staging::Work;

/// How many chunks are looked up together, so that their cache misses overlap.
const GROUP: usize = 32;

/// The planes that a later chunk reads and writes.
///
/// A processor can wait for only so many cache lines at once. So they are asked for a row at a
/// time, between the rows of the chunk that is being stepped, and arrive while the rule runs.
#[derive(Clone, Copy)]
pub(super) struct Ahead<'a, S: Schema> {
    pages: [&'a SharedPage<S>; 2],
    fields: FieldSet,
}

impl<'a, S: Schema> Ahead<'a, S> {
    /// Picks one of the `later` chunks of a run, and asks for the row that borders on it.
    #[inline]
    pub(super) fn of<R: Residency>(
        world: &'a HexWorld<R, S>,
        later: &'a [Work<S>],
        fields: FieldSet,
    ) -> Option<Self> {
        let page = |key| world.try_page(key).ok()??.settled();
        // Of a chunk's neighbours, only this one is not among those just stepped or about to be.
        let east = |key: ChunkKey| page(key.neighbour(Direction::East)?);
        if later.len().is_multiple_of(GROUP) {
            for Work { key, next, .. } in later.iter().skip(2).take(GROUP) {
                black_box((world.chunk_cell_count(*key), east(*key).is_some()));
                next.prefetch_handle();
            }
        }
        let Work { key, next, .. } = later.get(1).filter(|work| work.rows == u32::MAX)?;
        if let Some(page) = east(*key) {
            page.prefetch_slots::<CHUNK_SIDE>(fields, 0);
        }
        let own = page(*key)?;
        Some(Self { pages: [own, next.planes()], fields })
    }

    /// Asks for eight rows, if `row` is the first of them.
    #[inline(always)]
    pub(super) fn fetch(&self, row: usize) {
        if row.is_multiple_of(8) {
            self.fetch_from(row * CHUNK_SIDE);
        }
    }

    #[inline(never)]
    fn fetch_from(&self, first: usize) {
        for page in self.pages {
            page.prefetch_slots::<{ 8 * CHUNK_SIDE }>(self.fields, first);
        }
    }
}
