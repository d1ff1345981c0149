//! A user's own rule beside flat arrays and a hash map, and life rules beside Golly's QuickLife.

use std::process::Command;
use std::time::Duration;

use ahash::AHashMap;
use fearless_simd::{Level, dispatch};
use hex_benches::{Bench, Run, checksum, soup_cell, timed, with_threads};
use hex_world::prelude::*;
use hexx::Hex;

fn main() {
    let bench = Bench::from_args("rules");
    for side in [256, 1024, 4096] {
        own_rule(&bench, side);
    }
    wildfire(&bench, 512);
    life(&bench, "B245/S3H", 3.0);
    life(&bench, "B2/S34H", 1.0);
}

/// The cyclic automaton with a wear counter: a cell takes the next of seven colours when a
/// neighbour has it. It never settles, and it reads and writes every field.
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

    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], _: &Context) -> Cell {
        cycle(cell, neighbours.iter().map(|other| other.state.color))
    }
}

/// Trees (1) catch fire (2) from their neighbours by chance, burn out (3 and up) and grow back.
#[inline(always)]
fn burn(cell: Cell, neighbours: impl Iterator<Item = u8>, context: &Context) -> Cell {
    let fires = neighbours.filter(|&color| color == 2).count() as u64;
    match cell.color {
        1 if context.random(0) % 8 < fires => Cell { color: 2, ..cell },
        2 => Cell { color: 3, ..cell },
        3.. if context.random(1).is_multiple_of(16) => Cell { color: 1, ..cell },
        _ => cell,
    }
}

struct Wildfire;

impl Simulation for Wildfire {
    type State = Cell;

    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], context: &Context) -> Cell {
        burn(cell, neighbours.iter().map(|other| other.state.color), context)
    }
}

fn square(side: usize) -> Region {
    Region::new((0, 0), (side as i32 - 1, side as i32 - 1))
}

fn soup(side: usize) -> Vec<(Axial, Cell)> {
    square(side).positions().map(|at| (at, soup_cell(at, 100, 50))).collect()
}

fn in_world(
    rule: &impl Simulation<State = Cell>,
    side: usize,
    threads: usize,
    steps: usize,
) -> Run<u64> {
    with_threads(threads, || {
        let mut world = world_empty();
        world.fill_region(square(side), |at| soup_cell(at, 100, 50));
        let mut step = || _ = step_simulation(&mut world, rule).expect("the rule is allowed");
        // The first step of each contender is not timed, as it faults in the second buffer.
        step();
        timed(|| (0..steps).for_each(|_| step()))
            .answering(|()| checksum(world.filled_cells().map(|Ok(cell)| cell)))
    })
}

fn wildfire(bench: &Bench, side: usize) {
    const STEPS: usize = 30;
    let cells = soup(side);
    bench.compare(
        &format!("wildfire {side} against an array of cells"),
        1.0,
        ((side * side * STEPS) as u64, "cell"),
        || in_world(&Wildfire, side, 1, STEPS),
        || {
            array_of_cells(
                side,
                &cells,
                STEPS,
                #[inline(always)]
                |cell, around, context| burn(cell, around.into_iter(), context),
            )
        },
    );
}

fn own_rule(bench: &Bench, side: usize) {
    let name = |baseline: &str| format!("own rule {side} against {baseline}");
    let names = ["an array of cells", "an array per field", "a hash map", "one thread"].map(name);
    if !names.iter().any(|name| bench.wants(name)) {
        return;
    }
    let ours = |threads, steps| in_world(&Cycle, side, threads, steps);
    let count = |steps: usize| ((side * side * steps) as u64, "cell");
    let steps = ((1 << 25) / (side * side)).max(6);
    let cells = soup(side);
    bench.compare(
        &names[0],
        1.0,
        count(steps),
        || ours(1, steps),
        || {
            array_of_cells(
                side,
                &cells,
                steps,
                #[inline(always)]
                |cell, around, _| cycle(cell, around.into_iter()),
            )
        },
    );
    bench.compare(
        &names[1],
        1.0,
        count(steps),
        || ours(1, steps),
        || array_per_field(side, &cells, steps),
    );
    let few = (steps / 16).max(1);
    bench.compare(&names[2], 30.0, count(few), || ours(1, few), || hash_map(&cells, few));
    if side > 256 {
        bench.compare(&names[3], 1.7, count(steps), || ours(2, steps), || ours(1, steps));
    }
}

/// The place of a cell in an array with a border of one cell.
fn padded(side: usize, at: Axial) -> usize {
    (at.q as usize + 1) * (side + 2) + at.r as usize + 1
}

/// Times `steps` steps of two buffers after an untimed one, and returns the last buffer.
fn double_buffered<T: Clone>(mut old: T, steps: usize, mut step: impl FnMut(&T, &mut T)) -> Run<T> {
    let mut new = old.clone();
    let mut advance = || {
        step(&old, &mut new);
        std::mem::swap(&mut old, &mut new);
    };
    advance();
    timed(|| (0..steps).for_each(|_| advance())).answering(|()| old)
}

