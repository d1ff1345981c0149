//! Views over heights, beside a line to each cell over a flat array.

use std::cell::LazyCell;

use hex_benches::{Bench, Rng, timed};
use hex_world::path::{Heights, field_of_view_over};
use hex_world::prelude::*;
use noise::{NoiseFn, Perlin};

use crate::{SIDE, levels};

const EYE: i32 = 4;
const TARGET: i32 = 2;

pub(crate) fn run(bench: &Bench) {
    let hills = LazyCell::new(hills);
    for (radius, count) in [(8, 2000), (24, 300), (64, 60), (200, 12)] {
        for (level, suffix) in levels() {
            let name = format!("heights_{radius}{suffix}");
            if !bench.wants(&name) {
                continue;
            }
            let (mut world, mut rng, mut view) = (world_empty(), Rng(4), FieldOfView::new());
            let cell = |at| Cell { color: 1, height: hills[index(at) as usize], age: 0 };
            world.fill_region(Region::new((0, 0), (SIDE as i32 - 1, SIDE as i32 - 1)), cell);
            world.set_vector_level(level);
            let eyes = std::iter::from_fn(|| {
                rng.position(SIDE - 2 * radius as u32).checked_add((radius, radius))
            });
            let eyes: Vec<_> = eyes.take(count).collect();
            let heights = Heights::new(|_, cell: Cell| cell.height.into()).eye(EYE).target(TARGET);
            let mut ours = |&eye: &Axial| {
                field_of_view_over(&world, eye, radius as u32, &heights, &mut view).unwrap();
                view.cell_count()
            };
            bench.compare(
                &name,
                5.0,
                (count as u64, "view"),
                || timed(|| eyes.iter().map(&mut ours).collect::<Vec<_>>()),
                || timed(|| eyes.iter().map(|&eye| count_by_lines(&hills, eye, radius)).collect()),
            );
        }
    }
}

/// The noise of the terrain map, as heights from 0 to 255.
fn hills() -> Vec<u8> {
    let perlin = Perlin::new(7);
    let height = |index: u32| {
        let (q, r) = (f64::from(index / SIDE), f64::from(index % SIDE));
        let octave = |size: f64| perlin.get([(q + r / 2.0) / size, r * 0.866 / size]) * size / 96.0;
        (128.0 + 90.0 * (octave(96.0) + octave(48.0) + octave(24.0) + octave(12.0))) as u8
    };
    (0..SIDE * SIDE).map(height).collect()
}

fn index(position: Axial) -> i32 {
    position.q * SIDE as i32 + position.r
}

/// Counts the cells in sight. Each line is stepped in integers, and ends at the first cell that
/// blocks it.
fn count_by_lines(hills: &[u8], eye: Axial, radius: i32) -> usize {
    let (origin, mut seen) = (index(eye), 1);
    let level = i32::from(hills[origin as usize]) + EYE;
    let rise = |at: i32| i32::from(hills[at as usize]) - level;
    for direction in Direction::ALL {
        let (out, along) = (index(direction.offset()), index(direction.rotated(2).offset()));
        for depth in 1..=radius {
            for column in 0..depth {
                let climb = rise(origin + depth * out + column * along) + TARGET;
                let (per_ring, per_column) = (2 * depth - column, 2 * column - depth);
                let whole = depth * per_ring + column * per_column;
                let slope = ((column as u64) << 32).div_ceil(depth as u64) as i64;
                let is_clear = |rounding: i64| {
                    (1..depth).all(|ring| {
                        let nearest = ((i64::from(ring) * slope + rounding) >> 32) as i32;
                        let part = ring * per_ring + nearest * per_column;
                        rise(origin + ring * out + nearest * along) * whole <= climb * part
                    })
                };
                let has_ties = column.trailing_zeros() < depth.trailing_zeros();
                seen +=
                    usize::from(is_clear(1 << 31) || has_ties && is_clear((1 << 31) - (1 << 16)));
            }
        }
    }
    seen
}
