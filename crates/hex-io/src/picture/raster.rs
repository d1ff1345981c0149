//! Drawing on rows of pixels, and writing them out.

use std::io::Write;

use super::placement::Point;
use super::{BACKGROUND, Rgb, blend, finish_png, layer};
use crate::FileError;

/// Draws `lines`, and a dot at each of `ends`, with a dark outline.
pub fn draw_route(
    pixels: &mut [Rgb],
    size: [usize; 2],
    lines: &[[Point; 2]],
    ends: &[Point],
    half_width: f64,
    color: Rgb,
) {
    for (color, outline) in [(BACKGROUND, 1.0), (color, 0.0)] {
        lines.iter().for_each(|&line| stroke(pixels, size, line, half_width + outline, color));
        for &end in ends {
            stroke(pixels, size, [end; 2], 2.5 * half_width + outline, color);
        }
    }
}

/// Writes pixels, which are row by row from the top, as a PNG.
pub fn write_png(
    pixels: &[Rgb],
    size: [usize; 2],
    mut writer: impl Write,
) -> Result<(), FileError> {
    let [width, height] = size.map(|side| side as u32);
    let mut encoder = png::Encoder::new(&mut writer as &mut dyn Write, width, height);
    encoder.set_color(png::ColorType::Rgb);
    Ok(finish_png(encoder, pixels.as_flattened())?)
}

/// Paints what lies within `reach` pixels of the line between two points.
pub(super) fn stroke(
    pixels: &mut [Rgb],
    size: [usize; 2],
    [[x0, y0], [x1, y1]]: [Point; 2],
    reach: f64,
    color: Rgb,
) {
    let (dx, dy) = (x1 - x0, y1 - y0);
    let length_squared = (dx * dx + dy * dy).max(f64::MIN_POSITIVE);
    for y in layer::pixels_near(y0 + dy / 2.0, dy.abs() / 2.0 + reach, size[1]) {
        for x in layer::pixels_near(x0 + dx / 2.0, dx.abs() / 2.0 + reach, size[0]) {
            let (px, py) = (x as f64 + 0.5 - x0, y as f64 + 0.5 - y0);
            let along = ((px * dx + py * dy) / length_squared).clamp(0.0, 1.0);
            let (off_x, off_y) = (px - along * dx, py - along * dy);
            let cover = reach + 0.5 - (off_x * off_x + off_y * off_y).sqrt();
            let pixel = &mut pixels[y * size[0] + x];
            *pixel = blend(*pixel, color.map(f32::from), cover.clamp(0.0, 1.0) as f32);
        }
    }
}
