//! The residency that keeps to a byte budget.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use hex_core::{Cell, Schema, Shape, Unbounded};

use super::{Eviction, LeastRecentlyUsed};
use crate::shelf::Shelf;
use crate::{BackingStore, Generator, HexWorld, NotResident, PageId, Residency, StoreError};

/// A world that keeps at most a budget's worth of pages in memory, and evicts the least recently
/// used. Calls that take `&mut self` count as use; reads through `&self` do not.
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_store::{ResidencyConfig, SparseResidentWorld};
/// let mut world: SparseResidentWorld = SparseResidentWorld::new(ResidencyConfig::with_budget(4096))?;
/// world.set_cell((0, 0), Cell { color: 3, height: 0, age: 0 })?;
/// world.set_cell((99, 0), Cell { color: 4, height: 0, age: 0 })?; // The first page makes way.
/// assert!(world.get_cell((0, 0)).is_err());
/// assert_eq!(world.fetch_cell((0, 0))?.color, 3);
/// # Ok::<(), hex_store::StoreError>(())
/// ```
pub type SparseResidentWorld<Shape = Unbounded, S = Cell> = HexWorld<SparseResident<Shape>, S>;

/// How to set up a [`SparseResidentWorld`].
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_store::{ResidencyConfig, SparseResidentWorld};
/// let config = ResidencyConfig::with_budget(16 << 20).spill_folder(std::env::temp_dir());
/// let world: SparseResidentWorld = SparseResidentWorld::new(config)?;
/// assert_eq!((world.byte_budget(), world.resident_byte_size()), (16 << 20, 0));
/// # Ok::<(), hex_store::StoreError>(())
/// ```
pub struct ResidencyConfig<S: Schema = Cell> {
    byte_budget: usize,
    spill_folder: Option<PathBuf>,
    store: Option<Arc<dyn BackingStore>>,
    generator: Option<Arc<dyn Generator<S>>>,
}

impl<S: Schema> ResidencyConfig<S> {
    /// Room for `byte_budget / PAGE_BYTE_SIZE` pages, with the rest in a temporary file.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_store::{ResidencyConfig, SparseResidentWorld};
    /// type World = SparseResidentWorld;
    /// assert!(World::new(ResidencyConfig::with_budget(World::PAGE_BYTE_SIZE)).is_ok());
    /// assert!(World::new(ResidencyConfig::with_budget(100)).is_err()); // Less than one page.
    /// ```
    pub fn with_budget(byte_budget: usize) -> Self {
        Self { byte_budget, spill_folder: None, store: None, generator: None }
    }

    /// Where temporary files go. The default is a database's own folder, and otherwise the
    /// system's folder for them, which on some systems is itself in memory.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_store::{ResidencyConfig, SparseResidentWorld};
    /// // A folder that cannot be written shows at once, before any page depends on it.
    /// let config = ResidencyConfig::<Cell>::with_budget(1 << 20).spill_folder("no/such/folder");
    /// assert!(SparseResidentWorld::<hex_core::Unbounded>::new(config).is_err());
    /// ```
    #[must_use]
    pub fn spill_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { spill_folder: Some(folder.into()), ..self }
    }

    /// Keeps pages in `store`. If it holds a world, that world is opened.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_store::{ResidencyConfig, SparseResidentWorld};
    /// let store = hex_store::SpillFile::new(std::env::temp_dir())?; // Or a database, or your own.
    /// let config = ResidencyConfig::with_budget(4096).store(store);
    /// let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    /// for q in [0, 100] {
    ///     world.set_cell((q, 0), Cell { color: 3, height: 0, age: 0 })?;
    /// }
    /// assert_eq!(world.fetch_cell((0, 0))?.color, 3);
    /// # Ok::<(), hex_store::StoreError>(())
    /// ```
    #[must_use]
    pub fn store(self, store: impl BackingStore) -> Self {
        Self { store: Some(Arc::new(store)), ..self }
    }

    /// Makes chunks that were never written scenery from `generator`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, ChunkKey, Page, Planes};
    /// # use hex_store::{BoxError, Generator, ResidencyConfig, SparseResidentWorld};
    /// # struct Posts;
    /// # impl Generator<Cell> for Posts {
    /// #     fn generate(&self, _: ChunkKey, page: &mut Page<Cell>) -> Result<(), BoxError> {
    /// #         Ok(page.set(0, Cell { color: 5, height: 0, age: 0 }))
    /// #     }
    /// #     fn identity(&self) -> String { "posts 1".into() }
    /// # }
    /// // `Posts` is a `Generator` that fills the first cell of every chunk.
    /// let config = ResidencyConfig::with_budget(1 << 20).generator(Posts);
    /// let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    /// assert_eq!((world.fetch_cell((3200, -64))?.color, world.chunk_count()), (5, 0));
    /// # Ok::<(), hex_store::StoreError>(())
    /// ```
    #[must_use]
    pub fn generator(self, generator: impl Generator<S>) -> Self {
        Self { generator: Some(Arc::new(generator)), ..self }
    }
}

