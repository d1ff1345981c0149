//! A heightmap at its full precision, and the ways to make cells of it.

use std::convert::Infallible;
use std::fmt;
use std::io::{BufRead, Seek};
use std::ops::RangeInclusive;

use hex_core::{Axial, CHUNK_SIDE, Cell, OffsetLayout, Schema, Shape};
use hex_store::{HexWorld, Residency};

use super::pixels::{COLORED, HeightEncoding, Pixels, TRANSPARENT, about_pixel, colored};
use super::{LAYOUT_KEYWORD, ORIGIN_KEYWORD, parse_layout, parse_origin, recorded};
use crate::FileError;

/// A file of 16 bits whose upper 8 give fewer heights than this may have lost its relief.
const FEW_HEIGHTS: usize = 16;

/// The metres between which all of the Earth's surface lies.
const EARTH_METRES: RangeInclusive<f64> = -12_000.0..=9_000.0;

/// The heights in a PNG, at their full precision: greys of 8 or 16 bits, or metres packed into
/// colours. [`heightmap_read`](crate::heightmap_read) is the short way for plain greys.
///
/// # Examples
///
/// ```
/// use hex_core::{OffsetLayout, Unbounded, schema};
/// use hex_io::{HeightEncoding, Relief};
/// use hex_store::AlwaysResidentWorld;
///
/// # let mut png = Vec::new();
/// # let mut encoder = png::Encoder::new(&mut png, 2, 1);
/// # encoder.set_color(png::ColorType::Rgb);
/// # encoder.write_header()?.write_image_data(&[1, 134, 160, 1, 173, 176])?;
/// # let file = std::io::Cursor::new(png);
/// let relief = Relief::read_png(file, HeightEncoding::TerrainRgb)?;
/// assert_eq!(relief.range(), Some([0.0, 1000.0]));
///
/// // The built-in cell has 256 heights, here for 0 to 2,000 m.
/// let mut world = hex_store::world_empty();
/// relief.add_to(&mut world, OffsetLayout::OddR, Some([0.0, 2000.0]))?;
/// assert_eq!(world.get_cell((1, 0)).height, 128);
///
/// // A wider field keeps the metres themselves.
/// schema! {
///     struct Land { metres: f32 as Metres, is_mapped: bool as IsMapped }
///     filled = |land| land.is_mapped;
/// }
/// let mut world = AlwaysResidentWorld::<Unbounded, Land>::new();
/// relief.add_with(&mut world, OffsetLayout::OddR, |m| Land { metres: m as f32, is_mapped: true })?;
/// assert_eq!(world.get_cell((1, 0)).metres, 1000.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("DEM", "elevation", "Mapbox", "Terrarium"))]
pub struct Relief {
    pixels: Pixels,
    encoding: HeightEncoding,
    range: Option<[f64; 2]>,
    /// The column and row of the top left pixel.
    origin: [i64; 2],
    layout: Option<OffsetLayout>,
}

impl Relief {
    /// Reads a PNG. A palette or RGB image will do for greys if no pixel has more than a slight
    /// tint.
    ///
    /// # Errors
    ///
    /// If the file is no PNG, is not in this encoding, is over 65,536 pixels a side, or has over
    /// 2²⁸ samples, of which a grey pixel has one and an RGBA pixel four.
    pub fn read_png(
        reader: impl BufRead + Seek,
        encoding: HeightEncoding,
    ) -> Result<Self, FileError> {
        let (pixels, reader) = Pixels::decode(reader)?;
        if encoding != HeightEncoding::Grey && (pixels.channels < 3 || pixels.is_deep) {
            let name = encoding.name();
            return Err(FileError::Invalid(format!("it is not {name}, which is RGB of 8 bits")));
        }
        let range = range_of(&pixels, encoding).map_err(|pixel| not_grey(&pixels, pixel))?;
        let origin = recorded(reader.info(), ORIGIN_KEYWORD, parse_origin)?.unwrap_or_default();
        let layout = recorded(reader.info(), LAYOUT_KEYWORD, parse_layout)?;
        Ok(Self { pixels, encoding, range, origin, layout })
    }

    /// The lowest and the highest height, in greys or metres, unless every pixel is transparent.
    pub fn range(&self) -> Option<[f64; 2]> {
        self.range
    }

    /// The layout that the file records, if it does. That wins over any that you give.
    pub fn layout(&self) -> Option<OffsetLayout> {
        self.layout
    }

    /// Adds a cell of colour 1 for each pixel that is not wholly transparent, and returns how many.
    /// Pixels are the columns and rows of `layout`, unless the file records its own.
    ///
    /// `heights` gives the greys or metres that become heights 0 and 255; any beyond them are
    /// clamped. Without it, greys run from black to white, and metres over the image's own
    /// [`range`](Self::range).
    ///
    /// # Errors
    ///
    /// As [`add_with`](Self::add_with), and if `heights` is not finite or goes downwards. Without
    /// `heights`, a file of 16 bits is refused if its greys lie so close together that 8 bits would
    /// flatten it. The world is then as it was.
    pub fn add_to<R: Residency>(
        &self,
        world: &mut HexWorld<R>,
        layout: OffsetLayout,
        heights: Option<[f64; 2]>,
    ) -> Result<u64, FileError> {
        let [low, high] = heights.map_or_else(|| self.default_heights(), Ok)?;
        if !(0.0..f64::INFINITY).contains(&(high - low)) {
            return Err(FileError::Invalid(format!("the heights {low} to {high} are no range")));
        }
        // Each of the 256 heights gets an equal share of the range. The cast clamps.
        self.add_with(world, layout, |height| Cell {
            color: 1,
            height: ((height - low) * 256.0 / (high - low)) as u8,
            age: 0,
        })
    }

