//! One mesh for each patch, all replaced together.

use bevy_app::App;
use bevy_ecs::prelude::*;
use hex_bevy::prelude::*;
use hex_bevy::{MeshData, PlanetMeshes, PlanetPatch};
use hex_world::globe::PatchId;
use hex_world::prelude::*;

use crate::leaves::journey;
use crate::support::*;

fn drawn_planet(app: &mut App) -> Entity {
    let look = PlanetLook::<Cell>::new(|leaf| [255 * leaf.state.color.min(1), 0, 0]);
    app.spawn((PlanetWorld::new(small_planet::<Cell>()), look))
}

#[track_caller]
fn check_shapes(app: &mut App, planet: Entity) {
    let mut patches = app.all::<PlanetPatch>();
    patches.sort_by_key(|(_, patch)| patch.0);
    let (world, ids) = (app.world(), patches.iter().map(|(_, patch)| patch.0));
    let planet = world.get::<PlanetWorld>(planet).unwrap();
    assert_eq!(ids.collect::<Vec<_>>(), planet.patches());
    for (entity, PlanetPatch(id)) in patches {
        let (mesh, fresh) =
            (world.get::<MeshData>(entity).unwrap(), planet.patch_mesh(id).unwrap());
        assert!(mesh.positions == fresh.positions && mesh.indices == fresh.indices);
        assert_eq!(world.get::<MeshOrigin>(entity).unwrap().0.to_array(), fresh.origin);
    }
}

#[test]
fn patches_change_together_and_at_most_a_frame_late() {
    let mut app = planet_game();
    let (planet, camera) = (drawn_planet(&mut app), app.spawn(()));
    for (frame, viewpoint) in (0..).zip(journey().step_by(2)) {
        app.put(camera, viewpoint);
        app.clock().step(frame % 4);
        if frame == 20 {
            app.part::<PlanetWorld>(planet).settle(&[]).unwrap();
        }
        let before = app.part::<PlanetMeshes>(planet).built();
        app.update();
        if app.part::<PlanetMeshes>(planet).built() == before {
            app.update();
        }
        check_shapes(&mut app, planet);
        // A frame with no update, after which the meshes wait for a frame again.
        if frame % 3 == 0 {
            app.clock().resume();
            app.update();
        }
    }
    app.world_mut().entity_mut(planet).remove::<PlanetWorld>();
    app.update();
    assert_eq!(app.all::<PlanetPatch>(), []);
}

#[test]
fn a_planet_that_takes_the_place_of_another_is_drawn_afresh() {
    let mut app = planet_game();
    let planet = drawn_planet(&mut app);
    app.pass_seconds(1);
    let of_seed = |seed| Planet::<Cell>::new(PlanetConfig::with_seed(seed)).unwrap();
    app.put(planet, PlanetWorld::new(of_seed(8)));
    app.update();
    check_shapes(&mut app, planet);
    **app.part::<PlanetWorld>(planet) = of_seed(9);
    app.update();
    check_shapes(&mut app, planet);
}

#[test]
fn an_edit_recolours_its_patch_and_no_other() {
    let mut app = planet_game();
    let planet = drawn_planet(&mut app);
    app.spawn(above(10.0, 10.0, 1e3));
    app.clock().pause();
    let calm = |app: &mut App| {
        app.part::<PlanetWorld>(planet).is_settled()
            && app.part::<PlanetMeshes>(planet).pending() == 0
    };
    app.until(calm);
    let built = app.part::<PlanetMeshes>(planet).built();
    let cell = app.part::<PlanetWorld>(planet).leaf_at(10.0, 10.0).unwrap().cell;
    app.part::<PlanetWorld>(planet).set_state(cell, RED).unwrap();
    app.until(calm);
    assert_eq!(app.part::<PlanetMeshes>(planet).built(), built + 1);
    for (entity, mesh) in app.all::<MeshData>() {
        let is_edited = app.part::<PlanetPatch>(entity).0 == PatchId::of(cell);
        assert_eq!(mesh.colors.contains(&[1.0, 0.0, 0.0, 1.0]), is_edited);
    }
}

#[test]
fn heights_catch_up_with_the_states_and_never_open_a_hole() {
    let mut app = planet_game();
    let height_mm = |leaf: Leaf<Cell>| {
        (f64::from(i32::from(leaf.state.height) - 100)
            * 4.0
            * leaf.cell.resolution().edge_length_m()) as i32
    };
    let look = PlanetLook::new(|_| [0; 3]).with_height(height_mm);
    let (planet, camera) =
        (app.spawn((PlanetWorld::new(small_planet::<Cell>()), look)), app.spawn(()));
    app.clock().pause();
    let mut lagging_frames = 0;
    for (frame, viewpoint) in (0_u64..).zip(journey().step_by(4)) {
        app.put(camera, viewpoint);
        app.part::<PlanetWorld>(planet).fill(|leaf| Cell {
            height: ((u64::from(leaf.cell) % 251) * (frame + 1) % 200) as u8,
            ..leaf.state
        });
        app.update();
        lagging_frames += usize::from(app.part::<PlanetMeshes>(planet).pending() > 0);
        check_corners_meet(&mut app);
    }
    assert!(lagging_frames > 2);

    app.until(|app| {
        app.part::<PlanetWorld>(planet).is_settled()
            && app.part::<PlanetMeshes>(planet).pending() == 0
    });
    let patches = app.all::<PlanetPatch>();
    let world = app.world();
    let (meshes, planet) = world.entity(planet).components::<(&PlanetMeshes, &PlanetWorld)>();
    for (entity, PlanetPatch(id)) in patches {
        let fresh = planet.patch_mesh_with(id, height_mm).unwrap();
        assert!(world.get::<MeshData>(entity).unwrap().positions == fresh.positions);
    }
    let (eye, down) = ([2e7, 1e6, 0.0], [-1.0, 0.0, 0.0]);
    assert_eq!(meshes.cast_ray(planet, eye, down), planet.cast_ray_with(eye, down, height_mm));
}

/// Each corner of a leaf's outline has a corner of another leaf at the same place.
fn check_corners_meet(app: &mut App) {
    let mut corners = Vec::new();
    for (entity, mesh) in app.all::<MeshData>() {
        let origin = app.part::<MeshOrigin>(entity).0;
        let mut centre = origin;
        for (position, uv) in mesh.positions.iter().zip(&mesh.uvs) {
            let point = origin + bevy_math::Vec3::from(*position).as_dvec3();
            centre = if uv[0] == 0.0 { point } else { centre };
            corners.extend((uv[0] > 0.0).then_some((point, point.distance(centre) / 100.0)));
        }
    }
    corners.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    for &(point, slack) in &corners {
        let first = corners.partition_point(|other| other.0.x < point.x - slack);
        let near = corners[first..].iter().take_while(|other| other.0.x <= point.x + slack);
        assert!(near.filter(|other| other.0.distance(point) <= slack).count() >= 2, "{point}");
    }
}
