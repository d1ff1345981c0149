//! Sight over heights: a cell on the flat line blocks only if it rises above the line of sight.

use std::fmt;

use hex_core::{Axial, InChunk, Schema, Shape};
use hex_store::engine::Engine;
use hex_store::{Residency, StoreError};

use super::line::{self, Place};
use super::{FieldOfView, indeterminate};
use crate::{PathError, WorldAccess};

/// How high each cell is, and how far above their cells the eye and the target are.
///
/// The line of sight runs from the eye to the target. A cell that the flat line crosses blocks it
/// if the cell is higher than the line is where the cell's centre projects onto it. A cell that
/// only reaches the line does not.
///
/// ```text
///   eye o-.._
///       |    `-.._    ___
///     __|         `--|-. |          blocked: the third cell
///    |   |___        |  `|-.._      rises above the line
///    |   |   |  ___  |   |    `o target
/// ```
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_path::{Heights, line_of_sight_over};
/// # use hex_store::world_empty;
/// # let mut world = world_empty();
/// let ground = Heights::new(|_, cell: Cell| cell.height.into());
/// world.set_cell((1, 0), Cell { color: 1, height: 4, age: 0 });
/// assert!(line_of_sight_over(&world, (0, 0), (2, 0), &ground.eye(6).target(2))?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("elevation", "viewshed"))]
#[derive(Clone, Copy)]
#[must_use]
pub struct Heights<F> {
    height: F,
    eye: i32,
    target: i32,
}

impl<F> Heights<F> {
    /// From the height of a position and its cell, in any unit. The eye and the target lie on the
    /// ground until they are raised.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{Heights, line_of_sight_over};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// let ridge = Heights::new(|position: Axial, _: Cell| if position.q == 2 { 9 } else { 0 });
    /// assert!(!line_of_sight_over(&world, (0, 0), (4, 0), &ridge)?);
    /// assert!(line_of_sight_over(&world, (0, 0), (0, 4), &ridge)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new<S>(height: F) -> Self
    where
        F: Fn(Axial, S) -> i32,
    {
        Self { height, eye: 0, target: 0 }
    }

    /// Sets how far the eye is above its cell.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{Heights, line_of_sight_over};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # world.set_cell((1, 0), Cell { color: 1, height: 3, age: 0 });
    /// # let ground = Heights::<fn(Axial, Cell) -> i32>::new(|_, cell: Cell| cell.height.into());
    /// // `ground` is flat, but for a mound of height 3 at (1, 0).
    /// assert!(!line_of_sight_over(&world, (0, 0), (4, 0), &ground.eye(2))?);
    /// assert!(line_of_sight_over(&world, (0, 0), (4, 0), &ground.eye(4))?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn eye(self, eye: i32) -> Self {
        Self { eye, ..self }
    }

    /// Sets how far above its cell the point is that must be seen.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell};
    /// # use hex_path::{Heights, line_of_sight_over};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # world.set_cell((1, 0), Cell { color: 1, height: 3, age: 0 });
    /// # let ground = Heights::<fn(Axial, Cell) -> i32>::new(|_, cell: Cell| cell.height.into());
    /// // `ground` is flat, but for a mound of height 3 at (1, 0).
    /// let mast = ground.target(12);
    /// assert!(line_of_sight_over(&world, (0, 0), (4, 0), &mast)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn target(self, target: i32) -> Self {
        Self { target, ..self }
    }
}

