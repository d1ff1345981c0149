//! Remembering the cell for each kind of tile, so that it is worked out once.

use std::collections::hash_map::Entry;

use ahash::AHashMap;

/// The size of the table in front of the hash map. Most maps use ids below it.
const RECENT: usize = 1 << 10;

/// A kind of tile: the index of a layer, and a global id, which is never 0.
type Kind = (usize, u32);

/// The cell of each kind of tile met so far. It is `None` for a kind that is left out.
pub(super) struct Kinds<S> {
    all: AHashMap<Kind, Option<S>>,
    /// The latest kind for each id modulo [`RECENT`], which saves hashing for nearly every tile.
    recent: Vec<(Kind, Option<S>)>,
}

impl<S: Copy> Kinds<S> {
    pub(super) fn new() -> Self {
        Self { all: AHashMap::new(), recent: vec![((0, 0), None); RECENT] }
    }

    /// The cell for the tile `id` on a layer. If that kind is new, `make` gives it.
    #[inline(always)]
    pub(super) fn get<E>(
        &mut self,
        layer: usize,
        id: u32,
        make: impl FnOnce() -> Result<Option<S>, E>,
    ) -> Result<Option<S>, E> {
        let (kind, recent) = ((layer, id), &mut self.recent[id as usize % RECENT]);
        if recent.0 != kind {
            let cell = match self.all.entry(kind) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => *new.insert(make()?),
            };
            *recent = (kind, cell);
        }
        Ok(recent.1)
    }
}
