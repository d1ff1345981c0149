//! Users' code that panics, fails or leaks in the middle of a call.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use hex_world::prelude::*;
use hex_world::{BackingStore, BoxError, Generator, SpillFile};

use crate::support::*;

/// Goes off on one chosen call.
#[derive(Clone)]
struct Fuse(Arc<AtomicI64>);

impl Fuse {
    fn new() -> Self {
        Self(Arc::new(AtomicI64::new(-1)))
    }

    fn light(&self, calls: i64) {
        self.0.store(calls, Ordering::Relaxed);
    }

    fn burn(&self) {
        assert_ne!(self.0.fetch_sub(1, Ordering::Relaxed), 0, "the fuse went off");
    }
}

impl Generator<Cell> for Fuse {
    fn generate(&self, key: ChunkKey, page: &mut Page<Cell>) -> Result<(), BoxError> {
        self.burn();
        Corners.generate(key, page)
    }

    fn identity(&self) -> String {
        Corners.identity()
    }
}

struct Fused(Fuse, SpillFile);

impl BackingStore for Fused {
    fn read_page(&self, key: ChunkKey, bytes: &mut [u8]) -> Result<(), StoreError> {
        self.0.burn();
        self.1.read_page(key, bytes)
    }

    fn write_page(&self, key: ChunkKey, bytes: &[u8]) -> Result<(), StoreError> {
        self.0.burn();
        self.1.write_page(key, bytes)
    }

    fn remove_page(&self, key: ChunkKey) -> Result<(), StoreError> {
        self.1.remove_page(key)
    }
}

/// Nine chunks among scenery, of which four fit in memory.
fn fused() -> (SparseResidentWorld, Fuse) {
    let fuse = Fuse::new();
    let store = Fused(fuse.clone(), SpillFile::new(std::env::temp_dir()).unwrap());
    let config = ResidencyConfig::with_budget(4 * PAGE).store(store).generator(fuse.clone());
    let mut world = SparseResidentWorld::new(config).unwrap();
    world.fill_region(square(96), |at| soup(1, 20, at)).unwrap();
    (world, fuse)
}

fn state(world: &SparseResidentWorld) -> (u64, u64, Vec<ChunkKey>) {
    (world.content_hash().unwrap(), world.cell_count(), world.chunk_keys())
}

/// Panics at each call of the store and the generator in turn. The world is then as it was, unless
/// the step was complete and only its pages were still being moved.
fn panic_at_every_call(step: fn(&mut SparseResidentWorld)) {
    let mut unbroken = fused().0;
    let before = state(&unbroken);
    step(&mut unbroken);
    for calls in 0.. {
        let (mut world, fuse) = fused();
        fuse.light(calls);
        if catch_unwind(AssertUnwindSafe(|| step(&mut world))).is_ok() {
            return assert!(calls > 10);
        }
        if world.tick() == 0 {
            assert_eq!(state(&world), before, "half a step is seen after {calls} calls");
            step(&mut world);
        }
        assert_eq!(state(&world), state(&unbroken));
    }
}

#[test]
fn a_panic_in_the_store_or_generator_never_shows_half_a_step() {
    panic_at_every_call(|world| tick_and_decay(world, 5, 2, 0).unwrap());
    panic_at_every_call(|world| _ = step_simulation(world, &Stir).unwrap());
}

#[test]
fn a_forgotten_view_loses_nothing() {
    let forget = |world: &mut SparseResidentWorld, at| {
        let mut colors = world.field_span_mut::<ColorField>(at).unwrap();
        colors[5] = 1;
        std::mem::forget(colors);
    };
    let mut world = sparse(2);
    for at in [(0, 0), (32, 0), (64, 0)] {
        forget(&mut world, at);
    }
    world.ensure_chunk((96, 0)).unwrap();
    world.ensure_chunk((128, 0)).unwrap();
    assert_eq!((world.fetch_cell((64, 5)).unwrap(), world.cell_count()), (colored(1), 3));

    forget(&mut world, (96, 0));
    tick_and_decay(&mut world, 9, 0, 0).unwrap();
    assert_eq!((world.fetch_cell((96, 5)).unwrap().age, world.cell_count()), (1, 4));

    forget(&mut world, (128, 0));
    world.remove_chunk((128, 0)).unwrap();
    tick_and_decay(&mut world, 9, 0, 0).unwrap();
    assert_eq!((world.cell_count(), world.chunk_count()), (4, 4));
}
