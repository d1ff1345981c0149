//! Shadow casting: sight along every line from one cell at once.
//!
//! In a sextant, the line to (depth, column) has the slope `column / depth`, and a blocking cell
//! shades the slopes within half a column of its centre. A beam is a range of slopes that nothing
//! has shaded yet. It lights the cells whose centres lie in it, on its edges included.

use hex_core::{Axial, Direction, Shape};

use super::{FieldOfView, Sextant};

/// The slope of a line from the eye: it moves sideways by `halves` half columns over `depth` rings.
#[derive(Clone, Copy, Debug)]
struct Slope {
    halves: u32,
    depth: u32,
}

impl Slope {
    /// The slope through the near side of a cell.
    #[inline(always)]
    fn before(depth: u32, column: u32) -> Self {
        Self { halves: 2 * column - 1, depth }
    }

    /// Where it meets a ring, in half columns rounded down, and whether that is exact.
    #[inline(always)]
    fn at(self, depth: u32) -> (u32, bool) {
        let product = self.halves * depth;
        (product / self.depth, product.is_multiple_of(self.depth))
    }
}

/// The slopes from `low` to `high`, which is above it, as they reach the ring at `depth`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Beam {
    depth: u32,
    low: Slope,
    high: Slope,
}

/// Lights what the eye of a view that was just reset can see.
#[inline]
pub(super) fn cast<H: Shape, E>(
    shape: H,
    view: &mut FieldOfView<H>,
    mut blocks: impl FnMut(Axial) -> Result<bool, E>,
) -> Result<(), E> {
    let eye = view.eye;
    // Away from edges and seams, no cell has to be checked against the shape.
    if view.all_corners(|corner| shape.contains(corner)) {
        cast_beams(
            view,
            #[inline(always)]
            |sextant, depth, column| {
                let (q, r) = sextant.offset(depth.into(), column.into());
                blocks(Axial::new(eye.q + q as i32, eye.r + r as i32))
            },
        )
    } else {
        cast_beams(view, |sextant, depth, column| {
            sextant.cell(shape, eye, depth.into(), column.into()).map_or(Ok(true), &mut blocks)
        })
    }
}

/// `blocks` is given a cell as its sextant, depth and column.
#[inline]
fn cast_beams<H: Shape, E>(
    view: &mut FieldOfView<H>,
    mut blocks: impl FnMut(Sextant, u32, u32) -> Result<bool, E>,
) -> Result<(), E> {
    let radius = view.radius;
    view.beams.clear();
    for direction in Direction::ALL.into_iter().filter(|_| radius > 0) {
        let sextant = Sextant::new(direction);
        let (low, high) = (Slope { halves: 0, depth: 1 }, Slope { halves: 2, depth: 1 });
        view.beams.push(Beam { depth: 1, low, high });
        while let Some(Beam { depth: first_depth, mut low, high }) = view.beams.pop() {
            for depth in first_depth..=radius {
                let ((from, from_exact), (to, to_exact)) = (low.at(depth), high.at(depth));
                let lit = (from + u32::from(!from_exact)).div_ceil(2)..(to / 2 + 1).min(depth);
                view.light(direction, depth, lit);
                if depth == radius {
                    break;
                }
                // The beam goes on past the last blocking cell. Its parts before that wait.
                let (first, last) = (from.div_ceil(2), (to + u32::from(!to_exact)) / 2);
                let mut open = first;
                for column in first..last + 1 {
                    if blocks(sextant, depth, column)? {
                        if open < column {
                            let high = Slope::before(depth, column);
                            view.beams.push(Beam { depth: depth + 1, low, high });
                        }
                        (open, low) = (column + 1, Slope::before(depth, column + 1));
                    }
                }
                if open > last {
                    break;
                }
            }
        }
    }
    Ok(())
}
