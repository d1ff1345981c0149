//! Stepping out of a state.

use std::hint::select_unpredictable;

use hex_core::Axial;

use super::search::{State, TurnSearch};
use crate::search::{Guide, Node, Source, TURNS, beside};
use crate::{Movement, PathError, Step};

/// A state that is being expanded.
#[derive(Clone, Copy)]
struct Origin {
    place: u32,
    state: State,
    position: Axial,
    /// For each of [`TURNS`], what the guide says of the step.
    detours: [u8; 8],
}

impl<W: Source, M: Movement<W::Cell> + ?Sized, G: Guide> TurnSearch<'_, '_, W, M, G> {
    /// Offers the states that one step leads to from the state in this place.
    #[inline(always)]
    pub(super) fn expand(&mut self, place: u32, state: State) -> Result<(), PathError> {
        if !state.is_stop {
            self.scratch.bars[state.node as usize] = state.lack();
        }
        let position = self.cells.scratch.area.labels.position(state.node);
        let origin = Origin { place, state, position, detours: self.cells.guide.detours(position) };
        // If only the cell entered counts, the stop that the unit came from had as good a way to
        // the cells beside both, so only the three steps ahead need trying.
        match state.from_stop {
            Some(way) if self.cells.looks_only_ahead() && !self.rules.has_last_steps() => {
                self.try_steps::<3>(origin, way.index())
            }
            _ => self.try_steps::<6>(origin, self.cells.guide.first_turn()),
        }
    }

    /// Tries the steps in `FAN` of [`TURNS`], from `first` on.
    #[inline(always)]
    fn try_steps<const FAN: usize>(
        &mut self,
        origin: Origin,
        first: usize,
    ) -> Result<(), PathError> {
        // The newest state is expanded first, so this order keeps a route near the straight line.
        let clockwise = self.cells.guide.veers_clockwise(origin.position);
        let Some(nodes) = self.cells.scratch.area.neighbours::<FAN>(origin.state.node, first)
        else {
            let mut ways =
                (0..FAN).map(|index| first + if clockwise { index } else { FAN - 1 - index });
            return ways.try_for_each(|way| self.try_any_step(&origin, way));
        };
        // Most steps better no state, and which ones do is unpredictable. So all are tested without
        // a branch first, and only the promising ones are taken.
        let mut promising = 0u32;
        for (index, &node) in nodes.iter().enumerate() {
            promising |= u32::from(self.is_promising(&origin, first + index, node)) << index;
        }
        while promising != 0 {
            let index =
                select_unpredictable(clockwise, promising.trailing_zeros(), promising.ilog2());
            promising ^= 1 << index;
            let way = (first + index as usize) % TURNS.len();
            self.step(&origin, way, (nodes[index as usize], beside(origin.position, way)))?;
        }
        Ok(())
    }

    /// Tries a step that may lead over a seam, off the map, or into a chunk that is new or missing.
    #[inline(never)]
    fn try_any_step(&mut self, origin: &Origin, way: usize) -> Result<(), PathError> {
        let Some((node, to)) = self.cells.step_from((origin.state.node, origin.position), way)?
        else {
            return Ok(());
        };
        self.make_room();
        if !self.cells.scratch.area.is_missing(node) {
            return self.step(origin, way, (node, to));
        }
        let cost = self.cells.movement.min_cost();
        if let Some(state) = self.pay(origin.state, cost, self.must_wait(origin.state, cost)) {
            let rank = self.rank_after(origin, way, self.time(state));
            self.cells.scratch.area.want(node, rank);
        }
        Ok(())
    }

    /// Whether the step to a node may better its states.
    #[inline(always)]
    fn is_promising(&self, origin: &Origin, way: usize, node: Node) -> bool {
        let cost = self.cells.movement.cost(self.describe(
            origin,
            way,
            (node, beside(origin.position, way)),
        ));
        let (is_open, cost, points) = (cost.is_some(), cost.unwrap_or(0), origin.state.points);
        let after_wait = u64::from(points) + u64::from(cost.min(self.rules.points_per_turn));
        let gone = select_unpredictable(
            self.rules.allows(points, cost),
            points.min(cost).into(),
            after_wait,
        );
        is_open & (self.time(origin.state) + gone < self.scratch.bars[node as usize])
    }

    /// The rank of a state that a step leads to at this time.
    #[inline(always)]
    fn rank_after(&self, origin: &Origin, way: usize, time: u64) -> u64 {
        let detour = self.least_step() * u64::from(origin.detours[way]);
        self.rank + detour + (time - self.time(origin.state) - self.least_step())
    }

    /// Offers the states that a step leads to.
    #[inline(always)]
    fn step(
        &mut self,
        origin: &Origin,
        way: usize,
        (node, to): (Node, Axial),
    ) -> Result<(), PathError> {
        let step = self.describe(origin, way, (node, to));
        let Some(cost) = self.cells.movement.cost(step) else { return Ok(()) };
        step.excess(cost, self.cells.movement.min_cost())?;
        let (is_over, is_stop) = match self.rules.looks_at_cells() {
            true => self.judge(origin, way, (node, to)),
            false => (false, true),
        };
        let from_stop = origin.state.is_stop.then_some(step.direction);
        let must_wait = self.must_wait(origin.state, cost);
        // Waiting by choice never reaches a stop sooner, but it may get past a cell that is none.
        for waits in [must_wait, true].into_iter().take(if is_stop || must_wait { 1 } else { 2 }) {
            if let Some(paid) = self.pay(origin.state, cost, waits).filter(|_| is_stop || !is_over)
            {
                let (points, before) = (if is_over { 0 } else { paid.points }, origin.place);
                let state = State { node, before, from_stop, points, is_over, is_stop, ..paid };
                let time = self.time(state);
                self.offer(state, time, self.rank_after(origin, way, time));
            }
        }
        Ok(())
    }

    /// The step as a rule sees it. Only the fields that an inlined rule looks at are really read.
    #[inline(always)]
    fn describe(&self, origin: &Origin, way: usize, (node, to): (Node, Axial)) -> Step<W::Cell> {
        let (source, direction) = (&self.cells.source, TURNS[way % TURNS.len()]);
        Step::new(
            (origin.position, source.cell(origin.state.node)),
            direction,
            (to, source.cell(node)),
        )
    }

    /// Whether a step ends the turn, and whether it enters a stop.
    #[inline(never)]
    fn judge(&self, origin: &Origin, way: usize, to: (Node, Axial)) -> (bool, bool) {
        let step = self.describe(origin, way, to);
        (self.rules.is_last_step(step), self.rules.is_stop(step.to, step.to_cell))
    }

    #[inline(always)]
    fn must_wait(&self, state: State, cost: u32) -> bool {
        state.is_over | !self.rules.allows(state.points, cost)
    }

    /// The state after paying for a step, in the next turn if it `waits`, unless it may not.
    #[inline(always)]
    fn pay(&self, state: State, cost: u32, waits: bool) -> Option<State> {
        let points = select_unpredictable(waits, self.rules.points_per_turn, state.points);
        let turn = state.turn + u32::from(waits);
        let may = (state.is_stop | !waits) & (turn < self.turns) & self.rules.allows(points, cost);
        may.then_some(State {
            turn,
            points: points.saturating_sub(cost),
            cost,
            is_over: false,
            ..state
        })
    }
}
