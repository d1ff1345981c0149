//! Applying one player's snapshots and deltas. A message is read into a copy of the knowledge, and
//! reaches the world only once all of it has been checked.

use std::sync::Arc;

use hex_core::{Bitboard, Cell, ChunkKey, Schema};
use hex_io::wire::{BlockReader, Purpose};
use hex_io::{MessageInfo, Replica, ReplicaError};
use hex_store::engine::Engine;
use hex_store::{Draft, HexWorld, Residency, StoreError};

use crate::chart::{Chart, Memory, resident};
use crate::{Knowledge, entries};

/// A client's copy of what its player knows, which follows a [`FogPublisher`](crate::FogPublisher).
///
/// It keeps the known cells in an ordinary world, for routes and drawing, in which unknown cells
/// are empty. That world has the server's shape and schema and no generator, under any residency.
/// Its cells must be changed only through the replica. Its tick and its blobs are the client's own.
///
/// The [publisher's example](crate::FogPublisher) shows both ends.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_fog::{Eye, Fog, FogPublisher, FogReplica};
/// # use hex_store::world_empty;
/// # let mut world = world_empty();
/// # let city = Cell { color: 7, height: 0, age: 0 };
/// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
/// # let mut publisher = FogPublisher::new(fog.knowledge(&world, 3)?, "room 1");
/// let mut client = world_empty();
/// let mut replica = FogReplica::join(&mut client, 3, &publisher.snapshot())?;
/// # world.set_cell((1, 0), city);
/// # fog.set_eye(17, Eye::new(3, (0, 0), 2))?;
/// # fog.update(&mut world)?;
/// replica.apply(&mut client, &publisher.delta(fog.knowledge(&world, 3)?)?)?;
/// assert_eq!(*replica.knowledge(), fog.knowledge(&world, 3)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct FogReplica<S: Schema = Cell> {
    knowledge: Knowledge<S>,
    place: Replica,
    /// The hash of the world's cells as the last message left them, unless its store failed then.
    hash: Option<u64>,
}

impl<S: Schema> FogReplica<S> {
    /// Makes `world` what `player` knows, from a snapshot. Whatever chunks it held before are gone.
    ///
    /// # Errors
    ///
    /// If the snapshot is for another player, is damaged, or is of another shape or schema; or if
    /// the world has a generator, or its store fails. The world is then as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Fog, FogPublisher, FogReplica};
    /// # use hex_store::world_empty;
    /// # let mut client = world_empty();
    /// # let world = world_empty();
    /// # let fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// # let publisher = FogPublisher::new(fog.knowledge(&world, 3)?, "room 1");
    /// let snapshot = publisher.snapshot(); // It is for player 3.
    /// assert!(FogReplica::join(&mut client, 4, &snapshot).is_err());
    /// assert_eq!(FogReplica::join(&mut client, 3, &snapshot)?.knowledge().player(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn join<R: Residency>(
        world: &mut HexWorld<R, S>,
        player: u16,
        mut snapshot: &[u8],
    ) -> Result<Self, ReplicaError> {
        let (info, reader) = open(&mut snapshot, player)?;
        let identity = Arc::new(world.identity());
        info.check_whole(Purpose::Player, &identity)?;
        let (mut chart, _) = read(world, Chart::default(), &info, reader)?;
        let mut keys = world.chunk_keys();
        keys.retain(|&key| chart.get(key).is_none());
        keys.extend(chart.keys());
        put_in(world, &mut chart, &keys)?;
        let knowledge = Knowledge::plain(&identity, player, chart);
        Ok(Self { knowledge, place: info.place(), hash: hash_cells(world).ok() })
    }

    /// As [`join`](Self::join), for a replica that has missed a delta or has diverged.
    ///
    /// # Errors
    ///
    /// As [`join`](Self::join), or if the snapshot is older than the replica or is from another
    /// publisher. The replica and the world are then as they were.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Fog, FogPublisher, FogReplica};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let mut client = world_empty();
    /// # let fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// # let mut publisher = FogPublisher::new(fog.knowledge(&world, 3)?, "room 1");
    /// # let mut replica = FogReplica::join(&mut client, 3, &publisher.snapshot())?;
    /// let _lost = publisher.delta(fog.knowledge(&world, 3)?)?;
    /// let next = publisher.delta(fog.knowledge(&world, 3)?)?;
    /// assert!(replica.apply(&mut client, &next).is_err());
    /// replica.rejoin(&mut client, &publisher.snapshot())?;
    /// assert_eq!(replica.sequence(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rejoin<R: Residency>(
        &mut self,
        world: &mut HexWorld<R, S>,
        snapshot: &[u8],
    ) -> Result<(), ReplicaError> {
        let player = self.knowledge.player;
        self.place.check_is_current(&open(&mut &*snapshot, player)?.0)?;
        Self::join(world, player, snapshot).map(|joined| *self = joined)
    }

    /// Applies the next delta.
    ///
    /// # Errors
    ///
    /// If the delta is for another player, or is damaged, foreign or out of sequence; or if the world
    /// has diverged, or its store fails. The replica and the world are then as they were.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Eye, Fog, FogPublisher, FogReplica};
    /// # use hex_store::world_empty;
    /// # let mut client = world_empty();
    /// # let city = Cell { color: 7, height: 0, age: 0 };
    /// # let mut world = world_empty();
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// # let mut publisher = FogPublisher::new(fog.knowledge(&world, 3)?, "room 1");
    /// # let mut replica = FogReplica::join(&mut client, 3, &publisher.snapshot())?;
    /// # world.set_cell((1, 0), city);
    /// # fog.set_eye(17, Eye::new(3, (0, 0), 2))?;
    /// # fog.update(&mut world)?;
    /// // On the server, player 3 has just seen a city at (1, 0).
    /// let delta = publisher.delta(fog.knowledge(&world, 3)?)?;
    /// replica.apply(&mut client, &delta)?;
    /// assert_eq!(client.get_cell((1, 0)), city);
    /// assert!(replica.apply(&mut client, &delta).is_err()); // Each is taken once.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn apply<R: Residency>(
        &mut self,
        world: &mut HexWorld<R, S>,
        mut delta: &[u8],
    ) -> Result<(), ReplicaError> {
        let (info, reader) = open(&mut delta, self.knowledge.player)?;
        self.place.check_is_next(&info)?;
        self.knowledge.identity.check(&world.identity())?;
        if self.hash != Some(hash_cells(world)?) {
            return Err(ReplicaError::Diverged);
        }
        let (mut chart, checksum) = read(world, self.knowledge.chart.clone(), &info, reader)?;
        let keys = chart.differences(&self.knowledge.chart);
        put_in(world, &mut chart, &keys)?;
        (self.knowledge.chart, self.place) = (chart, self.place.next(Some(checksum)));
        self.hash = hash_cells(world).ok();
        Ok(())
    }

    /// What the player knows, and which cells are in sight.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Eye, Fog, FogPublisher, FogReplica, Visibility};
    /// # use hex_store::world_empty;
    /// # let mut client = world_empty();
    /// # let mut world = world_empty();
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// # let mut publisher = FogPublisher::new(fog.knowledge(&world, 3)?, "room 1");
    /// # let mut replica = FogReplica::join(&mut client, 3, &publisher.snapshot())?;
    /// # let city = Cell { color: 7, height: 0, age: 0 };
    /// # world.set_cell((1, 0), city);
    /// # fog.set_eye(17, Eye::new(3, (0, 0), 2))?;
    /// # fog.update(&mut world)?;
    /// // On the server, player 3 has just seen a city at (1, 0).
    /// let delta = publisher.delta(fog.knowledge(&world, 3)?)?;
    /// replica.apply(&mut client, &delta)?;
    /// assert_eq!(replica.knowledge().visibility((1, 0)), Visibility::Visible);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn knowledge(&self) -> &Knowledge<S> {
        &self.knowledge
    }

    /// The number of the last delta that it has.
    pub fn sequence(&self) -> u64 {
        self.place.sequence()
    }
}

