//! Sums, counts and histograms of a field, beside vectorised loops over one flat array.

use fearless_simd::{Level, dispatch};
use hex_benches::{Bench, soup_cell, timed};
use hex_world::prelude::*;

schema! {
    struct Plot { height: u8 as Height, water: f32 as Water }
    filled = |plot| plot.height != 0;
}

/// The water is in 256ths, so that its sum is exact in any order.
fn plot(at: Axial) -> Plot {
    let height = soup_cell(Axial::new(at.q / 4, at.r / 4), 100, 1).height;
    Plot { height, water: f32::from(height) / 256.0 }
}

pub(crate) fn run(bench: &Bench) {
    for side in [256, 1024, 4096] {
        let rows = ["sum of f32", "sum of u8", "count of f32", "histogram of u8"];
        let names = rows.map(|row| format!("statistics, {row} at {side}"));
        if !names.iter().any(|name| bench.wants(name)) {
            continue;
        }
        let region = Region::new((0, 0), (side - 1, side - 1));
        let mut world = AlwaysResidentWorld::<Unbounded, Plot>::new();
        world.fill_region(region, plot);
        let (heights, water): (Vec<_>, Vec<_>) =
            region.positions().map(plot).map(|plot| (plot.height, plot.water)).unzip();
        let (cells, level) = ((region.cell_count(), "cell"), Level::new());
        macro_rules! row {
            ($index:literal, $ours:expr, $flat:expr) => {
                let flat = || timed(|| Ok(dispatch!(level, _ => $flat)));
                bench.compare(&names[$index], 0.0, cells, || timed(|| $ours), flat);
            };
        }
        row!(0, world.survey::<Water>().sum(), sum_floats(&water));
        row!(1, world.survey::<Height>().sum(), sum_bytes(&heights));
        row!(2, world.survey::<Water>().count(|water| water > 0.5), count_wet(&water));
        row!(3, world.survey::<Height>().histogram(256, usize::from), histogram(&heights));
    }
}

#[inline(always)]
fn sum_floats(values: &[f32]) -> f64 {
    let mut sums = [0.0; 32];
    for run in values.as_chunks::<32>().0 {
        for i in 0..32 {
            sums[i] += f64::from(run[i]);
        }
    }
    sums.iter().sum()
}

#[inline(always)]
fn sum_bytes(values: &[u8]) -> u64 {
    let mut total = 0;
    for run in values.as_chunks::<8192>().0 {
        let mut sums = [0u16; 32];
        for row in run.as_chunks::<32>().0 {
            for i in 0..32 {
                sums[i] += u16::from(row[i]);
            }
        }
        total += sums.into_iter().map(u64::from).sum::<u64>();
    }
    total
}

#[inline(always)]
fn count_wet(values: &[f32]) -> u64 {
    let mut count = 0u32;
    for &water in values {
        count += u32::from(water > 0.5);
    }
    count.into()
}

#[inline(always)]
fn histogram(values: &[u8]) -> Vec<u64> {
    let mut tallies = [[0u32; 256]; 4];
    for run in values.as_chunks::<4>().0 {
        for i in 0..4 {
            tallies[i][usize::from(run[i])] += 1;
        }
    }
    (0..256).map(|bin| tallies.iter().map(|tally| u64::from(tally[bin])).sum()).collect()
}
