//! Lines of sight and views, past walls and over heights.

use std::fmt;

use h3o::CellIndex;
use hex_core::Schema;

use super::lengths::{angle, longest_step};
use super::line::Line;
use super::place_of;
use crate::error::check_range;
use crate::tree::{BASE_CELLS, NodeId};
use crate::vector::Vector;
use crate::{Leaf, Planet, PlanetError};

/// Whether the great circle between the centres of two leaves is clear of walls between them.
///
/// Sight is symmetric, and walls themselves are seen. It follows the surface, so it has no horizon:
/// for that, see [`line_of_sight_over`].
///
/// # Errors
///
/// If either cell is not a leaf.
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::line_of_sight;
/// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
/// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
/// # let is_wall: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color != 0;
/// assert!(line_of_sight(&planet, paris, pole, is_wall)?);
/// planet.fill(|_| wall);
/// assert!(!line_of_sight(&planet, paris, pole, is_wall)?);
/// assert!(line_of_sight(&planet, paris, beside, is_wall)?); // No leaf lies between these.
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn line_of_sight<S: Schema>(
    planet: &Planet<S>,
    from: CellIndex,
    to: CellIndex,
    is_wall: impl Fn(Leaf<S>) -> bool,
) -> Result<bool, PlanetError> {
    let line = Line::new(&planet.tree, [planet.leaf_id(from)?, planet.leaf_id(to)?]);
    Ok(line.all(|id| !is_wall(planet.leaf_of(id))))
}

/// Fills `view` with the leaves to which there is a [`line_of_sight`], among those whose centres
/// are within `radius_m` of the eye's along the surface.
///
/// # Errors
///
/// If `eye` is not a leaf, or the radius is negative, NaN, or holds over
/// [`FieldOfView::MAX_LEAVES`]. The view is then empty.
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::{FieldOfView, field_of_view};
/// # let mut planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let is_wall: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color != 0;
/// planet.fill(|_| wall);
/// let mut view = FieldOfView::new();
/// field_of_view(&planet, paris, 10_000_000.0, is_wall, &mut view)?;
/// assert_eq!(view.cell_count(), 1 + 6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn field_of_view<S: Schema>(
    planet: &Planet<S>,
    eye: CellIndex,
    radius_m: f64,
    is_wall: impl Fn(Leaf<S>) -> bool,
    view: &mut FieldOfView,
) -> Result<(), PlanetError> {
    view.fill(planet, eye, radius_m, |ends| {
        Line::new(&planet.tree, ends).all(|id| !is_wall(planet.leaf_of(id)))
    })
}

/// How high each leaf is, and how far above their leaves the eye and the target are, all in
/// millimetres.
///
/// The line of sight is straight, and the planet curves under it. A leaf between the ends blocks it
/// if the leaf is higher than the line is over its centre. So does the horizon: the line may nowhere
/// dip below the lowest of the leaves that it crosses, its ends included.
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::{Heights, line_of_sight_over};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
/// let sea = Heights::new(|_: Leaf<Cell>| 0);
/// let (lookout, satellite) = (sea.eye(30_000), sea.eye(2_000_000_000));
/// assert!(!line_of_sight_over(&planet, paris, beside, &lookout)?);
/// assert!(line_of_sight_over(&planet, paris, beside, &satellite)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("elevation", "viewshed", "horizon"))]
#[derive(Clone, Copy)]
#[must_use]
pub struct Heights<F> {
    height_mm: F,
    eye_mm: i64,
    target_mm: i64,
}

impl<F> Heights<F> {
    /// From a leaf's height above sea level. The eye and the target lie on the ground until they
    /// are raised.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Heights, line_of_sight_over};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// let ground = Heights::new(|leaf: Leaf<Cell>| leaf.ground.height_mm.max(0));
    /// assert!(!line_of_sight_over(&planet, paris, pole, &ground)?); // It is below the horizon.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new<S>(height_mm: F) -> Self
    where
        F: Fn(Leaf<S>) -> i32,
    {
        Self { height_mm, eye_mm: 0, target_mm: 0 }
    }

    /// Sets how far the eye is above its leaf.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Heights, line_of_sight_over};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
    /// # let flat = Heights::<fn(Leaf<Cell>) -> i32>::new(|_: Leaf<Cell>| 0);
    /// // `flat` has every leaf at sea level, and `beside` is about 2000 km from `paris`.
    /// assert!(!line_of_sight_over(&planet, paris, beside, &flat.eye(10_000_000))?); // 10 km
    /// assert!(line_of_sight_over(&planet, paris, beside, &flat.eye(1_000_000_000))?); // 1000 km
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn eye(self, eye_mm: i64) -> Self {
        Self { eye_mm, ..self }
    }

