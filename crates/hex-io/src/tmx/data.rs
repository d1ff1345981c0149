//! The encodings of a layer's tiles.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hex_store::BoxError;

use crate::FileError;

/// The four highest bits of an id flip and rotate the tile.
const ID_BITS: u32 = 0x0FFF_FFFF;

/// A rectangle of tiles: a finite layer, or a chunk of an infinite one.
pub(super) struct Block {
    origin: [i32; 2],
    width: usize,
    ids: Vec<u32>,
}

impl Block {
    pub(super) fn new(origin: [i32; 2], size: [u32; 2], ids: Vec<u32>) -> Result<Self, BoxError> {
        let [width, height] = size;
        let found = match (ids.len() as u64).cmp(&(u64::from(width) * u64::from(height))) {
            std::cmp::Ordering::Equal => {
                return Ok(Self { origin, width: width.max(1) as usize, ids });
            }
            std::cmp::Ordering::Less => format!("only {}", ids.len()),
            std::cmp::Ordering::Greater => "more".to_owned(),
        };
        Err(format!("the data should have {width}x{height} tiles, but has {found}").into())
    }

    /// The global id at each place, which is 0 where there is no tile.
    pub(super) fn ids(&self) -> impl Iterator<Item = u32> {
        self.ids.iter().map(|id| id & ID_BITS)
    }

    /// The column, row and global id of each tile.
    pub(super) fn tiles(&self) -> impl Iterator<Item = (i64, i64, u32)> {
        let [left, top] = self.origin.map(i64::from);
        (top..).zip(self.ids.chunks(self.width)).flat_map(move |(row, ids)| {
            let places = (left..).zip(ids).map(move |(column, id)| (column, row, id & ID_BITS));
            places.filter(|&(.., id)| id != 0)
        })
    }
}

/// How a layer stores its ids. The last three are compressed, and then written as base64.
#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Xml,
    Csv,
    Base64,
    Gzip,
    Zlib,
    Zstd,
}

impl Encoding {
    pub(super) fn new(encoding: &str, compression: &str) -> Result<Self, BoxError> {
        Ok(match (encoding, compression) {
            ("" | "xml", "" | "none") => Self::Xml,
            ("csv", "" | "none") => Self::Csv,
            ("base64", "" | "none") => Self::Base64,
            ("base64", "gzip") => Self::Gzip,
            ("base64", "zlib") => Self::Zlib,
            ("base64", "zstd") => Self::Zstd,
            _ => Err(FileError::Unsupported(format!(
                "the encoding {encoding:?} with compression {compression:?} is not supported"
            )))?,
        })
    }

    /// Appends the ids in `text`, stopping once there are more than `expected`.
    pub(super) fn decode(
        self,
        text: &str,
        expected: usize,
        ids: &mut Vec<u32>,
    ) -> Result<(), BoxError> {
        let room = (expected + 1).saturating_sub(ids.len());
        let base64 = || {
            let digits: Vec<_> = text.bytes().filter(|c| !c.is_ascii_whitespace()).collect();
            STANDARD.decode(digits).map_err(|error| format!("the data is not base64: {error}"))
        };
        match self {
            _ if text.is_empty() => Ok(()),
            Self::Xml => Err("the data has text, but no `encoding`".into()),
            Self::Csv => split(text, room, ids),
            Self::Base64 => unpack(&base64()?[..], room, ids),
            Self::Gzip => unpack(flate2::bufread::GzDecoder::new(&base64()?[..]), room, ids),
            Self::Zlib => unpack(flate2::bufread::ZlibDecoder::new(&base64()?[..]), room, ids),
            Self::Zstd => unpack_zstd(&base64()?, room, ids),
        }
    }
}

/// Appends the ids of CSV data, but no more than `room`.
fn split(text: &str, room: usize, ids: &mut Vec<u32>) -> Result<(), BoxError> {
    let parse = |id: &str| {
        id.parse()
            .map_err(|_| format!("{:?} is no tile id", id.chars().take(20).collect::<String>()))
    };
    let end = ids.len() + room;
    for field in text.trim_end_matches(',').split([',']).map(str::trim) {
        match field.parse() {
            _ if ids.len() >= end => break,
            Ok(id) => ids.push(id),
            // Tiled ends each row with a comma, but other programs do not.
            Err(_) => {
                for id in field.split('\n').map(str::trim).take(end - ids.len()) {
                    ids.push(parse(id)?);
                }
            }
        }
    }
    Ok(())
}

/// As [`unpack`]. This decoder needs no C compiler, but leaves the checksum to its caller.
fn unpack_zstd(packed: &[u8], room: usize, ids: &mut Vec<u32>) -> Result<(), BoxError> {
    let mut reader = ruzstd::decoding::StreamingDecoder::new(packed)
        .map_err(|error| format!("the data cannot be unpacked: {error}"))?;
    unpack(&mut reader, room, ids)?;
    let frame = reader.into_frame_decoder();
    match frame.get_checksum_from_data().filter(|_| frame.can_collect() == 0) {
        Some(stated) if Some(stated) != frame.get_calculated_checksum() => {
            Err("the data cannot be unpacked: its checksum is wrong".into())
        }
        _ => Ok(()),
    }
}

/// Appends at most `room` ids, each of four bytes.
fn unpack(packed: impl Read, room: usize, ids: &mut Vec<u32>) -> Result<(), BoxError> {
    let mut bytes = Vec::new();
    (packed.take(4 * room as u64).read_to_end(&mut bytes))
        .map_err(|error| format!("the data cannot be unpacked: {error}"))?;
    let (words, []) = bytes.as_chunks() else { return Err("the data ends inside a tile".into()) };
    ids.extend(words.iter().copied().map(u32::from_le_bytes));
    Ok(())
}
