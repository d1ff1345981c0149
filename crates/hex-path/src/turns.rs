//! Routes and range for a unit that has so many movement points in each turn.
//!
//! The cheapest route need not arrive first, because points that are left at the end of a turn are
//! lost. So this search orders its cells by *time*: the points that have gone, spent or lost.

mod plan;
mod range;
mod route;
mod rules;
mod search;
mod steps;

use hex_core::{Axial, Schema};
use hex_store::Residency;
pub use range::{Arrival, TurnRange};
pub use route::TurnRoute;
pub use rules::TurnRules;
pub(crate) use search::TurnScratch;

use crate::search::{Fetching, Resident};
use crate::{Movement, PathError, PathRequest, PathScratch, WorldAccess};

/// The route that arrives in the fewest turns, and of those with the most points left. It says
/// where each turn ends.
///
/// The unit may end a turn early wherever it may stop, and must be able to stop on its goal. The
/// request's [`max_cost`](PathRequest::max_cost) counts lost points too, and its index is not used.
///
/// # Errors
///
/// If the start or a goal is outside the shape, a step costs less than the stated minimum, or a
/// chunk that could change the answer is not in memory or cannot be loaded.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_path::{EntryCost, PathRequest, PathScratch, TurnRules, turn_route};
///
/// let (world, swamp) = (hex_store::world_empty(), EntryCost::new(3, |_, _: Cell| Some(3)));
/// let request = PathRequest::new((0, 0), (3, 0));
/// let route = turn_route(&world, request, &swamp, &TurnRules::new(4), &mut PathScratch::new())?;
/// assert_eq!((route.cost, route.turns(), route.points_left), (9, 3, 1));
/// # Ok::<(), hex_path::PathError>(())
/// ```
#[doc(alias("movement_points", "zone_of_control", "turn_path"))]
pub fn turn_route<R: Residency, S: Schema>(
    mut world: impl WorldAccess<R, S>,
    request: PathRequest<'_>,
    movement: &(impl Movement<S> + ?Sized),
    rules: &TurnRules<'_, S>,
    scratch: &mut PathScratch<S>,
) -> Result<TurnRoute, PathError> {
    let PathScratch { source, search, sweep, route, turns } = scratch;
    let scratch = (search, route, turns);
    sweep.clear();
    match world.world_mut() {
        Some(world) => {
            plan::route(Fetching::new(world, source), &request, movement, rules, scratch)
        }
        None => {
            plan::route(Resident::new(world.world(), source), &request, movement, rules, scratch)
        }
    }
}

/// The cells on which a unit at `start` can stand within this many `turns`, the present one
/// included, and the way to each.
///
/// # Errors
///
/// As [`turn_route`], or if the range spreads over more than
/// [`DEFAULT_MAX_CHUNKS`](crate::DEFAULT_MAX_CHUNKS) chunks.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_path::{PathScratch, TurnRules, Walkable, turn_range};
///
/// let (world, walk) = (hex_store::world_empty(), Walkable::new(|_, _: Cell| true));
/// let rules = TurnRules::new(3).points_left(1);
/// let range = turn_range(&world, (0, 0), 2, &walk, &rules, &mut PathScratch::new())?;
/// let arrival = range.arrival((3, 0)).unwrap();
/// assert_eq!((arrival.turn, arrival.points_left, range.cell_count()), (2, 1, 61));
/// # Ok::<(), hex_path::PathError>(())
/// ```
pub fn turn_range<R: Residency, S: Schema>(
    mut world: impl WorldAccess<R, S>,
    start: impl Into<Axial>,
    turns: u32,
    movement: &(impl Movement<S> + ?Sized),
    rules: &TurnRules<'_, S>,
    scratch: &mut PathScratch<S>,
) -> Result<TurnRange, PathError> {
    let PathScratch { source, search, turns: states, .. } = scratch;
    let (reach, scratch) = ((start.into(), turns), (search, states));
    match world.world_mut() {
        Some(world) => plan::range(Fetching::new(world, source), reach, movement, rules, scratch),
        None => plan::range(Resident::new(world.world(), source), reach, movement, rules, scratch),
    }
}
