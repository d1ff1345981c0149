//! Asking for memory some chunks before a step needs it, in a world too large for the cache.

use std::hint::black_box;

use hex_core::{CHUNK_SIDE, ChunkKey, Direction, Field, FieldSet, Schema};
use hex_store::engine::{Engine, SharedPage};
use hex_store::{HexWorld, Residency};

use super::rows::spanning;
use super::staging::Work;

/// How many chunks are looked up together, so that their cache misses overlap.
const GROUP: usize = 32;

/// The pages that a later chunk reads and writes.
///
/// A processor can wait for only so many cache lines at once. So they are asked for a row at a
/// time, between the rows of the chunk that is being stepped, and arrive while the rule runs.
#[derive(Clone, Copy)]
pub(super) struct Ahead<'a, S: Schema>([&'a SharedPage<S>; 2]);

impl<'a, S: Schema> Ahead<'a, S> {
    /// Prefetches for the second of the `later` chunks of a run.
    ///
    /// If only some of its rows are awake, it asks for `fields` in those at once, and gives `None`.
    /// If all are, it gives that chunk's pages, for the kernel to [`fetch`](Self::fetch) row by
    /// row.
    #[inline]
    pub(super) fn of<R: Residency>(
        world: &'a HexWorld<R, S>,
        later: &'a [Work<S>],
        fields: FieldSet,
    ) -> Option<Self> {
        let page = |key| world.try_page(key).ok()??.settled();
        let beside = |key: ChunkKey, direction| page(key.neighbour(direction)?);
        // Chunks are stepped in key order, so the one to the east is the only neighbour that no
        // earlier chunk has read.
        let east = |key| beside(key, Direction::East);
        if later.len().is_multiple_of(GROUP) {
            for Work { key, next, .. } in later.iter().skip(2).take(GROUP) {
                black_box((world.chunk_cell_count(*key), east(*key).is_some()));
                next.prefetch_handle();
            }
        }
        let Work { key, next, rows, .. } = later.get(1)?;
        let own = page(*key)?;
        if *rows != u32::MAX {
            let sides = [Direction::NorthWest, Direction::SouthEast].map(|way| beside(*key, way));
            for row in spanning(rows | rows << 1 | rows >> 1) {
                for page in sides.into_iter().flatten().chain([own]) {
                    page.prefetch_slots::<CHUNK_SIDE>(fields, row * CHUNK_SIDE);
                }
            }
            return None;
        }
        if let Some(page) = east(*key) {
            page.prefetch_slots::<CHUNK_SIDE>(fields, 0);
        }
        Some(Self([own, next.planes()]))
    }

    /// Asks for one row of one field.
    #[inline(always)]
    pub(super) fn fetch<F: Field<Schema = S>>(self, row: usize) {
        let Self([own, next]) = self;
        own.prefetch_field::<F, CHUNK_SIDE>(row * CHUNK_SIDE);
        next.prefetch_field::<F, CHUNK_SIDE>(row * CHUNK_SIDE);
    }
}
