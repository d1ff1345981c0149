//! Routes and range by turns, against a search over every cell with every count of points.

use std::collections::{BTreeMap, BTreeSet};

use hex_core::{Axial, Cell, Direction, Shape};
use hex_path::{
    EntryCost, Movement, PathError, PathRequest, PathScratch, PathStatus, Step, TurnRoute,
    TurnRules, turn_range, turn_route,
};
use hex_store::world_empty;
use proptest::prelude::*;

use crate::support::{Land, Rule, config, islands, maps_and_tori, mix, plain, walled};

/// The turn rules of a random game.
#[derive(Clone, Copy, Debug)]
struct Game {
    points: u32,
    points_left: u32,
    is_lenient: bool,
    /// One step in this many ends the turn, and one cell in this many is no stop. 1 means none.
    zones: u64,
    crowding: u64,
}

/// The turn from 1, and the points left: `None` once the turn is over.
type Moment = (u32, Option<u32>);

impl Game {
    fn ends_turn(self, from: Axial, to: Axial) -> bool {
        mix(mix(1, from), to) % self.zones == 1
    }

    fn can_stop(self, cell: Axial) -> bool {
        mix(2, cell) % self.crowding != 1
    }

    fn rules(self) -> TurnRules<'static> {
        let rules = TurnRules::new(self.points)
            .points_left(self.points_left)
            .any_point_allows_a_step(self.is_lenient)
            .can_stop(move |cell, _| self.can_stop(cell));
        let ends_turn = move |step: Step<Cell>| self.ends_turn(step.from, step.to);
        if self.zones == 1 { rules } else { rules.ends_turn(ends_turn) }
    }

    /// The points after a step, if the unit may take it.
    fn after(self, points: Option<u32>, cost: u64, from: Axial, to: Axial) -> Option<Option<u32>> {
        let points = u64::from(points?);
        let left = (!self.ends_turn(from, to)).then_some(points.saturating_sub(cost) as u32);
        (cost <= points || self.is_lenient && points > 0).then_some(left)
    }

    /// For each cell that the unit can stand on: the first turn, and the most points left in it.
    fn arrivals<H: Shape>(
        self,
        land: &Land<H>,
        rule: Rule,
        start: Axial,
    ) -> BTreeMap<Axial, (u32, u32)> {
        let (mut seen, mut arrivals) = (BTreeSet::new(), BTreeMap::<_, (u32, u32)>::new());
        let (mut open, mut next_turn, mut turn) =
            (vec![(start, Some(self.points_left))], vec![], 1);
        while !open.is_empty() {
            while let Some((cell, points)) = open.pop() {
                if !seen.insert((cell, points)) {
                    continue;
                }
                if cell == start || self.can_stop(cell) {
                    let best = arrivals.entry(cell).or_insert((turn, 0));
                    best.1 = if best.0 == turn { best.1.max(points.unwrap_or(0)) } else { best.1 };
                    next_turn.push((cell, Some(self.points)));
                }
                for to in
                    Direction::ALL.into_iter().filter_map(|way| land.shape.neighbour(cell, way))
                {
                    let after = land
                        .step(rule, cell, to)
                        .and_then(|cost| self.after(points, cost, cell, to));
                    open.extend(after.map(|points| (to, points)));
                }
            }
            (open, turn) = (std::mem::take(&mut next_turn), turn + 1);
        }
        arrivals
    }

    /// Plays a route by the rules, and gives the turn and the points at its end.
    fn play<H: Shape>(self, land: &Land<H>, rule: Rule, route: &TurnRoute) -> (u32, u32) {
        let mut moment: Moment = (0, None);
        for leg in route.legs() {
            moment =
                (moment.0 + 1, Some(if moment.0 == 0 { self.points_left } else { self.points }));
            for pair in leg.windows(2) {
                let cost = land.step(rule, pair[0], pair[1]).unwrap();
                moment.1 =
                    self.after(moment.1, cost, pair[0], pair[1]).expect("the step is allowed");
            }
            assert!(self.can_stop(leg[leg.len() - 1]) || leg[leg.len() - 1] == route.path[0]);
        }
        assert_eq!(route.turn_ends.last(), Some(&(route.path.len() - 1)));
        assert_eq!(land.walk(rule, &route.path), Some(route.cost));
        assert_eq!(route.points_left, moment.1.unwrap_or(0));
        (moment.0, route.points_left)
    }
}

