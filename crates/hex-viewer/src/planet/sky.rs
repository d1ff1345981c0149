//! The air: a sky from below, a glow from above, and haze over the distance.
//!
//! It is worked out for the Earth, and scaled to the planet.

use std::f64::consts::{PI, TAU};

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use hex_bevy::Anchor;
use hex_world::globe::PLANET_RADIUS_M;

use super::camera::{Orbit, place};
use crate::args::Args;

const SPACE: LinearRgba = LinearRgba::rgb(0.001, 0.0015, 0.005);
const BLUE: LinearRgba = LinearRgba::rgb(0.07, 0.24, 0.72);
const HAZE: LinearRgba = LinearRgba::rgb(0.5, 0.68, 0.9);

/// The dome is far behind everything else.
const DOME_RADIUS_M: f64 = 4e8;
const RINGS: u32 = 64;
const SPOKES: u32 = 128;

#[derive(Component)]
struct Dome;

pub(super) fn plugin(app: &mut App) {
    if let Some(plain) = app.world().resource::<Args>().background {
        app.insert_resource(ClearColor(plain.into()));
    } else {
        app.add_systems(Startup, spawn)
            .add_systems(Update, paint.after(place).run_if(resource_changed::<Orbit>));
    }
}

fn spawn(mut materials: ResMut<Assets<StandardMaterial>>, mut commands: Commands) {
    let material =
        StandardMaterial { unlit: true, fog_enabled: false, cull_mode: None, ..default() };
    commands.spawn((Dome, NoFrustumCulling, MeshMaterial3d(materials.add(material))));
}

fn paint(
    (anchor, orbit): (Single<&Anchor>, Res<Orbit>),
    (dome, camera): (Single<Entity, With<Dome>>, Single<Entity, With<Camera>>),
    mut meshes: ResMut<Assets<Mesh>>,
    mut commands: Commands,
) {
    let height_m = (anchor.0.length() / orbit.scale() - PLANET_RADIUS_M).max(1.0);
    let upright = Quat::from_rotation_arc(Vec3::Z, anchor.0.normalize().as_vec3());
    let mesh = Mesh3d(meshes.add(dome_mesh(height_m)));
    let scale = orbit.scale() as f32;
    let placed = Transform::from_rotation(upright).with_scale(Vec3::splat(scale));
    commands.entity(*dome).insert((mesh, placed));

    let horizon_m = (height_m * (height_m + 2.0 * PLANET_RADIUS_M)).sqrt().max(120e3);
    let start = height_m.lerp(horizon_m, (height_m / PLANET_RADIUS_M).min(0.5));
    commands.entity(*camera).insert(DistanceFog {
        color: HAZE.mix(&BLUE, (height_m / 4e6).min(0.7) as f32).with_alpha(0.6).into(),
        falloff: FogFalloff::Linear { start: start as f32 * scale, end: horizon_m as f32 * scale },
        ..default()
    });
}

/// Rings about the vertical, from straight down to straight up, and densest at the horizon.
fn dome_mesh(height_m: f64) -> Mesh {
    let radius_m = PLANET_RADIUS_M + height_m;
    let horizon = libm::asin(PLANET_RADIUS_M / radius_m);
    // Thicker than real air from afar, or it would be thinner than a pixel.
    let thickness_m = 12e3 + 0.008 * height_m;
    let (mut positions, mut colors) = (Vec::new(), Vec::new());
    for ring in 0..RINGS {
        let part = f64::from(ring.saturating_sub(1)) / f64::from(RINGS - 2);
        let angle = if ring == 0 { 0.0 } else { horizon + (PI - horizon) * part * part * part };
        let (sin, cos) = libm::sincos(angle);
        let nearest_m = if cos > 0.0 { radius_m * sin - PLANET_RADIUS_M } else { height_m };
        let air = libm::exp(-nearest_m.max(0.0) / thickness_m);
        let low = air * libm::exp(-9.0 * (angle - horizon).max(0.0));
        let color = SPACE.mix(&BLUE, air as f32).mix(&HAZE, (low * air) as f32).to_f32_array();
        for spoke in 0..SPOKES {
            let (y, x) = libm::sincos(TAU * f64::from(spoke) / f64::from(SPOKES));
            positions.push([x * sin, y * sin, -cos].map(|part| (part * DOME_RADIUS_M) as f32));
            colors.push(color);
        }
    }
    let quads = (0..(RINGS - 1) * SPOKES).flat_map(|corner| {
        let next = corner - corner % SPOKES + (corner + 1) % SPOKES;
        [corner, next, corner + SPOKES, next, next + SPOKES, corner + SPOKES]
    });
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        .with_inserted_indices(Indices::U32(quads.collect()))
}
