//! The strategy example, with a person leading player 1 from a web page: `cargo xtask web`.
//!
//! The page's scripts, in the `page` folder, only draw and take input. They reach the game through
//! [`Table`], in JSON, and name each cell by its number: `row * width + column`.

mod orders;
mod planning;
#[cfg_attr(not(test), expect(dead_code, reason = "only tests compare the states of two games"))]
#[path = "../../hex_world/examples/strategy/rules.rs"]
mod rules;
#[cfg(test)]
mod tests;
mod view;

use std::collections::VecDeque;
use std::fmt;

use hex_world::Rectangle;
use hex_world::prelude::*;
use orders::{Event, Order};
use rules::{Game, Kind, Piece, Result, Setup, Tile, World};
use serde::Serialize;
use wasm_bindgen::prelude::wasm_bindgen;

/// The player that the person leads.
const PERSON: u16 = 1;
const WIDTH: u32 = 72;
const HEIGHT: u32 = 48;
/// The units of all players together, at the start.
const UNITS: u32 = 32;
/// How far around the capital the person knows the land at the start.
const HOMELAND: u32 = 9;
/// How many orders can be undone.
const UNDO_DEPTH: usize = 200;

/// An answer for the page. The error is a message for the person, which JavaScript throws.
type Answer<T> = std::result::Result<T, String>;

/// A game in play, with the orders that can still be undone.
#[wasm_bindgen]
pub struct Table {
    game: Game,
    history: VecDeque<Checkpoint<Rectangle, Tile>>,
}

#[wasm_bindgen]
impl Table {
    /// Starts a game on the map with this number.
    ///
    /// # Errors
    ///
    /// If that map has no room for eight players.
    pub fn start(seed: u32) -> Answer<Table> {
        answer(|| {
            let setup = Setup { seed: seed.into(), units: UNITS, person: PERSON };
            let mut game = Game::start(World::with_shape(map()), setup)?;
            let capital = orders::own_pieces(&game).into_iter().find(|it| it.kind == Kind::City);
            for at in map().range(capital.ok_or("there is no capital")?.at, HOMELAND) {
                game.fog.reveal(PERSON, Region::new(at, at))?;
            }
            game.take_stock()?;
            Ok(Self { game, history: VecDeque::new() })
        })
    }

    /// Goes on with a game that [`save`](Self::save) gave.
    ///
    /// # Errors
    ///
    /// If the bytes are damaged, or are not such a game.
    pub fn load(bytes: &[u8]) -> Answer<Table> {
        answer(|| {
            let mut world = World::with_shape(map());
            match world_from_bytes(&mut world, bytes) {
                Err(ReplicaError::Damaged(how)) => Err(format!("The save is damaged: {how}."))?,
                Err(ReplicaError::NotAMessage) => Err("The save is damaged, or is not a game.")?,
                loaded => loaded?,
            }
            Ok(Self { game: Game::resume(world)?, history: VecDeque::new() })
        })
    }

    /// The whole game as bytes, without the orders that could be undone.
    pub fn save(&self) -> Answer<Vec<u8>> {
        answer(|| Ok(world_to_bytes(&self.game.board.world)?))
    }

    /// The world's hash, as 16 hexadecimal digits.
    pub fn hash(&self) -> Answer<String> {
        answer(|| Ok(format!("{:016x}", self.game.board.world.content_hash()?)))
    }

    /// Carries out an order such as `{"do": "move", "unit": 70, "to": 72}`, and lists what happened.
    ///
    /// # Errors
    ///
    /// If the order is malformed or against the rules. The game is then as it was.
    pub fn order(&mut self, order: &str) -> Answer<String> {
        json(|| self.carry_out(serde_json::from_str(order)?))
    }

    /// The turn, the person's pieces, and the map as far as the person knows it.
    pub fn view(&self) -> Answer<String> {
        json(|| view::View::of(&self.game, !self.history.is_empty()))
    }

    /// Where the unit on a cell can go in this turn, whom it can attack, and where it could settle.
    pub fn choices(&self, unit: u32) -> Answer<String> {
        json(|| planning::Choices::of(&self.game, orders::own_unit(&self.game, unit)?))
    }

    /// The cells of each turn of a unit's route, or `null` if the person knows of no way.
    pub fn route(&self, unit: u32, to: u32) -> Answer<String> {
        json(|| {
            let route =
                planning::route(&self.game, orders::own_unit(&self.game, unit)?, cell(to)?)?;
            Ok(route.map(|route| route.legs().map(numbers).collect::<Vec<_>>()))
        })
    }
}

impl Table {
    fn carry_out(&mut self, order: Order) -> Result<Vec<Event>> {
        let before = self.game.board.world.checkpoint();
        let game = &mut self.game;
        let events = match order {
            Order::Move { unit, to } => orders::send(game, unit, to),
            Order::Attack { unit, foe } => orders::attack(game, unit, foe),
            Order::Settle { unit } => orders::settle(game, unit),
            Order::EndTurn => orders::end_turn(game),
            Order::Undo => {
                game.undo(&self.history.pop_back().ok_or("There is nothing to undo.")?)?;
                return Ok(Vec::new());
            }
        };
        if events.is_err() {
            game.undo(&before)?;
            return events;
        }
        if self.history.len() == UNDO_DEPTH {
            self.history.pop_front();
        }
        self.history.push_back(before);
        events
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pieces: Vec<Piece> = self.game.board.pieces().collect();
        out.debug_struct("Table").field("pieces", &pieces).finish_non_exhaustive()
    }
}

fn answer<T>(work: impl FnOnce() -> Result<T>) -> Answer<T> {
    work().map_err(|error| error.to_string())
}

fn json<T: Serialize>(work: impl FnOnce() -> Result<T>) -> Answer<String> {
    answer(|| Ok(serde_json::to_string(&work()?)?))
}

fn map() -> Rectangle {
    Rectangle::new(WIDTH, HEIGHT).and_then(Rectangle::wrapping).expect("the size is valid")
}

/// The cell with this number.
fn cell(number: u32) -> Result<Axial> {
    let at = map().position((number % WIDTH).into(), (number / WIDTH).into());
    Ok(at.ok_or_else(|| format!("The map has no cell {number}."))?)
}

/// The number of a cell of the map.
fn number(at: Axial) -> u32 {
    let (column, row) = map().layout().to_offset(at);
    row as u32 * WIDTH + column as u32
}

fn numbers(cells: &[Axial]) -> Vec<u32> {
    cells.iter().copied().map(number).collect()
}
