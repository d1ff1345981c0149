//! The user's rule for what a step costs.

use std::fmt;

use hex_core::{Axial, Direction, Edge, Edges, FieldSet};

use crate::PathError;

/// A rule from a step to its cost. [`Walkable`], [`EntryCost`] and [`StepCost`] make one from a
/// closure.
///
/// A rule must give the same answer each time that one search asks about a step. It is asked
/// only about cells inside the world's shape, and never about whether a unit may stand where it
/// starts.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_path::{Movement, Step};
///
/// struct Climber {
///     reach: u8,
/// }
///
/// impl Movement<Cell> for Climber {
///     fn min_cost(&self) -> u32 {
///         1
///     }
///
///     fn cost(&self, step: Step<Cell>) -> Option<u32> {
///         let climb = step.to_cell.height.saturating_sub(step.from_cell.height);
///         (climb <= self.reach).then_some(1 + u32::from(climb))
///     }
/// }
/// ```
pub trait Movement<S> {
    /// A cost that no step is below, which may be 0. The higher it is, the less a route search
    /// has to look at. A search that meets a cheaper step fails with
    /// [`StepBelowMinimum`](crate::PathError::StepBelowMinimum).
    fn min_cost(&self) -> u32;

    /// What the step costs, or `None` if it is blocked.
    fn cost(&self, step: Step<S>) -> Option<u32>;

    /// What [`cost`](Self::cost) depends on. The less that is, the faster searches run; but if
    /// it is untrue, they can miss the cheapest way.
    fn kind(&self) -> CostKind {
        CostKind::PerStep
    }

    /// The fields of a cell that [`cost`](Self::cost) looks at: all of them, unless you name fewer.
    /// What is kept of a rule's answers goes stale only when one of these may have changed, so a
    /// rule that leaves out the age is not disturbed by mere ageing.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Cell, ColorField, FieldSet};
    /// use hex_path::{Movement, Walkable};
    ///
    /// let ground = FieldSet::of::<ColorField>();
    /// let walk = Walkable::new(|_, cell: Cell| cell.color != 0).reading(ground);
    /// assert_eq!(walk.reads(), ground);
    /// ```
    fn reads(&self) -> FieldSet {
        FieldSet::ALL
    }
}

/// What the costs of a [`Movement`] depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CostKind {
    /// Anything in the [`Step`], as for [`StepCost`].
    PerStep,
    /// Only the position and the cell entered, as for [`EntryCost`]. The other fields of the step
    /// may then hold anything.
    PerCell,
    /// The same, and every step that is not blocked costs the minimum, as for [`Walkable`].
    Uniform,
}

/// A move from a cell to one of its neighbours.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell, Direction};
/// # use hex_path::Step;
/// let (low, high) = (Cell::default(), Cell { color: 1, height: 4, age: 0 });
/// let climb = |step: Step<Cell>| step.to_cell.height.saturating_sub(step.from_cell.height);
/// let up = Step::new((Axial::new(0, 0), low), Direction::East, (Axial::new(1, 0), high));
/// assert_eq!(climb(up), 4);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step<S> {
    /// The position left.
    pub from: Axial,
    /// The position entered. Across a wrapping seam it is on the far side of the map.
    pub to: Axial,
    /// The cell left.
    pub from_cell: S,
    /// The cell entered.
    pub to_cell: S,
    /// The way from the one to the other.
    pub direction: Direction,
}

impl<S> Step<S> {
    /// The step between two positions with their cells, for asking a rule yourself.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Direction};
    /// # use hex_path::{Movement, Step, Walkable};
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// let (from, to) = (Axial::new(0, 0), Axial::new(1, 0));
    /// let into_wall = Step::new((from, Cell::default()), Direction::East, (to, wall));
    /// assert_eq!(walk.cost(into_wall), None);
    /// ```
    #[inline(always)]
    pub fn new(from: (Axial, S), direction: Direction, to: (Axial, S)) -> Self {
        Self { from: from.0, to: to.0, from_cell: from.1, to_cell: to.1, direction }
    }

    /// The edge that the step crosses.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Direction, Edge};
    /// # use hex_path::Step;
    /// # let [from, to] = [(0, 0), (1, 0)].map(|at| (Axial::from(at), Cell::default()));
    /// # let step = Step::new(from, Direction::East, to);
    /// // `step` leads east from the origin, between empty cells.
    /// assert_eq!(step.edge(), Edge::new((1, 0), Direction::West));
    /// ```
    #[inline]
    pub fn edge(&self) -> Edge {
        Edge::of_cell(self.from, self.direction, Some(self.to))
    }

