//! Fog of war for 8 players and 500 units, beside flat arrays and hexx.

mod flat;

use hex_benches::{Bench, Rng, Run, resident_bytes, soup_cell, timed};
use hex_world::prelude::*;
use hex_world::{AlwaysResident, Rectangle};

use crate::flat::FlatFog;

const SIDE: u32 = 2048;
const PLAYERS: usize = 8;
const UNITS: usize = 500;
/// The turns of one timed run.
const TURNS: u64 = 10;

type World = AlwaysResidentWorld<Rectangle>;

fn main() {
    let bench = Bench::from_args("fog");
    // First, while the allocator has no freed memory to hand out.
    if bench.wants("memory") {
        memory(&bench);
    }
    for (radius, blocked, moving) in
        [(8, 0, 100), (8, 10, 100), (8, 10, 20), (3, 10, 100), (16, 10, 100)]
    {
        turns(&bench, Load { side: SIDE, radius, blocked, moving });
    }
    if bench.wants("map_4_times_as_large") {
        let game = |side| Game::new(Load { side, radius: 8, blocked: 10, moving: 100 });
        let (mut large, mut small) = (game(2 * SIDE), game(SIDE));
        let mut best = [f64::MAX; 2];
        for _ in 0..15 {
            let times = [large.play(), small.play()].map(|run| run.time.as_secs_f64());
            best = [0, 1].map(|index| best[index].min(times[index]));
        }
        bench.limit("map_4_times_as_large", best[0] / best[1], 1.5, "times the time");
    }
}

#[derive(Clone, Copy)]
struct Load {
    side: u32,
    radius: u32,
    /// The percentage of cells that block sight.
    blocked: u32,
    /// The percentage of units that take a step in a turn.
    moving: u32,
}

impl Load {
    fn map(self) -> Rectangle {
        Rectangle::new(self.side, self.side).unwrap()
    }

    fn cell(self, at: Axial) -> Cell {
        soup_cell(at, 100 - self.blocked, 1)
    }

    fn world(self) -> World {
        let mut world = World::with_shape(self.map());
        world.fill_region(self.map().bounds().unwrap(), |at| self.cell(at)).unwrap();
        world
    }
}

/// Units all over the map, each of which marches one way until a wall or the margin turns it.
struct Units {
    load: Load,
    units: Vec<(Axial, Direction)>,
    rng: Rng,
}

impl Units {
    fn new(load: Load) -> Self {
        let mut units = Self { load, units: Vec::new(), rng: Rng(3) };
        while units.units.len() < UNITS {
            let Axial { q: column, r: row } = units.rng.position(load.side);
            let at = load.map().position(column.into(), row.into()).filter(|&at| units.is_open(at));
            units.units.extend(at.map(|at| (at, Direction::ALL[units.rng.below(6) as usize])));
        }
        units
    }

    fn is_open(&self, at: Axial) -> bool {
        let is_inland = |corner| self.load.map().contains(corner);
        self.load.cell(at).color != 0 && at.ring(self.load.radius + 1).all(is_inland)
    }

    fn positions(&self) -> Vec<(usize, Axial)> {
        self.units.iter().map(|&(at, _)| at).enumerate().collect()
    }

    /// The units that move in each of some turns, and where to.
    fn moves(&mut self) -> Vec<Vec<(usize, Axial)>> {
        let mut step = |unit: usize| {
            let (at, way) = (self.rng.below(100) < self.load.moving).then_some(self.units[unit])?;
            let mut steps = (0..6)
                .map(|turn| way.rotated(turn))
                .filter_map(|way| Some((at.neighbour(way)?, way)));
            self.units[unit] = steps.find(|&(to, _)| self.is_open(to))?;
            Some((unit, self.units[unit].0))
        };
        (0..TURNS).map(|_| (0..UNITS).filter_map(&mut step).collect()).collect()
    }
}

/// What a player is told of a cell.
fn hide(cell: Cell) -> Cell {
    Cell { height: 0, ..cell }
}

struct Game {
    world: World,
    fog: Fog<AlwaysResident<Rectangle>>,
    publishers: Vec<FogPublisher>,
    units: Units,
}

