//! Worlds and cells that several formats are tested on.

use std::collections::BTreeMap;
use std::io::{self, Read};

use hex_core::{Axial, Cell};
use hex_io::FileError;
use hex_store::{AlwaysResidentWorld, HexWorld, Residency, ResidencyConfig, SparseResidentWorld};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The reference model of a world.
pub(crate) type Cells = BTreeMap<Axial, Cell>;

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

pub(crate) fn cell(color: u8, height: u8, age: u16) -> Cell {
    Cell { color, height, age }
}

pub(crate) fn cells(list: &[((i32, i32), Cell)]) -> Cells {
    list.iter().map(|&(position, cell)| (position.into(), cell)).collect()
}

/// Filled cells, most near the origin and some at the ends of the range.
pub(crate) fn any_cells() -> impl Strategy<Value = Cells> {
    let axis = || prop_oneof![8 => -40..40, 1 => Just(i32::MIN), 1 => Just(i32::MAX)];
    let filled = (1..=255u8, any::<u8>(), any::<u16>()).prop_map(|(c, h, a)| cell(c, h, a));
    prop::collection::btree_map((axis(), axis()).prop_map(Axial::from), filled, 0..150)
}

pub(crate) fn world_of(cells: &Cells) -> AlwaysResidentWorld {
    let mut world = AlwaysResidentWorld::new();
    for (&position, &cell) in cells {
        world.set_cell(position, cell);
    }
    world
}

pub(crate) fn one_page_world() -> SparseResidentWorld {
    SparseResidentWorld::new(ResidencyConfig::with_budget(4096)).unwrap()
}

pub(crate) fn filled<R: Residency>(world: &HexWorld<R>) -> Cells {
    world.filled_cells().map(Result::unwrap).collect()
}

/// The message of the error that `read` gives, which must leave the world as it was.
#[track_caller]
pub(crate) fn refusal<T>(
    read: impl FnOnce(&mut AlwaysResidentWorld) -> Result<T, FileError>,
) -> String {
    let mut world = AlwaysResidentWorld::new();
    let message = read(&mut world).map(drop).unwrap_err().to_string();
    assert_eq!((world.chunk_count(), world.tick()), (0, 0), "{message}");
    message
}

#[track_caller]
pub(crate) fn assert_has(message: &str, part: &str) {
    assert!(message.contains(part), "{message:?} lacks {part:?}");
}

/// A reader that cannot seek, gives few bytes at a time, and is interrupted on every other call.
pub(crate) struct Trickle<'a> {
    bytes: &'a [u8],
    step: usize,
    interrupted: bool,
}

impl<'a> Trickle<'a> {
    pub(crate) fn new(bytes: &'a [u8], step: usize) -> Self {
        Self { bytes, step, interrupted: false }
    }
}

impl Read for Trickle<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.interrupted = !self.interrupted;
        if self.interrupted {
            return Err(io::ErrorKind::Interrupted.into());
        }
        (&mut self.bytes).take(self.step as u64).read(into)
    }
}
