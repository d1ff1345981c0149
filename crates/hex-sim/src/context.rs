//! What a rule is told about a cell and its neighbours.

use std::cell::Cell;

use hex_core::{Axial, Direction};

use crate::Place;

/// A cell beside the one being stepped.
///
/// # Examples
///
/// ```
/// # use {hex_core::*, hex_sim::*};
/// let state = Cell { color: 1, height: 0, age: 0 };
/// let tree = Neighbour::on_plane(state, Axial::new(1, 0), Direction::East, false);
/// let is_upwind = |other: &Neighbour<Cell>| other.direction == Some(Direction::East) && !other.frozen;
/// assert!(is_upwind(&tree) && tree.state.color == 1);
/// ```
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
    /// Its unique number, which is its [`Context::id`] when it is stepped itself.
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
///
/// # Examples
///
/// ```
/// # use {hex_core::*, hex_sim::*};
/// // Testing a rule by itself, with no world.
/// let rule: LifeRule = "B2/S34H".parse()?;
/// let context = Context::on_plane(rule.seed(), 0, Axial::ORIGIN);
/// assert_eq!(rule.next(Cell { color: 1, height: 0, age: 0 }, &[], &context), cell_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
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
    /// Where the cell is on the planet, or `None` on the plane.
    pub place: Option<Place>,
    /// The seed and the tick, mixed.
    key: u64,
    events: [Cell<u64>; Self::EVENT_KINDS],
}

impl Context {
    /// How many kinds of event a rule can [`count`](Self::count).
    pub const EVENT_KINDS: usize = 8;

    /// The context of a cell on the plane, for steppers and for testing a rule by itself.
    #[inline(always)]
    pub fn on_plane(seed: u64, tick: u64, position: Axial) -> Self {
        Self { position: Some(position), ..Self::on_planet(seed, tick, plane_id(position), 1) }
    }

    /// The context of a cell on the planet, for steppers and for testing a rule by itself.
    #[inline(always)]
    pub fn on_planet(seed: u64, tick: u64, h3_index: u64, weight: u64) -> Self {
        let (key, events) = (absorb(absorb(0, seed), tick), [const { Cell::new(0) }; _]);
        Self { tick, position: None, id: h3_index, weight, place: None, key, events }
    }

    /// The same context with a [`place`](Self::place), for steppers and for testing a rule by itself.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_sim::*, hex_terrain::*};
    /// let pole = SpherePoint::from_unit([0.0, 0.0, 1.0]);
    /// let place = Place::new(pole, (90.0, 0.0), Ground::new(0, Biome::Snow), 1.0);
    /// let context = Context::on_planet(0, 0, 0x0800_1fff_ffff_ffff, 1).at(place);
    /// assert!(context.place.is_some_and(|place| place.lat > 66.5));
    /// ```
    #[must_use]
    #[inline(always)]
    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    /// Random bits that depend only on the seed, the tick, the cell and `stream`. Use another
    /// stream for each independent choice. The values are the same in every release.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_sim::*};
    /// let at_tick = |tick| Context::on_plane(7, tick, Axial::ORIGIN);
    /// assert_eq!(at_tick(0).random(0), at_tick(0).random(0)); // A replay gets the same value.
    /// assert_ne!(at_tick(0).random(0), at_tick(0).random(1));
    /// assert_ne!(at_tick(0).random(0), at_tick(1).random(0));
    /// ```
    #[inline(always)]
    pub fn random(&self, stream: u32) -> u64 {
        mix(absorb(self.key, 2 * u64::from(stream)) ^ self.id.wrapping_mul(GOLDEN_RATIO))
    }

    /// As [`random`](Self::random), for the edge to a neighbour. Both cells get the same value.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_sim::*};
    /// let (west, east) = (Axial::new(0, 0), Axial::new(1, 0));
    /// let roll = |from, to, way| {
    ///     Context::on_plane(7, 0, from).edge_random(&Neighbour::on_plane((), to, way, false), 0)
    /// };
    /// assert_eq!(roll(west, east, Direction::East), roll(east, west, Direction::West));
    /// ```
    #[inline(always)]
    pub fn edge_random<State>(&self, neighbour: &Neighbour<State>, stream: u32) -> u64 {
        let (low, high) = (self.id.min(neighbour.id), self.id.max(neighbour.id));
        let key = absorb(self.key, 2 * u64::from(stream) + 1);
        let of_low = mix(key ^ low.wrapping_mul(GOLDEN_RATIO));
        mix(of_low ^ high.wrapping_mul(GOLDEN_RATIO))
    }

    /// Adds `amount` to the step's count of one kind of event, which it reports in
    /// [`StepReport::events`](crate::StepReport::events). Give `event` as a constant, and the rule
    /// stays in vector lanes.
    ///
    /// # Panics
    ///
    /// If `event` is not below [`EVENT_KINDS`](Self::EVENT_KINDS).
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::Cell;
    /// use hex_sim::{Context, Neighbour, Simulation, step_simulation};
    ///
    /// const FELLED: usize = 0;
    /// const TIMBER: usize = 1;
    ///
    /// struct Logging;
    ///
    /// impl Simulation for Logging {
    ///     type State = Cell;
    ///
    ///     fn next(&self, tree: Cell, _: &[Neighbour<Cell>], context: &Context) -> Cell {
    ///         if tree.height < 10 {
    ///             return tree;
    ///         }
    ///         context.count(FELLED, 1);
    ///         context.count(TIMBER, tree.height.into());
    ///         Cell { height: 0, ..tree }
    ///     }
    /// }
    ///
    /// let mut world = hex_store::world_empty();
    /// for (q, height) in [(0, 4), (1, 12), (2, 30)] {
    ///     world.set_cell((q, 0), Cell { color: 1, height, age: 0 });
    /// }
    /// let report = step_simulation(&mut world, &Logging)?;
    /// assert_eq!((report.events[FELLED], report.events[TIMBER]), (2, 42));
    /// # Ok::<(), hex_sim::StepError>(())
    /// ```
    #[inline(always)]
    pub fn count(&self, event: usize, amount: u32) {
        self.events[event].update(|count| count.wrapping_add(amount.into()));
    }

    /// What has been [counted](Self::count), for steppers and for testing a rule by itself.
    ///
    /// # Examples
    ///
    /// ```
    /// # use {hex_core::*, hex_sim::*};
    /// const BURNT: usize = 2;
    /// let context = Context::on_plane(0, 0, Axial::ORIGIN);
    /// context.count(BURNT, 5);
    /// assert_eq!(context.events()[BURNT], 5);
    /// ```
    #[inline(always)]
    pub fn events(&self) -> [u64; Self::EVENT_KINDS] {
        let [a, b, c, d, e, f, g, h] = &self.events;
        [a.get(), b.get(), c.get(), d.get(), e.get(), f.get(), g.get(), h.get()]
    }
}

pub(crate) const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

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
