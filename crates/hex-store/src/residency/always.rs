//! The residency that keeps every page in memory.

use hex_core::{Bounded, Cell, Schema, Shape, Unbounded};

use crate::shelf::Shelf;
use crate::{HexWorld, NotResident, PageId, Residency, StoreError};

/// A world that keeps every page in memory. Reads give values, and only a write outside the
/// shape can fail.
pub type AlwaysResidentWorld<Shape = Unbounded, S = Cell> = HexWorld<AlwaysResident<Shape>, S>;

/// An empty, unbounded world of [`Cell`]s, all in memory.
pub fn world_empty() -> AlwaysResidentWorld {
    AlwaysResidentWorld::new()
}

/// The [`Residency`] of an [`AlwaysResidentWorld`].
#[derive(Clone, Copy, Debug)]
pub struct AlwaysResident<H = Unbounded> {
    shape: H,
}

impl<H: Shape> Residency for AlwaysResident<H> {
    type Shape = H;
    type Error = H::Error;
    type Answer<T> = T;

    const EVICTS: bool = false;

    #[inline(always)]
    fn answer<T>(result: Result<T, NotResident>) -> T {
        match result {
            Ok(value) => value,
            Err(_) => unreachable!("nothing is evicted"),
        }
    }

    #[inline(always)]
    fn into_result<T>(answer: T) -> Result<T, NotResident> {
        Ok(answer)
    }

    fn error(error: StoreError) -> H::Error {
        match error {
            StoreError::OutOfShape(outside) if let Ok(error) = outside.try_into() => error,
            _ => unreachable!("a world in memory cannot fail with: {error}"),
        }
    }

    #[inline(always)]
    fn shape(&self) -> &H {
        &self.shape
    }

    #[inline(always)]
    fn page_capacity(&self) -> usize {
        usize::MAX
    }

    fn admit(&mut self, _: PageId) {}

    fn withdraw(&mut self, _: PageId) {}

    fn victim(&self) -> Option<PageId> {
        None
    }
}

impl<H: Shape, S: Schema> AlwaysResidentWorld<H, S> {
    /// An empty world.
    pub fn new() -> Self
    where
        H: Default,
    {
        Self::with_shape(H::default())
    }

    /// An empty world of a shape chosen at run time.
    pub fn with_shape(shape: H) -> Self {
        Self::blank(AlwaysResident { shape }, None, Shelf::new(S::PAGE_BYTE_SIZE, None, None))
    }
}

impl<const Q: u32, const R: u32, S: Schema> AlwaysResidentWorld<Bounded<Q, R>, S> {
    /// The size of all the pages, which the world allocates when it is made.
    pub const STORAGE_BYTE_SIZE: usize = Bounded::<Q, R>::CHUNK_COUNT * S::PAGE_BYTE_SIZE;
}

impl<H: Shape + Default, S: Schema> Default for AlwaysResidentWorld<H, S> {
    fn default() -> Self {
        Self::new()
    }
}

/// The clone shares the world's pages until one of them writes. It has no store, and a change feed
/// of its own: this world's cursors do not read it.
impl<H: Shape, S: Schema> Clone for AlwaysResidentWorld<H, S> {
    fn clone(&self) -> Self {
        self.fork_into(*self.residency())
    }
}
