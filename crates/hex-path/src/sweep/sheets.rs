//! The labels that a sweep leaves.

use hex_core::{Axial, ChunkKey, Direction, InChunk, Shape};

use super::plane::{NONE, Plane};
use crate::search::{ChunkNumbers, STRIDES, is_inner};

/// A plane of labels, or *sheet*, for each chunk that a sweep has read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sheets {
    pub(crate) chunks: ChunkNumbers,
    /// What the labels of each sheet are counted from.
    pub(crate) bases: Vec<u64>,
    pub(crate) labels: Vec<Plane>,
}

impl Sheets {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.bases.len()
    }

    pub(super) fn clear(&mut self) {
        self.labels.clear();
        self.chunks.clear();
        self.bases.clear();
    }

    pub(super) fn add(&mut self, key: ChunkKey, base: u64) {
        self.chunks.add(key);
        self.bases.push(base);
        self.labels.push(Plane::BLANK);
    }

    /// The label of a cell, with its base added.
    #[inline]
    pub(crate) fn label(&self, position: Axial) -> Option<u64> {
        self.label_in(self.chunks.get(position.chunk_key())?, position.slot())
    }

    #[inline(always)]
    pub(crate) fn label_in(&self, sheet: usize, slot: usize) -> Option<u64> {
        let label = self.labels[sheet][slot];
        (label != NONE).then(|| self.bases[sheet] + u64::from(label))
    }

    /// A bit for each direction in which a cell of this sheet has its lowest neighbour. Those are
    /// the cheapest ways to it, as every step into a cell costs the same.
    #[inline]
    pub(crate) fn lowest_beside(&self, shape: impl Shape, sheet: usize, position: Axial) -> u32 {
        let slot = position.slot();
        if is_inner(slot as u32) {
            let labels = &self.labels[sheet];
            let label = |way: usize| labels[slot.wrapping_add_signed(STRIDES[way + 1] as isize)];
            let labels: [u16; 6] = std::array::from_fn(label);
            // A neighbour across a seam leaves a gap here, since its place is outside the shape.
            if shape.period().is_none() || !labels.contains(&NONE) || is_off_seam(shape, position) {
                return least_of(labels);
            }
        }
        least_of(Direction::ALL.map(|way| {
            let label = |next: Axial| match next.chunk_key() == position.chunk_key() {
                true => self.label_in(sheet, next.slot()),
                false => self.label(next),
            };
            shape.neighbour(position, way).and_then(label).unwrap_or(u64::MAX)
        }))
    }
}

/// A bit for each of the values that are the least.
#[inline(always)]
pub(crate) fn least_of<T: Ord + Copy>(values: [T; 6]) -> u32 {
    let least = values.into_iter().fold(values[0], T::min);
    values.into_iter().rfold(0, |bits, value| bits << 1 | u32::from(value == least))
}

/// Whether all six positions around a cell are inside the shape, so that no step from it crosses a
/// seam. It tests only the four along the q and r axes: a cell at the map's edge always has one of
/// those outside.
#[inline]
fn is_off_seam(shape: impl Shape, Axial { q, r }: Axial) -> bool {
    [(1, 0), (-1, 0), (0, 1), (0, -1)]
        .iter()
        .all(|(dq, dr)| shape.contains(Axial::new(q + dq, r + dr)))
}
