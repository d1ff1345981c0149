//! The record of which chunks changed, were loaded or were evicted.

use std::sync::Arc;

use hex_core::{ChunkKey, FieldSet};
use lru::LruCache;

/// How far one reader has read a world's changes. From [`change_cursor`].
///
/// A world records changes only while it has a cursor.
///
/// [`change_cursor`]: crate::HexWorld::change_cursor
#[derive(Clone, Debug)]
pub struct ChangeCursor {
    feed: Arc<()>,
    /// Held so that the feed keeps this era's events, and all since.
    _era: Arc<u64>,
    next: u64,
    pub(crate) decay_steps: u64,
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
    /// Whether the ages of all filled cells have moved: decay steps were taken, or undone.
    pub aged: bool,
}

impl Changes {
    /// Those of the [`changed`](Self::changed) chunks in which one of `fields` may have changed.
    pub fn touching(&self, fields: FieldSet) -> impl Iterator<Item = ChunkKey> {
        self.changed.iter().copied().filter(move |_| !fields.is_empty())
    }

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
    /// The first event of the current era, which new cursors share, and of the earlier eras that
    /// may still have a cursor, oldest first.
    era: Arc<u64>,
    past_eras: Vec<Arc<u64>>,
    /// By chunk and whether it is a change: the event's number, and the event.
    latest: LruCache<(ChunkKey, bool), (u64, Event), ahash::RandomState>,
    pub(crate) capacity: usize,
    next: u64,
    /// Events numbered below this may have been forgotten.
    horizon: u64,
}

impl Feed {
    pub(crate) const DEFAULT_CAPACITY: usize = 1 << 16;

    const EVENTS_PER_ERA: u64 = 1 << 10;

    pub(crate) fn new(capacity: usize) -> Self {
        let latest = LruCache::unbounded_with_hasher(ahash::RandomState::new());
        let (readers, era) = (Arc::new(()), Arc::new(0));
        Self { readers, era, past_eras: Vec::new(), latest, capacity, next: 0, horizon: 0 }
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
        if self.next.is_multiple_of(Self::EVENTS_PER_ERA) {
            self.begin_era();
        }
    }

    /// Forgets what every reader has read, so that readers who keep up cost no growing memory.
    fn begin_era(&mut self) {
        self.past_eras.push(std::mem::replace(&mut self.era, Arc::new(self.next)));
        self.past_eras.retain(|era| Arc::strong_count(era) > 1);
        let needed = **self.past_eras.first().unwrap_or(&self.era);
        while self.latest.peek_lru().is_some_and(|(_, (number, _))| *number < needed) {
            self.latest.pop_lru();
        }
    }

    pub(crate) fn cursor(&self) -> ChangeCursor {
        ChangeCursor {
            feed: self.readers.clone(),
            _era: self.era.clone(),
            next: self.next,
            decay_steps: 0,
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_reader_has_yet_to_read_is_kept() {
        let mut feed = Feed::new(Feed::DEFAULT_CAPACITY);
        let (mut keen, mut idle) = (feed.cursor(), None);
        for q in 0..20_000 {
            if q == 15_000 {
                assert!(feed.latest.len() <= 2 * Feed::EVENTS_PER_ERA as usize);
                idle = Some(keen.clone());
            }
            feed.record(ChunkKey::new(q, 0), Event::Loaded);
            assert_eq!(feed.since(&keen).unwrap().loaded, [ChunkKey::new(q, 0)]);
            keen = feed.cursor();
        }
        assert_eq!(feed.since(&idle.unwrap()).unwrap().loaded.len(), 5000);
    }
}
