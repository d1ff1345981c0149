//! The ring of cells just outside a chunk, which its border cells have as neighbours.
//!
//! Six chunks each supply a part of the ring. The other two corners touch no cell of the chunk.
//!
//! ```text
//!            column -1    columns 0 to 31    column 32
//! row -1                  West               SouthWest
//!                       +-----------------+
//! rows 0     NorthWest  | the chunk       |  SouthEast
//! to 31                 +-----------------+
//! row 32     NorthEast    East
//! ```

use std::ops::BitXor;

use hex_core::{Border, Direction};

/// A set of the cells just outside a chunk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Halo {
    /// Row -1.
    pub(crate) before: u32,
    /// Row 32.
    pub(crate) after: u32,
    /// Column -1: bit `i` is row `i`, from 0 to 32.
    pub(crate) low: u64,
    /// Column 32: bit `i + 1` is row `i`, from -1 to 31.
    pub(crate) high: u64,
}

impl Halo {
    /// Entry `i` is the part of a chunk's halo that one neighbour supplies, where the chunk lies in
    /// `Direction::ALL[i]` from that neighbour.
    const PARTS: [Self; 6] = {
        let (none, side) = (Self { before: 0, after: 0, low: 0, high: 0 }, u32::MAX);
        [
            Self { before: side, ..none },
            Self { low: side as u64, ..none },
            Self { low: 1 << 32, ..none },
            Self { after: side, ..none },
            Self { high: (side as u64) << 1, ..none },
            Self { high: 1, ..none },
        ]
    };

    /// Turns cells of one chunk's `border` into the same cells in the halo of the chunk that lies
    /// in `direction` from it.
    #[inline(always)]
    pub(crate) fn of(border: Border, direction: Direction) -> Self {
        // Every side is put in its place, and all but one masked off, so nothing branches on the
        // direction.
        let [east, south_east, south_west, west, north_west, north_east] = border.towards();
        let part = &Self::PARTS[direction.index()];
        Self {
            before: east & part.before,
            after: west & part.after,
            low: (u64::from(south_east) | u64::from(south_west) << 32) & part.low,
            high: (u64::from(north_west) << 1 | u64::from(north_east)) & part.high,
        }
    }

    /// The chunk's own border cells that are adjacent to a cell of this set.
    #[inline]
    pub(crate) fn touches(self) -> Border {
        Border {
            first_row: self.before | self.before >> 1,
            last_row: self.after | self.after << 1,
            first_column: (self.low | self.low >> 1) as u32,
            last_column: (self.high | self.high >> 1) as u32,
        }
    }
}

impl BitXor for Halo {
    type Output = Self;
    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self {
            before: self.before ^ other.before,
            after: self.after ^ other.after,
            low: self.low ^ other.low,
            high: self.high ^ other.high,
        }
    }
}
