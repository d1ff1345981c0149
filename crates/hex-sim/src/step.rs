//! Stepping a [`Simulation`] over the plane.
//!
//! A step has two phases. The first only reads the world: it works out each chunk's next page, on
//! any thread, and stages those that differ. The second swaps them in, and cannot fail. So every
//! read sees the old state, and an error or a panic changes nothing.

mod awake;
mod empty_space;
mod kernel;
mod neighbourhood;
mod prefetch;
mod sleep;

use hex_core::__private::NARROW_CELL_BYTES;
use hex_core::{CHUNK_CELLS, ChunkKey, FieldSet, InChunk, Schema, Shape};
use hex_store::engine::{Batch, Engine, NextPage, for_each_batch, thread_count};
use hex_store::{HexWorld, Residency, StoreError};

pub(crate) use self::awake::{Reach, awake_chunks};
use self::kernel::StepChunk;
use self::neighbourhood::Gatherer;
use self::prefetch::Ahead;
pub(crate) use self::sleep::Sleep;
use crate::Simulation;

/// A run of chunks shorter than this is not worth waking another thread for.
const MIN_CHUNKS_PER_THREAD: usize = 64;

/// Pages of no more than this size in all stay in the cache from one step to the next.
const CACHED_BYTES: usize = 6 << 20;

/// The most cells outside the chunks that exist that a step will visit: a map of 131,072 a side.
const MAX_EMPTY_CELLS: u64 = 1 << 34;

/// Why a step was not taken.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StepError {
    /// The rule makes something of an empty cell among empty neighbours, and the world has no
    /// edge. Give the world a shape, or step chosen chunks.
    #[error("the rule fills empty space, which has no end in an unbounded world")]
    FillsEmptySpace,
    /// A step visits every cell of a shape with an edge, and over 2³⁴ of them are in no chunk.
    /// Step chosen chunks, or use an unbounded world, in which empty space costs nothing.
    #[error(
        "the map has over {MAX_EMPTY_CELLS} cells of empty space, too many to step; step chosen chunks"
    )]
    TooMuchEmptySpace,
    /// A sparse world's store or generator failed.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<StepError> for std::io::Error {
    fn from(error: StepError) -> Self {
        Self::other(error)
    }
}

/// Steps every cell of the world once, and adds 1 to the tick.
///
/// With a generator, only the chunks that exist are stepped. Without one, activity spreads into
/// absent chunks, which come to exist where a cell becomes non-zero. In a shape with an edge
/// every cell is stepped, so a rule may also fill empty space. In one without, an empty cell among
/// empty neighbours stays empty, whatever the rule says. A rule that is
/// [`steady`](Simulation::steady) skips whatever has settled.
///
/// # Errors
///
/// If the world is unbounded and the rule fills empty space, its shape has over 2³⁴ cells in no
/// chunk, or a sparse world's store or generator fails. Then, and if the rule panics, the world is
/// as it was.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_sim::{Context, Neighbour, Simulation, step_simulation};
///
/// struct Spread;
///
/// impl Simulation for Spread {
///     type State = Cell;
///
///     fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], _: &Context) -> Cell {
///         let color = neighbours.iter().fold(cell.color, |max, other| max.max(other.state.color));
///         Cell { color, ..cell }
///     }
/// }
///
/// let mut world = hex_store::world_empty();
/// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
/// step_simulation(&mut world, &Spread)?;
/// step_simulation(&mut world, &Spread)?;
/// assert_eq!((world.cell_count(), world.tick()), (19, 2));
/// # Ok::<(), hex_sim::StepError>(())
/// ```
pub fn step_simulation<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &impl Simulation<State = S>,
) -> Result<(), StepError> {
    step_world(world, rule, Reach::WholeShape).map(drop)
}

/// Steps the cells of the given chunks once, and adds 1 to the tick. All other cells are frozen,
/// and so is scenery.
///
/// # Errors
///
/// If a sparse world's store or generator fails, as for [`step_simulation`].
pub fn step_chunks<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &impl Simulation<State = S>,
    chunks: impl IntoIterator<Item = impl InChunk>,
) -> Result<(), StepError> {
    let keys = awake::steppable(world, chunks.into_iter().map(InChunk::chunk_key).collect());
    let batch = stage(world, rule, &keys, Scope::Chosen(&keys))?;
    world.apply(batch, world.tick().saturating_add(1));
    Ok(())
}

