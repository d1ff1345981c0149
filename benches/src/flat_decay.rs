//! The decay baselines: three flat arrays in memory, and the same rows in a file.

use fearless_simd::{Level, dispatch};
use hex_store::engine::Scratch;
use hex_world::prelude::*;

use crate::{Run, soup_cell, timed};

/// A decay workload on a square world that is 60% filled.
#[derive(Clone, Copy, Debug)]
pub struct DecayLoad {
    /// The cells along each side.
    pub side: usize,
    ages: u32,
    arguments: [i32; 3],
    /// Whether every step has other arguments than the last.
    restless: bool,
}

impl DecayLoad {
    /// The steps that are timed, counted from 0.
    pub const TIMED: std::ops::Range<i32> = 40..100;

    /// A few deaths in each chunk on each step.
    pub const fn busy(side: usize) -> Self {
        Self { side, ages: 300, arguments: [200, 40, 0], restless: false }
    }

    /// Lifetimes in the thousands.
    pub const fn slow(side: usize) -> Self {
        Self { side, ages: 18_000, arguments: [12_000, 2400, 0], restless: false }
    }

    /// Lifetimes of 13 to 19 steps.
    pub(crate) const fn brief(side: usize) -> Self {
        Self { side, ages: 19, arguments: [13, 1, 0], restless: false }
    }

    /// As [`busy`](Self::busy), with new arguments on every step.
    pub fn worst(side: usize) -> Self {
        Self { restless: true, ..Self::busy(side) }
    }

    /// The cell steps that are timed.
    pub fn count(self) -> (u64, &'static str) {
        ((self.side * self.side * Self::TIMED.len()) as u64, "cell")
    }

    /// The cells of the world.
    pub fn region(self) -> Region {
        Region::new((0, 0), (self.side as i32 - 1, self.side as i32 - 1))
    }

    /// A cell before the first step.
    pub fn cell(self, position: Axial) -> Cell {
        soup_cell(position, 60, self.ages)
    }

    /// The arguments of a step.
    pub fn arguments(self, step: i32) -> [i32; 3] {
        let [base, lease, window] = self.arguments;
        [base, lease, window + i32::from(self.restless) * (step % 2)]
    }

    /// Fills an empty world and takes the steps that are not timed.
    ///
    /// # Panics
    ///
    /// If the world fails.
    pub fn prepare<R: Residency>(self, mut world: HexWorld<R>) -> HexWorld<R> {
        world.fill_region(self.region(), |at| self.cell(at)).expect("the world works");
        self.step(&mut world, 0..Self::TIMED.start);
        world
    }

    /// Times a prepared world. The answer is the [`checksum`] of its cells.
    ///
    /// # Panics
    ///
    /// If the world fails.
    pub fn time<R: Residency>(self, mut world: HexWorld<R>) -> Run<u64> {
        timed(|| self.step(&mut world, Self::TIMED)).answering(|()| {
            checksum(world.filled_cells().map(|cell| cell.expect("the world works")))
        })
    }

    fn step<R: Residency>(self, world: &mut HexWorld<R>, steps: std::ops::Range<i32>) {
        for [base, lease, window] in steps.map(|step| self.arguments(step)) {
            tick_and_decay(world, base, lease, window).expect("the world works");
        }
    }
}

/// A sum over filled cells that does not depend on their order.
pub fn checksum(cells: impl Iterator<Item = (Axial, Cell)>) -> u64 {
    cells.fold(0, |sum, (at, Cell { color, height, age })| {
        let place = (at.q as u64) << 32 ^ at.r as u64 ^ 0x5555;
        let value = u64::from(color) << 24 | u64::from(height) << 16 | u64::from(age);
        sum.wrapping_add(
            place.wrapping_mul(value).rotate_left(17).wrapping_mul(value | 1)
                * u64::from(color != 0),
        )
    })
}

/// Colour, height and age in a flat array each, decayed by a branch-free vectorised loop.
#[derive(Clone, Debug)]
pub struct FlatDecay {
    load: DecayLoad,
    color: Vec<u8>,
    height: Vec<u8>,
    age: Vec<u16>,
}

impl FlatDecay {
    pub(crate) fn new(load: DecayLoad) -> Self {
        let cells: Vec<_> = load.region().positions().map(|at| load.cell(at)).collect();
        Self {
            load,
            color: cells.iter().map(|cell| cell.color).collect(),
            height: cells.iter().map(|cell| cell.height).collect(),
            age: cells.iter().map(|cell| cell.age).collect(),
        }
    }

    /// The arrays after the steps that are not timed.
    pub fn prepare(load: DecayLoad) -> Self {
        let mut flat = Self::new(load);
        (0..DecayLoad::TIMED.start).for_each(|step| flat.step(step));
        flat
    }

    /// Times the steps in memory.
    pub fn time(mut self) -> Run<u64> {
        timed(|| DecayLoad::TIMED.for_each(|step| self.step(step))).answering(|()| self.checksum())
    }

