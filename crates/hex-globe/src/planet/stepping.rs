//! Running a rule on the leaves.

use hex_core::set_bits;
use hex_sim::{Context, Neighbour, Simulation};
use hex_store::engine::for_each_batch;

use crate::tree::{BLOCK, Kind, MAX_NEIGHBOURS, NodeId, Tree, grow};
use crate::{Planet, Subdivide};

/// The blocks that a thread takes at a time.
const BATCH: usize = 512;

impl<S: Subdivide> Planet<S> {
    /// Runs `rule` once on every leaf, and adds 1 to the tick.
    ///
    /// A leaf's neighbours are the leaves that touch it, whatever their resolution, so it is a
    /// neighbour of each of them. None is frozen. The result is the same on any number of threads.
    #[doc(alias = "step_simulation")]
    pub fn step(&mut self, rule: &impl Simulation<State = S>) {
        grow(&mut self.next_states, self.states.len(), S::EMPTY);
        let step =
            Step { tree: &self.tree, states: &self.states, seed: rule.seed(), tick: self.tick };
        let blocks = self.next_states.as_chunks_mut::<BLOCK>().0;
        let mut batches: Vec<_> = blocks.chunks_mut(BATCH).enumerate().collect();
        for_each_batch(&mut batches, 2, |batches| {
            batches.iter_mut().for_each(|(batch, next)| step.run(rule, *batch * BATCH, next));
        });
        std::mem::swap(&mut self.states, &mut self.next_states);
        self.tick = self.tick.wrapping_add(1);
    }
}

struct Step<'a, S> {
    tree: &'a Tree,
    states: &'a [S],
    seed: u64,
    tick: u64,
}

impl<S: Subdivide> Step<'_, S> {
    /// Nearly every leaf has six neighbours of its own weight. Telling the compiler so lets it unroll
    /// the rule, and drop whatever the rule does not read.
    fn run(&self, rule: &impl Simulation<State = S>, first_block: usize, next: &mut [[S; BLOCK]]) {
        let states = self.states;
        let (nodes, rings) = (&self.tree.nodes[..states.len()], &self.tree.rings[..states.len()]);
        let blocks = self.tree.blocks[first_block..].iter().zip(next);
        for (first, (block, next)) in (first_block * BLOCK..).step_by(BLOCK).zip(blocks) {
            let weight = Kind::weight_at(block.resolution);
            for place in set_bits(block.leaves & !block.bordering) {
                let id = first + place;
                let neighbours: [_; 6] = std::array::from_fn(|side| {
                    let other = rings[id][side] as usize;
                    Neighbour::on_planet(states[other], nodes[other].cell.into(), weight)
                });
                let context =
                    Context::on_planet(self.seed, self.tick, nodes[id].cell.into(), weight);
                next[place] = rule.next(states[id], &neighbours, &context);
            }
            for place in set_bits(block.bordering) {
                next[place] = self.next_at_border(rule, (first + place) as NodeId);
            }
        }
    }

    #[inline]
    fn next_at_border(&self, rule: &impl Simulation<State = S>, id: NodeId) -> S {
        let view = |id: NodeId| {
            let (cell, weight) = (self.tree.node(id).cell, self.tree.kind(id).weight());
            Neighbour::on_planet(self.states[id as usize], cell.into(), weight)
        };
        let (own, others) = (view(id), self.tree.neighbours(id));
        let mut neighbours = [own; MAX_NEIGHBOURS];
        neighbours.iter_mut().zip(others).for_each(|(neighbour, &other)| *neighbour = view(other));
        let context = Context::on_planet(self.seed, self.tick, own.id, own.weight);
        rule.next(own.state, &neighbours[..others.len()], &context)
    }
}
