//! What a message says before its chunks.

use std::io::{self, Read, Write};

use hex_store::WorldIdentity;

use super::blocks::{BlockReader, BlockWriter};
use super::{Replica, ReplicaError};

/// Who a message is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A [`Replica`].
    Replica,
    /// A saved world, which ends with blobs.
    Save,
    /// The replica of what one player knows through fog.
    Player,
    /// A blob of a world's fog.
    SavedFog,
    /// A blob of rows.
    Rows,
    /// A saved crowd.
    Crowd,
}

/// The kinds of message by number: who each is for, and how many parts of an identity it has. A
/// delta has none, and a world with a generator has three.
const KINDS: [(Purpose, usize); 10] = [
    (Purpose::Replica, 0),
    (Purpose::Replica, 2),
    (Purpose::Replica, 3),
    (Purpose::Save, 2),
    (Purpose::Save, 3),
    (Purpose::Player, 0),
    (Purpose::Player, 2),
    (Purpose::SavedFog, 2),
    (Purpose::Rows, 2),
    (Purpose::Crowd, 2),
];

impl Purpose {
    /// The first version of the format that had messages for this purpose.
    fn version(self) -> u8 {
        match self {
            Self::Replica => 1,
            Self::Save => 2,
            Self::Player | Self::SavedFog | Self::Rows | Self::Crowd => 3,
        }
    }
}

/// What a snapshot, a delta or a saved world says about itself. A message whose content
/// disagrees with this is refused.
///
/// A client reads it to build the right world before joining, or to refuse a world larger than it
/// is willing to hold.
///
/// # Examples
///
/// ```
/// let mut world = hex_store::world_empty();
/// world.set_cell((2, 3), hex_core::Cell { color: 7, height: 0, age: 0 });
/// let info = hex_io::MessageInfo::read(&hex_io::world_to_bytes(&world)?[..])?;
/// assert_eq!((info.chunk_count, info.identity), (1, Some(world.identity())));
/// # Ok::<(), hex_io::ReplicaError>(())
/// ```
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
    pub(super) purpose: Purpose,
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

    /// The header of a message from `place`: a snapshot if it has an identity. Its tick and its
    /// decay steps are 0.
    #[doc(hidden)]
    pub fn new(
        purpose: Purpose,
        place: &Replica,
        identity: Option<WorldIdentity>,
        chunk_count: usize,
    ) -> Self {
        let (&Replica { stream, sequence, link }, chunk_count) = (place, chunk_count as u64);
        Self { identity, sequence, tick: 0, decay_steps: 0, chunk_count, purpose, stream, link }
    }

    #[doc(hidden)]
    pub fn parse(reader: &mut BlockReader<'_>) -> Result<Self, ReplicaError> {
        let kind = usize::try_from(reader.number()?).ok().and_then(|kind| KINDS.get(kind));
        let &(purpose, parts) = kind.ok_or(ReplicaError::Damaged("it is of no known kind"))?;
        let (stream, link) = (reader.word()?, reader.word()?);
        let (sequence, tick) = (reader.number()?, reader.number()?);
        let (decay_steps, chunk_count) = (reader.number()?, reader.number()?);
        let identity = match parts {
            0 => None,
            _ => Some(WorldIdentity {
                shape: reader.text()?,
                schema: reader.text()?,
                generator: (parts == 3).then(|| reader.text()).transpose()?,
            }),
        };
        Ok(Self { identity, sequence, tick, decay_steps, chunk_count, purpose, stream, link })
    }

    /// Starts a message.
    #[doc(hidden)]
    pub fn write<'w>(&self, output: &'w mut dyn Write) -> io::Result<BlockWriter<'w>> {
        let texts = || self.identity.iter().flat_map(parts);
        let kind = KINDS.iter().position(|&kind| kind == (self.purpose, texts().count()));
        let mut writer = BlockWriter::new(output, self.purpose.version())?;
        writer.number(kind.expect("only a world's own messages name a generator") as u64);
        writer.word(self.stream);
        writer.word(self.link);
        for number in [self.sequence, self.tick, self.decay_steps, self.chunk_count] {
            writer.number(number);
        }
        texts().try_for_each(|text| writer.counted(text.as_bytes()))?;
        Ok(writer)
    }

    /// Checks that the message is for `purpose`, and holds a whole world of this identity.
    #[doc(hidden)]
    pub fn check_whole(&self, purpose: Purpose, world: &WorldIdentity) -> Result<(), ReplicaError> {
        self.check_fog(purpose)?;
        match &self.identity {
            Some(identity) if self.purpose == purpose => Ok(identity.check(world)?),
            _ => Err(match purpose {
                Purpose::Replica | Purpose::Player => ReplicaError::NotASnapshot,
                Purpose::Save => ReplicaError::NotASave,
                Purpose::SavedFog => ReplicaError::OtherKind("a saved fog"),
                Purpose::Rows => ReplicaError::OtherKind("a list of rows"),
                Purpose::Crowd => ReplicaError::OtherKind("a saved crowd"),
            }),
        }
    }

    /// Refuses a player's message where a whole world's is wanted, and the reverse.
    #[doc(hidden)]
    pub fn check_fog(&self, purpose: Purpose) -> Result<(), ReplicaError> {
        match (self.purpose == Purpose::Player, purpose == Purpose::Player) {
            (true, false) => Err(ReplicaError::ForAPlayer),
            (false, true) => Err(ReplicaError::NotForAPlayer),
            _ => Ok(()),
        }
    }

    /// Where a replica stands once it has joined with this snapshot.
    #[doc(hidden)]
    pub fn place(&self) -> Replica {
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
