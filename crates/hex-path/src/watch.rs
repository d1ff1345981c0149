//! Following a world's changes, for an answer that is kept.

use std::sync::{Mutex, MutexGuard};

use hex_core::{ChunkKey, FieldSet, Schema};
use hex_store::{ChangeCursor, Changes, HexWorld, Residency};

/// Knows whether a world has changed in the fields that a movement rule reads.
#[derive(Debug)]
pub(crate) struct Watch {
    reads: FieldSet,
    /// Behind a lock, so that a shared reference can skip the changes that do not matter.
    state: Mutex<State>,
}

#[derive(Clone, Debug)]
struct State {
    /// The changes before this are known not to matter.
    cursor: ChangeCursor,
    is_stale: bool,
}

impl Watch {
    /// Watches these fields from now on.
    pub(crate) fn new<R: Residency, S: Schema>(world: &HexWorld<R, S>, reads: FieldSet) -> Self {
        let state = State { cursor: world.change_cursor(), is_stale: false };
        Self { reads, state: Mutex::new(state) }
    }

    /// Whether a chunk for which `matters` holds has changed since the watch began. Once true, it
    /// stays true. It is also true for any other world than the one watched.
    pub(crate) fn is_stale<R: Residency, S: Schema>(
        &self,
        world: &HexWorld<R, S>,
        matters: impl Fn(ChunkKey) -> bool,
    ) -> bool {
        let mut state = self.state();
        if state.is_stale {
            return true;
        }
        let mut cursor = state.cursor.clone();
        let Ok(changes) = world.changes(&mut cursor) else { return true };
        state.is_stale =
            self.feels_ageing::<S>(&changes) || changes.touching(self.reads).any(matters);
        if !state.is_stale {
            state.cursor = cursor;
        }
        state.is_stale
    }

    /// The chunks that may have changed in the watched fields, or `None` if any chunk may have. It
    /// leaves out changes that [`is_stale`](Self::is_stale) has already found not to matter.
    pub(crate) fn changed<R: Residency, S: Schema>(
        &self,
        world: &HexWorld<R, S>,
    ) -> Option<Vec<ChunkKey>> {
        let changes = world.changes(&mut self.state().cursor.clone()).ok()?;
        (!self.feels_ageing::<S>(&changes)).then(|| changes.touching(self.reads).collect())
    }

    /// Makes it stale for a reason that the world's changes do not show.
    pub(crate) fn spoil(&self) {
        self.state().is_stale = true;
    }

    /// Ageing changes every filled cell at once, so the feed names no chunks for it.
    fn feels_ageing<S: Schema>(&self, changes: &Changes) -> bool {
        changes.aged && self.reads.has_age::<S>()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while the cursor is held")
    }
}

impl Clone for Watch {
    fn clone(&self) -> Self {
        Self { reads: self.reads, state: Mutex::new(self.state().clone()) }
    }
}
