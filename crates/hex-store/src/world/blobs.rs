//! A world's blobs.

use std::any::Any;
use std::sync::Arc;

use hex_core::Schema;

use crate::blobs::{self, Blob, BlobValue, MAX_BLOB_BYTE_SIZE};
use crate::{HexWorld, Residency, StoreError};

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// A game's own bytes, kept with the world under `name`.
    ///
    /// # Errors
    ///
    /// If a sparse world has to read them from its store, and that fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_store::*;
    /// # let mut world = world_empty();
    /// world.set_blob("gold", &[25])?;
    /// assert_eq!((world.blob("gold")?, world.blob("silver")?), (Some(vec![25]), None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn blob(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        blobs::read(&self.blobs, name)
    }

    /// The names of all blobs, ascending.
    ///
    /// # Errors
    ///
    /// None: the names are always in memory.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_store::*;
    /// # let mut world = world_empty();
    /// world.set_blob("units", b"3 archers")?;
    /// world.set_blob("cities", b"Ur")?;
    /// assert_eq!(world.blob_names()?, ["cities", "units"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn blob_names(&self) -> Result<Vec<String>, StoreError> {
        Ok(blobs::names(&self.blobs))
    }

    /// Keeps a game's own bytes, such as its units, with the world. They are part of its commits,
    /// checkpoints and forks, and are in memory until a sparse world commits them.
    ///
    /// # Errors
    ///
    /// If they are longer than [`MAX_BLOB_BYTE_SIZE`].
    ///
    /// # Examples
    ///
    /// ```
    /// let mut world = hex_store::world_empty();
    /// world.set_blob("units", b"3 archers")?;
    /// assert_eq!(world.blob("units")?.as_deref(), Some(&b"3 archers"[..]));
    /// # Ok::<(), hex_store::StoreError>(())
    /// ```
    pub fn set_blob(&mut self, name: &str, bytes: &[u8]) -> Result<(), StoreError> {
        let size = bytes.len().max(name.len());
        if size > MAX_BLOB_BYTE_SIZE {
            return Err(StoreError::BlobTooLarge(size));
        }
        Arc::make_mut(&mut self.blobs).insert(name.into(), Blob::new(bytes));
        Ok(())
    }

    /// Removes a blob, if there is one of this name.
    ///
    /// # Errors
    ///
    /// None: the store is told by the next commit.
    pub fn remove_blob(&mut self, name: &str) -> Result<(), StoreError> {
        Arc::make_mut(&mut self.blobs).remove(name);
        Ok(())
    }
}

/// Keeps a value with a world as the blob `name`.
pub fn set_blob_value<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    name: &str,
    value: Arc<dyn BlobValue>,
) {
    Arc::make_mut(&mut world.blobs).insert(name.into(), Blob::of(value));
}

/// The value of the blob `name`, if there is such a blob. One that has only bytes is decoded once,
/// for the world and all that share the blob with it.
///
/// # Errors
///
/// If the bytes cannot be read, or `decode` fails.
pub fn blob_value<R: Residency, S: Schema, T: BlobValue, E: From<StoreError>>(
    world: &HexWorld<R, S>,
    name: &str,
    decode: impl FnOnce(&[u8]) -> Result<T, E>,
) -> Result<Option<Arc<T>>, E> {
    let Some(blob) = world.blobs.get(name) else { return Ok(None) };
    let kept = blob.1.get().map(|value| value.clone() as Arc<dyn Any + Send + Sync>);
    if let Some(Ok(value)) = kept.map(Arc::downcast) {
        return Ok(Some(value));
    }
    let value = Arc::new(decode(&blob.read(name)?)?);
    blob.1.get_or_init(|| value.clone());
    Ok(Some(value))
}
