//! Running a rule on the leaves of some blocks.
//!
//! A leaf is *among equals* if it has six neighbours, all of its own weight. Nearly every block is
//! *plain*: it is seven such leaves. A run of plain blocks is stepped by one loop with no branch,
//! in which the rule is written out seven times. What the rule works out from a neighbour is then
//! shared within the block, and a short rule is vectorised across blocks.
//!
//! The rule is compiled once for each resolution, and for other leaves once for each number of
//! neighbours. That lets the compiler drop whatever the rule does not read, and multiply where it
//! divides by a weight.
//!
//! A step also gives each block an *outcome*: a byte with a bit for each leaf that changed, and
//! [`EVENTFUL`].

use hex_core::{Schema, set_bits};
use hex_sim::{Context, Neighbour, Simulation, StepReport};

use crate::tree::{ACROSS, BLOCK, Block, HALO, Kind, MAX_NEIGHBOURS, Measures, Node, NodeId, Tree};

/// In an outcome, the bit that says that the rule counted an event there.
pub(super) const EVENTFUL: u8 = 1 << BLOCK;

const ALL_PLACES: u8 = EVENTFUL - 1;

/// In place of a resolution: the rule is compiled once for all of them.
const ANY_RESOLUTION: u8 = u8::MAX;

/// How many plain blocks have their results gathered on the stack at a time.
const TILE: usize = 32;

/// A larger state is written straight to its place, as its rule is seldom vectorised.
const MAX_TILED_BYTES: usize = 16;

pub(super) struct Step<'a, S, R> {
    pub(super) tree: &'a Tree,
    pub(super) states: &'a [S],
    pub(super) rule: &'a R,
    pub(super) seed: u64,
    pub(super) tick: u64,
}

/// An array of a method, with each of the numbers as its constant.
macro_rules! each_of {
    ($method:ident: $($number:literal)*) => { [$(Self::$method::<$number>),*] };
}

/// Runs a statement for each place of a block. Only a debug build makes a loop of it.
macro_rules! for_each_place {
    ($place:ident => $statement:expr) => {
        #[cfg(debug_assertions)]
        (0..BLOCK).for_each(|$place| $statement);
        #[cfg(not(debug_assertions))]
        for_each_place!($place in 0 1 2 3 4 5 6 => $statement);
    };
    ($place:ident in $($number:literal)* => $statement:expr) => {{
        $(let $place = $number; $statement;)*
    }};
}

/// Steps the leaves among equals of consecutive blocks, which are all plain unless there is only one.
type AmongEquals<T, S> = fn(&T, usize, &mut [[S; BLOCK]], &mut [u8], &mut StepReport);

