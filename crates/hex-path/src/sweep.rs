//! The search behind long routes and large fields, whose queue holds chunks and not cells.
//!
//! It serves rules in which a step costs what the cell entered costs. Where Dijkstra's search takes
//! one cell at a time from its queue, a *sweep* takes one chunk, and works on 32 cells at once in
//! vector lanes. A chunk is visited again if a cheaper way into it turns up.
//!
//! | word | means |
//! | --- | --- |
//! | label | the cost of the cheapest way to a cell so far, in 16 bits |
//! | base | a 64-bit cost that is added to all labels of one chunk |
//! | tile | the sweep's record of a chunk |
//! | sheet | a chunk's 32×32 labels |
//! | gate | up to 32 cells on a chunk's side or seam, through which the sweep enters it |
//! | offer | the label of a cell just outside a gate, which waits there for the next visit |
//! | price | to ask the rule what each cell of a chunk costs to enter, which is done once |
//!
//! A *visit* to a chunk does three things:
//!
//! 1. It takes the offers that neighbours have left at the chunk's [gates](gate).
//! 2. It [relaxes](relax) the whole chunk, row by row, until no label can be bettered.
//! 3. It offers the labels on its border to the chunks around, and queues those that accept.
//!
//! A chunk's *key* in the queue is a lower bound on the cost of any route through one of its
//! waiting offers. So once the least key is above some cost, every route of at most that cost has
//! exact labels all along, whatever [`Estimate`] ordered the visits.

mod arrivals;
mod gate;
mod ground;
mod loan;
mod offers;
mod plane;
mod relax;
mod seams;
mod sheets;
mod tile;
mod visit;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use fearless_simd::Level;
use gate::Gate;
pub(crate) use gate::{SIDES, gate_cells};
pub(crate) use ground::{Estimate, Ground, Priced, WorldGround, price_page};
use hex_core::{Axial, CHUNK_SIDE, ChunkKey, InChunk, Shape};
use hex_store::StoreError;
use loan::Loan;
pub(crate) use plane::{FAR, MAX_COST, NONE, Plane, Row, load, suits};
pub(crate) use relax::costs_from;
use seams::Seams;
pub(crate) use sheets::{Sheets, least_of};
use tile::{Contents, Tile};

use crate::PathError;
use crate::search::ChunkNumbers;

/// A sweep under way, and the memory that the next one reuses.
pub(crate) struct Sweep {
    purpose: Purpose,
    level: Level,
    /// The chunks that have had an offer, numbered as `tiles` is.
    numbers: ChunkNumbers,
    tiles: Vec<Tile>,
    gates: Vec<Gate>,
    seams: Seams,
    /// The tiles that wait for a visit, each with its key. Lowering a key adds a new entry, so an
    /// entry counts only if its tile still waits with that key.
    queue: BinaryHeap<Reverse<(u64, u32)>>,
    /// The labels of the chunks that have been read.
    pub(crate) sheets: Sheets,
    /// What it costs to enter each cell, numbered as `sheets` is.
    costs: Vec<Plane>,
    lent_sheets: Loan<Sheets>,
    lent_costs: Loan<Vec<Plane>>,
    /// The chunks whose turn came while they were not in memory, each with its key.
    pub(crate) missing: Vec<(u64, ChunkKey)>,
    /// How many chunks have a label.
    pub(crate) entered: usize,
}

/// What the labels of a sweep are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Travel from the sources, by steps that cost this or more.
    Outward { min_cost: u32 },
    /// Travel to the sources, which may also start on a cell that cannot be entered.
    Inward,
    /// The tables of a route index. As `Inward`, but all bases are 0, and cells that cost [`FAR`]
    /// or more are left unreached.
    Bounds,
}

/// Why a sweep cannot go on.
#[derive(Debug)]
pub(crate) enum Halt {
    /// A cost or a label does not fit a lane, or a cost is below the rule's minimum.
    Unfit,
    Failed(PathError),
}

impl From<StoreError> for Halt {
    fn from(error: StoreError) -> Self {
        Self::Failed(error.into())
    }
}

impl Sweep {
    pub(crate) fn new() -> Self {
        Self {
            purpose: Purpose::Inward,
            level: Level::baseline(),
            numbers: ChunkNumbers::default(),
            tiles: Vec::new(),
            gates: Vec::new(),
            seams: Seams::default(),
            queue: BinaryHeap::new(),
            sheets: Sheets::default(),
            costs: Vec::new(),
            lent_sheets: Loan::default(),
            lent_costs: Loan::default(),
            missing: Vec::new(),
            entered: 0,
        }
    }

