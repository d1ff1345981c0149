//! Sight along one line.

use hex_core::{Axial, Shape};

use super::{Sextant, sight_lines};

/// Whether `from` and `to` see each other. `blocks` may fail, and its error is the answer only if
/// the other cells leave it open.
pub(super) fn is_clear<E>(
    shape: impl Shape,
    from: Axial,
    to: Axial,
    mut blocks: impl FnMut(Axial) -> Result<bool, E>,
) -> Result<bool, E> {
    if !shape.contains(from) || !shape.contains(to) {
        return Ok(false);
    }
    let mut answer = Ok(false);
    for offset in sight_lines(shape, from, to) {
        let Some((direction, depth, column)) = Sextant::locate(offset) else { return Ok(true) };
        let sextant = Sextant::new(direction);
        // The line runs between two cells somewhere only if the reduced slope has an even base.
        let has_ties = column.trailing_zeros() < depth.trailing_zeros();
        for nudge in 0..=i64::from(has_ties) {
            let cells = columns(depth, column, nudge)
                .map(|(depth, column)| sextant.cell(shape, from, depth, column));
            match all_clear(cells, &mut blocks) {
                Ok(true) => return Ok(true),
                Ok(false) => {}
                Err(error) => answer = answer.and(Err(error)),
            }
        }
    }
    answer
}

/// The depth and nearest column of the line to (`depth`, `column`), on each ring between its
/// ends. A half rounds up if `nudge` is 1, and down if it is 0.
fn columns(depth: i64, column: i64, nudge: i64) -> impl Iterator<Item = (i64, i64)> {
    let (mut nearest, mut remainder) = (0, depth - 1 + nudge);
    (1..depth).map(move |ring| {
        remainder += 2 * column;
        if remainder >= 2 * depth {
            (nearest, remainder) = (nearest + 1, remainder - 2 * depth);
        }
        (ring, nearest)
    })
}

fn all_clear<E>(
    cells: impl Iterator<Item = Option<Axial>>,
    blocks: &mut impl FnMut(Axial) -> Result<bool, E>,
) -> Result<bool, E> {
    let mut answer = Ok(true);
    for cell in cells {
        match cell.map_or(Ok(true), &mut *blocks) {
            Ok(true) => return Ok(false),
            Ok(false) => {}
            Err(error) => answer = answer.and(Err(error)),
        }
    }
    answer
}
