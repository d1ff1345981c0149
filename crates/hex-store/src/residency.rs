//! The policy that decides which pages are in memory.

mod always;
mod eviction;
mod sparse;

use std::path::PathBuf;
use std::sync::Arc;

pub use always::{AlwaysResident, AlwaysResidentWorld, world_empty};
pub use eviction::{Eviction, LeastRecentlyUsed};
use hex_core::Shape;
pub use sparse::{ResidencyConfig, SparseResident, SparseResidentWorld};

use crate::id_set::Id;
use crate::{BackingStore, NotResident, StoreError};

/// Decides how many pages a world keeps in memory, which one leaves next, and where it goes.
///
/// A residency knows only pages. The world does the moving, so no policy can lose a write or
/// change a result. To change only which page leaves next, implement [`Eviction`] instead. To use a
/// whole residency of your own, pass it to [`HexWorld::with_residency`], or with a generator to
/// [`with_scenery`](crate::HexWorld::with_scenery).
///
/// [`HexWorld::with_residency`]: crate::HexWorld::with_residency
///
/// # Examples
///
/// ```
/// use hex_core::{Axial, HeightField};
/// use hex_store::{HexWorld, Residency};
///
/// /// This serves a world in memory and a world under a budget alike.
/// fn raise<R: Residency>(world: &mut HexWorld<R>, at: Axial) -> Result<u8, R::Error> {
///     *world.field_mut::<HeightField>(at)? += 1;
///     Ok(world.fetch_cell(at)?.height)
/// }
///
/// assert_eq!(raise(&mut hex_store::world_empty(), Axial::ORIGIN), Ok(1));
/// ```
pub trait Residency: Send + Sync + 'static {
    /// The outline of the world.
    type Shape: Shape;

    /// What the calls that may page in can fail with.
    type Error: std::error::Error + Into<StoreError> + Send + Sync + 'static;

    /// What a read without I/O gives: `T`, or `Result<T, NotResident>` if pages can be missing.
    type Answer<T>;

    /// Whether pages can be out of memory.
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
    fn page_capacity(&self) -> usize;

    /// The world's backing store. Without one, evicted pages go to a temporary file.
    fn store(&self) -> Option<&Arc<dyn BackingStore>> {
        None
    }

    /// Where temporary files go.
    fn spill_folder(&self) -> PathBuf {
        crate::scratch::temp_folder()
    }

    /// `page` becomes a candidate for eviction: it was loaded, or is no longer pinned.
    fn admit(&mut self, page: PageId);

    /// A candidate was used.
    fn touch(&mut self, page: PageId) {
        let _ = page;
    }

    /// `page` stops being a candidate: it was evicted, removed or pinned.
    fn withdraw(&mut self, page: PageId);

    /// The candidate to evict next. It is asked for only when there is one.
    fn victim(&self) -> Option<PageId>;
}

/// A world's handle on a page. Handles are small, dense integers, and are reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PageId(u32);

impl PageId {
    pub(crate) const NONE: Self = Self(u32::MAX);

    /// The handle as an index, for a policy's own tables.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Id for PageId {
    #[inline(always)]
    fn new(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline(always)]
    fn index(self) -> usize {
        self.0 as usize
    }
}
