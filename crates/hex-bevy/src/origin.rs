//! Keeping `f32` positions small, however far the camera travels.

use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Vec3};
use bevy_shape::Ray3d;
use bevy_transform::components::{GlobalTransform, Transform};

/// The point of a world that lies at its entity's `Transform`.
///
/// Points of a world are `f64`, and meshes are placed relative to the anchor, so they are exact
/// near it. Set it to start or jump far away, and let a [`FloatingOrigin`] move it from there.
///
/// # Examples
///
/// ```
/// use hex_bevy::{Anchor, PlaneLayout};
///
/// let layout = PlaneLayout::default();
/// let anchor = Anchor(layout.centre((2_000_000_000, 0)));
/// let beside = anchor.translation(layout.centre((2_000_000_001, 0)));
/// assert!((beside.x - 3f32.sqrt()).abs() < 1e-5);
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(Transform)]
#[cfg_attr(feature = "render", require(bevy::prelude::Visibility))]
pub struct Anchor(pub DVec3);

impl Anchor {
    /// The translation that puts a child of the world's entity at a point of the world.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_math::{DVec3, Vec3};
    /// # use hex_bevy::Anchor;
    /// let anchor = Anchor(DVec3::new(1e9, 0.0, 0.0));
    /// assert_eq!(anchor.translation(DVec3::new(1e9 + 0.25, 0.0, 0.0)), Vec3::new(0.25, 0.0, 0.0));
    /// ```
    pub fn translation(self, point: DVec3) -> Vec3 {
        (point - self.0).as_vec3()
    }

    /// The point of the world at a global position, given the transform of the world's entity.
    ///
    /// # Examples
    ///
    /// ```
    /// # use bevy_math::{DVec3, Vec3};
    /// # use bevy_transform::prelude::GlobalTransform;
    /// # use hex_bevy::Anchor;
    /// let anchor = Anchor(DVec3::new(1e9, 0.0, 0.0));
    /// let placed = GlobalTransform::from_xyz(10.0, 0.0, 0.0);
    /// assert_eq!(anchor.point(&placed, Vec3::new(12.0, 0.0, 0.0)).x, 1e9 + 2.0);
    /// ```
    pub fn point(self, world: &GlobalTransform, position: Vec3) -> DVec3 {
        self.0 + world.affine().as_daffine3().inverse().transform_point3(position.as_dvec3())
    }

    /// A global ray as a point and a direction of the world.
    pub fn ray(self, world: &GlobalTransform, ray: Ray3d) -> (DVec3, DVec3) {
        let to_world = world.affine().as_daffine3().inverse();
        (self.point(world, ray.origin), to_world.transform_vector3(ray.direction.as_dvec3()))
    }
}

/// Keeps its entity, usually the camera, near the origin, where `f32` is exact.
///
/// When the entity strays, every entity that has a `Transform` and no parent is moved back by the
/// same amount, and every world's [`Anchor`] makes up for it, so nothing moves on screen. Put it
/// on one entity without a parent.
///
/// # Examples
///
/// ```
/// # use bevy_app::{App, TaskPoolPlugin};
/// # use bevy_math::Vec3;
/// # use bevy_transform::prelude::Transform;
/// # use hex_bevy::{Anchor, FloatingOrigin, PlanePlugin, PlaneWorld};
/// # use hex_world::AlwaysResident;
/// # use hex_world::prelude::world_empty;
/// # let mut app = App::new();
/// # app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
/// # app.add_plugins(PlanePlugin::<AlwaysResident>::default());
/// let map = app.world_mut().spawn(PlaneWorld::new(world_empty())).id();
/// let strayed = Transform::from_xyz(9000.0, 50.0, 0.0);
/// let camera = app.world_mut().spawn((strayed, FloatingOrigin::Horizontal)).id();
/// app.update();
/// assert_eq!(app.world().get::<Transform>(camera).unwrap().translation, Vec3::Y * 50.0);
/// assert_eq!(app.world().get::<Anchor>(map).unwrap().0.x, 9000.0);
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(Transform)]
pub enum FloatingOrigin {
    /// Shifts along X and Z, so a plane's ground stays at its height.
    #[default]
    Horizontal,
    /// Shifts along all three axes, as a planet needs.
    Spatial,
}

impl FloatingOrigin {
    /// How far the entity may stray along an axis. An `f32` of this size resolves 0.00006.
    pub const RANGE: f32 = 512.0;
}

/// A [`FloatingOrigin`] subtracted this from every position. Do the same to any that you keep
/// outside a `Transform`.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct OriginShifted(pub Vec3);

type Root<'a> = (&'a mut Transform, Option<&'a mut Anchor>);

pub(crate) fn shift_origin(
    floating: Single<(Entity, &FloatingOrigin)>,
    mut roots: Query<Root, Without<ChildOf>>,
    mut shifts: MessageWriter<OriginShifted>,
) {
    let (entity, axes) = *floating;
    let Ok((transform, _)) = roots.get(entity) else { return };
    let shift = match axes {
        FloatingOrigin::Horizontal => transform.translation.with_y(0.0).round(),
        FloatingOrigin::Spatial => transform.translation.round(),
    };
    if !shift.is_finite() || shift.abs().max_element() <= FloatingOrigin::RANGE {
        return;
    }
    for (mut transform, anchor) in &mut roots {
        if let Some(mut anchor) = anchor {
            let to_world = transform.compute_affine().as_daffine3().inverse();
            anchor.0 += to_world.transform_vector3(shift.as_dvec3());
        } else {
            transform.translation -= shift;
        }
    }
    shifts.write(OriginShifted(shift));
}
