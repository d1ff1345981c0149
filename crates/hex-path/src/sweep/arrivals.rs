//! Reading the costs of travel to the sources out of a finished inward sweep.
//!
//! A label there is what it costs to enter a cell and go on to a source. So the cost from a cell is
//! the least label beside it, which is also true of a cell that cannot be entered.

use std::sync::Arc;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use hex_core::{Axial, CHUNK_SIDE, InChunk};

use super::plane::{FAR, NONE, Plane, from_higher, from_lower, to_next, to_previous};
use super::{Contents, Sweep};

impl Sweep {
    /// The cost from each cell to the nearest source, numbered and based as the sheets are. The
    /// sweep cannot go on afterwards.
    pub(crate) fn costs_to(&mut self, sources: &[Axial]) -> Arc<Vec<Plane>> {
        for tile in &self.tiles {
            let Contents::Sheet(sheet) = tile.contents else { continue };
            let costs = &mut self.costs[sheet];
            dispatch!(self.level, simd => least_beside(simd, &self.sheets.labels[sheet], costs));
            for (number, gate) in self.gates[tile.gates.clone()].iter().enumerate() {
                for (&slot, &least) in tile.slots(number, &self.seams).iter().zip(&gate.least) {
                    let cost = &mut costs[slot.into()];
                    *cost = if least < FAR { least.min(*cost) } else { *cost };
                }
            }
            if tile.usable.count() < costs.cells().len() as u32 {
                (!tile.usable).slots().for_each(|slot| costs[slot] = NONE);
            }
        }
        for source in sources {
            let tile = self.numbers.get(source.chunk_key()).map(|tile| &self.tiles[tile]);
            if let Some(tile) = tile.filter(|tile| tile.usable.get(source.slot()))
                && let Contents::Sheet(sheet) = tile.contents
            {
                self.costs[sheet][source.slot()] = 0;
            }
        }
        self.costs.truncate(self.sheets.len());
        let (len, capacity) = (self.costs.len(), self.costs.capacity());
        self.lent_costs.lend(&mut self.costs, len, capacity)
    }
}

/// Writes the least label among each cell's neighbours within the chunk.
#[inline(always)]
fn least_beside<S: Simd>(simd: S, labels: &Plane, least: &mut Plane) {
    for (row, least) in least.rows.iter_mut().enumerate() {
        let here = labels.row(simd, row);
        let mut beside = from_lower::<31, S>(here).min(from_higher::<1, S>(here));
        if row > 0 {
            beside = beside.min(to_next(labels.row(simd, row - 1)));
        }
        if row + 1 < CHUNK_SIDE {
            beside = beside.min(to_previous(labels.row(simd, row + 1)));
        }
        beside.store_array(least);
    }
}
