//! Finding the leaf that is drawn at a place, or that a ray meets.

use h3o::{CellIndex, Resolution};
use hex_core::Schema;

use crate::tree::{BASE_CELLS, Corner, Heights, NodeId, Tree};
use crate::vector::Vector;
use crate::viewpoint::lat_lng;
use crate::{Leaf, Planet, PlanetError};

/// Nothing that a cell or its descendants draw is more than this many edge lengths from its centre.
const REACH: f64 = 1.35;

/// The flat triangles of even the base cells stay outside this part of the radius.
const LOWEST: f64 = 0.98;

/// Where a ray meets the surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit<S> {
    /// The leaf drawn there.
    pub leaf: Leaf<S>,
    /// The point, in metres from the planet's centre.
    pub position: [f64; 3],
    /// How far along the ray it is.
    pub distance_m: f64,
}

impl<S: Schema> Planet<S> {
    /// The leaf that is drawn at a latitude and longitude, in degrees. Among leaves of one
    /// resolution it is the H3 cell there.
    ///
    /// # Errors
    ///
    /// If the latitude is outside ±90 or the longitude outside ±180, or either is NaN.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let board: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
    /// assert_eq!(board.leaf_at(48.9, 2.3)?.cell.to_string(), "811fbffffffffff");
    /// assert!(board.leaf_at(91.0, 0.0).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "pick")]
    pub fn leaf_at(&self, lat: f64, lng: f64) -> Result<Leaf<S>, PlanetError> {
        Ok(self.leaf_of(drawn_at(&self.tree, lat_lng(lat, lng)?.into())))
    }

    /// Where a ray first meets the meshes. A ray that misses, has no direction or is not finite
    /// gives `None`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let board: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
    /// let over_north_pole = [0.0, 0.0, 9_000_000.0];
    /// let hit = board.cast_ray(over_north_pole, [0.0, 0.0, -1.0]).unwrap();
    /// assert_eq!(hit.leaf.cell, board.leaf_at(90.0, 0.0)?.cell);
    /// assert!(board.cast_ray(over_north_pole, [0.0, 0.0, 1.0]).is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias("pick", "raycast"))]
    pub fn cast_ray(&self, origin: [f64; 3], direction: [f64; 3]) -> Option<RayHit<S>> {
        self.cast(origin, direction, None)
    }

    /// As [`cast_ray`](Self::cast_ray), at the meshes that
    /// [`patch_mesh_with`](Self::patch_mesh_with) makes of these heights.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let board: Planet = Planet::fixed(PlanetConfig::with_seed(7).resolution(1))?;
    /// let (eye, down) = ([0.0, 0.0, 9_000_000.0], [0.0, 0.0, -1.0]);
    /// let to_sea = board.cast_ray_with(eye, down, |_| 0).unwrap().distance_m;
    /// let to_ice = board.cast_ray_with(eye, down, |_| 3_000_000).unwrap().distance_m;
    /// assert_eq!(((to_sea - to_ice) / 1000.0).round(), 3.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cast_ray_with(
        &self,
        origin: [f64; 3],
        direction: [f64; 3],
        height_mm: impl Fn(Leaf<S>) -> i32,
    ) -> Option<RayHit<S>> {
        self.cast(origin, direction, Some(&|id| height_mm(self.leaf_of(id))))
    }

    fn cast(&self, origin: [f64; 3], direction: [f64; 3], heights: Heights) -> Option<RayHit<S>> {
        let ray = Ray { origin: Vector(origin), direction: Vector(direction).unit() };
        let (id, distance_m) = ray.first_hit(&self.tree, heights)?;
        Some(RayHit { leaf: self.leaf_of(id), position: ray.at(distance_m).0, distance_m })
    }

    /// The latitude and longitude, in degrees, of each corner of a leaf as it is drawn,
    /// anticlockwise. It is H3's boundary, except that it follows the sides of finer neighbours.
    ///
    /// # Errors
    ///
    /// If `cell` is not a leaf.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// let corners = planet.outline(paris)?;
    /// assert_eq!(corners.len(), 6);
    /// assert!(corners.iter().all(|&(lat, _lng)| (30.0..65.0).contains(&lat)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "boundary")]
    pub fn outline(&self, cell: CellIndex) -> Result<Vec<(f64, f64)>, PlanetError> {
        let mut corners = Vec::new();
        self.tree.outline(self.leaf_id(cell)?, &mut corners);
        Ok(corners.iter().map(|corner| corner.direction.to_degrees()).collect())
    }
}

/// The leaf that holds the finest cell at `point` is drawn there, or else one that touches it is.
pub(super) fn drawn_at(tree: &Tree, point: Vector) -> NodeId {
    let holder = tree.descend(point.to_lat_lng().to_cell(Resolution::Fifteen));
    let (mut best, mut corners) = ((holder, f64::MIN), Vec::new());
    for &id in std::iter::once(&holder).chain(tree.neighbours(holder)) {
        tree.outline(id, &mut corners);
        let depth = depth_inside(point, tree.node(id).centre.into(), &corners);
        if depth >= 0.0 {
            return id;
        } else if depth > best.1 {
            best = (id, depth);
        }
    }
    best.0
}

