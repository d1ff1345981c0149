//! Which chunks the foci want, and which of those are still to load.
//!
//! A plan is made when the foci move. From then on it is kept up chunk by chunk, so a call costs
//! what it loads, however much is wanted.

use std::collections::BTreeSet;

use ahash::AHashMap;
use hex_core::ChunkKey;

/// The rank of a chunk that a focus reaches, but that is known to be empty.
const UNRANKED: usize = usize::MAX;

/// The wanted chunks are ranked, nearest first. With room for `n` pages the first `n - 1` are
/// pinned. The next is the *guest*: it gets the page that all other use of the world goes through.
#[derive(Default)]
pub(super) struct Plan {
    wanted: Vec<ChunkKey>,
    /// Of every chunk that a focus reaches.
    ranks: AHashMap<ChunkKey, usize>,
    guest_rank: usize,
    /// Whether the guest has been in memory.
    guest_came: bool,
    /// The failures and the rank of each chunk to load, so that one that fails waits its turn
    /// behind the others.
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
        let (mut ranks, mut wanted) = (AHashMap::with_capacity(nearest.len()), Vec::new());
        for (_, key) in nearest {
            ranks.entry(key).or_insert_with(|| {
                if !needs_page(key) {
                    return UNRANKED;
                }
                wanted.push(key);
                wanted.len() - 1
            });
        }
        let mut failures = self.failures.clone();
        failures.retain(|key, _| ranks.contains_key(key));
        let guest_rank = page_capacity - 1;
        let guest_came = self.guest_came && self.guest() == wanted.get(guest_rank).copied();
        Self { wanted, ranks, guest_rank, guest_came, queue: BTreeSet::new(), failures }
    }

    pub(super) fn wanted_count(&self) -> usize {
        self.wanted.len()
    }

    /// The wanted chunks that there is room for, nearest first.
    pub(super) fn fitting(&self) -> &[ChunkKey] {
        &self.wanted[..self.wanted.len().min(self.guest_rank + 1)]
    }

    pub(super) fn guest(&self) -> Option<ChunkKey> {
        self.wanted.get(self.guest_rank).copied()
    }

    /// The guest, if it is not to be loaded again. Once the foci want more than fits, bringing it
    /// back would only push out what the game is using, on every call.
    pub(super) fn spent_guest(&self) -> Option<ChunkKey> {
        self.guest().filter(|_| self.guest_came && self.wanted.len() > self.guest_rank + 1)
    }

    #[inline]
    pub(super) fn reaches(&self, key: ChunkKey) -> bool {
        !self.ranks.is_empty() && self.ranks.contains_key(&key)
    }

    pub(super) fn wants(&self, key: ChunkKey) -> bool {
        self.rank(key) != UNRANKED
    }

    pub(super) fn fits(&self, key: ChunkKey) -> bool {
        self.rank(key) <= self.guest_rank
    }

    /// The chunks to load, in turn.
    pub(super) fn queue(&self) -> impl ExactSizeIterator<Item = ChunkKey> {
        self.queue.iter().map(|&(_, rank)| self.wanted[rank])
    }

    /// Queues a chunk that is not in memory, if there is room for it.
    pub(super) fn note_missing(&mut self, key: ChunkKey) {
        self.note_rank(self.rank(key), false);
    }

    /// Returns whether to pin the chunk.
    #[inline]
    pub(super) fn note_resident(&mut self, key: ChunkKey) -> bool {
        !self.wanted.is_empty() && self.note_rank(self.rank(key), true)
    }

    /// Records whether the chunk of this rank is in memory, and returns whether it is one to pin.
    pub(super) fn note_rank(&mut self, rank: usize, in_memory: bool) -> bool {
        let is_guest = rank == self.guest_rank;
        if rank <= self.guest_rank && in_memory {
            self.guest_came |= is_guest;
            if !self.queue.is_empty() {
                self.queue.remove(&self.turn(rank));
            }
        } else if rank < self.guest_rank || is_guest && self.spent_guest().is_none() {
            self.queue.insert(self.turn(rank));
        }
        rank < self.guest_rank
    }

    /// Sends a chunk that fits to the back of the queue.
    pub(super) fn note_failed(&mut self, key: ChunkKey) {
        self.queue.remove(&self.turn(self.rank(key)));
        let failures = self.failures.entry(key).or_default();
        *failures = failures.saturating_add(1);
        self.note_missing(key);
    }

    fn rank(&self, key: ChunkKey) -> usize {
        self.ranks.get(&key).copied().unwrap_or(UNRANKED)
    }

    fn turn(&self, rank: usize) -> (u32, usize) {
        (self.failures.get(&self.wanted[rank]).copied().unwrap_or(0), rank)
    }
}
