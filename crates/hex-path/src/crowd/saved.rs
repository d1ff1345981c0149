//! A crowd as bytes, with all that decides its next steps.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use ahash::AHashMap;
use hex_core::{Axial, Direction, Shape};
use hex_io::ReplicaError::{self, Damaged};
use hex_io::wire::{self, BlockReader, BlockWriter, Purpose};
use hex_store::WorldIdentity;

use super::Crowd;
use super::course::Course;
use super::units::{Retreat, Unit};
use crate::DistanceField;

/// The number that stands for a route. Fields are numbered from 1, in the order of their first use.
const ROUTE: usize = 0;

fn identity(shape: impl Shape) -> WorldIdentity {
    WorldIdentity { shape: shape.identity(), schema: "crowd".into(), generator: None }
}

impl<H: Shape> Crowd<H> {
    /// The crowd as bytes, to keep as a blob of its world. They hold the units with their ids and
    /// priorities, their routes, and each field that is followed, once.
    ///
    /// # Examples
    ///
    /// ```
    /// use hex_path::Crowd;
    ///
    /// let mut world = hex_store::world_empty();
    /// let mut crowd = Crowd::new(*world.shape());
    /// let unit = crowd.join((3, 4))?;
    /// world.set_blob("crowd", &crowd.to_bytes())?;
    ///
    /// let loaded = Crowd::from_bytes(*world.shape(), &world.blob("crowd")?.unwrap())?;
    /// assert_eq!(loaded.unit_at((3, 4)), Some(unit));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias("save", "serialize"))]
    pub fn to_bytes(&self) -> Vec<u8> {
        wire::encode(Purpose::Crowd, &identity(self.shape), |writer| {
            let units = &self.units;
            writer.number(self.steps);
            writer.number(units.list.len() as u64);
            for unit in &units.list {
                writer.number(unit.generation.into());
                if unit.generation.is_multiple_of(2) {
                    write_step(Axial::ORIGIN, unit.position, writer);
                }
            }
            writer.number(units.free.len() as u64);
            units.free.iter().for_each(|&index| writer.number(index.into()));
            writer.number(units.retreating.len() as u64);
            for &(index, retreat) in &units.retreating {
                writer.number(index.into());
                writer.number(match retreat {
                    Retreat::Towards(way) => way.index() as u64,
                    Retreat::AwayFrom(way) => 6 + way.index() as u64,
                });
            }
            self.write_courses(writer)
        })
    }

    /// The crowd that [`to_bytes`](Self::to_bytes) saved, which goes on exactly as that one would.
    ///
    /// # Errors
    ///
    /// If the bytes are damaged, or are no crowd of this shape.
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
    /// let mut loaded = Crowd::from_bytes(Unbounded, &crowd.to_bytes())?;
    /// assert_eq!(loaded.step(&world, &walk)?.moves[0].unit, scout);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias("load", "deserialize"))]
    pub fn from_bytes(shape: H, bytes: &[u8]) -> Result<Self, ReplicaError> {
        wire::decode(bytes, Purpose::Crowd, &identity(shape), |reader| {
            let mut crowd = Self { steps: reader.number()?, ..Self::new(shape) };
            crowd.read_units(reader)?;
            for _ in 0..reader.number()? {
                let (index, kind) = (crowd.read_present(reader)?, reader.narrow::<usize>()?);
                let way = Direction::ALL[kind % 6];
                let retreat = if kind < 6 { Retreat::Towards(way) } else { Retreat::AwayFrom(way) };
                crowd.units.retreating.push((index, retreat));
            }
            crowd.read_courses(reader).map(|()| crowd)
        })
    }

    /// Writes the units that are under way, in the order of their priority.
    fn write_courses(&self, writer: &mut BlockWriter<'_>) -> io::Result<()> {
        let (queue, mut numbers) = (self.units.queue.iter().flatten(), AHashMap::new());
        writer.number(queue.clone().count() as u64);
        for &index in queue {
            writer.number(index.into());
            match &self.units[index].course {
                Course::Idle => unreachable!("an idle unit is not in the queue"),
                Course::Route(ahead) => {
                    [ROUTE, ahead.len()]
                        .into_iter()
                        .for_each(|number| writer.number(number as u64));
                    let mut from = self.units[index].position;
                    ahead
                        .iter()
                        .rev()
                        .for_each(|&to| write_step(std::mem::replace(&mut from, to), to, writer));
                }
                Course::Field(field) => {
                    let next = numbers.len() + 1;
                    let number = *numbers.entry(Arc::as_ptr(field)).or_insert(next);
                    writer.number(number as u64);
                    (number == next).then(|| field.write(writer)).transpose()?;
                }
            }
            writer.drain()?;
        }
        Ok(())
    }

    fn read_units(&mut self, reader: &mut BlockReader<'_>) -> Result<(), ReplicaError> {
        let mut absent = BTreeSet::new();
        for index in 0..reader.narrow()? {
            let mut unit = Unit::idle(Axial::ORIGIN, reader.narrow()?);
            if unit.generation.is_multiple_of(2) {
                unit.position = read_step(self.shape, Axial::ORIGIN, reader)?;
                if self.units.occupants.insert(unit.position, index).is_some() {
                    return Err(Damaged("two units share a cell"));
                }
            } else if unit.generation < u32::MAX {
                absent.insert(index);
            }
            self.units.list.push(unit);
        }
        for _ in 0..reader.number()? {
            self.units
                .free
                .push(absent.take(&reader.narrow()?).ok_or(Damaged("a free id is in use"))?);
        }
        Ok(())
    }

    fn read_courses(&mut self, reader: &mut BlockReader<'_>) -> Result<(), ReplicaError> {
        let mut fields = Vec::new();
        for _ in 0..reader.number()? {
            let (index, number) = (self.read_present(reader)?, reader.narrow::<usize>()?);
            let course = if number == ROUTE {
                let (mut at, mut ahead) = (self.units[index].position, Vec::new());
                for _ in 0..reader.number()? {
                    at = read_step(self.shape, at, reader)?;
                    ahead.push(at);
                }
                ahead.reverse();
                Course::Route(ahead)
            } else {
                if number == fields.len() + 1 {
                    fields.push(Arc::new(DistanceField::read(self.shape, reader)?));
                }
                Course::Field(fields.get(number - 1).ok_or(Damaged("a field is missing"))?.clone())
            };
            self.units.set_course(index, course, self.shape);
        }
        Ok(())
    }

    /// Reads the index of a unit that is in the crowd.
    fn read_present(&self, reader: &mut BlockReader<'_>) -> Result<u32, ReplicaError> {
        let index: u32 = reader.narrow()?;
        let unit =
            self.units.list.get(index as usize).filter(|unit| unit.generation.is_multiple_of(2));
        unit.map(|_| index).ok_or(Damaged("it names a unit that is not there"))
    }
}

fn write_step(from: Axial, to: Axial, writer: &mut BlockWriter<'_>) {
    writer.step(to.q.wrapping_sub(from.q));
    writer.step(to.r.wrapping_sub(from.r));
}

fn read_step(
    shape: impl Shape,
    from: Axial,
    reader: &mut BlockReader<'_>,
) -> Result<Axial, ReplicaError> {
    let to = Axial::new(from.q.wrapping_add(reader.step()?), from.r.wrapping_add(reader.step()?));
    Some(to).filter(|&to| shape.contains(to)).ok_or(Damaged("a cell is outside the shape"))
}
