//! Applying snapshots and deltas: one pass checks the whole message, and a second writes it.

use std::io::{Cursor, Read, Seek, SeekFrom};

use hex_core::{Page, Planes, Schema, Shape};
use hex_store::engine::Engine;
use hex_store::{Draft, HexWorld, Residency};

use super::MessageInfo;
use super::ReplicaError::{self, Damaged};
use super::base::Base;
use super::blocks::BlockReader;
use super::error::store;
use super::patch::{Entry, Patch};

/// How far a copy of a world has followed its [`Publisher`](super::Publisher).
///
/// The copy is an ordinary world, under any residency, with the original's shape, schema and
/// generator. It must be changed only through its replica.
///
/// See the [publisher's example](super::Publisher).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replica {
    pub(super) stream: u64,
    pub(super) sequence: u64,
    /// The checksum of the last delta.
    pub(super) link: u64,
}

/// What a world keeps while a message is half applied.
struct Interrupted {
    checksum: u64,
    entries_done: usize,
}

impl Replica {
    /// Makes `world` equal to a snapshot. Whatever it held before is gone.
    ///
    /// # Errors
    ///
    /// If the snapshot is damaged, or is of another shape, schema or generator; the world is then
    /// unchanged. Or if the world's store fails; see [`ReplicaError::Store`].
    pub fn join<R: Residency, S: Schema>(
        world: &mut HexWorld<R, S>,
        snapshot: &[u8],
    ) -> Result<Self, ReplicaError> {
        Self::join_from(world, Cursor::new(snapshot))
    }

    /// As [`join`](Self::join), for a snapshot too large for memory. It is read twice, from where
    /// `snapshot` stands to its end.
    ///
    /// # Errors
    ///
    /// As [`join`](Self::join), or if reading fails. If that happens on the second reading, the
    /// world must join again.
    pub fn join_from<R: Residency, S: Schema>(
        world: &mut HexWorld<R, S>,
        mut snapshot: impl Read + Seek,
    ) -> Result<Self, ReplicaError> {
        let start = snapshot.stream_position()?;
        let mut reader = BlockReader::new(&mut snapshot)?;
        let info = MessageInfo::parse(&mut reader)?;
        info.identity.as_ref().ok_or(ReplicaError::NotASnapshot)?.check(&world.identity())?;
        let entries = check_entries::<S>(&mut reader, world.shape(), info.chunk_count)?;
        let checksum = reader.finish()?;
        if entries.iter().filter(|entry| matches!(entry, Entry::Patch(_))).count() as u64
            != info.chunk_count
        {
            return Err(WRONG_COUNT);
        }

        snapshot.seek(SeekFrom::Start(start))?;
        world.resume(|_: &Interrupted| true)?;
        if let Err(error) = write_snapshot(world, &mut snapshot, &entries) {
            world.suspend(Box::new(Interrupted { checksum, entries_done: 0 }));
            return Err(error);
        }
        world.set_tick(info.tick);
        Ok(info.place())
    }

    /// Applies the next delta. The world then has the `content_hash` that the original had when
    /// the delta was made.
    ///
    /// # Errors
    ///
    /// If the delta is damaged, foreign or out of sequence, or the world has diverged; the world
    /// is then unchanged. Or if the world's store fails; see [`ReplicaError::Store`].
    pub fn apply<R: Residency, S: Schema>(
        &mut self,
        world: &mut HexWorld<R, S>,
        delta: &[u8],
    ) -> Result<(), ReplicaError> {
        self.advance(world, delta, true)
    }

