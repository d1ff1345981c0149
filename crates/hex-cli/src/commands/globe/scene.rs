//! Draws the planet's meshes in software, with sunlight, haze and a sky.

use hex_world::globe::PLANET_RADIUS_M;
use hex_world::io::Rgb;
use hex_world::prelude::*;
use hex_world::sim::EcoCell;

use super::camera::{Camera, Vector, combine, dot};

/// The samples along each side of a pixel.
const SAMPLES: usize = 2;

/// Nothing nearer than this is drawn.
const NEAREST_M: f64 = 0.05;

const SPACE: Vector = [6.0, 8.0, 18.0];
const SKY: Vector = [84.0, 140.0, 222.0];
const HAZE: Vector = [200.0, 218.0, 238.0];

/// The air is taken as even, up to this height.
const AIR_M: f64 = 40_000.0;

/// The pixels, row by row from the top.
pub(super) fn draw(planet: &Planet<EcoCell>, camera: &Camera, size: [usize; 2]) -> Vec<Rgb> {
    let [width, height] = size.map(|side| side * SAMPLES);
    let mut canvas = Canvas { width, height, samples: vec![Sample::default(); width * height] };
    let mut colors = vec![SPACE];
    for patch in planet.patches() {
        let Some(mesh) = planet.patch_mesh(patch) else { continue };
        let place =
            |at: &[f32; 3]| camera.view(combine([mesh.origin, at.map(f64::from)], [1.0; 2]));
        let points: Vec<_> = mesh.positions.iter().map(place).collect();
        let leaves = mesh.per_vertex(colors.len() as u32..);
        for (leaf, part) in planet.patch_leaves(patch).zip(&mesh.leaves) {
            let normal = mesh.normals[part.vertices.start as usize].map(f64::from);
            let light = 0.3 + 0.9 * dot(normal, camera.sun).max(0.0);
            colors.push(color(&leaf, planet.tick()).map(|part| f64::from(part) * light));
        }
        for &triangle in mesh.indices.as_chunks::<3>().0 {
            canvas
                .add(triangle.map(|vertex| points[vertex as usize]), leaves[triangle[0] as usize]);
        }
    }
    let pixel =
        |i: usize| canvas.pixel(i % size[0] * SAMPLES, i / size[0] * SAMPLES, camera, &colors);
    (0..size[0] * size[1]).map(pixel).collect()
}

/// Biomes on a new planet, and once the ecosystem has run, its water and plants between the ice.
fn color(leaf: &Leaf<EcoCell>, tick: u64) -> Rgb {
    let biome = leaf.ground.biome;
    let is_ice = matches!(biome, Biome::Snow | Biome::SeaIce);
    if tick == 0 || is_ice { biome.rgb() } else { leaf.state.rgb(leaf.weight) }
}

#[derive(Clone, Copy, Default)]
struct Sample {
    /// One over the depth.
    nearness: f32,
    /// The number of the leaf's colour, or 0 for none.
    leaf: u32,
}

struct Canvas {
    width: usize,
    height: usize,
    samples: Vec<Sample>,
}

impl Canvas {
    /// Draws the part of a triangle that is in front of the camera.
    fn add(&mut self, corners: [Vector; 3], leaf: u32) {
        let (mut visible, mut count) = ([[0.0; 3]; 4], 0);
        for (a, b) in [(0, 1), (1, 2), (2, 0)].map(|(a, b)| (corners[a], corners[b])) {
            let part = (NEAREST_M - a[2]) / (b[2] - a[2]);
            let crosses = (a[2] < NEAREST_M) != (b[2] < NEAREST_M);
            let crossing = crosses.then(|| combine([a, b], [1.0 - part, part]));
            for [x, y, z] in (a[2] >= NEAREST_M).then_some(a).into_iter().chain(crossing) {
                let (half_width, half_height) = (self.width as f64 / 2.0, self.height as f64 / 2.0);
                let scale = half_height / z;
                visible[count] = [half_width + x * scale, half_height + y * scale, 1.0 / z];
                count += 1;
            }
        }
        (2..count).for_each(|last| self.fill([visible[0], visible[last - 1], visible[last]], leaf));
    }

    /// Fills a triangle, given as x, y and nearness, unless it faces away.
    fn fill(&mut self, [a, b, c]: [Vector; 3], leaf: u32) {
        let turn = |from: Vector, to: Vector, x: f64, y: f64| {
            (to[0] - x) * (from[1] - y) - (from[0] - x) * (to[1] - y)
        };
        let area = turn(a, b, c[0], c[1]);
        if area <= 0.0 {
            return;
        }
        let span = |i: usize, end: usize| {
            let (least, most) = (a[i].min(b[i]).min(c[i]), a[i].max(b[i]).max(c[i]));
            least as usize..end.min(most.ceil() as usize)
        };
        for row in span(1, self.height) {
            for column in span(0, self.width) {
                let (x, y) = (column as f64 + 0.5, row as f64 + 0.5);
                let shares = [turn(b, c, x, y), turn(c, a, x, y), turn(a, b, x, y)];
                let nearness = (dot(shares, [a[2], b[2], c[2]]) / area) as f32;
                let sample = &mut self.samples[row * self.width + column];
                if shares.iter().all(|&share| share >= 0.0) && nearness > sample.nearness {
                    *sample = Sample { nearness, leaf };
                }
            }
        }
    }

    /// The pixel whose first sample is at `x` and `y`. Where leaves meet it is a little darker.
    fn pixel(&self, x: usize, y: usize, camera: &Camera, colors: &[Vector]) -> Rgb {
        let half_height = self.height as f64 / 2.0;
        let ray = camera
            .ray((x as f64 - self.width as f64 / 2.0) / half_height, y as f64 / half_height - 1.0);
        let depth_per_metre = camera.view(combine([camera.position, ray], [1.0; 2]))[2];
        let leaf_at = |x: usize, y: usize| {
            self.samples[y.min(self.height - 1) * self.width + x.min(self.width - 1)].leaf
        };
        let mut sum = [0.0; 3];
        for (x, y) in (0..SAMPLES * SAMPLES).map(|i| (x + i % SAMPLES, y + i / SAMPLES)) {
            let Sample { nearness, leaf } = self.samples[y * self.width + x];
            let air = air_m(camera.position, ray, 1.0 / (f64::from(nearness) * depth_per_metre));
            let is_border = leaf_at(x + 1, y) != leaf || leaf_at(x, y + 1) != leaf;
            let ground = combine([colors[leaf as usize]], [if is_border { 0.84 } else { 1.0 }]);
            let behind = if leaf == 0 { fade(SPACE, SKY, air / 40_000.0) } else { ground };
            sum = combine([sum, fade(behind, HAZE, air / 700_000.0)], [1.0; 2]);
        }
        sum.map(|part| (part / (SAMPLES * SAMPLES) as f64).round() as u8)
    }
}

/// How much of the first `distance_m` of a ray is in the air.
fn air_m(origin: Vector, ray: Vector, distance_m: f64) -> f64 {
    let middle = -dot(origin, ray);
    let nearest = combine([origin, ray], [1.0, middle]);
    let top = PLANET_RADIUS_M + AIR_M;
    let half = (top * top - dot(nearest, nearest)).max(0.0).sqrt();
    ((middle + half).min(distance_m) - (middle - half).max(0.0)).max(0.0)
}

/// From `from` at a thickness of 0, ever nearer to `to`.
fn fade(from: Vector, to: Vector, thickness: f64) -> Vector {
    let left = libm::exp(-thickness);
    combine([from, to], [left, 1.0 - left])
}
