//! Random games beside a model that works everything out afresh, cell by cell.

use std::collections::{BTreeMap, BTreeSet};

use hex_core::{AnyShape, Axial, Cell, ColorField, FieldSet, Rectangle, Region, Schema, Shape};
use hex_fog::{Eye, Fog, FogPublisher, FogReplica, Visibility};
use hex_io::{world_from_bytes, world_to_bytes};
use hex_path::{FieldOfView, Heights, fetch_field_of_view, field_of_view_over};
use hex_store::{HexWorld, Residency};

use crate::support::*;

const PLAYERS: u16 = 3;

#[derive(Clone, Default)]
struct Model {
    eyes: BTreeMap<u64, Eye>,
    shares: BTreeSet<(u16, u16)>,
    /// By player and position: the cell as last seen, and whether it is in sight.
    known: BTreeMap<(u16, Axial), (Cell, bool)>,
}

struct Game<R: Residency<Shape = AnyShape>> {
    world: HexWorld<R>,
    fog: Fog<R>,
    model: Model,
    over_heights: bool,
    rng: Rng,
    /// The cells on which things happen.
    cells: Vec<Axial>,
}

impl<R: Residency<Shape = AnyShape>> Game<R> {
    fn new(mut world: HexWorld<R>, centre: Axial, seed: u64) -> Self {
        let cells: Vec<_> = world.shape().range(centre, 30).collect();
        for &at in cells.iter().filter(|_| seed % 4 != 3) {
            world.set_cell(at, scattered(at)).unwrap();
        }
        let over_heights = seed % 3 == 2;
        let mut fog = match seed % 3 {
            0 => Fog::new(&world, blocks),
            1 => Fog::new(&world, blocks).reads(FieldSet::of::<ColorField>()),
            _ => Fog::over_heights(&world, |_, cell| cell.height.into(), 1),
        };
        fog.hide(|seen, cell| hidden(seen.player, seen.is_visible, cell));
        Self { world, fog, model: Model::default(), over_heights, rng: Rng(seed), cells }
    }

    fn position(&mut self) -> Axial {
        self.cells[self.rng.below(self.cells.len() as u32) as usize]
    }

    fn eye(&mut self) -> Eye {
        let (player, most) =
            (self.rng.below(PLAYERS.into()) as u16, [9, 9, 9, 40][self.rng.below(4) as usize]);
        Eye::new(player, self.position(), self.rng.below(most)).raised(self.rng.below(9) as i32)
    }

    fn look(&mut self, eye: Eye, is_lasting: bool) {
        let (world, mut view) = (&mut self.world, FieldOfView::new());
        let heights = Heights::new(|_, cell: Cell| cell.height.into()).eye(eye.height).target(1);
        match self.over_heights {
            true => field_of_view_over(world, eye.position, eye.radius, &heights, &mut view),
            false => fetch_field_of_view(world, eye.position, eye.radius, blocks, &mut view),
        }
        .unwrap();
        for player in 0..PLAYERS {
            if player == eye.player || self.model.shares.contains(&(eye.player, player)) {
                view.iter().for_each(|at| self.learn(player, at, is_lasting));
            }
        }
    }

    fn learn(&mut self, player: u16, at: Axial, is_lasting: bool) {
        let known = self.model.known.entry((player, at)).or_default();
        *known = (self.world.fetch_cell(at).unwrap(), known.1 || is_lasting);
    }

    fn give_order(&mut self) {
        let (id, eye, other) = (self.rng.below(6).into(), self.eye(), self.rng.below(3) as u16);
        match self.rng.below(12) {
            0 => self.fog.remove_eye(self.model.eyes.remove(&id).map_or(99, |_| id)),
            1 => {
                self.model.eyes.retain(|&other, _| other % 2 == id % 2);
                self.fog.set_eyes(self.model.eyes.clone()).unwrap();
            }
            2 | 3 => {
                let pair = (eye.player, other);
                let is_shared = !self.model.shares.remove(&pair) && self.model.shares.insert(pair);
                self.fog.share(eye.player, other, is_shared);
            }
            4 => age(&mut self.world),
            5 => _ = self.world.remove_chunk(eye.position).unwrap(),
            6..=8 => (0..40).for_each(|_| {
                let (at, cell) = (self.position(), self.rng.cell());
                self.world.set_cell(at, cell).unwrap();
            }),
            _ => {
                self.model.eyes.insert(id, eye);
                self.fog.set_eye(id, eye).unwrap();
            }
        }
    }

    fn turn(&mut self) {
        (0..self.rng.below(4)).for_each(|_| self.give_order());
        self.model.known.values_mut().for_each(|known| known.1 = false);
        self.model.eyes.clone().into_values().for_each(|eye| self.look(eye, true));
        let (eye, shape) = (self.eye(), *self.world.shape());
        match self.rng.below(8) {
            0 => self.fog.glance(eye).map(|()| self.look(eye, false)).unwrap(),
            1 => {
                let region = Region::around(eye.position, eye.radius);
                self.fog.reveal(eye.player, region).unwrap();
                let covered = region.positions().filter_map(|at| shape.wrap(at));
                covered.for_each(|at| self.learn(eye.player, at, false));
            }
            _ => {}
        }
        self.fog.update(&mut self.world).unwrap();
    }

