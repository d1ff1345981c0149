//! Ranges and routes, worked out on the map as the person knows it, so that they give nothing away.

use hex_world::prelude::*;
use serde::Serialize;

use crate::rules::moves::{movement, turn_rules};
use crate::rules::{Game, Ground, Kind, Piece, Result, Tile, World, has_room_for_city};
use crate::{PERSON, map, number};

/// The most turns away that a settler is shown sites for cities.
const SITE_TURNS: u32 = 40;

/// The person's map, with this ground in place of the unknown.
fn known_map(game: &Game, ground: Ground) -> Result<World> {
    let known = game.fog.knowledge(&game.board.world, PERSON)?;
    let mut world = World::with_shape(map());
    for at in map().positions() {
        world.set_cell(at, known.cell(at).unwrap_or(Tile { ground, ..Tile::EMPTY }))?;
    }
    Ok(world)
}

/// The person's map, on which the unknown is the ground that suits a unit best.
fn hoped_for(game: &Game, unit: Piece) -> Result<World> {
    known_map(game, if unit.kind == Kind::Ship { Ground::Sea } else { Ground::Plains })
}

/// The cells of `world` on which a unit can stand within so many turns, counting this one.
pub(crate) fn range(world: &World, unit: Piece, turns: u32) -> Result<TurnRange> {
    let (movement, rules) = (movement(unit), turn_rules(world, unit));
    Ok(turn_range(world, unit.at, turns, &movement, &rules, &mut PathScratch::new())?)
}

/// The cells that a settler can reach over known ground, and that seem to have room for a city.
fn sites(game: &Game, settler: Piece) -> Result<Vec<u32>> {
    let world = known_map(game, Ground::Void)?;
    let range = range(&world, settler, SITE_TURNS)?;
    Ok(range
        .iter()
        .map(|(at, _)| at)
        .filter(|&at| has_room_for_city(&world, at))
        .map(number)
        .collect())
}

/// The quickest route to a cell or, if a foe stands there, to a cell beside it.
pub(crate) fn route(game: &Game, unit: Piece, to: Axial) -> Result<Option<TurnRoute>> {
    let world = hoped_for(game, unit)?;
    let is_foe = world.get_cell(to).has_foe_of(PERSON);
    let goals: Vec<_> = map().ring(to, is_foe.into()).collect();
    let (request, rules) = (PathRequest::to_any(unit.at, &goals), turn_rules(&world, unit));
    let route = turn_route(&world, request, &movement(unit), &rules, &mut PathScratch::new())?;
    Ok(Some(route).filter(|route| route.status == PathStatus::Found))
}

/// The foes that a unit can attack now. A unit attacks once in a turn.
pub(crate) fn targets(game: &Game, unit: Piece) -> impl Iterator<Item = Axial> {
    let is_ready = unit.is_armed() && !unit.has_fought;
    map()
        .ring(unit.at, 1)
        .filter(move |&at| is_ready && game.board.world.get_cell(at).has_foe_of(PERSON))
}

/// What a unit can do, as lists of cells.
#[derive(Serialize)]
pub(crate) struct Choices {
    range: Vec<u32>,
    targets: Vec<u32>,
    sites: Vec<u32>,
}

impl Choices {
    pub(crate) fn of(game: &Game, unit: Piece) -> Result<Self> {
        let range = range(&hoped_for(game, unit)?, unit, 1)?;
        Ok(Self {
            range: range.iter().map(|(at, _)| number(at)).collect(),
            targets: targets(game, unit).map(number).collect(),
            sites: if unit.kind == Kind::Settler { sites(game, unit)? } else { Vec::new() },
        })
    }
}
