//! Reading the cells around a position, finding each chunk once.

use std::ops::Range;

use hex_core::{
    Axial, Bitboard, CHUNK_CELLS, CHUNK_SIDE, ChunkKey, Direction, InChunk, Region, Schema, Shape,
    hex_idx_32,
};

use super::Engine;
use crate::chunk_ref::PageRef;
use crate::{HexWorld, NotResident, Residency};

impl<R: Residency, S: Schema> HexWorld<R, S> {
    /// The six cells beside `position`, in the order of [`Direction::ALL`], without I/O. It follows
    /// a seam, and a neighbour off the map is empty. Fields that you do not use are not read.
    ///
    /// A sparse world answers `Result<_, NotResident>`.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Cell, Direction};
    ///
    /// let mut world = hex_store::world_empty();
    /// world.set_cell((1, 0), Cell { color: 1, height: 9, age: 0 });
    /// assert_eq!(world.neighbour_cells((0, 0))[Direction::East.index()].height, 9);
    /// ```
    #[doc(alias("neighbors", "neighbor_cells"))]
    #[inline(always)]
    pub fn neighbour_cells(&self, position: impl Into<Axial>) -> R::Answer<[S; 6]> {
        R::answer(self.try_neighbour_cells(position.into()))
    }

    #[inline(always)]
    fn try_neighbour_cells(&self, at: Axial) -> Result<[S; 6], NotResident> {
        // Each of the six is spelt out, so that the compiler can drop the fields that go unused.
        macro_rules! each_way {
            (|$way:ident| $cell:expr) => { each_way!($way, $cell, 0 1 2 3 4 5) };
            ($way:ident, $cell:expr, $($index:literal)+) => {
                [$({ let $way = const { Direction::ALL[$index] }; $cell }),+]
            };
        }
        // The fast path is for a cell whose six neighbours are all in its own chunk: one in rows
        // and columns 1 to 30. Slots outside the shape are empty, so the shape matters only near a
        // seam. The row is tested through the slot, so that the compiler sees the neighbours' slots
        // in range.
        if (CHUNK_SIDE..CHUNK_CELLS - CHUNK_SIDE).contains(&at.slot())
            && hex_idx_32(at.r.wrapping_add(1)) > 1
            && self.is_clear_of_seams(at, 1)
            && let Ok(Some(page)) = self.try_page(at.chunk_key())
        {
            let beside = |Axial { q, r }| {
                at.slot().wrapping_add_signed((q * CHUNK_SIDE as i32 + r) as isize)
            };
            return Ok(each_way!(|way| page.get(beside(way.offset()))));
        }
        Ok(each_way!(|way| match self.shape().neighbour(at, way) {
            Some(neighbour) => self.try_get_cell(neighbour)?,
            None => S::EMPTY,
        }))
    }

    /// Calls `visit` with each cell of the shape at most `radius` steps from `centre`, once and at
    /// its own position, in order of chunk key and then slot. It does no I/O.
    ///
    /// A sparse world answers `Result<(), NotResident>`, and visits nothing if a chunk is missing.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Cell, Region};
    ///
    /// let mut world = hex_store::world_empty();
    /// world.fill_region(Region::around((0, 0), 9), |_| Cell { color: 1, height: 2, age: 0 });
    /// let mut total = 0;
    /// world.for_each_in_range((0, 0), 2, |_position, cell| total += cell.height);
    /// assert_eq!(total, 2 * 19);
    /// ```
    #[inline(always)]
    pub fn for_each_in_range(
        &self,
        centre: impl Into<Axial>,
        radius: u32,
        visit: impl FnMut(Axial, S),
    ) -> R::Answer<()> {
        R::answer(self.try_range(centre.into(), radius, visit))
    }

