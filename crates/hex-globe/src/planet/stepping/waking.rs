//! Which leaves a steady rule has to step.

use hex_core::set_bits;

use crate::changes::{Change, Changes, Mark};
use crate::tree::{BLOCK, NodeId, Tree};

/// A leaf takes about this many times as long by itself as in a step of them all.
const ALONE_COST: usize = 4;

/// What is remembered of a steady rule's last step.
pub(super) struct Sleep {
    /// The end of the log just before the step's own changes.
    pub(super) mark: Mark,
    /// The leaves that may have counted events. They will count them again, so they stay awake.
    pub(super) eventful: Vec<Change>,
}

/// Lists leaves, each once.
#[derive(Default)]
pub(super) struct Waker {
    /// A bit for each node that is listed. All are clear between steps.
    listed: Vec<u64>,
}

impl Waker {
    /// The leaves that have changed or touch one that has, unless it is quicker to step them all.
    ///
    /// A node that is a leaf no longer is passed over, as its successors have changes of their own.
    pub(super) fn wake(
        &mut self,
        sleep: &Sleep,
        tree: &Tree,
        changes: &Changes,
    ) -> Option<Vec<NodeId>> {
        let (changes, most) = (changes.since(sleep.mark)?, tree.leaf_count / ALONE_COST);
        if sleep.eventful.len() > most {
            return None;
        }
        let leaves_of = |Change { block, places }| {
            let places = set_bits(places & tree.blocks[block as usize].leaves);
            places.map(move |place| block * BLOCK as NodeId + place as NodeId)
        };
        self.listed.resize(tree.nodes.len().div_ceil(64), 0);
        let (mut changed, mut awake) = (Vec::new(), Vec::new());
        changes.for_each(|change| changed.extend(leaves_of(change)));
        sleep.eventful.iter().for_each(|&change| awake.extend(leaves_of(change)));
        awake.reserve(BLOCK * changed.len());
        for id in changed {
            awake.push(id);
            match tree.neighbours(id) {
                &[a, b, c, d, e, f] => awake.extend([a, b, c, d, e, f]),
                others => awake.extend(others),
            }
        }
        let mut count = 0;
        for nth in 0..awake.len() {
            let id = awake[nth];
            let (word, bit) = (&mut self.listed[id as usize / 64], 1 << (id % 64));
            awake[count] = id;
            count += usize::from(std::mem::replace(word, *word | bit) & bit == 0);
        }
        awake.truncate(count);
        awake.iter().for_each(|&id| self.listed[id as usize / 64] = 0);
        (awake.len() <= most).then_some(awake)
    }
}
