//! The floating origin moves everything together.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;
use hex_bevy::OriginShifted;
use hex_bevy::prelude::*;
use hex_world::prelude::*;

use crate::support::*;

#[test]
fn a_shift_moves_nothing_as_the_camera_sees_it() {
    let up = Vec3::Y * 3000.0;
    for (floating, left) in
        [(FloatingOrigin::Horizontal, up), (FloatingOrigin::Spatial, Vec3::ZERO)]
    {
        let mut app = plane_game();
        app.record::<OriginShifted>();
        let turned =
            Transform::from_rotation(Quat::from_rotation_y(1.0)).with_scale(Vec3::ONE * 2.);
        let world = app.spawn((Resident::new(world_empty()), turned));
        let flag = app.spawn((MeshOrigin([70.0, 0.0, -20.0].into()), ChildOf(world)));
        let (camera, tree) = (app.spawn(floating), app.spawn(Transform::from_xyz(5.0, 0.0, 0.0)));
        app.update();
        assert_eq!(app.take::<OriginShifted>(), []);
        let flag_at = turned * app.part::<Transform>(flag).translation;

        let flown = Vec3::new(900.0, 3000.0, -40.0);
        app.put(camera, Transform::from_translation(flown));
        app.update();
        let shift = flown - left;
        assert_eq!(app.take::<OriginShifted>(), [OriginShifted(shift)]);
        assert_eq!(app.part::<Transform>(camera).translation, left);
        assert_eq!(app.part::<Transform>(tree).translation, Vec3::X * 5.0 - shift);
        let flag_now = turned * app.part::<Transform>(flag).translation;
        assert!(flag_now.abs_diff_eq(flag_at - shift, 1e-3));
    }
}
