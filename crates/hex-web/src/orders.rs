//! What the person can order, and what comes of it.

use hex_world::prelude::*;
use serde::{Deserialize, Serialize};

use crate::rules::{Game, Kind, Piece, Result, has_room_for_city, moves};
use crate::{PERSON, cell, map, number, numbers, planning};

/// An order from the page. A unit or a foe is named by the cell that it stands on.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub(crate) enum Order {
    Move { unit: u32, to: u32 },
    Attack { unit: u32, foe: u32 },
    Settle { unit: u32 },
    EndTurn,
    Undo,
}

/// Something that the page shows or tells.
#[derive(Serialize)]
#[serde(tag = "what", rename_all = "kebab-case")]
pub(crate) enum Event {
    /// A unit of the person's walked these cells.
    Moved {
        path: Vec<u32>,
    },
    Wounded {
        at: u32,
        by: u8,
    },
    /// A piece of the person's was destroyed or, if it is a city, taken.
    Lost {
        at: u32,
        kind: u8,
    },
    /// The person has a new piece: a recruit, or a city that was founded or taken.
    Gained {
        at: u32,
        kind: u8,
    },
}

pub(crate) fn own_pieces(game: &Game) -> Vec<Piece> {
    game.board.pieces().filter(|piece| piece.player == PERSON).collect()
}

/// The person's unit on the cell with this number.
pub(crate) fn own_unit(game: &Game, at: u32) -> Result<Piece> {
    let piece = game.board.piece(cell(at)?);
    Ok(piece
        .filter(|it| it.player == PERSON && it.kind != Kind::City)
        .ok_or("You have no unit there.")?)
}

/// Sends a unit to a cell. It goes as far as it can now, and goes on in later turns.
pub(crate) fn send(game: &mut Game, unit: u32, to: u32) -> Result<Vec<Event>> {
    let unit = own_unit(game, unit)?;
    let route = planning::route(game, unit, cell(to)?)?.ok_or("There is no way there.")?;
    Ok(vec![follow(game, unit, &route)?])
}

/// Takes a unit along the first turn of a route. The route may run through the unknown, so the
/// unit stops on the last of its cells that it can really reach.
fn follow(game: &mut Game, unit: Piece, route: &TurnRoute) -> Result<Event> {
    let range = planning::range(&game.board.world, unit, 1)?;
    let leg = route.legs().next().unwrap_or_default();
    let way = leg.iter().rev().find_map(|&at| range.route_to(at)).ok_or("The unit is stuck.")?;
    let (at, goal) = (way.first_stop().unwrap_or(unit.at), route.goal.unwrap_or(unit.at));
    let spent = moves::points(unit.kind) - way.points_left as u8;
    game.board.shift(unit.at, Piece { at, goal, spent, ..unit })?;
    game.take_stock()?;
    Ok(Event::Moved { path: numbers(&way.path) })
}

/// Has a unit attack a foe beside it, which ends the unit's turn.
pub(crate) fn attack(game: &mut Game, unit: u32, foe: u32) -> Result<Vec<Event>> {
    let (unit, to, before) = (own_unit(game, unit)?, cell(foe)?, own_pieces(game));
    let target = planning::targets(game, unit).find(|&at| at == to);
    let target =
        target.and_then(|at| game.board.piece(at)).ok_or("That unit cannot attack there now.")?;
    let unit = Piece { goal: unit.at, spent: moves::points(unit.kind), has_fought: true, ..unit };
    let [_, by] = game.board.fight(unit, target, game.setup.seed)?;
    game.take_stock()?;
    Ok(std::iter::once(Event::Wounded { at: foe, by }).chain(news(&before, game)).collect())
}

/// Turns a settler into a city.
pub(crate) fn settle(game: &mut Game, unit: u32) -> Result<Vec<Event>> {
    let Piece { kind, at, .. } = own_unit(game, unit)?;
    if kind != Kind::Settler || !has_room_for_city(&game.board.world, at) {
        return Err("A city needs a settler, and free land for two cells around.".into());
    }
    game.board.put(Piece::new(PERSON, Kind::City, at))?;
    game.take_stock()?;
    Ok(vec![Event::Gained { at: unit, kind: Kind::City as u8 }])
}

/// Lets the other players move. Then the person's units get new points, and those with a far goal
/// march on, unless a foe is beside them or the way has closed.
pub(crate) fn end_turn(game: &mut Game) -> Result<Vec<Event>> {
    let before = own_pieces(game);
    game.play_turn()?;
    let mut events = news(&before, game);
    // A city that has fallen looks around once more, or it would be remembered as the person's.
    for city in before.iter().filter(|it| it.kind == Kind::City) {
        if game.board.world.get_cell(city.at).side != PERSON {
            game.fog.glance(city.eye())?;
        }
    }
    for unit in own_pieces(game) {
        let rested = Piece { goal: unit.at, spent: 0, has_fought: false, ..unit };
        game.board.put(rested)?;
        let is_foe = |at| game.board.world.get_cell(at).has_foe_of(PERSON);
        if unit.goal != unit.at
            && !map().ring(unit.at, 1).any(is_foe)
            && let Some(route) = planning::route(game, rested, unit.goal)?
        {
            events.push(follow(game, rested, &route)?);
        }
    }
    game.take_stock().map(|()| events)
}

/// What has become of the person's pieces, none of which has moved since `before`.
fn news(before: &[Piece], game: &Game) -> Vec<Event> {
    let after = own_pieces(game);
    let among = |pieces: &[Piece], piece: &Piece| {
        pieces.iter().copied().find(|it| (it.at, it.kind) == (piece.at, piece.kind))
    };
    let harm = before.iter().filter_map(|old| match among(&after, old) {
        None => Some(Event::Lost { at: number(old.at), kind: old.kind as u8 }),
        Some(new) => (new.strength < old.strength)
            .then(|| Event::Wounded { at: number(old.at), by: old.strength - new.strength }),
    });
    let gains = after.iter().filter(|new| among(before, new).is_none());
    harm.chain(gains.map(|new| Event::Gained { at: number(new.at), kind: new.kind as u8 }))
        .collect()
}
