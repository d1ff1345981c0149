//! Draws the leaves on a flat map of longitude and latitude.

use std::f64::consts::TAU;

use hex_core::Schema;
use hex_io::Rgb;

use super::Point;
use super::canvas::{Canvas, outlined};
use crate::map_polygon::map_polygons;
use crate::vector::Vector;
use crate::{Leaf, Planet};

/// A leaf has an outline if its edges are at least this many pixels long.
const OUTLINED_EDGE: f64 = 2.0;

/// The pixels, row by row from the top.
pub(super) fn draw<S: Schema>(
    planet: &Planet<S>,
    size: [usize; 2],
    mut color: impl FnMut(Leaf<S>) -> Rgb,
) -> Vec<Rgb> {
    let (mut canvas, mut corners) = (Canvas::new(size), Vec::new());
    let mut looks = vec![([0; 3], false)];
    for id in planet.tree.leaves() {
        planet.tree.outline(id, &mut corners);
        let outline: Vec<_> = corners.iter().map(|corner| corner.direction).collect();
        for mut ring in map_polygons(&outline) {
            ring.iter_mut().for_each(|corner| *corner = place(canvas.size(), *corner));
            canvas.fill(&ring, looks.len() as u32, |_| 1.0);
        }
        let leaf = planet.leaf_of(id);
        let edge = leaf.cell.resolution().edge_length_rads() / TAU * size[0] as f64;
        looks.push((color(leaf), edge >= OUTLINED_EDGE));
    }
    canvas.pixels(|_, sample, is_border| {
        let (color, is_outlined) = looks[sample.leaf as usize];
        outlined(Vector(color.map(f64::from)), is_border && is_outlined)
    })
}

/// The line for a short arc. Across the antimeridian there are two, one through each edge.
pub(super) fn lines(size: [usize; 2], ends: [Vector; 2]) -> impl Iterator<Item = [Point; 2]> {
    let [from, to] = ends.map(Vector::to_degrees).map(|(lat, lng)| place(size, [lng, lat]));
    let lap = size[0] as f64 * ((to[0] - from[0]) / size[0] as f64).round();
    let both = [[from, [to[0] - lap, to[1]]], [[from[0] + lap, from[1]], to]];
    both.into_iter().take(if lap == 0.0 { 1 } else { 2 })
}

fn place(size: [usize; 2], [lng, lat]: [f64; 2]) -> Point {
    [(lng + 180.0) / 360.0 * size[0] as f64, (90.0 - lat) / 180.0 * size[1] as f64]
}
