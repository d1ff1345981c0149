//! Our preludes glob-import beside `hexx` and the headless parts of Bevy.

#[test]
fn a_game_names_all_their_types_side_by_side() {
    use bevy_ecs::prelude::*;
    use hex_bevy::prelude::*;
    use hex_world::prelude::*;
    use hexx::*;

    let (mut world, hex) = (World::new(), Hex::new(3, -4));
    let mut plane = PlaneWorld::new(world_empty());
    plane.set_cell((hex.x, hex.y), Cell { color: 1, height: 0, age: 0 });
    let entity = world.spawn(plane).id();
    assert_eq!(world.get::<PlaneWorld<AlwaysResident>>(entity).unwrap().cell_count(), 1);
}
