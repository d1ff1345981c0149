//! Keeping one mesh for each chunk that a loader reaches.

use std::any::Any;
use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bevy_tasks::futures::check_ready;
use bevy_tasks::{AsyncComputeTaskPool, Task};
use hex_world::{ChangeCursor, ChunkKey, ChunkRef, Focus, HexWorld, Residency, Schema, Shape};

use super::prisms::{fingerprint, mesh_tiles, tiles};
use crate::{MeshData, MeshOrigin, PlaneLayout, PlaneLook, PlaneWorld};

/// The most meshes that one world has under way, which bounds the work of a frame.
const MAX_BUILDS: usize = 32;

/// How many cells beyond a loader's reach a mesh is kept, so that a camera that wavers rebuilds
/// nothing.
const SLACK: u32 = 8;

/// Marks the child of a world's entity that shows this chunk.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkMesh(pub ChunkKey);

/// The state of a world's meshes. It comes with a [`PlaneLook`].
#[derive(Component, Debug, Default)]
pub struct PlaneMeshes {
    chunks: BTreeMap<ChunkKey, Shown>,
    foci: Vec<Focus>,
    cursor: Option<ChangeCursor>,
    /// The [`PlaneLook`] as it was when it last changed.
    look: Option<Box<dyn Any + Send + Sync>>,
    frame: u64,
    pending: usize,
    built: u64,
}

/// The mesh of one chunk, and the work that it needs.
#[derive(Debug, Default)]
struct Shown {
    entity: Option<Entity>,
    /// Gives a new mesh with its fingerprint, or `None` if the one on show is still right.
    build: Option<Task<Option<(MeshData, u64)>>>,
    /// The fingerprint of the tiles on show.
    fingerprint: u64,
    /// The frame since which it has needed a build that has not begun.
    stale_since: Option<u64>,
    /// The frame since which its cells have aged without the look being asked whether that shows.
    aged_since: Option<u64>,
    /// The chunk's distance from the nearest loader, in cells.
    distance: u64,
}

impl PlaneMeshes {
    /// The number of chunks that have a mesh.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{ChunkLoader, PlaneLook, PlaneMeshes, PlanePlugin, PlaneWorld, Tile};
    /// # use hex_world::AlwaysResident;
    /// # use hex_world::prelude::{Cell, world_empty};
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
    /// # let look = PlaneLook::new(|_, cell: Cell| {
    /// #     (cell.color != 0).then(|| Tile { color: [90, 160, 70], height: cell.height.into() })
    /// # });
    /// # let mut world = world_empty();
    /// # world.set_cell((0, 0), Cell { color: 3, height: 2, age: 0 });
    /// # let map = app.world_mut().spawn((PlaneWorld::new(world), look)).id();
    /// # app.world_mut().spawn(ChunkLoader::new(5));
    /// # while app.world().get::<PlaneMeshes>(map).unwrap().built() == 0 { app.update(); }
    /// # app.update();
    /// // `map` has one filled cell, a look and a loader, and some frames have passed.
    /// let meshes = app.world().get::<PlaneMeshes>(map).unwrap();
    /// assert_eq!(meshes.count(), 1);
    /// ```
    pub fn count(&self) -> usize {
        self.chunks.values().filter(|shown| shown.entity.is_some()).count()
    }

    /// The number of chunks in memory whose mesh is missing or may be out of date.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{ChunkLoader, PlaneLook, PlaneMeshes, PlanePlugin, PlaneWorld, Tile};
    /// # use hex_world::AlwaysResident;
    /// # use hex_world::prelude::{Cell, world_empty};
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
    /// # let look = PlaneLook::new(|_, cell: Cell| {
    /// #     (cell.color != 0).then(|| Tile { color: [90, 160, 70], height: cell.height.into() })
    /// # });
    /// # let mut world = world_empty();
    /// # world.set_cell((0, 0), Cell { color: 3, height: 2, age: 0 });
    /// # let map = app.world_mut().spawn((PlaneWorld::new(world), look)).id();
    /// # app.world_mut().spawn(ChunkLoader::new(5));
    /// # while app.world().get::<PlaneMeshes>(map).unwrap().built() == 0 { app.update(); }
    /// # app.update();
    /// // `map` has one filled cell, a look and a loader, and some frames have passed.
    /// let meshes = app.world().get::<PlaneMeshes>(map).unwrap();
    /// let is_loading = meshes.pending() > 0;
    /// assert!(!is_loading);
    /// ```
    pub fn pending(&self) -> usize {
        self.pending
    }

