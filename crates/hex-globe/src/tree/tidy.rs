//! Putting blocks back in order.
//!
//! A new block takes any free place, so a moving camera scatters neighbours across memory, and a
//! step then takes more than twice as long. No result depends on where a block lies.

use super::{BASE_BLOCKS, BLOCK, NONE, NodeId, Tree};

/// Where each block goes. Moving them in place spares a second copy of the planet.
pub(crate) struct Moves {
    /// For each new index in turn, the index to swap it with.
    swaps: Vec<u32>,
    /// By old index, the new one. A free block has 0.
    targets: Vec<u32>,
}

impl Moves {
    /// `sources` has the old index of each block that is in use, in the new order.
    fn new(sources: Vec<u32>, block_count: usize) -> Self {
        let mut targets = vec![0; block_count];
        let mut held: Vec<_> = (0..block_count as u32).collect();
        let mut places = held.clone();
        let swap = |(target, source): (usize, u32)| {
            let (place, displaced) = (places[source as usize], held[target]);
            (held[place as usize], places[displaced as usize]) = (displaced, place);
            targets[source as usize] = target as u32;
            place
        };
        Self { swaps: sources.into_iter().enumerate().map(swap).collect(), targets }
    }

    /// Reorders `items`, of which each block has `N`.
    pub(crate) fn apply<const N: usize, T>(&self, items: &mut Vec<T>) {
        let blocks = items.as_chunks_mut::<N>().0;
        self.swaps.iter().enumerate().for_each(|(to, &from)| blocks.swap(to, from as usize));
        cut(items, N * self.swaps.len());
    }

    pub(super) fn relink(&self, links: &mut [NodeId]) {
        const LEN: NodeId = BLOCK as NodeId;
        for link in links.iter_mut().filter(|link| **link != NONE) {
            let target = self.targets.get((*link / LEN) as usize).unwrap_or(&0);
            *link = target * LEN + *link % LEN;
        }
    }
}

/// Shortens `items` to at most `len`, and gives back the memory beyond an eighth in hand.
pub(crate) fn cut<T>(items: &mut Vec<T>, len: usize) {
    items.truncate(len);
    items.shrink_to(len + len / 8);
}

impl Tree {
    /// Whether transitions have touched an eighth of the blocks. Waiting for that, tidying adds
    /// little to what they cost.
    pub(crate) fn is_untidy(&self) -> bool {
        self.untidy_blocks > self.blocks.len() / 8
    }

    /// Orders the blocks by resolution, and drops the free ones. The plain blocks of a resolution
    /// come first, by index, as one run for a step. The others follow with their like, so that the
    /// processor guesses a step's branches right.
    pub(crate) fn tidy(&mut self) -> Moves {
        let (mut sources, mut start): (Vec<_>, _) = ((0..BASE_BLOCKS as u32).collect(), 0);
        while start < sources.len() {
            let end = sources.len();
            for nth in start..end {
                let source = sources[nth] as usize;
                let refined = hex_core::set_bits(self.blocks[source].refined());
                sources.extend(refined.map(|place| self.child_blocks[source * BLOCK + place]));
            }
            if start > 0 {
                sources[start..end].sort_by_key(|&source| {
                    let block = &self.blocks[source as usize];
                    (block.bordering, !block.leaves)
                });
            }
            start = end;
        }
        let moves = Moves::new(sources, self.blocks.len());
        moves.apply::<1, _>(&mut self.blocks);
        moves.apply::<1, _>(&mut self.halos);
        moves.apply::<BLOCK, _>(&mut self.nodes);
        moves.apply::<BLOCK, _>(&mut self.measures);
        moves.apply::<BLOCK, _>(&mut self.child_blocks);
        moves.apply::<BLOCK, _>(&mut self.rings);
        moves.apply::<BLOCK, _>(&mut self.kinds);
        for block in self.child_blocks.iter_mut().filter(|block| **block != NONE) {
            *block = moves.targets[*block as usize];
        }
        for block in &mut self.blocks {
            moves.relink(std::slice::from_mut(&mut block.parent));
        }
        moves.relink(self.halos.as_flattened_mut());
        moves.relink(self.rings.as_flattened_mut());
        self.borders.reorder(&moves);
        (self.free_blocks, self.untidy_blocks) = (Vec::new(), 0);
        moves
    }
}
