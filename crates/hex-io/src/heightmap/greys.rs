//! A whole greyscale PNG, at its full depth.

use std::io::{BufRead, Seek};

use super::{bad_pixel, decode_png};
use crate::FileError;

/// The pixels of a greyscale picture, from 0 for black to 65,535 for white.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Greys {
    /// The width and the height.
    pub size: [usize; 2],
    /// Row by row from the top.
    pub pixels: Vec<u16>,
}

impl Greys {
    /// Reads a PNG of any depth. One that is stored in colour will do if its pixels are grey.
    ///
    /// # Errors
    ///
    /// If the file is no PNG, is past the limits of [`heightmap_read`](crate::heightmap_read), or
    /// has a pixel that is not grey or is wholly transparent.
    pub fn read_png(reader: impl BufRead + Seek) -> Result<Self, FileError> {
        let (reader, bytes) = decode_png(reader, png::Transformations::EXPAND)?;
        let ((width, height), (color, depth)) = (reader.info().size(), reader.output_color_type());
        let (size, sample_bytes) = ([width as usize, height as usize], depth as usize / 8);
        let mut pixels = Vec::with_capacity(size[0] * size[1]);
        for (place, pixel) in bytes.chunks(color.samples() * sample_bytes).enumerate() {
            let mut samples = [0; 4];
            for (sample, bytes) in samples.iter_mut().zip(pixel.chunks(sample_bytes)) {
                // Repeating a lone byte takes 255 to 65,535.
                *sample = u16::from_be_bytes([bytes[0], bytes[sample_bytes - 1]]);
            }
            let fault = |fault| Err(bad_pixel(place % size[0], place / size[0], fault));
            match samples[..color.samples()] {
                [_, 0] | [_, _, _, 0] => return fault("is transparent, and so has no height"),
                [r, g, b, ..] if r != g || g != b => return fault("is not grey"),
                _ => pixels.push(samples[0]),
            }
        }
        Ok(Self { size, pixels })
    }
}
