//! The search over a unit's states: where it is, in which turn, and with what points.
//!
//! On a *stop*, a cell where a turn may end, the earliest state is as good as any later one, since
//! the unit can wait. So a stop keeps one state, as in any search. A cell that can only be passed
//! keeps each later state that has more points left than all the earlier ones.

use hex_core::{Axial, CHUNK_CELLS, Direction};

use super::TurnRules;
use crate::search::{Guide, Limits, Node, Queue, Ranked, Search, Source, Stop, join};
use crate::{Movement, PathError};

/// The unit on a cell, and how it came there.
#[derive(Clone, Copy)]
pub(super) struct State {
    pub(super) node: Node,
    /// The place of the state one step earlier. The start is the first, and has none.
    pub(super) before: u32,
    /// What that step cost.
    pub(super) cost: u32,
    /// The direction of that step, if it left a stop.
    pub(super) from_stop: Option<Direction>,
    /// The turn, counted from 0.
    pub(super) turn: u32,
    pub(super) points: u32,
    /// The step ended the turn, so that not even a free one can follow.
    pub(super) is_over: bool,
    pub(super) is_stop: bool,
}

/// A state in the queue. Its rank is its time, plus an estimate of what is left, less the start's.
#[derive(Clone, Copy, Default)]
struct Waiting {
    rank: u64,
    state: u32,
    /// The state's node, so that its bar can be read without waiting for the state.
    node: Node,
}

impl Ranked for Waiting {
    #[inline(always)]
    fn queue_rank(self) -> u64 {
        self.rank
    }
}

/// Set in the bar of a cell that is no stop. No time is as high.
const PASSING: u64 = 1 << 63;

/// The memory that searches by turns reuse.
#[derive(Default)]
pub(crate) struct TurnScratch {
    pub(super) states: Vec<State>,
    /// For each node its *bar*: the value that a new state must be below to be worth keeping. For a
    /// stop that is the best time so far, and for any other cell the [lack of points](State::lack)
    /// of the last state expanded.
    pub(super) bars: Vec<u64>,
    /// The states of the present rank, the newest last.
    now: Vec<Waiting>,
    /// Made on first use.
    queue: Option<Box<Queue<Waiting, 11>>>,
}

impl State {
    /// The state's bar on a cell that is no stop. The more points it has left, the lower this is.
    #[inline(always)]
    pub(super) fn lack(self) -> u64 {
        PASSING | u64::from(!self.points)
    }
}

/// A search by turns. It borrows a search by cells for its chunks, goals and guide.
pub(super) struct TurnSearch<'t, 's, W: Source, M: ?Sized, G> {
    pub(super) cells: Search<'s, W, M, G>,
    pub(super) rules: &'t TurnRules<'t, W::Cell>,
    pub(super) scratch: &'t mut TurnScratch,
    /// States must be in an earlier turn than this.
    pub(super) turns: u32,
    /// The rank being expanded.
    pub(super) rank: u64,
}

impl<W: Source, M: Movement<W::Cell> + ?Sized, G: Guide> TurnSearch<'_, '_, W, M, G> {
    /// Begins, or begins again, with the unit at `start`.
    pub(super) fn seed(&mut self, start: Axial) -> Result<(), PathError> {
        let TurnScratch { states, bars, now, queue } = self.scratch;
        queue.get_or_insert_with(|| Box::new(Queue::new())).clear();
        states.clear();
        bars.clear();
        now.clear();
        self.rank = 0;
        let Some(node) = self.cells.reach(start)? else { return Ok(()) };
        if self.cells.scratch.area.is_missing(node) {
            self.cells.scratch.area.want(node, 0);
            return Ok(());
        }
        let points = self.rules.points_left;
        let state = State {
            node,
            before: 0,
            cost: 0,
            from_stop: None,
            turn: 0,
            points,
            is_over: false,
            is_stop: true,
        };
        self.make_room();
        self.offer(state, self.time(state), 0);
        Ok(())
    }

