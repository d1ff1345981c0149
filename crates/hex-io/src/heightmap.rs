//! Greyscale PNGs as the heights of filled cells.

mod greys;

use std::io::{BufRead, Seek, Write};

use hex_core::{Axial, CHUNK_SIDE, Cell, OffsetLayout, Shape};
use hex_store::{HexWorld, Residency};

pub use self::greys::Greys;
use crate::FileError;
use crate::picture::finish_png;
use crate::span::Span;
use crate::wrld::check_plain;

const MAX_SIDE: u64 = 1 << 16;
const MAX_SAMPLE_BYTES: u64 = (1 << 28) + (1 << 16);

/// The text chunk that holds the column and row of the top left pixel.
const ORIGIN_KEYWORD: &str = "hex_world origin";

/// The text chunk that holds the name of the [`OffsetLayout`].
const LAYOUT_KEYWORD: &str = "hex_world layout";

/// Adds a cell of colour 1 for each pixel of a greyscale PNG, with the pixel's grey as its height,
/// and returns how many. Wholly transparent pixels are skipped.
///
/// A file from [`heightmap_write`] records its layout and its corner, so its cells come back where
/// they were. In any other, pixels are the columns and rows of `layout`, from (0, 0).
///
/// # Errors
///
/// If the file is no PNG, has a pixel that is not grey or is outside the world's shape, is over
/// 65,536 pixels a side, or decodes to over 256 MiB. The world is then as it was.
///
/// # Examples
///
/// ```
/// use hex_core::{Cell, OffsetLayout};
///
/// let (mut world, mut copy) = (hex_store::world_empty(), hex_store::world_empty());
/// world.set_cell((-3, 5), Cell { color: 1, height: 200, age: 0 });
/// let mut png = Vec::new();
/// hex_io::heightmap_write(&world, &mut png, OffsetLayout::EvenQ)?;
/// hex_io::heightmap_read(&mut copy, std::io::Cursor::new(png), OffsetLayout::OddR)?;
/// assert_eq!(copy.get_cell((-3, 5)).height, 200);
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn heightmap_read<R: Residency>(
    world: &mut HexWorld<R>,
    reader: impl BufRead + Seek,
    layout: OffsetLayout,
) -> Result<u64, FileError> {
    let (image, shape) = (Image::decode(reader)?, *world.shape());
    let layout = image.layout.unwrap_or(layout);
    image.each_cell(layout, |position, _| shape.check(position).map_err(FileError::outside))?;
    let mut cells = 0;
    image.each_cell(layout, |position, height| {
        cells += 1;
        world.set_cell(position, Cell { color: 1, height, age: 0 }).map_err(FileError::store)
    })?;
    Ok(cells)
}

/// The layout that a heightmap records, if it does. No pixel is kept in memory.
///
/// # Errors
///
/// If the file is no PNG, or its record is damaged.
///
/// # Examples
///
/// ```
/// use hex_core::OffsetLayout;
///
/// let mut png = Vec::new();
/// hex_io::heightmap_write(&hex_store::world_empty(), &mut png, OffsetLayout::EvenQ)?;
/// assert_eq!(hex_io::heightmap_layout(std::io::Cursor::new(png))?, Some(OffsetLayout::EvenQ));
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn heightmap_layout(reader: impl BufRead + Seek) -> Result<Option<OffsetLayout>, FileError> {
    let mut reader = png::Decoder::new(reader).read_info().map_err(unsound)?;
    // An editor may have moved the text behind the pixels.
    reader.finish().map_err(unsound)?;
    recorded(reader.info(), LAYOUT_KEYWORD, parse_layout)
}

/// Writes the heights of the filled cells as a greyscale PNG, which is transparent elsewhere.
/// Pixels are the columns and rows of `layout`, which the file records.
///
/// # Errors
///
/// If the world has a generator, the image would pass the limits of [`heightmap_read`], or the
/// writer or the store fails.
pub fn heightmap_write<R: Residency>(
    world: &HexWorld<R>,
    mut writer: impl Write,
    layout: OffsetLayout,
) -> Result<(), FileError> {
    check_plain(world)?;
    let axes = |position: Axial| <[i64; 2]>::from(layout.to_offset(position));
    let span = Span::of(world, |chunk| chunk.filled(), axes).map_err(FileError::store)?;
    // An even corner keeps neighbours together even if an editor drops the recorded origin.
    let corner = span.origin_and_size().0.map(|value| value & !1);
    let ([left, top], [width, height]) = span.with(corner).origin_and_size();
    let is_solid = width.saturating_mul(height) == world.cell_count();
    let channels = if is_solid { 1 } else { 2 };
    check_size([width, height], channels)?;

    let mut samples = vec![0; (width * height) as usize * channels];
    for chunk in world.chunks() {
        chunk.map_err(FileError::store)?.filled_cells().for_each(|(position, cell)| {
            let [column, row] = axes(position);
            let pixel = ((row - top) * width as i64 + column - left) as usize;
            samples[pixel * channels + channels - 1] = u8::MAX;
            samples[pixel * channels] = cell.height;
        });
    }
    let mut encoder = png::Encoder::new(&mut writer as &mut dyn Write, width as u32, height as u32);
    if !is_solid {
        encoder.set_color(png::ColorType::GrayscaleAlpha);
    }
    let origin = format!("{left},{top}");
    for (keyword, text) in [(ORIGIN_KEYWORD, origin.as_str()), (LAYOUT_KEYWORD, layout.name())] {
        encoder.add_text_chunk(keyword.into(), text.into()).map_err(std::io::Error::from)?;
    }
    Ok(finish_png(encoder, &samples)?)
}

