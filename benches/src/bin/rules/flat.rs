//! What a skilled user would write: an array for each field, and a vectorised loop over its rows.

use hex_benches::{Run, timed};
use hex_world::prelude::*;

/// The cells that a loop takes at once. A fixed number spares it bounds checks and a scalar tail.
pub(crate) const BLOCK: usize = 256;

/// A square of one field, with a border of zeros.
pub(crate) struct Layer<T> {
    values: Vec<T>,
    /// The place of the first cell, which starts a cache line, as each row does.
    start: usize,
    stride: usize,
}

/// Three rows of a [`Layer`] around a block, each from the column before it to the one after.
#[derive(Clone, Copy)]
pub(crate) struct Window<'a, T>([&'a [T; BLOCK + 2]; 3]);

impl<T: Copy + Default> Layer<T> {
    pub(crate) fn from_fn(side: usize, value: impl Fn(Axial) -> T) -> Self {
        let line = 64 / size_of::<T>();
        let (stride, values) = (side + line, vec![T::default(); (side + 3) * (side + line)]);
        let start = stride + line + values.as_ptr().align_offset(64) % line;
        let mut layer = Self { values, start, stride };
        square(side).positions().for_each(|at| layer.set(at, value(at)));
        layer
    }

    #[inline(always)]
    fn index(&self, at: Axial) -> usize {
        self.start.wrapping_add_signed(at.q as isize * self.stride as isize + at.r as isize)
    }

    pub(crate) fn get(&self, at: Axial) -> T {
        self.values[self.index(at)]
    }

    pub(crate) fn set(&mut self, at: Axial, value: T) {
        let index = self.index(at);
        self.values[index] = value;
    }

    #[inline(always)]
    pub(crate) fn block(&self, first: Axial) -> &[T; BLOCK] {
        self.values[self.index(first)..].first_chunk().expect("a whole block")
    }

    #[inline(always)]
    pub(crate) fn block_mut(&mut self, first: Axial) -> &mut [T; BLOCK] {
        let index = self.index(first);
        self.values[index..].first_chunk_mut().expect("a whole block")
    }

    #[inline(always)]
    pub(crate) fn window(&self, first: Axial) -> Window<'_, T> {
        let (middle, stride) = (self.index(first) - 1, self.stride);
        let row = |start: usize| self.values[start..].first_chunk().expect("a whole block");
        Window([row(middle - stride), row(middle), row(middle + stride)])
    }
}

impl<T: Copy> Window<'_, T> {
    #[inline(always)]
    pub(crate) fn own(self, i: usize) -> T {
        self.0[1][i + 1]
    }

    /// In the order of [`Direction::ALL`].
    #[inline(always)]
    pub(crate) fn around(self, i: usize) -> [T; 6] {
        let [before, here, after] = self.0;
        [after[i + 1], here[i + 2], before[i + 2], before[i + 1], here[i], after[i]]
    }
}

pub(crate) fn square(side: usize) -> Region {
    Region::new((0, 0), (side as i32 - 1, side as i32 - 1))
}

/// Runs `work` on the first cell of each block, with the widest vector instructions there are.
#[inline(always)]
pub(crate) fn for_each_block(side: usize, mut work: impl FnMut(Axial)) {
    fearless_simd::dispatch!(fearless_simd::Level::new(), _ => {
        for q in 0..side as i32 {
            for r in (0..side as i32).step_by(BLOCK) {
                work(Axial::new(q, r));
            }
        }
    });
}

/// Two buffers that a step reads and writes in turn.
pub(crate) struct Buffers<T> {
    pub(crate) old: T,
    new: T,
    tick: u64,
}

impl<T> Buffers<T> {
    pub(crate) fn new(make: impl Fn() -> T) -> Self {
        Self { old: make(), new: make(), tick: 0 }
    }

    pub(crate) fn step(&mut self, step: impl FnOnce(&T, &mut T, u64)) {
        step(&self.old, &mut self.new, self.tick);
        std::mem::swap(&mut self.old, &mut self.new);
        self.tick += 1;
    }

    /// Times some steps.
    pub(crate) fn run(&mut self, steps: usize, step: impl Fn(&T, &mut T, u64)) -> Run<()> {
        timed(|| (0..steps).for_each(|_| self.step(&step)))
    }
}

/// A hash of some 4,000 cells, spread over a square. Both sides of a row go on from where their
/// last round ended, so a wrong cell anywhere soon reaches these.
pub(crate) fn sample(side: usize, mut bits: impl FnMut(Axial) -> u64) -> u64 {
    let places = (0..side * side).step_by(side * side / 4096 + 1);
    let cells = places.map(|i| bits(Axial::new((i / side) as i32, (i % side) as i32)));
    cells.fold(0, |hash, bits| (hash.rotate_left(5) ^ bits).wrapping_mul(0x517C_C1B7_2722_0A95))
}
