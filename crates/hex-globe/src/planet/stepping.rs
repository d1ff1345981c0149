//! Running a rule on the leaves, or on those of them that are awake.

mod kernel;
mod waking;

use hex_core::Schema;
use hex_sim::engine::Sleepers;
use hex_sim::{Simulation, StepReport};
use hex_store::engine::for_each_batch;

use self::kernel::{EVENTFUL, Step};
use self::waking::{Sleep, Waker};
use crate::Planet;
use crate::changes::{Change, Changes};
use crate::tree::{BLOCK, NodeId, grow};

/// The blocks, or the single leaves, that a thread takes at a time.
const BATCH: usize = 512;

/// What a planet keeps from one step to the next. No result depends on it.
#[derive(Default)]
pub(super) struct Stepper {
    sleepers: Sleepers<Sleep>,
    waker: Waker,
    /// For each block or single leaf that was stepped, a bit for each leaf that changed, and [`EVENTFUL`].
    outcomes: Vec<u8>,
}

impl<S: Schema> Planet<S> {
    /// Runs `rule` once on every leaf, adds 1 to the tick, and reports what changed.
    ///
    /// A leaf's neighbours are the leaves that touch it, whatever their resolution, so it is a
    /// neighbour of each of them. None is frozen. A [steady](Simulation::steady) rule runs only
    /// beside the leaves that have changed since its last step. The result is the same on any number
    /// of threads, and if the rule panics, nothing has changed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # use hex_sim::{EcoCell, Ecosystem};
    /// let mut planet: Planet<EcoCell> = Planet::new(PlanetConfig::with_seed(7))?;
    /// let water = |planet: &Planet<EcoCell>| -> u128 {
    ///     planet.leaves().map(|leaf| u128::from(leaf.state.water + leaf.state.vapour)).sum()
    /// };
    /// let before = water(&planet);
    /// assert!(planet.step(&Ecosystem::default()).changed > 0);
    /// assert_eq!(water(&planet), before);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "step_simulation")]
    pub fn step(&mut self, rule: &impl Simulation<State = S>) -> StepReport {
        self.tidy();
        let steady = rule.steady();
        let sleep = steady.as_ref().and_then(|steady| self.stepper.sleepers.take(steady));
        let awake =
            sleep.and_then(|sleep| self.stepper.waker.wake(&sleep, &self.tree, &self.changes));
        let mut report = self.work_out(rule, awake.as_deref());
        let mark = self.changes.end();
        match &awake {
            Some(leaves) => self.take_changes(leaves),
            None => self.take_all(),
        }
        if let Some(steady) = steady {
            let mut eventful = Vec::new();
            if report.events.iter().any(|&count| count != 0) {
                let nths =
                    (0..).zip(&self.stepper.outcomes).filter(|(_, bits)| *bits & EVENTFUL != 0);
                eventful.extend(nths.map(|(nth, _)| match &awake {
                    Some(leaves) => Change::of_node(leaves[nth as usize]),
                    None => Change::of_siblings(nth * BLOCK as NodeId),
                }));
            }
            self.stepper.sleepers.keep(steady, Sleep { mark, eventful });
            report.settled = report.changed == 0;
        }
        self.tick = self.tick.wrapping_add(1);
        report
    }

    /// Puts the next states of the `awake` leaves, or else of all nodes, at the start of `next_states`.
    fn work_out(
        &mut self,
        rule: &impl Simulation<State = S>,
        awake: Option<&[NodeId]>,
    ) -> StepReport {
        let (count, nodes_each) =
            awake.map_or((self.tree.blocks.len(), BLOCK), |ids| (ids.len(), 1));
        grow(&mut self.next_states, self.states.len(), S::EMPTY);
        self.stepper.outcomes.resize(count, 0);
        let step = Step {
            tree: &self.tree,
            states: &self.states,
            rule,
            seed: rule.seed(),
            tick: self.tick,
        };
        let results = self
            .next_states
            .chunks_mut(BATCH * nodes_each)
            .zip(self.stepper.outcomes.chunks_mut(BATCH));
        let mut batches: Vec<_> =
            (0..).step_by(BATCH).zip(results).map(|batch| (batch, StepReport::default())).collect();
        for_each_batch(&mut batches, 2 * BLOCK / nodes_each, |batches| {
            for ((first, (next, outcomes)), report) in batches {
                *report = match awake {
                    Some(ids) => step.leaves(&ids[*first..], next, outcomes),
                    None => step.blocks(*first, next.as_chunks_mut().0, outcomes),
                };
            }
        });
        let mut report = StepReport::default();
        batches.iter().for_each(|(_, part)| report.add(part.changed, &part.events));
        report
    }

    /// Copies in the states that changed in a step of some `leaves`.
    fn take_changes(&mut self, leaves: &[NodeId]) {
        for ((&id, outcome), &next) in
            leaves.iter().zip(&self.stepper.outcomes).zip(&self.next_states)
        {
            if outcome & !EVENTFUL != 0 {
                self.states[id as usize] = next;
                self.changes.note(Change::of_node(id), &self.tree);
            }
        }
    }

    /// Swaps in the states from a step of every block.
    fn take_all(&mut self) {
        std::mem::swap(&mut self.states, &mut self.next_states);
        let outcomes = (0..).zip(&self.stepper.outcomes);
        let changes =
            outcomes.map(|(block, outcome)| Change { block, places: outcome & !EVENTFUL });
        let changes = changes.filter(|change| change.places != 0);
        if changes.clone().nth(Changes::capacity(&self.tree)).is_some() {
            self.changes.note_all();
        } else {
            changes.for_each(|change| self.changes.note(change, &self.tree));
        }
    }
}
