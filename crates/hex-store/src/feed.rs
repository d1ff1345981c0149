//! The change feed: which chunks changed, were loaded or were evicted.
//!
//! Events are numbered in order, and a cursor is the number of the next one that its reader has not
//! seen. The feed keeps only two events for a chunk, its latest change and its latest load or
//! eviction, in a list that has the newest first. A reader walks that list back to its cursor, and
//! so meets each chunk of its answer once, however often the chunk was written.

use std::sync::Arc;

use hex_core::{ChunkKey, FieldSet};
use lru::LruCache;

use crate::write_log::{Footprint, WriteLog};

/// How far one reader has read a world's changes. From [`change_cursor`].
///
/// A world records changes only while it has a cursor.
///
/// [`change_cursor`]: crate::HexWorld::change_cursor
#[derive(Clone, Debug)]
pub struct ChangeCursor {
    feed: Arc<()>,
    /// A share in the span of 1024 events that the reader has come to. While that is held, the feed
    /// keeps the span's events and all later ones, up to its capacity.
    _span: Arc<u64>,
    next: u64,
    decay_steps: u64,
}

/// What happened since a reader last looked. Each list is in key order and names a chunk once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// Chunks that were created, written or removed, in which a cell died, or that a restore made
    /// different. Mere ageing is not a change.
    pub changed: Vec<ChunkKey>,
    /// Chunks that came into a sparse world's memory and are still there.
    pub loaded: Vec<ChunkKey>,
    /// Chunks that left a sparse world's memory and have not come back.
    pub evicted: Vec<ChunkKey>,
    /// Whether the ages of all filled cells have moved: decay steps were taken, or undone.
    pub aged: bool,
    /// For each of `changed`, the fields that may have changed.
    fields: Vec<FieldSet>,
}

impl Changes {
    /// Those of the [`changed`](Self::changed) chunks in which one of `fields` may have changed.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{ColorField, FieldSet, HeightField};
    ///
    /// let mut world = hex_store::world_empty();
    /// world.ensure_chunk((0, 0));
    /// let mut cursor = world.change_cursor();
    /// *world.field_mut::<HeightField>((0, 0)).unwrap() = 9;
    /// let changes = world.changes(&mut cursor)?;
    /// assert_eq!(changes.touching(FieldSet::of::<HeightField>()).count(), 1);
    /// assert_eq!(changes.touching(FieldSet::of::<ColorField>()).count(), 0);
    /// # Ok::<(), hex_store::Resync>(())
    /// ```
    pub fn touching(&self, fields: FieldSet) -> impl Iterator<Item = ChunkKey> {
        let changes = self.changed.iter().zip(&self.fields);
        changes.filter(move |(_, changed)| changed.intersects(fields)).map(|(&key, _)| key)
    }

    /// Whether no chunk changed, came or left. Cells may still have [`aged`](Self::aged).
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.loaded.is_empty() && self.evicted.is_empty()
    }
}

/// The reader fell too far behind, or the world was replaced or rolled back. It must take
/// everything as changed. Its cursor now stands at the present.
///
/// # Examples
///
/// ```
/// # use hex_store::*;
/// let (old_game, new_game) = (world_empty(), world_empty());
/// let mut cursor = old_game.change_cursor();
/// assert_eq!(new_game.changes(&mut cursor), Err(Resync)); // Redraw everything,
/// assert!(new_game.changes(&mut cursor)?.is_empty()); // and go on with the same cursor.
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the changes since this reader last looked are no longer known")]
pub struct Resync;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Changed(FieldSet),
    Loaded,
    Evicted,
}

/// A chunk's latest event of one kind.
#[derive(Debug)]
struct Latest {
    number: u64,
    event: Event,
    /// The fields that earlier changes touched and this one did not, in two groups, newest first.
    /// Each has the number of its change, so that a reader is told only of those that it has not
    /// seen. Older fields join the second group, which at worst reports a field twice.
    earlier: [(u64, FieldSet); 2],
}

impl Latest {
    /// Makes `event` the latest, and remembers which fields only earlier changes touched.
    fn follow(&mut self, number: u64, event: Event) {
        if let (Event::Changed(last), Event::Changed(fields)) = (self.event, event) {
            let groups = [(self.number, last), self.earlier[0], self.earlier[1]];
            let groups = groups.map(|(number, group)| (number, group.without(fields)));
            let mut groups = groups.into_iter().filter(|(_, group)| !group.is_empty());
            self.earlier = std::array::from_fn(|_| groups.next().unwrap_or_default());
            groups.for_each(|(_, oldest)| self.earlier[1].1 |= oldest);
        }
        (self.number, self.event) = (number, event);
    }

    /// The fields of the earlier changes numbered `first` or more.
    fn earlier_since(&self, first: u64) -> FieldSet {
        let unread = self.earlier.iter().filter(|(number, _)| *number >= first);
        unread.fold(FieldSet::NONE, |all, &(_, fields)| all | fields)
    }
}

