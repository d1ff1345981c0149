//! The tiles, the pieces on them, and battle.

use std::collections::BTreeMap;
use std::ops::Range;

use hex_world::Rectangle;
use hex_world::io::{load_rows, save_rows};
use hex_world::prelude::*;

use super::Result;

pub(crate) type World = AlwaysResidentWorld<Rectangle, Tile>;

/// In a tile, 0 stands for nobody.
pub(crate) const PLAYERS: Range<u16> = 1..9;

/// What players start with and what cities build, in this proportion.
pub(crate) const RECRUITS: [Kind; 5] =
    [Kind::Settler, Kind::Soldier, Kind::Ship, Kind::Soldier, Kind::Soldier];

/// Players 1 and 2 are allies, who share their sight and do not fight; so are 3 and 4, and so on.
pub(crate) fn ally(player: u16) -> u16 {
    if player % 2 == 1 { player + 1 } else { player - 1 }
}

field_enum! {
    pub(crate) enum Ground: u8 { Void, Sea, Plains, Forest, Hills, Mountain }
}

field_enum! {
    pub(crate) enum Kind: u8 { None, City, Settler, Soldier, Ship }
}

schema! {
    /// A cell of the map. It shows the piece that stands on it, so that fog shows or hides that too.
    pub(crate) struct Tile {
        pub(crate) ground: Ground as GroundField,
        pub(crate) metres: i16 as MetresField,
        pub(crate) rivers: Edges as RiversField,
        pub(crate) owner: u16 as OwnerField,
        pub(crate) piece: Kind as PieceField,
        pub(crate) side: u16 as SideField,
        pub(crate) strength: u8 as StrengthField,
    }
    filled = |tile| tile.ground != Ground::Void;
}

schema! {
    /// A city or a unit.
    pub(crate) struct Piece {
        pub(crate) player: u16 as PiecePlayer,
        pub(crate) kind: Kind as PieceKind,
        pub(crate) strength: u8 as PieceStrength,
        pub(crate) at: Axial as PieceAt,
        pub(crate) goal: Axial as PieceGoal,
        /// The movement points used in this turn. Only a person moves a unit bit by bit.
        pub(crate) spent: u8 as PieceSpent,
        /// Whether a person has attacked with the unit in this turn.
        pub(crate) has_fought: bool as PieceHasFought,
    }
    filled = |piece| piece.kind != Kind::None;
}

impl Ground {
    /// The movement points that it takes to enter, on foot or by ship.
    pub(crate) fn cost(self, by_ship: bool) -> Option<u32> {
        match (self, by_ship) {
            (Self::Sea, true) | (Self::Plains, false) => Some(1),
            (Self::Forest, false) => Some(2),
            (Self::Hills, false) => Some(3),
            _ => None,
        }
    }

    pub(crate) fn is_open(self) -> bool {
        self.cost(false).is_some()
    }
}

impl Tile {
    pub(crate) fn has_foe_of(self, player: u16) -> bool {
        ![0, player, ally(player)].contains(&self.side)
    }
}

impl Piece {
    pub(crate) fn new(player: u16, kind: Kind, at: Axial) -> Self {
        let strength = if kind == Kind::Settler { 2 } else { 10 };
        Self { player, kind, strength, at, goal: at, ..Self::EMPTY }
    }

    pub(crate) fn is_armed(self) -> bool {
        matches!(self.kind, Kind::Soldier | Kind::Ship)
    }

    pub(crate) fn eye(self) -> Eye {
        Eye::new(
            self.player,
            self.at,
            if matches!(self.kind, Kind::City | Kind::Ship) { 5 } else { 3 },
        )
    }
}

/// A city can be founded where all cells within two steps are nobody's, and none holds a city.
pub(crate) fn has_room_for_city(world: &World, at: Axial) -> bool {
    let mut around = world.shape().range(at, 2).map(|cell| world.get_cell(cell));
    around.all(|tile| tile.owner == 0 && tile.piece != Kind::City)
}

/// The world with its pieces, at most one to a cell. A clone is a fork, which copies no page.
#[derive(Clone)]
pub(crate) struct Board {
    pub(crate) world: World,
    pieces: BTreeMap<Axial, Piece>,
}

impl Board {
    pub(crate) fn load(world: World) -> Result<Self> {
        let mut board = Self { world, pieces: BTreeMap::new() };
        board.reload().map(|()| board)
    }