    /// Sets how far above its leaf the point is that must be seen.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Heights, line_of_sight_over};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
    /// # let flat = Heights::<fn(Leaf<Cell>) -> i32>::new(|_: Leaf<Cell>| 0);
    /// // `flat` has every leaf at sea level, and `beside` is about 2000 km from `paris`.
    /// let rocket = flat.target(1_000_000_000);
    /// assert!(line_of_sight_over(&planet, paris, beside, &rocket)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn target(self, target_mm: i64) -> Self {
        Self { target_mm, ..self }
    }

    fn is_clear<S: Schema>(&self, planet: &Planet<S>, [eye, target]: [NodeId; 2]) -> bool
    where
        F: Fn(Leaf<S>) -> i32,
    {
        /// Ground that only reaches the line does not block it, whatever the last bits are.
        const GRAZE_MM: f64 = 1.0 / 64.0;
        if eye == target {
            return true;
        }
        // All is worked out in the plane of the great circle, from the planet's centre.
        let line = Line::new(&planet.tree, [eye, target]);
        let [up, along] = line.frame();
        let place = |id| {
            let leaf = planet.leaf_of(id);
            let centre = Vector::from(leaf.centre);
            let radius_mm = planet.radius_m() * 1000.0 + f64::from((self.height_mm)(leaf));
            (Vector([centre.dot(up), centre.dot(along), 0.0]).unit(), radius_mm)
        };
        let [(first, first_mm), (last, last_mm)] = line.ends.map(place);
        let raised =
            line.ends.map(|id| if id == eye { self.eye_mm } else { self.target_mm } as f64);
        let (start, end) = (first * (first_mm + raised[0]), last * (last_mm + raised[1]));
        let (way, mut lowest_mm) = (end - start, first_mm.min(last_mm));
        let is_clear = line.all(|id| {
            let (direction, radius_mm) = place(id);
            lowest_mm = lowest_mm.min(radius_mm);
            way.cross(direction * (radius_mm - GRAZE_MM) - start).0[2] >= 0.0
        });
        let nearest = start + way * (-start.dot(way) / way.dot(way)).clamp(0.0, 1.0);
        is_clear && nearest.length() >= lowest_mm - GRAZE_MM
    }
}

impl<F> fmt::Debug for Heights<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Heights").field("eye_mm", &self.eye_mm))
            .field("target_mm", &self.target_mm)
            .finish_non_exhaustive()
    }
}

/// Whether an eye at `from` sees a target at `to`, over the ground and the horizon. If the two are
/// equally far above their leaves, the answer is the same both ways.
///
/// # Errors
///
/// If either cell is not a leaf.
///
/// # Examples
///
/// ```
/// use hex_globe::path::{Heights, line_of_sight_over};
/// use hex_globe::{Leaf, LodSettings, Planet, PlanetConfig};
///
/// let planet: Planet = Planet::new(PlanetConfig::with_seed(7).lod(LodSettings::uniform(2)))?;
/// let (here, there) = (planet.leaf_at(0.0, 0.0)?.cell, planet.leaf_at(0.0, 10.0)?.cell);
/// let calm = Heights::new(|_: Leaf<hex_core::Cell>| 0);
/// assert!(!line_of_sight_over(&planet, here, there, &calm.eye(10_000_000))?); // an airliner
/// assert!(line_of_sight_over(&planet, here, there, &calm.eye(400_000_000))?); // a satellite
/// # Ok::<(), hex_globe::PlanetError>(())
/// ```
pub fn line_of_sight_over<S: Schema>(
    planet: &Planet<S>,
    from: CellIndex,
    to: CellIndex,
    heights: &Heights<impl Fn(Leaf<S>) -> i32>,
) -> Result<bool, PlanetError> {
    Ok(heights.is_clear(planet, [planet.leaf_id(from)?, planet.leaf_id(to)?]))
}

