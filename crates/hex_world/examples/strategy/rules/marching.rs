//! How the computer players move: each unit weighs a few far goals, and marches towards the best.
//!
//! Players choose goals by what they know, but are allowed to plan routes on the true ground.

use hex_world::Rectangle;
use hex_world::prelude::*;

use super::moves::{movement, turn_rules};
use super::{Board, GroundField, Kind, Piece, Result, Setup, Tile, World};

/// The goals that a unit weighs in each turn.
const GOALS: usize = 4;

/// What speeds up far routes on land or at sea. It follows from the ground, so it is not saved.
pub(super) struct Ways {
    pub(super) areas: Components<Rectangle>,
    index: RouteIndex,
}

pub(super) struct Atlas {
    pub(super) land: Ways,
    pub(super) sea: Ways,
}

/// The cost of the bare ground, with no regard for rivers or pieces.
fn over_ground(by_ship: bool) -> impl Movement<Tile> + Sync {
    EntryCost::new(1, move |_, tile: Tile| tile.ground.cost(by_ship))
        .reading(FieldSet::of::<GroundField>())
}

impl Atlas {
    pub(super) fn new(world: &World) -> Result<Self> {
        let ways = |rule| {
            Result::Ok(Ways {
                areas: Components::new(world, &rule)?,
                index: RouteIndex::new(world, &rule)?,
            })
        };
        Ok(Self { land: ways(over_ground(false))?, sea: ways(over_ground(true))? })
    }

    /// Moves the computer's units, given each player's knowledge. Returns the number of far routes
    /// asked for.
    pub(super) fn march_all(
        &self,
        board: &mut Board,
        known: &[Knowledge<Tile>],
        Setup { seed, person, .. }: Setup,
    ) -> Result<usize> {
        let (mut scratch, mut questions) = (PathScratch::new(), 0);
        let foes: Vec<_> = known.iter().map(foes).collect();
        for (by_ship, ways) in [(false, &self.land), (true, &self.sea)] {
            let travels = |it: &Piece| {
                it.player != person && it.kind != Kind::City && (it.kind == Kind::Ship) == by_ship
            };
            let plan = |unit: Piece| {
                let player = usize::from(unit.player) - 1;
                let goals = ways.goals(board, unit, &foes[player], seed);
                let goals = goals.map(|goal| (goal, worth(unit, goal, &known[player])));
                Plan { unit, goals, appeal: 0, route: Vec::new() }
            };
            let mut plans: Vec<_> = board.pieces().filter(travels).map(plan).collect();
            for goal in 0..GOALS {
                let requests: Vec<_> =
                    plans.iter().map(|plan| plan.request(goal).index(&ways.index)).collect();
                let routes = astar_batch(&board.world, &requests, &over_ground(by_ship));
                questions += routes.len();
                for (plan, route) in plans.iter_mut().zip(routes) {
                    plan.weigh(goal, route?);
                }
            }
            plans.iter().try_for_each(|plan| march(board, plan.unit, &plan.route, &mut scratch))?;
        }
        Ok(questions)
    }
}

impl Ways {
    /// The unit's present goal, the nearest foe that it knows of, and places picked at random. It
    /// can reach them all.
    fn goals(&self, board: &Board, unit: Piece, foes: &[Axial], seed: u64) -> [Axial; GOALS] {
        let (map, can_reach) = (board.map(), |&at: &Axial| self.areas.are_connected(unit.at, at));
        let roll = |stream, sides: u32| board.roll(seed, unit.at, stream, sides.into()) as i64;
        let anywhere = (2..200)
            .filter_map(|n| map.position(roll(2 * n, map.width()), roll(2 * n + 1, map.height())));
        let foe =
            foes.iter().copied().filter(can_reach).min_by_key(|&at| map.distance(unit.at, at));
        let mut goals = (unit.goal != unit.at)
            .then_some(unit.goal)
            .into_iter()
            .chain(foe)
            .chain(anywhere.filter(can_reach));
        std::array::from_fn(|_| goals.next().unwrap_or(unit.at))
    }
}

/// A unit's goals, each with its worth, and the best route to one so far.
struct Plan {
    unit: Piece,
    goals: [(Axial, u64); GOALS],
    /// The worth of the route's goal, over its cost.
    appeal: u64,
    route: Vec<Axial>,
}

impl Plan {
    /// Asks only for a route that is cheap enough to be the best, so most searches end at once.
    fn request(&self, goal: usize) -> PathRequest<'static> {
        let (goal, worth) = self.goals[goal];
        PathRequest::new(self.unit.at, goal).max_cost(worth / (self.appeal + 1))
    }

    fn weigh(&mut self, goal: usize, route: Route) {
        let appeal = self.goals[goal].1 / route.cost.max(1);
        if route.status == PathStatus::Found && appeal > self.appeal {
            (self.appeal, self.route) = (appeal, route.path);
        }
    }
}

fn foes(known: &Knowledge<Tile>) -> Vec<Axial> {
    known
        .cells()
        .filter(|(_, tile, _)| tile.has_foe_of(known.player()))
        .map(|(at, ..)| at)
        .collect()
}

/// What a goal is worth to a unit, as far as its player knows.
fn worth(unit: Piece, goal: Axial, known: &Knowledge<Tile>) -> u64 {
    match known.cell(goal) {
        _ if goal == unit.at => 0,
        Some(tile) if tile.has_foe_of(unit.player) && unit.kind != Kind::Settler => 10_000_000,
        Some(_) => 1_000_000,
        None => 3_000_000,
    }
}

/// Takes a unit one turn's way along a route.
fn march(
    board: &mut Board,
    unit: Piece,
    route: &[Axial],
    scratch: &mut PathScratch<Tile>,
) -> Result {
    let Some(&goal) = route.last() else { return Ok(()) };
    let request =
        PathRequest::new(unit.at, *route.get(8).unwrap_or(&goal)).partial(true).max_cost(30);
    let world = &board.world;
    let way = turn_route(world, request, &movement(unit), &turn_rules(world, unit), scratch)?;
    board.shift(unit.at, Piece { at: way.first_stop().unwrap_or(unit.at), goal, ..unit })
}
