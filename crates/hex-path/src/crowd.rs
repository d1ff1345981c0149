//! Many units that step at once, and never share or swap cells.

mod course;
mod error;
mod options;
mod pushing;
mod report;
mod saved;
mod stepping;
mod terrain;
mod units;

use std::fmt;
use std::sync::Arc;

use course::Course;
pub use error::CrowdError;
use hex_core::{Axial, Schema, Shape, Unbounded};
use hex_store::Residency;
pub use report::{CrowdStep, UnitMove};
pub use units::UnitId;
use units::Units;

use crate::{DistanceField, Movement, PathError, WorldAccess};

/// Units on a map, one to a cell, that each follow a flow field or a route, or stand idle.
///
/// In a [`step`](Self::step), each unit moves one cell at most. Those that have been under way
/// longest go first, and push others aside. The same calls give the same moves on every machine.
/// A crowd does not borrow the world, and a clone of it goes on exactly as it would.
///
/// # Examples
///
/// ```
/// use hex_core::{Axial, Cell};
/// use hex_path::{Crowd, FieldRequest, PathScratch, Walkable, flow_field};
///
/// let (world, walk) = (hex_store::world_empty(), Walkable::new(|_, _: Cell| true));
/// let gate = FieldRequest::new([(0, 0)]).max_cost(20);
/// let to_gate = std::sync::Arc::new(flow_field(&world, &gate, &walk, &mut PathScratch::new())?);
///
/// let mut crowd = Crowd::new(*world.shape());
/// for cell in Axial::new(9, 0).range(2) {
///     let unit = crowd.join(cell)?;
///     crowd.follow_field(unit, &to_gate)?;
/// }
/// while !crowd.is_empty() {
///     for unit in crowd.step(&world, &walk)?.arrived {
///         crowd.leave(unit)?;
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("PIBT", "agents", "collision", "MAPF"))]
#[derive(Clone)]
pub struct Crowd<H: Shape = Unbounded> {
    shape: H,
    units: Units<H>,
    /// The number of steps taken, which varies the choice among equally good cells.
    steps: u64,
    /// The number of pushes begun, by which units are marked as dealt with.
    pushes: u64,
}

impl<H: Shape> Crowd<H> {
    /// A crowd with no units, for a world of this shape.
    pub fn new(shape: H) -> Self {
        Self { shape, units: Units::default(), steps: 0, pushes: 0 }
    }

    /// Adds an idle unit.
    ///
    /// # Errors
    ///
    /// If the cell is outside the shape, or has a unit already.
    pub fn join(&mut self, position: impl Into<Axial>) -> Result<UnitId, CrowdError> {
        let position = position.into();
        self.shape.check(position).map_err(|error| CrowdError::OutOfShape(error.into()))?;
        match self.unit_at(position) {
            Some(unit) => Err(CrowdError::Occupied { position, unit }),
            None => Ok(self.units.add(position)),
        }
    }

    /// Takes a unit out, and returns where it stood.
    ///
    /// # Errors
    ///
    /// If it is not in the crowd.
    pub fn leave(&mut self, unit: UnitId) -> Result<Axial, CrowdError> {
        Ok(self.units.remove(self.units.find(unit)?))
    }

    /// Sends a unit down a [`flow_field`](crate::flow_field), to whichever source that leads to. A
    /// unit that is under way already keeps its priority.
    ///
    /// # Errors
    ///
    /// If it is not in the crowd.
    pub fn follow_field(
        &mut self,
        unit: UnitId,
        field: &Arc<DistanceField<H>>,
    ) -> Result<(), CrowdError> {
        self.units.set_course(self.units.find(unit)?, Course::Field(field.clone()), self.shape);
        Ok(())
    }

    /// Sends a unit along a path that starts where it stands, such as a [`Route`](crate::Route)'s.
    /// If it is pushed off, it finds its way back. A unit that is under way keeps its priority.
    ///
    /// # Errors
    ///
    /// If it is not in the crowd, or the path is empty, starts elsewhere or has a gap.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_core::{Axial, Cell, Unbounded};
    ///
    /// let mut crowd = hex_path::Crowd::new(Unbounded);
    /// let (runner, idler) = (crowd.join((0, 0))?, crowd.join((1, 0))?);
    /// crowd.follow_route(runner, &[Axial::new(0, 0), Axial::new(1, 0)])?;
    /// let step = crowd.step(&hex_store::world_empty(), &hex_path::Walkable::new(|_, _: Cell| true))?;
    /// assert_eq!((step.arrived, step.moves.len()), (vec![runner], 2));
    /// assert_ne!(crowd.position(idler), Some(Axial::new(1, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn follow_route(&mut self, unit: UnitId, path: &[Axial]) -> Result<(), CrowdError> {
        let index = self.units.find(unit)?;
        let course = Course::along(self.shape, self.units[index].position, path)?;
        self.units.set_course(index, course, self.shape);
        Ok(())
    }

    /// Makes a unit idle where it stands.
    ///
    /// # Errors
    ///
    /// If it is not in the crowd.
    pub fn stop(&mut self, unit: UnitId) -> Result<(), CrowdError> {
        self.units.set_course(self.units.find(unit)?, Course::Idle, self.shape);
        Ok(())
    }

    /// Moves all units at once, only by steps that `movement` allows in the world as it is now.
    /// What a step costs makes no difference. A unit that reaches its goal becomes idle.
    ///
    /// # Errors
    ///
    /// If a chunk that a unit might step in is not in memory, or cannot be loaded, or the world's
    /// shape is not the crowd's. Nothing has then moved.
    pub fn step<R: Residency<Shape = H>, S: Schema>(
        &mut self,
        world: impl WorldAccess<R, S>,
        movement: &(impl Movement<S> + ?Sized),
    ) -> Result<CrowdStep, PathError> {
        if *world.world().shape() != self.shape {
            let (expected, found) = (self.shape.identity(), world.world().shape().identity());
            return Err(PathError::OtherShape { expected, found });
        }
        stepping::step(self, terrain::Reader::new(world, movement))
    }

    /// Where a unit stands, or `None` if it is not in the crowd.
    #[inline]
    pub fn position(&self, unit: UnitId) -> Option<Axial> {
        self.units.find(unit).ok().map(|index| self.units[index].position)
    }

    /// The unit that stands on a cell.
    #[inline]
    pub fn unit_at(&self, position: impl Into<Axial>) -> Option<UnitId> {
        self.units.occupants.get(&position.into()).map(|&index| self.units.id(index))
    }

    /// Whether a unit is in the crowd and has a goal that it has yet to reach.
    pub fn is_under_way(&self, unit: UnitId) -> bool {
        self.units.find(unit).is_ok_and(|index| !self.units[index].course.is_idle())
    }

    /// The units and where they stand, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = (UnitId, Axial)> {
        self.units.present().map(|index| (self.units.id(index), self.units[index].position))
    }

    /// The number of units.
    pub fn len(&self) -> usize {
        self.units.occupants.len()
    }

    /// Whether there is no unit.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<H: Shape> fmt::Debug for Crowd<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crowd")
            .field("units", &self.len())
            .field("steps", &self.steps)
            .finish_non_exhaustive()
    }
}
