//! Corridors, dead ends, changing worlds and refusals.

use std::sync::Arc;

use hex_core::{Axial, Cell, Rectangle, Region, Unbounded};
use hex_path::{
    Crowd, CrowdError, DistanceField, FieldRequest, Movement, PathError, PathScratch, UnitId,
    Walkable, flow_field,
};
use hex_store::{AlwaysResidentWorld, world_empty};

use super::Ledger;
use crate::support::{WALL, plain};

fn field_to(goal: (i32, i32), rule: &impl Movement<Cell>) -> Arc<DistanceField> {
    let request = FieldRequest::new([goal]).within(Region::around((0, 0), 60));
    Arc::new(flow_field(&world_empty(), &request, rule, &mut PathScratch::new()).unwrap())
}

/// The cells (q, 0) for these values of `q`.
fn row(qs: impl IntoIterator<Item = i32>) -> Vec<Axial> {
    qs.into_iter().map(|q| Axial::new(q, 0)).collect()
}

/// Steps until no unit is under way, and returns the units in the order in which they arrived.
fn finish(crowd: &mut Crowd, rule: &impl Movement<Cell>, most_steps: usize) -> Vec<UnitId> {
    let (mut ledger, mut arrived) = (Ledger(crowd.iter().collect()), Vec::new());
    for _ in 0..most_steps {
        let step = crowd.step(&world_empty(), rule).unwrap();
        ledger.take(crowd, &step, |from, to| from.distance(to) == 1);
        arrived.extend(step.arrived);
    }
    assert!(crowd.iter().all(|(unit, _)| !crowd.is_under_way(unit)), "{:?}", ledger.0);
    assert_eq!(crowd.step(&world_empty(), rule).unwrap().moves, []);
    arrived
}

#[test]
fn a_column_moves_as_one_whoever_has_priority() {
    let corridor = Walkable::new(|at: Axial, _: Cell| at.r == 0);
    let mut crowd = Crowd::new(Unbounded);
    for q in 0..20_000 {
        let unit = crowd.join((q, 0)).unwrap();
        crowd.follow_route(unit, &row(q..q + 3)).unwrap();
    }
    assert_eq!(crowd.step(&world_empty(), &corridor).unwrap().moves.len(), 20_000);
}

#[test]
fn a_full_ring_turns() {
    let ring: Vec<_> = Axial::ORIGIN.ring(2).collect();
    let mut crowd = Crowd::new(Unbounded);
    for (index, &cell) in ring.iter().enumerate() {
        let unit = crowd.join(cell).unwrap();
        crowd.follow_route(unit, &[cell, ring[(index + 1) % 12]]).unwrap();
    }
    assert_eq!(finish(&mut crowd, &Walkable::new(|at, _: Cell| ring.contains(&at)), 1).len(), 12);
}

#[test]
fn in_a_corridor_the_unit_that_set_out_first_has_the_way() {
    let two_rooms = Walkable::new(|at: Axial, _: Cell| at.r == 0 || at.q.abs() > 6);
    for by_route in [false, true] {
        let mut crowd = Crowd::new(Unbounded);
        let (late, early) = (crowd.join((5, 0)).unwrap(), crowd.join((-5, 0)).unwrap());
        if by_route {
            crowd.follow_route(early, &row(-5..=12)).unwrap();
            crowd.follow_route(late, &row((-12..=5).rev())).unwrap();
        } else {
            crowd.follow_field(early, &field_to((12, 0), &two_rooms)).unwrap();
            crowd.follow_field(late, &field_to((-12, 0), &two_rooms)).unwrap();
        }
        assert_eq!(finish(&mut crowd, &two_rooms, 17 + 19), [early, late]);
    }
}

