//! Placing landmarks, and working out and mending their tables a little at a time.
//!
//! A chunk is *dirty* in a table if it must be relaxed again, because a cost in it has fallen. To
//! *mend* a table is to sweep outwards from its dirty chunks, and a table can be used whenever it
//! has none.
//!
//! Building uses the same code: a blank table gets an entry of 0 at its landmark, and that chunk is
//! made dirty. Work is counted in *looks*, so that an update can stop at its limit and the next can
//! go on.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::Level;
use hex_core::{Axial, CHUNK_SIDE, ChunkKey, Direction, InChunk, Shape};

use super::atlas::{Atlas, Change, EXITS, TABLES, TableGround};
use crate::sweep::{FAR, NONE, Purpose, Sweep};

/// This many chunks can be blanked or searched for a landmark in the time that one is relaxed.
const LOOKS_PER_VISIT: usize = 8;

/// The work that the tables of an index still need.
#[derive(Clone)]
pub(super) struct Landmarks {
    tables: [Table; TABLES],
    /// For each chunk, a bit for each table in which it is dirty.
    dirty_in: Vec<u32>,
    /// How many cells have changed since the tables were begun. Mending only lowers entries, so
    /// bounds slacken with every change, and after enough the tables are begun anew.
    drift: usize,
    /// The tables from this one on are to be begun anew, one at a time.
    next_to_renew: usize,
}

#[derive(Clone, Default)]
struct Table {
    /// The point on the index's rim near which this table's landmarks are placed.
    anchor: Axial,
    /// The dirty chunks, each with its least entry.
    dirty: BinaryHeap<Reverse<(u16, u32)>>,
    /// The chunks that may have land which no landmark reaches, the nearest to the anchor last.
    /// Each island gets a landmark of its own, as their entries cannot disturb each other.
    unsettled: Vec<u32>,
}

impl Landmarks {
    pub(super) fn new(shape: impl Shape, atlas: &Atlas) -> Self {
        let keys = atlas.chunks.keys();
        let is_on_rim =
            |key: &&ChunkKey| key.neighbours().any(|key| atlas.chunks.get(key).is_none());
        let rim: Vec<_> = keys.iter().filter(is_on_rim).map(|key| key.origin()).collect();
        let mut tables: [Table; TABLES] = Default::default();
        // Each anchor is the point of the rim farthest from those before it.
        let mut gaps = vec![u64::MAX; rim.len()];
        for table in &mut tables[EXITS + 1..] {
            let farthest = gaps.iter().zip(&rim).max();
            table.anchor = farthest.map_or(Axial::ORIGIN, |(_, &point)| point);
            for (gap, &point) in gaps.iter_mut().zip(&rim) {
                *gap = shape.distance(table.anchor, point).min(*gap);
            }
        }
        Self { tables, dirty_in: vec![0; keys.len()], drift: 0, next_to_renew: 0 }
    }

    /// A bit for each table that can be used.
    pub(super) fn usable(&self) -> u32 {
        self.tables.iter().rfold(0, |bits, table| bits << 1 | u32::from(table.dirty.is_empty()))
    }

    pub(super) fn has_work_left(&self) -> bool {
        self.next_to_renew < TABLES || self.unfinished().is_some()
    }

    pub(super) fn byte_size(&self) -> usize {
        let lists = self
            .tables
            .iter()
            .map(|table| 8 * table.dirty.capacity() + 4 * table.unsettled.capacity());
        lists.sum::<usize>() + size_of_val(&*self.dirty_in)
    }

    /// Takes note that the costs of a chunk have changed.
    pub(super) fn note(&mut self, atlas: &Atlas, chunk: usize, change: Change) {
        if change.has_lowered {
            (0..TABLES).for_each(|table| self.make_dirty(atlas, table, chunk));
        }
        self.drift += change.cells;
    }

    /// Works on the tables until they are done, or it has relaxed about `limit` chunks.
    pub(super) fn work(
        &mut self,
        atlas: &mut Atlas,
        shape: impl Shape,
        level: Level,
        limit: usize,
    ) {
        if self.next_to_renew == TABLES && self.drift > self.dirty_in.len() {
            (self.next_to_renew, self.drift) = (0, 0);
        }
        let (mut sweep, mut looks_left) = (Sweep::new(), limit.saturating_mul(LOOKS_PER_VISIT));
        while looks_left > 0 {
            let looks = match self.unfinished() {
                Some(table) if self.tables[table].dirty.is_empty() => self.settle(atlas, table),
                Some(table) => {
                    sweep.begin(Purpose::Bounds, shape, level);
                    let visits = looks_left.div_ceil(LOOKS_PER_VISIT);
                    self.mend(atlas, shape, table, &mut sweep, visits) * LOOKS_PER_VISIT
                }
                None if self.next_to_renew < TABLES => self.renew(atlas, shape),
                None => break,
            };
            looks_left = looks_left.saturating_sub(looks);
        }
    }

