//! Distance fields, flow fields and movement range.

use std::collections::BTreeMap;

use hex_core::{
    Axial, Bounded, Cell, ColorField, FieldSet, InChunk, Rectangle, Region, Shape, Unbounded,
};
use hex_path::{
    DistanceField, EntryCost, FieldRequest, MissingChunkPolicy, Movement, PathError, PathScratch,
    Walkable, distance_field, fetch_distance_field, fetch_flow_field, flow_field, movement_range,
};
use hex_store::engine::Engine;
use hex_store::{AlwaysResidentWorld, HexWorld, Residency, world_empty};
use proptest::prelude::*;

use crate::residency::scenery;
use crate::support::{
    Land, Rule, WALL, config, dijkstra, islands, keys, maps_and_tori, mix, plain, rules,
};

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn fields_match_dijkstra_in_the_plane(land in islands(), rule in rules(), pages in 1..16usize) {
        check(&land, rule, &rule, pages);
    }

    #[test]
    fn fields_match_dijkstra_across_a_seam(land in maps_and_tori(), rule in rules(), pages in 1..10usize) {
        check(&land, rule, &rule, pages);
    }

    #[test]
    fn even_fields_match_dijkstra_in_the_plane(land in islands(), pages in 1..16usize) {
        check(&land, Rule::Even(1), &Walkable::new(|_, cell: Cell| cell.color != 0), pages);
    }

    #[test]
    fn even_fields_match_dijkstra_across_a_seam(land in maps_and_tori(), pages in 1..10usize) {
        check(&land, Rule::Even(1), &Walkable::new(|_, cell: Cell| cell.color != 0), pages);
    }
}

/// `movement` must price steps as `rule` does.
fn check<H: Shape>(land: &Land<H>, rule: Rule, movement: &dyn Movement<Cell>, pages: usize) {
    let (full, partly, mut fetching) = (land.world(), land.sparse(pages), land.sparse(pages));
    let (picks, scratch) = (land.pick(4), &mut PathScratch::new());
    let sources = &picks[..1 + land.seed as usize % 3];
    let is_flow = land.seed >> 8 & 1 == 1;
    let (mut request, mut max_cost, mut region) =
        (FieldRequest::new(sources.to_vec()), u64::MAX, None);
    if land.seed >> 9 & 1 == 1 {
        max_cost = (land.seed >> 16) % 30 * u64::from(rule.min_cost().max(1));
        request = request.max_cost(max_cost);
    }
    if land.seed >> 10 & 3 == 0 {
        request =
            request.within(*region.insert(Region::around(picks[0], (land.seed >> 24) as u32 % 40)));
    }

    let is_within = |cell: &Axial| region.is_none_or(|region| land.shape.covers(region, *cell));
    let step = |near, far| {
        let (from, to) = if is_flow { (far, near) } else { (near, far) };
        land.step(rule, from, to).filter(|_| is_within(&far))
    };
    let sources: Vec<_> = sources.iter().copied().filter(is_within).collect();
    let mut costs = dijkstra(land.shape, &sources, step);
    costs.retain(|_, cost| *cost <= max_cost);

    let field = spread(&full, &request, movement, is_flow, scratch).unwrap();
    assert_eq!(field.iter().collect::<BTreeMap<_, _>>(), costs);
    assert_eq!(field.cell_count(), costs.len());
    assert!(field.iter().is_sorted_by_key(|(cell, _)| (cell.chunk_key(), cell.slot())));
    for cell in land.positions() {
        assert_eq!(field.cost(cell), costs.get(&cell).copied());
        assert_eq!(field.source(cell).is_some(), field.contains(cell));
        match field.next(cell) {
            Some(next) => assert_eq!(costs[&cell], costs[&next] + step(next, cell).unwrap()),
            None => assert_eq!(field.contains(cell), sources.contains(&cell)),
        }
    }
    for &cell in costs.keys().step_by(17) {
        let source = field.descend(cell).take(costs.len()).last().unwrap();
        assert!(sources.contains(&source) && field.source(cell) == Some(source));
    }

    let all = |field: &DistanceField<H>| -> Vec<_> {
        field.iter().map(|(cell, cost)| (cell, cost, field.direction(cell))).collect()
    };
    let fetch = if is_flow { fetch_flow_field } else { fetch_distance_field };
    assert_eq!(all(&fetch(&mut fetching, &request, movement, scratch).unwrap()), all(&field));
    match spread(&partly, &request, movement, is_flow, scratch) {
        Ok(same) => assert_eq!(all(&same), all(&field)),
        Err(PathError::Indeterminate { missing }) => {
            assert!(!missing.is_empty() && missing.iter().all(|&key| !partly.is_resident(key)));
        }
        Err(error) => panic!("{error}"),
    }
}

