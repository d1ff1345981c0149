//! The six ways out of a cell.

use crate::Axial;

/// One of the six ways out of a cell.
///
/// The names describe pointy-topped hexagons with y pointing down. With flat tops the same
/// offsets appear turned 30° clockwise.
#[doc(alias = "EdgeDirection")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Direction {
    /// (q + 1, r)
    East,
    /// (q, r + 1)
    SouthEast,
    /// (q - 1, r + 1)
    SouthWest,
    /// (q - 1, r)
    West,
    /// (q, r - 1)
    NorthWest,
    /// (q + 1, r - 1)
    NorthEast,
}

impl Direction {
    /// All six, clockwise from east. Every list of neighbours follows this order.
    pub const ALL: [Self; 6] = [
        Self::East,
        Self::SouthEast,
        Self::SouthWest,
        Self::West,
        Self::NorthWest,
        Self::NorthEast,
    ];

    /// The place of this direction in [`ALL`](Self::ALL).
    #[inline]
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The change of position that one step makes.
    #[inline]
    pub const fn offset(self) -> Axial {
        const OFFSETS: [(i32, i32); 6] = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)];
        let (q, r) = OFFSETS[self.index()];
        Axial::new(q, r)
    }

    /// The way back.
    #[inline]
    pub const fn opposite(self) -> Self {
        self.rotated(3)
    }

    /// This direction turned clockwise by `sixths` of a turn.
    #[inline]
    pub const fn rotated(self, sixths: i32) -> Self {
        Self::ALL[(self.index() + sixths.rem_euclid(6) as usize) % 6]
    }
}

#[cfg(feature = "hexx")]
impl From<hexx::EdgeDirection> for Direction {
    #[inline]
    fn from(direction: hexx::EdgeDirection) -> Self {
        Self::ALL[usize::from(direction.index())]
    }
}

#[cfg(feature = "hexx")]
impl From<Direction> for hexx::EdgeDirection {
    #[inline]
    fn from(direction: Direction) -> Self {
        Self::ALL_DIRECTIONS[direction.index()]
    }
}
