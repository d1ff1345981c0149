//! Splitting a map into its tiles and an outline of the rest.
//!
//! The tiled crate reads the outline: the map's attributes, layer tree and tilesets. It is not
//! given the tiles, because it forgets global ids, looks up a rotated tile in the wrong tileset,
//! lacks the XML encoding, panics on short data and unpacks without a limit. Guarding against the
//! last two takes decoding the data anyway.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use hex_store::BoxError;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer, XmlVersion};

use super::data::{Block, Encoding};
use crate::FileError;

const MAX_FILE_BYTES: u64 = 256 << 20;

/// The most places in all layers together. Each takes four bytes.
const MAX_PLACES: u64 = 1 << 25;

/// The tiled crate recurses into groups, and takes some hundreds of bytes for an element.
const MAX_DEPTH: u64 = 64;
const MAX_OUTLINE_BYTES: u64 = 16 << 20;

pub(super) struct Document<'a> {
    pub(super) path: &'a Path,
    pub(super) outline: Vec<u8>,
    /// The first global id of each tileset in the outline.
    pub(super) first_ids: Vec<u32>,
    /// The tiles of each tile layer, in the order of the file.
    pub(super) layers: Vec<Vec<Block>>,
}

impl<'a> Document<'a> {
    pub(super) fn read(path: &'a Path, with_tilesets: bool) -> Result<Self, FileError> {
        let bytes = read_file(path)?;
        let text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes);
        let mut splitter =
            Splitter { xml: Reader::from_reader(text), places: 0, is_infinite: false };
        splitter.xml.config_mut().expand_empty_elements = true;
        splitter.xml.config_mut().trim_text(true);
        let (outline, first_ids, layers) = Default::default();
        let mut document = Self { path, outline, first_ids, layers };
        match splitter.split(&mut document, with_tilesets).map_err(|error| error.downcast()) {
            Ok(()) => Ok(document),
            Err(Ok(error)) => Err(*error),
            Err(Err(cause)) => {
                let before = &text[..(splitter.xml.buffer_position() as usize).min(text.len())];
                let lines = || before.rsplit(|&byte| byte == b'\n');
                let column = lines().next().map_or(1, <[u8]>::len).max(1) as u64;
                Err(FileError::Syntax {
                    line: lines().count() as u64,
                    column,
                    cause: cause.to_string(),
                })
            }
        }
    }
}

/// The bytes of a map or a tileset.
pub(super) fn read_file(path: &Path) -> Result<Vec<u8>, FileError> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let check_size = |size| FileError::check_limit("bytes in a Tiled file", size, MAX_FILE_BYTES);
    check_size(file.metadata()?.len())?;
    check_size(file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}

struct Splitter<'a> {
    xml: Reader<&'a [u8]>,
    places: u64,
    is_infinite: bool,
}

impl<'a> Splitter<'a> {
    fn split(&mut self, document: &mut Document<'_>, with_tilesets: bool) -> Result<(), BoxError> {
        let (mut outline, mut depth) = (Writer::new(&mut document.outline), 0);
        loop {
            let event = self.next()?;
            match &event {
                Event::Start(element) => match (element.name().as_ref(), depth) {
                    ("map", 0) => {
                        (depth, self.is_infinite) = (1, text(element, "infinite")? == "1")
                    }
                    ("group", 1..) => depth += 1,
                    (_, 0) => {
                        return Err("the file is no Tiled map: it does not start with <map>".into());
                    }
                    ("layer", _) => {
                        document.layers.push(self.layer(element)?);
                        outline.write_event(Event::Empty(element.borrow()))?;
                        continue;
                    }
                    ("tileset", 1) if with_tilesets => {
                        document.first_ids.push(number(element, "firstgid")?);
                        self.tileset(element, &mut outline)?;
                        continue;
                    }
                    _ => {
                        self.xml.read_to_end(element.name())?;
                        continue;
                    }
                },
                Event::End(_) => depth -= 1,
                _ => continue,
            }
            outline.write_event(event)?;
            FileError::check_limit("groups inside each other", depth, MAX_DEPTH)?;
            if depth == 0 {
                let size = document.outline.len() as u64;
                return Ok(FileError::check_limit(
                    "bytes of layer headers and tilesets",
                    size,
                    MAX_OUTLINE_BYTES,
                )?);
            }
        }
    }

