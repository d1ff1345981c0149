//! Birth and survival rules, stepped on bitboards.
//!
//! A call reads the chunks that can change into *tiles*, which have a bit for each cell. It takes
//! all its steps on those, and then writes the cells that changed back to the world. The tiles stay
//! with the world for the next call.
//!
//! | module | its part |
//! | --- | --- |
//! | [`boards`] | which chunks have a tile, and the loop over steps |
//! | [`ring`] | the last few generations of each tile, and which tiles can be skipped |
//! | [`kernel`] | one step of one tile |
//! | [`seam`] | the cells across the seam of a map that wraps |
//! | [`cells`] | from a chunk's cells to a tile, and back |
//! | [`rule`], [`notation`] | the rule for one cell, which the general stepper runs, and its text |

mod boards;
mod cells;
mod kernel;
mod notation;
mod ring;
mod rule;
mod seam;
mod tile_set;

use hex_core::{ChunkKey, Schema};
use hex_store::engine::Engine;
use hex_store::{ChangeCursor, HexWorld, Residency, StoreError};
pub use notation::InvalidRule;
pub use rule::LifeRule;

use self::boards::Boards;
use crate::step::awake::{self, with_neighbours};
use crate::step::{Reach, Scope, Sleep, step_in};
use crate::{Steady, StepError, StepOptions};

/// Gives the result of `steps` calls of [`step_simulation`](crate::step_simulation) with `rule`,
/// many times faster.
///
/// It runs on bitboards, which the world keeps from one call to the next; edits between calls are
/// seen. Cells are written once a call, so many steps in one call are faster still. What has
/// settled costs nothing, and nor do the steps of what repeats with a period that divides 12. A
/// world with scenery, a rule with `B0`, and a sparse world with far more awake chunks than its
/// budget has pages, run at the speed of `step_simulation`.
///
/// # Errors
///
/// As [`step_simulation`](crate::step_simulation). The tick tells how many steps were completed;
/// ask for the rest to finish them.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_sim::{LifeRule, step_life};
///
/// let mut world = hex_store::world_empty();
/// for position in [(0, 0), (1, 0)] {
///     world.set_cell(position, Cell { color: 1, height: 0, age: 0 });
/// }
/// let rule: LifeRule = "B2/S34H".parse()?;
/// step_life(&mut world, &rule, 1001)?;
/// assert_eq!(world.get_cell((0, 1)).color + world.get_cell((1, -1)).color, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("game_of_life", "golly"))]
pub fn step_life<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &LifeRule<S>,
    mut steps: u64,
) -> Result<(), StepError> {
    let (mut scope, fills_empty_space) =
        (Scope::new(world, &StepOptions::new()), rule.birth & 1 != 0);
    if !fills_empty_space {
        scope.reach = Reach::BesideCells;
    }
    let on_boards = !fills_empty_space && world.generator().is_none();
    while steps > 0 {
        let taken = if on_boards { step_on_boards(world, rule, &scope, steps)? } else { 0 };
        if taken == 0 && step_in(world, rule, &scope)?.settled {
            world.set_tick(world.tick().saturating_add(steps - 1));
            break;
        }
        steps -= taken.max(1);
    }
    Ok(())
}

/// The boards of a world's last call, and where the change feed stood when that ended.
struct Kept<S>(Boards<S>, ChangeCursor);

/// Takes as many of `steps` as memory allows, and returns how many.
fn step_on_boards<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &LifeRule<S>,
    scope: &Scope,
    steps: u64,
) -> Result<u64, StoreError> {
    let mut boards = resume(world, rule, scope)?;
    if boards.is_none() {
        boards = start(world, rule, scope)?;
    }
    let Some(mut boards) = boards else { return Ok(0) };
    let (taken, changed) = boards.run(world, steps)?;
    let changed = boards.write(world, &changed, world.tick().saturating_add(taken))?;
    // Keep the boards for the next call, unless they are over their allowance or nearly all tiles
    // are at rest. Those still cost memory, and a test in each step.
    if boards.tile_count() > boards.max_tiles.min(1024 + 64 * changed) {
        release(world, &boards, scope, Vec::new());
    } else {
        *world.memo() = Some(Kept(boards, world.change_cursor()));
    }
    Ok(taken)
}

/// The boards of the last call, brought up to date with the edits since. It gives `None` if there
/// are none, or after a decay step, a change of rule, or more edits than they have room for.
fn resume<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &LifeRule<S>,
    scope: &Scope,
) -> Result<Option<Boards<S>>, StoreError> {
    let Some(Kept::<S>(mut boards, mut cursor)) = Option::take(world.memo()) else {
        return Ok(None);
    };
    let Some(changes) = world.changes(&mut cursor).ok().filter(|it| !it.aged) else {
        return Ok(None);
    };
    let stirred = with_neighbours(*world.shape(), &changes.changed);
    if boards.rule != *rule || boards.tile_count() + stirred.len() > boards.max_tiles {
        release(world, &boards, scope, changes.changed);
        return Ok(None);
    }
    changes.changed.into_iter().try_for_each(|key| boards.refresh(world, key))?;
    stirred.into_iter().try_for_each(|key| boards.wake(world, key).map(drop))?;
    Ok(Some(boards))
}

/// New boards for every chunk that is not known to have settled, or `None` if those are too many
/// for the budget.
fn start<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &LifeRule<S>,
    scope: &Scope,
) -> Result<Option<Boards<S>>, StoreError> {
    let stirred = Sleep::wake(world, &Steady::of(rule), scope);
    let awake = match &stirred {
        Some(rows) => rows.iter().map(|&(key, _)| key).collect(),
        None => world.occupied_chunk_keys(),
    };
    let Some(mut boards) = Boards::new(world.residency(), rule, awake.len()) else {
        // Hand what is known of settled chunks on to the general stepper.
        stirred.into_iter().for_each(|rows| Sleep::keep(world, Steady::of(rule), scope, rows));
        return Ok(None);
    };
    // Tiles that are made in key order are stepped in that order, which suits the cache.
    awake.iter().try_for_each(|&key| boards.wake(world, key).map(drop))?;
    if stirred.is_none() {
        awake.into_iter().try_for_each(|key| boards.wake_with_reach(world, key))?;
    }
    Ok(Some(boards))
}

/// Before boards are dropped, records which chunks have settled, as the general stepper does for a
/// steady rule. Only the chunks that still change or were `edited`, and those beside them, stay
/// awake.
fn release<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    boards: &Boards<S>,
    scope: &Scope,
    mut edited: Vec<ChunkKey>,
) {
    edited.extend(boards.still_changing());
    edited.sort();
    edited.dedup();
    let awake = awake::all(with_neighbours(*world.shape(), &edited));
    Sleep::keep(world, Steady::of(&boards.rule), scope, awake);
}
