//! One step of a crowd: who goes when, the way out of dead ends, and making it final.
//!
//! Until the step is final, only the table of occupants changes, so a step that meets a missing
//! chunk is easily undone.
//!
//! Pushing alone cannot get a unit out of a dead end that one of higher priority wants to enter.
//! So a unit that is found trapped *retreats*: it goes before all others, and pushes the newcomer
//! back, until it has come to a fork and taken one of the ways.

use std::collections::hash_map::Entry;

use hex_core::{Direction, Shape};

use super::course::{Progress, Wish};
use super::options::{Choice, Motive};
use super::pushing::{Link, Outcome};
use super::terrain::Terrain;
use super::units::Retreat;
use super::{Crowd, CrowdStep, UnitMove};
use crate::PathError;

pub(super) struct Stepper<'c, H: Shape, T> {
    pub(super) crowd: &'c mut Crowd<H>,
    pub(super) terrain: T,
    pub(super) report: CrowdStep,
    pub(super) chain: Vec<Link>,
    /// For each of the report's moves, its direction and what it does to a route.
    progress: Vec<(Direction, Progress)>,
    /// The units that retreat in the next step.
    retreats: Vec<(u32, Retreat)>,
    /// Units marked with this push, or a later one, have been dealt with in this step.
    first_push: u64,
}

pub(super) fn step<H: Shape>(
    crowd: &mut Crowd<H>,
    terrain: impl Terrain,
) -> Result<CrowdStep, PathError> {
    crowd.pushes += 1;
    let (first_push, expected) = (crowd.pushes, crowd.units.queue.len());
    let report = CrowdStep { moves: Vec::with_capacity(expected), ..CrowdStep::default() };
    let (chain, progress, retreats) = (Vec::new(), Vec::with_capacity(expected), Vec::new());
    let mut stepper = Stepper { crowd, terrain, report, chain, progress, retreats, first_push };
    for place in 0..stepper.crowd.units.retreating.len() {
        stepper.retreat(stepper.crowd.units.retreating[place]);
    }
    for place in 0..expected {
        if let Some(unit) = stepper.crowd.units.queue[place] {
            stepper.travel(unit);
        }
    }
    stepper.finish()
}

impl<H: Shape, T: Terrain> Stepper<'_, H, T> {
    #[inline(always)]
    pub(super) fn is_dealt_with(&self, unit: u32) -> bool {
        self.crowd.units[unit].push >= self.first_push
    }

    /// Notes a move that the table of occupants already shows.
    #[inline(always)]
    pub(super) fn record(&mut self, index: u32, Choice { to, way, progress }: Choice) {
        let (unit, from) = (self.crowd.units.id(index), self.crowd.units[index].position);
        self.report.moves.push(UnitMove { unit, from, to });
        self.progress.push((way, progress));
    }

    #[inline(always)]
    fn travel(&mut self, unit: u32) {
        if self.crowd.units[unit].wish == Wish::AtGoal {
            self.report.arrived.push(self.crowd.units.id(unit));
            return;
        }
        if self.is_dealt_with(unit) {
            return;
        }
        let wished = self.wished(unit);
        let units = &mut self.crowd.units;
        if let Some(choice) = wished
            && let Entry::Vacant(cell) = units.occupants.entry(choice.to)
        {
            cell.insert(unit);
            let from = units[unit].position;
            units.occupants.remove(&from);
            units[unit].push = self.first_push;
            return self.record(unit, choice);
        }
        match (self.push(unit, wished, None), wished) {
            (Outcome::Jammed, Some(choice)) => self.find_trapped(choice),
            // A unit that could not even try its step counts as not yet dealt with, so that later
            // units can still push it.
            (Outcome::Jammed | Outcome::Waits, None) => self.crowd.units[unit].push = 0,
            _ => {}
        }
    }

    /// Finds the unit that causes a jam, and has it retreat in the next step. From the jammed
    /// unit's choice, it follows the line of units that want to go on too, up to the first that
    /// does not.
    fn find_trapped(&mut self, Choice { mut to, mut way, .. }: Choice) {
        let (shape, units) = (self.crowd.shape, &self.crowd.units);
        // The wishes can lead round a ring, so the walk is cut off.
        for _ in 0..units.occupants.len() {
            let Some(&holder) = units.occupants.get(&to) else { return };
            match units[holder].wish {
                Wish::Go(onward)
                    if onward != way.opposite()
                        && let Some(next) = shape.neighbour(to, onward)
                        && self.terrain.allows(to, onward, next) =>
                {
                    (to, way) = (next, onward);
                }
                _ => return self.retreats.push((holder, Retreat::Towards(way.opposite()))),
            }
        }
    }

    fn retreat(&mut self, (unit, retreat): (u32, Retreat)) {
        if self.is_dealt_with(unit) {
            return;
        }
        let options = self.options(unit, Motive::Retreat(retreat));
        if self.push(unit, None, Some(options)) == Outcome::Moved
            && options.len() == 1
            && let Some((way, _)) = self.progress.last()
        {
            self.retreats.push((unit, Retreat::AwayFrom(way.opposite())));
        }
    }

    /// Makes the moves final, or undoes them if a cell could not be read.
    fn finish(self) -> Result<CrowdStep, PathError> {
        let Self { crowd, terrain, mut report, progress, retreats, .. } = self;
        let units = &mut crowd.units;
        if let Err(error) = terrain.finish() {
            report.moves.iter().for_each(|step| _ = units.occupants.remove(&step.to));
            units.occupants.extend(report.moves.iter().map(|step| (step.from, step.unit.index)));
            return Err(error);
        }
        for (step, (_, progress)) in report.moves.iter().zip(progress) {
            let unit = &mut units[step.unit.index];
            unit.position = step.to;
            unit.course.advance(step.from, progress);
            unit.wish = unit.course.wish(crowd.shape, step.to);
            if unit.wish == Wish::AtGoal {
                report.arrived.push(step.unit);
            }
        }
        // A unit that began at its goal may have been pushed off it.
        report.arrived.retain(|unit| units[unit.index].wish == Wish::AtGoal);
        for list in [&mut report.arrived, &mut report.blocked] {
            list.sort_unstable();
            list.dedup();
        }
        report.blocked.retain(|unit| units[unit.index].wish != Wish::AtGoal);
        report.arrived.iter().for_each(|unit| units.make_idle(unit.index));
        units.retreating = retreats;
        crowd.steps += 1;
        Ok(report)
    }
}
