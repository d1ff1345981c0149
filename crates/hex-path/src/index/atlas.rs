//! What an index keeps for each chunk: its cells' costs, and a table of costs for each landmark.
//!
//! Tables have entries only for the cells of *gates*: the four sides of each chunk, and its cells
//! on a seam. An entry is the cost from the landmark to the cell's cheapest neighbour, capped at
//! [`FAR`].
//!
//! Entries need not be exact. A bound is valid as long as no cell's entry exceeds another's plus
//! the cost of the way between them. Raising a cell's cost keeps that true, so it needs no work.
//! Lowering one can break it, until a sweep from that chunk has lowered the entries to match.

use std::ops::Range;

use hex_core::{Bitboard, CHUNK_SIDE, ChunkKey, Crossing, Shape};

use crate::PathError;
use crate::search::ChunkNumbers;
use crate::sweep::{FAR, Ground, MAX_COST, NONE, Plane, Priced, Row, SIDES, gate_cells};

/// The number of the one table that is not a landmark's. It has the costs from the *exits*: the
/// cells through which a route can leave the chunks that the index covers.
pub(super) const EXITS: usize = 0;

/// The number of tables: that of the exits, and one for each landmark.
pub(super) const TABLES: usize = 17;

/// The costs and tables of the chunks that an index covers.
#[derive(Clone)]
pub(super) struct Atlas {
    pub(super) chunks: ChunkNumbers,
    /// What entering each cell costs, in whole units, rounded down.
    pub(super) costs: Vec<Plane>,
    /// The cost that counts as 1, so that the longest routes fit 16 bits.
    pub(super) unit: u16,
    pub(super) gates: Vec<Entries>,
    /// Where each chunk's gates start, and where the last chunk's end.
    first_gates: Vec<usize>,
    /// The slots of the cells of every gate that is on a seam.
    seam_gates: Vec<Row>,
}

/// Each table's entries for the cells of one gate.
#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct Entries(pub(super) [Row; TABLES]);

/// How the costs of a chunk have changed.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub(super) cells: usize,
    pub(super) has_lowered: bool,
}

impl Atlas {
    /// An atlas of these chunks, given their costs before scaling to units. Every entry of every
    /// table starts as [`FAR`].
    pub(super) fn new(
        shape: impl Shape,
        keys: &[ChunkKey],
        costs: Vec<Plane>,
        min_cost: u32,
    ) -> Self {
        let (mut chunks, mut first_gates, mut seam_gates) =
            (ChunkNumbers::default(), vec![0], Vec::new());
        for &key in keys {
            seam_gates.extend(gate_cells(&shape.seam_crossings(key).collect::<Vec<_>>()));
            first_gates.push((chunks.add(key) + 1) * SIDES.len() + seam_gates.len());
        }
        let gates = vec![Entries([[FAR; CHUNK_SIDE]; TABLES]); first_gates[keys.len()]];
        let unit = unit_for(keys, &costs, min_cost);
        let mut atlas = Self { chunks, costs, unit, gates, first_gates, seam_gates };
        atlas.costs.iter_mut().for_each(|plane| to_units(plane, unit));
        atlas
    }

    /// The places of a chunk's gates in `gates`.
    #[inline]
    pub(super) fn gates_of(&self, chunk: usize) -> Range<usize> {
        self.first_gates[chunk]..self.first_gates[chunk + 1]
    }

    /// The place of each gate of a chunk, with the slots of its cells.
    #[inline]
    pub(super) fn gate_slots(&self, chunk: usize) -> impl Iterator<Item = (usize, &Row)> {
        let on_seam = &self.seam_gates[self.first_gates[chunk] - chunk * SIDES.len()..];
        self.gates_of(chunk).zip(SIDES.iter().chain(on_seam))
    }

