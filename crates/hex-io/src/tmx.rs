//! Hexagonal maps from the Tiled editor.

mod data;
mod document;
mod kinds;
mod mend;
mod tilesets;
mod xml;

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use document::{Document, Layer};
use hex_core::{Cell, OffsetLayout, Schema};
use hex_store::{BoxError, HexWorld, Residency};
use kinds::Kinds;
use tilesets::{Open, Tilesets};

use crate::FileError;
use crate::stage::{CellWriter, Survey};

const MAX_FILE_BYTES: u64 = 256 << 20;

/// What a Tiled map held. [`tmx_read`] has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TmxMap {
    /// The tiles that were written, those that a higher layer covers included.
    pub tiles: u64,
    /// Turns the editor's columns and rows into positions, and back.
    pub layout: OffsetLayout,
    /// The global ids that colours 1, 2 and so on stand for, if an id was too large to be a colour.
    /// It is empty if each colour is its tile's id, and if your own function made the cells.
    pub legend: Vec<u32>,
}

/// One kind of tile on one layer, for [`tmx_load_with`] to turn into a cell.
#[derive(Debug)]
#[non_exhaustive]
pub struct TmxTile<'map> {
    /// The global id, without the bits that flip and rotate it. It is never 0.
    pub id: u32,
    /// The name of the layer.
    pub layer: &'map str,
    /// What its tileset says about it, such as its class and properties.
    pub tile: Option<tiled::Tile<'map>>,
}

/// Adds the tiles of a hexagonal Tiled map to the world, each with its global id as the colour. If
/// any id is above 255, the ids in use are numbered from 1 instead, as [`TmxMap::legend`] tells.
///
/// The topmost visible layer with a tile at a place wins. If `layer` names a layer or a group,
/// only that is read, even if it is hidden. Cells that touch in Tiled are neighbours here. No
/// tileset is opened.
///
/// # Errors
///
/// If the map is malformed or not hexagonal, has no such layer, has over 255 kinds of tile or a
/// tile outside the world's shape, or has over 256 MiB of text or 2²⁵ places in all its layers. The
/// world is then as it was.
///
/// # Examples
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("island.tmx");
/// # std::fs::write(&path, r#"<map orientation="hexagonal" width="2" height="2">
/// #     <layer name="Ground"><data encoding="csv">1,1,0,7</data></layer></map>"#)?;
/// let mut world = hex_store::world_empty();
/// let map = hex_io::tmx_load(&mut world, &path, Some("Ground"))?;
/// let harbour = map.layout.to_axial(1, 1).unwrap(); // the editor's column and row
/// assert_eq!(world.get_cell(harbour).color, 7);
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn tmx_load<R: Residency>(
    world: &mut HexWorld<R>,
    path: impl AsRef<Path>,
    layer: Option<&str>,
) -> Result<TmxMap, FileError> {
    load_colors(world, &Document::parse(&read_file(path.as_ref())?)?, layer)
}

/// As [`tmx_load`], for a map that is not in a file, as on the web.
///
/// # Errors
///
/// As [`tmx_load`].
///
/// # Examples
///
/// ```
/// let text = r#"<map orientation="hexagonal" width="3" height="1">
///     <layer><data encoding="csv">300,4,300</data></layer></map>"#;
/// let mut world = hex_store::world_empty();
/// let map = hex_io::tmx_read(&mut world, text.as_bytes(), None)?;
/// assert_eq!((world.get_cell((0, 0)).color, map.legend), (2, vec![4, 300]));
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn tmx_read<R: Residency>(
    world: &mut HexWorld<R>,
    reader: impl Read,
    layer: Option<&str>,
) -> Result<TmxMap, FileError> {
    load_colors(world, &Document::parse(&read_all(reader)?)?, layer)
}

/// As [`tmx_load`], into any schema. `cell` is asked once for each kind of tile on each layer, and
/// answers `None` to let the layers below show. The tilesets of those tiles are read.
///
/// # Errors
///
/// As [`tmx_load`], though any number of kinds will do, and if a tileset cannot be read or `cell`
/// fails.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("island.tmx");
/// # std::fs::write(&path, r#"<map orientation="hexagonal" width="2" height="1">
/// #     <tileset firstgid="1"><tile id="4"><properties><property name="water"/></properties></tile></tileset>
/// #     <layer><data encoding="csv">5,9</data></layer></map>"#)?;
/// let mut world = hex_store::world_empty();
/// hex_io::tmx_load_with(&mut world, &path, None, |tile| {
///     let is_water = tile.tile.is_some_and(|tile| tile.properties.contains_key("water"));
///     Ok(Some(Cell { color: if is_water { 1 } else { 2 }, height: 0, age: 0 }))
/// })?;
/// assert_eq!([0, 1].map(|q| world.get_cell((q, 0)).color), [1, 2]);
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn tmx_load_with<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    path: impl AsRef<Path>,
    layer: Option<&str>,
    mut cell: impl FnMut(TmxTile<'_>) -> Result<Option<S>, BoxError>,
) -> Result<TmxMap, FileError> {
    // A map names these files, so a pipe or a device must not keep us waiting.
    let mut open = |path: &Path| match path.metadata()?.is_file() {
        true => Ok(read_file(path)?),
        false => Err(io::Error::other("it is not a plain file")),
    };
    let document = Document::parse(&read_file(path.as_ref())?)?;
    load_cells(world, &document, layer, (path.as_ref(), &mut open), &mut cell)
}

