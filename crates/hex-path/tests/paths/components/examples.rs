//! Known answers, the work that an update does, and refusals.

use std::cell::Cell as Counter;

use hex_core::{Axial, Bounded, Cell, ColorField, FieldSet, HeightField, Rectangle, Region, Shape};
use hex_path::{Components, PathError, Walkable};
use hex_store::engine::Engine;
use hex_store::{AlwaysResidentWorld, world_empty};

use crate::support::{WALL, mix, plain, walled};

/// In how many of 100 runs one cluster of a 256×256 rhombus joins two opposite sides.
fn spanning_runs(per_mille: u64) -> usize {
    let (world, rhombus) = (world_empty(), Region::new((0, 0), (255, 255)));
    let spans = |&run: &u64| {
        let seed = mix(run, Axial::ORIGIN) << 32 | mix(!run, Axial::ORIGIN);
        let is_open = Walkable::new(|at, _: Cell| mix(seed, at) % 1000 < per_mille);
        let clusters = Components::within(&world, rhombus, &is_open).unwrap();
        let side =
            |q| Vec::from_iter((0..256).filter_map(|r| Some(clusters.area((q, r))?.label())));
        let far = side(255);
        side(0).iter().any(|label| far.contains(label))
    };
    (0..100).filter(spans).count()
}

#[test]
fn site_percolation_has_its_threshold_at_one_half() {
    let [below, at, above] = [480, 500, 520].map(spanning_runs);
    assert!(below <= 8 && (38..=62).contains(&at) && above >= 92, "{below}, {at}, {above}");
}

/// Near the threshold, single edits join and split areas of every size.
#[test]
fn thousands_of_edits_leave_what_a_new_build_gives() {
    let map = Rectangle::new(200, 160).unwrap().torus().unwrap();
    let (mut world, all) = (AlwaysResidentWorld::with_shape(map), Vec::from_iter(map.positions()));
    let cell = |luck: u64| if luck % 100 < 47 { WALL } else { Cell::default() };
    all.iter().for_each(|&at| world.set_cell(at, cell(mix(1, at))).unwrap());
    let mut kept = Components::new(&world, &plain()).unwrap();
    let listed = |areas: &Components<_>| {
        Vec::from_iter(areas.iter().map(|area| (area.label(), area.cell_count())))
    };
    for round in 0..400 {
        for edit in 0..[1, 10, 10, 300][round as usize % 4] {
            let luck = mix(2, Axial::new(round, edit));
            world
                .set_cell(all[(luck >> 8) as usize % all.len()], cell(mix(luck, Axial::ORIGIN)))
                .unwrap();
        }
        kept.update(&world, &plain()).unwrap();
        assert_eq!(listed(&kept), listed(&Components::new(&world, &plain()).unwrap()));
    }
}

#[test]
fn an_update_reads_only_chunks_in_which_the_rule_may_answer_otherwise() {
    let mut world: AlwaysResidentWorld<Bounded<256, 256>> =
        AlwaysResidentWorld::with_shape(Bounded::new());
    let asked = Counter::new(0);
    let counting = Walkable::new(|_, cell: Cell| {
        asked.set(asked.get() + 1);
        cell.color == 0
    });
    let by_color = counting.reading(FieldSet::of::<ColorField>());
    let mut areas = Components::new(&world, &by_color).unwrap();
    assert_eq!(asked.take(), 256 * 256);

    world.set_cell((40, 40), WALL).unwrap();
    areas.update(&world, &by_color).unwrap();
    assert_eq!((asked.take(), areas.area((0, 0)).unwrap().cell_count()), (1024, 256 * 256 - 1));

    let before = world.checkpoint();
    world.set_cell((200, 9), WALL).unwrap();
    areas.update(&world, &by_color).unwrap();
    world.restore(&before).unwrap();
    areas.update(&world, &by_color).unwrap();
    assert_eq!((asked.take(), areas.area((0, 0)).unwrap().cell_count()), (2048, 256 * 256 - 1));

    *world.field_mut::<HeightField>((40, 40)).unwrap() = 9;
    world.decay(1, [u16::MAX; 7]).unwrap();
    assert!(!areas.is_stale(&world));
    areas.update(&world, &by_color).unwrap();
    assert_eq!(asked.take(), 0);
}

#[test]
fn a_rule_that_reads_ages_follows_them() {
    let mut world = walled(Axial::ORIGIN.ring(2));
    let crumbling = Walkable::new(|_, cell: Cell| cell.color == 0 || cell.age > 1);
    let mut areas = Components::within(&world, Region::around((0, 0), 5), &crumbling).unwrap();
    assert!(areas.rules_out(&world, (0, 0), (4, 0)));
    let young = world.checkpoint();
    world.decay(2, [u16::MAX; 7]).unwrap();
    assert!(!areas.rules_out(&world, (0, 0), (4, 0)));
    areas.update(&world, &crumbling).unwrap();
    assert_eq!(areas.area_count(), 1);
    world.restore(&young).unwrap();
    areas.update(&world, &crumbling).unwrap();
    assert_eq!(areas.area_count(), 2);
}

#[test]
fn stale_components_and_those_of_another_world_rule_nothing_out() {
    let mut world = walled(Axial::ORIGIN.ring(2));
    let mut areas = Components::within(&world, Region::around((0, 0), 5), &plain()).unwrap();
    assert!(areas.rules_out(&world, (0, 0), (900, 0)) && areas.rules_out(&world, (900, 0), (2, 0)));
    assert!(!areas.rules_out(&world_empty(), (0, 0), (4, 0)));
    world.set_cell((500, 0), WALL);
    assert!(areas.rules_out(&world, (0, 0), (4, 0)));
    world.remove_chunk((0, 0)).unwrap();
    assert!(areas.is_stale(&world) && !areas.rules_out(&world, (0, 0), (4, 0)));

    let other = walled(Axial::ORIGIN.ring(1).chain(Axial::ORIGIN.ring(3)));
    areas.update(&other, &plain()).unwrap();
    assert_eq!(Vec::from_iter(areas.iter().map(|area| area.cell_count())), [84, 12, 1]);
}

#[test]
fn a_world_of_another_shape_is_taken_as_new() {
    let [small, large] =
        [9, 70].map(|side| AlwaysResidentWorld::with_shape(Rectangle::new(side, side).unwrap()));
    let mut areas = Components::new(&small, &plain()).unwrap();
    areas.update(&large, &plain()).unwrap();
    assert_eq!(areas.area((0, 0)).map(|area| area.cell_count()), large.shape().cell_count());
}

#[test]
fn too_much_to_cover_is_refused() {
    let is_refused =
        |error| matches!(error, PathError::RegionTooLarge { max_chunks: Components::MAX_CHUNKS });
    assert!(is_refused(Components::new(&world_empty(), &plain()).unwrap_err()));
    for region in [Region::around((0, 0), u32::MAX), Region::new((0, 0), (0, 1 << 26))] {
        assert!(is_refused(Components::within(&world_empty(), region, &plain()).unwrap_err()));
    }
    let vast = Rectangle::new(1 << 28, 1 << 28).unwrap().torus().unwrap();
    let world = AlwaysResidentWorld::with_shape(vast);
    assert!(is_refused(Components::new(&world, &plain()).unwrap_err()));
    let corner = Components::within(&world, Region::around((0, 0), 3), &plain()).unwrap();
    assert_eq!(Vec::from_iter(corner.iter().map(|area| area.cell_count())), [49]);
}
