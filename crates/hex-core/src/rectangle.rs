//! The screen-shaped map, sized at run time.

#[cfg(feature = "serde")]
mod serialising;

use std::ops::Range;

use crate::shape::sealed::Sealed;
use crate::{
    Axial, Bitboard, CHUNK_CELLS, CHUNK_SIDE, ChunkKey, OffsetLayout, Orientation, OutOfShape,
    Region, Shape,
};

/// The classic strategy map: `width` columns by `height` rows, which can wrap east to west,
/// or both ways as a torus.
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
pub struct Rectangle {
    width: u32,
    height: u32,
    layout: OffsetLayout,
    wraps: bool,
    torus: bool,
}

/// Why a [`Rectangle`] cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidRectangle {
    /// A side is zero or above [`Rectangle::MAX_SIDE`].
    #[error("a map's sides must be from 1 to {max}, not {0}x{1}", max = Rectangle::MAX_SIDE)]
    Size(u32, u32),
    /// Text is not a width and a height.
    #[error("a map's size is its width and height, such as 120x80, or one number for both")]
    Text,
    /// With fewer than three columns, a cell would meet the same neighbour on two sides.
    #[error("a map must be at least 3 columns wide to wrap, not {0}")]
    TooNarrowToWrap(u32),
    /// With flat tops, the first and last columns only mesh if one of them is pushed down.
    #[error("a flat-topped map needs an even width to wrap, not {0}")]
    OddWidthToWrap(u32),
    /// With fewer than three rows, a cell would meet the same neighbour on two sides.
    #[error("a map must be at least 3 rows high to be a torus, not {0}")]
    TooLowForTorus(u32),
    /// With pointy tops, the first and last rows only mesh if one of them is pushed right.
    #[error("a pointy-topped map needs an even height to be a torus, not {0}")]
    OddHeightForTorus(u32),
}

impl Rectangle {
    /// The most columns or rows that a map can have.
    pub const MAX_SIDE: u32 = 1 << 28;

