//! Stepping a [`Simulation`] over the plane.
//!
//! A step has two phases. The first only reads the world: it works out each chunk's next page, on
//! any thread, and stages those that differ. The second swaps them in, and cannot fail. So every
//! read sees the old state, and an error or a panic changes nothing.
//!
//! The first phase goes through these modules in turn:
//!
//! | module | its part |
//! | --- | --- |
//! | [`scope`] | which chunks the step takes in |
//! | [`sleep`], [`awake`] | which of their rows can change, if the rule is steady |
//! | [`staging`] | shares those chunks among threads, and collects their new pages |
//! | [`neighbourhood`], [`copies`] | finds a chunk's page and the six around it, in memory or on disk |
//! | [`rows`], [`ring`] | copies those into one array for each field, and the results back out |
//! | [`kernel`] | runs the rule over each row |
//! | [`empty_space`] | keeps empty space empty, in a world with no edge |

pub(crate) mod awake;
mod copies;
mod empty_space;
mod kernel;
mod neighbourhood;
mod prefetch;
mod ring;
mod rows;
mod scope;
mod sleep;
mod staging;

use hex_core::{CHUNK_CELLS, FieldSet, InChunk, Schema, Shape};
use hex_store::engine::Engine;
use hex_store::{HexWorld, Residency, StoreError};

pub(crate) use self::kernel::Kernel;
pub use self::scope::StepOptions;
pub(crate) use self::scope::{Reach, Scope};
pub(crate) use self::sleep::Sleep;
use crate::{Simulation, Steady, StepReport};

/// For prefetching, a rule is assumed to use every field of a cell of up to this many bytes.
const NARROW_CELL_BYTES: usize = 8;

/// The most cells outside the chunks that exist that a step will visit: a map of 131,072 a side.
const MAX_EMPTY_CELLS: u64 = 1 << 34;

/// Why a step was not taken.
///
/// # Examples
///
/// ```
/// # use {hex_store::*, hex_sim::*};
/// let born_of_nothing: LifeRule = "B0/S34H".parse()?;
/// let refusal = step_simulation(&mut world_empty(), &born_of_nothing).unwrap_err();
/// assert!(matches!(refusal, StepError::FillsEmptySpace));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    /// The store failed in a tick of several [`Systems`](crate::Systems), and again while the
    /// earlier ones were being undone. Those stay run, and the tick has not moved.
    #[error("system {system} failed, and those before it could not be undone: {cause}")]
    NotUndone {
        /// The place of the system that failed, from 0. It changed nothing.
        system: usize,
        /// The first failure.
        cause: StoreError,
    },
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
/// assert_eq!(step_simulation(&mut world, &Spread)?.changed, 12);
/// assert_eq!((world.cell_count(), world.tick()), (19, 2));
/// # Ok::<(), hex_sim::StepError>(())
/// ```
pub fn step_simulation<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &impl Simulation<State = S>,
) -> Result<StepReport, StepError> {
    step_simulation_with(world, rule, &StepOptions::new())
}

/// As [`step_simulation`], with a choice of which cells to step. [`StepOptions`] has an example.
///
/// # Errors
///
/// As [`step_simulation`].
///
/// # Examples
///
/// ```
/// # use {hex_store::*, hex_sim::*};
/// # let mut world = world_empty();
/// // Empty space can be filled where the step has an end.
/// let born_of_nothing: LifeRule = "B0/S34H".parse()?;
/// let one_chunk = StepOptions::new().in_chunks([(0, 0)]);
/// assert_eq!(step_simulation_with(&mut world, &born_of_nothing, &one_chunk)?.changed, 1024);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn step_simulation_with<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &impl Simulation<State = S>,
    options: &StepOptions,
) -> Result<StepReport, StepError> {
    step_in(world, rule, &Scope::new(world, options))
}

