//! The user's rule for what a step between leaves costs.

use std::fmt;

use h3o::CellIndex;
use hex_core::Schema;

use super::lengths::length_mm;
use crate::{Leaf, Planet};

/// A rule from a step to its cost. [`Walkable`], [`EntryCost`] and [`StepCost`] make one from a
/// closure.
///
/// A rule must give the same answer each time that one search asks about a step. It is never asked
/// whether a unit may stand where it starts.
pub trait Movement<S> {
    /// A cost that no step is below. The higher it is, the less a route search has to look at. No
    /// step is free, so 0 counts as 1. A search that meets a cheaper step fails with
    /// [`StepBelowMinimum`](crate::PlanetError::StepBelowMinimum).
    fn min_cost(&self) -> u32;

    /// What the step costs, or `None` if it is blocked.
    fn cost(&self, step: Step<S>) -> Option<u32>;

    /// Whether the costs are for each millimetre of a step, and not for the whole step.
    fn is_by_distance(&self) -> bool {
        false
    }
}

/// A move from a leaf to one that touches it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step<S> {
    /// The leaf left.
    pub from: Leaf<S>,
    /// The leaf entered.
    pub to: Leaf<S>,
    pub(super) radius_m: f64,
}

impl<S> Step<S> {
    /// The distance between the two centres, along the great circle at sea level, rounded up.
    pub fn length_mm(&self) -> u64 {
        length_mm(self.from.centre, self.to.centre, self.radius_m)
    }
}

impl<S: Schema> Planet<S> {
    /// The step between two leaves, for asking a rule yourself, or `None` unless they touch.
    pub fn step_between(&self, from: CellIndex, to: CellIndex) -> Option<Step<S>> {
        let to = self.neighbours(from).ok()?.find(|leaf| leaf.cell == to)?;
        Some(Step { from: self.leaf(from)?, to, radius_m: self.radius_m() })
    }
}

/// Movement in which a leaf can be entered or not, and every step costs 1.
///
/// # Examples
///
/// ```
/// use hex_globe::{Leaf, path::Walkable};
///
/// let by_sea = Walkable::new(|leaf: Leaf<hex_core::Cell>| leaf.ground.height_mm < 0).by_distance();
/// ```
#[derive(Clone, Copy)]
pub struct Walkable<F>(F);

impl<F> Walkable<F> {
    /// From a test of the leaf entered.
    pub fn new<S>(can_enter: F) -> Self
    where
        F: Fn(Leaf<S>) -> bool,
    {
        Self(can_enter)
    }
}

impl<S, F: Fn(Leaf<S>) -> bool> Movement<S> for Walkable<F> {
    #[inline(always)]
    fn min_cost(&self) -> u32 {
        1
    }

    #[inline(always)]
    fn cost(&self, step: Step<S>) -> Option<u32> {
        self.0(step.to).then_some(1)
    }
}

/// Movement in which a step costs what the leaf entered costs.
///
/// # Examples
///
/// ```
/// use hex_globe::{Leaf, path::EntryCost};
///
/// let march = EntryCost::new(1, |leaf: Leaf<hex_core::Cell>| match leaf.ground.height_mm {
///     ..0 => None,
///     0..1_500_000 => Some(1),
///     _ => Some(3),
/// });
/// ```
#[derive(Clone, Copy)]
pub struct EntryCost<F> {
    min_cost: u32,
    cost: F,
}

impl<F> EntryCost<F> {
    /// From the [least cost](Movement::min_cost), and the cost of a leaf.
    pub fn new<S>(min_cost: u32, cost: F) -> Self
    where
        F: Fn(Leaf<S>) -> Option<u32>,
    {
        Self { min_cost, cost }
    }
}

impl<S, F: Fn(Leaf<S>) -> Option<u32>> Movement<S> for EntryCost<F> {
    #[inline(always)]
    fn min_cost(&self) -> u32 {
        self.min_cost
    }

    #[inline(always)]
    fn cost(&self, step: Step<S>) -> Option<u32> {
        (self.cost)(step.to)
    }
}

/// Movement that sees the whole [`Step`], as slopes and currents need.
///
/// # Examples
///
/// ```
/// use hex_globe::path::{Step, StepCost};
///
/// let railway = StepCost::new(1, |step: Step<hex_core::Cell>| {
///     let rise_mm = step.from.ground.height_mm.abs_diff(step.to.ground.height_mm);
///     (u64::from(rise_mm) * 50 <= step.length_mm()).then_some(1)
/// });
/// ```
#[derive(Clone, Copy)]
pub struct StepCost<F> {
    min_cost: u32,
    cost: F,
}

impl<F> StepCost<F> {
    /// From the [least cost](Movement::min_cost), and the cost of a step.
    pub fn new<S>(min_cost: u32, cost: F) -> Self
    where
        F: Fn(Step<S>) -> Option<u32>,
    {
        Self { min_cost, cost }
    }
}

impl<S, F: Fn(Step<S>) -> Option<u32>> Movement<S> for StepCost<F> {
    #[inline(always)]
    fn min_cost(&self) -> u32 {
        self.min_cost
    }

    #[inline(always)]
    fn cost(&self, step: Step<S>) -> Option<u32> {
        (self.cost)(step)
    }
}

/// A rule whose costs are multiplied by each step's [length in millimetres](Step::length_mm).
#[derive(Clone, Copy, Debug)]
pub struct ByDistance<M>(M);

impl<S, M: Movement<S>> Movement<S> for ByDistance<M> {
    #[inline(always)]
    fn min_cost(&self) -> u32 {
        self.0.min_cost()
    }

    #[inline(always)]
    fn cost(&self, step: Step<S>) -> Option<u32> {
        self.0.cost(step)
    }

    #[inline(always)]
    fn is_by_distance(&self) -> bool {
        true
    }
}

macro_rules! closure_rules {
    ($($rule:ident)*) => {$(
        impl<F> $rule<F> {
            /// Charges the rule's cost for each millimetre of a step, so that routes follow true
            /// distance whatever size the leaves are.
            pub fn by_distance(self) -> ByDistance<Self> {
                ByDistance(self)
            }
        }

        impl<F> fmt::Debug for $rule<F> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($rule)).finish_non_exhaustive()
            }
        }
    )*};
}

closure_rules!(Walkable EntryCost StepCost);
