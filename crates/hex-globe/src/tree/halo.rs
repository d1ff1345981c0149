//! The twelve cells around a block, from which a step finds the neighbours of all seven nodes.
//!
//! ```text
//!       h h h
//!      h b b h         b: the seven nodes of a block
//!     h b b b h        h: its halo
//!      h b b h
//!       h h h
//! ```
//!
//! The children of every hexagon lie alike, so one table says which of these nineteen cells is
//! across each side of each node. A step then reads 12 links a block, where the rings have 42.

use super::{BLOCK, NodeId, Tree};
use crate::sides::{self, SIDES};

/// The cells that touch a block.
pub(crate) const HALO: usize = 12;

/// For each node of a block, and each of its sides, the place of the cell across it. The block's
/// own nodes come first, and then its halo.
pub(crate) const ACROSS: [[usize; 6]; BLOCK] = {
    /// Where a digit leads, on a grid whose rows are 8 cells long.
    const fn offset(digit: usize) -> isize {
        let [i, j] = sides::offset(digit);
        8 * i + j
    }
    let (mut offsets, mut known) = ([0; BLOCK + HALO], 0);
    while known < BLOCK {
        offsets[known] = offset(known);
        known += 1;
    }
    let (mut across, mut i) = ([[0; 6]; BLOCK], 0);
    while i < 6 * BLOCK {
        let (target, mut place) = (offset(i / 6) + offset(SIDES[i % 6]), 0);
        while place < known && offsets[place] != target {
            place += 1;
        }
        known += (place == known) as usize;
        (offsets[place], across[i / 6][i % 6]) = (target, place);
        i += 1;
    }
    across
};

impl Tree {
    /// Copies to its block's halo the links of a leaf that has six neighbours of its own weight.
    pub(super) fn refresh_halo(&mut self, id: NodeId) {
        let (id, halo) = (id as usize, &mut self.halos[id as usize / BLOCK]);
        for (place, link) in ACROSS[id % BLOCK].into_iter().zip(self.rings[id]) {
            match place.checked_sub(BLOCK) {
                Some(outside) => halo[outside] = link,
                None => debug_assert_eq!(link as usize, id - id % BLOCK + place),
            }
        }
    }
}
