//! Reading a route out of a finished search.

use std::hint::select_unpredictable;

use hex_core::{Axial, Direction, Shape};

use super::compass::{Line, offset};
use super::nearest::nearest;
use super::straight::straightest;
use super::{Route, RouteSearch};
use crate::search::{Guide, Limits, Node, STRIDES, Source, Stop, TURNS, behind, is_inner, join};
use crate::sweep::least_of;
use crate::{Movement, PathError, Step};

impl<W: Source, M: Movement<W::Cell> + ?Sized> RouteSearch<'_, W, M> {
    /// Writes the way from `start` to `end` into `route`. Walking back, it takes the step that the
    /// search arrived by, unless the one beside it is as cheap and nearer the straight line. A
    /// search that only [dived](crate::search::Search::run) kept to the line already, and needs no
    /// such check.
    pub(super) fn trace(&self, start: Axial, end: Node, route: &mut Route) {
        let labels = &self.scratch.area.labels;
        let (mut node, mut position) = (end, labels.position(end));
        route.cost = self.cost_to(start, end);
        route.path.push(position);
        let mut line = (!self.scratch.only_dived() || self.movement.min_cost() == 0).then(|| {
            let along =
                offset(position, self.source.shape().nearest_image(position, start).to_wide());
            let line = Line { from: position, along };
            (0i64, Direction::ALL.map(|way| line.side(way.offset().to_wide())))
        });
        while let Some(mut way) = labels.way(node) {
            if let Some((side, drifts)) = &mut line {
                let off_line =
                    |way: Direction| side.wrapping_sub(drifts[way.index()]).unsigned_abs();
                let [left, right] = [0, 2].map(|turn| TURNS[way.index() + turn]);
                let other = select_unpredictable(off_line(left) < off_line(right), left, right);
                if off_line(other) < off_line(way) && self.is_as_cheap(other, node, position) {
                    way = other;
                }
                *side = side.wrapping_sub(drifts[way.index()]);
            }
            (node, position) = self.before(way, node, position).expect("the search came that way");
            route.path.push(position);
        }
        route.path.reverse();
    }

    /// For a search that has just reached a goal: labels every cell of the goal's rank, which is
    /// the highest of `limits`, and stops at the lowest of the cheapest goals.
    #[cold]
    pub(super) fn label_all_ties(
        &mut self,
        goals: &[Axial],
        limits: Limits,
    ) -> Result<Stop, PathError> {
        self.scratch.area.clear_goals();
        if self.run(limits)? == Stop::ChunkLimit {
            return Ok(Stop::ChunkLimit);
        }
        let labels = &self.scratch.area.labels;
        let nodes = goals.iter().filter_map(|&goal| Some((goal, labels.node(goal)?)));
        let cheapest = nodes.filter(|&(_, node)| labels.rank(node) == Some(limits.rank)).min();
        Ok(Stop::Goal(cheapest.expect("a goal has that rank").1))
    }

    /// Writes the way from `start` to `end` into `route` by the tie rule of long routes. It needs
    /// [`label_all_ties`](Self::label_all_ties).
    #[cold]
    pub(super) fn trace_as_sweeps_do(&self, start: Axial, end: Node, route: &mut Route) {
        let (shape, labels) = (self.source.shape(), &self.scratch.area.labels);
        let cost_at = |position| {
            let node = labels.node(position).filter(|&node| labels.rank(node).is_some())?;
            Some(self.cost_to(start, node))
        };
        let cheapest_ways = |position| {
            let beside = |way| shape.neighbour(position, way).and_then(cost_at);
            least_of(Direction::ALL.map(|way| beside(way).unwrap_or(u64::MAX)))
        };
        route.cost = self.cost_to(start, end);
        straightest(shape, (start, labels.position(end)), cheapest_ways, &mut route.path);
    }

    /// The end of a partial route, among the cells of at most `max_rank`.
    pub(super) fn nearest(&self, start: Axial, goals: &[Axial], max_rank: u64) -> Option<Node> {
        let labels = &self.scratch.area.labels;
        let cost = |chunk, slot| {
            let node = join(chunk, slot);
            labels.rank(node).filter(|&rank| rank <= max_rank).map(|_| self.cost_to(start, node))
        };
        let (_, end) =
            nearest((self.source.shape(), &self.guide), goals, labels.chunks.keys(), cost)?;
        labels.node(end)
    }

    /// The cost from the start to a node that has a label.
    #[inline]
    fn cost_to(&self, start: Axial, node: Node) -> u64 {
        let labels = &self.scratch.area.labels;
        let gained =
            self.guide.steps_left(start).wrapping_sub(self.guide.steps_left(labels.position(node)));
        let rank = labels.rank(node).expect("the node has a label");
        rank.wrapping_add(gained.wrapping_mul(self.movement.min_cost().into()))
    }

    /// Whether arriving in direction `way` is a cheapest way to `node` too. A free step never
    /// counts, as those could lead in a circle.
    #[inline(always)]
    fn is_as_cheap(&self, way: Direction, node: Node, position: Axial) -> bool {
        let area = &self.scratch.area;
        let rank_that_way = || {
            let (previous, from) = self.before(way, node, position)?;
            let rank = area.labels.rank(previous)?;
            let step = Step::new(
                (from, self.source.cell(previous)),
                way,
                (position, self.source.cell(node)),
            );
            let cost = self.movement.cost(step).filter(|&cost| cost > 0)?;
            let (min_cost, detours) = (self.movement.min_cost(), self.guide.detours(from));
            let least = u64::from(min_cost) * u64::from(detours[way.index() + 1]);
            Some(rank + least + u64::from(cost.checked_sub(min_cost)?))
        };
        rank_that_way() == area.labels.rank(node)
    }

    /// The cell from which a step in direction `way` leads to `node`, which is at `position`.
    #[inline(always)]
    fn before(&self, way: Direction, node: Node, position: Axial) -> Option<(Node, Axial)> {
        let shape = self.source.shape();
        if shape.period().is_none() && is_inner(node) {
            let turn = way.index() + 1;
            return Some((node.wrapping_add_signed(-STRIDES[turn]), behind(position, turn)));
        }
        let from = shape.wrap(position.checked_sub(way.offset())?)?;
        Some((self.scratch.area.labels.node_near(node, from)?, from))
    }
}