    #[inline(always)]
    fn try_range(
        &self,
        centre: Axial,
        radius: u32,
        mut visit: impl FnMut(Axial, S),
    ) -> Result<(), NotResident> {
        let (region, blank) = (Region::around(centre, radius), PageRef::new(&self.resident.blank));
        let is_whole = self.shape().contains(region.min()) && self.shape().contains(region.max());
        if !is_whole || region.size() != (2 * u64::from(radius) + 1, 2 * u64::from(radius) + 1) {
            return self.try_range_at_edge(centre, radius, &mut visit);
        }
        if R::EVICTS {
            self.check_range_is_resident(centre, radius)?;
        }
        // Each chunk is found once, and its part of the range is read row by row.
        let (first, last) = (region.min().chunk_key(), region.max().chunk_key());
        for chunk_q in first.q()..last.q() + 1 {
            for chunk_r in first.r()..last.r() + 1 {
                let key = ChunkKey::new(chunk_q, chunk_r);
                let (page, origin) =
                    (self.try_page(key).ok().flatten().unwrap_or(blank), key.origin());
                for (row, columns) in rows_in_range(centre.to_wide(), radius, key) {
                    for (column, cell) in page.page.row(row, columns) {
                        let position = Axial::new(origin.q + row as i32, origin.r + column as i32);
                        visit(position, page.lag.add_to_cell(cell));
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn check_range_is_resident(&self, centre: Axial, radius: u32) -> Result<(), NotResident> {
        let mut keys = Region::around(centre, radius).chunk_keys();
        let is_missing = |&key: &ChunkKey| {
            !self.is_resident(key) && key.region().distance(centre) <= radius.into()
        };
        keys.find(is_missing).map_or(Ok(()), |key| Err(NotResident { key }))
    }

    /// [`try_range`](Self::try_range) for a range that an edge cuts off, or that crosses a seam.
    #[inline(never)]
    fn try_range_at_edge(
        &self,
        centre: Axial,
        radius: u32,
        visit: &mut impl FnMut(Axial, S),
    ) -> Result<(), NotResident> {
        let shape = *self.shape();
        let centre = shape.wrap_near(centre);
        let region = Region::around(centre, radius);
        let cells_in = |key| within_range(shape, centre, radius, key);
        if R::EVICTS {
            let is_missing = |&key: &ChunkKey| !self.is_resident(key) && !cells_in(key).is_empty();
            if let Some(key) = shape.chunk_keys(region).find(is_missing) {
                return Err(NotResident { key });
            }
        }
        let blank = PageRef::new(&self.resident.blank);
        for key in shape.chunk_keys(region) {
            let page = self.try_page(key).ok().flatten().unwrap_or(blank);
            cells_in(key).slots().for_each(|slot| visit(key.position(slot), page.get(slot)));
        }
        Ok(())
    }

    /// Whether no seam passes within `radius` steps of a cell.
    ///
    /// It checks two corners of the region around the cell. A map's columns and rows both grow with
    /// `q` and with `r`, so those two have the lowest and the highest of each. If both are on the
    /// map, so is all that lies between them.
    #[inline(always)]
    fn is_clear_of_seams(&self, at: Axial, radius: u32) -> bool {
        let around = Region::around(at, radius);
        self.shape().period().is_none()
            || [around.min(), around.max()].iter().all(|&it| self.shape().contains(it))
    }
}

/// The rows of a chunk that are at most `radius` from a centre, each with its columns that are.
#[inline(always)]
fn rows_in_range(
    (q, r): (i64, i64),
    radius: u32,
    key: ChunkKey,
) -> impl Iterator<Item = (usize, Range<usize>)> {
    let (origin, radius) = (key.origin().to_wide(), i64::from(radius));
    let (q, r) = (q - origin.0, r - origin.1);
    let within = |at: i64| at.clamp(0, CHUNK_SIDE as i64) as usize;
    (within(q - radius)..within(q + radius + 1)).map(move |row| {
        let dq = row as i64 - q;
        (row, within(r - radius - dq.min(0))..within(r + radius - dq.max(0) + 1))
    })
}

/// The cells of a chunk that are in the shape, and at most `radius` steps from `centre` or from one
/// of its images across a seam.
fn within_range(shape: impl Shape, centre: Axial, radius: u32, key: ChunkKey) -> Bitboard {
    let laps = |period: Option<Axial>| {
        let either_way = period.map(Axial::to_wide).map(|(q, r)| [(q, r), (-q, -r)]);
        [(0, 0)].into_iter().chain(either_way.into_iter().flatten())
    };
    let (mut cells, (q, r)) = (Bitboard::EMPTY, centre.to_wide());
    for across in laps(shape.period()) {
        for down in laps(shape.vertical_period()) {
            let image = (q + across.0 + down.0, r + across.1 + down.1);
            for (row, columns) in rows_in_range(image, radius, key) {
                cells.rows[row] |= ((1_u64 << columns.end) - (1 << columns.start)) as u32;
            }
        }
    }
    cells & shape.mask(key)
}