impl<S: Schema> fmt::Debug for ResidencyConfig<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResidencyConfig")
            .field("byte_budget", &self.byte_budget)
            .field("spill_folder", &self.spill_folder)
            .finish_non_exhaustive()
    }
}

/// The [`Residency`] of a [`SparseResidentWorld`].
///
/// # Examples
///
/// ```
/// use hex_core::Unbounded;
/// use hex_store::{HexWorld, Residency, ResidencyConfig, SparseResident};
///
/// let world = HexWorld::<SparseResident<Unbounded>>::new(ResidencyConfig::with_budget(1 << 20))?;
/// assert_eq!(world.residency().page_capacity(), 256);
/// # Ok::<(), hex_store::StoreError>(())
/// ```
pub struct SparseResident<H = Unbounded, E = LeastRecentlyUsed> {
    shape: H,
    byte_budget: usize,
    page_capacity: usize,
    eviction: E,
    store: Option<Arc<dyn BackingStore>>,
    spill_folder: Option<PathBuf>,
}

impl<H, E> SparseResident<H, E> {
    fn new<S: Schema>(shape: H, byte_budget: usize, eviction: E) -> Self {
        let page_capacity = byte_budget / S::PAGE_BYTE_SIZE;
        Self { shape, byte_budget, page_capacity, eviction, store: None, spill_folder: None }
    }

    /// The residency of a world that takes its pages from another's shelf, and has no store.
    pub(crate) fn beside<S: Schema>(shelf: &Shelf, shape: H, byte_budget: usize) -> Self
    where
        E: Default,
    {
        Self { spill_folder: shelf.folder(), ..Self::new::<S>(shape, byte_budget, E::default()) }
    }
}

impl<H: Shape, E: Eviction> Residency for SparseResident<H, E> {
    type Shape = H;
    type Error = StoreError;
    type Answer<T> = Result<T, NotResident>;

    const EVICTS: bool = true;

    #[inline(always)]
    fn answer<T>(result: Result<T, NotResident>) -> Self::Answer<T> {
        result
    }

    #[inline(always)]
    fn into_result<T>(answer: Self::Answer<T>) -> Result<T, NotResident> {
        answer
    }

    #[inline(always)]
    fn error(error: StoreError) -> StoreError {
        error
    }

    #[inline(always)]
    fn shape(&self) -> &H {
        &self.shape
    }

    #[inline]
    fn page_capacity(&self) -> usize {
        self.page_capacity
    }

    fn store(&self) -> Option<&Arc<dyn BackingStore>> {
        self.store.as_ref()
    }

    fn spill_folder(&self) -> PathBuf {
        self.spill_folder.clone().unwrap_or_else(crate::scratch::temp_folder)
    }

    #[inline]
    fn admit(&mut self, page: PageId) {
        self.eviction.admit(page);
    }

    #[inline]
    fn touch(&mut self, page: PageId) {
        self.eviction.touch(page);
    }

    #[inline]
    fn withdraw(&mut self, page: PageId) {
        self.eviction.withdraw(page);
    }

    #[inline]
    fn victim(&self) -> Option<PageId> {
        self.eviction.victim()
    }
}

impl<H: Shape, E> fmt::Debug for SparseResident<H, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SparseResident")
            .field("shape", &self.shape)
            .field("byte_budget", &self.byte_budget)
            .finish_non_exhaustive()
    }
}

impl<H: Shape, S: Schema> SparseResidentWorld<H, S> {
    /// The world that the configured store holds, or else an empty one. No page is read.
    ///
    /// # Errors
    ///
    /// If the budget is less than one page, the spill file cannot be made, or the store cannot be
    /// read or holds a world of another shape, schema or generator.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_store::{ResidencyConfig, SparseResidentWorld};
    /// let world: SparseResidentWorld = SparseResidentWorld::new(ResidencyConfig::with_budget(1 << 20))?;
    /// assert_eq!(world.get_cell((5, 5))?, Cell::default());
    /// # Ok::<(), hex_store::BoxError>(())
    /// ```
    pub fn new(config: ResidencyConfig<S>) -> Result<Self, StoreError>
    where
        H: Default,
    {
        Self::with_shape(H::default(), config)
    }

