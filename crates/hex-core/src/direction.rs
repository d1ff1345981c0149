//! The six ways out of a cell.

use crate::Axial;

/// One of the six ways out of a cell.
///
/// The names describe pointy-topped hexagons with y pointing down. With flat tops the same offsets
/// appear turned 30° clockwise.
///
/// ```text
///    NorthWest (0, -1)     NorthEast (1, -1)
/// West (-1, 0)          *          East (1, 0)
///    SouthWest (-1, 1)     SouthEast (0, 1)
/// ```
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// let facing = Direction::East;
/// assert_eq!(Axial::new(5, 5) + facing * 2, Axial::new(7, 5));
/// assert_eq!((-facing, facing.offset()), (Direction::West, Axial::new(1, 0)));
/// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let mut wind = [0; 6];
    /// wind[Direction::West.index()] = 9;
    /// assert_eq!(wind, [0, 0, 0, 9, 0, 0]);
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let (start, way) = (Axial::new(5, 5), Direction::NorthEast);
    /// assert_eq!(start + way + way.opposite(), start);
    /// ```
    #[inline]
    pub const fn opposite(self) -> Self {
        self.rotated(3)
    }

    /// This direction turned clockwise by `sixths` of a turn.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// assert_eq!(Direction::East.rotated(1), Direction::SouthEast);
    /// assert_eq!(Direction::East.rotated(-1), Direction::NorthEast);
    /// ```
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