fn spread<R: Residency>(
    world: &HexWorld<R>,
    request: &FieldRequest,
    movement: &dyn Movement<Cell>,
    is_flow: bool,
    scratch: &mut PathScratch,
) -> Result<DistanceField<R::Shape>, PathError> {
    if is_flow {
        flow_field(world, request, movement, scratch)
    } else {
        distance_field(world, request, movement, scratch)
    }
}

fn on_plain<R: Residency>(
    world: &HexWorld<R>,
    request: FieldRequest,
) -> Result<DistanceField<R::Shape>, PathError> {
    spread(world, &request, &plain(), false, &mut PathScratch::new())
}

/// Each chunk is entered again and again, so that its distances span hundreds of steps.
#[test]
fn a_field_follows_a_winding_corridor() {
    let is_open = |Axial { q, r }| {
        (0..70).contains(&q) && (0..70).contains(&r) && (q % 2 == 0 || r == q / 2 % 2 * 69)
    };
    let corridor = Walkable::new(|position, _: Cell| is_open(position));
    let request = FieldRequest::new([(0, 69)]);
    let field =
        spread(&world_empty(), &request, &corridor, false, &mut PathScratch::new()).unwrap();
    let costs = dijkstra(Unbounded, &[Axial::new(0, 69)], |_, to| is_open(to).then_some(1));
    assert!(costs.iter().all(|(&cell, &cost)| field.cost(cell) == Some(cost)));
    assert_eq!(field.iter().collect::<BTreeMap<_, _>>(), costs);
}

/// The costs run far past 16 bits, and in the corridor one chunk's costs lie too far apart for them.
#[test]
fn costs_beyond_a_lane_are_exact() {
    let is_in_strip = |Axial { q, r }| (0..900).contains(&q) && (0..3).contains(&r);
    let is_in_corridor = |at: Axial| is_in_strip(at) && (at.r != 1 || at.q == 899);
    for is_open in [&is_in_strip as &dyn Fn(Axial) -> bool, &is_in_corridor] {
        let cost = |at: Axial| is_open(at).then(|| 200 + mix(1, at) as u32 % 50);
        let (rule, request) = (EntryCost::new(200, |at, _| cost(at)), FieldRequest::new([(0, 0)]));
        for is_flow in [false, true] {
            let field = spread(&world_empty(), &request, &rule, is_flow, &mut PathScratch::new());
            let step = |near, far| cost(if is_flow { near } else { far }).map(u64::from);
            let costs = dijkstra(Unbounded, &[Axial::ORIGIN], step);
            assert_eq!(field.unwrap().iter().collect::<BTreeMap<_, _>>(), costs);
        }
    }
}

#[test]
fn a_range_crosses_chunk_borders() {
    let movement: &dyn Movement<Cell> = &plain();
    let range =
        movement_range(&world_empty(), (31, 0), 2, movement, &mut PathScratch::new()).unwrap();
    assert_eq!([(31, 0), (32, 0), (34, 0)].map(|cell| range.cost(cell)), [Some(0), Some(1), None]);
    assert_eq!((range.cell_count(), range.descend((34, 0)).count()), (19, 0));
}

#[test]
fn a_field_covers_a_bounded_world_and_refuses_an_endless_one() {
    let request = FieldRequest::new([(5, 5)]).max_chunks(6);
    let bounded = AlwaysResidentWorld::<Bounded<96, 64>>::new();
    assert_eq!(on_plain(&bounded, request.clone()).unwrap().cell_count(), 96 * 64);
    let error = on_plain(&world_empty(), request);
    assert!(matches!(error, Err(PathError::FieldTooLarge { max_chunks: 6 })));
    assert!(matches!(
        on_plain(&bounded, FieldRequest::new([(96, 0)])),
        Err(PathError::OutOfShape(_))
    ));
}

