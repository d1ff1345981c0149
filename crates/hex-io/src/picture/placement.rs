//! Where the cells of a wrapping map go in a picture whose view lies across a seam.
//!
//! ```text
//!   the map               a view across its west edge
//!   | a b c . . x y z |   x y z | a b c
//! ```
//!
//! Each cell is drawn once: at its own position if that is in view, and otherwise a whole number of
//! times around the map from there.

use hex_core::{AnyShape, Axial, Layout, Shape};

use super::extent::MARGIN;

/// A position or an offset, in pixels.
pub(super) type Point = [f64; 2];

/// How a world's cells are placed in one picture.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Placement {
    pub(super) size: [usize; 2],
    pub(super) layout: Layout,
    pub(super) shape: AnyShape,
    /// The offsets at which the map comes into view again. There are none unless it wraps.
    repeats: Vec<Point>,
}

impl Placement {
    /// Places every cell at its own position.
    pub(super) fn new(size: [usize; 2], layout: Layout) -> Self {
        Self { size, layout, shape: AnyShape::default(), repeats: Vec::new() }
    }

    /// The same view, following the seams of `shape`.
    pub(super) fn around(&self, shape: impl Shape) -> Self {
        let plain = Self::new(self.size, self.layout);
        let Some(bounds) = shape.period().and(shape.bounds()) else { return plain };
        let [low, high] = [bounds.min(), bounds.max()].map(|at| self.layout.to_pixel(at));
        let to_view = [0, 1].map(|i| (self.size[i] as f64 - low[i] - high[i]) / 2.0);
        let mut repeats = vec![[0.0; 2]];
        // The two periods are at right angles, so the repeats along each can be found apart.
        for period in [shape.period(), shape.vertical_period()].into_iter().flatten() {
            let [x, y] = self.offset(Axial::ORIGIN, period);
            let nearest = ((to_view[0] * x + to_view[1] * y) / (x * x + y * y)).round();
            let turns = [nearest, nearest - 1.0, nearest + 1.0];
            let moved = |from: Point| turns.map(|turn| plus(from, [turn * x, turn * y]));
            repeats = repeats.into_iter().flat_map(moved).collect();
        }
        repeats.retain(|&repeat| repeat != [0.0; 2]);
        let shape = AnyShape::from_identity(&shape.identity()).unwrap_or_default();
        Self { shape, repeats, ..plain }
    }

    /// The picture's layout, and then that of each repeat of the map.
    pub(super) fn layouts(&self) -> impl Iterator<Item = Layout> {
        let moved = |&by: &Point| Layout { origin: plus(self.layout.origin, by), ..self.layout };
        std::iter::once(self.layout).chain(self.repeats.iter().map(moved))
    }

    /// Where a cell's centre is drawn.
    #[inline]
    pub(super) fn centre(&self, cell: Axial) -> Point {
        let own = self.layout.to_pixel(cell);
        if self.repeats.is_empty() || self.overshoot(own) == 0.0 {
            return own;
        }
        let better =
            |best, other| if self.overshoot(other) < self.overshoot(best) { other } else { best };
        self.repeats.iter().map(|&by| plus(own, by)).fold(own, better)
    }

    /// The lines that show a step. There is one, unless the cells do not touch, or are drawn on
    /// opposite sides: then a line leaves on one side and another comes in on the other.
    pub(super) fn step(&self, from: Axial, to: Axial) -> impl Iterator<Item = [Point; 2]> + use<> {
        let beside = self.shape.nearest_image(from, to);
        let ([start, end], by) = ([from, to].map(|at| self.centre(at)), self.offset(from, beside));
        let reached = plus(start, by);
        let is_split = (0..2).any(|i| (reached[i] - end[i]).abs() > self.layout.radius);
        let lines = match (from.distance(beside) == 1, is_split) {
            (false, _) => [None, None],
            (true, false) => [Some([start, end]), None],
            (true, true) => [Some([start, reached]), Some([plus(end, by.map(|part| -part)), end])],
        };
        lines.into_iter().flatten()
    }

    fn offset(&self, from: Axial, to: Axial) -> Point {
        let [from, to] = [from, to].map(|at| self.layout.to_pixel(at));
        [to[0] - from[0], to[1] - from[1]]
    }

    /// How far a point lies outside the picture less its margin, summed over both axes.
    #[inline]
    fn overshoot(&self, point: Point) -> f64 {
        let past = |i: usize| (MARGIN - point[i]).max(point[i] + MARGIN - self.size[i] as f64);
        past(0).max(0.0) + past(1).max(0.0)
    }
}

#[inline]
fn plus(a: Point, b: Point) -> Point {
    [a[0] + b[0], a[1] + b[1]]
}
