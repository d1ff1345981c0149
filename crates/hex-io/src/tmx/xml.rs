//! Reading the attributes of an element, and placing a fault in the text.

use std::str::FromStr;

use hex_store::BoxError;
use quick_xml::events::BytesStart;
use quick_xml::{Reader, XmlVersion};

use crate::FileError;

/// The deepest nesting of groups in a map, or of elements in a tileset. The tiled crate recurses.
pub(super) const MAX_DEPTH: u64 = 64;

/// Has `read` go through an XML document, in which `<a/>` shows as a start and an end. A fault
/// that is not a [`FileError`] already gets the line and column where reading stopped.
pub(super) fn parse<'a, T>(
    bytes: &'a [u8],
    read: impl FnOnce(&mut Reader<&'a [u8]>) -> Result<T, BoxError>,
) -> Result<T, FileError> {
    let text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    if text.trim_ascii_start().starts_with(b"{") {
        let kind = "Tiled's JSON files are not supported; save it from Tiled as .tmx or .tsx";
        return Err(FileError::Unsupported(kind.to_owned()));
    } else if let [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] = text {
        return Err(FileError::Unsupported("UTF-16 is not supported; save it as UTF-8".to_owned()));
    }
    let mut xml = Reader::from_reader(text);
    xml.config_mut().expand_empty_elements = true;
    read(&mut xml).map_err(|error| match error.downcast() {
        Ok(error) => *error,
        Err(cause) => {
            let before = &text[..(xml.buffer_position() as usize).min(text.len())];
            let lines = || before.rsplit(|&byte| byte == b'\n');
            let column = lines().next().map_or(1, <[u8]>::len).max(1) as u64;
            FileError::Syntax { line: lines().count() as u64, column, cause: cause.to_string() }
        }
    })
}

/// An attribute's value, which is empty if the attribute is missing.
pub(super) fn text(element: &BytesStart<'_>, name: &str) -> Result<String, BoxError> {
    let Some(attribute) = element.try_get_attribute(name)? else { return Ok(String::new()) };
    Ok(attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned())
}

/// An attribute that is one of a few words, in lower case.
pub(super) fn word(element: &BytesStart<'_>, name: &str) -> Result<String, BoxError> {
    Ok(text(element, name)?.trim().to_ascii_lowercase())
}

/// An attribute that is a whole number. Without a `default` it is required.
pub(super) fn number<T: FromStr>(
    element: &BytesStart<'_>,
    name: &str,
    default: Option<T>,
) -> Result<T, BoxError> {
    match text(element, name)?.trim() {
        "" => default.ok_or_else(|| format!("<{}> has no `{name}`", element.name().as_ref())),
        text => {
            text.parse().map_err(|_| format!("`{name}` is {text:?}, not a whole number in range"))
        }
    }
    .map_err(Into::into)
}

/// An attribute that is on or off. Tiled writes 1 or 0, and other programs `true` or `false`.
pub(super) fn flag(element: &BytesStart<'_>, name: &str, default: bool) -> Result<bool, BoxError> {
    Ok(match word(element, name)?.as_str() {
        "true" => true,
        "false" => false,
        _ => number(element, name, Some(i32::from(default)))? == 1,
    })
}
