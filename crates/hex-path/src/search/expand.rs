//! The inner loop: stepping out of a cell in all six directions.
//!
//! Whether a step is blocked, and whether it betters a label, is as good as random, and one
//! mispredicted branch costs about as much as the rest of the expansion. So both are arithmetic:
//! a blocked step has a price that betters nothing, and every neighbour is written to the frontier
//! but counted only if it improved.

use std::hint::select_unpredictable;

use hex_core::{Axial, CHUNK_SIDE, Direction, Planes, Schema, Shape};
use hex_store::StoreError;

use super::area::{CROSSINGS, UNLINKED};
use super::labels::{WAY_BITS, WAY_MASK, WIDE};
use super::{Guide, Limits, MOST_CHUNKS, Node, Search, SearchScratch, Stop, split};
use crate::{Movement, PathError, Step};

/// The excess of a blocked step. It is above every label, and its low 32 bits are clear.
const BLOCKED: u64 = 1 << 32;

/// The six steps out of a cell, by direction.
#[derive(Clone, Copy)]
struct Steps {
    nodes: [Node; 6],
    /// The cost above the minimum, wrapping in 32 bits; or [`BLOCKED`].
    excess: [u64; 6],
}

/// `[f(East), f(SouthEast), ..]`, unrolled so that each direction is a constant.
macro_rules! each_direction {
    (|$direction:ident| $body:expr) => {
        each_direction!($direction, $body, 0 1 2 3 4 5)
    };
    ($direction:ident, $body:expr, $($index:literal)*) => {
        [$({
            let $direction = Direction::ALL[$index];
            $body
        }),*]
    };
}

