//! The residency that keeps to a byte budget.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use hex_core::{Cell, Schema, Shape, Unbounded};

use super::recency::Recency;
use crate::{
    BackingStore, Generator, HexWorld, NotResident, PageId, Residency, SpillFile, StoreError,
};

/// A world that keeps at most a budget's worth of pages in memory, and evicts the least recently
/// used. Calls that take `&mut self` count as use; reads through `&self` do not.
pub type SparseResidentWorld<Shape = Unbounded, S = Cell> = HexWorld<SparseResident<Shape>, S>;

/// How to set up a [`SparseResidentWorld`].
pub struct ResidencyConfig<S: Schema = Cell> {
    byte_budget: usize,
    spill_folder: Option<PathBuf>,
    store: Option<Arc<dyn BackingStore>>,
    generator: Option<Arc<dyn Generator<S>>>,
}

impl<S: Schema> ResidencyConfig<S> {
    /// Room for `byte_budget / PAGE_BYTE_SIZE` pages, with the rest in a temporary file.
    pub fn with_budget(byte_budget: usize) -> Self {
        Self { byte_budget, spill_folder: None, store: None, generator: None }
    }

    /// Where temporary files go. The default is the system's folder for them, which on some
    /// systems is itself in memory.
    #[must_use]
    pub fn spill_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { spill_folder: Some(folder.into()), ..self }
    }

    /// Keeps pages in `store`. If it holds a world, that world is opened.
    #[must_use]
    pub fn store(self, store: impl BackingStore) -> Self {
        Self { store: Some(Arc::new(store)), ..self }
    }

    /// Makes chunks that were never written scenery from `generator`.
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
pub struct SparseResident<H = Unbounded> {
    shape: H,
    byte_budget: usize,
    page_capacity: usize,
    recency: Recency,
    store: Arc<dyn BackingStore>,
    spill_folder: PathBuf,
}

impl<H: Shape> Residency for SparseResident<H> {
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
        Some(&self.store)
    }

    fn spill_folder(&self) -> PathBuf {
        self.spill_folder.clone()
    }

    #[inline]
    fn admit(&mut self, page: PageId) {
        self.recency.insert(page);
    }

    #[inline]
    fn touch(&mut self, page: PageId) {
        self.recency.touch(page);
    }

    #[inline]
    fn withdraw(&mut self, page: PageId) {
        self.recency.remove(page);
    }

    #[inline]
    fn victim(&self) -> Option<PageId> {
        self.recency.oldest()
    }
}

impl<H: Shape> fmt::Debug for SparseResident<H> {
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
    pub fn with_shape(shape: H, config: ResidencyConfig<S>) -> Result<Self, StoreError> {
        let ResidencyConfig { byte_budget, spill_folder, store, generator } = config;
        let page_capacity = byte_budget / S::PAGE_BYTE_SIZE;
        if page_capacity == 0 {
            return Err(StoreError::BudgetTooSmall {
                budget: byte_budget,
                page: S::PAGE_BYTE_SIZE,
            });
        }
        let spill_folder = spill_folder.unwrap_or_else(std::env::temp_dir);
        let store = match store {
            Some(store) => store,
            None => Arc::new(SpillFile::new(&spill_folder)?),
        };
        let recency = Recency::new();
        let residency =
            SparseResident { shape, byte_budget, page_capacity, recency, store, spill_folder };
        Self::open(residency, generator)
    }

    /// The budget that the world was made with.
    pub fn byte_budget(&self) -> usize {
        self.residency().byte_budget
    }
}
