//! One mesh for each chunk in reach, rebuilt only on change.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use hex_bevy::prelude::*;
use hex_bevy::{ChunkMesh, MeshData, PlaneMeshes};
use hex_world::Layout;
use hex_world::prelude::*;

use crate::support::*;

pub(crate) fn look() -> PlaneLook {
    let tile = |cell: Cell| Tile { color: [255, 0, 0], height: cell.height.into() };
    PlaneLook::new(move |_, cell: Cell| (cell.color != 0).then(|| tile(cell)))
}

/// Waits for the meshes, and gives their keys and how many have been built in all.
pub(crate) fn meshed(app: &mut App, world: Entity) -> (Vec<ChunkKey>, u64) {
    app.until(|app| app.part::<PlaneMeshes>(world).pending() == 0);
    let mut keys: Vec<_> = app.all::<ChunkMesh>().iter().map(|(_, mesh)| mesh.0).collect();
    keys.sort_unstable();
    assert_eq!(keys.len(), app.part::<PlaneMeshes>(world).count());
    (keys, app.part::<PlaneMeshes>(world).built())
}

#[test]
fn meshes_follow_the_loader() {
    let mut app = plane_game();
    let (world, camera) = (app.spawn((endless(200), look())), app.spawn(()));
    for cell in [(0, 0), (4000, -90), (i32::MAX, i32::MIN)] {
        app.put(camera, ChunkLoader::new(100).at(cell));
        app.load(world);
        assert_eq!(meshed(&mut app, world).0, chunks_around(cell, 100));
    }
    app.world_mut().entity_mut(world).remove::<PlaneLook>();
    app.update();
    assert_eq!(app.all::<ChunkMesh>(), []);
}

#[test]
fn only_a_change_rebuilds_a_mesh() {
    let mut app = plane_game();
    let mut cells = Resident::new(world_empty()).with_step(|at| tick_and_decay(at, 50, 0, 0));
    cells.fill_region(Region::new((0, 0), (63, 0)), |_| RED);
    let (world, both) = (app.spawn((cells, look())), [0, 1].map(|q| ChunkKey::new(q, 0)));
    app.spawn(ChunkLoader::new(100));
    assert_eq!(meshed(&mut app, world), (both.into(), 2));

    app.pass_seconds(1);
    assert_eq!(meshed(&mut app, world).1, 2, "ageing");
    app.part::<Resident>(world).set_cell((31, 1), RED);
    assert_eq!(meshed(&mut app, world).1, 3, "an edit");
    app.put(world, look());
    assert_eq!(meshed(&mut app, world).1, 5, "another look");
    app.pass_seconds(2);
    assert_eq!(meshed(&mut app, world).0, both[..1], "the older cells have died");
    app.part::<Resident>(world).remove_chunk(both[0]).unwrap();
    assert_eq!(meshed(&mut app, world).0, []);
}

#[test]
fn a_look_that_shows_ages_is_redrawn_when_a_tile_changes() {
    let mut app = plane_game();
    let mut cells = Resident::new(world_empty()).with_step(|at| tick_and_decay(at, 50, 0, 0));
    cells.set_cell((0, 0), RED);
    let ripening = PlaneLook::new(|_, cell: Cell| {
        cell.is_filled()
            .then_some(Tile { color: [255 * u8::from(cell.age >= 10), 0, 0], height: 1.0 })
    });
    let world = app.spawn((cells, ripening));
    app.spawn(ChunkLoader::new(10));
    for (steps, builds, red) in [(0, 1, 0.0), (9, 1, 0.0), (1, 2, 1.0), (9, 2, 1.0)] {
        app.clock().step(steps);
        assert_eq!(meshed(&mut app, world).1, builds);
        assert_eq!(app.all::<MeshData>()[0].1.colors[0][0], red);
    }
}

