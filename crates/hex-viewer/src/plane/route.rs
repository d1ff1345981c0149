//! The route between two clicked cells.

use bevy::prelude::*;
use hex_bevy::MeshOrigin;
use hex_bevy::prelude::*;
use hex_world::prelude::*;

use super::Plane;
use super::rule::FIRE;
use super::tools::{Tool, marking, on_top};
use crate::args::Args;
use crate::console;
use crate::hud::{Hud, grouped};

/// A search gives up after this many cells, which keeps the window responsive.
const MAX_EXPANSIONS: u64 = 1_000_000;

/// A bead on a cell of the route.
#[derive(Component)]
struct Bead(Axial);

/// The ends picked so far: none, one, or two that are yet to be joined.
#[derive(Resource)]
struct Ends(Vec<Axial>);

#[derive(Resource)]
struct BeadLook(Mesh3d, MeshMaterial3d<StandardMaterial>);

pub(super) fn plugin<H: Shape>(app: &mut App) {
    app.add_systems(Startup, prepare).add_systems(Update, (pick, find::<H>, settle::<H>).chain());
}

fn prepare(
    args: Res<Args>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let ends = args.from.into_iter().chain(args.to).map(|[q, r]| Axial::new(q, r));
    commands.insert_resource(Ends(ends.collect()));
    let bead = Sphere::new(0.62).mesh().uv(10, 6).translated_by(Vec3::Y * 0.6);
    let material = materials.add(marking(Color::srgb(1.0, 0.2, 0.16)));
    commands.insert_resource(BeadLook(Mesh3d(meshes.add(bead)), MeshMaterial3d(material)));
}

fn pick(
    (buttons, tool): (Res<ButtonInput<MouseButton>>, Res<Tool>),
    hovered: Single<&HoveredCell>,
    mut ends: ResMut<Ends>,
) {
    if tool.routing && buttons.just_pressed(MouseButton::Left) {
        ends.0.extend(hovered.0);
    }
}

/// Sea, fire and empty cells block the way. Rough ground and climbing cost more.
fn cost(step: Step<Cell>) -> Option<u32> {
    let ground = match (Biome::from_color(step.to_cell.color), step.to_cell.color) {
        (_, 0 | FIRE) | (Some(Biome::Ocean | Biome::Shallows), _) => return None,
        (Some(Biome::Forest | Biome::Hills), _) => 2,
        (Some(Biome::Mountain | Biome::Snow), _) => 4,
        _ => 1,
    };
    Some(ground + u32::from(step.to_cell.height.saturating_sub(step.from_cell.height)))
}

fn find<H: Shape>(
    scene: Single<(Entity, &mut Plane<H>)>,
    (beads, look): (Query<Entity, With<Bead>>, Res<BeadLook>),
    (mut ends, mut hud): (ResMut<Ends>, ResMut<Hud>),
    mut commands: Commands,
) {
    if !ends.is_changed() {
        return;
    }
    let (entity, mut world) = scene.into_inner();
    let mut cells = ends.0.clone();
    if let [from, to] = cells[..] {
        let request = PathRequest::new(from, to).max_expansions(MAX_EXPANSIONS);
        let mut scratch = PathScratch::new();
        hud.notice = match fetch_path(&mut **world, request, &StepCost::new(1, cost), &mut scratch)
        {
            Ok(route) if route.status == PathStatus::Found => {
                cells.clone_from(&route.path);
                format!("route: {} steps, cost {}", grouped(cells.len() - 1), grouped(route.cost))
            }
            Ok(route) if route.status == PathStatus::NoPath => "no route over land".to_owned(),
            Ok(_) => format!("no route within {} cells searched", grouped(MAX_EXPANSIONS)),
            Err(error) => format!("cannot find a route: {error}"),
        };
        console::say(&hud.notice);
        ends.bypass_change_detection().0.clear();
    }
    beads.iter().for_each(|bead| commands.entity(bead).despawn());
    for (index, &cell) in cells.iter().enumerate() {
        let is_end = index == 0 || index == cells.len() - 1;
        let size = Transform::from_scale(Vec3::splat(if is_end { 2.0 } else { 1.0 }));
        let look = (look.0.clone(), look.1.clone());
        commands.spawn((Bead(cell), ChildOf(entity), MeshOrigin::default(), size, look));
    }
}

/// Keeps the beads on the ground as it loads and changes.
fn settle<H: Shape>(
    scene: Single<(&Plane<H>, &PlaneLook)>,
    mut beads: Query<(&Bead, &mut MeshOrigin)>,
) {
    for (Bead(cell), mut origin) in &mut beads {
        origin.set_if_neq(on_top(scene.0, scene.1, *cell));
    }
}
