//! The policy that decides which pages are in memory.

mod always;
mod recency;
mod sparse;

use std::path::PathBuf;
use std::sync::Arc;

pub use always::{AlwaysResident, AlwaysResidentWorld, world_empty};
use hex_core::Shape;
pub use sparse::{ResidencyConfig, SparseResident, SparseResidentWorld};

use crate::{BackingStore, NotResident, StoreError};

/// Decides how many pages a world keeps in memory, which one leaves next, and where it goes.
///
/// A residency knows only pages. The world does the moving, so no policy can lose a write or
/// change a result. To use your own, pass it to [`HexWorld::with_residency`], or with a generator
/// to [`with_scenery`](crate::HexWorld::with_scenery).
///
/// # Examples
///
/// First in, first out:
///
/// ```
/// use std::{collections::VecDeque, sync::Arc};
/// use hex_core::{Cell, Unbounded};
/// use hex_store::{BackingStore, HexWorld, NotResident, PageId, Residency, SpillFile, StoreError};
///
/// struct Fifo {
///     queue: VecDeque<PageId>,
///     store: Arc<dyn BackingStore>,
/// }
///
/// impl Residency for Fifo {
///     type Shape = Unbounded;
///     type Error = StoreError;
///     type Answer<T> = Result<T, NotResident>;
///     const EVICTS: bool = true;
///
///     fn answer<T>(result: Result<T, NotResident>) -> Self::Answer<T> { result }
///     fn into_result<T>(answer: Self::Answer<T>) -> Result<T, NotResident> { answer }
///     fn error(error: StoreError) -> StoreError { error }
///     fn shape(&self) -> &Unbounded { &Unbounded }
///     fn page_capacity(&self) -> usize { 2 }
///     fn store(&self) -> Option<&Arc<dyn BackingStore>> { Some(&self.store) }
///     fn admit(&mut self, page: PageId) { self.queue.push_back(page) }
///     fn withdraw(&mut self, page: PageId) { self.queue.retain(|&other| other != page) }
///     fn victim(&self) -> Option<PageId> { self.queue.front().copied() }
/// }
///
/// let store = Arc::new(SpillFile::new(std::env::temp_dir())?);
/// let mut world = HexWorld::<_, Cell>::with_residency(Fifo { queue: VecDeque::new(), store })?;
/// for q in [0, 100, 0, 200] {
///     world.set_cell((q, 0), Cell { color: 1, height: 0, age: 0 })?;
/// }
/// assert!(!world.is_resident((0, 0)) && world.is_resident((100, 0)));
/// # Ok::<(), StoreError>(())
/// ```
///
/// [`HexWorld::with_residency`]: crate::HexWorld::with_residency
pub trait Residency: Send + Sync + 'static {
    /// The outline of the world.
    type Shape: Shape;

    /// What the calls that may page in can fail with.
    type Error: std::error::Error + Into<StoreError> + Send + Sync + 'static;

    /// What a read without I/O gives: `T`, or `Result<T, NotResident>` if pages can be missing.
    type Answer<T>;

    /// Whether pages can be out of memory. If so, the methods that have defaults must be
    /// implemented, all but [`touch`](Self::touch) and [`spill_folder`](Self::spill_folder).
    const EVICTS: bool;

    /// Turns the result of a read into an answer. Unless pages are evicted, it is always `Ok`.
    fn answer<T>(result: Result<T, NotResident>) -> Self::Answer<T>;

    /// Turns an answer into a result, for code that serves every residency.
    ///
    /// # Errors
    ///
    /// If the answer is that a chunk is missing.
    fn into_result<T>(answer: Self::Answer<T>) -> Result<T, NotResident>;

    /// Narrows an error. Unless pages are evicted, it is always [`StoreError::OutOfShape`].
    fn error(error: StoreError) -> Self::Error;

    /// The outline of the world.
    fn shape(&self) -> &Self::Shape;

    /// The most pages in memory: at least 1, and constant.
    fn page_capacity(&self) -> usize {
        usize::MAX
    }

    /// Where evicted pages go.
    fn store(&self) -> Option<&Arc<dyn BackingStore>> {
        None
    }

    /// Where a step may put temporary files.
    fn spill_folder(&self) -> PathBuf {
        std::env::temp_dir()
    }

    /// `page` becomes a candidate for eviction: it was loaded, or is no longer pinned.
    fn admit(&mut self, page: PageId) {
        let _ = page;
    }

    /// A candidate was used.
    fn touch(&mut self, page: PageId) {
        let _ = page;
    }

    /// `page` stops being a candidate: it was evicted, removed or pinned.
    fn withdraw(&mut self, page: PageId) {
        let _ = page;
    }

    /// The candidate to evict next. It is asked for only when there is one.
    fn victim(&self) -> Option<PageId> {
        None
    }
}

/// A world's handle on a page. Handles are small, dense integers, and are reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PageId(u32);

impl PageId {
    pub(crate) const NONE: Self = Self(u32::MAX);

    #[inline(always)]
    pub(crate) fn new(index: usize) -> Self {
        debug_assert!(index < u32::MAX as usize);
        Self(index as u32)
    }

    /// The handle as an index, for a policy's own tables.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