    /// A publisher need not check the base of its shadow, which it has only just hashed.
    pub(super) fn advance<R: Residency, S: Schema>(
        &mut self,
        world: &mut HexWorld<R, S>,
        delta: &[u8],
        checks_base: bool,
    ) -> Result<(), ReplicaError> {
        let mut input = delta;
        let mut reader = BlockReader::new(&mut input)?;
        let info = MessageInfo::parse(&mut reader)?;
        self.check_is_next(&info)?;
        let most = info.chunk_count.saturating_add(world.chunk_count() as u64);
        let entries = check_entries::<S>(&mut reader, world.shape(), most)?;
        let (base, checksum) = (reader.word()?, reader.finish()?);

        let mut progress = match world.resume(|step: &Interrupted| step.checksum == checksum)? {
            Some(progress) => progress,
            None => {
                if checks_base {
                    check_base(world, &entries, base, info.chunk_count)?;
                }
                world.age_by(info.ageing())?;
                Box::new(Interrupted { checksum, entries_done: 0 })
            }
        };
        if let Err(error) = write_delta(world, delta, &mut progress.entries_done) {
            world.suspend(progress);
            return Err(error);
        }
        world.set_tick(info.tick);
        (self.sequence, self.link) = (info.sequence, checksum);
        Ok(())
    }

    /// The number of the last delta that it has.
    pub fn sequence(&self) -> u64 {
        self.sequence
    }

    /// The replica as bytes. Committed as a blob with its world, they let it go on after a restart.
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

    fn check_is_next(&self, info: &MessageInfo) -> Result<(), ReplicaError> {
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

const WRONG_COUNT: ReplicaError = Damaged("its count of chunks is wrong");

/// Reads all the entries, of which there may be at `most` so many, and keeps what each does.
fn check_entries<S: Schema>(
    reader: &mut BlockReader<'_>,
    shape: &impl Shape,
    most: u64,
) -> Result<Vec<Entry>, ReplicaError> {
    let (mut patch, mut entries) = (Patch::<S>::new(), Vec::new());
    while let Some(entry) = patch.read(reader)? {
        if !shape.touches(entry.key()) {
            return Err(Damaged("a chunk is outside the world's shape"));
        } else if entries.len() as u64 == most {
            return Err(WRONG_COUNT);
        }
        entries.push(entry);
    }
    Ok(entries)
}

fn check_base<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    entries: &[Entry],
    expected: u64,
    chunks_after: u64,
) -> Result<(), ReplicaError> {
    let (mut base, mut chunks) = (Base::new(world), world.chunk_count() as u64);
    for &entry in entries {
        if let Entry::Patch(key) = entry {
            base.read(world, key)?;
            base.add();
            chunks += 1;
        }
        chunks -= u64::from(world.has_chunk(entry.key()));
    }
    if base.hash() != expected {
        return Err(ReplicaError::Diverged);
    }
    if chunks == chunks_after { Ok(()) } else { Err(WRONG_COUNT) }
}

fn write_snapshot<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    snapshot: &mut dyn Read,
    entries: &[Entry],
) -> Result<(), ReplicaError> {
    for key in world.chunk_keys() {
        if entries.binary_search_by_key(&key, |entry| entry.key()).is_err() {
            world.remove_chunk(key).map_err(store)?;
        }
    }
    let (mut reader, mut patch, mut draft) =
        (BlockReader::new(snapshot)?, Patch::<S>::new(), Draft::new());
    MessageInfo::parse(&mut reader)?;
    while let Some(entry) = patch.read(&mut reader)? {
        Page::<S>::clear(draft.page_mut());
        patch.apply(draft.page_mut());
        world.replace_chunk(entry.key(), &mut draft).map_err(store)?;
    }
    Ok(())
}

/// Writes the entries after those `done`, and counts them.
fn write_delta<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    mut delta: &[u8],
    done: &mut usize,
) -> Result<(), ReplicaError> {
    let (mut reader, mut patch) = (BlockReader::new(&mut delta)?, Patch::<S>::new());
    MessageInfo::parse(&mut reader)?;
    for _ in 0..*done {
        patch.read(&mut reader)?;
    }
    while let Some(entry) = patch.read(&mut reader)? {
        match entry {
            Entry::Remove(key) => drop(world.remove_chunk(key).map_err(store)?),
            Entry::Patch(key) => patch.apply(&mut *world.chunk_mut(key).map_err(store)?),
        }
        *done += 1;
    }
    Ok(())
}
