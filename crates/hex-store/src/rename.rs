//! The last step of every save to a new file: giving it its name, so that a power cut cannot take
//! that back.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use tempfile::TempPath;

/// Renames a finished file to `target`, in the same folder. Follow it with [`sync_name`].
///
/// # Errors
///
/// If the system refuses. The draft is then removed, and `target` is as it was.
pub fn put_in_place(mut draft: TempPath, target: &Path) -> io::Result<()> {
    // On Windows, `TempPath::persist` fails if a reader has the old file open, and this does not.
    fs::rename(&draft, target)?;
    draft.disable_cleanup(true);
    Ok(())
}

/// Waits until the disk has the name of the file at the absolute `path`.
///
/// A name is part of its folder, so the folder is flushed. That is impossible on some network disks,
/// and in a folder that may be written but not listed. There the file is flushed, which on a
/// journalling file system also commits its rename. Windows promises it only for the file.
///
/// # Errors
///
/// If the disk does not confirm it.
pub fn sync_name(path: &Path) -> io::Result<()> {
    use ErrorKind::{InvalidInput, PermissionDenied, Unsupported};

    // Windows flushes only what was opened for writing.
    let sync_file = || File::options().write(true).open(path)?.sync_all();
    if cfg!(windows) {
        return sync_file();
    }
    match File::open(path.parent().unwrap_or(path)).and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), PermissionDenied | InvalidInput | Unsupported) => {
            sync_file()
        }
        outcome => outcome,
    }
}
