//! Which blocks a steady rule has to step.

use hex_core::set_bits;

use crate::changes::{Change, Changes, Mark};
use crate::tree::{BLOCK, HALO_BESIDE, NodeId, Tree};

/// What is remembered of a steady rule's last step.
pub(super) struct Sleep {
    /// The end of the log just before the step's own changes.
    pub(super) mark: Mark,
    /// The blocks in which it counted events. It will count them again, so they stay awake.
    pub(super) eventful: Vec<u32>,
}

/// Lists blocks, each once.
#[derive(Default)]
pub(super) struct Waker {
    /// A bit for each block that is listed. All are clear between steps.
    listed: Vec<u64>,
    blocks: Vec<u32>,
}

impl Waker {
    /// The blocks with a leaf that has changed or touches one that has, unless that may be any.
    pub(super) fn wake(
        &mut self,
        sleep: &Sleep,
        tree: &Tree,
        changes: &Changes,
    ) -> Option<Vec<u32>> {
        let changes = changes.since(sleep.mark)?;
        self.listed.resize(tree.blocks.len().div_ceil(64), 0);
        self.blocks.reserve(4 * changes.size_hint().0);
        sleep.eventful.iter().for_each(|&block| self.list(block));
        changes.for_each(|change| self.wake_around(change, tree));
        self.blocks.iter().for_each(|&block| self.listed[block as usize / 64] = 0);
        Some(std::mem::take(&mut self.blocks))
    }

    /// A node that is a leaf no longer is passed over, as its successors have changes of their own.
    #[inline]
    fn wake_around(&mut self, Change { block, places }: Change, tree: &Tree) {
        let (header, halo) = (&tree.blocks[block as usize], &tree.halos[block as usize]);
        self.list(block);
        let among_equals = set_bits(places & header.leaves & !header.bordering);
        for beside in set_bits(among_equals.fold(0, |all, place| all | HALO_BESIDE[place])) {
            self.list(halo[beside] / BLOCK as NodeId);
        }
        for place in set_bits(places & header.bordering) {
            let others = tree.neighbours(block * BLOCK as NodeId + place as NodeId);
            others.iter().for_each(|other| self.list(other / BLOCK as NodeId));
        }
    }

    #[inline]
    fn list(&mut self, block: u32) {
        let (word, bit) = (&mut self.listed[block as usize / 64], 1 << (block % 64));
        if *word & bit == 0 {
            *word |= bit;
            self.blocks.push(block);
        }
    }
}