    /// Times the steps as sweeps that read and write every 4 KiB page of a temporary file.
    ///
    /// # Panics
    ///
    /// If the file fails, or the side is no multiple of 1024.
    pub fn time_on_file(mut self) -> Run<u64> {
        let (side, file) =
            (self.load.side, Scratch::new(&std::env::temp_dir()).expect("a temporary file"));
        assert!(side.is_multiple_of(1024));
        // A row in the file is its ages, then its colours, then its heights.
        let mut rows = [vec![0u16; 2 * side], vec![0u16; 2 * side]];
        for q in 0..side {
            let ((color, height, age), own) = (split(&mut rows[0]), q * side..(q + 1) * side);
            color.copy_from_slice(&self.color[own.clone()]);
            height.copy_from_slice(&self.height[own.clone()]);
            age.copy_from_slice(&self.age[own]);
            transfer(&mut rows[0], q, |page, at| file.write_at(page, at));
        }
        let run = timed(|| {
            DecayLoad::TIMED.for_each(|step| sweep(&file, &mut rows, self.load.arguments(step)))
        });
        for q in 0..side {
            transfer(&mut rows[0], q, |page, at| file.read_at(page, at));
            let ((color, height, age), own) = (split(&mut rows[0]), q * side..(q + 1) * side);
            self.color[own.clone()].copy_from_slice(color);
            self.height[own.clone()].copy_from_slice(height);
            self.age[own].copy_from_slice(age);
        }
        run.answering(|()| self.checksum())
    }

    /// The cells with their positions.
    pub fn cells(&self) -> impl Iterator<Item = (Axial, Cell)> {
        let cell =
            |i: usize| Cell { color: self.color[i], height: self.height[i], age: self.age[i] };
        self.load.region().positions().zip((0..self.age.len()).map(cell))
    }

    fn checksum(&self) -> u64 {
        checksum(self.cells())
    }

    /// Writes `cell` at each index of the arrays.
    pub(crate) fn write(&mut self, indices: &[u32], cell: Cell) {
        let len = self.age.len();
        let (color, height, age) =
            (&mut self.color[..len], &mut self.height[..len], &mut *self.age);
        for index in indices.iter().map(|&index| index as usize) {
            (color[index], height[index], age[index]) = (cell.color, cell.height, cell.age);
        }
    }

    pub(crate) fn step(&mut self, step: i32) {
        let (side, arguments) = (self.load.side, self.load.arguments(step));
        let mut window = Window::new(&self.color[..side]);
        for q in 0..side {
            let (color, later) = self.color[q * side..].split_at_mut(side);
            let (height, age) =
                (&mut self.height[q * side..][..side], &mut self.age[q * side..][..side]);
            window.decay(later.get(..side), (color, height, age), arguments);
        }
    }
}

fn sweep(file: &Scratch, rows: &mut [Vec<u16>; 2], arguments: [i32; 3]) {
    let side = rows[0].len() / 2;
    transfer(&mut rows[0], 0, |page, at| file.read_at(page, at));
    let mut window = Window::new(split(&mut rows[0]).0);
    for q in 0..side {
        let [here, next] = rows;
        if q + 1 < side {
            transfer(next, q + 1, |page, at| file.read_at(page, at));
        }
        window.decay((q + 1 < side).then(|| &*split(next).0), split(here), arguments);
        transfer(here, q, |page, at| file.write_at(page, at));
        rows.swap(0, 1);
    }
}

fn transfer(row: &mut [u16], q: usize, io: impl Fn(&mut [u8], u64) -> std::io::Result<()>) {
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(row);
    let start = q * bytes.len();
    for (i, page) in bytes.as_chunks_mut::<4096>().0.iter_mut().enumerate() {
        io(page, (start + i * 4096) as u64).expect("the file works");
    }
}

type Row<'a> = (&'a mut [u8], &'a mut [u8], &'a mut [u16]);

fn split(row: &mut [u16]) -> Row<'_> {
    let (age, bytes) = row.split_at_mut(row.len() / 2);
    let (color, height) = bytemuck::cast_slice_mut(bytes).split_at_mut(age.len());
    (color, height, age)
}

/// Which cells of three consecutive rows were filled before the step, padded at both ends. It
/// spares a second copy of the colours.
struct Window([Vec<u8>; 3]);

impl Window {
    fn new(first: &[u8]) -> Self {
        let mut rows = [(); 3].map(|()| vec![0; first.len() + 2]);
        mark(&mut rows[2], Some(first));
        Self(rows)
    }

    fn decay(
        &mut self,
        next_colors: Option<&[u8]>,
        (color, height, age): Row<'_>,
        arguments: [i32; 3],
    ) {
        self.0.rotate_left(1);
        let [before, here, after] = &mut self.0;
        dispatch!(Level::new(), _ => {
            mark(after, next_colors);
            decay_row([before, here, after], color, height, age, arguments);
        });
    }
}

#[inline(always)]
fn mark(filled: &mut [u8], colors: Option<&[u8]>) {
    match colors {
        Some(colors) => {
            filled[1..].iter_mut().zip(colors).for_each(|(to, &color)| *to = color.min(1))
        }
        None => filled.fill(0),
    }
}

/// The thresholds of these workloads fit 16 bits, which lets the loop use the narrowest lanes.
#[inline(always)]
fn decay_row(
    [before, here, after]: [&[u8]; 3],
    color: &mut [u8],
    height: &mut [u8],
    age: &mut [u16],
    [base, lease, window]: [i32; 3],
) {
    let (len, base, lease) = (age.len(), (base + window) as u16, lease as u16);
    let (before, here, after) = (&before[..len + 2], &here[..len + 2], &after[..len + 2]);
    let (color, height) = (&mut color[..len], &mut height[..len]);
    for r in 0..len {
        let count = before[r + 1] + before[r + 2] + here[r] + here[r + 2] + after[r] + after[r + 1];
        let older = age[r].saturating_add(here[r + 1].into());
        let keep = u16::from((older < base + lease * u16::from(count)) | (here[r + 1] == 0))
            .wrapping_neg();
        age[r] = older & keep;
        color[r] &= keep as u8;
        height[r] &= keep as u8;
    }
}
