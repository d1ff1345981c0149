//! A chunk's summary as the file holds it: tied to the page that it describes.

use hex_store::ChunkSummary;

use crate::record::{BadRecord, Place};

/// The value of a row of the `summaries` table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredSummary {
    pub(crate) summary: ChunkSummary,
    /// The page's [`outline`](crate::page::outline). By this, `verify` can tell that a page is not the
    /// summary's without knowing the schema's `filled`. Version 1 did not record it.
    pub(crate) page_outline: Option<u64>,
}

impl StoredSummary {
    const BYTE_SIZE: usize = ChunkSummary::BYTE_SIZE + size_of::<u64>();

    pub(crate) fn seal<'b>(&self, place: Place<'_>, buffer: &'b mut Vec<u8>) -> &'b [u8] {
        let mut bytes = [0; Self::BYTE_SIZE];
        let (summary, outline) = bytes.split_at_mut(ChunkSummary::BYTE_SIZE);
        summary.copy_from_slice(&self.summary.to_bytes());
        outline.copy_from_slice(&self.page_outline.unwrap_or(0).to_le_bytes());
        let size = self.page_outline.map_or(ChunkSummary::BYTE_SIZE, |_| Self::BYTE_SIZE);
        place.seal(&bytes[..size], buffer)
    }

    pub(crate) fn open(place: Place<'_>, record: &[u8]) -> Result<Self, BadRecord> {
        let mut bytes = [0; Self::BYTE_SIZE];
        let (summary, outline) = (place.open_within(record, &mut bytes)?)
            .split_at_checked(ChunkSummary::BYTE_SIZE)
            .ok_or(BadRecord::Malformed)?;
        let page_outline = match outline {
            [] => None,
            bytes => Some(u64::from_le_bytes(bytes.try_into().map_err(|_| BadRecord::Malformed)?)),
        };
        let summary = ChunkSummary::from_bytes(summary).ok_or(BadRecord::Malformed)?;
        Ok(Self { summary, page_outline })
    }
}