/// Reads the start of a message, which must be for this player.
fn open<'m>(
    message: &'m mut &[u8],
    expected: u16,
) -> Result<(MessageInfo, BlockReader<'m>), ReplicaError> {
    let mut reader = BlockReader::new(message)?;
    let info = MessageInfo::parse(&mut reader)?;
    info.check_fog(Purpose::Player)?;
    match reader.narrow()? {
        got if got == expected => Ok((info, reader)),
        got => Err(ReplicaError::OtherPlayer { expected, got }),
    }
}

/// Reads the rest of a message into `chart`. Gives that, and the message's checksum.
fn read<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    mut chart: Chart<S>,
    info: &MessageInfo,
    mut reader: BlockReader<'_>,
) -> Result<(Chart<S>, u64), ReplicaError> {
    entries::read(&mut chart, info.chunk_count, (world.shape(), world.blank_page()), &mut reader)?;
    Ok((chart, reader.finish()?))
}

/// Makes some chunks of the world those of the chart, all or nothing. The chart then shares the
/// world's planes, so that the cells are held once.
fn put_in<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    chart: &mut Chart<S>,
    keys: &[ChunkKey],
) -> Result<(), StoreError> {
    let (mut batch, mut cells) = (world.batch(&[])?, Draft::<S>::new());
    for &key in keys {
        let Some(memory) = chart.get(key) else {
            batch.remove(key);
            continue;
        };
        if resident(world, key)
            .is_none_or(|page| !world.has_chunk(key) || !page.shares(&memory.page))
        {
            memory.page.copy_to(cells.page_mut(), hex_core::FieldSet::ALL);
            batch.add_page(world, key, cells.page())?;
        }
    }
    world.apply(batch, world.tick());
    for &key in keys {
        if let Some((memory, page)) = chart.get(key).zip(resident(world, key)) {
            let page = memory.page.blend(&Bitboard::FULL, page, &Bitboard::EMPTY);
            chart.set(key, Some(Memory::new(page, memory.marks())));
        }
    }
    Ok(())
}

/// The world's hash, whatever its tick.
fn hash_cells<R: Residency, S: Schema>(world: &mut HexWorld<R, S>) -> Result<u64, StoreError> {
    let tick = world.tick();
    world.set_tick(0);
    let hash = world.content_hash();
    world.set_tick(tick);
    hash.map_err(Into::into)
}
