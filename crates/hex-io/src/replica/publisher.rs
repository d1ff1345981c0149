//! Making snapshots and deltas.
//!
//! The change feed says which chunks changed, but not which cells. So a publisher keeps a *shadow*:
//! a replica of its own, which each delta is worked out against and then applied to.

use std::fmt;
use std::io::Write;

use hex_core::{Cell, ChunkKey, Planes, Schema, Shape, Unbounded};
use hex_store::engine::{Engine, aged};
use hex_store::{
    BackingStore, ChangeCursor, Draft, HexWorld, Residency, ResidencyConfig, SparseResidentWorld,
    StoreError,
};
use xxhash_rust::xxh3::xxh3_64;

use super::base::Base;
use super::blocks::BlockWriter;
use super::error::store;
use super::patch::{Entry, Patch};
use super::{MessageInfo, Replica, ReplicaError};

/// How much of a sparse world's shadow is in memory.
const SHADOW_BYTES: usize = 1 << 20;

/// Turns the changes to a world into one numbered series of deltas, for any number of
/// [`Replica`]s.
///
/// It keeps a copy of the world as of the last delta, so that a delta names single cells. The copy
/// of a sparse world is in the world's spill folder, with 1 MiB of it in memory.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_io::{Publisher, Replica};
///
/// let (mut server, mut client) = (hex_store::world_empty(), hex_store::world_empty());
/// let mut publisher = Publisher::new(&server, "room 1")?;
/// let mut replica = Replica::join(&mut client, &publisher.snapshot()?)?;
///
/// server.set_cell((-1, 5), Cell { color: 3, height: 0, age: 0 });
/// replica.apply(&mut client, &publisher.delta(&server)?)?;
/// assert_eq!(client.content_hash(), server.content_hash());
/// # Ok::<(), hex_io::ReplicaError>(())
/// ```
pub struct Publisher<H: Shape = Unbounded, S: Schema = Cell> {
    shadow: SparseResidentWorld<H, S>,
    replica: Replica,
    /// The last delta, until the shadow has it. It is applied by the next call, so that a failure
    /// never swallows a delta.
    unapplied: Option<Vec<u8>>,
    cursor: ChangeCursor,
    decay_steps: u64,
}

impl<H: Shape, S: Schema> Publisher<H, S> {
    /// Starts from the world as it is now, and reads all of it. `name` tells this publisher's
    /// deltas from those of others that start from the same cells.
    ///
    /// # Errors
    ///
    /// If the world's store or the temporary file fails.
    pub fn new<R: Residency<Shape = H>>(
        world: &HexWorld<R, S>,
        name: &str,
    ) -> Result<Self, ReplicaError> {
        let mut config = if R::EVICTS {
            ResidencyConfig::with_budget(SHADOW_BYTES.max(S::PAGE_BYTE_SIZE))
                .spill_folder(world.residency().spill_folder())
        } else {
            ResidencyConfig::with_budget(usize::MAX).store(Unused)
        };
        if let Some(generator) = world.generator() {
            config = config.generator(generator.clone());
        }
        let (mut shadow, mut draft) =
            (SparseResidentWorld::with_shape(*world.shape(), config)?, Draft::new());
        for chunk in world.chunks() {
            let chunk = chunk.map_err(store)?;
            chunk.copy_to(draft.page_mut());
            shadow.replace_chunk(chunk.key(), &mut draft)?;
        }
        shadow.set_tick(world.tick());
        let (stream, link) = (xxh3_64(name.as_bytes()), shadow.content_hash()?);
        Ok(Self {
            shadow,
            replica: Replica { stream, sequence: 0, link },
            unapplied: None,
            cursor: world.change_cursor(),
            decay_steps: world.decay_steps(),
        })
    }

    /// The next delta: what has changed in `world` since the last. Every replica needs every delta.
    ///
    /// It costs in proportion to the chunks that changed. After a roll-back, or more changes than
    /// the world's feed holds, it compares every chunk, and replicas follow as usual.
    ///
    /// # Errors
    ///
    /// If a store fails, or `world` has another shape or generator than at first. The changes then
    /// go into the next delta.
    pub fn delta<R: Residency<Shape = H>>(
        &mut self,
        world: &HexWorld<R, S>,
    ) -> Result<Vec<u8>, ReplicaError> {
        world.usable()?;
        self.shadow.identity().check(&world.identity())?;
        self.catch_up()?;
        let mut cursor = self.cursor.clone();
        let keys = world.changes(&mut cursor).map(|changes| changes.changed).unwrap_or_else(|_| {
            let mut keys = [self.shadow.chunk_keys(), world.chunk_keys()].concat();
            keys.sort_unstable();
            keys.dedup();
            keys
        });
        let info = MessageInfo {
            sequence: self.replica.sequence + 1,
            decay_steps: world.decay_steps().saturating_sub(self.decay_steps),
            ..self.info(world)
        };
        let mut delta = Vec::new();
        self.write_delta(world, &info, &keys, BlockWriter::new(&mut delta)?)?;
        (self.cursor, self.decay_steps) = (cursor, world.decay_steps());
        self.unapplied = Some(delta.clone());
        Ok(delta)
    }