/// Returns whether a cell may have changed.
pub(crate) fn step_world<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &impl Simulation<State = S>,
    reach: Reach,
) -> Result<bool, StepError> {
    let limit = MAX_EMPTY_CELLS + world.chunk_count() as u64 * CHUNK_CELLS as u64;
    let visits_all = reach == Reach::WholeShape && world.generator().is_none();
    if visits_all && world.shape().cell_count().is_some_and(|cells| cells > limit) {
        return Err(StepError::TooMuchEmptySpace);
    }
    let steady = rule.steady();
    let stirred = Sleep::wake(world, steady.as_ref());
    let endless = world.shape().bounds().is_none() && world.generator().is_none();
    if endless && stirred.is_none() && empty_space::is_filled_by(world, rule)? {
        return Err(StepError::FillsEmptySpace);
    }
    let keys = awake_chunks(world, stirred, reach);
    let batch = stage(world, rule, &keys, Scope::World { endless })?;
    let (changes, sleep) = (!batch.is_empty(), steady.map(|rule| (rule, batch.keys())));
    world.apply(batch, world.tick().saturating_add(1));
    if let Some((rule, changed)) = sleep {
        Sleep::keep(world, rule, changed);
    }
    Ok(changes)
}

/// Which cells are being stepped.
#[derive(Clone, Copy)]
enum Scope<'a> {
    /// All but scenery. In an `endless` world, emptiness is known to stay empty.
    World { endless: bool },
    /// Those of these chunks, which are in order.
    Chosen(&'a [ChunkKey]),
}

/// What the first phase found out about a chunk.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Changed,
    Unchanged,
    /// It is unchanged, and holds only empty cells.
    Blank,
}

/// A chunk to step, a page to work in, and what came of it.
type Work<S> = (ChunkKey, NextPage<S>, Result<Outcome, Box<StoreError>>);

/// The first phase: stages the next page of each of `keys` that changes.
fn stage<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &impl Simulation<State = S>,
    keys: &[ChunkKey],
    scope: Scope<'_>,
) -> Result<Box<Batch<S>>, StoreError> {
    let (mut batch, world) = (world.batch(keys)?, &*world);
    let threads = if keys.len() < 2 * MIN_CHUNKS_PER_THREAD { 1 } else { thread_count() };
    let (mut wave, prefetches) = (Vec::new(), keys.len() * S::PAGE_BYTE_SIZE > CACHED_BYTES);
    for keys in keys.chunks(Batch::<S>::wave_len::<R>() * threads) {
        wave.extend(keys.iter().map(|&key| (key, batch.next_page(world), Ok(Outcome::Unchanged))));
        for_each_batch(&mut wave, MIN_CHUNKS_PER_THREAD, |run| {
            step_run(world, rule, scope, prefetches, run);
        });
        for (key, next, outcome) in wave.drain(..) {
            match outcome.map_err(|error| *error)? {
                Outcome::Changed => batch.add(world, key, next)?,
                Outcome::Unchanged => batch.recycle(next),
                Outcome::Blank => {
                    batch.recycle(next);
                    batch.note_blank(key);
                }
            }
        }
    }
    Ok(batch)
}

/// Works out the next pages of a run of chunks, on one thread.
fn step_run<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    rule: &impl Simulation<State = S>,
    scope: Scope<'_>,
    prefetches: bool,
    mut run: &mut [Work<S>],
) {
    let (mut gatherer, level, tick) =
        (Gatherer::new(world, scope), world.simd_level(), world.tick());
    let (endless, mut written) = (matches!(scope, Scope::World { endless: true }), FieldSet::ALL);
    while let [(key, next, outcome), later @ ..] = run {
        // The fields that the rule changed last are the best guess at those that it will touch.
        let ahead = if prefetches { Ahead::of(world, later, written) } else { None };
        *outcome = gatherer.gather(*key).map_err(Box::new).map(|cells| {
            let is_absent = std::ptr::eq(cells.middle, world.blank_page());
            if endless && is_absent && rule.leaves_empty(tick, &cells) {
                return Outcome::Unchanged;
            }
            rule.step_chunk(level, tick, &cells, ahead.as_ref(), next);
            if endless
                && !next.changed().is_empty()
                && world.chunk_cell_count(*key) < CHUNK_CELLS as u32
            {
                empty_space::keep_empty(&cells, next, level);
            }
            if next.changed().is_empty() {
                let is_blank = endless && !is_absent && cells.middle.is_blank();
                return if is_blank { Outcome::Blank } else { Outcome::Unchanged };
            }
            if S::PAGE_BYTE_SIZE > NARROW_CELL_BYTES * CHUNK_CELLS {
                written = next.changed();
            }
            if !cells.is_worlds_own {
                next.complete(cells.middle);
            }
            if cells.has_cells_across {
                next.empty_cells(cells.middle, &!world.shape().mask(*key));
            }
            next.seal(cells.middle, level);
            Outcome::Changed
        });
        // A page that was not needed is still in the cache.
        if let (Ok(Outcome::Unchanged | Outcome::Blank), Some((_, spare, _))) =
            (outcome, later.first_mut())
        {
            std::mem::swap(next, spare);
        }
        run = later;
    }
}