    /// As [`add_to`](Self::add_to), into any schema. `cell` gets each pixel's grey or metres.
    ///
    /// # Errors
    ///
    /// If a pixel is outside the world's shape, which leaves the world as it was, or the store
    /// fails.
    pub fn add_with<R: Residency, S: Schema>(
        &self,
        world: &mut HexWorld<R, S>,
        layout: OffsetLayout,
        mut cell: impl FnMut(f64) -> S,
    ) -> Result<u64, FileError> {
        let (layout, shape) = (self.layout.unwrap_or(layout), *world.shape());
        self.each_pixel(layout, |position, _| shape.check(position).map_err(FileError::outside))?;
        let mut cells = 0;
        self.each_pixel(layout, |position, level| {
            cells += 1;
            world.set_cell(position, cell(self.encoding.height(level))).map_err(FileError::store)
        })?;
        Ok(cells)
    }

    fn default_heights(&self) -> Result<[f64; 2], FileError> {
        let [low, high] = self.range.unwrap_or_default();
        match (self.encoding, self.pixels.is_deep) {
            (HeightEncoding::Grey, false) => Ok([0.0, 255.0]),
            (HeightEncoding::Grey, true) if self.needs_low_bits() => Err(FileError::NeedsOption {
                cause: format!(
                    "its greys run from {low} to {high} of 65535, and 8 bits of that would flatten the relief"
                ),
                option: "heights",
                wanted: format!("the greys that become heights 0 and 255, such as {low},{high}"),
            }),
            (HeightEncoding::Grey, true) => Ok([0.0, 65_535.0]),
            _ => Ok([low, high]),
        }
    }

    /// Whether the upper 8 of 16 bits give only a few heights, and at most half as many as all 16
    /// do. So it is when greys are metres, as in many elevation models.
    fn needs_low_bits(&self) -> bool {
        let mut is_used = vec![false; 1 << 16];
        let Ok(()) = self.pixels.try_each_row(self.encoding, |_, levels| {
            levels
                .iter()
                .filter(|&&it| it != TRANSPARENT)
                .for_each(|&it| is_used[it as usize] = true);
            Ok::<_, Infallible>(())
        });
        let greys = is_used.iter().filter(|&&is_used| is_used).count();
        let heights = is_used.chunks(256).filter(|greys| greys.contains(&true)).count();
        (1..FEW_HEIGHTS).contains(&heights) && greys >= 2 * heights
    }

    /// Shows the position and level of each pixel that is not transparent. It goes in squares, so
    /// that few chunks are in use at once.
    fn each_pixel(
        &self,
        layout: OffsetLayout,
        mut each: impl FnMut(Axial, u32) -> Result<(), FileError>,
    ) -> Result<(), FileError> {
        let ([width, height], [column, row]) = (self.pixels.size, self.origin);
        let mut levels = [0; CHUNK_SIDE];
        for top in (0..height).step_by(CHUNK_SIDE) {
            for left in (0..width).step_by(CHUNK_SIDE) {
                let levels = &mut levels[..CHUNK_SIDE.min(width - left)];
                for y in top..height.min(top + CHUNK_SIDE) {
                    self.pixels.levels([left, y], self.encoding, levels);
                    for (x, &level) in (left..).zip(&*levels).filter(|it| *it.1 != TRANSPARENT) {
                        let position = layout.to_axial(
                            column.saturating_add(x as i64),
                            row.saturating_add(y as i64),
                        );
                        let beyond = || {
                            FileError::Invalid(about_pixel(
                                [x, y],
                                "is beyond the coordinate range",
                            ))
                        };
                        each(position.ok_or_else(beyond)?, level)?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Relief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Relief").field("size", &self.pixels.size).field("range", &self.range))
            .finish_non_exhaustive()
    }
}

/// The lowest and highest height in an encoding, or else the first pixel that should be grey and is
/// not.
fn range_of(pixels: &Pixels, encoding: HeightEncoding) -> Result<Option<[f64; 2]>, [usize; 2]> {
    let (mut low, mut high) = (TRANSPARENT, 0);
    pixels.try_each_row(encoding, |y, levels| {
        for &level in levels {
            (low, high) = (low.min(level), high.max(if level == TRANSPARENT { 0 } else { level }));
        }
        let first_colored = || levels.iter().position(|&level| level == COLORED);
        (high == COLORED).then(first_colored).flatten().map_or(Ok(()), |x| Err([x, y]))
    })?;
    Ok((low <= high).then(|| [low, high].map(|level| encoding.height(level))))
}

/// The error for an image in colour. It suggests an encoding under which all of the image would be
/// on the Earth, which is true of hardly any other picture.
#[cold]
fn not_grey(pixels: &Pixels, pixel: [usize; 2]) -> FileError {
    let fits = |encoding| {
        let [low, high] = range_of(pixels, encoding).ok().flatten().filter(|_| !pixels.is_deep)?;
        (EARTH_METRES.contains(&low) && EARTH_METRES.contains(&high)).then_some((low, high))
    };
    let packed = [
        (HeightEncoding::TerrainRgb, "Mapbox Terrain-RGB"),
        (HeightEncoding::Terrarium, "Terrarium"),
    ];
    let suggestion = packed.into_iter().find_map(|(encoding, title)| {
        let (low, high) = fits(encoding)?;
        let fault = format!("is not grey, but as {title} the image runs from {low} to {high} m");
        let wanted = format!("the value {}", encoding.name());
        Some(FileError::NeedsOption {
            cause: about_pixel(pixel, &fault),
            option: "encoding",
            wanted,
        })
    });
    suggestion.unwrap_or_else(|| colored(pixel))
}