/// As [`tmx_load_with`], for a map that is not in a file. `open` gives the bytes of each tileset
/// that the map does not embed, from its path relative to the map.
///
/// # Errors
///
/// As [`tmx_load_with`].
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
///
/// let map = r#"<map orientation="hexagonal" width="1" height="1">
///     <tileset firstgid="1" source="land.tsx"/><layer><data encoding="csv">3</data></layer></map>"#;
/// let open = |_: &std::path::Path| Ok(br#"<tileset><tile id="2" type="hill"/></tileset>"#.to_vec());
///
/// let mut world = hex_store::world_empty();
/// hex_io::tmx_read_with(&mut world, map.as_bytes(), None, open, |tile| {
///     let is_hill = tile.tile.is_some_and(|tile| tile.user_type == "hill");
///     Ok(Some(Cell { color: 1, height: if is_hill { 200 } else { 0 }, age: 0 }))
/// })?;
/// assert_eq!(world.get_cell((0, 0)).height, 200);
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn tmx_read_with<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    reader: impl Read,
    layer: Option<&str>,
    mut open: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    mut cell: impl FnMut(TmxTile<'_>) -> Result<Option<S>, BoxError>,
) -> Result<TmxMap, FileError> {
    let document = Document::parse(&read_all(reader)?)?;
    load_cells(world, &document, layer, (Path::new("map.tmx"), &mut open), &mut cell)
}

fn read_file(path: &Path) -> Result<Vec<u8>, FileError> {
    let file = File::open(path)?;
    check_file_size(file.metadata()?.len())?;
    read_all(file)
}

fn read_all(reader: impl Read) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    check_file_size(reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}

fn check_file_size(bytes: u64) -> Result<(), FileError> {
    FileError::check_limit("bytes in a Tiled file", bytes, MAX_FILE_BYTES)
}

/// Writes the tiles as built-in cells.
fn load_colors<R: Residency>(
    world: &mut HexWorld<R>,
    document: &Document,
    wanted: Option<&str>,
) -> Result<TmxMap, FileError> {
    let layers = document.choose_layers(wanted)?;
    let legend = legend_of(&layers)?;
    let tiles = write_tiles(world, document.layout, &layers, &mut |id, _| {
        let color = legend.binary_search(&id).map_or(id as u8, |index| index as u8 + 1);
        Ok(Some(Cell { color, height: 0, age: 0 }))
    })?;
    Ok(TmxMap { tiles, layout: document.layout, legend })
}

/// The ids in use in ascending order, or none if each of them can be its own colour.
fn legend_of(layers: &[&Layer]) -> Result<Vec<u32>, FileError> {
    let (ids, mut kinds) = (|| layers.iter().flat_map(|layer| layer.ids()), BTreeSet::new());
    if ids().max().is_some_and(|id| id > 255) {
        for id in ids().filter(|&id| id != 0) {
            if kinds.insert(id) && kinds.len() > 255 {
                return Err(FileError::NeedsOption {
                    cause: "the map has more kinds of tile than there are colours (255)".to_owned(),
                    option: "layer",
                    wanted: "the name of a layer that has fewer".to_owned(),
                });
            }
        }
    }
    Ok(Vec::from_iter(kinds))
}

/// Writes the tiles as the user's own cells. Tilesets are found beside `path`, through `open`.
fn load_cells<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    document: &Document,
    wanted: Option<&str>,
    (path, open): (&Path, &mut Open<'_>),
    cell: &mut dyn FnMut(TmxTile<'_>) -> Result<Option<S>, BoxError>,
) -> Result<TmxMap, FileError> {
    let layers = document.choose_layers(wanted)?;
    let tilesets = Tilesets::read(document, &layers, path, open)?;
    let tiles = write_tiles(world, document.layout, &layers, &mut |id, layer| {
        cell(TmxTile { id, layer, tile: tilesets.tile(id) })
    })?;
    Ok(TmxMap { tiles, layout: document.layout, legend: Vec::new() })
}

/// Gives the cell for a global id on the layer of this name.
type Mapping<'a, S> = dyn FnMut(u32, &str) -> Result<Option<S>, BoxError> + 'a;

/// Checks every tile, then writes them from the bottom layer up. Returns how many it wrote.
fn write_tiles<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    layout: OffsetLayout,
    layers: &[&Layer],
    cell: &mut Mapping<'_, S>,
) -> Result<u64, FileError> {
    let (mut survey, mut kinds) = (Survey::new(*world.shape()), Kinds::new());
    for (index, layer) in layers.iter().enumerate() {
        layer.tiles().try_for_each(|(column, row, id)| {
            let fault = |cause: BoxError| {
                let place = format!("column {column}, row {row} of layer {:?}", layer.name);
                FileError::Invalid(format!("tile {id} at {place}: {cause}"))
            };
            let cell = kinds.get(index, id, || cell(id, &layer.name)).map_err(fault)?;
            match (cell, layout.to_axial(column, row)) {
                (None, _) => Ok(()),
                (_, Some(position)) => survey.add(position),
                (_, None) => Err(fault("it is beyond the coordinate range".into())),
            }
        })?;
    }

    let (mut writer, mut tiles) = (CellWriter::new(world), 0);
    for (index, layer) in layers.iter().enumerate() {
        layer.tiles().try_for_each(|(column, row, id)| {
            // The first pass has met every kind, so none is made here.
            let Ok(cell) = kinds.get(index, id, || Ok::<_, Infallible>(None));
            let placed = layout.to_axial(column, row).zip(cell);
            tiles += u64::from(placed.is_some());
            placed.map_or(Ok(()), |(position, cell)| writer.write(position, cell))
        })?;
    }
    writer.flush().map(|()| tiles)
}
