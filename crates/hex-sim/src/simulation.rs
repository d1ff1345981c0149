//! The trait that users' rules implement.

use crate::{Context, Neighbour, Steady};

/// A rule from a cell and its neighbours to the cell's next state.
///
/// A rule knows nothing of chunks, residency or threads, and the same rule runs on the plane and
/// on the planet. Steps are synchronous: every state that a rule sees is from before the step.
/// The result must depend only on the arguments and on the rule's own fields.
///
/// In a release build the stepper runs [`next`](Self::next) on many cells at once, if the compiler
/// inlines it. It does so for a short rule; mark a longer one `#[inline(always)]`.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_sim::{Context, Neighbour, Simulation};
///
/// /// Fire (colour 2) spreads to trees (colour 1), and burns out.
/// struct Fire;
///
/// impl Simulation for Fire {
///     type State = Cell;
///
///     fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], context: &Context) -> Cell {
///         let beside_fire = neighbours.iter().any(|other| other.state.color == 2);
///         match cell.color {
///             1 if beside_fire && context.random(0) % 4 > 0 => Cell { color: 2, ..cell },
///             2 => Cell { color: 0, ..cell },
///             _ => cell,
///         }
///     }
/// }
/// ```
#[doc(alias("rule", "automaton"))]
pub trait Simulation: Sync {
    /// What a cell holds. On the plane it is the world's schema.
    type State: Copy + Send + Sync;

    /// The state of a cell after the step.
    ///
    /// On the plane there are always six `neighbours`, in the order of [`Direction::ALL`](hex_core::Direction::ALL).
    /// On the planet there are five, six or more.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_sim::*};
    /// struct Slump;
    ///
    /// impl Simulation for Slump {
    ///     type State = u8;
    ///     fn next(&self, height: u8, around: &[Neighbour<u8>], _: &Context) -> u8 {
    ///         around.iter().fold(height, |height, other| height.min(other.state.saturating_add(10)))
    ///     }
    /// }
    /// let pit = Neighbour::on_plane(5, Axial::new(1, 0), Direction::East, false);
    /// assert_eq!(Slump.next(90, &[pit], &Context::on_plane(0, 0, Axial::ORIGIN)), 15);
    /// ```
    fn next(
        &self,
        cell: Self::State,
        neighbours: &[Neighbour<Self::State>],
        context: &Context,
    ) -> Self::State;

    /// What the context's random values depend on, besides tick and place.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_sim::*};
    /// struct Dice { game: u64 }
    ///
    /// impl Simulation for Dice {
    ///     type State = u64;
    ///     fn next(&self, _: u64, _: &[Neighbour<u64>], context: &Context) -> u64 { context.random(0) }
    ///     fn seed(&self) -> u64 { self.game }
    /// }
    /// let roll = |dice: Dice| dice.next(0, &[], &Context::on_plane(dice.seed(), 0, Axial::ORIGIN));
    /// assert_ne!(roll(Dice { game: 1 }), roll(Dice { game: 2 }));
    /// ```
    fn seed(&self) -> u64 {
        0
    }

    /// A rule that uses neither the tick nor random values can answer `Some(Steady::of(self))`.
    /// Regions that have settled then cost nothing, and stay on disk, until something disturbs them.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_store::*, hex_sim::*};
    /// #[derive(Clone, PartialEq)]
    /// struct Fade;
    ///
    /// impl Simulation for Fade {
    ///     type State = Cell;
    ///     fn next(&self, cell: Cell, _: &[Neighbour<Cell>], _: &Context) -> Cell {
    ///         Cell { height: cell.height / 2, ..cell }
    ///     }
    ///     fn steady(&self) -> Option<Steady> { Some(Steady::of(self)) }
    /// }
    /// # let mut world = world_empty();
    /// world.set_cell((0, 0), Cell { color: 1, height: 4, age: 0 });
    /// while !step_simulation(&mut world, &Fade)?.settled {}
    /// assert_eq!((world.get_cell((0, 0)).height, world.tick()), (0, 4));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn steady(&self) -> Option<Steady> {
        None
    }
}