    pub(crate) fn reload(&mut self) -> Result {
        let pieces = load_rows::<Piece>(&self.world, "pieces")?;
        self.pieces = pieces.into_iter().map(|piece| (piece.at, piece)).collect();
        Ok(())
    }

    pub(crate) fn save(&mut self) -> Result {
        let pieces: Vec<_> = self.pieces().collect();
        Ok(save_rows(&mut self.world, "pieces", &pieces)?)
    }

    pub(crate) fn map(&self) -> Rectangle {
        *self.world.shape()
    }

    pub(crate) fn piece(&self, at: Axial) -> Option<Piece> {
        self.pieces.get(&at).copied()
    }

    pub(crate) fn pieces(&self) -> impl Iterator<Item = Piece> {
        self.pieces.values().copied()
    }

    /// A number below `sides` that depends only on the seed, the turn, the cell and `stream`.
    pub(crate) fn roll(&self, seed: u64, at: Axial, stream: u32, sides: u64) -> u64 {
        Context::on_plane(seed, self.world.tick(), at).random(stream) % sides
    }

    /// Puts a piece on its cell, in place of any other. One with no strength leaves the cell empty.
    pub(crate) fn put(&mut self, piece: Piece) -> Result {
        let Piece { player: side, kind, strength, .. } =
            if piece.strength > 0 { piece } else { Piece::EMPTY };
        let tile = Tile { piece: kind, side, strength, ..self.world.get_cell(piece.at) };
        self.world.set_cell(piece.at, tile)?;
        _ = if strength > 0 {
            self.pieces.insert(piece.at, piece)
        } else {
            self.pieces.remove(&piece.at)
        };
        Ok(())
    }

    /// Takes a unit off the cell `from`, and puts it on the one that it names.
    pub(crate) fn shift(&mut self, from: Axial, unit: Piece) -> Result {
        self.put(Piece { at: from, ..Piece::EMPTY })?;
        self.put(unit)
    }

    /// Puts a new unit on the free cell nearest to a city, if there is one within `radius`.
    pub(crate) fn raise(&mut self, city: Piece, kind: Kind, radius: u32) -> Result {
        let suits = |tile: Tile| tile.side == 0 && tile.ground.cost(kind == Kind::Ship).is_some();
        let mut near = (1..=radius).flat_map(|radius| self.map().ring(city.at, radius));
        let site = near.find(|&at| suits(self.world.get_cell(at)));
        drop(near);
        site.map_or(Ok(()), |at| self.put(Piece::new(city.player, kind, at)))
    }

    /// The cells of a player's soldiers and ships that have a foe beside them, each with the foe's.
    pub(crate) fn battles(&self, player: u16) -> Vec<(Axial, Axial)> {
        let armed = self.pieces().filter(|it| it.player == player && it.is_armed());
        let foe =
            |at| self.map().ring(at, 1).find(|&cell| self.world.get_cell(cell).has_foe_of(player));
        armed.filter_map(|unit| Some((unit.at, foe(unit.at)?))).collect()
    }

    /// Fights all of a player's battles.
    pub(crate) fn attack(&mut self, player: u16, seed: u64) -> Result {
        for (from, to) in self.battles(player) {
            let foe = self.piece(to).filter(|foe| foe.player != player);
            if let Some((unit, foe)) = self.piece(from).zip(foe) {
                self.fight(unit, foe, seed)?;
            }
        }
        Ok(())
    }

    /// Fights one battle, and returns the wounds of the attacker and of its foe. A city that loses
    /// all its strength changes hands.
    pub(crate) fn fight(&mut self, unit: Piece, foe: Piece, seed: u64) -> Result<[u8; 2]> {
        let wounds = [self.roll(seed, unit.at, 1, 4), 1 + self.roll(seed, unit.at, 2, 6)];
        let wounds = wounds.map(|wound| wound as u8);
        let [unit, foe] = [(unit, wounds[0]), (foe, wounds[1])].map(|(piece, wound)| Piece {
            strength: piece.strength.saturating_sub(wound),
            ..piece
        });
        self.put(unit)?;
        let is_taken = foe.kind == Kind::City && foe.strength == 0;
        self.put(if is_taken { Piece::new(unit.player, Kind::City, foe.at) } else { foe })?;
        Ok(wounds)
    }

    /// The strength of a player's pieces, less that of all others.
    pub(crate) fn lead(&self, player: u16) -> i32 {
        self.pieces()
            .map(|it| i32::from(it.strength) * if it.player == player { 1 } else { -1 })
            .sum()
    }
}
