//! The tie rule of long routes, which depends on nothing but the costs of the cells.

use hex_core::{Axial, Direction, Shape, set_bits};

use super::compass::{Line, offset};

/// Writes a cheapest way from `start` to `end` into `path`. `cheapest_ways` gives a bit for each
/// direction that leads back from a cell along a cheapest route. Of those it takes the one that
/// ends nearest the straight line, and then the first.
#[inline]
pub(super) fn straightest(
    shape: impl Shape,
    (start, end): (Axial, Axial),
    mut cheapest_ways: impl FnMut(Axial) -> u32,
    path: &mut Vec<Axial>,
) {
    let line = Line { from: end, along: offset(end, shape.nearest_image(end, start).to_wide()) };
    let drifts = Direction::ALL.map(|way| line.side(way.offset().to_wide()));
    let (mut position, mut side) = (end, 0i64);
    path.push(end);
    while position != start {
        let off_line = |&way: &usize| side.wrapping_add(drifts[way]).unsigned_abs();
        let way = set_bits(cheapest_ways(position)).min_by_key(off_line);
        let way = way.expect("a cell on a route has a way back");
        side = side.wrapping_add(drifts[way]);
        position = shape.neighbour(position, Direction::ALL[way]).expect("the way has a label");
        path.push(position);
    }
    path.reverse();
}
