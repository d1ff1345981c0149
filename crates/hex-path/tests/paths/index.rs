//! Long routes with and without an index, as the world changes.

use hex_core::{
    Axial, Cell, ColorField, Direction, FieldSet, HeightField, Rectangle, Region, Shape, Unbounded,
};
use hex_path::{
    Components, EntryCost, Movement, PathError, PathRequest, PathScratch, PathStatus, Route,
    RouteIndex, Step, StepCost, Walkable, astar_path, fetch_path, movement_range,
};
use hex_store::engine::Engine;
use hex_store::{AlwaysResidentWorld, HexWorld, Residency, world_empty};
use proptest::prelude::*;

use crate::support::{Land, WALL, config, continents, dijkstra, mix, plain, route, walled};

/// What a cell costs by its colour: `min`, and `scale` more for each colour after the first.
#[derive(Clone, Copy, Debug)]
struct Prices {
    min: u32,
    scale: u32,
    /// One cell in this many costs more than a sweep can handle.
    tolls: u64,
}

impl Prices {
    fn of(self, position: Axial, cell: Cell) -> Option<u32> {
        let toll = if mix(9, position) % self.tolls == 1 { 1 << 20 } else { 0 };
        Some(self.min + u32::from(cell.color.checked_sub(1)?) * self.scale + toll)
    }

    fn rule(self) -> impl Movement<Cell> {
        EntryCost::new(self.min, move |position, cell| self.of(position, cell))
    }
}

fn prices() -> impl Strategy<Value = Prices> {
    let all = [(1, 0, 1), (1, 2, 1), (2, 1, 1), (240, 130, 1), (200, 900, 1), (1, 1, 9000)];
    prop::sample::select(all.map(|(min, scale, tolls)| Prices { min, scale, tolls }).to_vec())
}

proptest! {
    #![proptest_config(config(8))]

    #[test]
    fn an_index_changes_no_route_on_a_map(land in continents(), prices in prices()) {
        follow(&land, land.world(), None, prices);
    }

    /// The land goes on beyond the index, so the cheapest route may leave it.
    #[test]
    fn an_index_of_a_region_changes_no_route(seed in any::<u64>(), prices in prices()) {
        let land = Land::new(Unbounded, Region::around((0, 0), 75), seed, seed % 40);
        follow(&land, land.world(), Some(Region::new((-75, -30), (75, 30))), prices);
    }

    #[test]
    fn an_index_of_a_sparse_world_changes_no_route(land in continents(), prices in prices()) {
        follow(&land, land.sparse(3 + land.seed as usize % 20), None, prices);
    }
}

/// Edits the world in rounds, then restores it, and asks for routes before and after each update.
fn follow<R: Residency>(
    land: &Land<R::Shape>,
    mut world: HexWorld<R>,
    region: Option<Region>,
    prices: Prices,
) {
    let (rule, picks) = (prices.rule(), land.pick(400));
    let index = match region {
        Some(region) => RouteIndex::within(&world, region, &rule),
        None => RouteIndex::new(&world, &rule),
    };
    let mut index = index.unwrap();
    index.set_work_limit([3, 40, usize::MAX][land.seed as usize % 3]);
    let at_first = world.checkpoint();
    for (round, picks) in picks.chunks(100).enumerate() {
        if round % 2 == 1 {
            check(&mut world, &index, prices, &picks[..6]);
        }
        edit(&mut world, round, &picks[6..]);
        check_equal(&mut world, &index, &rule, PathRequest::new(picks[0], picks[1]));
        match round % 2 {
            0 => index.update(&mut world, &rule).unwrap(),
            _ => index.update(&world, &rule).unwrap(),
        }
        assert!(!index.is_stale(&world));
        check_equal(&mut world, &index, &rule, PathRequest::new(picks[2], picks[3]));
        while round != 1 && index.has_work_left() {
            index.update(&mut world, &rule).unwrap();
        }
        check_equal(&mut world, &index, &rule, PathRequest::new(picks[4], picks[5]));
    }
    world.restore(&at_first).unwrap();
    check_equal(&mut world, &index, &rule, PathRequest::new(picks[10], picks[11]));
    index.update(&mut world, &rule).unwrap();
    check(&mut world, &index, prices, &picks[10..16]);
}

/// Lays roads, builds walls or scatters cells.
fn edit<R: Residency>(world: &mut HexWorld<R>, round: usize, picks: &[Axial]) {
    let shape = *world.shape();
    let lines = picks[..6].chunks(2).flat_map(|ends| shape.line(ends[0], ends[1]));
    let cells: Vec<_> = if round == 2 { picks.to_vec() } else { lines.collect() };
    for cell in cells {
        let color = [1, 0, mix(3, cell) as u8 % 5, 1][round];
        world.set_cell(cell, Cell { color, height: 0, age: 0 }).unwrap();
    }
}

