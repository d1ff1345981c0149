//! The lock that keeps a second writer out for as long as the first lives.
//!
//! SQLite's own lock lapses between transactions. This one is on a file of its own, because on
//! Windows and macOS a lock on the whole database would keep SQLite out as well.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::DbErrorKind;
use crate::paths::{beside, resolve};

/// The right to write one database. The system frees it if the process dies.
#[derive(Debug)]
pub(crate) struct WriterLock {
    file: Handle,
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
            let file = Handle::from_file(open(&path)?)?;
            file.as_file().try_lock().map_err(|error| match error {
                TryLockError::WouldBlock => DbErrorKind::Locked,
                TryLockError::Error(error) => error.into(),
            })?;
            // The last writer may have removed the file between our opening and locking it.
            if is_at(&file, &path) {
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
        // Our lock files are empty, so one with content is somebody else's to remove. If any of
        // this fails, an unlocked file stays behind, which does no harm.
        let file = self.file.as_file();
        if file.metadata().is_ok_and(|file| file.len() == 0) && is_at(&self.file, &self.path) {
            let _ = fs::remove_file(&self.path);
        }
        let _ = file.unlock();
    }
}

/// A lock file that another user left behind may only be readable, which is enough to lock it.
fn open(path: &Path) -> io::Result<File> {
    let opened = File::options().read(true).write(true).create(true).truncate(false).open(path);
    opened.or_else(|error| match error.kind() {
        io::ErrorKind::PermissionDenied if path.is_file() => File::open(path),
        _ => Err(error),
    })
}

fn is_at(file: &Handle, path: &Path) -> bool {
    Handle::from_path(path).is_ok_and(|found| found == *file)
}
