//! The course of a search by turns, from its request to its answer.

use hex_core::{Axial, ChunkKey};

use super::search::TurnSearch;
use super::{TurnRange, TurnRoute, TurnRules, TurnScratch};
use crate::astar::{Compass, Probe, ROUNDS, RouteScratch, nearest};
use crate::error::check_inside;
use crate::search::{Limits, Node, Outward, Search, SearchScratch, Source, Stop};
use crate::{
    CostKind, DEFAULT_MAX_CHUNKS, MissingChunkPolicy, Movement, PathError, PathRequest, PathStatus,
    Step,
};

/// A movement rule without the steps that no turn has the points for.
struct Affordable<'a, M: ?Sized, S> {
    movement: &'a M,
    rules: &'a TurnRules<'a, S>,
}

impl<S, M: Movement<S> + ?Sized> Movement<S> for Affordable<'_, M, S> {
    #[inline(always)]
    fn min_cost(&self) -> u32 {
        self.movement.min_cost()
    }

    #[inline(always)]
    fn kind(&self) -> CostKind {
        self.movement.kind()
    }

    #[inline(always)]
    fn cost(&self, step: Step<S>) -> Option<u32> {
        let most = self.rules.points_per_turn.max(self.rules.points_left);
        self.movement.cost(step).filter(|&cost| self.rules.allows(most, cost))
    }
}

pub(super) fn range<W: Source>(
    source: W,
    (start, turns): (Axial, u32),
    movement: &(impl Movement<W::Cell> + ?Sized),
    rules: &TurnRules<'_, W::Cell>,
    (cells, scratch): (&mut SearchScratch, &mut TurnScratch),
) -> Result<TurnRange, PathError> {
    check_inside(&source.shape(), start)?;
    if turns == 0 {
        return Ok(TurnRange::new(&[], &[], std::iter::empty()));
    }
    cells.clear();
    let cells = Search { region: None, source, movement, guide: Outward, scratch: cells };
    let mut search = TurnSearch { cells, rules, scratch, turns, rank: 0 };
    search.seed(start)?;
    let limits = Limits { rank: u64::MAX, expansions: u64::MAX, chunks: DEFAULT_MAX_CHUNKS };
    if search.run(limits)? == Stop::ChunkLimit {
        return Err(PathError::FieldTooLarge { max_chunks: DEFAULT_MAX_CHUNKS });
    }
    check_none_missing(search.cells.scratch.area.wanted(u64::MAX, |_| 0).collect())?;
    let keys = search.cells.scratch.area.labels.chunks.keys();
    Ok(TurnRange::new(keys, &search.scratch.states, search.best_states()))
}

pub(super) fn route<W: Source>(
    source: W,
    request: &PathRequest<'_>,
    movement: &(impl Movement<W::Cell> + ?Sized),
    rules: &TurnRules<'_, W::Cell>,
    (cells, route, scratch): (&mut SearchScratch, &mut RouteScratch, &mut TurnScratch),
) -> Result<TurnRoute, PathError> {
    let (shape, start, goals) = (source.shape(), request.start, request.goals());
    request.check_inside(shape)?;
    cells.clear();
    if goals.contains(&start) {
        let (path, turn_ends, points_left) = (vec![start], vec![0], rules.points_left);
        let goal = Some(start);
        return Ok(TurnRoute {
            status: PathStatus::Found,
            path,
            cost: 0,
            goal,
            turn_ends,
            points_left,
        });
    }
    if request.is_ruled_out(source.world()) {
        return Ok(TurnRoute::none(PathStatus::NoPath));
    }
    cells.area.add_goals(goals.iter().copied());
    let (guide, movement) =
        (Compass::new(shape, start, goals, &mut route.targets), &Affordable { movement, rules });
    let mut cells = Search { region: None, source, movement, guide, scratch: cells };
    // Label the start, so that a probe which reaches it knows that the goals are not walled in.
    cells.seed(start)?;
    let mut search = TurnSearch { cells, rules, scratch, turns: u32::MAX, rank: 0 };
    let probe = &mut Probe::new(request, &mut route.probe_stack);
    let limits = search.limits(request);
    match search.conclude(request, limits, probe)? {
        Some(stop) => search.answer(request, stop, limits, probe),
        None => Ok(TurnRoute::none(PathStatus::NoPath)),
    }
}

