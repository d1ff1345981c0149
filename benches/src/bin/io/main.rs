//! The file formats in memory, beside what a user would write with buffered I/O and the usual
//! crates. Both sides read from and write to the same kind of world. The baselines check less, and
//! leave a world half filled if the file is damaged.

mod maps;
mod wrld;

use hex_benches::{Bench, Run, soup_cell, timed};
use hex_world::prelude::*;

fn main() {
    let bench = Bench::from_args("io");
    wrld::rows(&bench);
    maps::rows(&bench);
}

/// A world that is 60% filled.
fn soup(side: i32) -> AlwaysResidentWorld {
    let mut world = world_empty();
    world.fill_region(Region::new((0, 0), (side - 1, side - 1)), |at| soup_cell(at, 60, 300));
    world
}

/// Times filling a new world, and answers with its hash.
fn reading<T>(read: impl FnOnce(&mut AlwaysResidentWorld) -> T) -> Run<u64> {
    let mut world = world_empty();
    timed(|| read(&mut world)).answering(|_| world.content_hash().expect("it is in memory"))
}

/// Times writing to memory that is already mapped, and answers with the bytes.
fn writing<T>(len: usize, write: impl FnOnce(&mut Vec<u8>) -> T) -> Run<Vec<u8>> {
    let mut bytes = vec![1; len];
    bytes.clear();
    timed(|| write(&mut bytes)).answering(|_| bytes)
}
