//! Keeping one mesh for each patch of a planet.
//!
//! The shapes of patches must change together, or a hole shows between them, so all that an update
//! touches is rebuilt in the same frame. If frames are more frequent than updates, that is the
//! frame after the update, which has less to do. Colours and heights can wait. A *sweep* goes round
//! the patches over several frames, and compares each with what the look gives now.

use std::collections::BTreeMap;
use std::ops::Bound;

use bevy_ecs::event::EventPattern;
use bevy_ecs::prelude::*;
use bevy_tasks::{ComputeTaskPool, ParallelSlice};
use hex_world::Schema;
use hex_world::globe::{PatchId, PatchMesh, Planet, RayHit, Revision, Transition};

use super::heights::ShownHeights;
use crate::mesh::linear;
use crate::{MeshData, MeshOrigin, PlanetLook, PlanetWorld};

/// The most patches whose colours are compared in one frame, and the most that are recoloured.
const MAX_CHECKS: usize = 256;
const MAX_RECOLOURS: usize = 64;

/// The most patches whose heights change in one frame. The patches around them are rebuilt too.
const MAX_MOVES: usize = 16;

/// Fewer patches than this are not worth another thread.
const PATCHES_PER_TASK: usize = 16;

/// Marks the child of a planet's entity that shows this patch.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlanetPatch(pub PatchId);

/// The state of a planet's meshes. It comes with a [`PlanetLook`].
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use hex_bevy::{PlanetLook, PlanetMeshes, PlanetPlugin, PlanetWorld, SimulationClock};
/// # use hex_world::prelude::{Cell, Planet, PlanetConfig};
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanetPlugin::<Cell>::default());
/// # app.world_mut().resource_mut::<SimulationClock>().pause();
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let look = PlanetLook::<Cell>::new(|leaf| leaf.ground.biome.rgb());
/// # let globe = app.world_mut().spawn((PlanetWorld::new(planet), look)).id();
/// # (0..3).for_each(|_| app.update());
/// // `globe` has a planet of the 122 base cells and a look, and some frames have passed.
/// let meshes = app.world().get::<PlanetMeshes>(globe).unwrap();
/// let is_ready = meshes.count() > 0 && meshes.pending() == 0;
/// assert!(is_ready);
/// # Ok::<(), hex_world::BoxError>(())
/// ```
#[derive(Component, Debug, Default)]
pub struct PlanetMeshes {
    patches: BTreeMap<PatchId, (Entity, Patch)>,
    heights: ShownHeights,
    /// The transitions since the meshes were last built, or `None` if they are not all known.
    transitions: Option<Vec<Transition>>,
    built_at: Option<Revision>,
    /// Whether an update made transitions in this frame, and whether one did in the last.
    is_busy: bool,
    was_busy: bool,
    /// The last patch whose colours were compared, and how many more are to be.
    swept: Option<PatchId>,
    unswept: usize,
    built: u64,
}

#[derive(Debug)]
struct Patch {
    shape: PatchMesh,
    colors: Vec<[u8; 3]>,
}

impl Patch {
    fn mesh(&self) -> MeshData {
        let PatchMesh { positions, normals, indices, leaves, .. } = &self.shape;
        let mut uvs = vec![[1.0, 0.5]; positions.len()];
        leaves.iter().for_each(|leaf| uvs[leaf.vertices.start as usize][0] = 0.0);
        MeshData {
            positions: positions.clone(),
            normals: normals.clone(),
            colors: self.shape.per_vertex(self.colors.iter().map(|&color| linear(color, 1.0))),
            uvs,
            indices: indices.clone(),
        }
    }
}