fn check_size([width, height]: [u64; 2], channels: usize) -> Result<(), FileError> {
    FileError::check_limit("pixels along a side of a heightmap", width.max(height), MAX_SIDE)?;
    let bytes = width * height * channels as u64;
    FileError::check_limit("bytes of a decoded heightmap", bytes, MAX_SAMPLE_BYTES)
}

/// A decoded PNG, at eight bits a sample.
struct Image {
    origin: [i64; 2],
    layout: Option<OffsetLayout>,
    width: usize,
    channels: usize,
    samples: Vec<u8>,
}

impl Image {
    fn decode(reader: impl BufRead + Seek) -> Result<Self, FileError> {
        let (reader, samples) = decode_png(reader, png::Transformations::normalize_to_color8())?;
        let (size, channels) = (reader.info().size(), reader.output_color_type().0.samples());
        let origin = recorded(reader.info(), ORIGIN_KEYWORD, parse_origin)?.unwrap_or_default();
        let layout = recorded(reader.info(), LAYOUT_KEYWORD, parse_layout)?;
        Ok(Self { origin, layout, width: size.0 as usize, channels, samples })
    }

    /// Shows each pixel that is not transparent, in squares, so that few chunks are in use at once.
    fn each_cell(
        &self,
        layout: OffsetLayout,
        mut each: impl FnMut(Axial, u8) -> Result<(), FileError>,
    ) -> Result<(), FileError> {
        let row_bytes = self.width * self.channels;
        for (band, rows) in self.samples.chunks(row_bytes * CHUNK_SIDE).enumerate() {
            for left in (0..self.width).step_by(CHUNK_SIDE) {
                for (y, row) in (band * CHUNK_SIDE..).zip(rows.chunks(row_bytes)) {
                    let pixels = row[left * self.channels..].chunks(self.channels);
                    for (x, pixel) in (left..).zip(pixels.take(CHUNK_SIDE)) {
                        let height = match *pixel {
                            [_, 0] | [_, _, _, 0] => continue,
                            [r, g, b, ..] if r != g || g != b => {
                                return Err(bad_pixel(x, y, "is not grey"));
                            }
                            _ => pixel[0],
                        };
                        let [column, row] = self.origin;
                        let position = layout
                            .to_axial(column.saturating_add(x as i64), row.saturating_add(y as i64))
                            .ok_or_else(|| bad_pixel(x, y, "is beyond the coordinate range"))?;
                        each(position, height)?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// Reads a whole PNG, unless it is past the limits, and gives its samples row by row.
fn decode_png<R: BufRead + Seek>(
    reader: R,
    transformations: png::Transformations,
) -> Result<(png::Reader<R>, Vec<u8>), FileError> {
    let mut decoder = png::Decoder::new(reader);
    decoder.set_transformations(transformations);
    let mut reader = decoder.read_info().map_err(unsound)?;
    let (size, (color, depth)) = (reader.info().size(), reader.output_color_type());
    let pixel_bytes = color.samples() * depth as usize / 8;
    check_size([size.0.into(), size.1.into()], pixel_bytes)?;
    let mut samples = vec![0; size.0 as usize * size.1 as usize * pixel_bytes];
    reader.next_frame(&mut samples).map_err(unsound)?;
    reader.finish().map_err(unsound)?;
    Ok((reader, samples))
}

/// The value of the text chunk with this keyword, if the file has one.
fn recorded<T>(
    info: &png::Info<'_>,
    keyword: &str,
    parse: fn(&str) -> Option<T>,
) -> Result<Option<T>, FileError> {
    let damaged = || FileError::Invalid(format!("its text chunk `{keyword}` is damaged"));
    let chunk = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == keyword);
    chunk.map(|chunk| parse(&chunk.text).ok_or_else(damaged)).transpose()
}

fn parse_origin(text: &str) -> Option<[i64; 2]> {
    let (column, row) = text.split_once(',')?;
    Some([column.parse().ok()?, row.parse().ok()?])
}

fn parse_layout(text: &str) -> Option<OffsetLayout> {
    OffsetLayout::ALL.into_iter().find(|layout| layout.name() == text)
}

fn unsound(error: png::DecodingError) -> FileError {
    FileError::Invalid(format!("it is no sound PNG: {error}"))
}

#[cold]
fn bad_pixel(x: usize, y: usize, fault: &str) -> FileError {
    FileError::Invalid(format!("pixel ({x}, {y}) of the heightmap {fault}"))
}
