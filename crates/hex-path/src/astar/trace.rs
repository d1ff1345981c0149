//! Reading a route out of a finished search.

use std::hint::select_unpredictable;

use hex_core::{Axial, CHUNK_CELLS, CHUNK_SIDE, Direction, Shape};

use super::compass::{Line, offset};
use super::{Route, RouteSearch};
use crate::search::{Guide, Node, STRIDES, Source, TURNS, behind, is_inner, join, split};
use crate::{Movement, Step};

/// The most steps between two cells of one chunk.
const CHUNK_DIAMETER: u64 = 2 * (CHUNK_SIDE as u64 - 1);

impl<W: Source, M: Movement<W::Cell> + ?Sized> RouteSearch<'_, W, M> {
    /// Writes the way from `start` to `end` into `route`. Walking back, it takes the step that
    /// the search arrived by, unless the one beside it is as cheap and nearer the straight line.
    /// A way that dives found is straight already.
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

    /// Among the cells of at most `max_rank`: the one fewest steps from a goal, then the cheapest,
    /// then the lowest.
    pub(super) fn nearest(&self, start: Axial, goals: &[Axial], max_rank: u64) -> Option<Node> {
        let labels = &self.scratch.area.labels;
        let settled = |chunk| {
            let nodes = (0..CHUNK_CELLS).map(move |slot| join(chunk, slot));
            nodes.filter(|&node| labels.rank(node).is_some_and(|rank| rank <= max_rank))
        };
        let distance = |node, goal| self.source.shape().distance(labels.position(node), goal);
        // One cell of each chunk shows which chunks can hold the answer, and for which goals.
        let samples = || {
            let chunks = 0..labels.chunks.keys().len();
            let nodes = chunks.filter_map(|chunk| settled(chunk).next());
            nodes.map(|node| (self.guide.steps_left(labels.position(node)), node))
        };
        let gap = |node| goals.iter().map(|&goal| distance(node, goal)).min().unwrap_or(0);
        let least_gap = samples().fold(gap(samples().min()?.1), |least, (estimate, node)| {
            if estimate < least { least.min(gap(node)) } else { least }
        });
        let bound = least_gap + CHUNK_DIAMETER;
        let near = samples().filter(|&(estimate, _)| estimate <= bound);
        let candidates = near.flat_map(|(_, sample)| {
            let goals = goals.iter().filter(move |&&goal| distance(sample, goal) <= bound);
            goals.flat_map(move |&goal| {
                settled(split(sample).0).map(move |node| (distance(node, goal), node))
            })
        });
        let tie_break = |node| (self.cost_to(start, node), labels.position(node));
        let best = candidates
            .min_by(|a, b| a.0.cmp(&b.0).then_with(|| tie_break(a.1).cmp(&tie_break(b.1))));
        best.map(|(_, node)| node)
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
