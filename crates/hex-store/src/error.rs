//! What can go wrong in a world.

use std::io;

use hex_core::{ChunkKey, OutOfShape};

/// Any error, as generators and backing stores report them.
///
/// # Examples
///
/// ```
/// # use hex_store::*;
/// fn stripe_width(text: &str) -> Result<u32, BoxError> {
///     Ok(text.strip_prefix("width=").ok_or("no width")?.parse()?)
/// }
/// assert_eq!(stripe_width("4").unwrap_err().to_string(), "no width");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub type BoxError = Box<dyn std::error::Error + Send + Sync + 'static>;

/// A read without I/O could not answer, because a chunk is not in memory.
///
/// Load the chunk with [`ensure_resident`](crate::HexWorld::ensure_resident), or read with
/// [`fetch_cell`](crate::HexWorld::fetch_cell).
///
/// # Examples
///
/// ```
/// # use {hex_core::*, hex_store::*};
/// # let config = ResidencyConfig::with_budget(1 << 14);
/// # let mut world: SparseResidentWorld = SparseResidentWorld::new(config)?;
/// # world.set_cells((0..5).map(|i| ((100 * i, 0), Cell { color: 3, height: 0, age: 0 })))?;
/// // In this sparse world, the chunk of (0, 0) has been evicted.
/// let NotResident { key } = world.get_cell((0, 0)).unwrap_err();
/// world.ensure_resident(key)?;
/// assert_eq!(world.get_cell((0, 0))?.color, 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("chunk {key} is not in memory")]
pub struct NotResident {
    /// The chunk to load.
    pub key: ChunkKey,
}

/// Why a world could not be opened, read, written or committed.
///
/// Nothing is lost by any of them, and the call can be tried again.
///
/// # Examples
///
/// ```
/// # use {hex_core::*, hex_store::*};
/// let error = SparseResidentWorld::<Unbounded>::new(ResidencyConfig::with_budget(100)).unwrap_err();
/// assert!(matches!(error, StoreError::BudgetTooSmall { page: 4096, .. }));
/// assert_eq!(error.to_string(), "a budget of 100 bytes is less than one page of 4096 bytes");
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// A write was aimed outside the world's shape.
    #[error(transparent)]
    OutOfShape(OutOfShape),
    /// The budget cannot hold a single page.
    #[error("a budget of {budget} bytes is less than one page of {page} bytes")]
    BudgetTooSmall {
        /// The budget asked for.
        budget: usize,
        /// The size of a page.
        page: usize,
    },
    /// A region cannot be in memory all at once.
    #[error("the region needs more than the {available} pages that the budget has unpinned")]
    OverBudget {
        /// The pages that are not pinned by a focus.
        available: usize,
    },
    /// The spill file could not be made, read or written.
    #[error("the spill file in {} failed: {cause}", folder.display())]
    Spill {
        /// Where the file is.
        folder: std::path::PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
    /// The generator could not make a chunk.
    #[error("chunk {key} could not be generated: {cause}")]
    Generator {
        /// The chunk.
        key: ChunkKey,
        /// What the generator reported.
        cause: BoxError,
    },
    /// A stored page is missing, or is not what was written.
    #[error("chunk {key} is damaged: {cause}")]
    DamagedPage {
        /// The chunk.
        key: ChunkKey,
        /// What is wrong with it.
        cause: BoxError,
    },
    /// The store holds a world of another shape, schema or generator.
    #[error("the stored world's {part} is `{stored}`, but it was opened with `{given}`")]
    Mismatch {
        /// `"kind"` (plane or planet), `"shape"`, `"schema"`, `"release"` or `"generator"`,
        /// or a planet's `"radius"` or `"resolution"`.
        part: &'static str,
        /// What the store holds.
        stored: String,
        /// What the program asked for.
        given: String,
    },
    /// The world has no store that outlives it, so it cannot commit or roll back.
    #[error("the world has no durable store; give it a database")]
    NotDurable,
    /// A blob, or its name, is longer than [`MAX_BLOB_BYTE_SIZE`](crate::MAX_BLOB_BYTE_SIZE).
    #[error("a blob of {0} bytes is over the limit of 512 MiB")]
    BlobTooLarge(usize),
    /// A [`CommitJob`](crate::CommitJob) had not started when its world committed again or rolled
    /// back, so it wrote nothing.
    #[error("the commit was not made, as the world has since committed again or rolled back")]
    CommitOvertaken,
    /// An error ended the store's open transaction. The store still holds its last commit, and the
    /// world all its changes, which the next commit writes.
    #[error("the commit was not made: {cause}")]
    TransactionLost {
        /// The error that ended the transaction.
        cause: BoxError,
    },
    /// Any other failure of the backing store.
    #[error(transparent)]
    Backend(BoxError),
}

impl<E: Into<OutOfShape>> From<E> for StoreError {
    fn from(error: E) -> Self {
        Self::OutOfShape(error.into())
    }
}

impl StoreError {
    /// Wraps any error as [`Backend`](Self::Backend), for a store's `map_err`.
    pub fn backend(error: impl Into<BoxError>) -> Self {
        Self::Backend(error.into())
    }

    pub(crate) fn damaged(key: ChunkKey, cause: impl Into<BoxError>) -> Self {
        Self::DamagedPage { key, cause: cause.into() }
    }
}

impl From<StoreError> for io::Error {
    fn from(error: StoreError) -> Self {
        Self::other(error)
    }
}

impl From<NotResident> for io::Error {
    fn from(error: NotResident) -> Self {
        Self::other(error)
    }
}
