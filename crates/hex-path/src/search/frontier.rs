//! The cells that a search has reached and not yet stepped out of.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::labels::{Label, Labels, Node};
use super::queue::{Queue, Ranked};

/// The cells waiting to be expanded.
pub(crate) struct Frontier {
    /// The rank being expanded. Every label of this rank or lower is final.
    pub(crate) rank: u64,
    /// The cells of that rank, the newest on top.
    pub(super) now: Stack,
    /// Cells labelled while this rank is expanded, on their way to the queue.
    pub(super) later: Stack,
    queue: Queue<Label, 5>,
    /// The cells whose ranks do not fit a word, as rank, serial number and node. The serial number
    /// keeps equal ranks in the order that they came in.
    wide: BinaryHeap<Reverse<(u64, u64, Node)>>,
    wide_count: u64,
}

impl Ranked for Label {
    #[inline(always)]
    fn queue_rank(self) -> u64 {
        self.rank().into()
    }
}

impl Frontier {
    pub(super) fn new() -> Self {
        let (now, later, wide) = Default::default();
        Self { rank: 0, now, later, queue: Queue::new(), wide, wide_count: 0 }
    }

    pub(super) fn clear(&mut self) {
        (self.rank, self.now.len, self.later.len) = (0, 0, 0);
        self.queue.clear();
        self.wide.clear();
    }

    /// The cell of the present rank that would be expanded next.
    #[inline]
    pub(crate) fn newest(&self) -> Option<Node> {
        self.now.top().map(|label| label.node)
    }

    pub(super) fn push_wide(&mut self, rank: u64, node: Node) {
        self.wide_count += 1;
        self.wide.push(Reverse((rank, self.wide_count, node)));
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
    /// Entries whose cells have since found a better way are dropped here, unless all labels
    /// `are_final` from the first.
    #[inline]
    pub(super) fn advance(&mut self, labels: &Labels, are_final: bool) -> bool {
        let Self { rank, now, later, queue, .. } = self;
        for &label in &later.items[..std::mem::take(&mut later.len)] {
            queue.push(label);
        }
        while now.len == 0 {
            let lowest = queue.take_lowest(|run| {
                let (spare, mut kept) = (now.spare(run.len()), 0);
                if are_final {
                    spare.copy_from_slice(run);
                    return now.len += run.len();
                }
                for &label in run {
                    spare[kept] = label;
                    kept += usize::from(labels.label(label.node).word == label.word);
                }
                now.len += kept;
            });
            let Some(lowest) = lowest else { return self.advance_wide(labels) };
            *rank = lowest;
        }
        true
    }

    #[cold]
    fn advance_wide(&mut self, labels: &Labels) -> bool {
        while let Some(&Reverse((rank, _, node))) = self.wide.peek()
            && (self.now.len == 0 || rank == self.rank)
        {
            self.wide.pop();
            if labels.rank(node) == Some(rank) {
                self.rank = rank;
                self.now.push(labels.label(node));
            }
        }
        self.now.len > 0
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
