//! The closed loops around a set of cells.

pub(crate) mod tracing;
mod walking;

use std::collections::BTreeMap;

use crate::{Axial, Bitboard, ChunkKey, Direction, Edge, InChunk, Layout, Shape, Vertex};
use tracing::{Tile, trace};

/// A closed loop of edges, with the cells of a set on its right and other cells on its left.
///
/// With y pointing down, it runs clockwise around the set and anticlockwise around a hole. It
/// follows the rim of a map, and goes on across a seam. [`Shape::outlines`] makes the loops of a
/// set of cells, and a world's `survey` those of every territory of a field.
///
/// A loop starts at its first side in order of chunk key, slot and direction, and loops come in the
/// order of their starts. So a hole can come before the loop around it.
///
/// # Examples
///
/// ```
/// use hex_core::{Axial, Shape, Unbounded};
///
/// let loops = Unbounded.outlines(Axial::new(5, 5).ring(1));
/// let lengths: Vec<_> = loops.iter().map(|it| (it.sides().len(), it.is_hole())).collect();
/// assert_eq!(lengths, [(6, true), (18, false)]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    sides: Vec<(Axial, Direction)>,
}

impl Outline {
    /// The edges in order, each as a cell of the set and the way out of it.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let city = &Unbounded.outlines([(0, 0), (1, 0)])[0];
    /// assert_eq!(city.sides().len(), 10); // All but the side between the two cells.
    /// assert!(!city.sides().contains(&(Axial::new(0, 0), Direction::East)));
    /// ```
    #[inline]
    pub fn sides(&self) -> &[(Axial, Direction)] {
        &self.sides
    }

    /// The [`sides`](Self::sides) by their names on `shape`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let loops = [(0, 0), (1, 0)].map(|cell| Unbounded.outlines([cell]).remove(0));
    /// let shared = loops[0].edges(Unbounded).find(|&a| loops[1].edges(Unbounded).any(|b| a == b));
    /// assert_eq!(shared, Some(Edge::new((0, 0), Direction::East)));
    /// ```
    pub fn edges(&self, shape: impl Shape) -> impl Iterator<Item = Edge> {
        self.sides.iter().filter_map(move |&(cell, direction)| shape.edge(cell, direction))
    }

    /// The vertex at which each of the [`sides`](Self::sides) starts.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let fort = &Unbounded.outlines([(4, 4)])[0];
    /// assert!(fort.vertices(Unbounded).eq((0..6).map(|corner| Vertex::new((4, 4), corner))));
    /// ```
    pub fn vertices(&self, shape: impl Shape) -> impl Iterator<Item = Vertex> {
        self.sides.iter().filter_map(move |&(cell, way)| shape.vertex(cell, way.index()))
    }

    /// The loop as one unbroken line: where it starts, and then where each side ends.
    ///
    /// At a seam the line runs on past the map. The last point is the first again, unless the loop
    /// [`circles_the_map`](Self::circles_the_map).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let line = Unbounded.outlines([(0, 0)])[0].to_pixels(&Layout::pointy(10.0));
    /// assert_eq!((line.len(), line[0]), (7, line[6]));
    /// ```
    pub fn to_pixels(&self, layout: &Layout) -> Vec<[f64; 2]> {
        let (mut cell, first) = self.sides[0];
        let mut points = vec![layout.corners(cell)[first.index()]];
        for (&(_, direction), turn) in self.sides.iter().zip(self.turns()) {
            let next = direction.rotated(1);
            points.push(layout.corners(cell)[next.index()]);
            if turn < 0 {
                cell += next;
            }
        }
        points
    }

    /// Whether the set lies outside the loop, and not inside it.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let atoll = Unbounded.outlines(Axial::new(5, 5).ring(2));
    /// let lagoon = atoll.iter().find(|shore| shore.is_hole()).unwrap();
    /// assert_eq!(lagoon.sides().len(), 18);
    /// ```
    pub fn is_hole(&self) -> bool {
        self.turns().sum::<i64>() < 0
    }

    /// Whether the loop closes by going all the way round a wrapping map, as the two sides of a
    /// belt of land do. Such a loop has no inside.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(8, 8)?.wrapping()?;
    /// let equator = map.outlines((0..8).filter_map(|column| map.position(column, 4)));
    /// assert!(equator.len() == 2 && equator.iter().all(Outline::circles_the_map));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn circles_the_map(&self) -> bool {
        self.turns().sum::<i64>() == 0
    }

    /// The turn at the end of each side: 1 to the right, staying on its cell, or -1 to the left.
    fn turns(&self) -> impl Iterator<Item = i64> {
        let pairs = self.sides.iter().zip(self.sides.iter().cycle().skip(1));
        pairs.map(|(side, next)| if next.1 == side.1.rotated(1) { 1 } else { -1 })
    }
}

/// The loops around cells that are inside the shape.
pub(crate) fn around(shape: impl Shape, cells: impl Iterator<Item = Axial>) -> Vec<Outline> {
    let mut boards = BTreeMap::<ChunkKey, Bitboard>::new();
    cells.for_each(|cell| boards.entry(cell.chunk_key()).or_default().set(cell.slot(), true));
    let tile =
        |(key, cells): (_, Bitboard)| Tile::new(key, &std::array::from_fn(|slot| cells.get(slot)));
    let tiles: Vec<_> = boards.into_iter().filter_map(tile).collect();
    trace(shape, &tiles).into_iter().map(|(_, outline)| outline).collect()
}
