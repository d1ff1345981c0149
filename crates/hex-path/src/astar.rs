//! Cheapest routes: the public calls, and the set-up of a search.
//!
//! A search starts cell by cell, as A*. One that proves long starts again as a sweep, which takes a
//! whole chunk at a time.
//!
//! | module | its job |
//! | --- | --- |
//! | `conclude` | runs the search by cells, and decides when to switch |
//! | `long` | runs the sweep |
//! | `compass` | estimates the cost that is left to a goal |
//! | `enclosure` | proves that goals are walled in, so that a search of an endless world can end |
//! | `trace`, `straight`, `nearest` | read the route out of a finished search |

mod compass;
mod conclude;
mod enclosure;
mod long;
mod nearest;
mod request;
mod straight;
mod trace;

pub(crate) use compass::Compass;
use compass::Target;
pub(crate) use enclosure::{Probe, ROUNDS};
use hex_core::Schema;
use hex_store::engine::for_each_batch;
use hex_store::{HexWorld, Residency};
pub(crate) use nearest::nearest;
pub use request::{PathRequest, PathStatus, Route};

use crate::index::GoalCosts;
use crate::search::{Fetching, Node, Resident, Search, SearchScratch, Source};
use crate::sweep::Sweep;
use crate::{Movement, PathError, PathScratch};

/// A cheapest route, without I/O. The answer lives in `scratch`; clone it to keep it.
///
/// Among equally cheap routes it gives the same one every time, which on open ground follows the
/// straight line.
///
/// # Errors
///
/// If the start or a goal is outside the shape, or a step costs less than the stated minimum.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_path::{EntryCost, PathRequest, PathScratch, astar_path};
///
/// let world = hex_store::world_empty();
/// let road = EntryCost::new(1, |position, _: Cell| Some(if position.r == -2 { 1 } else { 4 }));
/// let mut scratch = PathScratch::new();
/// let route = astar_path(&world, PathRequest::new((0, 0), (8, 0)), &road, &mut scratch)?;
/// assert_eq!(route.cost, 19);
/// # Ok::<(), hex_path::PathError>(())
/// ```
#[doc(alias("a_star", "find_path"))]
pub fn astar_path<'s, R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    request: PathRequest<'_>,
    movement: &(impl Movement<S> + ?Sized),
    scratch: &'s mut PathScratch<S>,
) -> Result<&'s Route, PathError> {
    let PathScratch { source, search, sweep, route, .. } = scratch;
    find_route(Resident::new(world, source), &request, movement, search, sweep, route)
}

/// [`astar_path`], loading or generating each chunk as the search comes to it. Under any budget
/// it gives what an always-resident world would, and asks for no chunk twice.
///
/// # Errors
///
/// As [`astar_path`], or if the store or the generator fails.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_path::{PathRequest, PathScratch, PathStatus, Walkable, fetch_path};
/// # use hex_store::{ResidencyConfig, SparseResidentWorld};
/// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
/// # let mut scratch = PathScratch::new();
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let one_chunk = ResidencyConfig::with_budget(4096);
/// # let mut sparse: SparseResidentWorld = SparseResidentWorld::new(one_chunk)?;
/// # sparse.set_cell((40, 0), wall)?;
/// # sparse.set_cell((0, 9), wall)?;
/// // `sparse` has a wall at (40, 0), in a chunk that is not in memory.
/// let request = PathRequest::new((38, 0), (42, 0));
/// let route = fetch_path(&mut sparse, request, &walk, &mut scratch)?;
/// assert_eq!((route.status, route.cost), (PathStatus::Found, 5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn fetch_path<'s, R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    request: PathRequest<'_>,
    movement: &(impl Movement<S> + ?Sized),
    scratch: &'s mut PathScratch<S>,
) -> Result<&'s Route, PathError> {
    let PathScratch { source, search, sweep, route, .. } = scratch;
    find_route(Fetching::new(world, source), &request, movement, search, sweep, route)
}

/// [`astar_path`] for each request, in their order. With the `parallel` feature it uses every core.
///
/// A request that fails, as in [`astar_path`], has its error in its own place in the list.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_path::{PathRequest, Walkable, astar_batch};
/// # use hex_store::world_empty;
/// # let world = world_empty();
/// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
/// let requests = [PathRequest::new((0, 0), (3, 0)), PathRequest::new((0, 0), (0, 8))];
/// let routes: Result<Vec<_>, _> = astar_batch(&world, &requests, &walk).into_iter().collect();
/// assert!(routes?.iter().map(|route| route.cost).eq([3, 8]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn astar_batch<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    requests: &[PathRequest<'_>],
    movement: &(impl Movement<S> + Sync + ?Sized),
) -> Vec<Result<Route, PathError>> {
    let mut jobs: Vec<_> = requests.iter().map(|&request| (request, Ok(Route::none()))).collect();
    // A new scratch has to fault in its memory, which can take as long as the search.
    let idle = std::sync::Mutex::new(Vec::new());
    let idle = || idle.lock().expect("nothing panics while the list is held");
    for_each_batch(&mut jobs, 1, |jobs| {
        let mut scratch = idle().pop().unwrap_or_default();
        for (request, route) in jobs {
            *route = astar_path(world, *request, movement, &mut scratch).cloned();
        }
        idle().push(scratch);
    });
    jobs.into_iter().map(|(_, route)| route).collect()
}

/// The part of a scratch that only routes use.
pub(crate) struct RouteScratch {
    route: Route,
    pub(crate) targets: Vec<Target>,
    pub(crate) probe_stack: Vec<Node>,
    goal_costs: Vec<GoalCosts>,
}

impl Default for RouteScratch {
    fn default() -> Self {
        Self {
            route: Route::none(),
            targets: Vec::new(),
            probe_stack: Vec::new(),
            goal_costs: Vec::new(),
        }
    }
}

type RouteSearch<'a, W, M> = Search<'a, W, M, Compass<'a, <W as Source>::Shape>>;

fn find_route<'s, W: Source, M: Movement<W::Cell> + ?Sized>(
    source: W,
    request: &PathRequest<'_>,
    movement: &M,
    scratch: &mut SearchScratch,
    sweep: &mut Sweep,
    RouteScratch { route, targets, probe_stack, goal_costs }: &'s mut RouteScratch,
) -> Result<&'s Route, PathError> {
    let (shape, start, goals) = (source.shape(), request.start, request.goals());
    request.check_inside(shape)?;
    scratch.clear();
    sweep.clear();
    route.clear();
    if goals.contains(&start) {
        (route.status, route.goal) = (PathStatus::Found, Some(start));
        route.path.push(start);
        return Ok(route);
    }
    if request.is_ruled_out(source.world()) {
        return Ok(route);
    }

    scratch.area.add_goals(goals.iter().copied());
    let guide = Compass::new(shape, start, goals, targets);
    let mut search = Search { region: None, source, movement, guide, scratch };
    search.seed(start)?;
    search.conclude(request, &mut Probe::new(request, probe_stack), (sweep, goal_costs), route)?;
    Ok(route)
}
