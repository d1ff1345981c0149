//! The course of a route search: cell by cell at first, by sweeps if it proves long, and now and
//! then a look at whether its goals are walled in.

use hex_core::Axial;

use super::enclosure::{Findings, Probe, ROUNDS};
use super::long::Long;
use super::{PathRequest, Route, RouteSearch};
use crate::index::GoalCosts;
use crate::search::{Limits, Source, Stop};
use crate::sweep::{Sweep, suits};
use crate::{Movement, PathError};

impl<W: Source, M: Movement<W::Cell> + ?Sized> RouteSearch<'_, W, M> {
    /// Runs the search to its end, and writes the answer into an empty route.
    #[inline]
    pub(super) fn conclude(
        &mut self,
        request: &PathRequest<'_>,
        probe: &mut Probe<'_>,
        (sweep, goal_costs): (&mut Sweep, &mut Vec<GoalCosts>),
        route: &mut Route,
    ) -> Result<(), PathError> {
        let limits = request.limits(request.max_cost, self.estimate(request.start));
        let (mut stop, mut is_long) = (Stop::ExpansionLimit, false);
        for (number, round) in ROUNDS.into_iter().enumerate() {
            if !probe.findings.is_closed {
                if stop == Stop::ExpansionLimit {
                    let expansions =
                        limits.expansions.min(round.after).max(self.scratch.expansions);
                    stop = self.run(Limits { expansions, ..limits })?;
                }
                probe.look_after(stop, self, request.goals(), round)?;
            }
            if probe.findings.is_closed {
                // The goals are walled in. Unless a partial route is wanted, that is the whole
                // answer, whatever chunks are missing.
                if !request.partial {
                    return Ok(());
                }
                if stop == Stop::ExpansionLimit && probe.approach(self, request.goals())? {
                    stop = Stop::RankLimit;
                }
            }
            if stop != Stop::ExpansionLimit || limits.expansions <= round.after {
                break;
            }
            if self.waits_for_goals(request, probe) {
                return self.answer_by_cells(request, limits, (stop, false), probe.findings, route);
            }
            if number == 0 && request.max_expansions == u64::MAX && suits(self.movement) {
                stop = self.head_start(request.start, limits)?;
                is_long = stop == Stop::ExpansionLimit;
                if is_long
                    && (Long { search: self, request, sweep }).answer(probe, goal_costs, route)?
                {
                    return Ok(());
                }
            }
        }
        if stop == Stop::ExpansionLimit {
            stop = self.run(limits)?;
        }
        self.answer_by_cells(request, limits, (stop, is_long), probe.findings, route)
    }

    /// Whether no goal can be reached until a chunk is loaded. Scenery that is not in memory would
    /// soon stop the search, but in a world without any it would flood empty space up to its limit.
    fn waits_for_goals(&self, request: &PathRequest<'_>, probe: &Probe<'_>) -> bool {
        let world = self.source.world();
        probe.findings.doubt.is_some()
            && !request.partial
            && world.generator().is_none()
            && request.goals().iter().all(|&goal| world.try_chunk(goal).is_err())
    }

    /// A cost that the way from a cell to a goal cannot be below.
    #[inline]
    pub(super) fn estimate(&self, position: Axial) -> u64 {
        self.guide.steps_left(position).saturating_mul(self.movement.min_cost().into())
    }

    /// Writes the answer of a search by cells that has stopped.
    ///
    /// With `is_long`, a sweep was tried first and gave up because costs did not fit its 16 bits.
    /// Whether that happens can depend on the index, so ties are then broken as a sweep would break
    /// them, which keeps the route the same with and without an index.
    #[inline]
    fn answer_by_cells(
        &mut self,
        request: &PathRequest<'_>,
        limits: Limits,
        (mut stop, is_long): (Stop, bool),
        findings: Findings,
        route: &mut Route,
    ) -> Result<(), PathError> {
        // The labels up to this rank are final, and a missing chunk matters if it could hold one.
        let rank = self.scratch.frontier.rank.min(limits.rank);
        let rank = if stop == Stop::Exhausted { u64::MAX } else { rank };
        if is_long && !findings.is_closed && matches!(stop, Stop::Goal(_)) {
            stop = self.label_all_ties(request.goals(), Limits { rank, ..limits })?;
        }
        let (status, goal, doubt) = findings.verdict(stop);
        let partial =
            || request.partial.then(|| self.nearest(request.start, request.goals(), rank));
        match goal.or_else(|| partial().flatten()) {
            Some(end) if is_long && goal.is_some() => {
                self.trace_as_sweeps_do(request.start, end, route)
            }
            Some(end) => self.trace(request.start, end, route),
            None => {}
        }
        route.goal = goal.map(|node| self.scratch.area.labels.position(node));
        route.status = status;
        let wanted = self.scratch.area.wanted(rank, |key| self.guide.steps_from(key));
        route.note_missing(wanted, doubt, request.policy);
        Ok(())
    }
}