/// As [`field_of_view`], with the leaves to which there is a [`line_of_sight_over`] the heights.
///
/// # Errors
///
/// As [`field_of_view`].
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::{FieldOfView, Heights, field_of_view_over};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
/// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
/// # let flat = Heights::<fn(Leaf<Cell>) -> i32>::new(|_: Leaf<Cell>| 0);
/// // `flat` has every leaf at sea level, and `beside` is about 2000 km from `paris`.
/// let mut view = FieldOfView::new();
/// field_of_view_over(&planet, paris, 20_000_000.0, &flat.eye(1_000_000_000), &mut view)?;
/// assert!(view.contains(beside) && !view.contains(pole));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn field_of_view_over<S: Schema>(
    planet: &Planet<S>,
    eye: CellIndex,
    radius_m: f64,
    heights: &Heights<impl Fn(Leaf<S>) -> i32>,
    view: &mut FieldOfView,
) -> Result<(), PlanetError> {
    view.fill(planet, eye, radius_m, |ends| heights.is_clear(planet, ends))
}

/// The leaves that an eye sees. Reuse one, and it stops allocating.
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::{FieldOfView, field_of_view};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
/// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
/// # let is_wall: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color != 0;
/// let mut view = FieldOfView::new();
/// for eye in [paris, pole] {
///     field_of_view(&planet, eye, 3_000_000.0, is_wall, &mut view)?;
///     assert_eq!(view.contains(beside), eye == paris);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct FieldOfView {
    /// By resolution and then by index.
    seen: Vec<CellIndex>,
    within: Vec<NodeId>,
}

impl FieldOfView {
    /// The most leaves within a view's radius.
    pub const MAX_LEAVES: usize = 1 << 20;

    /// An empty view.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::path::FieldOfView;
    /// assert_eq!(FieldOfView::new().cell_count(), 0);
    /// ```
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether a leaf is seen.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{FieldOfView, field_of_view};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
    /// # let is_wall: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color != 0;
    /// # let mut view = FieldOfView::new();
    /// field_of_view(&planet, paris, 2_600_000.0, is_wall, &mut view)?;
    /// assert!(view.contains(beside) && !view.contains(pole));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn contains(&self, cell: CellIndex) -> bool {
        place_of(&self.seen, cell, |&cell| cell).is_some()
    }

    /// The leaves seen, by resolution and then by index.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{FieldOfView, field_of_view};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let is_wall: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color != 0;
    /// # let mut view = FieldOfView::new();
    /// field_of_view(&planet, paris, 2_600_000.0, is_wall, &mut view)?;
    /// assert!(
    ///     view.iter().all(|seen| seen == paris || planet.step_between(paris, seen).is_some())
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn iter(&self) -> impl ExactSizeIterator<Item = CellIndex> {
        self.seen.iter().copied()
    }

    /// How many leaves are seen, the eye's included.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{FieldOfView, field_of_view};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let is_wall: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color != 0;
    /// # let mut view = FieldOfView::new();
    /// field_of_view(&planet, paris, 2_600_000.0, is_wall, &mut view)?;
    /// assert_eq!(view.cell_count(), 1 + 6);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cell_count(&self) -> usize {
        self.seen.len()
    }

    fn fill<S: Schema>(
        &mut self,
        planet: &Planet<S>,
        eye: CellIndex,
        radius_m: f64,
        is_clear: impl Fn([NodeId; 2]) -> bool,
    ) -> Result<(), PlanetError> {
        let (tree, Self { seen, within }) = (&planet.tree, self);
        seen.clear();
        check_range("a view's radius in metres", radius_m, 0.0, f64::INFINITY)?;
        let eye = planet.leaf_id(eye)?;
        let away = |id| angle(tree.site(eye).centre, tree.site(id).centre);
        // The nodes from `count` on are still to be looked at.
        let (reach, mut count) = (radius_m / planet.radius_m(), 0);
        within.clear();
        within.extend(0..BASE_CELLS as NodeId);
        while within.len() > count {
            let last = within.len() - 1;
            let (id, kind) = (within[last], tree.kind(within[last]));
            if kind.is_leaf() && away(id) <= reach {
                within.swap(count, last);
                count += 1;
            } else {
                within.pop();
                // No descendant's centre is as far from a cell's own as the next cell's is.
                if !kind.is_leaf() && away(id) <= reach + longest_step(kind.resolution()) {
                    within.extend(tree.children(id));
                }
            }
            if count > Self::MAX_LEAVES {
                return Err(PlanetError::ViewTooLarge);
            }
        }
        seen.extend(within.iter().filter(|&&id| is_clear([eye, id])).map(|&id| tree.site(id).cell));
        seen.sort_unstable_by_key(|&cell| u64::from(cell));
        Ok(())
    }
}
