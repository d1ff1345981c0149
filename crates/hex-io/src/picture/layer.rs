//! Turning coloured cells into pixels, at any scale.
//!
//! Each cell adds its colour, weighted, to the pixels that it touches. So cells may come in any
//! number, edges are smooth, and a pixel under many cells gets their average.

use std::ops::Range;

use hex_core::{Axial, CHUNK_CELLS, CHUNK_SIDE, ChunkKey, Layout, Orientation};

use super::placement::Placement;
use super::{Rgb, blend};

pub(super) const SQRT_3: f64 = 1.732_050_807_568_877_2;

/// The radius in pixels from which a cell is drawn as a hexagon, and not as a point.
const HEXAGON_RADIUS: f64 = 0.7;

/// The radius in pixels from which a line is left between hexagons.
const GRID_RADIUS: f64 = 4.0;

pub(super) struct Layer<'a> {
    placement: &'a Placement,
    /// For each pixel, the weighted sums of red, green, blue and 1.
    sums: Vec<[f32; 4]>,
}

impl<'a> Layer<'a> {
    pub(super) fn new(placement: &'a Placement) -> Self {
        Self { placement, sums: vec![[0.0; 4]; placement.size[0] * placement.size[1]] }
    }

    /// Whether any of a chunk can be in view.
    pub(super) fn shows(&self, key: ChunkKey) -> bool {
        self.placement.layouts().any(|layout| {
            let [low, high] = [0, CHUNK_CELLS - 1].map(|slot| layout.to_pixel(key.position(slot)));
            let reach = layout.radius + 1.0;
            (0..2).all(|i| high[i] > -reach && low[i] < self.placement.size[i] as f64 + reach)
        })
    }

    /// The chunks in view and a few around them, each once, unless the view has room for more than
    /// `limit`.
    pub(super) fn chunks_in_view(&self, limit: usize) -> Option<Vec<ChunkKey>> {
        let mut keys = Vec::new();
        for layout in self.placement.layouts() {
            keys.append(&mut self.chunks_under(layout, limit)?);
        }
        keys.sort_unstable();
        keys.dedup();
        Some(keys)
    }

    fn chunks_under(&self, layout: Layout, limit: usize) -> Option<Vec<ChunkKey>> {
        let Layout { orientation, radius, origin } = layout;
        let chunk = radius * CHUNK_SIDE as f64;
        let ends =
            [0, 1].map(|i| [0, self.placement.size[i]].map(|end| (end as f64 - origin[i]) / chunk));
        let [[left, right], [top, bottom]] = oriented(orientation, ends);
        let keys = ((top / 1.5) as i32 - 2..=(bottom / 1.5) as i32 + 1).flat_map(|line| {
            let [first, last] = [left, right].map(|x| (x / SQRT_3 - f64::from(line) / 2.0) as i32);
            (first - 2..=last + 1).map(move |along| oriented(orientation, [along, line]))
        });
        let keys: Vec<_> = keys.take(limit + 1).collect();
        let in_range = |&[q, r]: &[i32; 2]| ChunkKey::try_new(q, r);
        (keys.len() <= limit).then(|| keys.iter().filter_map(in_range).collect())
    }

    #[inline]
    pub(super) fn add(&mut self, position: Axial, [red, green, blue]: Rgb) {
        let color = [red, green, blue, 1].map(f32::from);
        let centre = self.placement.centre(position);
        if self.placement.layout.radius < HEXAGON_RADIUS {
            self.add_point(centre, color);
        } else {
            self.add_hexagon(centre, color);
        }
    }

    /// Shares a weight of 1 among the four nearest pixels, which avoids moiré.
    #[inline]
    fn add_point(&mut self, [x, y]: [f64; 2], color: [f32; 4]) {
        let ([width, height], x, y) = (self.placement.size, x - 0.5, y - 0.5);
        let (column, row) = (x as u32, y as u32);
        if x < 0.0 || y < 0.0 || column as usize >= width - 1 || row as usize >= height - 1 {
            return;
        }
        let (right, down) = ((x - f64::from(column)) as f32, (y - f64::from(row)) as f32);
        for (row, share) in [(row, 1.0 - down), (row + 1, down)] {
            let pair = &mut self.sums[row as usize * width + column as usize..][..2];
            accumulate(&mut pair[0], color, share * (1.0 - right));
            accumulate(&mut pair[1], color, share * right);
        }
    }

    /// Weighs each pixel by how far its centre is inside the nearest edge.
    fn add_hexagon(&mut self, [x, y]: [f64; 2], color: [f32; 4]) {
        let Layout { orientation, radius, .. } = self.placement.layout;
        let gap = if radius >= GRID_RADIUS { 0.15 + radius * 0.02 } else { 0.0 };
        let inside = (radius * SQRT_3 / 2.0 - gap + 0.5) as f32;
        let columns = pixels_near(x, radius, self.placement.size[0]);
        for row in pixels_near(y, radius, self.placement.size[1]) {
            for column in columns.clone() {
                let offset = [column as f64 + 0.5 - x, row as f64 + 0.5 - y];
                let [along, across] = oriented(orientation, offset.map(|v| v.abs() as f32));
                let out = along.max(0.5 * along + (SQRT_3 / 2.0) as f32 * across);
                let weight = (inside - out).clamp(0.0, 1.0);
                accumulate(&mut self.sums[row * self.placement.size[0] + column], color, weight);
            }
        }
    }

    pub(super) fn lay_over(&self, pixels: &mut [Rgb], opacity: f32) {
        let radius = self.placement.layout.radius;
        let area = (1.5 * SQRT_3 * radius * radius) as f32;
        // A pixel that cells only partly cover is dimmer, but never so dim that a lone cell vanishes.
        let (cover_per_weight, least) = match radius {
            HEXAGON_RADIUS.. => (1.1, 0.0),
            _ if area * CHUNK_CELLS as f32 > 4.0 => (1.1 * area, 0.3),
            _ => (0.0, 1.0),
        };
        for (pixel, &[red, green, blue, weight]) in pixels.iter_mut().zip(&self.sums) {
            if weight > 0.0 {
                let cover =
                    weight * cover_per_weight * (1.0 - least) + least * (4.0 * weight).min(1.0);
                let color = [red, green, blue].map(|sum| sum / weight);
                *pixel = blend(*pixel, color, cover.min(1.0) * opacity);
            }
        }
    }
}

#[inline]
fn accumulate(sum: &mut [f32; 4], color: [f32; 4], weight: f32) {
    *sum = std::array::from_fn(|i| sum[i] + color[i] * weight);
}

/// The pixels of an axis of length `len` that something within `reach` of `centre` can touch.
#[inline]
pub(super) fn pixels_near(centre: f64, reach: f64, len: usize) -> Range<usize> {
    (centre - reach) as usize..((centre + reach + 1.0) as usize).min(len)
}

/// Turns (x, y) into distances along and across a line of cells, or back. Flat tops swap the two.
#[inline]
pub(super) fn oriented<T>(orientation: Orientation, [a, b]: [T; 2]) -> [T; 2] {
    if orientation == Orientation::Pointy { [a, b] } else { [b, a] }
}
