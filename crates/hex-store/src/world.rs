//! The world: its state, how it is made, and what it knows without I/O.
//!
//! The modules below add one group of methods each.

mod ageing;
mod bulk;
mod cells;
mod chunks;
mod durable;
mod engine;
mod halos;
mod paging;
mod streaming;
mod writing;

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use engine::Engine;
use hex_core::{Cell, ChunkKey, Schema, Shape};
pub use streaming::{Focus, LoadJob, LoadedChunk, StreamStatus};

use crate::directory::{Directory, Record, Slot};
use crate::feed::Feed;
use crate::frame::Frame;
use crate::id_set::IdSet;
use crate::{
    AlwaysResident, ChangeCursor, Changes, Generator, PageId, Residency, Resync, StoreError,
    VectorLevel, WorldIdentity,
};

/// A hex grid of cells of schema `S`, held in chunks of 32×32 under residency `R`.
///
/// Make one through [`AlwaysResidentWorld`](crate::AlwaysResidentWorld) or
/// [`SparseResidentWorld`](crate::SparseResidentWorld). The same calls give the same cells, counts
/// and hashes under both.
///
/// A chunk *exists* once it is written or ensured, until it is removed. Reading never creates
/// one: an absent chunk reads as empty, or as scenery if there is a [`Generator`].
///
/// # Errors
///
/// A method that returns `Result<_, R::Error>` fails if it writes outside the shape, or if a
/// sparse world's store or generator fails. No earlier write is lost by that. For the default
/// world the error type is [`Never`](hex_core::Never).
pub struct HexWorld<R: Residency, S: Schema = Cell> {
    pub(crate) directory: Directory<S>,
    residency: R,
    generator: Option<Arc<dyn Generator<S>>>,
    tick: u64,
    cell_count: u64,
    chunk_count: usize,
    /// Moves on whenever a write must be recorded afresh: after a decay step, a page write or a
    /// look at the feed. It is atomic for the last, which takes `&self`.
    epoch: AtomicU64,
    feed: Feed,
    ageing: ageing::Ageing<S>,
    paging: paging::Paging<S>,
    streaming: streaming::Streaming,
    /// The chunks whose summary differs from the last commit's.
    uncommitted: IdSet,
    halt: Option<Halt>,
    /// What the calls that cannot refuse show while a step is halted with some of its pages in.
    before_step: Option<BeforeStep>,
    /// What a stepper keeps from one step to the next.
    memo: Option<Box<dyn Any + Send + Sync>>,
    vector_level: VectorLevel,
    stats: WorldStats,
}

/// Why a sparse world refuses use.
enum Halt {
    /// A step failed midway, and this is what it needs to go on.
    Step(Box<dyn Any + Send + Sync>),
    /// The store lost its transaction, for this reason.
    Lost(String),
}

/// How to tell the counts and the chunks from before a step.
#[derive(Clone, Debug, Default)]
pub struct BeforeStep {
    /// The number of filled cells then.
    pub cell_count: u64,
    /// The chunks that have come to exist since, in order.
    pub created: Vec<ChunkKey>,
}

