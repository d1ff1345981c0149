//! The seams of a wrapping map: which steps cross them, and how regions fold over them.
//!
//! Think of a wrapping map as tiled over the plane. Each cell then has one *image* in each copy of
//! the map, and the offset from the map to a copy is a *lap*.
//!
//! ```text
//! |  copy: lap -1  |    the map     |  copy: lap +1  |
//! | a' ..       z' | a  ..        z | a' ..       z' |
//!                                [region]              covers z, and a through its image
//! ```
//!
//! The part of a region that lies in one copy, moved back onto the map, is a *piece* of the region.

use std::ops::RangeInclusive;

use crate::{Axial, ChunkKey, Direction, InChunk, Orientation, Rectangle, Region, Shape};

/// A step from a cell to its neighbour on the other side of a seam.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crossing {
    /// The cell that the step leaves.
    pub from: Axial,
    /// The way that it goes.
    pub direction: Direction,
    /// The position beside `from`, which is outside the shape.
    pub beyond: Axial,
    /// The cell that `beyond` stands for, where the step arrives.
    pub across: Axial,
}

/// The steps out of a chunk's cells that cross a seam.
pub(crate) fn crossings(map: Rectangle, key: ChunkKey) -> Vec<Crossing> {
    let [(west, north), (east, south)] = map.extremes(key);
    let (last_column, last_row) = (i64::from(map.width()) - 1, i64::from(map.height()) - 1);
    let rows = move || north.max(0)..=south.min(last_row);
    let sides = [0, last_column].into_iter().filter(move |column| (west..=east).contains(column));
    // The corners belong to the sides, so the top and the bottom leave them out.
    let columns = move || west.max(1)..=east.min(last_column - 1);
    let ends = [0, last_row].into_iter().filter(move |row| map.is_torus() && rows().contains(row));
    let mut found = Vec::new();
    let mut add_steps = |column, row| {
        let from = map.layout().to_axial(column, row).filter(|from| from.chunk_key() == key);
        let Some(from) = from else { return };
        for direction in Direction::ALL {
            if let Some(beyond) = from.neighbour(direction).filter(|&beyond| !map.contains(beyond))
                && let Some(across) = map.wrap(beyond)
            {
                found.push(Crossing { from, direction, beyond, across });
            }
        }
    };
    sides.for_each(|column| rows().for_each(|row| add_steps(column, row)));
    ends.for_each(|row| columns().for_each(|column| add_steps(column, row)));
    found
}

/// The images of a cell that lie in a region, the cell itself first.
pub(crate) fn images(map: Rectangle, cell: Axial, region: Region) -> impl Iterator<Item = Axial> {
    let others = laps(map, region).filter(|&lap| lap != (0, 0));
    let all = std::iter::once(cell).chain(others.filter_map(move |(q, r)| cell.wide_add(q, r)));
    all.filter(move |&image| region.contains(image))
}

/// Regions within the map's bounds that together hold the cells with an image in `region`.
pub(crate) fn pieces(map: Rectangle, region: Region) -> impl Iterator<Item = Region> {
    let bounds = map.bounds().unwrap_or(region);
    let piece = move |region: Region, (q, r): (i64, i64)| {
        let (min, max) = (region.min().to_wide(), region.max().to_wide());
        Region::clamped((min.0 - q, min.1 - r), (max.0 - q, max.1 - r))?.intersection(bounds)
    };
    // A vast region has countless laps, but the one at its middle then covers the whole map.
    let [columns, rows] = lap_ranges(map, region);
    let middle = |range: RangeInclusive<i64>| range.start().midpoint(*range.end());
    let candidates = [(0, 0), lap(map, middle(columns), middle(rows))];
    let whole = candidates.into_iter().any(|lap| piece(region, lap) == Some(bounds));
    let region = without_repeats(map, region);
    let parts = (!whole).then(|| laps(map, region).filter_map(move |lap| piece(region, lap)));
    whole.then_some(bounds).into_iter().chain(parts.into_iter().flatten())
}

/// Cuts off the part of a region that only covers the same cells again.
fn without_repeats(map: Rectangle, region: Region) -> Region {
    let (width, height) = (u64::from(map.width()), u64::from(map.height()));
    let (along_q, along_r) = region.size();
    // Along one axis, a lap leads back to the same cell. The other axis slants across the screen,
    // so each lap along it also drifts sideways. If the region spans the first axis, the drift
    // makes no difference. If not, the cells are only sure to repeat after `width * height` steps.
    let slanted = |spans_other: bool, side: u64| if spans_other { side } else { width * height };
    let (most_q, most_r) = match (map.layout().orientation(), map.is_torus()) {
        (Orientation::Pointy, false) => (width, along_r),
        (Orientation::Pointy, true) => (width, slanted(along_q >= width, height)),
        (Orientation::Flat, false) => (along_q, along_r),
        (Orientation::Flat, true) => (slanted(along_r >= height, width), height),
    };
    let (q, r) = (along_q.min(most_q) as i64 - 1, along_r.min(most_r) as i64 - 1);
    region.min().wide_add(q, r).map_or(region, |max| Region::new(region.min(), max))
}

/// The laps of the copies of the map that a region may touch.
fn laps(map: Rectangle, region: Region) -> impl Iterator<Item = (i64, i64)> {
    let [columns, rows] = lap_ranges(map, region);
    rows.flat_map(move |south| columns.clone().map(move |east| lap(map, east, south)))
}

/// How many copies to the east, and to the south, the cells of a region lie.
fn lap_ranges(map: Rectangle, region: Region) -> [RangeInclusive<i64>; 2] {
    let (width, height) = (i64::from(map.width()), i64::from(map.height()));
    let (mut min, mut max) = (region.min().to_wide(), region.max().to_wide());
    // Nothing lies north or south of a cylinder, which limits how far east and west a region goes.
    match (map.layout().orientation(), map.is_torus()) {
        (_, true) => {}
        (Orientation::Pointy, _) => (min.1, max.1) = (min.1.max(0), max.1.min(height - 1)),
        (Orientation::Flat, _) => {
            (min.0, max.0) = (min.0.max(-2 * max.1 - 1), max.0.min(2 * (height - min.1)));
        }
    }
    let [(west, north), (east, south)] = [min, max].map(|at| map.layout().wide_to_offset(at));
    let rows = north.div_euclid(height)..=south.div_euclid(height);
    [west.div_euclid(width)..=east.div_euclid(width), if map.is_torus() { rows } else { 0..=0 }]
}

/// The offset of the copy that lies so many copies to the `east` and to the `south`.
fn lap(map: Rectangle, east: i64, south: i64) -> (i64, i64) {
    let [(a, b), (c, d)] =
        [map.period(), map.vertical_period()].map(|period| period.unwrap_or_default().to_wide());
    (a * east + c * south, b * east + d * south)
}
