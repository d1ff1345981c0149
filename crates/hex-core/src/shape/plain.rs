//! The shapes that are known at compile time.

use super::{Never, OutOfShape, Shape, sealed};
use crate::{Axial, Bitboard, CHUNK_SIDE, ChunkKey, Region};

/// The whole coordinate range.
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// assert!(Unbounded.contains(Axial::new(i32::MIN, i32::MAX)));
/// assert_eq!(Unbounded.range((0, 0), 2).count(), 19);
/// ```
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
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// let arena = Bounded::<64, 32>::new();
/// assert!(arena.contains(Axial::new(63, 31)) && !arena.contains(Axial::new(0, 32)));
/// assert_eq!(Bounded::<64, 32>::CHUNK_COUNT, 2);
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// assert_eq!(Bounded::<64, 32>::new().bounds(), Some(Region::new((0, 0), (63, 31))));
    /// ```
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
