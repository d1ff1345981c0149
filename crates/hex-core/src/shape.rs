//! What is inside a world, what is adjacent, and how far apart two cells are.

use std::{fmt, io};

use crate::{Axial, Bitboard, CHUNK_SIDE, ChunkKey, Direction, Region};

/// The outline of a world.
///
/// Outside its shape a world reads as empty, refuses writes, and lets nothing walk or flow. The
/// shapes are [`Unbounded`], [`Bounded`] and [`Rectangle`](crate::Rectangle), and
/// [`AnyShape`](crate::AnyShape) stands for one of them.
pub trait Shape: sealed::Sealed + Copy + PartialEq + fmt::Debug + Send + Sync + 'static {
    /// What a write outside the shape gives: [`OutOfShape`], or [`Never`] if there is no outside.
    type Error: std::error::Error
        + Copy
        + PartialEq
        + Into<OutOfShape>
        + TryFrom<OutOfShape>
        + Send
        + Sync
        + 'static;

    /// For a shape that is a block of whole chunks from chunk (0, 0), known at compile time: how
    /// many chunks it has along `q` and along `r`.
    const CHUNK_GRID: Option<(usize, usize)> = None;

    /// Passes a cell that is inside.
    ///
    /// # Errors
    ///
    /// If it is outside.
    fn check(&self, position: Axial) -> Result<(), Self::Error>;

    /// The smallest region that holds the shape, or `None` if it has no edge.
    fn bounds(&self) -> Option<Region>;

    /// The cells of a chunk that are inside.
    fn mask(&self, key: ChunkKey) -> Bitboard;

    /// Whether any cell of a chunk is inside.
    fn touches(&self, key: ChunkKey) -> bool;

    /// Text that is equal for equal shapes, in every release. Stored worlds carry it.
    fn identity(&self) -> String;

    /// For a shape that wraps, the offset that leads once around it from west to east.
    #[inline]
    fn period(&self) -> Option<Axial> {
        None
    }

    /// The cell inside the shape that a position stands for: itself, or where it comes to lie
    /// after wrapping. `None` if there is no such cell.
    #[inline]
    fn wrap(&self, position: Axial) -> Option<Axial> {
        self.contains(position).then_some(position)
    }

    /// For a cell on the seam of a wrapping shape, a number below 64 that no other seam cell of
    /// its chunk has. A cell is on the seam if it has a neighbour across it.
    #[inline]
    fn seam_index(&self, position: Axial) -> Option<usize> {
        let _ = position;
        None
    }

    /// The cells of a chunk that are on the seam, in no stated order.
    #[inline]
    fn seam_cells(&self, key: ChunkKey) -> impl Iterator<Item = Axial> {
        let _ = key;
        std::iter::empty()
    }

    /// The steps from a cell that cross the seam: for each, the position beyond the seam and the
    /// cell that it stands for.
    #[inline]
    fn crossings(&self, position: Axial) -> impl Iterator<Item = (Axial, Axial)> {
        (position.neighbours())
            .filter_map(|beyond| Some((beyond, self.wrap(beyond).filter(|&at| at != beyond)?)))
    }

    /// Whether a cell is inside.
    #[inline]
    fn contains(&self, position: Axial) -> bool {
        self.check(position).is_ok()
    }

    /// The number of cells, or `None` if the shape has no edge.
    #[inline]
    fn cell_count(&self) -> Option<u64> {
        self.bounds().map(Region::cell_count)
    }

    /// A part of `region`, within [`bounds`](Self::bounds), that has all its cells that are inside.
    /// If it gives `None` there are none.
    #[inline]
    fn clip(&self, region: Region) -> Option<Region> {
        self.bounds().map_or(Some(region), |bounds| bounds.intersection(region))
    }

    /// The chunks that have cells in both `region` and the shape, and a few beside them that have
    /// cells in each, in key order.
    fn chunk_keys(self, region: Region) -> impl Iterator<Item = ChunkKey> {
        // A long rectangle is a thin diagonal of its bounds, so each strip of chunks is clipped alone.
        let strips = self.clip(region).into_iter().flat_map(Region::strips);
        let keys = strips.filter_map(move |strip| self.clip(strip)).flat_map(Region::chunk_keys);
        keys.filter(move |&key| self.touches(key))
    }

    /// The cell one step from `position`, across the seam if need be, or `None` off the edge.
    #[inline]
    fn neighbour(&self, position: Axial, direction: Direction) -> Option<Axial> {
        self.wrap(position.neighbour(direction)?)
    }

    /// The number of steps between two cells inside the shape, by the shorter way round.
    #[inline]
    fn distance(&self, from: Axial, to: Axial) -> u64 {
        from.distance(self.nearest_image(from, to))
    }

    /// `to`, moved once around a wrapping shape if that brings it nearer to `from`. The result
    /// may be outside; [`wrap`](Self::wrap) undoes the move.
    #[inline]
    fn nearest_image(&self, from: Axial, to: Axial) -> Axial {
        let Some(period) = self.period() else { return to };
        let images = [to.checked_sub(period), to.checked_add(period)].into_iter().flatten();
        images.fold(to, |best, image| std::cmp::min_by_key(best, image, |&at| from.distance(at)))
    }
}

