//! Worlds, cells and stores that several tests use.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use hex_world::prelude::*;
use hex_world::{BackingStore, BoxError, CHUNK_CELLS, Generator, SpillFile};

pub(crate) const PAGE: usize = Cell::PAGE_BYTE_SIZE;

pub(crate) fn colored(color: u8) -> Cell {
    Cell { color, height: 0, age: 0 }
}

pub(crate) fn sparse(pages: usize) -> SparseResidentWorld {
    SparseResidentWorld::new(ResidencyConfig::with_budget(pages * PAGE)).unwrap()
}

/// Random bits for a position.
pub(crate) fn noise(seed: u64, at: Axial) -> u64 {
    Context::on_plane(seed, 0, at).random(0)
}

/// A cell that is filled 6 times in 10, with an age below `ages`.
pub(crate) fn soup(seed: u64, ages: u64, at: Axial) -> Cell {
    let bits = noise(seed, at);
    let cell = Cell {
        color: 1 + (bits >> 8) as u8 % 3,
        height: (bits >> 16) as u8,
        age: ((bits >> 24) % ages) as u16,
    };
    if bits % 10 < 6 { cell } else { cell_empty() }
}

pub(crate) fn square(side: i32) -> Region {
    Region::new((0, 0), (side - 1, side - 1))
}

pub(crate) fn positions<R: Residency>(world: &HexWorld<R>) -> Vec<Axial> {
    world.filled_cells().map(|cell| cell.unwrap().0).collect()
}

pub(crate) fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Scenery of cells near the corners of chunks, where they matter to neighbours.
pub(crate) struct Corners;

impl Corners {
    pub(crate) fn cell(at: Axial) -> Cell {
        let near = |v: i32| (hex_idx_32(v) + 2) % 32 < 4;
        if near(at.q) && near(at.r) { soup(9, 20, at) } else { cell_empty() }
    }
}

impl Generator<Cell> for Corners {
    fn generate(&self, key: ChunkKey, page: &mut Page<Cell>) -> Result<(), BoxError> {
        (0..CHUNK_CELLS).for_each(|slot| page.set(slot, Self::cell(key.position(slot))));
        Ok(())
    }

    fn identity(&self) -> String {
        "corners".to_owned()
    }
}

/// A spill file that counts its reads.
pub(crate) struct Counted(SpillFile, Reads);

#[derive(Clone, Default)]
pub(crate) struct Reads(Arc<AtomicUsize>);

impl Reads {
    /// The reads since the last call.
    pub(crate) fn take(&self) -> usize {
        self.0.swap(0, Ordering::Relaxed)
    }
}

pub(crate) fn counted(pages: usize) -> (SparseResidentWorld, Reads) {
    let reads = Reads::default();
    let store = Counted(SpillFile::new(std::env::temp_dir()).unwrap(), reads.clone());
    (
        SparseResidentWorld::new(ResidencyConfig::with_budget(pages * PAGE).store(store)).unwrap(),
        reads,
    )
}

impl BackingStore for Counted {
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError> {
        self.1.0.fetch_add(1, Ordering::Relaxed);
        self.0.read_page(key, bytes)
    }

    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
        self.0.write_page(key, bytes)
    }

    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError> {
        self.0.remove_page(key)
    }
}

/// A rule that uses everything it is told: states, directions, ids, frozen marks and randomness.
/// It leaves empty space empty.
pub(crate) struct Stir;

impl Simulation for Stir {
    type State = Cell;

    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], context: &Context) -> Cell {
        let mut sum = 0u64;
        for other in neighbours.iter().filter(|other| cell.color != 0 || other.state.color != 0) {
            let Cell { color, height, age } = other.state;
            let seen = [
                color.into(),
                height.into(),
                age.into(),
                other.frozen.into(),
                other.direction.unwrap() as u64,
            ];
            sum = seen.into_iter().fold(sum ^ context.edge_random(other, 1), |sum, part| {
                sum.wrapping_mul(31).wrapping_add(part)
            });
        }
        match (sum, (sum ^ context.random(0)) % 5) {
            (0, _) | (_, 0) => cell,
            (_, 1) => Cell { color: 1 + sum as u8 % 3, height: (sum >> 8) as u8, age: cell.age },
            _ => cell_empty(),
        }
    }

    fn seed(&self) -> u64 {
        7
    }
}

/// Steady rules that settle within a few steps, count events, and mind what is frozen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Settling {
    /// An age over 100 spreads, a little less with each cell.
    Warmth,
    /// A cell of height 1 colours itself and its neighbours. The rule uses no age.
    Paint,
}

impl Simulation for Settling {
    type State = Cell;

    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], context: &Context) -> Cell {
        let open = || neighbours.iter().filter(|other| !other.frozen).map(|other| other.state);
        let hottest = open().map(|other| other.age.min(104)).max().unwrap_or(0);
        match self {
            Self::Warmth if hottest > 100 && cell.age < hottest - 1 => {
                context.count(0, 1);
                context.count(7, hottest.into());
                Cell { age: hottest - 1, ..cell }
            }
            Self::Paint if cell.height == 1 => Cell { color: 1 + open().count() as u8, ..cell },
            Self::Paint if open().any(|other| other.height == 1) => {
                // This is counted in every step, whether or not the cell changes.
                context.count(1, u32::from(cell.height == 0));
                Cell { color: cell.color.max(2), ..cell }
            }
            _ => cell,
        }
    }

    fn steady(&self) -> Option<Steady> {
        let paint = FieldSet::of::<ColorField>().with::<HeightField>();
        Some(Steady::of(self).using(if *self == Self::Paint { paint } else { FieldSet::ALL }))
    }
}
