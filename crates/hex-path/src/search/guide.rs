//! What tells the kinds of search by cells apart.

use hex_core::Axial;

/// What makes a search a route search or one of the two kinds of field.
pub(crate) trait Guide {
    /// Whether the search runs against the direction of travel.
    const BACKWARD: bool;

    /// Whether it stops at a goal, and so need not expand all the cells of its last rank.
    const HAS_GOAL: bool;

    /// For each of [`TURNS`](super::TURNS), the step's *detour*: how many times the minimum cost it
    /// adds to the rank, at the least. That is 0 towards a goal, 1 sideways and 2 away. With no
    /// goal it is always 1.
    #[inline(always)]
    fn detours(&self, _position: Axial) -> [u8; 8] {
        [1; 8]
    }

    /// Whether a dive from a cell should take the more clockwise of two equally good steps.
    #[inline(always)]
    fn veers_clockwise(&self, _position: Axial) -> bool {
        true
    }

    /// The turn, 0 or 1, at which trying all six steps begins.
    #[inline(always)]
    fn first_turn(&self) -> usize {
        1
    }
}

/// The guide of a field in which travel leads away from the sources.
pub(crate) struct Outward;

impl Guide for Outward {
    const BACKWARD: bool = false;
    const HAS_GOAL: bool = false;
}

/// The guide of a field in which travel leads to the sources.
pub(crate) struct Inward;

impl Guide for Inward {
    const BACKWARD: bool = true;
    const HAS_GOAL: bool = false;
}
