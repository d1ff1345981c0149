//! A whole greyscale PNG, at its full depth.

use std::io::{BufRead, Seek};

use super::pixels::{COLORED, HeightEncoding, Pixels, TRANSPARENT, about_pixel, colored};
use crate::FileError;

/// The pixels of a greyscale picture, from 0 for black to 65,535 for white.
/// [`heightmap_write`](crate::heightmap_write) has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Greys {
    /// The width and the height.
    pub size: [usize; 2],
    /// Row by row from the top.
    pub pixels: Vec<u16>,
}

impl Greys {
    /// Reads a PNG of any depth. One that is stored in colour will do if its pixels are grey, or
    /// nearly so.
    ///
    /// # Errors
    ///
    /// If the file is no PNG, is past the limits of [`Relief::read_png`](crate::Relief::read_png),
    /// or has a pixel that is not grey or is wholly transparent.
    pub fn read_png(reader: impl BufRead + Seek) -> Result<Self, FileError> {
        let (image, _) = Pixels::decode(reader)?;
        let mut pixels = Vec::with_capacity(image.size[0] * image.size[1]);
        // 257 times an 8-bit grey takes 255 to 65,535.
        let scale = if image.is_deep { 1 } else { 257 };
        image.try_each_row(HeightEncoding::Grey, |y, levels| {
            for (x, &level) in levels.iter().enumerate() {
                match level {
                    TRANSPARENT => {
                        let fault = about_pixel([x, y], "is transparent, and so has no height");
                        return Err(FileError::Invalid(fault));
                    }
                    COLORED => return Err(colored([x, y])),
                    grey => pixels.push(grey as u16 * scale),
                }
            }
            Ok(())
        })?;
        Ok(Self { size: image.size, pixels })
    }
}
