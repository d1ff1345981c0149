//! The cyclic automaton: a rule of small integers that reads and writes every field.

use ahash::AHashMap;
use hex_benches::{Bench, soup_cell};
use hex_world::prelude::*;
use hexx::Hex;

use crate::flat::{BLOCK, Buffers, Layer, Window, for_each_block, sample, square};
use crate::{flat_target, require_lanes, round, stepped};

/// A cell takes the next of seven colours when a neighbour has it, and counts its wear. It never
/// settles.
#[inline(always)]
fn cycle(cell: Cell, neighbours: impl Iterator<Item = u8>) -> Cell {
    let next = if cell.color >= 7 { 1 } else { cell.color + 1 };
    let leaders = neighbours.map(|color| u8::from(color == next)).sum::<u8>();
    match cell.color {
        0 => cell,
        _ if leaders > 0 => Cell { color: next, height: cell.height.wrapping_add(leaders), age: 0 },
        _ => Cell { age: cell.age.saturating_add(1), ..cell },
    }
}

struct Cycle;

impl Simulation for Cycle {
    type State = Cell;

    #[inline]
    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], _: &Context) -> Cell {
        cycle(cell, neighbours.iter().map(|other| other.state.color))
    }
}

/// The same, counting the cells that change colour.
struct CountedCycle;

impl Simulation for CountedCycle {
    type State = Cell;

    #[inline]
    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], context: &Context) -> Cell {
        let new = cycle(cell, neighbours.iter().map(|other| other.state.color));
        if new.color != cell.color {
            context.count(0, 1);
        }
        new
    }
}

pub(crate) fn soup(at: Axial) -> Cell {
    soup_cell(at, 100, 50)
}

pub(crate) fn soup_world(side: usize) -> AlwaysResidentWorld {
    let mut world = world_empty();
    world.fill_region(square(side), soup);
    world
}

pub(crate) fn bits(Cell { color, height, age }: Cell) -> u64 {
    u64::from(color) | u64::from(height) << 8 | u64::from(age) << 16
}

pub(crate) fn rows(bench: &Bench, side: usize) {
    let wanted = |row: &str| Some(format!("cyclic {side} {row}")).filter(|name| bench.wants(name));
    let (steps, count) = round(side);
    let ours = |threads, steps| {
        let mut world = soup_world(side);
        move || stepped(&mut world, &Cycle, (side, threads, steps), bits)
    };
    if let Some(name) = wanted("against an array per field") {
        let mut fields = Buffers::new(|| Fields::soup(side));
        let flat = || {
            let run = fields.run(steps, |old, new, _| old.step(new, side));
            run.answering(|()| sample(side, |at| bits(fields.old.get(at))))
        };
        bench.compare(&name, flat_target(side), count, ours(1, steps), flat);
    }
    if let Some(name) = wanted("against an array of cells") {
        let mut cells = Buffers::new(|| Layer::from_fn(side, soup));
        let flat = || {
            let run = cells.run(steps, |old, new, _| step_cells(old, new, side));
            run.answering(|()| sample(side, |at| bits(cells.old.get(at))))
        };
        bench.compare(&name, 1.0, count, ours(1, steps), flat);
    }
    if let Some(name) = wanted("against a hash map").filter(|_| side < 4096) {
        let hex = |at: Axial| Hex::new(at.q, at.r);
        let map: AHashMap<_, _> = square(side).positions().map(|at| (hex(at), soup(at))).collect();
        let (mut maps, steps) = (Buffers::new(|| map.clone()), steps / 16);
        let theirs = || {
            maps.run(steps, step_map).answering(|()| sample(side, |at| bits(maps.old[&hex(at)])))
        };
        bench.compare(&name, 30.0, (count.0 / 16, "cell"), ours(1, steps), theirs);
    }
    if let Some(name) = wanted("on two threads").filter(|_| side > 256) {
        bench.compare(&name, 1.7, count, ours(2, steps), ours(1, steps));
    }
    if let Some(name) = wanted("counting events") {
        let mut world = soup_world(side);
        let counted = || stepped(&mut world, &CountedCycle, (side, 1, steps), bits);
        bench.compare(&name, 0.8, count, counted, ours(1, steps));
    }
}