    /// The least entry that a table has for a chunk.
    pub(super) fn least_entry(&self, chunk: usize, table: usize) -> u16 {
        let least = |gate: &Entries| gate.0[table].into_iter().fold(FAR, u16::min);
        self.gates[self.gates_of(chunk)].iter().map(least).fold(FAR, u16::min)
    }

    /// Replaces a chunk's costs by these true ones.
    pub(super) fn set_costs(&mut self, chunk: usize, mut costs: Plane) -> Change {
        to_units(&mut costs, self.unit);
        let (mut cells, mut has_lowered) = (0u16, false);
        for (new, old) in costs.cells().iter().zip(self.costs[chunk].cells()) {
            cells += u16::from(new != old);
            has_lowered |= new < old;
        }
        self.costs[chunk] = costs;
        Change { cells: cells.into(), has_lowered }
    }

    pub(super) fn byte_size(&self) -> usize {
        const BYTES_PER_KEY: usize = 48;
        let lists =
            [size_of_val(&*self.costs), size_of_val(&*self.gates), size_of_val(&*self.seam_gates)];
        lists.into_iter().sum::<usize>() + self.costs.len() * BYTES_PER_KEY
    }
}

/// Chooses the unit of an atlas: the least divisor of `min_cost` that keeps a long route below
/// [`FAR`]. A long route here runs along two sides of the covered chunks, over cells of the mean
/// cost. A divisor is chosen because a game's other costs are often multiples of it too, so little
/// is lost to rounding.
fn unit_for(keys: &[ChunkKey], planes: &[Plane], min_cost: u32) -> u16 {
    let bounds = keys.iter().map(|key| key.region()).reduce(hex_core::Region::union);
    let (along_q, along_r) = bounds.map_or((0, 0), hex_core::Region::size);
    let costs = planes.iter().flat_map(|plane| plane.cells().iter().step_by(7));
    let add = |(sum, count), &cost| (sum + u64::from(cost), count + 1);
    let (sum, count) = costs.filter(|&&cost| cost <= MAX_COST).fold((0, 0u64), add);
    let needed = (along_q + along_r) * sum.div_ceil(count.max(1)) / u64::from(FAR);
    let most = min_cost.clamp(1, MAX_COST.into()) as u16;
    (1..most).find(|&unit| u64::from(unit) > needed && most.is_multiple_of(unit)).unwrap_or(most)
}

fn to_units(costs: &mut Plane, unit: u16) {
    for cost in costs.cells_mut() {
        *cost = if *cost == NONE { NONE } else { MAX_COST.min(*cost) };
    }
    if unit > 1 {
        costs.cells_mut().iter_mut().filter(|cost| **cost != NONE).for_each(|cost| *cost /= unit);
    }
}

/// An atlas as the sweep of one table sees it.
pub(super) struct TableGround<'a, H> {
    pub(super) shape: H,
    pub(super) atlas: &'a Atlas,
    pub(super) table: usize,
}

impl<H: Shape> Ground for TableGround<'_, H> {
    fn usable(&self, key: ChunkKey) -> Bitboard {
        // The cells outside the shape are walls already.
        if self.atlas.chunks.get(key).is_some() { Bitboard::FULL } else { Bitboard::EMPTY }
    }

    fn crossings(&self, key: ChunkKey) -> Vec<Crossing> {
        self.shape.seam_crossings(key).collect()
    }

    fn price(
        &mut self,
        key: ChunkKey,
        _: &Bitboard,
        costs: &mut Plane,
    ) -> Result<Priced, PathError> {
        let chunk = self.atlas.chunks.get(key).expect("no other chunk accepts an offer");
        costs.clone_from(&self.atlas.costs[chunk]);
        Ok(Priced::Exactly)
    }

    fn known(&self, key: ChunkKey, gate: usize) -> Option<Row> {
        let gates = self.atlas.gates_of(self.atlas.chunks.get(key)?);
        Some(self.atlas.gates[gates.start + gate].0[self.table])
    }
}
