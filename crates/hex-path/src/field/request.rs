//! What a field is asked to cover.

use hex_core::{Axial, InChunk, Region};

use crate::search::MOST_CHUNKS;
use crate::{DEFAULT_MAX_CHUNKS, MissingChunkPolicy};

/// The cells that a field starts from, and how far it spreads.
///
/// With no limit it covers all that can be reached, which must be finite.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_path::{FieldRequest, PathScratch, Walkable, distance_field};
/// # use hex_store::world_empty;
/// # let world = world_empty();
/// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
/// # let mut scratch = PathScratch::new();
/// let near_towns = FieldRequest::new([(0, 0), (20, 0)]).max_cost(1);
/// assert_eq!(distance_field(&world, &near_towns, &walk, &mut scratch)?.cell_count(), 14);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct FieldRequest {
    /// In key order, then slot order.
    pub(super) sources: Vec<Axial>,
    pub(super) policy: MissingChunkPolicy,
    pub(super) region: Option<Region>,
    pub(super) max_cost: u64,
    pub(super) max_chunks: usize,
}

impl FieldRequest {
    /// A field that reads 0 at each of `sources`. Their order does not matter.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Rectangle};
    /// # use hex_path::{FieldRequest, PathScratch, Walkable, distance_field};
    /// # use hex_store::AlwaysResidentWorld;
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// # let map = AlwaysResidentWorld::<Rectangle>::with_shape(Rectangle::new(40, 30)?);
    /// // `map` is an empty rectangle of 40×30 cells.
    /// let field =
    ///     distance_field(&map, &FieldRequest::new([(5, 5), (20, 5)]), &walk, &mut scratch)?;
    /// assert_eq!((field.cost((20, 5)), field.cell_count()), (Some(0), 1200));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(sources: impl IntoIterator<Item = impl Into<Axial>>) -> Self {
        let mut sources: Vec<_> = sources.into_iter().map(Into::into).collect();
        sources.sort_unstable_by_key(|source: &Axial| (source.chunk_key(), source.slot()));
        Self {
            sources,
            policy: MissingChunkPolicy::default(),
            region: None,
            max_cost: u64::MAX,
            max_chunks: DEFAULT_MAX_CHUNKS,
        }
    }

    /// Sets what to make of chunks that are not in memory.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{FieldRequest, MissingChunkPolicy, PathScratch, Walkable, distance_field};
    /// # use hex_store::{ResidencyConfig, SparseResidentWorld};
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let one_chunk = ResidencyConfig::with_budget(4096);
    /// # let mut sparse: SparseResidentWorld = SparseResidentWorld::new(one_chunk)?;
    /// # sparse.set_cell((40, 0), wall)?;
    /// # sparse.set_cell((0, 9), wall)?;
    /// // `sparse` has a wall at (40, 0), in a chunk that is not in memory.
    /// let request = FieldRequest::new([(30, 5)]).max_cost(4);
    /// let request = request.missing_chunks(MissingChunkPolicy::Blocked);
    /// let field = distance_field(&sparse, &request, &walk, &mut scratch)?;
    /// assert!(field.contains((31, 5)) && !field.contains((32, 5)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn missing_chunks(self, policy: MissingChunkPolicy) -> Self {
        Self { policy, ..self }
    }

    /// Leaves out the cells that cost more than this.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{FieldRequest, PathScratch, Walkable, distance_field};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// let request = FieldRequest::new([(0, 0)]).max_cost(3);
    /// let field = distance_field(&world, &request, &walk, &mut scratch)?;
    /// assert_eq!((field.cost((3, 0)), field.cost((4, 0))), (Some(3), None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn max_cost(self, max_cost: u64) -> Self {
        Self { max_cost, ..self }
    }

    /// Treats everything outside `region` as a wall, sources included. On a map that wraps, the
    /// region goes on across the seam.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{FieldRequest, PathScratch, Walkable, distance_field};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// let arena = FieldRequest::new([(0, 0)]).within(Region::new((0, 0), (9, 9)));
    /// assert_eq!(distance_field(&world, &arena, &walk, &mut scratch)?.cell_count(), 100);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn within(self, region: Region) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Fails rather than spread over more chunks than this. The default is
    /// [`DEFAULT_MAX_CHUNKS`], and more than 524,288 counts as that.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{FieldRequest, PathError, PathScratch, Walkable, distance_field};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// let endless = FieldRequest::new([(0, 0)]).max_chunks(4);
    /// let field = distance_field(&world, &endless, &walk, &mut scratch);
    /// assert!(matches!(field, Err(PathError::FieldTooLarge { max_chunks: 4 })));
    /// ```
    pub fn max_chunks(self, max_chunks: usize) -> Self {
        Self { max_chunks: max_chunks.min(MOST_CHUNKS), ..self }
    }

    pub(super) fn sources_by_chunk(&self) -> impl Iterator<Item = &[Axial]> {
        self.sources.chunk_by(|a, b| a.chunk_key() == b.chunk_key())
    }
}