    /// The number of meshes built so far.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{ChunkLoader, PlaneLook, PlaneMeshes, PlanePlugin, PlaneWorld, Tile};
    /// # use hex_world::AlwaysResident;
    /// # use hex_world::prelude::{Cell, world_empty};
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
    /// # let look = PlaneLook::new(|_, cell: Cell| {
    /// #     (cell.color != 0).then(|| Tile { color: [90, 160, 70], height: cell.height.into() })
    /// # });
    /// # let mut world = world_empty();
    /// # world.set_cell((0, 0), Cell { color: 3, height: 2, age: 0 });
    /// # let map = app.world_mut().spawn((PlaneWorld::new(world), look)).id();
    /// # app.world_mut().spawn(ChunkLoader::new(5));
    /// # while app.world().get::<PlaneMeshes>(map).unwrap().built() == 0 { app.update(); }
    /// # app.update();
    /// // `map` has one filled cell, a look and a loader, and some frames have passed.
    /// let meshes = app.world().get::<PlaneMeshes>(map).unwrap();
    /// assert_eq!(meshes.built(), 1); // Frames in which nothing changes rebuild nothing.
    /// ```
    pub fn built(&self) -> u64 {
        self.built
    }

    /// Takes on the chunks that the foci have come to reach, and drops those left behind.
    fn follow(&mut self, foci: &[Focus], shape: impl Shape, commands: &mut Commands) {
        self.foci = foci.to_vec();
        self.chunks.values_mut().for_each(|shown| shown.distance = u64::MAX);
        for focus in foci {
            let widened = Focus::new(focus.position(), focus.radius() + SLACK);
            for (key, distance) in widened.chunks(shape) {
                if let Some(shown) = self.chunks.get_mut(&key) {
                    shown.distance = shown.distance.min(distance);
                } else if distance <= focus.radius().into() {
                    let stale_since = Some(self.frame);
                    let shown = Shown { stale_since, distance, ..Shown::default() };
                    self.chunks.insert(key, shown);
                }
            }
        }
        self.chunks.retain(|_, shown| {
            if shown.distance == u64::MAX {
                shown.hide(commands);
            }
            shown.distance != u64::MAX
        });
    }

    /// Marks the chunks that a changed look draws otherwise.
    fn note_look<S: Schema>(&mut self, look: &PlaneLook<S>) {
        let older = self.look.replace(Box::new(look.clone()));
        self.mark(older.and_then(|older| look.changed_chunks(older.downcast_ref()?)));
    }

    fn note_changes<R: Residency, S: Schema>(&mut self, world: &HexWorld<R, S>) {
        let changes = world.changes(self.cursor.get_or_insert_with(|| world.change_cursor())).ok();
        // Scenery does not age, so only chunks that exist are looked at again.
        if changes.as_ref().is_some_and(|changes| changes.aged) {
            for (_, shown) in self.chunks.iter_mut().filter(|(key, _)| world.has_chunk(**key)) {
                shown.aged_since.get_or_insert(self.frame);
            }
        }
        self.mark(changes.map(|changes| changes.changed));
    }

    /// Notes that some chunks need a build, or with `None` that all do.
    fn mark(&mut self, keys: Option<Vec<ChunkKey>>) {
        let frame = self.frame;
        let mark = |shown: &mut Shown| shown.stale_since = shown.stale_since.or(Some(frame));
        match keys {
            Some(keys) => {
                keys.into_iter().for_each(|key| _ = self.chunks.entry(key).and_modify(mark))
            }
            None => self.chunks.values_mut().for_each(mark),
        }
    }

    fn finish_builds(&mut self, world: Entity, layout: &PlaneLayout, commands: &mut Commands) {
        for (&key, shown) in &mut self.chunks {
            let Some(built) = shown.build.as_mut().and_then(check_ready) else { continue };
            shown.build = None;
            let Some((mesh, fingerprint)) = built else { continue };
            shown.fingerprint = fingerprint;
            self.built += 1;
            if mesh.indices.is_empty() {
                shown.hide(commands);
                continue;
            }
            let spawn = || commands.spawn((ChunkMesh(key), ChildOf(world))).id();
            let entity = *shown.entity.get_or_insert_with(spawn);
            commands.entity(entity).try_insert((mesh, MeshOrigin(layout.centre(key.origin()))));
        }
    }