impl<H: Shape, S: Schema, M: Movement<S> + ?Sized, G: Guide> Search<'_, H, S, M, G> {
    /// Expands the cells of the present rank, unless there is a reason to stop first.
    #[inline]
    pub(super) fn expand_rank(&mut self, limits: Limits) -> Result<Option<Stop>, PathError> {
        while let Some(node) = self.scratch.frontier.now.top() {
            let SearchScratch { area, frontier, expansions, chunks_counted } = self.scratch;
            let (chunk, slot) = split(node);
            let block = &mut area.blocks[chunk];
            let (position, is_plain) = (block.key.position(slot), block.plain.get(slot));
            if !is_plain {
                if block.goals.get(slot) {
                    return Ok(Some(Stop::Goal(node)));
                }
                *chunks_counted += usize::from(!std::mem::replace(&mut block.counted, true));
                if *chunks_counted > limits.chunks.min(MOST_CHUNKS) {
                    return Ok(Some(Stop::ChunkLimit));
                }
            }
            if *expansions >= limits.expansions {
                return Ok(Some(Stop::ExpansionLimit));
            }
            *expansions += 1;
            frontier.now.len -= 1;
            if is_plain {
                self.relax(position, self.plain_steps(node, position))?;
            } else {
                self.expand_border(node, position)?;
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn plain_steps(&self, node: Node, position: Axial) -> Steps {
        let (chunk, slot) = split(node);
        let page = &self.scratch.area.blocks[chunk].page;
        let here = (position, page.get(slot));
        let nodes = each_direction!(|direction| {
            let offset = direction.offset();
            node.wrapping_add_signed(offset.q * CHUNK_SIDE as i32 + offset.r)
        });
        let excess = each_direction!(|direction| {
            let cell = page.get(split(nodes[direction.index()]).1);
            self.excess(Step::new(here, direction, (beside(position, direction), cell)))
        });
        Steps { nodes, excess }
    }

    /// Expands a cell that has a neighbour in another chunk, across a seam, or outside.
    #[inline(never)]
    fn expand_border(&mut self, node: Node, position: Axial) -> Result<(), PathError> {
        let (chunk, slot) = split(node);
        let here = (position, self.scratch.area.cell(node));
        let mut steps = Steps { nodes: [node; 6], excess: [BLOCKED; 6] };
        each_direction!(|direction| {
            let (side, to_slot) = split(CROSSINGS[slot][direction.index()].into());
            let neighbour = match self.scratch.area.blocks[chunk].links[side % 8] {
                UNLINKED => self.find_neighbour(node, position, direction)?,
                first => Some((first + to_slot as Node, beside(position, direction))),
            };
            if let Some((next, to)) = neighbour {
                let step = Step::new(here, direction, (to, self.scratch.area.cell(next)));
                steps.nodes[direction.index()] = next;
                steps.excess[direction.index()] = self.excess(step);
            }
        });
        self.relax(position, steps)
    }

    /// The neighbour's node and position, if it is inside and in memory.
    #[inline(never)]
    fn find_neighbour(
        &mut self,
        node: Node,
        position: Axial,
        direction: Direction,
    ) -> Result<Option<(Node, Axial)>, StoreError> {
        let Some(to) = self.shape.neighbour(position, direction) else { return Ok(None) };
        let Some(next) = self.reach_near(node, to)? else { return Ok(None) };
        if self.scratch.area.is_missing(next) {
            let rank = self.least_ranks(position)[direction.index()];
            self.scratch.area.want(next, rank);
            return Ok(None);
        }
        if to == beside(position, direction) {
            self.scratch.area.link(node, direction, next);
        }
        Ok(Some((next, to)))
    }

    #[inline(always)]
    fn excess(&self, step: Step<S>) -> u64 {
        let cost = self.movement.cost(if G::BACKWARD { step.reversed() } else { step });
        let excess = cost.unwrap_or(0).wrapping_sub(self.movement.min_cost());
        select_unpredictable(cost.is_some(), excess.into(), BLOCKED)
    }

    /// The rank that a step of the minimum cost would give, by direction.
    #[inline(always)]
    fn least_ranks(&self, position: Axial) -> [u64; 6] {
        let (rank, min_cost) = (self.scratch.frontier.rank, u64::from(self.movement.min_cost()));
        let detours = self.guide.detours(position);
        each_direction!(|direction| rank + min_cost * u64::from(detours[direction.index()]))
    }

    /// Labels the neighbours to which `steps` are a better way, and adds them to the frontier.
    #[inline(always)]
    fn relax(&mut self, position: Axial, steps: Steps) -> Result<(), PathError> {
        let rank = self.scratch.frontier.rank;
        let headroom = WIDE.saturating_sub(rank + 2 * u64::from(self.movement.min_cost()));
        if u64::from(steps.excess.iter().fold(0, |any, &excess| any | excess as u32)) >= headroom {
            return self.relax_wide(position, steps);
        }
        self.relax_narrow(position, steps);
        Ok(())
    }

    /// For steps whose ranks fit a label's word.
    #[inline(always)]
    fn relax_narrow(&mut self, position: Axial, steps: Steps) {
        let least_ranks = self.least_ranks(position);
        let SearchScratch { area, frontier, .. } = self.scratch;
        let (words, present) = (&mut area.labels.words[..], frontier.rank);
        let (now, later) = (frontier.now.spare(6), frontier.later.spare(6));
        let (mut now_count, mut later_count) = (0, 0);
        each_direction!(|direction| {
            let (node, way) = (steps.nodes[direction.index()], direction.index());
            let rank = least_ranks[way] + steps.excess[way];
            let word = &mut words[node as usize];
            let better = rank << WAY_BITS | u64::from(WAY_MASK) < u64::from(*word);
            *word = select_unpredictable(better, (rank as u32) << WAY_BITS | way as u32, *word);
            let dives = G::DIVES && rank == present;
            if G::DIVES {
                now[now_count] = node;
                now_count += usize::from(better & dives);
            }
            later[later_count] = (rank as u32, node);
            later_count += usize::from(better & !dives);
        });
        if now_count == 2 && self.guide.prefers_first(position) {
            now.swap(0, 1);
        }
        frontier.now.len += now_count;
        frontier.later.len += later_count;
    }

    /// For any steps. A cost below the minimum has wrapped to a huge excess, so it comes here too.
    #[cold]
    #[inline(never)]
    fn relax_wide(&mut self, position: Axial, mut steps: Steps) -> Result<(), PathError> {
        let (least_ranks, min_cost) = (self.least_ranks(position), self.movement.min_cost());
        let SearchScratch { area, frontier, .. } = self.scratch;
        for direction in Direction::ALL {
            let (node, excess) = (steps.nodes[direction.index()], steps.excess[direction.index()]);
            let rank = least_ranks[direction.index()] + excess;
            let cost = (excess as u32).wrapping_add(min_cost);
            if cost < min_cost {
                let there = area.labels.position(node);
                let (from, to) = if G::BACKWARD { (there, position) } else { (position, there) };
                return Err(PathError::StepBelowMinimum { from, to, cost, min_cost });
            }
            if excess == BLOCKED || rank < WIDE {
                continue;
            }
            if area.labels.improve(node, rank, Some(direction)) {
                frontier.queue.push(rank, node);
            }
            steps.excess[direction.index()] = BLOCKED;
        }
        if frontier.rank < WIDE {
            self.relax_narrow(position, steps);
        }
        Ok(())
    }
}

/// The neighbour of a position that is known to have one.
#[inline(always)]
fn beside(position: Axial, direction: Direction) -> Axial {
    let offset = direction.offset();
    Axial::new(position.q.wrapping_add(offset.q), position.r.wrapping_add(offset.r))
}
