//! The units of a crowd: who is where, and who goes first.

use std::fmt;
use std::ops::{Index, IndexMut};

use ahash::AHashMap;
use hex_core::{Axial, Direction, Shape};

use super::CrowdError;
use super::course::{Course, Wish};

/// Names a unit of one [`Crowd`](crate::Crowd). After the unit has left, it names no other.
///
/// # Examples
///
/// ```
/// # use hex_core::Unbounded;
/// # use hex_path::Crowd;
/// # let mut crowd = Crowd::new(Unbounded);
/// let fallen = crowd.join((0, 0))?;
/// crowd.leave(fallen)?;
/// let recruit = crowd.join((0, 0))?;
/// assert!(recruit != fallen && crowd.position(fallen).is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitId {
    pub(super) index: u32,
    generation: u32,
}

impl UnitId {
    /// The id as a number, to save with a game's own records or to name the unit's eye in a fog.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Unbounded;
    /// # use hex_path::{Crowd, UnitId};
    /// # let mut crowd = Crowd::new(Unbounded);
    /// let unit = crowd.join((0, 0))?;
    /// let saved: u64 = unit.to_bits();
    /// assert_eq!(UnitId::from_bits(saved), unit);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_bits(self) -> u64 {
        u64::from(self.index) << 32 | u64::from(self.generation / 2)
    }

    /// The id that [`to_bits`](Self::to_bits) gave this number for.
    pub fn from_bits(bits: u64) -> Self {
        Self { index: (bits >> 32) as u32, generation: (bits as u32) << 1 }
    }
}

impl fmt::Display for UnitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unit {}.{}", self.index, self.generation / 2)
    }
}

#[derive(Clone)]
pub(super) struct Unit<H: Shape> {
    pub(super) position: Axial,
    pub(super) course: Course<H>,
    /// What the course says at the position.
    pub(super) wish: Wish,
    /// The last push that dealt with it.
    pub(super) push: u64,
    /// While it is under way, its place in [`Units::queue`].
    place: u32,
    /// How often a unit has joined or left at this index, less one. It is even while one is there.
    pub(super) generation: u32,
}

impl<H: Shape> Unit<H> {
    pub(super) fn idle(position: Axial, generation: u32) -> Self {
        Self { position, course: Course::Idle, wish: Wish::Nothing, push: 0, place: 0, generation }
    }
}

/// How a unit goes on leaving a dead end.
#[derive(Clone, Copy)]
pub(super) enum Retreat {
    /// It has yet to start, which it does in this direction.
    Towards(Direction),
    /// It takes any way but this one, which leads back.
    AwayFrom(Direction),
}

#[derive(Clone)]
pub(super) struct Units<H: Shape> {
    pub(super) list: Vec<Unit<H>>,
    pub(super) free: Vec<u32>,
    pub(super) occupants: AHashMap<Axial, u32>,
    /// The units that are under way, in order of priority: whoever has been under way longest is
    /// first. A unit that becomes idle leaves a gap, and gaps are closed in bulk.
    pub(super) queue: Vec<Option<u32>>,
    gaps: usize,
    /// The units that are leaving a dead end for another's sake. They go before all others.
    pub(super) retreating: Vec<(u32, Retreat)>,
}

impl<H: Shape> Units<H> {
    #[inline]
    pub(super) fn id(&self, index: u32) -> UnitId {
        UnitId { index, generation: self[index].generation }
    }

    #[inline]
    pub(super) fn find(&self, id: UnitId) -> Result<u32, CrowdError> {
        let unit = self.list.get(id.index as usize).filter(|unit| unit.generation == id.generation);
        unit.map(|_| id.index).ok_or(CrowdError::NoSuchUnit(id))
    }

    pub(super) fn present(&self) -> impl Iterator<Item = u32> {
        (0..self.list.len() as u32).filter(|&index| self[index].generation.is_multiple_of(2))
    }

    pub(super) fn add(&mut self, position: Axial) -> UnitId {
        let unit = Unit::idle(position, 0);
        let index = self.free.pop().unwrap_or(self.list.len() as u32);
        match self.list.get_mut(index as usize) {
            Some(old) => *old = Unit { generation: old.generation + 1, ..unit },
            None => self.list.push(unit),
        }
        self.occupants.insert(position, index);
        self.id(index)
    }

    pub(super) fn remove(&mut self, index: u32) -> Axial {
        self.make_idle(index);
        self.retreating.retain(|&(other, _)| other != index);
        self[index].generation += 1;
        // An index that has run out of generations is not used again.
        self.free.extend((self[index].generation < u32::MAX).then_some(index));
        let position = self[index].position;
        self.occupants.remove(&position);
        position
    }

    pub(super) fn set_course(&mut self, index: u32, course: Course<H>, shape: H) {
        if course.is_idle() {
            return self.make_idle(index);
        }
        if self[index].course.is_idle() {
            self[index].place = self.queue.len() as u32;
            self.queue.push(Some(index));
        }
        let unit = &mut self[index];
        (unit.wish, unit.course) = (course.wish(shape, unit.position), course);
    }

    pub(super) fn make_idle(&mut self, index: u32) {
        let unit = &mut self.list[index as usize];
        if std::mem::replace(&mut unit.course, Course::Idle).is_idle() {
            return;
        }
        unit.wish = Wish::Nothing;
        self.queue[unit.place as usize] = None;
        self.gaps += 1;
        if self.gaps > self.queue.len() / 8 {
            self.gaps = 0;
            self.queue.retain(Option::is_some);
            for (&index, place) in self.queue.iter().flatten().zip(0..) {
                self.list[index as usize].place = place;
            }
        }
    }
}

impl<H: Shape> Default for Units<H> {
    fn default() -> Self {
        Self {
            list: Vec::new(),
            free: Vec::new(),
            occupants: AHashMap::new(),
            queue: Vec::new(),
            gaps: 0,
            retreating: Vec::new(),
        }
    }
}

impl<H: Shape> Index<u32> for Units<H> {
    type Output = Unit<H>;
    #[inline(always)]
    fn index(&self, index: u32) -> &Unit<H> {
        &self.list[index as usize]
    }
}

impl<H: Shape> IndexMut<u32> for Units<H> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut Unit<H> {
        &mut self.list[index as usize]
    }
}
