//! What a unit follows, and how far from its goal that puts each cell nearby.

use std::sync::Arc;

use hex_core::{Axial, Direction, Shape};

use super::CrowdError;
use super::terrain::Terrain;
use crate::DistanceField;

/// How many cells ahead a unit that steps off its route looks for a place to rejoin it.
const LOOKAHEAD: usize = 4;

#[derive(Clone)]
pub(super) enum Course<H: Shape> {
    Idle,
    Field(Arc<DistanceField<H>>),
    /// The cells still to enter, the last first.
    Route(Vec<Axial>),
}

/// What a course says to a unit where it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wish {
    Go(Direction),
    AtGoal,
    /// It is idle, or off its field.
    Nothing,
}

/// What a move does to the cells that a route has left.
#[derive(Clone, Copy)]
pub(super) enum Progress {
    /// So many of them are done with.
    Passes(u8),
    /// The unit has to come back to the cell that it left.
    Strays,
}

impl<H: Shape> Course<H> {
    /// The course along a path, for a unit at `position`.
    pub(super) fn along(shape: H, position: Axial, path: &[Axial]) -> Result<Self, CrowdError> {
        let (&start, rest) = path.split_first().ok_or(CrowdError::EmptyPath)?;
        if start != position {
            return Err(CrowdError::PathStartsElsewhere { start, position });
        }
        match path.array_windows().find(|&&[from, to]| way_between(shape, from, to).is_none()) {
            Some(&[from, to]) => Err(CrowdError::PathHasGap { from, to }),
            None => Ok(Self::Route(rest.iter().rev().copied().collect())),
        }
    }

    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        matches!(self, Self::Idle)
    }

    #[inline]
    pub(super) fn wish(&self, shape: H, position: Axial) -> Wish {
        match self {
            Self::Idle => Wish::Nothing,
            Self::Field(field) => match field.direction(position) {
                Some(way) => Wish::Go(way),
                None if field.contains(position) => Wish::AtGoal,
                None => Wish::Nothing,
            },
            Self::Route(ahead) => ahead.last().map_or(Wish::AtGoal, |&next| {
                way_between(shape, position, next).map_or(Wish::Nothing, Wish::Go)
            }),
        }
    }

    /// The cell that the unit would enter after `next`, which it is about to enter.
    pub(super) fn cell_after(&self, next: Axial) -> Option<Axial> {
        match self {
            Self::Idle => None,
            Self::Field(field) => field.next(next),
            Self::Route(ahead) => {
                ahead.iter().rev().take(LOOKAHEAD).skip_while(|&&cell| cell != next).nth(1).copied()
            }
        }
    }

    /// How far the unit has to go from where it stands, in the course's own measure. `None` if it
    /// has nothing to go by.
    pub(super) fn distance(&self, position: Axial) -> Option<u64> {
        match self {
            Self::Idle => None,
            Self::Field(field) => field.cost(position),
            Self::Route(ahead) => Some(ahead.len() as u64),
        }
    }

    /// The [`distance`](Self::distance) after a move between neighbours, and what the move does to
    /// a route. `None` if the unit would not find its way from there.
    pub(super) fn after_move(
        &self,
        shape: H,
        terrain: &mut impl Terrain,
        from: Axial,
        to: Axial,
    ) -> Option<(u64, Progress)> {
        let Self::Route(ahead) = self else {
            return Some((self.distance(to)?, Progress::Passes(1)));
        };
        let mut leads_to =
            |cell| way_between(shape, to, cell).is_some_and(|way| terrain.allows(to, way, cell));
        let near = ahead.iter().rev().take(LOOKAHEAD).enumerate().rev();
        for (passed, &cell) in near {
            if cell == to {
                return Some((
                    (ahead.len() - passed - 1) as u64,
                    Progress::Passes(passed as u8 + 1),
                ));
            } else if leads_to(cell) {
                return Some(((ahead.len() - passed) as u64, Progress::Passes(passed as u8)));
            }
        }
        leads_to(from).then_some((ahead.len() as u64 + 1, Progress::Strays))
    }

    /// Takes note of a move out of the cell `from`.
    #[inline]
    pub(super) fn advance(&mut self, from: Axial, progress: Progress) {
        match (self, progress) {
            (Self::Route(ahead), Progress::Passes(count)) => {
                ahead.truncate(ahead.len() - usize::from(count))
            }
            (Self::Route(ahead), Progress::Strays) => ahead.push(from),
            _ => {}
        }
    }
}

/// The direction of the step from one cell to another, if they are neighbours.
#[inline]
pub(super) fn way_between(shape: impl Shape, from: Axial, to: Axial) -> Option<Direction> {
    Direction::ALL.into_iter().find(|&way| shape.neighbour(from, way) == Some(to))
}
