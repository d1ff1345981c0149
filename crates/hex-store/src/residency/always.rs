//! The residency that keeps every page in memory.

use hex_core::{Bounded, Cell, Schema, Shape, Unbounded};

use crate::shelf::Shelf;
use crate::{HexWorld, NotResident, PageId, Residency, StoreError};

/// A world that keeps every page in memory. Reads give values, and only a write outside the
/// shape can fail.
///
/// # Examples
///
/// ```
/// # use {hex_core::*, hex_store::*};
/// let mut arena = AlwaysResidentWorld::<Bounded<64, 64>>::new();
/// arena.set_cell((63, 0), Cell { color: 1, height: 0, age: 0 })?;
/// assert_eq!(arena.get_cell((63, 0)).color, 1);
/// assert!(arena.set_cell((64, 0), cell_empty()).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub type AlwaysResidentWorld<Shape = Unbounded, S = Cell> = HexWorld<AlwaysResident<Shape>, S>;

/// An empty, unbounded world of [`Cell`]s, all in memory.
///
/// # Examples
///
/// ```
/// # use {hex_core::*, hex_store::*};
/// let mut world = world_empty();
/// world.set_cell((-1_000_000, 7), Cell { color: 1, height: 0, age: 0 });
/// assert_eq!((world.cell_count(), world.chunk_count()), (1, 1));
/// ```
pub fn world_empty() -> AlwaysResidentWorld {
    AlwaysResidentWorld::new()
}

/// The [`Residency`] of an [`AlwaysResidentWorld`].
///
/// # Examples
///
/// ```
/// # use {hex_core::*, hex_store::*};
/// fn color_at<H: Shape>(world: &HexWorld<AlwaysResident<H>>, position: Axial) -> u8 {
///     world.get_cell(position).color // Under this residency, reads give plain values.
/// }
/// assert_eq!(color_at(&world_empty(), Axial::ORIGIN), 0);
/// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// let world = AlwaysResidentWorld::<Bounded<64, 64>>::new();
    /// assert_eq!((world.chunk_count(), world.resident_byte_size()), (0, 4 * 4096));
    /// ```
    pub fn new() -> Self
    where
        H: Default,
    {
        Self::with_shape(H::default())
    }

    /// An empty world of a shape chosen at run time.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// let map = Rectangle::new(84, 54)?;
    /// let mut world: AlwaysResidentWorld<Rectangle> = AlwaysResidentWorld::with_shape(map);
    /// world.fill_region(map.bounds().unwrap(), |_| Cell { color: 1, height: 0, age: 0 })?;
    /// assert_eq!(world.cell_count(), 84 * 54);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
