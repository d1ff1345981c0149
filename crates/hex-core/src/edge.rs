//! The side that two cells share, and the field that keeps rivers and walls on such sides.

use crate::{Axial, Direction, Layout, Shape, Vertex};

/// The side that two cells share, or a side on the rim of a map.
///
/// An edge has one name, whichever cell it is seen from, so it can be compared, sorted and used as
/// a key. It is named after the cell from which it faces east, south-east or south-west, or on the
/// rim after its only cell. Get one from [`Shape::edge`], which knows the map's seams and rim.
///
/// # Examples
///
/// ```
/// use hex_core::{Direction, Rectangle, Shape};
///
/// let map = Rectangle::new(84, 54)?.wrapping()?;
/// let (west, east) = (map.position(0, 10).unwrap(), map.position(83, 10).unwrap());
/// let edge = map.edge(west, Direction::West).unwrap();
/// assert_eq!(Some(edge), map.edge(east, Direction::East));
/// assert!(edge.cells(map).eq([east, west]));
/// # Ok::<(), hex_core::InvalidRectangle>(())
/// ```
#[doc(alias("GridEdge", "side"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Edge {
    cell: Axial,
    direction: Direction,
}

impl Edge {
    /// A side of a cell on the unbounded plane. On any other shape, use [`Shape::edge`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// // Both cells name their shared side alike.
    /// assert_eq!(Edge::new((0, 0), Direction::East), Edge::new((1, 0), Direction::West));
    /// ```
    #[inline]
    pub fn new(cell: impl Into<Axial>, direction: Direction) -> Self {
        let cell = cell.into();
        Self::of_cell(cell, direction, cell.neighbour(direction))
    }

    /// The side of a cell that faces `direction`, where `across` is the cell beyond it, if any.
    #[doc(hidden)]
    #[inline]
    pub fn of_cell(cell: Axial, direction: Direction, across: Option<Axial>) -> Self {
        match across.filter(|_| direction >= Direction::West) {
            Some(cell) => Self { cell, direction: direction.opposite() },
            None => Self { cell, direction },
        }
    }

    /// The cell that the edge is named after.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// // A western side is named after the cell beyond it.
    /// assert_eq!(Edge::new((1, 0), Direction::West).cell(), Axial::new(0, 0));
    /// ```
    #[inline]
    pub const fn cell(self) -> Axial {
        self.cell
    }

    /// The way that the edge faces from its [`cell`](Self::cell).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// assert_eq!(Edge::new((1, 0), Direction::West).direction(), Direction::East);
    /// ```
    #[inline]
    pub const fn direction(self) -> Direction {
        self.direction
    }