    /// A map of pointy-topped hexagons in [`OffsetLayout::OddR`], which does not wrap.
    ///
    /// # Errors
    ///
    /// If a side is zero or above [`MAX_SIDE`](Self::MAX_SIDE).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(84, 54)?;
    /// assert_eq!((map.width(), map.height(), map.layout()), (84, 54, OffsetLayout::OddR));
    /// assert!(Rectangle::new(0, 54).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
        Ok(Self { width, height, layout, wraps: false, torus: false })
    }

    /// This map with its east and west edges joined.
    ///
    /// # Errors
    ///
    /// If it has fewer than three columns, or flat tops and an odd width.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(84, 54)?;
    /// assert_eq!(map.position(84, 0), None);
    /// assert_eq!(map.wrapping()?.position(84, 0), map.position(0, 0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn wrapping(self) -> Result<Self, InvalidRectangle> {
        if self.width < 3 {
            return Err(InvalidRectangle::TooNarrowToWrap(self.width));
        }
        if self.layout.orientation() == Orientation::Flat && self.width % 2 == 1 {
            return Err(InvalidRectangle::OddWidthToWrap(self.width));
        }
        Ok(Self { wraps: true, ..self })
    }

    /// This map with its east and west edges joined, and its north and south edges too.
    ///
    /// # Errors
    ///
    /// As [`wrapping`](Self::wrapping); or if it has fewer than three rows, or pointy tops and an
    /// odd height.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Rectangle, Shape};
    ///
    /// let map = Rectangle::new(84, 54)?.torus()?;
    /// let (top, bottom) = (map.position(5, 0).unwrap(), map.position(5, 53).unwrap());
    /// assert_eq!(map.distance(top, bottom), 1);
    /// # Ok::<(), hex_core::InvalidRectangle>(())
    /// ```
    pub fn torus(self) -> Result<Self, InvalidRectangle> {
        if self.height < 3 {
            return Err(InvalidRectangle::TooLowForTorus(self.height));
        }
        if self.layout.orientation() == Orientation::Pointy && self.height % 2 == 1 {
            return Err(InvalidRectangle::OddHeightForTorus(self.height));
        }
        Ok(Self { torus: true, ..self.wrapping()? })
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
        let maps =
            plain.into_iter().flatten().flat_map(|map| [Ok(map), map.wrapping(), map.torus()]);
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

    /// Whether the north and south edges are joined as well.
    pub const fn is_torus(&self) -> bool {
        self.torus
    }

    /// The cell at `column` and `row`, or `None` off the map. Both wrap where the map does.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(84, 54)?;
    /// let cell = map.position(0, 10).unwrap();
    /// assert_eq!(cell, Axial::new(-5, 10));
    /// assert_eq!(map.layout().to_offset(cell), (0, 10)); // And back.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn position(&self, column: i64, row: i64) -> Option<Axial> {
        let column = if self.wraps { column.rem_euclid(self.width.into()) } else { column };
        let row = if self.torus { row.rem_euclid(self.height.into()) } else { row };
        self.holds(column, row).then(|| self.layout.to_axial(column, row)).flatten()
    }

    /// Every cell, row by row from the top left.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let cells: Vec<_> = Rectangle::new(2, 3)?.positions().collect();
    /// assert_eq!(cells, [(0, 0), (1, 0), (0, 1), (1, 1), (-1, 2), (0, 2)].map(Axial::from));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn positions(self) -> impl Iterator<Item = Axial> {
        (0..self.height.into()).flat_map(move |row| {
            (0..self.width.into()).filter_map(move |column| self.position(column, row))
        })
    }

    #[inline]
    fn holds(&self, column: i64, row: i64) -> bool {
        (column as u64) < self.width.into() && (row as u64) < self.height.into()
    }

    /// The values of `r` that are on the map at `q`. Within the bounds, both ends of the range fall
    /// or stay as `q` grows, which [`Shape::clip`] relies on.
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

    /// The lowest and the highest (column, row) in a chunk. Columns and rows both grow with `q` and
    /// with `r`, so these are at the chunk's first and last slots.
    #[inline]
    pub(crate) fn extremes(&self, key: ChunkKey) -> [(i64, i64); 2] {
        [0, CHUNK_CELLS - 1].map(|slot| self.layout.to_offset(key.position(slot)))
    }

    /// Whether a chunk lies wholly to one side of the map.
    #[inline]
    fn misses(&self, key: ChunkKey) -> bool {
        let [(west, north), (east, south)] = self.extremes(key);
        east < 0 || south < 0 || west >= self.width.into() || north >= self.height.into()
    }
}

/// Reads a size such as `120x80`, or `64` for both sides, as a map from [`Rectangle::new`].
///
/// ```
/// use hex_core::Rectangle;
///
/// assert_eq!(" 120 X 80".parse(), Rectangle::new(120, 80));
/// assert_eq!("64".parse(), Rectangle::new(64, 64));
/// assert!("64x".parse::<Rectangle>().is_err());
/// ```
impl std::str::FromStr for Rectangle {
    type Err = InvalidRectangle;

    fn from_str(text: &str) -> Result<Self, InvalidRectangle> {
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let side = |text: &str| text.trim().parse().or(Err(InvalidRectangle::Text));
        Self::new(side(width)?, side(height)?)
    }
}

impl Sealed for Rectangle {
    #[inline]
    fn wrapping_map(&self) -> Option<Rectangle> {
        self.wraps.then_some(*self)
    }
}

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
        let wrapping = match (self.wraps, self.torus) {
            (_, true) => " torus",
            (true, _) => " wrapping",
            _ => "",
        };
        format!("rectangle {}x{} {layout}{wrapping}", self.width, self.height)
    }

    #[inline]
    fn wrap(&self, position: Axial) -> Option<Axial> {
        let (column, row) = self.layout.to_offset(position);
        if self.holds(column, row) { Some(position) } else { self.position(column, row) }
    }
}