impl PlanetMeshes {
    /// The number of patches that have a mesh.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{PlanetLook, PlanetMeshes, PlanetPlugin, PlanetWorld, SimulationClock};
    /// # use hex_world::prelude::{Cell, Planet, PlanetConfig};
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanetPlugin::<Cell>::default());
    /// # app.world_mut().resource_mut::<SimulationClock>().pause();
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let look = PlanetLook::<Cell>::new(|leaf| leaf.ground.biome.rgb());
    /// # let globe = app.world_mut().spawn((PlanetWorld::new(planet), look)).id();
    /// # (0..3).for_each(|_| app.update());
    /// // `globe` has a planet of the 122 base cells and a look, and some frames have passed.
    /// let meshes = app.world().get::<PlanetMeshes>(globe).unwrap();
    /// assert_eq!(meshes.count(), 122); // Each base cell is a patch.
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    pub fn count(&self) -> usize {
        self.patches.len()
    }

    /// The number of patches whose meshes may be out of date.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{PlanetLook, PlanetMeshes, PlanetPlugin, PlanetWorld, SimulationClock};
    /// # use hex_world::prelude::{Cell, Planet, PlanetConfig};
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanetPlugin::<Cell>::default());
    /// # app.world_mut().resource_mut::<SimulationClock>().pause();
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let look = PlanetLook::<Cell>::new(|leaf| leaf.ground.biome.rgb());
    /// # let globe = app.world_mut().spawn((PlanetWorld::new(planet), look)).id();
    /// # (0..3).for_each(|_| app.update());
    /// // `globe` has a planet of the 122 base cells and a look, and some frames have passed.
    /// let meshes = app.world().get::<PlanetMeshes>(globe).unwrap();
    /// assert_eq!(meshes.pending(), 0);
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    pub fn pending(&self) -> usize {
        let is_reshaped = self.transitions.as_ref().is_some_and(Vec::is_empty);
        if is_reshaped { self.unswept } else { self.count().max(1) }
    }

    /// The number of meshes built or recoloured so far.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{PlanetLook, PlanetMeshes, PlanetPlugin, PlanetWorld, SimulationClock};
    /// # use hex_world::prelude::{Cell, Planet, PlanetConfig};
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanetPlugin::<Cell>::default());
    /// # app.world_mut().resource_mut::<SimulationClock>().pause();
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let look = PlanetLook::<Cell>::new(|leaf| leaf.ground.biome.rgb());
    /// # let globe = app.world_mut().spawn((PlanetWorld::new(planet), look)).id();
    /// # (0..3).for_each(|_| app.update());
    /// // `globe` has a planet of the 122 base cells and a look, and some frames have passed.
    /// let meshes = app.world().get::<PlanetMeshes>(globe).unwrap();
    /// assert_eq!(meshes.built(), 122); // Frames in which nothing changes rebuild nothing.
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    pub fn built(&self) -> u64 {
        self.built
    }

    /// Where a ray first meets these meshes of `planet`, as [`Planet::cast_ray`], at the heights
    /// that they show.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_app::{App, TaskPoolPlugin};
    /// # use hex_bevy::{PlanetLook, PlanetMeshes, PlanetPlugin, PlanetWorld, SimulationClock};
    /// # use hex_world::prelude::{Cell, Planet, PlanetConfig};
    /// # let mut app = App::new();
    /// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
    /// # app.add_plugins(PlanetPlugin::<Cell>::default());
    /// # app.world_mut().resource_mut::<SimulationClock>().pause();
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let look = PlanetLook::<Cell>::new(|leaf| leaf.ground.biome.rgb());
    /// # let globe = app.world_mut().spawn((PlanetWorld::new(planet), look)).id();
    /// # (0..3).for_each(|_| app.update());
    /// // `globe` has a planet of the 122 base cells and a look, and some frames have passed.
    /// let meshes = app.world().get::<PlanetMeshes>(globe).unwrap();
    /// let shown = app.world().get::<PlanetWorld>(globe).unwrap();
    /// let hit = meshes.cast_ray(shown, [0.0, 0.0, 9e6], [0.0, 0.0, -1.0]).unwrap();
    /// assert_eq!(hit.leaf.cell, shown.leaf_at(90.0, 0.0)?.cell);
    /// # Ok::<(), hex_world::BoxError>(())
    /// ```
    pub fn cast_ray<S: Schema>(
        &self,
        planet: &Planet<S>,
        origin: [f64; 3],
        direction: [f64; 3],
    ) -> Option<RayHit<S>> {
        self.heights.cast_ray(planet, origin, direction)
    }

    /// Takes note of the transitions that an update `made`. Unless the planet `was_tracked`, its
    /// leaves were also changed some other way, as by a restore, and all meshes must be rebuilt.
    pub(super) fn note(&mut self, was_tracked: bool, made: &[Transition]) {
        self.is_busy |= !made.is_empty();
        match &mut self.transitions {
            Some(transitions) if was_tracked => transitions.extend(made),
            unknown => *unknown = None,
        }
    }

    /// Ends a frame, and tells whether to leave the meshes to the next.
    fn can_wait(&mut self) -> bool {
        let is_busy = std::mem::take(&mut self.is_busy);
        !std::mem::replace(&mut self.was_busy, is_busy) && is_busy && self.count() > 0
    }

    /// The patches whose leaves have changed. The shown heights follow those leaves.
    fn changed_patches<S: Schema>(&mut self, (_, planet, look): Subject<S>) -> Vec<PatchId> {
        let is_same = self.built_at.replace(planet.revision()) == Some(planet.revision());
        match self.transitions.replace(Vec::new()) {
            Some(known) if planet.is_tracked() || is_same && known.is_empty() => {
                let changed = planet.patches_changed_by(&known);
                for &id in &changed {
                    let old = self.patches.get(&id).map_or(&[][..], |(_, old)| &old.shape.leaves);
                    self.heights.follow_leaves((planet, look), id, old);
                }
                changed
            }
            _ => {
                let mut all = planet.patches();
                self.heights.clear();
                all.iter().for_each(|&id| self.heights.follow_leaves((planet, look), id, &[]));
                all.extend(self.patches.keys());
                all.sort_unstable();
                all.dedup();
                all
            }
        }
    }

    fn reshape<S: Schema>(
        &mut self,
        (parent, planet, look): Subject<S>,
        changed: Vec<PatchId>,
        commands: &mut Commands,
    ) {
        let build = |&id: &PatchId| {
            let patch =
                Patch { shape: self.heights.mesh(planet, id)?, colors: look.colors(planet, id) };
            Some((patch.mesh(), patch))
        };
        let build_all = |_, ids: &[PatchId]| ids.iter().map(build).collect::<Vec<_>>();
        let built = match changed.len() {
            ..=PATCHES_PER_TASK => vec![build_all(0, &changed)],
            _ => changed.par_chunk_map(ComputeTaskPool::get(), PATCHES_PER_TASK, build_all),
        };
        for (id, built) in changed.into_iter().zip(built.into_iter().flatten()) {
            let old = self.patches.remove(&id).map(|(entity, _)| entity);
            if let Some((mesh, patch)) = built {
                let entity =
                    old.unwrap_or_else(|| commands.spawn((PlanetPatch(id), ChildOf(parent))).id());
                commands.entity(entity).try_insert((mesh, MeshOrigin(patch.shape.origin.into())));
                self.patches.insert(id, (entity, patch));
                self.built += 1;
            } else if let Some(entity) = old {
                commands.entity(entity).try_despawn();
            }
        }
    }

    /// Goes on round the patches from where the last frame stopped.
    fn sweep<S: Schema>(&mut self, subject: Subject<S>, commands: &mut Commands) {
        let (_, planet, look) = subject;
        let after = self.swept.take().map_or(Bound::Unbounded, Bound::Excluded);
        let (next, before) = (self.patches.range_mut((after, Bound::Unbounded)), self.built);
        let (mut moved, mut moves) = (Vec::new(), 0);
        for (&id, (entity, patch)) in next.take(self.unswept.min(MAX_CHECKS)) {
            (self.swept, self.unswept) = (Some(id), self.unswept - 1);
            let (colors, moved_before) = (look.colors(planet, id), moved.len());
            self.heights.catch_up((planet, look), id, &mut moved);
            if moved.len() > moved_before {
                moves += 1;
            } else if colors != patch.colors {
                patch.colors = colors;
                commands.entity(*entity).try_insert(patch.mesh());
                self.built += 1;
            }
            if self.built - before == MAX_RECOLOURS as u64 || moves == MAX_MOVES {
                break;
            }
        }
        self.reshape(subject, planet.patches_around(moved), commands);
    }
}

