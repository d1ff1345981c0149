//! The colours of leaves, and their outlines.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use hex_bevy::prelude::*;
use hex_world::globe::Leaf;
use hex_world::prelude::*;
use hex_world::sim::EcoCell;

use super::Globe;
use super::camera::Orbit;
use crate::palette::{grain, sea, shaded};

/// A planet of the Earth's size is a wireframe above the first altitude, and shaded below the second.
const FADE_M: [f64; 2] = [15e6, 10.5e6];

/// The ground as it has been dug and built, with the sea flat.
pub(super) fn height_mm(leaf: Leaf<EcoCell>) -> i32 {
    leaf.state.height_mm.max(0)
}

/// The biome, with the ecosystem's water and plants over it.
pub(super) fn color(leaf: Leaf<EcoCell>) -> [u8; 3] {
    let grain = grain(leaf.cell.into());
    let (biome, living) = (leaf.ground.biome.rgb(), leaf.state.rgb(leaf.weight));
    if leaf.state.height_mm < 0 && leaf.ground.biome != Biome::SeaIce {
        return shaded(sea(leaf.state.height_mm as f32 / -300e3), 1.0 + 0.02 * grain);
    }
    let eighths = match leaf.ground.biome {
        Biome::Ocean | Biome::Shallows => 8,
        Biome::Snow | Biome::SeaIce | Biome::Beach => 0,
        Biome::Mountain | Biome::Tundra | Biome::Desert => 2,
        _ => 3,
    };
    let mix = |i: usize| (u16::from(biome[i]) * (8 - eighths) + u16::from(living[i]) * eighths) / 8;
    shaded([0, 1, 2].map(|i: usize| mix(i) as u8), 1.0 + 0.04 * grain)
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, dress).add_systems(Update, fade.run_if(resource_changed::<Orbit>));
}

/// A texture that runs from a leaf's centre to its outline, with the smaller copies that keep
/// distant outlines from shimmering.
fn outline_texture(inside: u8, outline: u8) -> Image {
    const WIDTH: u32 = 32;
    let size = Extent3d { width: WIDTH, ..default() };
    let usage = RenderAssetUsages::RENDER_WORLD;
    let mut image = Image::new_uninit(size, TextureDimension::D2, TextureFormat::Rgba8Unorm, usage);
    let mut level = vec![inside; WIDTH as usize];
    level[WIDTH as usize - 2..].fill(outline);
    let mut pixels = Vec::new();
    while !level.is_empty() {
        pixels.extend(level.iter().flat_map(|&grey| [grey, grey, grey, 255]));
        level = level.as_chunks().0.iter().map(|&[a, b]| u8::midpoint(a, b)).collect();
    }
    image.texture_descriptor.mip_level_count = WIDTH.ilog2() + 1;
    image.data = Some(pixels);
    image
}

fn dress(
    planet: Single<Entity, With<Globe>>,
    mut images: ResMut<Assets<Image>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    commands.entity(*planet).insert(WorldMaterial(materials.add(StandardMaterial {
        base_color_texture: Some(images.add(outline_texture(255, 170))),
        emissive_texture: Some(images.add(outline_texture(0, 255))),
        perceptual_roughness: 1.0,
        reflectance: 0.0,
        ..default()
    })));
}

fn fade(
    orbit: Res<Orbit>,
    material: Single<&WorldMaterial>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let solid = f64::inverse_lerp(FADE_M[0], FADE_M[1], orbit.altitude_m / orbit.scale())
        .clamp(0.0, 1.0) as f32;
    let emissive = LinearRgba::rgb(0.15, 0.65, 0.9) * (1.0 - solid);
    // Touching the material costs work for every patch.
    if materials.get(&material.0).is_some_and(|material| material.emissive != emissive)
        && let Some(mut material) = materials.get_mut(&material.0)
    {
        let grey = 0.07.lerp(1.0, solid);
        (material.base_color, material.emissive) = (Color::linear_rgb(grey, grey, grey), emissive);
    }
}