/// Counts of the work that a world has done. They are not part of its content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorldStats {
    /// Uses through `&mut` of a sparse world's chunk that was in memory.
    pub hits: u64,
    /// Chunks that had to be read or generated into a sparse world's memory.
    pub misses: u64,
    /// Pages that left memory to make room.
    pub evictions: u64,
    /// Pages written to the backing store.
    pub page_writes: u64,
    /// Chunks that decay steps looked at.
    pub decay_visits: u64,
}

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// The size of the page that holds one chunk.
    pub const PAGE_BYTE_SIZE: usize = S::PAGE_BYTE_SIZE;

    /// For a world that has every page from the start, in key order: its size in chunks.
    const GRID: Option<(usize, usize)> = if R::EVICTS { None } else { R::Shape::CHUNK_GRID };

    /// A world under a residency of your own: the one that its store holds, or an empty one.
    ///
    /// # Errors
    ///
    /// If the store cannot be read, or holds a world of another shape, schema or generator.
    pub fn with_residency(residency: R) -> Result<Self, StoreError> {
        Self::open(residency, None)
    }

    /// As [`with_residency`](Self::with_residency), with scenery. The residency must evict.
    ///
    /// # Errors
    ///
    /// As [`with_residency`](Self::with_residency).
    pub fn with_scenery(residency: R, generator: impl Generator<S>) -> Result<Self, StoreError> {
        const { assert!(R::EVICTS, "scenery needs a residency that evicts; use `fill_from`") };
        Self::open(residency, Some(Arc::new(generator)))
    }

    pub(crate) fn blank(residency: R, generator: Option<Arc<dyn Generator<S>>>) -> Self {
        assert!(!S::EMPTY.is_filled(), "a schema's `filled` must be false for the all-zero cell");
        let mut directory = Directory::new();
        let (along_q, along_r) = Self::GRID.unwrap_or_default();
        for index in 0..along_q * along_r {
            let key = ChunkKey::new((index / along_r) as i32, (index % along_r) as i32);
            let id = directory.insert(key, Record::unwritten());
            directory.slot_mut(id).frame = Some(Frame::new());
        }
        Self {
            directory,
            residency,
            generator,
            tick: 0,
            cell_count: 0,
            chunk_count: 0,
            epoch: AtomicU64::new(1),
            feed: Feed::new(Feed::DEFAULT_CAPACITY),
            ageing: ageing::Ageing::default(),
            paging: paging::Paging::new(along_q * along_r),
            streaming: streaming::Streaming::default(),
            uncommitted: IdSet::default(),
            halt: None,
            before_step: None,
            memo: None,
            vector_level: VectorLevel::best(),
            stats: WorldStats::default(),
        }
    }

    /// The number of steps taken, or what [`set_tick`](Self::set_tick) set.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Sets the tick. No cell ages.
    #[inline]
    pub fn set_tick(&mut self, tick: u64) {
        self.tick = tick;
    }

    /// The number of filled cells in the chunks that exist.
    #[inline]
    pub fn cell_count(&self) -> u64 {
        self.before_step.as_ref().map_or(self.cell_count, |before| before.cell_count)
    }

    /// The number of chunks that exist, in memory or not.
    #[inline]
    pub fn chunk_count(&self) -> usize {
        self.chunk_count - self.hidden_chunks().len()
    }

    /// The outline of the world.
    #[inline]
    pub fn shape(&self) -> &R::Shape {
        self.residency.shape()
    }

    /// The policy that decides which pages are in memory.
    pub fn residency(&self) -> &R {
        &self.residency
    }

    /// The source of scenery, if there is one.
    #[inline]
    pub fn generator(&self) -> Option<&Arc<dyn Generator<S>>> {
        self.generator.as_ref().filter(|_| R::EVICTS)
    }

    /// What a stored copy of this world must be opened with.
    pub fn identity(&self) -> WorldIdentity {
        WorldIdentity::of::<S>(self.shape(), self.generator().map(|generator| generator.identity()))
    }

    /// Counts of the work done so far.
    pub fn stats(&self) -> WorldStats {
        self.stats
    }

    /// Makes steps use other vector instructions than the best. No result changes.
    pub fn set_vector_level(&mut self, level: VectorLevel) {
        self.vector_level = level;
    }

    /// A new reader of the world's changes, standing at the present.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Cell, ChunkKey};
    ///
    /// let mut world = hex_store::world_empty();
    /// let mut cursor = world.change_cursor();
    /// world.set_cell((40, 0), Cell { color: 1, height: 0, age: 0 });
    /// assert_eq!(world.changes(&mut cursor)?.changed, [ChunkKey::new(1, 0)]);
    /// assert!(world.changes(&mut cursor)?.is_empty());
    /// # Ok::<(), hex_store::Resync>(())
    /// ```
    pub fn change_cursor(&self) -> ChangeCursor {
        self.epoch.fetch_add(1, Ordering::Relaxed);
        let mut cursor = self.feed.cursor();
        cursor.decay_steps = self.ageing.steps;
        cursor
    }

    /// What happened since `cursor` last looked, at a cost proportional to the answer. The cursor
    /// moves to the present. While the world refuses use, it stays and nothing is reported.
    ///
    /// # Errors
    ///
    /// If that is no longer known; see [`set_feed_capacity`](Self::set_feed_capacity).
    pub fn changes(&self, cursor: &mut ChangeCursor) -> Result<Changes, Resync> {
        if self.is_halted() {
            return Ok(Changes::default());
        }
        let last = std::mem::replace(cursor, self.change_cursor());
        let mut changes = self.feed.since(&last)?;
        changes.aged = last.decay_steps != self.ageing.steps;
        Ok(changes)
    }

    /// Sets how far a reader can fall behind: this many changed chunks plus loaded or evicted
    /// chunks. The default is 65,536. Each takes about 80 bytes, until every reader has read it.
    pub fn set_feed_capacity(&mut self, events: usize) {
        self.feed.capacity = events;
    }

    #[inline(always)]
    fn find(&self, key: ChunkKey) -> Option<(PageId, &Slot<S>)> {
        let Some((along_q, along_r)) = Self::GRID else { return self.directory.find(key) };
        let (q, r) = (key.q() as u32 as usize, key.r() as u32 as usize);
        // Checking the length first lets a caller's loop do so once.
        let (slots, index) = (&self.directory.slots()[..along_q * along_r], q * along_r + r);
        (q < along_q && r < along_r).then(|| (PageId::new(index), &slots[index]))
    }

    #[inline]
    fn find_existing(&self, key: ChunkKey) -> Option<PageId> {
        self.find(key).map(|(id, _)| id).filter(|&id| self.directory.record(id).exists())
    }

    /// The chunks that a halted step has created, in order.
    #[inline]
    fn hidden_chunks(&self) -> &[ChunkKey] {
        self.before_step.as_ref().filter(|_| R::EVICTS).map_or(&[], |before| &before.created)
    }

    #[inline(always)]
    fn is_halted(&self) -> bool {
        R::EVICTS && self.halt.is_some()
    }

    #[inline(always)]
    fn check_usable(&self) -> Result<(), StoreError> {
        match &self.halt {
            Some(halt) if R::EVICTS => Err(halt.error()),
            _ => Ok(()),
        }
    }

    /// Passes on the result of a call to the store, halting the world if its transaction is gone.
    fn watch<T>(&mut self, result: Result<T, StoreError>) -> Result<T, StoreError> {
        if let Err(StoreError::TransactionLost { cause }) = &result {
            self.halt = Some(Halt::Lost(cause.to_string()));
        }
        result
    }
}