    fn unfinished(&self) -> Option<usize> {
        self.tables.iter().position(|table| !table.dirty.is_empty() || !table.unsettled.is_empty())
    }

    fn make_dirty(&mut self, atlas: &Atlas, table: usize, chunk: usize) {
        if self.dirty_in[chunk] & 1 << table == 0
            && let least @ ..FAR = atlas.least_entry(chunk, table)
        {
            self.dirty_in[chunk] |= 1 << table;
            self.tables[table].dirty.push(Reverse((least, chunk as u32)));
        }
    }

    /// Blanks the next table, and returns how many chunks it looked at.
    fn renew(&mut self, atlas: &mut Atlas, shape: impl Shape) -> usize {
        let (table, count) = (self.next_to_renew, self.dirty_in.len());
        self.next_to_renew += 1;
        atlas.gates.iter_mut().for_each(|gate| gate.0[table] = [FAR; CHUNK_SIDE]);
        if table == EXITS {
            (0..count).for_each(|chunk| self.mark_exits(atlas, shape, chunk));
        } else {
            let Table { anchor, unsettled, .. } = &mut self.tables[table];
            let gap = |&chunk: &u32| {
                shape.distance(*anchor, atlas.chunks.keys()[chunk as usize].origin())
            };
            unsettled.extend(0..count as u32);
            unsettled.sort_by_cached_key(|chunk| Reverse(gap(chunk)));
        }
        count
    }

    /// Gives an entry of 0 to the cells of a chunk that touch one which the index does not cover.
    fn mark_exits(&mut self, atlas: &mut Atlas, shape: impl Shape, chunk: usize) {
        let key = atlas.chunks.keys()[chunk];
        let is_uncovered = |key| atlas.chunks.get(key).is_none();
        if !shape.adjacent_chunks(key).any(is_uncovered) {
            return;
        }
        let entry = |slot: u16| {
            let beside = Direction::ALL.map(|way| shape.neighbour(key.position(slot.into()), way));
            let is_exit = beside.into_iter().flatten().any(|cell| is_uncovered(cell.chunk_key()));
            if is_exit { 0 } else { FAR }
        };
        let gates: Vec<_> =
            atlas.gate_slots(chunk).map(|(gate, slots)| (gate, slots.map(entry))).collect();
        gates.into_iter().for_each(|(gate, entries)| atlas.gates[gate].0[EXITS] = entries);
        self.make_dirty(atlas, EXITS, chunk);
    }

    /// Puts a landmark in the next unsettled chunk if it has land that none reaches, and returns
    /// how many chunks it looked at.
    fn settle(&mut self, atlas: &mut Atlas, table: usize) -> usize {
        let unsettled = &mut self.tables[table].unsettled;
        let Some(chunk) = unsettled.last().map(|&chunk| chunk as usize) else { return 0 };
        let unreached = atlas.gate_slots(chunk).find_map(|(gate, slots)| {
            let entries = atlas.gates[gate].0[table].iter().zip(slots);
            let mut lands = entries
                .map(|(&entry, &slot)| entry == FAR && atlas.costs[chunk][slot.into()] != NONE);
            Some((gate, lands.position(|is_unreached_land| is_unreached_land)?))
        });
        if let Some((gate, lane)) = unreached {
            atlas.gates[gate].0[table][lane] = 0;
            self.make_dirty(atlas, table, chunk);
        } else if unsettled.pop().is_some() && unsettled.is_empty() {
            unsettled.shrink_to_fit();
        }
        1
    }

    /// Sweeps from a table's dirty chunks, for at most `limit` visits, and returns how many it made.
    fn mend(
        &mut self,
        atlas: &mut Atlas,
        shape: impl Shape,
        table: usize,
        sweep: &mut Sweep,
        limit: usize,
    ) -> usize {
        let (dirty, mut visits) = (&mut self.tables[table].dirty, 0);
        let ground = &mut TableGround { shape, atlas, table };
        while visits < limit {
            // A dirty chunk joins the sweep only when its turn comes.
            if let Some(&Reverse((least, chunk))) = dirty.peek()
                && sweep.least_key().is_none_or(|key| u64::from(least) <= key)
            {
                dirty.pop();
                self.dirty_in[chunk as usize] &= !(1 << table);
                sweep.revisit(atlas.chunks.keys()[chunk as usize], ground);
            }
            if sweep.least_key().is_none() {
                break;
            }
            sweep.visit_next(ground, None).expect("an atlas has every chunk, and its costs fit");
            visits += 1;
        }
        for (key, is_waiting, rows) in sweep.gates() {
            let Some(chunk) = atlas.chunks.get(key) else { continue };
            atlas
                .gates_of(chunk)
                .zip(rows)
                .for_each(|(gate, row)| atlas.gates[gate].0[table] = *row);
            if is_waiting {
                self.make_dirty(atlas, table, chunk);
            }
        }
        visits
    }
}