#[test]
fn units_in_a_dead_end_come_out_for_one_that_must_go_in() {
    let dead_end = Walkable::new(|at: Axial, _: Cell| at.q < 0 || at.r == 0 && at.q <= 6);
    for (inside, want_out) in [(1, false), (1, true), (3, false), (3, true), (7, false)] {
        let mut crowd = Crowd::new(Unbounded);
        for start in [(-3, 0), (-4, 0)] {
            let visitor = crowd.join(start).unwrap();
            crowd.follow_field(visitor, &field_to((6, 0), &dead_end)).unwrap();
        }
        for q in 7 - inside..7 {
            let unit = crowd.join((q, 0)).unwrap();
            if want_out {
                crowd.follow_field(unit, &field_to((-9, q), &dead_end)).unwrap();
            }
        }
        finish(&mut crowd, &dead_end, 40 * (inside as usize + 2));
    }
}

#[test]
fn idle_units_make_way_and_then_stand_still() {
    let mut crowd = Crowd::new(Unbounded);
    Axial::ORIGIN.range(8).for_each(|cell| _ = crowd.join(cell).unwrap());
    let runner = crowd.join((-12, 0)).unwrap();
    crowd.follow_route(runner, &row(-12..=12)).unwrap();
    assert_eq!(finish(&mut crowd, &plain(), 24), [runner]);
}

#[test]
fn units_that_stay_at_one_goal_all_arrive_and_come_to_rest() {
    let (mut crowd, field) = (Crowd::new(Unbounded), field_to((0, 0), &plain()));
    for cell in Axial::new(20, 0).range(5) {
        let unit = crowd.join(cell).unwrap();
        crowd.follow_field(unit, &field).unwrap();
    }
    assert_eq!(finish(&mut crowd, &plain(), 25 + 2 * 91).len(), 91);
    assert!(crowd.iter().all(|(_, at)| at.distance((0, 0)) <= 12));
}

#[test]
fn a_unit_whose_way_is_walled_up_says_so_and_still_makes_way() {
    let (mut world, mut crowd) = (world_empty(), Crowd::new(Unbounded));
    let [walker, lost, passer] = [(0, 0), (100, 0), (0, -1)].map(|at| crowd.join(at).unwrap());
    crowd.follow_route(walker, &row(0..=3)).unwrap();
    crowd.follow_field(lost, &field_to((0, 0), &plain())).unwrap();
    world.set_cell((1, 0), WALL);
    let step = crowd.step(&world, &plain()).unwrap();
    assert_eq!((step.blocked, step.moves.len()), (vec![walker, lost], 0));

    crowd.follow_route(passer, &[(0, -1), (0, 0)].map(Axial::from)).unwrap();
    assert_eq!(crowd.step(&world, &plain()).unwrap().arrived, [passer]);
    world.set_cell((1, 0), Cell::default());
    crowd.stop(lost).unwrap();
    assert_eq!(finish(&mut crowd, &plain(), 4), [walker]);
}

#[test]
fn bad_orders_are_refused_and_change_nothing() {
    let map = Rectangle::new(9, 9).unwrap();
    let mut crowd = Crowd::new(map);
    let gone = crowd.join((0, 0)).unwrap();
    crowd.leave(gone).unwrap();
    let unit = crowd.join((0, 0)).unwrap();
    let errors = [
        crowd.join((0, 0)).unwrap_err(),
        crowd.join((-1, 0)).unwrap_err(),
        crowd.stop(gone).unwrap_err(),
        crowd.follow_route(unit, &[]).unwrap_err(),
        crowd.follow_route(unit, &row(1..3)).unwrap_err(),
        crowd.follow_route(unit, &row([0, 1, 3])).unwrap_err(),
    ];
    let expected = [
        "unit 0.1 already stands on (0, 0)",
        "cell (-1, 0) is outside the world's shape",
        "unit 0.0 is not in the crowd",
        "the path is empty; a search that finds no route gives none",
        "the path starts at (1, 0), but the unit stands on (0, 0)",
        "the path jumps from (1, 0) to (3, 0), which is no neighbour of it",
    ];
    assert_eq!(errors.map(|error: CrowdError| error.to_string()), expected);
    assert!(crowd.len() == 1 && !crowd.is_under_way(unit) && crowd.position(gone).is_none());
    let other = AlwaysResidentWorld::with_shape(map.wrapping().unwrap());
    assert!(matches!(crowd.step(&other, &plain()), Err(PathError::OtherShape { .. })));
}
