//! A game's own named bytes. Like pages, they are shared until they are replaced.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use crate::StoreError;
use crate::parallel::lock;
use crate::shelf::Shelf;

/// The size of the largest blob: 512 MiB.
pub const MAX_BLOB_BYTE_SIZE: usize = 1 << 29;

/// The blobs of a world, a checkpoint or a commit, by name.
pub(crate) type Blobs = Arc<BTreeMap<Arc<str>, Arc<Blob>>>;

/// A value that a world keeps as a blob. Checkpoints and forks share the value itself, and its bytes
/// are made only when they are read or stored.
pub trait BlobValue: Any + Send + Sync {
    /// The blob's bytes, which must be the same each time.
    fn to_bytes(&self) -> Vec<u8>;
}

/// Bytes that never change, but can move between memory and the store; and the value that they were
/// set as or decoded to, if any.
pub(crate) struct Blob(Mutex<Bytes>, pub(crate) OnceLock<Arc<dyn BlobValue>>);

enum Bytes {
    InMemory(Arc<[u8]>),
    /// They are what the store of this shelf has under the blob's name.
    Stored(Arc<Shelf>),
    /// They are made from this value on demand.
    Of(Arc<dyn BlobValue>),
}

impl Blob {
    pub(crate) fn new(bytes: &[u8]) -> Arc<Self> {
        Arc::new(Self(Mutex::new(Bytes::InMemory(bytes.into())), OnceLock::new()))
    }

    pub(crate) fn stored(shelf: &Arc<Shelf>) -> Arc<Self> {
        Arc::new(Self(Mutex::new(Bytes::Stored(shelf.clone())), OnceLock::new()))
    }

    pub(crate) fn of(value: Arc<dyn BlobValue>) -> Arc<Self> {
        Arc::new(Self(Mutex::new(Bytes::Of(value.clone())), value.into()))
    }

    pub(crate) fn read(&self, name: &str) -> Result<Arc<[u8]>, StoreError> {
        lock(&self.0).read(name)
    }

    /// Brings the bytes into memory, so that the store's can change.
    pub(crate) fn load(&self, name: &str) -> Result<(), StoreError> {
        let mut bytes = lock(&self.0);
        if let Bytes::Stored(_) = *bytes {
            *bytes = Bytes::InMemory(bytes.read(name)?);
        }
        Ok(())
    }

    /// Frees the memory of bytes that the store of `shelf` now has.
    pub(crate) fn unload(&self, shelf: &Arc<Shelf>) {
        let mut bytes = lock(&self.0);
        if let Bytes::InMemory(_) = *bytes {
            *bytes = Bytes::Stored(shelf.clone());
        }
    }
}

impl Bytes {
    fn read(&self, name: &str) -> Result<Arc<[u8]>, StoreError> {
        match self {
            Self::InMemory(bytes) => Ok(bytes.clone()),
            Self::Of(value) => match value.to_bytes() {
                bytes if bytes.len() <= MAX_BLOB_BYTE_SIZE => Ok(bytes.into()),
                bytes => Err(StoreError::BlobTooLarge(bytes.len())),
            },
            Self::Stored(shelf) => {
                let bytes = shelf.ask_store(|store| store.read_blob(name))?;
                let missing =
                    || StoreError::backend(format!("the stored blob `{name}` is missing"));
                bytes.map(Arc::from).ok_or_else(missing)
            }
        }
    }
}

/// The bytes of the blob of this name, if there is one.
pub(crate) fn read(blobs: &Blobs, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
    blobs.get(name).map(|blob| Ok(blob.read(name)?.to_vec())).transpose()
}

pub(crate) fn names(blobs: &Blobs) -> Vec<String> {
    blobs.keys().map(|name| name.to_string()).collect()
}
