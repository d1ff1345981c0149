//! The filled cells that a chunk sees of its neighbours.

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
    /// The cells of a chunk's `border` as the chunk that lies in `direction` from it sees them.
    #[inline(always)]
    pub(crate) fn of(border: Border, direction: Direction) -> Self {
        let (cells, none) = (border.towards()[direction.index()], Self::default());
        match direction {
            Direction::East => Self { before: cells, ..none },
            Direction::SouthEast => Self { low: cells.into(), ..none },
            Direction::SouthWest => Self { low: u64::from(cells) << 32, ..none },
            Direction::West => Self { after: cells, ..none },
            Direction::NorthWest => Self { high: u64::from(cells) << 1, ..none },
            Direction::NorthEast => Self { high: cells.into(), ..none },
        }
    }

    /// The cells of the chunk that neighbour any of these.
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
