//! A log of where the leaves have changed, which sleeping rules and checkpoints each follow.

use std::collections::VecDeque;

use crate::tree::{BLOCK, NodeId, Tree};

/// Nodes of one block that have a new state, or have become leaves or ceased to be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub(crate) block: u32,
    /// A bit for each node.
    pub(crate) places: u8,
}

impl Change {
    #[inline]
    pub(crate) fn of_node(id: NodeId) -> Self {
        Self { block: id / BLOCK as u32, places: 1 << (id as usize % BLOCK) }
    }

    /// Every node of the block that holds `id`.
    pub(crate) fn of_siblings(id: NodeId) -> Self {
        Self { places: u8::MAX, ..Self::of_node(id) }
    }
}

/// A place in the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mark(u64);

/// The latest changes. A reader that is further behind does better to look at every block.
#[derive(Clone, Debug, Default)]
pub(crate) struct Changes {
    latest: VecDeque<Change>,
    /// How many changes came before `latest`, and have been dropped.
    forgotten: u64,
}

impl Changes {
    /// The most changes that are kept.
    #[inline]
    pub(crate) fn capacity(tree: &Tree) -> usize {
        (tree.blocks.len() / 8).max(64)
    }

    #[inline]
    pub(crate) fn note(&mut self, change: Change, tree: &Tree) {
        if self.latest.len() >= Self::capacity(tree) {
            self.latest.pop_front();
            self.forgotten += 1;
        }
        self.latest.push_back(change);
    }

    /// Notes that any node may have changed or moved.
    pub(crate) fn note_all(&mut self) {
        self.forgotten = self.end().0 + 1;
        self.latest.clear();
    }

    pub(crate) fn end(&self) -> Mark {
        Mark(self.forgotten + self.latest.len() as u64)
    }

    /// The changes after `mark`, unless some have been forgotten.
    pub(crate) fn since(&self, mark: Mark) -> Option<impl Iterator<Item = Change>> {
        Some(self.latest.range(mark.0.checked_sub(self.forgotten)? as usize..).copied())
    }
}
