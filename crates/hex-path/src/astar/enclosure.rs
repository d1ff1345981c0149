//! Proving that goals are walled in, by walking backwards from them.
//!
//! On endless ground, a search for a goal that is walled in would never run out of cells. So it
//! pauses at set points, the [`ROUNDS`], for a *probe*: a bounded flood fill outwards from the
//! goals. If that runs out of cells without meeting one that the search has reached, there is no
//! route.

use hex_core::{Axial, ChunkKey, Direction, InChunk, Shape};
use hex_store::StoreError;

use super::{PathRequest, PathStatus, RouteSearch};
use crate::search::{Node, Source, Stop, beside};
use crate::{MissingChunkPolicy, Movement, Step};

/// When a search that has not arrived asks whether its goals are walled in, and how hard it looks.
#[derive(Clone, Copy)]
pub(crate) struct Round {
    /// The round comes once the search has expanded this many cells.
    pub(crate) after: u64,
    /// The probe gives up this far from a goal, or after this many cells.
    radius: u64,
    cells: u64,
}

/// A small enclosure is found at once, and a larger one for a small share of the work so far.
pub(crate) const ROUNDS: [Round; 4] = [
    Round { after: 1 << 8, radius: 32, cells: u64::MAX },
    Round { after: 1 << 18, radius: 128, cells: 1 << 13 },
    Round { after: 1 << 20, radius: 512, cells: 1 << 16 },
    Round { after: 1 << 22, radius: 1024, cells: 1 << 19 },
];

/// A probe may open this many chunks however few the search may.
const MIN_CHUNKS: usize = 64;

/// How many cells around walled-in goals to try, in all, for the nearest that is not walled in.
const APPROACH_CELLS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Enclosure {
    /// No route leads in from the start.
    Closed,
    /// There is a way in from the searched area, or from far away.
    Open,
    /// It depends on this chunk.
    Unknown(ChunkKey),
}

impl Enclosure {
    fn doubt(self) -> Option<ChunkKey> {
        if let Self::Unknown(key) = self { Some(key) } else { None }
    }
}

/// Walks depth first and towards the start, so that it leaves open ground by the shortest way.
pub(crate) struct Probe<'p> {
    start: Axial,
    policy: MissingChunkPolicy,
    stack: &'p mut Vec<Node>,
    /// The present round, with the number of cells that it may still visit.
    round: Round,
    /// The [`after`](Round::after) of the last round that found the goals open. A search that starts
    /// again need not repeat that round, nor those before it.
    open_after: u64,
    pub(crate) findings: Findings,
}

/// What the probes of one search have found so far.
#[derive(Clone, Copy)]
pub(crate) struct Findings {
    /// The goals are walled in.
    pub(crate) is_closed: bool,
    /// A missing chunk that kept a probe from deciding.
    pub(crate) doubt: Option<ChunkKey>,
    /// What [`approach`](Probe::approach) answered, once it has been asked.
    has_arrived: Option<bool>,
    chunks_left: usize,
}

impl Findings {
    /// The status and the goal of a search that ended with `stop`, before missing chunks are taken
    /// into account. The third value is the missing chunk that kept a probe from deciding, if that
    /// could change the status.
    #[inline]
    pub(crate) fn verdict(self, stop: Stop) -> (PathStatus, Option<Node>, Option<ChunkKey>) {
        match stop {
            _ if self.is_closed => (PathStatus::NoPath, None, self.doubt),
            Stop::Goal(node) => (PathStatus::Found, Some(node), None),
            Stop::Exhausted => (PathStatus::NoPath, None, None),
            _ => (PathStatus::LimitReached, None, self.doubt),
        }
    }
}

impl<'p> Probe<'p> {
    #[inline]
    pub(crate) fn new(request: &PathRequest<'_>, stack: &'p mut Vec<Node>) -> Self {
        let (start, policy) = (request.start, request.policy);
        let chunks_left = request.max_chunks.max(MIN_CHUNKS);
        let findings = Findings { is_closed: false, doubt: None, has_arrived: None, chunks_left };
        Self { start, policy, stack, round: ROUNDS[0], open_after: 0, findings }
    }

    /// Calls [`look`](Self::look), unless the search has its answer already: it reached a goal, or
    /// ran out of cells with no chunk missing.
    #[inline]
    pub(crate) fn look_after<W: Source, M: Movement<W::Cell> + ?Sized>(
        &mut self,
        stop: Stop,
        search: &mut RouteSearch<'_, W, M>,
        goals: &[Axial],
        round: Round,
    ) -> Result<(), StoreError> {
        match stop {
            Stop::Goal(_) => Ok(()),
            Stop::Exhausted if !search.scratch.area.has_missing() => Ok(()),
            _ => self.look(search, goals, round),
        }
    }

    /// Looks whether all the goals are walled in.
    pub(crate) fn look<W: Source, M: Movement<W::Cell> + ?Sized>(
        &mut self,
        search: &mut RouteSearch<'_, W, M>,
        goals: &[Axial],
        round: Round,
    ) -> Result<(), StoreError> {
        if round.after <= self.open_after {
            return Ok(());
        }
        search.scratch.area.clear_marks();
        self.round = round;
        let enclosure = self.enclosure(search, goals.iter().copied())?;
        if enclosure == Enclosure::Open {
            self.open_after = round.after;
        }
        self.findings.is_closed = enclosure == Enclosure::Closed;
        self.findings.doubt = self.findings.doubt.or(enclosure.doubt());
        Ok(())
    }

