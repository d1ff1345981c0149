//! Where the steps across a map's seams lead. That depends only on the shape, and takes longer to
//! work out than a visit does, so it is kept from one sweep to the next.

use std::any::Any;
use std::ops::Range;

use ahash::AHashMap;
use hex_core::{CHUNK_SIDE, ChunkKey, Crossing, InChunk, Shape};

use super::Ground;
use super::gate::{SIDES, gate_cells};
use super::plane::Row;

/// With more chunks than this, the next sweep starts afresh.
const MOST_KEPT: usize = 1 << 14;

/// The seams of the chunks that sweeps have come to.
#[derive(Default)]
pub(super) struct Seams {
    /// `None` if the shape does not wrap.
    shape: Option<Box<dyn Any + Send + Sync>>,
    chunks: AHashMap<ChunkKey, Seam>,
    /// For each gate on a seam, the slots of its cells.
    pub(super) gates: Vec<Row>,
    pub(super) steps: Vec<SeamStep>,
}

/// One chunk's parts of the lists. Its steps are ordered by the gate that they lead to.
#[derive(Clone, Default)]
pub(super) struct Seam {
    pub(super) gates: Range<usize>,
    pub(super) steps: Range<usize>,
}

/// A step across a seam, from a slot to a lane of some chunk's gate.
#[derive(Clone, Copy)]
pub(super) struct SeamStep {
    pub(super) from: u16,
    pub(super) to: (ChunkKey, u8),
    pub(super) lane: u8,
}

impl Seams {
    /// Forgets what it knows, unless that is of this shape.
    pub(super) fn use_shape<H: Shape>(&mut self, shape: H) {
        let is_known = self.shape.as_ref().and_then(|known| known.downcast_ref()) == Some(&shape);
        if !is_known || self.chunks.len() > MOST_KEPT {
            self.shape = shape.period().map(|_| Box::new(shape) as _);
            self.chunks.clear();
            self.gates.clear();
            self.steps.clear();
        }
    }

    #[inline]
    pub(super) fn of(&mut self, key: ChunkKey, ground: &dyn Ground) -> Seam {
        if self.shape.is_none() {
            return Seam::default();
        }
        self.chunks.get(&key).cloned().unwrap_or_else(|| self.add(key, ground))
    }

    fn add(&mut self, key: ChunkKey, ground: &dyn Ground) -> Seam {
        let (first_gate, first_step) = (self.gates.len(), self.steps.len());
        let mut crossings = ground.crossings(key);
        self.gates.extend(gate_cells(&crossings));
        let chunk_across = |step: &Crossing| step.across.chunk_key();
        crossings.sort_unstable_by_key(|step| (chunk_across(step), step.across.slot()));
        for steps in crossings.chunk_by(|a, b| chunk_across(a) == chunk_across(b)) {
            let other = chunk_across(&steps[0]);
            let gates: Vec<_> = gate_cells(&ground.crossings(other)).collect();
            self.steps.extend(steps.iter().map(|step| {
                let place =
                    gates.as_flattened().partition_point(|&slot| slot < step.across.slot() as u16);
                let (gate, lane) = (SIDES.len() + place / CHUNK_SIDE, place % CHUNK_SIDE);
                SeamStep {
                    from: step.from.slot() as u16,
                    to: (other, gate as u8),
                    lane: lane as u8,
                }
            }));
        }
        let seam =
            Seam { gates: first_gate..self.gates.len(), steps: first_step..self.steps.len() };
        self.chunks.insert(key, seam.clone());
        seam
    }
}
