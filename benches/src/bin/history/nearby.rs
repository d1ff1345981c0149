//! Reading the cells around a position, beside flat arrays.

use hex_benches::{Bench, Rng, Run, timed};
use hex_world::prelude::*;

use crate::map::{Flat, SIDE, Tile};

const RADIUS: i32 = 5;

pub(crate) fn run(bench: &Bench, world: &AlwaysResidentWorld<Unbounded, Tile>, flat: &Flat) {
    let golds: Vec<_> = flat.cells.iter().map(|tile| tile.gold).collect();
    let whole = |tile: Tile| {
        u32::from(tile.ground ^ tile.owner) + u32::from(tile.gold ^ tile.works ^ tile.age)
    };
    compare(bench, "one field", world, &golds, |tile| tile.gold.into(), u32::from);
    compare(bench, "whole cells", world, &flat.cells, whole, whole);
}

/// The baseline's array holds only what is read, and its positions are never at the map's edge.
fn compare<T: Copy>(
    bench: &Bench,
    what: &str,
    world: &AlwaysResidentWorld<Unbounded, Tile>,
    array: &[T],
    ours: impl Fn(Tile) -> u32 + Copy,
    theirs: impl Fn(T) -> u32 + Copy,
) {
    let (mut rng, side) = (Rng(2), SIDE as usize);
    let inland = |_| rng.position(SIDE - 2 * RADIUS as u32).checked_add((RADIUS, RADIUS));
    let positions: Vec<_> = (0..1 << 18).filter_map(inland).collect();
    let count = (positions.len() as u64, "call");
    let index = |q: i32, r: i32| q as usize * side + r as usize;
    bench.compare(
        &format!("six neighbours, {what}"),
        0.8,
        count,
        || sum(&positions, |at| world.neighbour_cells(at).into_iter().map(ours).sum()),
        || {
            sum(&positions, |at| {
                let middle = index(at.q, at.r);
                let around = &array[middle - side..][..2 * side + 1];
                [0, 1, side - 1, side + 1, 2 * side - 1, 2 * side]
                    .iter()
                    .map(|&i| theirs(around[i]))
                    .sum()
            })
        },
    );
    bench.compare(
        &format!("range {RADIUS}, {what}"),
        0.8,
        count,
        || {
            sum(&positions, |at| {
                let mut total = 0;
                world.for_each_in_range(at, std::hint::black_box(RADIUS as u32), |_, tile| {
                    total += ours(tile)
                });
                total
            })
        },
        || {
            sum(&positions, |at| {
                let radius = std::hint::black_box(RADIUS);
                let row = |dq: i32| {
                    let (first, last) = (at.r - radius - dq.min(0), at.r + radius - dq.max(0));
                    let cells = &array[index(at.q + dq, first)..=index(at.q + dq, last)];
                    cells.iter().map(|&cell| theirs(cell)).sum::<u32>()
                };
                (-radius..radius + 1).map(row).sum()
            })
        },
    );
}

#[inline(always)]
fn sum(positions: &[Axial], read: impl Fn(Axial) -> u32) -> Run<u64> {
    timed(|| positions.iter().map(|&at| u64::from(read(at))).sum())
}
