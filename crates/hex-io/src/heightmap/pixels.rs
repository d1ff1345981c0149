//! Decoding a PNG, and the number that each of its pixels stands for.

use std::io::{BufRead, Seek};

use crate::FileError;

const MAX_SIDE: u64 = 1 << 16;

/// The most samples in an image, which has from one for each pixel (grey) to four (RGBA).
const MAX_SAMPLES: u64 = (1 << 28) + (1 << 16);

/// How far apart the red, green and blue of a grey pixel may be, out of 255. Dithering, colour
/// profiles and a past as a JPEG all leave a slight tint.
const MAX_TINT: u32 = 16;

/// The level of a wholly transparent pixel.
pub(super) const TRANSPARENT: u32 = u32::MAX;

/// The level of a pixel that should be grey and is not.
pub(super) const COLORED: u32 = u32::MAX - 1;

/// How other kinds of image start. People save these under a `.png` name too.
const OTHER_IMAGES: [(&[u8], &str); 6] = [
    (b"\xFF\xD8\xFF", "JPEG"),
    (b"II*\0", "TIFF"),
    (b"MM\0*", "TIFF"),
    (b"RIFF", "WebP"),
    (b"GIF8", "GIF"),
    (b"BM", "BMP"),
];

/// How the pixels of a heightmap stand for heights. [`Relief`](crate::Relief) has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HeightEncoding {
    /// The height is the grey: up to 255, or up to 65,535 in a file of 16 bits.
    #[default]
    Grey,
    /// Mapbox Terrain-RGB: the metres are (65,536 R + 256 G + B) / 10 - 10,000.
    TerrainRgb,
    /// Mapzen's Terrarium: the metres are 256 R + G + B / 256 - 32,768.
    Terrarium,
}

impl HeightEncoding {
    /// Every encoding.
    pub const ALL: [Self; 3] = [Self::Grey, Self::TerrainRgb, Self::Terrarium];

    /// `grey`, `terrain-rgb` or `terrarium`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Grey => "grey",
            Self::TerrainRgb => "terrain-rgb",
            Self::Terrarium => "terrarium",
        }
    }

    /// The height that a pixel's level stands for.
    #[inline]
    pub(super) fn height(self, level: u32) -> f64 {
        match self {
            Self::Grey => level.into(),
            Self::TerrainRgb => (f64::from(level) - 100_000.0) / 10.0,
            Self::Terrarium => f64::from(level) / 256.0 - 32_768.0,
        }
    }
}

/// A decoded image. A pixel's *level* is its grey, or else its red, green and blue as one number.
pub(super) struct Pixels {
    /// The width and the height.
    pub(super) size: [usize; 2],
    /// Grey, grey and alpha, RGB or RGBA.
    pub(super) channels: usize,
    /// Whether a sample has 16 bits, and not 8.
    pub(super) is_deep: bool,
    samples: Vec<u8>,
}

impl Pixels {
    /// Reads a whole PNG, unless it is past the limits. The reader that comes back has its text.
    pub(super) fn decode<R: BufRead + Seek>(
        reader: R,
    ) -> Result<(Self, png::Reader<R>), FileError> {
        let mut reader = read_header(reader)?;
        let ((width, height), (color, depth)) = (reader.info().size(), reader.output_color_type());
        let (channels, is_deep) = (color.samples(), depth == png::BitDepth::Sixteen);
        check_size([width.into(), height.into()], channels)?;
        let size = [width as usize, height as usize];
        let mut samples = vec![0; size[0] * size[1] * channels * (1 + usize::from(is_deep))];
        reader.next_frame(&mut samples).map_err(unsound)?;
        reader.finish().map_err(unsound)?;
        Ok((Self { size, channels, is_deep, samples }, reader))
    }

