//! Where cells' centres and corners are.
//!
//! On each face of H3's icosahedron, the centres and corners of one resolution are the points of a
//! flat triangular lattice. Rounding h3o's answer to that lattice and projecting it again, with
//! IEEE arithmetic alone, gives the same bits whichever trigonometry h3o was built with. It also
//! gives a cell's corners many times faster than h3o can.

mod area;

use std::sync::LazyLock;

use h3o::{CellIndex, LatLng};
use hex_terrain::SpherePoint;

pub(crate) use self::area::area;
use crate::sides::{EDGE_LENGTHS, edges};
use crate::vector::Vector;

/// The centres of base cells 4 and 14, two ends of an edge of the icosahedron.
const FIRST_EDGE: [Vector; 2] = [
    Vector([0.420_152_426_708_71, 0.078_145_249_402_782_9, 0.904_082_550_615_019_3]),
    Vector([-0.515_455_959_944_041_8, -0.381_716_898_287_133_1, 0.767_200_992_517_747_5]),
];

const SQRT_3: f64 = 1.732_050_807_568_877_2;

/// The steps from a cell's centre to its corners, anticlockwise.
const CORNERS: [[f64; 2]; 6] =
    [[1.0, 0.0], [0.0, 1.0], [-1.0, 1.0], [-1.0, 0.0], [0.0, -1.0], [1.0, -1.0]];

static FACES: LazyLock<Vec<Face>> = LazyLock::new(faces);

/// The centre of a cell.
pub(crate) fn centre(cell: CellIndex) -> SpherePoint {
    let near = Vector::from(LatLng::from(cell));
    let lattice = Lattice::under(near, cell).0;
    SpherePoint::from_unit(lattice.project(lattice.nearest(near)).0)
}

/// One side of a cell, anticlockwise, on the unit sphere.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Side {
    pub(crate) start: Vector,
    /// Where it crosses from one face to another.
    pub(crate) bend: Option<Vector>,
    pub(crate) end: Vector,
}

/// The sides of a cell, in the order of its edges. `beside` is the number of any one side, and the
/// centre of the cell across it.
pub(crate) fn sides(
    cell: CellIndex,
    centre: SpherePoint,
    beside: (usize, SpherePoint),
) -> [Side; 6] {
    let mut sides = [Side::default(); 6];
    if let Some(hexagon) = Hexagon::flat(cell, centre, beside, 1.0) {
        let corners: [_; 6] = std::array::from_fn(|side| hexagon.point(hexagon.corner(side)));
        for (i, side) in sides.iter_mut().enumerate() {
            (side.start, side.end) = (corners[i], corners[(i + 1) % 6]);
        }
        return sides;
    }
    for (side, edge) in sides.iter_mut().zip(edges(cell)) {
        let points = edge.boundary();
        let bend = (points.len() > 2).then(|| points[1].into());
        *side = Side { start: points[0].into(), bend, end: points[points.len() - 1].into() };
    }
    sides
}

/// The centres of the cells across the sides of `cell`, in the order of its edges.
pub(crate) fn centres_around(
    cell: CellIndex,
    middle: SpherePoint,
    around: &[CellIndex],
) -> [SpherePoint; 6] {
    let first = centre(around[0]);
    let hexagon = Hexagon::flat(cell, middle, (0, first), 2.0);
    std::array::from_fn(|side| match (&hexagon, around.get(side)) {
        (Some(hexagon), Some(_)) if side > 0 => {
            SpherePoint::from_unit(hexagon.point(hexagon.across(side)).0)
        }
        (None, Some(&other)) if side > 0 => centre(other),
        _ => first,
    })
}

/// A cell that lies on one face.
struct Hexagon {
    lattice: Lattice,
    centre: [f64; 2],
    /// The index in [`CORNERS`] of the corner at which side 0 starts.
    turn: usize,
}

impl Hexagon {
    /// Gives `None` unless the face's border is more than `clearance` edge lengths from the centre.
    fn flat(
        cell: CellIndex,
        centre: SpherePoint,
        (side, beside): (usize, SpherePoint),
        clearance: f64,
    ) -> Option<Self> {
        let (lattice, margin) = Lattice::under(centre.into(), cell);
        if margin < clearance * EDGE_LENGTHS[usize::from(cell.resolution())] {
            return None;
        }
        let mut hexagon = Self { centre: lattice.nearest(centre.into()), lattice, turn: 0 };
        let [x, y] = hexagon.lattice.nearest(beside.into());
        let step = [x - hexagon.centre[0], y - hexagon.centre[1]];
        hexagon.turn = ((0..6).find(|&way| hexagon.across(way) == step)? + 6 - side) % 6;
        Some(hexagon)
    }

