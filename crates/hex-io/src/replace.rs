//! Replacing a file all at once.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use hex_store::engine::{put_in_place, sync_name};

/// Has `write` fill a temporary file beside `path`, then puts that in its place, atomically and
/// durably. After any failure or crash, `path` holds either all of the old bytes or all of the new.
///
/// A symbolic link is followed, even to a file that does not exist yet. The old file's owner, group
/// and permissions are kept.
///
/// # Errors
///
/// If `write` fails or the system does; or if `path` is read-only, is not a regular file, or has an
/// owner that this user cannot give the new file. The old file is then untouched, unless the error
/// is [`Unsynced`].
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
    let path = resolve_output(path)?;
    let old = open_to_replace(&path)?.map(|old| old.metadata()).transpose()?;
    let folder = path.parent().unwrap_or(&path);
    let mut new = tempfile::Builder::new()
        .prefix(".hex_world-")
        .suffix(".tmp")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        // Changing the owner clears some permission bits, so it comes first.
        #[cfg(unix)]
        keep_owner(new.as_file(), &old)?;
        new.as_file().set_permissions(old.permissions())?;
    }
    let written = write(new.as_file_mut())?;
    new.as_file().sync_all()?;
    put_in_place(new.into_temp_path(), &path)?;
    sync_name(&path).map_err(|cause| io::Error::other(Unsynced(cause)))?;
    Ok(written)
}

/// The absolute path of the file that writing to `path` would create or replace, after following
/// symbolic links. It opens nothing, so it is a safe way to refuse an output before doing any work.
///
/// # Errors
///
/// If the folder is missing, the links form a loop, or something other than a regular file is there.
///
/// # Examples
///
/// ```
/// let folder = tempfile::tempdir()?;
/// assert!(hex_io::resolve_output(folder.path().join("new.csv"))?.is_absolute());
/// assert!(hex_io::resolve_output(folder.path()).is_err());
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn resolve_output(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    // The system refuses a loop of links here, so the chain that is walked below has an end.
    if existing_file(&path)?.is_some() {
        return fs::canonicalize(path);
    }
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    if !path.parent().is_some_and(Path::is_dir) {
        return Err(io::Error::new(ErrorKind::NotFound, "no such folder"));
    }
    Ok(path)
}

/// The one failure of [`replace_file`] that comes after the file was replaced: the disk did not
/// confirm it, so a power cut could still bring the old file back. It arrives inside an
/// [`io::Error`].
///
/// # Examples
///
/// ```
/// let error = std::io::Error::from(std::io::ErrorKind::StorageFull);
/// let was_replaced = error.get_ref().is_some_and(|cause| cause.is::<hex_io::Unsynced>());
/// assert!(!was_replaced);
/// ```
#[derive(Debug, thiserror::Error)]
#[error("the file was replaced, but a power cut could still undo that: {0}")]
pub struct Unsynced(io::Error);

/// The file at `path`, if there is one. Opening it for writing asks whether it may be changed.
pub(crate) fn open_to_replace(path: &Path) -> io::Result<Option<File>> {
    existing_file(path)?.map(|_| File::options().read(true).write(true).open(path)).transpose()
}

fn existing_file(path: &Path) -> io::Result<Option<Metadata>> {
    match fs::metadata(path) {
        Ok(old) if old.is_file() => Ok(Some(old)),
        Ok(_) => Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file")),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

#[cfg(unix)]
fn keep_owner(new: &File, old: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let made = new.metadata()?;
    if (made.uid(), made.gid()) == (old.uid(), old.gid()) {
        return Ok(());
    }
    // A group that has the same rights as everyone else can be lost without anyone noticing.
    let group_matters = old.mode() >> 3 & 0o7 != old.mode() & 0o7;
    match fchown(new, Some(old.uid()), Some(old.gid())) {
        Err(error) if made.uid() != old.uid() || group_matters => {
            let cause = "replacing the file would change its owner or group; \
                         write to another name, or remove it first";
            Err(io::Error::new(error.kind(), cause))
        }
        _ => Ok(()),
    }
}
