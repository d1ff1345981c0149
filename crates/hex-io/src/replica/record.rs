//! A message that stands alone, in memory: what blobs and saved crowds are made of.

use std::io;

use hex_store::WorldIdentity;

use super::blocks::{BlockReader, BlockWriter};
use super::header::Purpose;
use super::{MessageInfo, Replica, ReplicaError};

/// The bytes of a message that belongs to no stream, with what `content` writes after its header.
pub fn encode(
    purpose: Purpose,
    identity: &WorldIdentity,
    content: impl FnOnce(&mut BlockWriter<'_>) -> io::Result<()>,
) -> Vec<u8> {
    let (info, mut bytes) =
        (MessageInfo::new(purpose, &Replica::NOWHERE, Some(identity.clone()), 0), Vec::new());
    let written = info
        .write(&mut bytes)
        .and_then(|mut writer| content(&mut writer).and_then(|()| writer.finish()));
    written.map(|_| bytes).expect("writing to memory does not fail")
}

/// Reads what [`encode`] wrote for this purpose and identity. `content` must read all of it.
pub fn decode<T>(
    mut bytes: &[u8],
    purpose: Purpose,
    identity: &WorldIdentity,
    content: impl FnOnce(&mut BlockReader<'_>) -> Result<T, ReplicaError>,
) -> Result<T, ReplicaError> {
    let mut reader = BlockReader::new(&mut bytes)?;
    MessageInfo::parse(&mut reader)?.check_whole(purpose, identity)?;
    let value = content(&mut reader)?;
    reader.finish().map(|_| value)
}