    fn next(&mut self) -> Result<Event<'a>, BoxError> {
        match self.xml.read_event()? {
            Event::Eof => {
                Err("the file ends before </map>: it is truncated, or is not UTF-8 XML".into())
            }
            event => Ok(event),
        }
    }

    /// Copies a tileset as it is. The tiled crate would take an end tag after a `source` for the
    /// end of the map.
    fn tileset(
        &mut self,
        tileset: &BytesStart<'_>,
        outline: &mut Writer<&mut Vec<u8>>,
    ) -> Result<(), BoxError> {
        let inside = self.xml.read_text(tileset.name())?;
        if tileset.try_get_attribute("source")?.is_some() {
            return Ok(outline.write_event(Event::Empty(tileset.borrow()))?);
        }
        outline.write_event(Event::Start(tileset.borrow()))?;
        outline.get_mut().extend(inside.as_bytes());
        Ok(outline.write_event(Event::End(tileset.to_end()))?)
    }

    fn layer(&mut self, layer: &BytesStart<'_>) -> Result<Vec<Block>, BoxError> {
        let mut blocks = Vec::new();
        loop {
            match self.next()? {
                Event::Start(data) if data.name().as_ref() == "data" => {
                    let (encoding, packing) =
                        (text(&data, "encoding")?, text(&data, "compression")?);
                    self.tiles(layer, [0, 0], Encoding::new(&encoding, &packing)?, &mut blocks)?;
                }
                Event::Start(other) => _ = self.xml.read_to_end(other.name())?,
                Event::End(_) => return Ok(blocks),
                _ => {}
            }
        }
    }

    /// Reads to the end of a `<data>` or `<chunk>`, whose size is that of `owner`.
    fn tiles(
        &mut self,
        owner: &BytesStart<'_>,
        origin: [i32; 2],
        encoding: Encoding,
        blocks: &mut Vec<Block>,
    ) -> Result<(), BoxError> {
        let (width, height): (u32, u32) = (number(owner, "width")?, number(owner, "height")?);
        let (places, mut ids) = (u64::from(width) * u64::from(height), Vec::new());
        let total = self.places + places;
        let check_room = || FileError::check_limit("places in a map's layers", total, MAX_PLACES);
        loop {
            match self.next()? {
                Event::Start(chunk)
                    if chunk.name().as_ref() == "chunk" && owner.name().as_ref() == "layer" =>
                {
                    let origin = [number(&chunk, "x")?, number(&chunk, "y")?];
                    self.tiles(&chunk, origin, encoding, blocks)?;
                }
                Event::Start(tile) if tile.name().as_ref() == "tile" => {
                    ids.push(if text(&tile, "gid")?.is_empty() {
                        0
                    } else {
                        number(&tile, "gid")?
                    });
                    self.xml.read_to_end(tile.name())?;
                }
                Event::Start(_) => {
                    return Err("only <chunk> and <tile> belong in a layer's data".into());
                }
                Event::Text(data) => {
                    check_room().map(|()| encoding.decode(&data, places, &mut ids))??
                }
                Event::CData(data) => {
                    check_room().map(|()| encoding.decode(&data, places, &mut ids))??
                }
                Event::GeneralRef(name) => {
                    return Err(format!("`&{};` is not supported in a layer's data", &*name).into());
                }
                Event::End(_) => break,
                _ => {}
            }
        }
        // The data of an infinite map's layer has no tiles of its own.
        if ids.is_empty() && self.is_infinite && owner.name().as_ref() == "layer" {
            return Ok(());
        }
        check_room()?;
        self.places += places;
        blocks.push(Block::new(origin, [width, height], ids)?);
        Ok(())
    }
}

/// An attribute, or nothing if it is missing.
fn text(element: &BytesStart<'_>, name: &str) -> Result<String, BoxError> {
    let Some(attribute) = element.try_get_attribute(name)? else { return Ok(String::new()) };
    Ok(attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned())
}

fn number<T: FromStr>(element: &BytesStart<'_>, name: &str) -> Result<T, BoxError> {
    let text = text(element, name)?;
    text.parse().map_err(|_| format!("`{name}` is {text:?}, not a whole number in range").into())
}
