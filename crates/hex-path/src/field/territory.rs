//! Which source won each cell of a field.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use hex_core::{Axial, CHUNK_CELLS, InChunk, Shape};

use super::costs::Costs;

const UNCLAIMED: u32 = u32::MAX;

/// Answers a few questions by descending, and many from a table of every cell.
#[derive(Default)]
pub(super) struct Territories {
    /// The steps of all descents so far.
    steps: AtomicUsize,
    table: OnceLock<Territory>,
}

impl Territories {
    /// The table, if descents have already cost about an eighth of making it.
    #[inline]
    pub(super) fn table(&self, shape: impl Shape, costs: &Costs) -> Option<&Territory> {
        let is_worth_it = self.steps.load(Ordering::Relaxed) > costs.chunks().keys().len() * 128;
        is_worth_it.then(|| self.table.get_or_init(|| Territory::new(shape, costs)))
    }

    /// The last cell of a descent, whose steps it counts.
    pub(super) fn end_of(&self, descent: impl Iterator<Item = Axial>) -> Option<Axial> {
        let (steps, end) = (1..).zip(descent).last()?;
        self.steps.fetch_add(steps, Ordering::Relaxed);
        Some(end)
    }
}

impl Clone for Territories {
    fn clone(&self) -> Self {
        Self { steps: self.steps.load(Ordering::Relaxed).into(), table: self.table.clone() }
    }
}

/// For each cell of a field, the source that descending from it ends at.
#[derive(Clone)]
pub(super) struct Territory {
    sources: Vec<Axial>,
    /// By chunk and slot: a place in `sources`.
    owners: Vec<[u32; CHUNK_CELLS]>,
}

impl Territory {
    /// Descends from each cell only as far as a cell whose source is known.
    fn new(shape: impl Shape, costs: &Costs) -> Self {
        let keys = costs.chunks().keys();
        let (mut sources, mut owners) = (Vec::new(), vec![[UNCLAIMED; CHUNK_CELLS]; keys.len()]);
        let mut trail = Vec::new();
        for (first_chunk, key) in keys.iter().enumerate() {
            for slot in (0..CHUNK_CELLS).filter(|&slot| costs.cost(first_chunk, slot).is_some()) {
                let (mut chunk, mut at) = (first_chunk, key.position(slot));
                let owner = loop {
                    if owners[chunk][at.slot()] != UNCLAIMED {
                        break owners[chunk][at.slot()];
                    }
                    trail.push((chunk, at.slot()));
                    let way = costs.way(shape, chunk, at);
                    let Some(next) = way.and_then(|way| shape.neighbour(at, way)) else {
                        sources.push(at);
                        break sources.len() as u32 - 1;
                    };
                    if next.chunk_key() != at.chunk_key() {
                        chunk = costs.chunks().get(next.chunk_key()).expect("the field covers it");
                    }
                    at = next;
                };
                trail.drain(..).for_each(|(chunk, slot)| owners[chunk][slot] = owner);
            }
        }
        Self { sources, owners }
    }

    #[inline]
    pub(super) fn source(&self, chunk: usize, slot: usize) -> Option<Axial> {
        self.sources.get(self.owners[chunk][slot] as usize).copied()
    }
}
