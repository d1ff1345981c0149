//! What can go wrong with a file.

use std::io;

use hex_core::{Axial, OutOfShape};
use hex_store::StoreError;

/// Why a file could not be read or written.
///
/// Only [`Io`](Self::Io) and [`Store`](Self::Store) can come after part of a file was added to a
/// world. Every fault of the file itself is found before the first write.
///
/// # Examples
///
/// ```
/// use hex_io::{FileError, rle_read};
///
/// let mut world = hex_store::world_empty();
/// let error = rle_read(&mut world, "x = 2, y = 1\no?!".as_bytes()).unwrap_err();
/// assert!(matches!(error, FileError::Syntax { line: 2, column: 2, .. }));
/// assert_eq!(world.cell_count(), 0);
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// The system failed to read or write, or the file is missing.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The world or its store failed.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The bytes are no sound WRLD file.
    #[error("at byte {offset}: {fault}")]
    Wrld {
        /// Where the field at fault starts.
        offset: u64,
        /// What is wrong there.
        fault: WrldFault,
    },
    /// A text file is malformed.
    #[error("line {line}, column {column}: {cause}")]
    Syntax {
        /// The line of the fault, from 1.
        line: u64,
        /// Its character in that line, or for CSV its field, from 1.
        column: u64,
        /// What is wrong there.
        cause: String,
    },
    /// A file is unfit for the reason given, which is not tied to one line.
    #[error("{0}")]
    Invalid(String),
    /// The file may well be sound, but is of a kind that is not read. The text names the kind.
    #[error("{0}")]
    Unsupported(String),
    /// The file can be read once the caller makes a choice that the file leaves open.
    #[error("{cause}; give `{option}` {wanted}")]
    NeedsOption {
        /// Why the file cannot be read as it is.
        cause: String,
        /// The name of the option or argument, such as `encoding`.
        option: &'static str,
        /// What to give it, in words.
        wanted: String,
    },
    /// A cell has no place in the world that it is read into. In a WRLD file this is a
    /// [`Wrld`](Self::Wrld) fault, with its offset.
    #[error(transparent)]
    OutOfShape(OutOfShape),
    /// A file is past one of the format's stated limits.
    #[error("past the limit of {limit} {what}")]
    TooLarge {
        /// What is counted.
        what: &'static str,
        /// The most that is allowed.
        limit: u64,
    },
    /// The world has scenery, which the format cannot hold.
    #[error("the format cannot hold a generator's scenery; bake a region into a plain world")]
    Scenery,
    /// The tick does not fit a WRLD file.
    #[error("the tick is {0}, and a WRLD file holds at most 2147483647")]
    TickTooLarge(u64),
    /// Saving would replace a file of another kind.
    #[error("the file is not WRLD version 1, so it was not replaced")]
    ForeignFile,
    /// A lossless save met this many cells that the format skips.
    #[error("{0} cells of colour 0 have a height or an age, which a WRLD file cannot hold")]
    Lossy(u64),
}

/// What is wrong with a WRLD file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WrldFault {
    /// It does not start as a WRLD file does.
    #[error("wrong magic number, so this is not a WRLD file")]
    WrongMagic,
    /// Its version is not 1.
    #[error("unknown WRLD version {0}; this release reads version 1")]
    UnknownVersion(u32),
    /// It ends inside the header.
    #[error("the file is truncated inside its 16-byte header")]
    ShortHeader,
    /// Its tick is below zero.
    #[error("the tick is negative ({0})")]
    NegativeTick(i32),
    /// It ends before the chunks that its header counts.
    #[error("the chunk count is {count}, but the file is truncated after {found}")]
    MissingChunks {
        /// What the header says.
        count: u32,
        /// The whole chunks in the file.
        found: u32,
    },
    /// It ends before the cells that a chunk counts.
    #[error("the chunk's cell count is {count}, but the file is truncated after {found}")]
    MissingCells {
        /// What the chunk says.
        count: u32,
        /// The whole cells that follow.
        found: u32,
    },
    /// A chunk's key, (q, r), is too large for its cells to have coordinates.
    #[error("chunk ({0}, {1}) is outside the coordinate range")]
    ChunkOutOfRange(i32, i32),
    /// A cell's slot is above 1023.
    #[error("slot {0} is above 1023")]
    SlotOutOfRange(u16),
    /// A cell has no place in the world that it is loaded into.
    #[error("cell {0} is outside the world's shape")]
    OutOfShape(Axial),
    /// It goes on after its last chunk.
    #[error("trailing bytes follow the last chunk")]
    TrailingBytes,
}

impl FileError {
    /// Widens the error of any residency.
    pub(crate) fn store(error: impl Into<StoreError>) -> Self {
        Self::Store(error.into())
    }

    /// Blames a file for a cell that is outside the world's shape.
    #[cold]
    pub(crate) fn outside(error: impl Into<OutOfShape>) -> Self {
        Self::OutOfShape(error.into())
    }

    /// Refuses a `count` of `what` that is above `limit`.
    #[inline]
    pub(crate) fn check_limit(what: &'static str, count: u64, limit: u64) -> Result<(), Self> {
        if count <= limit { Ok(()) } else { Err(Self::TooLarge { what, limit }) }
    }
}

impl From<FileError> for io::Error {
    fn from(error: FileError) -> Self {
        match error {
            FileError::Io(error) => error,
            FileError::Store(error) => error.into(),
            _ => Self::new(io::ErrorKind::InvalidData, error),
        }
    }
}
