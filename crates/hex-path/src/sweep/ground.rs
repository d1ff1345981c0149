//! What a sweep is told of the world and of its goals. Both are trait objects, so that the sweep
//! itself is compiled once, and not for each rule and world.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u16x32};
use hex_core::{
    Axial, Bitboard, CHUNK_SIDE, ChunkKey, Crossing, Direction, Region, Schema, Shape, set_bits,
};
use hex_store::engine::PageRef;

use super::plane::{MAX_COST, NONE, Plane, Row};
use crate::search::{Source, usable_cells};
use crate::{Movement, PathError, Step};

/// The chunks that a sweep runs over.
pub(crate) trait Ground {
    /// The cells of a chunk that may be used.
    fn usable(&self, key: ChunkKey) -> Bitboard;

    /// The steps out of a chunk that cross a seam.
    fn crossings(&self, key: ChunkKey) -> Vec<Crossing>;

    /// Writes what it costs to enter each of the `usable` cells into a plane of walls.
    fn price(
        &mut self,
        key: ChunkKey,
        usable: &Bitboard,
        costs: &mut Plane,
    ) -> Result<Priced, PathError>;

    /// The least labels beside the cells of a gate, if an earlier sweep left any.
    fn known(&self, _key: ChunkKey, _gate: usize) -> Option<Row> {
        None
    }
}

/// What came of pricing a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Priced {
    Exactly,
    /// A cost is below the rule's minimum, or was cut down to just above [`MAX_COST`].
    Unfit,
    /// The chunk is not in memory.
    Missing,
}

/// What steers a sweep towards its goals.
pub(crate) trait Estimate {
    /// For the cell in each of a gate's `slots`: a cost that entering it and going on to a goal
    /// cannot be below.
    fn bounds(&self, key: ChunkKey, gate: usize, slots: &Row) -> [u32; CHUNK_SIDE];
}

/// A world under a movement rule.
pub(crate) struct WorldGround<'a, W, M: ?Sized> {
    pub(crate) source: &'a mut W,
    pub(crate) movement: &'a M,
    pub(crate) region: Option<Region>,
}

impl<W: Source, M: Movement<W::Cell> + ?Sized> Ground for WorldGround<'_, W, M> {
    fn usable(&self, key: ChunkKey) -> Bitboard {
        usable_cells(self.source.shape(), self.region, key)
    }

    fn crossings(&self, key: ChunkKey) -> Vec<Crossing> {
        self.source.shape().seam_crossings(key).collect()
    }

    fn price(
        &mut self,
        key: ChunkKey,
        usable: &Bitboard,
        costs: &mut Plane,
    ) -> Result<Priced, PathError> {
        let (level, movement) = (self.source.simd_level(), self.movement);
        let Ok(page) = self.source.page(key)? else { return Ok(Priced::Missing) };
        Ok(price_page(level, movement, (key, page), usable, costs))
    }
}

/// Writes what it costs to enter each of the `usable` cells of a chunk, which is empty if it has
/// no page.
pub(crate) fn price_page<S: Schema>(
    level: Level,
    movement: &(impl Movement<S> + ?Sized),
    (key, page): (ChunkKey, Option<PageRef<'_, S>>),
    usable: &Bitboard,
    costs: &mut Plane,
) -> Priced {
    dispatch!(level, simd => {
        match page {
            Some(page) => price(movement, key, usable, costs, |slot| page.get(slot)),
            None => price(movement, key, usable, costs, |_| S::EMPTY),
        }
        if fits(simd, costs, movement.min_cost()) { Priced::Exactly } else { Priced::Unfit }
    })
}

/// Asks the rule about each usable cell. A simple rule runs in vector lanes.
#[inline(always)]
fn price<S: Copy>(
    movement: &(impl Movement<S> + ?Sized),
    key: ChunkKey,
    usable: &Bitboard,
    costs: &mut Plane,
    cell: impl Fn(usize) -> S,
) {
    if (!*usable).is_empty() {
        // Writing to a local plane shows the compiler that the page stays as it is.
        let mut lanes = Plane::BLANK;
        for (slot, lane) in lanes.cells_mut().iter_mut().enumerate() {
            *lane = lane_for(movement, (key.position(slot), cell(slot)));
        }
        *costs = lanes;
    } else {
        for (row, &usable) in usable.rows.iter().enumerate() {
            let (first, mut lanes) = (row * CHUNK_SIDE, [NONE; CHUNK_SIDE]);
            if usable == u32::MAX {
                for (lane, slot) in lanes.iter_mut().zip(first..) {
                    *lane = lane_for(movement, (key.position(slot), cell(slot)));
                }
            } else {
                for slot in set_bits(usable).map(|column| first + column) {
                    lanes[slot % CHUNK_SIDE] = lane_for(movement, (key.position(slot), cell(slot)));
                }
            }
            costs.rows[row] = lanes;
        }
    }
}

#[inline(always)]
fn lane_for<S: Copy>(movement: &(impl Movement<S> + ?Sized), to: (Axial, S)) -> u16 {
    let cost = movement.cost(Step::new(to, Direction::East, to));
    cost.map_or(NONE, |cost| cost.min(u32::from(MAX_COST) + 1) as u16)
}

/// Whether every cell is a wall, or costs from `min_cost` to [`MAX_COST`].
#[inline(always)]
fn fits<V: Simd>(simd: V, costs: &Plane, min_cost: u32) -> bool {
    let (mut least, mut past_highest) = (u16x32::splat(simd, NONE), u16x32::splat(simd, 0));
    for row in 0..CHUNK_SIDE {
        // Adding 1 wraps a wall round to 0.
        let costs = costs.row(simd, row);
        (least, past_highest) = (least.min(costs), past_highest.max(costs + 1));
    }
    u32::from(least.reduce_min()) >= min_cost && past_highest.reduce_max() <= MAX_COST + 1
}
