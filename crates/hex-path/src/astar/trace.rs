//! Reading a route out of a finished search.

use hex_core::{Axial, CHUNK_CELLS, CHUNK_SIDE, Direction, Schema, Shape};

use super::compass::{Line, offset};
use super::{Route, RouteSearch};
use crate::search::{Node, join};
use crate::{Movement, Step};

/// The most steps between two cells of one chunk.
const CHUNK_DIAMETER: u64 = 2 * (CHUNK_SIDE as u64 - 1);

impl<H: Shape, S: Schema, M: Movement<S> + ?Sized> RouteSearch<'_, H, S, M> {
    /// Writes the way from `start` to `end` into `route`. Walking back, it takes the step that
    /// the search arrived by, unless the one beside it is as cheap and nearer the straight line.
    pub(super) fn trace(&self, start: Axial, end: Node, route: &mut Route) {
        let labels = &self.scratch.area.labels;
        let (mut node, mut position) = (end, labels.position(end));
        let along = offset(position, self.shape.nearest_image(position, start).to_wide());
        let (line, mut side) = (Line { from: position, along }, 0i64);
        let drifts = Direction::ALL.map(|way| line.side(way.offset().to_wide()));
        route.cost = self.cost_to(start, end);
        route.path.push(position);
        while let Some(arrived) = labels.way(node) {
            let off_line = |way: Direction| side.wrapping_add(drifts[way.index()]).unsigned_abs();
            let usual = arrived.opposite();
            let other =
                std::cmp::min_by_key(usual.rotated(1), usual.rotated(5), |&way| off_line(way));
            let take_other =
                off_line(other) < off_line(usual) && self.is_as_cheap(start, node, other);
            let back = if take_other { other } else { usual };
            (node, position) = self.neighbour(node, back).expect("the search came from there");
            side = side.wrapping_add(drifts[back.index()]);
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
        let distance = |node, goal| self.shape.distance(labels.position(node), goal);
        // One cell of each chunk shows which chunks can hold the answer, and for which goals.
        let samples = || {
            let chunks = 0..labels.chunk_keys().len();
            chunks.filter_map(|chunk| Some((chunk, settled(chunk).next()?))).flat_map(
                |(chunk, node)| goals.iter().map(move |&goal| (chunk, goal, distance(node, goal))),
            )
        };
        let bound = samples().map(|(.., distance)| distance).min()? + CHUNK_DIAMETER;
        let candidates =
            samples().filter(|&(.., distance)| distance <= bound).flat_map(|(chunk, goal, _)| {
                settled(chunk).map(move |node| (distance(node, goal), node))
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

    /// Whether arriving from the neighbour in direction `back` is a cheapest way to `node` too.
    /// A free step never counts, as those could lead in a circle.
    #[inline]
    fn is_as_cheap(&self, start: Axial, node: Node, back: Direction) -> bool {
        let area = &self.scratch.area;
        let Some((previous, from)) = self.neighbour(node, back) else { return false };
        let to = (area.labels.position(node), area.cell(node));
        area.labels.rank(previous).is_some()
            && self
                .movement
                .cost(Step::new((from, area.cell(previous)), back.opposite(), to))
                .is_some_and(|cost| {
                    let total = self.cost_to(start, previous) + u64::from(cost);
                    cost > 0 && total == self.cost_to(start, node)
                })
    }

    #[inline]
    fn neighbour(&self, node: Node, direction: Direction) -> Option<(Node, Axial)> {
        let labels = &self.scratch.area.labels;
        let position = self.shape.neighbour(labels.position(node), direction)?;
        Some((labels.node_near(node, position)?, position))
    }
}
