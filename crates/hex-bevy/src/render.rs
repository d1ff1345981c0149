//! Handing meshes to Bevy's renderer, and following the cursor.

use bevy::asset::RenderAssetUsages;
use bevy::camera::RenderTarget;
use bevy::camera::primitives::MeshAabb;
use bevy::camera::visibility::NoAutoAabb;
use bevy::ecs::system::SystemParam;
use bevy::input::InputSystems;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy::window::{PrimaryWindow, WindowRef};
use hex_world::globe::CellIndex;
use hex_world::{Axial, Residency, Schema};

use crate::{
    Anchor, MeshData, PlaneLayout, PlaneLook, PlaneWorld, PlanetMeshes, PlanetWorld,
    StreamingSystems, StreamingUpdate,
};

/// The material of a world's meshes, which multiplies their colours. Without one they are matt.
/// It applies to the meshes built after it is inserted.
///
/// # Examples
///
/// ```
/// # use bevy_ecs::prelude::World;
/// # use hex_bevy::PlaneWorld;
/// # use hex_world::prelude::world_empty;
/// # use bevy::prelude::{Assets, StandardMaterial};
/// # use hex_bevy::WorldMaterial;
/// let mut materials = Assets::<StandardMaterial>::default();
/// let glossy =
///     materials.add(StandardMaterial { perceptual_roughness: 0.2, ..Default::default() });
/// let mut game = World::new();
/// let map = game.spawn((PlaneWorld::new(world_empty()), WorldMaterial(glossy))).id();
/// assert!(game.get::<WorldMaterial>(map).is_some());
/// ```
#[derive(Component, Clone, Debug)]
pub struct WorldMaterial(pub Handle<StandardMaterial>);

/// The cell under the cursor, as of `PreUpdate`. It comes with a [`PlaneLook`].
///
/// # Examples
///
/// ```
/// # use bevy_ecs::prelude::Single;
/// # use hex_bevy::{HoveredCell, PlaneWorld};
/// # use hex_world::AlwaysResident;
/// # use hex_world::prelude::Cell;
/// fn paint(mut map: Single<(&mut PlaneWorld<AlwaysResident>, &HoveredCell)>) {
///     if let HoveredCell(Some(cell)) = *map.1 {
///         map.0.set_cell(cell, Cell { color: 1, height: 0, age: 0 });
///     }
/// }
/// # bevy_ecs::system::assert_is_system(paint);
/// assert_eq!(HoveredCell::default(), HoveredCell(None)); // Until the cursor is over a cell.
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HoveredCell(pub Option<Axial>);

/// The leaf under the cursor, as of `PreUpdate`. It comes with a [`PlanetLook`](crate::PlanetLook).
///
/// # Examples
///
/// ```
/// # use bevy_ecs::prelude::Single;
/// # use hex_bevy::{HoveredLeaf, PlanetWorld};
/// # use hex_world::prelude::Cell;
/// fn raise(mut globe: Single<(&mut PlanetWorld, &HoveredLeaf)>) {
///     if let HoveredLeaf(Some(leaf)) = *globe.1 {
///         globe.0.set_state(leaf, Cell { color: 1, height: 9, age: 0 }).ok();
///     }
/// }
/// # bevy_ecs::system::assert_is_system(raise);
/// assert_eq!(HoveredLeaf::default(), HoveredLeaf(None)); // Until the cursor is over a leaf.
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HoveredLeaf(pub Option<CellIndex>);

/// An app without a renderer, such as a server built beside its client, keeps its `MeshData`.
pub(crate) fn add_drawing(app: &mut App) {
    let can_draw = resource_exists::<Assets<StandardMaterial>>;
    app.add_systems(StreamingUpdate, upload.run_if(can_draw).in_set(StreamingSystems::Draw));
}

pub(crate) fn add_cell_picking<R: Residency, S: Schema>(app: &mut App) {
    app.add_systems(PreUpdate, hover_cell::<R, S>.after(InputSystems));
}

