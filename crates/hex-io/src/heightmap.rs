//! PNGs as the heights of filled cells.

mod greys;
mod pixels;
mod relief;

use std::io::{BufRead, Seek, Write};

use hex_core::{Axial, OffsetLayout};
use hex_store::{HexWorld, Residency};

pub use self::greys::Greys;
pub use self::pixels::HeightEncoding;
use self::pixels::{check_size, read_header, unsound};
pub use self::relief::Relief;
use crate::FileError;
use crate::picture::finish_png;
use crate::span::Span;
use crate::wrld::check_plain;

/// The text chunk that holds the column and row of the top left pixel.
const ORIGIN_KEYWORD: &str = "hex_world origin";

/// The text chunk that holds the name of the [`OffsetLayout`].
const LAYOUT_KEYWORD: &str = "hex_world layout";

/// Adds a cell of colour 1 for each pixel of a greyscale PNG, with the pixel's grey as its height,
/// and returns how many. Wholly transparent pixels are skipped. Of 16 bits the upper 8 are kept;
/// a [`Relief`] can stretch them or keep them all, and reads Terrain-RGB too.
///
/// A file from [`heightmap_write`] records its layout and its corner, so its cells come back where
/// they were. In any other, pixels are the columns and rows of `layout`, from (0, 0).
///
/// # Errors
///
/// As [`Relief::read_png`] and [`Relief::add_to`]. The world is then as it was.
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
    Relief::read_png(reader, HeightEncoding::Grey)?.add_to(world, layout, None)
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
    let mut reader = read_header(reader)?;
    // An editor may have moved the text behind the pixels.
    reader.finish().map_err(unsound)?;
    recorded(reader.info(), LAYOUT_KEYWORD, parse_layout)
}

/// Writes the heights of the filled cells as a greyscale PNG, which is transparent elsewhere.
/// Pixels are the columns and rows of `layout`, which the file records.
///
/// # Errors
///
/// If the world has a generator, the image would pass the limits of [`Relief::read_png`], or the
/// writer or the store fails.
///
/// # Examples
///
/// ```
/// use hex_core::{Cell, OffsetLayout};
///
/// let (mut world, mut png) = (hex_store::world_empty(), Vec::new());
/// world.set_cell((0, 0), Cell { color: 1, height: 255, age: 0 });
/// hex_io::heightmap_write(&world, &mut png, OffsetLayout::OddR)?;
/// assert_eq!(hex_io::Greys::read_png(std::io::Cursor::new(png))?.pixels, [u16::MAX]);
/// # Ok::<(), hex_io::FileError>(())
/// ```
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
