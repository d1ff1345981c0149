//! What a picture has to show.

use hex_core::{Axial, Layout, Orientation, Schema};
use hex_store::{HexWorld, Residency};

use super::Picture;
use super::layer::{SQRT_3, oriented};
use crate::span::{Span, non_zero};

/// The largest distance in pixels from a cell's centre to its corners.
const MAX_RADIUS: f64 = 24.0;

/// The blank pixels around the cells.
pub(super) const MARGIN: f64 = 4.0;

/// The smallest upright box around some cells. Collect one from positions, or take a world's.
///
/// # Examples
///
/// ```
/// use hex_core::Axial;
///
/// let mut extent: hex_io::Extent = Axial::new(500, -20).ring(30).collect();
/// extent.extend([Axial::new(600, 0)]);
/// assert!(!extent.is_empty());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent(Span<4>);

/// Where a cell is drawn, in whole numbers: its x in half cells and its row if tops are pointy, and
/// then its y in half cells and its column if they are flat.
fn axes(position: Axial) -> [i64; 4] {
    let (q, r) = position.to_wide();
    [2 * q + r, r, 2 * r + q, q]
}

impl Extent {
    /// The box around the cells that are not all zero, in the chunks that exist.
    ///
    /// # Errors
    ///
    /// If the store fails.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Axial, Cell};
    /// use hex_io::Extent;
    ///
    /// let mut world = hex_store::world_empty();
    /// world.set_cell((4, -7), Cell { color: 1, height: 0, age: 0 });
    /// assert_eq!(Extent::of_world(&world)?, Extent::from_iter([Axial::new(4, -7)]));
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn of_world<R: Residency, S: Schema>(world: &HexWorld<R, S>) -> Result<Self, R::Error> {
        Span::of(world, non_zero, axes).map(Self)
    }

    /// Whether it holds no cell. A picture of it then shows the origin.
    pub fn is_empty(&self) -> bool {
        self.0 == Span::EMPTY
    }

    /// The size and layout of a picture with this in its middle.
    pub(super) fn fit(self, orientation: Orientation, max_side: u32) -> ([usize; 2], Layout) {
        let (min, count) = self.0.origin_and_size();
        let first = if orientation == Orientation::Pointy { 0 } else { 2 };
        // The middle and the length on an axis, for cells of radius 1.
        let measure = |axis: usize, step: f64, cell: f64| {
            let steps = count[axis].saturating_sub(1) as f64;
            ((min[axis] as f64 + steps / 2.0) * step, steps * step + cell)
        };
        let sides = [measure(first, SQRT_3 / 2.0, SQRT_3), measure(first + 1, 1.5, 2.0)];
        let sides = oriented(orientation, sides);
        let room = f64::from(max_side) - 2.0 * MARGIN;
        let radius = (room / sides[0].1.max(sides[1].1)).min(MAX_RADIUS);
        let size = sides.map(|(_, length)| {
            ((length * radius + 2.0 * MARGIN).ceil() as u32).clamp(Picture::MIN_SIDE, max_side)
        });
        let origin = [0, 1].map(|i| f64::from(size[i]) / 2.0 - sides[i].0 * radius);
        (size.map(|side| side as usize), Layout { orientation, radius, origin })
    }
}

impl Extend<Axial> for Extent {
    fn extend<I: IntoIterator<Item = Axial>>(&mut self, positions: I) {
        self.0 = positions.into_iter().map(axes).fold(self.0, Span::with);
    }
}

impl FromIterator<Axial> for Extent {
    fn from_iter<I: IntoIterator<Item = Axial>>(positions: I) -> Self {
        let mut extent = Self(Span::EMPTY);
        extent.extend(positions);
        extent
    }
}
