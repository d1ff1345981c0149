//! Long routes: when a search by cells hands over to a [sweep](crate::sweep), and how the sweep is
//! run to an answer.

use hex_core::{Axial, CHUNK_CELLS, InChunk, Shape};

use super::enclosure::{Findings, Probe, ROUNDS};
use super::nearest::nearest;
use super::straight::straightest;
use super::{PathRequest, PathStatus, Route, RouteSearch};
use crate::index::{Bounds, Checked, GoalCosts};
use crate::search::{Limits, Source, Stop};
use crate::sweep::{Estimate, Ground, Halt, Purpose, Sheets, Sweep, WorldGround};
use crate::{MissingChunkPolicy, Movement, PathError};

/// A search goes on cell by cell while it takes at most this many expansions for each step gained.
const EXPANSIONS_PER_STEP: u64 = 3;

/// The expansions that a search by cells is allowed before that rule applies, if the equally short
/// routes span more chunks than the request allows. A sweep would have to label them all, and so
/// would hit the limit.
const PATIENCE: u64 = 1 << 22;

/// A route search by sweeps.
pub(super) struct Long<'l, 's, W: Source, M: ?Sized> {
    /// The search by cells, for its world, rule and goals.
    pub(super) search: &'l mut RouteSearch<'s, W, M>,
    pub(super) request: &'l PathRequest<'l>,
    pub(super) sweep: &'l mut Sweep,
}

/// How far a sweep has come.
#[derive(Clone, Copy, Default)]
struct Progress {
    /// The best goal so far, with its cost plus its estimate. Of equally good ones it is the lowest.
    best: Option<(u64, Axial)>,
    /// The sweep has entered more chunks than it may.
    is_cut_short: bool,
}

impl<W: Source, M: Movement<W::Cell> + ?Sized> RouteSearch<'_, W, M> {
    /// Runs on cell by cell for as long as that is the quicker way. It crosses open ground in a
    /// line, where a sweep would label every one of the equally short routes.
    pub(super) fn head_start(&mut self, start: Axial, limits: Limits) -> Result<Stop, PathError> {
        let is_vast = self.guide.tract() / CHUNK_CELLS as u64 > limits.chunks as u64;
        let allowance = if is_vast { PATIENCE } else { ROUNDS[0].after };
        loop {
            let newest = self.scratch.frontier.newest();
            let here = newest.map_or(start, |node| self.scratch.area.labels.position(node));
            let gained = self.guide.steps_left(start).saturating_sub(self.guide.steps_left(here));
            let expansions = allowance + EXPANSIONS_PER_STEP * gained;
            if expansions <= self.scratch.expansions {
                return Ok(Stop::ExpansionLimit);
            }
            match self.run(Limits { expansions, ..limits })? {
                Stop::ExpansionLimit => {}
                stop => return Ok(stop),
            }
        }
    }
}

impl<W: Source, M: Movement<W::Cell> + ?Sized> Long<'_, '_, W, M> {
    /// Writes the answer into an empty route. Returns false if costs do not fit a lane.
    #[inline(never)]
    pub(super) fn answer(
        &mut self,
        probe: &mut Probe<'_>,
        goal_costs: &mut Vec<GoalCosts>,
        route: &mut Route,
    ) -> Result<bool, PathError> {
        match self.try_answer(probe, goal_costs, route) {
            Ok(()) => Ok(true),
            Err(Halt::Unfit) => Ok(false),
            Err(Halt::Failed(error)) => Err(error),
        }
    }

