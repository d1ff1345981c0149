//! Which blocks an update has to look at.
//!
//! A cell's distance from the nearest viewpoint changes by no more than the viewpoints move. So a
//! block that is 5 km from wanting a transition has 5 km of *slack*, and can be left alone until
//! the viewpoints have travelled that far.
//!
//! Blocks wait in a timer wheel, whose *clock* is the distance travelled so far. A block is filed
//! by the highest bit in which the clock and its due time differ. When the clock changes in that
//! bit or a higher one, the block is looked at and filed again, which may be early but is never
//! late.
//!
//! ```text
//!   clock  0b0100_1010
//!   due    0b0101_0001      They differ first in bit 4, so the block waits in bucket 5.
//! ```

use super::gauge::Gauge;
use crate::tree::{Tree, allocated};

/// The clock's steps in one radius, each a tenth of a millimetre on Earth.
const STEPS_PER_RADIUS: f64 = (1_u64 << 36) as f64;

/// The clock and every slack stay below this, so that their sum fits.
const MAX_STEPS: u64 = 1 << 62;

/// In place of a bucket: the block waits nowhere.
const UNFILED: u8 = u8::MAX;

/// In place of a bucket: the block has changed since it was last looked at, and waits in bucket 0.
const TOUCHED: u8 = u8::MAX - 1;

/// The timer wheel. A new one has every block looked at in the next update.
#[derive(Default)]
pub(crate) struct Watch {
    /// The viewpoints of the last update.
    gauge: Option<Gauge>,
    clock: u64,
    buckets: Vec<Vec<u32>>,
    /// By block, its bucket. An entry in any other is out of date.
    filed_in: Vec<u8>,
}

impl Watch {
    /// Moves on to the viewpoints of `gauge`, and takes out the blocks that are then due.
    pub(super) fn advance(&mut self, gauge: &Gauge, tree: &Tree) -> Vec<u32> {
        let travel = self
            .gauge
            .replace(gauge.clone())
            .map_or(f64::INFINITY, |last| gauge.travel_from(&last));
        let clock = self.clock.saturating_add((travel * STEPS_PER_RADIUS).ceil() as u64);
        let entry_count: usize = self.buckets.iter().map(Vec::len).sum();
        if clock >= MAX_STEPS || entry_count > 2 * tree.blocks.len() {
            (self.clock, self.buckets) = (0, vec![Vec::new(); 64]);
            self.filed_in = vec![UNFILED; tree.blocks.len()];
            return (0..tree.blocks.len() as u32).collect();
        }
        let last_due = (std::mem::replace(&mut self.clock, clock) ^ clock).bit_width() as usize;
        let mut due = Vec::new();
        for (number, bucket) in (0..).zip(&mut self.buckets[..=last_due]) {
            due.extend(bucket.drain(..).filter(|&block| {
                let filed_in = &mut self.filed_in[block as usize];
                let is_current = *filed_in == number || *filed_in == TOUCHED;
                *filed_in = if is_current { UNFILED } else { *filed_in };
                is_current
            }));
        }
        due
    }

    /// Leaves a block alone until the viewpoints have travelled `slack` radii.
    #[inline]
    pub(super) fn file(&mut self, block: u32, slack: f64) {
        let due = self.clock + ((slack * STEPS_PER_RADIUS) as u64).min(MAX_STEPS);
        let bucket = (self.clock ^ due).bit_width();
        self.buckets[bucket as usize].push(block);
        self.filed_in[block as usize] = bucket as u8;
    }

    /// Has the next update look at a block whose leaves have changed.
    pub(crate) fn touch(&mut self, block: u32) {
        let Some(bucket) = self.buckets.first_mut() else { return };
        crate::tree::grow(&mut self.filed_in, block as usize + 1, UNFILED);
        if std::mem::replace(&mut self.filed_in[block as usize], TOUCHED) != TOUCHED {
            bucket.push(block);
        }
    }

    /// Whether a block's leaves have changed since the last [`advance`](Self::advance).
    pub(super) fn is_touched(&self, block: u32) -> bool {
        self.filed_in[block as usize] == TOUCHED
    }

    pub(crate) fn byte_size(&self) -> usize {
        allocated(&self.filed_in) + self.buckets.iter().map(allocated).sum::<usize>()
    }
}
