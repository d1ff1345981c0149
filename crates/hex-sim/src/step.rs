//! Stepping a [`Simulation`] over the plane.
//!
//! A step has two phases. The first only reads the world: it works out each chunk's next page, on
//! any thread, and stages those that differ. The second swaps them in. So every read sees the old
//! state, and an error or a panic in the first phase changes nothing.

mod awake;
mod kernel;
mod neighbourhood;
mod staging;

use hex_core::{CHUNK_CELLS, ChunkKey, InChunk, Schema, Shape};
use hex_store::engine::{Engine, for_each_batch, thread_count};
use hex_store::{HexWorld, Residency, StoreError};

pub(crate) use self::awake::{Reach, awake_chunks};
use self::kernel::StepChunk;
use self::neighbourhood::{Gatherer, Marks, Neighbourhood};
pub(crate) use self::staging::Staging;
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
/// every cell is stepped, so a rule may also fill empty space. A rule that is
/// [`steady`](Simulation::steady) skips whatever has settled.
///
/// # Errors
///
/// If the world is unbounded and the rule fills empty space, its shape has over 2³⁴ cells in no
/// chunk, or a sparse world's store or generator fails. Then, and if the rule panics, the world is
/// as it was. The exception is a store that fails while the new pages are being put in: the world
/// then refuses use, and other rules, until this call is repeated and finishes the step.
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
    if Staging::finish_interrupted(world, rule, 1)? > 0 {
        return Ok(());
    }
    let keys = awake::steppable(world, chunks.into_iter().map(InChunk::chunk_key).collect());
    let mut staging = Staging::begin(world, rule);
    stage(world, rule, &keys, Scope::Chosen(&keys), &mut staging)?;
    Ok(staging.apply(world, 1)?)
}

/// Returns whether a cell may have changed.
pub(crate) fn step_world<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &impl Simulation<State = S>,
    reach: Reach,
) -> Result<bool, StepError> {
    if Staging::finish_interrupted(world, rule, 1)? > 0 {
        return Ok(true);
    }
    let limit = MAX_EMPTY_CELLS + world.chunk_count() as u64 * CHUNK_CELLS as u64;
    let visits_all = reach == Reach::WholeShape && world.generator().is_none();
    if visits_all && world.shape().cell_count().is_some_and(|cells| cells > limit) {
        return Err(StepError::TooMuchEmptySpace);
    }
    let (mut staging, steady) = (Staging::begin(world, rule), rule.steady());
    let endless = world.shape().bounds().is_none() && world.generator().is_none();
    if endless && !staging.continues(steady.as_ref()) {
        let mut draft = staging.draft();
        let (key, middle) = (ChunkKey::default(), staging.empty_page());
        let nothing = Neighbourhood { key, middle, around: [middle; 6], marks: &Marks::NONE };
        if rule.step_chunk(world.simd_level(), world.tick(), &nothing, draft.page_mut()) {
            return Err(StepError::FillsEmptySpace);
        }
        staging.recycle(draft);
    }
    let keys = awake_chunks(world, staging.stirred(world, steady.as_ref()), reach);
    stage(world, rule, &keys, Scope::World { endless }, &mut staging)?;
    staging.remember(steady, None);
    let changes = !staging.is_empty();
    staging.apply(world, 1)?;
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

/// The first phase: stages the next page of each of `keys` that changes.
fn stage<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    rule: &impl Simulation<State = S>,
    keys: &[ChunkKey],
    scope: Scope<'_>,
    staging: &mut Staging<S>,
) -> Result<(), StoreError> {
    let threads = if keys.len() < 2 * MIN_CHUNKS_PER_THREAD { 1 } else { thread_count() };
    let (mut wave, prefetches) = (Vec::new(), keys.len() * S::PAGE_BYTE_SIZE > CACHED_BYTES);
    for keys in keys.chunks(staging.wave_len() * threads) {
        wave.extend(keys.iter().map(|&key| (key, staging.draft(), Ok(false))));
        for_each_batch(&mut wave, MIN_CHUNKS_PER_THREAD, |batch| {
            let mut gatherer = Gatherer::new(world, scope, staging.empty_page());
            let (level, tick) = (world.simd_level(), world.tick());
            let mut rest = batch;
            while let [(key, draft, changed), later @ ..] = rest {
                if prefetches
                    && let Some(&(ahead, ..)) = later.get(1)
                    && let Ok(Some(page)) = world.try_page(ahead)
                {
                    page.prefetch();
                }
                *changed = gatherer.gather(*key).map_err(Box::new).map(|cells| {
                    cells
                        .is_some_and(|cells| rule.step_chunk(level, tick, &cells, draft.page_mut()))
                });
                if matches!(changed, Ok(true)) {
                    draft.seal();
                } else if let Some((_, next, _)) = later.first_mut() {
                    // A draft that was not needed is still in the cache.
                    std::mem::swap(draft, next);
                }
                rest = later;
            }
        });
        for (key, draft, changed) in wave.drain(..) {
            if changed.map_err(|error| *error)? {
                staging.push(key, draft)?;
            } else {
                staging.recycle(draft);
            }
        }
    }
    Ok(())
}