fn games() -> impl Strategy<Value = (Game, Rule)> {
    let odds = || prop::sample::select(vec![1, 1, 2, 3, 8]);
    let game = (0..8u32, 0..9u32, any::<bool>(), odds(), odds()).prop_map(
        |(points, points_left, is_lenient, zones, crowding)| Game {
            points,
            points_left,
            is_lenient,
            zones,
            crowding,
        },
    );
    let entry = |min| Rule::Entry { min, scale: 1 };
    (
        game,
        prop::sample::select(vec![
            Rule::Even(1),
            entry(0),
            entry(1),
            entry(2),
            Rule::Slopes,
            Rule::Tolls,
        ]),
    )
}

proptest! {
    #![proptest_config(config(50))]

    #[test]
    fn turns_match_the_reference_in_the_plane(land in islands(), (game, rule) in games()) {
        check(&land, game, rule);
    }

    #[test]
    fn turns_match_the_reference_across_a_seam(land in maps_and_tori(), (game, rule) in games()) {
        check(&land, game, rule);
    }
}

fn check<H: Shape>(land: &Land<H>, game: Game, rule: Rule) {
    let (world, picks, scratch) = (land.world(), land.pick(8), &mut PathScratch::new());
    let pages = 1 + land.seed as usize % 12;
    let (partly, mut fetching) = (land.sparse(pages), land.sparse(pages));
    let (start, rules, movement) = (picks[0], &game.rules(), &rule as &dyn Movement<Cell>);
    let arrivals = game.arrivals(land, rule, start);
    for goals in [1..2, 2..3, 3..4, 4..8].map(|range| &picks[range]) {
        let request = PathRequest::to_any(start, goals).partial(true);
        let route = turn_route(&world, request, movement, rules, scratch).unwrap();
        let (end, played) = (route.path[route.path.len() - 1], game.play(land, rule, &route));
        assert_eq!((route.path[0], played), (start, arrivals[&end]));
        let reached = goals.iter().filter_map(|goal| arrivals.get(goal));
        if let Some(&best) = reached.min_by_key(|(turn, points)| (turn, !points)) {
            assert_eq!((route.status, route.goal, played), (PathStatus::Found, Some(end), best));
            assert!(goals.contains(&end));
        } else {
            assert_eq!((route.status, route.goal), (PathStatus::NoPath, None));
            let gap = |cell| goals.iter().map(|&goal| land.shape.distance(cell, goal)).min();
            assert_eq!(Some(gap(end)), arrivals.keys().map(|&cell| gap(cell)).min());
        }
        assert_eq!(turn_route(&mut fetching, request, movement, rules, scratch).unwrap(), route);
        match turn_route(&partly, request, movement, rules, scratch) {
            Err(PathError::Indeterminate { missing }) => {
                assert!(missing.iter().all(|&key| !partly.is_resident(key)))
            }
            answer => assert_eq!(answer.unwrap(), route),
        }
    }

    let turns = 1 + (land.seed >> 8) as u32 % 6;
    let range = turn_range(&mut fetching, start, turns, movement, rules, scratch).unwrap();
    let listed = range.iter().map(|(cell, arrival)| (cell, (arrival.turn, arrival.points_left)));
    let within: BTreeMap<_, _> =
        arrivals.into_iter().filter(|(_, (turn, _))| *turn <= turns).collect();
    assert_eq!(
        (listed.collect::<BTreeMap<_, _>>(), range.cell_count()),
        (within.clone(), within.len())
    );
    for (&cell, &arrival) in within.iter().step_by(7) {
        assert_eq!(game.play(land, rule, &range.route_to(cell).unwrap()), arrival);
    }
    if let Ok(same) = turn_range(&partly, start, turns, movement, rules, scratch) {
        assert!(same.iter().eq(range.iter()));
    }
}

