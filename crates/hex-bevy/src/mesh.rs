//! Triangles that any renderer can take.

use std::sync::LazyLock;

use bevy_ecs::prelude::*;
use bevy_math::{DVec3, ops};
use bevy_transform::components::Transform;

use crate::Anchor;

/// The triangles of a chunk or a patch, on a child of the world's entity. It is inserted again
/// whenever they change.
///
/// The `render` feature takes it away and leaves a `Mesh3d`. Without that, it is for your renderer.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use hex_bevy::{ChunkLoader, MeshData, PlaneLook, PlanePlugin, PlaneWorld, Tile};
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
/// app.world_mut().spawn((PlaneWorld::new(world), look));
/// app.world_mut().spawn(ChunkLoader::new(5));
/// let mut built = app.world_mut().query::<&MeshData>();
/// while built.iter(app.world()).next().is_none() {
///     app.update();
/// }
/// let prism = built.single(app.world())?;
/// assert_eq!(prism.indices.len() / 3, 4 + 6 * 2); // One cell: a top and six walls.
/// # Ok::<(), hex_world::BoxError>(())
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[component(storage = "SparseSet")]
#[non_exhaustive]
pub struct MeshData {
    /// The place of each vertex, relative to the [`MeshOrigin`].
    pub positions: Vec<[f32; 3]>,
    /// The unit normal of each vertex.
    pub normals: Vec<[f32; 3]>,
    /// The linear RGBA of each vertex.
    pub colors: Vec<[f32; 4]>,
    /// On a planet, each vertex's texture coordinates: u runs from 0 at a leaf's centre to 1 on its
    /// outline, so a texture one pixel high draws outlines. On a plane it is empty.
    pub uvs: Vec<[f32; 2]>,
    /// Three vertices for each triangle, anticlockwise seen from outside.
    pub indices: Vec<u32>,
}

impl MeshData {
    pub(crate) fn with_capacity(vertices: usize, indices: usize) -> Self {
        Self {
            positions: Vec::with_capacity(vertices),
            normals: Vec::with_capacity(vertices),
            colors: Vec::with_capacity(vertices),
            uvs: Vec::new(),
            indices: Vec::with_capacity(indices),
        }
    }

    /// Adds a convex polygon, given the position, normal and colour of each corner.
    #[inline]
    pub(crate) fn push_polygon(
        &mut self,
        corners: impl IntoIterator<Item = ([f32; 3], [f32; 3], [f32; 4])>,
    ) {
        let first = self.positions.len() as u32;
        for (position, normal, color) in corners {
            self.positions.push(position);
            self.normals.push(normal);
            self.colors.push(color);
        }
        for last in first + 2..self.positions.len() as u32 {
            self.indices.extend([first, last - 1, last]);
        }
    }
}

/// The point of its parent world that an entity stands at. Its translation is kept in step with
/// the world's [`Anchor`], so use it for your own children of a world too.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_ecs::prelude::ChildOf;
/// # use bevy_math::{DVec3, Vec3};
/// # use bevy_transform::prelude::Transform;
/// # use hex_bevy::{Anchor, MeshOrigin, PlanePlugin, PlaneWorld};
/// # use hex_world::AlwaysResident;
/// # use hex_world::prelude::world_empty;
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
/// let far = DVec3::new(1e9, 0.0, 0.0);
/// let map = app.world_mut().spawn((PlaneWorld::new(world_empty()), Anchor(far))).id();
/// let flag = app.world_mut().spawn((MeshOrigin(far + DVec3::X), ChildOf(map))).id();
/// app.update();
/// assert_eq!(app.world().get::<Transform>(flag).unwrap().translation, Vec3::X);
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(Transform)]
pub struct MeshOrigin(pub DVec3);

pub(crate) fn place_meshes(
    anchors: Query<Ref<Anchor>>,
    mut meshes: Query<(Ref<MeshOrigin>, &ChildOf, &mut Transform)>,
) {
    for (origin, parent, mut transform) in &mut meshes {
        if let Ok(anchor) = anchors.get(parent.parent())
            && (anchor.is_changed() || origin.is_changed())
        {
            transform.translation = anchor.translation(origin.0);
        }
    }
}

/// An sRGB colour as linear RGBA, scaled by `shade`.
#[inline]
pub(crate) fn linear(color: [u8; 3], shade: f32) -> [f32; 4] {
    static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
        std::array::from_fn(|level| match level as f32 / 255.0 {
            dark if dark <= 0.04045 => dark / 12.92,
            level => ops::powf((level + 0.055) / 1.055, 2.4),
        })
    });
    let [red, green, blue] = color.map(|level| LINEAR[usize::from(level)] * shade);
    [red, green, blue, 1.0]
}
