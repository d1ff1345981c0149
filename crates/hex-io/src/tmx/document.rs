//! Reading a map's text: its layout, its layers with their tiles, and where its tilesets are.
//!
//! The tiled crate is given only the tilesets. With a map it forgets global ids, looks up a rotated
//! tile in the wrong tileset, lacks the XML encoding, panics on short data, unpacks without a limit,
//! and refuses a file for attributes that make no difference to its cells.

use std::borrow::Cow;

use hex_core::OffsetLayout;
use hex_store::BoxError;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::data::{Block, Encoding};
use super::xml::{self, MAX_DEPTH, flag, number, text, word};
use crate::FileError;

/// The most places in all layers together. Each takes four bytes.
const MAX_PLACES: u64 = 1 << 25;

/// The most layers, groups and tilesets together.
const MAX_PARTS: u64 = 1 << 16;

/// All that we use of a map.
#[derive(Default)]
pub(super) struct Document {
    pub(super) layout: OffsetLayout,
    /// The first global id of each tileset, if it has a sound one, and where its text is.
    pub(super) tilesets: Vec<(Option<u32>, Source)>,
    /// Layers of every sort from the bottom up. A group comes before its members.
    layers: Vec<Layer>,
}

/// Where a tileset is.
pub(super) enum Source {
    /// In the map, as this text.
    Embedded(String),
    /// In the file at this path, which is relative to the map.
    File(String),
}

/// A layer of any sort, or a group of layers.
pub(super) struct Layer {
    pub(super) name: String,
    is_visible: bool,
    /// Whether it holds objects or an image, which we do not read.
    is_unsupported: bool,
    /// The index of the group that it is in.
    group: Option<usize>,
    blocks: Vec<Block>,
}

impl Layer {
    /// The column, row and global id of each tile.
    pub(super) fn tiles(&self) -> impl Iterator<Item = (i64, i64, u32)> {
        self.blocks.iter().flat_map(Block::tiles)
    }

    /// The global id at each place, which is 0 where there is no tile.
    pub(super) fn ids(&self) -> impl Iterator<Item = u32> {
        self.blocks.iter().flat_map(Block::ids)
    }
}

impl Document {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, FileError> {
        xml::parse(bytes, |xml| {
            xml.config_mut().trim_text(true);
            Parser { xml, size: [None; 2], is_infinite: false, places: 0 }.map()
        })
    }

    /// The layers to read, from the bottom up: the visible ones, or else the one that is `wanted`
    /// with its visible members.
    pub(super) fn choose_layers(&self, wanted: Option<&str>) -> Result<Vec<&Layer>, FileError> {
        if let Some(wanted) = wanted {
            self.check_has_layer(wanted)?;
        }
        let mut is_chosen = Vec::with_capacity(self.layers.len());
        for layer in &self.layers {
            let is_group_chosen = layer.group.map_or(wanted.is_none(), |group| is_chosen[group]);
            is_chosen.push(wanted == Some(&layer.name) || is_group_chosen && layer.is_visible);
        }
        Ok(self.layers.iter().zip(is_chosen).filter_map(|(it, is)| is.then_some(it)).collect())
    }

    fn check_has_layer(&self, wanted: &str) -> Result<(), FileError> {
        let readable = self.layers.iter().filter(|layer| !layer.is_unsupported);
        let names: Vec<_> = readable.map(|layer| layer.name.as_str()).collect();
        if names.contains(&wanted) {
            Ok(())
        } else if self.layers.iter().any(|layer| layer.name == wanted) {
            Err(FileError::Unsupported(format!(
                "{wanted:?} holds objects or an image, which are not supported; the tile layers are {names:?}"
            )))
        } else {
            Err(FileError::Invalid(format!(
                "no tile layer is named {wanted:?}; there are {names:?}"
            )))
        }
    }
}

