//! A block of cells between two corners.

use crate::{Axial, Bitboard, CHUNK_SIDE, ChunkKey, InChunk, hex_idx_32};

/// The cells whose `q` and `r` each lie between two corners, both included. On the screen it is
/// a parallelogram. It is never empty.
///
/// # Examples
///
/// ```
/// use hex_core::Region;
///
/// let region = Region::new((0, 0), (63, 31));
/// assert_eq!((region.cell_count(), region.chunk_keys().count()), (2048, 2));
/// ```
#[doc(alias("rhombus", "parallelogram", "bounds"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "[Axial; 2]", into = "[Axial; 2]"))]
pub struct Region {
    min: Axial,
    max: Axial,
}

impl Region {
    /// The region between two opposite corners, given in either order.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let dragged = Region::new((9, 0), (0, 4));
    /// assert_eq!((dragged.min(), dragged.max()), (Axial::new(0, 0), Axial::new(9, 4)));
    /// ```
    #[inline]
    pub fn new(corner: impl Into<Axial>, opposite: impl Into<Axial>) -> Self {
        let (a, b) = (corner.into(), opposite.into());
        Self {
            min: Axial::new(a.q.min(b.q), a.r.min(b.r)),
            max: Axial::new(a.q.max(b.q), a.r.max(b.r)),
        }
    }

    /// The smallest region that holds every cell within `radius` steps of `centre`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let region = Region::around((10, 10), 1);
    /// assert_eq!(region, Region::new((9, 9), (11, 11)));
    /// assert_eq!(region.cell_count(), 9); // The 7 within one step, and two corners.
    /// ```
    pub fn around(centre: impl Into<Axial>, radius: u32) -> Self {
        let Axial { q, r } = centre.into();
        Self {
            min: Axial::new(q.saturating_sub_unsigned(radius), r.saturating_sub_unsigned(radius)),
            max: Axial::new(q.saturating_add_unsigned(radius), r.saturating_add_unsigned(radius)),
        }
    }

    /// The part of the coordinate range between two wide corners, if there is any.
    pub(crate) fn clamped(min: (i64, i64), max: (i64, i64)) -> Option<Self> {
        let (lowest, highest) = (i64::from(i32::MIN), i64::from(i32::MAX));
        let min = Axial::from_wide(min.0.max(lowest), min.1.max(lowest))?;
        Some(Self::new(min, Axial::from_wide(max.0.min(highest), max.1.min(highest))?))
    }

    /// The corner with the lowest `q` and `r`.
    #[inline]
    pub const fn min(self) -> Axial {
        self.min
    }

    /// The corner with the highest `q` and `r`.
    #[inline]
    pub const fn max(self) -> Axial {
        self.max
    }

    /// How many values of `q` and of `r` the region spans.
    #[inline]
    pub fn size(self) -> (u64, u64) {
        let (dq, dr) = self.min.wide_offset_to(self.max);
        (dq as u64 + 1, dr as u64 + 1)
    }

    /// The number of cells, which saturates for the whole coordinate range.
    pub fn cell_count(self) -> u64 {
        let (along_q, along_r) = self.size();
        along_q.saturating_mul(along_r)
    }

    /// Whether the cell is in the region.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let field = Region::new((0, 0), (9, 9));
    /// assert!(field.contains((9, 9)) && !field.contains((10, 9)));
    /// ```
    #[inline]
    pub fn contains(self, position: impl Into<Axial>) -> bool {
        let Axial { q, r } = position.into();
        (self.min.q..=self.max.q).contains(&q) && (self.min.r..=self.max.r).contains(&r)
    }

    /// The cells in both regions, if there are any.
    #[inline]
    pub fn intersection(self, other: Self) -> Option<Self> {
        let min = Axial::new(self.min.q.max(other.min.q), self.min.r.max(other.min.r));
        let max = Axial::new(self.max.q.min(other.max.q), self.max.r.min(other.max.r));
        (min.q <= max.q && min.r <= max.r).then_some(Self { min, max })
    }

    /// The smallest region that holds both.
    pub fn union(self, other: Self) -> Self {
        Self {
            min: Axial::new(self.min.q.min(other.min.q), self.min.r.min(other.min.r)),
            max: Axial::new(self.max.q.max(other.max.q), self.max.r.max(other.max.r)),
        }
    }

    /// The number of steps from a cell to the nearest cell of the region.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let field = Region::new((0, 0), (9, 9));
    /// assert_eq!((field.distance((5, 5)), field.distance((12, 5))), (0, 3));
    /// ```
    pub fn distance(self, position: impl Into<Axial>) -> u64 {
        let position = position.into();
        let gap = |low: i64, high: i64| low.max(-high).max(0) as u64;
        let (low_q, low_r) = position.wide_offset_to(self.min);
        let (high_q, high_r) = position.wide_offset_to(self.max);
        gap(low_q, high_q).max(gap(low_r, high_r)).max(gap(low_q + low_r, high_q + high_r))
    }

    /// The cells, ordered by `q`, then `r`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let cells: Vec<_> = Region::new((0, 0), (1, 1)).positions().collect();
    /// assert_eq!(cells, [(0, 0), (0, 1), (1, 0), (1, 1)].map(Axial::from));
    /// ```
    #[inline]
    pub fn positions(self) -> impl Iterator<Item = Axial> {
        (self.min.q..=self.max.q)
            .flat_map(move |q| (self.min.r..=self.max.r).map(move |r| Axial::new(q, r)))
    }

    /// The chunks that the region touches, in key order.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let across_a_border = Region::new((30, 0), (33, 0));
    /// assert!(across_a_border.chunk_keys().eq([ChunkKey::new(0, 0), ChunkKey::new(1, 0)]));
    /// ```
    pub fn chunk_keys(self) -> impl Iterator<Item = ChunkKey> {
        let (min, max) = (self.min.chunk_key(), self.max.chunk_key());
        (min.q()..=max.q()).flat_map(move |q| (min.r()..=max.r()).map(move |r| ChunkKey::new(q, r)))
    }

    /// The region cut at each border between chunks along `q`, in order.
    pub(crate) fn strips(self) -> impl Iterator<Item = Self> {
        (self.min.chunk_key().q()..=self.max.chunk_key().q()).filter_map(move |q| {
            let Self { min, max } = ChunkKey::new(q, 0).region();
            self.intersection(Self::new((min.q, i32::MIN), (max.q, i32::MAX)))
        })
    }

    /// The cells of a chunk that are in the region.
    #[inline]
    pub fn mask(self, key: ChunkKey) -> Bitboard {
        let mut mask = Bitboard::EMPTY;
        if let Some(Self { min, max }) = self.intersection(key.region()) {
            let from_min = u32::MAX << hex_idx_32(min.r);
            let to_max = u32::MAX >> (CHUNK_SIDE - 1 - hex_idx_32(max.r));
            mask.rows[hex_idx_32(min.q)..=hex_idx_32(max.q)].fill(from_min & to_max);
        }
        mask
    }
}

impl From<[Axial; 2]> for Region {
    fn from([corner, opposite]: [Axial; 2]) -> Self {
        Self::new(corner, opposite)
    }
}

impl From<Region> for [Axial; 2] {
    fn from(region: Region) -> Self {
        [region.min, region.max]
    }
}
