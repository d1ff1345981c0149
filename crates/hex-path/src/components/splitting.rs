//! Finds out whether an area has come apart, at the cost of the parts that come off.
//!
//! One breadth-first search spreads from several pieces of the area at once, each in a group of
//! its own. Groups that meet become one. A group that runs out of pieces to visit is a part that
//! has come off. The search ends when one group is left, which keeps the area and all that was not
//! visited.

use super::graph::{Graph, Node};
use super::grouping::{AreaId, UnionFind};

/// The memory that the search reuses.
#[derive(Clone, Default)]
pub(super) struct SplitSearch {
    /// The pieces in the order found, which is also the queue.
    found: Vec<Node>,
    sets: UnionFind,
    /// Valid at the roots of `sets`.
    groups: Vec<Group>,
    neighbours: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Group {
    /// How many of its pieces are still to be visited.
    waiting: u32,
    /// The area that it becomes, if it has come off.
    new_area: Option<AreaId>,
}

impl SplitSearch {
    /// Gives all parts of an area but one an area of their own. Each part holds one of `starts`,
    /// which are all different. Returns the number of pieces visited.
    pub(super) fn split(&mut self, graph: &mut Graph, starts: &[Node]) -> usize {
        if starts.len() < 2 {
            return 0;
        }
        self.found.clear();
        self.found.extend(starts);
        self.sets.reset(starts.len() as u32);
        self.groups.clear();
        self.groups.resize(starts.len(), Group { waiting: 1, new_area: None });
        starts.iter().zip(1..).for_each(|(&node, mark)| graph.piece_mut(node).mark = mark);

        let (mut spreading, mut visited) = (starts.len(), 0);
        while spreading > 1 {
            let node = self.found[visited];
            visited += 1;
            spreading -= self.visit(graph, node);
            let group = &mut self.groups[self.sets.root(graph.piece(node).mark - 1) as usize];
            group.waiting -= 1;
            if group.waiting == 0 && spreading > 1 {
                group.new_area = Some(graph.areas.create());
                spreading -= 1;
            }
        }
        for &node in &self.found {
            let root = self.sets.root(std::mem::take(&mut graph.piece_mut(node).mark) - 1);
            if let Some(area) = self.groups[root as usize].new_area {
                graph.move_piece(node, area);
            }
        }
        visited
    }

    /// Takes the pieces that touch `node` into its group, and returns how many groups that joined.
    fn visit(&mut self, graph: &mut Graph, node: Node) -> usize {
        self.neighbours.clear();
        graph.for_each_neighbour(node, |other| self.neighbours.push(other));
        let (mark, mut joined) = (graph.piece(node).mark, 0);
        for &other in &self.neighbours {
            let other_mark = &mut graph.piece_mut(other).mark;
            if *other_mark == 0 {
                *other_mark = mark;
                self.found.push(other);
                self.groups[self.sets.root(mark - 1) as usize].waiting += 1;
            } else if let Some((kept, lost)) = self.sets.join(mark - 1, *other_mark - 1) {
                self.groups[kept as usize].waiting += self.groups[lost as usize].waiting;
                joined += 1;
            }
        }
        joined
    }
}
