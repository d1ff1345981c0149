//! The cells that a unit will try in a step, the best first.

use hex_core::{Axial, Direction, Shape};

use super::course::{Progress, Wish};
use super::stepping::Stepper;
use super::terrain::Terrain;
use super::units::Retreat;

/// A move that the rule allows.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub(super) to: Axial,
    pub(super) way: Direction,
    pub(super) progress: Progress,
}

/// How good a choice is. Less is better, and earlier fields count first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// The move could not be taken back. It counts only for a unit with no course, which should not
    /// be pushed off a cliff.
    is_one_way: bool,
    distance: u64,
    /// The move leads to the cell that the pusher wants next, so the unit would be pushed again.
    is_in_the_way: bool,
    is_occupied: bool,
    /// Settles ties, differently in each step, so that units do not go round in circles.
    lot: u32,
}

/// Up to six choices.
#[derive(Clone, Copy, Default)]
pub(super) struct Options([Option<(Rank, Choice)>; 6]);

impl Options {
    pub(super) fn len(&self) -> usize {
        self.0.iter().flatten().count()
    }

    pub(super) fn take_best(&mut self) -> Option<Choice> {
        let ranked = self.0.iter_mut().filter_map(|option| Some((option.as_ref()?.0, option)));
        ranked.min_by_key(|(rank, _)| *rank)?.1.take().map(|(_, choice)| choice)
    }
}

/// Why a unit is to move.
#[derive(Clone, Copy)]
pub(super) enum Motive {
    /// For its own sake, so only to a cell nearer its goal.
    Travel,
    /// Another unit wants its cell, and will want the cell `then` after that.
    Pushed { then: Option<Axial> },
    /// To leave a dead end, wherever its goal is.
    Retreat(Retreat),
}

impl<H: Shape, T: Terrain> Stepper<'_, H, T> {
    /// The step that a unit's course asks for. If there should be one and is not, the unit is
    /// reported as blocked.
    #[inline(always)]
    pub(super) fn wished(&mut self, index: u32) -> Option<Choice> {
        let unit = &self.crowd.units[index];
        if let Wish::Go(way) = unit.wish
            && let Some(to) = self.crowd.shape.neighbour(unit.position, way)
            && self.terrain.allows(unit.position, way, to)
        {
            return Some(Choice { to, way, progress: Progress::Passes(1) });
        }
        if unit.wish != Wish::AtGoal && !unit.course.is_idle() {
            self.report.blocked.push(self.crowd.units.id(index));
        }
        None
    }

    /// The moves that suit a motive.
    pub(super) fn options(&mut self, index: u32, motive: Motive) -> Options {
        let (shape, units) = (self.crowd.shape, &self.crowd.units);
        let (from, course) = (units[index].position, &units[index].course);
        let here = course.distance(from);
        Options(Direction::ALL.map(|way| {
            let to = shape.neighbour(from, way)?;
            let (distance, progress) = match here {
                Some(_) => course.after_move(shape, &mut self.terrain, from, to)?,
                None => (0, Progress::Passes(0)),
            };
            let suits = match motive {
                Motive::Travel => here.is_some_and(|here| distance < here),
                Motive::Pushed { .. } => true,
                Motive::Retreat(Retreat::Towards(only)) => way == only,
                Motive::Retreat(Retreat::AwayFrom(back)) => way != back,
            };
            if !suits || !self.terrain.allows(from, way, to) {
                return None;
            }
            let rank = Rank {
                is_one_way: here.is_none() && !self.terrain.allows(to, way.opposite(), from),
                distance: if matches!(motive, Motive::Retreat(_)) { 0 } else { distance },
                is_in_the_way: matches!(motive, Motive::Pushed { then } if then == Some(to)),
                is_occupied: units.occupants.contains_key(&to),
                lot: lot(self.crowd.steps, to),
            };
            Some((rank, Choice { to, way, progress }))
        }))
    }
}

/// A number that looks random, and depends only on the step and the cell.
#[inline]
fn lot(step: u64, cell: Axial) -> u32 {
    let bits = u64::from(cell.q as u32) << 32 | u64::from(cell.r as u32);
    let bits =
        (bits ^ step.wrapping_mul(0x9E37_79B9_7F4A_7C15)).wrapping_mul(0xD134_2543_DE82_EF95);
    ((bits ^ bits >> 32).wrapping_mul(0xD134_2543_DE82_EF95) >> 32) as u32
}
