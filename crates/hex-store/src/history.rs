//! What a world keeps so that its next checkpoint, or a restore, costs only what has changed.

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
    pub(crate) digest: OnceLock<Digest>,
}

enum Body<S: Schema> {
    /// With the token of the world whose budget it counts against, once no world has it resident.
    InMemory(Box<Content<S>>, Option<Arc<()>>),
    Shelved(Shelved),
}

/// A version's cells, or the way to them.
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
    /// The cells, which are read if they have to be.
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

/// The world is its *base*, the chunks of the last checkpoint that it took or restored, but for
/// the chunks that have `changed` since.
pub(crate) struct History<S: Schema> {
    base: Option<Trie<Version<S>>>,
    changed: AHashSet<ChunkKey>,
    /// Those of `changed` whose old versions are still in the base.
    outdated: Vec<ChunkKey>,
    /// The versions in memory that only checkpoints hold, oldest first. Each has a clone of `token`,
    /// whose count therefore follows them however they are dropped.
    held: VecDeque<Weak<Version<S>>>,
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

    /// The pages in memory that only checkpoints hold.
    #[inline]
    pub(crate) fn held_count(&self) -> usize {
        Arc::strong_count(&self.token) - 1
    }

    /// The version that a chunk still equals, if there is one.
    #[inline]
    pub(crate) fn current(&self, key: ChunkKey) -> Option<&Arc<Version<S>>> {
        self.base.as_ref().filter(|_| !self.changed.contains(&key))?.get(key)
    }

    /// Records that a chunk is about to change. With `has_budget`, the page that it leaves to the
    /// checkpoints is counted.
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

    /// Forgets a chunk that came and went since the base, so that such chunks do not add up.
    pub(crate) fn note_removed(&mut self, key: ChunkKey) {
        if self.base.as_ref().is_some_and(|base| base.get(key).is_none()) {
            self.changed.remove(&key);
            self.outdated.pop_if(|last| *last == key);
        }
    }

    /// Once no checkpoint has the base, old versions need not stay in it. Dropping them frees their
    /// memory, and lets the world write to its planes without copying them.
    fn drop_outdated(&mut self) {
        if let Some(base) = self.base.as_mut().filter(|base| base.is_unique()) {
            self.outdated.drain(..).for_each(|key| base.set(key, None));
        }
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

    /// Lets the version of a chunk that is leaving memory share the copy that the world has made.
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

    /// The chunks in which the world may differ from `other`, in order. `existing` lists them all.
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

    /// Makes the base equal to the world, and returns it. `cells` gives a chunk that exists.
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
        // Clearing a set takes as long as the set has ever been large.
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
