//! The screen-shaped map, sized at run time.

use std::ops::Range;

use crate::shape::sealed::Sealed;
use crate::{
    Axial, Bitboard, CHUNK_CELLS, CHUNK_SIDE, ChunkKey, InChunk, OffsetLayout, Orientation,
    OutOfShape, Region, Shape, hex_idx_32,
};

/// The classic strategy map: `width` columns by `height` rows, which can wrap east to west.
///
/// Cells are addressed by axial position, as in every world. [`position`](Self::position) finds
/// the cell at a column and row. A wrapping map names each cell once: positions past the seam are
/// outside until [`Shape::wrap`] brings them back.
///
/// # Examples
///
/// ```
/// use hex_core::{Rectangle, Shape};
///
/// let map = Rectangle::new(84, 54)?.wrapping()?;
/// let (west, east) = (map.position(0, 10).unwrap(), map.position(83, 10).unwrap());
/// assert_eq!(map.distance(west, east), 1);
/// # Ok::<(), hex_core::InvalidRectangle>(())
/// ```
#[doc(alias("cylinder", "wraparound"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Rectangle {
    width: u32,
    height: u32,
    layout: OffsetLayout,
    wraps: bool,
}

/// Why a [`Rectangle`] cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidRectangle {
    /// A side is zero or above [`Rectangle::MAX_SIDE`].
    #[error("a map's sides must be from 1 to {max}, not {0}x{1}", max = Rectangle::MAX_SIDE)]
    Size(u32, u32),
    /// With fewer than three columns, a cell would meet the same neighbour on two sides.
    #[error("a map must be at least 3 columns wide to wrap, not {0}")]
    TooNarrowToWrap(u32),
    /// With flat tops, the first and last columns only mesh if one of them is pushed down.
    #[error("a flat-topped map needs an even width to wrap, not {0}")]
    OddWidthToWrap(u32),
}

impl Rectangle {
    /// The most columns or rows that a map can have.
    pub const MAX_SIDE: u32 = 1 << 28;

    /// A map of pointy-topped hexagons in [`OffsetLayout::OddR`], which does not wrap.
    ///
    /// # Errors
    ///
    /// If a side is zero or above [`MAX_SIDE`](Self::MAX_SIDE).
    pub fn new(width: u32, height: u32) -> Result<Self, InvalidRectangle> {
        Self::with_layout(width, height, OffsetLayout::OddR)
    }

    /// A map in any of the four offset layouts, which does not wrap.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn with_layout(
        width: u32,
        height: u32,
        layout: OffsetLayout,
    ) -> Result<Self, InvalidRectangle> {
        if [width, height].iter().any(|side| !(1..=Self::MAX_SIDE).contains(side)) {
            return Err(InvalidRectangle::Size(width, height));
        }
        Ok(Self { width, height, layout, wraps: false })
    }

    /// This map with its east and west edges joined.
    ///
    /// # Errors
    ///
    /// If it has fewer than three columns, or flat tops and an odd width.
    pub fn wrapping(self) -> Result<Self, InvalidRectangle> {
        if self.width < 3 {
            return Err(InvalidRectangle::TooNarrowToWrap(self.width));
        }
        if self.layout.orientation() == Orientation::Flat && self.width % 2 == 1 {
            return Err(InvalidRectangle::OddWidthToWrap(self.width));
        }
        Ok(Self { wraps: true, ..self })
    }

    /// The map whose [`identity`](Shape::identity) this is, as a stored world names it, or `None`
    /// if it is no rectangle's.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Rectangle, Shape};
    ///
    /// let map = Rectangle::new(84, 54)?.wrapping()?;
    /// assert_eq!(Rectangle::from_identity(&map.identity()), Some(map));
    /// assert_eq!(Rectangle::from_identity("unbounded"), None);
    /// # Ok::<(), hex_core::InvalidRectangle>(())
    /// ```
    pub fn from_identity(identity: &str) -> Option<Self> {
        let mut sides = identity.strip_prefix("rectangle ")?.split([' ', 'x']);
        let (width, height) = (sides.next()?.parse().ok()?, sides.next()?.parse().ok()?);
        let plain = OffsetLayout::ALL.map(|rows| Self::with_layout(width, height, rows));
        let maps = plain.into_iter().flatten().flat_map(|map| [Ok(map), map.wrapping()]);
        maps.flatten().find(|map| map.identity() == identity)
    }

    /// The number of columns.
    pub const fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub const fn height(&self) -> u32 {
        self.height
    }

    /// How columns and rows map to axial positions.
    pub const fn layout(&self) -> OffsetLayout {
        self.layout
    }

    /// Whether the east and west edges are joined.
    pub const fn wraps(&self) -> bool {
        self.wraps
    }

    /// The cell at `column` and `row`, or `None` off the map. Columns wrap if the map does.
    #[inline]
    pub fn position(&self, column: i64, row: i64) -> Option<Axial> {
        let column = if self.wraps { column.rem_euclid(self.width.into()) } else { column };
        self.holds(column, row).then(|| self.layout.to_axial(column, row)).flatten()
    }

    /// Every cell, row by row from the top left.
    pub fn positions(self) -> impl Iterator<Item = Axial> {
        (0..self.height.into()).flat_map(move |row| {
            (0..self.width.into()).filter_map(move |column| self.position(column, row))
        })
    }

    #[inline]
    fn holds(&self, column: i64, row: i64) -> bool {
        (column as u64) < self.width.into() && (row as u64) < self.height.into()
    }

    /// The values of `r` that are inside at `q`. Within the bounds, neither end grows with `q`.
    #[inline]
    fn run(&self, q: i64) -> Range<i64> {
        let (width, height) = (i64::from(self.width), i64::from(self.height));
        let even = i64::from(matches!(self.layout, OffsetLayout::EvenR | OffsetLayout::EvenQ));
        match self.layout.orientation() {
            Orientation::Pointy => (-2 * q - even).max(0)..(2 * (width - q) - even).min(height),
            Orientation::Flat if (0..width).contains(&q) => {
                let shift = (q + even) / 2;
                -shift..height - shift
            }
            Orientation::Flat => 0..0,
        }
    }

    /// The lowest and highest column and row in a chunk. Both grow with `q` and with `r`.
    #[inline]
    fn extremes(&self, key: ChunkKey) -> [(i64, i64); 2] {
        [0, CHUNK_CELLS - 1].map(|slot| self.layout.to_offset(key.position(slot)))
    }

    /// Whether a chunk lies wholly to one side of the map.
    #[inline]
    fn misses(&self, key: ChunkKey) -> bool {
        let [(west, north), (east, south)] = self.extremes(key);
        east < 0 || south < 0 || west >= self.width.into() || north >= self.height.into()
    }
}