    /// Starts builds for chunks that need them, up to [`MAX_BUILDS`] at a time. Those that have
    /// waited longest go first, so that busy chunks nearby starve no others. Chunks that have only
    /// aged come last, as most looks do not show ages.
    fn start_builds<R: Residency, S: Schema>(
        &mut self,
        world: &HexWorld<R, S>,
        look: &PlaneLook<S>,
        layout: PlaneLayout,
        commands: &mut Commands,
    ) {
        let mut building = self.chunks.values().filter(|shown| shown.build.is_some()).count();
        // `None` while a chunk is not in memory, and `Some(None)` if it has nothing to draw.
        let source = |key| match look.is_fogged() {
            true => Some(Some((key, None))),
            false => Some(world.try_chunk(key).ok()?.map(|chunk| (key, Some(chunk)))),
        };
        let mut stale: Vec<_> = (self.chunks.iter_mut())
            .filter(|(_, shown)| {
                shown.stale_since.or(shown.aged_since).is_some() && shown.build.is_none()
            })
            .filter_map(|(&key, shown)| Some((shown, source(key)?)))
            .collect();
        stale.sort_by_key(|(shown, _)| {
            (shown.stale_since.unwrap_or(u64::MAX), shown.aged_since, shown.distance)
        });
        self.pending = building + stale.iter().filter(|(_, chunk)| chunk.is_some()).count();
        for (shown, chunk) in stale {
            match chunk {
                None => shown.hide(commands),
                Some(_) if building == MAX_BUILDS => continue,
                Some((key, chunk)) => {
                    let inside = world.shape().mask(key);
                    let (chunk, look) = (chunk.map(ChunkRef::into_owned), look.clone());
                    let on_show = shown.stale_since.is_none().then_some(shown.fingerprint);
                    let build = async move {
                        let tiles = tiles((key, chunk.as_ref()), inside, &look);
                        let new = Some(fingerprint(&tiles)).filter(|&new| Some(new) != on_show)?;
                        Some((mesh_tiles(&tiles, &layout), new))
                    };
                    shown.build = Some(AsyncComputeTaskPool::get().spawn(build));
                    building += 1;
                }
            }
            (shown.stale_since, shown.aged_since) = (None, None);
        }
    }
}

impl Shown {
    fn hide(&mut self, commands: &mut Commands) {
        if let Some(entity) = self.entity.take() {
            commands.entity(entity).try_despawn();
        }
    }
}

type Drawn<'a, R, S> = (
    Entity,
    &'a PlaneWorld<R, S>,
    Ref<'a, PlaneLook<S>>,
    Ref<'a, PlaneLayout>,
    &'a mut PlaneMeshes,
);

pub(super) fn remesh<R: Residency, S: Schema>(
    mut worlds: Query<Drawn<R, S>>,
    mut commands: Commands,
) {
    for (entity, world, look, layout, mut meshes) in &mut worlds {
        meshes.frame += 1;
        if meshes.foci != world.foci {
            meshes.follow(&world.foci, *world.shape(), &mut commands);
        }
        if look.is_changed() {
            meshes.note_look(&look);
        }
        if layout.is_changed() {
            meshes.mark(None);
        }
        if look.is_fogged() {
            meshes.cursor = None;
        } else {
            meshes.note_changes(world);
        }
        meshes.finish_builds(entity, &layout, &mut commands);
        meshes.start_builds(world, &look, *layout, &mut commands);
    }
}

/// The components without either of which a world has no meshes.
type Meshed<R, S> = (PlaneWorld<R, S>, PlaneLook<S>);

/// Clears the meshes away when the world or its look is removed.
pub(super) fn remove_meshes<R: Residency, S: Schema>(
    removal: On<Remove<Meshed<R, S>>>,
    mut meshes: Query<&mut PlaneMeshes>,
    mut commands: Commands,
) {
    if let Ok(mut meshes) = meshes.get_mut(removal.entity) {
        let mut old = std::mem::take(&mut *meshes);
        old.chunks.values_mut().for_each(|shown| shown.hide(&mut commands));
    }
}
