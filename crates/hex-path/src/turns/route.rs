//! A route that is divided into turns.

use hex_core::Axial;

use super::search::State;
use crate::PathStatus;

/// The answer of [`turn_route`](crate::turn_route).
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
/// let route = turn_route(&world, request, &walk, &TurnRules::new(2), &mut scratch)?;
/// assert_eq!((route.turn_ends, route.points_left), (vec![2, 4, 5], 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TurnRoute {
    /// How the search ended. It is never [`Indeterminate`](PathStatus::Indeterminate), which is an
    /// error here.
    pub status: PathStatus,
    /// The cells walked, the start first and the end last. Unless the status is
    /// [`Found`](PathStatus::Found), it is a [partial](crate::PathRequest::partial) route, or empty.
    pub path: Vec<Axial>,
    /// What the steps of `path` cost together, without the points that are lost.
    pub cost: u64,
    /// The goal at which `path` ends, if it ends at one.
    pub goal: Option<Axial>,
    /// For each turn, the place in `path` where it ends. The first is 0 if the unit has to wait.
    pub turn_ends: Vec<usize>,
    /// The points that the unit has left at the end of `path`.
    pub points_left: u32,
}

impl TurnRoute {
    /// The number of turns, which is 1 for a route that is done in the present one.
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
    /// let route = turn_route(&world, request, &walk, &TurnRules::new(2), &mut scratch)?;
    /// assert_eq!(route.turns(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn turns(&self) -> usize {
        self.turn_ends.len()
    }

    /// Where the present turn ends, which is the start if the unit has to wait. `None` if there is
    /// no path.
    pub fn first_stop(&self) -> Option<Axial> {
        self.turn_ends.first().map(|&end| self.path[end])
    }

    /// For each turn, the cells from where it begins to where it ends.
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
    /// let route = turn_route(&world, request, &walk, &TurnRules::new(2), &mut scratch)?;
    /// assert!(route.legs().map(|cells| cells.len() - 1).eq([2, 2, 1]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn legs(&self) -> impl Iterator<Item = &[Axial]> {
        let starts = std::iter::once(&0).chain(&self.turn_ends);
        starts.zip(&self.turn_ends).map(|(&start, &end)| &self.path[start..=end])
    }

    pub(super) fn none(status: PathStatus) -> Self {
        Self {
            status,
            path: Vec::new(),
            cost: 0,
            goal: None,
            turn_ends: Vec::new(),
            points_left: 0,
        }
    }

    /// The route that was found to one of a search's states, given the position of each node.
    pub(super) fn to(end: usize, states: &[State], position: impl Fn(&State) -> Axial) -> Self {
        let back =
            std::iter::successors(Some(end), |&at| (at != 0).then(|| states[at].before as usize));
        let mut walked: Vec<_> = back.map(|at| &states[at]).collect();
        walked.reverse();
        let is_last = |&place: &usize| {
            walked.get(place + 1).is_none_or(|next| next.turn != walked[place].turn)
        };
        Self {
            status: PathStatus::Found,
            path: walked.iter().map(|state| position(state)).collect(),
            cost: walked.iter().map(|state| u64::from(state.cost)).sum(),
            goal: Some(position(&states[end])),
            turn_ends: (0..walked.len()).filter(is_last).collect(),
            points_left: states[end].points,
        }
    }
}
