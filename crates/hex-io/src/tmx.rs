//! Hexagonal maps from the Tiled editor.

mod data;
mod document;

use std::collections::hash_map::Entry;
use std::io::{self, Cursor};
use std::path::Path;

use ahash::AHashMap;
use data::Block;
use document::{Document, read_file};
use hex_core::{Cell, OffsetLayout, Schema};
use hex_store::{BoxError, HexWorld, Residency};
use tiled::{Layer, LayerType, StaggerAxis, StaggerIndex};

use crate::FileError;
use crate::stage::{CellWriter, Survey};

/// What a Tiled map held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TmxMap {
    /// The tiles that were written, those that a higher layer covers included.
    pub tiles: u64,
    /// Turns the editor's columns and rows into positions, and back.
    pub layout: OffsetLayout,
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

/// Adds the tiles of a hexagonal Tiled map to the world, each with its global id as the colour.
///
/// The topmost visible layer with a tile at a place wins. If `layer` names a layer or a group,
/// only that is read, even if it is hidden. Cells that touch in Tiled are neighbours here. No
/// tileset is opened.
///
/// # Errors
///
/// If the map is malformed or not hexagonal, has no such layer, has an id above 255 or a tile
/// outside the world's shape, or has over 256 MiB of text or 2²⁵ places in all its layers. The
/// world is then as it was.
///
/// # Examples
///
/// ```no_run
/// let mut world = hex_store::world_empty();
/// let map = hex_io::tmx_load(&mut world, "island.tmx", Some("Ground"))?;
/// let harbour = map.layout.to_axial(12, 7);
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn tmx_load<R: Residency>(
    world: &mut HexWorld<R>,
    path: impl AsRef<Path>,
    layer: Option<&str>,
) -> Result<TmxMap, FileError> {
    let document = Document::read(path.as_ref(), false)?;
    load(world, &document, layer, &mut |tile| {
        let color = u8::try_from(tile.id).map_err(|_| "an id above 255 cannot be a colour")?;
        Ok(Some(Cell { color, height: 0, age: 0 }))
    })
}

/// As [`tmx_load`], into any schema. `cell` is asked once for each kind of tile on each layer, and
/// answers `None` to let the layers below show. The map's tilesets are read.
///
/// # Errors
///
/// As [`tmx_load`], though any id will do, and if a tileset cannot be read or `cell` fails.
///
/// # Examples
///
/// ```no_run
/// use hex_core::Cell;
///
/// let mut world = hex_store::world_empty();
/// hex_io::tmx_load_with(&mut world, "island.tmx", None, |tile| {
///     let is_water = tile.tile.is_some_and(|tile| tile.properties.contains_key("water"));
///     Ok(Some(Cell { color: if is_water { 1 } else { 2 }, height: 0, age: 0 }))
/// })?;
/// # Ok::<(), hex_io::FileError>(())
/// ```
pub fn tmx_load_with<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    path: impl AsRef<Path>,
    layer: Option<&str>,
    mut cell: impl FnMut(TmxTile<'_>) -> Result<Option<S>, BoxError>,
) -> Result<TmxMap, FileError> {
    load(world, &Document::read(path.as_ref(), true)?, layer, &mut cell)
}

type Mapping<'a, S> = dyn FnMut(TmxTile<'_>) -> Result<Option<S>, BoxError> + 'a;

