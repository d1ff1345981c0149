//! Each operation on worlds, under each residency and schema, on inputs of many shapes.
//!
//! `cargo bench -p hex-benches -- FILTER`, where names are `operation/world/input`.

use std::hint::black_box;
use std::time::Duration;

use criterion::{BatchSize, Bencher, Criterion, Throughput};
use hex_benches::{Rng, soup_cell};
use hex_world::prelude::*;

schema! {
    struct Tile {
        kind: u8 as KindField,
        gold: u32 as GoldField,
        heat: f32 as HeatField,
        turns: u16 as TurnsField,
    }
    filled = |tile| tile.kind != 0;
    age = turns;
}

trait Sample: Schema {
    fn from_cell(cell: Cell) -> Self;

    fn at(position: Axial) -> Self {
        Self::from_cell(soup_cell(position, 60, 18_000))
    }
}

impl Sample for Cell {
    fn from_cell(cell: Cell) -> Self {
        cell
    }
}

impl Sample for Tile {
    fn from_cell(Cell { color, height, age }: Cell) -> Self {
        Self { kind: color, gold: height.into(), heat: height.into(), turns: age }
    }
}

/// Filled cells age by one more than their number of neighbours. With `steady`, nothing changes.
#[derive(Clone, PartialEq)]
struct Drift<S> {
    steady: bool,
    schema: std::marker::PhantomData<S>,
}

impl<S: Schema> Simulation for Drift<S> {
    type State = S;

    fn next(&self, mut cell: S, neighbours: &[Neighbour<S>], _: &Context) -> S {
        if !self.steady && cell.is_filled() {
            let count =
                neighbours.iter().map(|other| u16::from(other.state.is_filled())).sum::<u16>();
            cell.age_mut().into_iter().for_each(|age| *age = age.wrapping_add(count + 1));
        }
        cell
    }

    fn steady(&self) -> Option<Steady> {
        self.steady.then(|| Steady::of(self))
    }
}

