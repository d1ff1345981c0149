//! The decay step at which each chunk next needs attention.

use hex_core::set_bits;

use crate::directory::ChunkId;
use crate::id_set::Id;

/// The due step of a chunk that needs no attention until something changes.
pub(crate) const NEVER: u64 = u64::MAX;

const BLOCK: usize = 64;

/// Due steps by directory entry, with a lower bound for each block of 64 and for the whole.
///
/// A step skips the blocks that are not due, so a sleeping chunk costs it 1/64 of a comparison,
/// and a step in which nothing is due costs one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Schedule {
    blocks: Vec<[u64; BLOCK]>,
    block_bounds: Vec<u64>,
    bound: u64,
}

impl Schedule {
    /// No chunk is due before this step.
    #[inline]
    pub(crate) fn earliest(&self) -> u64 {
        self.bound
    }

    pub(crate) fn get(&self, id: ChunkId) -> u64 {
        self.blocks.get(id.index() / BLOCK).map_or(NEVER, |block| block[id.index() % BLOCK])
    }

    #[inline]
    pub(crate) fn set(&mut self, id: ChunkId, due: u64) {
        let block = id.index() / BLOCK;
        if self.blocks.len() <= block {
            self.blocks.resize(block + 1, [NEVER; BLOCK]);
            self.block_bounds.resize(block + 1, NEVER);
        }
        self.blocks[block][id.index() % BLOCK] = due;
        self.block_bounds[block] = self.block_bounds[block].min(due);
        self.bound = self.bound.min(due);
    }

    /// Appends the chunks due by step `now`. The bounds then leave those out, so the caller must
    /// [`set`](Self::set) a new step for each.
    #[inline(always)]
    pub(crate) fn take_due(&mut self, now: u64, due: &mut Vec<ChunkId>) {
        self.bound = NEVER;
        for (i, (block, bound)) in self.blocks.iter().zip(&mut self.block_bounds).enumerate() {
            if *bound <= now {
                let (mut found, mut rest) = (0u64, NEVER);
                for (j, &step) in block.iter().enumerate() {
                    found |= u64::from(step <= now) << j;
                    rest = rest.min(if step <= now { NEVER } else { step });
                }
                due.extend(set_bits(found).map(|j| ChunkId::new(i * BLOCK + j)));
                *bound = rest;
            }
            self.bound = self.bound.min(*bound);
        }
    }
}
