//! Worlds, rules and a scripted game that the tests share.

use hex_core::{AnyShape, Axial, CHUNK_CELLS, Cell, ChunkKey, Page, Planes, Region, Schema};
use hex_fog::{Eye, Fog, Sighting};
use hex_store::{
    AlwaysResidentWorld, BoxError, Generator, HexWorld, Residency, ResidencyConfig,
    SparseResidentWorld,
};

pub(crate) type World = AlwaysResidentWorld<AnyShape>;
pub(crate) type Sparse = SparseResidentWorld<AnyShape>;
pub(crate) type Outcome = Result<(), Box<dyn std::error::Error>>;

pub(crate) const WALL: Cell = Cell { color: 1, height: 9, age: 0 };

/// A small seeded generator.
pub(crate) struct Rng(pub(crate) u64);

impl Rng {
    pub(crate) fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        ((bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB) >> 33) as u32 % bound
    }

    /// A wall in one of ten cases, and an empty cell in another.
    pub(crate) fn cell(&mut self) -> Cell {
        match self.below(10) as u8 {
            0 => Cell::EMPTY,
            color => Cell { color, height: self.below(6) as u8, age: 0 },
        }
    }
}

pub(crate) fn scattered(at: Axial) -> Cell {
    Rng(u64::from(at.q as u32) << 32 | u64::from(at.r as u32)).cell()
}

/// Makes the [`scattered`] cells.
pub(crate) struct Scatter;

impl Generator<Cell> for Scatter {
    fn generate(&self, key: ChunkKey, page: &mut Page<Cell>) -> Result<(), BoxError> {
        (0..CHUNK_CELLS).for_each(|slot| page.set(slot, scattered(key.position(slot))));
        Ok(())
    }

    fn identity(&self) -> String {
        "scatter seed=1234".into()
    }
}

pub(crate) fn pages(count: usize) -> ResidencyConfig {
    ResidencyConfig::with_budget(count * Cell::PAGE_BYTE_SIZE)
}

pub(crate) fn blocks(_: Axial, cell: Cell) -> bool {
    cell.color == WALL.color
}

/// Only player 0 is told heights, and colour 2 is a unit, which shows only while it is in sight.
pub(crate) fn hidden(player: u16, is_visible: bool, cell: Cell) -> Cell {
    let color = if cell.color == 2 && !is_visible { 3 } else { cell.color };
    Cell { color, height: if player == 0 { cell.height } else { 0 }, ..cell }
}

pub(crate) fn hiding_fog<R: Residency>(world: &HexWorld<R>) -> Fog<R> {
    let mut fog = Fog::new(world, blocks);
    fog.hide(|seen: Sighting, cell| hidden(seen.player, seen.is_visible, cell));
    fog
}

pub(crate) fn scattered_world() -> World {
    let mut world = World::new();
    world.fill_region(Region::new((-20, -20), (70, 20)), scattered).unwrap();
    world
}

/// A turn of a game in which players 0 and 1 walk apart, player 2 watches over 1's shoulder, and
/// the cells age and change behind them.
pub(crate) fn play<R: Residency>(world: &mut HexWorld<R>, fog: &mut Fog<R>, turn: i32) {
    world.set_cell((3 * turn - 9, 1), Cell { color: 20, ..WALL }).unwrap();
    age(world);
    fog.set_eye(1, Eye::new(0, (-3 * turn, turn), 4)).unwrap();
    fog.set_eye(u64::MAX, Eye::new(1, (5 * turn, -1), 5).raised(-2)).unwrap();
    fog.share(1, 2, turn > 2);
    fog.update(world).unwrap();
}

/// Takes a decay step in which nothing dies.
pub(crate) fn age<R: Residency>(world: &mut HexWorld<R>) {
    hex_sim::fast_forward_decay(world, 1000, 0, 0, 1).unwrap();
}
