//! A wildfire: a rule that draws random values, and changes one field of three.

use std::hint::black_box;

use hex_benches::Bench;
use hex_world::prelude::*;

use crate::cyclic::{soup, soup_world};
use crate::flat::{BLOCK, Buffers, Layer, Window, for_each_block, sample};
use crate::{flat_target, require_lanes, round, stepped};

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

    #[inline]
    fn next(&self, cell: Cell, neighbours: &[Neighbour<Cell>], context: &Context) -> Cell {
        burn(cell, neighbours.iter().map(|other| other.state.color), context)
    }
}

pub(crate) fn rows(bench: &Bench, side: usize) {
    let name = format!("wildfire {side} against an array per field");
    if !bench.wants(&name) {
        return;
    }
    let (steps, (cells, unit)) = round(side);
    let (steps, count) = (steps / 2, (cells / 2, unit));
    let (mut world, layer) = (soup_world(side), || Layer::from_fn(side, |at| soup(at).color));
    let (mut in_lanes, mut in_branches) = (Buffers::new(layer), Buffers::new(layer));
    // Which loop is faster depends on the processor, so the baseline is the better of the two.
    let flat = || {
        let runs = [
            in_lanes.run(steps, |old, new, tick| step::<true>(old, new, side, tick)),
            in_branches.run(steps, |old, new, tick| step::<false>(old, new, side, tick)),
        ];
        let best = runs.into_iter().min_by_key(|run| run.time).expect("two runs");
        best.answering(|()| sample(side, |at| in_lanes.old.get(at).into()))
    };
    let ours = || stepped(&mut world, &Wildfire, (side, 1, steps), |cell| cell.color.into());
    bench.compare(&name, flat_target(side), count, ours, flat);
}

pub(crate) fn lanes(bench: &Bench) {
    require_lanes(bench, ("wildfire", 1.5), &Wildfire, || soup_world(256));
}

/// With `IN_LANES`, a write keeps the reads out of the rule's branches, and the loop is vectorised.
fn step<const IN_LANES: bool>(old: &Layer<u8>, new: &mut Layer<u8>, side: usize, tick: u64) {
    #[inline(always)]
    fn block<const IN_LANES: bool>(
        old: Window<'_, u8>,
        new: &mut [u8; BLOCK],
        first: Axial,
        tick: u64,
    ) {
        let mut fence = [0; BLOCK];
        for (i, new) in new.iter_mut().enumerate() {
            let (cell, around) = (Cell { color: old.own(i), ..cell_empty() }, old.around(i));
            if IN_LANES {
                fence[i] = i as u8;
            }
            let context = Context::on_plane(0, tick, Axial::new(first.q, first.r + i as i32));
            *new = burn(cell, around.into_iter(), &context).color;
        }
        black_box(&fence);
    }
    for_each_block(
        side,
        #[inline(always)]
        |at| block::<IN_LANES>(old.window(at), new.block_mut(at), at, tick),
    );
}
