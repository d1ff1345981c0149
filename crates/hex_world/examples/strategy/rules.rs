//! The rules of the game. They do no I/O, and keep all their state in the world.

#[path = "rules/board.rs"]
mod board;
#[path = "rules/map.rs"]
mod map;
#[path = "rules/marching.rs"]
mod marching;
#[path = "rules/moves.rs"]
pub(crate) mod moves;

pub(crate) use board::*;
use hex_world::fog::Sighting;
use hex_world::io::{load_rows, save_rows};
use hex_world::prelude::*;
use hex_world::{AlwaysResident, FieldValue, Rectangle};
use marching::Atlas;

pub(crate) type Result<T = ()> = std::result::Result<T, hex_world::BoxError>;

schema! {
    /// What a game was started with.
    pub(crate) struct Setup {
        pub(crate) seed: u64 as SeedField,
        /// The units of all players together, at the start.
        pub(crate) units: u32 as UnitsField,
        /// The player that a person leads, for whom the computer does not play; 0 if there is none.
        pub(crate) person: u16 as PersonField,
    }
    filled = |setup| setup.units > 0;
}

pub(crate) struct Game {
    pub(crate) board: Board,
    pub(crate) fog: Fog<AlwaysResident<Rectangle>, Tile>,
    pub(crate) setup: Setup,
    atlas: Atlas,
}

/// Mountains block the view.
pub(crate) fn blocks_sight(_: Axial, tile: Tile) -> bool {
    tile.ground == Ground::Mountain
}

/// A player is told only the strength of its own pieces, and remembers cities but not units.
pub(crate) fn hide(player: u16, is_visible: bool, tile: Tile) -> Tile {
    match tile {
        _ if !is_visible && tile.piece != Kind::City => {
            Tile { piece: Kind::None, side: 0, strength: 0, ..tile }
        }
        _ if tile.side != player => Tile { strength: 0, ..tile },
        _ => tile,
    }
}

impl Game {
    /// Starts a game in an empty world.
    pub(crate) fn start(mut world: World, setup: Setup) -> Result<Self> {
        map::draw_up(&mut world, setup.seed)?;
        save_rows(&mut world, "setup", &[setup])?;
        let mut game = Self::resume(world)?;
        let starts = map::fair_starts(&game.board.world, &game.atlas)?;
        for (player, at) in PLAYERS.zip(starts) {
            game.board.put(Piece::new(player, Kind::City, at))?;
            game.fog.share(player, ally(player), true);
        }
        let capitals: Vec<_> = game.board.pieces().collect();
        for (number, capital) in (0..setup.units as usize).zip(capitals.iter().cycle()) {
            game.board.raise(*capital, RECRUITS[number / capitals.len() % RECRUITS.len()], 40)?;
        }
        game.take_stock().map(|()| game)
    }

    /// Goes on with the game that a world holds.
    pub(crate) fn resume(world: World) -> Result<Self> {
        let setup =
            *load_rows::<Setup>(&world, "setup")?.first().ok_or("the world holds no game")?;
        let mut fog = Fog::new(&world, blocks_sight).reads(FieldSet::of::<GroundField>());
        fog.hide(|seen: Sighting, tile| hide(seen.player, seen.is_visible, tile));
        Ok(Self { atlas: Atlas::new(&world)?, board: Board::load(world)?, fog, setup })
    }

    /// Goes back to a checkpoint that was taken after a turn, or after [`Self::take_stock`].
    pub(crate) fn undo(&mut self, checkpoint: &Checkpoint<Rectangle, Tile>) -> Result {
        self.board.world.restore(checkpoint)?;
        self.board.reload()
    }

    /// All that two games must agree on: the cells' hash, the pieces, and what each player knows.
    pub(crate) fn state(&self) -> Result<(u64, Vec<Piece>, Vec<Knowledge<Tile>>)> {
        Ok((self.board.world.content_hash()?, self.board.pieces().collect(), self.knowledge()?))
    }

    fn knowledge(&self) -> Result<Vec<Knowledge<Tile>>> {
        PLAYERS.map(|player| Ok(self.fog.knowledge(&self.board.world, player)?)).collect()
    }

    /// Plays a turn for the computer players, and returns the number of far routes that they asked for.
    pub(crate) fn play_turn(&mut self) -> Result<usize> {
        let turn = self.board.world.tick() + 1;
        self.board.world.set_tick(turn);
        let known = self.knowledge()?;
        let questions = self.atlas.march_all(&mut self.board, &known, self.setup)?;
        let person = self.setup.person;
        for player in PLAYERS.filter(|&player| player != person) {
            self.attack_if_wise(player)?;
        }
        self.settle_and_recruit()?;
        self.take_stock().map(|()| questions)
    }

    /// Looks ahead: tries the attack on a fork, with other dice, and makes it only if it paid there.
    fn attack_if_wise(&mut self, player: u16) -> Result {
        if self.board.battles(player).is_empty() {
            return Ok(());
        }
        let mut guess = self.board.clone();
        guess.attack(player, !self.setup.seed)?;
        if guess.lead(player) > self.board.lead(player) {
            self.board.attack(player, self.setup.seed)?;
        }
        Ok(())
    }

    fn settle_and_recruit(&mut self) -> Result {
        let (board, quota) = (&mut self.board, self.setup.units as usize / PLAYERS.len() + 6);
        for piece in board.pieces().collect::<Vec<_>>() {
            let is_eager = piece.kind == Kind::Settler && piece.player != self.setup.person;
            if is_eager && has_room_for_city(&board.world, piece.at) {
                board.put(Piece::new(piece.player, Kind::City, piece.at))?;
            } else if piece.kind == Kind::City {
                board.put(Piece { strength: (piece.strength + 1).min(20), ..piece })?;
                let units = || {
                    board.pieces().filter(|it| it.player == piece.player && it.kind != Kind::City)
                };
                let roll = board.roll(self.setup.seed, piece.at, 0, 6 * RECRUITS.len() as u64);
                if let Some(&kind) = RECRUITS.get(roll as usize).filter(|_| units().count() < quota)
                {
                    board.raise(piece, kind, 1)?;
                }
            }
        }
        Ok(())
    }

    /// Gives each cell near a city to the nearest, has everyone look around, and keeps the pieces.
    pub(crate) fn take_stock(&mut self) -> Result {
        let board = &mut self.board;
        let cities = board.pieces().filter(|piece| piece.kind == Kind::City).map(|city| city.at);
        let reach =
            EntryCost::new(1, |_, tile: Tile| Some(if tile.ground.is_open() { 1 } else { 2 }));
        let request = FieldRequest::new(cities).max_cost(4);
        let realms = distance_field(&board.world, &request, &reach, &mut PathScratch::new())?;
        for (at, _) in realms.iter() {
            let owner = realms.source(at).map_or(0, |city| board.world.get_cell(city).side);
            *board.world.field_mut::<OwnerField>(at)? = owner;
        }
        self.fog.set_eyes(board.pieces().map(|piece| (piece.at.to_bits(), piece.eye())))?;
        self.fog.update(&mut board.world)?;
        board.save()
    }
}
