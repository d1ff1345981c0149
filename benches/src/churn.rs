//! Decay in which a twentieth of the cells die in each step, and as many are written anew.

use hex_world::prelude::*;

use crate::{DecayLoad, FlatDecay, Rng, Run, checksum, timed};

/// Each cell is written once in this many steps, and has died by then.
const PERIOD: usize = 20;

/// Which cells are written after each step. Each side has them in the order that suits it best.
#[derive(Debug)]
pub struct Churn {
    load: DecayLoad,
    positions: [Vec<Axial>; PERIOD],
    indices: [Vec<u32>; PERIOD],
}

impl Churn {
    /// A square world, in which each cell has a random turn.
    pub fn new(side: usize) -> Self {
        let (load, mut rng) = (DecayLoad::brief(side), Rng(3));
        let (mut positions, mut indices) = <([Vec<Axial>; PERIOD], [Vec<u32>; PERIOD])>::default();
        for (index, at) in (0..).zip(load.region().positions()) {
            let turn = rng.below(PERIOD as u32) as usize;
            positions[turn].push(at);
            indices[turn].push(index);
        }
        positions.iter_mut().for_each(|turn| turn.sort_by_key(|at| at.chunk_key()));
        Self { load, positions, indices }
    }

    /// The cell steps that are timed.
    pub fn count(&self) -> (u64, &'static str) {
        self.load.count()
    }

    /// Times a world. The answer is the [`checksum`] of its cells.
    pub fn time_world(&self) -> Run<u64> {
        let mut world = world_empty();
        world.fill_region(self.load.region(), |at| self.load.cell(at));
        let run = time_steps(|step, cell| {
            let [base, lease, window] = self.load.arguments(step);
            tick_and_decay(&mut world, base, lease, window);
            world.set_cells(self.positions[step as usize % PERIOD].iter().map(|&at| (at, cell)));
        });
        run.answering(|()| checksum(world.filled_cells().map(|Ok(cell)| cell)))
    }

    /// Times the flat arrays.
    pub fn time_flat(&self) -> Run<u64> {
        let mut flat = FlatDecay::new(self.load);
        let run = time_steps(|step, cell| {
            flat.step(step);
            flat.write(&self.indices[step as usize % PERIOD], cell);
        });
        run.answering(|()| checksum(flat.cells()))
    }
}

/// Takes every step, with the cell that is written after it, and times the later ones.
fn time_steps(mut step: impl FnMut(i32, Cell)) -> Run<()> {
    let mut take = |at: i32| step(at, Cell { color: 1 + at as u8 % 7, height: at as u8, age: 0 });
    (0..DecayLoad::TIMED.start).for_each(&mut take);
    timed(|| DecayLoad::TIMED.for_each(take))
}
