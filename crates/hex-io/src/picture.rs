//! Pictures of worlds, with routes, fields and borders drawn over them.

mod borders;
mod extent;
mod layer;
mod placement;
pub(crate) mod raster;

use std::io::Write;
use std::path::Path;

pub use extent::Extent;
use hex_core::{Axial, Layout, Orientation, Schema, Shape};
use hex_store::{HexWorld, Residency};
use layer::Layer;
use placement::Placement;

use crate::span::non_zero;
use crate::{FileError, replace_file};

/// Red, green and blue.
pub type Rgb = [u8; 3];

const BACKGROUND: Rgb = [18, 20, 26];

/// The colours of a field, from its sources to its far end.
const RAMP: [Rgb; 5] =
    [[255, 250, 190], [255, 190, 60], [235, 80, 60], [150, 40, 140], [50, 30, 110]];

/// The most chunks in a view of a world with scenery, beyond two for each that exists.
const MAX_SCENERY_CHUNKS: usize = 1 << 18;

/// The blank pixels between the pictures of a sheet.
const GUTTER: usize = 8;

/// A picture of part or all of a world.
///
/// Cells are hexagons where there is room, and are averaged into pixels where there is not. The
/// same calls give the same pixels on every machine.
///
/// # Examples
///
/// ```
/// use hex_core::{Axial, Cell, Orientation};
/// use hex_io::{Extent, Picture};
///
/// let mut world = hex_store::world_empty();
/// for position in Axial::ORIGIN.range(5) {
///     world.set_cell(position, Cell { color: 1, height: 0, age: 0 });
/// }
/// let mut picture = Picture::new(Extent::of_world(&world)?, Orientation::Pointy, 400);
/// picture.draw_world(&world, |_, cell| (cell.color == 1).then_some([90, 160, 80]))?;
/// picture.draw_route(&Axial::new(-4, 1).line_to((3, 1)).collect::<Vec<_>>(), [255, 255, 255]);
/// assert!(picture.pixels().contains(&[90, 160, 80]));
/// picture.save(tempfile::tempdir()?.path().join("world.png"))?;
/// # Ok::<(), std::io::Error>(())
/// ```
#[doc(alias("render", "image", "png"))]
#[derive(Clone, PartialEq)]
pub struct Picture {
    placement: Placement,
    pixels: Vec<Rgb>,
}

impl Picture {
    /// The most pixels along either side. Drawing takes 19 bytes for each pixel.
    pub const MAX_SIDE: u32 = 4096;

    /// The fewest pixels along either side.
    pub const MIN_SIDE: u32 = 32;

    /// A blank picture that shows all of `extent`, and is at most `max_side` pixels wide and high.
    ///
    /// # Panics
    ///
    /// If `max_side` is below [`MIN_SIDE`](Self::MIN_SIDE) or above [`MAX_SIDE`](Self::MAX_SIDE).
    pub fn new(extent: Extent, orientation: Orientation, max_side: u32) -> Self {
        let sides = Self::MIN_SIDE..=Self::MAX_SIDE;
        assert!(sides.contains(&max_side), "a picture's side must be in {sides:?}");
        let (size, layout) = extent.fit(orientation, max_side);
        Self {
            placement: Placement::new(size, layout),
            pixels: vec![BACKGROUND; size[0] * size[1]],
        }
    }

    /// Rows of pictures on one sheet, a little apart. It has the layout of the first.
    pub fn sheet(rows: &[&[Self]]) -> Self {
        let (mut placed, mut size, mut top) = (Vec::new(), [1, 1], 0);
        for row in rows {
            let mut left = 0;
            for part in *row {
                placed.push((part, left, top));
                size = [size[0].max(left + part.size()[0]), size[1].max(top + part.size()[1])];
                left += part.size()[0] + GUTTER;
            }
            top = size[1] + GUTTER;
        }
        let mut pixels = vec![BACKGROUND; size[0] * size[1]];
        for (part, left, top) in placed {
            for (y, line) in (top..).zip(part.pixels.chunks(part.size()[0])) {
                pixels[y * size[0] + left..][..line.len()].copy_from_slice(line);
            }
        }
        let first = rows.iter().copied().flatten().next();
        let layout = first.map_or(Layout::pointy(1.0), Self::layout);
        Self { placement: Placement::new(size, layout), pixels }
    }

    /// The width and height in pixels.
    pub fn size(&self) -> [usize; 2] {
        self.placement.size
    }

    /// Where cells lie in the picture.
    pub fn layout(&self) -> Layout {
        self.placement.layout
    }

    /// The pixels, row by row from the top.
    pub fn pixels(&self) -> &[Rgb] {
        &self.pixels
    }

