//! Running a rule on the leaves of some blocks.
//!
//! Nearly every block is *plain*: seven leaves, each among six of its own weight. The rule is
//! compiled for those once for each resolution, and for the other leaves once for each number of
//! neighbours. That lets the compiler unroll it, drop whatever it does not read, and multiply where
//! it divides by a weight.

use hex_core::{Schema, set_bits};
use hex_sim::{Context, Neighbour, Simulation, StepReport};

use crate::tree::{ACROSS, BLOCK, HALO, Kind, MAX_NEIGHBOURS, NodeId, Tree};

/// In the outcome of a block, the bit that says that the rule counted an event there.
pub(super) const EVENTFUL: u8 = 1 << BLOCK;

const ALL_PLACES: u8 = EVENTFUL - 1;

/// Debug builds compile the rule once for all resolutions, as they care more for the time to build.
const ANY_RESOLUTION: u8 = u8::MAX;

pub(super) struct Step<'a, S, R> {
    pub(super) tree: &'a Tree,
    pub(super) states: &'a [S],
    pub(super) rule: &'a R,
    pub(super) seed: u64,
    pub(super) tick: u64,
}

/// Blocks to step, and for each of them where its results go.
pub(super) struct Batch<'a, S> {
    pub(super) blocks: &'a [u32],
    pub(super) next: &'a mut [[S; BLOCK]],
    pub(super) outcomes: &'a mut [u8],
}

/// An array of a method, with each of the numbers as its constant.
macro_rules! each_of {
    ($method:ident: $($number:literal)*) => { [$(Self::$method::<$number>),*] };
}