    fn try_answer(
        &mut self,
        probe: &mut Probe<'_>,
        goal_costs: &mut Vec<GoalCosts>,
        route: &mut Route,
    ) -> Result<(), Halt> {
        let (search, request) = (&*self.search, self.request);
        let (min_cost, level) = (search.movement.min_cost(), search.source.simd_level());
        let beeline = search.guide.at_least(min_cost, level);
        // No index is used if the search by cells has met a missing chunk. With that chunk in
        // memory, it might have finished by itself, on another route.
        let index = request.aids.index.filter(|index| {
            request.policy == MissingChunkPolicy::Indeterminate
                && !probe.findings.is_closed
                && !search.scratch.area.wants_any()
                && !index.is_stale(search.source.world())
        });
        let other = (&beeline as &dyn Estimate, min_cost, level);
        let bounds = index.and_then(|index| Bounds::new(index, request.goals(), other, goal_costs));
        if let Some(bounds) = &bounds {
            let findings = probe.findings;
            let progress = self.run(probe, bounds, Some(bounds))?;
            if self.is_proof(progress, probe) {
                self.write(progress, probe, route);
                return Ok(());
            }
            // A partial route or a list of missing chunks depends on where the index steered the
            // sweep. So sweep again without it.
            probe.findings = findings;
        }
        let progress = self.run(probe, &beeline, None)?;
        self.write(progress, probe, route);
        Ok(())
    }

    /// Sweeps to the end, and now and then looks whether the goals are walled in.
    fn run(
        &mut self,
        probe: &mut Probe<'_>,
        estimate: &dyn Estimate,
        index: Option<&Bounds<'_>>,
    ) -> Result<Progress, Halt> {
        let (request, mut progress) = (self.request, Progress::default());
        let RouteSearch { source, movement, .. } = self.search;
        self.sweep.begin(
            Purpose::Outward { min_cost: movement.min_cost() },
            source.shape(),
            source.simd_level(),
        );
        self.sweep
            .seed(request.start, &mut WorldGround { source, movement: *movement, region: None })?;
        for round in &ROUNDS[1..] {
            if probe.findings.is_closed {
                break;
            }
            let chunks = request.max_chunks.min(round.after as usize / CHUNK_CELLS);
            self.run_up_to(chunks, estimate, index, &mut progress)?;
            let is_over = !progress.is_cut_short || chunks == request.max_chunks;
            if progress.best.is_none() && !(self.is_exhausted() && self.sweep.missing.is_empty()) {
                probe.look(self.search, request.goals(), *round)?;
            }
            if is_over || probe.findings.is_closed && (!request.partial || index.is_some()) {
                return Ok(progress);
            }
        }
        if probe.findings.is_closed {
            probe.approach(self.search, request.goals())?;
            let goals = self.search.scratch.area.goals();
            progress.note(goals, &self.sweep.sheets, |goal| self.search.estimate(goal), request);
        }
        self.run_up_to(request.max_chunks, estimate, index, &mut progress)?;
        Ok(progress)
    }

    /// Sweeps until no route can be as cheap as the best, or as the request's limit, or until it
    /// has entered more than this many chunks.
    fn run_up_to(
        &mut self,
        chunks: usize,
        estimate: &dyn Estimate,
        index: Option<&Bounds<'_>>,
        progress: &mut Progress,
    ) -> Result<(), Halt> {
        loop {
            progress.is_cut_short = self.sweep.entered > chunks;
            let limit = progress.limit(self.request);
            if progress.is_cut_short || self.sweep.least_key().is_none_or(|key| key > limit) {
                return Ok(());
            }
            let RouteSearch { source, movement, .. } = self.search;
            let ground: &mut dyn Ground =
                &mut WorldGround { source, movement: *movement, region: None };
            let visited = match index {
                Some(bounds) => {
                    self.sweep.visit_next(&mut Checked { ground, bounds }, Some(estimate))?
                }
                None => self.sweep.visit_next(ground, Some(estimate))?,
            };
            let goals = self.search.scratch.area.goals_in(visited);
            progress.note(
                goals,
                &self.sweep.sheets,
                |goal| self.search.estimate(goal),
                self.request,
            );
        }
    }

    /// Whether everything within reach has been searched, and holds no goal.
    fn is_exhausted(&mut self) -> bool {
        let is_unreached = |&goal: &Axial| self.sweep.sheets.label(goal).is_none();
        self.request.goals().iter().all(is_unreached) && self.sweep.least_key().is_none()
    }