struct Parser<'a, 'r> {
    xml: &'r mut Reader<&'a [u8]>,
    /// The map's width and height, which serve for a layer that gives none.
    size: [Option<u32>; 2],
    is_infinite: bool,
    /// The places in the layers so far.
    places: u64,
}

impl<'a> Parser<'a, '_> {
    fn map(&mut self) -> Result<Document, BoxError> {
        let mut document = Document { layout: self.map_start()?, ..Document::default() };
        let mut open_groups = Vec::new();
        loop {
            let element = match self.next()? {
                Event::Start(element) => element,
                Event::End(_) if open_groups.pop().is_none() => return Ok(document),
                _ => continue,
            };
            match element.name().as_ref() {
                "tileset" => document.tilesets.push(self.tileset(&element)?),
                sort @ ("layer" | "group" | "objectgroup" | "imagelayer") => {
                    let group = open_groups.last().copied();
                    open_groups.extend((sort == "group").then_some(document.layers.len()));
                    document.layers.push(self.layer(&element, group)?);
                }
                _ => _ = self.xml.read_to_end(element.name())?,
            }
            let parts = (document.layers.len() + document.tilesets.len()) as u64;
            FileError::check_limit("layers and tilesets in a map", parts, MAX_PARTS)?;
            FileError::check_limit(
                "groups inside each other",
                open_groups.len() as u64,
                MAX_DEPTH,
            )?;
        }
    }

    /// Reads up to the end of the `<map …>` tag, and returns the layout that it names.
    fn map_start(&mut self) -> Result<OffsetLayout, BoxError> {
        let map = loop {
            match self.next()? {
                Event::Start(map) if map.name().as_ref() == "map" => break map,
                Event::Start(_) => Err("the file is no Tiled map: it does not start with <map>")?,
                _ => {}
            }
        };
        self.size = ["width", "height"].map(|side| number(&map, side, None).ok());
        self.is_infinite = flag(&map, "infinite", false).unwrap_or(false);
        match word(&map, "orientation")?.as_str() {
            "hexagonal" => {}
            "" => Err("<map> has no `orientation`")?,
            other => Err(FileError::Unsupported(format!(
                "the map is {}, not hexagonal, and such maps are not supported",
                other.escape_debug()
            )))?,
        }
        Ok(match (&*word(&map, "staggeraxis")?, &*word(&map, "staggerindex")?) {
            ("y" | "", "odd" | "") => OffsetLayout::OddR,
            ("y" | "", "even") => OffsetLayout::EvenR,
            ("x", "odd" | "") => OffsetLayout::OddQ,
            ("x", "even") => OffsetLayout::EvenQ,
            _ => Err("`staggeraxis` must be x or y, and `staggerindex` odd or even")?,
        })
    }

    fn next(&mut self) -> Result<Event<'a>, BoxError> {
        match self.xml.read_event()? {
            Event::Eof => {
                Err("the file ends before </map>: it is truncated, or is not UTF-8 XML".into())
            }
            event => Ok(event),
        }
    }

    /// Reads to the end of a `<tileset>`. Nothing in it is refused here, since the map may be read
    /// without its tilesets.
    fn tileset(&mut self, tileset: &BytesStart<'_>) -> Result<(Option<u32>, Source), BoxError> {
        let first_id = number(tileset, "firstgid", None).ok();
        let path = text(tileset, "source").unwrap_or_default();
        let inside = self.xml.read_text(tileset.name())?;
        let source = match path.is_empty() {
            true => Source::Embedded(format!("<{}>{}</tileset>", &**tileset, &*inside)),
            false => Source::File(path),
        };
        Ok((first_id, source))
    }

    /// Reads to the end of a layer, or only the start of a group.
    fn layer(&mut self, element: &BytesStart<'_>, group: Option<usize>) -> Result<Layer, BoxError> {
        let (name, blocks) = (String::new(), Vec::new());
        let mut layer = Layer { name, is_visible: true, is_unsupported: false, group, blocks };
        match element.name().as_ref() {
            "group" => {}
            "layer" => self.layer_data(element, &mut layer.blocks)?,
            _ => {
                self.xml.read_to_end(element.name())?;
                let name = text(element, "name").unwrap_or_default();
                return Ok(Layer { name, is_unsupported: true, ..layer });
            }
        }
        Ok(Layer {
            name: text(element, "name")?,
            is_visible: flag(element, "visible", true)?,
            ..layer
        })
    }

    fn layer_data(
        &mut self,
        layer: &BytesStart<'_>,
        blocks: &mut Vec<Block>,
    ) -> Result<(), BoxError> {
        loop {
            match self.next()? {
                Event::Start(data) if data.name().as_ref() == "data" => {
                    let encoding =
                        Encoding::new(&word(&data, "encoding")?, &word(&data, "compression")?)?;
                    self.tiles(layer, encoding, blocks)?;
                }
                Event::Start(other) => _ = self.xml.read_to_end(other.name())?,
                Event::End(_) => return Ok(()),
                _ => {}
            }
        }
    }

    /// Reads to the end of a `<data>` or a `<chunk>`. `owner` is the layer or the chunk.
    fn tiles(
        &mut self,
        owner: &BytesStart<'_>,
        encoding: Encoding,
        blocks: &mut Vec<Block>,
    ) -> Result<(), BoxError> {
        let (is_layer, blocks_before) = (owner.name().as_ref() == "layer", blocks.len());
        let (mut ids, mut data) = (Vec::new(), Cow::Borrowed(""));
        loop {
            match self.next()? {
                Event::Start(chunk) if chunk.name().as_ref() == "chunk" && is_layer => {
                    self.tiles(&chunk, encoding, blocks)?;
                }
                Event::Start(tile) if tile.name().as_ref() == "tile" => {
                    ids.push(number(&tile, "gid", Some(0))?);
                    self.xml.read_to_end(tile.name())?;
                }
                Event::Start(_) => Err("only <chunk> and <tile> belong in a layer's data")?,
                Event::Text(piece) => append(&mut data, piece.into_inner()),
                Event::CData(piece) => append(&mut data, piece.into_inner()),
                // Some XML libraries write a line end as `&#13;` or `&#10;`.
                Event::GeneralRef(name)
                    if name.resolve_char_ref()?.is_some_and(char::is_whitespace) => {}
                Event::GeneralRef(name) => {
                    Err(format!("`&{};` is not supported in a layer's data", &*name))?
                }
                Event::End(_) => break,
                _ => {}
            }
        }
        // The data of an infinite map's layer has no tiles outside its chunks.
        let is_chunked = is_layer && (self.is_infinite || blocks.len() > blocks_before);
        if !(is_chunked && ids.is_empty() && data.is_empty()) {
            let (origin, size) = self.claim_places(owner)?;
            encoding.decode(&data, size[0] as usize * size[1] as usize, &mut ids)?;
            blocks.push(Block::new(origin, size, ids)?);
        }
        Ok(())
    }

    /// The corner and size of a layer or a chunk, if the map has room for that many more places.
    fn claim_places(&mut self, owner: &BytesStart<'_>) -> Result<([i32; 2], [u32; 2]), BoxError> {
        let origin = match owner.name().as_ref() {
            "layer" => [0, 0],
            _ => [number(owner, "x", None)?, number(owner, "y", None)?],
        };
        let size = [number(owner, "width", self.size[0])?, number(owner, "height", self.size[1])?];
        self.places += u64::from(size[0]) * u64::from(size[1]);
        FileError::check_limit("places in a map's layers", self.places, MAX_PLACES)?;
        Ok((origin, size))
    }
}

/// Adds a piece of a layer's data, on a new line. The usual lone piece is not copied.
fn append<'a>(data: &mut Cow<'a, str>, piece: Cow<'a, str>) {
    if data.is_empty() {
        *data = piece;
    } else {
        data.to_mut().extend(["\n", &piece]);
    }
}
