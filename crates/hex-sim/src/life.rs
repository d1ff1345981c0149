//! Birth and survival rules, stepped on bitboards.

mod boards;
mod kernel;
mod rule;

use fearless_simd::dispatch;
use hex_core::{Bitboard, CHUNK_SIDE, Page, Planes, Schema, Shape};
use hex_store::engine::Engine;
use hex_store::{Draft, HexWorld, Residency, StoreError};
pub use rule::{InvalidRule, LifeRule};

use self::boards::Boards;
use crate::step::{Reach, Scope, Sleep, step_in};
use crate::{Simulation, StepError, StepOptions};

/// A sparse world may have this many chunks as bitboards, or one for each page of its budget.
const SCRATCH_BOARDS: usize = 8192;

/// Gives the result of `steps` calls of [`step_simulation`](crate::step_simulation) with `rule`,
/// many times faster.
///
/// It runs on one bit per cell and writes the cells back once, so ask for many steps in one call
/// where you can. What has settled, or blinks with period 2, costs nothing. A wrapping map, a
/// world with scenery, a rule with `B0`, and a sparse world with more awake chunks than both
/// 8,192 and the pages of its budget, run at the speed of `step_simulation`.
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
    let mut scope = Scope::new(world, &StepOptions::new());
    if !rule.is_born(0) {
        scope.reach = Reach::BesideCells;
    }
    let plain = world.shape().period().is_none() && world.generator().is_none();
    while steps > 0 {
        // One step does not repay turning the cells into bits and back.
        let on_boards = plain && !rule.is_born(0) && steps > 1;
        let taken = if on_boards { step_on_boards(world, rule, &scope, steps)? } else { 0 };
        if taken == 0 && step_in(world, rule, &scope)?.settled {
            world.set_tick(world.tick().saturating_add(steps - 1));
            break;
        }
        steps -= taken.max(1);
    }
    Ok(())
}

/// Takes as many of `steps` as memory allows, and returns how many.
fn step_on_boards<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &LifeRule<S>,
    scope: &Scope,
    steps: u64,
) -> Result<u64, StoreError> {
    let steady = rule.steady();
    // A cell that was taken away can cause a birth beside it, and its chunk no longer shows where.
    let woken = steady.as_ref().and_then(|rule| Sleep::wake(world, rule, scope));
    let awake = match &woken {
        Some(woken) => woken.iter().map(|&(key, _)| key).collect(),
        None => world.occupied_chunk_keys(),
    };
    let max_boards = world.residency().page_capacity().max(SCRATCH_BOARDS);
    if awake.len() > max_boards {
        // Hand what is known of settled chunks on to the general stepper.
        steady
            .zip(woken)
            .into_iter()
            .for_each(|(rule, rows)| Sleep::keep(world, rule, scope, rows));
        return Ok(0);
    }
    let (mut batch, mut draft) = (world.batch(&awake)?, Draft::<S>::new());
    let mut boards = Boards::new(world, &awake)?;
    let taken = boards.run(world.simd_level(), rule.table(), steps, max_boards)?;
    for (key, alive, touched) in boards.outcomes() {
        match world.read_chunk(key).map_err(Into::into)? {
            Some(chunk) => chunk.copy_to(draft.page_mut()),
            None => draft.page_mut().clear(),
        }
        let (page, newborn) = (draft.page_mut(), rule.newborn());
        dispatch!(world.simd_level(), _ => write_cells(page, &touched, &alive, newborn));
        batch.add_page(world, key, draft.page())?;
    }
    let changing = boards
        .still_changing()
        .into_iter()
        .flat_map(|key| world.shape().adjacent_chunks(key).chain([key]));
    let changing = changing.map(|key| (key, u32::MAX)).collect();
    world.apply(batch, world.tick().saturating_add(taken));
    steady
        .into_iter()
        .zip([changing])
        .for_each(|(rule, keys)| Sleep::keep(world, rule, scope, keys));
    Ok(taken)
}

/// Makes each `touched` cell a newborn if it is `alive`, and empty if not.
#[inline(always)]
fn write_cells<S: Schema>(page: &mut Page<S>, touched: &Bitboard, alive: &Bitboard, newborn: S) {
    for row in (0..CHUNK_SIDE).filter(|&row| touched.rows[row] != 0) {
        let (touched, alive) = (touched.rows[row], alive.rows[row]);
        for column in 0..CHUNK_SIDE {
            let (slot, bit) = (row * CHUNK_SIDE + column, 1 << column);
            let (old, new) = (page.get(slot), if alive & bit != 0 { newborn } else { S::EMPTY });
            page.set(slot, std::hint::select_unpredictable(touched & bit != 0, new, old));
        }
    }
}