impl<'s, W: Source, M: Movement<W::Cell> + ?Sized> TurnSearch<'_, 's, W, M, Compass<'s, W::Shape>> {
    fn estimate(&self, position: Axial) -> u64 {
        self.cells.guide.steps_left(position).saturating_mul(self.least_step())
    }

    fn limits(&self, request: &PathRequest<'_>) -> Limits {
        let scale = self.time_per_point();
        let max_time =
            request.max_cost.map(|cost| cost.saturating_mul(scale).saturating_add(scale - 1));
        request.limits(max_time, self.estimate(request.start))
    }

    /// Runs the search to its end. `None` means that no goal can be reached, whatever is missing,
    /// and that nothing more was asked.
    fn conclude(
        &mut self,
        request: &PathRequest<'_>,
        limits: Limits,
        probe: &mut Probe<'_>,
    ) -> Result<Option<Stop>, PathError> {
        self.seed(request.start)?;
        let mut stop = Stop::ExpansionLimit;
        probe.findings.is_closed = self.has_no_stop(request.goals())?;
        for round in ROUNDS {
            if probe.findings.is_closed {
                break;
            }
            stop = self.run(Limits { expansions: limits.expansions.min(round.after), ..limits })?;
            probe.look_after(stop, &mut self.cells, request.goals(), round)?;
            if stop != Stop::ExpansionLimit || limits.expansions <= round.after {
                break;
            }
        }
        if probe.findings.is_closed && !request.partial {
            return Ok(None);
        }
        if stop != Stop::ExpansionLimit {
            return Ok(Some(stop));
        }
        if probe.findings.is_closed && self.cells.scratch.expansions < limits.expansions {
            // The search may have passed the cells that now stand in for the goals.
            probe.approach(&mut self.cells, request.goals())?;
            self.cells.scratch.expansions = 0;
            self.seed(request.start)?;
        }
        self.run(limits).map(Some)
    }

    /// Whether it is known that a turn can end on none of the goals.
    fn has_no_stop(&mut self, goals: &[Axial]) -> Result<bool, PathError> {
        for &goal in goals {
            let Some(node) = self.cells.reach(goal)? else { continue };
            if self.cells.scratch.area.is_missing(node)
                || self.rules.is_stop(goal, self.cells.source.cell(node))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn answer(
        &mut self,
        request: &PathRequest<'_>,
        stop: Stop,
        limits: Limits,
        probe: &Probe<'_>,
    ) -> Result<TurnRoute, PathError> {
        let rank = if stop == Stop::Exhausted { u64::MAX } else { self.rank.min(limits.rank) };
        let (status, goal, doubt) = probe.findings.verdict(stop);
        if request.policy == MissingChunkPolicy::Indeterminate {
            let Search { scratch, guide, .. } = &mut self.cells;
            let mut missing: Vec<_> =
                scratch.area.wanted(rank, |key| guide.steps_from(key)).collect();
            missing.extend(doubt.filter(|key| !missing.contains(key)));
            check_none_missing(missing)?;
        }
        let end = goal.or_else(|| request.partial.then(|| self.nearest(request, rank))?);
        let (states, labels) = (&self.scratch.states, &self.cells.scratch.area.labels);
        // Each new state of a stop is better than the last.
        let Some(end) = end.and_then(|end| states.iter().rposition(|state| state.node == end))
        else {
            return Ok(TurnRoute::none(status));
        };
        let route = TurnRoute::to(end, states, |state| labels.position(state.node));
        Ok(TurnRoute { status, goal: route.goal.filter(|_| goal.is_some()), ..route })
    }

    /// The end of a partial route, among the stops of at most `max_rank`.
    fn nearest(&self, request: &PathRequest<'_>, max_rank: u64) -> Option<Node> {
        let labels = &self.cells.scratch.area.labels;
        let (keys, most) =
            (labels.chunks.keys(), max_rank.saturating_add(self.estimate(request.start)));
        let time = |chunk: usize, slot| {
            let is_final =
                |time: &u64| time.saturating_add(self.estimate(keys[chunk].position(slot))) <= most;
            self.time_at(chunk, slot).filter(is_final)
        };
        let (_, end) =
            nearest((self.cells.source.shape(), &self.cells.guide), request.goals(), keys, time)?;
        labels.node(end)
    }
}

fn check_none_missing(missing: Vec<ChunkKey>) -> Result<(), PathError> {
    if missing.is_empty() { Ok(()) } else { Err(PathError::Indeterminate { missing }) }
}
