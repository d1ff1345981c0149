//! The world: its state, how it is made, and what it knows without I/O.
//!
//! A chunk's data is split by how long each part has to stay in memory:
//!
//! ```text
//! key --> directory entry     for every chunk that exists or is in memory
//!           record            its filled count, border and lag, and where its page is on disk
//!           page id --+
//!                     +--> resident page     only while the chunk is in memory
//!                            planes          the cells, shared with checkpoints and forks
//!                            frame           what this world has worked out from them
//! ```
//!
//! The modules below add one group of methods each. Start with `cells` and `writing`, which follow
//! one write. The glossary in `docs/architecture.md` defines the words that they share.

mod ageing;
mod blobs;
mod bulk;
mod cells;
mod checkpoints;
mod chunks;
mod durable;
mod edges;
mod editing;
mod engine;
mod halos;
mod nearby;
mod opening;
mod paging;
mod rewriting;
mod staging;
mod streaming;
mod survey;
mod writing;

use std::any::Any;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

pub use blobs::{blob_value, set_blob_value};
pub use editing::Edited;
pub use engine::Engine;
use hex_core::{Cell, ChunkKey, Schema, Shape};
pub use streaming::{Focus, LoadJob, LoadedChunk, StreamStatus};
pub use survey::{Summand, Survey};

use crate::ages::Lag;
use crate::batch::Batch;
use crate::blobs::Blobs;
use crate::checkpoint::Totals;
use crate::content::Content;
use crate::digest::Digests;
use crate::directory::{ChunkId, Directory};
use crate::feed::Feed;
use crate::history::History;
use crate::id_set::{Id, IdSet};
use crate::page::SharedPage;
use crate::parallel::lock;
use crate::resident::{Resident, Slot};
use crate::shelf::Shelf;
use crate::view::View;
use crate::{
    ChangeCursor, Changes, Generator, PageId, Residency, Resync, StoreError, VectorLevel,
    WorldIdentity,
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
///
/// # Examples
///
/// ```
/// # use {hex_core::*, hex_store::*};
/// // Code that serves every residency.
/// fn build_tower<R: Residency>(world: &mut HexWorld<R>, at: Axial) -> Result<(), R::Error> {
///     let ground = world.fetch_cell(at)?;
///     world.set_cell(at, Cell { color: 7, height: ground.height + 10, ..ground })
/// }
/// let mut world = world_empty();
/// build_tower(&mut world, Axial::new(3, 4))?;
/// assert_eq!(world.get_cell((3, 4)).height, 10);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct HexWorld<R: Residency, S: Schema = Cell> {
    // What the world holds.
    directory: Directory,
    pub(crate) resident: Resident<S>,
    totals: Totals,
    blobs: Blobs,
    generator: Option<Arc<dyn Generator<S>>>,

    // Which pages are in memory.
    residency: R,
    paging: paging::Paging<S>,
    streaming: streaming::Streaming,

    // What follows changes to the world. The parts that calls through `&self` update are locked.
    /// Moves on whenever one of the parts below has caught up with the changes, so that the next
    /// write to each chunk is reported to them again. See [`writing`].
    epoch: AtomicU64,
    feed: Feed,
    ageing: ageing::Ageing,
    history: Mutex<History<S>>,
    digests: Mutex<Option<Box<Digests>>>,
    /// The chunks that exist and are not known to hold only empty cells.
    occupied: IdSet<ChunkId>,

    // What it keeps only to be quick.
    pub(crate) view: View<S>,
    /// The last batch, kept for its buffers and spare pages.
    idle_batch: Option<Box<Batch<S>>>,
    /// What steppers keep from one step to the next. See [`Engine::memo`].
    memos: Vec<Box<dyn Any + Send + Sync>>,
    vector_level: VectorLevel,
    stats: WorldStats,

    /// Declared last, so that it is dropped last. Whatever still shares the store's pages by then
    /// is a fork or a checkpoint, and not this world.
    durable: Option<durable::Durable>,
}

