//! What a steady rule remembers from one step to the next, so that what has settled can sleep.
//!
//! A steady rule gives a cell the same answer for the same neighbours. So a cell that did not change
//! in the rule's last step can change in the next only if it or a neighbour was written in between,
//! or if a neighbour froze or thawed.

use hex_core::{ChunkKey, FieldSet, Schema, Shape};
use hex_store::engine::{Bookmark, Engine, Footprint};
use hex_store::{HexWorld, Residency};

use super::awake::{self, Awake};
use super::{Reach, Scope};
use crate::Steady;
use crate::steady::Sleepers;

/// A steady rule's last step.
pub(crate) struct Sleep {
    scope: Scope,
    /// Where the log of writes stood before the step's changes went in.
    bookmark: Bookmark,
    /// The rows in which the rule counted events. It will count them again, so they stay awake.
    eventful: Vec<Awake>,
}

impl Sleep {
    /// Whether the rule's last step is remembered, and was in this scope.
    pub(super) fn is_kept<R: Residency, S: Schema>(
        world: &mut HexWorld<R, S>,
        rule: &Steady,
        scope: &Scope,
    ) -> bool {
        world.memo::<Sleepers<Self>>().get(rule).is_some_and(|sleep| sleep.scope == *scope)
    }

    /// The rows that `rule` has to step, in order, as all others have settled. It gives `None` if
    /// that is not known, and everything must then be stepped.
    ///
    /// It takes the rule's memory out of the world until [`keep`](Self::keep) puts it back. So
    /// after a step that fails, everything is awake.
    pub(crate) fn wake<R: Residency, S: Schema>(
        world: &mut HexWorld<R, S>,
        rule: &Steady,
        scope: &Scope,
    ) -> Option<Vec<Awake>> {
        let last = world.memo::<Sleepers<Self>>().take(rule)?;
        let (shape, log) = (*world.shape(), world.writes());
        if log.has_aged(last.bookmark) && rule.fields.has_age::<S>() {
            return None;
        }
        // Every field has a say in whether a cell is empty, which matters in endless space.
        let fields = if scope.is_endless { FieldSet::ALL } else { rule.fields };
        let mut changes: Vec<_> =
            moved_chunks(&last.scope, scope)?.map(|key| (key, Footprint::ALL)).collect();
        for write in log.since(last.bookmark)?.filter(|write| write.fields.intersects(fields)) {
            changes.push((write.key, write.cells));
            // A chunk that comes or goes thaws or freezes the scenery around it.
            if scope.spreads && write.fields == FieldSet::ALL {
                changes.extend(shape.adjacent_chunks(write.key).map(|key| (key, Footprint::ALL)));
            }
        }
        let mut awake = awake::around(shape, changes, last.eventful);
        awake.retain(|&(key, _)| shape.touches(key) && scope.contains(world, key));
        Some(awake)
    }

    /// Notes that all of `scope` has settled under `rule`, but for the `eventful` rows and what is
    /// written from now on.
    pub(crate) fn keep<R: Residency, S: Schema>(
        world: &mut HexWorld<R, S>,
        rule: Steady,
        scope: &Scope,
        eventful: Vec<Awake>,
    ) {
        let bookmark = world.writes().bookmark();
        let sleepers = world.memo::<Sleepers<Self>>();
        sleepers.keep(rule, Self { scope: scope.clone(), bookmark, eventful });
        let oldest = sleepers.iter_mut().map(|sleep| sleep.bookmark).fold(bookmark, Ord::min);
        world.writes().forget_before(oldest);
    }
}

/// The chunks that one scope chooses and the other does not. It gives `None` if the scopes differ
/// in any other way.
fn moved_chunks<'a>(old: &'a Scope, new: &'a Scope) -> Option<impl Iterator<Item = ChunkKey>> {
    let (old, new): (&[_], &[_]) = match (&old.reach, &new.reach) {
        _ if old == new => (&[], &[]),
        (Reach::Chosen(a), Reach::Chosen(b)) if old.spreads == new.spreads => (a, b),
        _ => return None,
    };
    let only_in = |keys: &'a [ChunkKey], others: &'a [ChunkKey]| {
        keys.iter().copied().filter(move |key| others.binary_search(key).is_err())
    };
    Some(only_in(old, new).chain(only_in(new, old)))
}
