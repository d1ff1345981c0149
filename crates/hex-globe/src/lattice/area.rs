//! The true area of a cell, from its hexagon on the flat lattice.

use h3o::{CellIndex, Resolution};
use hex_terrain::SpherePoint;

use super::{CORNERS, EDGE_LENGTHS, Lattice, SQRT_3};
use crate::vector::Vector;

/// The area of a cell on the unit sphere, to eight digits, with the same bits on every platform.
pub(crate) fn area(cell: CellIndex, centre: SpherePoint) -> f64 {
    let (lattice, margin) = Lattice::under(centre.into(), cell);
    let resolution = cell.resolution();
    if resolution >= Resolution::Three && margin >= EDGE_LENGTHS[usize::from(resolution)] {
        return small_hexagon(&lattice, centre.into());
    }
    let [x, y] = lattice.nearest(centre.into());
    let mut inside = CORNERS.map(|[east, north]| lattice.point([x + east, y + north])).to_vec();
    let mut outside = 0.0;
    for &border in lattice.borders {
        let beyond =
            |point: Vector| (point - lattice.origin).dot(border) / border.dot(border) - 1.0;
        // The next face mirrors this one, so a part that lies on it is as large as its image here.
        let mut part = clip(&inside, beyond);
        part.iter_mut().for_each(|point| *point = *point - border * (2.0 * beyond(*point)));
        outside += solid_angle(&part);
        inside = clip(&inside, |point| -beyond(point));
    }
    // A pentagon lies alike on each of five faces.
    if cell.is_pentagon() { 5.0 * solid_angle(&inside) } else { solid_angle(&inside) + outside }
}

/// Projection scales areas by the cube of the cosine of the angle from the face's centre. This is
/// the mean of that over a hexagon, to the second order in its size.
fn small_hexagon(lattice: &Lattice, centre: Vector) -> f64 {
    let (edge_squared, cos) = (lattice.axes[0].dot(lattice.axes[0]), centre.dot(lattice.origin));
    let curvature = cos * cos * (9.0 - 15.0 * cos * cos);
    1.5 * SQRT_3 * edge_squared * cos * cos * cos * (1.0 + 5.0 / 48.0 * edge_squared * curvature)
}

/// The part of a convex polygon in which `height`, which is linear, is positive.
fn clip(polygon: &[Vector], height: impl Fn(Vector) -> f64) -> Vec<Vector> {
    let mut part = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (start, end) = (height(from), height(to));
        part.extend((start > 0.0).then_some(from));
        if (start > 0.0) != (end > 0.0) {
            part.push(from + (to - from) * (start / (start - end)));
        }
    }
    part
}

/// The area that a convex polygon covers on the unit sphere, by Van Oosterom and Strackee's formula.
fn solid_angle(polygon: &[Vector]) -> f64 {
    let Some((first, others)) = polygon.split_first() else { return 0.0 };
    let triangle = |&[b, c]: &[Vector; 2]| {
        let [a, b, c] = [*first, b, c].map(Vector::unit);
        2.0 * libm::atan2((b - a).cross(c - a).dot(a).abs(), 1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    others.array_windows().map(triangle).sum()
}
