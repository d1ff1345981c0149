//! Viewpoints, the messages about transitions, and an entity for each leaf.

use std::collections::BTreeSet;

use bevy_app::App;
use bevy_ecs::prelude::*;
use hex_bevy::prelude::*;
use hex_world::prelude::*;

use crate::support::*;

/// Down over a pentagon, sideways, and away again.
pub(crate) fn journey() -> impl Iterator<Item = PlanetViewpoint> {
    let stops = [(64.7, 10.5, 3e6), (64.7, 10.5, 2e4), (60.0, 30.0, 1e5), (0.0, 0.0, 1e9)];
    stops.into_iter().flat_map(|(lat, lng, altitude_m)| [above(lat, lng, altitude_m); 25])
}

fn leaves_of(app: &mut App, planet: Entity) -> BTreeSet<CellIndex> {
    app.part::<PlanetWorld>(planet).leaves().map(|leaf| leaf.cell).collect()
}

fn step(app: &mut App) {
    app.clock().step(1);
    app.update();
}

#[track_caller]
fn check_entities(app: &mut App, planet: Entity) {
    let (entities, leaves) = (app.all::<PlanetLeaf>(), leaves_of(app, planet));
    assert_eq!(entities.len(), leaves.len());
    for (entity, leaf) in entities {
        assert!(leaf.planet == planet && leaves.contains(&leaf.cell));
        assert_eq!(app.part::<LeafEntities>(planet).get(leaf.cell), Some(entity));
    }
}

#[test]
fn messages_tell_every_transition_and_no_leaf_has_an_entity_unasked() {
    let mut app = planet_game();
    app.record::<Refining>();
    app.record::<Coarsening>();
    let planet = app.spawn(PlanetWorld::new(small_planet::<Cell>()));
    let (camera, mut known) = (app.spawn(()), leaves_of(&mut app, planet));
    for viewpoint in journey() {
        app.put(camera, viewpoint);
        step(&mut app);
        for refining in app.take::<Refining>() {
            assert!(known.remove(&refining.parent) && refining.planet == planet);
            known.extend(refining.children());
        }
        for coarsening in app.take::<Coarsening>() {
            assert!(coarsening.children().all(|child| known.remove(&child)));
            known.insert(coarsening.parent);
        }
        assert_eq!(known, leaves_of(&mut app, planet));
    }
    assert!(app.part::<PlanetWorld>(planet).transition_count() > 300);
    assert_eq!(app.all::<PlanetLeaf>(), []);
}

#[derive(Component, Clone, Copy)]
struct Gold(u64);

/// A parent's gold goes to its first child, and children's gold to their parent.
fn pass_on_gold(
    (mut refining, mut coarsening): (MessageReader<Refining>, MessageReader<Coarsening>),
    leaves: Single<&LeafEntities>,
    split: Query<Option<&Gold>, With<Refining>>,
    merged: Query<Option<&Gold>, With<Coarsening>>,
    mut commands: Commands,
) {
    let entity = |cell| leaves.get(cell).unwrap();
    for refining in refining.read() {
        if let Some(&gold) = split.get(entity(refining.parent)).unwrap() {
            commands.entity(entity(refining.children().next().unwrap())).insert(gold);
        }
    }
    for coarsening in coarsening.read() {
        let held = coarsening.children().filter_map(|child| merged.get(entity(child)).unwrap());
        commands.entity(entity(coarsening.parent)).insert(Gold(held.map(|gold| gold.0).sum()));
    }
}

#[test]
fn a_game_passes_its_components_from_old_leaves_to_new() {
    let mut app = planet_game();
    app.add_systems(DetailUpdate, pass_on_gold.in_set(DetailSystems::React));
    let planet = app.spawn((PlanetWorld::new(small_planet::<Cell>()), LeafEntities::default()));
    let camera = app.spawn(());
    step(&mut app);
    app.all::<PlanetLeaf>().into_iter().for_each(|(leaf, _)| app.put(leaf, Gold(10)));
    for viewpoint in journey() {
        app.put(camera, viewpoint);
        step(&mut app);
        check_entities(&mut app, planet);
        assert_eq!(app.all::<Gold>().iter().map(|(_, gold)| gold.0).sum::<u64>(), 1220);
        assert!(app.all::<Refining>().is_empty() && app.all::<Coarsening>().is_empty());
    }
}

#[test]
fn entities_catch_up_with_whatever_the_game_does_to_the_planet() {
    let mut app = planet_game();
    let planet = app.spawn(PlanetWorld::new(small_planet::<Cell>()));
    app.spawn(above(10.0, 10.0, 1e5));
    let elsewhere = || {
        let mut planet = small_planet::<Cell>();
        planet.settle(&[Viewpoint::new(-40.0, 90.0, 1e6).unwrap()]).unwrap();
        planet
    };
    let deeds: [&dyn Fn(&mut App); 5] = [
        &|app| app.put(planet, LeafEntities::default()),
        &|app| _ = app.part::<PlanetWorld>(planet).settle(&[]).unwrap(),
        &|app| app.put(planet, PlanetWorld::new(elsewhere())),
        &|app| **app.part::<PlanetWorld>(planet) = small_planet(),
        &|app| app.put(planet, LeafEntities::default()),
    ];
    for deed in deeds {
        step(&mut app);
        deed(&mut app);
        step(&mut app);
        check_entities(&mut app, planet);
    }
    app.world_mut().despawn(planet);
    assert_eq!(app.all::<PlanetLeaf>(), []);
}

#[test]
fn a_viewpoint_refines_every_planet_or_the_one_it_names() {
    let mut app = planet_game();
    let planets = [(); 2].map(|()| app.spawn(PlanetWorld::new(small_planet::<Cell>())));
    app.spawn(above(0.0, 0.0, 2e6));
    app.spawn(above(0.0, 180.0, 2e6).of_planet(planets[1]));
    app.pass_seconds(1);
    let refined = planets.map(|planet| {
        let planet = app.part::<PlanetWorld>(planet);
        [0.0, 180.0].map(|lng| planet.leaf_at(0.0, lng).unwrap().resolution() > 0)
    });
    assert_eq!(refined, [[true, false], [true, true]]);
}
