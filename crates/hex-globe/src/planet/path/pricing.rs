//! Asking a movement rule about the steps of a planet.

use h3o::CellIndex;
use hex_core::Schema;

use super::lengths::length_mm;
use super::{Movement, Step};
use crate::planet::Leaves;
use crate::tree::NodeId;
use crate::{Planet, PlanetError};

/// Labels, steps and estimates each stay below this, so that they add up without overflow.
pub(super) const COST_LIMIT: u64 = 1 << 62;

/// The label of a leaf that has not been reached, and the cost of a blocked step.
pub(super) const UNREACHED: u64 = 2 * COST_LIMIT;

/// A rule on a planet.
pub(super) struct Pricing<'a, S: Schema, M> {
    pub(super) planet: &'a Planet<S>,
    pub(super) rule: &'a M,
    pub(super) leaves: Leaves<'a, S>,
    pub(super) min_cost: u32,
    radius_m: f64,
}

impl<'a, S: Schema, M: Movement<S>> Pricing<'a, S, M> {
    #[inline(always)]
    pub(super) fn new(planet: &'a Planet<S>, rule: &'a M) -> Self {
        let (leaves, min_cost) = (planet.by_node(), rule.min_cost().max(1));
        Self { planet, rule, leaves, min_cost, radius_m: planet.radius_m() }
    }

    #[inline(always)]
    pub(super) fn cell(&self, id: NodeId) -> CellIndex {
        self.leaves.get(id).cell
    }

    /// What the rule itself answers for a step.
    #[inline(always)]
    pub(super) fn ask(&self, from: NodeId, to: NodeId) -> Option<u32> {
        let (from, to) = (self.leaves.get(from), self.leaves.get(to));
        self.rule.cost(Step { from, to, radius_m: self.radius_m })
    }

    /// The whole cost of a step, or [`UNREACHED`] if it is blocked.
    #[inline(always)]
    pub(super) fn cost(&self, from: NodeId, to: NodeId) -> Result<u64, PlanetError> {
        let (answer, min_cost) = (self.ask(from, to), self.min_cost);
        let cost = answer.unwrap_or(u32::MAX);
        if cost < min_cost {
            std::hint::cold_path();
            let (from, to) = (self.cell(from), self.cell(to));
            return Err(PlanetError::StepBelowMinimum { from, to, cost, min_cost });
        }
        let mut whole = u64::from(cost);
        if self.rule.is_by_distance() {
            let (from, to) = (self.leaves.get(from).centre, self.leaves.get(to).centre);
            let product = u128::from(whole) * u128::from(length_mm(from, to, self.radius_m));
            whole = product.min(COST_LIMIT.into()) as u64;
        }
        Ok(std::hint::select_unpredictable(answer.is_some(), whole, UNREACHED))
    }
}
