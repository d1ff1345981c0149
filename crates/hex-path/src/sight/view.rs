//! The set of cells that an eye sees.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use hex_core::{
    Axial, Bitboard, ChunkKey, Direction, InChunk, Region, Shape, Unbounded, hex_idx_32, set_bits,
};

use super::relief::Relief;
use super::shadows::Beam;
use super::wedges::Wedges;
use super::{Sextant, sight_lines};
use crate::PathError;
use crate::error::check_inside;

/// The cells that one eye sees, as [`field_of_view`](crate::field_of_view) or
/// [`field_of_view_over`](crate::field_of_view_over) leaves them. Reusing one saves allocating.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_path::{FieldOfView, field_of_view};
/// # use hex_store::world_empty;
/// # let world = world_empty();
/// # let blocks: fn(Axial, Cell) -> bool = |_, cell| cell.color != 0;
/// let mut view = FieldOfView::new();
/// for guard in [(0, 0), (20, 0)] {
///     field_of_view(&world, guard, 3, blocks, &mut view)?;
///     assert_eq!(view.contains((18, 0)), guard == (20, 0));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct FieldOfView<H: Shape = Unbounded> {
    /// `None` while the view is empty.
    shape: Option<H>,
    pub(super) eye: Axial,
    pub(super) radius: u32,
    /// A bit for each cell but the eye, ring by ring, in each ring sextant by sextant. On a
    /// wrapping shape, only the bits on a cell's [`sight_lines`] count.
    lit: Vec<u64>,
    pub(super) beams: Vec<Beam>,
    /// The memory that views over heights reuse.
    pub(super) over_heights: Option<Box<(Relief, Wedges)>>,
}

impl FieldOfView {
    /// The largest radius, which takes in some 50 million cells and 6 MiB.
    pub const MAX_RADIUS: u32 = 4096;

    /// The largest radius of a view over heights, whose time grows with the cube of its radius.
    pub const MAX_RADIUS_OVER_HEIGHTS: u32 = 1024;
}

impl<H: Shape> FieldOfView<H> {
    /// A view that holds no cell.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_path::FieldOfView;
    /// let view: FieldOfView = FieldOfView::new();
    /// assert_eq!(view.cell_count(), 0);
    /// ```
    pub fn new() -> Self {
        Self {
            shape: None,
            eye: Axial::ORIGIN,
            radius: 0,
            lit: Vec::new(),
            beams: Vec::new(),
            over_heights: None,
        }
    }

