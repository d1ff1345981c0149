//! Column and row coordinates, as map editors and screen-shaped maps use them.

use crate::{Axial, Orientation};

/// Which rows or columns of a screen-shaped map are pushed along by half a cell.
///
/// # Examples
///
/// ```
/// use hex_core::{Axial, OffsetLayout};
///
/// assert_eq!(OffsetLayout::OddR.to_axial(0, -1), Some(Axial::new(1, -1)));
/// assert_eq!(OffsetLayout::OddR.to_offset((1, -1)), (0, -1));
/// ```
#[doc(alias("stagger", "OffsetHexMode"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum OffsetLayout {
    /// Pointy tops; odd rows are pushed right.
    #[default]
    OddR,
    /// Pointy tops; even rows are pushed right.
    EvenR,
    /// Flat tops; odd columns are pushed down.
    OddQ,
    /// Flat tops; even columns are pushed down.
    EvenQ,
}

impl OffsetLayout {
    /// All four.
    pub const ALL: [Self; 4] = [Self::OddR, Self::EvenR, Self::OddQ, Self::EvenQ];

    /// The usual name, such as `odd-r`. Stored worlds carry it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::OddR => "odd-r",
            Self::EvenR => "even-r",
            Self::OddQ => "odd-q",
            Self::EvenQ => "even-q",
        }
    }

    /// The cell at `column` and `row`, or `None` beyond the coordinate range.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// // Going down a column of the screen, `q` falls by 1 in every second row.
    /// let column = [0, 1, 2].map(|row| OffsetLayout::OddR.to_axial(5, row).unwrap());
    /// assert_eq!(column, [(5, 0), (5, 1), (4, 2)].map(Axial::from));
    /// ```
    #[inline]
    pub fn to_axial(self, column: i64, row: i64) -> Option<Axial> {
        match self.orientation() {
            Orientation::Pointy => Axial::from_wide(column.checked_sub(self.shift(row))?, row),
            Orientation::Flat => Axial::from_wide(column, row.checked_sub(self.shift(column))?),
        }
    }

    /// The column and row of a cell. They can exceed the `i32` range by half.
    #[inline]
    pub fn to_offset(self, position: impl Into<Axial>) -> (i64, i64) {
        self.wide_to_offset(position.into().to_wide())
    }

    #[inline]
    pub(crate) fn wide_to_offset(self, (q, r): (i64, i64)) -> (i64, i64) {
        match self.orientation() {
            Orientation::Pointy => (q + self.shift(r), r),
            Orientation::Flat => (q, r + self.shift(q)),
        }
    }

    /// How the hexagons of this layout stand.
    #[inline]
    pub const fn orientation(self) -> Orientation {
        match self {
            Self::OddR | Self::EvenR => Orientation::Pointy,
            Self::OddQ | Self::EvenQ => Orientation::Flat,
        }
    }

    /// How far the axial axis has slanted away from the offset axis by the given line.
    #[inline]
    fn shift(self, line: i64) -> i64 {
        match self {
            Self::OddR | Self::OddQ => line >> 1,
            Self::EvenR | Self::EvenQ => (line >> 1) + (line & 1),
        }
    }
}