fn inputs() -> [(&'static str, Vec<Region>); 6] {
    let square = |side: i32| vec![Region::new((0, 0), (side - 1, side - 1))];
    let (mut rng, dot) = (Rng(1), |at: Axial| Region::around(at, 0));
    let mut anywhere = || rng.below(u32::MAX).cast_signed();
    let strides = Region::new((0, 0), (63, 63)).positions();
    [
        ("tiny", square(16)),
        ("usual", square(512)),
        ("large", square(1632)),
        ("scattered", (0..4096).map(|_| dot(Axial::new(anywhere(), anywhere()))).collect()),
        ("line", vec![Region::new((0, 0), (4096 * 32 - 1, 0))]),
        ("strides", strides.map(|at| dot(Axial::new(at.q << 20, at.r << 20))).collect()),
    ]
}

/// Times each operation on the world that `regions` make. Throughput is in chunks, or in calls
/// for the operations on one cell.
fn operations<R: Residency, S: Sample>(
    criterion: &mut Criterion,
    name: &str,
    regions: &[Region],
    empty: impl Fn() -> HexWorld<R, S>,
) {
    const CALLS: usize = 4096;
    let filled = || {
        let mut world = empty();
        regions.iter().for_each(|&region| world.fill_region(region, S::at).unwrap());
        world
    };
    let mut rng = Rng(2);
    let positions = Vec::from_iter((0..CALLS).map(|_| {
        let region = regions[rng.below(regions.len() as u32) as usize];
        let (along_q, along_r) = region.size();
        let offset = (rng.below(along_q as u32) as i32, rng.below(along_r as u32) as i32);
        region.min().checked_add(offset).unwrap()
    }));
    let chunks = regions.iter().map(|region| region.chunk_keys().count()).sum::<usize>();
    let mut time = |operation: &str, count: usize, work: &dyn Fn(&mut Bencher<'_>)| {
        let mut group = criterion.benchmark_group(operation);
        group.throughput(Throughput::Elements(count as u64)).bench_function(name, work);
    };
    time("fill_region", chunks, &|bencher| bencher.iter(filled));
    time("remove_chunk", chunks, &|bencher| {
        let remove = |world: &mut HexWorld<R, S>| {
            world
                .chunk_keys()
                .into_iter()
                .for_each(|key| assert!(world.remove_chunk(key).unwrap()));
        };
        bencher.iter_batched_ref(filled, remove, BatchSize::PerIteration);
    });

    // The rest run again and again on one world, and are told which run it is.
    let mut repeat = |operation, count, work: &dyn Fn(&mut HexWorld<R, S>, usize)| {
        let state = std::cell::RefCell::new((None, 0));
        time(operation, count, &|bencher| {
            let (world, run) = &mut *state.borrow_mut();
            let world = world.get_or_insert_with(|| {
                let mut world = filled();
                work(&mut world, 0);
                world
            });
            bencher.iter(|| {
                work(world, {
                    *run += 1;
                    *run
                })
            });
        });
    };
    let edit = |world: &mut HexWorld<R, S>, run: usize| {
        let cell = S::from_cell(Cell { color: 1, height: run as u8, age: 0 });
        world.set_cell(positions[run % CALLS], cell).unwrap();
    };
    let drift = |steady| Drift { steady, schema: std::marker::PhantomData };
    let newborn = S::from_cell(Cell { color: 1, height: 0, age: 0 });
    let life = "B2/S34H".parse::<LifeRule>().unwrap().with_newborn(newborn);

    repeat("set_cell", CALLS, &|world, _| (0..CALLS).for_each(|call| edit(world, call)));
    repeat("fetch_cell", CALLS, &|world, _| {
        positions.iter().for_each(|&at| _ = black_box(world.fetch_cell(at)));
    });
    repeat("get_cell", CALLS, &|world, _| {
        positions.iter().for_each(|&at| _ = black_box(world.get_cell(at)));
    });
    repeat("neighbour_count", CALLS, &|world, _| {
        positions.iter().for_each(|&at| _ = black_box(neighbour_count(world, at)));
    });
    repeat("read_region", chunks, &|world, _| {
        for &region in regions {
            let mut cells = vec![S::EMPTY; region.cell_count() as usize];
            world.read_region(region, black_box(&mut cells)).unwrap();
        }
    });
    repeat("filled_cells", chunks, &|world, _| {
        world.filled_cells().for_each(|cell| _ = black_box(cell))
    });
    repeat("content_hash", chunks, &|world, _| _ = black_box(world.content_hash()));
    repeat("drop_empty_chunks", chunks, &|world, _| _ = black_box(world.drop_empty_chunks()));
    repeat("decay after an edit", 1, &|world, run| {
        edit(world, run);
        tick_and_decay(world, 70_000, 1, 0).unwrap();
    });
    repeat("decay with new arguments", chunks, &|world, run| {
        tick_and_decay(world, 60_000 + run as i32 % 2, 2000, 0).unwrap();
    });
    repeat("step_simulation", chunks, &|world, _| {
        _ = step_simulation(world, &drift(false)).unwrap()
    });
    repeat("steady step after an edit", 1, &|world, run| {
        edit(world, run);
        step_simulation(world, &drift(true)).unwrap();
    });
    repeat("step_chunks", 1, &|world, run| {
        step_chunks(world, &drift(false), [positions[run % CALLS]]).unwrap();
    });
    for (operation, steps) in [("step_life, 1 step", 1), ("step_life, 100 steps", 100)] {
        time(operation, chunks, &|bencher| {
            let step = |world: &mut _| step_life(world, &life, steps).unwrap();
            bencher.iter_batched_ref(filled, step, BatchSize::PerIteration);
        });
    }
    time("fast_forward_decay to the end", chunks, &|bencher| {
        let step = |world: &mut _| fast_forward_decay(world, 100, 20, 0, 1000).unwrap();
        bencher.iter_batched_ref(filled, step, BatchSize::PerIteration);
    });
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .nresamples(1001)
        .warm_up_time(Duration::from_millis(5))
        .measurement_time(Duration::from_millis(30))
        .configure_from_args();
    let sparse = |pages: usize| {
        let config = ResidencyConfig::with_budget(pages * Cell::PAGE_BYTE_SIZE);
        SparseResidentWorld::<Unbounded>::new(config).unwrap()
    };
    for (input, regions) in inputs() {
        let name = |world: &str| format!("{world}/{input}");
        let own = AlwaysResidentWorld::<Unbounded, Tile>::new;
        operations(&mut criterion, &name("always"), &regions, world_empty);
        operations(&mut criterion, &name("own schema"), &regions, own);
        operations(&mut criterion, &name("roomy"), &regions, || sparse(1 << 16));
        operations(&mut criterion, &name("64 pages"), &regions, || sparse(64));
    }
    criterion.final_summary();
}