impl<S: Schema, R: Simulation<State = S>> Step<'_, S, R> {
    pub(super) fn run(&self, mut batch: Batch<S>) -> StepReport {
        #[cfg(not(debug_assertions))]
        let plain_run = each_of!(plain_run: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        #[cfg(debug_assertions)]
        let plain_run = [Self::plain_run::<ANY_RESOLUTION>; 16];
        let (mut report, mut nth) = (StepReport::default(), 0);
        while let Some(&index) = batch.blocks.get(nth) {
            let block = &self.tree.blocks[index as usize];
            if block.leaves & !block.bordering == ALL_PLACES {
                nth = plain_run[usize::from(block.resolution & 15)](
                    self,
                    &mut batch,
                    nth,
                    &mut report,
                );
            } else {
                batch.outcomes[nth] = match block.leaves {
                    0 => 0,
                    _ => self.other_block(index as usize, &mut batch.next[nth], &mut report),
                };
                nth += 1;
            }
        }
        let changed: u32 =
            batch.outcomes.iter().map(|outcome| (outcome & ALL_PLACES).count_ones()).sum();
        report.changed = changed.into();
        report
    }

    /// Steps the blocks of the batch from `first` on while they are plain and of one resolution, and
    /// returns where it stopped.
    fn plain_run<const RESOLUTION: u8>(
        &self,
        batch: &mut Batch<S>,
        first: usize,
        report: &mut StepReport,
    ) -> usize {
        let (near, mut tally) = (self.near(), StepReport::default());
        let results = batch.next[first..].iter_mut().zip(&mut batch.outcomes[first..]);
        let resolution = match RESOLUTION {
            ANY_RESOLUTION => self.tree.blocks[batch.blocks[first] as usize].resolution,
            known => known,
        };
        let (weight, mut end) = (Kind::weight_at(resolution), first);
        for (&index, (next, outcome)) in batch.blocks[first..].iter().zip(results) {
            let block = &near.tree.blocks[index as usize];
            if (block.leaves & !block.bordering, block.resolution) != (ALL_PLACES, resolution) {
                break;
            }
            *outcome = near.among_equals(index as usize, ALL_PLACES, weight, next, &mut tally);
            end += 1;
        }
        report.add(0, &tally.events);
        end
    }

    /// Steps the leaves of a block that is not plain, and returns its outcome.
    #[inline(never)]
    fn other_block(&self, index: usize, next: &mut [S; BLOCK], report: &mut StepReport) -> u8 {
        let at_border: [_; MAX_NEIGHBOURS - 4] = each_of!(at_border: 5 6 7 8 9 10 11 12);
        let (block, mut outcome) = (&self.tree.blocks[index], 0);
        let places = block.leaves & !block.bordering;
        if places != 0 {
            outcome = self.near().among_equals(
                index,
                places,
                Kind::weight_at(block.resolution),
                next,
                report,
            );
        }
        for place in set_bits(block.bordering) {
            let others = self.tree.neighbours((index * BLOCK + place) as NodeId);
            outcome |= at_border[others.len() - 5](
                self,
                index * BLOCK + place,
                others,
                &mut next[place],
                report,
            );
        }
        outcome
    }

    /// A copy in locals, which the compiler knows that no result is written over.
    #[inline(always)]
    fn near(&self) -> Self {
        Self { ..*self }
    }

    /// Steps those `places` of a block, which each have six neighbours of their own `weight`.
    #[inline(always)]
    fn among_equals(
        &self,
        index: usize,
        places: u8,
        weight: u64,
        next: &mut [S; BLOCK],
        tally: &mut StepReport,
    ) -> u8 {
        let Self { tree, states, rule, seed, tick } = *self;
        let (nodes, measures) = (&tree.nodes[..states.len()], &tree.measures[..states.len()]);
        let (own, measures) =
            (&nodes.as_chunks::<BLOCK>().0[index], &measures.as_chunks::<BLOCK>().0[index]);
        let (mut near, mut ids) = ([S::EMPTY; BLOCK + HALO], [0; BLOCK + HALO]);
        near[..BLOCK].copy_from_slice(&states.as_chunks::<BLOCK>().0[index]);
        ids.iter_mut().zip(own).for_each(|(id, node)| *id = node.cell.into());
        for (place, &link) in (BLOCK..).zip(&tree.halos[index]) {
            (near[place], ids[place]) = (states[link as usize], nodes[link as usize].cell.into());
        }
        let mut outcome = 0;
        for (place, across) in ACROSS.iter().enumerate() {
            if places >> place & 1 != 0 {
                let view = |side: usize| {
                    Neighbour::on_planet(near[across[side]], ids[across[side]], weight)
                };
                let neighbours = [view(0), view(1), view(2), view(3), view(4), view(5)];
                let context = Context::on_planet(seed, tick, ids[place], weight)
                    .at(measures[place].place(&own[place]));
                next[place] = rule.next(near[place], &neighbours, &context);
                outcome |= note(place, &near[place], &next[place], &context, tally);
            }
        }
        outcome
    }

    fn at_border<const COUNT: usize>(
        &self,
        id: usize,
        others: &[NodeId],
        next: &mut S,
        report: &mut StepReport,
    ) -> u8 {
        let Self { tree, states, rule, seed, tick } = *self;
        let (nodes, kinds) = (&tree.nodes[..states.len()], &tree.kinds[..states.len()]);
        let view =
            |id: usize| Neighbour::on_planet(states[id], nodes[id].cell.into(), kinds[id].weight());
        let own = view(id);
        let mut neighbours = [own; COUNT];
        for (neighbour, &other) in neighbours.iter_mut().zip(&others[..COUNT]) {
            *neighbour = view(other as usize);
        }
        let context = Context::on_planet(seed, tick, own.id, own.weight)
            .at(tree.measures[id].place(&nodes[id]));
        *next = rule.next(own.state, &neighbours, &context);
        note(id % BLOCK, &own.state, next, &context, report)
    }
}

/// Adds a leaf's events to `tally`, and returns its part of its block's outcome.
#[inline(always)]
fn note<S: Schema>(
    place: usize,
    old: &S,
    new: &S,
    context: &Context,
    tally: &mut StepReport,
) -> u8 {
    let events = context.events();
    tally.add(0, &events);
    let is_eventful = events.iter().fold(0, |all, count| all | count) != 0;
    u8::from(!old.is_same(new)) << place | u8::from(is_eventful) << BLOCK
}
