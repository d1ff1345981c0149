//! Where a unit can be within some turns.

use std::fmt;

use hex_core::{Axial, ChunkKey, InChunk};

use super::TurnRoute;
use super::search::State;
use crate::search::split;

/// The answer of [`turn_range`](crate::turn_range). It does not borrow the world.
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
/// let range = turn_range(&world, (0, 0), 2, &walk, &TurnRules::new(2), &mut scratch)?;
/// let this_turn = range.iter().filter(|(_, arrival)| arrival.turn == 1);
/// assert_eq!((this_turn.count(), range.cell_count()), (19, 61));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct TurnRange {
    /// The chunks of the search, by number.
    keys: Vec<ChunkKey>,
    states: Vec<State>,
    /// Each cell of the range with its best state, in key order and then slot order.
    cells: Vec<(Axial, usize)>,
}

/// The earliest that a unit can stand on a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Arrival {
    /// The turn, which is 1 for the present one.
    pub turn: u32,
    /// The most points that it can have left there in that turn.
    pub points_left: u32,
}

impl TurnRange {
    /// From a search's chunks and states, and the places of those that are the best of a stop.
    pub(super) fn new(
        keys: &[ChunkKey],
        states: &[State],
        best: impl Iterator<Item = usize>,
    ) -> Self {
        let mut cells: Vec<_> = best.map(|state| (position(keys, &states[state]), state)).collect();
        cells.sort_unstable_by_key(|&(cell, _)| order(cell));
        Self { keys: keys.to_vec(), states: states.to_vec(), cells }
    }

    /// When the unit can stand on a cell, or `None` if that is not in the range. A cell that it can
    /// only pass through is not.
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
    /// # let rules = TurnRules::new(2);
    /// # let range = turn_range(&world, (0, 0), 2, &walk, &rules, &mut scratch)?;
    /// // `range` is for two turns of 2 points, from the origin over open ground.
    /// let arrival = range.arrival((3, 0)).unwrap();
    /// assert_eq!((arrival.turn, arrival.points_left), (2, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn arrival(&self, position: impl Into<Axial>) -> Option<Arrival> {
        self.state_at(position.into()).map(|state| self.arrival_of(state))
    }

    /// Whether a cell is in the range.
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
    /// # let rules = TurnRules::new(2);
    /// # let range = turn_range(&world, (0, 0), 2, &walk, &rules, &mut scratch)?;
    /// // `range` is for two turns of 2 points, from the origin over open ground.
    /// assert!(range.contains((4, 0)) && !range.contains((5, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn contains(&self, position: impl Into<Axial>) -> bool {
        self.state_at(position.into()).is_some()
    }

    /// The route that makes a cell's [`arrival`](Self::arrival).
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
    /// # let rules = TurnRules::new(2);
    /// # let range = turn_range(&world, (0, 0), 2, &walk, &rules, &mut scratch)?;
    /// // `range` is for two turns of 2 points, from the origin over open ground.
    /// let route = range.route_to((3, 0)).unwrap();
    /// assert_eq!((route.turns(), route.first_stop()), (2, Some(Axial::new(2, 0))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn route_to(&self, goal: impl Into<Axial>) -> Option<TurnRoute> {
        let end = self.state_at(goal.into())?;
        Some(TurnRoute::to(end, &self.states, |state| position(&self.keys, state)))
    }

    /// The cells with their arrivals, in key order and then slot order.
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
    /// # let rules = TurnRules::new(2);
    /// # let range = turn_range(&world, (0, 0), 2, &walk, &rules, &mut scratch)?;
    /// // `range` is for two turns of 2 points, from the origin over open ground.
    /// let can_still_act = range.iter().filter(|(_, at)| at.turn == 1 && at.points_left > 0);
    /// assert_eq!(can_still_act.count(), 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Axial, Arrival)> {
        self.cells.iter().map(|&(cell, state)| (cell, self.arrival_of(state)))
    }

    /// The number of cells, the start included.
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
    /// # let rules = TurnRules::new(2);
    /// # let range = turn_range(&world, (0, 0), 2, &walk, &rules, &mut scratch)?;
    /// // `range` is for two turns of 2 points, from the origin over open ground.
    /// assert_eq!(range.cell_count(), Axial::ORIGIN.range(4).count());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cell_count(&self) -> usize {
        self.cells.len()
    }

    fn state_at(&self, position: Axial) -> Option<usize> {
        let place = self.cells.binary_search_by_key(&order(position), |&(cell, _)| order(cell));
        place.ok().map(|place| self.cells[place].1)
    }

    fn arrival_of(&self, state: usize) -> Arrival {
        Arrival { turn: self.states[state].turn + 1, points_left: self.states[state].points }
    }
}

fn position(keys: &[ChunkKey], state: &State) -> Axial {
    let (chunk, slot) = split(state.node);
    keys[chunk].position(slot)
}

fn order(cell: Axial) -> (ChunkKey, usize) {
    (cell.chunk_key(), cell.slot())
}

impl fmt::Debug for TurnRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TurnRange").field("cells", &self.cell_count()).finish_non_exhaustive()
    }
}
