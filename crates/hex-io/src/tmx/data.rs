//! The encodings of a layer's tiles.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hex_store::BoxError;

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

    /// The column, row and global id of each tile.
    pub(super) fn tiles(&self) -> impl Iterator<Item = (i64, i64, u32)> {
        let [left, top] = self.origin.map(i64::from);
        (top..).zip(self.ids.chunks(self.width)).flat_map(move |(row, ids)| {
            let places = (left..).zip(ids).map(move |(column, id)| (column, row, id & ID_BITS));
            places.filter(|&(.., id)| id != 0)
        })
    }
}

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
            ("", "") => Self::Xml,
            ("csv", "") => Self::Csv,
            ("base64", "") => Self::Base64,
            ("base64", "gzip") => Self::Gzip,
            ("base64", "zlib") => Self::Zlib,
            ("base64", "zstd") => Self::Zstd,
            _ => Err(format!("unknown encoding {encoding:?} with compression {compression:?}"))?,
        })
    }

    /// Appends the ids in `text`, stopping once there are more than `expected`.
    pub(super) fn decode(
        self,
        text: &str,
        expected: u64,
        ids: &mut Vec<u32>,
    ) -> Result<(), BoxError> {
        let room = (expected as usize + 1).saturating_sub(ids.len());
        let base64 = || {
            let digits: Vec<_> = text.bytes().filter(|c| !c.is_ascii_whitespace()).collect();
            STANDARD.decode(digits).map_err(|error| format!("the data is not base64: {error}"))
        };
        match self {
            Self::Xml => Err("the data has text, but no `encoding`".into()),
            Self::Csv => {
                let fields = text.trim_end_matches(',').split([',']);
                for field in fields.take(room).map(str::trim) {
                    ids.push(field.parse().map_err(|_| {
                        format!("{:?} is no tile id", field.chars().take(20).collect::<String>())
                    })?);
                }
                Ok(())
            }
            Self::Base64 => unpack(&base64()?[..], room, ids),
            Self::Gzip => unpack(flate2::bufread::GzDecoder::new(&base64()?[..]), room, ids),
            Self::Zlib => unpack(flate2::bufread::ZlibDecoder::new(&base64()?[..]), room, ids),
            Self::Zstd => unpack(zstd::Decoder::with_buffer(&base64()?[..])?, room, ids),
        }
    }
}

fn unpack(packed: impl Read, room: usize, ids: &mut Vec<u32>) -> Result<(), BoxError> {
    let mut bytes = Vec::new();
    (packed.take(4 * room as u64).read_to_end(&mut bytes))
        .map_err(|error| format!("the data cannot be unpacked: {error}"))?;
    let (words, []) = bytes.as_chunks() else { return Err("the data ends inside a tile".into()) };
    ids.extend(words.iter().copied().map(u32::from_le_bytes));
    Ok(())
}
