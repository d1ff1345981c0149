//! Where the cells of a flat world lie in space.

use bevy_ecs::prelude::*;
use bevy_math::DVec3;
use hex_world::{Axial, Layout};

/// Lays a flat world on the ground: the [`Layout`]'s x is X, its y is Z, and Y is up. The default
/// has pointy hexagons of radius 1.
///
/// # Examples
///
/// ```
/// # use bevy_math::DVec3;
/// # use hex_bevy::PlaneLayout;
/// # use hex_world::prelude::Axial;
/// let layout = PlaneLayout(hex_world::Layout::pointy(2.0));
/// assert_eq!(layout.cell_at(layout.centre((7, -3)) + DVec3::X), Some(Axial::new(7, -3)));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct PlaneLayout(pub Layout);

impl PlaneLayout {
    /// The point of the world at the foot of a cell's centre.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_math::DVec3;
    /// # use hex_bevy::PlaneLayout;
    /// let centre = PlaneLayout::default().centre((-1, 2));
    /// assert!(centre.distance(DVec3::new(0.0, 0.0, 3.0)) < 1e-9);
    /// ```
    pub fn centre(&self, cell: impl Into<Axial>) -> DVec3 {
        let [x, z] = self.0.to_pixel(cell);
        DVec3::new(x, 0.0, z)
    }

    /// The cell under or over a point of the world, or `None` for NaN and beyond the coordinate
    /// range.
    pub fn cell_at(&self, point: DVec3) -> Option<Axial> {
        self.0.to_axial([point.x, point.z])
    }

    /// The same hexagons with cell (0, 0) at the origin, for measuring offsets.
    pub(super) fn centred(&self) -> Self {
        Self(Layout { origin: [0.0; 2], ..self.0 })
    }
}

impl Default for PlaneLayout {
    fn default() -> Self {
        Self(Layout::pointy(1.0))
    }
}