pub(crate) mod sealed {
    /// Storage relies on how shapes lay out their seams, so the list of shapes is closed.
    pub trait Sealed {}
}

/// The whole coordinate range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Unbounded;

impl sealed::Sealed for Unbounded {}

impl Shape for Unbounded {
    type Error = Never;

    #[inline]
    fn check(&self, _: Axial) -> Result<(), Never> {
        Ok(())
    }

    #[inline]
    fn bounds(&self) -> Option<Region> {
        None
    }

    #[inline]
    fn mask(&self, _: ChunkKey) -> Bitboard {
        Bitboard::FULL
    }

    #[inline]
    fn touches(&self, _: ChunkKey) -> bool {
        true
    }

    fn identity(&self) -> String {
        "unbounded".to_owned()
    }
}

/// The cells with `q` in `0..Q` and `r` in `0..R`. Both must be positive multiples of 32.
///
/// ```compile_fail
/// let _ = hex_core::Bounded::<100, 64>::new();
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounded<const Q: u32, const R: u32>(());

impl<const Q: u32, const R: u32> Bounded<Q, R> {
    const GRID: (usize, usize) = {
        const fn chunks_along(side: u32) -> usize {
            let whole = (side as usize).is_multiple_of(CHUNK_SIDE);
            assert!(whole && side > 0, "each side of `Bounded` must be a positive multiple of 32");
            assert!(side <= 1 << 31, "a side of `Bounded` must fit the coordinate range");
            side as usize / CHUNK_SIDE
        }
        (chunks_along(Q), chunks_along(R))
    };

    /// The number of chunks in the shape.
    pub const CHUNK_COUNT: usize = Self::GRID.0 * Self::GRID.1;

    /// The shape. Sides that are no multiple of 32 fail to compile.
    pub const fn new() -> Self {
        let _ = Self::GRID;
        Self(())
    }
}

impl<const Q: u32, const R: u32> Default for Bounded<Q, R> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const Q: u32, const R: u32> sealed::Sealed for Bounded<Q, R> {}

impl<const Q: u32, const R: u32> Shape for Bounded<Q, R> {
    type Error = OutOfShape;

    const CHUNK_GRID: Option<(usize, usize)> = Some(Self::GRID);

    #[inline]
    fn check(&self, position: Axial) -> Result<(), OutOfShape> {
        let inside = (position.q as u32) < Q && (position.r as u32) < R;
        if inside { Ok(()) } else { Err(OutOfShape { position }) }
    }

    #[inline]
    fn bounds(&self) -> Option<Region> {
        Some(Region::new((0, 0), ((Q - 1) as i32, (R - 1) as i32)))
    }

    #[inline]
    fn mask(&self, key: ChunkKey) -> Bitboard {
        if self.touches(key) { Bitboard::FULL } else { Bitboard::EMPTY }
    }

    #[inline]
    fn touches(&self, key: ChunkKey) -> bool {
        self.contains(key.origin())
    }

    fn identity(&self) -> String {
        bounded_identity((Q.into(), R.into()))
    }
}

pub(crate) fn bounded_identity((along_q, along_r): (u64, u64)) -> String {
    format!("bounded {along_q}x{along_r}")
}

/// A write was aimed outside the world's shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cell {position} is outside the world's shape")]
pub struct OutOfShape {
    /// Where the write was aimed.
    pub position: Axial,
}

impl From<OutOfShape> for io::Error {
    fn from(error: OutOfShape) -> Self {
        Self::new(io::ErrorKind::InvalidInput, error)
    }
}

/// The error of a call that cannot fail. It has no values.
///
/// An unused `Result<(), Never>` raises no warning, `?` works on it, and `let Ok(value) = result;`
/// takes a value out without a panic path.
#[doc(alias = "Infallible")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Never {}

impl From<Never> for io::Error {
    fn from(never: Never) -> Self {
        match never {}
    }
}

impl From<Never> for OutOfShape {
    fn from(never: Never) -> Self {
        match never {}
    }
}

impl TryFrom<OutOfShape> for Never {
    type Error = OutOfShape;

    fn try_from(error: OutOfShape) -> Result<Self, OutOfShape> {
        Err(error)
    }
}