    fn corner(&self, side: usize) -> [f64; 2] {
        CORNERS[(side + self.turn) % 6]
    }

    fn across(&self, side: usize) -> [f64; 2] {
        let (start, end) = (self.corner(side), self.corner(side + 1));
        [start[0] + end[0], start[1] + end[1]]
    }

    fn point(&self, [x, y]: [f64; 2]) -> Vector {
        self.lattice.project([self.centre[0] + x, self.centre[1] + y])
    }
}

/// The lattice of one resolution on one face. Its axes are 60° apart and one cell edge long.
struct Lattice {
    origin: Vector,
    /// As [`Face::borders`].
    borders: &'static [Vector; 3],
    axes: [Vector; 2],
}

impl Lattice {
    /// The lattice of `cell`'s resolution on the face that holds `point`, and a measure of how far
    /// inside it the point is, which is less than the angle to its border.
    fn under(point: Vector, cell: CellIndex) -> (Self, f64) {
        /// A point on the border goes to the earlier face, whatever its last bits are.
        const TIE: f64 = 1e-10;
        let (mut face, mut best, mut second) = (&FACES[0], f64::MIN, f64::MIN);
        for other in FACES.iter() {
            let nearness = other.centre.dot(point);
            second = second.max(nearness.min(best));
            if nearness > best + TIE {
                (face, best) = (other, nearness);
            }
        }
        let resolution = usize::from(cell.resolution());
        let scale = 1.0 / f64::from(7_u32.pow(resolution as u32 / 2));
        let axes = face.axes[resolution % 2].map(|axis| axis * scale);
        (Self { origin: face.centre, borders: &face.borders, axes }, best - second)
    }

    fn nearest(&self, point: Vector) -> [f64; 2] {
        let flat = point * (1.0 / point.dot(self.origin)) - self.origin;
        let [x, y] = self.axes.map(|axis| axis.dot(flat));
        let scale = 2.0 / (3.0 * self.axes[0].dot(self.axes[0]));
        [((2.0 * x - y) * scale).round(), ((2.0 * y - x) * scale).round()]
    }

    /// A point of the plane that touches the sphere at the face's centre.
    fn point(&self, [x, y]: [f64; 2]) -> Vector {
        self.origin + self.axes[0] * x + self.axes[1] * y
    }

    fn project(&self, point: [f64; 2]) -> Vector {
        self.point(point).unit()
    }
}

struct Face {
    centre: Vector,
    /// The lattice's axes at resolutions 0 and 1. Two resolutions on, they are a seventh as long.
    axes: [[Vector; 2]; 2],
    /// For each edge, the point of it that is nearest to the centre, less the centre.
    borders: [Vector; 3],
}

impl Face {
    fn new([a, b, c]: [Vector; 3]) -> Self {
        let centre = (a + b + c).unit();
        let turned = |axis: Vector, cos: f64, sin: f64| axis * cos + centre.cross(axis) * sin;
        // The face's corner is the centre of the second base cell from the middle.
        let next_base_cell = (a * (1.0 / a.dot(centre)) - centre) * 0.5;
        let even = turned(next_base_cell, 0.5, 0.5 / SQRT_3);
        let odd = turned(even, 2.5 / 7.0, SQRT_3 / 14.0);
        let axes = [even, odd].map(|axis| [axis, turned(axis, 0.5, SQRT_3 / 2.0)]);
        let borders =
            [a + b, b + c, c + a].map(|middle| middle * (1.0 / middle.dot(centre)) - centre);
        Self { centre, axes, borders }
    }
}

/// The 20 faces of the icosahedron. It takes the five around the first vertex, the face across the
/// outer edge of each, and the opposites of those ten.
fn faces() -> Vec<Face> {
    // Mirrors `away` in the plane through the edge `a`, `b`.
    let flip = |a: Vector, b: Vector, away: Vector| {
        let normal = a.cross(b).unit();
        away - normal * (2.0 * normal.dot(away))
    };
    let [top, mut left] = FIRST_EDGE;
    let (cos, sin) = ((5_f64.sqrt() - 1.0) / 4.0, ((5.0 + 5_f64.sqrt()) / 8.0).sqrt());
    let mut faces = Vec::new();
    for _ in 0..5 {
        let right = left * cos + top.cross(left) * sin + top * (top.dot(left) * (1.0 - cos));
        for corners in [[top, left, right], [left, flip(left, right, top), right]] {
            faces.extend([corners, corners.map(|corner| corner * -1.0)].map(Face::new));
        }
        left = right;
    }
    faces
}