    /// Whether the eye sees a cell.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{FieldOfView, field_of_view};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let blocks: fn(Axial, Cell) -> bool = |_, cell| cell.color != 0;
    /// # let mut view = FieldOfView::new();
    /// world.set_cell((1, 0), wall);
    /// field_of_view(&world, (0, 0), 2, blocks, &mut view)?;
    /// assert!(view.contains((1, 0)) && !view.contains((2, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn contains(&self, position: impl Into<Axial>) -> bool {
        self.seen_along(position.into()).is_some()
    }

    /// The cells seen: the eye, then ring by ring, each clockwise from the east.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{FieldOfView, field_of_view};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let blocks: fn(Axial, Cell) -> bool = |_, cell| cell.color != 0;
    /// # let mut view = FieldOfView::new();
    /// world.set_cell((1, 0), wall);
    /// field_of_view(&world, (0, 0), 2, blocks, &mut view)?;
    /// assert!(view.iter().take(3).eq([(0, 0), (1, 0), (0, 1)].map(Axial::from)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn iter(&self) -> impl Iterator<Item = Axial> {
        let others =
            cells_at(self.lit.iter().copied()).filter_map(|(place, sextant, depth, column)| {
                let shape = self.shape?;
                let cell = sextant.cell(shape, self.eye, depth, column)?;
                (shape.period().is_none() || self.seen_along(cell) == Some(Some(place)))
                    .then_some(cell)
            });
        self.shape.map(|_| self.eye).into_iter().chain(others)
    }

    /// Makes `chunks` the cells seen in each chunk, in key order. It lists every chunk whose cells
    /// can affect the view, so some may have none that are seen.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_path::{FieldOfView, field_of_view};
    ///
    /// let (mut view, mut chunks) = (FieldOfView::new(), Vec::new());
    /// field_of_view(&hex_store::world_empty(), (0, 5), 1, |_, _| false, &mut view)?;
    /// view.by_chunk(&mut chunks);
    /// assert!(chunks.iter().map(|(_, cells)| cells.count()).eq([2, 5]));
    /// # Ok::<(), hex_path::PathError>(())
    /// ```
    pub fn by_chunk(&self, chunks: &mut Vec<(ChunkKey, Bitboard)>) {
        chunks.clear();
        let Some(shape) = self.shape else { return };
        let reach = Region::around(self.eye, self.radius);
        if self.all_corners(|corner| shape.contains(corner)) {
            return self.by_chunk_inland(reach, chunks);
        }
        chunks.extend(shape.chunk_keys(reach).map(|key| (key, Bitboard::EMPTY)));
        for cell in self.iter() {
            let index = chunks.partition_point(|(key, _)| *key < cell.chunk_key());
            chunks[index].1.set(cell.slot(), true);
        }
    }

    /// [`by_chunk`](Self::by_chunk) away from edges and seams. If most cells are seen, it starts
    /// from the whole hexagon, a row at a time, and visits only those that are not.
    fn by_chunk_inland(&self, reach: Region, chunks: &mut Vec<(ChunkKey, Bitboard)>) {
        let (first, last) = (reach.min().chunk_key(), reach.max().chunk_key());
        chunks.extend(reach.chunk_keys().map(|key| (key, Bitboard::EMPTY)));
        let mut flip = |at: Axial, run: u32| {
            let key = at.chunk_key();
            let index = (key.q() - first.q()) * (last.r() - first.r() + 1) + key.r() - first.r();
            chunks[index as usize].1.rows[hex_idx_32(at.q)] ^= run << hex_idx_32(at.r);
        };
        let (eye, radius, places) = (self.eye, self.radius as i32, ring_start(self.radius + 1));
        let mostly_seen =
            self.lit.iter().map(|word| word.count_ones() as usize).sum::<usize>() > places / 2;
        let extent = if mostly_seen { radius } else { 0 };
        for dq in -extent..extent + 1 {
            let (mut r, end) = (eye.r - extent - dq.min(0), eye.r + extent - dq.max(0) + 1);
            while r < end {
                let length = (end - r).min(32 - (r & 31));
                flip(Axial::new(eye.q + dq, r), u32::MAX >> (32 - length));
                r += length;
            }
        }
        let words = self.lit.iter().enumerate().map(|(index, &word)| {
            let unused = u64::MAX.unbounded_shl(places.saturating_sub(index * 64) as u32);
            if mostly_seen { !(word | unused) } else { word }
        });
        let mut flip_at = |(q, r): (i32, i32)| flip(Axial::new(eye.q + q, eye.r + r), 1);
        if let Some(offsets) = NEAR_OFFSETS.get(..self.lit.len()) {
            for (word, offsets) in words.zip(offsets) {
                set_bits(word)
                    .for_each(|bit| flip_at((offsets[bit].0.into(), offsets[bit].1.into())));
            }
        } else {
            let offsets =
                cells_at(words).map(|(_, sextant, depth, column)| sextant.offset(depth, column));
            offsets.for_each(|(q, r)| flip_at((q as i32, r as i32)));
        }
    }

    /// The number of cells seen. It counts them.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{FieldOfView, field_of_view};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let blocks: fn(Axial, Cell) -> bool = |_, cell| cell.color != 0;
    /// # let mut view = FieldOfView::new();
    /// world.set_cell((1, 0), wall);
    /// field_of_view(&world, (0, 0), 2, blocks, &mut view)?;
    /// assert_eq!(view.cell_count(), 19 - 1); // The wall hides one cell.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cell_count(&self) -> usize {
        match self.shape {
            // Away from edges and seams, each bit stands for a cell of its own.
            Some(shape) if self.all_corners(|corner| shape.contains(corner)) => {
                1 + self.lit.iter().map(|word| word.count_ones() as usize).sum::<usize>()
            }
            _ => self.iter().count(),
        }
    }

    /// Makes this the view of an eye that sees only itself so far.
    #[inline]
    pub(super) fn reset(&mut self, shape: H, eye: Axial, radius: u32) -> Result<(), PathError> {
        self.clear();
        check_inside(&shape, eye)?;
        if radius > FieldOfView::MAX_RADIUS {
            return Err(PathError::RadiusTooLarge { radius });
        }
        (self.shape, self.eye, self.radius) = (Some(shape), eye, radius);
        self.lit.resize(ring_start(radius + 1) / 64 + 2, 0);
        Ok(())
    }

    pub(super) fn clear(&mut self) {
        self.shape = None;
        self.lit.clear();
    }

    #[inline(always)]
    pub(super) fn light(&mut self, sextant: Direction, depth: u32, columns: Range<u32>) {
        let mut place = place(sextant, depth, columns.start);
        let mut count = columns.len();
        while place % 64 + count >= 64 {
            self.lit[place / 64] |= u64::MAX << (place % 64);
            count -= 64 - place % 64;
            place += 64 - place % 64;
        }
        self.lit[place / 64] |= ((1 << count) - 1) << (place % 64);
    }

    /// Lights a cell for each one bit of `cells`, whose lowest bit is at `first_column`.
    #[inline(always)]
    pub(super) fn light_bits(
        &mut self,
        sextant: Direction,
        depth: u32,
        first_column: u32,
        cells: u32,
    ) {
        let place = place(sextant, depth, first_column);
        let spread = u128::from(cells) << (place % 64);
        self.lit[place / 64 + 1] |= (spread >> 64) as u64;
        self.lit[place / 64] |= spread as u64;
    }

    /// Whether a test holds for the six corners of the ring just past the radius. A shape is
    /// convex, apart from ragged edges one cell deep. So if it contains those corners, it contains
    /// every cell within the radius.
    #[inline]
    pub(super) fn all_corners(&self, test: impl Fn(Axial) -> bool) -> bool {
        let mut corners = Direction::ALL.into_iter().map(|direction| {
            Sextant::new(direction).cell(Unbounded, self.eye, i64::from(self.radius) + 1, 0)
        });
        corners.all(|corner| corner.is_some_and(&test))
    }

    /// `None` if the cell is not seen, `Some(None)` for the eye, which has no bit, and otherwise
    /// the first set bit of `lit` that stands for the cell.
    #[inline]
    fn seen_along(&self, position: Axial) -> Option<Option<usize>> {
        let shape = self.shape.filter(|shape| shape.contains(position))?;
        sight_lines(shape, self.eye, position).find_map(|offset| {
            let Some((sextant, depth, column)) = Sextant::locate(offset) else { return Some(None) };
            let place = (depth <= self.radius.into())
                .then(|| place(sextant, depth as u32, column as u32))?;
            (self.lit[place / 64] >> (place % 64) & 1 != 0).then_some(Some(place))
        })
    }
}

