//! Routes in a world that is all in memory.

use hex_core::{Axial, Bounded, Cell, Rectangle, Shape};
use hex_path::{
    EntryCost, PathError, PathRequest, PathScratch, PathStatus, StepCost, astar_batch, astar_path,
};
use hex_store::{AlwaysResidentWorld, world_empty};
use proptest::prelude::*;

use crate::support::{
    Land, Rule, config, islands, lands, maps_and_tori, mix, plain, route, rules, walled,
};

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn routes_are_cheapest_in_the_plane(land in islands(), rule in rules()) {
        check(&land, rule);
    }

    #[test]
    fn routes_are_cheapest_across_a_seam(land in maps_and_tori(), rule in rules()) {
        check(&land, rule);
    }

    #[test]
    fn routes_are_cheapest_in_a_bounded_world(
        land in lands(Bounded::<64, 32>::new(), hex_core::Region::new((0, 0), (63, 31))),
        rule in rules(),
    ) {
        check(&land, rule);
    }
}

fn check<H: Shape>(land: &Land<H>, rule: Rule) {
    let (world, picks) = (land.world(), land.pick(40));
    let (start, mut used) = (picks[0], PathScratch::new());
    let costs = land.costs_from(rule, &[start]);
    for goals in [1..2, 2..3, 3..4, 4..5, 5..8, 8..16, 16..40].map(|range| &picks[range]) {
        let request = PathRequest::to_any(start, goals).partial(true);
        let found = route(&world, request, &rule);
        assert_eq!(
            astar_path(&world, request, &rule as &dyn hex_path::Movement<Cell>, &mut used).unwrap(),
            &found
        );
        let end = *found.path.last().unwrap();
        assert_eq!((found.path[0], land.walk(rule, &found.path)), (start, Some(found.cost)));
        assert_eq!(found.cost, costs[&end]);

        let bare = route(&world, request.partial(false), &rule);
        if let Some(&best) = goals.iter().filter_map(|goal| costs.get(goal)).min() {
            assert_eq!(
                (found.status, found.cost, found.goal),
                (PathStatus::Found, best, Some(end))
            );
            assert!(goals.contains(&end));
            assert_eq!(bare, found);
            assert_eq!(route(&world, request.max_cost(best), &rule), found);
            if best > 0 {
                let short = route(&world, request.max_cost(best - 1), &rule);
                assert_eq!(short.status, PathStatus::LimitReached);
            }
        } else {
            assert_eq!((found.status, found.goal), (PathStatus::NoPath, None));
            assert_eq!((bare.status, bare.path.len()), (PathStatus::NoPath, 0));
            let gap = |cell| goals.iter().map(|&goal| land.shape.distance(cell, goal)).min();
            assert_eq!(Some(gap(end)), costs.keys().map(|&cell| gap(cell)).min());
        }
    }
}

#[test]
fn a_detour_along_a_road_is_taken() {
    let road = EntryCost::new(1, |position, _: Cell| Some(if position.r == -2 { 1 } else { 4 }));
    assert_eq!(route(&world_empty(), PathRequest::new((0, 0), (8, 0)), &road).cost, 19);
}

#[test]
fn huge_costs_add_up_exactly() {
    for min_cost in [0, 1, 1 << 31] {
        let dear = StepCost::new(min_cost, |_| Some(1 << 31));
        let found = route(&world_empty(), PathRequest::new((0, 0), (3, 0)), &dear);
        assert_eq!((found.status, found.cost), (PathStatus::Found, 6_442_450_944));
    }
}

#[test]
fn a_step_below_the_stated_minimum_is_an_error() {
    for (stated, actual) in [(2, 1), (1, 0), (u32::MAX, u32::MAX - 1), (u32::MAX, 0)] {
        let cheat = Axial::new(3, 0);
        let rule = EntryCost::new(stated, |to, _| Some(if to == cheat { actual } else { stated }));
        let mut scratch = PathScratch::new();
        let error =
            astar_path(&world_empty(), PathRequest::new((0, 0), (9, 0)), &rule, &mut scratch);
        assert!(matches!(
            error,
            Err(PathError::StepBelowMinimum { from: Axial { q: 2, r: 0 }, to, cost, min_cost })
                if (to, cost, min_cost) == (cheat, actual, stated)
        ));
    }
}

