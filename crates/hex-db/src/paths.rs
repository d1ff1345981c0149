//! Finding a database's one true path, and the files that lie beside it.

use std::io;
use std::path::{Path, PathBuf};

/// The path of a file that goes with a database, such as its log.
pub(crate) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut path = database.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// The absolute path without symbolic links, of a file that need not exist. SQLite cannot mistake
/// it for a URI or for `:memory:`.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.parent().zip(path.file_name())) {
        (Ok(path), _) if path.is_file() => Ok(path),
        (Ok(path), _) if path.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        (Ok(_), _) => Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file")),
        (Err(error), Some((folder, name))) if error.kind() == io::ErrorKind::NotFound => {
            // A dangling link names the file to make. A loop of links is another error, so this ends.
            match path.read_link() {
                Ok(target) => resolve(&folder.join(target)),
                Err(_) => Ok(folder.canonicalize()?.join(name)),
            }
        }
        (Err(error), _) => Err(error),
    }
}