/// The offsets that the first words of a view stand for, which reach a radius of about 30.
static NEAR_OFFSETS: LazyLock<[[(i8, i8); 64]; 48]> = LazyLock::new(|| {
    let mut table = [[(0, 0); 64]; 48];
    for (place, sextant, depth, column) in cells_at([u64::MAX; 48].into_iter()) {
        let (q, r) = sextant.offset(depth, column);
        table[place / 64][place % 64] = (q as i8, r as i8);
    }
    table
});

/// The place, sextant, depth and column of each one bit of words that are laid out as a view's.
#[inline]
fn cells_at(words: impl Iterator<Item = u64>) -> impl Iterator<Item = (usize, Sextant, i64, i64)> {
    let places =
        words.enumerate().flat_map(|(index, word)| set_bits(word).map(move |i| index * 64 + i));
    // The side of a ring that the last bit was on, and the bit of its first cell.
    let (mut depth, mut side, mut first) = (1, 0, 0);
    places.map(move |place| {
        while place >= first + depth {
            first += depth;
            (depth, side) = if side == 5 { (depth + 1, 0) } else { (depth, side + 1) };
        }
        (place, Sextant::new(Direction::ALL[side]), depth as i64, (place - first) as i64)
    })
}

/// The bit of the first cell at `depth`, which is at least 1.
#[inline(always)]
fn ring_start(depth: u32) -> usize {
    3 * depth as usize * (depth as usize - 1)
}

#[inline(always)]
fn place(sextant: Direction, depth: u32, column: u32) -> usize {
    ring_start(depth) + sextant.index() * depth as usize + column as usize
}

impl<H: Shape> Default for FieldOfView<H> {
    fn default() -> Self {
        Self::new()
    }
}

impl<H: Shape> fmt::Debug for FieldOfView<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
