//! The maps, each as a world and as a flat array.

use hex_benches::Rng;
use hex_world::prelude::*;
use noise::{NoiseFn, Perlin};

/// What entering each cell of a square costs, or 0 for a wall. A border of walls spares the
/// baseline all bounds tests.
pub(crate) struct Map {
    pub(crate) side: u32,
    costs: Vec<u8>,
}

impl Map {
    /// Walls at random, and unit cost.
    pub(crate) fn scattered(side: u32, percent: u32) -> Self {
        let mut rng = Rng(1);
        Self::from_fn(side, |_| u8::from(rng.below(100) >= percent))
    }

    /// Lakes, and land that costs 1 to 8 by its height.
    pub(crate) fn terrain(side: u32) -> Self {
        let perlin = Perlin::new(7);
        Self::from_fn(side, |Axial { q, r }| {
            let (x, y) = (f64::from(q) + f64::from(r) / 2.0, f64::from(r) * 0.866);
            let octave = |size: f64| perlin.get([x / size, y / size]) * size / 96.0;
            let height = octave(96.0) + octave(48.0) + octave(24.0) + octave(12.0);
            if height < -0.4 { 0 } else { (1.0 + (height + 0.4) * 6.0).min(8.0) as u8 }
        })
    }

    /// The lakes of [`terrain`](Self::terrain), and land that costs 2 to 6 at random, with one cell
    /// in eight blocked.
    pub(crate) fn mixed(side: u32) -> Self {
        let (terrain, mut rng) = (Self::terrain(side), Rng(5));
        Self::from_fn(side, |position| {
            let is_open = terrain.cost(terrain.index(position)) != 0 && rng.below(8) != 0;
            if is_open { 2 + rng.below(5) as u8 } else { 0 }
        })
    }

    /// Rooms of 24×24, with a door of one cell in each wall, and unit cost.
    pub(crate) fn rooms(side: u32) -> Self {
        Self::from_fn(side, |Axial { q, r }| {
            let door = |wall: u64| {
                1 + Rng(wall << 40 | ((q / 25) as u64) << 20 | (r / 25) as u64).below(24) as i32
            };
            u8::from(match (q % 25, r % 25) {
                (0, along) => along == door(0),
                (along, 0) => along == door(1),
                _ => true,
            })
        })
    }

    fn from_fn(side: u32, mut cost: impl FnMut(Axial) -> u8) -> Self {
        let mut map = Self { side, costs: vec![0; (side as usize + 2).pow(2)] };
        for position in map.region().positions() {
            let index = map.index(position);
            map.costs[index as usize] = cost(position);
        }
        map
    }

    /// Writes the map into a world, with costs as colours.
    pub(crate) fn fill<R: Residency>(&self, mut world: HexWorld<R>) -> HexWorld<R> {
        let cell = |position| Cell { color: self.cost(self.index(position)), height: 0, age: 0 };
        world.fill_region(self.region(), cell).expect("the map fits");
        world
    }

    /// The cells that cost something to enter, next to the one at `index`.
    #[inline]
    pub(crate) fn successors(&self, index: u32) -> impl Iterator<Item = (u32, u32)> + use<'_> {
        let around = self.around(index).into_iter();
        around.map(|next| (next, self.cost(next).into())).filter(|&(_, cost)| cost > 0)
    }

    /// The cells next to the one at `index`.
    #[inline]
    pub(crate) fn around(&self, index: u32) -> [u32; 6] {
        let stride = self.side + 2;
        [
            index + stride,
            index + 1,
            index - stride + 1,
            index - stride,
            index - 1,
            index + stride - 1,
        ]
    }

    /// The length of an array with a place for each index.
    pub(crate) fn len(&self) -> usize {
        self.costs.len()
    }

    #[inline]
    pub(crate) fn cost(&self, index: u32) -> u8 {
        self.costs[index as usize]
    }

    #[inline]
    pub(crate) fn index(&self, position: Axial) -> u32 {
        (position.q + 1) as u32 * (self.side + 2) + (position.r + 1) as u32
    }

    #[inline]
    pub(crate) fn position(&self, index: u32) -> Axial {
        Axial::new((index / (self.side + 2)) as i32 - 1, (index % (self.side + 2)) as i32 - 1)
    }

    pub(crate) fn region(&self) -> Region {
        Region::new((0, 0), (self.side as i32 - 1, self.side as i32 - 1))
    }
}
