//! Making snapshots and deltas.
//!
//! A publisher holds a checkpoint of the world as of the last delta, and works out the next delta by
//! comparing that with a new one.

use std::fmt;
use std::io::Write;

use hex_core::{Cell, Schema, Shape, Unbounded};
use hex_store::{Checkpoint, Draft, HexWorld, Residency};

use super::base::{Base, copy_aged};
use super::error::store;
use super::header::Purpose;
use super::patch::{Entry, Patch};
use super::snapshot::write_chunks;
use super::{MessageInfo, Replica, ReplicaError};

/// Turns the changes to a world into one numbered series of deltas, for any number of
/// [`Replica`]s.
///
/// It holds a [`Checkpoint`] of the world as of the last delta, so that a delta names single cells.
/// That costs the old pages of the chunks that have changed since.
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
    /// The world as of the last delta.
    published: Checkpoint<H, S>,
    /// Where a replica that has every delta stands.
    replica: Replica,
}

impl<H: Shape, S: Schema> Publisher<H, S> {
    /// Starts from the world as it is now. `name` tells this publisher's deltas from those of
    /// others that start from the same cells.
    ///
    /// # Errors
    ///
    /// If the world's store fails as its [`content_hash`](HexWorld::content_hash) is taken.
    pub fn new<R: Residency<Shape = H>>(
        world: &HexWorld<R, S>,
        name: &str,
    ) -> Result<Self, ReplicaError> {
        let replica = Replica::start(name, world.content_hash().map_err(store)?);
        Ok(Self { published: world.checkpoint(), replica })
    }

    /// The next delta: what has changed in `world` since the last. Every replica needs every delta.
    ///
    /// It costs in proportion to the chunks that changed. If decay steps were undone, every age has
    /// changed, and it compares every chunk.
    ///
    /// # Errors
    ///
    /// If a store fails, or `world` has another shape or generator than at first. The changes then
    /// go into the next delta.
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
    /// assert_eq!(client.get_cell((2, 3)).color, 7);
    /// # Ok::<(), hex_io::ReplicaError>(())
    /// ```
    pub fn delta<R: Residency<Shape = H>>(
        &mut self,
        world: &HexWorld<R, S>,
    ) -> Result<Vec<u8>, ReplicaError> {
        self.published.identity().check(&world.identity())?;
        let (now, mut delta) = (world.checkpoint(), Vec::new());
        let link = self.write_delta(&now, &mut delta)?;
        self.replica = self.replica.next(Some(link));
        self.published = now;
        Ok(delta)
    }

    /// The world as of the last delta, for a replica to [`join`](Replica::join) with. The next
    /// delta brings it to the present, along with every other replica.
    ///
    /// # Errors
    ///
    /// If a sparse world's store fails.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_io::{Publisher, Replica};
    /// let (mut server, mut client) = (hex_store::world_empty(), hex_store::world_empty());
    /// let mut publisher = Publisher::new(&server, "room 1")?;
    /// server.set_cell((2, 3), hex_core::Cell { color: 7, height: 0, age: 0 });
    /// let mut replica = Replica::join(&mut client, &publisher.snapshot()?)?;
    /// assert_eq!(client.cell_count(), 0); // the edit comes with the next delta
    /// replica.apply(&mut client, &publisher.delta(&server)?)?;
    /// assert_eq!(client.cell_count(), 1);
    /// # Ok::<(), hex_io::ReplicaError>(())
    /// ```
    pub fn snapshot(&self) -> Result<Vec<u8>, ReplicaError> {
        let mut snapshot = Vec::new();
        self.write_snapshot(&mut snapshot).map(|()| snapshot)
    }

    /// As [`snapshot`](Self::snapshot), streamed, for a world too large for memory.
    ///
    /// # Errors
    ///
    /// If a sparse world's store fails, or `output` does.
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
    pub fn write_snapshot(&self, mut output: impl Write) -> Result<(), ReplicaError> {
        let world = &self.published;
        let mut writer = MessageInfo { identity: Some(world.identity()), ..self.info(world) }
            .write(&mut output)?;
        let chunks =
            world.chunk_keys().into_iter().filter_map(|key| world.read_chunk(key).transpose());
        write_chunks(chunks, &mut writer)?;
        Ok(writer.finish().map(drop)?)
    }

    fn info(&self, world: &Checkpoint<H, S>) -> MessageInfo {
        let info = MessageInfo::new(Purpose::Replica, &self.replica, None, world.chunk_count());
        MessageInfo { tick: world.tick(), ..info }
    }

    /// Writes the delta from the published world to `now`, and returns its checksum.
    fn write_delta(
        &self,
        now: &Checkpoint<H, S>,
        output: &mut Vec<u8>,
    ) -> Result<u64, ReplicaError> {
        let (then, steps) = (&self.published, now.decay_steps_since(&self.published));
        let mut keys = now.changed_chunks(then);
        if steps.is_none() {
            keys.extend(now.chunk_keys());
            keys.sort();
            keys.dedup();
        }
        let (sequence, decay_steps) = (self.replica.sequence + 1, steps.unwrap_or(0));
        let info = MessageInfo { sequence, decay_steps, ..self.info(now) };
        let (mut writer, mut patch) = (info.write(output)?, Patch::new());
        let mut base =
            Base::new(then.identity(), then.tick(), then.chunk_count(), then.cell_count());
        let [mut old_cells, mut new_cells] = [Draft::<S>::new(), Draft::new()];
        for key in keys {
            if now.has_chunk(key) {
                let old = then.read_chunk(key)?;
                copy_aged(old.clone(), info.ageing(), old_cells.page_mut());
                copy_aged(now.read_chunk(key)?, 0, new_cells.page_mut());
                let old_cell = |slot| hex_core::Planes::get(old_cells.page(), slot);
                if patch.compare(old_cell, new_cells.page()) || !then.has_chunk(key) {
                    base.add(old.as_ref());
                    patch.write(Some(Entry::Patch(key)), &mut writer);
                }
            } else {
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
        f.debug_struct("Publisher").field("shape", self.published.shape()).finish_non_exhaustive()
    }
}