/// A world's change feed.
#[derive(Debug)]
pub(crate) struct Feed {
    /// Every cursor has a clone of this. Its address tells a cursor of this feed from another's,
    /// and its reference count tells whether there are any.
    readers: Arc<()>,
    /// The number of the first event of the current span. Events are forgotten in spans of 1024,
    /// once no cursor holds that span or an earlier one.
    span: Arc<u64>,
    /// The earlier spans that a cursor may still hold, oldest first.
    past_spans: Vec<Arc<u64>>,
    /// The latest events, keyed by chunk and by whether the event is a change.
    latest: LruCache<(ChunkKey, bool), Latest, ahash::RandomState>,
    pub(crate) capacity: usize,
    next: u64,
    /// Events numbered below this may have been forgotten.
    horizon: u64,
    /// The finer log that sleeping rules read. Every change is passed on to it.
    pub(crate) writes: WriteLog,
}

impl Feed {
    pub(crate) const DEFAULT_CAPACITY: usize = 1 << 16;

    const EVENTS_PER_SPAN: u64 = 1 << 10;

    pub(crate) fn new(capacity: usize) -> Self {
        let latest = LruCache::unbounded_with_hasher(ahash::RandomState::new());
        let (readers, span) = (Arc::new(()), Arc::new(0));
        let (past_spans, writes) = (Vec::new(), WriteLog::default());
        Self { readers, span, past_spans, latest, capacity, next: 0, horizon: 0, writes }
    }

    /// Whether the feed or the log of writes has a reader.
    #[inline]
    pub(crate) fn is_read(&self) -> bool {
        self.has_cursor() || self.writes.is_on()
    }

    #[inline]
    pub(crate) fn has_cursor(&self) -> bool {
        Arc::strong_count(&self.readers) > 1
    }

    /// Records an event. If it is a change, any cell of the chunk may have changed.
    #[inline]
    pub(crate) fn record(&mut self, key: ChunkKey, event: Event) {
        self.record_within(key, event, Footprint::ALL);
    }

    /// Records an event. If it is a change, only `cells` may have changed.
    #[inline]
    pub(crate) fn record_within(&mut self, key: ChunkKey, event: Event, cells: Footprint) {
        if let Event::Changed(fields) = event {
            self.writes.record(key, fields, cells);
        }
        self.tell_cursors(key, event);
    }

    /// Records an event for the cursors alone, as the log of writes has been told already.
    #[inline]
    pub(crate) fn tell_cursors(&mut self, key: ChunkKey, event: Event) {
        if self.has_cursor() {
            self.push(key, event);
        }
    }

    fn push(&mut self, key: ChunkKey, event: Event) {
        let (number, is_change) = (self.next, matches!(event, Event::Changed(_)));
        let first = || Latest { number, event, earlier: Default::default() };
        self.latest.get_or_insert_mut((key, is_change), first).follow(number, event);
        self.next += 1;
        while self.latest.len() > self.capacity
            && let Some((_, Latest { number, .. })) = self.latest.pop_lru()
        {
            self.horizon = number + 1;
        }
        if self.next.is_multiple_of(Self::EVENTS_PER_SPAN) {
            self.begin_span();
        }
    }

    /// Starts a new span, and forgets the spans that every reader has passed. So the feed stays
    /// small while its readers keep up.
    fn begin_span(&mut self) {
        self.past_spans.push(std::mem::replace(&mut self.span, Arc::new(self.next)));
        self.past_spans.retain(|span| Arc::strong_count(span) > 1);
        let needed = **self.past_spans.first().unwrap_or(&self.span);
        while self.latest.peek_lru().is_some_and(|(_, latest)| latest.number < needed) {
            self.latest.pop_lru();
        }
    }

    pub(crate) fn cursor(&self, decay_steps: u64) -> ChangeCursor {
        ChangeCursor {
            feed: self.readers.clone(),
            _span: self.span.clone(),
            next: self.next,
            decay_steps,
        }
    }

    pub(crate) fn since(&self, cursor: &ChangeCursor, decay_steps: u64) -> Result<Changes, Resync> {
        if !Arc::ptr_eq(&cursor.feed, &self.readers) || cursor.next < self.horizon {
            return Err(Resync);
        }
        let mut changes = Changes { aged: cursor.decay_steps != decay_steps, ..Changes::default() };
        let mut changed = Vec::new();
        let unread = self.latest.iter().take_while(|(_, latest)| latest.number >= cursor.next);
        for (&(key, _), latest) in unread {
            match latest.event {
                Event::Changed(last) => {
                    changed.push((key, last | latest.earlier_since(cursor.next)))
                }
                Event::Loaded => changes.loaded.push(key),
                Event::Evicted => changes.evicted.push(key),
            }
        }
        changed.sort_unstable_by_key(|&(key, _)| key);
        (changes.changed, changes.fields) = changed.into_iter().unzip();
        changes.loaded.sort_unstable();
        changes.evicted.sort_unstable();
        Ok(changes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_reader_has_yet_to_read_is_kept() {
        let mut feed = Feed::new(Feed::DEFAULT_CAPACITY);
        let (mut keen, mut idle) = (feed.cursor(0), None);
        for q in 0..20_000 {
            if q == 15_000 {
                assert!(feed.latest.len() <= 2 * Feed::EVENTS_PER_SPAN as usize);
                idle = Some(keen.clone());
            }
            feed.record(ChunkKey::new(q, 0), Event::Loaded);
            assert_eq!(feed.since(&keen, 0).unwrap().loaded, [ChunkKey::new(q, 0)]);
            keen = feed.cursor(0);
        }
        assert_eq!(feed.since(&idle.unwrap(), 0).unwrap().loaded.len(), 5000);
    }
}