    /// Prepares a partial route to goals that are walled in. It finds the nearest ring around them
    /// that is not walled in too, and makes that ring's cells goals of the search. Returns whether
    /// the search has already reached one.
    pub(crate) fn approach<W: Source, M: Movement<W::Cell> + ?Sized>(
        &mut self,
        search: &mut RouteSearch<'_, W, M>,
        goals: &[Axial],
    ) -> Result<bool, StoreError> {
        if let Some(has_arrived) = self.findings.has_arrived {
            return Ok(has_arrived);
        }
        self.findings.doubt = None;
        let shape = search.source.shape();
        self.round = ROUNDS[0];
        let cells_within = |radius: usize| (3 * radius * (radius + 1)).saturating_mul(goals.len());
        for radius in (1..).take_while(|&radius| cells_within(radius as usize) <= APPROACH_CELLS) {
            let ring = || {
                let cells = goals.iter().flat_map(move |goal| goal.ring(radius));
                cells.filter_map(move |cell| shape.wrap(cell))
            };
            let enclosure = self.enclosure(search, ring())?;
            if enclosure == Enclosure::Closed {
                continue;
            }
            search.scratch.area.add_goals(ring());
            let labels = &search.scratch.area.labels;
            let mut ranks = ring().filter_map(|cell| labels.rank(labels.node(cell)?));
            let has_arrived = ranks.any(|rank| rank <= search.scratch.frontier.rank);
            self.findings.doubt = enclosure.doubt();
            return Ok(*self.findings.has_arrived.insert(has_arrived));
        }
        Ok(*self.findings.has_arrived.insert(false))
    }

    /// Whether all of `cells` are walled in. It skips the cells that are marked, so once the answer
    /// is anything but closed, the marks must be cleared before it is asked again.
    fn enclosure<W: Source, M: Movement<W::Cell> + ?Sized>(
        &mut self,
        search: &mut RouteSearch<'_, W, M>,
        cells: impl IntoIterator<Item = Axial>,
    ) -> Result<Enclosure, StoreError> {
        for cell in cells {
            if self.findings.chunks_left == 0 {
                return Ok(Enclosure::Open);
            }
            let before = search.scratch.area.chunk_count();
            let enclosure = self.around(search, cell)?;
            let opened = search.scratch.area.chunk_count() - before;
            self.findings.chunks_left = self.findings.chunks_left.saturating_sub(opened);
            if enclosure != Enclosure::Closed {
                return Ok(enclosure);
            }
        }
        Ok(Enclosure::Closed)
    }

    /// Floods backwards from one goal, over the steps that the rule allows towards it.
    fn around<W: Source, M: Movement<W::Cell> + ?Sized>(
        &mut self,
        search: &mut RouteSearch<'_, W, M>,
        goal: Axial,
    ) -> Result<Enclosure, StoreError> {
        let Some(first) = search.reach(goal)? else { return Ok(Enclosure::Closed) };
        if search.scratch.area.is_missing(first) {
            return Ok(self.doubt(goal).unwrap_or(Enclosure::Closed));
        }
        let home = search.source.shape().nearest_image(goal, self.start);
        let mut ways = Direction::ALL;
        ways.sort_unstable_by_key(|&way| {
            std::cmp::Reverse((goal.neighbour(way).map(|next| next.distance(home)), way))
        });
        self.stack.clear();
        self.stack.extend(search.scratch.area.mark(first).then_some(first));
        while let Some(node) = self.stack.pop() {
            let area = &search.scratch.area;
            let (to, to_cell) = (area.labels.position(node), search.source.cell(node));
            // A way across a seam can only be shorter, and takes longer to work out.
            let is_far = goal.distance(to) > self.round.radius
                && search.source.shape().distance(goal, to) > self.round.radius;
            if area.labels.rank(node).is_some() || is_far || self.round.cells == 0 {
                return Ok(Enclosure::Open);
            }
            self.round.cells -= 1;
            if let Some(around) = area.neighbours::<6>(node, 1) {
                // No edge, seam or missing chunk is in the way, which is the usual case.
                for way in ways {
                    let from = (around[way.index()], beside(to, way.index() + 1));
                    self.step_back(search, from, way, (to, to_cell));
                }
                continue;
            }
            for way in ways {
                let Some(from) = search.source.shape().neighbour(to, way) else { continue };
                let Some(previous) = search.reach_near(node, from)? else { continue };
                if !search.scratch.area.is_missing(previous) {
                    self.step_back(search, (previous, from), way, (to, to_cell));
                } else if let Some(doubt) = self.doubt(from) {
                    return Ok(doubt);
                }
            }
        }
        Ok(Enclosure::Closed)
    }

    /// Adds the cell that lies in direction `way` of `to` to the walk, if it is new and a unit can step
    /// from it to `to`.
    #[inline(always)]
    fn step_back<W: Source, M: Movement<W::Cell> + ?Sized>(
        &mut self,
        search: &mut RouteSearch<'_, W, M>,
        (node, from): (Node, Axial),
        way: Direction,
        to: (Axial, W::Cell),
    ) {
        if !search.scratch.area.is_marked(node) {
            let step = Step::new((from, search.source.cell(node)), way.opposite(), to);
            if search.movement.cost(step).is_some() {
                search.scratch.area.mark(node);
                self.stack.push(node);
            }
        }
    }

    /// The probe's answer on meeting a cell in a missing chunk, or `None` if such chunks count as
    /// walls.
    fn doubt(&self, position: Axial) -> Option<Enclosure> {
        let matters = self.policy == MissingChunkPolicy::Indeterminate;
        matters.then(|| Enclosure::Unknown(position.chunk_key()))
    }
}