    /// As [`new`](Self::new), for a shape chosen at run time.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_store::{ResidencyConfig, SparseResidentWorld};
    /// let map = hex_core::Rectangle::new(80, 50)?;
    /// let mut world = SparseResidentWorld::with_shape(map, ResidencyConfig::with_budget(1 << 20))?;
    /// assert!(world.set_cell((500, 0), Cell { color: 1, height: 0, age: 0 }).is_err());
    /// # Ok::<(), hex_store::BoxError>(())
    /// ```
    pub fn with_shape(shape: H, config: ResidencyConfig<S>) -> Result<Self, StoreError> {
        Self::with_eviction(shape, config, LeastRecentlyUsed::default())
    }
}

impl<H: Shape, E: Eviction, S: Schema> HexWorld<SparseResident<H, E>, S> {
    /// As [`with_shape`](SparseResidentWorld::with_shape), with your own choice of the page that
    /// leaves memory next. [`Eviction`] has an example.
    ///
    /// # Errors
    ///
    /// As [`new`](SparseResidentWorld::new).
    pub fn with_eviction(
        shape: H,
        config: ResidencyConfig<S>,
        eviction: E,
    ) -> Result<Self, StoreError> {
        let ResidencyConfig { byte_budget, spill_folder, store, generator } = config;
        check_budget::<S>(byte_budget)?;
        let spill_folder = spill_folder.or_else(|| store.as_ref()?.spill_folder());
        let residency = SparseResident::new::<S>(shape, byte_budget, eviction);
        Self::open(SparseResident { store, spill_folder, ..residency }, generator)
    }

    /// The budget that the world was made with.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_store::{ResidencyConfig, SparseResidentWorld};
    /// # let mut world: SparseResidentWorld = SparseResidentWorld::new(ResidencyConfig::with_budget(8192))?;
    /// for chunk in 0..9 {
    ///     world.set_cell((32 * chunk, 0), Cell { color: 1, height: 0, age: 0 })?;
    ///     assert!(world.resident_byte_size() <= world.byte_budget());
    /// }
    /// # Ok::<(), hex_store::StoreError>(())
    /// ```
    pub fn byte_budget(&self) -> usize {
        self.residency().byte_budget
    }

    /// As [`clone`](Clone::clone), with another budget.
    ///
    /// # Errors
    ///
    /// If the budget is less than one page, or the pages that do not fit it cannot be written to
    /// the spill file.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_store::{ResidencyConfig, SparseResidentWorld};
    /// let mut world: SparseResidentWorld = SparseResidentWorld::new(ResidencyConfig::with_budget(1 << 20))?;
    /// let mut guess = world.fork(1 << 16)?;
    /// guess.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 })?;
    /// assert_eq!((guess.cell_count(), world.cell_count()), (1, 0));
    /// # Ok::<(), hex_store::StoreError>(())
    /// ```
    pub fn fork(&self, byte_budget: usize) -> Result<Self, StoreError>
    where
        E: Default,
    {
        check_budget::<S>(byte_budget)?;
        let mut fork = self.fork_with_budget(byte_budget);
        fork.make_room(0).map(|()| fork)
    }

    fn fork_with_budget(&self, byte_budget: usize) -> Self
    where
        E: Default,
    {
        self.fork_into(SparseResident::beside::<S>(self.shelf(), *self.shape(), byte_budget))
    }
}

/// The clone is a *fork*: it shares the world's pages, in memory and on disk, until one of them
/// writes. It has a budget of the same size, a change feed of its own, no foci and no store, and it
/// is not affected by anything that the world does later, closing included.
impl<H: Shape, E: Eviction + Default, S: Schema> Clone for HexWorld<SparseResident<H, E>, S> {
    fn clone(&self) -> Self {
        self.fork_with_budget(self.byte_budget())
    }
}

fn check_budget<S: Schema>(budget: usize) -> Result<(), StoreError> {
    let page = S::PAGE_BYTE_SIZE;
    if budget < page { Err(StoreError::BudgetTooSmall { budget, page }) } else { Ok(()) }
}
