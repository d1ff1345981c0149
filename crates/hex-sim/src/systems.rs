//! Several rules that share one tick of game time.

use std::fmt;
use std::num::NonZeroU64;

use hex_core::Schema;
use hex_store::engine::Engine;
use hex_store::{HexWorld, Residency};

use crate::context::GOLDEN_RATIO;
use crate::decay::age_limits;
use crate::step::{Kernel, Scope, Step};
use crate::{Simulation, StepError, StepOptions, StepReport};

/// Rules that share one tick, each at its own rate.
///
/// In a tick, those that are due run in the order added, and each sees what the earlier ones did.
/// All are told the same tick, but each has random values of its own. Each steady rule keeps its
/// own sleep.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_sim::{Context, Neighbour, Simulation, Systems};
///
/// struct Grow(u8);
///
/// impl Simulation for Grow {
///     type State = Cell;
///
///     fn next(&self, cell: Cell, _: &[Neighbour<Cell>], _: &Context) -> Cell {
///         Cell { height: cell.height + cell.color * self.0, ..cell }
///     }
/// }
///
/// let mut world = hex_store::world_empty();
/// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
/// let systems = Systems::new().with(Grow(1)).with_every(4, Grow(10));
/// for tick in 0..8 {
///     let reports = systems.step(&mut world)?;
///     assert_eq!(reports[1].is_some(), tick % 4 == 0);
/// }
/// assert_eq!((world.tick(), world.get_cell((0, 0)).height), (8, 28));
/// # Ok::<(), hex_sim::StepError>(())
/// ```
#[doc(alias = "schedule")]
pub struct Systems<S: Schema> {
    /// Each with the ticks from one of its runs to the next.
    systems: Vec<(NonZeroU64, System<S>)>,
}

enum System<S: Schema> {
    Rule(Box<dyn Kernel<S> + Send>),
    Decay { limits: [u16; 7] },
}

