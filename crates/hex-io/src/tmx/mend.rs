//! Rewriting a tileset into the form that the tiled crate reads.
//!
//! That crate requires attributes which older versions of Tiled and other programs leave out, such
//! as `tilecount`, and refuses values that Tiled itself writes, such as a colour that is not set. It
//! also trusts the file's counts, so they are held to a limit here.

use hex_store::BoxError;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer};

use super::xml::{self, MAX_DEPTH, number, text};
use crate::FileError;

/// The most tiles and XML elements in all of a map's tilesets. Each takes some hundreds of bytes.
const MAX_ITEMS: u64 = 1 << 20;

/// Mends the tilesets of one map, and the templates that they use.
#[derive(Default)]
pub(super) struct Mender {
    /// The tiles and elements so far.
    items: u64,
}

/// New values for attributes. `None` removes one.
type Changes = Vec<(&'static str, Option<String>)>;

impl Mender {
    pub(super) fn mend(&mut self, bytes: &[u8]) -> Result<Vec<u8>, FileError> {
        let image = xml::parse(bytes, image_size)?;
        xml::parse(bytes, |xml| self.copy(xml, image))
    }

    /// Copies the root element. `image` is the size of the picture that its tiles are cut from.
    fn copy(&mut self, xml: &mut Reader<&[u8]>, image: [u32; 2]) -> Result<Vec<u8>, BoxError> {
        let (mut copy, mut depth, mut is_template) = (Writer::new(Vec::new()), 0, false);
        loop {
            match xml.read_event()? {
                Event::Start(element) if is_left_out(&element, depth)? => {
                    xml.read_to_end(element.name())?;
                }
                Event::Start(element) => {
                    depth += 1;
                    FileError::check_limit("elements inside each other", depth, MAX_DEPTH)?;
                    self.count(1)?;
                    is_template |= element.name().as_ref() == "template";
                    let changes = match element.name().as_ref() {
                        "tileset" => self.tileset_changes(&element, image)?,
                        // A template that leads to another could lead back to itself.
                        "object" if is_template => vec![("gid", None), ("template", None)],
                        _ => changes(&element)?,
                    };
                    copy.write_event(Event::Start(changed(&element, &changes)?))?;
                }
                Event::End(end) => {
                    copy.write_event(Event::End(end))?;
                    depth -= 1;
                    if depth == 0 {
                        return Ok(copy.into_inner());
                    }
                }
                Event::Eof => Err("the file is truncated, or is not UTF-8 XML")?,
                inside if depth > 0 => copy.write_event(inside)?,
                _ => {}
            }
        }
    }

    /// Gives a tileset the sizes that it lacks. As in Tiled, they follow from its image.
    fn tileset_changes(
        &mut self,
        tileset: &BytesStart<'_>,
        image: [u32; 2],
    ) -> Result<Changes, BoxError> {
        let get = |name, default: u32| number(tileset, name, Some(default));
        let (margin, spacing) = (get("margin", 0)?, get("spacing", 0)?);
        let tile = [get("tilewidth", image[0].max(1))?, get("tileheight", image[1].max(1))?];
        let [columns, rows] = [0, 1].map(|axis| {
            let room = image[axis].saturating_sub(margin).saturating_add(spacing);
            room.checked_div(tile[axis].saturating_add(spacing)).unwrap_or(0)
        });
        let count = get("tilecount", columns.saturating_mul(rows))?;
        self.count(count.into())?;
        let columns = get("columns", columns)?;
        let sizes = [
            ("tilewidth", tile[0]),
            ("tileheight", tile[1]),
            ("tilecount", count),
            ("columns", columns),
        ];
        Ok(sizes.map(|(name, size)| (name, Some(size.to_string()))).into())
    }

    fn count(&mut self, items: u64) -> Result<(), FileError> {
        self.items += items;
        FileError::check_limit("tiles and elements in a map's tilesets", self.items, MAX_ITEMS)
    }
}

/// The size of the `<image>` just inside the root element, or zeros if that is not given.
fn image_size(xml: &mut Reader<&[u8]>) -> Result<[u32; 2], BoxError> {
    let mut is_inside = false;
    loop {
        match xml.read_event()? {
            Event::Start(image) if image.name().as_ref() == "image" => {
                return Ok(["width", "height"].map(|side| number(&image, side, None).unwrap_or(0)));
            }
            Event::Start(other) if is_inside => _ = xml.read_to_end(other.name())?,
            Event::Start(_) => is_inside = true,
            Event::End(_) | Event::Eof => return Ok([0, 0]),
            _ => {}
        }
    }
}

/// Whether an element at this depth is one that the tiled crate must not see: a Wang set in the
/// form before Tiled 1.5, or a template's tileset, which could lead back to the template.
fn is_left_out(element: &BytesStart<'_>, depth: u64) -> Result<bool, BoxError> {
    Ok(match element.name().as_ref() {
        "wangset" => text(element, "type")?.is_empty(),
        // The crate ignores a prefix, which would get an element past the checks here.
        name => name.contains(':') || name == "tileset" && depth > 0,
    })
}

/// What an element inside a tileset needs changed.
fn changes(element: &BytesStart<'_>) -> Result<Changes, BoxError> {
    Ok(match element.name().as_ref() {
        // An embedded image has no source, and an old file gives no size.
        "image" => {
            let side = |name| Some(number::<i32>(element, name, None).unwrap_or(0).to_string());
            let source = Some(text(element, "source")?);
            vec![("source", source), ("width", side("width")), ("height", side("height"))]
        }
        "property" | "item" if !fits_its_type(element)? => vec![("type", None)],
        _ => Vec::new(),
    })
}

/// Whether the tiled crate can read a property as its type. Any other is kept as a string.
fn fits_its_type(property: &BytesStart<'_>) -> Result<bool, BoxError> {
    if property.try_get_attribute("value")?.is_none() {
        return Ok(true);
    }
    let value = text(property, "value")?;
    Ok(match text(property, "type")?.as_str() {
        "bool" => value.parse::<bool>().is_ok(),
        "color" => value.parse::<tiled::Color>().is_ok(),
        "float" => value.parse::<f32>().is_ok(),
        "int" => value.parse::<i32>().is_ok(),
        "object" => value.parse::<u32>().is_ok(),
        other => ["", "string", "file", "class", "list"].contains(&other),
    })
}

/// A copy of a start tag with these changes, and without attributes that have a prefix.
fn changed(element: &BytesStart<'_>, changes: &Changes) -> Result<BytesStart<'static>, BoxError> {
    let mut copy = BytesStart::new(element.name().as_ref().to_owned());
    for attribute in element.attributes() {
        let attribute = attribute?;
        let key = attribute.key.as_ref();
        if !key.contains(':') && !changes.iter().any(|(name, _)| *name == key) {
            // The value is still escaped, but may hold a quote if it stood between apostrophes.
            let value = attribute.value.replace('"', "&quot;").into();
            copy.push_attribute(quick_xml::events::attributes::Attribute { value, ..attribute });
        }
    }
    copy.extend_attributes(
        changes.iter().filter_map(|(name, value)| Some((*name, value.as_deref()?))),
    );
    Ok(copy)
}
