//! Reads, writes, paging and memory, beside hexx's storage, a hash map and an LRU cache.

use std::num::NonZeroUsize;

use ahash::AHashMap;
use hex_benches::{Bench, DecayLoad, Rng, Run, resident_bytes, timed};
use hex_world::prelude::*;
use hex_world::{BoxError, CHUNK_CELLS, Generator};
use hexx::Hex;
use hexx::storage::{HexStore, RombusMap};
use lru::LruCache;

const SIDE: u32 = 1024;
const ACCESSES: usize = 1 << 20;
const COUNT: (u64, &str) = (ACCESSES as u64, "call");

type Chunks = LruCache<(i32, i32), Box<[Cell; CHUNK_CELLS]>, ahash::RandomState>;

fn main() {
    let bench = Bench::from_args("store");
    memory(&bench);
    cells(&bench);
    misses(&bench);
}

fn memory(bench: &Bench) {
    let name = "memory at 4096";
    // A first world starts the threads and faults in the code.
    let _warm = DecayLoad::busy(1024).prepare(world_empty());
    if let Some(before) = resident_bytes().filter(|_| bench.wants(name)) {
        let world = DecayLoad::busy(4096).prepare(world_empty());
        let grown = resident_bytes().unwrap_or_default() - before;
        bench.limit(
            name,
            grown as f64 / (world.chunk_count() * CHUNK_CELLS) as f64,
            4.5,
            "bytes a cell",
        );
    }
}

/// Sums what `read` gives at each position.
fn sum(positions: &[Axial], mut read: impl FnMut(Axial) -> u32) -> Run<u64> {
    timed(|| positions.iter().map(|&at| u64::from(read(at))).sum())
}

fn cells(bench: &Bench) {
    // The worlds have decayed, so that reads have a lag to add.
    let load = DecayLoad::slow(SIDE as usize);
    let mut world = load.prepare(world_empty());
    let bounded = load.prepare(AlwaysResidentWorld::<Bounded<SIDE, SIDE>>::new());
    let budget = ResidencyConfig::with_budget(world.resident_byte_size());
    let mut sparse =
        load.prepare(SparseResidentWorld::<Unbounded>::new(budget).expect("a spill file"));

    let hex = |at: Axial| Hex::new(at.q, at.r);
    let mut map: AHashMap<_, _> =
        world.filled_cells().map(|Ok((at, cell))| (hex(at), cell)).collect();
    let rhombus = RombusMap::new(Hex::ZERO, SIDE, SIDE, |hex| world.get_cell((hex.x, hex.y)));
    let mut chunks = cache(world.chunk_count());
    for Ok(chunk) in world.chunks() {
        chunks.put(
            (chunk.key().q(), chunk.key().r()),
            Box::new(std::array::from_fn(|slot| chunk.get(slot))),
        );
    }
    let mut rng = Rng(1);
    let positions: &[_] = &Vec::from_iter((0..ACCESSES).map(|_| rng.position(SIDE)));

    bench.compare(
        "read a field, bounded",
        0.8,
        COUNT,
        || sum(positions, |at| bounded.field::<ColorField>(at).into()),
        || sum(positions, |at| rhombus.get(hex(at)).map_or(0, |cell| cell.color.into())),
    );
    bench.compare(
        "read a field, unbounded",
        4.8,
        COUNT,
        || sum(positions, |at| world.field::<ColorField>(at).into()),
        || sum(positions, |at| map.get(&hex(at)).map_or(0, |cell| cell.color.into())),
    );
    bench.compare(
        "read a field, sparse",
        3.0,
        COUNT,
        || sum(positions, |at| sparse.field::<ColorField>(at).map_or(0, u32::from)),
        || {
            sum(positions, |at| {
                chunks.get(&(at.q >> 5, at.r >> 5)).map_or(0, |cells| cells[at.slot()].color.into())
            })
        },
    );
    bench.compare(
        "read a cell",
        2.4,
        COUNT,
        || sum(positions, |at| bytemuck::cast(world.get_cell(at))),
        || sum(positions, |at| map.get(&hex(at)).map_or(0, |&cell| bytemuck::cast(cell))),
    );
    bench.compare(
        "ensure_resident, hit",
        1.0,
        COUNT,
        || sum(positions, |at| sparse.ensure_resident(at).is_ok().into()),
        || sum(positions, |at| chunks.get(&(at.q >> 5, at.r >> 5)).is_some().into()),
    );
    let cell = |at: Axial| Cell { color: 1 + at.q as u8 % 8, height: at.r as u8, age: 0 };
    bench.compare(
        "write a cell",
        2.3,
        COUNT,
        || {
            sum(positions, |at| world.set_cell(at, cell(at)).is_ok().into())
                .answering(|_| world.cell_count())
        },
        || {
            sum(positions, |at| map.insert(hex(at), cell(at)).map_or(1, |_| 1))
                .answering(|_| map.len() as u64)
        },
    );
}

fn cache(pages: usize) -> Chunks {
    LruCache::with_hasher(NonZeroUsize::new(pages).expect("some pages"), ahash::RandomState::new())
}

struct Trivial;

impl Trivial {
    fn cell(key: ChunkKey) -> Cell {
        Cell { color: key.q() as u8 | 1, height: 0, age: 0 }
    }
}

impl Generator<Cell> for Trivial {
    fn generate(&self, key: ChunkKey, page: &mut Page<Cell>) -> Result<(), BoxError> {
        <ColorField as hex_world::Field>::span_mut(page).fill(Self::cell(key).color);
        Ok(())
    }

    fn identity(&self) -> String {
        "trivial".to_owned()
    }
}

fn misses(bench: &Bench) {
    const PAGES: usize = 1024;
    let config = ResidencyConfig::with_budget(PAGES * Cell::PAGE_BYTE_SIZE).generator(Trivial);
    let (mut world, mut chunks) =
        (SparseResidentWorld::<Unbounded>::new(config).expect("a spill file"), cache(PAGES));
    let origins: &[_] =
        &Vec::from_iter(Region::new((0, 0), (8191, 8191)).chunk_keys().map(ChunkKey::origin));
    bench.compare(
        "ensure_resident, miss",
        1.0,
        (origins.len() as u64, "call"),
        || {
            sum(origins, |at| {
                world.ensure_resident(at).expect("the generator works");
                world.field::<ColorField>(at).map_or(0, u32::from)
            })
        },
        || {
            sum(origins, |at| {
                let page =
                    || vec![Trivial::cell(at.chunk_key()); CHUNK_CELLS].try_into().expect("a page");
                chunks.get_or_insert((at.q >> 5, at.r >> 5), page)[0].color.into()
            })
        },
    );
}