pub(crate) fn add_leaf_picking<S: Schema>(app: &mut App) {
    app.add_systems(PreUpdate, hover_leaf::<S>.after(InputSystems));
}

fn upload(
    mut built: Query<(Entity, &mut MeshData, &ChildOf)>,
    chosen: Query<&WorldMaterial>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut matt: Local<Option<Handle<StandardMaterial>>>,
    mut commands: Commands,
) {
    let matt = matt.get_or_insert_with(|| {
        materials.add(StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.0, ..default() })
    });
    for (entity, mut data, parent) in &mut built {
        let MeshData { positions, normals, colors, uvs, indices } = std::mem::take(&mut *data);
        let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
            .with_inserted_indices(Indices::U32(indices));
        if !uvs.is_empty() {
            mesh.insert_attribute(Mesh::ATTRIBUTE_UV_0, uvs);
        }
        let bounds = mesh.get_aabb().unwrap_or_default();
        let material = chosen.get(parent.parent()).map_or(&*matt, |chosen| &chosen.0).clone();
        commands.entity(entity).remove::<MeshData>().insert((
            Mesh3d(meshes.add(mesh)),
            MeshMaterial3d(material),
            (bounds, NoAutoAabb),
        ));
    }
}

type Lens<'a> = (&'a Camera, &'a RenderTarget, &'a GlobalTransform);

#[derive(SystemParam)]
struct Cursor<'w, 's> {
    windows: Query<'w, 's, &'static Window>,
    primary: Query<'w, 's, &'static Window, With<PrimaryWindow>>,
    cameras: Query<'w, 's, Lens<'static>, With<Camera3d>>,
}

impl Cursor<'_, '_> {
    /// The ray under the cursor, from the topmost camera that the cursor is over.
    fn ray(&self) -> Option<Ray3d> {
        let rays = self.cameras.iter().filter_map(|(camera, target, transform)| {
            let window = match target {
                RenderTarget::Window(WindowRef::Primary) => self.primary.single().ok()?,
                RenderTarget::Window(WindowRef::Entity(window)) => {
                    self.windows.get(*window).ok()?
                }
                _ => return None,
            };
            let cursor = window.cursor_position()?;
            let ray = camera.viewport_to_world(transform, cursor).ok()?;
            let is_over = camera.is_active && camera.logical_viewport_rect()?.contains(cursor);
            is_over.then_some((camera.order, ray))
        });
        rays.max_by_key(|&(order, _)| order).map(|(_, ray)| ray)
    }
}

type Pickable<'a, R, S> =
    (&'a PlaneWorld<R, S>, &'a PlaneLook<S>, &'a PlaneLayout, &'a Anchor, &'a GlobalTransform);

fn hover_cell<R: Residency, S: Schema>(
    cursor: Cursor,
    mut worlds: Query<(Pickable<R, S>, &mut HoveredCell)>,
) {
    let ray = cursor.ray();
    for ((world, look, layout, anchor, placed), mut hovered) in &mut worlds {
        let cell = ray.and_then(|ray| look.pick(world, layout, anchor.ray(placed, ray)));
        hovered.set_if_neq(HoveredCell(cell));
    }
}

type PickablePlanet<'a, S> =
    (&'a PlanetWorld<S>, &'a PlanetMeshes, &'a Anchor, &'a GlobalTransform);

fn hover_leaf<S: Schema>(
    cursor: Cursor,
    mut planets: Query<(PickablePlanet<S>, &mut HoveredLeaf)>,
) {
    let ray = cursor.ray();
    for ((planet, meshes, anchor, placed), mut hovered) in &mut planets {
        let ray = ray.map(|ray| anchor.ray(placed, ray));
        let hit =
            ray.and_then(|(start, heading)| meshes.cast_ray(planet, start.into(), heading.into()));
        hovered.set_if_neq(HoveredLeaf(hit.map(|hit| hit.leaf.cell)));
    }
}
