//! Line of sight and field of view.
//!
//! Two cells see each other if the straight line between their centres is clear of the cells
//! between them. Where the line runs exactly between two cells, it is moved a hair to one side or
//! to the other, and one clear side is enough. The rule reads the same from both ends.

mod heights;
mod lanes;
mod line;
mod relief;
mod shadows;
mod view;
mod wedges;

pub use heights::{Heights, field_of_view_over, line_of_sight_over};
use hex_core::{Axial, ChunkKey, Direction, InChunk, Never, Schema, Shape};
use hex_store::engine::Engine;
use hex_store::{HexWorld, Residency};
pub use view::FieldOfView;

use crate::PathError;

/// Whether two cells see each other, without I/O. `blocks` tells whether a cell stops sight; it is
/// not asked about the two ends. Nothing outside the shape sees or is seen.
///
/// A sparse world answers `Result<bool, NotResident>`, and fails only if the cells in memory leave
/// the answer open.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_path::line_of_sight;
///
/// let mut world = hex_store::world_empty();
/// world.set_cell((1, 0), Cell { color: 1, height: 0, age: 0 });
/// let wall = |_, cell: Cell| cell.color != 0;
/// assert!(!line_of_sight(&world, (0, 0), (2, 0), wall));
/// assert!(line_of_sight(&world, (0, 0), (1, 1), wall));
/// ```
#[doc(alias("los", "can_see"))]
pub fn line_of_sight<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    from: impl Into<Axial>,
    to: impl Into<Axial>,
    blocks: impl Fn(Axial, S) -> bool,
) -> R::Answer<bool> {
    let blocks = |position, _| world.try_get_cell(position).map(|cell| blocks(position, cell));
    R::answer(line::is_clear(*world.shape(), from.into(), to.into(), blocks))
}

/// [`line_of_sight`], loading or generating chunks as it goes.
///
/// # Errors
///
/// If the store or the generator fails for a chunk that decides the answer.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_path::fetch_line_of_sight;
/// # use hex_store::{ResidencyConfig, SparseResidentWorld};
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let one_chunk = ResidencyConfig::with_budget(4096);
/// # let mut sparse: SparseResidentWorld = SparseResidentWorld::new(one_chunk)?;
/// # sparse.set_cell((40, 0), wall)?;
/// # sparse.set_cell((0, 9), wall)?;
/// // `sparse` has a wall at (40, 0), in a chunk that is not in memory.
/// # let blocks: fn(Axial, Cell) -> bool = |_, cell| cell.color != 0;
/// assert!(!fetch_line_of_sight(&mut sparse, (20, 0), (50, 0), blocks)?);
/// assert!(fetch_line_of_sight(&mut sparse, (20, 0), (40, 0), blocks)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn fetch_line_of_sight<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    from: impl Into<Axial>,
    to: impl Into<Axial>,
    blocks: impl Fn(Axial, S) -> bool,
) -> Result<bool, R::Error> {
    let shape = *world.shape();
    let blocks = |position, _| world.fetch_cell(position).map(|cell| blocks(position, cell));
    line::is_clear(shape, from.into(), to.into(), blocks)
}

/// Makes `view` the cells within `radius` steps of `eye` that have a [`line_of_sight`] to it,
/// without I/O. Those include the eye, and the blocking cells that it sees.
///
/// # Errors
///
/// If the eye is outside the shape, the radius is above [`FieldOfView::MAX_RADIUS`], or a cell in
/// sight is not in memory. The view is then empty.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_path::{FieldOfView, field_of_view};
///
/// let mut world = hex_store::world_empty();
/// world.set_cell((1, 0), Cell { color: 1, height: 0, age: 0 });
/// let mut view = FieldOfView::new();
/// field_of_view(&world, (0, 0), 2, |_, cell| cell.color != 0, &mut view)?;
/// assert!(view.contains((1, 0)) && !view.contains((2, 0)));
/// assert_eq!(view.cell_count(), 18);
/// # Ok::<(), hex_path::PathError>(())
/// ```
#[doc(alias("fov", "range_fov", "shadowcasting"))]
pub fn field_of_view<R: Residency, S: Schema>(
    world: &HexWorld<R, S>,
    eye: impl Into<Axial>,
    radius: u32,
    blocks: impl Fn(Axial, S) -> bool,
    view: &mut FieldOfView<R::Shape>,
) -> Result<(), PathError> {
    let (shape, eye, mut missing) = (*world.shape(), eye.into(), Vec::new());
    view.reset(shape, eye, radius)?;
    // Most cells are in the same chunk as the one before.
    let (mut key, mut page) = (eye.chunk_key(), world.try_page(eye.chunk_key()));
    let Ok(()) = shadows::cast::<_, Never>(
        shape,
        view,
        #[inline(always)]
        |position| {
            if position.chunk_key() != key {
                (key, page) = (position.chunk_key(), world.try_page(position.chunk_key()));
            }
            Ok(match page {
                Ok(page) => {
                    blocks(position, page.map_or(S::EMPTY, |page| page.get(position.slot())))
                }
                Err(_) => {
                    missing.extend(Some(key).filter(|key| missing.last() != Some(key)));
                    true
                }
            })
        },
    );
    if missing.is_empty() {
        return Ok(());
    }
    view.clear();
    Err(indeterminate(shape, eye, missing))
}

