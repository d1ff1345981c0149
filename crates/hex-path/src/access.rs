//! One argument for both ways to read a world: without I/O, or loading as a question goes.

use hex_core::{ChunkKey, Schema};
use hex_store::engine::{Engine, PageRef};
use hex_store::{HexWorld, NotResident, Residency, StoreError};

/// How a question may read a world. Pass `&world` or `&mut world`.
///
/// | argument | a chunk that is not in memory |
/// | --- | --- |
/// | `&world` | is left alone. If it could change the answer, the call fails with [`PathError::Indeterminate`](crate::PathError::Indeterminate), which names it |
/// | `&mut world` | is loaded or generated, within the world's budget |
///
/// Every answer is the one that an always-resident world gives. If all you have is a reference or a
/// smart pointer, write `&*world` or `&mut *world`.
///
/// # Examples
///
/// ```
/// use hex_core::{Cell, InChunk};
/// use hex_path::WorldAccess;
/// use hex_store::Residency;
///
/// fn is_at_hand<R: Residency>(mut world: impl WorldAccess<R, Cell>) -> bool {
///     let key = (5, 5).chunk_key();
///     world.load(key).is_ok() && world.world().try_chunk(key).is_ok()
/// }
///
/// let mut world = hex_store::world_empty();
/// assert!(is_at_hand(&world) && is_at_hand(&mut world));
/// ```
pub trait WorldAccess<R: Residency, S: Schema>: sealed::Sealed {
    /// The world, for reading what is in memory.
    fn world(&self) -> &HexWorld<R, S>;

    /// The world, if chunks may be loaded into it.
    fn world_mut(&mut self) -> Option<&mut HexWorld<R, S>>;

    /// Brings a chunk into memory, if this access may. Loading the next chunk can evict it.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails.
    #[inline]
    fn load(&mut self, key: ChunkKey) -> Result<(), StoreError> {
        self.world_mut().map_or(Ok(()), |world| world.ensure_resident(key).map_err(Into::into))
    }

    /// A chunk's cells after [`load`](Self::load): `Ok(None)` if it is known to be empty, and
    /// `NotResident` if it is missing.
    #[doc(hidden)]
    #[inline]
    fn page<'w>(&'w mut self, key: ChunkKey) -> Result<Lookup<'w, S>, StoreError> {
        self.load(key)?;
        Ok(self.world().try_page(key))
    }
}

/// A chunk's cells, `None` if it is known to be empty, or an error if it is not in memory.
pub(crate) type Lookup<'w, S> = Result<Option<PageRef<'w, S>>, NotResident>;

impl<R: Residency, S: Schema> WorldAccess<R, S> for &HexWorld<R, S> {
    #[inline(always)]
    fn world(&self) -> &HexWorld<R, S> {
        self
    }

    #[inline(always)]
    fn world_mut(&mut self) -> Option<&mut HexWorld<R, S>> {
        None
    }
}

impl<R: Residency, S: Schema> WorldAccess<R, S> for &mut HexWorld<R, S> {
    #[inline(always)]
    fn world(&self) -> &HexWorld<R, S> {
        self
    }

    #[inline(always)]
    fn world_mut(&mut self) -> Option<&mut HexWorld<R, S>> {
        Some(self)
    }
}

mod sealed {
    use super::{HexWorld, Residency, Schema};

    /// Only the two kinds of reference give access to a world.
    pub trait Sealed {}

    impl<R: Residency, S: Schema> Sealed for &HexWorld<R, S> {}
    impl<R: Residency, S: Schema> Sealed for &mut HexWorld<R, S> {}
}
