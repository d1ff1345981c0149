//! The overlay that shows which chunks are resident.

use bevy::asset::RenderAssetUsages;
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use hex_bevy::prelude::*;
use hex_world::prelude::*;

use super::Plane;
use super::camera::Pivot;
use super::look::SeaLevel;
use crate::hud::{HudRoot, PANEL_COLOR};
use crate::palette::shaded;

/// The side of the map, in pixels.
const SIDE: u32 = 150;

/// The ground that one pixel covers. A chunk is some five pixels wide.
const PIXEL: f64 = 10.0;

const ON_DISK: [u8; 4] = [240, 170, 50, 255];

#[derive(Component)]
struct Minimap(Handle<Image>);

pub(super) fn plugin<H: Shape>(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, draw::<H>);
}

fn spawn(
    root: Single<Entity, With<HudRoot>>,
    mut images: ResMut<Assets<Image>>,
    mut commands: Commands,
) {
    let image = images.add(Image::new_fill(
        Extent3d { width: SIDE, height: SIDE, ..default() },
        TextureDimension::D2,
        &[0; 4],
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::all(),
    ));
    let node = Node {
        position_type: PositionType::Absolute,
        top: px(10),
        right: px(10),
        padding: UiRect::all(px(6)),
        row_gap: px(3),
        border_radius: BorderRadius::all(px(5)),
        flex_direction: FlexDirection::Column,
        ..default()
    };
    let caption =
        (Text::new("resident chunks\namber: only on disk"), TextFont::from_font_size(12.0));
    let map = Node { width: px(SIDE), height: px(SIDE), ..default() };
    let children = children![(ImageNode::new(image.clone()), map), caption];
    commands.spawn((Minimap(image), ChildOf(*root), node, BackgroundColor(PANEL_COLOR), children));
}

fn draw<H: Shape>(
    minimap: Single<(&Minimap, &mut Visibility, &InheritedVisibility)>,
    scene: Single<(&Plane<H>, &PlaneLayout, &Anchor)>,
    pivot: Single<&Transform, With<Pivot>>,
    (keys, sea_level): (Res<ButtonInput<KeyCode>>, Res<SeaLevel>),
    mut images: ResMut<Assets<Image>>,
) {
    let (Minimap(image), mut visibility, shown) = minimap.into_inner();
    if keys.just_pressed(KeyCode::KeyO) {
        visibility.toggle_inherited_hidden();
    }
    let Some(mut image) = images.get_mut(image).filter(|_| shown.get()) else { return };
    let (world, layout, anchor) = *scene;
    let centre = ((anchor.0 + pivot.translation.as_dvec3()) / PIXEL).round();
    let color_at = |x: i32, z: i32| {
        if x.abs() + z.abs() <= 2 {
            return Some([255, 60, 60, 255]);
        }
        let at = layout.cell_at((centre + DVec3::new(x.into(), 0.0, z.into())) * PIXEL)?;
        let Ok(chunk) = world.chunk(at) else { return world.has_chunk(at).then_some(ON_DISK) };
        let color = sea_level.color(chunk?.get(at.slot()));
        // Chunks are told apart by three shades, of which no two neighbours share one.
        let key = at.chunk_key();
        let shade = [1.0, 0.82, 0.64][(key.q() - key.r()).rem_euclid(3) as usize];
        let [red, green, blue] = shaded(color, shade);
        Some([red, green, blue, 255])
    };
    let span = || (0..SIDE as i32).map(|pixel| pixel - SIDE as i32 / 2);
    let pixels = span().flat_map(|z| span().map(move |x| color_at(x, z).unwrap_or_default()));
    image.data = Some(pixels.flatten().collect());
}
