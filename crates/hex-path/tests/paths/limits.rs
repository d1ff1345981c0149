//! Every search ends, and does no more work than its job needs.

use hex_core::{Axial, Cell};
use hex_path::{
    DEFAULT_MAX_CHUNKS, Movement, PathRequest, PathScratch, PathStatus, Route, Walkable, astar_path,
};
use hex_store::{AlwaysResidentWorld, world_empty};

use crate::support::{mix, plain, route, walled};

fn measure(world: &AlwaysResidentWorld, request: PathRequest<'_>) -> (Route, u64, usize) {
    let (movement, mut scratch): (&dyn Movement<Cell>, _) = (&plain(), PathScratch::new());
    let route = astar_path(world, request, movement, &mut scratch).unwrap().clone();
    (route, scratch.expansions(), scratch.chunks_touched())
}

#[test]
fn open_ground_costs_one_expansion_a_step() {
    let (route, expansions, chunks) = measure(&world_empty(), PathRequest::new((0, 0), (700, 300)));
    assert_eq!((route.cost, expansions), (1000, 1000));
    assert!(chunks < 70, "{chunks}");
}

#[test]
fn the_default_limit_ends_a_search_on_an_endless_plain() {
    let request = PathRequest::new((i32::MIN, 5), (i32::MAX, 5));
    let (route, _, chunks) = measure(&world_empty(), request);
    assert_eq!((route.status, route.path.len()), (PathStatus::LimitReached, 0));
    assert!(chunks < DEFAULT_MAX_CHUNKS + 100, "{chunks}");
}

#[test]
fn a_small_walled_in_goal_has_no_route_at_once() {
    let goal = Axial::new(1_000_000, -77);
    for radius in [0, 1, 5, 32] {
        let (route, expansions, chunks) =
            measure(&walled(goal.ring(radius)), PathRequest::new((0, 0), goal));
        assert_eq!(route.status, PathStatus::NoPath);
        assert!(expansions <= 256 && chunks < 40, "{expansions} and {chunks}");
    }
}

#[test]
fn a_large_walled_in_goal_runs_into_a_low_limit() {
    let goal = Axial::new(100, 0);
    let request = PathRequest::new((0, 0), goal).max_chunks(100);
    assert_eq!(measure(&walled(goal.ring(60)), request).0.status, PathStatus::LimitReached);
}

#[test]
fn a_large_walled_in_goal_is_found_out_long_before_the_default_limit() {
    let goal = Axial::new(300, 0);
    for (radius, most) in [(45, 1 << 18), (120, 1 << 20)] {
        let request = PathRequest::new((0, 0), goal).partial(true);
        let (route, expansions, _) = measure(&walled(goal.ring(radius)), request);
        assert_eq!((route.status, route.cost), (PathStatus::NoPath, 299 - u64::from(radius)));
        assert!(expansions <= most + most / 64, "{expansions}");
    }
}

#[test]
fn scattered_goals_keep_to_the_limit_on_chunks() {
    let goals: Vec<_> = (1..2000).map(|i| Axial::new(i << 10, 0)).collect();
    let request = PathRequest::to_any((0, 0), &goals).max_chunks(100);
    let (route, _, chunks) = measure(&walled(goals.iter().copied()), request);
    assert_eq!(route.status, PathStatus::LimitReached);
    assert!(chunks < 400, "{chunks}");
}

#[test]
fn many_goals_out_of_reach_cost_little_more_than_one() {
    let asked = std::cell::Cell::new(0);
    let island = Walkable::new(|position: Axial, _: Cell| {
        asked.set(asked.get() + 1);
        position.distance((0, 0)) <= 30
    });
    let goals: Vec<_> = Axial::ORIGIN.ring(200).collect();
    let found = route(&world_empty(), PathRequest::to_any((0, 0), &goals).partial(true), &island);
    assert_eq!((found.status, found.cost), (PathStatus::NoPath, 30));
    assert!(asked.get() < 500 * goals.len(), "{}", asked.get());
}

#[test]
fn a_partial_route_stops_at_the_wall_around_its_goal() {
    let goal = Axial::new(500, 0);
    let request = PathRequest::new((0, 0), goal).partial(true);
    let (route, expansions, _) = measure(&walled(goal.ring(4)), request);
    assert_eq!((route.status, route.goal, route.cost), (PathStatus::NoPath, None, 495));
    assert_eq!((route.path.last(), expansions), (Some(&Axial::new(495, 0)), 495));
}

#[test]
fn a_limit_on_expansions_gives_the_way_so_far() {
    let request = PathRequest::new((0, 0), (1000, 0)).partial(true);
    for limit in [0, 10, 256, 600] {
        let (route, expansions, _) = measure(&world_empty(), request.max_expansions(limit));
        assert_eq!(
            (route.status, route.cost, expansions),
            (PathStatus::LimitReached, limit, limit)
        );
    }
}

#[test]
fn a_reused_scratch_allocates_nothing() {
    let world = walled(Axial::ORIGIN.range(90).filter(|&at| mix(2, at) % 10 < 3));
    let (movement, mut scratch): (&dyn Movement<Cell>, _) = (&plain(), PathScratch::new());
    let mut search = |radius: u32, every| {
        for goal in Axial::ORIGIN.ring(radius).step_by(every) {
            let request = PathRequest::new((1, 1), goal).partial(true);
            astar_path(&world, request, movement, &mut scratch).unwrap();
        }
    };
    assert!(allocation_counter::measure(|| search(85, 11)).count_total > 0);
    assert_eq!(allocation_counter::measure(|| search(85, 11)).count_total, 0);
    assert_eq!(allocation_counter::measure(|| search(30, 1)).count_total, 0);
}