    pub(crate) fn begin(&mut self, purpose: Purpose, shape: impl Shape, level: Level) {
        self.seams.use_shape(shape);
        let expected = self.tiles.len();
        self.lent_sheets.recall(&mut self.sheets);
        self.lent_costs.recall(&mut self.costs);
        self.clear();
        // If a field still holds the last sweep's planes, new ones are needed. Expect as many as
        // last time.
        self.sheets.labels.reserve(expected);
        self.costs.reserve(expected);
        (self.purpose, self.level) = (purpose, level);
    }

    /// Forgets the last sweep.
    #[inline]
    pub(crate) fn clear(&mut self) {
        if self.tiles.is_empty() && self.costs.is_empty() && self.sheets.len() == 0 {
            return;
        }
        self.entered = 0;
        self.costs.clear();
        self.sheets.clear();
        self.numbers.clear();
        self.tiles.clear();
        self.gates.clear();
        self.queue.clear();
        self.missing.clear();
    }

    /// Makes a cell a source, if it may be used. All sources come before the first visit.
    pub(crate) fn seed(&mut self, position: Axial, ground: &mut dyn Ground) -> Result<(), Halt> {
        let (tile, slot) = (self.tile_at(position.chunk_key(), ground), position.slot());
        if !self.tiles[tile].usable.get(slot) {
            return Ok(());
        }
        self.tiles[tile].base = Some(0);
        let Some(sheet) = self.read(tile, 0, ground)? else { return Ok(()) };
        // On the way in, the last step is into the source and has to be paid for.
        let label = if self.purpose == Purpose::Inward { self.costs[sheet][slot] } else { 0 };
        self.sheets.labels[sheet][slot] = label;
        self.tiles[tile].seeded |= 1 << (slot / CHUNK_SIDE);
        self.enqueue(tile, 0);
        Ok(())
    }

    /// Queues a chunk to be relaxed again from all that [`Ground::known`] says of its gates.
    pub(crate) fn revisit(&mut self, key: ChunkKey, ground: &dyn Ground) {
        let tile = self.tile_at(key, ground);
        let mut least = NONE;
        for gate in &mut self.gates[self.tiles[tile].gates.clone()] {
            least = least.min(gate.reopen());
        }
        (self.tiles[tile].base, self.tiles[tile].seeded) = (Some(0), 1);
        self.enqueue(tile, least.into());
    }

    /// The least key in the queue, or `None` if the sweep has come to its end.
    pub(crate) fn least_key(&mut self) -> Option<u64> {
        loop {
            let &Reverse((key, tile)) = self.queue.peek()?;
            if self.tiles[tile as usize].waiting == key {
                return Some(key);
            }
            self.queue.pop();
        }
    }

    /// Visits the chunk with the [least key](Self::least_key), which must just have been asked for.
    pub(crate) fn visit_next(
        &mut self,
        ground: &mut dyn Ground,
        estimate: Option<&dyn Estimate>,
    ) -> Result<ChunkKey, Halt> {
        let Reverse((key, tile)) = self.queue.pop().expect("a chunk is waiting");
        let tile = tile as usize;
        self.tiles[tile].waiting = u64::MAX;
        if let Some(sheet) = self.read(tile, key, ground)? {
            self.visit(tile, sheet, ground, estimate)?;
        }
        Ok(self.tiles[tile].key)
    }

    /// Each chunk that has had an offer, whether it still waits for a visit, and for each of its
    /// gates the least cost of getting as far as each cell.
    pub(crate) fn gates(
        &self,
    ) -> impl Iterator<Item = (ChunkKey, bool, impl Iterator<Item = &Row>)> {
        self.tiles.iter().map(|tile| {
            let gates = self.gates[tile.gates.clone()].iter().map(|gate| &gate.least);
            (tile.key, tile.waiting != u64::MAX, gates)
        })
    }

    /// Hands the labels over. The sweep cannot go on afterwards.
    pub(crate) fn take_sheets(&mut self) -> Arc<Sheets> {
        let (len, capacity) = (self.sheets.len(), self.sheets.labels.capacity());
        self.lent_sheets.lend(&mut self.sheets, len, capacity)
    }

    /// How many chunks have been read, or found missing.
    pub(crate) fn chunk_count(&self) -> usize {
        self.sheets.len() + self.missing.len()
    }

    /// Whether a chunk has been read, or found missing.
    pub(crate) fn has_read(&self, key: ChunkKey) -> bool {
        self.numbers.get(key).is_some_and(|tile| self.tiles[tile].contents != Contents::Unread)
    }

    #[inline]
    fn enqueue(&mut self, tile: usize, key: u64) {
        let Tile { waiting, contents, .. } = &mut self.tiles[tile];
        if key < *waiting && *contents != Contents::Missing {
            *waiting = key;
            self.queue.push(Reverse((key, tile as u32)));
        }
    }
}
