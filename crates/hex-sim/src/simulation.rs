//! The trait that users' rules implement, and what a rule is told.

use std::any::Any;
use std::fmt;

use hex_core::{Axial, Direction};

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
    /// On the plane there are always six `neighbours`, in the order of [`Direction::ALL`]. On the
    /// planet there are five, six or more.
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

/// A cell beside the one being stepped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Neighbour<State> {
    /// Its state before the step. Off the map it is the empty cell.
    pub state: State,
    /// Its area, in the unit of [`Context::weight`].
    pub weight: u64,
    /// Whether it is not being stepped: it is scenery, off the map or outside the region. What
    /// flows to a frozen neighbour is lost, so a rule that conserves something must skip it.
    pub frozen: bool,
    /// The way to it. The planet has no six fixed directions, and gives `None`.
    pub direction: Option<Direction>,
    /// Its number, as [`Context::id`].
    pub id: u64,
}

impl<State> Neighbour<State> {
    /// A neighbour on the plane, for steppers and for testing a rule by itself.
    #[inline(always)]
    pub fn on_plane(state: State, position: Axial, direction: Direction, frozen: bool) -> Self {
        Self { state, weight: 1, frozen, direction: Some(direction), id: plane_id(position) }
    }

    /// A neighbour on the planet, for steppers and for testing a rule by itself.
    #[inline(always)]
    pub fn on_planet(state: State, h3_index: u64, weight: u64) -> Self {
        Self { state, weight, frozen: false, direction: None, id: h3_index }
    }
}

/// When and where a cell is being stepped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Context {
    /// The tick before the step.
    pub tick: u64,
    /// The cell's position on the plane, or `None` on the planet.
    pub position: Option<Axial>,
    /// A number that no other cell has. On the planet it is the H3 index.
    pub id: u64,
    /// The cell's area: 1 on the plane, and on the planet the number of finest cells that it holds.
    pub weight: u64,
    /// The seed and the tick, mixed.
    key: u64,
}

impl Context {
    /// The context of a cell on the plane, for steppers and for testing a rule by itself.
    #[inline(always)]
    pub fn on_plane(seed: u64, tick: u64, position: Axial) -> Self {
        Self { position: Some(position), ..Self::on_planet(seed, tick, plane_id(position), 1) }
    }

    /// The context of a cell on the planet, for steppers and for testing a rule by itself.
    #[inline(always)]
    pub fn on_planet(seed: u64, tick: u64, h3_index: u64, weight: u64) -> Self {
        Self { tick, position: None, id: h3_index, weight, key: absorb(absorb(0, seed), tick) }
    }

    /// Random bits that depend only on the seed, the tick, the cell and `stream`. Use another
    /// stream for each independent choice. The values are the same in every release.
    #[inline(always)]
    pub fn random(&self, stream: u32) -> u64 {
        mix(absorb(self.key, 2 * u64::from(stream)) ^ self.id.wrapping_mul(GOLDEN_RATIO))
    }

    /// As [`random`](Self::random), for the edge to a neighbour. Both cells get the same value.
    #[inline(always)]
    pub fn edge_random<State>(&self, neighbour: &Neighbour<State>, stream: u32) -> u64 {
        let (low, high) = (self.id.min(neighbour.id), self.id.max(neighbour.id));
        let key = absorb(self.key, 2 * u64::from(stream) + 1);
        let of_low = mix(key ^ low.wrapping_mul(GOLDEN_RATIO));
        mix(of_low ^ high.wrapping_mul(GOLDEN_RATIO))
    }
}

const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

#[inline(always)]
fn absorb(key: u64, word: u64) -> u64 {
    mix(key.wrapping_add(GOLDEN_RATIO) ^ word)
}

/// The finaliser of SplitMix64.
#[inline(always)]
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

#[inline(always)]
fn plane_id(position: Axial) -> u64 {
    (position.q as u32 as u64) << 32 | position.r as u32 as u64
}

/// A copy of a rule that uses neither the tick nor random values. See [`Simulation::steady`].
///
/// The stepper compares it with the last step's, so another rule or other parameters wake the world.
pub struct Steady {
    rule: Box<dyn Any + Send + Sync>,
    equals: fn(&dyn Any, &dyn Any) -> bool,
}

impl Steady {
    /// Takes the copy.
    pub fn of<Rule: Clone + PartialEq + Send + Sync + 'static>(rule: &Rule) -> Self {
        let equals = |a: &dyn Any, b: &dyn Any| a.downcast_ref::<Rule>() == b.downcast_ref();
        Self { rule: Box::new(rule.clone()), equals }
    }
}

impl PartialEq for Steady {
    fn eq(&self, other: &Self) -> bool {
        (self.equals)(&*self.rule, &*other.rule)
    }
}

impl fmt::Debug for Steady {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Steady").finish_non_exhaustive()
    }
}
