//! What a step tells its caller.

use crate::Context;

/// What a step did. It is the same under every residency and thread count, whatever was asleep.
///
/// # Examples
///
/// ```
/// use hex_core::Cell;
/// use hex_sim::{LifeRule, step_simulation};
///
/// let mut world = hex_store::world_empty();
/// world.set_cell((0, 0), Cell { color: 1, height: 0, age: 0 });
/// let rule: LifeRule = "B2/S34H".parse()?;
/// assert_eq!(step_simulation(&mut world, &rule)?.changed, 1);
/// assert!(step_simulation(&mut world, &rule)?.settled);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepReport {
    /// The cells that changed.
    pub changed: u64,
    /// Whether the same step would change nothing ever again, until something else does: no cell
    /// changed, and the rule is [steady](crate::Simulation::steady).
    pub settled: bool,
    /// For each kind of event, the sum of what the rule [counted](Context::count).
    pub events: [u64; Context::EVENT_KINDS],
}

impl StepReport {
    /// Adds changed cells and events, for steppers.
    #[doc(hidden)]
    #[inline(always)]
    pub fn add(&mut self, changed: u64, events: &[u64; Context::EVENT_KINDS]) {
        self.changed += changed;
        for (sum, &count) in self.events.iter_mut().zip(events) {
            *sum = sum.wrapping_add(count);
        }
    }
}
