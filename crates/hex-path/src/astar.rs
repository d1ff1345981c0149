//! Cheapest routes.

mod compass;
mod enclosure;
mod request;
mod trace;

use compass::{Compass, Target};
use enclosure::{Enclosure, Probe, ROUNDS};
use hex_core::{CHUNK_CELLS, CHUNK_SIDE, ChunkKey, Schema};
use hex_store::engine::for_each_batch;
use hex_store::{HexWorld, Residency};
pub use request::{PathRequest, PathStatus, Route};

use crate::error::check_inside;
use crate::search::{Fetching, Limits, Node, Resident, Search, SearchScratch, Source, Stop};
use crate::{MissingChunkPolicy, Movement, PathError, PathScratch};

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
    let PathScratch { source, search, route, .. } = scratch;
    find_route(Resident::new(world, source), &request, movement, search, route)
}

/// [`astar_path`], loading or generating each chunk as the search comes to it. Under any budget
/// it gives what an always-resident world would, and asks for no chunk twice.
///
/// # Errors
///
/// As [`astar_path`], or if the store or the generator fails.
pub fn fetch_path<'s, R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    request: PathRequest<'_>,
    movement: &(impl Movement<S> + ?Sized),
    scratch: &'s mut PathScratch<S>,
) -> Result<&'s Route, PathError> {
    let PathScratch { source, search, route, .. } = scratch;
    find_route(Fetching::new(world, source), &request, movement, search, route)
}

/// [`astar_path`] for each request, in their order. With the `parallel` feature it uses every core.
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
    targets: Vec<Target>,
    probe_stack: Vec<Node>,
}

impl Default for RouteScratch {
    fn default() -> Self {
        Self { route: Route::none(), targets: Vec::new(), probe_stack: Vec::new() }
    }
}

type RouteSearch<'a, W, M> = Search<'a, W, M, Compass<'a, <W as Source>::Shape>>;

/// How a search ended, before missing chunks have their say.
struct Outcome {
    status: PathStatus,
    goal: Option<Node>,
    /// The labels up to this rank are final, and a missing chunk matters if it could hold one.
    rank: u64,
    /// A missing chunk that kept the probe from deciding.
    doubt: Option<ChunkKey>,
}

fn find_route<'s, W: Source, M: Movement<W::Cell> + ?Sized>(
    source: W,
    request: &PathRequest<'_>,
    movement: &M,
    scratch: &mut SearchScratch,
    RouteScratch { route, targets, probe_stack }: &'s mut RouteScratch,
) -> Result<&'s Route, PathError> {
    let (shape, start, goals) = (source.shape(), request.start, request.goals());
    std::iter::once(&start).chain(goals).try_for_each(|&cell| check_inside(&shape, cell))?;
    scratch.clear();
    route.clear();
    if goals.contains(&start) {
        (route.status, route.goal) = (PathStatus::Found, Some(start));
        route.path.push(start);
        return Ok(route);
    }
    if goals.is_empty() {
        return Ok(route);
    }

    scratch.area.add_goals(goals.iter().copied());
    let guide = Compass::new(shape, start, goals, targets);
    let mut search = Search { region: None, source, movement, guide, scratch };
    search.seed(start)?;
    let mut probe = Probe::new(request, probe_stack);
    let Some(outcome) = search.conclude(request, &mut probe)? else { return Ok(route) };

    let partial = || request.partial.then(|| search.nearest(start, goals, outcome.rank)).flatten();
    if let Some(end) = outcome.goal.or_else(partial) {
        search.trace(start, end, route);
    }
    route.goal = outcome.goal.map(|node| search.scratch.area.labels.position(node));
    let middle = |key: ChunkKey| key.position((CHUNK_CELLS + CHUNK_SIDE) / 2);
    let wanted =
        search.scratch.area.wanted(outcome.rank, |key| search.guide.steps_left(middle(key)));
    route.missing.extend(wanted);
    route.missing.extend(outcome.doubt.filter(|key| !route.missing.contains(key)));
    let is_certain = route.missing.is_empty() || request.policy == MissingChunkPolicy::Blocked;
    route.status = if is_certain { outcome.status } else { PathStatus::Indeterminate };
    Ok(route)
}

impl<W: Source, M: Movement<W::Cell> + ?Sized> RouteSearch<'_, W, M> {
    /// Runs the search to its end. `None` means that the goals are walled in and nothing more was
    /// asked, so that no missing chunk matters.
    fn conclude(
        &mut self,
        request: &PathRequest<'_>,
        probe: &mut Probe<'_>,
    ) -> Result<Option<Outcome>, PathError> {
        let estimate = self.guide.steps_left(request.start);
        let estimate = estimate.saturating_mul(self.movement.min_cost().into());
        let max_rank = request.max_cost.map_or(Some(u64::MAX), |cost| cost.checked_sub(estimate));
        let limits = Limits {
            rank: max_rank.unwrap_or(0),
            expansions: max_rank.map_or(0, |_| request.max_expansions),
            chunks: request.max_chunks,
        };

        let (mut stop, mut is_closed, mut doubt) = (Stop::ExpansionLimit, false, None);
        for round in ROUNDS {
            stop = self.run(Limits { expansions: limits.expansions.min(round.after), ..limits })?;
            let enclosure = match stop {
                Stop::Goal(_) => Enclosure::Open,
                Stop::Exhausted if !self.scratch.area.has_missing() => Enclosure::Open,
                _ => probe.look(self, request.goals(), round)?,
            };
            (is_closed, doubt) = (enclosure == Enclosure::Closed, doubt.or(enclosure.doubt()));
            if is_closed || stop != Stop::ExpansionLimit || limits.expansions <= round.after {
                break;
            }
        }
        if is_closed && !request.partial {
            return Ok(None);
        }
        let mut goes_on = stop == Stop::ExpansionLimit;
        if is_closed && goes_on {
            let has_arrived;
            (has_arrived, doubt) = probe.approach(self, request.goals())?;
            goes_on = !has_arrived;
        }
        if goes_on {
            stop = self.run(limits)?;
        }

        let rank = self.scratch.frontier.rank.min(limits.rank);
        let rank = if stop == Stop::Exhausted { u64::MAX } else { rank };
        let (status, goal, doubt) = match stop {
            _ if is_closed => (PathStatus::NoPath, None, doubt),
            Stop::Goal(node) => (PathStatus::Found, Some(node), None),
            Stop::Exhausted => (PathStatus::NoPath, None, None),
            _ => (PathStatus::LimitReached, None, doubt),
        };
        Ok(Some(Outcome { status, goal, rank, doubt }))
    }
}
