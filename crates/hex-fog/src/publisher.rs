//! Making one player's snapshots and deltas.

use std::io::{self, Write};

use hex_core::{Cell, Schema};
use hex_io::wire::Purpose;
use hex_io::{MessageInfo, Replica, ReplicaError};

use crate::{Knowledge, entries};

/// Turns one player's [`Knowledge`] into a numbered series of deltas for a
/// [`FogReplica`](crate::FogReplica).
///
/// It never sees the world. Its bytes depend only on its name, the player's number, the world's
/// shape and schema, and the knowledge that it is given, after hiding.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_fog::{Eye, Fog, FogPublisher, FogReplica};
///
/// let (mut server, mut client) = (hex_store::world_empty(), hex_store::world_empty());
/// let mut fog = Fog::new(&server, |_, _| false);
/// let mut publisher = FogPublisher::new(fog.knowledge(&server, 3)?, "room 1");
/// let mut replica = FogReplica::join(&mut client, 3, &publisher.snapshot())?;
///
/// server.set_cell((1, 0), Cell { color: 1, height: 0, age: 0 });
/// server.set_cell((9, 0), Cell { color: 2, height: 0, age: 0 });
/// fog.set_eye(7, Eye::new(3, (0, 0), 4))?;
/// fog.update(&mut server)?;
/// replica.apply(&mut client, &publisher.delta(fog.knowledge(&server, 3)?)?)?;
/// assert_eq!((client.get_cell((1, 0)).color, client.get_cell((9, 0)).color), (1, 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct FogPublisher<S: Schema = Cell> {
    published: Knowledge<S>,
    /// Where a replica that has every delta stands.
    place: Replica,
}

impl<S: Schema> FogPublisher<S> {
    /// Starts from what a player knows now, and reads all of that once. `name` tells this
    /// publisher's messages from those of other games.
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
    /// let publisher = FogPublisher::new(fog.knowledge(&world, 3)?, "room 1");
    /// let replica = FogReplica::join(&mut client, 3, &publisher.snapshot())?;
    /// assert_eq!(replica.sequence(), 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(knowledge: Knowledge<S>, name: &str) -> Self {
        let link = write(None, &knowledge, &Replica::start(name, 0), &mut io::sink());
        Self { published: knowledge, place: Replica::start(name, link) }
    }

    /// The player that it sends to.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Fog, FogPublisher};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// let publisher = FogPublisher::new(fog.knowledge(&world, 3)?, "room 1");
    /// assert_eq!(publisher.player(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn player(&self) -> u16 {
        self.published.player
    }

    /// The next delta: how `knowledge` differs from the last that it was given. That may be less, as
    /// after an undo. It costs the chunks that differ.
    ///
    /// # Errors
    ///
    /// If the knowledge is another player's, or of a world of another shape.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Eye, Fog, FogPublisher, FogReplica};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let mut client = world_empty();
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// # let mut publisher = FogPublisher::new(fog.knowledge(&world, 3)?, "room 1");
    /// # let mut replica = FogReplica::join(&mut client, 3, &publisher.snapshot())?;
    /// fog.set_eye(17, Eye::new(3, (0, 0), 1))?;
    /// fog.update(&mut world)?;
    /// let delta = publisher.delta(fog.knowledge(&world, 3)?)?;
    /// replica.apply(&mut client, &delta)?;
    /// assert_eq!(replica.knowledge().cells().count(), 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn delta(&mut self, knowledge: Knowledge<S>) -> Result<Vec<u8>, ReplicaError> {
        if knowledge.player != self.player() {
            return Err(ReplicaError::OtherPlayer {
                expected: self.player(),
                got: knowledge.player,
            });
        } else if knowledge.identity != self.published.identity {
            self.published.identity.check(&knowledge.identity)?;
        }
        let mut delta = Vec::new();
        let link = write(Some(&self.published), &knowledge, &self.place.next(None), &mut delta);
        (self.published, self.place) = (knowledge, self.place.next(Some(link)));
        Ok(delta)
    }

    /// All that the player knew as of the last delta, remembered cells included, to
    /// [`join`](crate::FogReplica::join) or [`rejoin`](crate::FogReplica::rejoin) with.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_fog::{Eye, Fog, FogPublisher, FogReplica, Visibility};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let mut client = world_empty();
    /// # let mut fog = Fog::new(&world, (|_, _| false) as fn(Axial, Cell) -> bool);
    /// # let mut publisher = FogPublisher::new(fog.knowledge(&world, 3)?, "room 1");
    /// fog.glance(Eye::new(3, (0, 0), 1))?;
    /// fog.update(&mut world)?;
    /// publisher.delta(fog.knowledge(&world, 3)?)?;
    ///
    /// let latecomer = FogReplica::join(&mut client, 3, &publisher.snapshot())?;
    /// assert_eq!(latecomer.knowledge().visibility((0, 0)), Visibility::Remembered);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn snapshot(&self) -> Vec<u8> {
        let mut snapshot = Vec::new();
        write(None, &self.published, &self.place, &mut snapshot);
        snapshot
    }
}

/// Writes a delta from `old`, or with `None` a snapshot, to memory. Returns its checksum.
fn write<S: Schema>(
    old: Option<&Knowledge<S>>,
    new: &Knowledge<S>,
    place: &Replica,
    output: &mut dyn Write,
) -> u64 {
    let identity = old.is_none().then(|| (*new.identity).clone());
    let info = MessageInfo::new(Purpose::Player, place, identity, new.chart.count());
    let written = info.write(output).and_then(|mut writer| {
        writer.number(new.player.into());
        entries::write(old.unwrap_or(&new.blank()), new, &mut writer)?;
        writer.finish()
    });
    written.expect("writing to memory does not fail")
}