fn check<R: Residency>(
    world: &mut HexWorld<R>,
    index: &RouteIndex,
    prices: Prices,
    ends: &[Axial],
) {
    let (shape, start, reader) = (*world.shape(), ends[0], std::cell::RefCell::new(&mut *world));
    let step = |_, to| prices.of(to, reader.borrow_mut().fetch_cell(to).unwrap()).map(u64::from);
    let costs = dijkstra(shape, &[start], step);
    let crowded = EntryCost::new(prices.min, |position, cell| {
        prices.of(position, cell).filter(|_| !mix(4, position).is_multiple_of(11))
    });
    for goals in [&ends[1..2], &ends[2..3], &ends[3..]] {
        let request = PathRequest::to_any(start, goals);
        let found = check_equal(world, index, &prices.rule(), request);
        let best = goals.iter().filter_map(|goal| costs.get(goal)).min().copied();
        assert_eq!(found.goal.map(|_| found.cost), best);
        check_equal(world, index, &crowded, request.partial(true));
        check_equal(world, index, &prices.rule(), request.max_cost(found.cost - found.cost / 8));
    }
}

/// The answer, which an index must leave as it is unless that is unfinished.
fn check_equal<R: Residency>(
    world: &mut HexWorld<R>,
    index: &RouteIndex,
    rule: &dyn Movement<Cell>,
    request: PathRequest<'_>,
) -> Route {
    let (at_hand, with_index) =
        (route(world, request, rule), route(world, request.index(index), rule));
    let scratch = &mut PathScratch::new();
    let truth = fetch_path(world, request, rule, scratch).unwrap().clone();
    assert!(
        with_index == at_hand || at_hand.status == PathStatus::Indeterminate && with_index == truth
    );
    assert_eq!(fetch_path(world, request.index(index), rule, scratch).unwrap(), &truth);
    truth
}

/// Rough ground that is three times as dear as the rule's minimum, on a map of 100 chunks or so.
fn rough() -> (AlwaysResidentWorld<Rectangle>, PathRequest<'static>, impl Movement<Cell>) {
    let map = Rectangle::new(320, 320).unwrap();
    let request = PathRequest::new(map.position(60, 160).unwrap(), map.position(260, 160).unwrap());
    let cost = |at, cell: Cell| Some(if cell.color == 1 { 1 } else { 3 + mix(1, at) as u32 % 3 });
    let rule = EntryCost::new(1, cost).reading(FieldSet::of::<ColorField>());
    (AlwaysResidentWorld::with_shape(map), request, rule)
}

fn chunks_for<R: Residency>(
    world: &HexWorld<R>,
    request: PathRequest<'_>,
    rule: &dyn Movement<Cell>,
) -> usize {
    let mut scratch = PathScratch::new();
    assert_eq!(astar_path(world, request, rule, &mut scratch).unwrap().status, PathStatus::Found);
    scratch.chunks_touched()
}

#[test]
fn an_index_saves_work_again_after_a_road_is_built_and_after_it_is_gone() {
    let (mut world, request, rule) = rough();
    let mut index = RouteIndex::new(&world, &rule).unwrap();
    let at_first = chunks_for(&world, request.index(&index), &rule);
    assert!(3 * at_first < chunks_for(&world, request, &rule), "{at_first}");
    assert!(index.byte_size() <= 8 * 320 * 320);

    let map = *world.shape();
    for cell in [WALL, Cell::default()] {
        (0..320)
            .for_each(|column| world.set_cell(map.position(column, 20).unwrap(), cell).unwrap());
        assert!(index.is_stale(&world));
        assert_eq!(
            chunks_for(&world, request.index(&index), &rule),
            chunks_for(&world, request, &rule)
        );
        index.update(&world, &rule).unwrap();
        assert!(index.has_work_left(), "one update does only so much");
        while index.has_work_left() {
            index.update(&world, &rule).unwrap();
        }
        assert!(
            2 * chunks_for(&world, request.index(&index), &rule)
                < chunks_for(&world, request, &rule)
        );
    }
    assert_eq!(chunks_for(&world, request.index(&index), &rule), at_first);
}

