//! What can go wrong with a database file.

use std::io;
use std::path::{Path, PathBuf};

use hex_store::{BoxError, StoreError};
use rusqlite::ErrorCode;

use crate::FORMAT_VERSION;

/// A failure of a [`Database`](crate::Database): which file, and what [`kind`](Self::kind).
///
/// A world passes it on inside a [`StoreError`], where [`DbError::of`] finds it again.
///
/// # Examples
///
/// ```
/// use hex_db::{Database, DbErrorKind};
///
/// let error = Database::open("no such.hexdb").unwrap_err();
/// assert!(matches!(error.kind(), DbErrorKind::NotFound));
/// ```
#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
pub struct DbError {
    path: PathBuf,
    kind: DbErrorKind,
}

/// What went wrong with a database file.
///
/// # Examples
///
/// ```
/// # use hex_db::{Database, DbErrorKind};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("game.hexdb");
/// std::fs::write(&path, "not a save at all")?;
/// let error = Database::open(&path).unwrap_err();
/// assert!(matches!(error.kind(), DbErrorKind::NotADatabase));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DbErrorKind {
    /// There is no such file or folder.
    #[error("no such file or folder")]
    NotFound,
    /// A file that was to be created is there already.
    #[error("the file already exists")]
    AlreadyExists,
    /// Another writer has the file open, in this process or another.
    #[error("the database is in use by another writer")]
    Locked,
    /// The log at this path, beside the file, was written for another file or for another state of
    /// this one, as when a backup is restored after a crash. Neither has been touched.
    #[error(
        "the log {} belongs to another copy of this file; move it away to open the file as it is",
        .0.display()
    )]
    StrayLog(PathBuf),
    /// Hard links give the file several names, so it can be read but not written.
    #[error("the file has another name, by a hard link, so it is not safe to write; use a copy")]
    HardLinked,
    /// The file was renamed, removed or overwritten while it was open, so nothing was committed.
    /// The world keeps its changes, and [`save_as`](crate::save_as) can store them.
    #[error("the file was moved or replaced while it was open, so nothing was committed")]
    Moved,
    /// A writer changed the file under a reader that had no way to keep its commit.
    #[error("the file was changed while it was being read; open it again")]
    Changed,
    /// The file is no SQLite database at all.
    #[error("the file is not a .hexdb database")]
    NotADatabase,
    /// The file is the SQLite database of some other program.
    #[error("the file is another program's SQLite database, not a .hexdb")]
    Foreign,
    /// Nothing was ever committed to the file.
    #[error("the database holds no world, as nothing was committed to it")]
    NoWorld,
    /// A later release wrote the file.
    #[error("the file has format version {version}; this release reads up to {FORMAT_VERSION}")]
    NewerFormat {
        /// The version of the file.
        version: u32,
    },
    /// The disk is full, or the file has reached its size limit.
    #[error("the disk is full, or the database has reached its size limit")]
    DiskFull,
    /// The database was opened read-only, or the file is write-protected.
    #[error("the database is read-only")]
    ReadOnly,
    /// Something other than a chunk is not as it was written. A damaged chunk is a
    /// [`StoreError::DamagedPage`].
    #[error("the database is damaged: {0}")]
    Damaged(String),
    /// A migration would lose or corrupt data, and was not carried out.
    #[error("cannot migrate: {0}")]
    Migration(String),
    /// Any other failure of the system or of SQLite.
    #[error("{0}")]
    Io(BoxError),
}

impl DbError {
    /// What went wrong.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_db::{Database, DbErrorKind};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// let advice = match Database::open(&path).unwrap_err().kind() {
    ///     DbErrorKind::NotFound => "start a new game",
    ///     DbErrorKind::Locked => "close the other window",
    ///     _ => "restore a backup",
    /// };
    /// assert_eq!(advice, "start a new game");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn kind(&self) -> &DbErrorKind {
        &self.kind
    }

    /// The file.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_db::Database;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// assert_eq!(Database::open(&path).unwrap_err().path(), path);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The database's error inside a world's, if it has one.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, Unbounded};
    /// # use hex_db::{DbError, DbErrorKind, load};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("game.hexdb");
    /// let error = load::<_, Cell>(Unbounded, &path).unwrap_err();
    /// assert!(matches!(DbError::of(&error).map(DbError::kind), Some(DbErrorKind::NotFound)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn of(error: &StoreError) -> Option<&Self> {
        match error {
            StoreError::Backend(cause) | StoreError::TransactionLost { cause } => {
                cause.downcast_ref()
            }
            _ => None,
        }
    }
}

impl DbErrorKind {
    pub(crate) fn at(self, path: &Path) -> DbError {
        DbError { path: path.to_owned(), kind: self }
    }
}

impl From<io::Error> for DbErrorKind {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::NotFound,
            io::ErrorKind::AlreadyExists => Self::AlreadyExists,
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull,
            io::ErrorKind::ReadOnlyFilesystem => Self::ReadOnly,
            _ => Self::Io(error.into()),
        }
    }
}

#[doc(hidden)]
impl From<rusqlite::Error> for DbErrorKind {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Locked,
            Some(ErrorCode::NotADatabase) => Self::NotADatabase,
            Some(ErrorCode::DiskFull) => Self::DiskFull,
            Some(ErrorCode::ReadOnly) => Self::ReadOnly,
            // Our statements are fixed, so a missing table or a value of the wrong type is damage.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => {
                Self::Damaged(error.to_string())
            }
            Some(_) => Self::Io(error.into()),
        }
    }
}

impl From<DbError> for StoreError {
    fn from(error: DbError) -> Self {
        Self::backend(error)
    }
}

impl From<DbError> for io::Error {
    fn from(error: DbError) -> Self {
        let kind = match error.kind {
            DbErrorKind::NotFound => io::ErrorKind::NotFound,
            DbErrorKind::AlreadyExists => io::ErrorKind::AlreadyExists,
            DbErrorKind::DiskFull => io::ErrorKind::StorageFull,
            _ => io::ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}