/// Counts of the work that a world has done. They are not part of its content.
///
/// # Examples
///
/// ```
/// # use {hex_core::*, hex_store::*};
/// let one_page = ResidencyConfig::with_budget(Cell::PAGE_BYTE_SIZE);
/// let mut world: SparseResidentWorld = SparseResidentWorld::new(one_page)?;
/// world.set_cells([(0, 0), (100, 0)].map(|at| (at, cell_empty())))?;
/// world.fetch_cell((0, 0))?;
/// let WorldStats { misses, evictions, .. } = world.stats();
/// assert_eq!((misses, evictions), (1, 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorldStats {
    /// Uses through `&mut` of a sparse world's chunk that was in memory.
    pub hits: u64,
    /// Chunks that had to be read or generated into a sparse world's memory.
    pub misses: u64,
    /// Pages that left memory to make room.
    pub evictions: u64,
    /// Pages written out by eviction, or by decay on chunks that are not in memory.
    pub page_writes: u64,
    /// Chunks that decay steps looked at.
    pub decay_visits: u64,
}

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// The size of the page that holds one chunk.
    pub const PAGE_BYTE_SIZE: usize = S::PAGE_BYTE_SIZE;

    /// The size in chunks of an always-resident `Bounded` world. Such a world makes every page at
    /// the start, in key order, so it finds a page by arithmetic alone.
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

    pub(crate) fn blank(
        residency: R,
        generator: Option<Arc<dyn Generator<S>>>,
        shelf: Arc<Shelf>,
    ) -> Self {
        assert!(!S::EMPTY.is_filled(), "a schema's `filled` must be false for the all-zero cell");
        let mut world =
            Self::from_parts(residency, generator, Directory::new(shelf), Resident::new());
        let (along_q, along_r) = Self::GRID.unwrap_or_default();
        for index in 0..along_q * along_r {
            let key = ChunkKey::new((index / along_r) as i32, (index % along_r) as i32);
            world.install(key, Content::unwritten(SharedPage::blank()));
        }
        world
    }

    fn from_parts(
        residency: R,
        generator: Option<Arc<dyn Generator<S>>>,
        directory: Directory,
        resident: Resident<S>,
    ) -> Self {
        Self {
            directory,
            resident,
            totals: Totals::default(),
            blobs: Blobs::default(),
            generator,
            residency,
            paging: paging::Paging::default(),
            streaming: streaming::Streaming::default(),
            epoch: AtomicU64::new(1),
            feed: Feed::new(Feed::DEFAULT_CAPACITY),
            ageing: ageing::Ageing::default(),
            history: Mutex::new(History::new()),
            digests: Mutex::new(None),
            occupied: IdSet::default(),
            view: View::new(),
            idle_batch: None,
            memos: Vec::new(),
            vector_level: VectorLevel::best(),
            stats: WorldStats::default(),
            durable: None,
        }
    }

    /// A world with the same content, which shares every page with this one.
    pub(crate) fn fork_into(&self, mut residency: R) -> Self {
        self.resident.ids().filter(|_| R::EVICTS).for_each(|id| residency.admit(id));
        let (directory, resident) = (self.directory.fork(), self.resident.clone());
        Self {
            totals: self.totals,
            blobs: self.blobs.clone(),
            epoch: AtomicU64::new(self.epoch.load(Ordering::Relaxed) + 1),
            feed: Feed::new(self.feed.capacity),
            ageing: self.ageing.fork(),
            digests: Mutex::new(lock(&self.digests).clone()),
            occupied: self.occupied.clone(),
            vector_level: self.vector_level,
            stats: self.stats,
            ..Self::from_parts(residency, self.generator.clone(), directory, resident)
        }
    }

    /// The number of steps taken, or what [`set_tick`](Self::set_tick) set.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_store::*;
    /// # let mut world = world_empty();
    /// let start = world.checkpoint();
    /// world.set_tick(12);
    /// world.restore(&start)?;
    /// assert_eq!(world.tick(), 0); // The tick is part of the world's state.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn tick(&self) -> u64 {
        self.totals.tick
    }

    /// Sets the tick. No cell ages.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
    /// world.set_tick(500);
    /// assert_eq!((world.tick(), world.get_cell((0, 0)).age), (500, 0));
    /// ```
    #[inline]
    pub fn set_tick(&mut self, tick: u64) {
        self.totals.tick = tick;
    }

    /// The number of filled cells in the chunks that exist.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
    /// world.set_cell((1, 0), Cell { color: 0, height: 9, age: 0 }); // Not filled.
    /// assert_eq!(world.cell_count(), 1);
    /// ```
    #[inline]
    pub fn cell_count(&self) -> u64 {
        self.totals.cell_count
    }

    /// The number of chunks that exist, in memory or not.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_cells([(0, 0), (31, 31), (32, 0)].map(|at| (at, cell_empty())));
    /// assert_eq!((world.chunk_count(), world.cell_count()), (2, 0));
    /// ```
    #[inline]
    pub fn chunk_count(&self) -> usize {
        self.totals.chunk_count
    }

    /// The outline of the world.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// let map = Rectangle::new(84, 54)?.wrapping()?;
    /// let world: AlwaysResidentWorld<Rectangle> = AlwaysResidentWorld::with_shape(map);
    /// assert_eq!(world.shape().wrap(Axial::new(84, 0)), Some(Axial::ORIGIN));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_store::*;
    /// let identity = world_empty().identity();
    /// assert_eq!((identity.shape.as_str(), identity.generator), ("unbounded", None));
    /// ```
    pub fn identity(&self) -> WorldIdentity {
        WorldIdentity::of::<S>(self.shape(), self.generator().map(|generator| generator.identity()))
    }

    /// Counts of the work done so far.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world: SparseResidentWorld = SparseResidentWorld::new(ResidencyConfig::with_budget(1 << 20))?;
    /// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 })?;
    /// let before = world.stats();
    /// world.fetch_cell((1, 1))?;
    /// assert_eq!(world.stats().hits - before.hits, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
        self.begin_epoch();
        self.feed.cursor(self.now())
    }

    /// What happened since `cursor` last looked, at a cost proportional to the answer. The cursor
    /// moves to the present.
    ///
    /// # Errors
    ///
    /// If that is no longer known; see [`set_feed_capacity`](Self::set_feed_capacity).
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// let (mut meshes, mut minimap) = (world.change_cursor(), world.change_cursor());
    /// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
    /// assert_eq!(world.changes(&mut meshes)?.changed.len(), 1);
    /// world.set_cell((40, 0), Cell { color: 1, height: 0, age: 0 });
    /// assert_eq!(world.changes(&mut meshes)?.changed.len(), 1);
    /// assert_eq!(world.changes(&mut minimap)?.changed.len(), 2); // Each has its own place.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn changes(&self, cursor: &mut ChangeCursor) -> Result<Changes, Resync> {
        self.feed.since(&std::mem::replace(cursor, self.change_cursor()), self.now())
    }

    /// Sets how far a reader can fall behind: this many changed chunks plus loaded or evicted
    /// chunks. The default is 65,536. Each takes about 120 bytes, until every reader has read it.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// # let mut world = world_empty();
    /// world.set_feed_capacity(2);
    /// let mut cursor = world.change_cursor();
    /// world.set_cells([(0, 0), (40, 0), (80, 0)].map(|at| (at, Cell { color: 1, height: 0, age: 0 })));
    /// assert_eq!(world.changes(&mut cursor), Err(Resync));
    /// ```
    pub fn set_feed_capacity(&mut self, events: usize) {
        self.feed.capacity = events;
    }

    /// The count of decay steps.
    #[inline(always)]
    fn now(&self) -> u64 {
        self.totals.decay_steps
    }

    /// The lag of a resident page. A world that has never decayed need not touch its frame.
    #[inline(always)]
    fn lag_of(&self, id: PageId) -> Lag {
        let frame = self.resident.frames.get(id.index()).filter(|_| S::HAS_AGE && self.now() > 0);
        frame.map_or(Lag(0), |frame| frame.lag::<S>(self.now()))
    }

    #[inline]
    fn begin_epoch(&self) {
        self.epoch.fetch_add(1, Ordering::Relaxed);
    }

    pub(crate) fn shelf(&self) -> &Arc<Shelf> {
        &self.directory.shelf
    }

    /// The page of a chunk, if it is in memory.
    #[inline(always)]
    fn find(&self, key: ChunkKey) -> Option<(PageId, &Slot<S>)> {
        let Some((along_q, along_r)) = Self::GRID else {
            return self.resident.find_in_front(key).or_else(|| self.find_in_directory(key));
        };
        let (q, r) = (key.q() as u32 as usize, key.r() as u32 as usize);
        // Checking the length first lets a caller's loop do so once.
        let (slots, index) = (&self.resident.slots[..along_q * along_r], q * along_r + r);
        (q < along_q && r < along_r).then(|| (PageId::new(index), &slots[index]))
    }

    #[cold]
    #[inline]
    fn find_in_directory(&self, key: ChunkKey) -> Option<(PageId, &Slot<S>)> {
        let id = self.directory.page(self.directory.find(key)?)?;
        Some((id, self.resident.slots.get(id.index())?))
    }

    #[inline]
    fn find_existing(&self, key: ChunkKey) -> Option<ChunkId> {
        let resident = self.resident.find_in_front(key).map(|(id, _)| self.resident.owner(id));
        resident
            .or_else(|| self.directory.find(key))
            .filter(|&id| self.directory.record(id).exists())
    }
}

impl<R: Residency, S: Schema> fmt::Debug for HexWorld<R, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HexWorld")
            .field("shape", self.shape())
            .field("tick", &self.tick())
            .field("chunks", &self.chunk_count())
            .field("cells", &self.cell_count())
            .finish_non_exhaustive()
    }
}