    /// Whether either cell marks the edge between them, in the field that `edges` picks. Use it in
    /// a [`StepCost`], as in `step.crosses(|tile| tile.rivers)`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Direction, Edges};
    /// # use hex_path::Step;
    /// // Each cell here is only its river edges, and only the second marks the river.
    /// let (dry, bank) = (Edges::default(), Edges::from(Direction::West));
    /// let step = Step::new((Axial::new(0, 0), dry), Direction::East, (Axial::new(1, 0), bank));
    /// assert!(step.crosses(|&rivers| rivers));
    /// ```
    #[inline]
    pub fn crosses(&self, edges: impl Fn(&S) -> Edges) -> bool {
        edges(&self.from_cell).has(self.direction) || edges(&self.to_cell).has(-self.direction)
    }

    /// How far what a rule asks for this step is above its stated minimum.
    #[inline(always)]
    pub(crate) fn excess(&self, cost: u32, min_cost: u32) -> Result<u32, PathError> {
        let Self { from, to, .. } = *self;
        let Some(excess) = cost.checked_sub(min_cost) else {
            return Err(PathError::StepBelowMinimum { from, to, cost, min_cost });
        };
        Ok(excess)
    }

    #[inline(always)]
    pub(crate) fn reversed(self) -> Self {
        Self::new((self.to, self.to_cell), self.direction.opposite(), (self.from, self.from_cell))
    }
}

/// Movement in which a cell can be entered or not, and every step costs 1.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell, Direction};
/// # use hex_path::{Movement, Step, Walkable};
/// # let [from, to] = [(0, 0), (1, 0)].map(|at| (Axial::from(at), Cell::default()));
/// # let step = Step::new(from, Direction::East, to);
/// // `step` leads east from the origin, between empty cells.
/// let on_land = Walkable::new(|_, cell: Cell| cell.color != 0);
/// assert_eq!(on_land.cost(step), None);
/// ```
#[derive(Clone, Copy)]
pub struct Walkable<F> {
    can_enter: F,
    reads: FieldSet,
}

impl<F> Walkable<F> {
    /// From a test of the position and the cell entered.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Direction};
    /// # use hex_path::{Movement, Step, Walkable};
    /// # let [from, to] = [(0, 0), (1, 0)].map(|at| (Axial::from(at), Cell::default()));
    /// # let step = Step::new(from, Direction::East, to);
    /// // `step` leads east from the origin, between empty cells.
    /// let guard = Axial::new(1, 0);
    /// let around_guard = Walkable::new(|position, _: Cell| position != guard);
    /// assert_eq!(around_guard.cost(step), None);
    /// ```
    pub fn new<S>(can_enter: F) -> Self
    where
        F: Fn(Axial, S) -> bool,
    {
        Self { can_enter, reads: FieldSet::ALL }
    }

    /// Names the fields that the rule [reads](Movement::reads).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, ColorField, FieldSet};
    /// # use hex_path::{Movement, Walkable};
    /// let walk = Walkable::new(|_, cell: Cell| cell.color == 0);
    /// assert_eq!(walk.reads(), FieldSet::ALL);
    /// assert_ne!(walk.reading(FieldSet::of::<ColorField>()).reads(), FieldSet::ALL);
    /// ```
    #[must_use]
    pub fn reading(self, fields: FieldSet) -> Self {
        Self { reads: fields, ..self }
    }
}

impl<S, F: Fn(Axial, S) -> bool> Movement<S> for Walkable<F> {
    #[inline(always)]
    fn min_cost(&self) -> u32 {
        1
    }

    #[inline(always)]
    fn cost(&self, step: Step<S>) -> Option<u32> {
        (self.can_enter)(step.to, step.to_cell).then_some(1)
    }

    #[inline(always)]
    fn kind(&self) -> CostKind {
        CostKind::Uniform
    }

    #[inline]
    fn reads(&self) -> FieldSet {
        self.reads
    }
}

/// Movement in which a step costs what the cell entered costs.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell, Direction};
/// # use hex_path::{EntryCost, Movement, Step};
/// # let [from, to] = [(0, 0), (1, 0)].map(|at| (Axial::from(at), Cell::default()));
/// # let step = Step::new(from, Direction::East, to);
/// // `step` leads east from the origin, between empty cells.
/// let by_color = EntryCost::new(1, |_, cell: Cell| match cell.color {
///     0 => Some(3),
///     1 => Some(1),
///     _ => None,
/// });
/// assert_eq!(by_color.cost(step), Some(3));
/// ```
#[derive(Clone, Copy)]
pub struct EntryCost<F> {
    min_cost: u32,
    cost: F,
    reads: FieldSet,
}

