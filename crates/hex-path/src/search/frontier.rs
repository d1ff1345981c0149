//! The cells that a search has reached and not yet stepped out of.

use super::queue::Queue;
use super::{Labels, Node};

/// The cells waiting to be expanded.
pub(crate) struct Frontier {
    /// The rank being expanded. Every label of this rank or lower is final.
    pub(crate) rank: u64,
    /// The cells of that rank. The newest goes first, so a route search dives for its goal.
    pub(super) now: Stack<Node>,
    /// Cells labelled while this rank is expanded, with their ranks, on their way to the queue.
    pub(super) later: Stack<(u32, Node)>,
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

    /// Refills `now` from the lowest rank that has cells, and returns whether there is one.
    /// Entries whose cells have since found a better way are dropped here.
    pub(super) fn advance(&mut self, labels: &Labels) -> bool {
        let Self { rank, now, later, queue } = self;
        for &(rank, node) in &later.items[..std::mem::take(&mut later.len)] {
            queue.push(rank.into(), node);
        }
        while now.len == 0 {
            let lowest = queue.take_lowest(|run| {
                let (spare, mut kept) = (now.spare(run.len()), 0);
                for &(rank, node) in run.iter().rev() {
                    spare[kept] = node;
                    kept += usize::from(labels.rank(node) == Some(rank));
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
pub(super) struct Stack<T> {
    pub(super) items: Vec<T>,
    pub(super) len: usize,
}

impl<T: Copy + Default> Stack<T> {
    /// The `count` places above the top.
    #[inline(always)]
    pub(super) fn spare(&mut self, count: usize) -> &mut [T] {
        if self.items.len() < self.len + count {
            self.grow(count);
        }
        &mut self.items[self.len..][..count]
    }

    #[inline(always)]
    pub(super) fn top(&self) -> Option<T> {
        self.items.get(self.len.wrapping_sub(1)).copied()
    }

    pub(super) fn push(&mut self, item: T) {
        self.spare(1)[0] = item;
        self.len += 1;
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        self.items.resize(2 * (self.len + count), T::default());
    }
}
