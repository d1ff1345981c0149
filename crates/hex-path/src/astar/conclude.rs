//! The course of a route search: cell by cell at first, by sweeps if it proves long, and now and
//! then a look at whether its goals are walled in.

use hex_core::Axial;

use super::enclosure::{Findings, Probe, ROUNDS, Round};
use super::long::Long;
use super::{PathRequest, PathStatus, Route, RouteSearch};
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
        let (limits, mut stop, mut is_long) = (self.limits(request), Stop::ExpansionLimit, false);
        for (number, round) in ROUNDS.into_iter().enumerate() {
            if !probe.findings.is_closed {
                stop = self.run_round(round, stop, request, limits, probe)?;
            }
            if probe.findings.is_closed {
                // If nothing more was asked, no missing chunk matters.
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

    /// A cost that the way from a cell to a goal cannot be below.
    #[inline]
    pub(super) fn estimate(&self, position: Axial) -> u64 {
        self.guide.steps_left(position).saturating_mul(self.movement.min_cost().into())
    }

    #[inline]
    fn limits(&self, request: &PathRequest<'_>) -> Limits {
        let estimate = self.estimate(request.start);
        let max_rank = request.max_cost.map_or(Some(u64::MAX), |cost| cost.checked_sub(estimate));
        Limits {
            rank: max_rank.unwrap_or(0),
            expansions: max_rank.map_or(0, |_| request.max_expansions),
            chunks: request.max_chunks,
        }
    }

    /// Searches up to a round's count of expansions, unless it has stopped for good, and then
    /// probes unless the answer is plain.
    #[inline]
    fn run_round(
        &mut self,
        round: Round,
        mut stop: Stop,
        request: &PathRequest<'_>,
        limits: Limits,
        probe: &mut Probe<'_>,
    ) -> Result<Stop, PathError> {
        if stop == Stop::ExpansionLimit {
            let expansions = limits.expansions.min(round.after).max(self.scratch.expansions);
            stop = self.run(Limits { expansions, ..limits })?;
        }
        match stop {
            Stop::Goal(_) => {}
            Stop::Exhausted if !self.scratch.area.has_missing() => {}
            _ => probe.look(self, request.goals(), round)?,
        }
        Ok(stop)
    }

    /// With `is_long`, sweeps were tried and gave up. They might have got through with an index, or
    /// without one, so the route must be the one that they would give.
    #[inline]
    fn answer_by_cells(
        &mut self,
        request: &PathRequest<'_>,
        limits: Limits,
        (mut stop, is_long): (Stop, bool),
        Findings { is_closed, doubt, .. }: Findings,
        route: &mut Route,
    ) -> Result<(), PathError> {
        // The labels up to this rank are final, and a missing chunk matters if it could hold one.
        let rank = self.scratch.frontier.rank.min(limits.rank);
        let rank = if stop == Stop::Exhausted { u64::MAX } else { rank };
        if is_long && !is_closed && matches!(stop, Stop::Goal(_)) {
            stop = self.label_all_ties(request.goals(), Limits { rank, ..limits })?;
        }
        let (status, goal, doubt) = match stop {
            _ if is_closed => (PathStatus::NoPath, None, doubt),
            Stop::Goal(node) => (PathStatus::Found, Some(node), None),
            Stop::Exhausted => (PathStatus::NoPath, None, None),
            _ => (PathStatus::LimitReached, None, doubt),
        };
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