fn array_of_cells(
    side: usize,
    cells: &[(Axial, Cell)],
    steps: usize,
    rule: impl Fn(Cell, [u8; 6], &Context) -> Cell,
) -> Run<u64> {
    #[inline(always)]
    fn step(
        old: &[Cell],
        new: &mut [Cell],
        stride: usize,
        tick: u64,
        rule: impl Fn(Cell, [u8; 6], &Context) -> Cell,
    ) {
        for q in 1..stride - 1 {
            let [before, here, after] = [q - 1, q, q + 1].map(|q| &old[q * stride..][..stride]);
            let new = &mut new[q * stride..][..stride];
            for r in 1..stride - 1 {
                let around =
                    [before[r], before[r + 1], here[r - 1], here[r + 1], after[r - 1], after[r]];
                let context = Context::on_plane(0, tick, Axial::new(q as i32 - 1, r as i32 - 1));
                new[r] = rule(here[r], around.map(|cell| cell.color), &context);
            }
        }
    }
    let mut array = vec![cell_empty(); (side + 2) * (side + 2)];
    cells.iter().for_each(|&(at, cell)| array[padded(side, at)] = cell);
    let mut tick = 0;
    let step = |old: &Vec<_>, new: &mut Vec<_>| {
        dispatch!(Level::new(), _ => step(old, new, side + 2, tick, &rule));
        tick += 1;
    };
    double_buffered(array, steps, step)
        .answering(|array| checksum(cells.iter().map(|&(at, _)| (at, array[padded(side, at)]))))
}

fn array_per_field(side: usize, cells: &[(Axial, Cell)], steps: usize) -> Run<u64> {
    type Fields = (Vec<u8>, Vec<u8>, Vec<u16>);
    #[inline(always)]
    fn row(
        around: [&[u8]; 3],
        heights: &[u8],
        ages: &[u16],
        color: &mut [u8],
        height: &mut [u8],
        age: &mut [u16],
    ) {
        let len = age.len();
        let (before, here, after) =
            (&around[0][..len + 2], &around[1][..len + 2], &around[2][..len + 2]);
        let (heights, ages, color, height) =
            (&heights[..len], &ages[..len], &mut color[..len], &mut height[..len]);
        for r in 0..len {
            let around =
                [before[r + 1], before[r + 2], here[r], here[r + 2], after[r], after[r + 1]];
            let cell = Cell { color: here[r + 1], height: heights[r], age: ages[r] };
            Cell { color: color[r], height: height[r], age: age[r] } =
                cycle(cell, around.into_iter());
        }
    }
    #[inline(always)]
    fn step(old: &Fields, new: &mut Fields, side: usize) {
        let stride = side + 2;
        for q in 1..=side {
            let (around, first) = ([q - 1, q, q + 1].map(|q| &old.0[q * stride..]), q * stride + 1);
            row(
                around,
                &old.1[first..],
                &old.2[first..],
                &mut new.0[first..],
                &mut new.1[first..],
                &mut new.2[first..][..side],
            );
        }
    }
    let len = (side + 2) * (side + 2);
    let mut fields = (vec![0; len], vec![0; len], vec![0; len]);
    for &(at, cell) in cells {
        let i = padded(side, at);
        Cell { color: fields.0[i], height: fields.1[i], age: fields.2[i] } = cell;
    }
    double_buffered(fields, steps, |old, new| dispatch!(Level::new(), _ => step(old, new, side)))
        .answering(|(color, height, age)| {
            let cell = |i: usize| Cell { color: color[i], height: height[i], age: age[i] };
            checksum(cells.iter().map(|&(at, _)| (at, cell(padded(side, at)))))
        })
}

fn hash_map(cells: &[(Axial, Cell)], steps: usize) -> Run<u64> {
    let map: AHashMap<_, _> =
        cells.iter().map(|&(at, cell)| (Hex::new(at.q, at.r), cell)).collect();
    // A clone has the same order, so the new cell is written without a lookup.
    let step = |old: &AHashMap<Hex, Cell>, new: &mut AHashMap<Hex, Cell>| {
        for ((hex, &cell), new) in old.iter().zip(new.values_mut()) {
            *new = cycle(
                cell,
                hex.all_neighbors().iter().map(|hex| old.get(hex).map_or(0, |cell| cell.color)),
            );
        }
    };
    double_buffered(map, steps, step).answering(|map| {
        checksum(map.into_iter().map(|(hex, cell)| (Axial::new(hex.x, hex.y), cell)))
    })
}

fn life(bench: &Bench, rule: &str, target: f64) {
    const STEPS: u64 = 1000;
    let name = format!("life {rule} against QuickLife");
    if !bench.wants(&name) {
        return;
    }
    let folder = tempfile::tempdir().expect("a temporary folder");
    let (file, parsed) =
        (folder.path().join("soup.rle"), rule.parse::<LifeRule>().expect("a rule"));
    let mut soup = world_empty();
    soup.fill_region(square(1024), |at| Cell {
        color: soup_cell(at, 50, 1).color.min(1),
        ..cell_empty()
    });
    hex_world::io::rle_write(&soup, std::fs::File::create(&file).expect("a new file"), rule)
        .expect("the file works");
    // It prints one line for the last generation, which ends in the population.
    let golly = |steps: u64| {
        let steps = steps.to_string();
        let mut command = Command::new("bgolly");
        command.args(["-a", "QuickLife", "-r", rule, "-m", &steps, "-i", &steps]).arg(&file);
        timed(|| command.output()).answering(|output| {
            let text = String::from_utf8(output.ok()?.stdout).ok()?;
            text.rsplit(':').next()?.trim().replace(',', "").parse::<u64>().ok()
        })
    };
    if golly(1).answer.is_none() {
        return eprintln!("rules/{name}: skipped, as `bgolly` from Golly is not installed");
    }
    let start_up = (0..5).map(|_| golly(0).time).min().unwrap_or(Duration::ZERO);
    let ours = || {
        let mut world = soup.clone();
        timed(|| step_life(&mut world, &parsed, STEPS)).answering(|_| Some(world.cell_count()))
    };
    let theirs = || {
        let Run { answer, time } = golly(STEPS);
        Run { answer, time: time - start_up }
    };
    bench.compare(&name, target, (STEPS, "step"), ours, theirs);
}
