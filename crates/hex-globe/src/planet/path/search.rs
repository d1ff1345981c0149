//! The search under routes and fields: Dijkstra's, or A*, with rounded ranks.
//!
//! A leaf's *label* is the cheapest cost to it so far. No step into a leaf costs less than some
//! amount, its *grain*, so leaves whose labels differ by less than that cannot improve each other.
//! A leaf's rank in the queue is therefore its label rounded down to a grain. Hundreds of leaves
//! then share a rank, and are expanded as one batch with no comparisons between them. Each
//! resolution has its own grain, as steps between finer leaves are shorter.
//!
//! With an estimate added to the ranks, a label can still fall after its leaf was expanded. The
//! leaf is then expanded again, so the rounding never changes an answer.

use std::fmt;

use h3o::CellIndex;
use hex_core::{Schema, set_bits};
use hex_path::engine::{Queue, Ranked};

use super::lengths::shortest_step;
use super::pricing::{COST_LIMIT, Pricing, UNREACHED};
use super::{Movement, Route};
use crate::PlanetError;
use crate::tree::{BLOCK, MAX_NEIGHBOURS, NodeId};

/// The memory of searches on planets. Keep one for each thread, and reuse it.
///
/// It takes 9 bytes for each leaf of the planet, and 9 more once it has made a field.
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::{PathRequest, PathScratch, Walkable, astar_path};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
/// # let walk = Walkable::new(is_open);
/// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
/// let mut scratch = PathScratch::new();
/// let out = astar_path(&planet, PathRequest::new(paris, pole), &walk, &mut scratch)?.clone();
/// let back = astar_path(&planet, PathRequest::new(pole, paris), &walk, &mut scratch)?;
/// assert_eq!(out.cost, back.cost);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct PathScratch {
    /// The label of each node, or [`UNREACHED`].
    pub(super) labels: Vec<u64>,
    /// By node, in a field: the index of the neighbour that its label came from.
    pub(super) ways: Vec<Option<CellIndex>>,
    /// A bit for each block in which a node has a label.
    touched: Vec<u64>,
    /// Whether `touched` may be incomplete, because a rule failed or panicked within a batch.
    has_stray_labels: bool,
    queue: Queue<Offer, 11>,
    /// The leaves of the lowest rank.
    pub(super) batch: Vec<NodeId>,
    /// The steps from the batch to leaves with higher labels.
    steps: Vec<[NodeId; 2]>,
    /// The leaves whose labels the batch has lowered.
    lowered: Vec<Offer>,
    pub(super) route: Route,
}

impl PathScratch {
    /// A scratch that has no memory yet.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{PathScratch, Walkable, movement_range};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
    /// # let walk = Walkable::new(is_open);
    /// let mut scratch = PathScratch::new(); // It grows to fit the planet on first use.
    /// assert_eq!(movement_range(&planet, paris, 1, &walk, &mut scratch)?.cell_count(), 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new() -> Self {
        Self {
            labels: Vec::new(),
            ways: Vec::new(),
            touched: Vec::new(),
            has_stray_labels: false,
            queue: Queue::new(),
            batch: Vec::new(),
            steps: Vec::new(),
            lowered: Vec::new(),
            route: Route::none(),
        }
    }

    /// The blocks in which the last search reached a leaf.
    pub(super) fn touched_blocks(&self) -> impl Iterator<Item = usize> {
        blocks_of(&self.touched)
    }

    fn reset(&mut self, node_count: usize) {
        for block in blocks_of(&self.touched) {
            self.labels[block * BLOCK..][..BLOCK].fill(UNREACHED);
        }
        if std::mem::take(&mut self.has_stray_labels) {
            self.labels.clear();
        }
        self.touched.clear();
        self.touched.resize((node_count / BLOCK).div_ceil(64), 0);
        self.labels.resize(node_count, UNREACHED);
        self.queue.clear();
    }
}

fn blocks_of(bits: &[u64]) -> impl Iterator<Item = usize> {
    bits.iter().enumerate().flat_map(|(word, &bits)| set_bits(bits).map(move |bit| word * 64 + bit))
}