#[test]
fn sources_in_too_many_chunks_are_refused() {
    let request = FieldRequest::new((0..7).map(|i| (i << 20, 0))).max_cost(0);
    assert_eq!(on_plain(&world_empty(), request.clone().max_chunks(7)).unwrap().cell_count(), 7);
    let error = on_plain(&world_empty(), request.max_chunks(6));
    assert!(matches!(error, Err(PathError::FieldTooLarge { max_chunks: 6 })));
}

#[test]
fn only_an_edit_that_it_could_feel_makes_a_field_stale() {
    let mut world = world_empty();
    let field = on_plain(&world, FieldRequest::new([(30, 10)]).max_cost(5)).unwrap();
    let Ok(()) = world.set_cell((500, 10), WALL);
    assert!(!field.is_stale(&world));
    let Ok(()) = world.set_cell((33, 10), WALL);
    assert!(field.clone().is_stale(&world) && field.is_stale(&world) && field.is_stale(&world));

    let field = on_plain(&world, FieldRequest::new([(30, 10)]).max_cost(5)).unwrap();
    assert!(!field.is_stale(&world));
    let Ok(()) = world.set_cell((33, 10), Cell::default());
    assert!(field.is_stale(&world));
    assert!(
        on_plain(&world, FieldRequest::new([(0, 0)]).max_cost(1)).unwrap().is_stale(&world.clone())
    );
}

#[test]
fn ageing_makes_a_field_stale_unless_its_rule_leaves_out_the_age() {
    let (mut world, scratch) = (world_empty(), &mut PathScratch::new());
    let Ok(()) = world.fill_region(Region::around((0, 0), 5), |_| WALL);
    let young = Walkable::new(|_, cell: Cell| cell.color != 0 && cell.age == 0);
    let filled =
        Walkable::new(|_, cell: Cell| cell.color != 0).reading(FieldSet::of::<ColorField>());
    let by_age = movement_range(&world, (0, 0), 3, &young, scratch).unwrap();
    let by_color = movement_range(&world, (0, 0), 3, &filled, scratch).unwrap();
    world.decay(1, [u16::MAX; 7]).unwrap();
    let now = movement_range(&world, (0, 0), 3, &young, scratch).unwrap();
    assert_eq!((by_age.cell_count(), now.cell_count()), (37, 1));
    assert!(by_age.is_stale(&world) && !now.is_stale(&world) && !by_color.is_stale(&world));
    let Ok(()) = world.set_cell((1, 0), Cell::default());
    assert!(by_color.is_stale(&world));
}

#[test]
fn a_region_goes_on_across_the_seam() {
    let map = Rectangle::new(128, 80).unwrap();
    for (map, row) in [(map.wrapping().unwrap(), 40), (map.torus().unwrap(), 0)] {
        let (world, centre) = (AlwaysResidentWorld::with_shape(map), map.position(0, row).unwrap());
        let request = FieldRequest::new([centre]).within(Region::around(centre, 2));
        assert_eq!(on_plain(&world, request.clone().max_cost(2)).unwrap().cell_count(), 19);
        assert_eq!(on_plain(&world, request).unwrap().cell_count(), 25);
    }
}

#[test]
fn a_field_names_the_chunks_that_it_lacks() {
    let (mut world, request) = (scenery(2), FieldRequest::new([(62, 10)]));
    world.ensure_resident((62, 10)).unwrap();
    assert_eq!(on_plain(&world, request.clone().max_cost(1)).unwrap().cell_count(), 7);
    let Err(PathError::Indeterminate { missing }) = on_plain(&world, request.clone().max_cost(2))
    else {
        panic!("the field needs the next chunk");
    };
    assert_eq!(missing, keys([(64, 10)]));

    let field = on_plain(&world, request.missing_chunks(MissingChunkPolicy::Blocked)).unwrap();
    assert_eq!(
        (field.cell_count(), field.missing().len(), field.missing()[0]),
        (1024, 6, missing[0])
    );
    world.ensure_resident((200, 0)).unwrap();
    world.ensure_resident((200, 200)).unwrap();
    assert!(!field.is_stale(&world), "eviction is no change");
    world.ensure_resident(missing[0]).unwrap();
    assert!(field.is_stale(&world));
}
