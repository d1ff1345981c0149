//! One connected area, as users see it.

use std::collections::BTreeSet;
use std::fmt;

use hex_core::{Axial, Bitboard};

use super::graph::{Graph, Node};
use super::grouping::AreaId;

/// One of the areas of [`Components`](crate::Components). Two are equal if their labels are.
///
/// # Examples
///
/// ```
/// use hex_core::{Axial, Cell, Region};
/// use hex_path::{Components, Walkable};
///
/// let pond = Walkable::new(|position: Axial, _: Cell| position.distance((5, 5)) <= 1);
/// let ponds = Components::within(&hex_store::world_empty(), Region::around((0, 0), 9), &pond)?;
/// let area = ponds.area((5, 5)).unwrap();
/// assert_eq!((area.cell_count(), area.label()), (7, Axial::new(4, 5)));
/// assert!(area.cells().all(|cell| area.contains(cell)));
/// # Ok::<(), hex_path::PathError>(())
/// ```
#[derive(Clone, Copy)]
pub struct Area<'c> {
    graph: &'c Graph,
    id: AreaId,
}

impl<'c> Area<'c> {
    #[inline]
    pub(super) fn new(graph: &'c Graph, id: AreaId) -> Self {
        Self { graph, id }
    }

    /// What names the area: the first of its [`cells`](Self::cells). So it is the same on every
    /// machine and after reloading, and it lasts as long as that cell stays the first.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{Components, Walkable};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # for cell in Axial::ORIGIN.ring(2) { world.set_cell(cell, wall); }
    /// # let areas = Components::within(&world, Region::around((0, 0), 9), &walk)?;
    /// // In `areas`, a ring of walls shuts in the 7 cells around the origin.
    /// let yard = areas.area((0, 0)).unwrap();
    /// assert_eq!(yard.label(), Axial::new(-1, 0));
    /// assert_eq!(areas.area(yard.label()), Some(yard));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn label(self) -> Axial {
        let (chunk, slot) = self.graph.areas[self.id].first;
        self.graph.chunks[chunk as usize].key.position(slot.into())
    }

    /// The number of cells.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{Components, Walkable};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # for cell in Axial::ORIGIN.ring(2) { world.set_cell(cell, wall); }
    /// # let areas = Components::within(&world, Region::around((0, 0), 9), &walk)?;
    /// // In `areas`, a ring of walls shuts in the 7 cells around the origin.
    /// assert_eq!(areas.area((0, 0)).map(|yard| yard.cell_count()), Some(7));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias("size", "len"))]
    #[inline]
    pub fn cell_count(self) -> u64 {
        self.graph.areas[self.id].size
    }

    /// Whether a cell belongs to the area.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{Components, Walkable};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # for cell in Axial::ORIGIN.ring(2) { world.set_cell(cell, wall); }
    /// # let areas = Components::within(&world, Region::around((0, 0), 9), &walk)?;
    /// // In `areas`, a ring of walls shuts in the 7 cells around the origin.
    /// let yard = areas.area((0, 0)).unwrap();
    /// assert!(yard.contains((0, 1)) && !yard.contains((0, 3)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn contains(self, position: impl Into<Axial>) -> bool {
        self.graph.area_at(position.into()) == Some(self.id)
    }

    /// The cells, in key order and then slot order.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Region};
    /// # use hex_path::{Components, Walkable};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # for cell in Axial::ORIGIN.ring(2) { world.set_cell(cell, wall); }
    /// # let areas = Components::within(&world, Region::around((0, 0), 9), &walk)?;
    /// // In `areas`, a ring of walls shuts in the 7 cells around the origin.
    /// let yard = areas.area((0, 0)).unwrap();
    /// assert!(yard.cells().all(|cell| cell.distance((0, 0)) <= 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cells(self) -> impl Iterator<Item = Axial> + use<'c> {
        let mut nodes = self.nodes().into_iter().peekable();
        let by_chunk = std::iter::from_fn(move || {
            let number = nodes.peek()?.chunk;
            let (chunk, mut cells) = (&self.graph.chunks[number as usize], Bitboard::EMPTY);
            while let Some(node) = nodes.next_if(|node| node.chunk == number) {
                cells = cells | chunk.pieces.cells(node.piece);
            }
            Some(cells.slots().map(|slot| chunk.key.position(slot)))
        });
        by_chunk.flatten()
    }

    fn nodes(self) -> BTreeSet<Node> {
        let mut unvisited = Vec::from_iter(self.graph.node_at(self.label()));
        let mut nodes = BTreeSet::from_iter(unvisited.iter().copied());
        while let Some(node) = unvisited.pop() {
            self.graph.for_each_neighbour(node, |other| {
                unvisited.extend(nodes.insert(other).then_some(other))
            });
        }
        nodes
    }
}

impl PartialEq for Area<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.label() == other.label()
    }
}

impl Eq for Area<'_> {}

impl fmt::Debug for Area<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Area")
            .field("label", &self.label())
            .field("cells", &self.cell_count())
            .finish()
    }
}
