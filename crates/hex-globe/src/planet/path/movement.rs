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
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Planet, PlanetConfig};
/// # use hex_globe::path::{Movement, Step};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
/// struct Downhill;
///
/// impl Movement<Cell> for Downhill {
///     fn min_cost(&self) -> u32 {
///         1
///     }
///
///     fn cost(&self, step: Step<Cell>) -> Option<u32> {
///         (step.to.state.height <= step.from.state.height).then_some(1)
///     }
/// }
///
/// assert_eq!(Downhill.cost(planet.step_between(paris, beside).unwrap()), Some(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
///
/// # Examples
///
/// ```
/// # use hex_core::Cell;
/// # use hex_globe::{Planet, PlanetConfig};
/// # use hex_globe::path::Step;
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
/// let step: Step<Cell> = planet.step_between(paris, beside).unwrap();
/// assert_eq!((step.from.cell, step.to.cell), (paris, beside));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
    /// let step = planet.step_between(paris, beside).unwrap();
    /// let km = step.length_mm() / 1_000_000;
    /// assert!((1500..2500).contains(&km)); // Base cells are large.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn length_mm(&self) -> u64 {
        length_mm(self.from.centre, self.to.centre, self.radius_m)
    }
}

impl<S: Schema> Planet<S> {
    /// The step between two leaves, for asking a rule yourself, or `None` unless they touch.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
    /// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
    /// assert!(planet.step_between(paris, beside).is_some());
    /// assert!(planet.step_between(paris, pole).is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::{Movement, Walkable};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
/// let step = planet.step_between(paris, beside).unwrap();
/// let by_sea = Walkable::new(|leaf: Leaf<Cell>| leaf.ground.height_mm < 0);
/// assert_eq!(by_sea.cost(step).is_some(), step.to.ground.height_mm < 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Walkable<F>(F);

impl<F> Walkable<F> {
    /// From a test of the leaf entered.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{Movement, Walkable};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
    /// let step = planet.step_between(paris, beside).unwrap();
    /// let avoiding = Walkable::new(|leaf: Leaf<Cell>| leaf.cell != beside);
    /// assert_eq!(avoiding.cost(step), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
/// # use hex_core::Cell;
/// # use hex_globe::{Leaf, Planet, PlanetConfig};
/// # use hex_globe::path::{EntryCost, Movement};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
/// let step = planet.step_between(paris, beside).unwrap();
/// let march = EntryCost::new(1, |leaf: Leaf<Cell>| match leaf.state.color {
///     0 => Some(3),
///     1 => Some(1),
///     _ => None,
/// });
/// assert_eq!(march.cost(step), Some(3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct EntryCost<F> {
    min_cost: u32,
    cost: F,
}

impl<F> EntryCost<F> {
    /// From the [least cost](Movement::min_cost), and the cost of a leaf.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Leaf, Planet, PlanetConfig};
    /// # use hex_globe::path::{EntryCost, Movement};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
    /// let step = planet.step_between(paris, beside).unwrap();
    /// let hills = EntryCost::new(2, |leaf: Leaf<Cell>| Some(2 + u32::from(leaf.state.height)));
    /// assert_eq!((hills.min_cost(), hills.cost(step)), (2, Some(2)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
/// # use hex_core::Cell;
/// # use hex_globe::{Planet, PlanetConfig};
/// # use hex_globe::path::{Movement, Step, StepCost};
/// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
/// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
/// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
/// let railway = StepCost::new(1, |step: Step<Cell>| {
///     let rise_mm = step.from.ground.height_mm.abs_diff(step.to.ground.height_mm);
///     (u64::from(rise_mm) * 50 <= step.length_mm()).then_some(1)
/// });
/// assert_eq!(railway.cost(planet.step_between(paris, beside).unwrap()), Some(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct StepCost<F> {
    min_cost: u32,
    cost: F,
}

impl<F> StepCost<F> {
    /// From the [least cost](Movement::min_cost), and the cost of a step.
    ///
    /// # Examples
    ///
    /// ```
    /// # use hex_core::Cell;
    /// # use hex_globe::{Planet, PlanetConfig};
    /// # use hex_globe::path::{Movement, Step, StepCost};
    /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
    /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
    /// # let beside = planet.neighbours(paris)?.next().unwrap().cell;
    /// let northwards = StepCost::new(1, |step: Step<Cell>| {
    ///     (step.to.centre.lat() > step.from.centre.lat()).then_some(1)
    /// });
    /// let [there, back] =
    ///     [(paris, beside), (beside, paris)].map(|(a, b)| planet.step_between(a, b));
    /// assert_ne!(northwards.cost(there.unwrap()), northwards.cost(back.unwrap()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
            ///
            /// # Examples
            ///
            /// ```
            /// # use hex_core::Cell;
            /// # use hex_globe::{Leaf, Planet, PlanetConfig};
            /// # use hex_globe::path::{PathRequest, PathScratch, Walkable, astar_path};
            /// # let planet: Planet = Planet::new(PlanetConfig::with_seed(7))?;
            /// # let paris = planet.leaf_at(48.9, 2.3)?.cell;
            /// # let mut scratch = PathScratch::new();
            /// # let is_open: fn(Leaf<Cell>) -> bool = |leaf| leaf.state.color == 0;
            /// # let walk = Walkable::new(is_open);
            /// # let pole = planet.leaf_at(-90.0, 0.0)?.cell;
            /// let request = PathRequest::new(paris, pole);
            /// let route = astar_path(&planet, request, &walk.by_distance(), &mut scratch)?;
            /// assert!((route.cost as f64 / 1000.0 - route.length_m).abs() < 1.0);
            /// # Ok::<(), Box<dyn std::error::Error>>(())
            /// ```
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