impl<S: Schema> Systems<S> {
    /// No systems. A step only adds 1 to the tick.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_store::*, hex_sim::*};
    /// let mut world = world_empty();
    /// assert!(Systems::new().step(&mut world)?.is_empty());
    /// assert_eq!(world.tick(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new() -> Self {
        Self { systems: Vec::new() }
    }

    /// Adds a rule that runs in every tick.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*, hex_sim::*};
    /// # let mut world = world_empty();
    /// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
    /// let (grow, die): (LifeRule, LifeRule) = ("B1/S0H".parse()?, "B/SH".parse()?);
    /// let reports = Systems::new().with(grow).with(die).step(&mut world)?;
    /// // The second rule sees the six cells that the first has just made.
    /// assert_eq!((reports[0].unwrap().changed, reports[1].unwrap().changed), (6, 7));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with(self, rule: impl Simulation<State = S> + Send + 'static) -> Self {
        self.with_every(1, rule)
    }

    /// Adds a rule that runs when the world's tick is a multiple of `ticks`.
    ///
    /// # Panics
    ///
    /// If `ticks` is 0.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*, hex_sim::*};
    /// # let mut world = world_empty();
    /// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
    /// let systems = Systems::new().with_every(10, "B123/S0123456H".parse::<LifeRule>()?);
    /// while world.tick() < 20 {
    ///     systems.step(&mut world)?;
    /// }
    /// assert_eq!(world.cell_count(), 19); // It grew a ring at tick 0, and one at tick 10.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_every(self, ticks: u64, rule: impl Simulation<State = S> + Send + 'static) -> Self {
        self.push(ticks, System::Rule(Box::new(rule)))
    }

    /// Adds a step of [`tick_and_decay`](crate::tick_and_decay), with these arguments, when the
    /// world's tick is a multiple of `ticks`. It covers the whole world whatever the
    /// [`StepOptions`], and reports the cells that died as changed.
    ///
    /// # Panics
    ///
    /// If `ticks` is 0.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*, hex_sim::*};
    /// # let mut world = world_empty();
    /// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
    /// let systems = Systems::new().with_decay_every(10, 100, 0, 0);
    /// while world.tick() < 30 {
    ///     systems.step(&mut world)?;
    /// }
    /// assert_eq!(world.get_cell((0, 0)).age, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_decay_every(
        self,
        ticks: u64,
        base_lifetime: i32,
        neighbour_lease: i32,
        decay_window: i32,
    ) -> Self {
        let limits = age_limits::<S>(base_lifetime, neighbour_lease, decay_window);
        self.push(ticks, System::Decay { limits })
    }

    fn push(mut self, ticks: u64, system: System<S>) -> Self {
        let ticks = NonZeroU64::new(ticks).expect("a system cannot run every 0 ticks");
        self.systems.push((ticks, system));
        self
    }

    /// Runs the systems that are due, and adds 1 to the tick. It returns a report for each system,
    /// in the order added, which is `None` for one that was not due.
    ///
    /// # Errors
    ///
    /// As [`step_simulation`](crate::step_simulation). The world is then as it was before the tick,
    /// unless the error is [`StepError::NotUndone`]. If a rule panics, the systems before it stay run.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_store::*, hex_sim::*};
    /// # let mut world = world_empty();
    /// let systems = Systems::new().with_decay_every(2, 100, 0, 0);
    /// assert!(systems.step(&mut world)?[0].is_some()); // Due at tick 0,
    /// assert!(systems.step(&mut world)?[0].is_none()); // but not at tick 1.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn step<R: Residency>(
        &self,
        world: &mut HexWorld<R, S>,
    ) -> Result<Vec<Option<StepReport>>, StepError> {
        self.step_with(world, &StepOptions::new())
    }

    /// As [`step`](Self::step), with a choice of which cells the rules step.
    ///
    /// # Errors
    ///
    /// As [`step`](Self::step).
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*, hex_sim::*};
    /// # let mut world = world_empty();
    /// world.set_cells([(0, 0), (5000, 0)].map(|at| (at, Cell { color: 1, height: 0, age: 0 })));
    /// let lonely_cells_die: LifeRule = "B2/S34H".parse()?;
    /// let systems = Systems::new().with(lonely_cells_die).with_decay_every(1, 100, 0, 0);
    /// systems.step_with(&mut world, &StepOptions::new().in_chunks([(0, 0)]))?;
    /// // The rule did not reach the far cell, but decay covers the whole world.
    /// assert_eq!((world.cell_count(), world.get_cell((5000, 0)).age), (1, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn step_with<R: Residency>(
        &self,
        world: &mut HexWorld<R, S>,
        options: &StepOptions,
    ) -> Result<Vec<Option<StepReport>>, StepError> {
        let (tick, scope) = (world.tick(), Scope::new(world, options));
        let due = || self.systems.iter().enumerate().filter(|(_, (ticks, _))| tick % *ticks == 0);
        let mut steps = Vec::new();
        for (place, (_, system)) in due() {
            if let System::Rule(rule) = system {
                let salt = (place as u64).wrapping_mul(GOLDEN_RATIO);
                steps.push(Step::new(&**rule, &scope, tick).salted(salt).check(world)?);
            }
        }
        let mut steps = steps.into_iter();
        // Past the checks, only a sparse world's step can fail.
        let before = (R::EVICTS && due().count() > 1).then(|| world.checkpoint());
        let mut reports = vec![None; self.systems.len()];
        for (count, (place, (_, system))) in due().enumerate() {
            let outcome = match system {
                System::Rule(_) => steps.next().expect("each rule has a step").take(world, tick),
                System::Decay { limits } => decay(world, *limits),
            };
            match (outcome, before.as_ref().filter(|_| count > 0)) {
                (Ok(report), _) => reports[place] = Some(report),
                (Err(cause), Some(before)) if world.restore(before).is_err() => {
                    return Err(StepError::NotUndone { system: place, cause });
                }
                (Err(cause), _) => return Err(cause.into()),
            }
        }
        world.set_tick(tick.saturating_add(1));
        Ok(reports)
    }
}

/// Takes a decay step that leaves the tick alone.
fn decay<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    limits: [u16; 7],
) -> Result<StepReport, hex_store::StoreError> {
    let (tick, cells) = (world.tick(), world.cell_count());
    world.decay(1, limits)?;
    world.set_tick(tick);
    Ok(StepReport { changed: cells - world.cell_count(), ..StepReport::default() })
}

impl<S: Schema> Default for Systems<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Schema> fmt::Debug for Systems<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rates: Vec<_> = self.systems.iter().map(|(ticks, _)| ticks).collect();
        f.debug_struct("Systems").field("every", &rates).finish_non_exhaustive()
    }
}
