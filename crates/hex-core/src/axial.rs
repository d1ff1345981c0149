//! The position of a cell, and the arithmetic on it.

mod operators;

use std::fmt;

use crate::Direction;

/// The position of a cell in axial coordinates.
///
/// Every pair of `i32` is a position. No method wraps or panics at the ends of the range: a step
/// that would leave it gives `None`, and iterators skip what lies beyond. The operators `+`, `-`
/// and `*` overflow as `i32` does. Positions order by `q`, then `r`.
///
/// # Examples
///
/// ```
/// use hex_core::{Axial, Direction};
///
/// assert_eq!(Axial::new(1, 2) * 2 - (0, 1) + Direction::East, Axial::new(3, 3));
/// assert_eq!(Axial::new(0, 0).distance((2, -5)), 5);
/// assert_eq!(Axial::new(i32::MAX, 0).neighbours().count(), 4);
/// ```
#[doc(alias("Hex", "coordinate", "position"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Axial {
    /// The first axis. With pointy tops it grows to the east.
    pub q: i32,
    /// The second axis. With pointy tops it grows to the south-east.
    pub r: i32,
}

impl Axial {
    /// The cell (0, 0).
    pub const ORIGIN: Self = Self::new(0, 0);

    /// The cell (q, r).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let home = Axial::new(3, -1);
    /// assert_eq!((home.q, home.r), (3, -1));
    /// assert_eq!(home, (3, -1).into()); // Any call that takes a position takes a pair.
    /// ```
    #[inline]
    pub const fn new(q: i32, r: i32) -> Self {
        Self { q, r }
    }

    /// The cell (q, r), if both fit an `i32`.
    #[inline]
    pub fn from_wide(q: i64, r: i64) -> Option<Self> {
        Some(Self::new(q.try_into().ok()?, r.try_into().ok()?))
    }

    /// The coordinates as `i64`, in which sums and differences cannot overflow.
    #[inline]
    pub const fn to_wide(self) -> (i64, i64) {
        (self.q as i64, self.r as i64)
    }

    /// The third cube coordinate, `-q - r`.
    #[inline]
    pub const fn s(self) -> i64 {
        -(self.q as i64) - self.r as i64
    }

    /// This position moved by `offset`, or `None` beyond the coordinate range.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// assert_eq!(Axial::new(1, 2).checked_add((10, 0)), Some(Axial::new(11, 2)));
    /// assert_eq!(Axial::new(i32::MAX, 2).checked_add((10, 0)), None);
    /// ```
    #[inline]
    pub fn checked_add(self, offset: impl Into<Self>) -> Option<Self> {
        let offset = offset.into();
        Some(Self::new(self.q.checked_add(offset.q)?, self.r.checked_add(offset.r)?))
    }

    /// The offset from `other` to this position, or `None` if it does not fit.
    #[inline]
    pub fn checked_sub(self, other: impl Into<Self>) -> Option<Self> {
        let other = other.into();
        Some(Self::new(self.q.checked_sub(other.q)?, self.r.checked_sub(other.r)?))
    }

    /// The adjacent cell in `direction`, or `None` beyond the coordinate range.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// assert_eq!(Axial::new(4, 4).neighbour(Direction::NorthEast), Some(Axial::new(5, 3)));
    /// assert_eq!(Axial::new(i32::MAX, 4).neighbour(Direction::East), None);
    /// ```
    #[doc(alias = "neighbor")]
    #[inline]
    pub fn neighbour(self, direction: Direction) -> Option<Self> {
        self.checked_add(direction.offset())
    }

    /// The adjacent cells, in the order of [`Direction::ALL`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let (archer, target) = (Axial::new(0, 0), Axial::new(0, 5));
    /// let step = archer.neighbours().min_by_key(|at| at.distance(target));
    /// assert_eq!(step, Some(Axial::new(0, 1)));
    /// ```
    #[doc(alias("neighbors", "all_neighbors"))]
    #[inline]
    pub fn neighbours(self) -> impl Iterator<Item = Self> {
        Direction::ALL.into_iter().filter_map(move |direction| self.neighbour(direction))
    }