#[test]
fn a_look_draws_what_a_player_sees_remembers_and_does_not_know() {
    let (mut app, mut cells) = (plane_game(), Resident::new(world_empty()));
    cells.fill_region(Region::new((0, 5), (95, 5)), |_| RED);
    let mut fog = Fog::new(&cells, |_, _| false);
    let world = app.spawn((cells, look()));
    app.spawn(ChunkLoader::new(70));
    let mut look_from = |app: &mut App, q| {
        let mut cells = app.part::<Resident>(world);
        fog.set_eye(0, Eye::new(0, (q, 5), 0)).and_then(|()| fog.update(&mut cells)).unwrap();
        let known = fog.knowledge(&cells, 0).unwrap();
        app.part::<PlaneLook>(world).show(known.clone());
        known
    };
    look_from(&mut app, 5);
    let (keys, built) = meshed(&mut app, world);
    assert_eq!(keys, [ChunkKey::new(0, 0)]);

    let known = look_from(&mut app, 40);
    app.part::<Resident>(world).remove_chunk((5, 5)).unwrap();
    assert_eq!(meshed(&mut app, world).1, built + 2, "only what the player learnt");
    let mut reds: Vec<_> =
        app.all::<MeshData>().iter().map(|(_, mesh)| mesh.colors[0][0]).collect();
    reds.sort_by(f32::total_cmp);
    assert!(reds.len() == 2 && (0.1..0.5).contains(&reds[0]) && reds[1] == 1.0);

    let mut clouds =
        PlaneLook::with_fog(|_, _, seen| Some(Tile { color: [9; 3], height: seen as u8 as f32 }));
    clouds.show(known);
    assert_eq!(
        [70, 5, 40].map(|q| clouds.height(&world_empty(), Axial::new(q, 5))),
        [0.0, 1.0, 2.0]
    );
    app.put(world, clouds);
    assert_eq!(meshed(&mut app, world).0, chunks_around((0, 0), 70));
}

/// The volume over the ground, and the sum of the faces' areas times their outward directions.
fn measure(mesh: &MeshData) -> (f32, Vec3) {
    let (mut volume, mut area) = (0.0, Vec3::ZERO);
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|i| Vec3::from(mesh.positions[i as usize]));
        let outward = (b - a).cross(c - a) / 2.0;
        assert!(outward.normalize().dot(mesh.normals[triangle[0] as usize].into()) > 0.9);
        (volume, area) = (volume + a.dot(outward) / 3.0, area + outward);
    }
    (volume, area)
}

#[test]
fn prisms_are_closed_and_face_outwards_in_either_orientation() {
    for layout in [Layout::pointy(1.0), Layout::flat(0.5)] {
        let (mut app, mut cells) = (plane_game(), Resident::new(world_empty()));
        let height = |at: Axial| ((at.q * 7 + at.r * at.r) % 5) as u8;
        let region = Region::new((64, 32), (95, 40));
        cells.fill_region(region, |at| Cell { height: height(at), ..RED });
        let world = app.spawn((cells, look(), PlaneLayout(layout)));
        app.spawn(ChunkLoader::new(200));
        meshed(&mut app, world);

        let (entity, mesh) = app.all::<MeshData>().remove(0);
        let hexagon = 1.5 * 3f32.sqrt() * (layout.radius * layout.radius) as f32;
        let heights: f32 = region.positions().map(|at| f32::from(height(at))).sum();
        let (volume, area) = measure(&mesh);
        assert!((volume / (heights * hexagon) - 1.0).abs() < 0.01, "prisms overlap only a little");
        assert!((1.0..1.01).contains(&(area.y / (hexagon * region.cell_count() as f32))));
        assert!(area.with_y(0.0).length() < 0.05);
        assert_eq!(mesh.colors[0], [1.0, 0.0, 0.0, 1.0]);
        assert_eq!(app.part::<MeshOrigin>(entity).0, PlaneLayout(layout).centre((64, 32)));
    }
}
