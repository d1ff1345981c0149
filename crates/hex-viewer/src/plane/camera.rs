//! The camera over the plane, with its light and its haze.

use bevy::light::{CascadeShadowConfig, CascadeShadowConfigBuilder};
use bevy::prelude::*;
use hex_bevy::prelude::*;
use hex_world::prelude::*;

use super::Plane;
use crate::args::Args;
use crate::controls::{Gestures, MAX_TILT};
use crate::window;

const SKY: Color = Color::srgb(0.70, 0.80, 0.90);

/// The distance between the centres of neighbours, in the default layout.
const CELL_WIDTH: f32 = 1.732_050_8;

/// The point of the ground that the camera looks at. The camera is its child.
#[derive(Component)]
pub(super) struct Pivot {
    /// To the camera, in cells.
    distance: f32,
    heading: f32,
    tilt: f32,
}

pub(super) fn plugin<H: Shape>(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, (steer::<H>, frame).chain());
}

fn spawn(args: Res<Args>, mut commands: Commands) {
    let pivot = Pivot {
        distance: args.distance.unwrap_or(70.0) as f32,
        heading: args.heading as f32,
        tilt: args.tilt.unwrap_or(48.0) as f32,
    };
    let pivot = commands.spawn((pivot, FloatingOrigin::Horizontal, Visibility::default())).id();
    commands.spawn((ChildOf(pivot), ChunkLoader::new(0)));
    let mut camera = commands.spawn((ChildOf(pivot), window::camera()));
    if args.background.is_none() {
        camera.insert(DistanceFog { color: SKY, ..default() });
    }
    commands.insert_resource(ClearColor(args.background.map_or(SKY, Color::from)));

    let color = Color::srgb(0.72, 0.82, 1.0);
    commands.insert_resource(GlobalAmbientLight { color, brightness: 480.0, ..default() });
    commands.spawn((
        DirectionalLight {
            color: Color::srgb(1.0, 0.95, 0.84),
            illuminance: 4300.0,
            shadow_maps_enabled: true,
            ..default()
        },
        Transform::default().looking_to(Vec3::new(1.0, -0.72, -0.45), Vec3::Y),
    ));
}

fn steer<H: Shape>(
    mut gestures: Gestures,
    pivot: Single<(&mut Pivot, &mut Transform)>,
    scene: Single<(&Plane<H>, &PlaneLook, &PlaneLayout, &Anchor)>,
    (args, time): (Res<Args>, Res<Time>),
) {
    let (motion, (mut pivot, mut transform)) = (gestures.read(), pivot.into_inner());
    pivot.distance = (pivot.distance * motion.zoom).clamp(8.0, 260.0);
    pivot.heading += motion.turn;
    pivot.tilt = (pivot.tilt + motion.tilt).clamp(0.0, MAX_TILT as f32);
    transform.rotation = Quat::from_rotation_y(-pivot.heading.to_radians());
    let pan = transform.rotation * Vec3::new(motion.pan.x, 0.0, -motion.pan.y);
    transform.translation += pan * pivot.distance * CELL_WIDTH;

    let (world, look, layout, anchor) = *scene;
    if let Some(cell) = layout.cell_at(anchor.0 + transform.translation.as_dvec3()) {
        // It glides over the steps of the ground, but a picture must not depend on the time taken.
        let glide =
            if args.screenshot.is_some() { 1.0 } else { (4.0 * time.delta_secs()).min(1.0) };
        transform.translation.y = transform.translation.y.lerp(look.height(world, cell), glide);
    }
}

type Eye<'a> = (&'a mut Transform, &'a mut Projection, Option<&'a mut DistanceFog>);

/// Places the camera, loads what it can see, and hides the end of that in haze.
fn frame(
    pivot: Single<&Pivot>,
    eye: Single<Eye, Without<ChunkLoader>>,
    loader: Single<(&mut Transform, &mut ChunkLoader)>,
    mut shadows: Single<&mut CascadeShadowConfig>,
) {
    let ((mut eye, mut projection, fog), (mut centre, mut loader)) =
        (eye.into_inner(), loader.into_inner());
    let (distance, tilt) = (pivot.distance * CELL_WIDTH, pivot.tilt.to_radians());
    eye.rotation = Quat::from_rotation_x(tilt - std::f32::consts::FRAC_PI_2);
    eye.translation = eye.back() * distance;

    let (lean, _) = ops::sin_cos(tilt);
    let reach = (distance * (1.1 + 1.3 * lean) + 40.0).min(620.0);
    centre.translation.z = -0.3 * lean * reach;
    // A hexagon of cells is narrowest across its sides, where each cell adds 1.5.
    loader.radius = (reach / 1.5) as u32;
    let sight = eye.translation.distance(centre.translation - Vec3::Z * reach);
    if let Projection::Perspective(lens) = &mut *projection {
        (lens.near, lens.far) = (distance / 50.0, 2.0 * sight);
    }
    if let Some(mut fog) = fog {
        fog.falloff = FogFalloff::Linear { start: distance.lerp(sight, 0.2), end: 0.95 * sight };
    }
    **shadows = CascadeShadowConfigBuilder {
        num_cascades: 2,
        first_cascade_far_bound: distance.lerp(sight, 0.1),
        maximum_distance: sight,
        ..default()
    }
    .build();
}
