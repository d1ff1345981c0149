//! Draws the planet's meshes in software, with sunlight, haze and a sky.

use hex_core::Schema;
use hex_io::Rgb;

use super::Point;
use super::camera::Lens;
use super::canvas::{Canvas, outlined};
use crate::vector::Vector;
use crate::{Leaf, PLANET_RADIUS_M, Planet};

const SPACE: Vector = Vector([6.0, 8.0, 18.0]);
const SKY: Vector = Vector([84.0, 140.0, 222.0]);
const HAZE: Vector = Vector([200.0, 218.0, 238.0]);

/// Nothing nearer than this many radii is drawn: 5 cm on the Earth.
const NEAREST: f64 = 0.05 / PLANET_RADIUS_M;

/// The air is taken as even, up to this many radii: 40 km on the Earth.
const AIR: f64 = 40_000.0 / PLANET_RADIUS_M;

/// The pixels, row by row from the top.
pub(super) fn draw<S: Schema>(
    planet: &Planet<S>,
    lens: &Lens,
    size: [usize; 2],
    mut color: impl FnMut(Leaf<S>) -> Rgb,
) -> Vec<Rgb> {
    let (mut canvas, mut colors) = (Canvas::new(size), vec![SPACE]);
    for patch in planet.patches() {
        let Some(mesh) = planet.patch_mesh(patch) else { continue };
        let place = |at: &[f32; 3]| lens.view(Vector(mesh.origin) + Vector(at.map(f64::from)));
        let points: Vec<_> = mesh.positions.iter().map(place).collect();
        let leaves = mesh.per_vertex(colors.len() as u32..);
        for (leaf, part) in planet.patch_leaves(patch).zip(&mesh.leaves) {
            let normal = Vector(mesh.normals[part.vertices.start as usize].map(f64::from));
            let light = 0.3 + 0.9 * normal.dot(lens.sun).max(0.0);
            colors.push(Vector(color(leaf).map(f64::from)) * light);
        }
        for &triangle in mesh.indices.as_chunks::<3>().0 {
            let corners = triangle.map(|vertex| points[vertex as usize]);
            add_triangle(&mut canvas, lens, corners, leaves[triangle[0] as usize]);
        }
    }
    let [middle_x, middle_y] = canvas.size().map(|side| side as f64 / 2.0);
    canvas.pixels(|[x, y], sample, is_border| {
        let (ray, depth_per_metre) = lens.ray((x - middle_x) / middle_y, y / middle_y - 1.0);
        let air = air(lens, ray, 1.0 / (f64::from(sample.nearness) * depth_per_metre));
        let ground = outlined(colors[sample.leaf as usize], is_border);
        fade(if sample.leaf == 0 { fade(SPACE, SKY, air) } else { ground }, HAZE, air / 17.5)
    })
}

/// The line for a short arc, unless it is behind the camera or the planet.
pub(super) fn line(lens: &Lens, size: [usize; 2], ends: [Vector; 2]) -> Option<[Point; 2]> {
    let is_hidden = |point: Vector| {
        let way = point - lens.position;
        let nearest =
            lens.position + way * (-lens.position.dot(way) / way.dot(way)).clamp(0.0, 1.0);
        nearest.length() < lens.planet_radius_m * (1.0 - 1e-7)
    };
    let mut visible = in_front(lens, ends.map(|end| lens.view(end))).map(|end| project(size, end));
    let line = [visible.next()?, visible.last()?];
    (!ends.into_iter().any(is_hidden)).then_some(line)
}

/// The corners of the part of a polygon that is in front of the camera.
fn in_front<const N: usize>(lens: &Lens, corners: [Vector; N]) -> impl Iterator<Item = Vector> {
    let nearest_m = NEAREST * lens.planet_radius_m;
    (0..N).flat_map(move |i| {
        let (a, b) = (corners[i], corners[(i + 1) % N]);
        let [over_a, over_b] = [a, b].map(|corner| corner.0[2] - nearest_m);
        let crosses = (over_a < 0.0) != (over_b < 0.0);
        let crossing = crosses.then(|| a + (b - a) * (over_a / (over_a - over_b)));
        (over_a >= 0.0).then_some(a).into_iter().chain(crossing)
    })
}

fn project(size: [usize; 2], Vector([x, y, z]): Vector) -> Point {
    let [middle_x, middle_y] = size.map(|side| side as f64 / 2.0);
    [middle_x + x * middle_y / z, middle_y + y * middle_y / z]
}

/// Draws a triangle, given as the camera has it, unless it faces away.
fn add_triangle(canvas: &mut Canvas, lens: &Lens, [a, b, c]: [Vector; 3], leaf: u32) {
    let normal = (b - a).cross(c - a);
    if normal.dot(a) >= 0.0 {
        return;
    }
    let (mut ring, mut count) = ([[0.0; 2]; 4], 0);
    for corner in in_front(lens, [a, b, c]) {
        ring[count] = project(canvas.size(), corner);
        count += 1;
    }
    // The points of the triangle's plane are those whose product with this is 1.
    let plane = normal * (1.0 / normal.dot(a));
    let [middle_x, middle_y] = canvas.size().map(|side| side as f64 / 2.0);
    let nearness = |[x, y]: Point| plane.dot(Vector([x - middle_x, y - middle_y, middle_y]));
    canvas.fill(&ring[..count], leaf, |point| nearness(point) / middle_y);
}

/// How much of the first `distance_m` of a ray is in the air, in heights of the air.
fn air(lens: &Lens, ray: Vector, distance_m: f64) -> f64 {
    let middle = -lens.position.dot(ray);
    let (nearest, top) = (lens.position + ray * middle, lens.planet_radius_m * (1.0 + AIR));
    let half = (top * top - nearest.dot(nearest)).max(0.0).sqrt();
    let air_m = (middle + half).min(distance_m) - (middle - half).max(0.0);
    air_m.max(0.0) / (AIR * lens.planet_radius_m)
}

/// From `from` at a thickness of 0, ever nearer to `to`.
fn fade(from: Vector, to: Vector, thickness: f64) -> Vector {
    to + (from - to) * libm::exp(-thickness)
}
