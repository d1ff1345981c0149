//! The plain reference: a map of cells, and each rule as the manual words it.

use std::collections::{BTreeMap, BTreeSet};

use hex_world::prelude::*;

use crate::support::Corners;

#[derive(Clone)]
pub(crate) struct Model<H> {
    pub(crate) shape: H,
    pub(crate) has_scenery: bool,
    pub(crate) tick: u64,
    pub(crate) chunks: BTreeSet<ChunkKey>,
    /// The non-zero cells of `chunks`.
    pub(crate) cells: BTreeMap<Axial, Cell>,
    pub(crate) blobs: BTreeMap<String, Vec<u8>>,
}

impl<H: Shape> Model<H> {
    pub(crate) fn new(shape: H, has_scenery: bool) -> Self {
        Self {
            shape,
            has_scenery,
            tick: 0,
            chunks: BTreeSet::new(),
            cells: BTreeMap::new(),
            blobs: BTreeMap::new(),
        }
    }

    /// The hash of a new world that is given this content directly.
    pub(crate) fn hash(&self) -> u64 {
        let config = ResidencyConfig::with_budget(1 << 30);
        let config = if self.has_scenery { config.generator(Corners) } else { config };
        let mut world: SparseResidentWorld = SparseResidentWorld::new(config).unwrap();
        world.set_tick(self.tick);
        for key in self.chunks.iter().filter(|_| self.has_scenery) {
            world.fill_region(key.region(), |_| cell_empty()).unwrap();
        }
        self.cells.iter().for_each(|(&at, &cell)| world.set_cell(at, cell).unwrap());
        world.content_hash().unwrap()
    }

    fn scenery(&self, at: Axial) -> Cell {
        if self.has_scenery && self.shape.contains(at) { Corners::cell(at) } else { cell_empty() }
    }

    pub(crate) fn get(&self, at: Axial) -> Cell {
        match self.cells.get(&at) {
            Some(&cell) => cell,
            None if self.has_scenery && !self.chunks.contains(&at.chunk_key()) => self.scenery(at),
            None => cell_empty(),
        }
    }

    pub(crate) fn ensure(&mut self, key: ChunkKey) {
        if self.chunks.insert(key) && self.has_scenery {
            key.region().positions().for_each(|at| self.put(at, self.scenery(at)));
        }
    }

    pub(crate) fn set(&mut self, at: Axial, cell: Cell) {
        if self.shape.contains(at) {
            self.ensure(at.chunk_key());
            self.put(at, cell);
        }
    }

    fn put(&mut self, at: Axial, cell: Cell) {
        match cell == cell_empty() {
            true => self.cells.remove(&at),
            false => self.cells.insert(at, cell),
        };
    }

    pub(crate) fn remove(&mut self, key: ChunkKey) -> bool {
        self.cells.retain(|at, _| at.chunk_key() != key);
        self.chunks.remove(&key)
    }

    pub(crate) fn drop_empty_chunks(&mut self) {
        let used: BTreeSet<_> = self.cells.keys().map(|at| at.chunk_key()).collect();
        let has_scenery =
            |key: &ChunkKey| key.region().positions().any(|at| self.scenery(at) != cell_empty());
        self.chunks = self
            .chunks
            .iter()
            .copied()
            .filter(|key| used.contains(key) || has_scenery(key))
            .collect();
    }

    pub(crate) fn filled(&self) -> Vec<(Axial, Cell)> {
        let mut filled: Vec<_> =
            self.cells.clone().into_iter().filter(|(_, cell)| cell.color != 0).collect();
        filled.sort_by_key(|&(at, _)| (at.chunk_key(), at.slot()));
        filled
    }

    fn neighbours(&self, at: Axial) -> impl Iterator<Item = Axial> {
        Direction::ALL.into_iter().filter_map(move |direction| self.shape.neighbour(at, direction))
    }