    /// Fills `levels` with those of the pixels from (`x`, `y`) rightwards.
    pub(super) fn levels(&self, [x, y]: [usize; 2], encoding: HeightEncoding, levels: &mut [u32]) {
        let first = (y * self.size[0] + x) * self.channels * (1 + usize::from(self.is_deep));
        let read = match (self.channels, self.is_deep) {
            (1, false) => read_levels::<1, 1>,
            (2, false) => read_levels::<2, 1>,
            (3, false) => read_levels::<3, 1>,
            (_, false) => read_levels::<4, 1>,
            (1, true) => read_levels::<1, 2>,
            (2, true) => read_levels::<2, 2>,
            (3, true) => read_levels::<3, 2>,
            (_, true) => read_levels::<4, 2>,
        };
        read(&self.samples[first..], encoding == HeightEncoding::Grey, levels);
    }

    /// Shows the number and the levels of each row, from the top, until `each` fails.
    pub(super) fn try_each_row<E>(
        &self,
        encoding: HeightEncoding,
        mut each: impl FnMut(usize, &[u32]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut levels = vec![0; self.size[0]];
        (0..self.size[1]).try_for_each(|y| {
            self.levels([0, y], encoding, &mut levels);
            each(y, &levels)
        })
    }
}

/// Turns pixels of so many channels, with so many bytes in each, into levels.
fn read_levels<const CHANNELS: usize, const BYTES: usize>(
    samples: &[u8],
    is_grey: bool,
    levels: &mut [u32],
) {
    let pixels = samples.as_chunks::<BYTES>().0.as_chunks::<CHANNELS>().0;
    let value =
        |sample: [u8; BYTES]| sample.iter().fold(0, |value, &byte| value << 8 | u32::from(byte));
    for (level, pixel) in levels.iter_mut().zip(pixels) {
        let has_alpha = CHANNELS.is_multiple_of(2);
        *level = match pixel.map(value)[..] {
            _ if has_alpha && pixel[CHANNELS - 1][0] == 0 => TRANSPARENT,
            [r, g, b, ..] if !is_grey => r << 16 | g << 8 | b,
            [r, g, b, ..] if r.max(g).max(b) - r.min(g).min(b) > MAX_TINT << (8 * (BYTES - 1)) => {
                COLORED
            }
            [r, g, b, ..] => (r + g + b + 1) / 3,
            _ => value(pixel[0]),
        };
    }
}

/// Starts to read a PNG. A palette, and greys of under 8 bits, come out as samples of 8 bits.
pub(super) fn read_header<R: BufRead + Seek>(mut reader: R) -> Result<png::Reader<R>, FileError> {
    let start = reader.fill_buf().unwrap_or_default();
    if let Some((_, kind)) = OTHER_IMAGES.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(FileError::Unsupported(format!(
            "it is a {kind} image, which is not supported; save it as a PNG"
        )));
    }
    let mut decoder = png::Decoder::new(reader);
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.read_info().map_err(unsound)
}

/// Refuses an image of this size, with so many samples in a pixel, if it is past the limits.
pub(super) fn check_size([width, height]: [u64; 2], channels: usize) -> Result<(), FileError> {
    FileError::check_limit("pixels along a side of a heightmap", width.max(height), MAX_SIDE)?;
    FileError::check_limit("samples in a heightmap", width * height * channels as u64, MAX_SAMPLES)
}

pub(super) fn unsound(error: png::DecodingError) -> FileError {
    FileError::Invalid(format!("it is no sound PNG: {error}"))
}

/// Says what is wrong with a pixel.
#[cold]
pub(super) fn about_pixel([x, y]: [usize; 2], fault: &str) -> String {
    format!("pixel ({x}, {y}) of the heightmap {fault}")
}

/// The error for a picture in colour, which shows heights by a key that only its maker knows.
#[cold]
pub(super) fn colored(pixel: [usize; 2]) -> FileError {
    let fault = "is not grey, and pictures in colour are not supported; save its heights as greys";
    FileError::Unsupported(about_pixel(pixel, fault))
}
