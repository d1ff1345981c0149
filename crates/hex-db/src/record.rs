//! The compressed, checksummed form of every stored value.
//!
//! ```text
//!   | checksum: u64 | length of the value: u32 | the value |
//! ```
//!
//! The value is an LZ4 block if that is shorter, and otherwise stands as it is. So it is compressed
//! exactly if it takes fewer bytes than its length.

use hex_core::ChunkKey;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const CHECKSUM_BYTES: usize = 8;
const HEADER_BYTES: usize = CHECKSUM_BYTES + 4;

/// Shorter values are not worth compressing.
const MIN_COMPRESSED_BYTES: usize = 64;

/// No LZ4 block grows by more than this factor.
const MAX_EXPANSION: usize = 255;

/// Where a record belongs. It seeds the checksum, so a record in another's place is damaged.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place<'a> {
    Page(ChunkKey),
    Summary(ChunkKey),
    Blob(&'a str),
    Head,
}

/// Why bytes are not the record that was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum BadRecord {
    #[error("its record is missing")]
    Missing,
    #[error("its checksum does not match")]
    Checksum,
    #[error("its record is malformed")]
    Malformed,
}

impl Place<'_> {
    fn checksum(self, body: &[u8]) -> u64 {
        let seed = match self {
            Self::Page(key) => key.to_bits(),
            Self::Summary(key) => !key.to_bits(),
            Self::Blob(name) => xxh3_64(name.as_bytes()),
            Self::Head => 0,
        };
        xxh3_64_with_seed(body, seed)
    }

    /// The record of `value`, which is under 4 GiB, built in `buffer`.
    pub(crate) fn seal<'b>(self, value: &[u8], buffer: &'b mut Vec<u8>) -> &'b [u8] {
        let room = HEADER_BYTES + lz4_flex::block::get_maximum_output_size(value.len());
        buffer.resize(buffer.len().max(room), 0);
        let payload = &mut buffer[HEADER_BYTES..];
        let compressed = (value.len() >= MIN_COMPRESSED_BYTES)
            .then(|| lz4_flex::block::compress_into(value, payload).expect("there is room"));
        let size = compressed.filter(|&size| size < value.len()).unwrap_or_else(|| {
            payload[..value.len()].copy_from_slice(value);
            value.len()
        });
        let record = &mut buffer[..HEADER_BYTES + size];
        record[CHECKSUM_BYTES..HEADER_BYTES].copy_from_slice(&(value.len() as u32).to_le_bytes());
        let checksum = self.checksum(&record[CHECKSUM_BYTES..]);
        record[..CHECKSUM_BYTES].copy_from_slice(&checksum.to_le_bytes());
        record
    }

    /// Reads a record whose value must be exactly as long as `value`.
    pub(crate) fn open_into(self, record: &[u8], value: &mut [u8]) -> Result<(), BadRecord> {
        let length = self.open_within(record, value)?.len();
        if length == value.len() { Ok(()) } else { Err(BadRecord::Malformed) }
    }

    /// Reads a record whose value must fit into `room`.
    pub(crate) fn open_within<'v>(
        self,
        record: &[u8],
        room: &'v mut [u8],
    ) -> Result<&'v [u8], BadRecord> {
        let (length, payload) = self.check(record)?;
        let value = room.get_mut(..length).ok_or(BadRecord::Malformed)?;
        unpack(payload, value).map(|()| &*value)
    }

    /// Reads a record of any length.
    pub(crate) fn open(self, record: &[u8]) -> Result<Vec<u8>, BadRecord> {
        let (length, payload) = self.check(record)?;
        let mut value = vec![0; length];
        unpack(payload, &mut value).map(|()| value)
    }

    /// The length of the value, and its stored form.
    fn check(self, record: &[u8]) -> Result<(usize, &[u8]), BadRecord> {
        let (checksum, body) = record.split_first_chunk().ok_or(BadRecord::Malformed)?;
        if u64::from_le_bytes(*checksum) != self.checksum(body) {
            return Err(BadRecord::Checksum);
        }
        let (length, payload) = body.split_first_chunk().ok_or(BadRecord::Malformed)?;
        let length = u32::from_le_bytes(*length) as usize;
        let possible = payload.len()..=payload.len().saturating_mul(MAX_EXPANSION);
        if possible.contains(&length) { Ok((length, payload)) } else { Err(BadRecord::Malformed) }
    }
}

fn unpack(payload: &[u8], value: &mut [u8]) -> Result<(), BadRecord> {
    if payload.len() == value.len() {
        value.copy_from_slice(payload);
    } else if lz4_flex::block::decompress_into(payload, value).ok() != Some(value.len()) {
        return Err(BadRecord::Malformed);
    }
    Ok(())
}
