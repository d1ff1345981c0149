//! A chunk's summary as the file holds it: tied to the page that it describes.

use hex_store::ChunkSummary;

use crate::record::{BadRecord, Place};

/// The value of a row of the `summaries` table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredSummary {
    pub(crate) summary: ChunkSummary,
    /// The checksum of the page's record. By this, `verify` can tell a page from another commit
    /// without knowing the schema's `filled`. Version 1 did not record it.
    pub(crate) page_checksum: Option<u64>,
}

impl StoredSummary {
    const BYTE_SIZE: usize = ChunkSummary::BYTE_SIZE + size_of::<u64>();

    pub(crate) fn seal<'b>(&self, place: Place<'_>, buffer: &'b mut Vec<u8>) -> &'b [u8] {
        let mut bytes = [0; Self::BYTE_SIZE];
        let (summary, checksum) = bytes.split_at_mut(ChunkSummary::BYTE_SIZE);
        summary.copy_from_slice(&self.summary.to_bytes());
        checksum.copy_from_slice(&self.page_checksum.unwrap_or(0).to_le_bytes());
        let size = self.page_checksum.map_or(ChunkSummary::BYTE_SIZE, |_| Self::BYTE_SIZE);
        place.seal(&bytes[..size], buffer)
    }

    pub(crate) fn open(place: Place<'_>, record: &[u8]) -> Result<Self, BadRecord> {
        let mut bytes = [0; Self::BYTE_SIZE];
        let (summary, checksum) = (place.open_within(record, &mut bytes)?)
            .split_at_checked(ChunkSummary::BYTE_SIZE)
            .ok_or(BadRecord::Malformed)?;
        let page_checksum = match checksum {
            [] => None,
            bytes => Some(u64::from_le_bytes(bytes.try_into().map_err(|_| BadRecord::Malformed)?)),
        };
        let summary = ChunkSummary::from_bytes(summary).ok_or(BadRecord::Malformed)?;
        Ok(Self { summary, page_checksum })
    }
}
