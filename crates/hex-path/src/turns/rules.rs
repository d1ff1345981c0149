//! How a unit's movement points are spent.

use std::fmt;

use hex_core::{Axial, Cell};

use crate::Step;

/// How many points a unit has, and what else ends or limits its turn. What each step costs is up
/// to a [`Movement`](crate::Movement).
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_path::{PathScratch, Step, TurnRules, Walkable, turn_range};
/// # use hex_store::world_empty;
/// # let world = world_empty();
/// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
/// # let mut scratch = PathScratch::new();
/// let (enemy, friend) = (Axial::new(2, 0), Axial::new(0, 1));
/// let rules = TurnRules::new(3)
///     .ends_turn(|step: Step<Cell>| step.to.distance(enemy) == 1)
///     .can_stop(|position, _| position != friend);
/// let range = turn_range(&world, (0, 0), 1, &walk, &rules, &mut scratch)?;
/// assert!(range.contains((0, 2)) && !range.contains(friend) && !range.contains((3, 0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct TurnRules<'r, S = Cell> {
    pub(super) points_per_turn: u32,
    pub(super) points_left: u32,
    pub(super) any_point_allows_a_step: bool,
    ends_turn: Option<Box<dyn Fn(Step<S>) -> bool + 'r>>,
    can_stop: Option<Box<dyn Fn(Axial, S) -> bool + 'r>>,
}

impl<'r, S> TurnRules<'r, S> {
    /// A unit that begins each turn with these points, and may take a step if those left cover it.
    /// What it does not spend in a turn is lost.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{PathScratch, TurnRules, Walkable, turn_range};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// let range = turn_range(&world, (0, 0), 1, &walk, &TurnRules::new(3), &mut scratch)?;
    /// assert!(range.contains((3, 0)) && !range.contains((4, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(points_per_turn: u32) -> Self {
        Self {
            points_per_turn,
            points_left: points_per_turn,
            any_point_allows_a_step: false,
            ends_turn: None,
            can_stop: None,
        }
    }

    /// Sets the points that the unit has in the present turn, which may be more than a turn's.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{PathRequest, PathScratch, TurnRules, Walkable, turn_route};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// let request = PathRequest::new((0, 0), (5, 0));
    /// let spent = TurnRules::new(5).points_left(0);
    /// assert_eq!(turn_route(&world, request, &walk, &spent, &mut scratch)?.turn_ends, [0, 5]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn points_left(self, points_left: u32) -> Self {
        Self { points_left, ..self }
    }

    /// Lets the unit take a step that costs more than it has, as long as it has a point left, as in
    /// Civilization.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_path::{EntryCost, PathScratch, TurnRules, turn_range};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let mut scratch = PathScratch::new();
    /// let swamp = EntryCost::new(2, |_, _: Cell| Some(2));
    /// let rules = TurnRules::new(3).any_point_allows_a_step(true);
    /// let range = turn_range(&world, (0, 0), 1, &swamp, &rules, &mut scratch)?;
    /// assert!(range.contains((2, 0))); // The last point pays for a second step.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn any_point_allows_a_step(self, allows: bool) -> Self {
        Self { any_point_allows_a_step: allows, ..self }
    }

    /// Names the steps after which the unit's turn is over, such as into a zone of control or onto
    /// a ship. The unit still needs the points for the step.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{PathRequest, PathScratch, Step, TurnRules, Walkable, turn_route};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// let request = PathRequest::new((0, 0), (5, 0));
    /// let river = TurnRules::new(9).ends_turn(|step: Step<Cell>| step.to.q == 2);
    /// assert_eq!(turn_route(&world, request, &walk, &river, &mut scratch)?.turns(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn ends_turn(self, ends_turn: impl Fn(Step<S>) -> bool + 'r) -> Self {
        Self { ends_turn: Some(Box::new(ends_turn)), ..self }
    }

    /// Names the cells on which a turn may end. The others, such as those of friendly units, can
    /// only be passed through. The unit may always stay where it starts.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{PathScratch, TurnRules, Walkable, turn_range};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// let friend = Axial::new(1, 0);
    /// let rules = TurnRules::new(2).can_stop(|position, _| position != friend);
    /// let range = turn_range(&world, (0, 0), 1, &walk, &rules, &mut scratch)?;
    /// assert!(!range.contains(friend) && range.contains((2, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn can_stop(self, can_stop: impl Fn(Axial, S) -> bool + 'r) -> Self {
        Self { can_stop: Some(Box::new(can_stop)), ..self }
    }

    #[inline(always)]
    pub(super) fn looks_at_cells(&self) -> bool {
        self.ends_turn.is_some() || self.can_stop.is_some()
    }

    #[inline(always)]
    pub(super) fn has_last_steps(&self) -> bool {
        self.ends_turn.is_some()
    }

    #[inline(always)]
    pub(super) fn is_last_step(&self, step: Step<S>) -> bool {
        self.ends_turn.as_ref().is_some_and(|ends_turn| ends_turn(step))
    }

    #[inline(always)]
    pub(super) fn is_stop(&self, position: Axial, cell: S) -> bool {
        self.can_stop.as_ref().is_none_or(|can_stop| can_stop(position, cell))
    }

    /// Whether a unit with these points may take a step of this cost.
    #[inline(always)]
    pub(super) fn allows(&self, points: u32, cost: u32) -> bool {
        (cost <= points) | (self.any_point_allows_a_step & (points > 0))
    }
}

impl<S> fmt::Debug for TurnRules<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TurnRules")
            .field("points_per_turn", &self.points_per_turn)
            .field("points_left", &self.points_left)
            .field("any_point_allows_a_step", &self.any_point_allows_a_step)
            .finish_non_exhaustive()
    }
}
