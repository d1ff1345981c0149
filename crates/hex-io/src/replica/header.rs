//! What a message says before its chunks.

use std::io::Read;

use hex_store::WorldIdentity;

use super::blocks::{BlockReader, BlockWriter};
use super::{Replica, ReplicaError};

const DELTA: u64 = 0;
const SNAPSHOT: u64 = 1;
const SNAPSHOT_WITH_SCENERY: u64 = 2;

/// What a snapshot or a delta says about itself. Applying it holds it to this.
///
/// A client reads it to build the right world before joining, or to refuse a world larger than it
/// is willing to hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MessageInfo {
    /// For a snapshot, what the world that joins must have. `None` for a delta.
    pub identity: Option<WorldIdentity>,
    /// The number of a delta, from 1; for a snapshot, that of the last delta in it.
    pub sequence: u64,
    /// The world's tick afterwards.
    pub tick: u64,
    /// The decay steps taken since the delta before. 0 for a snapshot.
    pub decay_steps: u64,
    /// The number of chunks in the world afterwards.
    pub chunk_count: u64,
    pub(super) stream: u64,
    /// The checksum of the delta before this message.
    pub(super) link: u64,
}

impl MessageInfo {
    /// Reads the start of a message.
    ///
    /// # Errors
    ///
    /// If it is no message, is of a newer format, or is damaged there.
    pub fn read(mut message: impl Read) -> Result<Self, ReplicaError> {
        Self::parse(&mut BlockReader::new(&mut message)?)
    }

    pub(super) fn parse(reader: &mut BlockReader<'_>) -> Result<Self, ReplicaError> {
        let kind = reader.number()?;
        let (stream, link) = (reader.word()?, reader.word()?);
        let (sequence, tick) = (reader.number()?, reader.number()?);
        let (decay_steps, chunk_count) = (reader.number()?, reader.number()?);
        let identity = match kind {
            DELTA => None,
            SNAPSHOT | SNAPSHOT_WITH_SCENERY => Some(WorldIdentity {
                shape: reader.text()?,
                schema: reader.text()?,
                generator: (kind == SNAPSHOT_WITH_SCENERY).then(|| reader.text()).transpose()?,
            }),
            _ => return Err(ReplicaError::Damaged("it is of no known kind")),
        };
        Ok(Self { identity, sequence, tick, decay_steps, chunk_count, stream, link })
    }

    pub(super) fn write(&self, writer: &mut BlockWriter<'_>) {
        writer.number(match &self.identity {
            None => DELTA,
            Some(WorldIdentity { generator: None, .. }) => SNAPSHOT,
            Some(_) => SNAPSHOT_WITH_SCENERY,
        });
        writer.word(self.stream);
        writer.word(self.link);
        for number in [self.sequence, self.tick, self.decay_steps, self.chunk_count] {
            writer.number(number);
        }
        self.identity.iter().flat_map(parts).for_each(|text| writer.text(text));
    }

    /// Where a replica stands once it has joined with this snapshot.
    pub(super) fn place(&self) -> Replica {
        Replica { stream: self.stream, sequence: self.sequence, link: self.link }
    }

    /// How much older the cells get. Ages saturate, so more steps make no difference.
    pub(super) fn ageing(&self) -> u16 {
        self.decay_steps.try_into().unwrap_or(u16::MAX)
    }
}

pub(super) fn parts(identity: &WorldIdentity) -> impl Iterator<Item = &String> {
    [&identity.shape, &identity.schema].into_iter().chain(&identity.generator)
}
