//! What can keep a search from answering.

use hex_core::{Axial, ChunkKey, OutOfShape};
use hex_store::StoreError;

use crate::FieldOfView;

/// Why a route, a field or a view could not be worked out.
///
/// That there is no route is an answer and not an error: see [`PathStatus`](crate::PathStatus).
///
/// # Examples
///
/// ```
/// # use hex_core::{Axial, Cell, InChunk};
/// # use hex_path::{PathError, PathScratch, Walkable, movement_range};
/// # use hex_store::{ResidencyConfig, SparseResidentWorld};
/// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
/// # let mut scratch = PathScratch::new();
/// # let wall = Cell { color: 1, height: 0, age: 0 };
/// # let one_chunk = ResidencyConfig::with_budget(4096);
/// # let mut sparse: SparseResidentWorld = SparseResidentWorld::new(one_chunk)?;
/// # sparse.set_cell((40, 0), wall)?;
/// # sparse.set_cell((0, 9), wall)?;
/// // `sparse` has a wall at (40, 0), in a chunk that is not in memory.
/// let range = movement_range(&sparse, (30, 5), 4, &walk, &mut scratch);
/// let Err(PathError::Indeterminate { missing }) = range else {
///     panic!("it needs that chunk")
/// };
/// assert_eq!(missing, [(40, 0).chunk_key()]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PathError {
    /// The movement rule priced a step below its own stated minimum.
    #[error("the step from {from} to {to} costs {cost}, below the stated minimum of {min_cost}")]
    StepBelowMinimum {
        /// The cell left.
        from: Axial,
        /// The cell entered.
        to: Axial,
        /// What the rule asked for the step.
        cost: u32,
        /// What the rule gave as its minimum.
        min_cost: u32,
    },
    /// A start, goal, source or eye is outside the world's shape.
    #[error(transparent)]
    OutOfShape(#[from] OutOfShape),
    /// Chunks that are not in memory could change a field or a view.
    #[error("the answer depends on chunks that are not in memory ({} so far)", missing.len())]
    Indeterminate {
        /// The chunks to load, most useful first. Loading them may reveal more.
        missing: Vec<ChunkKey>,
    },
    /// A field spread over more chunks than its request allows.
    #[error(
        "the field spreads over more than {max_chunks} chunks; \
         limit its cost or region, or raise `max_chunks`"
    )]
    FieldTooLarge {
        /// The request's limit.
        max_chunks: usize,
    },
    /// An index or components were asked to cover an endless world, or too large a region.
    #[error(
        "at most {max_chunks} chunks can be covered; \
         name a smaller region, as an endless world always needs"
    )]
    RegionTooLarge {
        /// The limit.
        max_chunks: usize,
    },
    /// A [`RouteIndex`](crate::RouteIndex) was given a rule that looks at whole steps.
    #[error("an index needs a rule that prices only the cell entered: `Walkable` or `EntryCost`")]
    IndexNeedsEntryCosts,
    /// A search met a cell that its rule finds cheaper than the rule of its index does.
    #[error(
        "cell {position} is cheaper than the index has it; build one with a rule that is never dearer"
    )]
    CheaperThanIndex {
        /// One such cell.
        position: Axial,
    },
    /// A view's radius is above [`FieldOfView::MAX_RADIUS`].
    #[error("a view's radius can be at most {}, not {radius}", FieldOfView::MAX_RADIUS)]
    RadiusTooLarge {
        /// The radius asked for.
        radius: u32,
    },
    /// The radius of a view over heights is above [`FieldOfView::MAX_RADIUS_OVER_HEIGHTS`].
    #[error(
        "the radius of a view over heights can be at most {}, not {radius}",
        FieldOfView::MAX_RADIUS_OVER_HEIGHTS
    )]
    RadiusTooLargeOverHeights {
        /// The radius asked for.
        radius: u32,
    },
    /// A crowd was to step in a world of another shape than it was made for.
    #[error("the crowd is for the shape `{expected}`, but the world's is `{found}`")]
    OtherShape {
        /// The crowd's shape.
        expected: String,
        /// The world's.
        found: String,
    },
    /// A chunk could not be loaded or generated.
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Passes a position that is inside `shape`.
#[inline]
pub(crate) fn check_inside(shape: &impl hex_core::Shape, position: Axial) -> Result<(), PathError> {
    shape.check(position).map_err(|error| PathError::OutOfShape(error.into()))
}
