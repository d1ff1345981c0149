//! What the residencies are compared on.

use hex_benches::{DecayLoad, Rng, resident_bytes, timed};
use hex_world::prelude::*;

use crate::Outcome;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Workload {
    Sweep,
    Random,
    Camera,
    BusyDecay,
    SlowDecay,
}

impl Workload {
    pub(crate) const ALL: [Self; 5] =
        [Self::Sweep, Self::Random, Self::Camera, Self::BusyDecay, Self::SlowDecay];

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Sweep => "sweep: 4 passes that change every cell",
            Self::Random => "random: 200,000 cells anywhere, 1 in 4 written",
            Self::Camera => {
                "camera: 2,000 frames, each reading a view of radius 64 and writing a cell"
            }
            Self::BusyDecay => "busy decay: 20 steps with deaths in every chunk",
            Self::SlowDecay => "slow decay: 20 steps with lifetimes in the thousands",
        }
    }

    /// Fills an empty world and times the work. `before` is the size of the process at its start.
    pub(crate) fn run<R: Residency>(
        self,
        world: HexWorld<R>,
        side: u32,
        before: Option<u64>,
    ) -> Result<Outcome, StoreError> {
        let load = if self == Self::BusyDecay { DecayLoad::busy } else { DecayLoad::slow };
        let load = load(side as usize);
        let mut world = load.prepare(world);
        let start = world.stats();
        let run = timed(|| self.work(&mut world, load));
        run.answer.map_err(Into::into)?;
        let end = world.stats();
        let misses = end.misses - start.misses;
        let uses = (end.decay_visits - start.decay_visits).max(end.hits - start.hits + misses);
        Ok(Outcome {
            time: run.time,
            hit_rate: 1.0 - misses as f64 / uses.max(1) as f64,
            evictions: end.evictions - start.evictions,
            page_bytes: world.resident_byte_size(),
            process_bytes: resident_bytes().zip(before).map(|(now, then)| now.saturating_sub(then)),
            hash: world.content_hash().map_err(Into::into)?,
        })
    }

    fn work<R: Residency>(self, world: &mut HexWorld<R>, load: DecayLoad) -> Result<(), R::Error> {
        let side = load.side as u32;
        match self {
            Self::Sweep => {
                for key in world.chunk_keys().repeat(4) {
                    let mut heights = world.field_span_mut::<HeightField>(key)?;
                    heights.iter_mut().for_each(|height| *height = height.wrapping_add(1));
                }
            }
            Self::Random => {
                let mut rng = Rng(1);
                for _ in 0..200_000 / 4 {
                    let mut height = 0;
                    for _ in 0..3 {
                        height ^= world.fetch_cell(rng.position(side))?.height;
                    }
                    world.set_cell(rng.position(side), Cell { color: 1, height, age: 0 })?;
                }
            }
            Self::Camera => {
                // It bounces between the edges, at 5 cells a frame along q and 3 along r.
                let bounce = |way: u32| (way % (2 * side - 2)).abs_diff(side - 1) as i32;
                for frame in 0..2000 {
                    let (centre, mut height) = ((bounce(5 * frame), bounce(3 * frame)), 0);
                    for key in Region::around(centre, 64).chunk_keys() {
                        world.ensure_resident(key)?;
                        if let Some(chunk) = world.read_chunk(key)? {
                            let heights = chunk.field_span::<HeightField>();
                            height = heights.iter().fold(height, |all, one| all ^ one);
                        }
                    }
                    world.set_cell(centre, Cell { color: 1, height, age: 0 })?;
                }
            }
            Self::BusyDecay | Self::SlowDecay => {
                let [base, lease, window] = load.arguments(0);
                (0..20).try_for_each(|_| tick_and_decay(world, base, lease, window))?;
            }
        }
        Ok(())
    }
}
