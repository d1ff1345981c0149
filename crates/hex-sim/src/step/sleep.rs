//! What a steady rule remembers from one step to the next, so that what has settled can sleep.

use hex_core::{ChunkKey, Schema};
use hex_store::engine::Engine;
use hex_store::{ChangeCursor, HexWorld, Residency};

use crate::Steady;

/// The steady rule of a world's last step.
pub(crate) struct Sleep {
    rule: Steady,
    /// The chunks that the step changed, and where the change feed stood when it ended.
    changed: Vec<ChunkKey>,
    cursor: ChangeCursor,
}

impl Sleep {
    /// The chunks that changed in or since the last step, in order, if all others are known to have
    /// settled under `rule`. The world forgets this until it is [kept](Self::keep) again.
    pub(crate) fn wake<R: Residency, S: Schema>(
        world: &mut HexWorld<R, S>,
        rule: Option<&Steady>,
    ) -> Option<Vec<ChunkKey>> {
        let Self { rule: last, changed: mut keys, mut cursor } =
            *world.memo().take()?.downcast().ok()?;
        let changes =
            world.changes(&mut cursor).ok().filter(|it| !it.aged && Some(&last) == rule)?;
        keys.extend(changes.changed);
        keys.sort();
        keys.dedup();
        Some(keys)
    }

    /// Notes that all chunks but those beside `changed` have settled under `rule`.
    pub(crate) fn keep<R: Residency, S: Schema>(
        world: &mut HexWorld<R, S>,
        rule: Steady,
        changed: Vec<ChunkKey>,
    ) {
        let cursor = world.change_cursor();
        *world.memo() = Some(Box::new(Self { rule, changed, cursor }));
    }
}
