//! Runs of every kind of call, as data.

use hex_core::{Axial, Cell, ChunkKey, InChunk, Page, Planes, Region, Shape};
use hex_sim::{
    Context, Neighbour, Simulation, Steady, StepError, fast_forward_decay, step_life,
    step_simulation, tick_and_decay,
};
use hex_store::{BoxError, Focus, Generator, HexWorld, Residency, StoreError};

use crate::support::{random, soup};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Call {
    Set(Axial, Cell),
    Fill(ChunkKey, u64),
    Blank(ChunkKey),
    Remove(ChunkKey),
    DropEmpty,
    Decay { base: i32 },
    FastForward(u64),
    Erode,
    Life,
    Stream(Axial),
    Blob(u8),
    Commit,
    RollBack,
}

/// `len` seeded calls, around the origin, that end with a commit.
pub(crate) fn script(seed: u64, len: u64) -> Vec<Call> {
    let call = |index| {
        let [kind, q, r, other, ..] = random(seed, index).to_le_bytes();
        // Positions crowd around chunk borders, where chunks affect each other.
        let axis = |byte: u8| [-1, 0, 5, 31, 32, 33, 63, 64][usize::from(byte % 8)];
        let at = Axial::new(axis(q), axis(r) % 40);
        match if index < 5 { 4 } else { kind % 22 } {
            0..4 => Call::Set(at, soup(index)(at)),
            4..7 => Call::Fill(at.chunk_key(), index),
            7 => Call::Blank(at.chunk_key()),
            8 => Call::Remove(at.chunk_key()),
            9 => Call::DropEmpty,
            10..13 => Call::Decay { base: 6 + i32::from(other % 8 == 0) },
            13 => Call::FastForward((other % 4).into()),
            14 => Call::Erode,
            15 => Call::Life,
            16 => Call::Stream(at),
            17 => Call::Blob(other),
            18..21 => Call::Commit,
            _ => Call::RollBack,
        }
    };
    (0..len).map(call).chain([Call::Commit]).collect()
}

impl Call {
    /// Makes the call. Writes outside the shape, and calls that the world has no store for, do
    /// nothing.
    pub(crate) fn make<R: Residency>(self, world: &mut HexWorld<R>) -> Result<(), StoreError> {
        let stepped = |outcome| match outcome {
            Err(StepError::Store(error)) => Err(error),
            other => other.map_err(StoreError::backend),
        };
        let outcome = match self {
            Self::Set(at, _) if !world.shape().contains(at) => Ok(()),
            Self::Set(at, cell) => world.set_cell(at, cell),
            Self::Fill(key, seed) => world.fill_region(key.region(), soup(seed)),
            Self::Blank(key) => world.fill_region(key.region(), |_| Cell::default()),
            Self::Remove(key) => world.remove_chunk(key).map(drop),
            Self::DropEmpty => world.drop_empty_chunks().map(drop),
            Self::Decay { base } => tick_and_decay(world, base, 1, 0),
            Self::FastForward(steps) => fast_forward_decay(world, 6, 1, 0, steps),
            Self::Stream(at) => {
                world.set_foci([Focus::new(at, 3)]);
                let streamed = world.stream(4);
                world.set_foci([]);
                streamed.and_then(|_| world.ensure_region(Region::new(at, at)))
            }
            Self::Erode => return stepped(step_simulation(world, &Erosion).map(drop)),
            Self::Life => return stepped(step_life(world, &"B2/S34H".parse().unwrap(), 1)),
            _ if !world.is_durable() => Ok(()),
            Self::Blob(byte) => return world.set_blob("units", &[byte; 100]),
            Self::Commit => return world.commit(),
            Self::RollBack => return world.roll_back(),
        };
        outcome.map_err(Into::into)
    }
}

/// Filled cells sink towards their lowest filled neighbour.
#[derive(Clone, PartialEq)]
struct Erosion;

impl Simulation for Erosion {
    type State = Cell;

    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], _: &Context) -> Cell {
        let filled = neighbours.iter().filter(|other| other.state.color != 0);
        let lowest = filled.fold(cell.height, |lowest, other| lowest.min(other.state.height));
        Cell { height: lowest.midpoint(cell.height), ..cell }
    }

    fn steady(&self) -> Option<Steady> {
        Some(Steady::of(self))
    }
}

/// Scenery of soup.
pub(crate) struct Soup;

impl Generator<Cell> for Soup {
    fn generate(&self, key: ChunkKey, page: &mut Page<Cell>) -> Result<(), BoxError> {
        key.region().positions().for_each(|at| page.set(at.slot(), soup(99)(at)));
        Ok(())
    }

    fn identity(&self) -> String {
        "soup".to_owned()
    }
}
