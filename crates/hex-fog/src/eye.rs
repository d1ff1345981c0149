//! A place from which a player looks.

use hex_core::{Axial, Shape};
use hex_path::{FieldOfView, PathError};

/// What one unit, city or tower sees for its player.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_fog::{Eye, Fog, Visibility};
/// # use hex_store::world_empty;
/// # let mut world = world_empty();
/// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
/// let (player, scout) = (0, 17);
/// fog.set_eye(scout, Eye::new(player, (4, -2), 3))?;
/// fog.update(&mut world)?;
/// assert_eq!(fog.knowledge(&world, player)?.visibility((7, -2)), Visibility::Visible);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("viewer", "observer", "seer"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Eye {
    /// The number of the player, or of the team, that it sees for.
    pub player: u16,
    /// Its cell.
    pub position: Axial,
    /// How many steps far it sees.
    pub radius: u32,
    /// How far it is above its cell. Only a fog [over heights](crate::Fog::over_heights) asks.
    pub height: i32,
}

impl Eye {
    /// An eye that lies on the ground.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Axial;
    /// # use hex_fog::Eye;
    /// let scout = Eye::new(2, (4, -2), 3);
    /// assert_eq!((scout.player, scout.position, scout.radius), (2, Axial::new(4, -2), 3));
    /// ```
    pub fn new(player: u16, position: impl Into<Axial>, radius: u32) -> Self {
        Self { player, position: position.into(), radius, height: 0 }
    }

    /// Sets how far it is above its cell.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_fog::Eye;
    /// let tower = Eye::new(0, (9, 9), 12).raised(30);
    /// assert_eq!(tower.height, 30);
    /// ```
    #[must_use]
    pub fn raised(self, height: i32) -> Self {
        Self { height, ..self }
    }

    /// Passes an eye that is inside `shape`, and sees no further than a view can.
    pub(crate) fn check(self, shape: &impl Shape, over_heights: bool) -> Result<Self, PathError> {
        shape.check(self.position).map_err(|error| PathError::OutOfShape(error.into()))?;
        match self.radius {
            radius if over_heights && radius > FieldOfView::MAX_RADIUS_OVER_HEIGHTS => {
                Err(PathError::RadiusTooLargeOverHeights { radius })
            }
            radius if radius > FieldOfView::MAX_RADIUS => Err(PathError::RadiusTooLarge { radius }),
            _ => Ok(self),
        }
    }
}