    /// The two cells that share the edge, its own first. On the rim of a map there is one.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let map = Rectangle::new(8, 8)?;
    /// let [inner, rim] = [Direction::East, Direction::West].map(|way| map.edge((0, 0), way).unwrap());
    /// assert!(inner.cells(map).eq([Axial::new(0, 0), Axial::new(1, 0)]));
    /// assert!(rim.cells(map).eq([Axial::new(0, 0)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn cells(self, shape: impl Shape) -> impl Iterator<Item = Axial> {
        self.sides(shape).map(|(cell, _)| cell)
    }

    /// Each of the [`cells`](Self::cells), with the way that the edge faces from it.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let sides: Vec<_> = Edge::new((0, 0), Direction::East).sides(Unbounded).collect();
    /// assert_eq!(sides, [(Axial::new(0, 0), Direction::East), (Axial::new(1, 0), Direction::West)]);
    /// ```
    #[inline]
    pub fn sides(self, shape: impl Shape) -> impl Iterator<Item = (Axial, Direction)> {
        let Self { cell, direction } = self;
        let own = shape.wrap(cell).map(|cell| (cell, direction));
        own.into_iter().chain(shape.neighbour(cell, direction).map(|cell| (cell, -direction)))
    }

    /// The two ends, clockwise around the edge's [`cell`](Self::cell).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let ends = Edge::new((0, 0), Direction::East).ends(Unbounded);
    /// assert_eq!(ends, [Vertex::new((0, 0), 0), Vertex::new((0, 0), 1)]);
    /// ```
    pub fn ends(self, shape: impl Shape) -> [Vertex; 2] {
        [self.direction, self.direction.rotated(1)].map(|corner| {
            let plain = || Vertex::new(self.cell, corner.index());
            shape.vertex(self.cell, corner.index()).unwrap_or_else(plain)
        })
    }

    /// The edges that meet this one at its ends: four, or fewer at the rim of a map.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let wall = Edge::new((0, 0), Direction::East);
    /// let joined: Vec<_> = wall.neighbours(Unbounded).collect();
    /// assert!(joined.len() == 4 && joined.contains(&Edge::new((0, 0), Direction::SouthEast)));
    /// ```
    #[doc(alias = "neighbors")]
    pub fn neighbours(self, shape: impl Shape) -> impl Iterator<Item = Self> {
        let meeting = self.ends(shape).into_iter().flat_map(move |end| end.edges(shape));
        meeting.filter(move |&other| other != self)
    }

    /// Where the two [`ends`](Self::ends) are drawn, beside the edge's [`cell`](Self::cell).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let [top, bottom] = Edge::new((0, 0), Direction::East).to_pixels(&Layout::pointy(10.0));
    /// assert_eq!((top[1], bottom[1]), (-5.0, 5.0));
    /// assert_eq!(top[0], bottom[0]);
    /// ```
    pub fn to_pixels(self, layout: &Layout) -> [[f64; 2]; 2] {
        let corners = layout.corners(self.cell);
        [self.direction, self.direction.rotated(1)].map(|corner| corners[corner.index()])
    }
}

crate::field_flags! {
    /// A field for what lies on a cell's sides, such as rivers or walls.
    ///
    /// An edge is marked if either of its cells marks it. A world's `set_edge` writes both.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Direction, Edges};
    ///
    /// let walls = Edges::EAST | Edges::from(Direction::West);
    /// assert!(walls.has(Direction::West) && !walls.has(Direction::NorthWest));
    /// assert!(walls.directions().eq([Direction::East, Direction::West]));
    /// ```
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub struct Edges: u8 {
        /// The side that faces [`Direction::East`].
        EAST = 1,
        /// The side that faces [`Direction::SouthEast`].
        SOUTH_EAST = 2,
        /// The side that faces [`Direction::SouthWest`].
        SOUTH_WEST = 4,
        /// The side that faces [`Direction::West`].
        WEST = 8,
        /// The side that faces [`Direction::NorthWest`].
        NORTH_WEST = 16,
        /// The side that faces [`Direction::NorthEast`].
        NORTH_EAST = 32,
    }
}

impl Edges {
    /// Whether the side that faces `direction` is marked.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let rivers = Edges::EAST | Edges::SOUTH_EAST;
    /// let cost = |way| if rivers.has(way) { 3 } else { 1 };
    /// assert_eq!(Direction::ALL.map(cost), [3, 3, 1, 1, 1, 1]);
    /// ```
    #[inline]
    pub const fn has(self, direction: Direction) -> bool {
        self.0 >> direction.index() & 1 != 0
    }

    /// The ways that the marked sides face, in the order of [`Direction::ALL`].
    #[inline]
    pub fn directions(self) -> impl Iterator<Item = Direction> {
        Direction::ALL.into_iter().filter(move |&direction| self.has(direction))
    }
}

impl From<Direction> for Edges {
    #[inline]
    fn from(direction: Direction) -> Self {
        Self(1 << direction.index())
    }
}

#[cfg(feature = "hexx")]
impl From<hexx::GridEdge> for Edge {
    /// The edge's name on the unbounded plane.
    fn from(edge: hexx::GridEdge) -> Self {
        Self::new(edge.origin, edge.direction.into())
    }
}

#[cfg(feature = "hexx")]
impl From<Edge> for hexx::GridEdge {
    fn from(edge: Edge) -> Self {
        Self { origin: edge.cell.into(), direction: edge.direction.into() }
    }
}
