//! Applying snapshots and deltas. A message goes into a batch as it is read, and the batch goes into
//! the world only once all of the message has been checked.

use std::io::Read;

use hex_core::Schema;
use hex_store::engine::Engine;
use hex_store::{Draft, HexWorld, Residency};
use xxhash_rust::xxh3::xxh3_64;

use super::base::{Base, copy_aged};
use super::blocks::BlockReader;
use super::error::store;
use super::header::Purpose;
use super::patch::{Entry, Patch};
use super::snapshot::{WRONG_COUNT, checked_key, read_world};
use super::{MessageInfo, ReplicaError};

/// How far a copy of a world has followed its [`Publisher`](super::Publisher).
///
/// The copy is an ordinary world, under any residency, with the original's shape, schema and
/// generator. It must be changed only through its replica.
///
/// # Examples
///
/// ```
/// # use hex_io::{Publisher, Replica};
/// let (mut server, mut client) = (hex_store::world_empty(), hex_store::world_empty());
/// let mut publisher = Publisher::new(&server, "room 1")?;
/// let mut replica = Replica::join(&mut client, &publisher.snapshot()?)?;
/// server.set_cell((2, 3), hex_core::Cell { color: 7, height: 0, age: 0 });
/// replica.apply(&mut client, &publisher.delta(&server)?)?;
/// assert_eq!((replica.sequence(), client.cell_count()), (1, 1));
/// # Ok::<(), hex_io::ReplicaError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replica {
    /// A hash of the publisher's name.
    pub(super) stream: u64,
    /// The number of the last delta.
    pub(super) sequence: u64,
    /// The checksum of the last delta.
    pub(super) link: u64,
}

impl Replica {
    /// Makes `world` equal to a snapshot. Whatever chunks it held before are gone.
    ///
    /// # Errors
    ///
    /// If the snapshot is damaged, or is of another shape, schema or generator, or the world's store
    /// fails. The world is then as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_io::{Publisher, Replica};
    /// let (mut server, mut client) = (hex_store::world_empty(), hex_store::world_empty());
    /// server.set_cell((2, 3), hex_core::Cell { color: 7, height: 0, age: 0 });
    /// let snapshot = Publisher::new(&server, "room 1")?.snapshot()?;
    /// Replica::join(&mut client, &snapshot)?;
    /// assert_eq!(client.get_cell((2, 3)).color, 7);
    /// # Ok::<(), hex_io::ReplicaError>(())
    /// ```
    pub fn join<R: Residency, S: Schema>(
        world: &mut HexWorld<R, S>,
        snapshot: &[u8],
    ) -> Result<Self, ReplicaError> {
        Self::join_from(world, snapshot)
    }

    /// As [`join`](Self::join), for a snapshot too large for memory. It is read to its end.
    ///
    /// # Errors
    ///
    /// As [`join`](Self::join), or if reading fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_io::{Publisher, Replica};
    /// let (mut server, mut client) = (hex_store::world_empty(), hex_store::world_empty());
    /// server.set_cell((2, 3), hex_core::Cell { color: 7, height: 0, age: 0 });
    /// let mut stream = Vec::new(); // or a file, or a socket
    /// Publisher::new(&server, "room 1")?.write_snapshot(&mut stream)?;
    /// Replica::join_from(&mut client, &stream[..])?;
    /// assert_eq!(client.content_hash(), server.content_hash());
    /// # Ok::<(), hex_io::ReplicaError>(())
    /// ```
    pub fn join_from<R: Residency, S: Schema>(
        world: &mut HexWorld<R, S>,
        mut snapshot: impl Read,
    ) -> Result<Self, ReplicaError> {
        read_world(world, &mut snapshot, Purpose::Replica).map(|info| info.place())
    }