impl Sealed for Rectangle {}

impl Shape for Rectangle {
    type Error = OutOfShape;

    #[inline]
    fn check(&self, position: Axial) -> Result<(), OutOfShape> {
        let (column, row) = self.layout.to_offset(position);
        if self.holds(column, row) { Ok(()) } else { Err(OutOfShape { position }) }
    }

    fn bounds(&self) -> Option<Region> {
        let (east, south) = (i64::from(self.width) - 1, i64::from(self.height) - 1);
        let corner = |column, row| self.layout.to_axial(column, row);
        let falling = Region::new(corner(0, 0)?, corner(east, south)?);
        Some(falling.union(Region::new(corner(east, 0)?, corner(0, south)?)))
    }

    fn cell_count(&self) -> Option<u64> {
        Some(u64::from(self.width) * u64::from(self.height))
    }

    fn clip(&self, region: Region) -> Option<Region> {
        let region = self.bounds()?.intersection(region)?;
        let (first, last) = (i64::from(region.min().q), i64::from(region.max().q));
        let corner = Axial::from_wide(first, self.run(first).end - 1)?;
        region.intersection(Region::new(corner, Axial::from_wide(last, self.run(last).start)?))
    }

    fn mask(&self, key: ChunkKey) -> Bitboard {
        if self.extremes(key).iter().all(|&(column, row)| self.holds(column, row)) {
            return Bitboard::FULL;
        }
        if self.misses(key) {
            return Bitboard::EMPTY;
        }
        let (first_q, first_r) = key.origin().to_wide();
        let before = |r: i64| ((1u64 << (r - first_r).clamp(0, CHUNK_SIDE as i64)) - 1) as u32;
        let mut rows = [0; CHUNK_SIDE];
        for (q, cells) in (first_q..).zip(&mut rows) {
            let run = self.run(q);
            *cells = before(run.end) & !before(run.start);
        }
        Bitboard { rows }
    }

    fn touches(&self, key: ChunkKey) -> bool {
        let corner_is_inside =
            self.extremes(key).iter().any(|&(column, row)| self.holds(column, row));
        corner_is_inside || !self.misses(key) && !self.mask(key).is_empty()
    }

    fn identity(&self) -> String {
        let layout = self.layout.name();
        let wrapping = if self.wraps { " wrapping" } else { "" };
        format!("rectangle {}x{} {layout}{wrapping}", self.width, self.height)
    }

    #[inline]
    fn period(&self) -> Option<Axial> {
        self.wraps.then(|| self.layout.to_axial(self.width.into(), 0)).flatten()
    }

    #[inline]
    fn wrap(&self, position: Axial) -> Option<Axial> {
        let (column, row) = self.layout.to_offset(position);
        if self.holds(column, row) { Some(position) } else { self.position(column, row) }
    }

    #[inline]
    fn seam_index(&self, position: Axial) -> Option<usize> {
        // Each `r` has at most one cell in the first column and one in the last.
        let (column, row) = self.layout.to_offset(position);
        let side = [0, i64::from(self.width) - 1].iter().position(|&edge| edge == column)?;
        (self.wraps && self.holds(column, row)).then(|| side * CHUNK_SIDE + hex_idx_32(position.r))
    }

    fn seam_cells(&self, key: ChunkKey) -> impl Iterator<Item = Axial> {
        let [(west, north), (east, south)] = self.extremes(key);
        [0, i64::from(self.width) - 1]
            .into_iter()
            .filter(move |column| self.wraps && (west..=east).contains(column))
            .flat_map(move |column| {
                (north.max(0)..=south.min(i64::from(self.height) - 1))
                    .filter_map(move |row| self.layout.to_axial(column, row))
            })
            .filter(move |position| position.chunk_key() == key)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Rectangle {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(rename = "Rectangle")]
        struct Unchecked {
            width: u32,
            height: u32,
            layout: OffsetLayout,
            wraps: bool,
        }
        let Unchecked { width, height, layout, wraps } = Unchecked::deserialize(deserializer)?;
        Self::with_layout(width, height, layout)
            .and_then(|map| if wraps { map.wrapping() } else { Ok(map) })
            .map_err(serde::de::Error::custom)
    }
}
