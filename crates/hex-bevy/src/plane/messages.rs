//! Telling the game what happened to chunks.

use bevy_ecs::lifecycle::Discard;
use bevy_ecs::prelude::*;
use hex_world::{ChunkKey, Residency, Schema};

use crate::PlaneWorld;

/// A chunk came into a sparse world's memory.
///
/// The messages about chunks are written once a frame, each world's in key order. They follow the
/// frame rate, so they are for what is shown and not for the simulation.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkLoaded {
    /// The entity of the world.
    pub world: Entity,
    /// The chunk.
    pub key: ChunkKey,
}

/// A chunk was created, written or removed, or a cell in it died. Mere ageing is not a change.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkChanged {
    /// The entity of the world.
    pub world: Entity,
    /// The chunk.
    pub key: ChunkKey,
}

/// A chunk left a sparse world's memory.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkEvicted {
    /// The entity of the world.
    pub world: Entity,
    /// The chunk.
    pub key: ChunkKey,
}

/// Take every chunk as changed: the world was rolled back, replaced or removed, or more happened
/// in one frame than its change feed holds.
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
