//! Bettering the labels of one chunk until no step within it can.
//!
//! To *relax* a cell is to set its label to the least of its own, and a neighbour's plus its cost.
//! All 32 cells of a row take the steps from the row before or after in one vector operation. Steps
//! along a row depend on each other, so they take a prefix scan of five rounds. Passes go down and
//! up the chunk in turn, over only those rows whose neighbour has changed, until there are none.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u16x32};
use hex_core::CHUNK_SIDE;

use super::plane::{Plane, from_higher, from_lower, to_next, to_previous};

/// Relaxes a chunk in which only the rows with a bit in `changed` may better another. Returns one
/// more than the highest label that it wrote.
#[inline(always)]
pub(super) fn relax<S: Simd>(simd: S, labels: &mut Plane, costs: &Plane, changed: u32) -> u16 {
    let peak = u16x32::splat(simd, 0);
    let mut chunk = Chunk { simd, labels, costs, unscanned: changed, unpushed: [changed; 2], peak };
    let least = |row: u32| chunk.labels.row(simd, row as usize).reduce_min();
    // A pass that starts at the cheaper end is not undone by the next.
    let mut down = least(changed.trailing_zeros()) <= least(changed.max(1).ilog2());
    while chunk.unpushed != [0, 0] {
        if down {
            chunk.pass::<true>()
        } else {
            chunk.pass::<false>()
        }
        down = !down;
    }
    chunk.peak.reduce_max()
}

/// What it costs to go from one cell of a chunk to each other, without leaving it.
pub(crate) fn costs_from(level: Level, slot: usize, costs: &Plane) -> Plane {
    let mut labels = Plane::BLANK;
    labels[slot] = 0;
    dispatch!(level, simd => relax(simd, &mut labels, costs, 1 << (slot / CHUNK_SIDE)));
    labels
}

struct Chunk<'a, S: Simd> {
    simd: S,
    labels: &'a mut Plane,
    costs: &'a Plane,
    /// The rows in which a step along the row may better a label.
    unscanned: u32,
    /// The rows that may better the one before, and those that may better the one after.
    unpushed: [u32; 2],
    peak: u16x32<S>,
}

impl<S: Simd> Chunk<'_, S> {
    /// Pushes each row that has changed into the next, or with `DOWN` false into the one before.
    #[inline(always)]
    fn pass<const DOWN: bool>(&mut self) {
        let mut waiting = std::mem::take(&mut self.unpushed[usize::from(DOWN)]);
        while waiting != 0 {
            let mut row = if DOWN { waiting.trailing_zeros() } else { waiting.ilog2() } as usize;
            let mut labels = self.labels.row(self.simd, row);
            let mut is_new = self.unscanned >> row & 1 != 0;
            loop {
                if is_new {
                    labels = self.settle::<DOWN>(row, labels);
                }
                waiting &= !(1 << row);
                row = if DOWN { row + 1 } else { row.wrapping_sub(1) };
                if row >= CHUNK_SIDE {
                    break;
                }
                let offers = if DOWN { to_next(labels) } else { to_previous(labels) };
                let old = self.labels.row(self.simd, row);
                let new = old.min(offers.saturating_add(self.costs.row(self.simd, row)));
                if new.simd_eq(old).all_true() {
                    break;
                }
                (labels, is_new) = (new, true);
            }
        }
    }

    /// Takes the steps along a row, and stores it.
    #[inline(always)]
    fn settle<const DOWN: bool>(&mut self, row: usize, mut labels: u16x32<S>) -> u16x32<S> {
        let costs = self.costs.row(self.simd, row);
        let beside = from_lower::<31, S>(labels).min(from_higher::<1, S>(labels));
        let stepped = labels.min(beside.saturating_add(costs));
        if !stepped.simd_eq(labels).all_true() {
            labels = scan(stepped, costs);
            // Only a step along the row can make it worth going back to the row that the pass came
            // from. A step down and then straight up ends at its start or beside it, which is never
            // a gain.
            self.unpushed[usize::from(!DOWN)] |= 1 << row;
        }
        self.unscanned &= !(1 << row);
        self.peak = self.peak.max(labels + 1);
        labels.store_array(&mut self.labels.rows[row % CHUNK_SIDE]);
        labels
    }
}

/// Relaxes along a row in which single steps have been taken already. It tries runs of 2, 4, 8 and
/// 16 steps in both directions, which together make up any distance. The cost of a run is the sum
/// of the costs of its two halves.
#[inline(always)]
fn scan<S: Simd>(labels: u16x32<S>, costs: u16x32<S>) -> u16x32<S> {
    let mut runs = Runs { rising: labels, falling: labels, rise: costs, fall: costs };
    runs.lengthen::<1, 31>();
    runs.take::<2, 30>();
    runs.lengthen::<2, 30>();
    runs.take::<4, 28>();
    runs.lengthen::<4, 28>();
    runs.take::<8, 24>();
    runs.lengthen::<8, 24>();
    runs.take::<16, 16>();
    runs.rising.min(runs.falling)
}

/// The state of a [`scan`]. `rising` and `falling` are the labels by runs towards higher and
/// towards lower lanes. `rise` and `fall` are what a run of the present length costs, by the lane
/// that it ends in.
struct Runs<S: Simd> {
    rising: u16x32<S>,
    falling: u16x32<S>,
    rise: u16x32<S>,
    fall: u16x32<S>,
}

/// In both methods, `REST` must be 32 less `LENGTH`, as a const parameter cannot be computed from
/// another.
impl<S: Simd> Runs<S> {
    #[inline(always)]
    fn lengthen<const LENGTH: usize, const REST: usize>(&mut self) {
        self.rise = self.rise.saturating_add(from_lower::<REST, S>(self.rise));
        self.fall = self.fall.saturating_add(from_higher::<LENGTH, S>(self.fall));
    }

    #[inline(always)]
    fn take<const LENGTH: usize, const REST: usize>(&mut self) {
        let Self { rising, falling, rise, fall } = *self;
        self.rising = rising.min(from_lower::<REST, S>(rising).saturating_add(rise));
        self.falling = falling.min(from_higher::<LENGTH, S>(falling).saturating_add(fall));
    }
}
