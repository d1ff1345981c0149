//! Sight along one line.

use hex_core::{Axial, Shape};

use super::{Sextant, sight_lines};

/// Where a cell lies on a line: its depth and column in the line's sextant, and those of the end.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) cell: (i64, i64),
    pub(super) end: (i64, i64),
}

impl Place {
    /// How far along the line the cell's centre projects, as a numerator and a denominator. They
    /// are twice the inner products, on the screen, of the cell and of the end with the end.
    #[inline(always)]
    pub(super) fn fraction(self) -> (i128, i128) {
        let weights = [2 * self.end.0 - self.end.1, 2 * self.end.1 - self.end.0].map(i128::from);
        let along =
            |(depth, column)| i128::from(depth) * weights[0] + i128::from(column) * weights[1];
        (along(self.cell), along(self.end))
    }
}

/// Whether `from` and `to` see each other. `blocks` may fail, and its error is the answer only if
/// the other cells leave it open.
pub(super) fn is_clear<E>(
    shape: impl Shape,
    from: Axial,
    to: Axial,
    mut blocks: impl FnMut(Axial, Place) -> Result<bool, E>,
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
            let blocked = columns(depth, column, nudge).map(|cell| {
                let position = sextant.cell(shape, from, cell.0, cell.1);
                position.map_or(Ok(true), |at| blocks(at, Place { cell, end: (depth, column) }))
            });
            match all_clear(blocked) {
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

fn all_clear<E>(blocked: impl Iterator<Item = Result<bool, E>>) -> Result<bool, E> {
    let mut answer = Ok(true);
    for blocks in blocked {
        match blocks {
            Ok(true) => return Ok(false),
            Ok(false) => {}
            Err(error) => answer = answer.and(Err(error)),
        }
    }
    answer
}
