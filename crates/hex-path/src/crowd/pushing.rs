//! One unit's move, with those of the units that it pushes.
//!
//! This is priority inheritance with backtracking (PIBT; Okumura, Machida, Défago and Tamura). A
//! unit tries its choices in order. If one is held by a unit that has not been dealt with in this
//! step, that unit must choose next, whatever its own priority, and may push a third. If the chain
//! ends at a free cell, all of it moves. A unit that finds no cell stays, and the one that pushed
//! it tries its next choice. Each unit is dealt with once in a step.
//!
//! ```text
//!   before   A > b > c > .      A wants b's cell, b takes c's, and c a free one
//!   after    .   A   b   c
//! ```

use hex_core::Shape;

use super::options::{Choice, Motive, Options};
use super::stepping::Stepper;
use super::terrain::Terrain;

/// A unit in the chain of pushes. The chain is a list, as it can be as long as the crowd is large.
pub(super) struct Link {
    unit: u32,
    /// The cell that it is trying for.
    choice: Option<Choice>,
    /// Its other choices. Most units get their first, so these are worked out only when needed.
    others: Option<Options>,
}

/// How a unit's try to move ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Moved,
    /// Units that went earlier in this step were in the way.
    Waits,
    /// Only walls and the units of its own chain were in the way, so waiting will not help.
    Jammed,
}

impl<H: Shape, T: Terrain> Stepper<'_, H, T> {
    /// Moves a unit by its `first` choice, or else by the best of the `others` that works. Those
    /// are the ones that lead nearer its goal, if none are given.
    pub(super) fn push(
        &mut self,
        unit: u32,
        first: Option<Choice>,
        others: Option<Options>,
    ) -> Outcome {
        self.crowd.pushes += 1;
        let (push, mut outcome) = (self.crowd.pushes, Outcome::Jammed);
        self.crowd.units[unit].push = push;
        self.chain.push(Link { unit, choice: first, others });
        while let Some(link) = self.chain.last() {
            let Some(choice) = link.choice else {
                self.try_next_choice();
                continue;
            };
            match self.crowd.units.occupants.get(&choice.to).copied() {
                // Three or more units can go round in a ring. Two would swap.
                Some(holder) if holder == unit && self.chain.len() > 2 => return self.move_chain(),
                None => {
                    let left = self.crowd.units[unit].position;
                    self.crowd.units.occupants.remove(&left);
                    return self.move_chain();
                }
                Some(holder) if self.is_dealt_with(holder) => {
                    if self.crowd.units[holder].push != push {
                        outcome = Outcome::Waits;
                    }
                    self.try_next_choice();
                }
                Some(holder) => {
                    self.crowd.units[holder].push = push;
                    let choice = self.wished(holder);
                    self.chain.push(Link { unit: holder, choice, others: None });
                }
            }
        }
        outcome
    }

    /// Gives the last unit of the chain its next choice. If it has none, it stays where it is, and
    /// the unit before it finds its own choice held.
    fn try_next_choice(&mut self) {
        let Some(mut link) = self.chain.pop() else { return };
        let others = link.others.get_or_insert_with(|| {
            let motive = self.chain.last().map_or(Motive::Travel, |pusher| {
                let cell = self.crowd.units[link.unit].position;
                Motive::Pushed { then: self.crowd.units[pusher.unit].course.cell_after(cell) }
            });
            self.options(link.unit, motive)
        });
        link.choice = others.take_best();
        if link.choice.is_some() {
            self.chain.push(link);
        }
    }

    fn move_chain(&mut self) -> Outcome {
        while let Some(Link { unit, choice: Some(choice), .. }) = self.chain.pop() {
            self.crowd.units.occupants.insert(choice.to, unit);
            self.record(unit, choice);
        }
        Outcome::Moved
    }
}
