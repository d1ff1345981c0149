//! The record of which chunks changed, were loaded or were evicted.

use std::sync::Arc;

use hex_core::ChunkKey;
use lru::LruCache;

/// How far one reader has read a world's changes. From [`change_cursor`].
///
/// A world records changes only while it has a cursor.
///
/// [`change_cursor`]: crate::HexWorld::change_cursor
#[derive(Clone, Debug)]
pub struct ChangeCursor {
    feed: Arc<()>,
    next: u64,
}

/// What happened since a reader last looked. Each list is in key order and names a chunk once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// Chunks that were created, written or removed, or in which a cell died. Mere ageing is not
    /// a change.
    pub changed: Vec<ChunkKey>,
    /// Chunks that came into a sparse world's memory and are still there.
    pub loaded: Vec<ChunkKey>,
    /// Chunks that left a sparse world's memory and have not come back.
    pub evicted: Vec<ChunkKey>,
}

impl Changes {
    /// Whether nothing happened.
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.loaded.is_empty() && self.evicted.is_empty()
    }
}

/// The reader fell too far behind, or the world was replaced or rolled back. It must take
/// everything as changed. Its cursor now stands at the present.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the changes since this reader last looked are no longer known")]
pub struct Resync;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Changed,
    Loaded,
    Evicted,
}

/// Keeps each chunk's latest change and latest move, newest first, so that a reader walks exactly
/// its answer however often a chunk was hit.
#[derive(Debug)]
pub(crate) struct Feed {
    /// Shared with every cursor: its address names the feed, and its count tells who is reading.
    readers: Arc<()>,
    /// By chunk and whether it is a change: the event's number, and the event.
    latest: LruCache<(ChunkKey, bool), (u64, Event), ahash::RandomState>,
    pub(crate) capacity: usize,
    next: u64,
    /// Events numbered below this may have been forgotten.
    horizon: u64,
}

impl Feed {
    pub(crate) const DEFAULT_CAPACITY: usize = 1 << 16;

    pub(crate) fn new(capacity: usize) -> Self {
        let latest = LruCache::unbounded_with_hasher(ahash::RandomState::new());
        Self { readers: Arc::new(()), latest, capacity, next: 0, horizon: 0 }
    }

    #[inline]
    pub(crate) fn is_read(&self) -> bool {
        Arc::strong_count(&self.readers) > 1
    }

    #[inline]
    pub(crate) fn record(&mut self, key: ChunkKey, event: Event) {
        if self.is_read() {
            self.push(key, event);
        }
    }

    fn push(&mut self, key: ChunkKey, event: Event) {
        self.latest.put((key, event == Event::Changed), (self.next, event));
        self.next += 1;
        while self.latest.len() > self.capacity
            && let Some((_, (number, _))) = self.latest.pop_lru()
        {
            self.horizon = number + 1;
        }
    }

    pub(crate) fn cursor(&self) -> ChangeCursor {
        ChangeCursor { feed: self.readers.clone(), next: self.next }
    }

    pub(crate) fn since(&self, cursor: &ChangeCursor) -> Result<Changes, Resync> {
        if !Arc::ptr_eq(&cursor.feed, &self.readers) || cursor.next < self.horizon {
            return Err(Resync);
        }
        let mut changes = Changes::default();
        let unread = self.latest.iter().take_while(|(_, (number, _))| *number >= cursor.next);
        for (&(key, _), (_, event)) in unread {
            match event {
                Event::Changed => changes.changed.push(key),
                Event::Loaded => changes.loaded.push(key),
                Event::Evicted => changes.evicted.push(key),
            }
        }
        for keys in [&mut changes.changed, &mut changes.loaded, &mut changes.evicted] {
            keys.sort_unstable();
        }
        Ok(changes)
    }
}
