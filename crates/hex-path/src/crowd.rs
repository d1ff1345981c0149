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
    /// How many chains of pushes have been begun. Each unit is stamped with the last chain that
    /// dealt with it, so no marks need clearing between steps.
    pushes: u64,
}

impl<H: Shape> Crowd<H> {
    /// A crowd with no units, for a world of this shape.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Rectangle;
    /// # use hex_path::Crowd;
    /// # use hex_store::AlwaysResidentWorld;
    /// # let map = AlwaysResidentWorld::<Rectangle>::with_shape(Rectangle::new(40, 30)?);
    /// // `map` is an empty rectangle of 40×30 cells.
    /// let mut crowd = Crowd::new(*map.shape());
    /// assert!(crowd.join((5, 5)).is_ok() && crowd.join((5, 99)).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(shape: H) -> Self {
        Self { shape, units: Units::default(), steps: 0, pushes: 0 }
    }

    /// Adds an idle unit.
    ///
    /// # Errors
    ///
    /// If the cell is outside the shape, or has a unit already.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Unbounded;
    /// # use hex_path::Crowd;
    /// # let mut crowd = Crowd::new(Unbounded);
    /// let unit = crowd.join((3, 4))?;
    /// assert_eq!(crowd.unit_at((3, 4)), Some(unit));
    /// assert!(crowd.join((3, 4)).is_err()); // The cell is taken.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Unbounded};
    /// # use hex_path::Crowd;
    /// # let mut crowd = Crowd::new(Unbounded);
    /// let unit = crowd.join((3, 4))?;
    /// assert_eq!(crowd.leave(unit)?, Axial::new(3, 4));
    /// assert_eq!(crowd.position(unit), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn leave(&mut self, unit: UnitId) -> Result<Axial, CrowdError> {
        Ok(self.units.remove(self.units.find(unit)?))
    }

    /// Sends a unit down a [`flow_field`](crate::flow_field), to whichever source that leads to. A
    /// unit that is under way already keeps its priority.
    ///
    /// # Errors
    ///
    /// If it is not in the crowd.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Unbounded};
    /// # use hex_path::{Crowd, FieldRequest, PathScratch, Walkable, flow_field};
    /// # use hex_store::world_empty;
    /// # use std::sync::Arc;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut scratch = PathScratch::new();
    /// # let mut crowd = Crowd::new(Unbounded);
    /// let gate = FieldRequest::new([(0, 0)]).max_cost(9);
    /// let to_gate = Arc::new(flow_field(&world, &gate, &walk, &mut scratch)?);
    /// let unit = crowd.join((3, 0))?;
    /// crowd.follow_field(unit, &to_gate)?;
    /// crowd.step(&world, &walk)?;
    /// assert_eq!(crowd.position(unit), Some(Axial::new(2, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Unbounded};
    /// # use hex_path::{Crowd, Walkable};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut crowd = Crowd::new(Unbounded);
    /// let scout = crowd.join((0, 0))?;
    /// crowd.follow_route(scout, &[(0, 0), (1, 0), (2, 0)].map(Axial::from))?;
    /// crowd.stop(scout)?;
    /// assert!(crowd.step(&world, &walk)?.moves.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Unbounded};
    /// # use hex_path::{Crowd, Walkable};
    /// # use hex_store::world_empty;
    /// # let mut world = world_empty();
    /// # let wall = Cell { color: 1, height: 0, age: 0 };
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut crowd = Crowd::new(Unbounded);
    /// let scout = crowd.join((0, 0))?;
    /// crowd.follow_route(scout, &[(0, 0), (1, 0), (2, 0)].map(Axial::from))?;
    /// assert_eq!(crowd.step(&world, &walk)?.moves[0].to, Axial::new(1, 0));
    ///
    /// world.set_cell((2, 0), wall);
    /// assert_eq!(crowd.step(&world, &walk)?.blocked, [scout]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Unbounded};
    /// # use hex_path::{Crowd, Walkable};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut crowd = Crowd::new(Unbounded);
    /// let scout = crowd.join((0, 0))?;
    /// crowd.follow_route(scout, &[(0, 0), (1, 0), (2, 0)].map(Axial::from))?;
    /// crowd.step(&world, &walk)?;
    /// assert_eq!(crowd.position(scout), Some(Axial::new(1, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn position(&self, unit: UnitId) -> Option<Axial> {
        self.units.find(unit).ok().map(|index| self.units[index].position)
    }

    /// The unit that stands on a cell.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Unbounded;
    /// # use hex_path::Crowd;
    /// # let mut crowd = Crowd::new(Unbounded);
    /// let guard = crowd.join((2, 0))?;
    /// assert_eq!((crowd.unit_at((2, 0)), crowd.unit_at((3, 0))), (Some(guard), None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn unit_at(&self, position: impl Into<Axial>) -> Option<UnitId> {
        self.units.occupants.get(&position.into()).map(|&index| self.units.id(index))
    }

    /// Whether a unit is in the crowd and has a goal that it has yet to reach.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Cell, Unbounded};
    /// # use hex_path::{Crowd, Walkable};
    /// # use hex_store::world_empty;
    /// # let world = world_empty();
    /// # let walk = Walkable::<fn(Axial, Cell) -> bool>::new(|_, cell| cell.color == 0);
    /// # let mut crowd = Crowd::new(Unbounded);
    /// let scout = crowd.join((0, 0))?;
    /// crowd.follow_route(scout, &[(0, 0), (1, 0), (2, 0)].map(Axial::from))?;
    /// while crowd.is_under_way(scout) {
    ///     crowd.step(&world, &walk)?;
    /// }
    /// assert_eq!(crowd.position(scout), Some(Axial::new(2, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn is_under_way(&self, unit: UnitId) -> bool {
        self.units.find(unit).is_ok_and(|index| !self.units[index].course.is_idle())
    }

    /// The units and where they stand, in the order of their ids.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Unbounded};
    /// # use hex_path::Crowd;
    /// # let mut crowd = Crowd::new(Unbounded);
    /// let (first, second) = (crowd.join((9, 0))?, crowd.join((1, 0))?);
    /// assert!(crowd.iter().eq([(first, Axial::new(9, 0)), (second, Axial::new(1, 0))]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn iter(&self) -> impl Iterator<Item = (UnitId, Axial)> {
        self.units.present().map(|index| (self.units.id(index), self.units[index].position))
    }

    /// The number of units.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::{Axial, Unbounded};
    /// # use hex_path::Crowd;
    /// # let mut crowd = Crowd::new(Unbounded);
    /// for cell in Axial::ORIGIN.range(1) {
    ///     crowd.join(cell)?;
    /// }
    /// assert_eq!(crowd.len(), 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn len(&self) -> usize {
        self.units.occupants.len()
    }

    /// Whether there is no unit.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Unbounded;
    /// # use hex_path::Crowd;
    /// # let mut crowd = Crowd::new(Unbounded);
    /// let last = crowd.join((0, 0))?;
    /// crowd.leave(last)?;
    /// assert!(crowd.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
