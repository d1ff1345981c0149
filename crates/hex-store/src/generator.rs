//! Where scenery comes from.

use hex_core::{ChunkKey, Page, Schema};

use crate::BoxError;

/// Makes the cells of chunks that nobody has written.
///
/// In a sparse world such a chunk is *scenery*: made on demand, readable, walkable and counted as
/// a neighbour, but never aged, stepped, counted or stored. Its first write makes it exist. Any
/// world can also be filled from a generator with [`fill_from`](crate::HexWorld::fill_from).
///
/// # Examples
///
/// ```
/// use hex_core::{CHUNK_CELLS, Cell, ChunkKey, Page, Planes};
/// use hex_store::{BoxError, Generator, ResidencyConfig, SparseResidentWorld};
///
/// struct Stripes;
///
/// impl Generator<Cell> for Stripes {
///     fn generate(&self, key: ChunkKey, page: &mut Page<Cell>) -> Result<(), BoxError> {
///         for slot in 0..CHUNK_CELLS {
///             let color = 1 + key.position(slot).r.rem_euclid(2) as u8;
///             page.set(slot, Cell { color, height: 0, age: 0 });
///         }
///         Ok(())
///     }
///
///     fn identity(&self) -> String {
///         "stripes 1".to_owned()
///     }
/// }
///
/// let config = ResidencyConfig::with_budget(1 << 20).generator(Stripes);
/// let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
/// assert_eq!((world.fetch_cell((7, -1))?.color, world.chunk_count()), (2, 0));
/// # Ok::<(), hex_store::StoreError>(())
/// ```
pub trait Generator<S: Schema>: Send + Sync + 'static {
    /// Writes a chunk's cells into `page`, which arrives empty. The cells must depend only on the
    /// key and on what [`identity`](Self::identity) names.
    ///
    /// # Errors
    ///
    /// Whatever the generator likes. The call that needed the chunk fails with it.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// struct Sea;
    ///
    /// impl Generator<Cell> for Sea {
    ///     fn generate(&self, _: ChunkKey, page: &mut Page<Cell>) -> Result<(), BoxError> {
    ///         Ok(ColorField::span_mut(page).fill(1)) // The other fields stay zero.
    ///     }
    /// #   fn identity(&self) -> String { "sea 1".to_owned() }
    /// }
    /// let mut page = Page::<Cell>::EMPTY;
    /// Sea.generate(ChunkKey::new(5, 5), &mut page).unwrap();
    /// assert_eq!(page.get(0), Cell { color: 1, height: 0, age: 0 });
    /// ```
    fn generate(&self, key: ChunkKey, page: &mut Page<S>) -> Result<(), BoxError>;

    /// The generator's name, version, seed and settings. A stored world opens only with the
    /// identity that it was made with, so change it whenever the cells would change.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*};
    /// struct Caves { seed: u64 }
    ///
    /// impl Generator<Cell> for Caves {
    /// #   fn generate(&self, _: ChunkKey, _: &mut Page<Cell>) -> Result<(), BoxError> { Ok(()) }
    ///     fn identity(&self) -> String { format!("caves 1 seed={}", self.seed) }
    /// }
    /// let config = ResidencyConfig::with_budget(1 << 20).generator(Caves { seed: 7 });
    /// let world: SparseResidentWorld = SparseResidentWorld::new(config)?;
    /// assert_eq!(world.identity().generator.unwrap(), "caves 1 seed=7");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn identity(&self) -> String;
}

impl<S: Schema, G: Generator<S> + ?Sized> Generator<S> for std::sync::Arc<G> {
    fn generate(&self, key: ChunkKey, page: &mut Page<S>) -> Result<(), BoxError> {
        G::generate(self, key, page)
    }

    fn identity(&self) -> String {
        G::identity(self)
    }
}