/// Sparse worlds against the always-resident one.
pub(crate) fn budgets(bench: &Bench, side: usize) {
    let (steps, count) = round(side);
    let bytes = side * side * size_of::<Cell>();
    for (budget, bytes) in [("ample", 4 * bytes), ("a quarter", bytes / 4)] {
        let name = format!("cyclic {side} sparse, {budget} budget");
        if bench.wants(&name) {
            let (config, mut plain) = (ResidencyConfig::with_budget(bytes), soup_world(side));
            let mut sparse: SparseResidentWorld =
                SparseResidentWorld::new(config).expect("a budget");
            sparse.fill_region(square(side), soup).expect("the store works");
            let ours = || stepped(&mut sparse, &Cycle, (side, 1, steps), bits);
            bench.compare(&name, 0.0, count, ours, || {
                stepped(&mut plain, &Cycle, (side, 1, steps), bits)
            });
        }
    }
}

pub(crate) fn lanes(bench: &Bench) {
    require_lanes(bench, ("cyclic", 3.0), &Cycle, || soup_world(256));
    require_lanes(bench, ("counting events", 3.0), &CountedCycle, || soup_world(256));
    let rule = std::hint::black_box(Rise { cap: 200 });
    require_lanes(bench, ("a parameter in a branch", 3.0), &rule, || soup_world(256));
}

/// A rule that reads its parameter only for some cells.
struct Rise {
    cap: u8,
}

impl Simulation for Rise {
    type State = Cell;

    #[inline]
    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], _: &Context) -> Cell {
        let sum = neighbours.iter().fold(1_u8, |sum, other| sum.wrapping_add(other.state.height));
        if cell.color == 0 { cell } else { Cell { height: sum.min(self.cap), ..cell } }
    }
}

struct Fields {
    colors: Layer<u8>,
    heights: Layer<u8>,
    ages: Layer<u16>,
}

impl Fields {
    fn soup(side: usize) -> Self {
        Self {
            colors: Layer::from_fn(side, |at| soup(at).color),
            heights: Layer::from_fn(side, |at| soup(at).height),
            ages: Layer::from_fn(side, |at| soup(at).age),
        }
    }

    fn get(&self, at: Axial) -> Cell {
        Cell { color: self.colors.get(at), height: self.heights.get(at), age: self.ages.get(at) }
    }

    fn step(&self, new: &mut Self, side: usize) {
        // The results are arguments of their own, so that the compiler knows that none overlap.
        #[inline(always)]
        fn block(
            (colors, heights, ages): (Window<'_, u8>, &[u8; BLOCK], &[u16; BLOCK]),
            color: &mut [u8; BLOCK],
            height: &mut [u8; BLOCK],
            age: &mut [u16; BLOCK],
        ) {
            for i in 0..BLOCK {
                let cell = Cell { color: colors.own(i), height: heights[i], age: ages[i] };
                Cell { color: color[i], height: height[i], age: age[i] } =
                    cycle(cell, colors.around(i).into_iter());
            }
        }
        for_each_block(
            side,
            #[inline(always)]
            |at| {
                let old = (self.colors.window(at), self.heights.block(at), self.ages.block(at));
                block(
                    old,
                    new.colors.block_mut(at),
                    new.heights.block_mut(at),
                    new.ages.block_mut(at),
                );
            },
        );
    }
}

fn step_cells(old: &Layer<Cell>, new: &mut Layer<Cell>, side: usize) {
    #[inline(always)]
    fn block(old: Window<'_, Cell>, new: &mut [Cell; BLOCK]) {
        for (i, new) in new.iter_mut().enumerate() {
            *new = cycle(old.own(i), old.around(i).into_iter().map(|cell| cell.color));
        }
    }
    for_each_block(
        side,
        #[inline(always)]
        |at| block(old.window(at), new.block_mut(at)),
    );
}

/// Clones of a map have the same order, so the new cell is written without a lookup.
fn step_map(old: &AHashMap<Hex, Cell>, new: &mut AHashMap<Hex, Cell>, _: u64) {
    for ((hex, &cell), new) in old.iter().zip(new.values_mut()) {
        let color = |hex| old.get(&hex).map_or(0, |cell| cell.color);
        *new = cycle(cell, hex.all_neighbors().into_iter().map(color));
    }
}