    /// Whether the sweep has an answer that cannot depend on the order of its visits: a cheapest
    /// route, or the proof that there is none when no partial route is wanted.
    fn is_proof(&mut self, progress: Progress, probe: &Probe<'_>) -> bool {
        let is_whole = self.sweep.missing.is_empty() && !progress.is_cut_short;
        let has_none = probe.findings.is_closed || is_whole && self.is_exhausted();
        is_whole && progress.best.is_some() || has_none && !self.request.partial
    }

    /// Writes the status, the path and the missing chunks of a finished sweep into `route`.
    fn write(&mut self, progress: Progress, probe: &Probe<'_>, route: &mut Route) {
        let (request, Findings { is_closed, mut doubt, .. }) = (self.request, probe.findings);
        if is_closed && !request.partial {
            return;
        }
        let found = progress.best.filter(|_| !is_closed && !progress.is_cut_short);
        if found.is_some() {
            (route.status, route.goal, doubt) = (PathStatus::Found, found.map(|best| best.1), None);
        } else if !is_closed && (progress.is_cut_short || !self.is_exhausted()) {
            route.status = PathStatus::LimitReached;
        } else if !is_closed {
            doubt = None;
        }
        if let Some((cost, end)) =
            found.or_else(|| request.partial.then(|| self.nearest(progress))?)
        {
            route.cost = cost;
            trace(
                self.search.source.shape(),
                &self.sweep.sheets,
                (request.start, end),
                &mut route.path,
            );
        }
        let missing = &mut self.sweep.missing;
        missing.sort_unstable_by_key(|&(cost, key)| (cost, self.search.guide.steps_from(key), key));
        route.note_missing(missing.iter().map(|&(_, key)| key), doubt, request.policy);
    }

    /// The end of a partial route, among the cells whose labels are exact.
    fn nearest(&mut self, progress: Progress) -> Option<(u64, Axial)> {
        let limit = progress.limit(self.request).min(self.sweep.least_key().unwrap_or(u64::MAX));
        let (search, sheets) = (&*self.search, &self.sweep.sheets);
        let keys = sheets.chunks.keys();
        let cost = |sheet: usize, slot| {
            let cost = sheets.label_in(sheet, slot)?;
            (cost + search.estimate(keys[sheet].position(slot)) <= limit).then_some(cost)
        };
        let end = nearest((search.source.shape(), &search.guide), self.request.goals(), keys, cost);
        end.or(sheets.label(self.request.start).map(|cost| (cost, self.request.start)))
    }
}

impl Progress {
    /// No route that costs more than this matters.
    fn limit(self, request: &PathRequest<'_>) -> u64 {
        self.best.map_or(request.max_cost.unwrap_or(u64::MAX), |(total, _)| total)
    }

    /// Looks whether any of these goals has become the best. Only those that stand in for goals
    /// which are walled in have an `estimate` above 0.
    #[inline]
    fn note(
        &mut self,
        goals: &[Axial],
        sheets: &Sheets,
        estimate: impl Fn(Axial) -> u64,
        request: &PathRequest<'_>,
    ) {
        let totals =
            goals.iter().filter_map(|&goal| Some((sheets.label(goal)? + estimate(goal), goal)));
        let allowed =
            totals.filter(|&(total, _)| request.max_cost.is_none_or(|most| total <= most));
        self.best = allowed.chain(self.best).min();
    }
}

fn trace(shape: impl Shape, sheets: &Sheets, ends: (Axial, Axial), path: &mut Vec<Axial>) {
    let mut last = None;
    let cheapest_ways = |position: Axial| {
        let key = position.chunk_key();
        last = last.filter(|&sheet: &usize| sheets.chunks.keys()[sheet] == key);
        last = last.or_else(|| sheets.chunks.get(key));
        last.map_or(0, |sheet| sheets.lowest_beside(shape, sheet, position))
    };
    straightest(shape, ends, cheapest_ways, path);
}
