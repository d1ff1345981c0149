//! The cells that a search has reached and not yet stepped out of.

use super::labels::{Label, Labels};
use super::queue::Queue;

/// The cells waiting to be expanded.
pub(crate) struct Frontier {
    /// The rank being expanded. Every label of this rank or lower is final.
    pub(crate) rank: u64,
    /// The cells of that rank, the newest on top.
    pub(super) now: Stack,
    /// Cells labelled while this rank is expanded, on their way to the queue.
    pub(super) later: Stack,
    pub(super) queue: Queue,
}

impl Frontier {
    pub(super) fn new() -> Self {
        Self { rank: 0, now: Stack::default(), later: Stack::default(), queue: Queue::new() }
    }

    pub(super) fn clear(&mut self) {
        (self.rank, self.now.len, self.later.len) = (0, 0, 0);
        self.queue.clear();
    }

    /// Moves the cells of the present rank from `later`, past its first `skip`, to `now`.
    #[inline(always)]
    pub(super) fn keep_present(&mut self, skip: usize) {
        let fresh = &mut self.later.items[skip..self.later.len];
        let (now, mut moved) = (self.now.spare(fresh.len()), 0);
        for index in 0..fresh.len() {
            let label = fresh[index];
            (now[moved], fresh[index - moved]) = (label, label);
            moved += usize::from(u64::from(label.rank()) == self.rank);
        }
        self.now.len += moved;
        self.later.len -= moved;
    }

    /// Refills `now` from the lowest rank that has cells, and returns whether there is one.
    /// Entries whose cells have since found a better way are dropped here.
    pub(super) fn advance(&mut self, labels: &Labels) -> bool {
        let Self { rank, now, later, queue } = self;
        for label in &later.items[..std::mem::take(&mut later.len)] {
            queue.push(label.rank().into(), label.node);
        }
        while now.len == 0 {
            let lowest = queue.take_lowest(|run| {
                let (spare, mut kept) = (now.spare(run.len()), 0);
                for &(rank, node) in run {
                    spare[kept] = labels.label(node);
                    kept += usize::from(labels.has_rank(node, rank));
                }
                now.len += kept;
            });
            let Some(lowest) = lowest else { return false };
            *rank = lowest;
        }
        true
    }
}

/// A stack that can be written past its top, so that a conditional push needs no branch: write
/// the item anyway, and add 0 or 1 to `len`.
#[derive(Default)]
pub(super) struct Stack {
    pub(super) items: Vec<Label>,
    pub(super) len: usize,
}

impl Stack {
    /// The `count` places above the top.
    #[inline(always)]
    pub(super) fn spare(&mut self, count: usize) -> &mut [Label] {
        if self.items.len() < self.len + count {
            self.grow(count);
        }
        &mut self.items[self.len..][..count]
    }

    #[inline(always)]
    pub(super) fn top(&self) -> Option<Label> {
        self.items.get(self.len.wrapping_sub(1)).copied()
    }

    #[inline]
    pub(super) fn push(&mut self, item: Label) {
        self.spare(1)[0] = item;
        self.len += 1;
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        self.items.resize(2 * (self.len + count), Label::default());
    }
}