/// Steps the cells of the given chunks once, and adds 1 to the tick. All other cells are frozen,
/// and so is scenery. It is short for [`StepOptions::in_chunks`].
///
/// # Errors
///
/// If a sparse world's store or generator fails, as for [`step_simulation`].
///
/// # Examples
///
/// ```
/// # use {hex_core::*, hex_store::*, hex_sim::*};
/// # let mut world = world_empty();
/// world.set_cells([(0, 0), (5000, 0)].map(|at| (at, Cell { color: 1, height: 0, age: 0 })));
/// let lonely_cells_die: LifeRule = "B2/S34H".parse()?;
/// step_chunks(&mut world, &lonely_cells_die, [ChunkKey::new(0, 0)])?;
/// assert_eq!((world.get_cell((0, 0)).color, world.get_cell((5000, 0)).color), (0, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn step_chunks<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &impl Simulation<State = S>,
    chunks: impl IntoIterator<Item = impl InChunk>,
) -> Result<StepReport, StepError> {
    step_simulation_with(world, rule, &StepOptions::new().in_chunks(chunks))
}

/// Steps the cells of a scope once, and adds 1 to the tick.
pub(crate) fn step_in<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    rule: &dyn Kernel<S>,
    scope: &Scope,
) -> Result<StepReport, StepError> {
    let step = Step::new(rule, scope, world.tick());
    Ok(step.check(world)?.take(world, step.tick.saturating_add(1))?)
}

/// One step of one rule.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a, S: Schema> {
    rule: &'a dyn Kernel<S>,
    scope: &'a Scope,
    tick: u64,
    /// Mixed into the rule's seed, so that the rules of one tick get different random values.
    salt: u64,
}

impl<'a, S: Schema> Step<'a, S> {
    pub(crate) fn new(rule: &'a dyn Kernel<S>, scope: &'a Scope, tick: u64) -> Self {
        Self { rule, scope, tick, salt: 0 }
    }

    pub(crate) fn salted(self, salt: u64) -> Self {
        Self { salt, ..self }
    }

    /// Refuses a step that would have to visit too much empty space, or fill it without end.
    pub(crate) fn check<R: Residency>(
        self,
        world: &mut HexWorld<R, S>,
    ) -> Result<CheckedStep<'a, S>, StepError> {
        let limit = MAX_EMPTY_CELLS + world.chunk_count() as u64 * CHUNK_CELLS as u64;
        if self.scope.reach == Reach::WholeShape
            && world.shape().cell_count().is_some_and(|cells| cells > limit)
        {
            return Err(StepError::TooMuchEmptySpace);
        }
        let steady = self.rule.as_steady();
        // A rule that sleeps has passed this test before.
        let sleeps =
            |world| steady.as_ref().is_some_and(|rule| Sleep::is_kept(world, rule, self.scope));
        if self.scope.is_endless && !sleeps(&mut *world) && empty_space::is_filled_by(world, self)?
        {
            return Err(StepError::FillsEmptySpace);
        }
        Ok(CheckedStep { step: self, steady })
    }
}

/// A step that has passed [`Step::check`].
pub(crate) struct CheckedStep<'a, S: Schema> {
    step: Step<'a, S>,
    /// The step's one copy of its rule, if that is steady.
    steady: Option<Steady>,
}

impl<S: Schema> CheckedStep<'_, S> {
    /// Takes the step, and sets the world's tick.
    pub(crate) fn take<R: Residency>(
        self,
        world: &mut HexWorld<R, S>,
        tick: u64,
    ) -> Result<StepReport, StoreError> {
        let (fields, Self { step, steady }) = (self.likely_fields(), self);
        let awake = steady.as_ref().and_then(|rule| Sleep::wake(world, rule, step.scope));
        let awake = awake.unwrap_or_else(|| awake::all(step.scope.chunks(world)));
        let staging::Staged { batch, mut report, eventful } =
            staging::stage(world, step, fields, awake)?;
        if let Some(rule) = steady {
            report.settled = report.changed == 0;
            // The bookmark is set before the batch goes in, so that this step's changes are after
            // it, and wake their rows in the next step.
            Sleep::keep(world, rule, step.scope, eventful);
        }
        world.apply(batch, tick);
        Ok(report)
    }

    /// The fields to prefetch before the rule has been seen to change any. They are those that it
    /// declares, or else all of a narrow cell's and none of a wide one's.
    fn likely_fields(&self) -> FieldSet {
        let declared = self.steady.as_ref().map_or(FieldSet::ALL, |rule| rule.fields);
        if declared == FieldSet::ALL && size_of::<S>() > NARROW_CELL_BYTES {
            FieldSet::NONE
        } else {
            declared
        }
    }
}