    /// The least that a step adds to the time.
    #[inline(always)]
    pub(super) fn least_step(&self) -> u64 {
        let min_cost = self.cells.movement.min_cost();
        if self.rules.any_point_allows_a_step { min_cost.min(1) } else { min_cost }.into()
    }

    /// How many units of time make a point.
    #[inline(always)]
    pub(super) fn time_per_point(&self) -> u64 {
        if self.cells.movement.min_cost() == 0 { 3 } else { 1 }
    }

    /// A state's place in the search's order: the points that have gone, spent or lost.
    ///
    /// If steps can be free, three kinds of state can have used the same points, and must still be
    /// told apart. In order they are: at the end of a turn, at the end of a turn with no step
    /// allowed, and at the start of the next. So a point then counts as 3.
    #[inline(always)]
    pub(super) fn time(&self, state: State) -> u64 {
        let TurnRules { points_per_turn, points_left, .. } = *self.rules;
        let given =
            u64::from(points_left) + u64::from(state.turn) * u64::from(points_per_turn.max(1));
        let gone = given - u64::from(state.points);
        if self.time_per_point() == 1 {
            return gone;
        }
        let is_fresh = state.turn > 0 && state.points == points_per_turn.max(1);
        3 * gone + u64::from(state.is_over) + 2 * u64::from(is_fresh)
    }

    /// The earliest time of a stop that has a state.
    pub(super) fn time_at(&self, chunk: usize, slot: usize) -> Option<u64> {
        self.scratch.bars.get(join(chunk, slot) as usize).copied().filter(|&bar| bar < PASSING)
    }

    /// The places in `states` of each stop's earliest state.
    pub(super) fn best_states(&self) -> impl Iterator<Item = usize> {
        let TurnScratch { states, bars, .. } = &*self.scratch;
        (0..states.len()).filter(|&at| bars[states[at].node as usize] == self.time(states[at]))
    }

    /// Expands states in order of rank until there is a reason to stop.
    pub(super) fn run(&mut self, limits: Limits) -> Result<Stop, PathError> {
        loop {
            let TurnScratch { states, bars, now, queue } = &mut *self.scratch;
            let Some(&Waiting { state: place, node, .. }) = now.last() else {
                let lowest =
                    queue.as_mut().and_then(|queue| queue.take_lowest(|run| now.extend(run)));
                let Some(rank) = lowest else { return Ok(Stop::Exhausted) };
                self.rank = rank;
                continue;
            };
            let state = states[place as usize];
            let bar = bars[node as usize];
            if if state.is_stop { self.time(state) > bar } else { state.lack() >= bar } {
                self.scratch.now.pop();
            } else if self.rank > limits.rank {
                return Ok(Stop::RankLimit);
            } else if state.is_stop && self.cells.scratch.area.is_goal(state.node) {
                return Ok(Stop::Goal(state.node));
            } else if let Some(stop) = self.cells.count_expansion(state.node, &limits) {
                return Ok(stop);
            } else {
                self.scratch.now.pop();
                self.expand(place, state)?;
            }
        }
    }

    #[inline(always)]
    pub(super) fn offer(&mut self, state: State, time: u64, rank: u64) {
        let TurnScratch { states, bars, now, queue } = self.scratch;
        let bar = &mut bars[state.node as usize];
        if if state.is_stop { time } else { state.lack() } >= *bar {
            return;
        }
        *bar = if state.is_stop { time } else { *bar };
        let waiting = Waiting { rank, state: states.len() as u32, node: state.node };
        states.push(state);
        match queue {
            Some(queue) if rank != self.rank => queue.push(waiting),
            _ => now.push(waiting),
        }
    }

    /// Gives every chunk that has been opened its bars.
    #[inline]
    pub(super) fn make_room(&mut self) {
        let nodes = self.cells.scratch.area.chunk_count() * CHUNK_CELLS;
        if self.scratch.bars.len() < nodes {
            self.scratch.bars.resize(nodes, u64::MAX);
        }
    }
}