/// A planet that is being meshed, with its entity and its look.
type Subject<'a, S> = (Entity, &'a PlanetWorld<S>, &'a PlanetLook<S>);

type Drawn<'a, S> = (Entity, Ref<'a, PlanetWorld<S>>, Ref<'a, PlanetLook<S>>, &'a mut PlanetMeshes);

pub(super) fn remesh<S: Schema>(mut planets: Query<Drawn<S>>, mut commands: Commands) {
    for (entity, planet, look, mut meshes) in &mut planets {
        let is_restyled = planet.is_changed() || look.is_changed();
        if meshes.can_wait() {
            meshes.unswept = if is_restyled { meshes.count() } else { meshes.unswept };
            continue;
        }
        let (was_sweeping, before) = (meshes.unswept > 0, meshes.built);
        let subject = (entity, &*planet, &*look);
        let changed = meshes.changed_patches(subject);
        meshes.reshape(subject, changed, &mut commands);
        // Start the sweep's count again if the look or the states changed, or if patches were
        // rebuilt during a sweep. A new patch would otherwise use up the turn of one that has
        // waited.
        if is_restyled || was_sweeping && meshes.built > before {
            meshes.unswept = meshes.count();
        }
        meshes.sweep(subject, &mut commands);
    }
}

/// Clears the meshes away from the entity that the event `E` befalls.
pub(super) fn remove_meshes<E: EventPattern<Event: EntityEvent>>(
    removal: On<E>,
    mut meshes: Query<&mut PlanetMeshes>,
    mut commands: Commands,
) {
    if let Ok(mut meshes) = meshes.get_mut(removal.event_target()) {
        for (entity, _) in std::mem::take(&mut *meshes).patches.into_values() {
            commands.entity(entity).try_despawn();
        }
    }
}
