//! What a world keeps so that its next checkpoint, or a restore, costs only what has changed.
//!
//! A checkpoint is a [`Trie`] that maps each chunk to a [`Version`] of its cells. The world keeps
//! the trie of the checkpoint that it last took or restored, as its *base*, and lists the chunks
//! that have changed since:
//!
//! ```text
//! the world = its base, but for the chunks in `changed`
//!
//! checkpoint:  give each changed chunk a new version in a copy of the base
//! restore:     replace the changed chunks, and those in which the two tries differ
//! ```
//!
//! When a chunk changes, its old page lives on in the checkpoints alone. Such a page is *held*. A
//! sparse world counts held pages against its budget, and moves the oldest to the spill file.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use ahash::AHashSet;
use hex_core::{ChunkKey, Schema, Shape};

use crate::StoreError;
use crate::content::Content;
use crate::digest::Digest;
use crate::parallel::lock;
use crate::shelf::{Shelf, Shelved};
use crate::trie::Trie;

/// A chunk as it once was, shared by every checkpoint that saw it so. Its cells never change, but
/// they can move from memory to a shelf.
pub(crate) struct Version<S: Schema> {
    key: ChunkKey,
    body: Mutex<Body<S>>,
    /// The version's part of the content hash, once it has been worked out.
    pub(crate) digest: OnceLock<Digest>,
}

/// Where a version's cells are.
enum Body<S: Schema> {
    /// In memory. Once only checkpoints hold the page, it carries the token of the world whose
    /// budget it counts against.
    InMemory(Box<Content<S>>, Option<Arc<()>>),
    /// In the spill file or the store.
    Shelved(Shelved),
}

/// A share in a chunk's cells: the cells themselves, or their place on the shelf.
pub(crate) enum Cells<S: Schema> {
    InMemory(Content<S>),
    Shelved(Shelved),
}

impl<S: Schema> Version<S> {
    pub(crate) fn new(key: ChunkKey, cells: Cells<S>) -> Arc<Self> {
        let body = match cells {
            Cells::InMemory(content) => Body::InMemory(Box::new(content), None),
            Cells::Shelved(page) => Body::Shelved(page),
        };
        Arc::new(Self { key, body: Mutex::new(body), digest: OnceLock::new() })
    }

    pub(crate) fn cells(&self) -> Cells<S> {
        match &*lock(&self.body) {
            Body::InMemory(content, _) => Cells::InMemory((**content).clone()),
            Body::Shelved(page) => Cells::Shelved(page.clone()),
        }
    }
}

impl<S: Schema> Cells<S> {
    /// The cells, read from the shelf if they are not in memory.
    pub(crate) fn load(
        self,
        shape: &impl Shape,
        bytes: &mut Vec<u8>,
    ) -> Result<Content<S>, StoreError> {
        match self {
            Self::InMemory(content) => Ok(content),
            Self::Shelved(page) => page.read(shape, bytes),
        }
    }
}

/// How a world differs from the checkpoint that it last took or restored.
pub(crate) struct History<S: Schema> {
    /// The chunks of that checkpoint, or `None` if there has been none.
    base: Option<Trie<Version<S>>>,
    /// The chunks that have been written, created or removed since.
    changed: AHashSet<ChunkKey>,
    /// The chunks of `changed` whose old versions have not yet been dropped from the base.
    outdated: Vec<ChunkKey>,
    /// The versions in memory that only checkpoints hold, oldest first.
    held: VecDeque<Weak<Version<S>>>,
    /// Each held version has a clone of this, so its reference count tells how many there are, on
    /// whichever thread their checkpoints are dropped.
    token: Arc<()>,
}

impl<S: Schema> History<S> {
    pub(crate) fn new() -> Self {
        Self {
            base: None,
            changed: AHashSet::new(),
            outdated: Vec::new(),
            held: VecDeque::new(),
            token: Arc::new(()),
        }
    }

    /// Whether the world has a base. Until then, changes need no record.
    #[inline]
    pub(crate) fn is_kept(&self) -> bool {
        self.base.is_some()
    }

    /// The number of pages in memory that only checkpoints hold.
    #[inline]
    pub(crate) fn held_count(&self) -> usize {
        Arc::strong_count(&self.token) - 1
    }

    /// A chunk's version in the base, unless the chunk has changed since.
    #[inline]
    pub(crate) fn current(&self, key: ChunkKey) -> Option<&Arc<Version<S>>> {
        self.base.as_ref().filter(|_| !self.changed.contains(&key))?.get(key)
    }

    /// Records that a chunk is about to change. If the world `has_budget`, the old page now counts
    /// as held.
    pub(crate) fn note_changed(&mut self, key: ChunkKey, has_budget: bool) {
        let Some(base) = self.base.as_ref().filter(|_| self.changed.insert(key)) else { return };
        if has_budget
            && let Some(version) = base.get(key)
            && let Body::InMemory(_, token @ None) = &mut *lock(&version.body)
        {
            *token = Some(self.token.clone());
            self.held.push_back(Arc::downgrade(version));
        }
        self.outdated.push(key);
        self.drop_outdated();
    }