    fn expected(&self, player: u16) -> BTreeMap<Axial, (Cell, Visibility)> {
        let own = self.model.known.iter().filter(|((owner, _), _)| *owner == player);
        let state =
            |is_visible| if is_visible { Visibility::Visible } else { Visibility::Remembered };
        own.map(|(&(_, at), &(cell, seen))| (at, (hidden(player, seen, cell), state(seen))))
            .collect()
    }
}

/// Plays a game with undo, redo and reloads. Returns every message and the last save's blobs.
fn check<R: Residency<Shape = AnyShape>>(
    mut game: Game<R>,
    new_client: impl Fn() -> HexWorld<R>,
) -> Vec<Vec<u8>> {
    let connect = |player| {
        let publisher = FogPublisher::new(game.fog.knowledge(&game.world, player).unwrap(), "game");
        let mut client = new_client();
        (FogReplica::join(&mut client, player, &publisher.snapshot()).unwrap(), client, publisher)
    };
    let mut clients: Vec<_> = (0..PLAYERS).map(connect).collect();
    let (mut history, mut bytes) = (Vec::new(), Vec::new());
    for _ in 0..30 {
        game.turn();
        history.push((game.world.checkpoint(), game.model.clone()));
        let (checkpoint, model) = &history[game.rng.below(history.len() as u32) as usize];
        match game.rng.below(10) {
            0 => game.world.restore(checkpoint).map(|()| game.model = model.clone()).unwrap(),
            1 => {
                let saved = world_to_bytes(&game.world).unwrap();
                world_from_bytes(&mut game.world, &saved[..]).unwrap();
            }
            _ => {}
        }
        assert!(game.fog.eyes(&game.world).unwrap().into_iter().eq(game.model.eyes.clone()));
        for (replica, client, publisher) in &mut clients {
            let known = game.fog.knowledge(&game.world, publisher.player()).unwrap();
            let expected = game.expected(publisher.player());
            assert!(
                known
                    .cells()
                    .map(|(at, cell, seen)| (at, (cell, seen)))
                    .collect::<BTreeMap<_, _>>()
                    == expected
            );
            bytes.push(publisher.delta(known.clone()).unwrap());
            match game.rng.below(8) {
                0 => replica.rejoin(client, &publisher.snapshot()).unwrap(),
                _ => replica.apply(client, &bytes[bytes.len() - 1]).unwrap(),
            }
            assert_eq!((replica.knowledge(), client.chunk_keys()), (&known, known.chunk_keys()));
            for chunk in client.chunks().map(Result::unwrap) {
                let told =
                    |slot| expected.get(&chunk.key().position(slot)).map_or(Cell::EMPTY, |it| it.0);
                assert!((0..hex_core::CHUNK_CELLS).all(|slot| chunk.get(slot) == told(slot)));
            }
        }
    }
    let names = game.world.blob_names().unwrap();
    bytes.extend(names.iter().map(|name| game.world.blob(name).unwrap().unwrap()));
    bytes
}

fn shapes() -> Vec<(AnyShape, Axial)> {
    let any =
        |map: Rectangle| (AnyShape::from_identity(&map.identity()).unwrap(), Axial::new(0, 2));
    let map = |width, height| Rectangle::new(width, height).unwrap();
    vec![
        (AnyShape::default(), Axial::new(3, -5)),
        (AnyShape::default(), Axial::new(i32::MAX - 9, i32::MIN + 9)),
        (AnyShape::from_identity("bounded 64x32").unwrap(), Axial::new(40, 20)),
        any(map(70, 40).wrapping().unwrap()),
        any(map(50, 44).torus().unwrap()),
        any(map(7, 6).torus().unwrap()),
    ]
}

#[test]
fn players_and_clients_know_what_the_model_says_in_the_same_bytes_under_each_residency() {
    for (seed, (shape, centre)) in (0..18).zip(shapes().into_iter().flat_map(|it| [it; 3])) {
        let (resident, sparse) =
            (|| World::with_shape(shape), || Sparse::with_shape(shape, pages(3)).unwrap());
        let bytes = check(Game::new(resident(), centre, seed), resident);
        assert!(bytes == check(Game::new(sparse(), centre, seed), sparse), "{shape:?}");
    }
}

#[test]
fn scenery_is_seen_and_remembered_like_any_cell() {
    for (seed, (shape, centre)) in (0..).map(|n| 4 * n + 3).zip(shapes()) {
        let world = Sparse::with_shape(shape, pages(4).generator(Scatter)).unwrap();
        check(Game::new(world, centre, seed), || Sparse::with_shape(shape, pages(2)).unwrap());
    }
}
