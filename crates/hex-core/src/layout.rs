//! Cells to pixels and back.

use crate::Axial;

const SQRT_3: f64 = 1.732_050_807_568_877_2;

/// How hexagons stand on the screen.
///
/// # Examples
///
/// ```
/// # use hex_core::*;
/// let flat = Layout { orientation: Orientation::Flat, ..Layout::pointy(10.0) };
/// assert_eq!(flat.corners((0, 0))[0], [10.0, 0.0]); // A corner points due right.
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Orientation {
    /// A corner at the top; cells form rows.
    #[default]
    Pointy,
    /// An edge at the top; cells form columns.
    Flat,
}

/// Maps cells to pixels and back, in `f64`. x points right and y points down.
///
/// # Examples
///
/// ```
/// use hex_core::{Axial, Layout};
///
/// let layout = Layout::pointy(10.0);
/// let far = Axial::new(16_777_217, 0);
/// assert_eq!(layout.to_axial(layout.to_pixel(far)), Some(far));
/// ```
#[doc(alias = "HexLayout")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Layout {
    /// How the hexagons stand.
    pub orientation: Orientation,
    /// The distance in pixels from a cell's centre to its corners.
    pub radius: f64,
    /// The pixel at the centre of cell (0, 0).
    pub origin: [f64; 2],
}

impl Layout {
    /// Pointy-topped hexagons of the given corner radius, with cell (0, 0) at pixel (0, 0).
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let centred = Layout { origin: [400.0, 300.0], ..Layout::pointy(16.0) };
    /// assert_eq!(centred.to_pixel((0, 0)), [400.0, 300.0]);
    /// ```
    pub const fn pointy(radius: f64) -> Self {
        Self { orientation: Orientation::Pointy, radius, origin: [0.0; 2] }
    }

    /// Flat-topped hexagons of the given corner radius, with cell (0, 0) at pixel (0, 0).
    pub const fn flat(radius: f64) -> Self {
        Self { orientation: Orientation::Flat, radius, origin: [0.0; 2] }
    }

    /// The centre of a cell.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// // Two rows straight down. Rows are one and a half radii apart.
    /// assert_eq!(Layout::pointy(10.0).to_pixel((-1, 2)), [0.0, 30.0]);
    /// ```
    #[doc(alias = "hex_to_world_pos")]
    #[inline]
    pub fn to_pixel(&self, position: impl Into<Axial>) -> [f64; 2] {
        let position = position.into();
        let [along, across] = self.oriented([f64::from(position.q), f64::from(position.r)]);
        self.placed([SQRT_3 * (along + across / 2.0), 1.5 * across])
    }

    /// The cell under a pixel, or `None` for NaN and beyond the coordinate range.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let mouse = [20.0, 3.0];
    /// assert_eq!(Layout::pointy(10.0).to_axial(mouse), Some(Axial::new(1, 0)));
    /// ```
    #[doc(alias = "world_pos_to_hex")]
    #[inline]
    pub fn to_axial(&self, pixel: impl Into<[f64; 2]>) -> Option<Axial> {
        let [x, y] = pixel.into();
        let unit = [(x - self.origin[0]) / self.radius, (y - self.origin[1]) / self.radius];
        let [along, across] = self.oriented(unit);
        let across = across / 1.5;
        let [q, r] = self.oriented([along / SQRT_3 - across / 2.0, across]);
        Axial::round(q, r)
    }

    /// The corners of a cell, clockwise. Corners `i` and `i + 1` end the edge that faces
    /// `Direction::ALL[i]`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::*;
    /// let hexagon = Layout::pointy(10.0).corners((0, 0));
    /// assert_eq!((hexagon[2], hexagon[5]), ([0.0, 10.0], [0.0, -10.0])); // The bottom and the top.
    /// ```
    pub fn corners(&self, position: impl Into<Axial>) -> [[f64; 2]; 6] {
        const H: f64 = SQRT_3 / 2.0;
        let unit = match self.orientation {
            Orientation::Pointy => {
                [[H, -0.5], [H, 0.5], [0.0, 1.0], [-H, 0.5], [-H, -0.5], [0.0, -1.0]]
            }
            Orientation::Flat => {
                [[1.0, 0.0], [0.5, H], [-0.5, H], [-1.0, 0.0], [-0.5, -H], [0.5, -H]]
            }
        };
        let [x, y] = self.to_pixel(position);
        unit.map(|[dx, dy]| [x + dx * self.radius, y + dy * self.radius])
    }

    /// Flat tops are pointy tops with both pairs of axes swapped.
    #[inline]
    fn oriented(&self, [a, b]: [f64; 2]) -> [f64; 2] {
        match self.orientation {
            Orientation::Pointy => [a, b],
            Orientation::Flat => [b, a],
        }
    }

    #[inline]
    fn placed(&self, unit: [f64; 2]) -> [f64; 2] {
        let [x, y] = self.oriented(unit);
        [self.origin[0] + x * self.radius, self.origin[1] + y * self.radius]
    }
}