    pub(crate) fn neighbour_count(&self, at: Axial) -> u8 {
        self.neighbours(at).filter(|&other| self.get(other).color != 0).count() as u8
    }

    pub(crate) fn decay(&mut self, mut steps: u64, [base, lease, window]: [i32; 3]) {
        while steps > 0 {
            let threshold = |at| {
                i64::from(base)
                    + i64::from(lease) * i64::from(self.neighbour_count(at))
                    + i64::from(window)
            };
            let cells: Vec<_> =
                self.filled().into_iter().map(|(at, cell)| (at, cell, threshold(at))).collect();
            // Until the first death no count changes, so those steps can be taken as one.
            let mortal = cells.iter().filter(|(.., threshold)| *threshold <= 65535);
            let first = mortal
                .map(|(_, cell, threshold)| (threshold - i64::from(cell.age)).max(1) as u64)
                .min();
            let taken = first.unwrap_or(steps).min(steps);
            for (at, cell, threshold) in cells {
                let age = u64::from(cell.age).saturating_add(taken).min(65535) as u16;
                self.put(
                    at,
                    if i64::from(age) >= threshold { cell_empty() } else { Cell { age, ..cell } },
                );
            }
            (self.tick, steps) = (self.tick + taken, steps - taken);
        }
    }

    /// One tick of one rule that leaves empty space empty.
    pub(crate) fn step(
        &mut self,
        rule: &impl Simulation<State = Cell>,
        only: Option<&[ChunkKey]>,
    ) -> StepReport {
        let report = self.run(rule, only, false);
        self.tick += 1;
        report
    }

    /// As `step`, but within the tick. With `spreads`, it takes in the scenery beside chunks.
    pub(crate) fn run(
        &mut self,
        rule: &impl Simulation<State = Cell>,
        only: Option<&[ChunkKey]>,
        spreads: bool,
    ) -> StepReport {
        let mut awake = self.chunks.clone();
        if spreads {
            awake.extend(self.chunks.iter().flat_map(|&key| self.shape.adjacent_chunks(key)));
        }
        let stepped = |at: Axial| {
            let key = at.chunk_key();
            (!self.has_scenery || awake.contains(&key))
                && only.is_none_or(|only| only.contains(&key))
        };
        let mut sources: BTreeSet<Axial> = self.cells.keys().copied().collect();
        if self.has_scenery {
            let cells = awake.iter().flat_map(|key| key.region().positions());
            let around =
                cells.filter(|&at| self.shape.contains(at)).flat_map(|at| self.neighbours(at));
            sources.extend(around.filter(|&at| self.scenery(at) != cell_empty()));
        }
        let mut report = StepReport::default();
        let candidates: BTreeSet<_> =
            sources.iter().flat_map(|&at| self.neighbours(at).chain([at])).collect();
        let next = |at: Axial| {
            let neighbours =
                Direction::ALL.map(|direction| match self.shape.neighbour(at, direction) {
                    Some(other) => {
                        Neighbour::on_plane(self.get(other), other, direction, !stepped(other))
                    }
                    None => {
                        let Axial { q, r } = direction.offset();
                        let beyond = Axial::new(at.q.wrapping_add(q), at.r.wrapping_add(r));
                        Neighbour::on_plane(cell_empty(), beyond, direction, true)
                    }
                });
            let context = Context::on_plane(rule.seed(), self.tick, at);
            let new = rule.next(self.get(at), &neighbours, &context);
            report.events.iter_mut().zip(context.events()).for_each(|(sum, count)| *sum += count);
            (at, new)
        };
        let changed = |&(at, cell): &(Axial, Cell)| cell != self.get(at);
        let changes: Vec<_> =
            candidates.into_iter().filter(|&at| stepped(at)).map(next).filter(changed).collect();
        report.changed = changes.len() as u64;
        report.settled = changes.is_empty() && rule.steady().is_some();
        changes.into_iter().for_each(|(at, cell)| self.set(at, cell));
        report
    }
}
