//! The corner at which three cells meet.

use crate::{Axial, Direction, Edge, Layout, Shape, Unbounded};

/// The corner at which three cells meet, or fewer on the rim of a map.
///
/// A cell's corners are numbered clockwise from 0 to 5, as by [`Layout::corners`]: corners `i` and
/// `i + 1` end the side that faces `Direction::ALL[i]`. A vertex has one name, whichever cell it is
/// seen from: that of the cell for which it has the lowest number. Get one from [`Shape::vertex`],
/// which knows the map's seams and rim.
///
/// # Examples
///
/// ```
/// use hex_core::{Unbounded, Vertex};
///
/// let vertex = Vertex::new((0, 0), 0);
/// assert_eq!(vertex, Vertex::new((1, 0), 4));
/// assert_eq!((vertex.cells(Unbounded).count(), vertex.neighbours(Unbounded).count()), (3, 3));
/// ```
#[doc(alias("GridVertex", "corner"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Vertex {
    cell: Axial,
    /// The side of the cell that starts here, going clockwise. Its index is the corner's number.
    before: Direction,
}

impl Vertex {
    /// A corner of a cell on the unbounded plane, taken modulo 6. On any other shape, use
    /// [`Shape::vertex`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// // Each of its three cells has another number for the same corner.
    /// let names = [((0, 0), 1), ((1, 0), 3), ((0, 1), 5)].map(|(cell, i)| Vertex::new(cell, i));
    /// assert!(names[0] == names[1] && names[1] == names[2]);
    /// ```
    pub fn new(cell: impl Into<Axial>, corner: usize) -> Self {
        let seen = Self::seen_from(cell.into(), corner);
        seen.named_on(Unbounded).unwrap_or(seen)
    }

    /// A corner under the name of any of its cells.
    pub(crate) fn seen_from(cell: Axial, corner: usize) -> Self {
        Self { cell, before: Direction::ALL[corner % 6] }
    }

    /// The one name of this corner on `shape`, if any of its cells is inside.
    pub(crate) fn named_on(self, shape: impl Shape) -> Option<Self> {
        self.names(shape).min_by_key(|name| name.before)
    }

    /// This corner as each of its cells sees it.
    fn names(self, shape: impl Shape) -> impl Iterator<Item = Self> {
        let Self { cell, before } = self;
        let cells = [
            (shape.wrap(cell), before),
            (shape.neighbour(cell, before.rotated(-1)), before.rotated(2)),
            (shape.neighbour(cell, before), before.rotated(4)),
        ];
        cells.into_iter().filter_map(|(cell, before)| Some(Self { cell: cell?, before }))
    }

    /// The cell that the vertex is named after.
    #[inline]
    pub const fn cell(self) -> Axial {
        self.cell
    }

    /// Which corner of its [`cell`](Self::cell) the vertex is, from 0 to 5.
    #[inline]
    pub const fn corner(self) -> usize {
        self.before.index()
    }

    /// The cells that meet here, its own first and then clockwise.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// // The cells that a village on this corner harvests.
    /// let village = Vertex::new((0, 0), 1);
    /// assert!(village.cells(Unbounded).eq([(0, 0), (1, 0), (0, 1)].map(Axial::from)));
    /// ```
    pub fn cells(self, shape: impl Shape) -> impl Iterator<Item = Axial> {
        self.names(shape).map(|name| name.cell)
    }

    /// The edges that meet here: three, or two where only one cell of a map touches the vertex.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let village = Vertex::new((0, 0), 1);
    /// let roads: Vec<_> = village.edges(Unbounded).collect();
    /// assert!(roads.len() == 3 && roads.iter().all(|road| road.ends(Unbounded).contains(&village)));
    /// ```
    pub fn edges(self, shape: impl Shape) -> impl Iterator<Item = Edge> {
        let Self { cell, before } = self;
        let outwards = cell.neighbour(before).and_then(|next| shape.edge(next, before.rotated(4)));
        [shape.edge(cell, before.rotated(-1)), outwards, shape.edge(cell, before)]
            .into_iter()
            .flatten()
    }

    /// The vertices at the far ends of the [`edges`](Self::edges), in the same order.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let village = Vertex::new((0, 0), 1);
    /// let is_too_near = |other| village.neighbours(Unbounded).any(|next| next == other);
    /// assert!(is_too_near(Vertex::new((0, 0), 2)) && !is_too_near(Vertex::new((0, 0), 3)));
    /// ```
    #[doc(alias = "neighbors")]
    pub fn neighbours(self, shape: impl Shape) -> impl Iterator<Item = Self> {
        let own = self.named_on(shape);
        self.edges(shape)
            .flat_map(move |edge| edge.ends(shape))
            .filter(move |&end| Some(end) != own)
    }

    /// Where the vertex is drawn, on its [`cell`](Self::cell).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let [x, y] = Vertex::new((0, 0), 2).to_pixel(&Layout::pointy(10.0));
    /// assert_eq!((x.round(), y.round()), (0.0, 10.0)); // The bottom of the cell.
    /// ```
    pub fn to_pixel(self, layout: &Layout) -> [f64; 2] {
        layout.corners(self.cell)[self.corner()]
    }
}

#[cfg(feature = "hexx")]
impl From<hexx::GridVertex> for Vertex {
    /// The vertex's name on the unbounded plane.
    fn from(vertex: hexx::GridVertex) -> Self {
        Self::new(vertex.origin, vertex.direction.index().into())
    }
}

#[cfg(feature = "hexx")]
impl From<Vertex> for hexx::GridVertex {
    fn from(vertex: Vertex) -> Self {
        let direction = hexx::VertexDirection::ALL_DIRECTIONS[vertex.corner()];
        Self { origin: vertex.cell.into(), direction }
    }
}
