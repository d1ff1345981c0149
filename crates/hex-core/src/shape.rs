//! What is inside a world, what is adjacent, and how far apart two cells are.

mod error;
mod plain;

use std::fmt;

pub use error::{Never, OutOfShape};
pub(crate) use plain::bounded_identity;
pub use plain::{Bounded, Unbounded};

use crate::{
    Axial, Bitboard, ChunkKey, Crossing, Direction, Edge, InChunk, Outline, Region, Vertex,
    outline, seam,
};

/// The outline of a world.
///
/// Outside its shape a world reads as empty, refuses writes, and lets nothing walk or flow. The
/// shapes are [`Unbounded`], [`Bounded`] and [`Rectangle`](crate::Rectangle), and
/// [`AnyShape`](crate::AnyShape) stands for one of them.
///
/// On a map that wraps, each cell has one position. Whatever takes a region or a radius follows the
/// seam, and comes to each cell once, at that position. Calls on a single cell never wrap.
///
/// # Examples
///
/// ```
/// use hex_core::{Rectangle, Region, Shape};
///
/// let map = Rectangle::new(84, 54)?.wrapping()?;
/// let (west, east) = (map.position(0, 10).unwrap(), map.position(83, 10).unwrap());
/// assert_eq!((map.range(west, 2).count(), map.ring(west, 2).count()), (19, 12));
/// assert!(map.line(west, east).eq([west, east]) && map.covers(Region::around(west, 1), east));
/// # Ok::<(), hex_core::InvalidRectangle>(())
/// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// // Rows slant in axial coordinates, so the bounds hold positions that are off the map.
    /// assert_eq!(Rectangle::new(4, 4)?.bounds(), Some(Region::new((-1, 0), (3, 3))));
    /// assert_eq!(Unbounded.bounds(), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn bounds(&self) -> Option<Region>;

    /// The cells of a chunk that are inside.
    fn mask(&self, key: ChunkKey) -> Bitboard;

    /// Whether any cell of a chunk is inside.
    fn touches(&self, key: ChunkKey) -> bool;

    /// Text that is equal for equal shapes, in every release. Stored worlds carry it.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// assert_eq!(Rectangle::new(84, 54)?.torus()?.identity(), "rectangle 84x54 odd-r torus");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn identity(&self) -> String;

    /// For a shape that wraps, the offset that leads once around it from west to east.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(84, 54)?;
    /// assert_eq!((map.period(), map.wrapping()?.period()), (None, Some(Axial::new(84, 0))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    fn period(&self) -> Option<Axial> {
        let map = self.wrapping_map()?;
        map.layout().to_axial(map.width().into(), 0)
    }

    /// For a torus, the offset that leads once around it from north to south.
    #[inline]
    fn vertical_period(&self) -> Option<Axial> {
        let map = self.wrapping_map().filter(|map| map.is_torus())?;
        map.layout().to_axial(0, map.height().into())
    }

    /// The cell inside the shape that a position stands for: itself, or where it comes to lie
    /// after wrapping. `None` if there is no such cell.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(84, 54)?.wrapping()?;
    /// assert_eq!(map.wrap(Axial::new(-1, 0)), Some(Axial::new(83, 0)));
    /// assert_eq!(map.wrap(Axial::new(0, -1)), None); // North of the map.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    fn wrap(&self, position: Axial) -> Option<Axial> {
        self.contains(position).then_some(position)
    }

    /// As [`wrap`](Self::wrap), for a position that need not stand for a cell: one north or south of
    /// a wrapping map is moved round it until it lies over its columns. Any other stays as it is.
    #[inline]
    fn wrap_near(&self, position: Axial) -> Axial {
        let Some(map) = self.wrapping_map() else { return position };
        let (column, row) = map.layout().to_offset(position);
        let beside = || map.layout().to_axial(column.rem_euclid(map.width().into()), row);
        self.wrap(position).or_else(beside).unwrap_or(position)
    }

    /// The steps out of a chunk's cells that cross a seam, in no stated order.
    #[inline]
    fn seam_crossings(self, key: ChunkKey) -> impl Iterator<Item = Crossing> {
        self.wrapping_map().map_or_else(Vec::new, |map| seam::crossings(map, key)).into_iter()
    }

    /// The chunks that a step across a seam leads to from this one, in key order. On a small map
    /// that can be the chunk itself.
    #[inline]
    fn chunks_across_seam(self, key: ChunkKey) -> Vec<ChunkKey> {
        let mut keys: Vec<_> =
            self.seam_crossings(key).map(|step| step.across.chunk_key()).collect();
        // The steps come in runs to one chunk, so few keys are left to sort.
        keys.dedup();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// The chunks of the shape that lie beside this one, or across a seam from it. On a small map
    /// that wraps, a chunk can be both, and then comes twice.
    #[inline]
    fn adjacent_chunks(self, key: ChunkKey) -> impl Iterator<Item = ChunkKey> {
        let beside = key.neighbours().filter(move |&other| self.touches(other));
        beside.chain(self.chunks_across_seam(key))
    }

    /// Whether a cell is inside.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(84, 54)?.wrapping()?;
    /// assert!(map.contains(Axial::new(83, 0)));
    /// assert!(!map.contains(Axial::new(84, 0))); // Past the seam, until it is wrapped.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    fn contains(&self, position: Axial) -> bool {
        self.check(position).is_ok()
    }

    /// The number of cells, or `None` if the shape has no edge.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// assert_eq!((Rectangle::new(84, 54)?.cell_count(), Unbounded.cell_count()), (Some(4536), None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    fn cell_count(&self) -> Option<u64> {
        self.bounds().map(Region::cell_count)
    }

    /// A part of `region`, within [`bounds`](Self::bounds), that has all its positions that are
    /// inside. If it gives `None` there are none. It does not wrap: see [`pieces`](Self::pieces).
    #[inline]
    fn clip(&self, region: Region) -> Option<Region> {
        self.bounds().map_or(Some(region), |bounds| bounds.intersection(region))
    }

    /// Regions whose cells inside the shape are those that `region` covers: its own part, and the
    /// parts past a seam, moved to where those cells are. They can overlap.
    fn pieces(self, region: Region) -> impl Iterator<Item = Region> {
        let map = self.wrapping_map();
        let folded = map.into_iter().flat_map(move |map| seam::pieces(map, region));
        map.is_none().then_some(region).into_iter().chain(folded).filter_map(move |r| self.clip(r))
    }

    /// Whether a cell is inside the shape and in `region`, on either side of a seam.
    #[inline]
    fn covers(self, region: Region, cell: Axial) -> bool {
        let past_seam = || self.pieces(region).any(|piece| piece.contains(cell));
        self.contains(cell) && (region.contains(cell) || self.period().is_some() && past_seam())
    }

    /// The cells of a chunk that `region` [`covers`](Self::covers).
    #[inline]
    fn region_mask(self, region: Region, key: ChunkKey) -> Bitboard {
        let covered = self.pieces(region).fold(Bitboard::EMPTY, |all, piece| all | piece.mask(key));
        covered & self.mask(key)
    }

    /// The positions in `region` that stand for a cell: its own first, then any past a seam.
    fn images(self, cell: Axial, region: Region) -> impl Iterator<Item = Axial> {
        let map = self.wrapping_map();
        let own = (map.is_none() && region.contains(cell)).then_some(cell);
        own.into_iter().chain(map.into_iter().flat_map(move |map| seam::images(map, cell, region)))
    }

    /// The chunks with cells that `region` [`covers`](Self::covers), and a few beside them that
    /// the shape touches, in key order.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(128, 32)?.wrapping()?;
    /// let across_the_seam = Region::new((-1, 0), (0, 0));
    /// assert!(map.chunk_keys(across_the_seam).eq([ChunkKey::new(0, 0), ChunkKey::new(3, 0)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn chunk_keys(self, region: Region) -> impl Iterator<Item = ChunkKey> {
        // A long rectangle is a thin diagonal of its bounds, so each strip of chunks is clipped alone.
        let keys_of = move |piece: Region| {
            let strips = piece.strips().filter_map(move |strip| self.clip(strip));
            strips.flat_map(Region::chunk_keys).filter(move |&key| self.touches(key))
        };
        // One piece gives its keys in order, without holding them all.
        let mut pieces: Vec<_> = self.pieces(region).collect();
        let only = pieces.pop_if(|_| self.pieces(region).nth(1).is_none());
        let mut merged: Vec<_> = pieces.into_iter().flat_map(keys_of).collect();
        merged.sort();
        merged.dedup();
        only.into_iter().flat_map(keys_of).chain(merged)
    }

    /// The cell one step from `position`, across the seam if need be, or `None` off the edge.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(84, 54)?.wrapping()?;
    /// assert_eq!(map.neighbour(Axial::ORIGIN, Direction::West), Some(Axial::new(83, 0)));
    /// assert_eq!(map.neighbour(Axial::ORIGIN, Direction::NorthWest), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    fn neighbour(&self, position: Axial, direction: Direction) -> Option<Axial> {
        self.wrap(position.neighbour(direction)?)
    }

    /// The side of a cell that faces `direction`, or `None` if no cell of the shape has that side.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(8, 8)?;
    /// assert_eq!(map.edge((0, 0), Direction::East), map.edge((1, 0), Direction::West));
    /// assert_eq!(map.edge((50, 50), Direction::East), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    fn edge(self, cell: impl Into<Axial>, direction: Direction) -> Option<Edge> {
        let cell = cell.into();
        match (self.wrap(cell), self.neighbour(cell, direction)) {
            (Some(cell), across) => Some(Edge::of_cell(cell, direction, across)),
            (None, across) => Some(Edge::of_cell(across?, -direction, None)),
        }
    }

    /// The edge that a step between two cells crosses, or `None` if they do not touch.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// assert_eq!(Unbounded.edge_between((1, 0), (0, 0)), Some(Edge::new((0, 0), Direction::East)));
    /// assert_eq!(Unbounded.edge_between((2, 0), (0, 0)), None);
    /// ```
    fn edge_between(self, from: impl Into<Axial>, to: impl Into<Axial>) -> Option<Edge> {
        let (from, to) = (self.wrap(from.into())?, self.wrap(to.into())?);
        let leads_there = |&direction: &Direction| self.neighbour(from, direction) == Some(to);
        self.edge(from, Direction::ALL.into_iter().find(leads_there)?)
    }

    /// A corner of a cell, taken modulo 6, or `None` if no cell of the shape has that corner.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(84, 54)?.wrapping()?;
    /// let (west, east) = (map.position(0, 10).unwrap(), map.position(83, 10).unwrap());
    /// assert_eq!(map.vertex(east, 0), map.vertex(west, 4)); // One corner, on the seam.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn vertex(self, cell: impl Into<Axial>, corner: usize) -> Option<Vertex> {
        Vertex::seen_from(cell.into(), corner).named_on(self)
    }

    /// The closed loops around a set of cells and around its holes. Cells may come in any order,
    /// and twice. A position past a seam stands for its cell, and one off the map is skipped.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let islands = Unbounded.outlines([(0, 0), (1, 0), (9, 9)]);
    /// assert!(islands.iter().map(|coast| coast.sides().len()).eq([10, 6]));
    /// ```
    #[doc(alias("border", "boundary", "contour", "perimeter"))]
    fn outlines(self, cells: impl IntoIterator<Item: Into<Axial>>) -> Vec<Outline> {
        outline::around(self, cells.into_iter().filter_map(|cell| self.wrap(cell.into())))
    }

    /// The number of steps between two cells inside the shape, by the shorter way round.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(84, 54)?.wrapping()?;
    /// let (west, east) = (map.position(0, 10).unwrap(), map.position(83, 10).unwrap());
    /// assert_eq!((map.distance(west, east), west.distance(east)), (1, 83));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    fn distance(&self, from: Axial, to: Axial) -> u64 {
        from.distance(self.nearest_image(from, to))
    }

    /// `to`, moved once around a wrapping shape if that brings it nearer to `from`. The result
    /// may be outside; [`wrap`](Self::wrap) undoes the move.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// // Where to draw a unit, so that it shows beside a camera at the seam.
    /// let map = Rectangle::new(84, 54)?.wrapping()?;
    /// let (camera, unit) = (Axial::new(1, 0), Axial::new(83, 0));
    /// assert_eq!(map.nearest_image(camera, unit), Axial::new(-1, 0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    fn nearest_image(&self, from: Axial, to: Axial) -> Axial {
        let nearer = |best, image| std::cmp::min_by_key(best, image, |&at| from.distance(at));
        let either_way = |at: Axial, period| [at.checked_sub(period), at.checked_add(period)];
        let Some(period) = self.period() else { return to };
        let in_its_row = |at| either_way(at, period).into_iter().flatten().fold(at, nearer);
        let rows = self.vertical_period().into_iter().flat_map(|period| either_way(to, period));
        rows.flatten().map(in_its_row).fold(in_its_row(to), nearer)
    }

    /// The cells of the shape at most `radius` steps from `centre`, each once, in the order of
    /// [`Axial::range`]. Unlike that, it stops at the edge and goes on across a seam.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(84, 54)?;
    /// assert_eq!(map.range((0, 0), 1).count(), 3); // A corner has two neighbours,
    /// assert_eq!(map.torus()?.range((0, 0), 1).count(), 7); // unless the map wraps.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias("disk", "hexagon"))]
    fn range(self, centre: impl Into<Axial>, radius: u32) -> impl Iterator<Item = Axial> {
        let centre = centre.into();
        let centre = self.wrap_near(centre);
        let near = near_enough(self, centre, radius).into_iter().flat_map(Region::positions);
        near.filter(move |&at| centre.distance(at) <= radius.into())
            .filter_map(move |at| cell_if_nearest(self, centre, at))
    }

    /// The cells of the shape exactly `radius` steps from `centre` by the shortest way, each once,
    /// in the order of [`Axial::ring`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(84, 54)?.wrapping()?;
    /// let beside: Vec<_> = map.ring((0, 0), 1).collect();
    /// assert!(beside.len() == 4 && beside.contains(&Axial::new(83, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn ring(self, centre: impl Into<Axial>, radius: u32) -> impl Iterator<Item = Axial> {
        let centre = centre.into();
        let centre = self.wrap_near(centre);
        let span = |near: Region| near.size().0 + near.size().1 + near.distance(centre);
        let near = near_enough(self, centre, radius).filter(|&near| span(near) > radius.into());
        let ring = near.into_iter().flat_map(move |_| centre.ring(radius));
        ring.filter_map(move |at| cell_if_nearest(self, centre, at))
    }

    /// Picks up to `count` of some cells that lie far apart, as for the players' starts. The first
    /// is picked, and then each time the first of those that are furthest from all picked so far.
    ///
    /// ```
    /// use hex_core::{Axial, Shape, Unbounded};
    ///
    /// let picked = Unbounded.spread((0..=10).map(|q| (q, 0)), 3);
    /// assert_eq!(picked, [0, 10, 5].map(|q| Axial::new(q, 0)));
    /// ```
    #[doc(alias("farthest", "start positions"))]
    fn spread(self, cells: impl IntoIterator<Item: Into<Axial>>, count: usize) -> Vec<Axial> {
        let inside = cells.into_iter().filter_map(|cell| self.wrap(cell.into()));
        let mut gaps: Vec<_> = inside.map(|cell| (cell, u64::MAX)).collect();
        let pick = || {
            let &(picked, _) =
                gaps.iter().filter(|(_, gap)| *gap > 0).min_by_key(|(_, gap)| !gap)?;
            gaps.iter_mut().for_each(|(cell, gap)| *gap = self.distance(picked, *cell).min(*gap));
            Some(picked)
        };
        std::iter::from_fn(pick).take(count).collect()
    }

    /// The cells of the shape on the straight line between two, by the shorter way round. Along a
    /// ragged edge the line can leave the shape, and those positions are skipped.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(84, 54)?.wrapping()?;
    /// assert!(map.line((1, 0), (82, 0)).map(|at| at.q).eq([1, 0, 83, 82]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn line(self, from: impl Into<Axial>, to: impl Into<Axial>) -> impl Iterator<Item = Axial> {
        let [from, to] = [from.into(), to.into()].map(|at| self.wrap_near(at));
        from.line_to(self.nearest_image(from, to)).filter_map(move |at| self.wrap(at))
    }
}

/// A region with the nearest image of every cell within `radius` of `centre`.
fn near_enough(shape: impl Shape, centre: Axial, radius: u32) -> Option<Region> {
    let around = Region::around(centre, radius);
    let Some(bounds) = shape.bounds() else { return Some(around) };
    let periods = [shape.period(), shape.vertical_period()].into_iter().flatten();
    let (q, r) = periods.fold((0, 0), |(q, r), by| (q + by.q.abs(), r + by.r.abs()));
    let (min, max) = (bounds.min().checked_sub((q, r))?, bounds.max().checked_add((q, r))?);
    around.intersection(Region::new(min, max))
}

/// The cell that `position` stands for, unless another of its images is nearer to `centre`.
#[inline]
fn cell_if_nearest(shape: impl Shape, centre: Axial, position: Axial) -> Option<Axial> {
    shape.wrap(position).filter(|&cell| shape.nearest_image(centre, cell) == position)
}

pub(crate) mod sealed {
    /// Storage relies on how shapes lay out their seams, so the list of shapes is closed.
    pub trait Sealed {
        /// The map, if the shape is one that wraps.
        #[inline]
        fn wrapping_map(&self) -> Option<crate::Rectangle> {
            None
        }
    }
}
