//! The lock that keeps a second writer out for as long as the first lives.
//!
//! SQLite's own lock lapses between transactions. This one is on a file of its own, because
//! closing any other handle to the database would drop the POSIX locks that SQLite holds on it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::DbErrorKind;

/// The right to write one database. The system frees it if the process dies.
#[derive(Debug)]
pub(crate) struct WriterLock {
    file: File,
    path: PathBuf,
    database: PathBuf,
}

impl WriterLock {
    /// How often to try again when the lock file is removed under us.
    const TRIES: usize = 8;

    pub(crate) fn take(database: &Path) -> Result<Self, DbErrorKind> {
        let database = resolve(database)?;
        let path = beside(&database, "-lock");
        for _ in 0..Self::TRIES {
            let file = File::options().write(true).create(true).truncate(false).open(&path)?;
            file.try_lock().map_err(|error| match error {
                TryLockError::WouldBlock => DbErrorKind::Locked,
                TryLockError::Error(error) => error.into(),
            })?;
            if file.metadata()?.len() == 0 {
                return Ok(Self { file, path, database });
            }
        }
        Err(DbErrorKind::Locked)
    }

    /// The database's one true path.
    pub(crate) fn database(&self) -> &Path {
        &self.database
    }
}

impl Drop for WriterLock {
    fn drop(&mut self) {
        // A rival may have opened the file already. Its length tells it that the file is gone.
        // If any of this fails, an unlocked empty file stays behind, which does no harm.
        let _ = fs::remove_file(&self.path).and_then(|()| self.file.set_len(1));
        let _ = self.file.unlock();
    }
}

/// The path of a file that goes with a database.
pub(crate) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut path = database.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// The absolute path without links, of a file that need not exist. SQLite cannot mistake it for a
/// URI or for `:memory:`.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.parent().zip(path.file_name())) {
        (Ok(path), _) if path.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        (Err(error), Some((folder, name))) if error.kind() == io::ErrorKind::NotFound => {
            Ok(folder.canonicalize()?.join(name))
        }
        (resolved, _) => resolved,
    }
}
