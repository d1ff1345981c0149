//! Telling the game what happened to chunks.

use bevy_ecs::lifecycle::Discard;
use bevy_ecs::prelude::*;
use hex_world::{ChunkKey, Residency, Schema};

use crate::PlaneWorld;

/// A chunk came into a sparse world's memory.
///
/// The messages about chunks are written once a frame, each world's in key order. They follow the
/// frame rate, so they are for what is shown and not for the simulation.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_ecs::prelude::Messages;
/// # use hex_bevy::{ChunkLoaded, ChunkLoader, PlanePlugin, PlaneWorld};
/// # use hex_world::SparseResident;
/// # use hex_world::prelude::{InChunk, ResidencyConfig, SparseResidentWorld, Terrain};
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanePlugin::<SparseResident>::default());
/// let config = ResidencyConfig::with_budget(1 << 20).generator(Terrain::new(7));
/// app.world_mut().spawn(PlaneWorld::<SparseResident>::new(SparseResidentWorld::new(config)?));
/// app.world_mut().spawn(ChunkLoader::new(1).at((40, 5)));
/// while app.world().resource::<Messages<ChunkLoaded>>().is_empty() {
///     app.update();
/// }
/// let mut messages = app.world_mut().resource_mut::<Messages<ChunkLoaded>>();
/// assert_eq!(messages.drain().next().unwrap().key, (40, 5).chunk_key());
/// # Ok::<(), hex_world::BoxError>(())
/// ```
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkLoaded {
    /// The entity of the world.
    pub world: Entity,
    /// The chunk.
    pub key: ChunkKey,
}

/// A chunk was created, written or removed, or a cell in it died. Mere ageing is not a change.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_ecs::prelude::Messages;
/// # use hex_bevy::{ChunkChanged, PlanePlugin, PlaneWorld};
/// # use hex_world::AlwaysResident;
/// # use hex_world::prelude::{Cell, InChunk, world_empty};
/// # let city = Cell { color: 3, height: 2, age: 0 };
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
/// # let map = app.world_mut().spawn(PlaneWorld::new(world_empty())).id();
/// app.world_mut().get_mut::<PlaneWorld<AlwaysResident>>(map).unwrap().set_cell((40, 0), city);
/// app.update();
/// let mut messages = app.world_mut().resource_mut::<Messages<ChunkChanged>>();
/// assert!(messages.drain().eq([ChunkChanged { world: map, key: (40, 0).chunk_key() }]));
/// ```
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkChanged {
    /// The entity of the world.
    pub world: Entity,
    /// The chunk.
    pub key: ChunkKey,
}

/// A chunk left a sparse world's memory.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_ecs::prelude::Messages;
/// # use hex_bevy::{ChunkEvicted, PlanePlugin, PlaneWorld};
/// # use hex_world::SparseResident;
/// # use hex_world::prelude::{Cell, InChunk, ResidencyConfig, SparseResidentWorld};
/// # let city = Cell { color: 3, height: 2, age: 0 };
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanePlugin::<SparseResident>::default());
/// let one_chunk = ResidencyConfig::with_budget(4096);
/// let mut world: PlaneWorld = PlaneWorld::new(SparseResidentWorld::new(one_chunk)?);
/// world.set_cell((0, 0), city)?;
/// world.set_cell((40, 0), city)?;
/// app.world_mut().spawn(world);
/// app.update();
/// let mut messages = app.world_mut().resource_mut::<Messages<ChunkEvicted>>();
/// assert_eq!(messages.drain().next().unwrap().key, (0, 0).chunk_key());
/// # Ok::<(), hex_world::BoxError>(())
/// ```
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkEvicted {
    /// The entity of the world.
    pub world: Entity,
    /// The chunk.
    pub key: ChunkKey,
}

/// Take every chunk as changed: the world was rolled back, replaced or removed, or more happened
/// in one frame than its change feed holds.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_ecs::prelude::Messages;
/// # use hex_bevy::{PlanePlugin, PlaneWorld, WorldReset};
/// # use hex_world::AlwaysResident;
/// # use hex_world::prelude::world_empty;
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
/// # let map = app.world_mut().spawn(PlaneWorld::new(world_empty())).id();
/// app.world_mut().entity_mut(map).insert(PlaneWorld::new(world_empty()));
/// let mut messages = app.world_mut().resource_mut::<Messages<WorldReset>>();
/// assert!(messages.drain().eq([WorldReset { world: map }]));
/// ```
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorldReset {
    /// The entity of the world.
    pub world: Entity,
}

pub(super) fn report_discarded<R: Residency, S: Schema>(
    discard: On<Discard<PlaneWorld<R, S>>>,
    mut resets: MessageWriter<WorldReset>,
) {
    resets.write(WorldReset { world: discard.entity });
}

pub(super) fn report<R: Residency, S: Schema>(
    mut worlds: Query<(Entity, &mut PlaneWorld<R, S>)>,
    mut loaded: MessageWriter<ChunkLoaded>,
    mut changed: MessageWriter<ChunkChanged>,
    mut evicted: MessageWriter<ChunkEvicted>,
    mut resets: MessageWriter<WorldReset>,
) {
    for (world, mut plane) in worlds.iter_mut().sort::<Entity>() {
        let plane = plane.bypass_change_detection();
        let Ok(changes) = plane.hosted.world.changes(&mut plane.reported) else {
            resets.write(WorldReset { world });
            continue;
        };
        loaded.write_batch(changes.loaded.into_iter().map(|key| ChunkLoaded { world, key }));
        changed.write_batch(changes.changed.into_iter().map(|key| ChunkChanged { world, key }));
        evicted.write_batch(changes.evicted.into_iter().map(|key| ChunkEvicted { world, key }));
    }
}
