//! What the page is told of the game: only what the person knows.

use hex_world::FieldValue;
use hex_world::fog::Visibility;
use serde::Serialize;

use crate::rules::{Game, Kind, Piece, Result, Tile, ally, moves};
use crate::{HEIGHT, PERSON, WIDTH, number, orders, planning};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct View {
    width: u32,
    height: u32,
    seed: u64,
    turn: u64,
    you: u16,
    ally: u16,
    can_undo: bool,
    outcome: Option<Outcome>,
    cells: Vec<KnownCell>,
    units: Vec<Unit>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    /// No foe has a city.
    Won,
    /// The person has no piece.
    Lost,
}

/// A [`Tile`] in sight or remembered. Its enums are sent as their numbers.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct KnownCell {
    at: u32,
    is_visible: bool,
    ground: u8,
    /// The points that it takes to enter, on land or at sea.
    cost: Option<u32>,
    metres: i16,
    rivers: u64,
    owner: u16,
    piece: u8,
    side: u16,
    strength: u8,
}

/// What the person knows of its own unit, besides what the unit's cell shows.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Unit {
    at: u32,
    goal: u32,
    points: u8,
    points_left: u8,
    can_attack: bool,
}

impl View {
    pub(crate) fn of(game: &Game, can_undo: bool) -> Result<Self> {
        let known = game.fog.knowledge(&game.board.world, PERSON)?;
        let own = orders::own_pieces(game);
        let is_foes_city = |it: Piece| {
            it.kind == Kind::City && game.board.world.get_cell(it.at).has_foe_of(PERSON)
        };
        let has_won = !game.board.pieces().any(is_foes_city);
        let units = own.iter().filter(|it| it.kind != Kind::City);
        Ok(Self {
            width: WIDTH,
            height: HEIGHT,
            seed: game.setup.seed,
            turn: game.board.world.tick() + 1,
            you: PERSON,
            ally: ally(PERSON),
            can_undo,
            outcome: if own.is_empty() {
                Some(Outcome::Lost)
            } else {
                has_won.then_some(Outcome::Won)
            },
            cells: known
                .cells()
                .map(|(at, tile, seen)| KnownCell::of(number(at), tile, seen))
                .collect(),
            units: units.map(|&unit| Unit::of(game, unit)).collect(),
        })
    }
}

impl KnownCell {
    fn of(at: u32, tile: Tile, visibility: Visibility) -> Self {
        let Tile { ground, metres, rivers, owner, piece, side, strength } = tile;
        Self {
            at,
            is_visible: visibility == Visibility::Visible,
            ground: ground as u8,
            cost: ground.cost(false).or(ground.cost(true)),
            metres,
            rivers: rivers.to_bits(),
            owner,
            piece: piece as u8,
            side,
            strength,
        }
    }
}

impl Unit {
    fn of(game: &Game, unit: Piece) -> Self {
        let points = moves::points(unit.kind);
        Self {
            at: number(unit.at),
            goal: number(unit.goal),
            points,
            points_left: points - unit.spent,
            can_attack: planning::targets(game, unit).next().is_some(),
        }
    }
}
