//! Our own handle to a database's main file, beside the one that SQLite has.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::DbErrorKind;
use crate::header::Header;

/// The device and inode of a file.
type FileId = (u64, u64);

/// On Unix, closing any handle to a file drops every lock that SQLite holds on it in this process.
/// So a handle that is done with waits here until the file's last user has gone.
static IN_USE: Mutex<BTreeMap<FileId, Users>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Users {
    /// The path that each user opened the file by.
    paths: Vec<PathBuf>,
    /// Handles to use again: those that only read, and those that write too.
    idle: [Vec<File>; 2],
}

/// An open main file. It has to outlive SQLite's connection to the same file.
#[derive(Debug)]
pub(crate) struct MainFile {
    /// Only `drop` takes it.
    file: Option<File>,
    path: PathBuf,
    /// `None` on Windows, where an open file cannot be moved, and each handle has its own locks.
    id: Option<FileId>,
    writes: bool,
}

impl MainFile {
    /// Opens the file at a [resolved](crate::paths::resolve) path.
    pub(crate) fn open(path: &Path, writes: bool) -> io::Result<Self> {
        let mut in_use = in_use();
        let users = id_and_links(&path.metadata()?).0.and_then(|id| in_use.get_mut(&id));
        let file = match users.and_then(|users| users.idle[usize::from(writes)].pop()) {
            Some(file) => file,
            None => File::options().read(true).write(writes).open(path)?,
        };
        let id = id_and_links(&file.metadata()?).0;
        if let Some(id) = id {
            in_use.entry(id).or_default().paths.push(path.to_owned());
        }
        Ok(Self { file: Some(file), path: path.to_owned(), id, writes })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn metadata(&self) -> io::Result<Metadata> {
        self.file().metadata()
    }

    /// The header as the main file has it, whatever the log says.
    pub(crate) fn header(&self) -> Result<Header, DbErrorKind> {
        let mut bytes = Vec::with_capacity(Header::BYTE_SIZE);
        self.file().rewind()?;
        self.file().take(Header::BYTE_SIZE as u64).read_to_end(&mut bytes)?;
        Header::parse(&bytes)
    }

    /// Puts a commit number straight into the main file. SQLite could do so only through the log,
    /// and any open reader would hold that up.
    pub(crate) fn stamp(&self, commit_number: u32) -> io::Result<()> {
        self.file().seek(SeekFrom::Start(Header::COMMIT_NUMBER_OFFSET as u64))?;
        self.file().write_all(&commit_number.to_be_bytes())?;
        self.file().sync_data()
    }

    /// Whether the path still leads to this file, which a rename or a removal ends.
    pub(crate) fn is_at_its_path(&self) -> bool {
        self.path.metadata().is_ok_and(|found| id_and_links(&found).0 == self.id)
    }

    /// Whether hard links give the file more than one name.
    pub(crate) fn has_other_names(&self) -> io::Result<bool> {
        Ok(id_and_links(&self.metadata()?).1 > 1)
    }

    /// Whether this process also has the file open by another path.
    pub(crate) fn is_open_elsewhere(&self) -> bool {
        let is_elsewhere = |users: &Users| users.paths.iter().any(|path| *path != self.path);
        self.id.is_some_and(|id| in_use().get(&id).is_some_and(is_elsewhere))
    }

    /// Asks writers to keep their commits in the log until this handle is dropped, and returns
    /// whether they will. Only on Linux is such a lock apart from the locks that SQLite takes.
    pub(crate) fn freeze(&self) -> bool {
        // A writer that is asking `is_frozen` is in the way for a moment.
        let try_once = |_| self.file().try_lock_shared().inspect_err(|_| std::thread::yield_now());
        cfg!(target_os = "linux") && (0..100).map(try_once).any(|locked| locked.is_ok())
    }

    /// Whether a reader has called [`freeze`](Self::freeze).
    pub(crate) fn is_frozen(&self) -> bool {
        let probe = || self.file().try_lock().map(|()| self.file().unlock());
        cfg!(target_os = "linux") && matches!(probe(), Err(std::fs::TryLockError::WouldBlock))
    }

    fn file(&self) -> &File {
        self.file.as_ref().expect("it is there until the drop")
    }
}

impl Drop for MainFile {
    fn drop(&mut self) {
        let (Some(id), Some(file)) = (self.id, self.file.take()) else { return };
        if cfg!(target_os = "linux") {
            // Ends a freeze. If that fails, closing the file does it.
            let _ = file.unlock();
        }
        let mut in_use = in_use();
        let users = in_use.entry(id).or_default();
        users.idle[usize::from(self.writes)].push(file);
        if let Some(index) = users.paths.iter().position(|path| *path == self.path) {
            users.paths.swap_remove(index);
        }
        if users.paths.is_empty() {
            in_use.remove(&id);
        }
    }
}

fn in_use() -> MutexGuard<'static, BTreeMap<FileId, Users>> {
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
fn id_and_links(file: &Metadata) -> (Option<FileId>, u64) {
    use std::os::unix::fs::MetadataExt;
    (Some((file.dev(), file.ino())), file.nlink())
}

#[cfg(not(unix))]
fn id_and_links(_: &Metadata) -> (Option<FileId>, u64) {
    (None, 1)
}
