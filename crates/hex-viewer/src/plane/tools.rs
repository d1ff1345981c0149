//! The brush, and the marker under the cursor.

use bevy::input::InputSystems;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use hex_bevy::MeshOrigin;
use hex_bevy::prelude::*;
use hex_world::prelude::*;

use super::Plane;
use super::look::SeaLevel;
use super::rule::FIRE;
use crate::controls::KEYS;
use crate::hud::Hud;
use crate::saving::Saving;

/// Each brush's key, name and colour.
const BRUSHES: [(KeyCode, &str, u8); 8] = [
    (KeyCode::Digit1, "fire", FIRE),
    (KeyCode::Digit2, "forest", Biome::Forest.color()),
    (KeyCode::Digit3, "grass", Biome::Grassland.color()),
    (KeyCode::Digit4, "sand", Biome::Beach.color()),
    (KeyCode::Digit5, "water", Biome::Shallows.color()),
    (KeyCode::Digit6, "rock", Biome::Mountain.color()),
    (KeyCode::Digit7, "snow", Biome::Snow.color()),
    (KeyCode::Digit0, "eraser", 0),
];

const MAX_BRUSH_RADIUS: u32 = 12;

/// What the left button does.
#[derive(Resource, Default)]
pub(super) struct Tool {
    /// Whether it picks the ends of a route, and does not paint.
    pub(super) routing: bool,
    brush: usize,
    radius: u32,
}

#[derive(Component)]
struct CursorMarker;

pub(super) fn plugin<H: Shape>(app: &mut App) {
    app.init_resource::<Tool>()
        .add_systems(Startup, spawn_marker::<H>)
        // A key and a click can come in one frame, and every tool must then agree on whose it is.
        .add_systems(PreUpdate, choose.after(InputSystems))
        .add_systems(Update, (paint::<H>, mark::<H>).chain());
}

/// A material for marks on the ground, which light and shadow leave alone.
pub(super) fn marking(color: Color) -> StandardMaterial {
    StandardMaterial { base_color: color, unlit: true, ..default() }
}

/// Where a mark on top of a cell stands.
pub(super) fn on_top<H: Shape>(world: &Plane<H>, look: &PlaneLook, cell: Axial) -> MeshOrigin {
    MeshOrigin(
        PlaneLayout::default().centre(cell).with_y(f64::from(look.height(world, cell)) + 0.05),
    )
}

fn spawn_marker<H: Shape>(
    world: Single<Entity, With<Plane<H>>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let ring = Annulus::new(0.8, 1.0).mesh().resolution(6).build();
    commands.spawn((
        (CursorMarker, ChildOf(*world), MeshOrigin::default(), NotShadowCaster),
        Mesh3d(meshes.add(ring.rotated_by(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2)))),
        MeshMaterial3d(materials.add(marking(Color::WHITE))),
    ));
}

fn choose(keys: Res<ButtonInput<KeyCode>>, mut tool: ResMut<Tool>, mut hud: ResMut<Hud>) {
    if let Some(brush) = BRUSHES.iter().position(|&(key, ..)| keys.just_pressed(key)) {
        (tool.brush, tool.routing) = (brush, false);
    }
    tool.routing ^= keys.just_pressed(KeyCode::KeyP);
    let [less, more] =
        [KeyCode::BracketLeft, KeyCode::BracketRight].map(|key| keys.just_pressed(key));
    tool.radius = (tool.radius + u32::from(more)).saturating_sub(less.into()).min(MAX_BRUSH_RADIUS);
    let action = match tool.routing {
        true => "pick the ends of a route".to_owned(),
        false => format!("paint {}, {} wide", BRUSHES[tool.brush].1, 2 * tool.radius + 1),
    };
    hud.keys = format!(
        "left click        {action}\n\
         0-7, [ ], P       brush, size, route\n\
         Ctrl+S, O         save, overlay\n{KEYS}"
    );
}

fn paint<H: Shape>(
    scene: Single<(&mut Plane<H>, &HoveredCell)>,
    (buttons, tool, sea_level): (Res<ButtonInput<MouseButton>>, Res<Tool>, Res<SeaLevel>),
    (mut saving, mut hud): (ResMut<Saving>, ResMut<Hud>),
    mut last: Local<Option<Axial>>,
) {
    let (mut world, HoveredCell(hovered)) = scene.into_inner();
    // A quick click begins and ends within one frame.
    let clicked = buttons.just_pressed(MouseButton::Left);
    let end = hovered.filter(|_| (clicked || buttons.pressed(MouseButton::Left)) && !tool.routing);
    let start = std::mem::replace(&mut *last, end).filter(|_| !clicked);
    let Some(end) = end.filter(|_| start != end) else { return };

    saving.note_edit(&mut *world);
    let (shape, color) = (*world.shape(), BRUSHES[tool.brush].2);
    let is_water = Biome::from_color(color).is_some_and(Biome::is_sea);
    let mut stroke = start.unwrap_or(end).line_to(end).flat_map(|at| shape.range(at, tool.radius));
    let painted = stroke.try_for_each(|at| {
        let ground = world.fetch_cell(at)?.height;
        let height = if is_water { ground } else { ground.max(sea_level.0) };
        world.set_cell(at, if color == 0 { cell_empty() } else { Cell { color, height, age: 0 } })
    });
    hud.notice = painted.err().map(|error| format!("cannot paint: {error}")).unwrap_or_default();
}

fn mark<H: Shape>(
    scene: Single<(&Plane<H>, &PlaneLook, &HoveredCell)>,
    marker: Single<(&mut MeshOrigin, &mut Visibility), With<CursorMarker>>,
    args: Res<crate::args::Args>,
) {
    let ((world, look, HoveredCell(hovered)), (mut origin, mut visibility)) =
        (*scene, marker.into_inner());
    let hovered = hovered.filter(|_| args.screenshot.is_none());
    visibility.set_if_neq(if hovered.is_some() {
        Visibility::Inherited
    } else {
        Visibility::Hidden
    });
    if let Some(cell) = hovered {
        *origin = on_top(world, look, cell);
    }
}
