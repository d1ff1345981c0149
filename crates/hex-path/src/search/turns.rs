//! The six directions, numbered so that the three ahead of any one are consecutive.

use hex_core::{Axial, CHUNK_SIDE, Direction};

use super::Node;

/// The directions by *turn*, clockwise with one repeated at each end. A cell that was arrived at
/// in the direction of index `i` has the turns from `i` to `i + 2` ahead of it.
pub(crate) const TURNS: [Direction; 8] = {
    let [east, south_east, south_west, west, north_west, north_east] = Direction::ALL;
    [north_east, east, south_east, south_west, west, north_west, north_east, east]
};

/// For each turn: the index of its direction.
pub(super) const WAYS: [u32; TURNS.len()] = BY_TURN.0;

/// For each turn: what it adds to an [inner](is_inner) node.
pub(crate) const STRIDES: [i32; TURNS.len()] = BY_TURN.1;

const OFFSETS: [Axial; TURNS.len()] = BY_TURN.2;

const BY_TURN: ([u32; TURNS.len()], [i32; TURNS.len()], [Axial; TURNS.len()]) = {
    let (mut ways, mut strides, mut offsets, mut turn) = ([0; _], [0; _], [Axial::ORIGIN; _], 0);
    while turn < TURNS.len() {
        let offset = TURNS[turn].offset();
        (ways[turn], offsets[turn]) = (TURNS[turn].index() as u32, offset);
        strides[turn] = offset.q * CHUNK_SIDE as i32 + offset.r;
        turn += 1;
    }
    (ways, strides, offsets)
};

/// Whether a node is off its chunk's border, so that the positions around it share its chunk.
#[inline(always)]
pub(crate) fn is_inner(node: Node) -> bool {
    let is_inner = |coordinate: usize| (coordinate + 1) % CHUNK_SIDE > 1;
    is_inner(node as usize) & is_inner(node as usize / CHUNK_SIDE)
}

/// The neighbour of a position that is known to have one.
#[inline(always)]
pub(crate) fn beside(position: Axial, turn: usize) -> Axial {
    let offset = OFFSETS[turn % TURNS.len()];
    Axial::new(position.q.wrapping_add(offset.q), position.r.wrapping_add(offset.r))
}

/// The neighbour that a position is [`beside`].
#[inline(always)]
pub(crate) fn behind(position: Axial, turn: usize) -> Axial {
    let offset = OFFSETS[turn % TURNS.len()];
    Axial::new(position.q.wrapping_sub(offset.q), position.r.wrapping_sub(offset.r))
}
