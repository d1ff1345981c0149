//! A strategy game's map, in a world and in a flat array.

use hex_benches::{Rng, Run, soup_cell, timed};
use hex_world::prelude::*;

schema! {
    /// A cell of eight bytes.
    pub(crate) struct Tile {
        pub(crate) ground: u8 as GroundField,
        pub(crate) owner: u8 as OwnerField,
        pub(crate) gold: u16 as GoldField,
        pub(crate) works: u16 as WorksField,
        pub(crate) age: u16 as TileAgeField,
    }
    filled = |tile| tile.ground != 0;
    age = age;
}

pub(crate) const SIDE: u32 = 2048;

pub(crate) fn tile(at: Axial) -> Tile {
    let Cell { color, height, age } = soup_cell(at, 100, 18_000);
    Tile { ground: color, owner: height % 8, gold: height.into(), works: age % 4, age }
}

pub(crate) fn square(side: u32) -> Region {
    Region::new((0, 0), (side as i32 - 1, side as i32 - 1))
}

pub(crate) fn filled<R: Residency>(mut world: HexWorld<R, Tile>, side: u32) -> HexWorld<R, Tile> {
    world.fill_region(square(side), tile).expect("the world works");
    world
}

/// Random edits within a square, each of which changes every field of a cell.
pub(crate) struct Editor {
    pub(crate) rng: Rng,
    pub(crate) side: u32,
}

impl Editor {
    #[inline]
    pub(crate) fn edit<R: Residency>(&mut self, world: &mut HexWorld<R, Tile>, count: usize) {
        for _ in 0..count {
            let (at, bits) = (self.rng.position(self.side), self.rng.below(u32::MAX));
            let [a, b, c, d] = bits.to_le_bytes();
            let (gold, works, age) = (256 + u16::from(c), 4 + u16::from(d), u16::from(a));
            let tile = Tile { ground: 8 + a % 64, owner: 8 + b % 64, gold, works, age };
            world.set_cell(at, tile).expect("the world works");
        }
    }
}

/// The cells in an array, and a second array that is ready to take a copy of them.
pub(crate) struct Flat {
    pub(crate) cells: Vec<Tile>,
    copy: Vec<Tile>,
}

impl Flat {
    pub(crate) fn new() -> Self {
        let cells: Vec<_> = square(SIDE).positions().map(tile).collect();
        Self { copy: cells.clone(), cells }
    }

    /// Times one copy of the cells, which is the least that a hand-written snapshot costs.
    pub(crate) fn copy(&mut self) -> Run<()> {
        timed(|| std::hint::black_box(&mut self.copy).copy_from_slice(&self.cells))
    }
}