impl<S: Schema, R: Simulation<State = S>> Step<'_, S, R> {
    /// Steps consecutive blocks from `first` on, and gives each a bit for each leaf that changed.
    pub(super) fn blocks(
        &self,
        first: usize,
        next: &mut [[S; BLOCK]],
        outcomes: &mut [u8],
    ) -> StepReport {
        let (kernels, blocks) = (Self::kernels(), &self.tree.blocks[first..][..next.len()]);
        let (mut report, mut nth) = (StepReport::default(), 0);
        while let Some(block) = blocks.get(nth) {
            let (index, end) = (first + nth, nth + run_length(&blocks[nth..]));
            let (next, outcomes) = (&mut next[nth..end], &mut outcomes[nth..end]);
            outcomes[0] = 0;
            if block.leaves & !block.bordering != 0 {
                let kernel = kernels[usize::from(block.resolution & 15)];
                kernel(self, index, next, outcomes, &mut report);
            }
            for place in set_bits(block.bordering) {
                let id = index * BLOCK + place;
                outcomes[0] |= self.any_leaf(id, &mut next[0][place], &mut report);
            }
            nth = end;
        }
        report.changed = count_changed(outcomes);
        report
    }

    /// Steps any leaves, and gives each an outcome as if it were alone in its block.
    pub(super) fn leaves(&self, ids: &[NodeId], next: &mut [S], outcomes: &mut [u8]) -> StepReport {
        let mut report = StepReport::default();
        // A loop with no branch to guess brings many leaves' links into the cache at once.
        std::hint::black_box(ids.iter().fold(0, |all, &id| all ^ self.tree.rings[id as usize][0]));
        for ((&id, next), outcome) in ids.iter().zip(next).zip(&mut *outcomes) {
            *outcome = self.any_leaf(id as usize, next, &mut report);
        }
        report.changed = count_changed(outcomes);
        report
    }

    /// The loop to use for each resolution. Debug builds and x86 processors without AVX2 get the
    /// same one for all, which takes less time to compile.
    fn kernels() -> [AmongEquals<Self, S>; 16] {
        cfg_select! {
            debug_assertions => { [Self::among_equals::<ANY_RESOLUTION>; 16] }
            any(target_arch = "x86", target_arch = "x86_64") => {
                let for_any = [Self::among_equals::<ANY_RESOLUTION> as AmongEquals<Self, S>; 16];
                let with_avx2 = each_of!(with_avx2: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
                if fearless_simd::Level::new().as_avx2().is_some() { with_avx2 } else { for_any }
            }
            _ => { each_of!(among_equals: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15) }
        }
    }

    #[cfg(all(not(debug_assertions), any(target_arch = "x86", target_arch = "x86_64")))]
    fn with_avx2<const RESOLUTION: u8>(
        &self,
        first: usize,
        next: &mut [[S; BLOCK]],
        outcomes: &mut [u8],
        report: &mut StepReport,
    ) {
        let avx2 = fearless_simd::Level::new().as_avx2().expect("it was chosen for this processor");
        fearless_simd::Simd::vectorize(
            avx2,
            #[inline(always)]
            || self.among_equals::<RESOLUTION>(first, next, outcomes, report),
        );
    }

    #[inline(always)]
    fn among_equals<const RESOLUTION: u8>(
        &self,
        first: usize,
        next: &mut [[S; BLOCK]],
        outcomes: &mut [u8],
        report: &mut StepReport,
    ) {
        let block = &self.tree.blocks[first];
        let resolution = if RESOLUTION == ANY_RESOLUTION { block.resolution } else { RESOLUTION };
        let weight = Kind::weight_at(resolution);
        if is_plain(block) {
            if const { size_of::<S>() > MAX_TILED_BYTES } {
                return self.plain_run(first, weight, next, outcomes, report);
            }
            // The compiler knows that nothing else points into locals, which lets it vectorise.
            let (mut states, mut bits, mut tally) =
                ([[S::EMPTY; BLOCK]; TILE], [0; TILE], StepReport::default());
            let tiles = next.chunks_mut(TILE).zip(outcomes.chunks_mut(TILE));
            for ((next, outcomes), first) in tiles.zip((first..).step_by(TILE)) {
                let (states, bits) = (&mut states[..next.len()], &mut bits[..next.len()]);
                self.plain_run(first, weight, states, bits, &mut tally);
                next.copy_from_slice(states);
                outcomes.copy_from_slice(bits);
            }
            return report.add(0, &tally.events);
        }
        for place in set_bits(block.leaves & !block.bordering) {
            let id = first * BLOCK + place;
            outcomes[0] |=
                self.leaf(id, &self.tree.rings[id], |_| weight, &mut next[0][place], report);
        }
    }

    #[inline(always)]
    fn plain_run(
        &self,
        first: usize,
        weight: u64,
        next: &mut [[S; BLOCK]],
        outcomes: &mut [u8],
        tally: &mut StepReport,
    ) {
        let Self { tree, states, rule, seed, tick } = *self;
        // Every link is a valid index already. Clamping it to `last` shows the compiler that, so
        // the loop needs no bounds check, which would stop it being vectorised.
        let last = states.len().checked_sub(1).expect("a planet has cells");
        let (states, nodes) = (&states[..=last], &tree.nodes[..=last]);
        let ids = first * BLOCK..(first + next.len()) * BLOCK;
        let measures = tree.measures[ids.clone()].as_chunks::<BLOCK>().0;
        let sites = nodes[ids.clone()].as_chunks::<BLOCK>().0.iter().zip(measures);
        let blocks = states[ids].as_chunks::<BLOCK>().0.iter().zip(&tree.halos[first..]).zip(sites);
        for (((own, halo), (own_nodes, measures)), (next, outcome)) in
            blocks.zip(next.iter_mut().zip(outcomes))
        {
            let mut near = Near { states: [S::EMPTY; _], ids: [0; _], weight, seed, tick };
            for place in 0..BLOCK {
                (near.states[place], near.ids[place]) = (own[place], own_nodes[place].cell.into());
            }
            for (place, &link) in (BLOCK..).zip(halo) {
                let link = last.min(link as usize);
                (near.states[place], near.ids[place]) = (states[link], nodes[link].cell.into());
            }
            let mut bits = 0;
            for_each_place!(place => {
                let site = (&own_nodes[place], &measures[place]);
                bits |= near.step(rule, place, site, &mut next[place], tally);
            });
            *outcome = bits;
        }
    }

    #[inline(always)]
    fn any_leaf(&self, id: usize, next: &mut S, report: &mut StepReport) -> u8 {
        let among: [_; MAX_NEIGHBOURS - 4] = each_of!(among: 5 6 7 8 9 10 11 12);
        let others = self.tree.neighbours(id as NodeId);
        match others.len() {
            6 => self.among::<6>(id, others, next, report),
            count => among[count - 5](self, id, others, next, report),
        }
    }

    #[inline(always)]
    fn among<const COUNT: usize>(
        &self,
        id: usize,
        others: &[NodeId],
        next: &mut S,
        report: &mut StepReport,
    ) -> u8 {
        let (others, kinds) =
            (others.first_chunk::<COUNT>(), &self.tree.kinds[..self.states.len()]);
        self.leaf(id, others.expect("it has that many"), |id| kinds[id].weight(), next, report)
    }

    /// Steps one leaf, and returns its part of its block's outcome.
    #[inline(always)]
    fn leaf<const COUNT: usize>(
        &self,
        id: usize,
        others: &[NodeId; COUNT],
        weight_of: impl Fn(usize) -> u64,
        next: &mut S,
        report: &mut StepReport,
    ) -> u8 {
        let Self { tree, states, rule, seed, tick } = *self;
        let nodes = &tree.nodes[..states.len()];
        let view =
            |id: usize| Neighbour::on_planet(states[id], nodes[id].cell.into(), weight_of(id));
        let own = view(id);
        let mut neighbours = [own; COUNT];
        for (neighbour, &other) in neighbours.iter_mut().zip(others) {
            *neighbour = view(other as usize);
        }
        let context = Context::on_planet(seed, tick, own.id, own.weight)
            .at(tree.measures[id].place(&nodes[id]));
        *next = rule.next(own.state, &neighbours, &context);
        note(id % BLOCK, &own.state, next, &context, report)
    }
}