/// The route along a corridor whose cells cost this much.
fn along(costs: &[u32], rules: &TurnRules<'_>) -> TurnRoute {
    let cost =
        |at: Axial, _| costs.get(usize::try_from(at.q - 1).ok()?).copied().filter(|_| at.r == 0);
    let request = PathRequest::new((0, 0), (costs.len() as i32, 0));
    turn_route(&world_empty(), request, &EntryCost::new(1, cost), rules, &mut PathScratch::new())
        .unwrap()
}

#[test]
fn points_that_are_left_over_are_lost() {
    assert_eq!(along(&[3, 3, 3], &TurnRules::new(4)).turn_ends, [1, 2, 3]);
    assert_eq!(along(&[2; 5], &TurnRules::new(4)).turn_ends, [2, 4, 5]);
    assert_eq!(along(&[2; 3], &TurnRules::new(3)).turns(), 3);
    assert_eq!(along(&[2; 3], &TurnRules::new(3).any_point_allows_a_step(true)).turn_ends, [2, 3]);
    assert_eq!(along(&[1, 5], &TurnRules::new(4)).status, PathStatus::NoPath);
    assert_eq!(along(&[u32::MAX; 3], &TurnRules::new(u32::MAX)).turns(), 3);
}

#[test]
fn a_unit_waits_early_to_get_past_cells_that_it_cannot_stop_on() {
    let rules = TurnRules::new(3).can_stop(|at: Axial, _| !(2..=3).contains(&at.q));
    assert_eq!(along(&[1; 4], &rules).turn_ends, [1, 4]);
    assert_eq!(along(&[1; 4], &rules.points_left(0)).turn_ends, [0, 1, 4]);
}

#[test]
fn a_goal_that_is_taken_or_walled_in_ends_the_search_on_an_endless_plain() {
    let (goal, scratch) = (Axial::new(90, 0), &mut PathScratch::new());
    let taken = TurnRules::new(4).can_stop(|at, _| at != goal);
    for (world, rules, cost) in
        [(world_empty(), taken, 89), (walled(goal.ring(3)), TurnRules::new(4), 86)]
    {
        for (partial, cost) in [(false, 0), (true, cost)] {
            let request = PathRequest::new((0, 0), goal).partial(partial);
            let route = turn_route(&world, request, &plain(), &rules, scratch).unwrap();
            assert_eq!((route.status, route.cost), (PathStatus::NoPath, cost));
            assert!(scratch.expansions() <= 256);
        }
    }
}

#[test]
fn a_request_s_limits_hold() {
    let (request, scratch) = (PathRequest::new((0, 0), (60, 40)), &mut PathScratch::new());
    let swamp = EntryCost::new(3, |_, _: Cell| Some(3));
    let mut status = |request| {
        turn_route(&world_empty(), request, &swamp, &TurnRules::new(4), scratch).unwrap().status
    };
    assert_eq!(status(request.max_cost(399)), PathStatus::Found);
    for request in [request.max_cost(398), request.max_expansions(99), request.max_chunks(2)] {
        assert_eq!(status(request), PathStatus::LimitReached);
    }
}

#[test]
fn a_route_over_open_ground_keeps_near_the_straight_line() {
    let (scratch, rules) = (&mut PathScratch::new(), TurnRules::new(4));
    for goal in Axial::ORIGIN.ring(41).step_by(7) {
        let request = PathRequest::new((0, 0), goal);
        let route = turn_route(&world_empty(), request, &plain(), &rules, scratch).unwrap();
        assert!(
            route.path.iter().zip(Axial::ORIGIN.line_to(goal)).all(|(&a, b)| a.distance(b) <= 1)
        );
        assert_eq!((route.turns(), scratch.expansions()), (11, 41));
    }
}