#[test]
fn routes_on_open_ground_follow_the_straight_line() {
    let start = Axial::new(5, -3);
    // The estimate is exact, too low, and absent.
    for min_cost in [3, 1, 0] {
        let rule = EntryCost::new(min_cost, |_, _: Cell| Some(3));
        for goal in start.range(7).chain(start.ring(41).step_by(5)) {
            let path = route(&world_empty(), PathRequest::new(start, goal), &rule).path;
            let along = goal.checked_sub(start).unwrap();
            let off_line = |cell: Axial| {
                (along.q * (cell.r - start.r) - along.r * (cell.q - start.q)).unsigned_abs()
            };
            let straight: Vec<_> = start.line_to(goal).map(off_line).collect();
            assert_eq!(path.into_iter().map(off_line).collect::<Vec<_>>(), straight, "to {goal}");
        }
    }
}

#[test]
fn free_steps_do_not_wander() {
    let free = EntryCost::new(0, |_, _: Cell| Some(0));
    for goal in Axial::ORIGIN.ring(40).step_by(17) {
        assert_eq!(route(&world_empty(), PathRequest::new((0, 0), goal), &free).path.len(), 41);
    }
}

#[test]
fn a_route_crosses_the_seam_if_that_is_shorter() {
    let map = Rectangle::new(100, 20).unwrap().wrapping().unwrap();
    let at = |column| map.position(column, 4).unwrap();
    let world = AlwaysResidentWorld::with_shape(map);
    let found = route(&world, PathRequest::new(at(1), at(98)), &plain());
    assert_eq!(found.path, [1, 0, 99, 98].map(at));
}

#[test]
fn ties_are_broken_the_same_way_in_every_run() {
    let world = walled(Axial::new(3, 0).range(1));
    let found = route(&world, PathRequest::new((0, 0), (6, 0)), &plain());
    let expected = [(0, 0), (1, 0), (1, 1), (1, 2), (2, 2), (3, 2), (4, 1), (5, 0), (6, 0)];
    assert_eq!(found.path, expected.map(Axial::from));
}

#[test]
fn a_start_that_is_a_goal_needs_no_step_and_no_goal_has_no_route() {
    let world = walled([Axial::ORIGIN]);
    let found = route(&world, PathRequest::new((0, 0), (0, 0)), &plain());
    assert_eq!((found.status, found.cost, found.path), (PathStatus::Found, 0, vec![Axial::ORIGIN]));
    assert_eq!(
        route(&world, PathRequest::to_any((0, 0), &[]), &plain()).status,
        PathStatus::NoPath
    );
}

#[test]
fn an_end_outside_the_shape_is_an_error() {
    let (world, mut scratch) = (AlwaysResidentWorld::<Bounded<32, 32>>::new(), PathScratch::new());
    for request in [PathRequest::new((-1, 0), (0, 0)), PathRequest::new((0, 0), (-1, 0))] {
        let error = astar_path(&world, request, &plain(), &mut scratch).unwrap_err();
        assert_eq!(error.to_string(), "cell (-1, 0) is outside the world's shape");
    }
}

#[test]
fn a_batch_gives_what_single_searches_give() {
    let world = walled(Axial::ORIGIN.range(40).filter(|&at| mix(1, at).is_multiple_of(3)));
    let requests: Vec<_> =
        Axial::ORIGIN.ring(30).map(|goal| PathRequest::new((1, 2), goal).max_chunks(20)).collect();
    let batch = astar_batch(&world, &requests, &plain()).into_iter().map(Result::unwrap);
    assert!(batch.eq(requests.iter().map(|&request| route(&world, request, &plain()))));
}

#[test]
fn a_rule_sees_true_ages_and_a_schema_of_the_users_own() {
    hex_core::schema! {
        struct Tile {
            mud: u32 as Mud,
            age: u16 as Age,
        }
        filled = |tile| tile.mud != 0;
        age = age;
    }
    let mut world = AlwaysResidentWorld::<hex_core::Unbounded, Tile>::new();
    let Ok(()) = world.set_cell((1, 0), Tile { mud: 700, age: 2 });
    hex_store::engine::Engine::decay(&mut world, 5, [u16::MAX; 7]).unwrap();
    let rule =
        EntryCost::new(1, |_, tile: Tile| (tile.mud > 0).then(|| tile.mud + u32::from(tile.age)));
    let mut scratch = PathScratch::new();
    let found = astar_path(&world, PathRequest::new((0, 0), (1, 0)), &rule, &mut scratch);
    assert_eq!(found.unwrap().cost, 707);
}
