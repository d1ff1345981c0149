//! Random bits, directions and rotations from a seed, without trigonometry.

use std::array::from_fn;

/// The random choices that a seed stands for.
pub(crate) struct Random {
    seed: u64,
    drawn: u64,
}

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self { seed, drawn: 0 }
    }

    pub(crate) fn bits(&mut self) -> u64 {
        self.drawn += 1;
        xxhash_rust::xxh3::xxh3_64_with_seed(&self.drawn.to_le_bytes(), self.seed)
    }

    /// A unit vector, with every direction as likely.
    pub(crate) fn direction<const D: usize>(&mut self) -> [f64; D] {
        self.direction_across(&[])
    }

    /// Unit vectors at right angles to each other.
    pub(crate) fn rotation<const D: usize>(&mut self) -> [[f64; D]; D] {
        let mut axes = [[0.0; D]; D];
        for i in 0..D {
            axes[i] = self.direction_across(&axes[..i]);
        }
        axes
    }

    /// A unit vector at right angles to each of `others`.
    fn direction_across<const D: usize>(&mut self, others: &[[f64; D]]) -> [f64; D] {
        loop {
            let in_cube: [f64; D] = from_fn(|_| f64::from(self.bits() as i32) / 2_147_483_648.0);
            let across = others.iter().fold(in_cube, |rest, &other| {
                from_fn(|i| rest[i] - other[i] * dot(in_cube, other))
            });
            let length = dot(across, across).sqrt();
            if dot(in_cube, in_cube) <= 1.0 && length > 0.1 {
                return across.map(|part| part / length);
            }
        }
    }
}

pub(crate) fn dot<const D: usize>(a: [f64; D], b: [f64; D]) -> f64 {
    (0..D).fold(0.0, |sum, i| sum + a[i] * b[i])
}