    /// The number of steps to `other`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// assert_eq!(Axial::ORIGIN.distance((3, -3)), 3); // Straight to the north-east.
    /// assert_eq!(Axial::ORIGIN.distance((3, 3)), 6); // Three east, then three south-east.
    /// ```
    #[doc(alias = "distance_to")]
    #[inline]
    pub fn distance(self, other: impl Into<Self>) -> u64 {
        let (dq, dr) = self.wide_offset_to(other.into());
        length(dq, dr)
    }

    /// This position turned about `centre` by `sixths` of a turn, or `None` beyond the coordinate
    /// range. Positive turns follow [`Direction::ALL`]: clockwise when y points down.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let (pivot, tip) = (Axial::new(10, 10), Axial::new(12, 10));
    /// assert_eq!(tip.rotated(pivot, 1), Some(Axial::new(10, 12)));
    /// assert_eq!(tip.rotated(pivot, -3), Some(Axial::new(8, 10)));
    /// ```
    #[doc(alias("rotate_cw", "rotate_ccw"))]
    pub fn rotated(self, centre: impl Into<Self>, sixths: i32) -> Option<Self> {
        let centre = centre.into();
        let (mut dq, mut dr) = centre.wide_offset_to(self);
        for _ in 0..sixths.rem_euclid(6) {
            (dq, dr) = (-dr, dq + dr);
        }
        centre.wide_add(dq, dr)
    }

    /// The cell that contains the fractional position (q, r).
    ///
    /// Gives `None` for NaN and beyond the coordinate range.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// // Rounding each axis alone would give (0, 0), which is further away.
    /// assert_eq!(Axial::round(0.45, 0.35), Some(Axial::new(1, 0)));
    /// assert_eq!(Axial::round(f64::NAN, 0.0), None);
    /// ```
    pub fn round(q: f64, r: f64) -> Option<Self> {
        const FAR_OUTSIDE: f64 = (1u64 << 40) as f64;
        if !(q.abs() < FAR_OUTSIDE && r.abs() < FAR_OUTSIDE) {
            return None;
        }
        // Rounding each axis alone lands in a rhombus, whose two sharp corners belong to
        // neighbours. The axis with the larger remainder decides whether to move there.
        let (mut whole_q, mut whole_r) = (q.round(), r.round());
        let (rest_q, rest_r) = (q - whole_q, r - whole_r);
        if rest_q.abs() >= rest_r.abs() {
            whole_q += (rest_q + rest_r / 2.0).round();
        } else {
            whole_r += (rest_r + rest_q / 2.0).round();
        }
        Self::from_wide(whole_q as i64, whole_r as i64)
    }

    #[inline]
    pub(crate) fn wide_offset_to(self, other: Self) -> (i64, i64) {
        (i64::from(other.q) - i64::from(self.q), i64::from(other.r) - i64::from(self.r))
    }

    #[inline]
    pub(crate) fn wide_add(self, dq: i64, dr: i64) -> Option<Self> {
        Self::from_wide(i64::from(self.q) + dq, i64::from(self.r) + dr)
    }
}

/// The number of steps in the offset (dq, dr).
#[inline]
pub(crate) fn length(dq: i64, dr: i64) -> u64 {
    dq.unsigned_abs().max(dr.unsigned_abs()).max((dq + dr).unsigned_abs())
}

impl fmt::Display for Axial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.q, self.r)
    }
}

impl From<(i32, i32)> for Axial {
    #[inline]
    fn from((q, r): (i32, i32)) -> Self {
        Self::new(q, r)
    }
}

impl From<[i32; 2]> for Axial {
    #[inline]
    fn from([q, r]: [i32; 2]) -> Self {
        Self::new(q, r)
    }
}

impl From<Axial> for (i32, i32) {
    #[inline]
    fn from(position: Axial) -> Self {
        (position.q, position.r)
    }
}

#[cfg(feature = "hexx")]
impl From<hexx::Hex> for Axial {
    #[inline]
    fn from(hex: hexx::Hex) -> Self {
        Self::new(hex.x, hex.y)
    }
}

#[cfg(feature = "hexx")]
impl From<Axial> for hexx::Hex {
    #[inline]
    fn from(position: Axial) -> Self {
        Self::new(position.q, position.r)
    }
}