#[cfg(test)]
mod tests {
    use h3o::Resolution;

    use super::*;

    /// Cells at each resolution: at the vertices and poles, along edges, and anywhere.
    fn samples() -> impl Iterator<Item = CellIndex> {
        let [a, b] = FIRST_EDGE;
        let along_edge = (0..20).map(move |i| a * f64::from(i) + b * f64::from(20 - i));
        let anywhere =
            (0..60).map(|i| Vector([1.0, 2.3, 3.7].map(|k| libm::sin(k * f64::from(i) + k))));
        let vertices = Resolution::Zero.pentagons().map(|cell| LatLng::from(cell).into());
        let poles = [1.0, -1.0].map(|z| Vector([0.0, 0.0, z]));
        let places: Vec<_> = along_edge.chain(anywhere).chain(vertices).chain(poles).collect();
        Resolution::range(Resolution::Zero, Resolution::Fifteen).flat_map(move |resolution| {
            let cells =
                places.clone().into_iter().map(move |at| at.to_lat_lng().to_cell(resolution));
            cells.flat_map(|cell| cell.grid_disk_safe(1))
        })
    }

    #[test]
    fn centres_and_corners_are_those_of_h3() {
        // h3o passes through a latitude, which loses digits within metres of a pole.
        let assert_near = |ours: Vector, theirs: LatLng, slack: f64, cell| {
            let slack = slack + 1e-15 / libm::cos(theirs.lat_radians()).max(1e-7);
            assert!((ours - theirs.into()).length() < slack, "{cell}: {ours:?} is not {theirs}");
        };
        for cell in samples() {
            assert_near(centre(cell).into(), cell.into(), 1e-9, cell);
            let around: Vec<_> = crate::sides::around(cell).collect();
            assert!(
                edges(cell).map(|edge| edge.destination()).eq(around.iter().copied()),
                "{cell}"
            );
            let sides = sides(cell, centre(cell), (2, centre(around[2])));
            for (side, edge) in sides.iter().zip(edges(cell)) {
                let points = edge.boundary();
                assert_near(side.start, points[0], 1e-13, cell);
                assert_near(side.end, points[points.len() - 1], 1e-13, cell);
                assert_eq!(side.bend.is_some(), points.len() == 3, "{cell}");
            }
            let centres = centres_around(cell, centre(cell), &around);
            assert!(around.iter().zip(centres).all(|(&other, at)| centre(other) == at), "{cell}");
        }
    }

    #[test]
    fn areas_are_those_of_h3_and_cover_the_sphere() {
        // Beyond this, h3o's own answer has fewer digits than ours.
        for cell in samples().filter(|cell| cell.resolution() <= Resolution::Eight) {
            let error = area(cell, centre(cell)) / cell.area_rads2() - 1.0;
            assert!(error.abs() < 1e-6, "{cell} is out by {error}");
        }
        for cell in samples().filter(|cell| cell.resolution() > Resolution::Eight) {
            let parent = cell.parent(cell.resolution().pred().unwrap()).unwrap();
            let sevenths = |cell: CellIndex| {
                area(cell, centre(cell)) / if cell.is_pentagon() { 5.0 } else { 6.0 }
            };
            assert!((sevenths(parent) / sevenths(cell) - 7.0).abs() < 1e-3, "{cell}");
        }
        for resolution in Resolution::range(Resolution::Zero, Resolution::Three) {
            let cells = CellIndex::base_cells().flat_map(|base| base.children(resolution));
            let sum: f64 = cells.map(|cell| area(cell, centre(cell))).sum();
            assert!((sum / std::f64::consts::TAU - 2.0).abs() < 1e-7, "{resolution}: {sum}");
        }
    }

    #[test]
    fn a_centre_does_not_depend_on_the_last_bits_of_trigonometry() {
        for cell in samples() {
            for error in [[2e-12, -1e-12, 1e-12], [-2e-12, 1e-12, -1e-12]] {
                let near = Vector::from(LatLng::from(cell)) + Vector(error);
                let exact = |near| {
                    let lattice = Lattice::under(near, cell).0;
                    lattice.project(lattice.nearest(near))
                };
                assert_eq!(exact(near), exact(LatLng::from(cell).into()), "{cell}");
            }
        }
    }
}
