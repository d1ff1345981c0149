//! What a message says before its chunks.

use std::io::{self, Read, Write};

use hex_store::WorldIdentity;

use super::blocks::{BlockReader, BlockWriter, VERSION};
use super::{Replica, ReplicaError};

const DELTA: u64 = 0;
const SNAPSHOT: u64 = 1;
const SNAPSHOT_WITH_SCENERY: u64 = 2;
const SAVE: u64 = 3;
const SAVE_WITH_SCENERY: u64 = 4;

/// What a snapshot, a delta or a saved world says about itself. Applying it holds it to this.
///
/// A client reads it to build the right world before joining, or to refuse a world larger than it
/// is willing to hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MessageInfo {
    /// What the world that joins or loads must have. `None` for a delta.
    pub identity: Option<WorldIdentity>,
    /// The number of a delta, from 1; for a snapshot, that of the last delta in it.
    pub sequence: u64,
    /// The world's tick afterwards.
    pub tick: u64,
    /// The decay steps taken since the delta before. 0 for a snapshot.
    pub decay_steps: u64,
    /// The number of chunks in the world afterwards.
    pub chunk_count: u64,
    /// Whether it is a saved world, which ends with blobs.
    pub(super) is_save: bool,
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
        let (is_save, has_scenery) =
            (kind >= SAVE, matches!(kind, SNAPSHOT_WITH_SCENERY | SAVE_WITH_SCENERY));
        let identity = match kind {
            DELTA => None,
            SNAPSHOT..=SAVE_WITH_SCENERY => Some(WorldIdentity {
                shape: reader.text()?,
                schema: reader.text()?,
                generator: has_scenery.then(|| reader.text()).transpose()?,
            }),
            _ => return Err(ReplicaError::Damaged("it is of no known kind")),
        };
        Ok(Self { identity, sequence, tick, decay_steps, chunk_count, is_save, stream, link })
    }

    /// Starts a message.
    pub(super) fn write<'w>(&self, output: &'w mut dyn Write) -> io::Result<BlockWriter<'w>> {
        let mut writer = BlockWriter::new(output, if self.is_save { VERSION } else { 1 })?;
        writer.number(
            match (self.identity.as_ref().map(|it| it.generator.is_some()), self.is_save) {
                (None, _) => DELTA,
                (Some(false), false) => SNAPSHOT,
                (Some(true), false) => SNAPSHOT_WITH_SCENERY,
                (Some(false), true) => SAVE,
                (Some(true), true) => SAVE_WITH_SCENERY,
            },
        );
        writer.word(self.stream);
        writer.word(self.link);
        for number in [self.sequence, self.tick, self.decay_steps, self.chunk_count] {
            writer.number(number);
        }
        self.identity
            .iter()
            .flat_map(parts)
            .try_for_each(|text| writer.counted(text.as_bytes()))?;
        Ok(writer)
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