    /// The world as of the last delta, for a replica to [`join`](Replica::join) with. The next
    /// delta brings it to the present, along with every other replica.
    ///
    /// # Errors
    ///
    /// If the temporary file fails.
    pub fn snapshot(&mut self) -> Result<Vec<u8>, ReplicaError> {
        let mut snapshot = Vec::new();
        self.write_snapshot(&mut snapshot).map(|()| snapshot)
    }

    /// As [`snapshot`](Self::snapshot), streamed, for a world too large for memory.
    ///
    /// # Errors
    ///
    /// If the temporary file or `output` fails.
    pub fn write_snapshot(&mut self, mut output: impl Write) -> Result<(), ReplicaError> {
        self.catch_up()?;
        let (mut writer, mut patch) = (BlockWriter::new(&mut output)?, Patch::new());
        let identity = Some(self.shadow.identity());
        MessageInfo { identity, ..self.info(&self.shadow) }.write(&mut writer);
        let mut cells = Draft::<S>::new();
        for chunk in self.shadow.chunks() {
            let chunk = chunk?;
            chunk.copy_to(cells.page_mut());
            patch.compare(|_| S::EMPTY, cells.page());
            patch.write(Some(Entry::Patch(chunk.key())), &mut writer);
            writer.drain()?;
        }
        patch.write(None, &mut writer);
        Ok(writer.finish()?)
    }

    fn catch_up(&mut self) -> Result<(), ReplicaError> {
        if let Some(delta) = &self.unapplied {
            self.replica.advance(&mut self.shadow, delta, false)?;
            self.unapplied = None;
        }
        Ok(())
    }

    fn info<R: Residency>(&self, world: &HexWorld<R, S>) -> MessageInfo {
        let Replica { stream, sequence, link } = self.replica;
        let (tick, chunk_count) = (world.tick(), world.chunk_count() as u64);
        MessageInfo { identity: None, sequence, tick, decay_steps: 0, chunk_count, stream, link }
    }

    fn write_delta<R: Residency>(
        &self,
        world: &HexWorld<R, S>,
        info: &MessageInfo,
        keys: &[ChunkKey],
        mut writer: BlockWriter<'_>,
    ) -> Result<(), ReplicaError> {
        info.write(&mut writer);
        let (mut patch, mut base, mut cells) =
            (Patch::new(), Base::new(&self.shadow), Draft::<S>::new());
        for &key in keys {
            let existed = self.shadow.has_chunk(key);
            let new = world.has_chunk(key).then(|| world.read_chunk(key).map_err(store));
            if let Some(new) = new.transpose()?.flatten() {
                new.copy_to(cells.page_mut());
                let old = base.read(&self.shadow, key)?;
                let ageing = if existed { info.ageing() } else { 0 };
                if patch.compare(|slot| aged(old.get(slot), ageing), cells.page()) || !existed {
                    base.add();
                    patch.write(Some(Entry::Patch(key)), &mut writer);
                }
            } else if existed {
                patch.write(Some(Entry::Remove(key)), &mut writer);
            }
            writer.drain()?;
        }
        patch.write(None, &mut writer);
        writer.word(base.hash());
        Ok(writer.finish()?)
    }
}

impl<H: Shape, S: Schema> fmt::Debug for Publisher<H, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Publisher").field("shape", self.shadow.shape()).finish_non_exhaustive()
    }
}

/// The store of a shadow that has no budget, and so never evicts.
struct Unused;

impl BackingStore for Unused {
    fn read_page(&self, _: ChunkKey, _: &mut [u8]) -> Result<(), StoreError> {
        unreachable!("no page is evicted")
    }

    fn write_page(&self, _: ChunkKey, _: &[u8]) -> Result<(), StoreError> {
        unreachable!("no page is evicted")
    }

    fn remove_page(&self, _: ChunkKey) -> Result<(), StoreError> {
        Ok(())
    }
}