    /// Forgets a removed chunk that is not in the base either. Otherwise `changed` would grow with
    /// every chunk that is created and removed again.
    pub(crate) fn note_removed(&mut self, key: ChunkKey) {
        if self.base.as_ref().is_some_and(|base| base.get(key).is_none()) {
            self.changed.remove(&key);
            self.outdated.pop_if(|last| *last == key);
        }
    }

    /// Drops the old versions of changed chunks from the base, if no checkpoint shares the base any
    /// more. That frees their memory, and lets the world write to its planes without copying them.
    fn drop_outdated(&mut self) {
        if let Some(base) = self.base.as_mut().filter(|base| base.is_unique()) {
            self.outdated.drain(..).for_each(|key| base.set(key, None));
        }
        // Versions that were dropped, spilled or restored leave dead entries, which are swept out
        // once they outnumber the live ones.
        if self.held.len() > 2 * self.held_count() + 64 {
            let mut seen = AHashSet::new();
            let is_held = |version: &Weak<Version<S>>| {
                let is_counted = |version: Arc<Version<S>>| {
                    matches!(*lock(&version.body), Body::InMemory(_, Some(_)))
                };
                version.upgrade().is_some_and(is_counted) && seen.insert(version.as_ptr())
            };
            self.held.retain(is_held);
        }
    }

    /// Notes that a chunk is being evicted. If its version is current, that gives up its planes
    /// too, and shares the world's `copy` on the shelf. Otherwise the eviction would free no
    /// memory.
    pub(crate) fn note_evicted(&self, key: ChunkKey, copy: impl FnOnce() -> Shelved) {
        if let Some(version) = self.current(key)
            && let body @ Body::InMemory(..) = &mut *lock(&version.body)
        {
            *body = Body::Shelved(copy());
        }
    }

    /// Moves the oldest page that only checkpoints hold to the spill file, if there still is one.
    pub(crate) fn spill_one(
        &mut self,
        shelf: &Arc<Shelf>,
        bytes: &mut Vec<u8>,
    ) -> Result<(), StoreError> {
        let count = self.held_count();
        self.drop_outdated();
        while let Some(oldest) = self.held.front().filter(|_| self.held_count() >= count) {
            if let Some(version) = oldest.upgrade()
                && let body = &mut *lock(&version.body)
                && let Body::InMemory(content, Some(_)) = body
            {
                *body = Body::Shelved(Shelved::write(shelf, version.key, content, bytes)?);
            }
            self.held.pop_front();
        }
        if self.held.is_empty() {
            // Another thread may be dropping a version, and not have let go of its token yet.
            self.token = Arc::new(());
        }
        Ok(())
    }

    /// The chunks in which the world may differ from the checkpoint `other`, in order. `existing`
    /// lists all of the world's chunks, and is called only if there is no base.
    pub(crate) fn differences(
        &self,
        other: &Trie<Version<S>>,
        existing: impl FnOnce() -> Vec<ChunkKey>,
    ) -> Vec<ChunkKey> {
        let mut keys = other.differences(self.base.as_ref().unwrap_or(&Trie::new()));
        keys.extend(self.changed_keys(existing));
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    fn changed_keys(&self, existing: impl FnOnce() -> Vec<ChunkKey>) -> Vec<ChunkKey> {
        if self.is_kept() { self.changed.iter().copied().collect() } else { existing() }
    }

    /// Makes the base equal to the world, and returns it as the chunks of a new checkpoint. `cells`
    /// gives a chunk's cells, or `None` if it does not exist.
    pub(crate) fn catch_up(
        &mut self,
        existing: impl FnOnce() -> Vec<ChunkKey>,
        cells: impl Fn(ChunkKey) -> Option<Cells<S>>,
    ) -> Trie<Version<S>> {
        let keys = self.changed_keys(existing);
        let mut base = self.base.take().unwrap_or_default();
        keys.into_iter().for_each(|key| base.set(key, cells(key).map(|it| Version::new(key, it))));
        self.rebase(Some(base.clone()));
        base
    }

    /// Takes `base` as equal to the world. With `None`, the next checkpoint starts afresh.
    pub(crate) fn rebase(&mut self, base: Option<Trie<Version<S>>>) {
        self.base = base;
        self.outdated.clear();
        // Clearing a hash set takes time in proportion to its capacity, so one large change must
        // not slow every later checkpoint.
        let usual = 2 * self.changed.len();
        self.changed.clear();
        if self.changed.capacity() > 8 * usual + 1024 {
            self.changed.shrink_to(usual);
        }
    }

    /// Records that a chunk has been restored to its version in the base. If the chunk is resident,
    /// that version's page is the world's own again, and no longer counts twice.
    pub(crate) fn note_restored(&self, key: ChunkKey) {
        if let Some(version) = self.current(key)
            && let Body::InMemory(_, token) = &mut *lock(&version.body)
        {
            token.take_if(|token| Arc::ptr_eq(token, &self.token));
        }
    }
}
