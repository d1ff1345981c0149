//! Room for bytes that do not fit a budget: a nameless temporary file or, on the web, where there
//! are no files, compressed memory.

#[cfg(any(test, all(target_family = "wasm", target_os = "unknown")))]
mod compressed;

use std::io;
use std::path::{Path, PathBuf};

/// Whether this platform has a file system.
pub const HAS_FILES: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// The system's folder for temporary files. On the web, where asking for it panics, it is empty.
pub(crate) fn temp_folder() -> PathBuf {
    if HAS_FILES { std::env::temp_dir() } else { PathBuf::new() }
}

/// Bytes that any thread can read and write by offset. They vanish on drop, even after a crash.
#[derive(Debug)]
pub struct Scratch(Medium);

impl Scratch {
    /// Makes the file in `folder`, which goes unused on the web.
    ///
    /// # Errors
    ///
    /// If no file can be made there.
    pub fn new(folder: &Path) -> io::Result<Self> {
        Medium::new(folder).map(Self)
    }

    /// Fills `bytes` with what was written from `offset` on.
    ///
    /// # Errors
    ///
    /// If the disk fails, or the bytes lie past all that were written.
    pub fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        self.0.read_at(bytes, offset)
    }

    /// Writes all of `bytes` from `offset` on, which may lie past the end.
    ///
    /// # Errors
    ///
    /// If the disk fails or is full.
    pub fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        self.0.write_at(bytes, offset)
    }
}

cfg_select! {
    all(target_family = "wasm", target_os = "unknown") => {
        use compressed::Compressed as Medium;
    }
    unix => {
        use std::os::unix::fs::FileExt;

        #[derive(Debug)]
        struct Medium(std::fs::File);

        impl Medium {
            fn new(folder: &Path) -> io::Result<Self> {
                tempfile::tempfile_in(folder).map(Self)
            }

            fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()> {
                self.0.read_exact_at(bytes, offset)
            }

            fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
                self.0.write_all_at(bytes, offset)
            }
        }
    }
    _ => {
        use std::io::{Read, Seek, SeekFrom, Write};

        use crate::parallel::lock;

        /// The lock keeps a seek together with the transfer that follows it.
        #[derive(Debug)]
        struct Medium(std::sync::Mutex<std::fs::File>);

        impl Medium {
            fn new(folder: &Path) -> io::Result<Self> {
                Ok(Self(tempfile::tempfile_in(folder)?.into()))
            }

            fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()> {
                let mut file = lock(&self.0);
                file.seek(SeekFrom::Start(offset))?;
                file.read_exact(bytes)
            }

            fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
                let mut file = lock(&self.0);
                file.seek(SeekFrom::Start(offset))?;
                file.write_all(bytes)
            }
        }
    }
}