#[test]
fn a_search_that_starts_again_without_its_index_looks_at_its_goal_once() {
    let (world, request, rule) = rough();
    let (index, asked) = (RouteIndex::new(&world, &rule).unwrap(), std::cell::Cell::new(0));
    let [start, goal] = [60, 260].map(|column| world.shape().position(column, 160).unwrap());
    let counting = EntryCost::new(1, |at: Axial, cell| {
        asked.update(|count| count + u32::from(at == goal));
        rule.cost(Step::new((start, cell), Direction::East, (at, cell)))
    });
    // The limit stops the sweeps far short of the goal, so only the probe asks about that cell.
    let asks = |request: PathRequest<'_>| {
        let mut scratch = PathScratch::new();
        let route = astar_path(&world, request.max_cost(300), &counting, &mut scratch).unwrap();
        assert_eq!(route.status, PathStatus::LimitReached);
        asked.take()
    };
    let without_index = asks(request);
    assert!(without_index > 0);
    assert_eq!(asks(request.index(&index)), without_index);
}

#[test]
fn ageing_is_followed_if_the_rule_reads_the_age() {
    let (mut world, request, by_color) = rough();
    world.fill_region(Region::new((0, 100), (200, 104)), |_| WALL).unwrap();
    let by_age = EntryCost::new(1, |_, cell: Cell| Some(if cell.age > 0 { 1 } else { 9 }));
    let (mut index, other) =
        (RouteIndex::new(&world, &by_age).unwrap(), RouteIndex::new(&world, &by_color));
    world.decay(1, [u16::MAX; 7]).unwrap();
    assert!(index.is_stale(&world) && !other.unwrap().is_stale(&world));
    index.set_work_limit(usize::MAX);
    index.update(&world, &by_age).unwrap();
    assert!(check_equal(&mut world, &index, &by_age, request).cost < 9 * 200);
}

#[test]
fn a_write_to_a_field_that_the_rule_leaves_out_stales_nothing() {
    let (mut world, _, by_color) = rough();
    world.set_cell((9, 9), WALL).unwrap();
    let index = RouteIndex::new(&world, &by_color).unwrap();
    let range = movement_range(&world, (9, 9), 50, &by_color, &mut PathScratch::new()).unwrap();
    *world.field_mut::<HeightField>((9, 9)).unwrap() = 7;
    assert!(!index.is_stale(&world) && !range.is_stale(&world));
    *world.field_mut::<ColorField>((9, 9)).unwrap() = 2;
    assert!(index.is_stale(&world) && range.is_stale(&world));
}

#[test]
fn an_index_can_move_to_another_world() {
    let (world, request, rule) = rough();
    let mut index = RouteIndex::new(&world, &rule).unwrap();
    let wider = AlwaysResidentWorld::with_shape(Rectangle::new(330, 200).unwrap().torus().unwrap());
    for mut other in [world.clone(), wider] {
        other.fill_region(Region::new((0, 130), (150, 131)), |_| WALL).unwrap();
        assert!(index.is_stale(&other));
        index.update(&other, &rule).unwrap();
        assert!(!index.is_stale(&other) && index.is_stale(&world));
        check_equal(&mut other, &index, &rule, request);
    }
}

#[test]
fn what_an_index_cannot_serve_is_refused() {
    let (world, request, rule) = rough();
    let index = RouteIndex::new(&world, &rule).unwrap();
    let cheaper = EntryCost::new(1, |_, _: Cell| Some(2));
    let error =
        astar_path(&world, request.index(&index), &cheaper, &mut PathScratch::new()).cloned();
    assert!(matches!(error, Err(PathError::CheaperThanIndex { .. })));

    let by_step = StepCost::new(1, |step| rule.cost(step));
    assert!(matches!(RouteIndex::new(&world, &by_step), Err(PathError::IndexNeedsEntryCosts)));
    assert_eq!(route(&world, request.index(&index), &by_step), route(&world, request, &by_step));

    let vast = [Region::around((0, 0), 1 << 30), Region::new((0, 0), (0, 1 << 24))];
    let parts = vast.map(|region| RouteIndex::within(&world_empty(), region, &rule));
    for index in parts.into_iter().chain([RouteIndex::new(&world_empty(), &rule)]) {
        assert!(matches!(index, Err(PathError::RegionTooLarge { .. })));
    }
}

#[test]
fn components_answer_for_a_goal_out_of_reach_without_a_search() {
    let (goal, rule): (_, Walkable<_>) = (Axial::new(300, 0), plain());
    let (mut world, mut scratch) = (walled(goal.ring(200)), PathScratch::new());
    let areas = Components::within(&world, Region::around(goal, 210), &rule).unwrap();
    let request = PathRequest::new((0, 0), goal).components(&areas);
    let status = astar_path(&world, request, &rule, &mut scratch).unwrap().status;
    assert_eq!((status, scratch.chunks_touched()), (PathStatus::NoPath, 0));

    let Ok(()) = world.set_cell((100, 0), Cell::default());
    assert_eq!(route(&world, request, &rule).cost, 300, "stale components have no say");
}