impl Game {
    fn new(load: Load) -> Self {
        let world = load.world();
        let mut fog = Fog::new(&world, |_, cell| cell.color == 0);
        fog.hide(|_, cell| hide(cell));
        let publisher = |player| FogPublisher::new(fog.knowledge(&world, player).unwrap(), "game");
        let publishers = (0..PLAYERS as u16).map(publisher).collect();
        let mut game = Self { world, fog, publishers, units: Units::new(load) };
        game.turn(&game.units.positions());
        game
    }

    /// Returns the length of all deltas.
    fn turn(&mut self, moves: &[(usize, Axial)]) -> usize {
        for &(unit, to) in moves {
            let eye = Eye::new((unit % PLAYERS) as u16, to, self.units.load.radius);
            self.fog.set_eye(unit as u64, eye).unwrap();
        }
        self.fog.update(&mut self.world).unwrap();
        let send = |publisher: &mut FogPublisher| {
            let known = self.fog.knowledge(&self.world, publisher.player()).unwrap();
            publisher.delta(known).unwrap().len()
        };
        self.publishers.iter_mut().map(send).sum()
    }

    fn play(&mut self) -> Run<usize> {
        let turns = self.units.moves();
        timed(|| turns.iter().map(|moves| self.turn(moves)).sum())
    }

    /// The numbers of cells that the players see and know.
    fn counts(&self) -> (usize, usize) {
        let players =
            (0..PLAYERS as u16).map(|player| self.fog.knowledge(&self.world, player).unwrap());
        players.fold((0, 0), |sums, known| {
            known.chunk_keys().into_iter().fold(sums, |(visible, all), key| {
                (
                    visible + known.visible(key).count() as usize,
                    all + known.known(key).count() as usize,
                )
            })
        })
    }
}

/// hexx has another rule for what a wall hides, so the counts are compared only on open ground.
fn turns(bench: &Bench, load: Load) {
    let name =
        format!("turn_radius_{}_blocked_{}%_moving_{}%", load.radius, load.blocked, load.moving);
    if !bench.wants(&name) {
        return;
    }
    let (mut game, mut units) = (Game::new(load), Units::new(load));
    let mut flat = FlatFog::new(load);
    flat.turn(&units.positions());
    bench.compare(
        &name,
        5.0,
        (TURNS, "turn"),
        || game.play().answering(|_| (load.blocked == 0).then(|| game.counts())),
        || {
            let turns = units.moves();
            let run = timed(|| turns.iter().map(|moves| flat.turn(moves)).sum::<usize>());
            run.answering(|_| (load.blocked == 0).then(|| flat.counts()))
        },
    );
}

/// Every player has explored everything, and then every field of a cell changes in 1% of chunks.
fn memory(bench: &Bench) {
    let load = Load { side: SIDE, radius: 8, blocked: 10, moving: 100 };
    let (mut world, units) = (load.world(), Units::new(load));
    let Some(before) = resident_bytes() else { return };
    let mut fog = Fog::new(&world, |_, cell| cell.color == 0);
    for (unit, at) in units.positions() {
        fog.set_eye(unit as u64, Eye::new((unit % PLAYERS) as u16, at, load.radius)).unwrap();
    }
    (0..PLAYERS as u16)
        .for_each(|player| fog.reveal(player, load.map().bounds().unwrap()).unwrap());
    fog.update(&mut world).unwrap();
    let publisher = |player| FogPublisher::new(fog.knowledge(&world, player).unwrap(), "game");
    let _publishers: Vec<_> = (0..PLAYERS as u16).map(publisher).collect();
    for key in world.chunk_keys().into_iter().step_by(100) {
        let slot = load.map().mask(key).slots().next().unwrap();
        world.set_cell(key.position(slot), Cell { color: 9, height: 1, age: 1 }).unwrap();
    }
    fog.update(&mut world).unwrap();
    let used = resident_bytes().unwrap_or(before).saturating_sub(before);
    let size = u64::from(SIDE * SIDE) * size_of::<Cell>() as u64;
    bench.limit(
        "memory",
        used as f64 / f64::from(1 << 20),
        size as f64 / f64::from(2 << 20),
        "MiB",
    );
}