    /// Draws the cells in view. `color` is asked about each that is not all zero, and answers
    /// `None` to leave it out.
    ///
    /// Chunks are streamed, so a sparse world keeps its budget. Scenery is drawn too.
    ///
    /// A view that reaches past the seam of a wrapping map shows the cells that lie there. Each is
    /// drawn once, and `color` gets its own position. Fields and routes drawn afterwards follow it.
    ///
    /// # Errors
    ///
    /// If the store or the generator fails, or the world has scenery and the view holds over
    /// 262,144 chunks beyond two for each that exists. The picture is then unchanged.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Orientation};
    /// let mut picture = hex_io::Picture::new(Axial::ORIGIN.ring(2).collect(), Orientation::Pointy, 200);
    /// let mut world = hex_store::world_empty();
    /// world.set_cell((1, 0), hex_core::Cell { color: 1, height: 200, age: 0 });
    /// picture.draw_world(&world, |_, cell| Some([0, cell.height, 0]))?;
    /// assert!(picture.pixels().contains(&[0, 200, 0]));
    /// # Ok::<(), hex_io::FileError>(())
    /// ```
    pub fn draw_world<R: Residency, S: Schema>(
        &mut self,
        world: &HexWorld<R, S>,
        mut color: impl FnMut(Axial, S) -> Option<Rgb>,
    ) -> Result<(), FileError> {
        let placement = self.placement.around(*world.shape());
        let mut layer = Layer::new(&placement);
        let limit = MAX_SCENERY_CHUNKS + 2 * world.chunk_count();
        let mut keys = match world.generator() {
            None => world.chunk_keys(),
            Some(_) => layer.chunks_in_view(limit).ok_or(FileError::TooLarge {
                what: "chunks in a picture of scenery; show a smaller region",
                limit: limit as u64,
            })?,
        };
        keys.retain(|&key| world.shape().touches(key) && layer.shows(key));
        for key in keys {
            let Some(chunk) = world.read_chunk(key).map_err(Into::into)? else { continue };
            non_zero(&chunk).slots().for_each(|slot| {
                let position = key.position(slot);
                if let Some(color) = color(position, chunk.get(slot)) {
                    layer.add(position, color);
                }
            });
        }
        layer.lay_over(&mut self.pixels, 1.0);
        self.placement = placement;
        Ok(())
    }

    /// Tints cells by their distance, from pale yellow at 0 to dark violet at `farthest`.
    pub fn draw_field(&mut self, distances: impl IntoIterator<Item = (Axial, u64)>, farthest: u64) {
        let mut layer = Layer::new(&self.placement);
        let steps_per_unit = (RAMP.len() - 1) as f32 / farthest.max(1) as f32;
        for (position, distance) in distances {
            let along = distance.min(farthest) as f32 * steps_per_unit;
            let step = (along as usize).min(RAMP.len() - 2);
            let next = RAMP[step + 1].map(f32::from);
            layer.add(position, blend(RAMP[step], next, along - step as f32));
        }
        layer.lay_over(&mut self.pixels, 0.75);
    }

    /// Draws a line through the cells, with a dot on each end. It breaks between cells that do not
    /// touch. At the seam of a wrapping map it leaves on one side and comes in on the other.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Orientation};
    /// let mut picture = hex_io::Picture::new(Axial::ORIGIN.ring(2).collect(), Orientation::Pointy, 200);
    /// picture.draw_route(&[Axial::new(0, 0), Axial::new(1, 0), Axial::new(1, 1)], [255, 0, 0]);
    /// assert!(picture.pixels().contains(&[255, 0, 0]));
    /// ```
    pub fn draw_route(&mut self, route: &[Axial], color: Rgb) {
        let half_width = (self.layout().radius * 0.2).max(1.0);
        let steps = route.array_windows().flat_map(|&[from, to]| self.placement.step(from, to));
        let ends = route.first().into_iter().chain(route.last());
        let (lines, ends): (Vec<_>, Vec<_>) =
            (steps.collect(), ends.map(|&end| self.placement.centre(end)).collect());
        raster::draw_route(&mut self.pixels, self.placement.size, &lines, &ends, half_width, color);
    }

    /// Draws a dot with a dark rim on a cell, as for a unit or a city. With a `size` of 1 it is about
    /// as large as the cell, and it is never too small to see.
    #[doc(alias("marker", "circle"))]
    pub fn draw_dot(&mut self, cell: impl Into<Axial>, size: f64, color: Rgb) {
        let (centre, reach) =
            (self.placement.centre(cell.into()), (self.layout().radius * size).max(1.5));
        raster::stroke(&mut self.pixels, self.placement.size, [centre; 2], reach + 1.0, BACKGROUND);
        raster::stroke(&mut self.pixels, self.placement.size, [centre; 2], reach, color);
    }

    /// Writes the picture as a PNG.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn write_png(&self, writer: impl Write) -> Result<(), FileError> {
        raster::write_png(&self.pixels, self.size(), writer)
    }

    /// Saves the picture as a PNG file, which is replaced atomically.
    ///
    /// # Errors
    ///
    /// As [`replace_file`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Orientation};
    /// let picture = hex_io::Picture::new(Axial::ORIGIN.ring(2).collect(), Orientation::Pointy, 200);
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("map.png");
    /// picture.save(&path)?;
    /// assert!(std::fs::read(&path)?.starts_with(b"\x89PNG"));
    /// # Ok::<(), hex_io::FileError>(())
    /// ```
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        replace_file(path, |file| self.write_png(file))
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("Picture").field("size", &self.size()).field("layout", &self.layout()))
            .finish_non_exhaustive()
    }
}

#[inline]
fn blend(under: Rgb, over: [f32; 3], opacity: f32) -> Rgb {
    std::array::from_fn(|i| (f32::from(under[i]) * (1.0 - opacity) + over[i] * opacity + 0.5) as u8)
}

pub(crate) fn finish_png(
    mut encoder: png::Encoder<'_, &mut dyn Write>,
    samples: &[u8],
) -> std::io::Result<()> {
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(samples)?;
    Ok(writer.finish()?)
}