impl Default for PathScratch {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for PathScratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PathScratch").finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, Default)]
struct Offer {
    rank: u64,
    id: NodeId,
    /// The low bits of the label that was offered. If the leaf's differ, it has had a better offer.
    check: u32,
}

impl Ranked for Offer {
    #[inline(always)]
    fn queue_rank(self) -> u64 {
        self.rank
    }
}

/// What a search is for.
pub(super) trait Purpose {
    /// Whether labels are the costs of going to the sources, and not from them.
    const IS_INWARD: bool;
    /// Whether to record in [`PathScratch::ways`] where each label came from.
    const KEEPS_WAYS: bool;
    /// How many times to halve the grain.
    const FINENESS: u32;

    /// A cost that the rest of the way from a leaf is not below.
    fn estimate(&self, id: NodeId) -> u64;
}

pub(super) struct Search<'a, S: Schema, M, P> {
    pub(super) pricing: Pricing<'a, S, M>,
    pub(super) purpose: P,
    pub(super) scratch: &'a mut PathScratch,
    /// By resolution, the bits of a cost that a rank keeps.
    masks: [u64; 16],
    /// The low bits that no resolution on the planet keeps.
    shift: u32,
    /// The rank of the batch.
    floor: u64,
}

impl<'a, S: Schema, M: Movement<S>, P: Purpose> Search<'a, S, M, P> {
    pub(super) fn new(
        pricing: Pricing<'a, S, M>,
        purpose: P,
        sources: &[NodeId],
        scratch: &'a mut PathScratch,
    ) -> Self {
        let (tree, radius_m) = (&pricing.planet.tree, pricing.planet.radius_m());
        let is_by_distance = pricing.rule.is_by_distance();
        scratch.reset(pricing.leaves.len());
        if P::KEEPS_WAYS {
            scratch.ways.resize(scratch.labels.len(), None);
        }
        let masks = std::array::from_fn(|resolution| {
            let shortest_mm = (shortest_step(resolution as u8) * radius_m * 1000.0) as u64;
            let factor = if is_by_distance { shortest_mm.max(1) } else { 1 };
            let grain = factor.saturating_mul(pricing.min_cost.into());
            u64::MAX << grain.ilog2().saturating_sub(P::FINENESS)
        });
        let shift = masks[usize::from(*tree.resolutions().end())].trailing_zeros();
        let mut search = Self { pricing, purpose, scratch, masks, shift, floor: 0 };
        search.scratch.lowered.clear();
        for &id in sources {
            search.scratch.labels[id as usize] = 0;
            search.scratch.lowered.push(Offer { rank: 0, id, check: 0 });
        }
        search.enqueue(sources.len());
        search
    }

    /// Moves the leaves of the lowest rank to the batch, and returns a cost that no route through
    /// them, or through any leaf still in the queue, is below.
    pub(super) fn next_batch(&mut self) -> Option<u64> {
        let PathScratch { queue, batch, labels, .. } = &mut *self.scratch;
        batch.clear();
        while batch.is_empty() {
            self.floor = queue.take_lowest(|offers| {
                for offers in offers.chunks(64) {
                    let fresh =
                        mask(offers, |offer| labels[offer.id as usize] as u32 == offer.check);
                    batch.extend(set_bits(fresh).map(|place| offers[place].id));
                }
            })?;
        }
        Some(self.floor << self.shift)
    }

    /// Steps out of every leaf of the batch.
    ///
    /// It takes several short passes, in which no branch and no address depends on a label. So the
    /// processor can wait for the memory of many leaves at once.
    pub(super) fn expand_batch(&mut self) -> Result<(), PlanetError> {
        let step_count = self.list_steps()?;
        self.scratch.has_stray_labels = true;
        let offer_count = self.take_steps(step_count)?;
        self.enqueue(offer_count);
        self.scratch.has_stray_labels = false;
        Ok(())
    }