fn load<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    document: &Document<'_>,
    wanted: Option<&str>,
    cell: &mut Mapping<'_, S>,
) -> Result<TmxMap, FileError> {
    let map = parse_outline(document)?;
    let (layout, layers) = (layout_of(&map)?, choose_layers(&map, document, wanted)?);

    let (mut survey, mut cells) = (Survey::new(*world.shape()), AHashMap::new());
    for (index, (name, blocks)) in layers.iter().enumerate() {
        for (column, row, id) in blocks.iter().flat_map(Block::tiles) {
            let fault = |cause: BoxError| {
                let place = format!("column {column}, row {row} of layer {name:?}");
                FileError::Invalid(format!("tile {id} at {place}: {cause}"))
            };
            let cell = match cells.entry((index, id)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let mut tilesets = document.first_ids.iter().zip(map.tilesets());
                    let tileset = tilesets.rfind(|(first, _)| **first <= id);
                    let tile = tileset.and_then(|(first, tileset)| tileset.get_tile(id - first));
                    *new.insert(cell(TmxTile { id, layer: name, tile }).map_err(fault)?)
                }
            };
            if cell.is_some() {
                let position = layout.to_axial(column, row);
                survey.add(
                    position.ok_or_else(|| fault("it is beyond the coordinate range".into()))?,
                )?;
            }
        }
    }

    let (mut writer, mut tiles) = (CellWriter::new(world), 0);
    for (index, (_, blocks)) in layers.iter().enumerate() {
        for (column, row, id) in blocks.iter().flat_map(Block::tiles) {
            if let Some((position, cell)) = layout.to_axial(column, row).zip(cells[&(index, id)]) {
                writer.write(position, cell)?;
                tiles += 1;
            }
        }
    }
    writer.flush().map(|()| TmxMap { tiles, layout })
}

fn parse_outline(document: &Document<'_>) -> Result<tiled::Map, FileError> {
    let read = |path: &Path| -> io::Result<_> {
        let is_map = path == document.path;
        Ok(Cursor::new(if is_map { document.outline.clone() } else { read_file(path)? }))
    };
    (tiled::Loader::with_reader(read).load_tmx_map(document.path))
        .map_err(|error| FileError::Invalid(error.to_string()))
}

fn layout_of(map: &tiled::Map) -> Result<OffsetLayout, FileError> {
    if map.orientation != tiled::Orientation::Hexagonal {
        return Err(FileError::Invalid(format!("the map is {}, not hexagonal", map.orientation)));
    }
    Ok(match (map.stagger_axis, map.stagger_index) {
        (StaggerAxis::Y, StaggerIndex::Odd) => OffsetLayout::OddR,
        (StaggerAxis::Y, StaggerIndex::Even) => OffsetLayout::EvenR,
        (StaggerAxis::X, StaggerIndex::Odd) => OffsetLayout::OddQ,
        (StaggerAxis::X, StaggerIndex::Even) => OffsetLayout::EvenQ,
    })
}

/// The names and tiles of the layers to read, from the bottom up.
fn choose_layers<'d>(
    map: &tiled::Map,
    document: &'d Document<'_>,
    wanted: Option<&str>,
) -> Result<Vec<(String, &'d [Block])>, FileError> {
    let (mut pending, mut all_blocks) = (Vec::new(), document.layers.iter());
    let (mut chosen, mut names) = (Vec::new(), Vec::new());
    push_layers(&mut pending, map.layers(), wanted.is_none());
    while let Some((layer, is_parent_chosen)) = pending.pop() {
        let is_chosen = wanted == Some(&layer.name) || is_parent_chosen && layer.visible;
        names.push(layer.name.clone());
        if let LayerType::Group(group) = layer.layer_type() {
            push_layers(&mut pending, group.layers(), is_chosen);
        } else if let Some(blocks) = all_blocks.next().filter(|_| is_chosen) {
            chosen.push((layer.name.clone(), &blocks[..]));
        }
    }
    if all_blocks.next().is_some() {
        return Err(FileError::Invalid("the layers after a tileset could not be read".to_owned()));
    }
    match wanted {
        Some(wanted) if !names.iter().any(|name| name == wanted) => Err(FileError::Invalid(
            format!("no tile layer is named {wanted:?}; there are {names:?}"),
        )),
        _ => Ok(chosen),
    }
}

/// Stacks layers so that the lowest comes off first.
fn push_layers<'m>(
    pending: &mut Vec<(Layer<'m>, bool)>,
    layers: impl Iterator<Item = Layer<'m>>,
    is_parent_chosen: bool,
) {
    let start = pending.len();
    pending.extend(layers.map(|layer| (layer, is_parent_chosen)));
    pending[start..].reverse();
}