/// [`field_of_view`], loading or generating chunks as it goes.
///
/// # Errors
///
/// As [`field_of_view`], but no chunk is missing; or if the store or the generator fails.
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell};
/// # use hex_path::{FieldOfView, fetch_field_of_view};
/// # use hex_store::{ResidencyConfig, SparseResidentWorld};
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let one_chunk = ResidencyConfig::with_budget(4096);
/// # let mut sparse: SparseResidentWorld = SparseResidentWorld::new(one_chunk)?;
/// # sparse.set_cell((40, 0), wall)?;
/// # sparse.set_cell((0, 9), wall)?;
/// // `sparse` has a wall at (40, 0), in a chunk that is not in memory.
/// # let blocks: fn(Axial, Cell) -> bool = |_, cell| cell.color != 0;
/// let mut view = FieldOfView::new();
/// fetch_field_of_view(&mut sparse, (38, 0), 5, blocks, &mut view)?;
/// assert!(view.contains((40, 0)) && !view.contains((41, 0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn fetch_field_of_view<R: Residency, S: Schema>(
    world: &mut HexWorld<R, S>,
    eye: impl Into<Axial>,
    radius: u32,
    blocks: impl Fn(Axial, S) -> bool,
    view: &mut FieldOfView<R::Shape>,
) -> Result<(), PathError> {
    let shape = *world.shape();
    view.reset(shape, eye.into(), radius)?;
    let blocks = |position| world.fetch_cell(position).map(|cell| blocks(position, cell));
    shadows::cast(shape, view, blocks).map_err(|error| {
        view.clear();
        PathError::Store(error.into())
    })
}

/// The error that names each of the `missing` chunks once, the nearest to the eye first.
fn indeterminate(shape: impl Shape, eye: Axial, mut missing: Vec<ChunkKey>) -> PathError {
    missing.sort_unstable_by_key(|key| (shape.distance(eye, key.region().min()), *key));
    missing.dedup();
    PathError::Indeterminate { missing }
}

/// A sixth of the plane around a cell. Its cell at (`depth`, `column`), with the column from 0 to
/// the depth, is `depth` steps along one direction and then `column` steps along the ring.
#[derive(Clone, Copy)]
struct Sextant {
    out: (i64, i64),
    along: (i64, i64),
}

impl Sextant {
    #[inline(always)]
    fn new(direction: Direction) -> Self {
        Self { out: direction.offset().to_wide(), along: direction.rotated(2).offset().to_wide() }
    }

    /// The sextant, depth and column of an offset other than zero. The column is below the depth.
    #[inline]
    fn locate((dq, dr): (i64, i64)) -> Option<(Direction, i64, i64)> {
        Direction::ALL.into_iter().find_map(|direction| {
            let Self { out, along } = Self::new(direction);
            let (depth, column) = (dq * along.1 - dr * along.0, out.0 * dr - out.1 * dq);
            (0..depth).contains(&column).then_some((direction, depth, column))
        })
    }

    /// The cell at `depth` and `column` from `origin`, if the shape has one there.
    #[inline(always)]
    fn cell(self, shape: impl Shape, origin: Axial, depth: i64, column: i64) -> Option<Axial> {
        let (q, r) = self.offset(depth, column);
        shape.wrap(Axial::from_wide(i64::from(origin.q) + q, i64::from(origin.r) + r)?)
    }

    #[inline(always)]
    fn offset(self, depth: i64, column: i64) -> (i64, i64) {
        (self.out.0 * depth + self.along.0 * column, self.out.1 * depth + self.along.1 * column)
    }
}

/// The offsets along which `from` looks at `to`. On a wrapping shape that is the shorter way
/// round, or both if they are equal, so a torus can have four.
#[inline]
fn sight_lines(shape: impl Shape, from: Axial, to: Axial) -> impl Iterator<Item = (i64, i64)> {
    let ((from_q, from_r), (to_q, to_r)) = (from.to_wide(), to.to_wide());
    let (mut q, mut r) = (to_q - from_q, to_r - from_r);
    let (mut equal_ways, mut ties) = ([(0, 0); 2], 0);
    // The two periods are at right angles on the screen, so each can be decided alone.
    for period in [shape.period(), shape.vertical_period()] {
        let Some((dq, dr)) = period.map(Axial::to_wide) else { continue };
        // Twice the inner product of an offset with the period, as on the screen.
        let along = |q: i64, r: i64| q * (2 * dq + dr) + r * (2 * dr + dq);
        let (twice, whole) = (2 * along(q, r), along(dq, dr));
        let turns = i64::from(twice > whole) - i64::from(twice <= -whole);
        (q, r) = (q - turns * dq, r - turns * dr);
        if twice.abs() == whole {
            equal_ways[ties] = (dq, dr);
            ties += 1;
        }
    }
    let [first, second] = equal_ways;
    (0..1 << ties).map(move |choice: i64| {
        let (a, b) = (choice & 1, choice >> 1);
        (q - a * first.0 - b * second.0, r - a * first.1 - b * second.1)
    })
}
