//! Stepping out of cells.

use super::labels::WIDE;
use super::plain::DIVE_RUN;
use super::turns::TURNS;
use super::{Guide, Limits, Node, Search, SearchScratch, Source, Stop};
use crate::{CostKind, Movement, PathError, Step};

impl<W: Source, M: Movement<W::Cell> + ?Sized, G: Guide> Search<'_, W, M, G> {
    /// Expands the top `count` cells of the present rank, unless there is a reason to stop.
    #[inline(always)]
    pub(super) fn wave(
        &mut self,
        count: usize,
        limits: &Limits,
    ) -> Result<Option<Stop>, PathError> {
        let (end, skip) = (self.scratch.frontier.now.len, self.scratch.frontier.later.len);
        let mut next = end - count;
        while next < end {
            let done = if self.looks_only_ahead() {
                self.plain_wave::<3>(next, end)
            } else {
                self.plain_wave::<6>(next, end)
            };
            next += done;
            self.scratch.expansions += done as u64;
            if next < end {
                let node = self.scratch.frontier.now.items[next].node;
                if let Some(stop) = self.expand_one(node, true, limits)? {
                    return Ok(Some(stop));
                }
                next += 1;
            }
        }
        self.scratch.frontier.now.len -= count;
        if G::HAS_GOAL {
            self.scratch.frontier.keep_present(skip);
        }
        Ok(None)
    }

    /// Expands the newest cell of the present rank again and again, until there is none, or the
    /// expansions run out, or there is another reason to stop.
    #[inline(always)]
    pub(super) fn dive(&mut self, limits: &Limits) -> Result<Option<Stop>, PathError> {
        if self.scratch.expansions == 0 {
            // The start has all six steps ahead of it.
            self.scratch.expansions = self.plain_dive::<6>(1);
        }
        loop {
            let allowed = limits.expansions - self.scratch.expansions;
            let done = if self.looks_only_ahead() {
                self.plain_dive::<3>(allowed)
            } else {
                self.plain_dive::<6>(allowed)
            };
            self.scratch.expansions += done;
            let frontier = &mut self.scratch.frontier;
            let Some(cell) = frontier.now.top().filter(|_| done < allowed) else { return Ok(None) };
            if done == DIVE_RUN {
                continue;
            }
            frontier.now.len -= 1;
            let skip = frontier.later.len;
            let clockwise =
                self.guide.veers_clockwise(self.scratch.area.labels.position(cell.node));
            if let Some(stop) = self.expand_one(cell.node, clockwise, limits)? {
                return Ok(Some(stop));
            }
            self.scratch.frontier.keep_present(skip);
        }
    }

    /// Whether only the three steps ahead need trying, which is so if a step's cost depends only on
    /// the cell entered. The other three lead to the cell that the search came from, and to the two
    /// cells that touch both. Those two were offered a way at least as cheap from there.
    #[inline(always)]
    pub(crate) fn looks_only_ahead(&self) -> bool {
        self.movement.kind() != CostKind::PerStep
    }

    /// Labels the neighbours to which a cell is a better way, and adds them to the frontier,
    /// clockwise or anticlockwise.
    #[inline(never)]
    pub(super) fn expand_one(
        &mut self,
        node: Node,
        clockwise: bool,
        limits: &Limits,
    ) -> Result<Option<Stop>, PathError> {
        if self.scratch.area.is_goal(node) {
            return Ok(Some(Stop::Goal(node)));
        }
        if let Some(stop) = self.count_expansion(node, limits) {
            return Ok(Some(stop));
        }
        let SearchScratch { area, frontier, .. } = &*self.scratch;
        let (here, present) = ((area.labels.position(node), self.source.cell(node)), frontier.rank);
        let (min_cost, detours) = (self.movement.min_cost(), self.guide.detours(here.0));
        let turns = match area.labels.way(node).filter(|_| self.looks_only_ahead()) {
            Some(way) => way.index()..way.index() + 3,
            None => self.guide.first_turn()..self.guide.first_turn() + 6,
        };
        for turn in turns.clone() {
            let turn = if clockwise { turn } else { turns.start + turns.end - 1 - turn };
            let Some((next, to)) = self.step_from((node, here.0), turn)? else { continue };
            let SearchScratch { area, frontier, .. } = self.scratch;
            let least_rank = present + u64::from(min_cost) * u64::from(detours[turn]);
            if area.is_missing(next) {
                area.want(next, least_rank);
                continue;
            }
            let step =
                travelled::<G, _>(Step::new(here, TURNS[turn], (to, self.source.cell(next))));
            let Some(cost) = self.movement.cost(step) else { continue };
            let rank = least_rank + u64::from(step.excess(cost, min_cost)?);
            if area.labels.improve(next, rank, Some(TURNS[turn])) {
                match rank {
                    ..WIDE => frontier.later.push(area.labels.label(next)),
                    _ => frontier.push_wide(rank, next),
                }
            }
        }
        Ok(None)
    }
}

/// A step of the search as a unit would take it.
#[inline(always)]
pub(super) fn travelled<G: Guide, S>(step: Step<S>) -> Step<S> {
    if G::BACKWARD { step.reversed() } else { step }
}