/// Whether an eye at `from` sees a target at `to` over the ground between them. If the eye and the
/// target are equally far above their cells, the answer is the same both ways. Nothing outside the
/// shape sees or is seen.
///
/// # Errors
///
/// If a chunk that decides the answer is not in memory, or cannot be loaded.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_path::{Heights, line_of_sight_over};
///
/// let mut world = hex_store::world_empty();
/// world.set_cell((1, 0), Cell { color: 1, height: 3, age: 0 });
/// let ground = Heights::new(|_, cell: Cell| cell.height.into());
/// assert!(!line_of_sight_over(&world, (0, 0), (2, 0), &ground.eye(5))?);
/// assert!(line_of_sight_over(&world, (0, 0), (2, 0), &ground.eye(6))?);
/// # Ok::<(), hex_path::PathError>(())
/// ```
pub fn line_of_sight_over<R: Residency, S: Schema>(
    mut world: impl WorldAccess<R, S>,
    from: impl Into<Axial>,
    to: impl Into<Axial>,
    heights: &Heights<impl Fn(Axial, S) -> i32>,
) -> Result<bool, PathError> {
    let (shape, from, to) = (*world.world().shape(), from.into(), to.into());
    if !shape.contains(from) || !shape.contains(to) || shape.distance(from, to) <= 1 {
        return Ok(shape.contains(from) && shape.contains(to));
    }
    let mut missing = Vec::new();
    // The error is `None` for a missing chunk, which is then on the list.
    let mut height = |position: Axial| -> Result<i64, Option<StoreError>> {
        let key = position.chunk_key();
        world.load(key).map_err(Some)?;
        let cell = world.world().try_get_cell(position).map_err(|_| {
            missing.extend(Some(key).filter(|key| missing.last() != Some(key)));
            None
        })?;
        Ok(i64::from((heights.height)(position, cell)))
    };
    let answer = match (height(from), height(to)) {
        (Ok(start), Ok(end)) => {
            let eye = start + i64::from(heights.eye);
            let climb = i128::from(end + i64::from(heights.target) - eye);
            line::is_clear(shape, from, to, |position, place: Place| {
                let (part, whole) = place.fraction();
                Ok(i128::from(height(position)? - eye) * whole > climb * part)
            })
        }
        (Err(error), _) | (_, Err(error)) => Err(error),
    };
    answer.map_err(|error| {
        error.map_or_else(|| indeterminate(shape, from, missing), PathError::Store)
    })
}

/// Makes `view` the cells within `radius` steps of `eye` on which it sees a target, as
/// [`line_of_sight_over`] has it. Those include the eye's own.
///
/// # Errors
///
/// If the eye is outside the shape, or the radius is above
/// [`FieldOfView::MAX_RADIUS_OVER_HEIGHTS`]. Any cell might be high enough to be seen, so also if
/// a chunk within the radius is not in memory, or cannot be loaded. The view is then empty.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_path::{FieldOfView, Heights, field_of_view_over};
///
/// let mut world = hex_store::world_empty();
/// world.set_cell((1, 0), Cell { color: 1, height: 3, age: 0 });
/// let tower = Heights::new(|_, cell: Cell| cell.height.into()).eye(4);
/// let mut view = FieldOfView::new();
/// field_of_view_over(&world, (0, 0), 8, &tower, &mut view)?;
/// assert!(!view.contains((3, 0)) && view.contains((4, 0)));
/// # Ok::<(), hex_path::PathError>(())
/// ```
#[doc(alias = "viewshed")]
pub fn field_of_view_over<R: Residency, S: Schema>(
    mut world: impl WorldAccess<R, S>,
    eye: impl Into<Axial>,
    radius: u32,
    heights: &Heights<impl Fn(Axial, S) -> i32>,
    view: &mut FieldOfView<R::Shape>,
) -> Result<(), PathError> {
    let (shape, eye) = (*world.world().shape(), eye.into());
    view.clear();
    if radius > FieldOfView::MAX_RADIUS_OVER_HEIGHTS {
        return Err(PathError::RadiusTooLargeOverHeights { radius });
    }
    let radius = radius.min(farthest(shape, eye));
    view.reset(shape, eye, radius)?;
    let mut memory = view.over_heights.take().unwrap_or_default();
    let (relief, wedges) = &mut *memory;
    let read = relief.read(&mut world, eye, radius, &heights.height);
    if read.is_ok() {
        wedges.light(
            world.world().simd_level(),
            shape,
            relief,
            (heights.eye, heights.target),
            view,
        );
    } else {
        view.clear();
    }
    view.over_heights = Some(memory);
    read
}

/// A number of steps that no cell of the shape is further from the eye than.
fn farthest(shape: impl Shape, eye: Axial) -> u32 {
    let Some(bounds) = shape.bounds() else { return u32::MAX };
    // Each cube coordinate is at its least and its greatest in one of these two corners.
    eye.distance(bounds.min()).max(eye.distance(bounds.max())).try_into().unwrap_or(u32::MAX)
}

impl<F> fmt::Debug for Heights<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { eye, target, .. } = self;
        f.debug_struct("Heights").field("eye", eye).field("target", target).finish_non_exhaustive()
    }
}
