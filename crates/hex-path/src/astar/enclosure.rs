//! Proving that goals are walled in, by walking backwards from them.

use hex_core::{Axial, ChunkKey, Direction, InChunk, Schema, Shape};
use hex_store::StoreError;

use super::RouteSearch;
use crate::search::Node;
use crate::{MissingChunkPolicy, Movement, Step};

/// An enclosure is small if none of its cells is farther than this from the goal.
const SMALL: u64 = 32;

/// How far from walled-in goals to look for the nearest cell that is not walled in.
const MAX_APPROACH: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Enclosure {
    /// No route leads in from the start.
    Closed,
    /// There is a way in from the searched area, or from far away.
    Open,
    /// It depends on this chunk.
    Unknown(ChunkKey),
}

/// Walks depth first and towards the start, so that it leaves open ground within a few dozen cells.
pub(super) struct Probe<'p> {
    pub(super) start: Axial,
    pub(super) policy: MissingChunkPolicy,
    pub(super) stack: &'p mut Vec<Node>,
}

impl Probe<'_> {
    /// Whether all of `cells` are walled in. It skips the cells that it has seen before, so once
    /// the answer is anything but closed, it must not be asked again.
    pub(super) fn enclosure<H: Shape, S: Schema, M: Movement<S> + ?Sized>(
        &mut self,
        search: &mut RouteSearch<'_, H, S, M>,
        cells: impl IntoIterator<Item = Axial>,
    ) -> Result<Enclosure, StoreError> {
        for cell in cells {
            let enclosure = self.around(search, cell)?;
            if enclosure != Enclosure::Closed {
                return Ok(enclosure);
            }
        }
        Ok(Enclosure::Closed)
    }

    /// For goals that are walled in: makes the search stop on the nearest ring around them that is
    /// not. Returns whether it has got there already, and a missing chunk that the ring depends on.
    pub(super) fn approach<H: Shape, S: Schema, M: Movement<S> + ?Sized>(
        &mut self,
        search: &mut RouteSearch<'_, H, S, M>,
        goals: &[Axial],
    ) -> Result<(bool, Option<ChunkKey>), StoreError> {
        let shape = search.shape;
        for radius in 1..=MAX_APPROACH {
            let ring = || {
                let cells = goals.iter().flat_map(move |goal| goal.ring(radius));
                cells.filter_map(move |cell| shape.wrap(cell))
            };
            let missing = match self.enclosure(search, ring())? {
                Enclosure::Closed => continue,
                Enclosure::Open => None,
                Enclosure::Unknown(key) => Some(key),
            };
            search.scratch.area.add_goals(ring());
            let labels = &search.scratch.area.labels;
            let mut ranks = ring().filter_map(|cell| labels.rank(labels.node(cell)?));
            return Ok((ranks.any(|rank| rank <= search.scratch.frontier.rank), missing));
        }
        Ok((false, None))
    }

    fn around<H: Shape, S: Schema, M: Movement<S> + ?Sized>(
        &mut self,
        search: &mut RouteSearch<'_, H, S, M>,
        goal: Axial,
    ) -> Result<Enclosure, StoreError> {
        let Some(first) = search.reach(goal)? else { return Ok(Enclosure::Closed) };
        if search.scratch.area.is_missing(first) {
            return Ok(self.doubt(goal).unwrap_or(Enclosure::Closed));
        }
        let home = search.shape.nearest_image(goal, self.start);
        let mut ways = Direction::ALL;
        ways.sort_unstable_by_key(|&way| {
            std::cmp::Reverse((goal.neighbour(way).map(|next| next.distance(home)), way))
        });
        self.stack.clear();
        self.stack.extend(search.scratch.area.mark(first).then_some(first));
        while let Some(node) = self.stack.pop() {
            let area = &search.scratch.area;
            let (to, to_cell) = (area.labels.position(node), area.cell(node));
            if area.labels.rank(node).is_some() || search.shape.distance(goal, to) > SMALL {
                return Ok(Enclosure::Open);
            }
            for way in ways {
                let Some(from) = search.shape.neighbour(to, way) else { continue };
                let Some(previous) = search.reach_near(node, from)? else { continue };
                let area = &mut search.scratch.area;
                if area.is_missing(previous) {
                    let Some(doubt) = self.doubt(from) else { continue };
                    return Ok(doubt);
                }
                let step = Step::new((from, area.cell(previous)), way.opposite(), (to, to_cell));
                if search.movement.cost(step).is_some() && area.mark(previous) {
                    self.stack.push(previous);
                }
            }
        }
        Ok(Enclosure::Closed)
    }

    /// What a cell in a missing chunk makes of the answer, unless it counts as a wall.
    fn doubt(&self, position: Axial) -> Option<Enclosure> {
        let matters = self.policy == MissingChunkPolicy::Indeterminate;
        matters.then(|| Enclosure::Unknown(position.chunk_key()))
    }
}