impl<F> EntryCost<F> {
    /// From the [least cost](Movement::min_cost), and the cost of a position and its cell.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Direction};
    /// # use hex_path::{EntryCost, Movement, Step};
    /// # let [from, to] = [(0, 0), (1, 0)].map(|at| (Axial::from(at), Cell::default()));
    /// # let step = Step::new(from, Direction::East, to);
    /// // `step` leads east from the origin, between empty cells.
    /// let hills = EntryCost::new(2, |_, cell: Cell| Some(2 + u32::from(cell.height)));
    /// assert_eq!((hills.min_cost(), hills.cost(step)), (2, Some(2)));
    /// ```
    pub fn new<S>(min_cost: u32, cost: F) -> Self
    where
        F: Fn(Axial, S) -> Option<u32>,
    {
        Self { min_cost, cost, reads: FieldSet::ALL }
    }

    /// Names the fields that the rule [reads](Movement::reads).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, FieldSet, HeightField};
    /// # use hex_path::{EntryCost, Movement};
    /// let heights = FieldSet::of::<HeightField>();
    /// let hills = EntryCost::new(1, |_, cell: Cell| Some(1 + u32::from(cell.height)));
    /// assert_eq!(hills.reading(heights).reads(), heights);
    /// ```
    #[must_use]
    pub fn reading(self, fields: FieldSet) -> Self {
        Self { reads: fields, ..self }
    }
}

impl<S, F: Fn(Axial, S) -> Option<u32>> Movement<S> for EntryCost<F> {
    #[inline(always)]
    fn min_cost(&self) -> u32 {
        self.min_cost
    }

    #[inline(always)]
    fn cost(&self, step: Step<S>) -> Option<u32> {
        (self.cost)(step.to, step.to_cell)
    }

    #[inline(always)]
    fn kind(&self) -> CostKind {
        CostKind::PerCell
    }

    #[inline]
    fn reads(&self) -> FieldSet {
        self.reads
    }
}

/// Movement that sees the whole [`Step`], as slopes and rivers need.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell, Direction};
/// # use hex_path::{Movement, Step, StepCost};
/// let slopes = StepCost::new(1, |step: Step<Cell>| {
///     Some(1 + u32::from(step.from_cell.height.abs_diff(step.to_cell.height)))
/// });
/// # let [from, to] = [(0, 0), (1, 0)].map(|at| (Axial::from(at), Cell::default()));
/// # let on_the_flat = Step::new(from, Direction::East, to);
/// assert_eq!(slopes.cost(on_the_flat), Some(1));
/// ```
#[derive(Clone, Copy)]
pub struct StepCost<F> {
    min_cost: u32,
    cost: F,
    reads: FieldSet,
}

impl<F> StepCost<F> {
    /// From the [least cost](Movement::min_cost), and the cost of a step.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Direction};
    /// # use hex_path::{Movement, Step, StepCost};
    /// let headwind =
    ///     |step: Step<Cell>| Some(if step.direction == Direction::East { 3 } else { 1 });
    /// # let [from, to] = [(0, 0), (1, 0)].map(|at| (Axial::from(at), Cell::default()));
    /// let eastwards = Step::new(from, Direction::East, to);
    /// assert_eq!(StepCost::new(1, headwind).cost(eastwards), Some(3));
    /// ```
    pub fn new<S>(min_cost: u32, cost: F) -> Self
    where
        F: Fn(Step<S>) -> Option<u32>,
    {
        Self { min_cost, cost, reads: FieldSet::ALL }
    }

    /// Names the fields that the rule [reads](Movement::reads).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Cell, FieldSet, HeightField};
    /// # use hex_path::{Movement, Step, StepCost};
    /// let no_cliffs = StepCost::new(1, |step: Step<Cell>| {
    ///     (step.from_cell.height.abs_diff(step.to_cell.height) < 5).then_some(1)
    /// });
    /// let heights = FieldSet::of::<HeightField>();
    /// assert_eq!(no_cliffs.reading(heights).reads(), heights);
    /// ```
    #[must_use]
    pub fn reading(self, fields: FieldSet) -> Self {
        Self { reads: fields, ..self }
    }
}

impl<S, F: Fn(Step<S>) -> Option<u32>> Movement<S> for StepCost<F> {
    #[inline(always)]
    fn min_cost(&self) -> u32 {
        self.min_cost
    }

    #[inline(always)]
    fn cost(&self, step: Step<S>) -> Option<u32> {
        (self.cost)(step)
    }

    #[inline]
    fn reads(&self) -> FieldSet {
        self.reads
    }
}

impl<F> fmt::Debug for Walkable<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Walkable").finish_non_exhaustive()
    }
}

impl<F> fmt::Debug for EntryCost<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EntryCost").field("min_cost", &self.min_cost).finish_non_exhaustive()
    }
}

impl<F> fmt::Debug for StepCost<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StepCost").field("min_cost", &self.min_cost).finish_non_exhaustive()
    }
}