/// A plain block and its halo, in the order of [`ACROSS`].
struct Near<S> {
    states: [S; BLOCK + HALO],
    ids: [u64; BLOCK + HALO],
    weight: u64,
    seed: u64,
    tick: u64,
}

impl<S: Schema> Near<S> {
    /// Steps one leaf, and returns its part of the block's outcome.
    #[inline(always)]
    fn step(
        &self,
        rule: &impl Simulation<State = S>,
        place: usize,
        (node, measures): (&Node, &Measures),
        next: &mut S,
        tally: &mut StepReport,
    ) -> u8 {
        let view = |at: usize| Neighbour::on_planet(self.states[at], self.ids[at], self.weight);
        let [a, b, c, d, e, f] = ACROSS[place];
        let context = Context::on_planet(self.seed, self.tick, self.ids[place], self.weight)
            .at(measures.place(node));
        *next = rule.next(
            self.states[place],
            &[view(a), view(b), view(c), view(d), view(e), view(f)],
            &context,
        );
        note(place, &self.states[place], next, &context, tally)
    }
}

#[inline]
fn is_plain(block: &Block) -> bool {
    block.leaves & !block.bordering == ALL_PLACES
}

/// How many of `blocks`, from the first on, are plain and of one resolution, or else 1.
#[inline]
fn run_length(blocks: &[Block]) -> usize {
    let sort = |it: &Block| u32::from_le_bytes([it.resolution, it.len, it.leaves, it.bordering]);
    let alike = blocks.iter().take_while(|block| sort(block) == sort(&blocks[0]));
    if is_plain(&blocks[0]) { alike.count() } else { 1 }
}

fn count_changed(outcomes: &[u8]) -> u64 {
    let (words, rest) = outcomes.as_chunks();
    let in_words = words
        .iter()
        .map(|&word| (u64::from_le_bytes(word) & u64::from_le_bytes([ALL_PLACES; 8])).count_ones());
    in_words
        .chain(rest.iter().map(|outcome| (outcome & ALL_PLACES).count_ones()))
        .sum::<u32>()
        .into()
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
