//! The cells of a field, as the search that found them left them.

use std::sync::Arc;

use hex_core::{Axial, Direction, Shape};

use crate::search::{ChunkNumbers, Labels, join};
use crate::sweep::{NONE, Plane, Sheets};

/// The costs of a field. The search stopped at `max_cost`, so labels above that are not final, and
/// count as outside the field.
#[derive(Clone)]
pub(super) struct Costs {
    pub(super) found: Found,
    pub(super) max_cost: u64,
}

#[derive(Clone)]
pub(super) enum Found {
    CellByCell(Labels),
    /// The result of a sweep. In a distance field, the labels in `sheets` are the costs. In a flow
    /// field they include entering the cell itself, and `inward` has the true costs.
    Swept {
        sheets: Arc<Sheets>,
        inward: Option<Arc<Vec<Plane>>>,
    },
}

impl Costs {
    #[inline]
    pub(super) fn chunks(&self) -> &ChunkNumbers {
        match &self.found {
            Found::CellByCell(labels) => &labels.chunks,
            Found::Swept { sheets, .. } => &sheets.chunks,
        }
    }

    #[inline]
    pub(super) fn cost(&self, chunk: usize, slot: usize) -> Option<u64> {
        let cost = match &self.found {
            Found::CellByCell(labels) => labels.rank(join(chunk, slot)),
            Found::Swept { sheets, inward } => {
                let cost = inward.as_deref().unwrap_or(&sheets.labels)[chunk][slot];
                (cost != NONE).then(|| sheets.bases[chunk] + u64::from(cost))
            }
        };
        cost.filter(|&cost| cost <= self.max_cost)
    }

    /// The way from a cell of this chunk towards its source.
    #[inline]
    pub(super) fn way(&self, shape: impl Shape, chunk: usize, at: Axial) -> Option<Direction> {
        let cost = self.cost(chunk, at.slot())?;
        match &self.found {
            Found::CellByCell(labels) => {
                labels.way(join(chunk, at.slot())).map(Direction::opposite)
            }
            // No step of a sweep is free, so only a source costs nothing.
            Found::Swept { .. } if cost == 0 => None,
            Found::Swept { sheets, .. } => {
                let ways = sheets.lowest_beside(shape, chunk, at);
                Direction::ALL.get(ways.trailing_zeros() as usize).copied()
            }
        }
    }
}