/// Not negative if `point` is in the fan of triangles about `centre`.
fn depth_inside(point: Vector, centre: Vector, corners: &[Corner]) -> f64 {
    // Differences keep their precision in cells a ten-millionth of a radius wide.
    let turn = |from: Vector, to: Vector| (from - point).cross(to - point).dot(point);
    let ends = corners.iter().zip(corners.iter().cycle().skip(1));
    ends.map(|(a, b)| (a.direction, b.direction))
        .map(|(a, b)| turn(centre, a).min(turn(a, b)).min(turn(b, centre)))
        .fold(f64::MIN, f64::max)
}

struct Ray {
    origin: Vector,
    /// Of unit length.
    direction: Vector,
}

impl Ray {
    fn at(&self, distance: f64) -> Vector {
        self.origin + self.direction * distance
    }

    /// Tries the leaves below the part of the ray that is at the height of any ground.
    fn first_hit(&self, tree: &Tree, heights: Heights) -> Option<(NodeId, f64)> {
        let range_mm = heights.map_or([0, tree.highest_mm.max(0)], |_| [i32::MIN, i32::MAX]);
        let [lowest_m, highest_m] = range_mm.map(|height| tree.distance_m(height.into()));
        let (entry, exit) = self.within(highest_m * (1.0 + 1e-6))?;
        let start = entry.max(0.0);
        let floor = self.within(LOWEST * lowest_m).filter(|&(floor, _)| floor > 0.0);
        let mut end = floor.map_or(exit, |(floor, _)| floor);
        let mut stack: Vec<_> = (0..BASE_CELLS as NodeId).collect();
        let (mut hit, mut corners, mut track) = (None, Vec::new(), self.track(start, end));
        while let Some(id) = stack.pop() {
            let node = tree.node(id);
            let reach = REACH * node.cell.resolution().edge_length_rads();
            if start > end || !track.crosses(node.centre.into(), reach) {
                continue;
            }
            stack.extend(tree.children(id));
            if tree.kind(id).is_leaf() {
                tree.outline(id, &mut corners);
                let centre = tree.centre_position(id, tree.height_mm(id, heights));
                let position = |corner| tree.corner_position(id, corner, heights);
                let mut before = position(&corners[corners.len() - 1]);
                for corner in corners.iter().map(position) {
                    let distance = self.meets([centre, before, corner]);
                    if let Some(distance) = distance.filter(|t| (start..=end).contains(t)) {
                        (hit, end) = (Some((id, distance)), distance);
                        track = self.track(start, end);
                    }
                    before = corner;
                }
            }
        }
        hit
    }

    /// The distances at which the ray's line enters and leaves a sphere about the planet's centre.
    fn within(&self, radius: f64) -> Option<(f64, f64)> {
        let middle = -self.origin.dot(self.direction);
        let half = (radius * radius - self.at(middle).dot(self.at(middle))).sqrt();
        (self.direction.is_finite() && half.is_finite()).then_some((middle - half, middle + half))
    }

    fn track(&self, start: f64, end: f64) -> Track {
        let (from, to) = (self.at(start).unit(), self.at(end).unit());
        Track { from, to, axis: from.cross(self.direction).unit() }
    }

    /// The distance to a triangle, by Möller and Trumbore's method. Its edges count as inside.
    fn meets(&self, [a, b, c]: [Vector; 3]) -> Option<f64> {
        const EDGE: f64 = 1e-6;
        let (ab, ac, from_a) = (b - a, c - a, self.origin - a);
        let (p, q) = (self.direction.cross(ac), from_a.cross(ab));
        let scale = 1.0 / ab.dot(p);
        let (u, v) = (from_a.dot(p) * scale, self.direction.dot(q) * scale);
        (u >= -EDGE && v >= -EDGE && u + v <= 1.0 + EDGE).then(|| ac.dot(q) * scale)
    }
}

/// The arc of the unit sphere that is below part of a ray.
struct Track {
    from: Vector,
    to: Vector,
    /// The unit vector at right angles to the arc's great circle.
    axis: Vector,
}

impl Track {
    /// Whether it touches the disc of radius `reach` about `centre`.
    fn crosses(&self, centre: Vector, reach: f64) -> bool {
        let is_over = |point: Vector| (point - centre).dot(point - centre) <= reach * reach;
        is_over(self.from)
            || is_over(self.to)
            || (self.axis.dot(centre).abs() <= reach
                && self.from.cross(centre).dot(self.axis) >= 0.0
                && centre.cross(self.to).dot(self.axis) >= 0.0)
    }
}
