//! Replacing a file all at once.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Has `write` fill a temporary file beside `path`, then puts that in its place, atomically and
/// durably. After any failure or crash, `path` holds either all of the old bytes or all of the new.
///
/// A symbolic link is followed, and the old file's permissions are kept.
///
/// # Errors
///
/// If `write` fails, the system does, or `path` is read-only or is not a regular file.
///
/// # Examples
///
/// ```
/// use std::io::Write;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("notes.txt");
/// hex_io::replace_file(&path, |file| file.write_all(b"whole"))?;
/// assert_eq!(std::fs::read(&path)?, b"whole");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn replace_file<T, E: From<io::Error>>(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut File) -> Result<T, E>,
) -> Result<T, E> {
    let old = open_to_replace(path.as_ref())?;
    let path = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    let mut new = tempfile::Builder::new()
        .prefix(".hex_world-")
        .suffix(".tmp")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.metadata()?.permissions())?;
    }
    let written = write(new.as_file_mut())?;
    new.as_file().sync_all()?;
    new.persist(&path).map_err(|failure| failure.error)?;
    #[cfg(unix)]
    File::open(folder)?.sync_all()?;
    Ok(written)
}

/// The file at `path`, if there is one. Opening it for writing asks whether it may be changed.
pub(crate) fn open_to_replace(path: &Path) -> io::Result<Option<File>> {
    match fs::metadata(path) {
        Ok(old) if old.is_file() => File::options().read(true).write(true).open(path).map(Some),
        Ok(_) => Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}
