//! Which leaf shows at each sample of a picture, and the pixels that come of that.

use hex_io::Rgb;

use super::Point;
use crate::vector::Vector;

/// The samples along each side of a pixel.
pub(super) const SAMPLES: usize = 2;

#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    /// One over the depth.
    pub(super) nearness: f32,
    /// The number of the leaf, from 1, or 0 for none.
    pub(super) leaf: u32,
}

/// Its positions are in samples from the top left corner.
pub(super) struct Canvas {
    size: [usize; 2],
    samples: Vec<Sample>,
    crossings: Vec<f64>,
}

impl Canvas {
    pub(super) fn new(pixels: [usize; 2]) -> Self {
        let size = pixels.map(|side| side * SAMPLES);
        Self { size, samples: vec![Sample::default(); size[0] * size[1]], crossings: Vec::new() }
    }

    pub(super) fn size(&self) -> [usize; 2] {
        self.size
    }

    /// Draws a leaf in a polygon, wherever that is nearer than what is there. Polygons that share a
    /// side leave no sample between them.
    pub(super) fn fill(&mut self, ring: &[Point], leaf: u32, nearness: impl Fn(Point) -> f64) {
        // The samples whose centres are from `low` up to `high`.
        let span = |low: f64, high: f64, len: usize| {
            (low - 0.5).ceil() as usize..len.min((high - 0.5).ceil() as usize)
        };
        let ys = || ring.iter().map(|point| point[1]);
        for row in span(ys().fold(f64::MAX, f64::min), ys().fold(f64::MIN, f64::max), self.size[1])
        {
            let y = row as f64 + 0.5;
            self.crossings.clear();
            for (&a, &b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                let ([x0, y0], [x1, y1]) = if a[1] < b[1] { (a, b) } else { (b, a) };
                if (y0..y1).contains(&y) {
                    self.crossings.push(x0 + (x1 - x0) * (y - y0) / (y1 - y0));
                }
            }
            self.crossings.sort_unstable_by(f64::total_cmp);
            for &[left, right] in self.crossings.as_chunks().0 {
                for column in span(left, right, self.size[0]) {
                    let nearness = nearness([column as f64 + 0.5, y]) as f32;
                    let sample = &mut self.samples[row * self.size[0] + column];
                    if nearness > sample.nearness {
                        *sample = Sample { nearness, leaf };
                    }
                }
            }
        }
    }

    /// The pixels, row by row from the top. `shade` gives the colour of a sample, from its position,
    /// what shows there, and whether another leaf is next to it.
    pub(super) fn pixels(&self, shade: impl Fn(Point, Sample, bool) -> Vector) -> Vec<Rgb> {
        let [width, height] = self.size;
        let at = |x: usize, y: usize| self.samples[y.min(height - 1) * width + x.min(width - 1)];
        let pixel = |(left, top): (usize, usize)| {
            let mut sum = Vector::default();
            for (x, y) in (0..SAMPLES * SAMPLES).map(|i| (left + i % SAMPLES, top + i / SAMPLES)) {
                let leaf = at(x, y).leaf;
                let is_border = at(x + 1, y).leaf != leaf || at(x, y + 1).leaf != leaf;
                sum = sum + shade([x as f64 + 0.5, y as f64 + 0.5], at(x, y), is_border);
            }
            sum.0.map(|part| (part / (SAMPLES * SAMPLES) as f64).round() as u8)
        };
        let row = |top| (0..width).step_by(SAMPLES).map(move |left| (left, top));
        (0..height).step_by(SAMPLES).flat_map(row).map(pixel).collect()
    }
}

/// A leaf's colour, a little darker where it meets another.
pub(super) fn outlined(color: Vector, is_border: bool) -> Vector {
    color * if is_border { 0.84 } else { 1.0 }
}
