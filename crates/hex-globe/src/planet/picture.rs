//! Pictures of planets, with routes drawn over them.

mod camera;
mod canvas;
mod map;
mod scene;

use std::fmt;
use std::io::Write;
use std::path::Path;

use h3o::CellIndex;
use hex_core::Schema;
use hex_io::{FileError, Picture, Rgb, engine, replace_file};

pub use self::camera::Camera;
use self::camera::Lens;
use crate::error::check_range;
use crate::tree::NodeId;
use crate::vector::Vector;
use crate::{Leaf, Planet, PlanetError};

/// A position in a picture, in pixels from its top left corner.
type Point = [f64; 2];

/// A picture of a planet: a flat map, or the view from a camera. It needs the `png` feature.
///
/// The same calls give the same pixels on every machine.
///
/// # Examples
///
/// ```
/// use hex_globe::{Planet, PlanetConfig, PlanetPicture};
///
/// let planet: Planet = Planet::new(PlanetConfig::with_seed(7).resolution(1))?;
/// let mut map = PlanetPicture::map(&planet, 400, |leaf| leaf.ground.biome.rgb())?;
/// let flight = [planet.leaf_at(35.7, 139.7)?.cell, planet.leaf_at(37.8, -122.4)?.cell];
/// map.draw_route(&planet, &flight, [255, 255, 255])?;
/// map.save(tempfile::tempdir()?.path().join("map.png"))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("render", "image", "png"))]
#[derive(Clone)]
pub struct PlanetPicture {
    size: [usize; 2],
    pixels: Vec<Rgb>,
    /// `None` for a map.
    lens: Option<Lens>,
}

impl PlanetPicture {
    /// An equirectangular map of all leaves, half as high as it is wide, with 180° west at its left
    /// edge and north at the top. Drawing takes 35 bytes for each pixel.
    ///
    /// # Errors
    ///
    /// If `width` is not from 32 to 4096.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig, PlanetPicture};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let hemispheres =
    ///     |leaf: Leaf<Cell>| if leaf.centre.lat() > 0.0 { [255; 3] } else { [0; 3] };
    /// let map = PlanetPicture::map(&planet, 32, hemispheres)?;
    /// assert_eq!((map.pixels().first(), map.pixels().last()), (Some(&[255; 3]), Some(&[0; 3])));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn map<S: Schema>(
        planet: &Planet<S>,
        width: u32,
        color: impl FnMut(Leaf<S>) -> Rgb,
    ) -> Result<Self, PlanetError> {
        let size = checked_size(width, 2)?;
        Ok(Self { size, pixels: map::draw(planet, size, color), lens: None })
    }

    /// What a camera sees of the planet's meshes, with sunlight, haze and a sky. It is three
    /// quarters as high as it is wide.
    ///
    /// # Errors
    ///
    /// If `width` is not from 32 to 4096, or the camera's heading or tilt is out of range.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Camera, Planet, PlanetConfig, PlanetPicture, Viewpoint};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let camera = Camera::new(Viewpoint::new(48.9, 2.3, 20_000_000.0)?);
    /// let view = PlanetPicture::view(&planet, camera, 64, |leaf| leaf.ground.biome.rgb())?;
    /// assert_eq!(view.size(), [64, 48]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn view<S: Schema>(
        planet: &Planet<S>,
        camera: Camera,
        width: u32,
        color: impl FnMut(Leaf<S>) -> Rgb,
    ) -> Result<Self, PlanetError> {
        let (size, lens) = (checked_size(width, 3)?, Lens::new(planet, camera)?);
        Ok(Self { size, pixels: scene::draw(planet, &lens, size, color), lens: Some(lens) })
    }

    /// The width and height in pixels.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig, PlanetPicture};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let map = PlanetPicture::map(&planet, 64, |_| [0, 0, 200])?;
    /// assert_eq!(map.size(), [64, 32]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The pixels, row by row from the top.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig, PlanetPicture};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let map = PlanetPicture::map(&planet, 64, |_| [0, 0, 200])?;
    /// assert_eq!(map.pixels().len(), 64 * 32);
    /// assert!(map.pixels().contains(&[0, 0, 200]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pixels(&self) -> &[Rgb] {
        &self.pixels
    }

    /// Draws great circles from each leaf's centre to the next, with a dot on each end. On a map it
    /// leaves at one edge and comes in at the other. In a view it ends at the horizon.
    ///
    /// # Errors
    ///
    /// If a cell is not a leaf. The picture is then unchanged.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig, PlanetPicture};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// let mut map = PlanetPicture::map(&planet, 64, |_| [0, 0, 200])?;
    /// map.draw_route(&planet, &[paris, pole], [255, 0, 0])?;
    /// assert!(map.pixels().contains(&[255, 0, 0]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn draw_route<S: Schema>(
        &mut self,
        planet: &Planet<S>,
        route: &[CellIndex],
        color: Rgb,
    ) -> Result<(), PlanetError> {
        let (tree, size) = (&planet.tree, self.size);
        let position = |id: NodeId| tree.centre_position(id, tree.height_mm(id, None));
        let stops = route.iter().map(|&cell| planet.leaf_id(cell).map(position));
        let stops = stops.collect::<Result<Vec<_>, _>>()?;
        let mut lines = Vec::new();
        let add = |lines: &mut Vec<_>, ends| match &self.lens {
            Some(lens) => lines.extend(scene::line(lens, size, ends)),
            None => lines.extend(map::lines(size, ends)),
        };
        stops.first().into_iter().chain(stops.last()).for_each(|&end| add(&mut lines, [end; 2]));
        let dots: Vec<_> = lines.drain(..).map(|[point, _]| point).collect();
        let mut arcs: Vec<_> = stops.array_windows().copied().collect();
        // Half a degree of arc is as good as straight.
        while let Some([from, to]) = arcs.pop() {
            if (from.unit() - to.unit()).length() < 0.01 {
                add(&mut lines, [from, to]);
                continue;
            }
            let middle = halfway(from.unit(), to.unit()) * from.length().midpoint(to.length());
            arcs.extend([[from, middle], [middle, to]]);
        }
        let half_width = (size[0] as f64 / 800.0).max(1.0);
        engine::draw_route(&mut self.pixels, size, &lines, &dots, half_width, color);
        Ok(())
    }

    /// Writes the picture as a PNG.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn write_png(&self, writer: impl Write) -> Result<(), FileError> {
        engine::write_png(&self.pixels, self.size, writer)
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
    /// # use hex_globe::{Planet, PlanetConfig, PlanetPicture};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// let map = PlanetPicture::map(&planet, 64, |leaf| leaf.ground.biome.rgb())?;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("map.png");
    /// map.save(&path)?;
    /// assert!(std::fs::read(path)?.starts_with(b"\x89PNG"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        replace_file(path, |file| self.write_png(file))
    }
}

impl fmt::Debug for PlanetPicture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PlanetPicture").field("size", &self.size).finish_non_exhaustive()
    }
}

/// The size of a picture whose height is some quarters of its width.
fn checked_size(width: u32, quarters: usize) -> Result<[usize; 2], PlanetError> {
    let name = "a picture's width in pixels";
    check_range(name, width.into(), Picture::MIN_SIDE.into(), Picture::MAX_SIDE.into())?;
    Ok([width as usize, width as usize * quarters / 4])
}

/// The unit vector between two others. Between opposite ones, any way round will do.
fn halfway(from: Vector, to: Vector) -> Vector {
    let is_opposite = (from + to).length() < 1e-6;
    if is_opposite { from.cross(Vector([0.0, 0.0, 1.0])) } else { from + to }.unit()
}
