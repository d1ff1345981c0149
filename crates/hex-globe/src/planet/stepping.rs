//! Running a rule on the leaves.

use hex_core::{Schema, set_bits};
use hex_sim::{Context, Neighbour, Simulation};
use hex_store::engine::for_each_batch;

use crate::Planet;
use crate::tree::{ACROSS, BLOCK, HALO, Kind, MAX_NEIGHBOURS, NodeId, Tree, grow};

/// The blocks that a thread takes at a time.
const BATCH: usize = 512;

impl<S: Schema> Planet<S> {
    /// Runs `rule` once on every leaf, and adds 1 to the tick.
    ///
    /// A leaf's neighbours are the leaves that touch it, whatever their resolution, so it is a
    /// neighbour of each of them. None is frozen. The result is the same on any number of threads.
    #[doc(alias = "step_simulation")]
    pub fn step(&mut self, rule: &impl Simulation<State = S>) {
        self.tidy();
        self.changes.note_all();
        grow(&mut self.next_states, self.states.len(), S::EMPTY);
        let (seed, tick) = (rule.seed(), self.tick);
        let step = Step { tree: &self.tree, states: &self.states, rule, seed, tick };
        let blocks = self.next_states.as_chunks_mut::<BLOCK>().0;
        let mut batches: Vec<_> = blocks.chunks_mut(BATCH).enumerate().collect();
        for_each_batch(&mut batches, 2, |batches| {
            batches.iter_mut().for_each(|(batch, next)| step.run(*batch * BATCH, next));
        });
        std::mem::swap(&mut self.states, &mut self.next_states);
        self.tick = self.tick.wrapping_add(1);
    }
}

struct Step<'a, S, R> {
    tree: &'a Tree,
    states: &'a [S],
    rule: &'a R,
    seed: u64,
    tick: u64,
}

/// An array of a method, with each of the numbers as its constant.
macro_rules! each_of {
    ($method:ident: $($number:literal)*) => { [$(Self::$method::<$number>),*] };
}

/// The rule is compiled for each resolution and for each number of neighbours. That lets the
/// compiler unroll it, drop whatever it does not read, and multiply where it divides by a weight.
impl<S: Schema, R: Simulation<State = S>> Step<'_, S, R> {
    fn run(&self, mut first_block: usize, mut next: &mut [[S; BLOCK]]) {
        let among_equals = each_of!(among_equals: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        let at_border: [_; MAX_NEIGHBOURS - 4] = each_of!(at_border: 5 6 7 8 9 10 11 12);
        let blocks = &self.tree.blocks[first_block..][..next.len()];
        for run in blocks.chunk_by(|a, b| a.resolution == b.resolution) {
            let next = next.split_off_mut(..run.len()).expect("the runs add up to the batch");
            among_equals[usize::from(run[0].resolution)](self, first_block, next);
            for (index, (block, next)) in (first_block..).zip(run.iter().zip(next)) {
                for place in set_bits(block.bordering) {
                    let id = (index * BLOCK + place) as NodeId;
                    let others = self.tree.neighbours(id);
                    next[place] = at_border[others.len() - 5](self, id, others);
                }
            }
            first_block += run.len();
        }
    }

    /// Steps the leaves that have six neighbours of their own weight, as nearly all do.
    fn among_equals<const RESOLUTION: u8>(&self, first_block: usize, next: &mut [[S; BLOCK]]) {
        let Self { tree, states, rule, seed, tick } = *self;
        let (nodes, weight) = (&tree.nodes[..states.len()], const { Kind::weight_at(RESOLUTION) });
        let blocks = tree.blocks[first_block..].iter().zip(&tree.halos[first_block..]);
        for (index, ((block, halo), next)) in (first_block..).zip(blocks.zip(next)) {
            let places = block.leaves & !block.bordering;
            if places == 0 {
                continue;
            }
            let (mut near, mut ids) = ([S::EMPTY; BLOCK + HALO], [0; BLOCK + HALO]);
            near[..BLOCK].copy_from_slice(&states[index * BLOCK..][..BLOCK]);
            for (id, node) in ids.iter_mut().zip(&nodes[index * BLOCK..][..BLOCK]) {
                *id = node.cell.into();
            }
            for (place, &link) in (BLOCK..).zip(halo) {
                (near[place], ids[place]) =
                    (states[link as usize], nodes[link as usize].cell.into());
            }
            for (place, across) in ACROSS.iter().enumerate() {
                if places >> place & 1 != 0 {
                    let view = |side: usize| {
                        Neighbour::on_planet(near[across[side]], ids[across[side]], weight)
                    };
                    let neighbours = [view(0), view(1), view(2), view(3), view(4), view(5)];
                    let context = Context::on_planet(seed, tick, ids[place], weight);
                    next[place] = rule.next(near[place], &neighbours, &context);
                }
            }
        }
    }

    fn at_border<const COUNT: usize>(&self, id: NodeId, others: &[NodeId]) -> S {
        let Self { tree, states, rule, seed, tick } = *self;
        let (nodes, kinds) = (&tree.nodes[..states.len()], &tree.kinds[..states.len()]);
        let view =
            |id: usize| Neighbour::on_planet(states[id], nodes[id].cell.into(), kinds[id].weight());
        let own = view(id as usize);
        let mut neighbours = [own; COUNT];
        for (neighbour, &other) in neighbours.iter_mut().zip(&others[..COUNT]) {
            *neighbour = view(other as usize);
        }
        rule.next(own.state, &neighbours, &Context::on_planet(seed, tick, own.id, own.weight))
    }
}
