//! Asks the movement rule about single steps, and keeps what went wrong for the end.

use std::marker::PhantomData;

use hex_core::{Axial, ChunkKey, Direction, InChunk, Schema};
use hex_store::{Residency, StoreError};

use crate::{CostKind, Movement, PathError, Step, WorldAccess};

/// The world and the rule, as a crowd's step sees them.
pub(super) trait Terrain {
    /// Whether the rule allows a step. A cell that cannot be read counts as a wall.
    fn allows(&mut self, from: Axial, way: Direction, to: Axial) -> bool;

    /// Passes if every cell could be read.
    fn finish(self) -> Result<(), PathError>;
}

pub(super) struct Reader<'m, W, M: ?Sized, R, S> {
    world: W,
    movement: &'m M,
    /// In the order of the units that needed them.
    missing: Vec<ChunkKey>,
    failure: Option<StoreError>,
    kinds: PhantomData<(R, S)>,
}

impl<'m, W: WorldAccess<R, S>, M: Movement<S> + ?Sized, R: Residency, S: Schema>
    Reader<'m, W, M, R, S>
{
    pub(super) fn new(world: W, movement: &'m M) -> Self {
        Self { world, movement, missing: Vec::new(), failure: None, kinds: PhantomData }
    }

    #[inline(always)]
    fn cell(&mut self, position: Axial) -> Option<S> {
        self.world.world().try_get_cell(position).ok().or_else(|| self.load_cell(position))
    }

    #[cold]
    fn load_cell(&mut self, position: Axial) -> Option<S> {
        if self.failure.is_none() {
            self.failure = self.world.load(position.chunk_key()).err();
        }
        self.world
            .world()
            .try_get_cell(position)
            .map_err(|absent| self.missing.push(absent.key))
            .ok()
    }
}

impl<W: WorldAccess<R, S>, M: Movement<S> + ?Sized, R: Residency, S: Schema> Terrain
    for Reader<'_, W, M, R, S>
{
    #[inline(always)]
    fn allows(&mut self, from: Axial, way: Direction, to: Axial) -> bool {
        let Some(entered) = self.cell(to) else { return false };
        let sees_only_entered =
            matches!(self.movement.kind(), CostKind::Uniform | CostKind::PerCell);
        let left = if sees_only_entered { Some(entered) } else { self.cell(from) };
        left.is_some_and(|left| {
            self.movement.cost(Step::new((from, left), way, (to, entered))).is_some()
        })
    }

    fn finish(mut self) -> Result<(), PathError> {
        let mut seen = ahash::AHashSet::new();
        self.missing.retain(|&key| seen.insert(key));
        match self.failure {
            Some(error) => Err(error.into()),
            None if self.missing.is_empty() => Ok(()),
            None => Err(PathError::Indeterminate { missing: self.missing }),
        }
    }
}
