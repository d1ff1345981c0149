//! Lines on the edges between cells: rivers, walls and the outlines of territories.

use hex_core::{Axial, Direction, Edge, Layout, Outline};

use super::placement::Point;
use super::{Picture, Rgb};

impl Picture {
    /// Draws a line on each edge, as for rivers or walls. One on the seam of a wrapping map shows on
    /// both sides, if the world was drawn first.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Orientation};
    /// let mut picture = hex_io::Picture::new(Axial::ORIGIN.ring(2).collect(), Orientation::Pointy, 200);
    /// let wall = hex_core::Direction::ALL.map(|side| hex_core::Edge::new(Axial::ORIGIN, side));
    /// picture.draw_edges(wall, [255, 0, 0]);
    /// assert!(picture.pixels().contains(&[255, 0, 0]));
    /// ```
    pub fn draw_edges(&mut self, edges: impl IntoIterator<Item = Edge>, color: Rgb) {
        let (reach, corners) = ((self.layout().radius * 0.14).max(0.6), self.corner_offsets());
        for edge in edges {
            let mut drawn: Option<Point> = None;
            for (cell, direction) in edge.sides(self.placement.shape) {
                let centre = self.placement.centre(cell);
                let [start, end] = [0, 1].map(|turn| moved(centre, corners(direction, turn), 1.0));
                // Seen from the second cell, the edge runs the other way.
                let is_near = |at: Point| (at[0] - end[0]).abs() + (at[1] - end[1]).abs() < 0.5;
                if !drawn.replace(start).is_some_and(is_near) {
                    super::raster::stroke(
                        &mut self.pixels,
                        self.placement.size,
                        [start, end],
                        reach,
                        color,
                    );
                }
            }
        }
    }

    /// Draws a loop just inside its territory, so that both colours show where two of them meet.
    /// It follows the seam of a wrapping map, if the world was drawn first.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Orientation};
    /// let mut picture = hex_io::Picture::new(Axial::ORIGIN.ring(2).collect(), Orientation::Pointy, 200);
    /// use hex_core::{Shape, Unbounded};
    ///
    /// for outline in Unbounded.outlines(Axial::ORIGIN.range(1)) {
    ///     picture.draw_outline(&outline, [255, 0, 0]);
    /// }
    /// assert!(picture.pixels().contains(&[255, 0, 0]));
    /// ```
    pub fn draw_outline(&mut self, outline: &Outline, color: Rgb) {
        let (radius, corners) = (self.layout().radius, self.corner_offsets());
        let reach = (radius * 0.11).max(0.6);
        // Moving a corner this many radii along its bisector moves both its sides in by `reach`.
        let inset = (1.155 * reach / radius).min(1.0);
        let sides = outline.sides();
        for (index, &(cell, direction)) in sides.iter().enumerate() {
            let centre = self.placement.centre(cell);
            let [before, after] =
                [sides.len() - 1, 1].map(|by| sides[(index + by) % sides.len()].0);
            // A corner moves towards the cell's centre, or else along the edge that the cell
            // shares with the next one of the loop.
            let point = |other: Axial, turn: i32, along: i32| {
                let way = corners(direction, if other == cell { turn + 3 } else { along });
                moved(moved(centre, corners(direction, turn), 1.0), way, inset)
            };
            super::raster::stroke(
                &mut self.pixels,
                self.placement.size,
                [point(before, 0, 4), point(after, 1, 3)],
                reach,
                color,
            );
        }
    }

    /// Gives the offset in pixels from a cell's centre to a corner. The corner is named by a side,
    /// and by how many corners on it is from where that side starts.
    fn corner_offsets(&self) -> impl Fn(Direction, i32) -> Point + use<> {
        let corners = Layout { origin: [0.0; 2], ..self.layout() }.corners(Axial::ORIGIN);
        move |side, turns| corners[side.rotated(turns).index()]
    }
}

fn moved(from: Point, by: Point, times: f64) -> Point {
    [from[0] + by[0] * times, from[1] + by[1] * times]
}
