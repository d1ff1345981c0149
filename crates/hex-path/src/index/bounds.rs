//! An index at work in one search.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u16x32};
use hex_core::{Axial, Bitboard, CHUNK_SIDE, ChunkKey, Crossing, InChunk, set_bits};

use super::RouteIndex;
use super::atlas::{Atlas, EXITS, Entries, TABLES};
use crate::PathError;
use crate::sweep::{Estimate, FAR, Ground, NONE, Plane, Priced, Row, costs_from, load};

/// With more goals than this, working out bounds for each takes longer than it saves.
const MAX_GOALS: usize = 32;

/// Each table's entry for a goal.
pub(crate) type GoalCosts = [u16; TABLES];

/// Bounds what is left of a route by landmarks, or by another estimate where that is higher.
pub(crate) struct Bounds<'a> {
    atlas: &'a Atlas,
    /// A bit for each landmark's table that can be used.
    landmarks: u32,
    goals: &'a [GoalCosts],
    other: &'a dyn Estimate,
    min_cost: u32,
    level: Level,
}

impl<'a> Bounds<'a> {
    /// `None` if the index can say nothing of these goals. It must not be stale.
    pub(crate) fn new(
        index: &'a RouteIndex,
        goals: &[Axial],
        (other, min_cost, level): (&'a dyn Estimate, u32, Level),
        goal_costs: &'a mut Vec<GoalCosts>,
    ) -> Option<Self> {
        let (atlas, usable) = (&index.atlas, index.landmarks.usable());
        let landmarks = usable & !(1 << EXITS);
        if landmarks == usable || landmarks == 0 || goals.len() > MAX_GOALS {
            return None;
        }
        goal_costs.clear();
        for goal in goals {
            goal_costs.push(entries_of(
                atlas,
                atlas.chunks.get(goal.chunk_key())?,
                goal.slot(),
                level,
            ));
        }
        Some(Self { atlas, landmarks, goals: goal_costs, other, min_cost, level })
    }

    /// Bounds on the way from a gate's cells to one goal, in the atlas's units.
    #[inline(always)]
    fn to_goal<S: Simd>(&self, simd: S, Entries(entries): &Entries, goal: &GoalCosts) -> u16x32<S> {
        let mut bounds = u16x32::splat(simd, 0);
        for table in set_bits(self.landmarks) {
            let (here, there) = (load(simd, &entries[table]), u16x32::splat(simd, goal[table]));
            bounds = bounds.max(here.max(there) - here.min(there));
        }
        // The landmarks know nothing of a route that leaves the index's chunks and comes back. Such
        // a route costs at least the way to an exit plus the way from one to the goal, so the bound
        // can be no higher than that.
        if goal[EXITS] < FAR {
            bounds = bounds.min(load(simd, &entries[EXITS]).saturating_add(goal[EXITS]));
        }
        bounds
    }
}

impl Estimate for Bounds<'_> {
    fn bounds(&self, key: ChunkKey, gate: usize, slots: &Row) -> [u32; CHUNK_SIDE] {
        let mut bounds = self.other.bounds(key, gate, slots);
        let Some(chunk) = self.atlas.chunks.get(key) else { return bounds };
        let entries = &self.atlas.gates[self.atlas.gates_of(chunk).start + gate];
        dispatch!(self.level, simd => {
            let mut least = u16x32::splat(simd, NONE);
            for goal in self.goals {
                least = least.min(self.to_goal(simd, entries, goal));
            }
            for (bound, units) in bounds.iter_mut().zip(least.to_array()) {
                *bound = (u32::from(units) * u32::from(self.atlas.unit) + self.min_cost).max(*bound);
            }
        });
        bounds
    }
}

/// Each table's entry for a goal, which can be anywhere in its chunk. Tables cover only gates, so
/// it is the least, over the chunk's gate cells, of the entry there plus the way on to the goal.
fn entries_of(atlas: &Atlas, chunk: usize, slot: usize, level: Level) -> GoalCosts {
    // One relaxation outwards from the goal serves every gate cell. Walking a route backwards
    // enters the same cells but for its ends, and an entry leaves out its own cell, which makes up
    // for that.
    let (labels, mut costs) = (costs_from(level, slot, &atlas.costs[chunk]), [FAR; TABLES]);
    dispatch!(level, simd => {
        for (gate, slots) in atlas.gate_slots(chunk) {
            let onward = load(simd, &labels.gather(slots));
            for (cost, entries) in costs.iter_mut().zip(&atlas.gates[gate].0) {
                *cost = load(simd, entries).saturating_add(onward).reduce_min().min(*cost);
            }
        }
    });
    costs
}

/// Wraps a search's ground, and fails if its rule finds a cell cheaper than the index does. The
/// index's bounds would then be too high, and could hide the cheapest route.
pub(crate) struct Checked<'a> {
    pub(crate) ground: &'a mut dyn Ground,
    pub(crate) bounds: &'a Bounds<'a>,
}

impl Ground for Checked<'_> {
    fn usable(&self, key: ChunkKey) -> Bitboard {
        self.ground.usable(key)
    }

    fn crossings(&self, key: ChunkKey) -> Vec<Crossing> {
        self.ground.crossings(key)
    }

    fn price(
        &mut self,
        key: ChunkKey,
        usable: &Bitboard,
        costs: &mut Plane,
    ) -> Result<Priced, PathError> {
        let (priced, Bounds { atlas, level, .. }) =
            (self.ground.price(key, usable, costs)?, self.bounds);
        let chunk = atlas.chunks.get(key).filter(|_| priced == Priced::Exactly);
        let Some(indexed) = chunk.map(|chunk| &atlas.costs[chunk]) else { return Ok(priced) };
        match dispatch!(*level, simd => find_cheaper(simd, costs, indexed, atlas.unit)) {
            Some(slot) => Err(PathError::CheaperThanIndex { position: key.position(slot) }),
            None => Ok(priced),
        }
    }
}

/// A slot in which `costs` is below what `indexed` has in units. It tries every fourth row, which
/// finds out a wrong rule for a quarter of the memory traffic.
#[inline(always)]
fn find_cheaper<S: Simd>(simd: S, costs: &Plane, indexed: &Plane, unit: u16) -> Option<usize> {
    for row in (0..CHUNK_SIDE).step_by(4) {
        let units = indexed.row(simd, row);
        let is_cheaper =
            costs.row(simd, row).simd_lt(units.simd_eq(NONE).select(units, units * unit));
        if is_cheaper.any_true() {
            return Some(row * CHUNK_SIDE + is_cheaper.to_bitmask().trailing_zeros() as usize);
        }
    }
    None
}
