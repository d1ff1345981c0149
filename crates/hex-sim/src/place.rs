//! Where a leaf of the planet is.

use hex_terrain::{Ground, SpherePoint};

/// What never changes about the leaf that is being stepped. The planet keeps all of it ready, so
/// reading a part costs no more than reading a field, and a part that is not read costs nothing.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_sim::{Context, Neighbour, Simulation};
///
/// /// Snow settles on the land beyond the polar circles.
/// struct Winter;
///
/// impl Simulation for Winter {
///     type State = Cell;
///
///     fn next(&self, cell: Cell, _: &[Neighbour<Cell>], context: &Context) -> Cell {
///         let snows = context.place.is_some_and(|at| at.lat.abs() > 66.5 && at.ground.height_mm >= 0);
///         Cell { height: cell.height.saturating_add(snows.into()), ..cell }
///     }
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("latitude", "longitude"))]
pub struct Place {
    /// Its centre.
    pub centre: SpherePoint,
    /// The latitude of its centre in degrees, to seven decimals.
    pub lat: f64,
    /// The longitude of its centre in degrees, from -180 to 180, to seven decimals.
    pub lng: f64,
    /// The terrain at its centre.
    pub ground: Ground,
    /// The true area of its H3 cell.
    pub area_m2: f64,
}

/// None of a planet's numbers is NaN.
impl Eq for Place {}

impl Place {
    /// A place, for steppers and for testing a rule by itself.
    #[inline(always)]
    pub fn new(centre: SpherePoint, (lat, lng): (f64, f64), ground: Ground, area_m2: f64) -> Self {
        Self { centre, lat, lng, ground, area_m2 }
    }
}
