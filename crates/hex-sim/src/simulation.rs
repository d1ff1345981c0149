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
    fn next(
        &self,
        cell: Self::State,
        neighbours: &[Neighbour<Self::State>],
        context: &Context,
    ) -> Self::State;

    /// What the context's random values depend on, besides tick and place.
    fn seed(&self) -> u64 {
        0
    }

    /// A rule that uses neither the tick nor random values can answer `Some(Steady::of(self))`.
    /// Regions that have settled then cost nothing, and stay on disk, until something disturbs them.
    fn steady(&self) -> Option<Steady> {
        None
    }
}
