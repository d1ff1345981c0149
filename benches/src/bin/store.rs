//! Reads, writes, paging and memory, beside hexx's storage, hash maps and an LRU cache.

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

type Cells = Box<[Cell; CHUNK_CELLS]>;
type Chunks = LruCache<u64, Cells, ahash::RandomState>;

fn main() {
    let bench = Bench::from_args("store");
    memory(&bench);
    let mut worlds = Worlds::new();
    reads(&bench, &worlds);
    hits(&bench, &mut worlds);
    writes(&bench, &mut worlds);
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

/// A world under each residency, all with the same cells, and the positions to try.
struct Worlds {
    unbounded: AlwaysResidentWorld,
    bounded: AlwaysResidentWorld<Bounded<SIDE, SIDE>>,
    sparse: SparseResidentWorld,
    positions: Vec<Axial>,
}

impl Worlds {
    fn new() -> Self {
        // The worlds have decayed, so that reads have a lag to add.
        let (load, mut rng) = (DecayLoad::slow(SIDE as usize), Rng(1));
        let unbounded = load.prepare(world_empty());
        let bounded = load.prepare(AlwaysResidentWorld::<Bounded<SIDE, SIDE>>::new());
        let budget = ResidencyConfig::with_budget(unbounded.resident_byte_size());
        let sparse =
            load.prepare(SparseResidentWorld::<Unbounded>::new(budget).expect("a spill file"));
        let positions = (0..ACCESSES).map(|_| rng.position(SIDE)).collect();
        Self { unbounded, bounded, sparse, positions }
    }

    fn hash_map(&self) -> AHashMap<Hex, Cell> {
        self.unbounded.filled_cells().map(|Ok((at, cell))| (hex(at), cell)).collect()
    }

    fn pages(&self) -> impl Iterator<Item = (u64, Cells)> {
        self.unbounded.chunks().map(|Ok(chunk)| {
            (chunk_id(chunk.key().origin()), Box::new(std::array::from_fn(|slot| chunk.get(slot))))
        })
    }
}

fn hex(at: Axial) -> Hex {
    Hex::new(at.q, at.r)
}

/// A position's chunk as one word, which hashes faster than a pair.
fn chunk_id(at: Axial) -> u64 {
    u64::from((at.q >> 5).cast_unsigned()) << 32 | u64::from((at.r >> 5).cast_unsigned())
}

fn reads(bench: &Bench, worlds: &Worlds) {
    let Worlds { unbounded, bounded, sparse, positions } = worlds;
    let rhombus = RombusMap::new(Hex::ZERO, SIDE, SIDE, |hex| unbounded.get_cell((hex.x, hex.y)));
    let (map, chunks): (_, AHashMap<_, _>) = (worlds.hash_map(), worlds.pages().collect());
    let flat = |at| rhombus.get(hex(at)).copied().unwrap_or_default();
    let hashed = |at| map.get(&hex(at)).copied().unwrap_or_default();
    // Our reads do not count as use of a page, so this baseline keeps no order of use either.
    let chunked = |at| chunks.get(&chunk_id(at)).map_or(cell_empty(), |cells| cells[at.slot()]);
    macro_rules! rows {
        ($world:literal, $targets:expr, $field:expr, $cell:expr, $baseline:expr) => {
            let [field, cell] = $targets;
            bench.compare(
                concat!("read a field, ", $world),
                field,
                COUNT,
                || sum(positions, |at| $field(at).into()),
                || sum(positions, |at| $baseline(at).color.into()),
            );
            bench.compare(
                concat!("read a cell, ", $world),
                cell,
                COUNT,
                || sum(positions, |at| bytemuck::cast::<Cell, _>($cell(at))),
                || sum(positions, |at| bytemuck::cast::<Cell, _>($baseline(at))),
            );
        };
    }
    let (field, cell) = (|at| bounded.field::<ColorField>(at), |at| bounded.get_cell(at));
    rows!("bounded", [0.8, 0.0], field, cell, flat);
    let (field, cell) = (|at| unbounded.field::<ColorField>(at), |at| unbounded.get_cell(at));
    rows!("unbounded", [4.8, 2.4], field, cell, hashed);
    let field = |at| sparse.field::<ColorField>(at).unwrap_or_default();
    rows!("sparse", [3.0, 0.0], field, |at| sparse.get_cell(at).unwrap_or_default(), chunked);
}

fn writes(bench: &Bench, worlds: &mut Worlds) {
    let (mut map, world) = (worlds.hash_map(), &mut worlds.unbounded);
    let (positions, mut flat) = (&worlds.positions, vec![cell_empty(); (SIDE * SIDE) as usize]);
    let cell = |at: Axial| Cell { color: 1 + at.q as u8 % 8, height: at.r as u8, age: 0 };
    bench.compare(
        "write a cell, unbounded",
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
    let (world, index) = (&mut worlds.bounded, |at: Axial| (at.q * SIDE as i32 + at.r) as usize);
    bench.compare(
        "write a cell, bounded",
        0.0,
        COUNT,
        || {
            sum(positions, |at| world.set_cell(at, cell(at)).is_ok().into())
                .answering(|written| (written, world.get_cell(positions[0])))
        },
        || {
            sum(positions, |at| flat.get_mut(index(at)).map(|it| *it = cell(at)).is_some().into())
                .answering(|written| (written, flat[index(positions[0])]))
        },
    );
}

fn hits(bench: &Bench, worlds: &mut Worlds) {
    let mut chunks = cache(worlds.unbounded.chunk_count());
    worlds.pages().for_each(|(id, cells)| _ = chunks.put(id, cells));
    let Worlds { sparse, positions, .. } = worlds;
    bench.compare(
        "ensure_resident, hit",
        1.0,
        COUNT,
        || sum(positions, |at| sparse.ensure_resident(at).is_ok().into()),
        || sum(positions, |at| chunks.get(&chunk_id(at)).is_some().into()),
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
                chunks.get_or_insert(chunk_id(at), page)[0].color.into()
            })
        },
    );
}
