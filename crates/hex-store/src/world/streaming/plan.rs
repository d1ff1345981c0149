//! Which chunks the foci want, and which of those are still to load.
//!
//! A plan is made when the foci move. From then on it is kept up chunk by chunk, so a call costs
//! what it loads, however much is wanted.

use std::collections::BTreeSet;

use ahash::AHashMap;
use hex_core::ChunkKey;

/// The chunks that the foci reach, each with a *rank*: its place in order of distance. Those that
/// need a page are *wanted*. With room for `n` pages, the wanted chunks divide like this:
///
/// ```text
/// nearest                                                    farthest
/// | the first n - 1: pinned | the last that fits | the shortfall: not loaded |
/// ```
///
/// The last that fits is loaded but not pinned, so that every other call has a page to evict.
#[derive(Default)]
pub(super) struct Plan {
    /// The chunks that the foci reach, by rank.
    reached: Vec<ChunkKey>,
    ranks: AHashMap<ChunkKey, usize>,
    /// The ranks of the wanted chunks, and for each rank whether it is one of them.
    wanted: BTreeSet<usize>,
    is_wanted: Vec<bool>,
    page_capacity: usize,
    /// The rank of the last chunk that fits, if the foci fill the budget.
    last: Option<usize>,
    /// Whether the last chunk that fits has been in memory since it became the last.
    last_came: bool,
    /// The chunks to load, each as its count of failed loads and its rank. So one that fails waits
    /// its turn behind the others.
    queue: BTreeSet<(u32, usize)>,
    failures: AHashMap<ChunkKey, u32>,
}

impl Plan {
    /// The plan that follows this one. `reached` has chunks with their distances, and may repeat
    /// them. The caller must pass each chunk that fits to [`note_rank`](Self::note_rank).
    pub(super) fn next(
        &self,
        reached: impl Iterator<Item = (ChunkKey, u64)>,
        needs_page: impl Fn(ChunkKey) -> bool,
        page_capacity: usize,
    ) -> Self {
        let mut nearest: Vec<_> = reached.map(|(key, distance)| (distance as u32, key)).collect();
        // The keys come in runs that are in order, which a stable sort makes use of.
        nearest.sort_by_key(|&(_, key)| key);
        nearest.sort_by_key(|&(distance, _)| distance);
        let (mut ranks, mut reached) = (AHashMap::with_capacity(nearest.len()), Vec::new());
        for (_, key) in nearest {
            ranks.entry(key).or_insert_with(|| {
                reached.push(key);
                reached.len() - 1
            });
        }
        let is_wanted: Vec<_> = reached.iter().map(|&key| needs_page(key)).collect();
        let wanted: BTreeSet<_> = (0..reached.len()).filter(|&rank| is_wanted[rank]).collect();
        let last = wanted.iter().nth(page_capacity - 1).copied();
        let last_came = self.last_came && self.last_fitting() == last.map(|rank| reached[rank]);
        let mut failures = self.failures.clone();
        failures.retain(|key, _| ranks.contains_key(key));
        let queue = BTreeSet::new();
        Self { reached, ranks, wanted, is_wanted, page_capacity, last, last_came, queue, failures }
    }

    /// Records whether a chunk within reach needs a page. That moves the last chunk that fits by at
    /// most one, and the caller must [`note`](Self::note) the old one, the new one and this one.
    pub(super) fn set_wanted(&mut self, key: ChunkKey, is_wanted: bool) {
        let rank = self.ranks[&key];
        if std::mem::replace(&mut self.is_wanted[rank], is_wanted) == is_wanted {
            return;
        }
        _ = if is_wanted { self.wanted.insert(rank) } else { self.wanted.remove(&rank) };
        let last = match self.last {
            _ if self.wanted.len() < self.page_capacity => None,
            None => self.wanted.last(),
            Some(last) if rank > last => return,
            Some(last) if is_wanted => self.wanted.range(..last).next_back(),
            Some(last) => self.wanted.range(last + 1..).next(),
        };
        (self.last, self.last_came) = (last.copied(), false);
    }

    pub(super) fn wanted_count(&self) -> usize {
        self.wanted.len()
    }

    /// The wanted chunks that there is room for, with their ranks, nearest first.
    pub(super) fn fitting(&self) -> impl DoubleEndedIterator<Item = (usize, ChunkKey)> {
        self.wanted
            .range(..=self.last.unwrap_or(usize::MAX))
            .map(|&rank| (rank, self.reached[rank]))
    }

    pub(super) fn last_fitting(&self) -> Option<ChunkKey> {
        self.last.map(|rank| self.reached[rank])
    }

    /// The last chunk that fits, if it is not to be loaded again. Once the foci want more than fits,
    /// bringing it back would only push out what the game is using, on every call.
    pub(super) fn displaced(&self) -> Option<ChunkKey> {
        self.last_fitting().filter(|_| self.last_came && self.wanted.len() > self.page_capacity)
    }

    #[inline]
    pub(super) fn reaches(&self, key: ChunkKey) -> bool {
        !self.ranks.is_empty() && self.ranks.contains_key(&key)
    }

    pub(super) fn fits(&self, key: ChunkKey) -> bool {
        self.ranks.get(&key).is_some_and(|&rank| self.rank_fits(rank))
    }

    fn rank_fits(&self, rank: usize) -> bool {
        self.is_wanted[rank] && self.last.is_none_or(|last| rank <= last)
    }

    /// The chunks to load, in turn.
    pub(super) fn queue(&self) -> impl ExactSizeIterator<Item = ChunkKey> {
        self.queue.iter().map(|&(_, rank)| self.reached[rank])
    }

    /// Records whether a chunk within reach is in memory, and returns whether it is one to pin.
    pub(super) fn note(&mut self, key: ChunkKey, in_memory: bool) -> bool {
        self.note_rank(self.ranks[&key], in_memory)
    }

    /// As [`note`](Self::note), by rank.
    pub(super) fn note_rank(&mut self, rank: usize, in_memory: bool) -> bool {
        let (fits, is_last) = (self.rank_fits(rank), self.last == Some(rank));
        self.last_came |= is_last && in_memory;
        if fits && !in_memory && !(is_last && self.displaced().is_some()) {
            self.queue.insert(self.turn(rank));
        } else if !self.queue.is_empty() {
            self.queue.remove(&self.turn(rank));
        }
        fits && !is_last
    }

    /// Sends a chunk that fits to the back of the queue.
    pub(super) fn note_failed(&mut self, key: ChunkKey) {
        self.queue.remove(&self.turn(self.ranks[&key]));
        let failures = self.failures.entry(key).or_default();
        *failures = failures.saturating_add(1);
        self.note(key, false);
    }

    fn turn(&self, rank: usize) -> (u32, usize) {
        (self.failures.get(&self.reached[rank]).copied().unwrap_or(0), rank)
    }
}
