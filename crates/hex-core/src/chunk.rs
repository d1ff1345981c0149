//! How positions divide into chunks and slots.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::{Axial, Direction, Region};

/// The cells along each side of a chunk.
pub const CHUNK_SIDE: usize = 32;

/// The cells in a chunk. Slots run from 0 to one less than this.
pub const CHUNK_CELLS: usize = CHUNK_SIDE * CHUNK_SIDE;

/// The chunk that holds a coordinate: `v / 32`, rounded down.
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// assert_eq!([-33, -32, -1, 0, 31, 32].map(chunk_idx_32), [-2, -1, -1, 0, 0, 1]);
/// ```
#[inline]
pub const fn chunk_idx_32(v: i32) -> i32 {
    v >> 5
}

/// The place of a coordinate within its chunk, from 0 to 31.
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// assert_eq!([-32, -1, 0, 31, 32].map(hex_idx_32), [0, 31, 0, 31, 0]);
/// ```
#[inline]
pub const fn hex_idx_32(v: i32) -> usize {
    (v & 31) as usize
}

/// Names a chunk of 32×32 cells. Keys order by `q`, then `r`.
///
/// Each cell has a *slot* in its chunk, from 0 to 1023. A *row* of a chunk is the 32 cells that
/// share a `q`, and a *column* those that share an `r`. They are not the rows and columns of a
/// [`Rectangle`](crate::Rectangle), which are those of the screen.
///
/// ```text
///            r = 0     1   ..    31
/// q =  0         0     1   ..    31
/// q =  1        32    33   ..    63
///   ..
/// q = 31       992   993   ..  1023
/// ```
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// let cell = Axial::new(40, -1);
/// let (key, slot) = (cell.chunk_key(), cell.slot());
/// assert_eq!((key.q(), key.r(), slot), (1, -1, 8 * 32 + 31));
/// assert_eq!(key.position(slot), cell);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ChunkKey {
    q: i32,
    r: i32,
}

impl ChunkKey {
    /// The key (q, r), counted in chunks. For the chunk that holds a cell, see [`InChunk`].
    ///
    /// # Panics
    ///
    /// If the chunk would lie beyond the coordinate range: each axis runs from -2²⁶ to 2²⁶ - 1.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// assert_eq!(ChunkKey::new(2, -1).origin(), Axial::new(64, -32));
    /// ```
    pub const fn new(q: i32, r: i32) -> Self {
        Self::try_new(q, r).expect("the chunk lies beyond the coordinate range")
    }

    /// The key (q, r), or `None` if the chunk would lie beyond the coordinate range.
    #[inline]
    pub const fn try_new(q: i32, r: i32) -> Option<Self> {
        const fn fits(v: i32) -> bool {
            chunk_idx_32(i32::MIN) <= v && v <= chunk_idx_32(i32::MAX)
        }
        if fits(q) && fits(r) { Some(Self { q, r }) } else { None }
    }

    /// The first axis, in chunks.
    #[inline]
    pub const fn q(self) -> i32 {
        self.q
    }

    /// The second axis, in chunks.
    #[inline]
    pub const fn r(self) -> i32 {
        self.r
    }

    /// The cell in slot 0.
    #[inline]
    pub const fn origin(self) -> Axial {
        self.position(0)
    }

    /// The cell in `slot`, which is taken modulo [`CHUNK_CELLS`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let key = ChunkKey::new(1, 0);
    /// assert_eq!(key.position(1), Axial::new(32, 1)); // Slots run along `r` first.
    /// assert_eq!(key.position(32), Axial::new(33, 0));
    /// ```
    #[inline]
    pub const fn position(self, slot: usize) -> Axial {
        let (row, column) = (slot / CHUNK_SIDE % CHUNK_SIDE, slot % CHUNK_SIDE);
        Axial::new((self.q << 5) + row as i32, (self.r << 5) + column as i32)
    }

    /// The cells of this chunk.
    #[inline]
    pub fn region(self) -> Region {
        Region::new(self.origin(), self.position(CHUNK_CELLS - 1))
    }

    /// The adjacent chunk in `direction`, or `None` beyond the coordinate range. Chunks touch as
    /// cells do: every neighbour of a cell is in its own chunk or in one of these six.
    #[inline]
    pub const fn neighbour(self, direction: Direction) -> Option<Self> {
        let offset = direction.offset();
        Self::try_new(self.q + offset.q, self.r + offset.r)
    }

    /// The adjacent chunks, in the order of [`Direction::ALL`].
    #[inline]
    pub fn neighbours(self) -> impl Iterator<Item = Self> {
        Direction::ALL.into_iter().filter_map(move |direction| self.neighbour(direction))
    }

    /// Both axes in one integer, `q` in the upper half.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        (self.q as u32 as u64) << 32 | self.r as u32 as u64
    }
}

impl Axial {
    /// The slot of this cell within its chunk: `hex_idx_32(q) * 32 + hex_idx_32(r)`.
    #[inline]
    pub const fn slot(self) -> usize {
        hex_idx_32(self.q) * CHUNK_SIDE + hex_idx_32(self.r)
    }
}

/// Something that picks out a chunk: its [`ChunkKey`], or the position of any cell in it.
///
/// A pair of integers is always a cell's position, never a key.
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// assert_eq!((40, 0).chunk_key(), ChunkKey::new(1, 0)); // The cell (40, 0).
/// assert_eq!(ChunkKey::new(40, 0).chunk_key(), ChunkKey::new(40, 0));
/// ```
pub trait InChunk {
    /// The key of the chunk.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let mut units = [Axial::new(90, 0), Axial::new(1, 2), Axial::new(70, 5)];
    /// units.sort_by_key(|unit| unit.chunk_key());
    /// assert_eq!(units.chunk_by(|a, b| a.chunk_key() == b.chunk_key()).count(), 2);
    /// ```
    fn chunk_key(self) -> ChunkKey;
}

impl InChunk for ChunkKey {
    #[inline]
    fn chunk_key(self) -> ChunkKey {
        self
    }
}

impl<T: Into<Axial>> InChunk for T {
    #[inline]
    fn chunk_key(self) -> ChunkKey {
        let Axial { q, r } = self.into();
        ChunkKey { q: chunk_idx_32(q), r: chunk_idx_32(r) }
    }
}

impl Hash for ChunkKey {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.to_bits());
    }
}

impl fmt::Display for ChunkKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.q, self.r)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for ChunkKey {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(rename = "ChunkKey")]
        struct Unchecked {
            q: i32,
            r: i32,
        }
        let Unchecked { q, r } = Unchecked::deserialize(deserializer)?;
        Self::try_new(q, r)
            .ok_or_else(|| serde::de::Error::custom("the chunk lies beyond the coordinate range"))
    }
}
