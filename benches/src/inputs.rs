//! Seeded inputs, and the choice of threads.

use hex_world::{Axial, Cell};

/// A small seeded generator (SplitMix64).
#[derive(Clone, Debug)]
pub struct Rng(pub u64);

impl Rng {
    /// A number below `bound`.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mut bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        (((bits >> 32) * u64::from(bound)) >> 32) as u32
    }

    /// A position with `q` and `r` in `0..side`.
    #[inline]
    pub fn position(&mut self, side: u32) -> Axial {
        Axial::new(self.below(side) as i32, self.below(side) as i32)
    }
}

/// The cell at `position` of a random world that is `percent` filled, with ages below `ages`.
#[inline]
pub fn soup_cell(position: Axial, percent: u32, ages: u32) -> Cell {
    let id = u64::from(position.q as u32) << 32 | u64::from(position.r as u32);
    let mut rng = Rng(id.wrapping_mul(0xD134_2543_DE82_EF95));
    if rng.below(100) >= percent {
        return Cell::default();
    }
    Cell {
        color: 1 + rng.below(7) as u8,
        height: rng.below(256) as u8,
        age: rng.below(ages) as u16,
    }
}

/// Runs `work` in a pool of this many threads.
///
/// # Panics
///
/// If the threads cannot be started.
pub fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .expect("threads start")
        .install(work)
}
