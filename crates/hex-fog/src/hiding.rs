//! A user's rule for what a player may know of a cell.

use hex_core::{Axial, Bitboard, ChunkKey, Schema};
use hex_store::engine::SharedPage;

/// Who is told of a cell. A fog's [`hide`](crate::Fog::hide) function is given one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sighting {
    /// The player.
    pub player: u16,
    /// Where the cell is.
    pub position: Axial,
    /// Whether the cell is in sight now, or else remembered.
    pub is_visible: bool,
}

pub(crate) trait Hiding<S: Schema>: Send + Sync {
    /// What the player may know of a cell.
    fn shown(&self, seen: Sighting, cell: S) -> S;

    /// Those of `cells` that are shown otherwise in sight than out of it. This loop is compiled
    /// together with the rule, so it reads no cell if the rule does not ask about sight.
    fn varying(
        &self,
        player: u16,
        key: ChunkKey,
        page: &SharedPage<S>,
        cells: &Bitboard,
    ) -> Bitboard {
        let mut found = Bitboard::EMPTY;
        for (row, (found, &cells)) in found.rows.iter_mut().zip(&cells.rows).enumerate() {
            for column in hex_core::set_bits(cells) {
                let slot = row * hex_core::CHUNK_SIDE + column;
                let (position, cell) = (key.position(slot), page.get(slot));
                let shown =
                    |is_visible| self.shown(Sighting { player, position, is_visible }, cell);
                *found |= u32::from(!shown(true).is_same(&shown(false))) << column;
            }
        }
        found
    }
}

impl<S: Schema, F: Fn(Sighting, S) -> S + Send + Sync> Hiding<S> for F {
    #[inline(always)]
    fn shown(&self, seen: Sighting, cell: S) -> S {
        self(seen, cell)
    }
}