    /// Lists the steps that could lower a label, and returns how many there are.
    #[inline(never)]
    fn list_steps(&mut self) -> Result<usize, PlanetError> {
        let PathScratch { labels, batch, steps, .. } = &mut *self.scratch;
        steps.resize(steps.len().max(batch.len() * MAX_NEIGHBOURS), [0; 2]);
        let (labels, steps, mut count) = (&labels[..], &mut steps[..], 0);
        for &id in &*batch {
            let neighbours = self.pricing.planet.tree.neighbours(id);
            if let Some(six) = neighbours.as_array::<6>() {
                steps[count..][..6].copy_from_slice(&six.map(|other| [id, other]));
                count += 6;
            } else {
                std::hint::cold_path();
                neighbours.iter().zip(&mut steps[count..]).for_each(|(&to, step)| *step = [id, to]);
                count += neighbours.len();
            }
        }
        if batch.iter().any(|&id| labels[id as usize] >= COST_LIMIT) {
            return Err(PlanetError::CostTooLarge);
        }
        Ok(keep(&mut steps[..count], |[id, other]| labels[other as usize] > labels[id as usize]))
    }

    /// Lowers labels by the first `count` steps, and returns how many offers that makes.
    #[inline(never)]
    fn take_steps(&mut self, count: usize) -> Result<usize, PlanetError> {
        let pricing = Pricing::new(self.pricing.planet, self.pricing.rule);
        let PathScratch { labels, ways, steps, lowered, .. } = &mut *self.scratch;
        lowered.resize(lowered.len().max(count), Offer::default());
        let (labels, ways) = (&mut labels[..pricing.leaves.len()], &mut ways[..]);
        for (&[id, other], offer) in steps[..count].iter().zip(&mut *lowered) {
            let (from, to) = if P::IS_INWARD { (other, id) } else { (id, other) };
            let offered = labels[id as usize] + pricing.cost(from, to)?;
            let theirs = labels[other as usize];
            labels[other as usize] = offered.min(theirs);
            let rank = std::hint::select_unpredictable(offered < theirs, offered, u64::MAX);
            *offer = Offer { rank, id: other, check: offered as u32 };
            if P::KEEPS_WAYS {
                let (way, cell) = (ways[other as usize], pricing.cell(id));
                let wins_tie = u64::from(cell) < way.map_or(0, u64::from);
                let wins = offered < theirs + u64::from(wins_tie);
                ways[other as usize] = std::hint::select_unpredictable(wins, Some(cell), way);
            }
        }
        Ok(keep(&mut lowered[..count], |offer| offer.rank == labels[offer.id as usize]))
    }

    /// Queues the first `count` offers, whose ranks are still their labels.
    #[inline(never)]
    fn enqueue(&mut self, count: usize) {
        let PathScratch { lowered, touched, queue, .. } = &mut *self.scratch;
        let (kinds, touched) = (&self.pricing.planet.tree.kinds[..], &mut touched[..]);
        for offer in &mut lowered[..count] {
            let block = offer.id as usize / BLOCK;
            touched[block / 64] |= 1 << (block % 64);
            let mask = self.masks[usize::from(kinds[offer.id as usize].resolution())];
            let rank = ((offer.rank + self.purpose.estimate(offer.id)) & mask) >> self.shift;
            offer.rank = rank.max(self.floor);
        }
        lowered[..count].iter().for_each(|&offer| queue.push(offer));
    }
}

/// Moves the items that are wanted to the front, in order, and returns how many they are.
#[inline(always)]
fn keep<T: Copy>(items: &mut [T], is_wanted: impl Fn(T) -> bool) -> usize {
    let mut count = 0;
    for first in (0..items.len()).step_by(64) {
        for place in set_bits(mask(&items[first..items.len().min(first + 64)], &is_wanted)) {
            items[count] = items[first + place];
            count += 1;
        }
    }
    count
}

/// A bit for each of up to 64 items that is wanted.
#[inline(always)]
fn mask<T: Copy>(items: &[T], is_wanted: impl Fn(T) -> bool) -> u64 {
    items.iter().rev().fold(0, |bits, &item| 2 * bits + u64::from(is_wanted(item)))
}