    /// Applies the next delta. The world then has the `content_hash` that the original had when
    /// the delta was made.
    ///
    /// # Errors
    ///
    /// If the delta is damaged, foreign or out of sequence, the world has diverged, or its store
    /// fails. The replica and the world are then as they were.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_io::{Publisher, Replica};
    /// let (mut server, mut client) = (hex_store::world_empty(), hex_store::world_empty());
    /// let mut publisher = Publisher::new(&server, "room 1")?;
    /// let mut replica = Replica::join(&mut client, &publisher.snapshot()?)?;
    /// server.set_cell((2, 3), hex_core::Cell { color: 7, height: 0, age: 0 });
    /// let delta = publisher.delta(&server)?;
    /// replica.apply(&mut client, &delta)?;
    /// assert!(replica.apply(&mut client, &delta).is_err()); // each delta applies once
    /// # Ok::<(), hex_io::ReplicaError>(())
    /// ```
    pub fn apply<R: Residency, S: Schema>(
        &mut self,
        world: &mut HexWorld<R, S>,
        mut delta: &[u8],
    ) -> Result<(), ReplicaError> {
        let mut reader = BlockReader::new(&mut delta)?;
        let info = MessageInfo::parse(&mut reader)?;
        info.check_fog(Purpose::Replica)?;
        self.check_is_next(&info)?;
        let (mut batch, mut chunks) = (world.batch(&[])?, world.chunk_count() as u64);
        let mut base =
            Base::new(world.identity(), world.tick(), world.chunk_count(), world.cell_count());
        let (mut patch, mut cells) = (Patch::<S>::new(), Draft::<S>::new());
        let mut room = info.chunk_count.saturating_add(chunks);
        batch.age_by(info.ageing());
        while let Some(entry) = patch.read(&mut reader)? {
            let key = checked_key(entry, world.shape())?;
            room = room.checked_sub(1).ok_or(WRONG_COUNT)?;
            chunks -= u64::from(world.has_chunk(key));
            if entry == Entry::Remove(key) {
                batch.remove(key);
                continue;
            }
            let old = world.read_chunk(key).map_err(store)?;
            base.add(old.as_ref());
            copy_aged(old, info.ageing(), cells.page_mut());
            patch.apply(cells.page_mut());
            batch.add_page(world, key, cells.page())?;
            chunks += 1;
        }
        let (expected, checksum) = (reader.word()?, reader.finish()?);
        if base.hash() != expected {
            return Err(ReplicaError::Diverged);
        } else if chunks != info.chunk_count {
            return Err(WRONG_COUNT);
        }
        world.apply(batch, info.tick);
        (self.sequence, self.link) = (info.sequence, checksum);
        Ok(())
    }

    /// The number of the last delta that it has.
    pub fn sequence(&self) -> u64 {
        self.sequence
    }

    /// The replica as bytes. Committed as a blob with its world, they let it go on after a restart.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_io::{Publisher, Replica};
    /// # let snapshot = Publisher::new(&hex_store::world_empty(), "room 1")?.snapshot()?;
    /// let replica = Replica::join(&mut hex_store::world_empty(), &snapshot)?;
    /// assert_eq!(Replica::from_bytes(&replica.to_bytes()), Some(replica));
    /// # Ok::<(), hex_io::ReplicaError>(())
    /// ```
    pub fn to_bytes(&self) -> [u8; 24] {
        let words = [self.stream, self.sequence, self.link].map(u64::to_le_bytes);
        std::array::from_fn(|i| words.as_flattened()[i])
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, or gives `None` if the length is wrong.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (&[stream, sequence, link], []) = bytes.as_chunks() else { return None };
        let [stream, sequence, link] = [stream, sequence, link].map(u64::from_le_bytes);
        Some(Self { stream, sequence, link })
    }

    /// The position in a series of deltas that a saved world's header gives, as it is in no series.
    #[doc(hidden)]
    pub const NOWHERE: Self = Self { stream: 0, sequence: 0, link: 0 };

    /// The start of a publisher's deltas. `link` is a hash of what it starts from.
    #[doc(hidden)]
    pub fn start(name: &str, link: u64) -> Self {
        Self { stream: xxh3_64(name.as_bytes()), sequence: 0, link }
    }

    /// The replica one delta further on. `link` is that delta's checksum. With `None` the old
    /// checksum stays, which is the form that the delta's own header has.
    #[doc(hidden)]
    #[must_use]
    pub fn next(&self, link: Option<u64>) -> Self {
        Self { sequence: self.sequence.wrapping_add(1), link: link.unwrap_or(self.link), ..*self }
    }

    /// Checks that a snapshot is from the same publisher, and is no older than the replica.
    #[doc(hidden)]
    pub fn check_is_current(&self, info: &MessageInfo) -> Result<(), ReplicaError> {
        if info.stream != self.stream {
            Err(ReplicaError::Foreign)
        } else if info.sequence < self.sequence {
            Err(ReplicaError::Stale { has: self.sequence, got: info.sequence })
        } else {
            Ok(())
        }
    }

    /// Checks that a message is the delta that comes next.
    #[doc(hidden)]
    pub fn check_is_next(&self, info: &MessageInfo) -> Result<(), ReplicaError> {
        let expected = self.sequence.wrapping_add(1);
        if info.identity.is_some() {
            Err(ReplicaError::NotADelta)
        } else if info.stream == self.stream && info.sequence != expected {
            Err(ReplicaError::OutOfSequence { expected, got: info.sequence })
        } else if (info.stream, info.link) != (self.stream, self.link) {
            Err(ReplicaError::Foreign)
        } else {
            Ok(())
        }
    }
}
