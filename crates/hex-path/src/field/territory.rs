//! Which source won each cell of a field.

use hex_core::{Axial, CHUNK_CELLS, InChunk, Shape};

use super::costs::Costs;

const UNCLAIMED: u32 = u32::MAX;

/// For each cell of a field, the source that descending from it ends at.
#[derive(Clone)]
pub(super) struct Territory {
    sources: Vec<Axial>,
    /// By chunk and slot: a place in `sources`.
    owners: Vec<[u32; CHUNK_CELLS]>,
}

impl Territory {
    /// Descends from each cell only as far as a cell whose source is known.
    pub(super) fn new(shape: impl Shape, costs: &Costs) -> Self {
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