impl Halt {
    #[cold]
    fn error(&self) -> StoreError {
        match self {
            Self::Step(_) => StoreError::StepInterrupted,
            Self::Lost(cause) => StoreError::TransactionLost { cause: cause.as_str().into() },
        }
    }
}

/// The clone has a change feed of its own: this world's cursors do not read it.
impl<H: Shape, S: Schema> Clone for HexWorld<AlwaysResident<H>, S> {
    fn clone(&self) -> Self {
        let mut paging = paging::Paging::new(self.paging.resident);
        paging.viewed = self.paging.viewed;
        Self {
            directory: self.directory.clone(),
            generator: None,
            epoch: AtomicU64::new(self.epoch.load(Ordering::Relaxed)),
            feed: Feed::new(self.feed.capacity),
            ageing: self.ageing.duplicate(),
            paging,
            streaming: streaming::Streaming::default(),
            uncommitted: IdSet::default(),
            halt: None,
            before_step: None,
            memo: None,
            ..*self
        }
    }
}

impl<R: Residency, S: Schema> fmt::Debug for HexWorld<R, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HexWorld")
            .field("shape", self.shape())
            .field("tick", &self.tick)
            .field("chunks", &self.chunk_count)
            .field("cells", &self.cell_count)
            .finish_non_exhaustive()
    }
}
